"""`vsel`: each lane comes from one of two operands, as a selector bit says."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ascendsim.diagnostics import Fault
from ascendsim.isa.decoder import Decoder
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.lanes import (
    Lanes,
    Operand,
    active_lanes,
    binary_tail,
    lanes_per_repeat,
    vector_work,
)
from ascendsim.isa.lanewise import lanewise
from ascendsim.isa.pipe import V
from ascendsim.isa.repeats import as_bits
from ascendsim.isa.result_registers import CMPMASK
from ascendsim.isa.steps import Step, unchanged
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import F16, F32, U8, U32, Array
from ascendsim.memory.regions import Planes, Region, Scattered, Strided
from ascendsim.memory.spaces import UB
from ascendsim.memory.units import BLOCK_BYTES, ceil_div

# What CMPMASK holds in each mode.
HOLDS_SELECTOR, HOLDS_SCALAR, HOLDS_ADDRESS = range(3)

_ADDRESS = Strided(CMPMASK, (1,), dtype=U32)


class _Choice(NamedTuple):
    """A lane-wise step from two sources, and which bits of `selector` its lanes consult."""

    step: Step
    selector: Region
    bits: Array | slice

    def with_data(self, planes: Planes) -> Step:
        """A lane is as initialised as its selector bit and the operand that it takes."""
        if self.selector.stop > len(planes[self.selector.space]):
            return self.without_data()  # for the engine to report as out of bounds
        chosen = np.unpackbits(self.selector.read(planes), bitorder="little")[self.bits].view(bool)

        def select(_: Array, a: Array, b: Array) -> Array:
            return np.where(chosen, a.reshape(-1), b.reshape(-1))

        def taint(selector: Array, a: Array, b: Array) -> Array:
            marks: Array = np.maximum(np.repeat(selector, 8)[self.bits], select(selector, a, b))
            return marks

        return Step(self.step.dst, (self.selector, *self.step.srcs), select, taint)

    def without_data(self) -> Step:
        """Either operand may be the one left out, so a lane is uninitialised only if both are."""

        def taint(selector: Array, a: Array, b: Array) -> Array:
            marks: Array = np.maximum(np.repeat(selector, 8)[self.bits], _both(a, b))
            return marks

        return Step(self.step.dst, (self.selector, *self.step.srcs), unchanged, taint)


def vsel(
    mask: int,
    ctrl: int,
    known_selector: Address | None,
    dst: Address,
    src0: Address,
    src1: Address,
    mode: Any,
    *tail: Any,
) -> Instruction:
    """`known_selector` is where the caller has made CMPMASK point, if it knows."""
    decoder = Decoder("vsel")
    dst = decoder.pointer("dst", dst, UB, types=(F16, F32))
    src0 = decoder.pointer_like("src0", src0, dst)
    mode = decoder.field("mode", mode, 8)
    if mode > HOLDS_ADDRESS:
        raise decoder.illegal(f"`mode` cannot be {mode}", "use 0, 1 or 2")
    src1 = decoder.pointer("src1", src1, UB, types=None if mode == HOLDS_SCALAR else (dst.dtype,))
    repeat, *strides = binary_tail(decoder, tail)
    target, *srcs = (
        Operand(as_bits(at), strides[i], strides[i + 3]) for i, at in enumerate((dst, src0, src1))
    )
    lanes = active_lanes(decoder, mask, ctrl, repeat, lanes_per_repeat(target))
    srcs = srcs[:1] if mode == HOLDS_SCALAR else srcs
    steps = lanewise(decoder, lanes, target, srcs, unchanged)
    if mode == HOLDS_SCALAR:
        scalar = Strided(CMPMASK, (1,), dtype=target.at.dtype)
        steps = [Step(step.dst, (*step.srcs, scalar), unchanged) for step in steps]
    selector = {HOLDS_SELECTOR: CMPMASK, HOLDS_SCALAR: src1}.get(mode, known_selector)
    if mode == HOLDS_ADDRESS and selector is not None:
        decoder.pointer("selMask", selector, UB)

    @lru_cache(maxsize=16)
    def choices(at: Address) -> list[_Choice]:
        return list(_choices(steps, lanes, at, per_repeat=mode != HOLDS_SELECTOR))

    def resolve(planes: Planes) -> tuple[Step, ...]:
        at = _selector_named_by_cmpmask(planes) if selector is None else selector
        return tuple(choice.with_data(planes) for choice in choices(at))

    if selector is None:
        stand_ins = [Step(step.dst, step.srcs, unchanged, _both) for step in steps]
    else:
        stand_ins = [choice.without_data() for choice in choices(selector)]
    work = vector_work("vsel", lanes, target, srcs, arithmetic=False)
    return decoder.finish(V, stand_ins, work, resolve=resolve)


def _choices(
    steps: Sequence[Step], lanes: Lanes, at: Address, per_repeat: bool
) -> Iterator[_Choice]:
    """Share the selector's bits among `steps`, which take the active lanes in order."""
    if not steps:
        return
    advance = lanes.width if per_repeat else 0
    numbers = np.concatenate(
        [
            np.add.outer(advance * np.arange(span.first, span.first + span.repeats), span.lanes)
            for span in lanes.spans
        ],
        axis=None,
    )
    for step in steps:
        mine, numbers = numbers[: step.dst.size], numbers[step.dst.size :]
        first, count = int(mine[0]), mine.size
        if first % 8 == 0 and (np.diff(mine) == 1).all():
            region = Strided(at, (ceil_div(count, 8),), dtype=U8, offset=first // 8)
            yield _Choice(step, region, slice(count))
        else:
            used, place = np.unique(mine // 8, return_inverse=True)
            yield _Choice(step, Scattered(at, used, U8), 8 * place + mine % 8)


def _selector_named_by_cmpmask(planes: Planes) -> Address:
    address = int(_ADDRESS.read(planes)[0])
    help = "in mode 2, load the selector's UB byte address into CMPMASK with set_cmpmask"
    if address % BLOCK_BYTES:
        message = f"the selector of vsel is at UB byte {address}, which is not a multiple of 32"
        raise Fault("misaligned", message, help)
    return Address(UB, address, U8)


def _both(a: Array, b: Array) -> Array:
    marks: Array = np.minimum(a.reshape(-1), b.reshape(-1))
    return marks
