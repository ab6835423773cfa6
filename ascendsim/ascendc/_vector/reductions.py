"""Reductions over each repeat, block or pair, under their older and their current names."""

from enum import IntEnum
from typing import Any

from numpy.typing import DTypeLike

from ascendsim import cce
from ascendsim.ascendc._tensors.tensors import LocalTensor, pointer_of
from ascendsim.ascendc._tensors.typed import half_or_float, member_of
from ascendsim.ascendc._vector.forms import Intrinsic, Mask, set_mask
from ascendsim.ascendc._vector.params import with_signed_mask
from ascendsim.ascendc._vector.tensor_reductions import ReduceMax, ReduceMin, ReduceSum
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import Int, bit_width, from_bits
from ascendsim.prototypes import cpp, cpp_enum

__all__ = [
    "BlockReduceMax",
    "BlockReduceMin",
    "BlockReduceSum",
    "GetAccVal",
    "GetReduceMaxMinCount",
    "GetReduceRepeatMaxMinSpr",
    "GetReduceRepeatSumSpr",
    "PairReduceSum",
    "ReduceDataBlock",
    "ReduceMax",
    "ReduceMin",
    "ReduceOrder",
    "ReducePairElem",
    "ReduceRepeat",
    "ReduceSum",
    "ReduceType",
    "RepeatReduceSum",
    "WholeReduceMax",
    "WholeReduceMin",
    "WholeReduceSum",
]


@cpp_enum(base="uint8_t")
class ReduceOrder(IntEnum):
    """What a repeat's maximum or minimum writes. An index is an unsigned integer's bits."""

    ORDER_VALUE_INDEX = 0
    ORDER_INDEX_VALUE = 1
    ORDER_ONLY_VALUE = 2
    ORDER_ONLY_INDEX = 3


class ReduceType(IntEnum):
    """Which reduction `ReduceRepeat`, `ReduceDataBlock` or `ReducePairElem` makes."""

    SUM = 0
    MAX = 1
    MIN = 2


_BY_REPEAT = (cce.vcadd, cce.vcmax, cce.vcmin)
_BY_BLOCK = (cce.vcgadd, cce.vcgmax, cce.vcgmin)

# Parts of the prototypes.
_CURRENT = (
    "<ReduceType reduceType, T, U, bool isSetMask = true>(LocalTensor<T> dst, LocalTensor<U> src"
)
_OLDER = "<T, bool isSetMask = true>(LocalTensor<T> dst, LocalTensor<T> src"
_STRIDES = "int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride"
_MASK_FIRST = f"Mask mask, int32_t repeatTime, {_STRIDES}"
_MASK_SECOND = f"int32_t repeatTime, Mask mask, {_STRIDES}"
_ORDER = "ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX"


def _reduce(
    call: str, intrinsic: Intrinsic, dst: Any, src: Any, mask: Any, isSetMask: bool, *tail: Any
) -> None:
    target, source = pointer_of(call, "dst", dst), pointer_of(call, "src", src)
    if isSetMask:
        set_mask(call, source.dtype, mask)
    intrinsic(target, source, *tail)


@cpp(*with_signed_mask(f"{_CURRENT}, {_MASK_FIRST}, {_ORDER})"))
@internal.api("aiv")
def ReduceRepeat(
    reduceType: ReduceType | int,
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeatTime: Int,
    dstRepStride: Int,
    srcBlkStride: Int,
    srcRepStride: Int,
    order: ReduceOrder | int = ReduceOrder.ORDER_VALUE_INDEX,
    *,
    isSetMask: bool = True,
) -> None:
    """The sum, maximum or minimum of each repeat. `dstRepStride` counts one repeat's outputs.

    A sum is a tree of neighbours, rounded at every node. `order` applies to the other two.

    Pipe: V. Types: half, float32.
    """
    kind = member_of(ReduceType, "ReduceRepeat", "reduceType", reduceType)
    tail = (
        repeatTime,
        dstRepStride,
        srcBlkStride,
        srcRepStride,
        0 if kind is ReduceType.SUM else order,
    )
    _reduce("ReduceRepeat", _BY_REPEAT[kind], dst, src, mask, isSetMask, *tail)


