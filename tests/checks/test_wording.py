"""How findings read: in C++, with their callers, and from files of any encoding."""

import numpy as np
import pytest

import ascendsim
from ascendsim import ascendc
from ascendsim.cce import *
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Finding, Label, Location
from ascendsim.diagnostics.spelling import in_cpp
from tests.harness import only_finding
from tests.scripted import Scripted


def tensor(address):
    return ascendc.LocalTensor(np.float32, ascendc.TPosition.VECCALC, address, 64)


def test_help_is_spelt_in_the_language_of_the_kernel():
    kernel = Scripted(lambda _: ascendc.WaitFlag(ascendc.HardEvent.MTE2_V, 0))
    (finding,) = ascendsim.launch(kernel, check="report").findings
    assert "add `SetFlag<HardEvent::MTE2_V>(EVENT_ID0);` before script.cpp:1" in finding.help

    kernel = Scripted(*[lambda _: ascendc.Adds(tensor(0), tensor(0), 1, 64)] * 2)
    kernel.auto_sync = False
    (finding,) = ascendsim.launch(kernel, check="report").findings
    assert finding.help == "add `PipeBarrier<PIPE_V>();` before script.cpp:2"

    kernel = Scripted(lambda _: wait_flag_dev(0))
    (finding,) = ascendsim.launch(kernel, check="report").findings
    assert finding.help.startswith(
        "declare it with `KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);`, "
        "or KERNEL_TYPE_MIX_AIC_1_2 for"
    )


@pytest.mark.parametrize(
    ("python", "cpp"),
    [
        (
            "`SetFlag(HardEvent.V_S, EVENT_ID1); WaitFlag(HardEvent.V_S, EVENT_ID1)`",
            "`SetFlag<HardEvent::V_S>(EVENT_ID1); WaitFlag<HardEvent::V_S>(EVENT_ID1);`",
        ),
        (
            "`CrossCoreSetFlag(2, PIPE_FIX, 0)` and `CrossCoreWaitFlag(0)`",
            "`CrossCoreSetFlag<2, PIPE_FIX>(0);` and `CrossCoreWaitFlag(0);`",
        ),
        ("`SyncAll(isAIVOnly=False)`", "`SyncAll<false>();`"),
        ("`pipe_barrier(PIPE_V)`", "`pipe_barrier(PIPE_V);`"),
        ("under `if ASCEND_IS_AIC:`", "under `if ASCEND_IS_AIC { ... }`"),
        ("use TBuf(TPosition.VECCALC) of float32", "use TBuf<TPosition::VECCALC> of float"),
        ("`pipe = TPipe()`", "`TPipe pipe;`"),
        ("`inQueue[0]` before Kernel.H:12", "`inQueue[0]` before Kernel.H:12"),
    ],
)
def test_each_spelling(python, cpp):
    assert in_cpp(python) == cpp


def rendered(location):
    return str(Finding("race", "error", "", (Label(location, "here"),), "")).splitlines()[2:]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_source_is_read_with_a_bom_or_crlf(encoding, newline, tmp_path):
    path = tmp_path / "核 函数.cpp"
    lines = ["/* 搬入 */ AscendC::Cast<half>(a); // \x1b[2J", "\f", "\tque->EnQue(a);"]
    path.write_bytes(newline.join(lines).encode(encoding))
    assert rendered(Location(str(path), 1)) == [
        r"    1 | /* 搬入 */ AscendC::Cast<half>(a); // \x1b[2J",
        r"      |            ^^^^^^^^^^^^^ here",
    ]
    assert Location(str(path), 3).source == "que->EnQue(a);"


def test_comments_in_gbk_leave_the_code_and_its_lines_alone(tmp_path):
    path = tmp_path / "kernel.cpp"
    path.write_bytes("// 搬入\r\nque.EnQue(a); // 入队\r\nque.DeQue();".encode("gbk"))
    assert Location(str(path), 2).source.startswith("que.EnQue(a); // ")
    assert Location(str(path), 3).source == "que.DeQue();"


def test_an_edited_or_undecodable_file_is_still_read(tmp_path):
    path = tmp_path / "kernel.cpp"
    path.write_bytes(b"old();")
    assert Location(str(path), 1).source == "old();"
    path.write_bytes(b"new(); // \xff\xff")
    assert Location(str(path), 1).source.startswith("new();")


def test_a_long_chain_of_callers_is_cut_short():
    location = None
    for line in range(1, 13):
        location = Location("deep.cpp", line, f"level{line}", location)
    assert rendered(location)[1:] == [
        *(f"      | in `level{n}`, called at deep.cpp:{n - 1}" for n in range(12, 4, -1)),
        "      | and 3 more, from deep.cpp:1",
    ]


def test_callers_reach_the_stored_result_and_its_sources():
    def leaf():
        trap()

    def middle():
        leaf()

    result = ascendsim.launch(ascendsim.kernel(lambda: middle()), check="report")
    stored = ascendsim.Result.from_dict(result.to_dict())
    callers = stored.findings[0].locations[0].callers()
    assert [caller.function for caller in callers] == ["middle", "<lambda>"]


@internal.api("aiv")
def Twice(values, ordered=False):  # noqa: N802
    ascendc.Adds(values, values, 1, 64)
    if ordered:
        ascendc.PipeBarrier(PIPE_V)
    ascendc.Muls(values, values, 2, 64)


def test_a_race_inside_one_call_names_the_call_and_shows_its_line_once():
    finding = only_finding(lambda t: Twice(t), np.ones(64, np.float32), auto_sync=False)
    assert finding.message.endswith("inside one call of `Twice`")
    assert "PipeBarrier" not in finding.help
    assert str(finding).count("-->") == 1
    assert "vadds writes" in str(finding) and "vmuls reads" in str(finding)


def test_a_race_between_two_calls_from_one_line_asks_for_a_barrier():
    def body(values):
        for _ in range(2):
            Twice(values, ordered=True)

    finding = only_finding(body, np.ones(64, np.float32), auto_sync=False)
    assert "inside one call" not in finding.message
    assert "PipeBarrier(PIPE_V)" in finding.help
    assert finding.notes == ("the line races with an earlier execution of itself",)
