"""Puts the steps of a formula in order, and gives each result a place in memory."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from ascendsim.ascendc._library._math._lanes import Lanes, Step
from ascendsim.memory.dtypes import DType


class Instruction(NamedTuple):
    call: Callable[..., None]
    tensors: tuple[tuple[int, DType], ...]  # the place and type of the result and each operand
    rest: Sequence[Any]
    lanes_per_element: int


class Plan(NamedTuple):
    """Place 0 is the destination. The sources come next, and then the temporaries."""

    instructions: list[Instruction]
    temporaries: list[DType]

    @property
    def element_bytes(self) -> int:
        """The scratch that it needs for each element."""
        return sum(dtype.itemsize for dtype in self.temporaries)


def plan(result: Lanes, inputs: Sequence[Lanes], *, reuses: bool, borrows_dst: bool) -> Plan:
    """How to compute `result` from `inputs`, which are the old destination and the sources.

    Intermediate results go to the destination once no input is needed, which makes it safe to
    work in place; with `borrows_dst`, from the start. With `reuses`, they go to spent sources too.
    """
    steps = list(_in_order(result.step))
    readers = Counter(operand.step for step in steps for operand in step.operands)
    places = {each.step: place for place, each in enumerate(inputs)}
    types = [each.dtype for each in inputs]
    free: list[int] = []
    dst_is_held = True
    instructions = []
    for step in steps:
        for operand in step.operands:
            readers[operand.step] -= 1
            place = places[operand.step]
            if not readers[operand.step] and (operand.step.call or (reuses and place)):
                free.append(place)
        needed = inputs[:1] if borrows_dst else inputs
        if dst_is_held and not any(readers[each.step] for each in needed):
            dst_is_held = False
            free.insert(0, 0)
        places[step] = 0 if step is result.step else _claim(free, types, step.dtype)
        instructions.append(_instruction(step, places))
    return Plan(instructions, types[len(inputs) :])


def _in_order(last: Step) -> Iterator[Step]:
    """Each step after its operands, of which the deepest comes first: that keeps few alive."""
    done: set[Step] = set()
    pending = [last]
    while pending:
        operands = [each.step for each in pending[-1].operands]
        if missing := [each for each in operands if each.call and each not in done]:
            pending.append(max(missing, key=lambda step: step.depth))
        else:
            done.add(pending[-1])
            yield pending.pop()


def _claim(free: list[int], types: list[DType], dtype: DType) -> int:
    """The most recently freed place of the right width, or else a new temporary."""
    for place in reversed(free):
        if types[place].itemsize == dtype.itemsize:
            free.remove(place)
            return place
    types.append(dtype)
    return len(types) - 1


def _instruction(step: Step, places: dict[Step, int]) -> Instruction:
    assert step.call is not None
    tensors = tuple(
        (places[each.step], each.dtype if step.lane_type is None else step.lane_type)
        for each in (Lanes(step), *step.operands)
    )
    return Instruction(step.call, tensors, step.rest, step.dtype.itemsize // tensors[0][1].itemsize)
