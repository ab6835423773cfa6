"""Synchronisation between cores: hardware flags, and polling through GM."""

from typing import SupportsIndex

from ascendsim import cce
from ascendsim.ascendc._scalar.system import GetBlockIdx
from ascendsim.ascendc._sync.events import HardEvent, exchange
from ascendsim.ascendc._tensors.tensors import GlobalTensor, LocalTensor, pointer_of
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.prototypes import cpp

__all__ = [
    "CrossCoreSetFlag",
    "CrossCoreWaitFlag",
    "IBSet",
    "IBWait",
    "NotifyEvent",
    "SyncAll",
    "WaitEvent",
]

_AIC_BARRIER, _AIV_TO_AIC, _AIC_TO_AIV, _AIV_BARRIER = 11, 12, 13, 14
SLOT_WORDS = 8  # one block of int32
WORKSPACES = "GlobalTensor<int32_t> gmWorkspace, LocalTensor<int32_t> ubWorkspace"


@cpp("<uint8_t modeId, pipe_t pipe>(uint16_t flagId)")
@internal.api(mode="modeId", id="flagId")
def CrossCoreSetFlag(modeId: SupportsIndex, pipe: SupportsIndex, flagId: SupportsIndex) -> None:
    """Set flag `flagId` once `pipe`'s earlier work is done.

    Mode 0 joins all cores of this kind, 1 the two AIVs of a block, 2 an AIC and its AIVs. In
    mode 2 the AIC's set reaches each AIV, and the AIC gets one count when both AIVs have set, so
    an AIV without work must still set. A flag holds 15 counts.

    Pipe: `pipe`.
    """
    mode = min(internal.integer("CrossCoreSetFlag", "modeId", modeId), 3)
    cce.ffts_cross_core_sync(
        pipe, 1 | mode << 4 | internal.field("CrossCoreSetFlag", "flagId", flagId, 4) << 8
    )


@cpp("<uint8_t modeId = 0, pipe_t pipe = PIPE_S>(uint16_t flagId)")
@internal.api(id="flagId")
def CrossCoreWaitFlag(flagId: SupportsIndex, *, modeId: int = 0, pipe: int = 0) -> None:
    """Hold the scalar unit until flag `flagId` has a count. A2 ignores `modeId` and `pipe`.

    Pipe: S.
    """
    cce.wait_flag_dev(flagId)


@cpp("<pipe_t pipe>(uint16_t flagId)")
@internal.api()
def NotifyEvent(pipe: SupportsIndex, flagId: SupportsIndex) -> None:
    """`CrossCoreSetFlag` in mode 2: between a cube core and its vector cores.

    Pipe: `pipe`.
    """
    CrossCoreSetFlag(2, pipe, flagId)


@cpp("<pipe_t pipe = PIPE_S>(uint16_t flagId)")
@internal.api()
def WaitEvent(flagId: SupportsIndex, *, pipe: int = 0) -> None:
    """The older name of `CrossCoreWaitFlag`.

    Pipe: S.
    """
    cce.wait_flag_dev(flagId)


@cpp(f"<bool isAIVOnly = true>([{WORKSPACES}, int32_t usedCores = 0])")
@internal.api(gm="gmWorkspace", ub="ubWorkspace")
def SyncAll(
    gmWorkspace: GlobalTensor | None = None,
    ubWorkspace: LocalTensor | None = None,
    usedCores: SupportsIndex = 0,
    *,
    isAIVOnly: bool = True,
) -> None:
    """A barrier over all vector cores, or with `isAIVOnly=False` over cube cores too.

    Without arguments it uses cross-core flags 11 to 14, and needs a MIX kernel type; cube cores
    that make the default call meet each other. With workspaces of 32 B a core, zeroed in GM, the
    vector cores poll each other instead.

    Pipe: S.
    """
    if gmWorkspace is not None or ubWorkspace is not None:
        if cce.ASCEND_IS_AIV:
            _poll_all(gmWorkspace, ubWorkspace, usedCores, isAIVOnly)
        return
    cce.pipe_barrier(cce.PIPE_ALL)
    if isAIVOnly:
        CrossCoreSetFlag(0, cce.PIPE_MTE3, _AIV_BARRIER)
        CrossCoreWaitFlag(_AIV_BARRIER)
    elif cce.ASCEND_IS_AIV:
        # With no cube core to answer, the set goes nowhere and the wait hangs.
        if internal.kernel_type() != "MIX_AIV_1_0":
            CrossCoreSetFlag(2, cce.PIPE_MTE3, _AIV_TO_AIC)
        CrossCoreWaitFlag(_AIC_TO_AIV)
    else:
        CrossCoreWaitFlag(_AIV_TO_AIC)
        CrossCoreSetFlag(0, cce.PIPE_FIX, _AIC_BARRIER)
        CrossCoreWaitFlag(_AIC_BARRIER)
        CrossCoreSetFlag(2, cce.PIPE_MTE3, _AIC_TO_AIV)


