"""The trace, the profiler's tables, and what all writers have in common."""

import csv
import json
from collections import Counter, defaultdict
from itertools import pairwise

import pytest

import ascendsim
from ascendsim import Result
from ascendsim.report.files import replacing
from tests.report.specimens import RUNS, run_double, run_exponentials, run_handovers

WRITERS = [Result.write_html, Result.write_trace, Result.write_profile]


def events_of(result, tmp_path):
    result.write_trace(tmp_path / "trace.json")
    return json.loads((tmp_path / "trace.json").read_text(encoding="utf-8"))["traceEvents"]


def slices_of(events):
    """For each track: (first nanosecond, last nanosecond, event)."""
    tracks, begun = defaultdict(list), {}
    for event in events:
        track, time = (event["pid"], event["tid"]), round(1000 * event.get("ts", 0))
        if event["ph"] == "X":
            tracks[track].append((time, time + round(1000 * event["dur"]), event))
        elif event["ph"] == "B":
            assert begun.setdefault(track, (time, event))[1] is event
        elif event["ph"] == "E":
            start, opening = begun.pop(track)
            assert opening["name"] == event["name"]
            tracks[track].append((start, time, opening))
    assert not begun
    return tracks


def is_flag(event):
    return event["cname"] in ("black", "yellow")


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_trace_has_the_vendors_layout(tmp_path):
    events = events_of(run_handovers(blocks=2), tmp_path)
    assert '"profilingType":"op"' in (tmp_path / "trace.json").read_text().partition("[")[0]
    cores = {e["pid"]: e["args"]["sort_index"] for e in events if e["name"] == "process_sort_index"}
    assert cores == {
        "core0.cubecore0": 1, "core0.veccore0": 2, "core0.veccore1": 3,
        "core1.cubecore0": 4, "core1.veccore0": 5, "core1.veccore1": 6,
    }  # fmt: skip
    tracks = {e["tid"]: e["args"]["sort_index"] for e in events if e["name"] == "thread_sort_index"}
    assert tracks == {"SCALAR": 1, "MTE2": 6, "MTE3": 8}
    colours = {e["name"]: e["cname"] for e in events if "cname" in e}
    assert (colours["SET_FLAG"], colours["WAIT_FLAG"]) == ("black", "yellow")
    assert {e["cat"] for e in events if e["ph"] == "s"} == {
        "MTE2ToMTE3", "MTE3ToMTE2", "MTE3ToSCALAR", "MTE2ToSCALAR",
    }  # fmt: skip


def test_instructions_are_at_their_times_in_microseconds(tmp_path):
    result = run_double(1)
    work = [record for record in result.timeline if "flag" not in record.name]
    drawn = [event for event in events_of(result, tmp_path) if event["ph"] == "X"]
    assert [event["tid"] for event in drawn] == ["MTE2", "VECTOR", "MTE3"]
    for record, event in zip(work, drawn, strict=True):
        assert event["name"] == record.name
        assert event["ts"] == pytest.approx(record.start / 1800, abs=0.0005)
        assert event["ts"] + event["dur"] == pytest.approx(record.end / 1800, abs=0.0005)
        assert event["args"]["code"].startswith(f"{record.location.file}:{record.location.line}")


@pytest.mark.parametrize("name", RUNS)
def test_every_instruction_is_a_slice_and_no_slices_cross(name, tmp_path):
    result = RUNS[name]()
    tracks = slices_of(events_of(result, tmp_path))
    assert sum(map(len, tracks.values())) == len(result.timeline)
    for slices in tracks.values():
        work, flags = ([s[:2] for s in slices if is_flag(s[2]) == kind] for kind in (False, True))
        assert all(a[1] <= b[0] for a, b in pairwise(work))
        assert all(a[1] <= b[0] for a, b in pairwise(flags))
        for begin, end in flags:
            assert begin < end
            assert all(end <= a or b <= begin or a < begin < end < b for a, b in work)
        for _, end, event in slices:
            assert end == pytest.approx(event["args"]["end_cycle"] / 1.8, abs=8)


