"""Which rows of the timeline a finding is about."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ascendsim.diagnostics import Finding, Label
from ascendsim.memory.dtypes import Array
from ascendsim.report.page.unfinished import Unfinished, is_on
from ascendsim.report.rows import NONE, Rows
from ascendsim.report.run import PIPE_NAMES


class Links:
    def __init__(self, rows: Rows, extras: Sequence[Unfinished], numbers: Array) -> None:
        """`numbers` are the page's, for the `rows` and then the `extras`."""
        self._rows, self._extras, self._numbers = rows, extras, numbers
        self._paths = [site.path() for site in rows.run.sites]

    def rows_of(self, finding: Finding) -> list[int]:
        """The page's number for each label and then each related one, or NONE."""
        found = [self._row_of(label, finding) for label in finding.labels]
        ran = [row for row in found if NONE < row < self._rows.count]
        for label in finding.related:
            found.append(self._never_ran(label) if finding.fatal else self._beside(label, ran))
        return [int(self._numbers[row]) for row in found]

    def _row_of(self, label: Label, finding: Finding) -> int:
        if finding.fatal:
            row = self._never_ran(label)
            if row != NONE or finding.code == "deadlock":  # what did run is an earlier iteration
                return row
        rows, found, time = self._rows, self._from_line(label), label.time or 0
        found = _preferring(found, rows.works[found])
        # A label has the cycle at which its instruction starts, or else that of its call.
        for fitting in (found[rows.start[found] == time], found[rows.issued[found] >= time]):
            if len(fitting):
                return int(fitting[rows.issued[fitting].argmin()])
        return int(found[rows.issued[found].argmax()]) if len(found) else NONE

    def _never_ran(self, label: Label) -> int:
        blocks, path = self._rows.run.blocks, label.location.path()
        fitting = [
            (extra.pipe != label.pipe, at)
            for at, extra in enumerate(self._extras)
            if extra.location.path()[: len(path)] == path and is_on(label, blocks[extra.block])
        ]
        return self._rows.count + min(fitting)[1] if fitting else NONE

    def _beside(self, label: Label, accesses: Sequence[int]) -> int:
        """A misplaced flag's execution in the iteration of the access that it should guard."""
        rows, found = self._rows, self._from_line(label)
        if not accesses or not len(found):
            return NONE
        track = rows.track_start[found[0]]
        access = next((row for row in accesses if rows.track_start[row] == track), accesses[0])
        later = rows.issued[found] - rows.issued[access]
        if label.text.endswith(("too early", "too late")):
            is_in_place = (later > 0) == label.text.endswith("late")
            found, later = _preferring(found, is_in_place), _preferring(later, is_in_place)
        return int(found[np.abs(later).argmin()])

    def _from_line(self, label: Label) -> Array:
        """The rows that a label's line issued on its core, and on its pipe if there are any."""
        rows, path = self._rows, label.location.path()
        order, bounds = self._by_site
        sites = [at for at, each in enumerate(self._paths) if each[: len(path)] == path]
        sites = sites or [at for at, each in enumerate(rows.run.sites) if each == label.location]
        found = np.concatenate([order[:0], *(order[bounds[at] : bounds[at + 1]] for at in sites)])
        on_core = np.array([is_on(label, block) for block in rows.run.blocks])
        found = found[on_core[rows.block[found]]]
        pipe = PIPE_NAMES.index(label.pipe) if label.pipe in PIPE_NAMES else len(PIPE_NAMES)
        return _preferring(found, rows.pipe[found] == pipe)

    @cached_property
    def _by_site(self) -> tuple[Array, Array]:
        order = np.argsort(self._rows.site, kind="stable")
        return order, np.searchsorted(self._rows.site[order], range(len(self._paths) + 1))


def _preferring(values: Array, better: Array) -> Array:
    return values[better] if better.any() else values
