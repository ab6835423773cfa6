"""Gathers, whose source addresses are data."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ascendsim.diagnostics import Fault
from ascendsim.isa.decoder import Decoder
from ascendsim.isa.guesses import at_most
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.lanes import Operand, Span, active_lanes, lanes_per_repeat, vector_work
from ascendsim.isa.pipe import V
from ascendsim.isa.repeats import MOVABLE, as_bits, in_repeat_order, unmasked
from ascendsim.isa.steps import Step, same_lane, unchanged
from ascendsim.isa.work import VectorWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import U32, Array
from ascendsim.memory.regions import Planes, Scattered, Strided
from ascendsim.memory.spaces import UB
from ascendsim.memory.units import BLOCK_BYTES


def vgather(
    ub_bytes: int,
    mask: int,
    ctrl: int,
    dst: Address,
    offsets: Address,
    base: Any,
    stride: Any,
    repeat: Any,
) -> Instruction:
    decoder = Decoder("vgather")
    dst = as_bits(decoder.pointer("dst", dst, UB, types=MOVABLE))
    offsets = decoder.pointer("offsets", offsets, UB, types=(U32,))
    base = _base(decoder, base, dst)
    target = Operand(dst, 1, decoder.field("dstRepeatStride", stride, 16))
    width = lanes_per_repeat(target)
    lanes = active_lanes(decoder, mask, ctrl, decoder.field("repeat", repeat, 8), width)
    table = Operand(offsets, 1, width * U32.itemsize // BLOCK_BYTES)

    def over(span: Span) -> list[Step]:
        return [Step(target.region(span), (table.region(span),), unchanged, same_lane)]

    steps = in_repeat_order(decoder, lanes.spans, over)
    work = vector_work("vgather", lanes, target, (), arithmetic=False)
    return _gather(decoder, steps, base, 1, work, ub_bytes)


def vgatherb(
    ub_bytes: int,
    dst: Address,
    offsets: Address,
    base: Any,
    repeat_stride: Any,
    block_stride: Any,
    repeat: Any,
) -> Instruction:
    decoder = Decoder("vgatherb")
    dst = as_bits(decoder.pointer("dst", dst, UB, types=MOVABLE))
    offsets = decoder.pointer("offsets", offsets, UB, types=(U32,))
    base = _base(decoder, base, dst)
    repeat_stride = decoder.field("dstRepeatStride", repeat_stride, 16)
    target = Operand(dst, decoder.field("dstBlockStride", block_stride, 8) or 1, repeat_stride)
    lanes = unmasked(decoder.field("repeat", repeat, 8), lanes_per_repeat(target))

    def over(span: Span) -> list[Step]:
        table = Strided(offsets, (8 * span.repeats,), offset=BLOCK_BYTES * span.first)
        return [Step(target.region(span), (table,), unchanged, same_lane)]

    steps = in_repeat_order(decoder, lanes.spans, over)
    work = vector_work("vgatherb", lanes, target, (), arithmetic=False)
    return _gather(decoder, steps, base, BLOCK_BYTES // dst.dtype.itemsize, work, ub_bytes)


def _base(decoder: Decoder, base: Any, dst: Address) -> Address:
    """`baseAddr` is a UB byte address. Given as a pointer, it also says which buffer is meant."""
    if not isinstance(base, Address):
        return Address(UB, decoder.field("baseAddr", base, 32), dst.dtype)
    base = decoder.pointer("baseAddr", base, UB, align=1)
    return Address(UB, base.address, dst.dtype, base.buffer)


def _gather(
    decoder: Decoder,
    steps: Sequence[Step],
    base: Address,
    width: int,
    work: VectorWork,
    ub_bytes: int,
) -> Instruction:
    """Complete `steps`, which read only the offsets, with `width` elements at each of them."""
    unit = width * base.dtype.itemsize

    def taint(offset_marks: Array, marks: Array) -> Array:
        combined: Array = np.maximum(offset_marks.reshape(-1, 1), marks.reshape(-1, width))
        return combined.reshape(-1)

    def fetch(step: Step, planes: Planes) -> Step:
        offsets = step.srcs[0].read(planes).reshape(-1)
        misfits = np.flatnonzero((offsets & (unit - 1)) != -base.address % unit)
        if misfits.size:
            offset = int(offsets[misfits[0]])
            raise Fault(
                "misaligned",
                f"offset {offset} of {decoder.name} gives UB byte {base.address + offset}, "
                f"which is not a multiple of {unit}",
                "offsets count bytes, not elements, and every active lane needs a valid one",
            )
        source = Scattered(base, offsets, width=width if width > 1 else None)
        return Step(step.dst, (*step.srcs, source), lambda _, values: values, taint)

    def resolve(planes: Planes) -> tuple[Step, ...]:
        return tuple(fetch(step, planes) for step in steps)

    table = ((at_most(base, ub_bytes, ub_bytes), False),) if steps else ()
    return decoder.finish(V, steps, work, resolve=resolve, possible_accesses=table)
