"""Reductions of a whole tensor to one element, in as many passes as it takes."""

from typing import Any, NamedTuple

import numpy as np

from ascendsim import cce
from ascendsim.ascendc._sync.events import HardEvent, exchange
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._tensors.typed import typed_pointer
from ascendsim.ascendc._vector.forms import Intrinsic, Mask, is_count_form, set_mask
from ascendsim.ascendc._vector.params import with_signed_mask
from ascendsim.cce import PIPE_V, Pointer
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import begin_count, end_count
from ascendsim.memory.dtypes import F16, F32, Int, bit_width, raw_type
from ascendsim.memory.units import BLOCK_BYTES, MAX_REPEATS, REPEAT_BYTES, ceil_div, round_up
from ascendsim.prototypes import cpp

_EVEN_LANES = int("5" * 32, 16)
_TENSORS = "LocalTensor<T> dst, LocalTensor<T> src, LocalTensor<T> sharedTmpBuffer"
_REPEATS = "Mask mask, int32_t repeatTime, int32_t srcRepStride"
_EXTREMES = (
    f"<T>({_TENSORS}, int32_t count, bool calIndex = false)",
    *with_signed_mask(f"<T>({_TENSORS}, {_REPEATS}, bool calIndex = false)"),
)


class _Operands(NamedTuple):
    dst: Pointer
    src: Pointer
    tmp: Pointer
    per_block: int
    width: int  # lanes in a repeat


def _operands(call: str, dst: LocalTensor, src: LocalTensor, tmp: LocalTensor) -> _Operands:
    source = typed_pointer(call, "src", src, (F16, F32))
    target = typed_pointer(call, "dst", dst, (source.dtype,))
    scratch = typed_pointer(call, "sharedTmpBuffer", tmp, (source.dtype,))
    per_block = BLOCK_BYTES // source.dtype.itemsize
    return _Operands(target, source, scratch, per_block, 8 * per_block)


@cpp(
    f"<T, bool isSetMask = true>({_TENSORS}, int32_t count)",
    *with_signed_mask(f"<T>({_TENSORS}, {_REPEATS})"),
)
@internal.api("aiv", tmp="sharedTmpBuffer")
def ReduceSum(
    dst: LocalTensor,
    src: LocalTensor,
    sharedTmpBuffer: LocalTensor,
    count: Mask | None = None,
    repeatTime: Int | None = None,
    srcRepStride: Int | None = None,
    *,
    mask: Mask | None = None,
    isSetMask: bool = True,
) -> None:
    """Sum into `dst[0]`: `count` elements, or `(mask, repeatTime, srcRepStride)`.

    Each repeat is summed as a tree. The count form then adds the repeats in order, and needs no
    scratch. The mask form continues the tree, so its last bits may differ; it needs one element of
    scratch a repeat, and leaves its last mask. The scalar unit waits for the total, unless the mask
    form has more repeats than a repeat has lanes.

    Pipe: S, V. Types: half, float32.
    """
    call = "ReduceSum"
    at = _operands(call, dst, src, sharedTmpBuffer)
    if is_count_form(call, count, mask, repeatTime, srcRepStride):
        if not isSetMask or internal.integer(call, "count", count):
            _accumulate(at, count, isSetMask)
        return
    sums, lanes = (
        internal.field(call, "repeatTime", repeatTime, 31),
        count if mask is None else mask,
    )
    if not sums or (isSetMask and _is_empty(lanes)):
        return
    if isSetMask:
        set_mask(call, at.src.dtype, lanes)
    _by_repeat(call, cce.vcadd, at.tmp, 1, at.src, sums, srcRepStride)
    if sums > 1:
        sums = _add_sums(at, sums)
        cce.pipe_barrier(PIPE_V)
    if sums == 1:
        _deliver(at, at.tmp)
        return
    while sums > at.width:
        sums = _add_sums(at, sums)
        cce.pipe_barrier(PIPE_V)
    set_mask(call, at.src.dtype, sums)
    cce.vcadd(at.dst, at.tmp, 1, 1, 1, 8)


def _is_empty(mask: Any) -> bool:
    return not np.any(mask)


