"""A finding names the mistake: the flag that is there, the caller, the iteration, and only once.

A line that a test expects ends in a mark such as `# @set`.
"""

import inspect
import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import *
from ascendsim.cce import *
from ascendsim.diagnostics import listing
from ascendsim.pipes import notes
from benchmarks import growth
from tests.sync_harness import *

CPP = Path(__file__).with_name("misplaced.cpp")


def marks(source):
    """`file:line` for each mark in a function or a file."""
    if isinstance(source, Path):
        name, lines, first = source.name, source.read_text().splitlines(), 1
    else:
        name, (lines, first) = Path(__file__).name, inspect.getsourcelines(source)
    found = ((re.search(r"@(\w+)$", line), number) for number, line in enumerate(lines, first))
    return {mark[1]: f"{name}:{number}" for mark, number in found if mark}


def advised(body, help, *arguments, **options):
    """The one finding of `body`, whose help must be `help` with the marks filled in."""
    finding = only(run(body, np.zeros(1024, np.float32), *arguments, **options))
    assert finding.help == help.format(**marks(body))
    return finding


def early_set(x):
    for side in (0, 1):
        set_flag(PIPE_V, PIPE_MTE2, side)
    for tile in range(6):
        side = tile % 2
        wait_flag(PIPE_V, PIPE_MTE2, side)
        load(256 * side, x + 64 * tile)
        sync(PIPE_MTE2, PIPE_V, side)
        absolute(1024 + 256 * tile, 256 * side)
        set_flag(PIPE_V, PIPE_MTE2, side)  # @set
        absolute(4096 + 256 * tile, 256 * side)  # @use
    for side in (0, 1):
        wait_flag(PIPE_V, PIPE_MTE2, side)


@pytest.mark.parametrize("options", [{}, {"jitter_seed": 1}, {"trace": False}, {"block_dim": 3}])
def test_a_set_that_is_too_early_is_shown_with_the_first_iteration_that_it_spoils(options):
    finding = advised(early_set, "move `set_flag` at {set} to after {use}", **options)
    (flag,) = finding.related
    assert (str(flag.location), flag.text) == (
        marks(early_set)["set"],
        "sets V_MTE2 id 0 too early",
    )
    assert [label.iteration for label in finding.labels] == [0, 2]
    assert "aiv0 MTE2, iteration 2: " in str(finding)
    assert "# @set" in str(finding)


def test_a_wait_that_is_too_late():
    def body(x):
        load(0, x)
        set_flag(PIPE_MTE2, PIPE_V, 0)
        for row in range(3):  # @loop
            absolute(256 + 256 * row, 0)
        wait_flag(PIPE_MTE2, PIPE_V, 0)  # @wait

    advised(body, "move `wait_flag` at {wait} to before the loop at {loop}")


def test_a_set_and_its_wait_move_together_and_keep_their_condition():
    def body(x, early):
        if early:
            set_flag(PIPE_MTE2, PIPE_V, 0)  # @set
            wait_flag(PIPE_MTE2, PIPE_V, 0)  # @wait
        load(0, x)  # @load
        absolute(256, 0)

    help = "move `set_flag` at {set} and `wait_flag` at {wait} to after {load}"
    advised(body, f"{help}, under the same condition", True)


def test_a_flag_that_is_needed_where_it_stands_is_left_there():
    def body(x):
        load(0, x)
        sync(PIPE_MTE2, PIPE_V)
        absolute(1024, 0)
        load(256, x)
        absolute(2048, 256)  # @use

    calls = "set_flag(PIPE_MTE2, PIPE_V, EVENT_ID1); wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID1)"
    assert not advised(body, f"add `{calls}` before {{use}}").related


def test_a_flag_the_wrong_way_round_is_changed_at_the_wrappers_caller():
    def body(x):
        sync(PIPE_V, PIPE_MTE2)
        load(0, x)
        sync(PIPE_V, PIPE_MTE2)  # @flag
        absolute(256, 0)

    finding = advised(body, "change `PIPE_V, PIPE_MTE2` to `PIPE_MTE2, PIPE_V` at {flag}")
    assert finding.related[0].text.endswith("the wrong way round")


