"""`ascendsim compare`, on files as `run --json` writes them."""

import codecs
import html
import json
from pathlib import Path

import pytest

import ascendsim
from tests.cli.command import command
from tests.comparison.versions import ADD, HANG, LONGER_LOAD, RACE, version

VERSION_1 = Path(__file__).parents[1] / "report" / "result_v1.json"
RENAMED = ("def add(", "def other(")


def saved(name, *results):
    documents = [each.to_dict(timeline=False) for each in results]
    Path(name).write_text(json.dumps(documents if len(results) > 1 else documents[0]), "utf-8")
    return name


def test_the_limit_is_on_cycles_which_the_launch_does_not_dilute():
    before, after = version(), version(LONGER_LOAD)
    files = saved("a.json", before), saved("b.json", after)
    slowdown = 100 * (after.cycles / before.cycles - 1)
    assert 100 * (after.duration_us / before.duration_us - 1) < slowdown - 1
    failed = command("compare", *files, "--max-slowdown", slowdown - 0.1)
    assert (failed.exit_code, f"add: {slowdown:.1f}% slower" in failed.stdout) == (1, True)
    assert f"add is {slowdown:.2f}% slower" in failed.stderr
    assert command("compare", *files, "--max-slowdown", f"{slowdown + 0.1}%").exit_code == 0
    assert command("compare", *files).exit_code == 0
    faster = command("compare", *files[::-1], "--max-slowdown", 0)
    assert (faster.exit_code, "% faster" in faster.stdout) == (0, True)


def test_different_chips_are_compared_in_time():
    before, after = version(chip="910B1"), version(chip="910B4")
    comparison = ascendsim.compare(before, after)
    (launch,) = comparison.launches
    assert launch.cycles is None
    assert (launch.time.before, launch.time.after) == (before.duration_us, after.duration_us)
    assert "chip 910B1 at 1850 MHz -> 910B4 at 1650 MHz" in launch.notes
    assert comparison.regressions(0)


def test_other_constants_under_one_name_are_pointed_out():
    older = version().to_dict()
    older["chip_constants"]["vector"]["latency_cycles"] += 1
    comparison = ascendsim.compare(ascendsim.Result.from_dict(older), version())
    assert "constants differ: vector.latency_cycles" in str(comparison)


@pytest.mark.parametrize(
    ("first", "second", "status", "words"),
    [
        ((), [RACE], 1, "the second run has 1 error (race)"),
        ([RACE], (), 0, "the first run has 1 error (race)"),
        ((), [HANG], 1, "the second run was stopped by `deadlock`"),
        ([HANG], (), 1, "the times do not compare"),
    ],
)
def test_runs_with_errors(first, second, status, words):
    files = saved("a.json", version(*first)), saved("b.json", version(*second))
    outcome = command("compare", *files, "--max-slowdown", 50)
    assert (outcome.exit_code, words in outcome.stdout) == (status, True)


def test_work_that_only_the_second_run_skips_fails():
    own_input = ("load(b, y", "load(b, x")
    whole, part = (version(own_input, output=ascendsim.empty(n, "float16")) for n in (128, 256))
    assert "unwritten" in ascendsim.compare(whole, part).regressions()[0]
    assert ascendsim.compare(part, part).regressions() == []


def test_a_wrong_output_fails_however_fast_it_came():
    document = json.loads(command("run", "softmax", "--shape", "8,64", "--json").stdout)
    Path("a.json").write_text(json.dumps(document), "utf-8")
    Path("b.json").write_text(json.dumps(document | {"golden": [{"matches": False}]}), "utf-8")
    assert ascendsim.compare("a.json", "a.json").regressions(0) == []
    assert ascendsim.compare("a.json", "b.json").regressions() == [
        "the second run gave a wrong output"
    ]


