"""The cube's multiply-accumulate: C (zN in L0C) = initial value + A (zZ in L0A) x B (nZ in L0B).

The vendor does not publish the order of a float sum. Here it is one BLAS product in float32,
which is exact wherever all partial sums are.
"""

from typing import Any

import numpy as np
from attrs import frozen

from ascendsim.isa import nibbles, sparse
from ascendsim.isa.decoder import Decoder
from ascendsim.isa.fractals import (
    RESULT_FRACTAL_BYTES,
    RESULT_ROW_BYTES,
    Axis,
    Layout,
    require_bounded,
    require_same_type,
    unit_flag_mode,
    units_of,
)
from ascendsim.isa.instruction import Instruction, UnitFlag
from ascendsim.isa.numerics import halves
from ascendsim.isa.numerics.saturation import clamp
from ascendsim.isa.pipe import M
from ascendsim.isa.registers import HF32, HF32_TIES_AWAY, KEEP_INF_NAN
from ascendsim.isa.steps import Step, undefine
from ascendsim.isa.work import CubeWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import (
    BF16,
    F16,
    F32,
    F64,
    FLOATS,
    S4,
    S8,
    S32,
    S64,
    U8,
    U32,
    Array,
    DType,
    type_name,
)
from ascendsim.memory.regions import Region, Strided
from ascendsim.memory.spaces import BT, L0A, L0B, L0C
from ascendsim.memory.units import (
    BIAS_TABLE_UNIT_BYTES,
    BLOCK_BYTES,
    FRACTAL_BYTES,
    FRACTAL_SIDE,
    block_elements,
    ceil_div,
    round_up,
)

MAD_MODES = HF32 | HF32_TIES_AWAY | KEEP_INF_NAN

_INPUT_TYPES = {"mad": {F16, BF16, F32, S8}, "mad_s4": {S4, S8, U8}, "mad_sp": {S8}}
_HF32_DROPPED_BITS = 12
# A sum of this many int8 products stays within the integers that float32 holds exactly.
_EXACT_INT8_TERMS = 1024


