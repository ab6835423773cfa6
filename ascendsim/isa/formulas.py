"""The element-wise vector instructions, a row each.

A row gives an intrinsic and its Ascend C call their arithmetic, types, documentation and C++
prototypes. The name, up to any `_`, is its row of the chip's `vector.ops`.

In a formula `a` and `b` are the sources, `s` is the scalar and `d` the old destination. `alu`
holds the primitive operations for the element type and the saturation mode.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from ascendsim.isa.numerics import estimates, halves, shifts
from ascendsim.isa.numerics.arithmetic import Arithmetic, arithmetic
from ascendsim.isa.registers import SATURATE_INTEGERS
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
    type_name,
)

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
_SATURATING = arithmetic(S16, SATURATE_INTEGERS)


class Operation(NamedTuple):
    """A result of another type than the sources' is converted afterwards, as by CAST_NONE."""

    summary: str
    types: Types
    formula: Callable[..., Array]
    reads_dst: bool = False
    accumulates: bool = False  # src1 may be what the previous repeat wrote

    @property
    def pairs(self) -> list[tuple[DType, DType]]:
        """The legal types of source and destination."""
        return [(src, dst) for dst, sources in self.types.items() for src in sources]

    @property
    def type_names(self) -> str:
        """The legal types, as documentation lists them."""
        return ", ".join(
            type_name(dst) if src == dst else f"{type_name(src)} to {type_name(dst)}"
            for src, dst in self.pairs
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
    "vadd": Operation(
        "dst = src0 + src1.", _NUMBERS, lambda alu, a, b: alu.add(a, b), accumulates=True
    ),
    "vsub": Operation(
        "dst = src0 - src1.", _NUMBERS, lambda alu, a, b: alu.subtract(a, b), accumulates=True
    ),
    "vmul": Operation(
        "dst = src0 * src1.", _NUMBERS, lambda alu, a, b: alu.multiply(a, b), accumulates=True
    ),
    "vdiv": Operation("dst = src0 / src1.", _FLOATS, lambda alu, a, b: alu.divide(a, b)),
    "vmax": Operation(
        "dst = the larger of src0 and src1; NaN if either is.",
        _NUMBERS,
        lambda alu, a, b: alu.maximum(a, b),
        accumulates=True,
    ),
    "vmin": Operation(
        "dst = the smaller of src0 and src1; NaN if either is.",
        _NUMBERS,
        lambda alu, a, b: alu.minimum(a, b),
        accumulates=True,
    ),
    "vand": Operation("dst = src0 & src1.", _BITS, lambda alu, a, b: a & b),
    "vor": Operation("dst = src0 | src1.", _BITS, lambda alu, a, b: a | b),
    "vaddrelu": Operation("dst = relu(src0 + src1).", _FLOATS_AND_S16, _sum_relu, accumulates=True),
    "vsubrelu": Operation(
        "dst = relu(src0 - src1).", _FLOATS_AND_S16, _difference_relu, accumulates=True
    ),
    "vmla": Operation(
        "dst = src0 * src1 + dst, with the product rounded first.",
        _WIDENING,
        _multiply_add,
        reads_dst=True,
    ),
    "vmadd": Operation(
        "dst = src0 * dst + src1, with the product rounded first.",
        _FLOATS,
        lambda alu, a, b, d: _multiply_add(alu, a, d, b),
        reads_dst=True,
    ),
    "vmaddrelu": Operation(
        "dst = relu(src0 * dst + src1), with the product rounded first.",
        _FLOATS,
        lambda alu, a, b, d: alu.relu(_multiply_add(alu, a, d, b)),
        reads_dst=True,
    ),
    "vmulconv_f162s8": Operation(
        "dst = src0 * src1, rounded to nearest even.",
        {S8: (F16,)},
        lambda alu, a, b: alu.multiply(a, b),
    ),
    "vmulconv_f162u8": Operation(
        "dst = src0 * src1, rounded to nearest even.",
        {U8: (F16,)},
        lambda alu, a, b: alu.multiply(a, b),
    ),
    # The vendor's table of special values has NaN giving 0 here, in either saturation mode.
    "vaddreluconv_f322f16": Operation(
        "dst = relu(src0 + src1); NaN gives 0.",
        {F16: (F32,)},
        lambda alu, a, b: np.fmax(_sum_relu(alu, a, b), 0),
    ),
    "vsubreluconv_f322f16": Operation(
        "dst = relu(src0 - src1); NaN gives 0.",
        {F16: (F32,)},
        lambda alu, a, b: np.fmax(_difference_relu(alu, a, b), 0),
    ),
    "vaddreluconv_f162s8": Operation(
        "dst = relu(src0 + src1), converted.", {S8: (F16,)}, _sum_relu
    ),
    "vsubreluconv_f162s8": Operation(
        "dst = relu(src0 - src1), converted.", {S8: (F16,)}, _difference_relu
    ),
    "vaddreluconv_s162s8": Operation(
        "dst = relu(src0 + src1), converted. The sum always saturates.",
        {S8: (S16,)},
        lambda _, a, b: _sum_relu(_SATURATING, a, b),
    ),
    "vsubreluconv_s162s8": Operation(
        "dst = relu(src0 - src1), converted. The difference always saturates.",
        {S8: (S16,)},
        lambda _, a, b: _difference_relu(_SATURATING, a, b),
    ),
}

