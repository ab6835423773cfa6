"""How a product is cut up: between cores, into tiles for L0, and into blocks for L1."""

from collections.abc import Iterator
from itertools import product
from math import lcm

from attrs import Factory, define

from ascendsim.ascendc._matmul.tiling import (
    LARGEST_BASE,
    ORDER_M,
    ORDER_N,
    TCubeTiling,
    square_side,
    tile_bytes,
)
from ascendsim.memory.dtypes import F16, F32, DType
from ascendsim.memory.units import FRACTAL_SIDE, ceil_div, round_up

_BASE_M, _BASE_N = 128, 256
# Less work than this does not pay for a core: elements of C, and terms of each sum.
_SMALLEST_AREA, _SMALLEST_K = 16 * _BASE_N, 512
_NO_LIMIT = (1 << 31) - 1
_SUM_BYTES, _QUANTISATION_WORD_BYTES = 4, 8


class NoTilingError(ValueError):
    """Nothing meets what was asked."""


@define
class Extent:
    """What has been asked of a size. `fixed` is 0 if the planner may choose."""

    fixed: int = 0
    least: int = 1
    most: int = _NO_LIMIT


@define
class Axis:
    """M, N or K: its length, each core's part of it, and each tile's."""

    size: int = 0
    part: Extent = Factory(Extent)
    base: Extent = Factory(Extent)
    align: int = 1  # of a part


@define
class Room:
    """Bytes."""

    l1: int
    l0a: int
    l0b: int
    l0c: int
    ub: int
    bias_table: int


@define
class Request:
    room: Room
    m: Axis = Factory(Axis)
    n: Axis = Factory(Axis)
    k: Axis = Factory(Axis)
    dtype: DType = F16
    result: DType = F32
    a_k_down: bool = False  # stored as [K, M]
    b_k_down: bool = True
    result_in_ub: bool = False
    bias: bool = False
    quantisation_words: bool = False
    cores: int = 1
    split_k: bool = False
    k_granule: int = 1  # of a tile
    order: int | None = None

    def a_bytes(self, m: int, k: int) -> int:
        return tile_bytes(self.dtype, m, k, self.a_k_down)

    def b_bytes(self, n: int, k: int) -> int:
        return tile_bytes(self.dtype, n, k, self.b_k_down)


def plan(request: Request) -> TCubeTiling:
    """A tiling with all but the whole matrices' sizes and layouts filled in."""
    t = TCubeTiling(isBias=int(request.bias), stepM=1, stepN=1, dbL0C=1)
    _split(t, request)
    _choose_base(t, request)
    _fill_l1(t, request)
    return t


