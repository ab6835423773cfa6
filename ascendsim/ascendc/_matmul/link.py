"""A vector core's line to the Matmul server: its requests, and its part of the system workspace."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, TypeAlias

from ascendsim import cce
from ascendsim.ascendc._resources.pipe import TPipe
from ascendsim.ascendc._sync.events import HardEvent, exchange, set_event, wait_event
from ascendsim.ascendc._tensors.tensors import LocalTensor, Tensor
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import U8, bit_width
from ascendsim.memory.spaces import L1
from ascendsim.memory.units import BLOCK_BYTES, ceil_div, round_up

if TYPE_CHECKING:
    from ascendsim.ascendc._matmul.server import Desk

# It runs on the cube core, and gives True to have the server hear only this client next.
Request: TypeAlias = Callable[["Desk"], bool | None]

# The system workspace starts with the queues of 50 vector cores. Then each has room for its UB.
_CLIENTS = 50
_QUEUES_BYTES = _CLIENTS * (2 * 64 * 128 + 8 * 64 + 64)


def nbytes_of(tensor: LocalTensor) -> int:
    return ceil_div(tensor.GetSize() * bit_width(tensor.dtype), 8)


class Link:
    """One for each core, in `internal.core_state`."""

    is_open = False

    def open(self, pipe: TPipe, workspace: Pointer | None) -> None:
        self.is_open, self._workspace = True, workspace
        self._sent = pipe.AllocEventID(HardEvent.MTE3_S)
        set_event(HardEvent.MTE3_S, self._sent)
        # The room is used round and round. Operands that are still needed are stepped over.
        self._head = 0
        self._operands: dict[Hashable, range] = {}
        self._stepped_over: list[range] = []
        self._server_may_read = False

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            wait_event(HardEvent.MTE3_S, self._sent)
            internal.post(cce.PIPE_MTE3, None)

    def post(self, request: Request) -> None:
        """A request is written in UB and leaves through MTE3, after all that is queued there."""
        wait_event(HardEvent.MTE3_S, self._sent)
        internal.spend("matmul_request")
        exchange(HardEvent.S_MTE3)
        cce.pipe_barrier(cce.PIPE_MTE3)
        internal.post(cce.PIPE_MTE3, request)
        set_event(HardEvent.MTE3_S, self._sent)

    def send(self, tensor: LocalTensor, operand: Hashable = None) -> Pointer:
        """Copy a tensor to GM for the server. It stays there while it is `operand`."""
        nbytes = nbytes_of(tensor)
        at = self.room(nbytes, operand, for_input=True)
        exchange(HardEvent.V_MTE3)
        with internal.trusted_code():
            blocks = ceil_div(nbytes, BLOCK_BYTES)
            cce.copy_ubuf_to_gm(at, tensor.GetPhyAddr().cast(U8), 0, 1, blocks, 0, 0)
        return at.cast(tensor.dtype)

    def finish_with(self, operand: Hashable) -> None:
        self._operands.pop(operand, None)

    def room(self, nbytes: int, operand: Hashable = None, for_input: bool = False) -> Pointer:
        """Bytes of GM for data on its way between UB and the cube core."""
        self.finish_with(operand)
        nbytes, size = round_up(nbytes, BLOCK_BYTES), internal.chip().ub_bytes
        if self._next_fit(nbytes) + nbytes > size:
            self._start_again()
        start = self._next_fit(nbytes)
        if start + nbytes > size:
            message = f"the Matmul's tensors in UB need more than its {size} bytes of workspace"
            raise Fault("buffer-overflow", message, "pass smaller tensors, or keep some in GM")
        self._head = start + nbytes
        self._server_may_read |= for_input
        if operand is not None:
            self._operands[operand] = range(start, self._head)
        client = (2 * cce.get_block_idx() + cce.get_subblockid()) % _CLIENTS
        return self._system_workspace() + (_QUEUES_BYTES + client * size + start)

    def _next_fit(self, nbytes: int) -> int:
        start = self._head
        for taken in self._stepped_over:
            if start < taken.stop and taken.start < start + nbytes:
                start = taken.stop
        return start

    def _start_again(self) -> None:
        """Wait until both cores have read what the room holds."""
        exchange(HardEvent.MTE2_S)
        if self._server_may_read:
            self.post(lambda desk: desk.acknowledge())
            internal.receive(
                [0], "the Matmul server to free its workspace", "call End after Iterate"
            )
        self._head, self._server_may_read = 0, bool(self._operands)
        self._stepped_over = sorted(self._operands.values(), key=lambda taken: taken.start)

    def _system_workspace(self) -> Pointer:
        if not self._workspace:
            raise Fault(
                "out-of-bounds",
                "a Matmul's tensors in UB pass through the system workspace, but it has none",
                "give REGIST_MATMUL_OBJ a workspace of `GetLibApiWorkSpaceSize()` bytes",
            )
        return self._workspace.cast(U8)


def is_relayed(dst: Pointer) -> bool:
    """Whether a copy to `dst` is one that the server makes, since a vector core cannot write L1."""
    return dst.space is L1 and internal.core_state(Link).is_open


def relay_to_l1(src: Tensor, copy: Callable[[Pointer], None]) -> None:
    """Have the server call `copy` with where `src` is in GM."""
    link = internal.core_state(Link)
    at = link.send(src) if isinstance(src, LocalTensor) else src.GetPhyAddr()

    def request(desk: "Desk") -> None:
        copy(at)
        exchange(HardEvent.MTE2_MTE1)

    link.post(request)
