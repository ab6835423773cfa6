"""No shortcut changes a bit, a cycle or a finding.

Each is also broken in turn. That must show, or the comparison would prove nothing.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest

from ascendsim._speed.shortcuts import SHORTCUTS
from ascendsim.ascendc._copies import data_copy as copies
from ascendsim.cce import copy_gm_to_ubuf
from ascendsim.checks.local_races import LocalRaceCheck
from ascendsim.checks.uninitialised import UninitialisedCheck
from ascendsim.frontends.python import player as python_frontend
from ascendsim.isa.numerics import halves
from ascendsim.memory import footprints, history
from ascendsim.memory.address import Address
from ascendsim.memory.history import History
from ascendsim.pipes import effects
from ascendsim.pipes.completions import Completions
from ascendsim.pipes.pipeline import Pipeline
from benchmarks.shortcuts import NAMES
from tests.pipes.varied_jobs import BUGGY, JOBS, launches_of


class Outcome(NamedTuple):
    gm: list[bytes]
    timeline: list[tuple]
    findings: set[tuple]


def outcome_of(result, gm):
    timeline = [(each, each.location.path()) for each in result.timeline]
    found = (each for finding in result.findings for each in (finding, *finding.folded))
    findings = {(each.code, each.severity, frozenset(each.locations)) for each in found}
    return Outcome(gm, timeline, findings)


def observed(job, *changes):
    """The outcome of each launch of a job, with some attributes of the engine replaced."""
    with pytest.MonkeyPatch.context() as patch:
        for change in changes:
            patch.setattr(*change)
        return [outcome_of(*each) for each in launches_of(JOBS[job])]


def wrapped(owner, name, wrapper: Callable):
    """The change that gives a function's calls to `wrapper(function, ...)`."""
    function = getattr(owner, name)
    return owner, name, lambda *args: wrapper(function, *args)


def out_of_turn(pipe, entry, plan, time):
    pipe._execute(entry, plan, time)
    return time


class NeverCleared(set):
    def clear(self):
        pass


def stays_clean(new_shadow, check, core):
    shadow = new_shadow(check, core)
    shadow.clean_plans = NeverCleared()
    return shadow


def on_stale_views(prepare, step, planes):
    return prepare(step, {space: plane.copy() for space, plane in planes.items()})


def a_block_short(dst, src, sid, bursts, blocks, *gaps):
    copy_gm_to_ubuf(dst, src, sid, bursts, blocks - 1, *gaps)


# A way to break each, and the job that shows it.
BREAKS = {
    "known_plans": ((Address, "is_same_as", lambda a, b: a.address == b.address), "retyped"),
    "known_callers": ((python_frontend, "CO_GENERATOR", 0), "resumes"),
    "direct_copies": (
        (copies, "_STREAMS", dict.fromkeys(list(copies._STREAMS)[:1], a_block_short)),
        "queues",
    ),
    "working_ahead": ((Pipeline, "_start", out_of_turn), "eight cores"),
    "quiet_completions": (
        wrapped(Completions, "land_until", lambda land, each, time: land(each, time - 100)),
        "peeks",
    ),
    "prepared_effects": (wrapped(effects, "_on_views", on_stale_views), "retyped"),
    "simd_halves": ((halves, "add", lambda a, b: np.nextafter(a + b, a)), "queues"),
    "races_in_bulk": ((LocalRaceCheck, "conclude", lambda check: None), "races and hangs"),
    "coarse_footprints": ((footprints, "_parts_of", lambda at: 1 << at.stop // 32 % 61), "random"),
    "summaries": ((History, "_summary", lambda *_: history._Summary(0)), "40 behind"),
    "indexed_histories": ((History, "_near", lambda *_: []), "300 behind"),
    "clean_plans": (wrapped(UninitialisedCheck, "_new_shadow", stays_clean), "goes stale"),
}


@functools.cache
def plain(job):
    return observed(job, *((SHORTCUTS, name, False) for name in NAMES))


@pytest.mark.parametrize("job", JOBS)
def test_the_plain_paths_agree(job):
    assert observed(job) == plain(job)


@pytest.mark.parametrize("job", BUGGY)
def test_there_are_findings_to_compare(job):
    assert 2 * sum(bool(outcome.findings) for outcome in plain(job)) >= len(plain(job))


@pytest.mark.interpreted
@pytest.mark.parametrize("name", sorted({*NAMES} - {"rare_collections"}))
def test_a_broken_shortcut_shows(name):
    broken, job = BREAKS[name]
    assert observed(job, broken) != plain(job)