def test_a_flag_on_the_wrong_pipe_is_changed_with_the_calls_that_prime_and_drain_it():
    def body(x):
        SetFlag(HardEvent.MTE3_MTE2, 0)  # @prime
        for tile in range(3):
            WaitFlag(HardEvent.MTE3_MTE2, 0)  # @wait
            load(0, x)
            sync(PIPE_MTE2, PIPE_V)
            absolute(256 + 256 * tile, 0)
            SetFlag(HardEvent.MTE3_MTE2, 0)  # @set
        WaitFlag(HardEvent.MTE3_MTE2, 0)  # @drain

    advised(body, "change `MTE3_MTE2` to `V_MTE2` at {prime}, {wait}, {set} and {drain}")


def test_a_set_without_a_wait_gets_one_and_is_one_finding():
    def body(x):
        for tile in range(3):
            load(256 * tile, x)
            set_flag(PIPE_MTE2, PIPE_V, 2)
            absolute(1024 + 256 * tile, 256 * tile)  # @use

    finding = advised(body, "add `wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID2)` before {use}")
    assert {each.code for each in finding.folded} == {"double-set", "leftover-flag"}


def queue_of_tiles():
    pipe, queue = TPipe(), TQue(TPosition.VECIN, 1)
    pipe.InitBuffer(queue, 2, 256)
    return queue, LocalTensor(float32, TPosition.VECCALC, 1024, 64)


def fetch(tile, x):
    source = GlobalTensor(float32)
    source.SetGlobalBuffer(x)
    DataCopy(tile, source, 64)


def early_enque(x):
    queue, out = queue_of_tiles()
    tile = queue.AllocTensor(float32)
    queue.EnQue(tile)  # @call
    fetch(tile, x)  # @work
    Abs(out, queue.DeQue(float32), 64)


def late_deque(x):
    queue, out = queue_of_tiles()
    tile = queue.AllocTensor(float32)
    fetch(tile, x)
    queue.EnQue(tile)
    Abs(out, tile, 64)  # @work
    queue.DeQue(float32)  # @call


def early_free(x):
    queue, out = queue_of_tiles()
    for _ in range(4):
        tile = queue.AllocTensor(float32)
        fetch(tile, x)
        queue.EnQue(tile)
        tile = queue.DeQue(float32)
        queue.FreeTensor(tile)  # @call
        Abs(out, tile, 64)  # @work


def free_before_yield(x):
    queue, out = queue_of_tiles()

    @contextmanager
    def loaded():
        tile = queue.AllocTensor(float32)
        fetch(tile, x)
        queue.EnQue(tile)
        tile = queue.DeQue(float32)
        queue.FreeTensor(tile)  # @call
        yield tile  # @work

    for _ in range(4):
        with loaded() as tile:
            Abs(out, tile, 64)


@pytest.mark.parametrize(
    ("body", "help"),
    [
        (early_enque, "move `queue.EnQue` at {call} to after {work}"),
        (late_deque, "move `queue.DeQue` at {call} to before {work}"),
        (early_free, "move `queue.FreeTensor` at {call} to after {work}"),
        (free_before_yield, "move `queue.FreeTensor` at {call} to after {work}"),
    ],
)
def test_a_queue_call_is_moved(body, help):
    advised(body, help)


def early_signal(x):
    if get_block_idx():
        fill(0)
        sync(PIPE_V, PIPE_MTE3)
        CrossCoreSetFlag(0, PIPE_MTE3, 1)  # @call
        store(x, 0)  # @work
        CrossCoreWaitFlag(1)
    else:
        CrossCoreSetFlag(0, PIPE_MTE3, 1)
        CrossCoreWaitFlag(1)
        load(0, x)


def late_receipt(x):
    if get_block_idx():
        publish(x)
        CrossCoreSetFlag(0, PIPE_MTE3, 1)
        CrossCoreWaitFlag(1)
    else:
        CrossCoreSetFlag(0, PIPE_MTE3, 1)
        load(0, x)  # @work
        CrossCoreWaitFlag(1)  # @call


def signal_from_another_pipe(x):
    if get_block_idx():
        publish(x)
    CrossCoreSetFlag(0, PIPE_V, 1)  # @call
    CrossCoreWaitFlag(1)
    if not get_block_idx():
        load(0, x)


def early_barrier(x):
    SyncAll()  # @call
    publish(x + 64 * get_block_idx())  # @work
    load(1024, x + 64 * (1 - get_block_idx()))


