"""Comparisons, which give one bit a lane, and the CMPMASK register."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascendsim.isa.decoder import Decoder
from ascendsim.isa.folds import comparable
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.lanes import (
    Operand,
    Span,
    active_lanes,
    binary_tail,
    lanes_per_repeat,
    unary_tail,
    vector_work,
)
from ascendsim.isa.pipe import V
from ascendsim.isa.repeats import in_repeat_order, unmasked
from ascendsim.isa.result_registers import CMPMASK, CMPMASK_BYTES
from ascendsim.isa.steps import Step, move, same_lane
from ascendsim.isa.work import BlockStream, VectorWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import F16, F32, S8, S32, U8, Array, DType
from ascendsim.memory.regions import Strided
from ascendsim.memory.spaces import UB
from ascendsim.memory.units import BLOCK_BYTES

# Any comparison with a NaN is false, "ne" included.
RELATIONS: dict[str, Callable[[Array, Array], Array]] = {
    "lt": np.less,
    "gt": np.greater,
    "eq": np.equal,
    "le": np.less_equal,
    "ge": np.greater_equal,
    "ne": lambda a, b: (a < b) | (a > b),
}


def vcmpv(relation: str, dst: Address, src0: Address, src1: Address, *tail: Any) -> Instruction:
    decoder = Decoder(f"vcmpv_{relation}")
    dst = decoder.pointer("dst", dst, UB, types=(U8, S8))
    src0 = decoder.pointer("src0", src0, UB, types=_types(relation))
    src1 = decoder.pointer_like("src1", src1, src0)
    repeat, _, block0, block1, _, repeat0, repeat1 = binary_tail(decoder, tail)
    srcs = [Operand(src0, block0, repeat0), Operand(src1, block1, repeat1)]
    holds = RELATIONS[relation]

    def compare(a: Array, b: Array) -> Array:
        return holds(_flat(a), _flat(b))

    return _to_bits(decoder, "vcmpv", dst, srcs, repeat, compare)


def vcmpvs(relation: str, dst: Address, src: Address, *tail: Any) -> Instruction:
    decoder = Decoder(f"vcmpvs_{relation}")
    dst = decoder.pointer("dst", dst, UB, types=(U8, S8))
    src = decoder.pointer("src0", src, UB, types=_types(relation))
    scalar = decoder.immediate("src1", src.dtype).value
    repeat, _, block_stride, _, repeat_stride = unary_tail(decoder, tail)
    holds = RELATIONS[relation]

    def compare(a: Array) -> Array:
        return holds(_flat(a), _flat(scalar))

    srcs = [Operand(src, block_stride, repeat_stride)]
    return _to_bits(decoder, "vcmpvs", dst, srcs, repeat, compare)


def vcmp(
    relation: str, mask: int, ctrl: int, src0: Address, src1: Address, *tail: Any
) -> Instruction:
    decoder = Decoder(f"vcmp_{relation}")
    src0 = decoder.pointer("src0", src0, UB, types=(F16, F32))
    src1 = decoder.pointer_like("src1", src1, src0)
    repeat, _, block0, block1, _, repeat0, repeat1 = binary_tail(decoder, tail)
    srcs = [Operand(src0, block0, repeat0), Operand(src1, block1, repeat1)]
    lanes = active_lanes(decoder, mask, ctrl, repeat, lanes_per_repeat(*srcs))
    register, holds = Strided(CMPMASK, (CMPMASK_BYTES,)), RELATIONS[relation]

    def over(span: Span) -> Step:
        """Every repeat overwrites the same bits, so the last one decides."""
        active = span.lanes

        def update(old: Array, a: Array, b: Array) -> Array:
            bits = np.unpackbits(old, bitorder="little")
            bits[active] = holds(_flat(a[-1]), _flat(b[-1]))
            return np.packbits(bits, bitorder="little")

        def taint(old: Array, a: Array, b: Array) -> Array:
            marks = np.repeat(old, 8)
            marks[active] = same_lane(a[-1], b[-1])
            return _marks_by_byte(marks)

        return Step(register, (register, *(src.region(span) for src in srcs)), update, taint)

    steps = [over(span) for span in lanes.spans]
    return decoder.finish(V, steps, vector_work("vcmp", lanes, None, srcs))


def set_cmpmask(src: Address) -> Instruction:
    decoder = Decoder("set_cmpmask")
    src = decoder.pointer("src", src, UB, CMPMASK_BYTES)
    step = move(Strided(CMPMASK, (CMPMASK_BYTES,)), Strided(src, (CMPMASK_BYTES,), dtype=U8))
    return decoder.finish(V, [step], VectorWork("vcmpmask", F16, 1, reads=(_one_block(src),)))


def get_cmpmask(dst: Address) -> Instruction:
    decoder = Decoder("get_cmpmask")
    dst = decoder.pointer("dst", dst, UB, CMPMASK_BYTES)
    step = move(Strided(dst, (CMPMASK_BYTES,), dtype=U8), Strided(CMPMASK, (CMPMASK_BYTES,)))
    return decoder.finish(V, [step], VectorWork("vcmpmask", F16, 1, write=_one_block(dst)))


def _to_bits(
    decoder: Decoder,
    row: str,
    dst: Address,
    srcs: list[Operand],
    repeat: int,
    compare: Callable[..., Array],
) -> Instruction:
    """Pack the results of all repeats back to back. MASK and the mask mode play no part."""
    lanes = unmasked(repeat, lanes_per_repeat(*srcs))
    per_repeat = lanes.width // 8

    def pack(*values: Array) -> Array:
        return np.packbits(compare(*values), bitorder="little")

    def taint(*marks: Array) -> Array:
        return _marks_by_byte(same_lane(*marks))

    def over(span: Span) -> list[Step]:
        bits = Strided(dst, (span.repeats * per_repeat,), dtype=U8, offset=span.first * per_repeat)
        return [Step(bits, tuple(src.region(span) for src in srcs), pack, taint)]

    steps = in_repeat_order(decoder, lanes.spans, over)
    return decoder.finish(V, steps, vector_work(row, lanes, None, srcs))


def _marks_by_byte(marks: Array) -> Array:
    """One mark for every eight lanes.

    A row's last results share a byte with those of its padding, and a byte has only one mark.
    So uninitialised lanes that follow all of a byte's initialised ones do not count against it.
    """
    lanes = marks.reshape(-1, 8)
    dirty = np.packbits(lanes != 0, axis=1, bitorder="little").reshape(-1)
    clean = ~dirty
    only_padding = (clean != 0) & ((clean & (clean + 1)) == 0)
    return np.where(only_padding, np.uint8(0), lanes.max(axis=1))


def _types(relation: str) -> tuple[DType, ...]:
    return (F16, F32, S32) if relation == "eq" else (F16, F32)


def _flat(values: Array) -> Array:
    return comparable(values.reshape(-1))


def _one_block(at: Address) -> BlockStream:
    return BlockStream((at.address // BLOCK_BYTES,), 0)
