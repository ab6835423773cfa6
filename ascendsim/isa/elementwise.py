"""Element-wise vector instructions: a table of formulas, and one decoder for each operand shape.

In a formula `a` and `b` are the sources, `s` is the scalar and `d` the old destination. `alu`
holds the primitive operations for the element type and the saturation mode.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ascendsim.isa.decoder import Decoder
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
from ascendsim.isa.numerics import estimates, halves, shifts
from ascendsim.isa.numerics.arithmetic import Arithmetic, arithmetic
from ascendsim.isa.numerics.rounding import converter
from ascendsim.isa.pipe import V
from ascendsim.isa.steps import Compute
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import (
    F16,
    F32,
    S8,
    S16,
    S32,
    U8,
    U16,
    U32,
    Array,
    DType,
    bit_width,
    from_bits,
    type_name,
)
from ascendsim.memory.spaces import UB

# For each legal destination type, the legal source types.
Types = Mapping[DType, tuple[DType, ...]]


def _alike(*dtypes: DType) -> Types:
    return {dtype: (dtype,) for dtype in dtypes}


_FLOATS = _alike(F16, F32)
_NUMBERS = _alike(F16, F32, S16, S32)
_FLOATS_AND_S16 = _alike(F16, F32, S16)
_BITS = _alike(S16, U16)
_INTEGERS = _alike(S16, U16, S32, U32)
_WIDENING: Types = {F16: (F16,), F32: (F32, F16)}


class Operation(NamedTuple):
    """A result of another type than the sources' is converted afterwards, as by CAST_NONE."""

    types: Types
    formula: Callable[..., Array]
    reads_dst: bool = False
    accumulates: bool = False  # src1 may be what the previous repeat wrote

    @property
    def type_names(self) -> str:
        """The legal types, as documentation lists them."""
        return ", ".join(
            type_name(dst) if src == dst else f"{type_name(src)} to {type_name(dst)}"
            for dst, sources in self.types.items()
            for src in sources
        )


def _sum_relu(alu: Arithmetic, a: Array, b: Array) -> Array:
    return alu.relu(alu.add(a, b))


def _difference_relu(alu: Arithmetic, a: Array, b: Array) -> Array:
    return alu.relu(alu.subtract(a, b))


def _multiply_add(alu: Arithmetic, a: Array, b: Array, c: Array) -> Array:
    """Not fused: the product is rounded first, unless half factors meet a float32 sum."""
    if a.dtype != c.dtype:
        product: Array = halves.widen(a) * (halves.widen(b) if b.ndim else b.astype(F32))
        return product + c
    return alu.add(alu.multiply(a, b), c)


BINARY = {
    "vadd": Operation(_NUMBERS, lambda alu, a, b: alu.add(a, b), accumulates=True),
    "vsub": Operation(_NUMBERS, lambda alu, a, b: alu.subtract(a, b), accumulates=True),
    "vmul": Operation(_NUMBERS, lambda alu, a, b: alu.multiply(a, b), accumulates=True),
    "vdiv": Operation(_FLOATS, lambda alu, a, b: alu.divide(a, b)),
    "vmax": Operation(_NUMBERS, lambda alu, a, b: alu.maximum(a, b), accumulates=True),
    "vmin": Operation(_NUMBERS, lambda alu, a, b: alu.minimum(a, b), accumulates=True),
    "vand": Operation(_BITS, lambda alu, a, b: a & b),
    "vor": Operation(_BITS, lambda alu, a, b: a | b),
    "vaddrelu": Operation(_FLOATS_AND_S16, _sum_relu, accumulates=True),
    "vsubrelu": Operation(_FLOATS_AND_S16, _difference_relu, accumulates=True),
    "vmla": Operation(_WIDENING, _multiply_add, reads_dst=True),
    "vmadd": Operation(_FLOATS, lambda alu, a, b, d: _multiply_add(alu, a, d, b), reads_dst=True),
    "vmaddrelu": Operation(
        _FLOATS, lambda alu, a, b, d: alu.relu(_multiply_add(alu, a, d, b)), reads_dst=True
    ),
    "vmulconv_f162s8": Operation({S8: (F16,)}, lambda alu, a, b: alu.multiply(a, b)),
    "vmulconv_f162u8": Operation({U8: (F16,)}, lambda alu, a, b: alu.multiply(a, b)),
    # The vendor's table of special values has NaN giving 0 here, in either saturation mode.
    "vaddreluconv_f322f16": Operation(
        {F16: (F32,)}, lambda alu, a, b: np.fmax(_sum_relu(alu, a, b), 0)
    ),
    "vsubreluconv_f322f16": Operation(
        {F16: (F32,)}, lambda alu, a, b: np.fmax(_difference_relu(alu, a, b), 0)
    ),
    "vaddreluconv_f162s8": Operation({S8: (F16,)}, _sum_relu),
    "vsubreluconv_f162s8": Operation({S8: (F16,)}, _difference_relu),
    "vaddreluconv_s162s8": Operation({S8: (S16,)}, _sum_relu),
    "vsubreluconv_s162s8": Operation({S8: (S16,)}, _difference_relu),
}

