import gc
import traceback
import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import *
from ascendsim.cce import *
from tests.sync_harness import *


@ascendsim.kernel
def constant(y, value=1.0, between=lambda: None):
    TPipe()
    fill(0, value)
    between()
    sync(PIPE_V, PIPE_MTE3)
    store(y + 64 * get_block_idx(), 0)


def launch_constant(*args, **options):
    y = ascendsim.empty(256, np.float32)
    return y, ascendsim.launch(constant, y, *args, **{"block_dim": 4, **options})


@pytest.mark.parametrize(
    ("options", "error", "says"),
    [
        ({"chip": "910C"}, ValueError, "910C.*910B"),
        ({"chip": 3}, (TypeError, ValueError), "chip"),
        ({"blockdim": 2}, TypeError, "`blockdim`; did you mean 'block_dim'"),
        ({"block_dim": 0}, ValueError, "`block_dim` must be from 1 to 65535, got 0"),
        ({"block_dim": 65536}, ValueError, "65535, got 65536"),
        ({"block_dim": 2.0}, TypeError, "`block_dim` must be an integer, got 2.0"),
        ({"check": True}, ValueError, "`check` must be one of raise, report, off; got True"),
        ({"l2": "hot"}, ValueError, "`l2`.*cold, warm.*'hot'"),
        ({"data": "no"}, TypeError, "`data` must be True or False"),
        ({"suppress": ["races"]}, ValueError, "'races'; did you mean 'race'"),
        ({"suppress": 3}, TypeError, "`suppress` must be.*got 3"),
        ({"jitter_seed": 0.5}, TypeError, "`jitter_seed`.*0.5"),
        ({"max_instructions": -1}, ValueError, "`max_instructions` must be at least 1, got -1"),
        ({"value": 2.0}, TypeError, "`value`.*by position"),
    ],
)
def test_bad_options(options, error, says):
    with pytest.raises(error, match=says):
        launch_constant(**options)


def test_bad_kernels():
    def generator():
        yield

    with pytest.raises(TypeError, match=r"decorated with @ascendsim.kernel"):
        ascendsim.launch(generator)
    with pytest.raises(TypeError, match="no `yield`"):
        ascendsim.kernel(generator)
    with pytest.raises(ValueError, match=r"'MIX'.*MIX_AIC_1_2"):
        ascendsim.kernel(type="MIX")
    with pytest.raises(TypeError, match='write type="'):
        ascendsim.kernel("AIC_ONLY")
    with pytest.raises(TypeError, match="`auto_sync` must be True or False, got 'off'"):
        ascendsim.kernel(auto_sync="off")
    with pytest.raises(TypeError, match=r"constant.*missing.*'y'"):
        ascendsim.launch(constant)


@pytest.mark.parametrize(
    "call",
    [
        get_block_idx,
        TPipe,
        lambda: fill(0),
        lambda: ubuf(0, half)[0],
        lambda: bool(ASCEND_IS_AIV),
        lambda: SetFlag(HardEvent.V_S, 0),
        lambda: set_vector_mask(0, 1),
        lambda: printf("x"),
        lambda: constant(None),
    ],
)
def test_a_call_outside_a_kernel(call):
    launch_constant()
    with pytest.raises(RuntimeError, match=r"ascendsim.launch"):
        call()


UB = ubuf(0, float32)
TENSOR = LocalTensor(float32, TPosition.VECCALC, 0, 64)


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda x: vabs(UB, UB, 1.0, 1, 1, 8, 8), "`repeat`.*1.0"),
        (lambda x: vabs(UB, UB, 1, 1, 1, -8, 8), "`dstRepeatStride`.*-8"),
        (lambda x: copy_gm_to_ubuf(UB, x, 0, 1, 64 / 8, 0, 0), "`lenBurst`.*8.0"),
        (lambda x: copy_gm_to_ubuf(UB, x, 0, -1, 8, 0, 0), "`nBurst`.*-1"),
        (lambda x: copy_gm_to_ubuf(UB, np.ones(8), 0, 1, 1, 0, 0), "`src`"),
        (lambda x: x + 0.5, "`offset`.*0.5"),
        (lambda x: (sync(PIPE_V, PIPE_S), set_flag(PIPE_V, PIPE_S, 0.0)), "`eventID`.*0.0"),
        (lambda x: set_flag(PIPE_V, PIPE_S, -1), "`eventID`.*-1"),
        (lambda x: set_flag("V", PIPE_S, 0), "`pipe`.*'V'"),
        (lambda x: pipe_barrier(7), "`pipe`.*7"),
        (lambda x: Abs(TENSOR, TENSOR, 64.0), "`count`.*64.0"),
        (lambda x: Abs(TENSOR, TENSOR, -64), "`count`.*-64"),
        (lambda x: TPipe().InitBuffer(TBuf(), 256 / 2), "`len`.*128.0"),
        (lambda x: TPipe().InitBuffer(TQue(TPosition.VECIN, 1), -1, 32), "`num`.*-1"),
        (lambda x: SetFlag(PIPE_V, 0), "`event`.*HardEvent"),
    ],
)
def test_bad_parameters_are_named_at_the_authors_line(call, says):
    with pytest.raises((TypeError, ValueError), match=says) as caught:
        run(call, np.zeros(64, np.float32))
    frames = traceback.extract_tb(caught.value.__traceback__)
    assert call.__code__.co_firstlineno in [f.lineno for f in frames if f.filename == __file__]


