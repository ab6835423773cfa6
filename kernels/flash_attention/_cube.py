"""The cube core's two stages: Q K^T, and the weights times V."""

from ascendsim import ascendc as ac
from ascendsim.ascendc import GlobalTensor, LocalTensor, TPosition, half

from .._device import SELF_ORDERING_FRACTALS
from .._host import round_up
from ._schedule import (
    CUBE_AND_VECTORS,
    FRACTAL,
    PRODUCT_READY,
    SCORES_READY,
    WEIGHTS_READY,
    Memory,
    Problem,
    Step,
)

_OPERAND_BYTES, _RESULT_BYTES = 32 * 1024, 64 * 1024


class _Operand:
    """The way of a matrix from GM through L1 into L0A or L0B."""

    def __init__(self, pipe: ac.TPipe, l1: TPosition, l0: TPosition) -> None:
        self._l1, self._l0 = ac.TQue(l1, 1), ac.TQue(l0, 1)
        pipe.InitBuffer(self._l1, 4, _OPERAND_BYTES)
        pipe.InitBuffer(self._l0, 2, _OPERAND_BYTES)

    def load(
        self, src: GlobalTensor, rows: int, columns: int, pitch: int, transposed: bool = False
    ) -> LocalTensor:
        """`transposed` is for a right operand stored as [N, K], whose NZ form is L0B's own."""
        height, width = round_up(rows, FRACTAL), round_up(columns, FRACTAL)
        staged = self._l1.AllocTensor(half)
        ac.DataCopy(staged, src, ac.Nd2NzParams(1, rows, columns, 0, pitch, height, 1, 0))
        self._l1.EnQue(staged)
        staged, loaded = self._l1.DeQue(half), self._l0.AllocTensor(half)
        if transposed:
            ac.LoadData(loaded, staged, ac.LoadData2DParams(0, height * width // FRACTAL**2, 1))
        else:
            image = ac.LoadData3DParamsV2(
                l1H=1, l1W=height, channelSize=width, kExtension=width, mExtension=height
            )
            ac.LoadData(loaded, staged, image)
        self._l1.FreeTensor(staged)
        self._l0.EnQue(loaded)
        return self._l0.DeQue(half)

    def free(self, loaded: LocalTensor) -> None:
        self._l0.FreeTensor(loaded)


class CubeCore:
    def __init__(self, memory: Memory, problem: Problem) -> None:
        pipe = ac.TPipe()
        self._gm, self._problem = memory, problem
        self._left = _Operand(pipe, TPosition.A1, TPosition.A2)
        self._right = _Operand(pipe, TPosition.B1, TPosition.B2)
        self._results = ac.TQue(TPosition.CO1, 1)
        pipe.InitBuffer(self._results, 2, _RESULT_BYTES)

    def score(self, step: Step) -> None:
        problem, rows = self._problem, step.scores.rows
        depth, side = problem.depth, problem.tile_side
        queries = self._gm.q[(step.head * problem.queries + step.query) * depth]
        keys = self._gm.k[(step.head * problem.keys + step.key) * depth]
        scores = self._gm.scores[step.slot * problem.scores_size]
        q = self._left.load(queries, rows, depth, depth)
        for key, count in step.panels(side):
            k = self._right.load(keys[key * depth], count, depth, depth, transposed=True)
            result = self._results.AllocTensor(ac.float32)
            # In whole fractals, since with m = 1 the cube would read another layout.
            ac.Mmad(result, q, k, ac.MmadParams(m=round_up(rows, FRACTAL), n=count, k=depth))
            self._right.free(k)
            self._store(scores[key * side], result, rows, round_up(count, FRACTAL))
        self._left.free(q)
        ac.CrossCoreSetFlag(CUBE_AND_VECTORS, ac.PIPE_FIX, SCORES_READY)

    def weigh_values(self, step: Step) -> None:
        problem, (rows, _, pitch) = self._problem, step.scores
        depth, side = problem.depth, problem.tile_side
        m, n = round_up(rows, FRACTAL), problem.padded_depth
        weights = self._gm.weights[step.slot * problem.scores_size]
        values = self._gm.v[(step.head * problem.keys + step.key) * depth]
        ac.CrossCoreWaitFlag(WEIGHTS_READY)
        result = self._results.AllocTensor(ac.float32)
        for key, count in step.panels(side):
            p = self._left.load(weights[key], rows, count, pitch)
            v = self._right.load(values[key * depth], count, depth, depth)
            if key and m * n < SELF_ORDERING_FRACTALS * FRACTAL**2:
                ac.PipeBarrier(ac.PIPE_M)
            ac.Mmad(result, p, v, ac.MmadParams(m=m, n=n, k=count, cmatrixInitVal=key == 0))
            self._left.free(p)
            self._right.free(v)
        self._store(self._gm.products[step.slot * problem.product_size], result, rows, n)
        ac.CrossCoreSetFlag(CUBE_AND_VECTORS, ac.PIPE_FIX, PRODUCT_READY)

    def _store(self, dst: GlobalTensor, result: LocalTensor, rows: int, columns: int) -> None:
        self._results.EnQue(result)
        result = self._results.DeQue(ac.float32)
        ac.Fixpipe(
            dst, result, ac.FixpipeParamsV220(columns, rows, round_up(rows, FRACTAL), columns)
        )
        self._results.FreeTensor(result)
