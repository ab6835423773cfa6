"""A kernel whose output is wrong for a plain reason must not pass in silence."""

import subprocess
import sys

import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import *
from tests.sync_harness import assert_clean, codes, only, run, sources


def window(pointer):
    tensor = GlobalTensor(pointer.dtype)
    tensor.SetGlobalBuffer(pointer)
    return tensor


def ub(at=0, count=1024):
    return LocalTensor(float32, TPosition.VECCALC, at, count)


def write_ones(y, *spans):
    Duplicate(ub(), 1.0, 1024)
    PipeBarrier(PIPE_ALL)
    for start, stop in spans:
        DataCopyPad(window(y + start), ub(), DataCopyExtParams(1, 4 * (stop - start), 0, 0, 0))


def ones(y, spans):
    write_ones(y, *spans)


@pytest.mark.parametrize("data", [True, False])
@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([(0, 99)], "1 of the 100 elements of `y` is left unwritten: 99..100"),
        ([(8, 50), (60, 100)], "18 of the 100 elements of `y` are left unwritten: 0..8 and 50..60"),
        ([(at, at + 9) for at in range(0, 100, 10)], "9..10, 19..20, 29..30 and 7 more ranges"),
        ([], "nothing is written to `y`"),
    ],
)
def test_an_output_left_unwritten_is_a_warning_with_its_ranges(spans, message, data):
    result = run(ones, ascendsim.empty(100, float32), spans, data=data)
    assert codes(result) == ["unwritten-output?"]
    assert only(result).message.endswith(message)


def test_other_arrays_may_be_partly_written():
    assert_clean(run(ones, ascendsim.empty(100, float32, scratch=True), [(0, 8)]))
    assert_clean(run(ones, np.zeros(100, float32), [(0, 8)]))
    assert_clean(run(lambda workspace: None, ascendsim.empty(100, float32)))
    assert_clean(run(ones, ascendsim.empty(100, float32)[20:28], [(0, 8)]))
    assert_clean(run(ones, ascendsim.empty((2, 10), float32)[:, :4], [(0, 4), (10, 14)]))


def test_what_the_host_or_an_earlier_launch_wrote_counts():
    y = ascendsim.empty(100, float32)
    y[90:] = 0
    assert only(run(ones, y, [(0, 40)])).message.endswith(": 40..90")
    assert_clean(run(ones, y, [(40, 90)]))


@pytest.mark.parametrize("count", [0, 8])
def test_a_padded_input_is_no_output(count):
    x = ascendsim.empty(100, float32)
    x[:8] = 1
    assert_clean(run(lambda x: count and DataCopy(ub(), window(x), count), x))


def test_a_run_that_stopped_says_nothing_of_its_output():
    result = run(lambda y: WaitFlag(HardEvent.V_S, 0), ascendsim.empty(8, float32))
    assert codes(result) == ["deadlock"]


def test_strict_makes_it_raise_and_suppress_wins():
    def launch(**options):
        return run(ones, ascendsim.empty(9, float32), [(0, 8)], check="raise", **options)

    assert launch().ok
    with pytest.raises(ascendsim.KernelError, match=r"error\[unwritten-output\]"):
        launch(strict=True)
    assert_clean(launch(strict=True, suppress=["unwritten-output"]))


def multiply():
    a, b = (LocalTensor(half, position, 0, 256) for position in (TPosition.A2, TPosition.B2))
    Mmad(LocalTensor(float32, TPosition.CO1, 0, 256), a, b, MmadParams(16, 16, 16))


def test_vector_calls_on_cube_cores_alone():
    finding = only(run(ones, np.zeros(8, float32), [(0, 8)], type="AIC_ONLY", block_dim=2))
    assert (finding.code, finding.severity) == ("wrong-core", "error")
    assert finding.message.startswith("`Duplicate`, `DataCopyPad` ran on no core")
    assert sources(finding)[0] == "Duplicate(ub(), 1.0, 1024)"
    assert 'type="AIV_ONLY"' in finding.help


def test_cube_calls_under_the_default_type():
    assert 'type="AIC_ONLY"' in only(run(multiply)).help


