"""A Matmul object as the cube core sees it: the walk over the tiles of C."""

from collections.abc import Iterator

from attrs import define

from ascendsim.ascendc._matmul.cube import Cube
from ascendsim.ascendc._matmul.operands import operand_for
from ascendsim.ascendc._matmul.output import Output
from ascendsim.ascendc._matmul.template import Hooks, Template
from ascendsim.ascendc._matmul.tiling import TCubeTiling, Tile, tile_order
from ascendsim.ascendc._matmul.types import ONE_ROW_FORMATS
from ascendsim.ascendc._resources.pipe import TPipe, shared_l1
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault, Problem
from ascendsim.memory.units import ceil_div

Shape = tuple[int, int, int]  # a core's m, n and k

_TOO_EARLY = "Iterate comes before the last tile's GetTensorC"
_ALTERNATE = "alternate Iterate and GetTensorC"


@define
class _Turn:
    """The objects of a core share L1, so only one may have buffers there at a time."""

    holder: "Product | None" = None


def iterations(template: Template, tiling: TCubeTiling, shape: Shape) -> int:
    """How often `Iterate` is true."""
    m, n, k = shape
    parts = ceil_div(k, tiling.baseK) if template.config.isPartialOutput else 1
    return ceil_div(m, tiling.baseM) * ceil_div(n, tiling.baseN) * parts