def _add_sums(at: _Operands, count: int) -> int:
    """Sum each repeat of `count` partial sums in place; give how many are left."""
    cce.set_mask_count()
    cce.set_vector_mask(0, count)
    cce.vcadd(at.tmp, at.tmp, 1, 1, 1, 8)
    cce.set_mask_norm()
    return ceil_div(count, at.width)


def _deliver(at: _Operands, result: Pointer) -> None:
    """Have the scalar unit move one element to `dst`, which need not be aligned."""
    exchange(HardEvent.V_S)
    _bits(at.dst)[0] = _bits(result)[0]
    exchange(HardEvent.S_V, HardEvent.S_MTE3)


def _accumulate(at: _Operands, count: Any, isSetMask: bool) -> None:
    if isSetMask:
        begin_count("ReduceSum", count)
    cce.vcadd(at.dst, at.src, 1, 1, 1, 8, 1)
    exchange(HardEvent.V_S)
    _bits(at.dst)[0] = cce.get_acc_val()
    exchange(HardEvent.S_V, HardEvent.S_MTE3)
    if isSetMask:
        end_count()


@cpp(*_EXTREMES)
@internal.api("aiv", tmp="sharedTmpBuffer")
def ReduceMax(
    dst: LocalTensor,
    src: LocalTensor,
    sharedTmpBuffer: LocalTensor,
    count: Mask | None = None,
    repeatTime: Int | None = None,
    srcRepStride: Int | None = None,
    calIndex: bool = False,
    *,
    mask: Mask | None = None,
) -> None:
    """The largest value into `dst[0]`: of `count` elements, or `(mask, repeatTime, srcRepStride)`.

    `calIndex` follows either form, and puts the bits of its lowest offset from `src` in `dst[1]`.
    Scratch takes two elements a repeat, in whole blocks; with `calIndex`, so does each later pass.
    The call expects normal mode, and leaves the mask of its last step. The scalar unit waits for
    the result, except with `calIndex` over a single repeat, which is one vector instruction.

    Pipe: S, V. Types: half, float32.
    """
    at = _operands("ReduceMax", dst, src, sharedTmpBuffer)
    _extreme("ReduceMax", cce.vcmax, at, count, mask, repeatTime, srcRepStride, calIndex)


@cpp(*_EXTREMES)
@internal.api("aiv", tmp="sharedTmpBuffer")
def ReduceMin(
    dst: LocalTensor,
    src: LocalTensor,
    sharedTmpBuffer: LocalTensor,
    count: Mask | None = None,
    repeatTime: Int | None = None,
    srcRepStride: Int | None = None,
    calIndex: bool = False,
    *,
    mask: Mask | None = None,
) -> None:
    """The smallest value into `dst[0]`; in all else like `ReduceMax`.

    Pipe: S, V. Types: half, float32.
    """
    at = _operands("ReduceMin", dst, src, sharedTmpBuffer)
    _extreme("ReduceMin", cce.vcmin, at, count, mask, repeatTime, srcRepStride, calIndex)


def _extreme(
    call: str,
    intrinsic: Intrinsic,
    at: _Operands,
    count: Any,
    mask: Any,
    repeats: Any,
    stride: Any,
    with_index: bool,
) -> None:
    if repeats is not None and stride is None and mask is None and repeats in (False, True):
        repeats, with_index = None, repeats  # the count form's `calIndex`, given by position
    if not is_count_form(call, count, mask, repeats, stride):
        repeats, lanes = (
            internal.field(call, "repeatTime", repeats, 31),
            count if mask is None else mask,
        )
        if repeats and not _is_empty(lanes):
            _of_repeats(call, intrinsic, at, lanes, repeats, stride, with_index)
        return
    whole, rest = divmod(internal.field(call, "count", count, 31), at.width)
    if whole:
        _of_repeats(call, intrinsic, at, at.width, whole, 8, with_index)
    if whole and rest:
        _join_rest(call, intrinsic, at, whole * at.width, rest, with_index)
    elif rest:
        _of_repeats(call, intrinsic, at, rest, 1, 8, with_index)


