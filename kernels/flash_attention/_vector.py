"""A vector core's two stages, on its half of the queries: the online softmax, and the output."""

import math
from typing import NamedTuple

from ascendsim import ascendc as ac
from ascendsim.ascendc import GlobalTensor, LocalTensor, TPosition

from .._host import ceil_div, round_up
from .._rows import BLOCK, LANES, LOWEST, RowMath, Shape, fill, new_floats
from ._schedule import (
    CUBE_AND_VECTORS,
    FRACTAL,
    PRODUCT_READY,
    SCORES_READY,
    SLOTS,
    WEIGHTS_READY,
    Memory,
    Problem,
    Step,
)

_TILE_FLOATS = 8192
_MOST_ROWS = 64
# The diagonal of this many rows fits one repeat, wherever in a block it starts.
_DIAGONAL_ROWS = LANES - BLOCK


class _Statistics(NamedTuple):
    """Of each row after a step: its largest score, its sum of weights, and the factor by which
    the step shrank all earlier weights."""

    max: LocalTensor
    sum: LocalTensor
    shrink: LocalTensor

    def from_row(self, row: int) -> "_Statistics":
        return _Statistics(*(each[row] for each in self))


class VectorCore:
    def __init__(self, memory: Memory, problem: Problem) -> None:
        pipe = ac.TPipe()
        self._gm, self._problem = memory, problem
        self._in, self._out = ac.TQue(TPosition.VECIN, 1), ac.TQue(TPosition.VECOUT, 1)
        pipe.InitBuffer(self._in, 2, 4 * _TILE_FLOATS)
        pipe.InitBuffer(self._out, 2, 2 * _TILE_FLOATS)
        self._output, self._work = new_floats(pipe, _TILE_FLOATS), new_floats(pipe, _TILE_FLOATS)
        self._math = RowMath(pipe, _MOST_ROWS, _TILE_FLOATS)
        table = new_floats(pipe, 3 * (SLOTS + 1) * _MOST_ROWS)
        *self._statistics, self._at_start = (
            _Statistics(*(table[(3 * slot + i) * _MOST_ROWS] for i in range(3)))
            for slot in range(SLOTS + 1)
        )
        ac.Duplicate(self._at_start.max, LOWEST, _MOST_ROWS)
        ac.Duplicate(self._at_start.sum, 0, _MOST_ROWS)

    def exponentiate(self, step: Step) -> None:
        (first, rows), (_, width, pitch) = _own_rows(step), step.scores
        before = self._at_start if step.is_first else self._statistics[(step.slot - 1) % SLOTS]
        after = self._statistics[step.slot % SLOTS]
        at_once = _TILE_FLOATS // pitch // BLOCK * BLOCK
        ac.CrossCoreWaitFlag(SCORES_READY)
        for row in range(0, rows, at_once):
            shape = Shape(min(at_once, rows - row), width, pitch)
            scores = self._load_scores(step, first + row, shape)
            ac.Muls(self._work, scores, self._problem.scale, shape.size)
            seen = self._problem.keys_seen_by(step.query + first + row) - step.key
            _hide_later_keys(self._work, shape, seen)
            self._update(scores, shape, before.from_row(row), after.from_row(row))
            self._in.FreeTensor(scores)
            start = step.slot * self._problem.scores_size + (first + row) * pitch
            self._store(self._gm.weights[start], self._work, shape.size, 1, shape.size)
        ac.CrossCoreSetFlag(CUBE_AND_VECTORS, ac.PIPE_MTE3, WEIGHTS_READY)

    def _load_scores(self, step: Step, row: int, shape: Shape) -> LocalTensor:
        side, slot = self._problem.tile_side, self._gm.scores[step.slot * self._problem.scores_size]
        tile = self._in.AllocTensor(ac.float32)
        for key, count in step.panels(side):
            width = round_up(count, FRACTAL)
            rows = ac.DataCopyParams(shape.rows, width // BLOCK, 0, (shape.pitch - width) // BLOCK)
            ac.DataCopy(tile[key], slot[key * side + row * width], rows)
        self._in.EnQue(tile)
        return self._in.DeQue(ac.float32)

    def _update(self, spare: LocalTensor, shape: Shape, old: _Statistics, new: _Statistics) -> None:
        """Turn the scores in the work buffer into weights, relative to the new maxima."""
        work, rows = self._work, shape.rows
        self._math.reduce(ac.BlockReduceMax, new.max, work, shape)
        ac.Max(new.max, new.max, old.max, rows)
        ac.Sub(new.shrink, old.max, new.max, rows)
        self._math.by_row(ac.Sub, spare, work, new.max, shape)
        ac.Exp(new.shrink, new.shrink, rows)
        ac.Exp(work, spare, shape.size)
        self._math.reduce(ac.BlockReduceSum, new.sum, work, shape)
        ac.MulAddDst(new.sum, old.sum, new.shrink, rows)

    def accumulate(self, step: Step) -> None:
        problem, output, (first, rows) = self._problem, self._output, _own_rows(step)
        ac.CrossCoreWaitFlag(PRODUCT_READY)
        if not rows:
            return
        statistics, pitch = self._statistics[step.slot % SLOTS], problem.padded_depth
        shape = Shape(rows, pitch, pitch)
        start = step.slot * problem.product_size + first * pitch
        product = self._load(self._gm.products[start], shape)
        if step.is_first:
            ac.DataCopy(output, product, shape.size)
        else:
            self._math.by_row(ac.Mul, self._work, output, statistics.shrink, shape)
            ac.Add(output, self._work, product, shape.size)
        self._in.FreeTensor(product)
        if step.is_last:
            # A row's largest weight is 1, so only a query that sees no key has a smaller sum.
            ac.Maxs(statistics.sum, statistics.sum, 1, rows)
            self._math.invert(statistics.sum, rows)
            self._math.by_row(ac.Mul, self._work, output, statistics.sum, shape)
            start = (step.head * problem.queries + step.query + first) * problem.depth
            self._store(self._gm.out[start], self._work, shape.size, rows, problem.depth)

    def _load(self, src: GlobalTensor, shape: Shape) -> LocalTensor:
        tile = self._in.AllocTensor(ac.float32)
        ac.DataCopy(tile, src, shape.size)
        self._in.EnQue(tile)
        return self._in.DeQue(ac.float32)

    def _store(self, dst: GlobalTensor, src: LocalTensor, size: int, rows: int, width: int) -> None:
        halves = self._out.AllocTensor(ac.half)
        ac.Cast(halves, src, ac.RoundMode.CAST_RINT, size)
        self._out.EnQue(halves)
        halves = self._out.DeQue(ac.half)
        ac.DataCopyPad(dst, halves, ac.DataCopyExtParams(rows, 2 * width))
        self._out.FreeTensor(halves)


def _own_rows(step: Step) -> tuple[int, int]:
    """The first of this core's rows in the tile, and how many it has."""
    rows = step.scores.rows
    upper = ceil_div(rows, 2)
    return (upper, rows - upper) if ac.GetSubBlockIdx() else (0, upper)


def _hide_later_keys(scores: LocalTensor, shape: Shape, seen: int) -> None:
    """Put -inf after the first `seen + r` columns of each row r."""
    rows, width, pitch = shape
    for top in range(0, min(rows, width - seen), _DIAGONAL_ROWS):
        count, left = min(_DIAGONAL_ROWS, rows - top), max(0, seen + top) // BLOCK * BLOCK
        right = min(left + LANES, width)
        for row in range(top, min(top + count, width - seen)):
            lanes = (1 << (right - left)) - (1 << max(0, seen + row - left))
            ac.Duplicate(scores[row * pitch + left], -math.inf, [lanes, 0], 1, 1, BLOCK)
        if right < width:
            fill(scores[top * pitch + right], -math.inf, Shape(count, width - right, pitch))
