"""What every call of a client's `Matmul` rests on: who acts, and how a result comes back."""

from ascendsim.ascendc._matmul.conversation import MOST_ANSWERS, Answer, Conversation, Work
from ascendsim.ascendc._matmul.link import nbytes_of
from ascendsim.ascendc._matmul.product import Product
from ascendsim.ascendc._matmul.results import fetch
from ascendsim.ascendc._matmul.setters import Change, Setters, address_of, spaces_of
from ascendsim.ascendc._matmul.tiling import TCubeTiling
from ascendsim.ascendc._resources.pipe import GetTPipePtr, TPipe
from ascendsim.ascendc._sync.events import HardEvent, exchange
from ascendsim.ascendc._tensors.tensors import GlobalTensor, LocalTensor, Tensor
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Problem
from ascendsim.memory.spaces import GM, UB
from ascendsim.prototypes import cpp

NO_ANSWER = "an asynchronous call is answered only if it asks to be waited for"


class Caller(Setters):
    _registered: Conversation | None = None
    _own: Product  # on the cube core, if both cores are masters
    _is_fresh = False  # whether the next request starts a product
    _bias: Pointer | None = None  # for that product
    _workspace: Pointer | None = None
    _fetched = 0  # of the results that stream into it

    @property
    def _conversation(self) -> Conversation:
        if self._registered is None:
            raise ValueError("this Matmul has no server: pass it to REGIST_MATMUL_OBJ first")
        return self._registered

    def _is_idle(self) -> bool:
        return internal.core_kind() != (
            "aic" if self._template.config.enableMixDualMaster else "aiv"
        )

    def _apply(self, change: Change, at_once: bool = False) -> None:
        assert self._tiling
        if self._template.config.enableMixDualMaster:
            change(self._own)
            return
        if at_once and self._is_fresh:
            message = "this call sends a request, in which the device loses the tensors just set"
            help = "call SetOrgShape, SetHF32 and SetUserDefInfo before SetTensorA and SetTensorB"
            internal.report(Problem("queue-misuse", message, help, "warning"))
        self._conversation.change(change, at_once)

    def _reach(self, role: str, tensor: LocalTensor) -> Pointer:
        if self._template.config.enableMixDualMaster:
            return super()._reach(role, tensor)
        return self._conversation.send(role, tensor)

    def _restart(self) -> None:
        self._is_fresh = True

    def _use_bias(self, bias: Pointer | None) -> None:
        self._bias = bias
        if self._template.config.enableMixDualMaster:
            super()._use_bias(bias)

    def _begin(self) -> None:
        """A request starts a product, which has a bias only if it was given one anew."""
        if self._is_fresh:
            super()._use_bias(self._bias)
        self._is_fresh, self._bias, self._fetched = False, None, 0

    @cpp("(::ascendsim::GivenTiling cubeTiling, TPipe* _tpipe = nullptr)")
    @internal.api()
    def Init(self, cubeTiling: TCubeTiling | None, tpipe: TPipe | None = None) -> None:
        """Give the object a tiling, in place of any that it was registered with.

        Pipe: S and MTE3. Types: none.
        """
        if self._is_idle():
            return
        tiling = self._adopt(cubeTiling)
        if self._template.config.enableMixDualMaster:
            self._own = Product(self._template, tiling, tpipe or GetTPipePtr())
        else:
            self._conversation.init(tiling)

    @cpp("<T>(GlobalTensor<T> addr)", "<T>(__gm__ T* addr, int size)")
    def SetWorkspace(self, addr: GlobalTensor | Pointer, size: int = 0) -> None:
        """Give the GM in which an asynchronous `Iterate`, or `IterateNBatch`, leaves its results.

        Pipe: S. Types: any.
        """
        at = addr.GetPhyAddr() if isinstance(addr, GlobalTensor) else addr
        if not isinstance(at, Pointer) or at.space is not GM:
            raise TypeError(f"SetWorkspace needs a GlobalTensor, got {addr!r}")
        self._workspace = at.cast(self._template.c.dtype)

    def _results(self, call: str) -> Pointer:
        if self._workspace is None:
            raise ValueError(f"{call} keeps its results in GM: call SetWorkspace first")
        return self._workspace

    def _destination(self, call: str, tensor: Tensor) -> Pointer:
        """Where the cube core stores what is meant for `tensor`."""
        kind = self._template.c
        at = address_of(call, tensor, kind.dtype, *spaces_of(kind))
        if at.space is not UB:
            return at
        assert isinstance(tensor, LocalTensor)
        return self._conversation.link.room(nbytes_of(tensor)).cast(kind.dtype)

    def _complete(
        self, call: str, work: Work, dst: Tensor, at: Pointer, sync: bool, answered: bool
    ) -> None:
        """Have the server do `work`, which stores at `at` all that is meant for `dst`."""
        is_in_ub = dst.GetPhyAddr().space is UB
        if is_in_ub and not sync:
            raise ValueError(f"an asynchronous {call} cannot store to UB")

        def then_answer(product: Product, answer: Answer) -> None:
            work(product, answer)
            if sync or answered:
                answer()

        self._begin()
        self._conversation.ask_to_finish(then_answer, int(sync or answered))
        if sync:
            self._conversation.wait(call)
        if is_in_ub:
            self._bring(dst, at, dst.GetSize())

    def _bring(self, dst: Tensor, at: Pointer, size: int, wait: bool = True) -> None:
        assert isinstance(dst, LocalTensor)
        fetch(dst, at, size, self._template.c.format, self._shape[1])
        if wait:
            exchange(HardEvent.MTE2_V)

    def _next_result(self, call: str) -> int:
        """Wait for the next result of a stream, and give its number."""
        if self._fetched < MOST_ANSWERS:
            self._conversation.wait(call, "fetch no more results than were asked for")
        self._fetched += 1
        return self._fetched - 1