def _of_repeats(
    call: str,
    intrinsic: Intrinsic,
    at: _Operands,
    lanes: Mask,
    repeats: int,
    stride: Any,
    with_index: bool,
) -> None:
    set_mask(call, at.src.dtype, lanes)
    if repeats == 1 and with_index:
        intrinsic(at.dst, at.src, 1, 1, 1, stride)
        return
    _by_repeat(call, intrinsic, at.tmp, 2, at.src, repeats, stride)

    # Each pass leaves (value, lane) pairs. Only an index needs the earlier passes to survive.
    pairs, passes = repeats, [at.tmp]
    while pairs > 1:
        length = round_up(2 * pairs, at.per_block)
        passes.append(passes[-1] + (length if with_index else 0))
        pairs = _pass(call, intrinsic, passes[-1], passes[-2], 2 * pairs)
    if not with_index:
        _deliver(at, passes[-1])
        return
    exchange(HardEvent.V_S)
    value, index = _bits(passes[-1])[0], _traced_index(call, at, passes, int(stride))
    _bits(at.dst)[0], _bits(at.dst)[1] = value, index
    exchange(HardEvent.S_V, HardEvent.S_MTE3)


def _join_rest(
    call: str, intrinsic: Intrinsic, at: _Operands, done: int, rest: int, with_index: bool
) -> None:
    """Let the `rest` after `done` elements compete with the result so far, which is in `dst`."""

    def result() -> tuple[Any, int]:
        exchange(HardEvent.V_S)
        return _bits(at.dst)[0], internal.known_or_zero(_bits(at.dst)[1]) if with_index else 0

    body, body_index = result()
    if with_index or at.tmp.address == at.dst.address:
        exchange(HardEvent.S_V)  # the next instruction overwrites what has just been read
    _of_repeats(call, intrinsic, at._replace(src=at.src + done), rest, 1, 8, with_index)
    tail, tail_index = result()
    _bits(at.tmp)[0], _bits(at.tmp)[1] = body, tail
    exchange(HardEvent.S_V)
    _of_repeats(call, intrinsic, at._replace(src=at.tmp), 2, 1, 8, with_index)
    if with_index:
        index = done + tail_index if result()[1] else body_index
        _bits(at.dst)[1] = internal.field(call, "the index", index, bit_width(at.dst.dtype))
        exchange(HardEvent.S_V, HardEvent.S_MTE3)


def _traced_index(call: str, at: _Operands, passes: list[Pointer], stride: int) -> int:
    """Follow the winning lane of each pass back to the pair that it came from."""
    pair = 0
    for results in reversed(passes[1:]):
        pair = (pair * at.width + internal.known_or_zero(_bits(results)[2 * pair + 1])) // 2
    offset = pair * stride * at.per_block + internal.known_or_zero(_bits(passes[0])[2 * pair + 1])
    return internal.field(call, "the index", offset, bit_width(at.dst.dtype))


def _pass(call: str, intrinsic: Intrinsic, dst: Pointer, src: Pointer, count: int) -> int:
    """Reduce each repeat of pairs, `count` elements in all, to one pair; give how many."""
    width = REPEAT_BYTES // src.dtype.itemsize
    whole, rest = divmod(count, width)
    for first, repeats, length in ((0, whole, width), (whole, int(rest > 0), rest)):
        if repeats:
            high, low = divmod(_EVEN_LANES & ((1 << length) - 1), 1 << 64)
            cce.set_vector_mask(high, low)
            _by_repeat(call, intrinsic, dst + 2 * first, 2, src + first * width, repeats, 8)
    return ceil_div(count, width)


def _by_repeat(
    call: str,
    intrinsic: Intrinsic,
    dst: Pointer,
    each: int,
    src: Pointer,
    repeats: int,
    stride: Any,
) -> None:
    """Write `each` elements for every repeat, of which there may be more than fit one call."""
    pitch = internal.integer(call, "srcRepStride", stride) * BLOCK_BYTES // src.dtype.itemsize
    for first in range(0, repeats, MAX_REPEATS):
        some = min(repeats - first, MAX_REPEATS)
        intrinsic(dst + each * first, src + pitch * first, some, 1, 1, stride)
        cce.pipe_barrier(PIPE_V)


def _bits(pointer: Pointer) -> Pointer:
    return pointer.cast(raw_type(pointer.dtype))