def workspaces(call: str, gm: object, ub: object) -> tuple[Pointer, Pointer]:
    slots, local = pointer_of(call, "gmWorkspace", gm), pointer_of(call, "ubWorkspace", ub)
    return slots.cast(cce.int32_t), local.cast(cce.int32_t)


def read_slots(local: Pointer, slots: Pointer, count: int) -> None:
    cce.copy_gm_to_ubuf(local, slots, 0, 1, count, 0, 0)
    exchange(HardEvent.MTE2_S)


def _write_slot(slot: Pointer, local: Pointer, value: object) -> None:
    local[0] = value
    exchange(HardEvent.S_MTE3)
    cce.copy_ubuf_to_gm(slot, local, 0, 1, 1, 0, 0)
    cce.pipe_barrier(cce.PIPE_ALL)


def _poll_all(gm: object, ub: object, used: SupportsIndex, aiv_only: bool) -> None:
    """Each core counts up its slot, and reads all slots once every core has."""
    slots, local = workspaces("SyncAll", gm, ub)
    everyone = cce.get_block_num() * (1 if aiv_only else cce.get_subblockdim())
    cores = internal.integer("SyncAll", "usedCores", used) or everyone
    own = slots + SLOT_WORDS * (cce.get_block_idx() if aiv_only else GetBlockIdx())
    cce.pipe_barrier(cce.PIPE_ALL)
    use = internal.use_slots("SyncAll", slots, cores, is_barrier=True)
    with internal.trusted_code():
        read_slots(local, own, 1)
        _write_slot(own, local, local[0] + 1)
        internal.meet((slots.address, _sharing_slots(aiv_only)), cores, "SyncAll")
        read_slots(local, slots, cores)
        cce.pipe_barrier(cce.PIPE_ALL)
    use.end()


def _sharing_slots(aiv_only: bool) -> int:
    """The default form indexes by block, so in a 1:2 kernel it joins only like-numbered AIVs."""
    return cce.get_subblockid() if aiv_only else 0


def _mailbox(
    call: str, gm: object, ub: object, block: SupportsIndex, event: SupportsIndex, aiv_only: bool
) -> tuple[Pointer, Pointer]:
    slots, local = workspaces(call, gm, ub)
    blocks = cce.get_block_num() * (1 if aiv_only else 2)
    index = blocks * internal.integer(call, "eventID", event) + internal.integer(
        call, "blockIdx", block
    )
    return slots + SLOT_WORDS * index, local


def _exchange_mail(call: str, slot: Pointer, local: Pointer, value: int) -> None:
    cce.pipe_barrier(cce.PIPE_ALL)
    internal.use_slots(call, slot)
    with internal.trusted_code(), internal.mailbox(slot.address, bool(value), call):
        read_slots(local, slot, 1)
        local[0]  # the last poll
        _write_slot(slot, local, value)


@cpp(f"<bool isAIVOnly = true>({WORKSPACES}, int32_t blockIdx, int32_t eventID)")
@internal.api("aiv")
def IBSet(
    gmWorkspace: GlobalTensor,
    ubWorkspace: LocalTensor,
    blockIdx: SupportsIndex,
    eventID: SupportsIndex,
    *,
    isAIVOnly: bool = True,
) -> None:
    """Fill the GM mailbox (`blockIdx`, `eventID`), first waiting until it is empty.

    Pipe: S.
    """
    mailbox = _mailbox("IBSet", gmWorkspace, ubWorkspace, blockIdx, eventID, isAIVOnly)
    _exchange_mail("IBSet", *mailbox, 1)


@cpp(f"<bool isAIVOnly = true>({WORKSPACES}, int32_t blockIdx, int32_t eventID)")
@internal.api("aiv")
def IBWait(
    gmWorkspace: GlobalTensor,
    ubWorkspace: LocalTensor,
    blockIdx: SupportsIndex,
    eventID: SupportsIndex,
    *,
    isAIVOnly: bool = True,
) -> None:
    """Wait until the GM mailbox (`blockIdx`, `eventID`) is full, and empty it.

    Pipe: S.
    """
    mailbox = _mailbox("IBWait", gmWorkspace, ubWorkspace, blockIdx, eventID, isAIVOnly)
    _exchange_mail("IBWait", *mailbox, 0)
