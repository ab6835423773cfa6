"""`CumSum`: running totals down the columns of a matrix, or along its rows."""

from collections.abc import Sequence
from enum import IntEnum
from math import prod

from attrs import define, frozen

from ascendsim.ascendc._library._math._calls import SCRATCH
from ascendsim.ascendc._library._math._recipes import FLOATS
from ascendsim.ascendc._library._math._sizes import checked_type_size
from ascendsim.ascendc._library._scratch import Scratch, common_type, spans
from ascendsim.ascendc._sync.events import PipeBarrier
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.conversions import Cast, RoundMode
from ascendsim.ascendc._vector.elementwise import Add, Adds
from ascendsim.ascendc._vector.params import BinaryRepeatParams
from ascendsim.ascendc._vector.transposes import TransDataTo5HD, TransDataTo5HDParams
from ascendsim.cce import _internal as internal
from ascendsim.cce._constants import PIPE_V
from ascendsim.cce._internal import begin_count, end_count
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import F16, F32, Int
from ascendsim.memory.units import block_elements, round_up
from ascendsim.prototypes import c, cpp_struct, overloads

__all__ = [
    "CumSum",
    "CumSumAlgorithm",
    "CumSumConfig",
    "CumSumInfo",
    "GetCumSumMaxMinTmpSize",
    "defaultCumSumConfig",
]

_BAND = 16  # the rows that one transposition turns into columns


class CumSumAlgorithm(IntEnum):
    """Atlas A2 always adds line by line."""

    CUMSUM_ALGORITHM_LINEBYLINE = 0
    CUMSUM_ALGORITHM_SKLANSKY = 1


@cpp_struct(aggregate=True)
@frozen
class CumSumConfig:
    """Which way `CumSum` adds, and whether it fills `lastRowTensor`."""

    isLastAxis: bool = True
    isReuseSource: bool = False
    outputLastRow: bool = False
    algorithm: CumSumAlgorithm = CumSumAlgorithm.CUMSUM_ALGORITHM_LINEBYLINE


@cpp_struct(aggregate=True)
@define
class CumSumInfo:
    """`outter` rows of `inner` elements. A row is a whole number of 32 B blocks."""

    outter: c.uint32 = 0
    inner: c.uint32 = 0


defaultCumSumConfig = CumSumConfig(outputLastRow=True)


@overloads(
    "<T, const CumSumConfig& config = defaultCumSumConfig>(LocalTensor<T> dstTensor,"
    f" LocalTensor<T> lastRowTensor, LocalTensor<T> srcTensor, {SCRATCH}, CumSumInfo cumSumInfo)"
)
@internal.api("aiv")
def CumSum(
    dstTensor: LocalTensor,
    lastRowTensor: LocalTensor,
    srcTensor: LocalTensor,
    sharedTmpBuffer: LocalTensor | None = None,
    *,
    cumSumInfo: CumSumInfo,
    config: CumSumConfig = defaultCumSumConfig,
) -> None:
    """Running totals, kept in float32, along the rows of a matrix or down its columns.

    With `config.outputLastRow`, `lastRowTensor` gets a copy of the result's last row.

    Pipe: V. Types: half, float32.
    """
    dtype = common_type("CumSum", FLOATS, dstTensor=dstTensor, srcTensor=srcTensor)
    rows = internal.field("CumSum", "outter", cumSumInfo.outter, 32)
    width = internal.field("CumSum", "inner", cumSumInfo.inner, 32)
    if not rows or not width:
        message = f"CumSum needs at least one row and column, but is given {rows} by {width}"
        raise Fault("illegal-instruction", message, "skip the call for an empty matrix")
    if width % block_elements(dtype):
        message = f"CumSum needs rows of whole 32 B blocks, but `inner` is {width}"
        raise Fault("misaligned", message, f"pad rows to a multiple of {block_elements(dtype)}")

    if config.isLastAxis or dtype == F16:
        size = rows * width
        extents = {"dstTensor": (dstTensor, size), "srcTensor": (srcTensor, size)}
        scratch = Scratch("CumSum", sharedTmpBuffer, **extents)
    if config.isLastAxis:
        _along_rows(dstTensor, srcTensor, scratch, rows, width)
    elif dtype == F16:
        _down_columns(dstTensor, srcTensor, scratch.take(F32, size), rows, width)
    else:
        _copy(dstTensor, srcTensor, width)
        _add_lines(dstTensor, srcTensor, rows, width)
    if config.outputLastRow:
        common_type("CumSum", [dtype], lastRowTensor=lastRowTensor)
        _copy(lastRowTensor, dstTensor[(rows - 1) * width], width)


