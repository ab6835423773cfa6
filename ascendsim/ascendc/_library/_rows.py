"""Matrices in UB, and element-wise steps on them that broadcast as NumPy's do."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

from ascendsim.ascendc._library._scratch import Scratch, spans
from ascendsim.ascendc._sync.events import PipeBarrier
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.conversions import Cast, RoundMode
from ascendsim.ascendc._vector.fills import Copy, Duplicate
from ascendsim.ascendc._vector.masks import (
    MASK_PLACEHOLDER,
    SetMaskCount,
    SetMaskNorm,
    SetVectorMask,
)
from ascendsim.cce import _internal as internal
from ascendsim.cce._constants import PIPE_V
from ascendsim.diagnostics import Fault, Problem
from ascendsim.memory.dtypes import F16, F32, DType, type_name
from ascendsim.memory.units import BLOCK_BYTES, MAX_REPEATS, REPEAT_BYTES, block_elements, ceil_div

Operation: TypeAlias = Callable[..., None]  # a basic element-wise call

FLOATS = (F16, F32)
BLOCK = BLOCK_BYTES // F32.itemsize  # floats in a block
REPEAT = REPEAT_BYTES // F32.itemsize  # floats in a repeat
MAX_STRIDE = 255  # blocks between the repeats of an element-wise instruction

_WORD = 1 << 64
_ALL_LANES = _WORD * _WORD - 1


class Rows(NamedTuple):
    """`height` rows of `width` elements, which start `pitch` elements apart."""

    tensor: LocalTensor
    height: int
    width: int
    pitch: int

    @property
    def dtype(self) -> DType:
        return self.tensor.dtype

    @property
    def stride(self) -> int:
        """The blocks from one row to the next. A single row stands for as many as are needed."""
        return 0 if self.height == 1 else self.pitch // block_elements(self.dtype)

    def starts_at(self, tensor: LocalTensor) -> bool:
        return int(self.tensor.GetPhyAddr()) == int(tensor.GetPhyAddr())

    def rows(self, first: int, height: int) -> "Rows":
        return Rows(self.tensor[first * self.pitch], height, self.width, self.pitch)

    def cut(self, first: int, width: int) -> "Rows":
        """`width` elements of each row."""
        return Rows(self.tensor[first], self.height, width, self.pitch)

    def like(self, tensor: LocalTensor) -> "Rows":
        """The same shape in other memory."""
        return self._replace(tensor=tensor)


def dense(tensor: LocalTensor, height: int, width: int) -> Rows:
    return Rows(tensor, height, width, width)


def line(tensor: LocalTensor, width: int) -> Rows:
    """One row. As a source, it applies to every row."""
    return Rows(tensor, 1, width, width)


def column(tensor: LocalTensor, height: int) -> Rows:
    """A value for each row, which fills a block. As a source, it applies along its row."""
    return dense(tensor, height, block_elements(tensor.dtype))


def require_whole_blocks(call: str, name: str, length: int, dtype: DType) -> int:
    """How many blocks a row of `length` elements fills."""
    if length % (unit := block_elements(dtype)):
        message = f"{call}: `{name}` is {length}, but rows must be whole 32-byte blocks"
        help = f"pad each row to a multiple of {unit} {type_name(dtype)} elements"
        raise Fault("misaligned", message, help)
    return length // unit


def rows_at_a_time(scratch: Scratch, most: int, floats: Callable[[int], int]) -> int:
    """How many rows fit, up to `most`, if `floats(n)` is the scratch that `n` of them need."""
    scratch.require(floats(1) * F32.itemsize)
    fitting = bisect_right(range(1, max(most, 1) + 1), scratch.free // F32.itemsize, key=floats)
    # Values for whole groups of eight rows start on a block, where they are cheapest to use.
    return fitting - fitting % BLOCK if BLOCK < fitting < most else fitting


def check_tiling_fits(call: str, scratch: Scratch, floats: int) -> None:
    """Warn if a tiling needs more than there is. The vendor's call would write past the end."""
    if (needed := floats * F32.itemsize) > scratch.free:
        message = f"{call}: `tiling` needs {needed} bytes of scratch, but there are {scratch.free}"
        help = "make the tiling for the size of the scratch that the call gets"
        internal.report(Problem("tensor-overrun", message, help, "warning"))


