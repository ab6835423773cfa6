"""The part of a Matmul object that computes one tile of C into L0C, and guards L0."""

from contextlib import nullcontext

from ascendsim import cce
from ascendsim.ascendc._events import HardEvent, exchange
from ascendsim.ascendc._matmul.operands import Operand, copy_as_nz
from ascendsim.ascendc._matmul.tiling import TCubeTiling
from ascendsim.ascendc._matmul.types import CubeFormat, accumulator_of
from ascendsim.ascendc._pipe import TPipe
from ascendsim.ascendc._positions import TPosition
from ascendsim.ascendc._queues import TBuf, TQue
from ascendsim.cce import PIPE_M, PIPE_MTE1, Pointer, set_flag, wait_flag
from ascendsim.cce import _door as door
from ascendsim.memory.dtypes import F16, F32, S4, S8, U8
from ascendsim.memory.units import ceil_div

# TPipe sets M_MTE1 ids 0 and 1, for the halves of L0A and L0B, and this one for the bias table.
_BIAS_EVENT = 2
_BIAS_UNIT_BYTES = 64
# Below this many fractals of C, the cube does not order successive mads by itself.
_SELF_ORDERING_FRACTALS = 10


class _SharedL0:
    """All of L0 and the bias table. The Matmul objects of one TPipe take turns with them."""

    pipe: TPipe | None = None
    halved: bool | None = None  # how L0A and L0B were last used

    def allocate(self, pipe: TPipe) -> None:
        if pipe is self.pipe:
            return
        chip = door.chip()
        self.pipe, self.halved = pipe, None
        self.a = self._take(pipe, TPosition.A2, chip.l0a_bytes)
        self.b = self._take(pipe, TPosition.B2, chip.l0b_bytes)
        self.c = self._take(pipe, TPosition.CO1, chip.l0c_bytes)
        self.bias = self._take(pipe, TPosition.C2, chip.bt_bytes)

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
        self, pipe: TPipe, tiling: TCubeTiling, a: Operand, b: Operand, unit_flags: bool
    ) -> None:
        self._a, self._b, self._base_k = a, b, tiling.baseK
        self.unit_flags = unit_flags
        self._l0 = l0 = door.core_state(_SharedL0)
        l0.allocate(pipe)

        def halves(at: Pointer, nbytes: int) -> list[Pointer]:
            return [at, at + nbytes // 2]

        chip, dtype = door.chip(), a.kind.dtype
        self._l0a = [at.cast(dtype) for at in halves(l0.a, chip.l0a_bytes)]
        self._l0b = [at.cast(dtype) for at in halves(l0.b, chip.l0b_bytes)]
        self._l0c = [at.cast(accumulator_of(dtype)) for at in halves(l0.c, chip.l0c_bytes)]
        self._halved = tiling.dbL0A == tiling.dbL0B == 2
        self._two_results = tiling.dbL0C == 2 and not unit_flags
        self._half = self._result_half = 0
        self._being_stored = False

        self._bias_queue = TQue(TPosition.C1, 1) if tiling.isBias else None
        if self._bias_queue is not None:
            pipe.InitBuffer(self._bias_queue, 1, 4 * tiling.baseN)

    def multiply(
        self, i: int, j: int, m: int, n: int, all_k: int, bias: Pointer | None, accumulate: bool
    ) -> None:
        """Compute tile (i, j), which is m x n, over all of K."""
        a, b, dtype = self._a, self._b, self._a.kind.dtype
        self._l0.use(self._halved)
        c = self._claim_result(accumulate)
        # A mad of one row would read A as a vector.
        rows = 16 if m == 1 and a.kind.format is not CubeFormat.VECTOR else m
        needs_barrier = (rows // 16) * (n // 16) < _SELF_ORDERING_FRACTALS
        align_k = a.k_down and dtype == F32
        mad = cce.mad_s4 if dtype == S4 else cce.mad
        steps = ceil_div(all_k, self._base_k)
        for step in range(steps):
            door.spend("matmul_step")
            k, half = min(self._base_k, all_k - step * self._base_k), self._half
            a1, b1 = a.fetch(i, m, step, k, steps), b.fetch(j, n, step, k, steps)
            from_bias = bias is not None and not step
            if bias is not None and from_bias:
                self._load_bias(bias, n)

            wait_flag(PIPE_M, PIPE_MTE1, half)
            a.load(self._l0a[half], a1, m, k)
            b.load(self._l0b[half], b1, n, k)
            set_flag(PIPE_MTE1, PIPE_M, half)
            wait_flag(PIPE_MTE1, PIPE_M, half)

            unit_flag = (3 if step == steps - 1 else 2) if self.unit_flags else 0
            modes = (unit_flag, align_k, from_bias, not (step or from_bias or accumulate))
            # The library leaves int8's K padding unwritten, and its results are right.
            with door.vouch() if dtype == S8 else nullcontext():
                mad(c, self._l0a[half], self._l0b[half], rows, k, n, *modes)
            if needs_barrier:
                cce.pipe_barrier(PIPE_M)

            set_flag(PIPE_M, PIPE_MTE1, half)
            if from_bias:
                set_flag(PIPE_M, PIPE_MTE1, _BIAS_EVENT)
            a.slots.release()
            b.slots.release()
            self._half ^= self._halved

    def _load_bias(self, bias: Pointer, n: int) -> None:
        queue = self._bias_queue
        assert queue is not None
        tensor = queue.AllocTensor(bias.dtype)
        copy_as_nz(tensor.GetPhyAddr(), bias, 1, n, n, 1)
        queue.EnQue(tensor)
        tensor = queue.DeQue(bias.dtype)
        wait_flag(PIPE_M, PIPE_MTE1, _BIAS_EVENT)
        units = ceil_div(n * bias.dtype.itemsize, _BIAS_UNIT_BYTES)
        cce.copy_cbuf_to_bt(
            int(self._l0.bias), tensor.GetPhyAddr(), bias.dtype == F16, 1, units, 0, 0
        )
        set_flag(PIPE_MTE1, PIPE_M, _BIAS_EVENT)
        wait_flag(PIPE_MTE1, PIPE_M, _BIAS_EVENT)
        queue.FreeTensor(tensor)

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
        self._a.slots.close()
        self._b.slots.close()
        if self._bias_queue is not None:
            self._bias_queue.FreeAllEvent()
        exchange(HardEvent.FIX_M)
        self._being_stored = False
