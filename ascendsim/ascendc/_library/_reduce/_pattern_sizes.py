"""The scratch that the pattern reductions need, by the vendor's figures."""

from collections.abc import Callable, Collection
from typing import TypeAlias

from numpy.typing import DTypeLike

from ascendsim.ascendc._library._reduce._patterns import ReducePattern, is_along_rows
from ascendsim.ascendc._library._rows import BLOCK, FLOATS, REPEAT
from ascendsim.ascendc._library._scratch import block_bytes
from ascendsim.ascendc._library._shape_arguments import Shape, axes
from ascendsim.memory.dtypes import F16, F32, U8, DType, element_type, type_name
from ascendsim.memory.units import BLOCK_BYTES, REPEAT_BYTES, block_elements, repeat_elements
from ascendsim.prototypes import cpp

__all__ = [
    "GetReduceAllMaxMinTmpSize",
    "GetReduceAnyMaxMinTmpSize",
    "GetReduceMaxMaxMinTmpSize",
    "GetReduceMeanMaxMinTmpSize",
    "GetReduceMinMaxMinTmpSize",
    "GetReduceProdMaxMinTmpSize",
    "GetReduceSumMaxMinTmpSize",
]

# The bytes for pattern AR, given the height, width and type, and whether the source may be reused.
_AlongRows: TypeAlias = Callable[[int, int, DType, bool], int]

_GE_TYPES = {0: F32, 1: F16, 4: U8}  # the values of C++'s `ge::DataType`


def _power_of_two(limit: int, *, below: bool) -> int:
    """The largest that is no more than `limit`, or if possible `below` it."""
    return 1 << max(limit - below, 1).bit_length() - 1


def _extremes(height: int, width: int, dtype: DType, reuses: bool) -> int:
    if dtype == U8:
        return 2 * block_bytes(U8, width) + height * BLOCK_BYTES
    if reuses or width <= block_elements(dtype):
        return 0
    return height * (BLOCK_BYTES if width < repeat_elements(dtype) else REPEAT_BYTES)


def _sums(height: int, width: int, dtype: DType, reuses: bool) -> int:
    if reuses or width <= REPEAT:
        return 0
    return height * _power_of_two(width, below=height > 1) * F32.itemsize


def _products(height: int, width: int, dtype: DType, reuses: bool) -> int:
    floats = max(_power_of_two(width, below=height > 1), BLOCK) + height * BLOCK
    return REPEAT_BYTES + (0 if reuses else floats * F32.itemsize)


def _sizes(
    reduction: str, types: Collection[DType], along_rows: _AlongRows
) -> Callable[..., tuple[int, int]]:
    name = f"Get{reduction}MaxMinTmpSize"

    def sizes(
        srcShape: Shape,
        dataType: DTypeLike | int,
        pattern: ReducePattern | int,
        isSrcInnerPad: bool,
        isReuseSource: bool,
    ) -> tuple[int, int]:
        dtype = _GE_TYPES.get(dataType) if isinstance(dataType, int) else element_type(dataType)
        if dtype is None or dtype not in types:
            raise ValueError(f"`dataType` of {name} must be {' or '.join(map(type_name, types))}")
        by_rows = is_along_rows(name, pattern)
        height, width = axes(name, srcShape, "first last")
        if by_rows:
            return (along_rows(height, width, dtype, isReuseSource),) * 2
        rows = 0 if isReuseSource else _power_of_two(height, below=True)
        return (rows * block_bytes(dtype, width),) * 2

    sizes.__name__ = sizes.__qualname__ = name
    sizes.__doc__ = f"The most and the least scratch, in bytes, for `{reduction}` with a pattern."
    return cpp(
        "(ge::Shape srcShape, ge::DataType dataType, ReducePattern pattern, bool isSrcInnerPad,"
        " bool isReuseSource, uint32_t& maxValue, uint32_t& minValue)",
        host=True,
    )(sizes)


GetReduceSumMaxMinTmpSize = _sizes("ReduceSum", (F32,), _sums)
GetReduceMeanMaxMinTmpSize = _sizes("ReduceMean", (F32,), _sums)
GetReduceProdMaxMinTmpSize = _sizes("ReduceProd", (F32,), _products)
GetReduceMaxMaxMinTmpSize = _sizes("ReduceMax", FLOATS, _extremes)
GetReduceMinMaxMinTmpSize = _sizes("ReduceMin", FLOATS, _extremes)
GetReduceAnyMaxMinTmpSize = _sizes("ReduceAny", (U8, F32), _extremes)
GetReduceAllMaxMinTmpSize = _sizes("ReduceAll", (U8, F32), _extremes)