def mad(
    name: str,
    ctrl: int,
    c: Address,
    a: Address,
    b: Address,
    bias: Address,
    m: Any,
    k: Any,
    n: Any,
    unit_flag: Any,
    align_k: Any,
    from_bias: Any,
    from_zero: Any,
) -> Instruction:
    decoder = Decoder(name)
    dtype = _check_matrices(decoder, c, a, b)
    m, k, n = decoder.field("m", m, 12), decoder.field("k", k, 12), decoder.field("n", n, 12)
    mode = unit_flag_mode(decoder, unit_flag)
    align_k = decoder.switch("kDirectionAlign", align_k) and dtype == F32
    from_bias = decoder.switch("cmatrixSource", from_bias)
    from_zero = decoder.switch("cmatrixInitVal", from_zero)
    hf32 = dtype == F32 and bool(ctrl & HF32)
    if 0 in (m, k, n):
        return decoder.finish(M, (), CubeWork(dtype, 0, 0, 0))

    m16, n16, lines = (
        round_up(m, FRACTAL_SIDE),
        round_up(n, FRACTAL_SIDE),
        ceil_div(k, block_elements(dtype)),
    )
    require_bounded(decoder, c, m16 * n16 * 4)
    is_sparse = name == "mad_sp"
    is_vector = m == 1 and not is_sparse
    left, right = _inputs(a, b, dtype, is_vector, n16, round_up(lines, 2) if align_k else lines)
    terms = ceil_div(k, 2) if dtype == S4 else k  # as they are stored
    padded = range(lines * BLOCK_BYTES // left.dtype.itemsize)
    a_ranges = (range(1), range(terms)) if is_vector else (range(m16), padded)
    b_views = _sparse_views(right, n16, lines) if is_sparse else right.views(range(n16), padded)
    sources: list[Region] = [*left.views(*a_ranges), *b_views]
    result = Layout(
        c, (Axis(RESULT_ROW_BYTES), Axis(m16 * RESULT_ROW_BYTES, FRACTAL_SIDE, 4)), c.dtype
    )
    (target,) = result.views(range(m), range(n16))
    if from_bias and not from_zero:
        decoder.pointer("bias", bias, BT, BIAS_TABLE_UNIT_BYTES)
        sources.append(Strided(bias, (n,), dtype=c.dtype))
    elif not from_zero:
        sources.append(target)

    product: _Product | _SparseProduct
    product = _Product(dtype, m, k, n16, terms, ctrl if hf32 else ctrl & ~HF32, is_vector)
    if is_sparse:
        product = _SparseProduct(product)
    steps = [Step(target, tuple(sources), product.values, product.marks)]
    steps += map(undefine, result.views(range(m), range(n, n16)))
    steps += map(undefine, result.views(range(m, m16), range(n16)))
    padding = padded[k:] if dtype == S8 and not is_sparse else range(0)
    return decoder.finish(
        M,
        steps,
        CubeWork(dtype, m, k, n, hf32),
        unit_flag=UnitFlag(mode, units_of(c.address, m16 * n16 * 4)) if mode else None,
        doubtful_reads=(*left.views(range(m), padding), *right.views(range(n), padding)),
    )


def _check_matrices(decoder: Decoder, c: Address, a: Address, b: Address) -> DType:
    """The type of the inputs."""
    decoder.pointer("c", c, L0C, RESULT_FRACTAL_BYTES)
    decoder.pointer("a", a, L0A, FRACTAL_BYTES, _INPUT_TYPES[decoder.name])
    decoder.pointer("b", b, L0B, FRACTAL_BYTES, _INPUT_TYPES[decoder.name])
    require_same_type(decoder, a=a, b=b)
    dtype = S4 if decoder.name == "mad_s4" else a.dtype
    accumulator = F32 if dtype in FLOATS else S32
    if c.dtype != accumulator:
        raise decoder.illegal(
            f"`c` is {type_name(c.dtype)}, but products of {type_name(dtype)} "
            f"are summed in {type_name(accumulator)}",
            "convert the result when the fixpipe stores it",
        )
    return dtype


def _inputs(
    a: Address, b: Address, dtype: DType, is_vector: bool, n16: int, a_lines: int
) -> tuple[Layout, Layout]:
    """A by row and term, and B by column and term. A single row of A is a plain vector."""
    stored = U8 if dtype == S4 else dtype
    size = stored.itemsize
    width = BLOCK_BYTES // size
    rows = Axis(a_lines * FRACTAL_BYTES, FRACTAL_SIDE, BLOCK_BYTES)
    terms = Axis(size) if is_vector else Axis(FRACTAL_BYTES, width, size)
    columns = (Axis(BLOCK_BYTES), Axis(n16 * BLOCK_BYTES, width, size))
    return Layout(a, (rows, terms), stored), Layout(b, columns, stored)


def _sparse_views(b: Layout, n16: int, a_lines: int) -> list[Strided]:
    """The kept terms of a sparse B, and then their indices."""
    lines, width = ceil_div(a_lines, 2), BLOCK_BYTES // sparse.INDICES_PER_BYTE
    indices = Layout(sparse.indices_of(b.at), (Axis(width), Axis(n16 * width, width, 1)), U8)
    columns = range(n16)
    return [
        *b.views(columns, range(lines * BLOCK_BYTES)),
        *indices.views(columns, range(lines * width)),
    ]


@frozen
class _Product:
    """The arithmetic of one mad. Its inputs are whole fractals, of which `k` terms count."""

    dtype: DType
    m: int
    k: int
    n16: int
    stored_terms: int
    ctrl: int
    is_vector: bool

    def values(self, a: Array, b: Array, initial: Array | None = None) -> Array:
        left = self._widened(self._rows_of(a))[: self.m, : self.k]
        right = self._widened(b.reshape(self.n16, -1))[:, : self.k]
        total: Array = (left @ right.T).reshape(self.m, -1, FRACTAL_SIDE)
        if self.dtype not in FLOATS:
            if initial is None:
                return total.astype(S32)
            return clamp(total.astype(S64) + self._spread(initial), S32)
        if initial is not None:
            total += self._spread(initial)
        return total if self.ctrl & KEEP_INF_NAN else np.nan_to_num(total, copy=False)

    def marks(self, a: Array, b: Array, initial: Array | None = None) -> Array:
        rows = self._rows_of(a)[: self.m, : self.stored_terms].max(axis=1)
        columns = b.reshape(self.n16, -1)[:, : self.stored_terms].max(axis=1)
        total: Array = np.maximum.outer(rows, columns).reshape(self.m, -1, FRACTAL_SIDE)
        return total if initial is None else np.maximum(total, self._spread(initial))

    def _rows_of(self, a: Array) -> Array:
        return a.reshape(1 if self.is_vector else round_up(self.m, FRACTAL_SIDE), -1)

    def _spread(self, initial: Array) -> Array:
        """The accumulator as it is, or a bias as one row of it."""
        if initial.ndim == 1:
            return np.resize(initial, (self.n16 // FRACTAL_SIDE, FRACTAL_SIDE))
        return initial

    def _widened(self, matrix: Array) -> Array:
        """In the type that BLAS multiplies."""
        if self.dtype == F16:
            return halves.widen(matrix)
        if self.dtype == S4:
            return nibbles.unpack(matrix).astype(F32)
        if self.dtype == S8 and self.k > _EXACT_INT8_TERMS:
            return matrix.astype(F64)
        if self.ctrl & HF32:
            return _round_to_hf32(matrix, ties_away=bool(self.ctrl & HF32_TIES_AWAY))
        return matrix.astype(F32, copy=False)


@frozen
class _SparseProduct:
    dense: _Product

    def values(self, a: Array, b: Array, indices: Array, initial: Array | None = None) -> Array:
        columns = self.dense.n16
        full = sparse.expanded(b.reshape(columns, -1), indices.reshape(columns, -1))
        return self.dense.values(a, full, initial)

    def marks(self, a: Array, b: Array, _: Array, initial: Array | None = None) -> Array:
        return self.dense.marks(a, b.reshape(self.dense.n16, -1).repeat(2, axis=1), initial)


def _round_to_hf32(values: Array, ties_away: bool) -> Array:
    bits = values.view(U32)
    half = 1 << (_HF32_DROPPED_BITS - 1)
    nudge = half if ties_away else half - 1 + (bits >> _HF32_DROPPED_BITS & 1)
    rounded: Array = bits + nudge
    rounded = (rounded >> _HF32_DROPPED_BITS) << _HF32_DROPPED_BITS
    return np.where(np.isnan(values), values, rounded.view(F32))
