"""Sum, Mean and ReduceXorSum, which add as a tree of neighbours."""

from math import prod

from attrs import define
from numpy.typing import DTypeLike

from ascendsim.ascendc._library._folds import SUM, pick, reduce_rows
from ascendsim.ascendc._library._rows import (
    BLOCK,
    FLOATS,
    Rows,
    RowSteps,
    line,
    require_whole_blocks,
    row_steps,
)
from ascendsim.ascendc._library._scratch import (
    Scratch,
    block_bytes,
    common_type,
    forbid_overlap,
)
from ascendsim.ascendc._library._shape_arguments import Shape, axes, is_half
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._tensors.typed import half_or_float
from ascendsim.ascendc._vector.conversions import Cast, RoundMode
from ascendsim.ascendc._vector.elementwise import And, Muls, Not, Or
from ascendsim.ascendc._vector.masks import MASK_PLACEHOLDER
from ascendsim.ascendc._vector.reductions import ReduceSum, WholeReduceSum
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, F32, S16, DType
from ascendsim.memory.units import (
    BLOCK_BYTES,
    REPEAT_BYTES,
    block_elements,
    ceil_div,
    repeat_elements,
    round_up,
)
from ascendsim.prototypes import c, cpp, cpp_struct, overloads

__all__ = [
    "GetMeanMaxMinTmpSize",
    "GetMeanTmpBufferFactorSize",
    "GetReduceXorSumMaxMinTmpSize",
    "GetSumMaxMinTmpSize",
    "Mean",
    "MeanParams",
    "ReduceXorSum",
    "Sum",
    "SumParams",
]

_OPERANDS = (
    "LocalTensor<T> dstTensor, LocalTensor<T> srcTensor, [LocalTensor<uint8_t> sharedTmpBuffer]"
)
_UNUSED = "bool isReuseSource = false, bool isBasicBlock = false"
_SIZES = "bool isReuseSource, uint32_t& maxValue, uint32_t& minValue"


@cpp_struct(aggregate=True)
@define
class SumParams:
    """`outter` rows of `n` elements, each padded to `inner`, which is whole blocks."""

    outter: c.plain_uint32 = 1
    inner: c.plain_uint32 = 0
    n: c.plain_uint32 = 0


@cpp_struct(aggregate=True)
@define
class MeanParams:
    """`outter` rows of `n` elements, each padded to `inner`, which is whole blocks."""

    outter: c.plain_uint32 = 1
    inner: c.plain_uint32 = 0
    n: c.plain_uint32 = 0


@overloads(f"<T, int32_t reduceDim = -1, {_UNUSED}>({_OPERANDS}, SumParams sumParams)")
@internal.api("aiv")
def Sum(
    dstTensor: LocalTensor,
    srcTensor: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    sumParams: SumParams,
    reduceDim: int = -1,
    isReuseSource: bool = False,
    isBasicBlock: bool = False,
) -> None:
    """`dstTensor[i]` = the sum of row `i`, as a tree of neighbours that rounds at every node.

    Pipe: V. Types: half, float32.
    """
    src, scratch = _operands("Sum", dstTensor, srcTensor, sharedTmpBuffer, sumParams)
    with row_steps(barrier_after=src.width > repeat_elements(src.dtype)) as v:
        _sum_rows(v, dstTensor, src, scratch, _partial_sums(src.width, src.dtype))


@overloads(
    f"<T, accType = T, {_UNUSED}, int32_t reduceDim = -1>({_OPERANDS}, MeanParams meanParams)"
)
@internal.api("aiv")
def Mean(
    dstTensor: LocalTensor,
    srcTensor: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    meanParams: MeanParams,
    accType: DTypeLike | None = None,
    isReuseSource: bool = False,
    isBasicBlock: bool = False,
    reduceDim: int = -1,
) -> None:
    """`Sum`, then divided by `n`. With an `accType` of float32, half is summed as float.

    Pipe: V. Types: half, float32.
    """
    src, scratch = _operands("Mean", dstTensor, srcTensor, sharedTmpBuffer, meanParams)
    sum_type = src.dtype if accType is None else half_or_float("Mean", accType)
    if (src.dtype, sum_type) == (F32, F16):
        raise TypeError("`accType` of Mean cannot be half when the data is float32")
    with row_steps() as v:
        if sum_type == src.dtype:
            _sum_rows(v, dstTensor, src, scratch, block_elements(sum_type))
            v(Muls, line(dstTensor, src.height), line(dstTensor, src.height), 1 / src.width)
            return
        scratch.require(block_bytes(F32, src.width) + BLOCK_BYTES)
        floats = scratch.take(F32, src.width)
        total, rounded = line(floats, 1), line(floats.ReinterpretCast(F16), 1)
        for row in range(src.height):
            _sum_rows(v, floats, v.as_float(src.rows(row, 1), floats), scratch.borrow(), BLOCK)
            v(Muls, total, total, 1 / src.width)
            v.move(rounded, total)
            pick(v, dstTensor[row], rounded)


def _operands(
    call: str,
    dst: LocalTensor,
    src: LocalTensor,
    sharedTmpBuffer: LocalTensor | None,
    shape: SumParams | MeanParams,
) -> tuple[Rows, Scratch]:
    dtype = common_type(call, FLOATS, srcTensor=src, dstTensor=dst)
    if not 0 < shape.n <= shape.inner:
        raise ValueError(f"`n` of {call} must be from 1 to `inner` ({shape.inner}), got {shape.n}")
    require_whole_blocks(call, "inner", shape.inner, dtype)
    operands = {"dstTensor": (dst, shape.outter), "srcTensor": (src, shape.outter * shape.inner)}
    forbid_overlap(call, **operands)
    return Rows(src, shape.outter, shape.n, shape.inner), Scratch(call, sharedTmpBuffer, **operands)


