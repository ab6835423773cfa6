"""DataCopyPad: copies between GM and UB whose length is in bytes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from attrs import evolve
from numpy.typing import DTypeLike

from ascendsim import cce
from ascendsim.ascendc._copies.layouts import nd_to_nz
from ascendsim.ascendc._copies.params import (
    WIDER_FIELDS_HELP,
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyPadParams,
    DataCopyParams,
    Nd2NzParams,
)
from ascendsim.ascendc._copies.paths import PADDED_LOADS, PADDED_STORES, copies_here
from ascendsim.ascendc._matmul.link import Link, is_relayed, relay_to_l1
from ascendsim.ascendc._sync.events import HardEvent, exchange
from ascendsim.ascendc._tensors.positions import TPosition
from ascendsim.ascendc._tensors.structs import as_struct
from ascendsim.ascendc._tensors.tensors import GlobalTensor, Tensor, pointer_of, tensor_over
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import scalar_bits
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import Scalar, element_type
from ascendsim.memory.spaces import GM, L1, UB
from ascendsim.prototypes import cpp

__all__ = ["DataCopyPad", "SetPadValue"]

_CALL = "DataCopyPad"
_PATHS = frozenset({(GM, UB), (UB, GM), (UB, L1)})  # the last only through the Matmul server


@cpp(
    "<T>(LocalTensor<T> dst, GlobalTensor<T> src, DataCopyExtParams dataCopyParams,"
    " DataCopyPadExtParams<PrimT<T>> padParams)",
    "<T>(LocalTensor<T> dst, GlobalTensor<T> src, DataCopyParams dataCopyParams,"
    " DataCopyPadParams padParams)",
    "<T>(GlobalTensor<T> dst, LocalTensor<T> src, DataCopyExtParams dataCopyParams)",
    "<T>(GlobalTensor<T> dst, LocalTensor<T> src, DataCopyParams dataCopyParams)",
    "<T>(LocalTensor<T> dst, LocalTensor<T> src, DataCopyExtParams dataCopyParams,"
    " Nd2NzParams padParams)",
    "<T>(LocalTensor<T> dst, LocalTensor<T> src, DataCopyParams dataCopyParams,"
    " Nd2NzParams padParams)",
)
@internal.api(dstLocal="dst", dstGlobal="dst", srcLocal="src", srcGlobal="src")
def DataCopyPad(
    dst: Tensor,
    src: Tensor,
    dataCopyParams: DataCopyExtParams | DataCopyParams | Sequence[Any],
    padParams: DataCopyPadExtParams | DataCopyPadParams | Nd2NzParams | Sequence[Any] | None = None,
) -> None:
    """Copy bursts of any number of bytes between GM and UB, where each starts on a block.

    A store to GM writes exactly those bytes, and takes no `padParams`. A load needs them, and
    writes whole blocks: with left or right padding the rest holds the pad value, and otherwise it
    repeats the burst's first element. A tuple of five fields is a `DataCopyExtParams`, one of four
    a `DataCopyParams`.

    Pipe: MTE2 to UB, MTE3 to GM. Types: any.
    """
    target, source = pointer_of(_CALL, "dst", dst), pointer_of(_CALL, "src", src)
    if (source.space, target.space) not in _PATHS:
        raise Fault(
            "illegal-instruction",
            f"{_CALL} cannot copy from {source.space.name} to {target.space.name} on Atlas A2",
            "it joins GM and UB only: use DataCopy on other paths",
        )
    if is_relayed(target):
        _through_the_server(target, src, dataCopyParams, as_struct(Nd2NzParams, padParams, _CALL))
        return
    if not copies_here(_CALL, target, source):
        return

    params = _bursts_of(dataCopyParams, padParams)
    bits, help = (16, WIDER_FIELDS_HELP) if isinstance(params, DataCopyParams) else (32, "")
    bursts = internal.field(_CALL, "blockCount", params.blockCount, 16)
    length = internal.field(_CALL, "blockLen", params.blockLen, bits, help)
    src_gap = internal.field(_CALL, "srcStride", params.srcStride, bits, help)
    dst_gap = internal.field(_CALL, "dstStride", params.dstStride, bits, help)
    size = target.dtype.itemsize
    if target.space is UB:
        left, right = _prepare_padding(target, params, padParams)
        PADDED_LOADS[size](target, source, 0, bursts, length, left, right, src_gap, dst_gap)
    elif padParams is None:
        PADDED_STORES[size](target, source, 0, bursts, length, 0, 0, src_gap, dst_gap)
    else:
        raise TypeError(f"{_CALL} to GM writes exactly `blockLen` bytes, and takes no `padParams`")


def _through_the_server(dst: Pointer, src: Tensor, params: Any, layout: Nd2NzParams) -> None:
    """From UB to L1: the bursts go to GM, where `layout` describes them."""
    rows, pitch = (
        internal.integer(_CALL, "padParams", n) for n in (layout.nValue, layout.srcDValue)
    )
    room = internal.core_state(Link).room(rows * pitch * dst.dtype.itemsize, for_input=True)
    staged = tensor_over(GlobalTensor, room.cast(dst.dtype), 0, TPosition.GM)
    exchange(HardEvent.V_MTE3)
    with internal.trusted_code():
        DataCopyPad(staged, src, params)
    relay_to_l1(staged, partial(nd_to_nz, dst, params=evolve(layout)))


def _bursts_of(params: Any, padding: Any) -> DataCopyExtParams | DataCopyParams:
    if isinstance(params, (DataCopyExtParams, DataCopyParams)):
        return params
    narrow = isinstance(params, tuple | list) and len(params) == 4
    if narrow and not isinstance(padding, DataCopyPadExtParams):
        return DataCopyParams(*params)
    return as_struct(DataCopyExtParams, params, _CALL)


def _prepare_padding(
    dst: Pointer, params: DataCopyExtParams | DataCopyParams, padding: Any
) -> tuple[int, int]:
    """Write the pad register if asked to; give both paddings in the intrinsic's elements."""
    if padding is None:
        raise TypeError(f"{_CALL} to UB needs `padParams`; for none, pass DataCopyPadExtParams()")
    if not isinstance(padding, (DataCopyPadExtParams, DataCopyPadParams)):
        kind = DataCopyPadParams if isinstance(params, DataCopyParams) else DataCopyPadExtParams
        padding = as_struct(kind, padding, _CALL)
    if padding.isPad:
        if isinstance(padding, DataCopyPadParams):
            bits = internal.field(_CALL, "paddingValue", padding.paddingValue, 64)
        else:
            bits = scalar_bits(_CALL, "paddingValue", padding.paddingValue, dst)
        _set_pad_bits(_CALL, dst, bits)
    words = 2 if dst.dtype.itemsize == 8 else 1
    left = internal.field(_CALL, "leftPadding", padding.leftPadding, 8)
    return words * left, words * internal.field(_CALL, "rightPadding", padding.rightPadding, 8)


def _set_pad_bits(call: str, like: Pointer, bits: int) -> None:
    if bits and like.dtype.itemsize == 8:
        raise Fault("illegal-instruction", f"{call}: 8-byte elements can be padded only with 0")
    cce.set_mov_pad_val(bits)


@cpp("<T, TPosition _pos = TPosition::MAX>(T paddingValue) => (dtype<T>, paddingValue)")
@internal.api("aiv")
def SetPadValue(dtype: DTypeLike, paddingValue: Scalar) -> None:
    """Set what later DataCopyPad calls pad with when their `isPad` is false.

    Pipe: S. Types: any.
    """
    like = Pointer(UB, 0, element_type(dtype))
    bits = scalar_bits("SetPadValue", "paddingValue", paddingValue, like)
    _set_pad_bits("SetPadValue", like, bits)