class RowSteps:
    """Issues steps with a barrier between each and the next, and looks after the mask."""

    def __init__(self) -> None:
        self._is_counting: bool | None = None
        self._mask: int | None = None
        self._has_started = False
        self._is_together = False

    def __call__(self, operation: Operation, dst: Rows, *sources: Rows | Any) -> None:
        """`dst = operation(*sources)`. A source is a matrix, a line, a column or a scalar."""
        self.begin()
        operands = [dst, *(each for each in sources if isinstance(each, Rows))]
        scalars = sources[len(operands) - 1 :]
        height, width = dst.height, dst.width
        lanes = REPEAT_BYTES // max(each.dtype.itemsize for each in operands)
        along = [int(each.width >= width) for each in operands]
        ahead = [
            step * lanes // block_elements(each.dtype)
            for each, step in zip(operands, along, strict=True)
        ]

        def issue(row: int, start: int, repeats: int, strides: list[int]) -> None:
            tensors = [
                each.tensor[(row * each.pitch if each.height > 1 else 0) + start * step]
                for each, step in zip(operands, along, strict=True)
            ]
            tail = along + strides if operation is Duplicate else [along + strides]
            operation(*tensors, *scalars, MASK_PLACEHOLDER, repeats, *tail, isSetMask=False)

        down = [each.stride for each in operands]
        if all(each[1:] == (height, width, width) for each in operands):
            self.count(height * width)
            issue(0, 0, 1, ahead)
        elif max(down) <= MAX_STRIDE and ceil_div(width, lanes) < min(height, MAX_REPEATS):
            for start, length in spans(width, lanes):
                self.enable((1 << length) - 1)
                for row, repeats in spans(height, MAX_REPEATS):
                    issue(row, start, repeats, down)
        else:
            self.count(width)
            for row in range(height):
                issue(row, 0, 1, ahead)

    def move(self, dst: Rows, src: Rows) -> None:
        """Copy or convert, unless `src` is there already."""
        if dst.dtype != src.dtype:
            self(Cast, dst, src, RoundMode.CAST_NONE)
        elif not src.starts_at(dst.tensor):
            self(Copy, dst, src)

    def as_float(self, src: Rows, spare: LocalTensor) -> Rows:
        """`src` itself, or a float copy of it in `spare`."""
        if src.dtype == F32:
            return src
        self.move(copy := src.like(spare), src)
        return copy

    def begin(self) -> None:
        """Start a step, for a caller that issues its instructions itself."""
        if self._has_started and not self._is_together:
            PipeBarrier(PIPE_V)
        self._has_started = True

    @contextmanager
    def together(self) -> Iterator[None]:
        """Make one step of several that do not depend on each other."""
        self.begin()
        outer, self._is_together = self._is_together, True
        yield
        self._is_together = outer

    def count(self, elements: int) -> None:
        """Make the instructions that follow cover so many elements."""
        self._set_mask(True, elements)

    def enable(self, lanes: int = _ALL_LANES) -> None:
        """Make the instructions that follow cover the lanes whose bits are set."""
        self._set_mask(False, lanes)

    def _set_mask(self, is_counting: bool, mask: int) -> None:
        if is_counting != self._is_counting:
            (SetMaskCount if is_counting else SetMaskNorm)()
        if mask != self._mask:
            SetVectorMask(F16, *divmod(mask, _WORD))
        self._is_counting, self._mask = is_counting, mask


@contextmanager
def row_steps(*, barrier_before: bool = False, barrier_after: bool = False) -> Iterator[RowSteps]:
    """The body of a call. It has the outer barriers of the vendor's, and leaves normal mode."""
    if barrier_before:
        PipeBarrier(PIPE_V)
    steps = RowSteps()
    yield steps
    if barrier_after:
        PipeBarrier(PIPE_V)
    steps.enable()