def _partial_sums(count: int, dtype: DType) -> int:
    return round_up(ceil_div(count, repeat_elements(dtype)), block_elements(dtype))


def _sum_rows(v: RowSteps, dst: LocalTensor, src: Rows, scratch: Scratch, least: int) -> None:
    """Sum each repeat, then those sums. If they do not all fit, the first slot carries a total."""
    lanes = repeat_elements(src.dtype)
    if src.width <= lanes:
        reduce_rows(v, SUM, dst, src, None)
        return
    slots = min(_partial_sums(src.width, src.dtype), max(scratch.free // src.dtype.itemsize, least))
    sums = scratch.take(src.dtype, slots)

    def by_repeat(target: LocalTensor, source: LocalTensor, count: int) -> int:
        v.begin()
        v.count(count)
        WholeReduceSum(target, source, MASK_PLACEHOLDER, 1, 1, 1, 8, isSetMask=False)
        return ceil_div(count, lanes)

    for row in range(src.height):
        done = 0
        while done < src.width:
            carried = int(done > 0)
            count = min(src.width - done, (slots - carried) * lanes)
            left = carried + by_repeat(sums[carried], src.tensor[row * src.pitch + done], count)
            done += count
            while left > lanes:
                left = by_repeat(sums, sums, left)
            by_repeat(dst[row] if done == src.width else sums, sums, left)


@overloads(
    "<T, bool isReuseSource = false>(LocalTensor<T> dstTensor, LocalTensor<T> src0Tensor,"
    " LocalTensor<T> src1Tensor, [LocalTensor<uint8_t> sharedTmpBuffer], uint32_t calCount)"
)
@internal.api("aiv")
def ReduceXorSum(
    dstTensor: LocalTensor,
    src0Tensor: LocalTensor,
    src1Tensor: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    calCount: int,
    isReuseSource: bool = False,
) -> None:
    """`dstTensor[0]` = the sum of src0 ^ src1, added as float and saturated.

    Pipe: S, V. Types: int16_t.
    """
    call, count = "ReduceXorSum", internal.integer("ReduceXorSum", "calCount", calCount)
    common_type(call, (S16,), dstTensor=dstTensor, src0Tensor=src0Tensor, src1Tensor=src1Tensor)
    if not count:
        return
    sources = {"src0Tensor": (src0Tensor, count), "src1Tensor": (src1Tensor, count)}
    forbid_overlap(call, dstTensor=(dstTensor, 1), **sources)
    scratch = Scratch(call, sharedTmpBuffer, dstTensor=(dstTensor, 1), **sources)
    scratch.require(block_bytes(F32, count) + (0 if isReuseSource else block_bytes(S16, count)))
    floats = scratch.take(F32, count)
    a, b, both = (
        line(each, count) for each in (src0Tensor, src1Tensor, floats.ReinterpretCast(S16))
    )
    either = b if isReuseSource else line(scratch.take(S16, count), count)
    with row_steps(barrier_after=True) as v:
        v(And, both, a, b)
        v(Or, either, a, b)
        v(Not, both, both)
        v(And, either, either, both)
        v.move(line(floats, count), either)
    ReduceSum(floats, floats, floats, count)
    with row_steps(barrier_after=True) as v:
        v(Cast, line(dstTensor, 1), line(floats, 1), RoundMode.CAST_RINT)


@cpp(f"(uint32_t n, uint32_t typeSize, {_SIZES})", host=True)
def GetSumMaxMinTmpSize(n: int, typeSize: int, isReuseSource: bool) -> tuple[int, int]:
    """The most and the least scratch, in bytes, for `Sum` of rows of `n` elements."""
    dtype = F16 if is_half("GetSumMaxMinTmpSize", typeSize) else F32
    return (_partial_sums(n, dtype) * typeSize,) * 2


@cpp(f"(uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize, {_SIZES})", host=True)
def GetMeanMaxMinTmpSize(
    n: int, srcTypeSize: int, accTypeSize: int, isReuseSource: bool
) -> tuple[int, int]:
    """The most and the least scratch, in bytes, for `Mean` of rows of `n` elements."""
    call = "GetMeanMaxMinTmpSize"
    widens = is_half(call, srcTypeSize) > is_half(call, accTypeSize)
    # As the vendor's, this allows a byte for each partial sum.
    sums = round_up(ceil_div(n * accTypeSize, REPEAT_BYTES), BLOCK_BYTES)
    return (sums + widens * 2 * block_bytes(F16, n),) * 2


@cpp("(uint32_t typeSize, uint32_t& maxLiveNodeCount, uint32_t& extraBuffer)", host=True)
def GetMeanTmpBufferFactorSize(typeSize: int) -> tuple[int, int]:
    """The copies of its input, and the further bytes, that bound the scratch of `Mean`."""
    return 1, 0


@cpp(f"(ge::Shape srcShape, uint32_t typeSize, {_SIZES})", host=True)
def GetReduceXorSumMaxMinTmpSize(
    srcShape: Shape, typeSize: int, isReuseSource: bool
) -> tuple[int, int]:
    """The most and the least scratch, in bytes, for `ReduceXorSum`."""
    count = prod(axes("GetReduceXorSumMaxMinTmpSize", srcShape, "N " * max(len(srcShape), 1)))
    copy_bytes = max(round_up(count * typeSize, BLOCK_BYTES), REPEAT_BYTES)
    return ((2 if isReuseSource else 3) * copy_bytes,) * 2
