"""Complex numbers in UB, held as a plane of real parts and a plane of imaginary parts."""

from typing import NamedTuple

from ascendsim.ascendc import (
    PIPE_V,
    Add,
    Duplicate,
    LocalTensor,
    Mul,
    PipeBarrier,
    Sub,
    TransDataTo5HD,
    TransDataTo5HDParams,
)
from ascendsim.cce import vreducev2

from .._host import ceil_div
from .tiles import BLOCK_FLOATS, FRACTAL_ROWS, TILE_FLOATS

PLANE_FLOATS = TILE_FLOATS // 4  # a slot holds two planes for each of two vector cores

_REPEAT_BLOCKS = 8
_REPEAT_FLOATS = _REPEAT_BLOCKS * BLOCK_FLOATS
_MAX_REPEATS = 255
_EVEN, _ODD = 1, 2


class Planes(NamedTuple):
    real: LocalTensor
    imag: LocalTensor

    @classmethod
    def within(cls, buffer: LocalTensor) -> "Planes":
        return cls(buffer, buffer[PLANE_FLOATS])

    def at(self, offset: int) -> "Planes":
        return Planes(self.real[offset], self.imag[offset])


def separate(dst: Planes, pairs: LocalTensor, count: int) -> None:
    """Take `count` interleaved numbers apart."""
    repeats, source = ceil_div(2 * count, _REPEAT_FLOATS), pairs.GetPhyAddr()
    for plane, pattern in zip(dst, (_EVEN, _ODD), strict=True):
        vreducev2(plane.GetPhyAddr(), source, None, repeats, 1, pattern, _REPEAT_BLOCKS, 0)


def interleave(pairs: LocalTensor, src: Planes, scratch: LocalTensor, count: int) -> None:
    """The reverse of `separate`.

    Transposing eight real blocks with eight imaginary ones gives blocks that are real and imaginary
    in turn. Transposing those gives elements that are.
    """
    repeats = ceil_div(count, _REPEAT_FLOATS)
    # A lone repeat would be displaced by one stride.
    stride = _REPEAT_BLOCKS if repeats > 1 else 0
    middle = _blocks(scratch, 2 * _REPEAT_BLOCKS)
    both = _blocks(src.real, _REPEAT_BLOCKS) + _blocks(src.imag, _REPEAT_BLOCKS)
    TransDataTo5HD(middle, both, TransDataTo5HDParams(False, False, repeats, 2 * stride, stride))
    PipeBarrier(PIPE_V)
    params = TransDataTo5HDParams(False, False, repeats, 2 * stride, 2 * stride)
    TransDataTo5HD(_blocks(pairs, 2 * _REPEAT_BLOCKS), middle, params)


def _blocks(tensor: LocalTensor, count: int) -> list[LocalTensor]:
    return [tensor[block * BLOCK_FLOATS] for block in range(count)]


def multiply(dst: Planes, values: Planes, factors: Planes, size: int, runs: int) -> None:
    """Multiply each of `runs` runs of `size` values by the same factors. It overwrites `values`."""
    starts = range(0, runs * size, size)
    for start in starts:
        Mul(dst.real[start], values.real[start], factors.real, size)
        Mul(dst.imag[start], values.imag[start], factors.imag, size)
    PipeBarrier(PIPE_V)
    Sub(dst.real, dst.real, dst.imag, runs * size)
    for start in starts:
        run = values.at(start)
        Mul(run.real, run.real, factors.imag, size)
        Mul(run.imag, run.imag, factors.real, size)
    PipeBarrier(PIPE_V)
    Add(dst.imag, values.real, values.imag, runs * size)


def clear_padding(planes: Planes, rows: int, columns: int, pitch: int) -> None:
    """Zero each row from `columns` to `pitch`, the next multiple of 16."""
    if columns == pitch:
        return
    lanes = [(1 << FRACTAL_ROWS) - (1 << (columns % FRACTAL_ROWS)), 0]
    PipeBarrier(PIPE_V)
    for row in range(0, rows, _MAX_REPEATS):
        for plane in planes.at((row + 1) * pitch - FRACTAL_ROWS):
            Duplicate(plane, 0.0, lanes, min(_MAX_REPEATS, rows - row), 1, pitch // BLOCK_FLOATS)
