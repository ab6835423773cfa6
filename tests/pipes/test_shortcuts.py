"""Every shortcut of the engine, and that it changes no bit, cycle or finding.

Each can be turned off, and broken. A broken one must show, or the comparison would prove nothing.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest

from ascendsim.ascendc._copies import data_copy as copies
from ascendsim.cce import copy_gm_to_ubuf
from ascendsim.checks import local_races, uninitialised
from ascendsim.checks.local_races import LocalRaceCheck
from ascendsim.checks.uninitialised import UninitialisedCheck
from ascendsim.frontends.python import player as python_frontend
from ascendsim.frontends.python.player import PythonPlayer
from ascendsim.host import launching
from ascendsim.isa.numerics import halves
from ascendsim.memory import footprints, history
from ascendsim.memory.address import Address
from ascendsim.memory.footprints import Footprint
from ascendsim.memory.history import History
from ascendsim.pipes import completions, effects, pipeline, plans
from ascendsim.pipes.actor import Actor
from ascendsim.pipes.completions import Completions
from tests.pipes.varied_jobs import BUGGY, JOBS

pytestmark = pytest.mark.interpreted


class Outcome(NamedTuple):
    gm: list[bytes]
    timeline: list[tuple]
    findings: set[tuple]


def observed(job, *changes):
    """The outcome of each launch of a job, with some attributes of the engine replaced."""
    outcomes = []

    def result_of(machine, *rest, original=launching.result_of):
        result = original(machine, *rest)
        timeline = [(each, each.location.path()) for each in result.timeline]
        found = (each for finding in result.findings for each in (finding, *finding.folded))
        findings = {(each.code, each.severity, frozenset(each.locations)) for each in found}
        gm = [each.data.tobytes() for each in machine.gm.allocations]
        outcomes.append(Outcome(gm, timeline, findings))
        return result

    with pytest.MonkeyPatch.context() as patch:
        for change in (*changes, (launching, "result_of", result_of)):
            patch.setattr(*change)
        JOBS[job]()
    return outcomes


def wrapped(owner, name, wrapper: Callable):
    """The change that gives a function's calls to `wrapper(function, ...)`."""
    function = getattr(owner, name)
    return owner, name, lambda *args: wrapper(function, *args)


def with_an_event(construct, plan, *args):
    construct(plan, *args)
    plan.needs_event = True


def from_the_root(scope_of, player, frame):
    player._forget_from(0)
    return scope_of(player, frame)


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


class Shortcut(NamedTuple):
    off: list[tuple]
    broken: tuple
    shown_by: str


SHORTCUTS = {
    "plans are reused": Shortcut(
        [(plans.Planner, "plan", lambda planner, call: planner._make(*call))],
        (Address, "is_same_as", lambda at, other: at.address == other.address),
        "retyped",
    ),
    "callers are remembered": Shortcut(
        [wrapped(PythonPlayer, "_scope_of", from_the_root)],
        (python_frontend, "CO_GENERATOR", 0),
        "resumes",
    ),
    "DataCopy streams": Shortcut(
        [(copies, "_STREAMS", {})],
        (copies, "_STREAMS", dict.fromkeys(list(copies._STREAMS)[:1], a_block_short)),
        "queues",
    ),
    "pipes work ahead": Shortcut(
        [(pipeline, "_HORIZON", 0), (pipeline.Pipeline, "release", Actor.release)],
        (pipeline.Pipeline, "_start", out_of_turn),
        "eight cores",
    ),
    "local completions need no event": Shortcut(
        [wrapped(plans.Plan, "__init__", with_an_event)],
        wrapped(Completions, "land_until", lambda land, each, time: land(each, time - 100)),
        "peeks",
    ),
    "effects are prepared": Shortcut(
        [(completions, "shortcut", lambda plan, planes: effects.plain_effect)],
        wrapped(effects, "_on_views", on_stale_views),
        "retyped",
    ),
    "halves use SIMD": Shortcut(
        [
            (halves, "add", np.add),
            (halves, "multiply", np.multiply),
            (halves, "widen", lambda values: values.astype(np.float32)),
            (halves, "narrow", lambda values: values.astype(np.float16)),
        ],
        (halves, "add", lambda a, b: np.nextafter(a + b, a)),
        "queues",
    ),
    "races are sought in bulk": Shortcut(
        [(local_races, "_BATCH", 1)],
        (LocalRaceCheck, "conclude", lambda check: None),
        "races and hangs",
    ),
    "footprints are filtered by a word": Shortcut(
        [(Footprint, "may_clash", lambda *_: True)],
        (footprints, "_parts_of", lambda region: 1 << region.stop // 32 % 61),
        "random",
    ),
    "long histories are summarised": Shortcut(
        [(history, "_SHORT", history.LIMIT)],
        (History, "_summary", lambda *_: history._Summary(0)),
        "40 behind",
    ),
    "longer ones are indexed": Shortcut(
        [(history, "_LONG", history.LIMIT)],
        (History, "_near", lambda *_: []),
        "300 behind",
    ),
    "clean plans are not followed": Shortcut(
        [(uninitialised, "_KEPT_PLANS", 0)],
        wrapped(UninitialisedCheck, "_new_shadow", stays_clean),
        "goes stale",
    ),
}


@functools.cache
def plain(job):
    return observed(job, *(change for each in SHORTCUTS.values() for change in each.off))


@pytest.mark.parametrize("job", JOBS)
def test_the_plain_paths_agree(job):
    assert observed(job) == plain(job)


@pytest.mark.parametrize("job", BUGGY)
def test_there_are_findings_to_compare(job):
    assert 2 * sum(bool(outcome.findings) for outcome in plain(job)) >= len(plain(job))


@pytest.mark.parametrize("name", SHORTCUTS)
def test_a_broken_shortcut_shows(name):
    _, broken, job = SHORTCUTS[name]
    assert observed(job, broken) != plain(job)
