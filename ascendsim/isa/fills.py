"""Vector instructions that fill or copy lanes. They move bits and do no arithmetic."""

from typing import Any

import numpy as np

from ascendsim.isa.decoder import Decoder
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.lanes import (
    Operand,
    Span,
    active_lanes,
    lanes_per_repeat,
    mask_count,
    unary_tail,
    vector_work,
)
from ascendsim.isa.lanewise import lanewise
from ascendsim.isa.pipe import V
from ascendsim.isa.registers import COUNTER_MASK
from ascendsim.isa.repeats import (
    MOVABLE,
    as_bits,
    in_repeat_order,
    long_repeats,
    rows_work,
    unmasked,
    warn_of_overlap,
)
from ascendsim.isa.steps import Step, move, unchanged
from ascendsim.isa.work import BlockStream, VectorWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import Array
from ascendsim.memory.regions import Strided
from ascendsim.memory.spaces import UB
from ascendsim.memory.units import BLOCK_BYTES


def vector_dup(mask: int, ctrl: int, dst: Address, *tail: Any) -> Instruction:
    decoder = Decoder("vector_dup")
    dst = decoder.pointer("dst", dst, UB, types=MOVABLE)
    bits = decoder.immediate("scalar", dst.dtype).bits
    repeat, block_stride, _, repeat_stride, _ = unary_tail(decoder, tail)
    target = Operand(dst, block_stride, repeat_stride)
    lanes = active_lanes(decoder, mask, ctrl, repeat, lanes_per_repeat(target))
    raw = target._replace(at=as_bits(dst))
    steps = [Step(raw.region(span), (), lambda: bits) for span in lanes.spans]
    return decoder.finish(V, steps, vector_work("vector_dup", lanes, target, (), arithmetic=False))


def vcopy(mask: int, ctrl: int, dst: Address, src: Address, *tail: Any) -> Instruction:
    decoder = Decoder("vcopy")
    dst = decoder.pointer("dst", dst, UB, types=MOVABLE)
    src = decoder.pointer_like("src", src, dst)
    repeat, dst_block, src_block, dst_repeat, src_repeat = unary_tail(decoder, tail)
    target = Operand(as_bits(dst), dst_block, dst_repeat)
    source = Operand(as_bits(src), src_block, src_repeat)
    width = lanes_per_repeat(target)
    if ctrl & COUNTER_MASK:
        count = mask_count(decoder, mask)
        steps = _copy_rows(decoder, target, source, repeat, count) if repeat and count else []
        work = rows_work("vcopy", target, source, repeat, count)
    else:
        lanes = active_lanes(decoder, mask, ctrl, repeat, width)
        steps = lanewise(decoder, lanes, target, [source], unchanged, taint=None)
        work = vector_work("vcopy", lanes, target, [source], arithmetic=False)
    return decoder.finish(V, steps, work)


def _copy_rows(decoder: Decoder, dst: Operand, src: Operand, repeat: int, count: int) -> list[Step]:
    """In counter mode every repeat copies `count` elements."""

    def over(span: Span) -> list[Step]:
        sides = [long_repeats(operand, span, count) for operand in (dst, src)]
        return [move(target, source) for target, source in zip(*sides, strict=True)]

    steps = in_repeat_order(decoder, [Span(0, repeat, 1)], over)
    first = over(Span(0, 1, 1))[0]
    if dst.at.address != src.at.address and first.dst.overlaps(first.srcs[0]):
        warn_of_overlap(decoder, max(dst.at.address, src.at.address))
    return steps


def vbrcb(
    dst: Address, src: Address, block_stride: Any, repeat_stride: Any, repeat: Any
) -> Instruction:
    decoder = Decoder("vbrcb")
    dst = decoder.pointer("dst", dst, UB, types=MOVABLE)
    src = decoder.pointer_like("src", src, dst)
    block_stride = decoder.field("dstBlockStride", block_stride, 16)
    repeat_stride = decoder.field("dstRepeatStride", repeat_stride, 16)
    target = Operand(as_bits(dst), block_stride, repeat_stride)
    lanes = unmasked(decoder.field("repeat", repeat, 8), lanes_per_repeat(target))
    size = dst.dtype.itemsize

    def spread(values: Array) -> Array:
        return np.repeat(values, BLOCK_BYTES // size)

    def over(span: Span) -> list[Step]:
        source = Strided(as_bits(src), (8 * span.repeats,), offset=8 * size * span.first)
        return [move(target.region(span), source, spread)]

    if any(step.dst.overlaps(step.srcs[0]) for span in lanes.spans for step in over(span)):
        warn_of_overlap(decoder, max(dst.address, src.address), in_place=False)
    steps = in_repeat_order(decoder, lanes.spans, over)
    read = BlockStream((src.address // BLOCK_BYTES,), 1)
    work = VectorWork("vbrcb", target.at.dtype, lanes.repeats, (read,), target.stream(lanes))
    return decoder.finish(V, steps, work)
