import random

import numpy as np
import pytest

from ascendsim import cce
from ascendsim.ascendc import *
from benchmarks import oracle
from tests.sync_harness import assert_clean, codes, only, records, run, sync


def local(at, count=64):
    return LocalTensor(float32, TPosition.VECCALC, at, count)


def in_gm(pointer):
    tensor = GlobalTensor(float32)
    tensor.SetGlobalBuffer(pointer)
    return tensor


def inserted(result):
    """(line, pipe) of each barrier, and of each wait that the scalar unit or a pipe makes."""
    found = records(result, "pipe_barrier") + records(result, "wait_flag")
    return sorted((record.location.line, record.pipe) for record in found)


def vendor_example():
    t = local(0)
    Duplicate(t, 1.0, 64)
    value = t.GetValue(0)
    Adds(t, t, value, 64)
    for i in range(8):
        t.SetValue(i, 3.0)


def test_the_vendors_example():
    result, first = run(vendor_example), vendor_example.__code__.co_firstlineno
    assert_clean(result)
    # V_S before the load; S_V before the second call, which V_S has put after the first; V_S once.
    assert inserted(result) == [(first + 3, "S"), (first + 4, "V"), (first + 6, "S")]


def test_switched_off_it_inserts_nothing():
    result = run(vendor_example, auto_sync=False)
    assert not inserted(result)
    assert "race" in codes(result)


@pytest.mark.parametrize("raw_first", [True, False])
def test_raw_intrinsics_get_nothing_even_on_a_tensors_address(raw_first):
    def body():
        t, at = local(0), local(0).GetPhyAddr()
        cce.vector_dup(at, 1.0, 1, 1, 1, 8, 8) if raw_first else Duplicate(t, 1.0, 64)
        Abs(t, t, 64) if raw_first else cce.vabs(at, at, 1, 1, 1, 8, 8)

    result = run(body)
    assert not inserted(result)
    assert "auto-sync does not see the raw pointer" in only(result).notes[0]


def test_the_cube_core_gets_nothing():
    def body(x):
        DataCopy(in_gm(x), LocalTensor(float32, TPosition.A1, 0, 64), 64)
        in_gm(x).GetValue(0)

    result = run(body, np.ones(64, np.float32), type="AIC_ONLY")
    assert not inserted(result)
    assert "race" in codes(result)


def test_the_authors_own_synchronisation_is_not_repeated():
    def body():
        Duplicate(local(0), 1.0, 64)
        cce.pipe_barrier(PIPE_V)
        Abs(local(0), local(0), 64)
        sync(PIPE_V, PIPE_MTE3)
        sync(PIPE_MTE3, PIPE_S)
        local(0).GetValue(0)

    assert inserted(run(body)) == inserted(run(body, auto_sync=False))


CALLS = {
    "V": lambda gm, a, b: Abs(local(a), local(b), 64),
    "MTE2": lambda gm, a, b: DataCopy(local(a), gm, 64),
    "MTE3": lambda gm, a, b: DataCopy(gm, local(b), 64),
    "S load": lambda gm, a, b: local(b).GetValue(3),
    "S store": lambda gm, a, b: local(a).SetValue(3, 1.0),
}


@pytest.mark.parametrize("seed", range(40))
def test_it_inserts_exactly_where_a_conflict_is_unordered(seed):
    rng = random.Random(seed)
    steps = [(rng.choice(list(CALLS)), *rng.choices([0, 256, 512], k=2)) for _ in range(12)]

    # Brute force: before each call, order it after each pipe with which it would race.
    program, expected = [], []
    for name, a, b in steps:
        pipe = name.split()[0]
        reads = {"UB": {b}} if name in ("V", "MTE3", "S load") else {}
        writes = {"UB": {a}} if name in ("V", "MTE2", "S store") else {}
        touch = oracle.Touch(pipe, name, reads, writes)
        for other in ["V", "MTE2", "MTE3"] if pipe == "S" else ["S"] + ["V"] * (pipe == "V"):
            racing = oracle.races({0: [*program, touch]})
            if any(later is touch and earlier.pipe == other for earlier, later in racing):
                pair = [oracle.Set(other, pipe, 8), oracle.Wait(other, pipe, 8)]
                program += [oracle.Barrier("V")] if other == pipe else pair
                expected.append(pipe)
        program.append(touch)

    def body(x):
        for i, (name, a, b) in enumerate(steps):
            CALLS[name](in_gm(x + 64 * i), a, b)

    result = run(body, np.ones(64 * 12, np.float32))
    assert sorted(pipe for _, pipe in inserted(result)) == sorted(expected)
    for finding in result.findings:
        pipes = {label.pipe for label in finding.labels}
        assert finding.code != "race" or ("S" not in pipes and pipes != {"V"})
    assert run(body, np.ones(64 * 12, np.float32), check="off").cycles == result.cycles


@pytest.mark.parametrize(
    ("event_id", "auto_sync", "expected"),
    [(7, True, ["double-set?"]), (5, True, []), (7, False, [])],
)
def test_id_7_is_the_compilers(event_id, auto_sync, expected):
    def body():
        SetFlag(HardEvent.V_S, event_id)
        Duplicate(local(0), 1.0, 64)
        if not auto_sync:
            sync(cce.PIPE_V, cce.PIPE_S)
        local(0).GetValue(0)
        WaitFlag(HardEvent.V_S, event_id)

    assert codes(run(body, auto_sync=auto_sync)) == expected