WITH_SCALAR = {
    "vadds": Operation("dst = src + scalar.", _NUMBERS, lambda alu, a, s: alu.add(a, s)),
    "vmuls": Operation("dst = src * scalar.", _NUMBERS, lambda alu, a, s: alu.multiply(a, s)),
    "vmaxs": Operation(
        "dst = the larger of src and scalar; NaN if either is.",
        _NUMBERS,
        lambda alu, a, s: alu.maximum(a, s),
    ),
    "vmins": Operation(
        "dst = the smaller of src and scalar; NaN if either is.",
        _NUMBERS,
        lambda alu, a, s: alu.minimum(a, s),
    ),
    "vlrelu": Operation(
        "dst = src * scalar where the sign bit of src is set, else src.",
        _FLOATS,
        lambda alu, a, s: alu.leaky_relu(a, s),
    ),
    "vaxpy": Operation(
        "dst = src * scalar + dst, with the product rounded first.",
        _WIDENING,
        _multiply_add,
        reads_dst=True,
    ),
}

SHIFTS = {
    "vshl": Operation(
        "dst = src << scalar, by at most the type's width. A signed value keeps its sign bit.\n\n"
        "The vendor's manuals disagree about that bit; for a plain shift, use an unsigned type.",
        _INTEGERS,
        lambda a, s, _: shifts.left(a, s),
    ),
    "vshr": Operation(
        "dst = src >> scalar, by at most the type's width.\n\n"
        "With `round`, a signed value has the last bit shifted out added to it.",
        _INTEGERS,
        shifts.right,
    ),
}

UNARY = {
    "vabs": Operation("dst = |src|.", _FLOATS, lambda alu, a: alu.exact(np.abs, a)),
    "vrelu": Operation(
        "dst = the larger of src and +0; NaN stays NaN.",
        _alike(F16, F32, S32),
        lambda alu, a: alu.relu(a),
    ),
    "vnot": Operation("dst = ~src.", _BITS, lambda alu, a: ~a),
    "vexp": Operation(
        "dst = e ** src. Hardware may differ in the last bit.",
        _FLOATS,
        lambda alu, a: alu.rounded(np.exp, a),
    ),
    "vln": Operation(
        "dst = the natural logarithm of src. Hardware may differ in the last bit.",
        _FLOATS,
        lambda alu, a: alu.rounded(np.log, a),
    ),
    "vsqrt": Operation(
        "dst = the square root of src.", _FLOATS, lambda alu, a: alu.exact(np.sqrt, a)
    ),
    "vrec": Operation(
        "dst = a 9-bit estimate of 1 / src. Divide for full precision.",
        _FLOATS,
        lambda alu, a: alu.rounded(estimates.reciprocal, a),
    ),
    "vrsqrt": Operation(
        "dst = a 9-bit estimate of 1 / sqrt(src). Divide for full precision.",
        _FLOATS,
        lambda alu, a: alu.rounded(estimates.reciprocal_root, a),
    ),
}

OPERATIONS = BINARY | WITH_SCALAR | SHIFTS | UNARY
