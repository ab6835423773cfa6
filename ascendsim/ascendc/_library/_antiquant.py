"""`AscendAntiQuant`: quantised weights back to floats."""

from collections.abc import Callable, Iterator, Sequence
from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from attrs import define

from ascendsim.ascendc._library._blocks import barrier, size_functions
from ascendsim.ascendc._library._quantisation import convert
from ascendsim.ascendc._library._rows import (
    Operation,
    Rows,
    column,
    dense,
    line,
    require_whole_blocks,
    row_steps,
)
from ascendsim.ascendc._library._scratch import Scratch, common_type, forbid_overlap, spans
from ascendsim.ascendc._matmul.host.options import DataType
from ascendsim.ascendc._sync.events import HardEvent, exchange
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.elementwise import Add, Adds, Mul, Muls
from ascendsim.ascendc._vector.fills import Brcb
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import BF16, F16, F32, S4, S8, DType, Int, Scalar
from ascendsim.memory.units import BLOCK_BYTES, block_elements, ceil_div, round_up
from ascendsim.prototypes import c, cpp_struct, overloads

__all__ = [
    "AntiQuantShapeInfo",
    "AscendAntiQuant",
    "GetAscendAntiQuantMaxMinTmpSize",
    "GetAscendAntiQuantMaxTmpSize",
    "GetAscendAntiQuantMinTmpSize",
    "GetAscendAntiQuantTmpBufferFactorSize",
]

_CALL = "AscendAntiQuant"
_WITH_SCALAR: dict[Operation, Operation] = {Add: Adds, Mul: Muls}
_BRCB_ELEMENTS = 8
_BRCB_MOST = 2032  # the most elements of one `Brcb` that leave the next one's source aligned
_SHAPES = (
    "ge::Shape srcShape, ge::Shape scaleShape, bool isTranspose, ge::DataType inputDataType,"
    " ge::DataType outputDataType"
)


@cpp_struct(aggregate=True)
@define
class AntiQuantShapeInfo:
    """The shapes of the offsets and the scales. Where one is 0, the tensor's `ShapeInfo` counts."""

    offsetHeight: c.uint32 = 0
    offsetWidth: c.uint32 = 0
    scaleHeight: c.uint32 = 0
    scaleWidth: c.uint32 = 0


class _Tile(NamedTuple):
    """Consecutive elements of the matrix: whole rows of one group, or part of one row."""

    group: int
    row: int
    column: int
    rows: int
    columns: int


# Adds the offsets to a tile's values, or multiplies them by the scales.
_Step: TypeAlias = Callable[[LocalTensor, _Tile], None]


@overloads(
    *(
        "<InputDataType, OutputDataType, bool isTranspose>(LocalTensor<OutputDataType> dst,"
        f" LocalTensor<InputDataType> src, {factors}, uint32_t k,"
        " AntiQuantShapeInfo shapeInfo = {})"
        for kind in ("LocalTensor<OutputDataType>", "PrimT<OutputDataType>")
        for factors in (
            f"{kind} scale, LocalTensor<uint8_t> sharedTmpBuffer",
            f"{kind} offset, {kind} scale, [LocalTensor<uint8_t> sharedTmpBuffer]",
        )
    )
)
@internal.api("aiv")
def AscendAntiQuant(
    dst: LocalTensor,
    src: LocalTensor,
    scale: LocalTensor | Scalar,
    k: Int,
    offset: LocalTensor | Scalar | None = None,
    sharedTmpBuffer: LocalTensor | None = None,
    shapeInfo: AntiQuantShapeInfo | None = None,
    *,
    isTranspose: bool,
) -> None:
    """dst = (src + offset) * scale, over all of `src`: in half, or for bfloat16_t in float32.

    `src` is `k` x N, with factors of G x N; or with `isTranspose`, N x `k` with factors of N x G.
    The `k` axis is split evenly among the G groups.

    Pipe: V; S if transposed with little scratch. Types: int8_t or int4b_t to half or bfloat16_t.
    """
    dtype = common_type(_CALL, (F16, BF16), dst=dst)
    common_type(_CALL, (S8, S4), src=src)
    total, depth = src.GetSize(), internal.integer(_CALL, "k", k)
    groups = _groups(scale, offset, shapeInfo or AntiQuantShapeInfo(), isTranspose)
    if not isinstance(scale, LocalTensor):
        groups, rows, columns = 1, 1, total
    elif not depth or total % depth or depth % groups:
        raise ValueError(
            f"`k` of {_CALL} is {depth}, but must divide the {total} elements of `src` and be a "
            f"multiple of the {groups} groups of `scale`"
        )
    else:
        rows, columns = depth // groups, total // depth
        if isTranspose:
            groups, rows, columns = 1, columns * groups, rows
        require_whole_blocks(_CALL, "k / G" if isTranspose else "N", columns, dtype)
    forbid_overlap(_CALL, dst=(dst, total), src=(src, total))

    scratch = Scratch(_CALL, sharedTmpBuffer, dst=(dst, total), src=(src, total))
    steps = []
    for operation, name, factor in (Add, "offset", offset), (Mul, "scale", scale):
        if isinstance(factor, LocalTensor):
            common_type(_CALL, (dtype,), **{name: factor})
            steps.append(
                _by_row(operation, factor, rows, scratch)
                if isTranspose
                else _by_column(operation, factor, groups, columns, scratch)
            )
        elif factor is not None:
            steps.append(_by_scalar(operation, factor, dtype))

    halves = convert(dst.ReinterpretCast(F16), src, total)
    room, floats = total, None
    if dtype == BF16:
        room = scratch.chunk(total, F32.itemsize, block_elements(dtype))
        floats = scratch.take(F32, room)
    for tile in _tiles(groups, rows, columns, room):
        at, count = (tile.group * rows + tile.row) * columns + tile.column, tile.rows * tile.columns
        values = halves[at] if floats is None else convert(floats, halves[at], count)
        for step in steps:
            step(values, tile)
        if floats is not None:
            convert(dst[at], floats, count)


