"""Fractals, the 512 B tiles in which the cube keeps matrices, and strided views of tiled layouts.

An input fractal is 16 lines of 32 B; one of L0C is 16 x 16 words. An array in such a layout has
ragged edges, so it is covered by a few rectangles, each of which is one strided view.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from ascendsim.diagnostics import Fault
from ascendsim.isa.decoder import Decoder
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import DType, type_name
from ascendsim.memory.regions import Strided
from ascendsim.memory.units import FRACTAL_SIDE, round_up

RESULT_ROW_BYTES = FRACTAL_SIDE * 4
RESULT_FRACTAL_BYTES = FRACTAL_SIDE * RESULT_ROW_BYTES
UNIT_BYTES = 512  # of L0C, for each unit flag

# Far more than any L0 holds. Nothing is computed or allocated for a larger operand.
_LARGEST_OPERAND_BYTES = 16 << 20


class Axis(NamedTuple):
    """Indices come in groups of `group`, which are `pitch` bytes apart; `step` within one."""

    pitch: int
    group: int = 1
    step: int = 0

    def offset(self, index: int) -> int:
        return index // self.group * self.pitch + index % self.group * self.step


class Nest(NamedTuple):
    """The indices from `start` that nested loops reach, with `shape` turns of `steps` each."""

    start: int
    shape: tuple[int, ...]
    steps: tuple[int, ...]


def nests(start: int, stop: int, *groups: int) -> Iterator[Nest]:
    """Cover `start..stop` with nests that are regular on any axis with one of these groups."""
    sizes = sorted({1, *groups}, reverse=True)
    while start < stop:
        steps = tuple(size for size in sizes if start % size == 0 and start + size <= stop)
        larger = [size for size in sizes if size > steps[0]]
        end = min(stop, round_up(start + 1, larger[-1])) if larger else stop
        count = (end - start) // steps[0]
        yield Nest(start, (count, *(outer // inner for outer, inner in pairwise(steps))), steps)
        start += count * steps[0]


class Layout(NamedTuple):
    """Where the elements of an array are: `offset` bytes from `at`, then along `axes`."""

    at: Address
    axes: tuple[Axis, ...]
    dtype: DType
    offset: int = 0

    def view(self, box: Sequence[Nest]) -> Strided:
        """The elements of one nest for each axis."""
        pairs = list(zip(self.axes, box, strict=True))
        shape = [count for nest in box for count in nest.shape]
        strides = [axis.offset(step) for axis, nest in pairs for step in nest.steps]
        offset = self.offset + sum(axis.offset(nest.start) for axis, nest in pairs)
        return Strided(self.at, shape, strides, self.dtype, offset)

    def views(self, *ranges: range) -> Iterator[Strided]:
        """The elements of one range for each axis."""
        return map(self.view, boxes(ranges, self))


def boxes(ranges: Sequence[range], *layouts: Layout) -> Iterator[tuple[Nest, ...]]:
    """Cover an array's `ranges` with boxes that are one view in each of the layouts."""
    return product(
        *(
            nests(indices.start, indices.stop, *(layout.axes[i].group for layout in layouts))
            for i, indices in enumerate(ranges)
        )
    )


def units_of(start: int, nbytes: int) -> int:
    """The unit flags of every L0C fractal that these bytes touch, as a bit mask."""
    first = start // RESULT_FRACTAL_BYTES * RESULT_FRACTAL_BYTES // UNIT_BYTES
    last = round_up(start + nbytes, RESULT_FRACTAL_BYTES) // UNIT_BYTES
    return (1 << last) - (1 << first)


def unit_flag_mode(decoder: Decoder, value: object) -> int:
    mode = decoder.field("unitFlag", value, 2)
    if mode == 1:
        raise decoder.illegal("`unitFlag` 1 is reserved", "use 0 (off), 2 or 3")
    return mode


def require_same_type(decoder: Decoder, **operands: Address) -> None:
    (first, one), (second, other) = operands.items()
    if one.dtype != other.dtype:
        raise decoder.illegal(
            f"`{first}` is {type_name(one.dtype)} but `{second}` is {type_name(other.dtype)}",
            "give both the same element type",
        )


def require_multiple(decoder: Decoder, name: str, value: int, multiple: int, help: str) -> None:
    if value % multiple:
        message = f"`{name}` of {decoder.name} is {value}, which is not a multiple of {multiple}"
        raise Fault("misaligned", message, help)


def require_bounded(decoder: Decoder, at: Address, nbytes: int) -> None:
    """Refuse an absurd operand before anything is sized by it."""
    if at.address + nbytes > _LARGEST_OPERAND_BYTES:
        raise Fault(
            "out-of-bounds",
            f"{decoder.name} covers {nbytes} bytes from {at.space.name} byte {at.address}, "
            f"far more than {at.space.name} has",
            "check the address, the sizes, and the units of the strides",
        )
