"""Calls that fill a tensor or copy lanes."""

from collections.abc import Sequence

from attrs import define

from ascendsim import cce
from ascendsim.ascendc._tensors.structs import as_struct
from ascendsim.ascendc._tensors.tensors import LocalTensor, pointer_of
from ascendsim.ascendc._vector.forms import Mask, is_count_form, set_mask
from ascendsim.ascendc._vector.progressions import ArithProgression, CreateVecIndex
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import begin_count, end_count
from ascendsim.memory.dtypes import Int, Scalar
from ascendsim.prototypes import c, cpp, cpp_struct

__all__ = [
    "ArithProgression",
    "Brcb",
    "BrcbRepeatParams",
    "Copy",
    "CopyRepeatParams",
    "CreateVecIndex",
    "Duplicate",
]


@cpp_struct()
@define
class CopyRepeatParams:
    """Strides in 32 B blocks, start to start: between blocks of a repeat, and between repeats."""

    dstStride: c.uint16 = 0
    srcStride: c.uint16 = 0
    dstRepeatSize: c.uint16 = 8
    srcRepeatSize: c.uint16 = 8


@cpp_struct()
@define
class BrcbRepeatParams:
    """Strides in 32 B blocks, start to start: between blocks of a repeat, and between repeats."""

    dstBlkStride: c.uint16 = 1
    dstRepStride: c.uint16 = 8


@cpp(
    "<T>(LocalTensor<T> dst, PrimT<T> scalarValue, int32_t count)",
    "<T, bool isSetMask = true>(LocalTensor<T> dst, PrimT<T> scalarValue, Mask mask,"
    " uint8_t repeatTime, uint16_t dstBlockStride, uint8_t dstRepeatStride)",
)
@internal.api("aiv", scalar="scalarValue")
def Duplicate(
    dst: LocalTensor,
    scalarValue: Scalar,
    count: Mask | None = None,
    repeatTime: Int | None = None,
    dstBlockStride: Int | None = None,
    dstRepeatStride: Int | None = None,
    *,
    mask: Mask | None = None,
    isSetMask: bool = True,
) -> None:
    """Fill `count` elements, or the lanes of `(mask, repeatTime, strides...)`, with a scalar.

    Pipe: V. Types: int16_t, uint16_t, half, bfloat16_t, int32_t, uint32_t, float32.
    """
    target = pointer_of("Duplicate", "dst", dst)
    if is_count_form("Duplicate", count, mask, repeatTime, dstRepeatStride):
        begin_count("Duplicate", count)
        cce.vector_dup(target, scalarValue, 1, 1, 0, 8, 0)
        end_count()
        return
    assert repeatTime is not None
    repeat_stride = internal.field("Duplicate", "dstRepeatStride", dstRepeatStride, 8)
    if isSetMask:
        set_mask("Duplicate", target.dtype, count if mask is None else mask)
    cce.vector_dup(target, scalarValue, repeatTime, dstBlockStride, 0, repeat_stride, 0)


@cpp(
    "<T, bool isSetMask = true>(LocalTensor<T> dst, LocalTensor<T> src, Mask mask,"
    " uint8_t repeatTime, CopyRepeatParams repeatParams)"
)
@internal.api("aiv")
def Copy(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeatTime: Int,
    repeatParams: CopyRepeatParams | Sequence[Int],
    *,
    isSetMask: bool = True,
) -> None:
    """Copy the enabled lanes. In counter mode the mask is the number of elements in each repeat.

    Pipe: V. Types: int16_t, uint16_t, half, bfloat16_t, int32_t, uint32_t, float32.
    """
    target, source = pointer_of("Copy", "dst", dst), pointer_of("Copy", "src", src)
    p = as_struct(CopyRepeatParams, repeatParams, "Copy")
    if isSetMask:
        set_mask("Copy", target.dtype, mask)
    strides = p.dstStride, p.srcStride, p.dstRepeatSize, p.srcRepeatSize
    cce.vcopy(target, source, repeatTime, *strides)


@cpp(
    "<T>(LocalTensor<T> dst, LocalTensor<T> src0, uint8_t repeatTime,"
    " BrcbRepeatParams repeatParams)"
)
@internal.api("aiv", src="src0")
def Brcb(
    dst: LocalTensor,
    src0: LocalTensor,
    repeatTime: Int,
    repeatParams: BrcbRepeatParams | Sequence[Int],
) -> None:
    """Each repeat takes the next eight elements and fills one block with each.

    It leaves every lane of the mask enabled.

    Pipe: V. Types: int16_t, uint16_t, half, bfloat16_t, int32_t, uint32_t, float32.
    """
    target, source = pointer_of("Brcb", "dst", dst), pointer_of("Brcb", "src0", src0)
    p = as_struct(BrcbRepeatParams, repeatParams, "Brcb")
    cce.set_vector_mask(-1, -1)
    cce.vbrcb(target, source, p.dstBlkStride, p.dstRepStride, repeatTime)
