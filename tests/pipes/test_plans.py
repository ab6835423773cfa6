"""Plans are shared exactly where instructions are alike, and are not kept for ever."""

import gc

import numpy as np
import pytest

import ascendsim
from ascendsim import ascendc
from ascendsim.cce import *
from ascendsim.pipes import plans
from tests.harness import on_pointers, run_in_ub


def count_plans(monkeypatch):
    made, construct = [], plans.Plan.__init__
    monkeypatch.setattr(
        plans.Plan, "__init__", lambda *args: (made.append(args[1].name), construct(*args))[1]
    )
    return made


@pytest.mark.interpreted
def test_one_plan_serves_every_value_of_a_scalar(monkeypatch):
    def body(total, filled):
        for step in range(1, 41):
            vector_dup(filled, step, 1, 1, 1, 8, 8)
            pipe_barrier(PIPE_V)
            vaxpy(total, filled, 2 * step, 1, 1, 1, 8, 8)
            pipe_barrier(PIPE_V)
        return peek(total, 64)

    made = count_plans(monkeypatch)
    run = run_in_ub(body, *np.zeros((2, 64), np.float32), tensors=False)
    expected = [sum(2 * step * step for step in range(1, 41))] * 64
    assert run.arrays[0].tolist() == run.returned.tolist() == expected
    assert made.count("vaxpy") == made.count("vector_dup") == 1
    shown = [op["operands"] for op in run.result.to_dict()["timeline"]["ops"]]
    assert sum("scalar=80.0" in operands for operands in shown) == 1


def test_cores_that_share_a_plan_keep_their_own_scalars():
    @ascendsim.kernel
    def mark(out):
        vector_dup(ubuf(0, float32), get_block_idx(), 1, 1, 1, 8, 8)
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm(out + 64 * get_block_idx(), ubuf(0, float32), 0, 1, 8, 0, 0)

    out = ascendsim.empty((5, 64), np.float32)
    ascendsim.launch(mark, out, block_dim=5)
    assert (out == np.arange(5)[:, None]).all()


def test_old_plans_are_freed_and_still_counted(monkeypatch):
    def alive():
        gc.collect()
        return sum(type(each) is plans.Plan for each in gc.get_objects())

    @ascendsim.kernel
    def wander(counts):
        for block in range(500):
            at = ubuf(32 * block, float32)
            vabs(at, at, 1, 1, 1, 8, 8)
            pipe_barrier(PIPE_ALL)
        counts.append(alive())

    monkeypatch.setattr(plans, "_CACHED_PLANS", 16)
    counts = [alive()]
    result = ascendsim.launch(wander, counts, check="off", trace=False, data=False)
    assert counts[1] - counts[0] < 40
    assert [each["operations"] for each in result.to_dict()["arithmetic"]] == [500 * 64]


def test_equal_pointers_of_different_types_do_not_share_a_plan():
    def body(at):
        for dtype in (np.int32, np.int16):
            vadds(at.cast(dtype), at.cast(dtype), 1, 1, 1, 1, 8, 8)
            pipe_barrier(PIPE_V)

    (after,) = on_pointers(body, np.zeros(64, np.int32))
    assert after.tolist() == [0x10002] * 64


def test_equal_pointers_of_different_buffers_do_not_share_a_plan():
    def body(whole):
        small = ascendc.LocalTensor(np.float32, ascendc.TPosition.VECCALC, 0, 8)
        for tensor in (whole, small):
            ascendc.Duplicate(tensor, 1.0, 64)

    assert run_in_ub(body, np.zeros(64, np.float32)).codes == ["tensor-overrun"]
