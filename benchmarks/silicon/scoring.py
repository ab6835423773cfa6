"""Errors against silicon."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from .case import Case
from .community_cases import CASES as COMMUNITY_CASES

RANKING_MARGIN = 1.1
# Two families gather unrelated kernels of one source, and q_tiny_a is rebuilt just as q_tiny_b is.
_NOT_VARIANTS = ("micro", "tile", "q_tiny_a")


class Outcome(NamedTuple):
    case: Case
    predicted: dict[str, float]
    left_out: bool = True  # whether the constants owe nothing to the case's family

    def error(self, figure=None):
        figure = figure or self.case.time
        return percent_error(self.predicted[figure], self.case.measured[figure])


class Score(NamedTuple):
    """Absolute errors in percent."""

    title: str
    count: int
    median: float
    ninetieth: float
    worst: float
    worst_name: str


def percent_error(predicted, measured):
    return 100 * (predicted / measured - 1)


def score(title, errors):
    """`errors` are by name."""
    worst = max(errors, key=lambda name: abs(errors[name]))
    median, ninetieth = np.percentile(np.abs(list(errors.values())), (50, 90))
    return Score(title, len(errors), float(median), float(ninetieth), errors[worst], worst)


def kernel_scores(outcomes):
    left_out = [each for each in outcomes if each.left_out]
    groups = {
        "time, left out": (left_out, None),
        "the same, only others' than the vendor's": (
            [each for each in left_out if each.case in COMMUNITY_CASES], None,
        ),
        "V and M busy, left out": (left_out, ("V", "M")),
        "MTE1 and MTE2 busy, left out": (left_out, ("MTE1", "MTE2", "AIV MTE2")),
        "S busy, left out": (left_out, ("S",)),
        "MTE3 busy, left out": (left_out, ("MTE3",)),
        "time, not left out": ([each for each in outcomes if not each.left_out], None),
    }  # fmt: skip
    for title, (chosen, pipes) in groups.items():
        errors = {
            f"{figure} of {each.case.name}" if pipes else each.case.name: each.error(figure)
            for each in chosen
            for figure in pipes or [each.case.time]
            if figure in each.predicted
        }
        if errors:
            yield score(title, errors)


def rankings(cases, time_of):
    """For variants of one kernel that silicon tells apart: faster, slower, and agreement."""
    variants = [case for case in cases if not case.name.startswith(_NOT_VARIANTS)]
    variants.sort(key=lambda case: case.measured[case.time])
    for fast, slow in combinations(variants, 2):
        apart = slow.measured[slow.time] > RANKING_MARGIN * fast.measured[fast.time]
        if apart and fast.family == slow.family:
            yield fast.name, slow.name, time_of(fast) < time_of(slow)