@pytest.mark.parametrize("name", ["queues", "mixed", "jittered", "more blocks than cores"])
def test_each_wait_has_an_arrow_from_the_set_that_ended_it(name, tmp_path):
    result = RUNS[name]()
    events = events_of(result, tmp_path)
    flags = {
        (*track, end - 1): event
        for track, slices in slices_of(events).items()
        for _, end, event in slices
        if is_flag(event)
    }
    arrows = defaultdict(list)
    for event in events:
        if event["name"] == "flow":
            arrows[event["id"]].append(flags[event["pid"], event["tid"], round(1000 * event["ts"])])
    assert len(arrows) == sum(record.name.startswith("wait_flag") for record in result.timeline)
    delays = {"SET_FLAG": 0, "ffts_cross_core_sync": result.chip.sync.cross_core_latency - 1}
    for tail, head in arrows.values():
        assert tail["args"]["detail"] == head["args"]["detail"]
        arrival = tail["args"]["end_cycle"] + delays[tail["name"]]
        assert head["args"]["end_cycle"] == max(arrival, head["args"]["start_cycle"])
    local = [id(tail) for tail, _ in arrows.values() if tail["name"] == "SET_FLAG"]
    assert len(set(local)) == len(local)


def test_insight_can_pair_each_begin_with_its_end(tmp_path):
    """It goes by name and id, whatever the track, and drops pairs of any other name."""
    events = events_of(run_handovers(blocks=2), tmp_path)
    pairs = defaultdict(list)
    for event in events:
        if event["ph"] in "BE":
            pairs[event["name"], event["id"]].append((event["ph"], event["pid"], event["tid"]))
    assert {name for name, _ in pairs} == {"SET_FLAG", "WAIT_FLAG"}
    for begin, end in pairs.values():
        assert (begin[0], end[0], begin[1:]) == ("B", "E", end[1:])
    assert {"ffts_cross_core_sync", "wait_flag_dev"} < {e["name"] for e in events if "dur" in e}


def test_a_trace_needs_a_timeline(tmp_path):
    with pytest.raises(ValueError, match="trace=True"):
        run_double(trace=False).write_trace(tmp_path / "trace.json")
    assert not list(tmp_path.iterdir())


def test_the_profile_of_a_vector_kernel(tmp_path):
    result = run_exponentials(1 << 16, blocks=2)
    result.write_profile(tmp_path)
    (basics,) = table(tmp_path / "OpBasicInfo.csv")
    assert float(basics.pop("Task Duration(us)")) == pytest.approx(result.duration_us)
    assert basics.pop("Pid").isdigit()
    assert basics == {
        "Op Name": "exponentials", "Op Type": "vector", "Block Dim": "2", "Mix Block Dim": "NA",
        "Device Id": "0", "Current Freq": "1800", "Rated Freq": "1800",
    }  # fmt: skip
    for core, row in zip(result.cores, table(tmp_path / "PipeUtilization.csv"), strict=True):
        assert (row["block_id"], row["sub_block_id"]) == (str(core.block), "vector0")
        assert int(row["aiv_total_cycles"]) == core.cycles
        assert float(row["aiv_vec_ratio"]) == pytest.approx(core.utilisation["V"], abs=1e-6)
        seconds = core.busy["MTE2"] / 1.8e9
        assert float(row["aiv_mte2_time(us)"]) == pytest.approx(seconds * 1e6, abs=1e-6)
        assert float(row["aiv_mte2_active_bw(GB/s)"]) == pytest.approx(2**16 / 2**30 / seconds)
        assert {row[column] for column in row if column.startswith("aic_")} == {"NA"}


