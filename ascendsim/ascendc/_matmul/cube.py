"""The part of a Matmul object that computes one tile of C into L0C, and guards L0."""

from contextlib import nullcontext

from ascendsim import cce
from ascendsim.ascendc._matmul.l1 import Spare
from ascendsim.ascendc._matmul.operands import Operand, Sparse, copy_as_nz
from ascendsim.ascendc._matmul.template import Template
from ascendsim.ascendc._matmul.tiling import TCubeTiling, Tile
from ascendsim.ascendc._matmul.types import ONE_ROW_FORMATS, CubeFormat, accumulator_of
from ascendsim.ascendc._resources.pipe import TBufPool, TPipe
from ascendsim.ascendc._resources.queues import TBuf, TQue
from ascendsim.ascendc._sync.events import HardEvent, exchange
from ascendsim.ascendc._tensors.positions import TPosition
from ascendsim.cce import PIPE_M, PIPE_MTE1, Pointer, set_flag, wait_flag
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, F32, S4, S8, U8, DType
from ascendsim.memory.spaces import L1
from ascendsim.memory.units import (
    BIAS_TABLE_UNIT_BYTES,
    block_elements,
    ceil_div,
    is_self_ordering,
    round_up,
)

# TPipe sets M_MTE1 ids 0 and 1, for the halves of L0A and L0B, and this one for the bias table.
_BIAS_EVENT = 2


class _SharedL0:
    """All of L0 and the bias table. The Matmul objects of one TPipe take turns with them."""

    pipe: TPipe | None = None
    halved: bool | None = None  # how L0A and L0B were last used

    def allocate(self, pipe: TPipe) -> None:
        if pipe is self.pipe:
            return
        chip = internal.chip()
        self.pipe, self.halved = pipe, None
        self.a = self._take(pipe, TPosition.A2, chip.l0a_bytes)
        self.b = self._take(pipe, TPosition.B2, chip.l0b_bytes)
        self._c: Pointer | None = None
        self.bias = self._take(pipe, TPosition.C2, chip.bt_bytes)

    def c(self) -> Pointer:
        """L0C is left to the kernel as long as every C is at CO1."""
        if self._c is None:
            assert self.pipe is not None
            self._c = self._take(self.pipe, TPosition.CO1, internal.chip().l0c_bytes)
        return self._c

    @staticmethod
    def _take(pipe: TPipe, position: TPosition, nbytes: int) -> Pointer:
        buffer = TBuf(position)
        pipe.InitBuffer(buffer, nbytes)
        return buffer.Get(U8).GetPhyAddr()

    def use(self, halved: bool) -> None:
        if self.halved not in (None, halved):
            # The two ids now guard other bytes than they did, so both must have come back.
            for half in (0, 1):
                wait_flag(PIPE_M, PIPE_MTE1, half)
                set_flag(PIPE_M, PIPE_MTE1, half)
        self.halved = halved