WITH_SCALAR = {
    "vadds": Operation(_NUMBERS, lambda alu, a, s: alu.add(a, s)),
    "vmuls": Operation(_NUMBERS, lambda alu, a, s: alu.multiply(a, s)),
    "vmaxs": Operation(_NUMBERS, lambda alu, a, s: alu.maximum(a, s)),
    "vmins": Operation(_NUMBERS, lambda alu, a, s: alu.minimum(a, s)),
    "vlrelu": Operation(_FLOATS, lambda alu, a, s: alu.leaky_relu(a, s)),
    "vaxpy": Operation(_WIDENING, _multiply_add, reads_dst=True),
}

SHIFTS = {
    "vshl": Operation(_INTEGERS, lambda a, s, _: shifts.left(a, s)),
    "vshr": Operation(_INTEGERS, shifts.right),
}

UNARY = {
    "vabs": Operation(_FLOATS, lambda alu, a: alu.exact(np.abs, a)),
    "vrelu": Operation(_alike(F16, F32, S32), lambda alu, a: alu.relu(a)),
    "vnot": Operation(_BITS, lambda alu, a: ~a),
    "vexp": Operation(_FLOATS, lambda alu, a: alu.rounded(np.exp, a)),
    "vln": Operation(_FLOATS, lambda alu, a: alu.rounded(np.log, a)),
    "vsqrt": Operation(_FLOATS, lambda alu, a: alu.exact(np.sqrt, a)),
    "vrec": Operation(_FLOATS, lambda alu, a: alu.rounded(estimates.reciprocal, a)),
    "vrsqrt": Operation(_FLOATS, lambda alu, a: alu.rounded(estimates.reciprocal_root, a)),
}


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
    return _finish(decoder, operation, mask, ctrl, repeat, target, sources, compute)


def with_scalar(
    name: str, mask: int, ctrl: int, dst: Address, src: Address, bits: int, *tail: Any
) -> Instruction:
    decoder, operation = Decoder(name), WITH_SCALAR[name]
    dst, src = _pointers(decoder, operation, dst, "src", src)
    value = from_bits(bits, src.dtype)
    decoder.show("scalar", str(value))
    alu, scalar = arithmetic(src.dtype, ctrl), np.array(value)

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
) -> Instruction:
    lanes = active_lanes(decoder, mask, ctrl, repeat, lanes_per_repeat(dst, srcs[0]))
    accumulator = 1 if operation.accumulates and dst.at.dtype != S16 else None
    reads = [*srcs, dst] if operation.reads_dst else srcs
    steps = lanewise(decoder, lanes, dst, reads, compute, accumulator=accumulator)
    row = decoder.name.partition("_")[0]
    return decoder.finish(V, steps, vector_work(row, lanes, dst, reads))
