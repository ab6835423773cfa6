"""`TCubeTiling`: what it makes of a product, and the rules that it must obey."""

from collections.abc import Iterator
from typing import NamedTuple

from attrs import asdict, define

from ascendsim.ascendc._matmul.types import L1_POSITIONS, CubeFormat, MatmulType
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import DType, bit_width
from ascendsim.memory.units import FRACTAL_SIDE, block_elements, round_up
from ascendsim.prototypes import c, cpp_struct

__all__ = ["TCubeTiling"]

ORDER_M, ORDER_N = 0, 1
LARGEST_BASE = 4080  # the last multiple of 16 that a mad's fields hold

_AT_LEAST_ONE = (
    *("M", "N", "Ka", "Kb", "singleCoreM", "singleCoreN", "singleCoreK"),
    *("baseM", "baseN", "baseK", "depthA1", "depthB1", "stepM", "stepN"),
)
_AT_MOST = {"isBias": 1, "iterateOrder": 1, "dbL0A": 2, "dbL0B": 2, "dbL0C": 2}
_AT_MOST |= dict.fromkeys(("baseM", "baseN", "baseK"), LARGEST_BASE)


@cpp_struct(tiling=True)
@define
class TCubeTiling:
    """How a product is cut up. `matmul_tiling` and the tilers make legal ones.

    M, N, Ka and Kb serve only as row pitches; `singleCore*` is this core's part, and `base*` the
    tile of one mad. `depthA1` and `depthB1` count tiles in L1. `iterateOrder` 0 goes down each
    group of `stepN` tile columns, and 1 along each group of `stepM` tile rows. With `dbL0A` and
    `dbL0B` both 2, loads into L0 overlap the mads. The MDL template copies `stepKa` by `stepM`
    tiles of A to L1 at a time, and `stepKb` by `stepN` of B. The layouts describe batches.
    """

    usedCoreNum: c.plain_int32 = 0
    M: c.plain_int32 = 0
    N: c.plain_int32 = 0
    Ka: c.plain_int32 = 0
    Kb: c.plain_int32 = 0
    singleCoreM: c.plain_int32 = 0
    singleCoreN: c.plain_int32 = 0
    singleCoreK: c.plain_int32 = 0
    baseM: c.plain_int32 = 0
    baseN: c.plain_int32 = 0
    baseK: c.plain_int32 = 0
    depthA1: c.plain_int32 = 0
    depthB1: c.plain_int32 = 0
    stepM: c.plain_int32 = 0
    stepN: c.plain_int32 = 0
    isBias: c.plain_int32 = 0
    transLength: c.plain_int32 = 0
    iterateOrder: c.plain_int32 = 0
    shareMode: c.plain_int32 = 0
    shareL1Size: c.plain_int32 = 0
    shareL0CSize: c.plain_int32 = 0
    shareUbSize: c.plain_int32 = 0
    batchM: c.plain_int32 = 0
    batchN: c.plain_int32 = 0
    singleBatchM: c.plain_int32 = 0
    singleBatchN: c.plain_int32 = 0
    stepKa: c.plain_int32 = 0
    stepKb: c.plain_int32 = 0
    depthAL1CacheUB: c.plain_int32 = 0
    depthBL1CacheUB: c.plain_int32 = 0
    dbL0A: c.plain_int32 = 0
    dbL0B: c.plain_int32 = 0
    dbL0C: c.plain_int32 = 0
    ALayoutInfoB: c.plain_int32 = 0
    ALayoutInfoS: c.plain_int32 = 0
    ALayoutInfoN: c.plain_int32 = 0
    ALayoutInfoG: c.plain_int32 = 0
    ALayoutInfoD: c.plain_int32 = 0
    BLayoutInfoB: c.plain_int32 = 0
    BLayoutInfoS: c.plain_int32 = 0
    BLayoutInfoN: c.plain_int32 = 0
    BLayoutInfoG: c.plain_int32 = 0
    BLayoutInfoD: c.plain_int32 = 0
    CLayoutInfoB: c.plain_int32 = 0
    CLayoutInfoS1: c.plain_int32 = 0
    CLayoutInfoN: c.plain_int32 = 0
    CLayoutInfoG: c.plain_int32 = 0
    CLayoutInfoS2: c.plain_int32 = 0
    BatchNum: c.plain_int32 = 0
    mxTypePara: c.plain_int32 = 0


class Tile(NamedTuple):
    """Tile (i, j) of C: m x n elements, from `row` and `column`."""

    i: int
    j: int
    row: int
    column: int
    m: int
    n: int


