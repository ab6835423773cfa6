"""DataCopy, and the fills of the cube's memories."""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from typing import Any

from ascendsim import cce
from ascendsim._speed.shortcuts import SHORTCUTS
from ascendsim.ascendc._copies.layouts import nd_to_nz, nz_to_nd
from ascendsim.ascendc._copies.params import (
    WIDER_FIELDS_HELP,
    DataCopyEnhancedParams,
    DataCopyParams,
    InitConstValueParams,
    Nd2NzParams,
    Nz2NdParamsFull,
)
from ascendsim.ascendc._copies.paths import copies_here
from ascendsim.ascendc._copies.sliced import copy_slice
from ascendsim.ascendc._cube import fixpipe
from ascendsim.ascendc._matmul.link import is_relayed, relay_to_l1
from ascendsim.ascendc._tensors.structs import as_struct
from ascendsim.ascendc._tensors.tensors import LocalTensor, Tensor, pointer_of
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault, Problem
from ascendsim.memory.dtypes import BF16, F16, S4, Int
from ascendsim.memory.paths import COPY_PATHS
from ascendsim.memory.spaces import BT, FB, GM, L0A, L0B, L0C, L1, UB
from ascendsim.memory.units import BLOCK_BYTES
from ascendsim.prototypes import cpp

__all__ = ["DataCopy", "Fill", "InitConstValue"]

_CALL = "DataCopy"

_STREAMS = {(GM, UB): cce.copy_gm_to_ubuf, (UB, GM): cce.copy_ubuf_to_gm}
_STRUCTS_BY_LENGTH = {4: DataCopyParams, 7: Nz2NdParamsFull, 8: Nd2NzParams}
# By destination: the intrinsic, and its twin for bfloat16_t.
_FILLS = {
    L1: (cce.create_cbuf_matrix, cce.create_cbuf_matrix_bf16),
    L0A: (cce.create_ca_matrix, cce.create_ca_matrix_bf16),
    L0B: (cce.create_cb_matrix, cce.create_cb_matrix_bf16),
}
_IN = "<T>(LocalTensor<T> dst, GlobalTensor<T> src"
_OUT = "<T>(GlobalTensor<T> dst, LocalTensor<T> src"
_LOCAL = "<T, U>(LocalTensor<T> dst, LocalTensor<U> src"


@cpp(
    *(f"{path}, uint32_t count) => (dst, src, count)" for path in (_IN, _OUT, _LOCAL)),
    *(
        f"{path}, DataCopyParams params, [DataCopyEnhancedParams moreParams])"
        for path in (_IN, _OUT, _LOCAL)
    ),
    *(
        f"{path}, SliceInfo params[dimValue], SliceInfo moreParams[dimValue],"
        " uint32_t dimValue = 1)"
        for path in (_IN, _OUT)
    ),
    *(f"{path}, Nd2NzParams params)" for path in (_IN, _LOCAL)),
    f"{_OUT}, Nz2NdParamsFull params)",
    f"{_LOCAL}, DataCopyCO12DstParams params)",
    "<T, U>(GlobalTensor<T> dst, LocalTensor<U> src, DataCopyCO12DstParams params)",
)
@internal.api(
    count="params", enhancedParams="moreParams", dstSliceInfo="params", srcSliceInfo="moreParams"
)
def DataCopy(
    dst: Tensor, src: Tensor, params: Any, moreParams: Any = None, dimValue: Int = 1
) -> None:
    """Copy whole 32 B blocks: GM to and from UB or L1, within UB, L1 to C2 or C2PIPE2GM.

    `params` is a `count` of elements, which is rounded down to whole blocks (64 B to C2, 128 B to
    C2PIPE2GM); `DataCopyParams` for bursts with gaps; `Nd2NzParams` from GM; `Nz2NdParamsFull`
    from UB to GM; or `DataCopyCO12DstParams` from CO1. A core that lacks the path does nothing.

    `DataCopyEnhancedParams` may follow `DataCopyParams`, to no effect. A slice goes between GM and
    UB as `(dst, src, dstSliceInfo, srcSliceInfo, dimValue)`, with a `SliceInfo` for each dimension.

    Pipe: MTE2 from GM, MTE3 to GM, V within UB, MTE1 to C2, FIX otherwise. Types: any.
    """
    target, source = pointer_of(_CALL, "dst", dst), pointer_of(_CALL, "src", src)
    if SHORTCUTS.direct_copies and type(params) is int and target.dtype is source.dtype is not S4:
        copy = _STREAMS.get((source.space, target.space))
        blocks, rest = divmod(params * source.dtype.itemsize, BLOCK_BYTES)
        if copy and not rest and blocks >= 0 and cce.ASCEND_IS_AIV:
            copy(target, source, 0, 1, blocks, 0, 0)
            return
    if source.space is L0C and target.space in (GM, L1):
        fixpipe.copy_from_l0c(target, source, params)
    elif is_relayed(target):
        relay_to_l1(src, partial(_copy_by_params, target, params=deepcopy(params)))
    elif copies_here(_CALL, target, source):
        if moreParams is None or isinstance(moreParams, DataCopyEnhancedParams):
            _copy_by_params(target, source, params)
        else:
            copy_slice(dst, src, params, moreParams, dimValue)


