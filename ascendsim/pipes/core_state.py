"""What is known of one core, and still matters to a finding once its block has ended."""

from functools import partial
from typing import Any

import numpy as np

from ascendsim.chips import Chip
from ascendsim.diagnostics import Location, QueueRole
from ascendsim.isa.pipe import S
from ascendsim.memory.address import Buffer
from ascendsim.memory.dtypes import Array
from ascendsim.memory.poison import poisoned
from ascendsim.memory.spaces import REG, Space
from ascendsim.memory.storage import LazyPlanes
from ascendsim.pipes.actor import Actor
from ascendsim.pipes.call_log import CallLog
from ascendsim.pipes.clocks import (
    COMPONENT,
    EPOCH,
    SCALAR_GM,
    Clock,
    Knowledge,
    advance,
    join,
    merge,
)
from ascendsim.pipes.flags import Flag
from ascendsim.pipes.journal import Journal
from ascendsim.pipes.launch import Launch
from ascendsim.pipes.notes import Notes

_RANKS_PER_CORE = 16


class CoreState(Actor):
    """One block on one core: who it is, its memories, its past, and what it knows has finished."""

    launch: Launch
    kind: str
    index: int
    name: str
    title: str
    block_index: int
    sub_block: int
    planes: LazyPlanes

    clock: Clock  # what has finished before anything issued from now on starts
    snapshots: list[Knowledge]
    local_accesses: int  # by the scalar unit
    gm_accesses: int
    # Of what it has issued: instructions for V, and all that a polling loop has no need of.
    vector_issues: int
    work: int

    notes: Notes
    journal: Journal
    flags: dict[tuple[Any, Any, Any], Flag]
    api_calls: CallLog
    queue_roles: dict[Buffer | None, QueueRole]
    skipped_calls: dict[Location, str]  # those for a kind of core that the kernel does not have
    has_auto_sync: bool
    is_server: bool  # a cube core that runs only what its vector cores ask
    returned: bool  # from the kernel

    def __init__(self, launch: Launch, kind: str, index: int, name: str) -> None:
        super().__init__(launch.scheduler, index * _RANKS_PER_CORE)
        self.launch = launch
        self.kind, self.index, self.name = kind, index, name
        self.block_index, self.sub_block = launch.place(index)
        self.title = launch.title_of(index)
        self.planes = LazyPlanes(partial(_fresh_memory, launch.chip))

        self.clock = self.local_accesses = self.gm_accesses = 0
        self.vector_issues = self.work = 0
        self.snapshots = [{}]

        cores = len(launch.indices("aic")) + len(launch.indices("aiv"))
        self.notes = Notes(launch.tracks_order, min(cores, launch.chip.aiv_count))
        self.journal = Journal(self.notes)
        self.flags = {}
        self.api_calls = CallLog()
        self.queue_roles, self.skipped_calls = {}, {}
        self.has_auto_sync = launch.auto_sync and kind == "aiv"
        self.is_server = self.returned = False

    def note_gm_access(self) -> int:
        """Count an access by the scalar unit, and give its stamp."""
        self.gm_accesses += 1
        self.clock = advance(self.clock, SCALAR_GM, self.gm_accesses)
        return self.gm_accesses

    def finished_clock(self) -> Clock:
        """What has finished once the scalar unit's own accesses have."""
        return advance(self.clock, COMPONENT[S], self.local_accesses)

    def knowledge(self, clock: Clock) -> Knowledge:
        """All that one of this core's clocks implies, in the form that other cores take."""
        if not self.launch.tracks_order:
            return {}
        return {**self.snapshots[clock >> EPOCH], self.index: clock}

    def learn(self, knowledge: Knowledge) -> None:
        self.snapshots.append(merge(self.snapshots[-1], knowledge))
        clock = join(self.clock, knowledge.get(self.index, 0))
        self.clock = advance(clock, EPOCH, len(self.snapshots) - 1)


def _fresh_memory(chip: Chip, space: Space) -> Array:
    size = chip.capacity(space)
    return np.zeros(size, np.uint8) if space is REG else poisoned(size)