class Product:
    def __init__(
        self, template: Template, tiling: TCubeTiling, pipe: TPipe, client: int = 0
    ) -> None:
        self._client = client  # for which it works, on the server
        self.template, self.tiling, self.hooks = template, tiling, Hooks(template.callbacks)
        with shared_l1(pipe) as pool:
            self.a, self.b = (
                operand_for(name, template, tiling, self.hooks, pool) for name in "AB"
            )
            self._cube = Cube(pipe, pool, template, tiling, self.a, self.b)
            self.output = Output(pool, template, tiling, self.hooks)
        self.shape: Shape = (0, 0, 0)
        self.bias: Pointer | None = None
        # Each iteration's row, column and steps along K. None before the first.
        self._remaining: Iterator[tuple[int, int, range]] | None = None
        self._tile: Tile | None = None  # the one in L0C
        self._stored = True
        self._unstored = 0  # tiles that hold a buffer of L0C
        self.reshape((tiling.singleCoreM, tiling.singleCoreN, tiling.singleCoreK))
        self.set_whole(tiling.M, tiling.N, tiling.Ka, tiling.Kb, 0)

    def set_whole(self, m: int, n: int, ka: int, kb: int, kc: int) -> None:
        for operand, whole in ((self.a, (m, ka)), (self.b, (n, kb))):
            if whole != (operand.whole_outer, operand.whole_k):
                operand.whole_outer, operand.whole_k = whole
                operand.forget()
        self.output.whole_m, self.output.pitch = m, kc or n

    def reshape(self, shape: Shape) -> None:
        m, n, k = shape
        for operand, part in ((self.a, (m, k)), (self.b, (n, k))):
            if part != (operand.outer, operand.k):
                operand.outer, operand.k = part
                operand.forget()
        if shape != self.shape:
            self.shape, self._remaining = shape, None

    def set_operand(self, name: str, source: Pointer | float, k_down: bool) -> None:
        operand = self.a if name == "A" else self.b
        operand.source, operand.k_down = source, k_down
        operand.forget()
        self.restart()

    def set_bias(self, bias: Pointer | None) -> None:
        self.bias = bias
        if bias is not None:
            self.restart()

    def restart(self) -> None:
        self._remaining = None

    def iterate(self, accumulate: bool = False, into: Pointer | None = None) -> bool:
        """Compute the next tile, in the object's own part of L0C or else at `into`."""
        t, (all_m, all_n, _) = self.tiling, self.shape
        if accumulate:
            self.bias = None  # until the next SetBias
        if self._remaining is None:
            self._check_ready()
            self._remaining = self._walk()
        if (position := next(self._remaining, None)) is None:
            return False
        i, j, steps = position
        if accumulate and into is None and (all_m > t.baseM or all_n > t.baseN):
            tiles = f"{ceil_div(all_m, t.baseM)} x {ceil_div(all_n, t.baseN)}"
            raise ValueError(f"`enPartialSum` needs a C of one tile, but it has {tiles}")
        if self._cube.unit_flags and not self._stored:
            raise _unit_flags_would_hang(_TOO_EARLY, accumulate)
        row, column = i * t.baseM, j * t.baseN
        m, n = min(t.baseM, all_m - row), min(t.baseN, all_n - column)
        self._tile = Tile(i, j, row, column, m, n)
        if self.template.skips(i, j):
            return True
        if into is None and not accumulate:
            self._take_l0c_buffer()
        self._take_turn()
        bias = None if self.bias is None else self.bias + column
        self._cube.multiply(self._tile, steps, bias, accumulate, into)
        self._stored = into is not None
        return True

    def store(self, dst: Pointer, atomic: int = 0, sequential: bool = False) -> None:
        if self._tile is None:
            raise ValueError("Matmul: GetTensorC has no tile to store; call Iterate first")
        if self.template.skips(self._tile.i, self._tile.j):
            return
        if self._cube.unit_flags and self._stored:
            raise _unit_flags_would_hang("GetTensorC is called twice for one tile", True)
        self.output.store(self._cube, dst, self._tile, atomic, sequential)
        if not self._stored:
            self._stored, self._unstored = True, max(self._unstored - 1, 0)

    def iterate_all(
        self, dst: Pointer, atomic: int = 0, sequential: bool = False, accumulate: bool = False
    ) -> None:
        while self.iterate(accumulate):
            self.store(dst, atomic, sequential)

    def close(self) -> None:
        self._cube.close()
        if (turn := internal.core_state(_Turn)).holder is self:
            turn.holder = None

    def _take_l0c_buffer(self) -> None:
        """Without unit flags L0C is a queue, whose buffers only GetTensorC frees."""
        if self._unstored >= max(self.tiling.dbL0C, 1):
            message = f"{_TOO_EARLY}, so it would wait for a free buffer of L0C for ever"
            raise Fault("deadlock", message, f"{_ALTERNATE}, or pass `enPartialSum` to add to it")
        self._unstored += 1

    def _take_turn(self) -> None:
        turn = internal.core_state(_Turn)
        if (other := turn.holder) is not None and other is not self:
            if other.template is not self.template and other._client == self._client:
                message = (
                    "this Matmul object starts before the last one has ended, and they share L1"
                )
                help = "call End on one object before computing with another"
                internal.report(Problem("queue-misuse", message, help, "warning"))
            other.close()
        turn.holder = self

    def _walk(self) -> Iterator[tuple[int, int, range]]:
        t, (m, n, k) = self.tiling, self.shape
        steps = range(ceil_div(k, t.baseK))
        parts = (
            [steps[s : s + 1] for s in steps] if self.template.config.isPartialOutput else [steps]
        )
        tiles = tile_order(ceil_div(m, t.baseM), ceil_div(n, t.baseN), t)
        return ((i, j, part) for i, j in tiles for part in parts)

    def _check_ready(self) -> None:
        m, n, k = self.shape
        for operand in (self.a, self.b):
            if operand.source is None:
                raise ValueError(f"Matmul: call SetTensor{operand.name} before Iterate")
            if operand.outer and not (operand.whole_outer if operand.k_down else operand.whole_k):
                raise ValueError(f"Matmul: SetOrgShape has given {operand.name} a row pitch of 0")
        if m and n and not k:
            raise ValueError("Matmul: K must be at least 1, got 0")
        if (format := self.a.kind.format) in ONE_ROW_FORMATS and m > 1:
            raise ValueError(f"Matmul: an A in {format.name} format has one row, but M is {m}")


def _unit_flags_would_hang(mistake: str, works_without: bool) -> Fault:
    return Fault(
        "deadlock",
        f"{mistake}, so it would wait for the unit flags of L0C for ever",
        _ALTERNATE + ", or use `config=MatmulConfig(enUnitFlag=False)`" * works_without,
    )
