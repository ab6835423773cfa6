"""`matmul_tiling`: a tiling in one call."""

from os import PathLike
from typing import SupportsIndex

from numpy.typing import DTypeLike

from ascendsim.ascendc._matmul.tiling import (
    LARGEST_BASE,
    ORDER_M,
    ORDER_N,
    TCubeTiling,
    square_side,
    tile_bytes,
)
from ascendsim.ascendc._matmul.types import require_input_type
from ascendsim.cce import _internal as internal
from ascendsim.chips import Chip
from ascendsim.memory.dtypes import DType, element_type
from ascendsim.memory.units import FRACTAL_SIDE, ceil_div, round_up

__all__ = ["matmul_tiling"]

_BASE_M, _BASE_N = 128, 256
# Left free in L1 for the bias, quantisation words and what the library keeps back.
_L1_SPARE_BYTES = 4096


def matmul_tiling(
    M: SupportsIndex,
    N: SupportsIndex,
    K: SupportsIndex,
    dtype: DTypeLike,
    *,
    bias: bool = False,
    cores: SupportsIndex = 1,
    chip: str | PathLike[str] | Chip | None = None,
) -> TCubeTiling:
    """A legal, double-buffered tiling of an M x K by K x N product of `dtype`, transposed or not.

    It needs no kernel. C is cut into `usedCoreNum` parts, at most `cores`. With
    `r = ceil(M / singleCoreM)`, block b computes the part that starts at row `b % r * singleCoreM`
    and column `b // r * singleCoreN`, and calls `SetTail` if that part is cut short.

    Pipe: none (host). Types: half, bfloat16_t, float32, int8_t, int4b_t.
    """
    m, n, k = _positive("M", M), _positive("N", N), _positive("K", K)
    inputs = element_type(dtype)
    require_input_type(inputs)
    target, granule = Chip.load(chip), square_side(inputs)
    part_m, part_n = _split(m, n, _positive("cores", cores), granule)
    base_m, base_n, base_k = _base_shape(part_m, part_n, k, inputs, target)
    tiling = TCubeTiling(
        usedCoreNum=ceil_div(m, part_m) * ceil_div(n, part_n),
        M=m,
        N=n,
        Ka=k,
        Kb=k,
        singleCoreM=part_m,
        singleCoreN=part_n,
        singleCoreK=k,
        baseM=base_m,
        baseN=base_n,
        baseK=base_k,
        depthA1=2,
        depthB1=2,
        stepM=1,
        stepN=1,
        stepKa=1,
        stepKb=1,
        isBias=int(bool(bias)),
        dbL0A=2,
        dbL0B=2,
        dbL0C=1,
    )
    _keep_a_strip_in_l1(tiling, inputs, target)
    return tiling


def _positive(name: str, value: SupportsIndex) -> int:
    number = internal.integer("matmul_tiling", name, value, signed=True)
    if not 1 <= number < (1 << 31):
        raise ValueError(f"`{name}` of matmul_tiling must be 1 to {(1 << 31) - 1}, got {number}")
    return number


def _split(m: int, n: int, cores: int, granule: int) -> tuple[int, int]:
    """One core's part of C: the smallest, and of those the squarest, which reads the least."""

    def part(size: int, pieces: int) -> int:
        return min(size, round_up(ceil_div(size, pieces), granule))

    row_counts = range(1, min(cores, ceil_div(m, granule)) + 1)
    parts = [(part(m, rows), part(n, cores // rows)) for rows in row_counts]
    # A core's time goes to products (the area) and, for each, to loads (the two sides).
    return min(parts, key=lambda sides: sides[0] * sides[1] + 2 * FRACTAL_SIDE * sum(sides))


def _base_shape(m: int, n: int, k: int, dtype: DType, chip: Chip) -> tuple[int, int, int]:
    """The usual 128 x 256 where it fits, and as deep as half of L0A and L0B allow."""
    granule = square_side(dtype)
    base_m, base_n = min(_BASE_M, round_up(m, granule)), min(_BASE_N, round_up(n, granule))
    while True:
        depth = min(
            chip.l0a_bytes // 2 // tile_bytes(dtype, base_m, granule, True),
            chip.l0b_bytes // 2 // tile_bytes(dtype, base_n, granule, True),
            ceil_div(k, granule),
            LARGEST_BASE // granule,
        )
        if depth and base_m * base_n * 4 <= chip.l0c_bytes and base_n * 4 <= chip.bt_bytes:
            return base_m, base_n, depth * granule
        if base_m == base_n == granule:
            raise ValueError(f"the L0 buffers of {chip.name} cannot hold the smallest tile")
        if base_n >= base_m:
            base_n = round_up(base_n // 2, granule)
        else:
            base_m = round_up(base_m // 2, granule)


def _keep_a_strip_in_l1(t: TCubeTiling, dtype: DType, chip: Chip) -> None:
    """Let all of K of one operand stay resident while the other streams past, if that fits."""
    steps, room = ceil_div(t.singleCoreK, t.baseK), chip.l1_bytes - _L1_SPARE_BYTES
    a_bytes, b_bytes = (tile_bytes(dtype, base, t.baseK, True) for base in (t.baseM, t.baseN))
    if t.singleCoreM > t.baseM and steps * b_bytes + 2 * a_bytes <= room:
        t.iterateOrder, t.stepKb, t.depthB1 = ORDER_M, steps, steps
    elif t.singleCoreN > t.baseN and steps * a_bytes + 2 * b_bytes <= room:
        t.iterateOrder, t.stepKa, t.depthA1 = ORDER_N, steps, steps
