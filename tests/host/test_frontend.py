"""The seam for front ends: Python's own, and a stand-in for another language."""

import operator

import numpy as np
import pytest

import ascendsim
from ascendsim import ascendc
from ascendsim.cce import *
from ascendsim.cce import _internal as internal
from tests.scripted import Scripted


def chain(location):
    return [location.source, *chain(location.caller)] if location else []


def test_each_call_has_its_own_chain_of_callers():
    def leaf():
        pipe_barrier(PIPE_V)

    def mid():
        leaf()

    @ascendsim.kernel
    def twice():
        mid()  # first
        mid()  # second

    assert [chain(record.location) for record in ascendsim.launch(twice).timeline] == [
        ["pipe_barrier(PIPE_V)", "leaf()", "mid()  # first"],
        ["pipe_barrier(PIPE_V)", "leaf()", "mid()  # second"],
    ]


def test_another_language_gives_its_own_lines():
    kernel = Scripted(lambda _: pipe_barrier(PIPE_V), lambda _: trap())
    result = ascendsim.launch(kernel, check="report")
    assert [str(record.location) for record in result.timeline] == ["script.cpp:1"]
    assert [(f.code, str(f.locations[0])) for f in result.findings] == [("trap", "script.cpp:2")]


def test_the_tiling_key_reaches_the_kernel_and_may_choose_its_type():
    seen = []
    kernel = Scripted(lambda core: seen.append((core.kind, internal.tiling_key())))
    ascendsim.launch(kernel)
    ascendsim.launch(kernel, tiling_key=7)
    assert seen == [("aiv", 0), ("aic", 7), ("aiv", 7), ("aiv", 7)]


def test_arithmetic_takes_time_in_fractions_of_a_cycle():
    assert ascendsim.launch(Scripted(*[lambda core: core.advance(0.5)] * 21)).cycles == 10


def test_arithmetic_counts_toward_runaway():
    kernel = Scripted(*[lambda core: core.advance(1, instructions=600)] * 3)
    (finding,) = ascendsim.launch(kernel, max_instructions=1000, check="report").findings
    assert (finding.code, finding.locations[0].line) == ("runaway", 2)


def test_a_raw_address_finds_the_buffer_that_its_own_core_declared():
    found = {}

    @ascendsim.kernel
    def declaring():
        pipe, scratch = ascendc.TPipe(), ascendc.TBuf(ascendc.TPosition.VECCALC)
        pipe.InitBuffer(scratch, 64 << get_block_idx())
        held = internal.buffer_at(ubuf(0, half).space, 100)
        found[get_block_idx()] = held and (held.start, held.stop)

    ascendsim.launch(declaring, block_dim=2)
    assert found == {0: None, 1: (0, 128)}


def test_pointers_compare_by_memory_and_address():
    @ascendsim.kernel
    def comparing(x):
        tensor = ascendc.LocalTensor(half, ascendc.TPosition.VECCALC, 0, 64)
        assert gm(int(x), half) == x != x + 1
        assert tensor.GetPhyAddr() == ubuf(0, half) != cbuf(0, half)
        assert len({tensor.GetPhyAddr(), ubuf(0, float32), ubuf(32, half)}) == 2
        assert tensor.GetPhyAddr() < ubuf(32, half) <= ubuf(32, half)
        assert x + 2 > x >= gm(int(x), half)
        assert x and ubuf(0, half) and not gm(0, half)

    assert ascendsim.launch(comparing, np.zeros(8, np.float16)).ok


@pytest.mark.parametrize(
    "misuse",
    [len, list, lambda p: p * 2, lambda p: 2 * p, lambda p: operator.lt(p, cbuf(0, half))],
)
def test_a_pointer_is_no_tuple(misuse):
    with pytest.raises(TypeError, match=r"pointer|no order"):
        misuse(ubuf(0, half))
