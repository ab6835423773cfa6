"""`ascendsim.compare`."""

import math
from collections import Counter
from typing import Any

import attrs

from ascendsim.comparison.change import Change
from ascendsim.comparison.device import device_errors
from ascendsim.comparison.launches import LaunchChange, PipeChange, launch_changes
from ascendsim.comparison.lines import LineChange
from ascendsim.comparison.outline import Outline, outline
from ascendsim.comparison.page import fragment, page
from ascendsim.comparison.reading import Side, path_of, profile_of, runs_of
from ascendsim.comparison.text import as_text
from ascendsim.report.files import Destination, replacing
from ascendsim.report.plain import plain

_SCHEMA_VERSION = 1
_RESULTS = ("before", "after")


def compare(before: Side, after: Side) -> "Comparison":
    """Find which lines and pipes got faster or slower.

    Each side is a `Result`, a list of them, or the path of what `ascendsim run --json` printed.
    One may instead be msprof's folder or CSV file; the changes are then the simulator's errors.
    """
    old, new = profile_of(before), profile_of(after)
    if old and new:
        raise ValueError("both sides are profiles; one must be a result, as `run --json` prints it")
    if new:
        before, after, old = after, before, new
    names = (str(path_of(before) or "before"), str(path_of(after) or "after"))
    if old:
        return Comparison(device_errors(old, runs_of(after)), names, against_device=True)
    return Comparison(launch_changes(runs_of(before), runs_of(after)), names, against_device=False)


class Comparison:
    """What changed between two runs. `print` it for a summary."""

    def __init__(
        self, launches: list[LaunchChange], names: tuple[str, str], against_device: bool
    ) -> None:
        self._launches, self._names, self._against_device = launches, names, against_device

    @property
    def launches(self) -> list[LaunchChange]:
        return self._launches

    @property
    def pipes(self) -> list[PipeChange]:
        """Of every launch."""
        return [pipe for launch in self._launches for pipe in launch.pipes]

    @property
    def lines(self) -> list[LineChange]:
        """Of every launch, each with its largest change first."""
        return [line for launch in self._launches for line in launch.lines]

    @property
    def duration_us(self) -> Change:
        """Of all launches together, but for those that a device's profile lacks."""
        times = [each.duration_us for each in self._launches]
        times = [each for each in times if each.before or not self._against_device]
        return Change(sum(each.before for each in times), sum(each.after for each in times))

    def regressions(self, max_slowdown: float | None = None) -> list[str]:
        """Why CI should fail: faults, and slowdowns of over `max_slowdown` percent."""
        several = len(self._launches) > 1
        faults = (
            f"{launch.kernel}: " * several + fault
            for launch in self._launches
            for fault in launch.faults
        )
        slowdowns = [] if max_slowdown is None else self._slowdowns(max_slowdown)
        return [*dict.fromkeys(faults), *slowdowns]

    def _slowdowns(self, limit: float) -> list[str]:
        if self._against_device:
            raise ValueError("a limit on slowdown is for two simulated runs, not for a profile")
        if isinstance(limit, bool) or not 0 <= limit < math.inf:
            raise ValueError(f"the limit on slowdown is a percentage from 0 up, got {limit!r}")
        if any(each.is_cut_short for each in self._launches):
            return []
        judged = {"the whole run": self.duration_us}  # if kernels were fused, split or added
        if all(each.before and each.after for each in self._launches):
            counts = Counter(each.kernel for each in self._launches)
            judged = {
                each.kernel + f" (launch {number})" * (counts[each.kernel] > 1): each.time
                for number, each in enumerate(self._launches, 1)
            }
        return [
            f"{name} is {time.percent:,.2f}% slower, beyond the limit of {limit:g}%"
            for name, time in judged.items()
            if time.percent > limit
        ]

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON, without the two results themselves."""
        bare = (attrs.evolve(each, before=None, after=None) for each in self._launches)
        return {
            "schema_version": _SCHEMA_VERSION,
            "against_device": self._against_device,
            "duration_us": plain(self.duration_us),
            "launches": [
                {name: value for name, value in plain(each).items() if name not in _RESULTS}
                for each in bare
            ],
        }

    def write_html(self, path: Destination) -> None:
        """Write every line's change as one page that works offline."""
        with replacing(path) as file:
            file.write(page(self._outline()))

    def _outline(self) -> Outline:
        return outline(self._launches, self.duration_us, self._names, self._against_device)

    def __str__(self) -> str:
        return as_text(self._outline())

    def _repr_html_(self) -> str:
        return fragment(self._outline())

    def __repr__(self) -> str:
        time = self.duration_us
        return f"<Comparison: {time.before:.2f} us, then {time.after:.2f} us>"
