"""The records of which an analysis consists."""

from attrs import frozen

from ascendsim.diagnostics import Location


@frozen
class Stall:
    """Cycles lost to one cause, summed over cores.

    `cause` is "flag" (`detail` such as "MTE2_V"), "barrier", "full queue" (of the pipe `detail`),
    "cross-core" (`detail` is the flag, or "software"), "unit flag", "bank conflict" or
    "shared bandwidth". The last two, and barriers on pipes other than S, lie within busy time.
    """

    cause: str
    detail: str
    cycles: int
    share: float


@frozen
class PipeUse:
    """One pipe of one kind of core. Shares are of `cores` times the run's cycles."""

    kind: str
    pipe: str
    cores: int
    busy: int
    utilisation: float
    stalls: tuple[Stall, ...]  # largest first


@frozen
class LineCost:
    """One source line, summed over cores. `critical` counts its cycles on the critical path."""

    location: Location
    pipes: tuple[str, ...]
    instructions: int
    busy: int
    waiting: int
    critical: int


@frozen
class PathShare:
    """The part of the critical path that one line spends on one thing.

    `cause` is "work", "issue", "sync", "cross core", "full queue" or "setup".
    """

    location: Location
    pipe: str
    name: str
    cause: str
    cycles: int


@frozen
class Bandwidth:
    """Traffic at one level, "L2" (all that the cores move) or "HBM", against the chip's peak."""

    level: str
    nbytes: int
    gb_per_s: float
    peak_gb_per_s: float

    @property
    def share(self) -> float:
        return self.gb_per_s / self.peak_gb_per_s


@frozen
class Compute:
    """The arithmetic of V or M, against the peak of the cores in use for these element types."""

    pipe: str
    operations: int
    gflop_per_s: float
    peak_gflop_per_s: float

    @property
    def share(self) -> float:
        return self.gflop_per_s / self.peak_gflop_per_s


@frozen
class MemoryUse:
    """`peak` is the end of the highest byte that any core declared or touched."""

    space: str
    peak: int
    capacity: int


@frozen
class Balance:
    """When the cores of one kind finish."""

    kind: str
    cores: int
    slowest: str
    slowest_cycles: int
    mean_cycles: float

    @property
    def imbalance(self) -> float:
        """The slowest core's time over the mean: 1 is even."""
        return self.slowest_cycles / self.mean_cycles if self.mean_cycles else 1.0
