"""Every shortcut of the engine, and that it changes no bit, cycle or finding.

Each can be turned off, and broken. A broken one must show, or the comparison would prove nothing.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import ml_dtypes
import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc._copies import data_copy as copies
from ascendsim.cce import *
from ascendsim.checks import local_races, uninitialised
from ascendsim.checks.local_races import LocalRaceCheck
from ascendsim.checks.uninitialised import UninitialisedCheck
from ascendsim.frontends.python import player as python_frontend
from ascendsim.frontends.python.player import PythonPlayer
from ascendsim.host import launching
from ascendsim.isa.numerics import halves
from ascendsim.kernels import cast, fft, matmul, rope, transpose021
from ascendsim.memory.footprints import History
from ascendsim.pipes import completions, effects, pipeline, plans
from ascendsim.pipes.actor import Actor
from ascendsim.pipes.completions import Completions
from benchmarks.streaming_add import operands, queue_add, raw_add
from tests.checks.random_programs import Program
from tests.checks.test_signals import POLLS, by_copy, hand_over
from tests.sync_harness import *


def normal(dtype, *shapes):
    generator = np.random.default_rng(0)
    return [generator.standard_normal(shape).astype(dtype) for shape in shapes]


def over_floats(body, *args, **options):
    return lambda: run(body, *normal(np.float32, 4800), *args, **options)


def far_behind(y, count):
    """A read that may overtake the first of many writes, though it is far too late to."""
    for at in range(count):
        fill(256 * at, at)
    for at in range(count):
        load(256 * count + 32 * at, y, blocks=1)
    sync(PIPE_MTE2, PIPE_MTE3)
    store(y + 64, 0)


def goes_stale(y):
    """The second store has the plan of the first, whose bytes were all written."""
    publish(y)
    pipe_barrier(PIPE_ALL)
    absolute(0, 1024)
    pipe_barrier(PIPE_ALL)
    store(y + 64, 0)


def retyped(y):
    load(0, y, blocks=16)
    sync(PIPE_MTE2, PIPE_V)
    for dtype in (float32, half):
        vabs(ubuf(0, dtype), ubuf(0, dtype), 1, 1, 1, 8, 8)
        pipe_barrier(PIPE_V)
    sync(PIPE_V, PIPE_MTE3)
    copy_ubuf_to_gm(y, ubuf(0, float32), 0, 4, 2, 1, 3)


def peeks(y):
    """The scalar unit reads what V overwrites again and again, and waits for none of it."""
    for turn in range(40):
        fill(0, turn)
        y[turn] = ubuf(0, float32)[0]


def races_and_hangs(y):
    load(0, y)
    absolute(256, 0)
    wait_flag(PIPE_V, PIPE_S, 0)


def resumes(y):
    fills = (fill(at) for at in (0, 256))
    next(fills)
    next(fills)


def signals():
    for wait in POLLS:
        for fence in (pipe_barrier, lambda pipe: None):
            arrays = np.zeros(256, float32), np.zeros(64, int32_t)
            run(hand_over, *arrays, by_copy, wait, True, fence, block_dim=2)


SOUND = {
    "queues": lambda: ascendsim.launch(queue_add, *operands(), 12, check="report"),
    "eight cores": lambda: ascendsim.launch(raw_add, *operands(), 48, block_dim=8),
    "cast": lambda: cast.run(*normal(np.float32, (33, 77)), np.float16),
    "fft": lambda: fft.run(*normal(np.complex64, (1, 60))),
    "matmul": lambda: matmul.run(*normal(np.float16, (70, 200), (200, 50))),
    "rope": lambda: rope.run(*normal(ml_dtypes.bfloat16, (3, 96), (3, 48), (3, 24), (3, 24))),
    "transpose021": lambda: transpose021.run(*normal(np.float32, (5, 21, 13))),
    "retyped": over_floats(retyped),
    "resumes": over_floats(resumes),
}
BUGGY = {
    "40 behind": over_floats(far_behind, 40),
    "300 behind": over_floats(far_behind, 300, block_dim=2),
    "goes stale": over_floats(goes_stale),
    "peeks": over_floats(peeks),
    "races and hangs": over_floats(races_and_hangs),
    "signals": signals,
    "random": lambda: [Program(seed).launch() for seed in range(30)],
}
JOBS = SOUND | BUGGY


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
    player._stack.clear()
    return scope_of(player, frame)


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
        (plans, "fields_of", lambda at, _: (at.space, at.address)),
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
        [(pipeline, "_HORIZON", 0)],
        (
            pipeline.Pipeline,
            "sleep_until",
            lambda pipe, time: Actor.sleep_until(pipe, pipe.env.now),
        ),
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
    "long histories are summarised": Shortcut(
        [(History, "_SHORT", History.LIMIT)],
        (History, "_summary", lambda *_: (0, 0)),
        "40 behind",
    ),
    "longer ones are indexed": Shortcut(
        [(History, "_LONG", History.LIMIT)],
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
