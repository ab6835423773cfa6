"""Decodes the instructions of `formulas.py`, with one function for each operand shape."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ascendsim.isa.decoder import Decoder
from ascendsim.isa.formulas import BINARY, SHIFTS, UNARY, WITH_SCALAR, Operation
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.lanes import (
    Operand,
    active_lanes,
    binary_tail,
    lanes_per_repeat,
    unary_tail,
    vector_work,
)
from ascendsim.isa.lanewise import lanewise
from ascendsim.isa.numerics.arithmetic import arithmetic
from ascendsim.isa.numerics.rounding import converter
from ascendsim.isa.pipe import V
from ascendsim.isa.steps import Compute, no_source, same_lane
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import (
    S16,
    Array,
    bit_width,
)
from ascendsim.memory.spaces import UB


def binary(
    name: str, mask: int, ctrl: int, dst: Address, src0: Address, src1: Address, *tail: Any
) -> Instruction:
    decoder, operation = Decoder(name), BINARY[name]
    dst, src0 = _pointers(decoder, operation, dst, "src0", src0)
    src1 = decoder.pointer_like("src1", src1, src0)
    repeat, dst_block, block0, block1, dst_repeat, repeat0, repeat1 = binary_tail(decoder, tail)
    target = Operand(dst, dst_block, dst_repeat)
    sources = [Operand(src0, block0, repeat0), Operand(src1, block1, repeat1)]
    compute: Compute = partial(operation.formula, arithmetic(src0.dtype, ctrl))
    if dst.dtype.itemsize < src0.dtype.itemsize:
        compute = _then(compute, converter(src0.dtype, dst.dtype, "", ctrl))
    # Kernels clear integers by `x - x`. That fails for floats, where garbage may be a NaN.
    clears = name == "vsub" and dst.dtype.kind == "i" and sources[0] == sources[1]
    taint = no_source if clears else same_lane
    return _finish(decoder, operation, mask, ctrl, repeat, target, sources, compute, taint)


def with_scalar(
    name: str, mask: int, ctrl: int, dst: Address, src: Address, *tail: Any
) -> Instruction:
    decoder, operation = Decoder(name), WITH_SCALAR[name]
    dst, src = _pointers(decoder, operation, dst, "src", src)
    alu, scalar = arithmetic(src.dtype, ctrl), decoder.immediate("scalar", src.dtype).value

    def compute(a: Array, *old: Array) -> Array:
        return operation.formula(alu, a, scalar, *old)

    return _finish(decoder, operation, mask, ctrl, *_one_source(decoder, dst, src, tail), compute)


def shift(
    name: str,
    mask: int,
    ctrl: int,
    dst: Address,
    src: Address,
    distance: Any,
    rounds: bool,
    *tail: Any,
) -> Instruction:
    decoder, operation = Decoder(name), SHIFTS[name]
    dst, src = _pointers(decoder, operation, dst, "src", src)
    width = bit_width(src.dtype)
    distance = min(decoder.field("scalar", distance, 32, limit=width), width)

    def compute(a: Array) -> Array:
        return operation.formula(a, distance, rounds)

    return _finish(decoder, operation, mask, ctrl, *_one_source(decoder, dst, src, tail), compute)


def unary(name: str, mask: int, ctrl: int, dst: Address, src: Address, *tail: Any) -> Instruction:
    decoder, operation = Decoder(name), UNARY[name]
    dst, src = _pointers(decoder, operation, dst, "src", src)
    compute = partial(operation.formula, arithmetic(src.dtype, ctrl))
    return _finish(decoder, operation, mask, ctrl, *_one_source(decoder, dst, src, tail), compute)


def _pointers(
    decoder: Decoder, operation: Operation, dst: Any, src_name: str, src: Any
) -> tuple[Address, Address]:
    dst = decoder.pointer("dst", dst, UB, types=operation.types)
    return dst, decoder.pointer(src_name, src, UB, types=operation.types[dst.dtype])


def _one_source(
    decoder: Decoder, dst: Address, src: Address, tail: Sequence[Any]
) -> tuple[int, Operand, list[Operand]]:
    repeat, dst_block, src_block, dst_repeat, src_repeat = unary_tail(decoder, tail)
    return repeat, Operand(dst, dst_block, dst_repeat), [Operand(src, src_block, src_repeat)]


def _then(first: Compute, second: Compute) -> Compute:
    return lambda *sources: second(first(*sources))


def _finish(
    decoder: Decoder,
    operation: Operation,
    mask: int,
    ctrl: int,
    repeat: int,
    dst: Operand,
    srcs: list[Operand],
    compute: Compute,
    taint: Compute = same_lane,
) -> Instruction:
    lanes = active_lanes(decoder, mask, ctrl, repeat, lanes_per_repeat(dst, srcs[0]))
    accumulator = 1 if operation.accumulates and dst.at.dtype != S16 else None
    reads = [*srcs, dst] if operation.reads_dst else srcs
    steps = lanewise(decoder, lanes, dst, reads, compute, taint=taint, accumulator=accumulator)
    row = decoder.name.partition("_")[0]
    return decoder.finish(V, steps, vector_work(row, lanes, dst, reads))