def square_side(dtype: DType) -> int:
    """The granule of a tile that must be transposed on its way into L0."""
    return max(FRACTAL_SIDE, block_elements(dtype))


def tile_bytes(dtype: DType, outer: int, k: int, k_down: bool) -> int:
    """The room for a tile of `outer` (m or n) by `k`; `k_down` if it is stored as [k, outer]."""
    if k_down:
        outer, k = round_up(outer, square_side(dtype)), round_up(k, square_side(dtype))
    return (
        round_up(outer, FRACTAL_SIDE) * round_up(k, block_elements(dtype)) * bit_width(dtype) // 8
    )


def tile_order(rows: int, columns: int, tiling: TCubeTiling) -> Iterator[tuple[int, int]]:
    """The (row, column) of each tile of C, in the order of `Iterate`."""
    if tiling.iterateOrder == ORDER_M:
        return _by_groups(rows, columns, tiling.stepN)
    return ((i, j) for j, i in _by_groups(columns, rows, tiling.stepM))


def _by_groups(sweep: int, grouped: int, step: int) -> Iterator[tuple[int, int]]:
    for first in range(0, grouped, step):
        for swept in range(sweep):
            for member in range(first, min(first + step, grouped)):
                yield swept, member


def checked(given: TCubeTiling, a: MatmulType, b: MatmulType, by_blocks: bool) -> TCubeTiling:
    """A copy of `given` in plain integers, or an error that names the field at fault."""
    fields = {
        name: internal.integer("TCubeTiling", name, value, signed=True)
        for name, value in asdict(given).items()
    }
    for name in (*_AT_LEAST_ONE, *("stepKa", "stepKb") * by_blocks):
        if fields[name] < 1:
            raise ValueError(f"`{name}` of TCubeTiling must be at least 1, got {fields[name]}")
    for name, limit in _AT_MOST.items():
        if not 0 <= fields[name] <= limit:
            raise ValueError(f"`{name}` of TCubeTiling must be 0 to {limit}, got {fields[name]}")
    for name, multiple in _granules(a, b).items():
        if fields[name] % multiple:
            raise ValueError(
                f"`{name}` of TCubeTiling must be a multiple of {multiple}, got {fields[name]}"
            )
    tiling = TCubeTiling(**fields)
    _check_capacities(tiling, a, b)
    return tiling


def _granules(a: MatmulType, b: MatmulType) -> dict[str, int]:
    c0 = block_elements(a.dtype)
    granules = {"baseM": FRACTAL_SIDE, "baseN": FRACTAL_SIDE, "baseK": FRACTAL_SIDE}
    if b.isTrans and not a.isTrans:
        granules["baseK"] = min(FRACTAL_SIDE, c0)
    if b.indexPosition is not None:
        granules["baseK"] = 2 * c0
    # A tile of an NZ matrix starts at a whole line.
    for operand, across in (
        (a, "baseM" if a.isTrans else "baseK"),
        (b, "baseK" if b.isTrans else "baseN"),
    ):
        if operand.format is CubeFormat.NZ:
            granules[across] = max(granules[across], c0)
    return granules


def _check_capacities(t: TCubeTiling, a: MatmulType, b: MatmulType) -> None:
    chip = internal.chip()
    a_bytes = tile_bytes(a.dtype, t.baseM, t.baseK, a.isTrans)
    b_bytes = tile_bytes(b.dtype, t.baseN, t.baseK, not b.isTrans)
    copied = [kind.pos not in L1_POSITIONS for kind in (a, b)]
    l1_bytes = copied[0] * t.depthA1 * a_bytes + copied[1] * t.depthB1 * b_bytes
    for memory, capacity, needed, fields in (
        ("L0A", chip.l0a_bytes, max(t.dbL0A, 1) * a_bytes, "baseM baseK dbL0A"),
        ("L0B", chip.l0b_bytes, max(t.dbL0B, 1) * b_bytes, "baseK baseN dbL0B"),
        ("L0C", chip.l0c_bytes, max(t.dbL0C, 1) * t.baseM * t.baseN * 4, "baseM baseN dbL0C"),
        ("the bias table", chip.bt_bytes, t.isBias * t.baseN * 4, "baseN isBias"),
        ("L1", chip.l1_bytes, l1_bytes, "depthA1 depthB1 baseM baseN baseK"),
    ):
        if needed > capacity:
            values = ", ".join(f"`{name}` = {getattr(t, name)}" for name in fields.split())
            raise Fault(
                "buffer-overflow",
                f"a TCubeTiling with {values} needs {needed} bytes of {memory}, "
                f"which has {capacity}",
                "reduce one of them, or let `matmul_tiling` choose",
            )
