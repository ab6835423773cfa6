"""Which line to name for a site: its own, unless that is in a small helper with many callers."""

from collections import defaultdict
from typing import SupportsIndex

from ascendsim.diagnostics import Location
from ascendsim.report.run import Run

_HELPER_LINES = 3  # that make calls


class Blame:
    def __init__(self, run: Run) -> None:
        self._sites = run.sites
        self._lines: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        self._callers: defaultdict[tuple[str, str], set[Location | None]] = defaultdict(set)
        for site in run.sites:
            for at in (site, *site.callers()):
                self._lines[at.file, at.function].add(at.line)
                self._callers[at.file, at.function].add(at.caller)

    def line(self, site: SupportsIndex) -> Location:
        at = self._sites[site]
        while at.caller and self._is_helper((at.file, at.function)):
            at = at.caller
        return Location(at.file, at.line)

    def _is_helper(self, function: tuple[str, str]) -> bool:
        return len(self._callers[function]) > 1 and len(self._lines[function]) <= _HELPER_LINES
