"""Vector cores that take turns through counters in GM: in block order, or group after group."""

from collections import Counter
from enum import IntEnum
from typing import SupportsIndex

from ascendsim import cce
from ascendsim.ascendc._scalar.system import GetBlockIdx
from ascendsim.ascendc._sync.cross_core import SLOT_WORDS, WORKSPACES, read_slots, workspaces
from ascendsim.ascendc._sync.events import HardEvent, exchange
from ascendsim.ascendc._tensors.tensors import GlobalTensor, LocalTensor
from ascendsim.ascendc._tensors.typed import member_of
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import begin_count, end_count
from ascendsim.diagnostics import Fault
from ascendsim.memory.spaces import GM
from ascendsim.memory.units import BLOCK_BYTES
from ascendsim.prototypes import cpp, cpp_enum

__all__ = [
    "GroupBarrier",
    "InitDetermineComputeWorkspace",
    "NotifyNextBlock",
    "PipeMode",
    "WaitPreBlock",
]

# A GroupBarrier has a line of GM for each member, which holds its two counters.
_LINE_BYTES = 512
_DEPARTURES_AT = 64
_MAX_MEMBERS = 50


class _Turns(Counter[int]):
    """How many turns this core has had, by the address of the workspace."""


@cpp(f"({WORKSPACES})")
@internal.api("aiv")
def InitDetermineComputeWorkspace(gmWorkspace: GlobalTensor, ubWorkspace: LocalTensor) -> None:
    """Prepare for `WaitPreBlock` and `NotifyNextBlock`: 32 B a block in GM, and 32 B more in UB.

    Pipe: S. Types: int32_t.
    """
    slots, local = workspaces("InitDetermineComputeWorkspace", gmWorkspace, ubWorkspace)
    blocks = cce.get_block_num()
    cce.pipe_barrier(cce.PIPE_ALL)
    if GetBlockIdx() == 0:
        _store_slots(slots, local, blocks, 0)
    local[SLOT_WORDS * blocks] = 1
    cce.pipe_barrier(cce.PIPE_ALL)
    internal.core_state(_Turns).setdefault(slots.address, 0)


@cpp(f"({WORKSPACES})")
@internal.api("aiv")
def WaitPreBlock(gmWorkspace: GlobalTensor, ubWorkspace: LocalTensor) -> None:
    """Wait for this block's turn. Turns go round the blocks in order, starting with block 0.

    Pipe: S. Types: int32_t.
    """
    call = "WaitPreBlock"
    slots, local = workspaces(call, gmWorkspace, ubWorkspace)
    blocks, block = cce.get_block_num(), GetBlockIdx()
    before, turns = (block - 1) % blocks, _turns_so_far(call, slots) + (block > 0)
    cce.pipe_barrier(cce.PIPE_ALL)
    awaited = f"block {before} to call NotifyNextBlock"
    internal.await_count((slots.address, before), turns, call, awaited)
    with internal.trusted_code():
        read_slots(local, slots, blocks)
    cce.pipe_barrier(cce.PIPE_ALL)


@cpp(f"({WORKSPACES})")
@internal.api("aiv")
def NotifyNextBlock(gmWorkspace: GlobalTensor, ubWorkspace: LocalTensor) -> None:
    """End this block's turn, once all its earlier work has finished.

    Pipe: S. Types: int32_t.
    """
    call = "NotifyNextBlock"
    slots, local = workspaces(call, gmWorkspace, ubWorkspace)
    blocks, block = cce.get_block_num(), GetBlockIdx()
    turns = internal.core_state(_Turns)[slots.address] = _turns_so_far(call, slots) + 1
    cce.pipe_barrier(cce.PIPE_ALL)
    if block == blocks - 1:
        _store_slots(slots, local, blocks, 0)
    else:
        _store_slots(slots + SLOT_WORDS * block, local + SLOT_WORDS * block, 1, turns)
    local[SLOT_WORDS * blocks] = turns + 1
    cce.pipe_barrier(cce.PIPE_ALL)
    internal.count_up((slots.address, block))


def _turns_so_far(call: str, slots: Pointer) -> int:
    turns = internal.core_state(_Turns)
    if slots.address not in turns:
        message = f"{call} is given a workspace that this core has not prepared"
        raise Fault("illegal-instruction", message, "call InitDetermineComputeWorkspace first")
    return turns[slots.address]


def _store_slots(slots: Pointer, local: Pointer, count: int, value: int) -> None:
    begin_count("NotifyNextBlock", SLOT_WORDS * count)
    cce.vector_dup(local, value, 1, 1, 0, 8, 0)
    end_count()
    exchange(HardEvent.V_MTE3)
    with internal.trusted_code():
        cce.copy_ubuf_to_gm(slots, local, 0, 1, count, 0, 0)