def test_skipped_calls_beside_real_work_are_a_warning():
    def kernel(y):
        multiply()
        write_ones(y, (0, 8))

    y = np.zeros(8, float32)
    assert codes(result := run(kernel, y)) == ["wrong-core?"]
    assert 'type="MIX_AIC_1_2"' in only(result).help
    assert_clean(run(kernel, y, type="MIX_AIC_1_1"))


def test_skipping_a_mode_loses_nothing():
    assert_clean(run(lambda: (ResetMask(), SetVectorMask(half, 8)), type="AIC_ONLY"))


def test_uninitialised_shows_only_the_unwritten_bytes():
    def from_ub(y):
        Duplicate(ub(), 1.0, 20)
        Duplicate(ub(128), 1.0, 24)
        PipeBarrier(PIPE_ALL)
        DataCopy(window(y), ub(), 64)

    def from_gm(x, y):
        DataCopy(ub(), window(x + 8), DataCopyParams(2, 1, 1, 0))
        PipeBarrier(PIPE_ALL)
        DataCopy(window(y), ub(), 16)

    y, x = np.zeros(64, float32), ascendsim.empty(64, float32)
    x[:14] = x[25:] = 1
    assert "UB bytes 80..128 and 224..256" in only(run(from_ub, y)).labels[0].text
    assert "bytes 56..64 and 96..100 of `x`" in only(run(from_gm, x, y)).labels[0].text


TRUNCATING = """
import numpy as np, ascendsim
from ascendsim.ascendc import *

@ascendsim.kernel
def total(x):
    source, tile = GlobalTensor(float32), LocalTensor(float32, TPosition.VECCALC, 0, 128)
    source.SetGlobalBuffer(x)
    DataCopy(tile, source, 100)
    PipeBarrier(PIPE_ALL)
    tile.GetValue(99)

def test_total():
    ascendsim.launch(total, np.ones(128, float32))
"""


def test_pytest_shows_the_error_its_cause_and_none_of_the_simulator(tmp_path):
    (tmp_path / "test_total.py").write_text(TRUNCATING)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "KernelError: uninitialised in `total` at test_total.py:11: never-written data" in shown
    assert "warning[truncated-copy]" in shown
    assert "launching.py" not in shown


def neighbours():
    pipe, a, b = TPipe(), TBuf(), TBuf()
    pipe.InitBuffer(a, 32)
    pipe.InitBuffer(b, 256)
    return a.Get(float32), b.Get(float32)


def spill(y, then):
    a, b = neighbours()
    Duplicate(b, 1.0, 64)
    Duplicate(a, 7.0, 24)
    PipeBarrier(PIPE_ALL)
    then(window(y), a, b)


@pytest.mark.parametrize("data", [True, False])
@pytest.mark.parametrize(
    ("then", "where"),
    [
        (lambda y, a, b: DataCopy(y, b, 64), "32..96"),
        (lambda y, a, b: Abs(b, b, 64), "32..96"),
        (lambda y, a, b: b.GetValue(9), "68..72"),
        (lambda y, a, b: (Duplicate(b, 1.0, 8), Abs(a, b[8], 8)), "64..96"),
    ],
)
def test_an_overrun_that_is_read_through_the_neighbour_is_an_error(then, where, data):
    finding = only(run(spill, np.zeros(64, float32), then, data=data))
    assert (finding.code, finding.severity) == ("tensor-overrun", "error")
    assert f"out of `a` and overwrites UB bytes {where} in `b`" in finding.message
    assert sources(finding)[0] == "Duplicate(a, 7.0, 24)"


@pytest.mark.parametrize(
    "then",
    [
        lambda y, a, b: None,
        lambda y, a, b: DataCopy(y, b[16], 48),
        lambda y, a, b: DataCopy(y, a, 24),
        lambda y, a, b: DataCopy(y, ub(0, 24), 24),
        lambda y, a, b: (Duplicate(b, 2.0, 16), Abs(b, b, 64)),
    ],
)
def test_an_overrun_that_harms_nothing_stays_a_warning(then):
    assert set(codes(run(spill, np.zeros(64, float32), then))) == {"tensor-overrun?"}
