"""What a kernel leaves for the next one, and event ids that are given back wrongly."""

import numpy as np
import pytest

from ascendsim import cce
from ascendsim.ascendc import *
from tests.sync_harness import assert_clean, codes, only, run, sources


@pytest.mark.parametrize(("mode", "left"), [(0, 2), (2, 2), (3, 0)])
def test_unit_flags_that_no_fixpipe_clears(mode, left):
    def kernel(y):
        c = cce.cc(0, float32)
        cce.mad(c, cce.ca(0, half), cce.cb(0, half), 16, 16, 16, 3, False, False, True)
        cce.pipe_barrier(PIPE_ALL)
        cce.set_nd_para(1)
        cce.copy_matrix_cc_to_gm(y, c, 0, 16, 16, 16, 16, mode, 0, 0, False, True)

    result = run(kernel, np.zeros(256, float32), type="AIC_ONLY", suppress=["uninitialised"])
    assert codes(result) == ["leftover-flag?"] * bool(left)
    if left:  # 16 x 16 floats are two units of 512 B
        assert f"{left} of L0C's unit flags" in only(result).message
        assert sources(only(result))[0].startswith("cce.mad(")


@pytest.mark.parametrize(
    ("on", "kind"),
    [
        ("SetAtomicAdd(float32)", "AIV_ONLY"),
        ("cce.set_atomic_max()", "AIC_ONLY"),
        ("SetMaskCount()", "AIV_ONLY"),
        ("cce.set_ctrl(cce.sbitset1(cce.get_ctrl(), 56))", "AIV_ONLY"),
        ("SetHF32Mode(True)", "AIC_ONLY"),
        ("cce.set_ctrl(cce.sbitset1(cce.get_ctrl(), 46))", "AIC_ONLY"),
        ("SetLoadDataBoundary(1024)", "AIC_ONLY"),
        ("cce.set_l1_3d_size(1024)", "AIC_ONLY"),
    ],
)
def test_a_mode_left_on_is_reported_and_its_help_turns_it_off(on, kind):
    def kernel(code):
        exec(code, globals() | {name: getattr(cce, name) for name in cce.__all__})

    finding = only(run(kernel, on, type=kind, block_dim=2))
    assert (finding.code, finding.severity, finding.count) == ("leftover-mode", "warning", 2)
    assert_clean(run(kernel, f"{on}; {finding.help.split('`')[1]}", type=kind))


def test_a_mask_and_saturation_may_stay():
    assert_clean(run(lambda: (SetVectorMask(half, 8), SetCtrlSpr(0))))


FORWARD, BACKWARD = HardEvent.MTE2_V, HardEvent.V_MTE2


def twice(pipe):
    pipe.AllocEventID(BACKWARD)
    event_id = pipe.AllocEventID(FORWARD)
    pipe.ReleaseEventID(FORWARD, event_id)
    pipe.ReleaseEventID(FORWARD, event_id)


def under_another_event(pipe):
    pipe.ReleaseEventID(BACKWARD, pipe.AllocEventID(FORWARD))


def of_a_queue(pipe):
    queue = TQue(TPosition.VECIN, 1)
    pipe.InitBuffer(queue, 1, 32)
    queue.FreeTensor(queue.AllocTensor(half))
    pipe.ReleaseEventID(BACKWARD, 0)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (twice, "released already"),
        (under_another_event, "allocated for MTE2_V"),
        (of_a_queue, "a queue or the library holds"),
        (lambda pipe: pipe.ReleaseEventID(FORWARD, 5), "never allocated"),
    ],
)
def test_a_wrong_release_is_reported_at_its_line(body, words):
    finding = only(run(lambda: body(TPipe())))
    assert (finding.code, finding.severity) == ("queue-misuse", "warning")
    assert words in finding.message
    assert "ReleaseEventID" in sources(finding)[0]


def test_a_pool_that_runs_dry_points_at_the_wrong_release():
    def kernel():
        pipe = TPipe()
        for _ in range(9):
            under_another_event(pipe)

    (error,) = run(kernel).errors
    line = under_another_event.__code__.co_firstlineno + 1
    assert error.help == f"release them as MTE2_V at test_leftovers.py:{line}"


def test_ids_may_be_reused_and_a_fetched_one_released():
    def kernel():
        pipe = TPipe()
        for _ in range(20):
            pipe.ReleaseEventID(FORWARD, pipe.AllocEventID(FORWARD))
            pipe.ReleaseEventID(FORWARD, pipe.FetchEventID(FORWARD))

    assert_clean(run(kernel))