@cpp_enum(base="uint8_t")
class PipeMode(IntEnum):
    """Which unit writes a message to GM."""

    SCALAR_MODE = 0
    MTE3_MODE = 1


class GroupBarrier:
    """Holds `waitSize` vector cores until `arriveSize` others have arrived, round after round.

    It takes the last 1600 B of UB, and 512 B of zeroed GM for each core of the larger group.
    """

    @internal.api()
    def __init__(
        self,
        pipeMode: PipeMode | int,
        groupWorkspace: Pointer,
        arriveSize: SupportsIndex,
        waitSize: SupportsIndex,
    ) -> None:
        call = "GroupBarrier"
        if member_of(PipeMode, call, "pipeMode", pipeMode) is not PipeMode.MTE3_MODE:
            raise Fault("illegal-instruction", f"{call} has no SCALAR_MODE", "use MTE3_MODE")
        if not isinstance(groupWorkspace, Pointer) or groupWorkspace.space is not GM:
            raise TypeError(f"`groupWorkspace` of {call} must point to GM, got {groupWorkspace!r}")
        self._arrivals = groupWorkspace.cast(cce.uint8_t)
        self._departures = self._arrivals + _DEPARTURES_AT
        self._arrivers = _within(call, "arriveSize", arriveSize, range(1, _MAX_MEMBERS + 1))
        self._waiters = _within(call, "waitSize", waitSize, range(1, _MAX_MEMBERS + 1))
        self._rounds, self._has_arrived = 0, False
        self._ones = cce.ubuf(internal.chip().ub_bytes - _MAX_MEMBERS * BLOCK_BYTES, cce.int32_t)
        if cce.ASCEND_IS_AIV:
            for member in range(_MAX_MEMBERS):
                self._ones[SLOT_WORDS * member] = 1

    @cpp("(uint32_t arriveIndex)")
    @internal.api("aiv")
    def Arrive(self, arriveIndex: SupportsIndex) -> None:
        """Arrive, behind this core's earlier stores, once the previous round's waiters have left.

        Pipe: S, MTE3.
        """
        line = _within("Arrive", "arriveIndex", arriveIndex, range(self._arrivers))
        if self._rounds:
            self._poll("Arrive", self._departures, line, self._rounds * self._waiters, "Wait")
        self._count_up(self._arrivals)
        self._rounds, self._has_arrived = self._rounds + 1, True

    @cpp("(uint32_t waitIndex)")
    @internal.api("aiv")
    def Wait(self, waitIndex: SupportsIndex) -> None:
        """Hold the scalar unit until every core of the arriving group has arrived.

        Pipe: S, MTE3.
        """
        line = _within("Wait", "waitIndex", waitIndex, range(self._waiters))
        self._rounds, self._has_arrived = self._rounds + (not self._has_arrived), False
        self._poll("Wait", self._arrivals, line, self._rounds * self._arrivers, "Arrive")
        self._count_up(self._departures)

    @cpp("() -> uint64_t")
    def GetWorkspaceLen(self) -> int:
        """The bytes of GM that the barrier uses."""
        return _LINE_BYTES * max(self._arrivers, self._waiters)

    def _poll(self, call: str, counters: Pointer, line: int, count: int, others: str) -> None:
        internal.use_slots(
            "GroupBarrier", counters, max(self._arrivers, self._waiters), _LINE_BYTES
        )
        internal.await_count(counters.address, count, call, f"call number {count} of {others}")
        with internal.trusted_code(), internal.uncached():
            (counters + _LINE_BYTES * line).cast(cce.int32_t)[0]  # the last poll

    def _count_up(self, counters: Pointer) -> None:
        """Add one to the counter in every member's line."""
        lines, words = max(self._arrivers, self._waiters), counters.cast(cce.int32_t)
        internal.use_slots("GroupBarrier", counters, lines, _LINE_BYTES)
        exchange(HardEvent.S_MTE3)
        cce.set_atomic_add()
        cce.set_atomic_s32()
        with internal.trusted_code():
            cce.copy_ubuf_to_gm_align_b32(words, self._ones, 0, lines, 4, 0, 0, 0, _LINE_BYTES - 4)
        cce.set_atomic_none()
        # The others go on when the store lands, and only the scalar unit can tell them so.
        exchange(HardEvent.MTE3_S)
        internal.count_up(counters.address)


def _within(call: str, name: str, value: SupportsIndex, legal: range) -> int:
    number = internal.integer(call, name, value)
    if number not in legal:
        message = f"`{name}` of {call} is {number}, but must be from {legal[0]} to {legal[-1]}"
        raise Fault("illegal-instruction", message)
    return number
