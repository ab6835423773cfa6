"""Reductions along and across the rows of a matrix, and the way back from values to columns."""

from ascendsim.ascendc._library._rows import (
    BLOCK,
    MAX_STRIDE,
    REPEAT,
    Operation,
    Rows,
    RowSteps,
    dense,
    line,
)
from ascendsim.ascendc._library._scratch import spans
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.elementwise import Add, Max, Min
from ascendsim.ascendc._vector.fills import Brcb
from ascendsim.ascendc._vector.masks import MASK_PLACEHOLDER
from ascendsim.ascendc._vector.reductions import (
    ReduceDataBlock,
    ReduceOrder,
    ReduceRepeat,
    ReduceType,
)
from ascendsim.memory.dtypes import F16, F32, DType
from ascendsim.memory.units import (
    BLOCK_BYTES,
    MAX_REPEATS,
    block_elements,
    ceil_div,
    repeat_elements,
    round_up,
)

SUM, MAX, MIN = ReduceType.SUM, ReduceType.MAX, ReduceType.MIN
PAIRWISE: dict[ReduceType, Operation] = {SUM: Add, MAX: Max, MIN: Min}

_FIRST_LANE_OF_EACH_BLOCK = int("01" * 8, 16)


def reduce_rows(
    v: RowSteps, kind: ReduceType, dst: LocalTensor, src: Rows, work: LocalTensor | None
) -> None:
    """`dst[i]` = the sum or extreme of row `i`. `dst` may start at any element.

    `work` is `src.tensor`, which is then destroyed, or has room for a repeat a row. Rows no longer
    than a repeat can do without.
    """
    if work is not None:
        src = fold_rows(v, PAIRWISE[kind], src, work)
        is_aligned = int(dst.GetPhyAddr()) % BLOCK_BYTES == 0
        if src.dtype == F32 and src.width == REPEAT and src.height >= BLOCK and is_aligned:
            # Floats go through two block reductions sooner than through one of whole repeats.
            v.begin()
            reduce_blocks(v, kind, work, src.tensor, src.height * REPEAT, src.stride)
            v.begin()
            reduce_blocks(v, kind, dst, work, src.height * BLOCK)
            return
    _reduce_lanes(v, kind, dst, 1, src, (1 << src.width) - 1)


def reduce_blocks(
    v: RowSteps,
    kind: ReduceType,
    dst: LocalTensor,
    src: LocalTensor,
    count: int,
    src_stride: int = 8,
    dst_stride: int = 1,
) -> None:
    """One instruction that reduces each block of `count` elements. Strides are between repeats."""
    v.count(count)
    ReduceDataBlock(kind, dst, src, MASK_PLACEHOLDER, 1, dst_stride, 1, src_stride, isSetMask=False)


def pick(v: RowSteps, dst: LocalTensor, src: Rows, lane: int = 0, dst_pitch: int = 1) -> None:
    """`dst[i * dst_pitch]` = element `lane` of row `i`."""
    _reduce_lanes(v, SUM, dst, dst_pitch, src, 1 << lane)


def _reduce_lanes(
    v: RowSteps, kind: ReduceType, dst: LocalTensor, dst_pitch: int, src: Rows, lanes: int
) -> None:
    v.begin()
    v.enable(lanes)
    for first, repeats in spans(src.height, MAX_REPEATS):
        operands = dst[first * dst_pitch], src.tensor[first * src.pitch], MASK_PLACEHOLDER
        tail = repeats, dst_pitch, 1, src.stride, ReduceOrder.ORDER_ONLY_VALUE
        ReduceRepeat(kind, *operands, *tail, isSetMask=False)


def fold_rows(v: RowSteps, operation: Operation, src: Rows, work: LocalTensor) -> Rows:
    """Rows of at most a repeat that reduce to what those of `src` do. See `reduce_rows`."""
    lanes = repeat_elements(src.dtype)
    if src.starts_at(work) or src.width <= lanes:
        return halve_rows(v, operation, src, lanes)
    total = dense(work, src.height, lanes)
    if src.width < 2 * lanes:
        v.move(total, src.cut(0, lanes))
        rest = src.cut(lanes, src.width - lanes)
    else:
        v(operation, total, src.cut(0, lanes), src.cut(lanes, lanes))
        rest = src.cut(2 * lanes, src.width - 2 * lanes)
    if rest.width <= lanes * (rest.height if rest.stride <= MAX_STRIDE else 1):
        for start, length in spans(rest.width, lanes):
            v(operation, total.cut(0, length), rest.cut(start, length), total.cut(0, length))
        return total
    v.begin()
    v.count(rest.width)
    for row in range(rest.height):
        running, more = work[row * lanes], rest.tensor[row * rest.pitch]
        operation(running, more, running, MASK_PLACEHOLDER, 1, (1, 1, 1, 0, 8, 0), isSetMask=False)
    return total


def halve_rows(v: RowSteps, operation: Operation, rows: Rows, width: int) -> Rows:
    """Fold the right half of each row onto the left, until `width` elements at most are left."""
    while rows.width > width:
        kept = round_up(ceil_div(rows.width, 2), width)
        left = rows.cut(0, rows.width - kept)
        v(operation, left, left, rows.cut(kept, left.width))
        rows = rows.cut(0, kept)
    return rows


def reduce_columns(
    v: RowSteps, operation: Operation, dst: LocalTensor, src: Rows, work: LocalTensor
) -> None:
    """Combine all rows into `dst`. `work` is `src.tensor`, or has room for half of its rows."""
    result = line(dst, src.width)
    if src.height == 1:
        v.move(result, src)
    while src.height > 1:
        half, is_odd = divmod(src.height, 2)
        pairs = result if src.height == 2 else Rows(work, half, src.width, src.pitch)
        v(operation, pairs, src.rows(0, half), src.rows(half, half))
        if is_odd:
            first = pairs.rows(0, 1)
            v(operation, result if half == 1 else first, first, src.rows(2 * half, 1))
        src = pairs


def spread(v: RowSteps, dst: Rows, values: LocalTensor, first: int, spare: LocalTensor) -> Rows:
    """Fill the float column `dst` from `values[first:]`. `spare` is as `spread_room` says."""
    if values.dtype == F16:
        start = first - first % block_elements(F16)
        window = line(values[start], first - start + dst.height)
        values, first = v.as_float(window, spare).tensor, first - start
    v.begin()
    row = 0
    while row < dst.height:
        lane = (first + row) % BLOCK
        target, block = dst.tensor[row * BLOCK], values[first + row - lane]
        if not lane and (groups := min((dst.height - row) // BLOCK, MAX_REPEATS)):
            v.enable()
            Brcb(target, block, groups, (1, 8))
            row += groups * BLOCK
        else:
            # Brcb would read and write all of a group. This sums one lane of a block, eight times.
            v.enable(_FIRST_LANE_OF_EACH_BLOCK << lane)
            ReduceDataBlock(SUM, target, block, MASK_PLACEHOLDER, 1, 1, 0, 0, isSetMask=False)
            row += 1
    return dst


def spread_room(height: int, dtype: DType) -> int:
    """The floats that hold `height` values, also as `spread` converts them from `dtype`."""
    return round_up(height + (block_elements(F16) - 1 if dtype == F16 else 0), BLOCK)
