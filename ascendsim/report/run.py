"""The plain data that a launch leaves behind. Every view is worked out from a `Run`."""

from enum import IntEnum
from typing import Any, NamedTuple

from attrs import field, frozen

from ascendsim.chips import Chip
from ascendsim.diagnostics import Finding, Location, listing
from ascendsim.diagnostics.findings import Severity
from ascendsim.isa.pipe import PIPES, QUEUED_PIPES_OF, S
from ascendsim.pipes.totals import CoreTotals, StuckWait

PIPE_NAMES = tuple(pipe.name for pipe in PIPES)
PIPES_OF = {kind: (S.name, *(p.name for p in queued)) for kind, queued in QUEUED_PIPES_OF.items()}
KIND_NAMES = {"aic": "cube core", "aiv": "vector core"}


class Role(IntEnum):
    """What an instruction is for."""

    WORK = 0
    SET = 1
    WAIT = 2
    BARRIER = 3
    SIGNAL = 4  # sets a cross-core flag
    RECEIVE = 5  # waits for one
    MEET = 6  # waits for another core in software


class Op(NamedTuple):
    """One distinct instruction. A set and its wait have the same `operands`."""

    name: str
    role: int
    operands: str = ""
    target: str = ""  # the name of the buffer that it writes, if that has one
    target_start: int = 0  # where that buffer starts, or else what it writes
    nbytes: int = 0
    bursts: int = 0


class Arithmetic(NamedTuple):
    """The operations that one pipe was given in one element type, over all cores."""

    pipe: str
    dtype: str
    operations: int
    peak_per_cycle: int  # of one core


class Traffic(NamedTuple):
    """Bytes between the cores and GM."""

    read: int
    written: int
    l2_hit: int
    hbm: int


class Extent(NamedTuple):
    """A buffer in a local memory. It has no name if the kernel gave only addresses."""

    space: str
    start: int
    stop: int
    name: str


class Tiling(NamedTuple):
    """What a kernel was told through GET_TILING_DATA. Arrays are lists, and structs dicts."""

    key: int
    fields: dict[str, Any]


@frozen
class Insertion:
    """Synchronisation that auto-sync put before a call: a barrier if both pipes are the same."""

    location: Location
    src: str
    dst: str
    count: int


class Findings(list[Finding]):
    """A list like any other, which IPython shows as text and Jupyter as a table."""

    def _repr_html_(self) -> str:
        from ascendsim.report.findings_html import findings_html

        return findings_html(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text("\n\n".join(listing(self)) or "[]")


@frozen(kw_only=True, eq=False)
class Run:
    kernel: str
    kernel_type: str
    block_dim: int
    start: str
    chip: Chip
    cycles: int
    duration_us: float
    findings: list[Finding] = field(converter=Findings)
    traced: bool
    blocks: list[CoreTotals]  # one for each block on each core
    ops: list[Op]
    sites: list[Location]
    sources: dict[str, dict[int, str]]  # the text around the sites, by file and line
    insertions: list[Insertion]
    arithmetic: list[Arithmetic]
    traffic: Traffic
    high_water: dict[str, int]
    buffers: list[Extent]
    tiling: Tiling | None = None
    stuck: tuple[StuckWait, ...] = ()  # if the run hangs, and is traced

    @property
    def stopped(self) -> bool:
        return any(finding.fatal for finding in self.findings)

    def findings_of(self, severity: Severity) -> list[Finding]:
        return Findings(finding for finding in self.findings if finding.severity == severity)

    def cores_of(self, kind: str) -> list[str]:
        """The names of the physical cores of one kind that ran a block."""
        return list(dict.fromkeys(block.name for block in self.blocks if block.kind == kind))

    def busiest(self) -> tuple[str, str, int]:
        """The core and pipe that are busy for longest, and for how long."""
        busy: dict[tuple[str, str], int] = {}
        for block in self.blocks:
            for pipe, cycles in block.busy.items():
                busy[block.name, pipe] = busy.get((block.name, pipe), 0) + cycles
        (core, pipe), cycles = max(busy.items(), key=lambda entry: entry[1])
        return core, pipe, cycles

    def microseconds(self, cycles: float) -> float:
        return cycles / self.chip.clock_mhz
