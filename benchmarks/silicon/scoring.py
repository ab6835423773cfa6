"""Errors against silicon, and the targets that they are held to."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from .cases import AIV_MTE2, EXACT, Case

RANKING_MARGIN = 1.1


class Outcome(NamedTuple):
    case: Case
    predicted: dict[str, float]

    def error(self, metric):
        return percent_error(self.predicted[metric], self.case.measured[metric])


class Score(NamedTuple):
    """Absolute errors in percent. `tail` is the worst, or for instructions the 90th percentile."""

    title: str
    count: int
    median: float
    median_target: float
    tail: float
    tail_target: float

    @property
    def met(self):
        return self.median <= self.median_target and self.tail <= self.tail_target


_KERNEL_TARGETS = (
    ("whole kernels, task time", ("task",), 4, 15),
    ("V and M busy time", ("V", "M"), 3, 12),
    ("MTE1 and MTE2 busy time", ("MTE1", "MTE2", AIV_MTE2), 10, 30),
)


def percent_error(predicted, measured):
    return 100 * (predicted / measured - 1)


def kernel_scores(outcomes):
    """The median is over all cases, and the worst over those that are rebuilt exactly."""
    for title, metrics, median_target, worst_target in _KERNEL_TARGETS:
        errors = [
            (abs(outcome.error(metric)), outcome.case.fidelity)
            for outcome in outcomes
            for metric in metrics
            if metric in outcome.predicted
        ]
        if errors:
            median = float(np.median([error for error, _ in errors]))
            worst = max((error for error, fidelity in errors if fidelity == EXACT), default=0)
            yield Score(title, len(errors), median, median_target, worst, worst_target)


def instruction_score(title, rows):
    errors = [abs(percent_error(row.predicted, row.measured)) for row in rows]
    median, tail = np.percentile(errors, (50, 90))
    return Score(title, len(rows), float(median), 2, float(tail), 8)


def rankings(outcomes):
    """For exact variants of one kernel that silicon tells apart: faster, slower, and agreement."""
    exact = [outcome for outcome in outcomes if outcome.case.fidelity == EXACT]
    exact.sort(key=lambda outcome: outcome.case.measured["task"])
    for fast, slow in combinations(exact, 2):
        apart = slow.case.measured["task"] > RANKING_MARGIN * fast.case.measured["task"]
        if apart and fast.case.family == slow.case.family:
            yield fast.case.name, slow.case.name, fast.predicted["task"] < slow.predicted["task"]