@cpp(*with_signed_mask(f"{_CURRENT}, {_MASK_FIRST})"))
@internal.api("aiv")
def ReduceDataBlock(
    reduceType: ReduceType | int,
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeatTime: Int,
    dstRepStride: Int,
    srcBlkStride: Int,
    srcRepStride: Int,
    *,
    isSetMask: bool = True,
) -> None:
    """The sum, maximum or minimum of each block. `dstRepStride` counts groups of eight results.

    A block with no enabled lane is not written.

    Pipe: V. Types: half, float32.
    """
    kind = member_of(ReduceType, "ReduceDataBlock", "reduceType", reduceType)
    tail = repeatTime, dstRepStride, srcBlkStride, srcRepStride
    _reduce("ReduceDataBlock", _BY_BLOCK[kind], dst, src, mask, isSetMask, *tail)


@cpp(*with_signed_mask(f"{_CURRENT}, {_MASK_FIRST})"))
@internal.api("aiv")
def ReducePairElem(
    reduceType: ReduceType | int,
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeatTime: Int,
    dstRepStride: Int,
    srcBlkStride: Int,
    srcRepStride: Int,
    *,
    isSetMask: bool = True,
) -> None:
    """The sum of each pair of adjacent lanes. `dstRepStride` counts 128 B.

    Pipe: V. Types: half, float32.
    """
    kind = member_of(ReduceType, "ReducePairElem", "reduceType", reduceType)
    if kind is not ReduceType.SUM:
        raise Fault("illegal-instruction", f"ReducePairElem has no {kind.name}", "use SUM")
    tail = repeatTime, dstRepStride, srcBlkStride, srcRepStride
    _reduce("ReducePairElem", cce.vcpadd, dst, src, mask, isSetMask, *tail)


@cpp(*with_signed_mask(f"{_OLDER}, {_MASK_FIRST})"))
@internal.api("aiv")
def WholeReduceSum(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeatTime: Int,
    dstRepStride: Int,
    srcBlkStride: Int,
    srcRepStride: Int,
    *,
    isSetMask: bool = True,
) -> None:
    """The sum of each repeat, as a tree of neighbours. `dstRepStride` counts elements.

    Pipe: V. Types: half, float32.
    """
    tail = repeatTime, dstRepStride, srcBlkStride, srcRepStride
    _reduce("WholeReduceSum", cce.vcadd, dst, src, mask, isSetMask, *tail)


@cpp(*with_signed_mask(f"{_OLDER}, {_MASK_FIRST}, {_ORDER})"))
@internal.api("aiv")
def WholeReduceMax(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeatTime: Int,
    dstRepStride: Int,
    srcBlkStride: Int,
    srcRepStride: Int,
    order: ReduceOrder | int = ReduceOrder.ORDER_VALUE_INDEX,
    *,
    isSetMask: bool = True,
) -> None:
    """The largest value of each repeat and the lowest lane that holds it, as `order` says.

    `dstRepStride` counts one repeat's outputs.

    Pipe: V. Types: half, float32.
    """
    tail = repeatTime, dstRepStride, srcBlkStride, srcRepStride, order
    _reduce("WholeReduceMax", cce.vcmax, dst, src, mask, isSetMask, *tail)


@cpp(*with_signed_mask(f"{_OLDER}, {_MASK_FIRST}, {_ORDER})"))
@internal.api("aiv")
def WholeReduceMin(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeatTime: Int,
    dstRepStride: Int,
    srcBlkStride: Int,
    srcRepStride: Int,
    order: ReduceOrder | int = ReduceOrder.ORDER_VALUE_INDEX,
    *,
    isSetMask: bool = True,
) -> None:
    """The smallest value of each repeat and the lowest lane that holds it, as `order` says.

    `dstRepStride` counts one repeat's outputs.

    Pipe: V. Types: half, float32.
    """
    tail = repeatTime, dstRepStride, srcBlkStride, srcRepStride, order
    _reduce("WholeReduceMin", cce.vcmin, dst, src, mask, isSetMask, *tail)


@cpp(*with_signed_mask(f"{_OLDER}, {_MASK_SECOND})"))
@internal.api("aiv")
def BlockReduceSum(
    dst: LocalTensor,
    src: LocalTensor,
    repeatTime: Int,
    mask: Mask,
    dstRepStride: Int,
    srcBlkStride: Int,
    srcRepStride: Int,
    *,
    isSetMask: bool = True,
) -> None:
    """The sum of each block. `dstRepStride` counts groups of eight results.

    Pipe: V. Types: half, float32.
    """
    tail = repeatTime, dstRepStride, srcBlkStride, srcRepStride
    _reduce("BlockReduceSum", cce.vcgadd, dst, src, mask, isSetMask, *tail)