@pytest.mark.parametrize(
    ("body", "help"),
    [
        (early_signal, "move `CrossCoreSetFlag` at {call} to after {work}"),
        (late_receipt, "move `CrossCoreWaitFlag` at {call} to before {work}"),
        (signal_from_another_pipe, "change `PIPE_V` to `PIPE_MTE3` at {call}"),
        (early_barrier, "move `SyncAll` at {call} to after {work}"),
    ],
)
def test_a_flag_between_cores_is_moved_or_changed(body, help):
    finding = advised(body, help, type="MIX_AIV_1_0", block_dim=2)
    assert "flag 14" not in str(finding)


def swapped_set(x):
    for tile in range(3):
        load(256 * tile, x)
        set_flag(PIPE_V, PIPE_MTE2, 0)  # @call
        wait_flag(PIPE_MTE2, PIPE_V, 0)
        absolute(1024 + 256 * tile, 256 * tile)


def swapped_wait(x):
    for tile in range(3):
        load(256 * tile, x)
        set_flag(PIPE_MTE2, PIPE_V, 0)
        wait_flag(PIPE_V, PIPE_MTE2, 0)  # @call
        absolute(1024 + 256 * tile, 256 * tile)


def set_after_its_wait(x):
    fill(0)
    wait_flag(PIPE_V, PIPE_S, 0)  # @wait
    set_flag(PIPE_V, PIPE_S, 0)  # @call


@pytest.mark.parametrize(
    ("body", "help"),
    [
        (swapped_set, "change `PIPE_V, PIPE_MTE2` to `PIPE_MTE2, PIPE_V` at {call}"),
        (swapped_wait, "change `PIPE_V, PIPE_MTE2` to `PIPE_MTE2, PIPE_V` at {call}"),
        (set_after_its_wait, "move `set_flag` at {call} to before {wait}"),
    ],
)
def test_a_deadlock_names_the_one_call_that_is_wrong(body, help):
    assert advised(body, help).code == "deadlock"


def give(src, dst, event_id=0):
    set_flag(src, dst, event_id)


def take(src, dst, event_id=0):
    wait_flag(src, dst, event_id)


def test_a_deadlock_tells_flags_apart_behind_wrappers():
    def body(x):
        for tile, side in enumerate([0, 1] * 2):
            take(PIPE_V, PIPE_MTE2, side)
            load(256 * side, x)
            give(PIPE_MTE2, PIPE_V)
            take(PIPE_MTE2, PIPE_V)  # @full
            absolute(1024 + 256 * tile, 256 * side)
            give(PIPE_V, PIPE_MTE2, side)  # @set

    finding = only(run(body, np.zeros(64, np.float32)))
    assert "the set at {set} is stuck behind {full}".format(**marks(body)) in finding.notes[0]
    assert "before the loop" in finding.help


def test_two_flags_left_by_one_wrapper_are_two_findings():
    def body():
        give(PIPE_V, PIPE_MTE2)
        give(PIPE_V, PIPE_MTE3)

    assert codes(run(body)) == ["leftover-flag?"] * 2


def test_the_time_in_a_wrappers_wait_counts_at_its_caller():
    def body(x):
        load(0, x)
        sync(PIPE_MTE2, PIPE_V)  # @first
        absolute(256, 0)
        sync(PIPE_V, PIPE_MTE3)  # @second

    lines = run(body, np.zeros(64, np.float32)).analysis.lines
    assert {str(line.location) for line in lines if line.waiting} == set(marks(body).values())


def test_two_mistakes_through_one_helper_get_a_fix_at_each_caller():
    def body(x):
        load(0, x)
        absolute(1024, 0)  # @first
        load(256, x)
        absolute(2048, 256)  # @second

    findings = run(body, np.zeros(64, np.float32)).findings
    assert [finding.help.split()[-1] for finding in findings] == list(marks(body).values())


def test_a_barrier_that_one_core_skips_is_called_by_its_name():
    def body():
        if get_block_idx():
            SyncAll()

    text = str(only(run(body, type="MIX_AIV_1_0", block_dim=3)))
    assert "SyncAll(): aiv0 ended without calling it" in text
    assert not re.search("flag", text)


def test_a_fault_gives_its_iteration():
    def body(x):
        for tile in range(9):
            load(256 * tile, x + 64 * tile)
            fill(8192 + 256 * tile)

    assert only(run(body, np.zeros(320, np.float32))).labels[0].iteration == 5