def _copy_count(dst: Pointer, src: Pointer, count: int) -> None:
    unit = COPY_PATHS[src.space, dst.space].unit_bytes
    per_unit = 2 * unit if src.dtype is S4 else unit // src.dtype.itemsize
    if count % per_unit:
        message = (
            f"{_CALL} moves {count - count % per_unit} of its {count} elements, "
            f"because it rounds `count` down to a multiple of {unit} bytes"
        )
        help = f"round `count` up to a multiple of {per_unit}"
        if {dst.space, src.space} == {GM, UB}:
            # Rounding up would run into whatever follows in GM.
            help = "use DataCopyPad, whose length is in bytes"
        internal.report(Problem("truncated-copy", message, help, "warning"))
    _copy_bursts(dst, src, 1, count // per_unit, 0, 0)


def _copy_by_params(dst: Pointer, src: Pointer, params: Any) -> None:
    if isinstance(params, (tuple, list)) and len(params) in _STRUCTS_BY_LENGTH:
        params = _STRUCTS_BY_LENGTH[len(params)](*params)
    if isinstance(params, DataCopyParams):
        help = WIDER_FIELDS_HELP if (src.space, dst.space) in _STREAMS else ""
        _copy_bursts(
            dst,
            src,
            internal.field(_CALL, "blockCount", params.blockCount, 16),
            internal.field(_CALL, "blockLen", params.blockLen, 16),
            internal.field(_CALL, "srcStride", params.srcStride, 16, help),
            internal.field(_CALL, "dstStride", params.dstStride, 16, help),
        )
    elif isinstance(params, Nd2NzParams):
        nd_to_nz(dst, src, params)
    elif isinstance(params, Nz2NdParamsFull):
        nz_to_nd(dst, src, params)
    elif hasattr(params, "__index__") or hasattr(params, "__float__"):
        _copy_count(dst, src, internal.integer(_CALL, "count", params))
    else:
        raise TypeError(
            f"{_CALL} from {src.space.name} expects a count, DataCopyParams, Nd2NzParams, "
            f"Nz2NdParamsFull or a tuple of all the fields of one; got {params!r}"
        )


def _copy_bursts(
    dst: Pointer, src: Pointer, bursts: int, length: int, src_gap: int, dst_gap: int
) -> None:
    copy = getattr(cce, COPY_PATHS[src.space, dst.space].instruction)
    if dst.space is BT:
        copy(dst, src, src.dtype == F16, bursts, length, src_gap, dst_gap)
    elif dst.space is FB:
        copy(dst, src, bursts, length, src_gap, dst_gap)
    elif dst.space is L1:
        copy(dst, src, 0, bursts, length, src_gap, dst_gap, cce.PAD_NONE)
    else:
        copy(dst, src, 0, bursts, length, src_gap, dst_gap)


@cpp("<T, U = PrimT<T>>(LocalTensor<T> dst, InitConstValueParams<U> initConstValueParams)")
@internal.api("aic")
def InitConstValue(
    dst: LocalTensor, initConstValueParams: InitConstValueParams | Sequence[Any]
) -> None:
    """Fill runs of L1, L0A or L0B with one value. `Fill` is its newer name.

    Pipe: MTE2 for L1, MTE1 for L0. Types: any of 16 or 32 bits.
    """
    call = "InitConstValue"
    target, given = pointer_of(call, "dst", dst), initConstValueParams
    if target.space not in _FILLS:
        message = f"{call} fills L1, L0A or L0B, but `dst` is in {target.space.name}"
        raise Fault("illegal-instruction", message, "Duplicate fills UB, and InitOutput fills GM")
    if isinstance(given, tuple | list) and len(given) == 2:
        # The vendor's short constructor leaves `blockNum` at 0, so it fills nothing on A2.
        given = InitConstValueParams(given[0], initValue=given[1])
    params = as_struct(InitConstValueParams, given, call)
    config = internal.field(call, "repeatTimes", params.repeatTimes, 16)
    config |= internal.field(call, "blockNum", params.blockNum, 16) << 16
    config |= internal.field(call, "dstGap", params.dstGap, 16) << 32
    _FILLS[target.space][target.dtype == BF16](target, config, params.initValue)


Fill = InitConstValue