def _copy(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    if dst.dtype == src.dtype:
        Adds(dst, src, 0, count)
    else:
        Cast(dst, src, RoundMode.CAST_NONE, count)
    PipeBarrier(PIPE_V)


def _add_lines(totals: LocalTensor, terms: LocalTensor, lines: int, length: int) -> None:
    """The first line of `totals` is there already."""
    dense = BinaryRepeatParams()
    begin_count("CumSum", length)
    for at in range(length, lines * length, length):
        Add(totals[at], totals[at - length], terms[at], 0, 1, dense, isSetMask=False)
        PipeBarrier(PIPE_V)
    end_count()


def _down_columns(
    dst: LocalTensor, src: LocalTensor, wide: LocalTensor, lines: int, length: int
) -> None:
    """Of half, by way of the float32 tensor `wide`."""
    _copy(wide, src, lines * length)
    _add_lines(wide, wide, lines, length)
    _copy(dst, wide, lines * length)


def _along_rows(
    dst: LocalTensor, src: LocalTensor, scratch: Scratch, rows: int, width: int
) -> None:
    """Rows become columns, as many at a time as fit, so that whole lines can be added."""
    chunk = scratch.chunk(rows, width * (dst.dtype.itemsize + F32.itemsize), _BAND)
    turned, wide = scratch.take(dst.dtype, chunk * width), scratch.take(F32, chunk * width)
    staging = wide.ReinterpretCast(dst.dtype)
    for first, count in spans(rows, chunk):
        height = round_up(count, _BAND)
        # The last row stands in for those that are missing from a band.
        sources = [src[(first + min(row, count - 1)) * width] for row in range(height)]
        _turn(sources, turned, width, back=False)
        if dst.dtype == F16:
            _down_columns(turned, turned, wide, width, height)
        else:
            _add_lines(turned, turned, width, height)
        _turn([staging[row * width] for row in range(height)], turned, width, back=True)
        _copy(dst[first * width], staging, count * width)


def _turn(rows: list[LocalTensor], turned: LocalTensor, width: int, back: bool) -> None:
    """Transpose `rows` into the dense matrix `turned`, or `back`."""
    height, block = len(rows), block_elements(turned.dtype)
    repeats = width // block
    strides = (height, 1) if repeats > 1 else (0, 0)
    params = TransDataTo5HDParams(False, False, repeats, *(strides[::-1] if back else strides))
    for top in range(0, height, _BAND):
        band, parts = rows[top : top + _BAND], range(top, top + _BAND, block)
        lines = [turned[column * height + part] for column in range(block) for part in parts]
        if back and turned.dtype == F32:  # whose output rows take two entries each
            lines = lines[::2] + lines[1::2]
            band = [band[row + part] for row in range(block) for part in (0, block)]
        TransDataTo5HD(*((band, lines) if back else (lines, band)), params)
    PipeBarrier(PIPE_V)


@overloads(
    "(ge::Shape srcShape, uint32_t typeSize, bool isLastAxis, bool isReuseSource,"
    " uint32_t& maxValue, uint32_t& minValue)",
    host=True,
)
def GetCumSumMaxMinTmpSize(
    srcShape: Sequence[Int], typeSize: Int, isLastAxis: bool, isReuseSource: bool
) -> tuple[int, int]:
    """The most bytes of scratch that `CumSum` can use on a matrix, and the least that it needs."""
    size = checked_type_size("GetCumSumMaxMinTmpSize", typeSize)
    if len(srcShape) != 2:
        raise ValueError(f"`srcShape` of GetCumSumMaxMinTmpSize must be 2-D, got {srcShape}")
    rows, width = shape = [int(each) for each in srcShape]
    if not isLastAxis:
        whole = prod(shape) * F32.itemsize if size == F16.itemsize else 0
        return whole, whole
    row_bytes = width * (size + F32.itemsize)
    return round_up(rows, _BAND) * row_bytes, _BAND * row_bytes