def _groups(scale: object, offset: object, info: AntiQuantShapeInfo, isTranspose: bool) -> int:
    """The length of the factors along `k`: the first that the call is told, or else 1."""
    axis = int(isTranspose)
    for factor, shape in (
        (scale, (info.scaleHeight, info.scaleWidth)),
        (offset, (info.offsetHeight, info.offsetWidth)),
    ):
        if isinstance(factor, LocalTensor):
            attached = factor.GetShapeInfo().shape
            if length := int(shape[axis]) or (len(attached) == 2 and attached[axis]):
                return length
    return 1


def _tiles(groups: int, rows: int, columns: int, room: int) -> Iterator[_Tile]:
    for group in range(groups if columns else 0):
        for row, height in spans(rows, max(room // columns, 1)):
            for start, width in spans(columns, room):
                yield _Tile(group, row, start, height, width)


def _by_scalar(operation: Operation, factor: Any, dtype: DType) -> _Step:
    if not internal.is_unknown(factor):
        with np.errstate(over="ignore"):
            factor = float(dtype.type(factor))

    def step(values: LocalTensor, tile: _Tile) -> None:
        _WITH_SCALAR[operation](values, values, factor, tile.rows * tile.columns)
        barrier()

    return step


def _by_column(
    operation: Operation, given: LocalTensor, groups: int, columns: int, scratch: Scratch
) -> _Step:
    factors = _widened(given, groups * columns, scratch)

    def step(values: LocalTensor, tile: _Tile) -> None:
        row = line(factors[tile.group * columns + tile.column], tile.columns)
        _combine(operation, values, tile, row)

    return step


def _by_row(operation: Operation, given: LocalTensor, rows: int, scratch: Scratch) -> _Step:
    """Each factor is spread over a block if there is room, or else read by the scalar unit."""
    dtype, padded = given.dtype, round_up(rows, _BRCB_ELEMENTS)
    # Floats need room for their own conversion too, and leave as much again for the values.
    if scratch.free < padded * BLOCK_BYTES * (1 if dtype == F16 else 3):
        exchange(HardEvent.V_S)

        def read_each(values: LocalTensor, tile: _Tile) -> None:
            for row in range(tile.rows):
                part, factor = values[row * tile.columns], given.GetValue(tile.row + row)
                _WITH_SCALAR[operation](part, part, factor, tile.columns)
            barrier()

        return read_each

    per_block = block_elements(F16 if dtype == F16 else F32)
    blocks = scratch.take(F16 if dtype == F16 else F32, padded * per_block)
    factors = _widened(given, rows, scratch)
    for at, count in spans(rows, _BRCB_MOST):
        Brcb(blocks[at * per_block], factors[at], ceil_div(count, _BRCB_ELEMENTS), ())
    barrier()

    def step(values: LocalTensor, tile: _Tile) -> None:
        _combine(operation, values, tile, column(blocks[tile.row * per_block], tile.rows))

    return step


def _combine(operation: Operation, values: LocalTensor, tile: _Tile, factors: Rows) -> None:
    matrix = dense(values, tile.rows, tile.columns)
    with row_steps(barrier_after=True) as steps:
        steps(operation, matrix, matrix, factors)


def _widened(factors: LocalTensor, count: int, scratch: Scratch) -> LocalTensor:
    return factors if factors.dtype == F16 else convert(scratch.take(F32, count), factors, count)


def _sizes(
    srcShape: Sequence[int],
    scaleShape: Sequence[int],
    isTranspose: bool,
    inputDataType: DataType,
    outputDataType: DataType,
) -> tuple[int, int]:
    """The most and the least bytes of scratch for `AscendAntiQuant`. Half results need none."""
    if outputDataType is DataType.DT_FLOAT16:
        return 0, 0
    scales = prod(scaleShape)
    if scales == 1:
        return max(1024, F32.itemsize * prod(srcShape)), 1024
    floats = 80 * scales if isTranspose else 2 * scales + 64 * srcShape[0]
    return (F32.itemsize * floats,) * 2


GetAscendAntiQuantMaxMinTmpSize, GetAscendAntiQuantMaxTmpSize, GetAscendAntiQuantMinTmpSize = (
    size_functions(_CALL, _SHAPES, _sizes)
)


@overloads(f"({_SHAPES}, uint32_t& maxLiveNodeCount, uint32_t& extraBuf)", host=True)
def GetAscendAntiQuantTmpBufferFactorSize(
    srcShape: Sequence[int],
    scaleShape: Sequence[int],
    isTranspose: bool,
    inputDataType: DataType,
    outputDataType: DataType,
) -> tuple[int, int]:
    """The scratch of `AscendAntiQuant`, as a multiple of the source and a constant."""
    most, _ = _sizes(srcShape, scaleShape, isTranspose, inputDataType, outputDataType)
    return (1, 0) if most and prod(scaleShape) == 1 else (0, most)
