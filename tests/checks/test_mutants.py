"""A quick part of benchmarks/mutation.py."""

from collections import defaultdict

import pytest

from ascendsim.checks.races import RaceLog
from benchmarks import mutation


def verdicts_of(name):
    verdicts = defaultdict(mutation.Verdict)
    mutation.examine(next(case for case in mutation.cases() if case.name == name), verdicts, 1)
    return verdicts


@pytest.mark.parametrize("name", ["aligned", "2 x 16", "(17, 64, 64) float16"])
def test_dropped_synchronisation_is_reported_or_redundant(name):
    verdicts = verdicts_of(name).values()
    assert [failure for verdict in verdicts for failure in verdict.failures] == []
    assert any(verdict.harmful for verdict in verdicts)
    assert any(not verdict.reported for verdict in verdicts)


def test_a_blind_check_would_be_caught(monkeypatch):
    monkeypatch.setattr(RaceLog, "add", lambda *_: None)
    verdicts = verdicts_of("(17, 64, 64) float16").values()
    failures = " ".join(failure for verdict in verdicts for failure in verdict.failures)
    assert "wrong output and no error" in failures
    assert "unreported races" in failures
