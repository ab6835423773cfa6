"""The methods of a client's `Matmul` that compute batches."""

from ascendsim.ascendc._matmul.batches import INTERLEAVED, Batch, iterate_batch, results_of
from ascendsim.ascendc._matmul.caller import NO_ANSWER, Caller
from ascendsim.ascendc._matmul.conversation import MOST_ANSWERS, Answer, stream
from ascendsim.ascendc._matmul.product import Product
from ascendsim.ascendc._matmul.results import fetch_rows, in_gm
from ascendsim.ascendc._matmul.setters import address_of
from ascendsim.ascendc._sync.events import HardEvent, exchange
from ascendsim.ascendc._tensors.tensors import GlobalTensor, LocalTensor, Tensor
from ascendsim.cce import _internal as internal
from ascendsim.memory.spaces import UB
from ascendsim.prototypes import cpp, overloads

_WAITS = "<bool sync = true, bool waitIterateBatch = false>"
_BATCH = (
    "uint32_t batchA, uint32_t batchB, bool enSequentialWrite, uint32_t matrixStrideA = 0,"
    " uint32_t matrixStrideB = 0, uint32_t matrixStrideC = 0, bool enPartialSum = false,"
    " uint8_t enAtomic = 0"
)
_COUNTS = "uint32_t batchA, uint32_t batchB, bool enSequentialWrite = false"


class BatchCalls(Caller):
    @cpp(f"{_WAITS}(GlobalTensor<DstT> gm, {_BATCH})", f"{_WAITS}(LocalTensor<DstT> gm, {_BATCH})")
    @internal.api("aiv", ubCmatrix="gm")
    def IterateBatch(
        self,
        gm: Tensor,
        batchA: int,
        batchB: int,
        enSequentialWrite: bool,
        matrixStrideA: int = 0,
        matrixStrideB: int = 0,
        matrixStrideC: int = 0,
        enPartialSum: bool = False,
        enAtomic: int = 0,
        *,
        sync: bool = True,
        waitIterateBatch: bool = False,
    ) -> None:
        """Compute a batch of products, whose matrices lie as their `layout` says.

        Of the `batchA` matrices of A and the `batchB` of B, the fewer are repeated.

        Pipe: S and MTE3; MTE2 to UB. Types: those of A, B and C.
        """
        modes = (matrixStrideA, matrixStrideB, enPartialSum, enAtomic)
        batch = Batch(batchA, batchB, enSequentialWrite, *modes)
        batch.check("IterateBatch", self._template)
        at = self._destination("IterateBatch", gm)

        def work(product: Product, answer: Answer) -> None:
            iterate_batch(product, at, batch)

        self._complete("IterateBatch", work, gm, at, sync, waitIterateBatch)

    @cpp(f"{_WAITS}(uint32_t batchLoop, {_BATCH})")
    @internal.api("aiv")
    def IterateNBatch(
        self,
        batchLoop: int,
        batchA: int,
        batchB: int,
        enSequentialWrite: bool,
        matrixStrideA: int = 0,
        matrixStrideB: int = 0,
        matrixStrideC: int = 0,
        enPartialSum: bool = False,
        enAtomic: int = 0,
        *,
        sync: bool = True,
        waitIterateBatch: bool = False,
    ) -> None:
        """`batchLoop` batches into the workspace. If nothing waits for all, `GetBatchTensorC`.

        Pipe: S and MTE3. Types: those of A, B and C.
        """
        call, modes = "IterateNBatch", (matrixStrideA, matrixStrideB, enPartialSum, enAtomic)
        if not self._template.config.isNBatch:
            raise TypeError(f"{call} needs a MatmulConfig with `isNBatch`")
        batch = Batch(batchA, batchB, enSequentialWrite, *modes)
        batch.check(call, self._template)
        at, count = self._results(call), internal.integer(call, "batchLoop", batchLoop)

        def each(product: Product, answer: Answer) -> None:
            stream(count, lambda number: iterate_batch(product, at, batch, number), answer)

        if sync or waitIterateBatch:
            self._complete(call, lambda p, _: each(p, lambda: None), in_gm(at), at, sync, True)
        else:
            self._begin()
            self._conversation.ask_to_finish(each, min(count, MOST_ANSWERS))

    @cpp("()")
    @internal.api("aiv")
    def WaitIterateBatch(self) -> None:
        """Wait for an asynchronous `IterateBatch` or `IterateNBatch` with `waitIterateBatch`.

        Pipe: S. Types: none.
        """
        self._conversation.wait("WaitIterateBatch", f"{NO_ANSWER}: pass `waitIterateBatch=True`")

    @overloads(
        f"<bool sync = true>({_COUNTS}) -> GlobalTensor<DstT>",
        f"<bool sync = true>(LocalTensor<DstT> c, {_COUNTS})",
    )
    @internal.api("aiv")
    def GetBatchTensorC(
        self,
        batchA: int,
        batchB: int,
        enSequentialWrite: bool = False,
        c: LocalTensor | None = None,
        sync: bool = True,
    ) -> GlobalTensor | None:
        """The next batch of an asynchronous `IterateNBatch`: where it is, or copied to `c`.

        `GetBatchC` is its older name.

        Pipe: S; MTE2 to UB. Types: that of C.
        """
        call, template, (m, n, _) = "GetBatchTensorC", self._template, self._shape
        count = Batch(batchA, batchB).results(self._tiling)
        results = results_of(template, self._tiling, self._shape)
        at = self._results(call) + results.offset(self._next_result(call) * count)
        if c is None:
            return in_gm(at, count * m * n)
        address_of(call, c, template.c.dtype, UB)
        if template.c.layout in INTERLEAVED:
            for offset in map(results.offset, range(count)):
                fetch_rows(c[offset], at + offset, m, n, results.pitch)
            exchange(HardEvent.MTE2_V)
        else:
            self._bring(c, at, count * results.stride)
        return None

    GetBatchC = GetBatchTensorC