class Cube:
    def __init__(
        self,
        pipe: TPipe,
        pool: TBufPool,
        template: Template,
        t: TCubeTiling,
        a: Operand,
        b: Operand,
    ) -> None:
        self._a, self._b, self._base_k = a, b, t.baseK
        self.unit_flags = template.config.enUnitFlag and not template.config.isEnableChannelSplit
        self._l0 = l0 = internal.core_state(_SharedL0)
        l0.allocate(pipe)

        def halves(at: Pointer, nbytes: int, dtype: DType) -> list[Pointer]:
            return [at.cast(dtype), (at + nbytes // 2).cast(dtype)]

        chip, dtype = internal.chip(), a.kind.dtype
        self._l0a, self._l0b = (
            halves(l0.a, chip.l0a_bytes, dtype),
            halves(l0.b, chip.l0b_bytes, dtype),
        )
        if template.c.pos is not TPosition.CO1:
            self._l0c = halves(l0.c(), chip.l0c_bytes, accumulator_of(dtype))
        self._halved = t.dbL0A == t.dbL0B == 2
        self._two_results = t.dbL0C == 2 and not self.unit_flags
        self._half = self._result_half = 0
        self._being_stored = False
        self._step_cost = "matmul_step"
        if template.copies_blocks:
            self._step_cost = "matmul_constant_step" if template.constants else "matmul_block_step"
        self._aligned_columns = 1
        if template.c.format is CubeFormat.ND_ALIGN and b.kind.format is CubeFormat.ND:
            self._aligned_columns = min(map(block_elements, (template.c.dtype, dtype)))
        self._bias_queue = Spare(pool, TQue(TPosition.C1, 1), 4 * t.baseN) if t.isBias else None

    def columns_of(self, n: int) -> int:
        """A row of an ND_ALIGN result runs on over the zeros that B was padded with."""
        return round_up(n, self._aligned_columns) if self._b.k_down else n

    def multiply(
        self, tile: Tile, steps: range, bias: Pointer | None, accumulate: bool, into: Pointer | None
    ) -> None:
        """Sum the products of these steps along K."""
        a, b = self._a, self._b
        self._l0.use(self._halved)
        c = self._claim_result(accumulate) if into is None else into
        m, n = tile.m, tile.n
        # A mad of one row would read A as a vector.
        rows = 16 if m == 1 and a.kind.format not in ONE_ROW_FORMATS else m
        needs_barrier = not is_self_ordering(rows, n)
        for step in steps:
            internal.spend(self._step_cost)
            k, half = min(self._base_k, a.k - step * self._base_k), self._half
            a1, b1 = a.fetch(tile.i, step), b.fetch(tile.j, step)
            from_bias = bias is not None and not step
            if bias is not None and from_bias:
                self._load_bias(bias, n)

            wait_flag(PIPE_M, PIPE_MTE1, half)
            a.load(self._l0a[half], a1, m, k)
            b.load(self._l0b[half], b1, n, k)
            set_flag(PIPE_MTE1, PIPE_M, half)
            wait_flag(PIPE_MTE1, PIPE_M, half)

            unit_flag = (3 if step == steps[-1] else 2) if self.unit_flags else 0
            from_zero = step == steps[0] and not (from_bias or accumulate)
            self._mad(c, half, (rows, k, self.columns_of(n), unit_flag), (from_bias, from_zero))
            if needs_barrier:
                cce.pipe_barrier(PIPE_M)

            set_flag(PIPE_M, PIPE_MTE1, half)
            if from_bias:
                set_flag(PIPE_M, PIPE_MTE1, _BIAS_EVENT)
            a.release()
            b.release()
            self._half ^= self._halved

    def _mad(
        self, c: Pointer, half: int, shape: tuple[int, int, int, int], start: tuple[bool, bool]
    ) -> None:
        dtype, operands = self._a.kind.dtype, (c, self._l0a[half], self._l0b[half], *shape)
        # The library leaves int8's K padding unwritten, and its results are right.
        with internal.trusted_code() if dtype == S8 else nullcontext():
            if isinstance(self._b, Sparse):
                cce.mad_sp(*operands, *start)
            else:
                mad = cce.mad_s4 if dtype == S4 else cce.mad
                mad(*operands, self._a.k_down and dtype == F32, *start)

    def _load_bias(self, bias: Pointer, n: int) -> None:
        if bias.space is L1:
            self._fill_bias_table(bias, n)
            return
        assert self._bias_queue is not None
        queue = self._bias_queue.get()
        tensor = queue.AllocTensor(bias.dtype)
        copy_as_nz(tensor.GetPhyAddr(), bias, 1, n, n, 1)
        queue.EnQue(tensor)
        tensor = queue.DeQue(bias.dtype)
        self._fill_bias_table(tensor.GetPhyAddr(), n)
        queue.FreeTensor(tensor)

    def _fill_bias_table(self, src: Pointer, n: int) -> None:
        wait_flag(PIPE_M, PIPE_MTE1, _BIAS_EVENT)
        units = ceil_div(n * src.dtype.itemsize, BIAS_TABLE_UNIT_BYTES)
        cce.copy_cbuf_to_bt(int(self._l0.bias), src, src.dtype == F16, 1, units, 0, 0)
        set_flag(PIPE_MTE1, PIPE_M, _BIAS_EVENT)
        wait_flag(PIPE_MTE1, PIPE_M, _BIAS_EVENT)

    def _claim_result(self, accumulate: bool) -> Pointer:
        if self._being_stored:
            self._being_stored = False
            if self._two_results and not accumulate:
                self._result_half ^= 1
            else:
                exchange(HardEvent.FIX_M)
        return self._l0c[self._result_half]

    def hand_over_result(self) -> Pointer:
        """Where the tile is, for a fixpipe that is issued next."""
        if not self.unit_flags:
            if self._two_results:
                # The next tile goes where the one before this is being stored from.
                exchange(HardEvent.FIX_M)
            exchange(HardEvent.M_FIX)
            self._being_stored = True
        return self._l0c[self._result_half]

    def close(self) -> None:
        self._a.close()
        self._b.close()
        if self._bias_queue is not None:
            self._bias_queue.buffer.FreeAllEvent()
        exchange(HardEvent.FIX_M)
        self._being_stored = False