def _parts(axis: Axis, granule: int, cores: int) -> list[int]:
    """The sizes that a core's part of `axis` may have."""
    if axis.part.fixed:
        return [axis.part.fixed]
    step = lcm(axis.base.fixed or granule, axis.align)
    sizes = {round_up(ceil_div(axis.size, pieces), step) for pieces in range(1, cores + 1)}
    sizes.add(axis.part.most // step * step or axis.part.most)
    least = min(axis.part.least, axis.size)
    parts = [part for size in sizes if least <= (part := min(size, axis.size)) <= axis.part.most]
    if not parts:
        raise NoTilingError(f"no part of an axis of {axis.size} is within the single range")
    return parts


def _split(t: TCubeTiling, request: Request) -> None:
    m, n, k, cores = request.m, request.n, request.k, request.cores
    granule = square_side(request.dtype)

    def count(rows: int, columns: int) -> int:
        return ceil_div(m.size, rows) * ceil_div(n.size, columns)

    def cost(part: tuple[int, int]) -> tuple[bool, bool, int, int]:
        rows, columns = part
        narrow = columns < min(n.size, n.base.fixed or _BASE_N)
        small = not m.base.fixed and rows * columns < min(m.size * n.size, _SMALLEST_AREA)
        # Time goes to products and to loads. Along a strip of tiles, one operand stays in L1.
        is_strip = rows == m.base.fixed or columns == n.base.fixed
        time = rows * columns + (0 if is_strip else 2 * FRACTAL_SIDE * (rows + columns))
        rounds = ceil_div(count(*part), cores)
        return rounds > 1, narrow or small, rounds * time, rows

    best = min(product(_parts(m, granule, cores), _parts(n, granule, cores)), key=cost)
    t.singleCoreM, t.singleCoreN = best
    spare = max(cores // count(*best), 1) if request.split_k else 1
    depths = _parts(k, granule, spare)
    worthwhile = [depth for depth in depths if depth >= _SMALLEST_K]
    t.singleCoreK = min(worthwhile, default=max(depths))
    layers = ceil_div(k.size, t.singleCoreK) if request.split_k else 1
    t.usedCoreNum = min(cores, count(*best) * layers)


def _bases(name: str, axis: Axis, part: int, usual: int, granule: int) -> list[int]:
    """The sizes that a tile may have along `axis`, from the one that is preferred."""
    whole = round_up(part, granule)
    if axis.base.fixed:
        if axis.base.fixed > whole and name != "K":
            raise NoTilingError(
                f"base{name} is fixed at {axis.base.fixed}, but a core has only {part}"
            )
        return [axis.base.fixed]
    least = min(round_up(axis.base.least, granule), whole)
    most = min(max(usual, least), whole, axis.base.most, LARGEST_BASE) // granule * granule
    return list(range(max(most, least), least - 1, -granule))


def _choose_base(t: TCubeTiling, request: Request) -> None:
    room, granule = request.room, square_side(request.dtype)
    rows = _bases("M", request.m, t.singleCoreM, _BASE_M, granule)
    columns = _bases("N", request.n, t.singleCoreN, _BASE_N, granule)
    depths = _bases("K", request.k, t.singleCoreK, LARGEST_BASE, lcm(granule, request.k_granule))
    largest_first = sorted(product(rows, columns), key=lambda s: (-s[0] * s[1], s[0] + s[1]))
    for buffers, (m, n) in product((2, 1), largest_first):
        if (
            m * n * _SUM_BYTES > room.l0c
            or (request.result_in_ub and m * n * request.result.itemsize > room.ub)
            or (request.bias and n * _SUM_BYTES > room.bias_table)
        ):
            continue
        for k in depths:
            a, b = request.a_bytes(m, k), request.b_bytes(n, k)
            fits_l0 = buffers * a <= room.l0a and buffers * b <= room.l0b
            if fits_l0 and a + b + _extras(request, n) <= room.l1:
                t.baseM, t.baseN, t.baseK = m, n, k
                t.dbL0A, t.dbL0B = min(room.l0a // a, 2), min(room.l0b // b, 2)
                return
    raise NoTilingError("no tile of the sizes asked for fits the buffers")


def _extras(request: Request, base_n: int) -> int:
    """The bytes of L1 that the bias and the quantisation words take."""
    words = request.quantisation_words * _QUANTISATION_WORD_BYTES
    return (request.bias * _SUM_BYTES + words) * base_n


def _bufferings(steps: int) -> Iterator[tuple[int, int]]:
    """(tiles in one copy, tiles in L1): all of K, two blocks that take turns, or one tile."""
    yield steps, steps
    yield steps, 2 * steps
    yield from ((1 << power, 2 << power) for power in range((steps // 2).bit_length()))
    yield 1, 1


def _fill_l1(t: TCubeTiling, request: Request) -> None:
    """Keep all of K of the operand that is used again, if it fits; then make the copies long."""
    steps = ceil_div(t.singleCoreK, t.baseK)
    a_bytes, b_bytes = request.a_bytes(t.baseM, t.baseK), request.b_bytes(t.baseN, t.baseK)
    rows, columns = ceil_div(t.singleCoreM, t.baseM), ceil_div(t.singleCoreN, t.baseN)
    extras = _extras(request, t.baseN)

    def merit(choice: tuple[int, tuple[int, int], tuple[int, int]]) -> tuple[int, ...]:
        order, (step_a, depth_a), (step_b, depth_b) = choice
        a_stays = depth_a >= steps and (order == ORDER_N or rows == 1)
        b_stays = depth_b >= steps and (order == ORDER_M or columns == 1)
        saved = a_stays * a_bytes * rows * (columns - 1) + b_stays * b_bytes * columns * (rows - 1)
        # An operand that is copied again and again needs a second block to load into.
        overlaps = (a_stays or depth_a == 2 * step_a) + (b_stays or depth_b == 2 * step_b)
        return (
            overlaps,
            saved,
            order == ORDER_M,
            min(step_a, step_b),
            step_a,
            step_b,
            -depth_a,
            -depth_b,
        )

    orders = (ORDER_M, ORDER_N) if request.order is None else (request.order,)
    choices = [
        (order, a, b)
        for order, a, b in product(orders, _bufferings(steps), _bufferings(steps))
        if a[1] * a_bytes + b[1] * b_bytes + extras <= request.room.l1
        and (steps in (a[0], b[0]) or not max(a[0], b[0]) % min(a[0], b[0]))
    ]
    t.iterateOrder, (t.stepKa, t.depthA1), (t.stepKb, t.depthB1) = max(choices, key=merit)
    t.shareL1Size = t.depthA1 * a_bytes + t.depthB1 * b_bytes + extras
    t.shareL0CSize = t.baseM * t.baseN * _SUM_BYTES
