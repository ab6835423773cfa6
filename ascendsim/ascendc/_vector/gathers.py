"""Gathers by offset, and compaction by pattern."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

from attrs import define

from ascendsim import cce
from ascendsim.ascendc._tensors.structs import as_struct
from ascendsim.ascendc._tensors.tensors import LocalTensor, Tensor, pointer_of
from ascendsim.ascendc._tensors.typed import typed_pointer
from ascendsim.ascendc._vector.forms import Mask, is_count_form, set_mask
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import U8, Int
from ascendsim.memory.units import REPEAT_BYTES
from ascendsim.prototypes import c, cpp, cpp_enum, cpp_struct

__all__ = [
    "Gather",
    "GatherMask",
    "GatherMaskMode",
    "GatherMaskParams",
    "GatherRepeatParams",
    "Gatherb",
    "GetGatherMaskRemainCount",
]


@cpp_struct()
@define
class GatherRepeatParams:
    """Strides in 32 B blocks, start to start: between blocks of a repeat, and between repeats."""

    dstBlkStride: c.uint8 = 1
    dstRepStride: c.uint16 = 8


@cpp_enum(base="uint8_t")
class GatherMaskMode(IntEnum):
    """A template argument of `GatherMask`. A2 has only the second version."""

    VERSION_V1 = 0
    VERSION_V2 = 1


@cpp_struct()
@define
class GatherMaskParams:
    """The number of repeats, and strides in 32 B blocks. `src1` is the pattern tensor."""

    src0BlockStride: c.uint8 = 1
    repeatTimes: c.uint16 = 0
    src0RepeatStride: c.uint16 = 8
    src1RepeatStride: c.uint8 = 8


@cpp(
    "<T>(LocalTensor<T> dst, LocalTensor<T> src, LocalTensor<uint32_t> srcOffset,"
    " uint32_t srcBaseAddr, uint32_t count)",
    "<T>(LocalTensor<T> dst, LocalTensor<T> src, LocalTensor<uint32_t> srcOffset,"
    " uint32_t srcBaseAddr, Mask mask, uint8_t repeatTime, uint16_t dstRepStride)",
)
@internal.api("aiv")
def Gather(
    dst: LocalTensor,
    src: LocalTensor,
    srcOffset: LocalTensor,
    srcBaseAddr: Int,
    count: Mask | None = None,
    repeatTime: Int | None = None,
    dstRepStride: Int | None = None,
    *,
    mask: Mask | None = None,
) -> None:
    """Element i of `dst` is the one `srcBaseAddr + srcOffset[i]` bytes into `src`.

    It takes a `count` of under 256 repeats, or `(mask, repeatTime, dstRepStride)`. The offsets are
    uint32_t. The call expects normal mode, and leaves the mask of its last step.

    Pipe: V. Types: int16_t, uint16_t, half, bfloat16_t, int32_t, uint32_t, float32.
    """
    call = "Gather"
    target, offsets = pointer_of(call, "dst", dst), pointer_of(call, "srcOffset", srcOffset)
    source = typed_pointer(call, "src", src, (target.dtype,))
    base = source.cast(U8) + internal.field(call, "srcBaseAddr", srcBaseAddr, 32)
    if not is_count_form(call, count, mask, repeatTime, dstRepStride):
        assert repeatTime is not None and dstRepStride is not None
        set_mask(call, target.dtype, count if mask is None else mask)
        cce.vgather(target, offsets, base, dstRepStride, repeatTime)
        return
    width = REPEAT_BYTES // target.dtype.itemsize
    whole, rest = divmod(internal.field(call, "count", count, 32), width)
    if repeats := internal.field(call, f"count / {width}", whole, 8):
        set_mask(call, target.dtype, width)
        cce.vgather(target, offsets, base, 8, repeats)
    if rest:
        set_mask(call, target.dtype, rest)
        cce.vgather(target + whole * width, offsets + whole * width, base, 8, 1)


@cpp(
    "<T>(LocalTensor<T> dst, LocalTensor<T> src0, LocalTensor<uint32_t> offset,"
    " uint8_t repeatTime, GatherRepeatParams repeatParams)"
)
@internal.api("aiv")
def Gatherb(
    dst: LocalTensor,
    src0: LocalTensor,
    offset: LocalTensor,
    repeatTime: Int,
    repeatParams: GatherRepeatParams | Sequence[Int],
) -> None:
    """Each repeat copies eight blocks, from the next eight uint32_t byte offsets into `src0`.

    It leaves every lane of the mask enabled.

    Pipe: V. Types: int16_t, uint16_t, half, bfloat16_t, int32_t, uint32_t, float32.
    """
    call = "Gatherb"
    target, offsets = pointer_of(call, "dst", dst), pointer_of(call, "offset", offset)
    source = typed_pointer(call, "src0", src0, (target.dtype,))
    p = as_struct(GatherRepeatParams, repeatParams, call)
    cce.set_vector_mask(-1, -1)
    cce.vgatherb(target, offsets, source, p.dstRepStride, p.dstBlkStride, repeatTime)


@cpp(
    "<T, U, GatherMaskMode _mode = GatherMaskMode::VERSION_V2>(LocalTensor<T> dst,"
    " LocalTensor<T> src0, LocalTensor<U> src1Pattern, bool reduceMode, uint32_t mask,"
    " GatherMaskParams gatherMaskParams, uint64_t& rsvdCnt)",
    "<T, GatherMaskMode _mode = GatherMaskMode::VERSION_V2>(LocalTensor<T> dst,"
    " LocalTensor<T> src0, uint8_t src1Pattern, bool reduceMode, uint32_t mask,"
    " GatherMaskParams gatherMaskParams, uint64_t& rsvdCnt)",
)
@internal.api("aiv")
def GatherMask(
    dst: LocalTensor,
    src0: LocalTensor,
    src1Pattern: LocalTensor | Int,
    reduceMode: bool,
    mask: Int,
    gatherMaskParams: GatherMaskParams | Sequence[Int],
) -> Any:
    """Pack the elements that a pattern keeps densely into `dst`, and return how many (`rsvdCnt`).

    Patterns 1 and 2 keep the even and the odd elements, 3 to 6 the first to the fourth of every
    four, and 7 all. A tensor (uint16_t for 16-bit data, else uint32_t) keeps those whose bit is
    set. A repeat offers all its lanes, or with `reduceMode` `mask` elements.

    The call ends in normal mode with `mask` in MASK, so after `mask=0` no lane is enabled.

    Pipe: V. Types: int16_t, uint16_t, half, bfloat16_t, int32_t, uint32_t, float32.
    """
    call = "GatherMask"
    target, source = pointer_of(call, "dst", dst), pointer_of(call, "src0", src0)
    p = as_struct(GatherMaskParams, gatherMaskParams, call)
    if isinstance(src1Pattern, Tensor):
        bits, pattern = src1Pattern.GetPhyAddr(), 0
    else:
        bits, pattern = None, internal.integer(call, "src1Pattern", src1Pattern)
        if not pattern:
            raise ValueError("`src1Pattern` of GatherMask must be a tensor or 1 to 7, got 0")
    (cce.set_mask_count if reduceMode else cce.set_mask_norm)()
    cce.set_vector_mask(0, internal.field(call, "mask", mask, 32))
    strides = p.src0RepeatStride, p.src1RepeatStride
    cce.vreducev2(target, source, bits, p.repeatTimes, p.src0BlockStride, pattern, *strides)
    kept = cce.get_rsvd_cnt()
    cce.set_mask_norm()
    return kept


@cpp("() -> int64_t")
@internal.api("aiv")
def GetGatherMaskRemainCount() -> Any:
    """How many elements the last `GatherMask` kept.

    Pipe: S. Types: none.
    """
    return cce.get_rsvd_cnt()