@cpp(*with_signed_mask(f"{_OLDER}, {_MASK_SECOND})"))
@internal.api("aiv")
def BlockReduceMax(
    dst: LocalTensor,
    src: LocalTensor,
    repeatTime: Int,
    mask: Mask,
    dstRepStride: Int,
    srcBlkStride: Int,
    srcRepStride: Int,
    *,
    isSetMask: bool = True,
) -> None:
    """The largest value of each block. `dstRepStride` counts groups of eight results.

    Pipe: V. Types: half, float32.
    """
    tail = repeatTime, dstRepStride, srcBlkStride, srcRepStride
    _reduce("BlockReduceMax", cce.vcgmax, dst, src, mask, isSetMask, *tail)


@cpp(*with_signed_mask(f"{_OLDER}, {_MASK_SECOND})"))
@internal.api("aiv")
def BlockReduceMin(
    dst: LocalTensor,
    src: LocalTensor,
    repeatTime: Int,
    mask: Mask,
    dstRepStride: Int,
    srcBlkStride: Int,
    srcRepStride: Int,
    *,
    isSetMask: bool = True,
) -> None:
    """The smallest value of each block. `dstRepStride` counts groups of eight results.

    Pipe: V. Types: half, float32.
    """
    tail = repeatTime, dstRepStride, srcBlkStride, srcRepStride
    _reduce("BlockReduceMin", cce.vcgmin, dst, src, mask, isSetMask, *tail)


@cpp(*with_signed_mask(f"{_OLDER}, {_MASK_SECOND})"))
@internal.api("aiv")
def PairReduceSum(
    dst: LocalTensor,
    src: LocalTensor,
    repeatTime: Int,
    mask: Mask,
    dstRepStride: Int,
    srcBlkStride: Int,
    srcRepStride: Int,
    *,
    isSetMask: bool = True,
) -> None:
    """The sum of each pair of adjacent lanes. `dstRepStride` counts 128 B.

    Pipe: V. Types: half, float32.
    """
    tail = repeatTime, dstRepStride, srcBlkStride, srcRepStride
    _reduce("PairReduceSum", cce.vcpadd, dst, src, mask, isSetMask, *tail)


@cpp(
    f"{_OLDER}, int32_t repeatTime, int32_t elemsInOneRepeat, int32_t dstBlkStride,"
    " int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride)"
)
@internal.api("aiv")
def RepeatReduceSum(
    dst: LocalTensor,
    src: LocalTensor,
    repeatTime: Int,
    elemsInOneRepeat: Int,
    dstBlkStride: Int,
    srcBlkStride: Int,
    dstRepStride: Int,
    srcRepStride: Int,
    *,
    isSetMask: bool = True,
) -> None:
    """The sum of the first `elemsInOneRepeat` lanes of each repeat. `dstBlkStride` is unused.

    Pipe: V. Types: half, float32.
    """
    tail = repeatTime, dstRepStride, srcBlkStride, srcRepStride
    _reduce("RepeatReduceSum", cce.vcadd, dst, src, elemsInOneRepeat, isSetMask, *tail)


@cpp("<T>() -> T")
@internal.api("aiv")
def GetReduceRepeatSumSpr(T: DTypeLike) -> Any:
    """The total that the count form of `ReduceSum` left in ACC_VAL. `GetAccVal` is the older name.

    Pipe: S. Types: half, float32.
    """
    return _low_element("GetReduceRepeatSumSpr", T, cce.get_acc_val())


@cpp("<T>(T& maxMinValue, T& maxMinIndex) => (dtype<T>, _as_bits=true)")
@internal.api("aiv")
def GetReduceRepeatMaxMinSpr(T: DTypeLike, *, _as_bits: bool = False) -> tuple[Any, Any]:
    """The value and the index of the extreme over all repeats of the last maximum or minimum.

    It holds for contiguous input in normal mode. `GetReduceMaxMinCount` is the older name.

    Pipe: S. Types: half, float32.
    """
    call, register = "GetReduceRepeatMaxMinSpr", cce.get_max_min_cnt()
    # C++ gets the index as the bits of a `T`.
    index = _low_element(call, T, register >> 32) if _as_bits else register >> 32
    return _low_element(call, T, register), index


GetAccVal = GetReduceRepeatSumSpr
GetReduceMaxMinCount = GetReduceRepeatMaxMinSpr


def _low_element(call: str, T: DTypeLike, register: Any) -> Any:
    dtype = half_or_float(call, T)
    if internal.is_unknown(register):
        return register
    return float(from_bits(register % (1 << bit_width(dtype)), dtype))