def test_several_launches_are_paired_by_name_and_judged_one_by_one():
    add, other, slower = version(), version(RENAMED), version(RENAMED, LONGER_LOAD)
    files = saved("a.json", add, other, add), saved("b.json", add, add, slower)
    comparison = ascendsim.compare(*files)
    assert [(each.kernel, each.cycles.difference > 0) for each in comparison.launches] == [
        ("add", False), ("add", False), ("other", True),
    ]  # fmt: skip
    (regression,) = comparison.regressions(1)
    assert regression.startswith("other is ")
    assert str(comparison).startswith("all launches: ")


def test_launches_that_changed_alike_are_shown_once():
    text = str(ascendsim.compare([version()] * 30, [version(LONGER_LOAD)] * 30))
    assert text.count("critical path") == 1
    assert "1. add and 29 alike: " in text
    assert "and 10 more" in text


def test_fused_kernels_are_judged_together():
    fused = ascendsim.compare([version(), version(RENAMED)], version(LONGER_LOAD))
    assert fused.regressions(0) == []
    assert "other (removed)" in str(fused)
    split = ascendsim.compare(version(), [version(), version(RENAMED)])
    assert split.regressions(99) == ["the whole run is 100.00% slower, beyond the limit of 99%"]


def test_a_renamed_kernel_is_still_paired():
    (launch,) = ascendsim.compare(version(), version(RENAMED)).launches
    assert (launch.notes, launch.cycles.difference) == (("kernel add -> other",), 0)


@pytest.mark.parametrize(
    ("mark", "encoding"), [(codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF8, "utf-8")]
)
def test_a_version_1_file_as_powershell_saves_it(mark, encoding):
    text = VERSION_1.read_text(encoding="utf-8").replace("\n", "\r\n")
    Path("saved.json").write_bytes(mark + text.encode(encoding))
    comparison = ascendsim.compare(VERSION_1, "saved.json")
    assert {line.status for line in comparison.lines} == {"kept"}
    assert "racy: no change in time" in str(comparison)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "there is no file b.json"),
        ("", "b.json is empty"),
        ("add on 910B2, 1 block", "b.json is not JSON"),
        ("[" * 100_000, "b.json is not JSON"),
        ("[]", "launched no kernel"),
        ('{"traceEvents": []}', "not the result of a run"),
        ('{"schema_version": 1, "rows": []}', "not the result of a run"),
        ('{"schema_version": 9, "kernel": "k"}', "upgrade ascendsim"),
        ('{"schema_version": 1, "kernel": "k"}', "b.json: the stored result is damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_other_files_are_refused(content, words):
    if content is not None:
        Path("b.json").write_text(content, "utf-8")
    outcome = command("compare", VERSION_1, "b.json")
    assert (outcome.exit_code, outcome.stdout, words in outcome.stderr) == (2, "", True)


@pytest.mark.parametrize(
    "option", ["--max-slowdown=-1", "--max-slowdown=nan", "--max-slowdown=x", "--html=a.json"]
)
def test_wrong_options_are_refused(option):
    file = saved("a.json", version())
    assert command("compare", file, file, option).exit_code == 2
    assert ascendsim.compare(file, file).lines


def test_json_and_the_page_keep_the_authors_text_as_text():
    comment = "# <img src=x onerror=alert(1)> $title \x1b[31m"
    before, after = version(), version((ADD, f"{ADD[:-1]}  {comment}\n"), LONGER_LOAD)
    files = saved("a.json", before), saved("b.json", after)
    outcome = command("compare", *files, "--json", "--html", "page.html")
    (launch,) = json.loads(outcome.stdout)["launches"]
    assert launch["cycles"] == {"before": before.cycles, "after": after.cycles}
    assert launch["lines"][0]["after"]["caller"]["line"] == 10
    comparison = ascendsim.compare(*files)
    for text in (Path("page.html").read_text("utf-8"), comparison._repr_html_()):
        assert html.escape(comment.replace("\x1b", "\\x1b")) in text
        assert "<img" not in text
        assert f"+{after.cycles - before.cycles:,}" in text
    assert "\x1b" not in str(comparison)