def allocated_once(x):
    queue, out = queue_of_tiles()
    tile = queue.AllocTensor(float32)
    for _ in range(3):
        fetch(tile, x)
        queue.EnQue(tile)
        Abs(out, queue.DeQue(float32), 64)
        queue.FreeTensor(tile)


def test_what_follows_from_a_misused_queue_is_folded_under_it_unless_that_is_suppressed():
    finding = only(run(allocated_once, np.zeros(64, np.float32)))
    assert finding.code == "queue-misuse"
    assert {each.code for each in finding.folded} == {"race", "double-set", "leftover-flag"}
    assert "race" in codes(run(allocated_once, np.zeros(64, np.float32), suppress=["queue-misuse"]))


def test_an_error_is_not_hidden_under_the_warning_that_explains_it():
    def body(x):
        tile, gm = LocalTensor(float32, TPosition.VECCALC, 0, 16), GlobalTensor(float32)
        gm.SetGlobalBuffer(x)
        DataCopy(tile, gm, 12)  # @copy
        sync(PIPE_MTE2, PIPE_MTE3)
        DataCopy(gm, tile, 16)

    error, warning = run(body, np.zeros(16, np.float32)).findings
    assert (error.code, warning.code, error.help) == (
        "uninitialised",
        "truncated-copy",
        warning.help,
    )
    assert error.notes[0] == "the likely cause is the truncated-copy at {copy}".format(
        **marks(body)
    )


def test_a_finding_on_one_line_and_in_a_stored_result(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1])
    result = run(early_set, np.zeros(1024, np.float32))
    finding = only(result)
    where = f"sync_harness.py:{finding.locations[1].line}"
    assert finding.one_line() == f"{where}: error: {finding.message} [race]; help: {finding.help}"
    assert ascendsim.Result.from_dict(result.to_dict()).findings == result.findings


def test_a_race_beyond_the_journal_still_gets_a_fix(monkeypatch):
    monkeypatch.setattr(notes, "MOST_STEPS", 4)
    finding = only(run(early_set, np.zeros(1024, np.float32)))
    assert finding.help.startswith("add `set_flag(PIPE_V, PIPE_MTE2, EVENT_ID2); ")


@pytest.mark.parametrize("make", [growth.one_buffer, growth.racing_lines])
def test_many_lines_that_race_alike_are_one_short_report(make, tmp_path):
    result = run(*make(400, tmp_path))
    finding = only(result)
    assert len(finding.folded) == 100
    assert 199 <= len(finding.folded) + finding.unlisted < 10 * 400
    assert "more places race like this" in finding.notes[-1]
    assert len(str(result)) < 4000


def test_an_error_is_found_behind_many_warnings(tmp_path):
    def absolute_of(dst, src):
        return f"vabs(ubuf({dst}, float32), ubuf({src}, float32), 1, 1, 1, 8, 8)"

    lines = [absolute_of(256, 512), *[absolute_of(0, 512)] * 300, absolute_of(0, 256)]
    (error,) = run(growth.unrolled(lines, tmp_path), None).errors
    assert [location.line for location in error.locations] == [5, 306]


def test_only_the_first_findings_are_printed(tmp_path):
    lines = [
        f"set_flag(PIPE_V, PIPE_MTE2, {8 + n}); wait_flag(PIPE_V, PIPE_MTE2, {n % 8})"
        for n in range(25)
    ]
    result = run(growth.unrolled(lines, tmp_path), None)
    assert len(result.findings) == 25
    assert str(result).count("error[field-overflow]:") == 20
    assert [*listing(result.findings)][-1].startswith("and 5 more (5 error[field-overflow])")


@pytest.mark.parametrize(
    ("kernel", "help"),
    [
        ("early_macro", "move `SET_FLAG` at {set} to after {load}"),
        ("wrong_wrapper", "change `MTE3_V` to `MTE2_V` at {wrong}"),
        (
            "no_flag",
            "add `SetFlag<HardEvent::V_MTE2>(EVENT_ID0); WaitFlag<HardEvent::V_MTE2>(EVENT_ID0);` "
            "before {caller}",
        ),
    ],
)
def test_in_cpp_behind_macros_and_templates(kernel, help):
    module = ascendsim.compile(CPP)
    result = ascendsim.launch(module[kernel], np.zeros(64, np.float32), check="report")
    assert only(result).help == help.format(**marks(CPP))