@pytest.mark.parametrize("count", [2**31, 2**32 - 1])
def test_a_mask_count_near_2_to_the_32_faults_at_once(count):
    def body():
        set_mask_count()
        set_vector_mask(0, count)
        vabs(UB, UB, 1, 1, 1, 8, 8)

    assert codes(run(body)) == ["out-of-bounds"]


@pytest.mark.parametrize("integer", [np.uint8, np.int16, np.int64, np.uint64])
def test_numpy_integers_work_as_parameters(integer):
    def body(x, y):
        zero, one, eight = map(integer, (0, 1, 8))
        queue = TQue(integer(TPosition.VECIN), one)
        TPipe().InitBuffer(queue, integer(2), integer(255))
        at = queue.AllocTensor(float32)[zero].GetPhyAddr()
        copy_gm_to_ubuf(at, x + integer(64), zero, one, eight, zero, zero)
        sync(integer(4), integer(5), one)
        copy_ubuf_to_gm(y + zero, at, zero, one, eight, zero, zero)

    x, y = np.arange(128, dtype=np.float32), ascendsim.empty(integer(64), np.float32)
    options = {"block_dim": integer(1), "jitter_seed": integer(1), "max_instructions": integer(255)}
    assert_clean(run(body, x, y, **options))
    assert (y == x[64:]).all()


def test_a_python_exception_reaches_the_caller_as_itself():
    error = KeyError("tiling")

    def fail():
        if get_block_idx() == 2:
            raise error

    with pytest.raises(KeyError) as caught:
        launch_constant(1.0, fail, check="report")
    assert caught.value is error
    assert "`constant` on aiv2" in error.__notes__[0]


def test_a_kernel_cannot_swallow_a_fault():
    def body():
        try:
            fill(16)
        except Exception:
            fill(32)

    assert codes(run(body, suppress=["misaligned"])) == ["misaligned"]


def interrupt(*_):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("failure", "error"),
    [
        (interrupt, KeyboardInterrupt),
        (lambda: 1 / 0, ZeroDivisionError),
        (lambda: fill(16), ascendsim.KernelError),
        (lambda: wait_flag(PIPE_V, PIPE_S, 0), ascendsim.KernelError),
    ],
)
def test_the_launch_after_a_failure_is_clean(failure, error):
    def dirty_then_fail():
        set_flag(PIPE_V, PIPE_MTE3, 0)
        set_vector_mask(0, 1)
        set_atomic_add()
        pipe_barrier(PIPE_ALL)
        failure()

    errors, cycles = np.geterr(), launch_constant()[1].cycles
    with pytest.raises(error):
        launch_constant(1.0, dirty_then_fail)
    y, result = launch_constant()
    assert (result.findings, result.cycles, np.geterr()) == ([], cycles, errors)
    assert (y == 1).all()


def test_ctrl_c_inside_the_engine_unwinds_every_core(monkeypatch):
    unwound = []

    def wait():
        try:
            dcci(nullptr, ENTIRE_DATA_CACHE)  # which lets the other cores start
            pipe_barrier(PIPE_ALL)
            ubuf(0, half)[0]
        finally:
            unwound.append(get_block_idx())

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("ascendsim.checks.local_races.LocalRaceCheck.landing", interrupt)
        launch_constant(1.0, wait)
    assert sorted(unwound) == [0, 1, 2, 3]
    assert (launch_constant()[0] == 1).all()


def test_launches_from_two_threads_do_not_disturb_each_other():
    in_step = Barrier(2, timeout=30)

    def work(value):
        y, result = launch_constant(value, in_step.wait)
        return set(y.tolist()), result.cycles, result.findings

    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(work, [2.0, 3.0]))
    cycles = launch_constant()[1].cycles
    assert outcomes == [({2}, cycles, []), ({3}, cycles, [])]


@pytest.mark.parametrize("between", [lambda: None, lambda: wait_flag(PIPE_V, PIPE_S, 0)])
def test_a_result_does_not_keep_the_arrays_alive(between):
    y, result = launch_constant(1.0, between, check="report")
    alive = weakref.ref(y.base)
    del y
    gc.collect()
    assert alive() is None
    assert result.cycles
