"""`Matmul`: the object with which a vector core has the block's cube core multiply for it."""

from typing import Any

from ascendsim import cce
from ascendsim.ascendc._matmul.batch_calls import BatchCalls
from ascendsim.ascendc._matmul.caller import NO_ANSWER
from ascendsim.ascendc._matmul.config import CFG_NORM, MatmulConfig
from ascendsim.ascendc._matmul.conversation import MOST_ANSWERS, Answer, stream
from ascendsim.ascendc._matmul.impl import MatmulImpl
from ascendsim.ascendc._matmul.product import Product, iterations
from ascendsim.ascendc._matmul.results import in_gm
from ascendsim.ascendc._matmul.server import ALL_OF_BLOCK, BOTH_READY_FLAG
from ascendsim.ascendc._matmul.setters import address_of
from ascendsim.ascendc._matmul.static_tiling import MatmulApiStaticTiling
from ascendsim.ascendc._matmul.template import MatmulCallBackFunc, MatmulPolicy, Template
from ascendsim.ascendc._matmul.types import MatmulType
from ascendsim.ascendc._sync.cross_core import CrossCoreSetFlag, CrossCoreWaitFlag
from ascendsim.ascendc._sync.events import HardEvent, exchange
from ascendsim.ascendc._tensors.tensors import GlobalTensor, LocalTensor, Tensor
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.memory.spaces import GM, UB
from ascendsim.prototypes import cpp, overloads

__all__ = ["Matmul"]

_STORE = "uint8_t enAtomic = 0, bool enSequentialWrite = false"


