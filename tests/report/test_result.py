import gc
import pickle
import subprocess
import sys
import tracemalloc
import weakref

import numpy as np
import pytest

import ascendsim
from ascendsim.cce import *
from ascendsim.pipes.machine import Machine
from tests.report.specimens import RUNS, double, racy, run_double, run_exponentials

PROGRAM = [
    ("MTE2", "copy_gm_to_ubuf"), ("MTE2", "set_flag"), ("V", "wait_flag"), ("V", "vadd"),
    ("V", "set_flag"), ("MTE3", "wait_flag"), ("MTE3", "copy_ubuf_to_gm"),
]  # fmt: skip


def test_a_result_describes_its_launch():
    result = run_double(3, chip="910B4")
    assert (result.kernel, result.block_dim, result.chip.name) == ("double", 3, "910B4")
    assert [(core.name, core.kind, core.block) for core in result.cores] == [
        (f"aiv{block}", "aiv", block) for block in range(3)
    ]
    assert result.cycles == max(record.end for record in result.timeline)
    assert result.duration_us > result.cycles / 1650
    assert repr(result).startswith("<Result of 'double' on 910B4")


@pytest.mark.parametrize("trace", [True, False])
def test_the_bottleneck_is_the_pipe_with_the_most_to_do(trace):
    assert run_exponentials(passes=1, trace=trace).bottleneck == "MTE2"
    assert run_exponentials(passes=8, trace=trace).bottleneck == "V"


def test_the_timeline_gives_each_block_in_program_order():
    timeline = run_double(50).timeline
    assert [(record.pipe, record.name) for record in timeline] == PROGRAM * 50
    assert [record.block for record in timeline] == [n for n in range(50) for _ in PROGRAM]
    assert all(f"{record.name}(" in record.location.source for record in timeline)


def test_what_is_queued_precedes_a_scalar_access_in_the_same_cycle():
    @ascendsim.kernel
    def mixed():
        vector_dup(ubuf(512, half), 0.0, 1, 1, 1, 8, 8)
        ubuf(0, half)[0] = 1.0

    assert [record.pipe for record in ascendsim.launch(mixed).timeline] == ["V", "S"]


def test_the_timeline_is_a_sequence():
    timeline = run_double(3).timeline
    records = list(timeline)
    assert len(timeline) == 21
    assert [timeline[index] for index in range(-21, 21)] == records * 2
    assert timeline[5:18:4] == records[5:18:4]
    assert timeline == records == list(timeline)
    with pytest.raises(IndexError, match="21 instructions"):
        timeline[21]


def test_without_a_trace_the_timeline_is_empty():
    assert not run_double(trace=False).timeline


def test_what_auto_sync_added_is_listed():
    (barrier,) = run_exponentials(1 << 15, passes=3, blocks=2).insertions
    assert (barrier.src, barrier.dst, barrier.count) == ("V", "V", 4)
    assert "Exp(" in barrier.location.source


def test_a_result_keeps_neither_the_arrays_nor_the_machine():
    def machines():
        gc.collect()
        return sum(type(each) is Machine for each in gc.get_objects())

    x, y, before = np.ones(128, np.float16), ascendsim.empty(128, np.float16), machines()
    result = ascendsim.launch(double, x, y)
    assert str(result)
    references = [weakref.ref(x), weakref.ref(y)]
    del x, y
    assert machines() <= before
    assert [reference() for reference in references] == [None, None]


def test_a_result_retains_at_most_64_bytes_an_instruction():
    @ascendsim.kernel
    def barriers(count):
        for _ in range(count):
            pipe_barrier(PIPE_V)

    str(ascendsim.launch(barriers, 1))
    tracemalloc.start()
    try:
        result = ascendsim.launch(barriers, 10_000)
        assert str(result) and result.timeline[-1]
        gc.collect()
        retained = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert retained <= 64 * len(result.timeline)


def test_a_launch_imports_no_view():
    script = (
        "import sys, ascendsim; ascendsim.launch(ascendsim.kernel(lambda: None)); "
        "print(*(name for name in sys.modules if name.startswith(('ascendsim.report.', 'rich'))))"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    names = {name.rpartition(".")[2] for name in loaded.split()}
    assert names == {"result", "run", "capture", "excerpts", "timeline"}


@pytest.mark.parametrize("name", RUNS)
def test_results_pickle(name):
    result = RUNS[name]()
    fresh = pickle.dumps(result)
    expected = (str(result), list(result.timeline), result.timeline[:2], result.cores)
    for copy in map(pickle.loads, (fresh, pickle.dumps(result))):
        assert (str(copy), list(copy.timeline), copy.timeline[:2], copy.cores) == expected


def test_a_kernel_error_pickles_with_its_result():
    with pytest.raises(ascendsim.KernelError) as caught:
        ascendsim.launch(racy, np.ones(128, np.float16), np.ones(128, np.float16))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert "error[race]" in str(copy)
    assert copy.result.findings == caught.value.result.findings
