"""Runs a formula over tensors, in as many chunks as the scratch requires."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from attrs import Factory, frozen

from ascendsim.ascendc._library._math._lanes import Lanes, Step, cast, widened
from ascendsim.ascendc._library._math._plans import Plan, plan
from ascendsim.ascendc._library._math._rooms import ROOMS, Room
from ascendsim.ascendc._library._scratch import Scratch, common_type, forbid_overlap, spans
from ascendsim.ascendc._sync.events import PipeBarrier
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.conversions import RoundMode
from ascendsim.ascendc._vector.masks import MaskMode, SetMaskCount, SetVectorMask
from ascendsim.cce import _internal as internal
from ascendsim.cce._constants import PIPE_V
from ascendsim.cce._internal import end_count
from ascendsim.memory.dtypes import (
    F16,
    F32,
    U16,
    DType,
    Int,
    Scalar,
    from_bits,
    to_bits,
)
from ascendsim.memory.units import block_elements, round_up

Formula: TypeAlias = Callable[..., Lanes]

FLOATS = (F16, F32)
# The vendor rounds its chunks down to this many elements, so less than its stated minimum serves.
_SHORTEST_CHUNK = 32


@frozen(eq=False)
class Recipe:
    """A call's formula, and the manners of the vendor's version."""

    call: str
    formula: Formula  # of the sources, and then of any constants
    types: Collection[DType] = FLOATS
    widens: bool = True  # 16-bit floats are computed as float32
    reads_dst: bool = False  # as the formula's first argument
    may_overlap: bool = False
    opens_with_barrier: bool = False
    # The types for which the caller must put a barrier before the result's next use.
    ends_without_barrier: Collection[DType] = ()
    room: Room = Factory(lambda self: ROOMS[self.call], takes_self=True)

    def run(
        self,
        tensors: dict[str, LocalTensor],
        count: Int | None,
        sharedTmpBuffer: LocalTensor | None = None,
        constants: tuple[Any, ...] = (),
        isReuseSource: bool = False,
    ) -> None:
        """`tensors` are the destination and then the sources, under the call's names for them."""
        if not self.reads_dst:
            common_type(self.call, self.types, **tensors)
        dst, src, *_ = operands = list(tensors.values())
        count = src.GetSize() if count is None else internal.field(self.call, "calCount", count, 32)
        extents = {name: (tensor, count) for name, tensor in tensors.items()}
        if not self.may_overlap:
            forbid_overlap(self.call, **extents)

        room, size = self.room, src.dtype.itemsize
        in_place = int(dst.GetPhyAddr()) == int(src.GetPhyAddr())
        reuses = bool(isReuseSource and room.reusing and src.dtype == F32 and not in_place)
        budget = room.factor(size, reuses) * size
        types = tuple(tensor.dtype for tensor in operands)
        steps = _plan(self, types, constants, repr(constants), reuses, budget)
        chunk, temporaries = max(count, 1), []
        if steps.temporaries and count:
            scratch = Scratch(self.call, sharedTmpBuffer, **extents)
            # Chunks are no longer than the vendor's, so that a small scratch costs as much time.
            each, block = max(steps.element_bytes, budget), block_elements(src.dtype)
            shortest = min(round_up(count, block), _SHORTEST_CHUNK)
            scratch.require(min(room.least(size, reuses), each * shortest))
            chunk = scratch.chunk(count, each, block)
            temporaries = [scratch.take(dtype, min(chunk, count)) for dtype in steps.temporaries]

        SetMaskCount()
        for start, length in spans(count, chunk):
            if start or self.opens_with_barrier:
                PipeBarrier(PIPE_V)
            _issue(steps, [tensor[start] for tensor in operands] + temporaries, length)
        if dst.dtype not in self.ends_without_barrier:
            PipeBarrier(PIPE_V)
        end_count()


@lru_cache(maxsize=512)
def _plan(
    recipe: Recipe,
    types: tuple[DType, ...],
    constants: tuple[Any, ...],
    _spelling: str,  # tells -0.0 from 0.0
    reuses: bool,
    budget: int,
) -> Plan:
    inputs = [Lanes(Step(dtype)) for dtype in types]
    arguments = [
        widened(each) if recipe.widens else each for each in inputs[0 if recipe.reads_dst else 1 :]
    ]
    result = recipe.formula(*arguments, *constants)
    if result.dtype != types[0]:
        result = cast(result, types[0], RoundMode.CAST_RINT)
    careful = plan(result, inputs, reuses=reuses, borrows_dst=False)
    if careful.element_bytes <= budget:
        return careful
    return plan(result, inputs, reuses=reuses, borrows_dst=True)


def _issue(steps: Plan, places: Sequence[LocalTensor], count: int) -> None:
    views = {(place, tensor.dtype): tensor for place, tensor in enumerate(places)}
    masked = 0
    for call, tensors, rest, lanes_per_element in steps.instructions:
        if masked:
            PipeBarrier(PIPE_V)
        if masked != lanes_per_element:
            masked = lanes_per_element
            SetVectorMask(U16, len=count * masked, mode=MaskMode.COUNTER)
        for place, dtype in tensors:
            if (place, dtype) not in views:
                views[place, dtype] = places[place].ReinterpretCast(dtype)
        call(*[views[each] for each in tensors], *rest, isSetMask=False)


def constant(value: Scalar, dtype: DType) -> Any:
    """A scalar argument as the Python number that C++ would have passed."""
    return from_bits(to_bits(value, dtype), dtype).item()
