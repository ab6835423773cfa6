"""Refits the fitted constants, to all their cases or with one family of cases left out.

Each constant is fitted alone, to the figures that A2.toml names for it, so that it cannot make up
for another mechanism. The simulator is linearised around the present value, so two runs of those
cases serve every fit. Predictions are then real runs with the refitted values.
"""

import re
import tomllib
from fnmatch import fnmatch
from functools import cache
from math import ceil, log
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ascendsim import Chip, chips
from ascendsim.calibration.constants import constant, with_constant

from .cases import CASES

FOLDER, BASE = Path(chips.__file__).parent, "A2"

_CITATION = re.compile(r"cases(?: \((?P<figure>.+)\))?: (?P<names>.+)")
_NUDGE = 0.1


class Constant(NamedTuple):
    key: str
    value: float
    basis: str
    figures: tuple[tuple[str, str], ...]  # the case and the figure of each that it is taken from

    @property
    def cases(self):
        return {case for case, _ in self.figures}


def constants(name=BASE):
    """Each number of a preset's own file that has a basis of its own."""
    return list(_walk(tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8")), ""))


def _walk(table, prefix):
    for key, entry in table.items():
        if isinstance(entry, dict) and "value" in entry:
            figures = tuple(_cited(entry.get("source", "")))
            yield Constant(prefix + key, entry["value"], entry["basis"], figures)
        elif isinstance(entry, dict):
            yield from _walk(entry, f"{prefix}{key}.")


def _cited(source):
    citation = _CITATION.fullmatch(source)
    for pattern in citation["names"].split(", ") if citation else ():
        matches = [case for case in CASES if fnmatch(case.name, pattern)]
        if not matches:
            raise ValueError(f"a chip file cites {pattern}, which is no case")
        for case in matches:
            yield (
                case.name,
                citation["figure"] if citation["figure"] in case.measured else case.time,
            )


class Fit:
    def __init__(self, cases, all_constants):
        self._cases = {case.name: case for case in cases}
        self._cited = [each for each in all_constants if each.figures]
        self.fitted = [each for each in self._cited if each.basis == "fitted"]
        self._log_errors = cache(self._log_errors)

    def anchored_by(self, case):
        """The constants that were taken from `case`, and that no other family could give."""
        return [
            each.key
            for each in self._cited
            if case.name in each.cases
            and (each.basis != "fitted" or not self._figures(each, case.family))
        ]

    def values(self, without=None):
        """The fitted constants, with the family `without` left out."""
        return {
            each: self._refitted(each, figures)
            for each in self.fitted
            if (figures := self._figures(each, without))
        }

    def _figures(self, each, without):
        return [pair for pair in each.figures if self._cases[pair[0]].family != without]

    def _refitted(self, each, figures):
        nudged = each.value * (1 + _NUDGE)
        nudged = ceil(nudged) if isinstance(each.value, int) else nudged
        before, after = (
            np.array([self._log_errors(case, *changes)[figure] for case, figure in figures])
            for changes in ((), [(each, nudged)])
        )
        slopes = (after - before) / (nudged - each.value)
        if not slopes.any():
            raise ValueError(f"{each.key} has no effect on the figures that it is fitted to")
        return max(each.value - float(slopes @ before / (slopes @ slopes)), 0)

    def _log_errors(self, name, *changes):
        case = self._cases[name]
        predicted = case.predict(chip_with(case.chip, dict(changes)))
        return {figure: log(predicted[figure] / value) for figure, value in case.measured.items()}


def chip_with(preset, values):
    """The preset with these constants changed. What its own file assumes changes in proportion."""
    chip = Chip.load(preset)
    known = {each.key for each in constants(preset) if each.basis != "assumed"}
    for each, value in values.items():
        if each.key not in known:
            old = constant(chip, each.key)
            new = min(max(old.value * value / each.value, old.low), old.high)
            chip = with_constant(chip, each.key, round(new) if old.whole else new)
    return chip