class Matmul(BatchCalls):
    """C = A x B (+ bias), asked for by a vector core. See `REGIST_MATMUL_OBJ`.

    Operands and results may be in GM, UB or TSCM. A kernel without vector cores, or
    `ASCENDC_CUBE_ONLY=True`, gets a `MatmulImpl` instead.

    Pipe: S and MTE3; MTE2 for results in UB. Types: half, bfloat16_t, float32, int8_t, int4b_t.
    """

    def __new__(
        cls, *arguments: Any, ASCENDC_CUBE_ONLY: bool | None = None, **keywords: Any
    ) -> Any:
        if ASCENDC_CUBE_ONLY is None:
            ASCENDC_CUBE_ONLY = internal.core_kind() == "aic" and not internal.partner_count()
        if ASCENDC_CUBE_ONLY:
            return MatmulImpl(*arguments, **keywords)
        return super().__new__(cls)

    def __init__(
        self,
        A_TYPE: MatmulType,
        B_TYPE: MatmulType,
        C_TYPE: MatmulType,
        BIAS_TYPE: MatmulType | None = None,
        config: MatmulConfig | MatmulApiStaticTiling = CFG_NORM,
        MM_CB: MatmulCallBackFunc | None = None,
        MATMUL_POLICY: MatmulPolicy = MatmulPolicy.MatmulPolicy,
        *,
        ASCENDC_CUBE_ONLY: bool | None = None,
    ) -> None:
        self._template = Template.of(
            A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, config, MM_CB, MATMUL_POLICY
        )
        self._index = 0  # among the registered objects
        self._iterated = 0
        self._streams = False  # whether the last Iterate was asynchronous
        self._needs_end = False

    @cpp("<bool sync = true>(bool enPartialSum = false) -> bool")
    @internal.api("aiv")
    def Iterate(self, enPartialSum: bool = False, *, sync: bool = True) -> bool:
        """Ask for the next tile of C; False when none is left.

        With `sync=False` the first call has the server compute every tile, each into
        `baseM * baseN` elements of the workspace, and `GetTensorC` fetches them in order.

        Pipe: S and MTE3. Types: those of A and B.
        """
        template, t = self._template, self._tiling
        if template.shares_a_and_b or template.config.enableMixDualMaster:
            raise TypeError("a Matmul that works for both vector cores at once has only IterateAll")
        count, is_first = iterations(template, t, self._shape), self._is_fresh
        if is_first:
            self._iterated = 0
            self._begin()
        elif not self._iterated:
            raise ValueError("Matmul: call SetTensorA and SetTensorB before Iterate")
        self._iterated += 1
        if self._iterated > count:
            return False
        self._streams, self._needs_end = not sync, sync
        if sync:
            self._conversation.ask(lambda product, _: product.iterate(enPartialSum) or True)
        elif is_first:
            self._stream_tiles(count, self._results("an asynchronous Iterate"), enPartialSum)
        return True

    def _stream_tiles(self, count: int, at: Pointer, accumulate: bool) -> None:
        slot = self._tiling.baseM * self._tiling.baseN

        def work(product: Product, answer: Answer) -> None:
            def produce(number: int) -> None:
                product.iterate(accumulate)
                product.store(at + number * slot, sequential=True)

            stream(count, produce, answer)

        self._conversation.ask_to_finish(work, min(count, MOST_ANSWERS))

    @overloads(
        f"<bool sync = true>(GlobalTensor<DstT> gm, [LocalTensor<DstT> co2Local], {_STORE})",
        f"<bool sync = true>(LocalTensor<DstT> co2Local, {_STORE})",
        f"<bool sync = true>({_STORE}) -> GlobalTensor<DstT>",
    )
    @internal.api("aiv")
    def GetTensorC(
        self,
        gm: GlobalTensor | None = None,
        co2Local: LocalTensor | None = None,
        enAtomic: int = 0,
        enSequentialWrite: bool = False,
        sync: bool = True,
    ) -> GlobalTensor | None:
        """Get the tile: into `gm`, into `co2Local` in UB, or both; see `MatmulImpl.GetTensorC`.

        After an asynchronous `Iterate` it takes `co2Local`, or else gives the tile's place in GM.

        Pipe: S and MTE3; MTE2 to UB. Types: that of C.
        """
        call, slot = "GetTensorC", self._tiling.baseM * self._tiling.baseN
        if self._streams and gm is None:
            at = self._results(call) + self._next_result(call) * slot
            if co2Local is None:
                return in_gm(at, slot)
            address_of(call, co2Local, self._template.c.dtype, UB)
            self._bring(co2Local, at, slot)
            return None
        if self._streams or (dst := gm or co2Local) is None:
            kind = "an asynchronous" if self._streams else "a synchronous"
            wanted = "no GlobalTensor" if self._streams else "a tensor to store into"
            raise TypeError(f"after {kind} Iterate, GetTensorC takes {wanted}")
        at, waits = self._destination(call, dst), sync or co2Local is not None

        def work(product: Product, answer: Answer) -> bool:
            product.store(at, enAtomic, bool(enSequentialWrite))
            if waits:
                answer()
            return True

        self._conversation.ask(work, int(waits))
        if waits:
            self._conversation.wait(call)
        if co2Local is not None and co2Local.GetPhyAddr().space is UB:
            self._bring(co2Local, at, co2Local.GetSize())
        return None

    @cpp("(LocalTensor<DstT> c)")
    @internal.api("aiv")
    def AsyncGetTensorC(self, c: LocalTensor) -> None:
        """Start copying the next tile of an asynchronous `Iterate` to UB; see `WaitGetTensorC`.

        Pipe: S and MTE2. Types: that of C.
        """
        call, slot = "AsyncGetTensorC", self._tiling.baseM * self._tiling.baseN
        address_of(call, c, self._template.c.dtype, UB)
        self._bring(c, self._results(call) + self._next_result(call) * slot, slot, wait=False)

    @cpp("()")
    @internal.api("aiv")
    def WaitGetTensorC(self) -> None:
        """Hold V until the copy of `AsyncGetTensorC` has finished.

        Pipe: V. Types: none.
        """
        exchange(HardEvent.MTE2_V)

    @cpp(
        f"<bool sync = true>(GlobalTensor<DstT> gm, {_STORE}, bool waitIterateAll = false,"
        " bool fakeMsg = false)",
        "<bool sync = true>(LocalTensor<DstT> gm, uint8_t enAtomic = 0)",
    )
    @internal.api(ubCmatrix="gm")
    def IterateAll(
        self,
        gm: Tensor,
        enAtomic: int = 0,
        enSequentialWrite: bool = False,
        waitIterateAll: bool = False,
        fakeMsg: bool = False,
        *,
        sync: bool = True,
    ) -> None:
        """Compute and store all of this core's part of C.

        With `sync=False` it only asks; with `waitIterateAll` too, `WaitIterateAll` waits.
        `fakeMsg` computes nothing, and keeps a vector core without work in step with the other.

        Pipe: S and MTE3; MTE2 to UB. Types: those of A, B and C.
        """
        if self._template.config.enableMixDualMaster:
            self._iterate_in_step(gm, enAtomic, sync, waitIterateAll)
        elif cce.ASCEND_IS_AIV:
            at, t = self._destination("IterateAll", gm), self._tiling
            step = t.baseM * t.baseN if enSequentialWrite else 0

            def work(product: Product, answer: Answer) -> None:
                to = at
                while not fakeMsg and product.iterate():
                    product.store(to, enAtomic, bool(enSequentialWrite))
                    to += step

            self._needs_end = sync
            self._complete("IterateAll", work, gm, at, sync, waitIterateAll)

    def _iterate_in_step(self, gm: Tensor, atomic: int, sync: bool, answered: bool) -> None:
        """With two masters, the cube core runs the kernel too, and flags replace the messages."""
        if cce.ASCEND_IS_AIV:
            CrossCoreSetFlag(ALL_OF_BLOCK, cce.PIPE_MTE3, BOTH_READY_FLAG)
            if sync:
                CrossCoreWaitFlag(self._index)
            return
        at = address_of("IterateAll", gm, self._template.c.dtype, GM)
        CrossCoreWaitFlag(BOTH_READY_FLAG)
        self._apply(lambda product: product.iterate_all(at, atomic))
        if sync or answered:
            CrossCoreSetFlag(ALL_OF_BLOCK, cce.PIPE_FIX, self._index)
        self._own.close()

    @cpp("()")
    @internal.api("aiv")
    def WaitIterateAll(self) -> None:
        """Wait for an asynchronous `IterateAll` with `waitIterateAll`.

        Pipe: S. Types: none.
        """
        if self._template.config.enableMixDualMaster:
            CrossCoreWaitFlag(self._index)
        else:
            self._conversation.wait("WaitIterateAll", f"{NO_ANSWER}: pass `waitIterateAll=True`")

    @cpp("()")
    @internal.api("aiv")
    def End(self) -> None:
        """End a product. After a synchronous `Iterate`, the server hears no other core until then.

        Pipe: S and MTE3. Types: none.
        """
        if self._needs_end:
            self._conversation.change(Product.close, at_once=True)
            self._conversation.release_operands()
