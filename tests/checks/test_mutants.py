"""A quick part of benchmarks/mutation.py and benchmarks/helps.py."""

from collections import defaultdict

import pytest

from ascendsim.checks.races import RaceLog
from ascendsim.checks.repairs.candidates import Synchronisation
from benchmarks import helps, mutation

pytestmark = pytest.mark.interpreted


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


def helped(folder, monkeypatch):
    monkeypatch.syspath_prepend(folder)
    cases = [case for case in mutation.cases() if case.name == "(17, 64, 64) float16"]
    return helps.examine(helps.Port(cases, folder))["moved"]


def test_the_help_puts_a_moved_queue_call_back(tmp_path, monkeypatch):
    counts = helped(tmp_path, monkeypatch)
    assert counts["as fast"] == counts["mutants"] > 3


def test_help_that_only_adds_flags_would_be_caught(tmp_path, monkeypatch):
    monkeypatch.setattr(Synchronisation, "moves", lambda *_: ())
    counts = helped(tmp_path, monkeypatch)
    assert counts["as fast"] < counts["mutants"]


def test_a_blind_check_would_be_caught(monkeypatch):
    monkeypatch.setattr(RaceLog, "add", lambda *_: None)
    verdicts = verdicts_of("(17, 64, 64) float16").values()
    failures = " ".join(failure for verdict in verdicts for failure in verdict.failures)
    assert "wrong output and no error" in failures
    assert "unreported races" in failures
