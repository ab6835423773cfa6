"""The sync that pyasc's compiler inserts, in place of the author's, and the tensors it places.

The compiler gives a tensor a queue of one buffer if `data_copy` loads or stores it, and
otherwise a plain buffer. That is known here only once the copy is reached, so the queue's flags
are set where they are waited for. Like the compiler, this follows whole tensors and not views.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ascendsim import ascendc, cce
from ascendsim.ascendc import HardEvent
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Problem
from ascendsim.frontends.pyasc.state import Origin, Running, running
from ascendsim.frontends.pyasc.tensors import GlobalTensor, LocalTensor
from ascendsim.memory.dtypes import DType
from ascendsim.pipes.scalar import running_core

NOTE = (
    "this kernel's sync is inserted, so its own flags and barriers are dropped; the compiler "
    "orders only the loads and stores of whole tensors, once each time that a tensor is made"
)
_COPIES = ("data_copy", "data_copy_pad")
_SCALAR_ACCESSES = ("get_value", "set_value")


def _order(event: HardEvent) -> None:
    if cce.ASCEND_IS_AIV:
        event_id = running("inserted sync").pipe().FetchEventID(event)
        ascendc.SetFlag(event, event_id)
        ascendc.WaitFlag(event, event_id)


_ELSEWHERE = Origin()


class Queued(Origin):
    """From one of the author's queues, through which it passes after each write."""

    def __init__(self, queue: ascendc.TQueBind, tensor: ascendc.LocalTensor) -> None:
        self._queue, self._tensor, self._is_written = queue, tensor, False

    def use(self, storing: bool = False) -> None:
        if self._is_written:
            self._is_written = False
            self._queue.EnQue(self._tensor)
            self._queue.DeQue(self._tensor.dtype)

    def wrote(self, loading: bool) -> None:
        self._is_written = True


class _Placed(Origin):
    """The buffer of one `LocalTensorAuto` in the source."""

    def __init__(self, pipe: ascendc.TPipe, nbytes: int) -> None:
        self.buffer = ascendc.TBuf()
        pipe.InitBuffer(self.buffer, nbytes)
        self._is_input = self._is_output = self._is_loading = self._is_written = False

    def reuse(self) -> None:
        if self._is_output:
            _order(HardEvent.MTE3_V)
        elif self._is_input:
            _order(HardEvent.V_MTE2)

    def use(self, storing: bool = False) -> None:
        if self._is_loading:
            _order(HardEvent.MTE2_V)
        if storing and self._is_written:
            _order(HardEvent.V_MTE3)
        if storing and self._is_input and not self._is_output:
            message = (
                "a LocalTensorAuto that is both loaded and stored gets a VECOUT queue, which "
                "does not make its users wait for the load"
            )
            help = "load into one LocalTensorAuto, and put the result in another"
            internal.report(Problem("race", message, help, severity="warning"))
        self._is_loading = False
        self._is_output |= storing
        self._is_written &= not storing

    def wrote(self, loading: bool) -> None:
        self._is_written, self._is_loading = True, loading
        self._is_input |= loading
        if not self._is_input and not self._is_output:
            super().wrote(loading)


class InsertedSync:
    def __init__(self, state: Running) -> None:
        self._state = state
        self._placed: dict[Hashable, _Placed] = {}
        self._has_computed = False

    def place(self, dtype: DType, count: int) -> tuple[ascendc.LocalTensor, Origin]:
        """A tensor for the line in progress, in the same buffer each time round."""
        nbytes = count * dtype.itemsize
        key = (running_core().site(), *self._state.unrolled, nbytes)
        if key in self._placed:
            self._placed[key].reuse()
        else:
            self._placed[key] = _Placed(self._state.pipe(), nbytes)
            if self._has_computed:
                # The compiler would have placed it first, out of the way of the library's scratch.
                _order(HardEvent.V_MTE2)
        return self._placed[key].buffer.Get(dtype, count), self._placed[key]

    @contextmanager
    def around(self, call: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Iterator[None]:
        operands = [*args, *kwargs.values()]
        dst = args[0] if args else kwargs.get("dst")
        with_gm = call in _COPIES and any(isinstance(each, GlobalTensor) for each in operands)
        for each in operands:
            if isinstance(each, LocalTensor) and each._origin:
                each._origin.use(storing=with_gm and each is not dst)
        if call in _SCALAR_ACCESSES:
            _order(HardEvent.V_S)
        yield
        if call in _SCALAR_ACCESSES:
            _order(HardEvent.S_V)
        if isinstance(dst, LocalTensor):
            (dst._origin or _ELSEWHERE).wrote(loading=with_gm)
            self._has_computed |= not with_gm
