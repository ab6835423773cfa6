"""What the norms share: scratch for some rows at a time, and the steps of standardising them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ascendsim.ascendc._library._folds import SUM, reduce_rows, spread, spread_room
from ascendsim.ascendc._library._rows import (
    BLOCK,
    Rows,
    RowSteps,
    column,
    dense,
    line,
    require_whole_blocks,
    rows_at_a_time,
)
from ascendsim.ascendc._library._scratch import Scratch, spans
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.elementwise import Add, Adds, Div, Mul, Muls, Sqrt, Sub
from ascendsim.ascendc._vector.fills import Duplicate
from ascendsim.memory.dtypes import F32, DType, Scalar

# A part of the prototypes.
SCRATCH = "[LocalTensor<uint8_t> sharedTmpBuffer]"


def tensors(names: str, element: str = "T") -> str:
    """The parameters of a prototype that are tensors of one type."""
    return ", ".join(f"LocalTensor<{element}> {name}" for name in names.split())


class Extent(NamedTuple):
    """`height` rows of `width` elements, padded to `pitch`, and at most `step` of them a pass."""

    height: int
    width: int
    pitch: int
    step: int

    @property
    def size(self) -> int:
        return self.height * self.pitch

    def checked(self, call: str, dtype: DType) -> "Extent":
        if not self.pitch or (self.height and not self.step):
            raise ValueError(
                f"the tiling or shape given to {call} is empty; "
                "a tiling function leaves it so if it is offered less than the minimum of scratch"
            )
        if not 0 < self.width <= self.pitch:
            raise ValueError(f"{call} has rows of {self.width} elements padded to {self.pitch}")
        require_whole_blocks(call, "the padded length", self.pitch, dtype)
        return self


class Pass(NamedTuple):
    """Some rows of a norm, with float matrices of their shape and a `spare` for a value a row.

    Every method works in `temporary`, so nothing that is left there outlives one.
    """

    v: RowSteps
    first: int
    width: int
    temporary: Rows
    matrices: list[Rows]
    spare: LocalTensor

    def part(self, tensor: LocalTensor) -> Rows:
        """These rows of a matrix operand, padding included."""
        return self.temporary.like(tensor).rows(self.first, self.temporary.height)

    def load(self, tensor: LocalTensor, spare: Rows) -> Rows:
        return self.v.as_float(self.part(tensor), spare.tensor)

    def sum(self, dst: LocalTensor) -> None:
        """`dst[i]` = the sum of row `i` of `temporary`, without its padding."""
        reduce_rows(self.v, SUM, dst, self.temporary.cut(0, self.width), self.temporary.tensor)

    def mean(self, dst: LocalTensor, x: Rows, reciprocal: float) -> None:
        # Scaling first keeps a sum of large values finite.
        self.v(Muls, self.temporary, x, reciprocal)
        self.sum(dst)

    def column(self, values: LocalTensor, first: int) -> Rows:
        """`values[first:]`, as a column at the start of `temporary`."""
        target = column(self.temporary.tensor, self.temporary.height)
        return spread(self.v, target, values, first, self.spare)

    def moments(
        self, centred: Rows, x: Rows, means: LocalTensor, variances: LocalTensor, reciprocal: float
    ) -> None:
        """Write these rows' means and variances, and `x` less its means."""
        self.mean(means[self.first], x, reciprocal)
        self.v(Sub, centred, x, self.column(means, self.first))
        self.v(Mul, self.temporary, centred, centred)
        self.mean(variances[self.first], self.temporary, reciprocal)

    def inverse_deviation(self, variances: LocalTensor, epsilon: Scalar) -> Rows:
        result = self.column(variances, self.first)
        inverse_root(self.v, result, result, epsilon, self.spare)
        return result

    def finish(
        self,
        output: LocalTensor,
        y: Rows,
        gamma: LocalTensor | None,
        beta: LocalTensor | None,
        width: int,
    ) -> None:
        """Write y * gamma + beta, where those have a value for each of `width` columns."""
        result = self.part(output)
        for operation, weights in ((Mul, gamma), (Add, beta)):
            if weights is not None:
                is_last = result.dtype == F32 and width == y.width
                target = result if is_last else y
                weight = self.v.as_float(line(weights, width), self.temporary.tensor)
                self.v(operation, target.cut(0, width), y.cut(0, width), weight)
                y = target
        self.v.move(result, y)


def passes(
    v: RowSteps, scratch: Scratch, extent: Extent, matrices: int, spread_type: DType = F32
) -> Iterator[Pass]:
    """Take the rest of the scratch. `spread_type` is that of the values that become columns."""
    row = (matrices + 1) * extent.pitch
    most = min(extent.step, extent.height)
    step = rows_at_a_time(scratch, most, lambda n: n * row + spread_room(n, spread_type))
    memory = scratch.take(F32, step * row + spread_room(step, spread_type))
    for first, height in spans(extent.height, step):
        starts = range(0, step * row, step * extent.pitch)
        temporary, *others = [dense(memory[start], height, extent.pitch) for start in starts]
        yield Pass(v, first, extent.width, temporary, others, memory[step * row])


def inverse_root(v: RowSteps, dst: Rows, src: Rows, epsilon: Scalar, spare: LocalTensor) -> None:
    """dst = 1 / sqrt(src + epsilon), by division, as `Rsqrt` is only an estimate."""
    ones = line(spare, BLOCK)
    v(Adds, dst, src, float(epsilon))
    with v.together():
        v(Sqrt, dst, dst)
        v(Duplicate, ones, 1.0)
    v(Div, dst, ones, dst)


@contextmanager
def float_outputs(
    v: RowSteps, scratch: Scratch, count: int, *outputs: LocalTensor
) -> Iterator[list[LocalTensor]]:
    """Float tensors to write in place of `outputs`, which get their values at the end."""
    floats = [each if each.dtype == F32 else scratch.take(F32, count) for each in outputs]
    yield floats
    if count and outputs[0].dtype != F32:
        with v.together():
            for output, values in zip(outputs, floats, strict=True):
                v.move(line(output, count), line(values, count))