def test_the_columns_are_in_msprofs_order(tmp_path):
    run_handovers().write_profile(tmp_path)
    columns = list(table(tmp_path / "PipeUtilization.csv")[0])
    places = {
        "aic_mte3_active_bw(GB/s)": 12, "aic_icache_miss_rate": 16, "aic_scalar_time(us)": 17,
        "aic_scalar_wait_time(us)": 26, "aiv_mte2_time(us)": 31, "aiv_scalar_ratio": 39,
        "aiv_scalar_vector_stall_time(us)": 45, "aiv_scalar_wait_time(us)": 47,
        "aic_scalar_wait_id0_time(us)": 48, "aic_mte2_active_bw(GB/s)": len(columns) - 1,
    }  # fmt: skip
    assert {name: columns.index(name) for name in places} == places
    rows = table(tmp_path / "core0.veccore0" / "core0.veccore0_instr_exe.csv")
    assert list(rows[0])[-1] == "detail"
    assert all("nBurst" in row["detail"] for row in rows if row["instr"].startswith("copy"))


def test_ratios_of_a_mixed_kernel_are_of_the_task_duration(tmp_path):
    result = run_handovers()
    result.write_profile(tmp_path)
    (basics,) = table(tmp_path / "OpBasicInfo.csv")
    assert (basics["Op Type"], basics["Block Dim"], basics["Mix Block Dim"]) == ("mix", "1", "2")
    rows = table(tmp_path / "PipeUtilization.csv")
    assert [row["sub_block_id"] for row in rows] == ["cube0", "vector0", "vector1"]
    expected = result.cores[0].busy["MTE3"] / 1800 / result.duration_us
    assert float(rows[0]["aic_mte3_ratio"]) == pytest.approx(expected, abs=1e-6)
    assert float(rows[1]["aiv_scalar_wait_id0_time(us)"]) > 0


@pytest.mark.parametrize("name", RUNS)
def test_the_tables_of_each_core_count_its_instructions(name, tmp_path):
    result = RUNS[name]()
    result.write_profile(tmp_path)
    assert len(table(tmp_path / "PipeUtilization.csv")) == len(result.cores)
    own = [record for record in result.timeline if record.core == "aiv0"]
    for suffix, column, expected in (
        ("instr", "instr", Counter(record.name for record in own)),
        ("code", "code", Counter(f"{r.location.file}:{r.location.line}" for r in own)),
    ):
        counted = Counter()
        for row in table(tmp_path / "core0.veccore0" / f"core0.veccore0_{suffix}_exe.csv"):
            counted[row[column]] += int(row["call_count"])
        assert counted == expected


def test_a_profile_without_a_timeline_has_the_totals(tmp_path):
    run_double(trace=False).write_profile(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"OpBasicInfo.csv", "PipeUtilization.csv"}
    assert table(tmp_path / "PipeUtilization.csv")[0]["aiv_mte2_active_bw(GB/s)"] == "NA"


@pytest.mark.parametrize("name", ["=1+1", "+a", "-a", "@a", "\t=a", ' =a,"温度"\n'])
def test_a_cell_cannot_become_a_formula(name, tmp_path):
    def body():
        pass

    body.__name__ = body.__qualname__ = name
    ascendsim.launch(ascendsim.kernel(body)).write_profile(tmp_path)
    assert table(tmp_path / "OpBasicInfo.csv")[0]["Op Name"] == f"'{name}"


@pytest.mark.parametrize("write", WRITERS)
def test_writers_make_folders_and_explain_bad_paths(write, tmp_path):
    result = run_double()
    write(result, str(tmp_path / "new" / "报告"))
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["报告"]
    (tmp_path / "plain").touch()
    with pytest.raises(NotADirectoryError, match=r"cannot write .*plain is a file"):
        write(result, tmp_path / "plain" / "report")
    with pytest.raises(TypeError, match="needs a path"):
        write(result, None)
    with pytest.raises(ValueError, match="needs a path"):
        write(result, "")


def test_a_folder_is_not_replaced_by_a_file(tmp_path):
    with pytest.raises(OSError, match="cannot write"):
        run_double().write_html(tmp_path)


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file_whole(failure, tmp_path):
    path = tmp_path / "report"
    path.write_text("old")
    with pytest.raises(type(failure)), replacing(path) as file:
        file.write("half of the new")
        raise failure
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
