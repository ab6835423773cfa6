"""Finding a line again after an edit."""

import pytest

from ascendsim import Result, compare
from tests.comparison.versions import ADD, BARRIER, LONGER_LOAD, version

MOVED_DOWN = ("import ascendsim\n", "# two new\n# lines\nimport ascendsim\n")


def stored(result):
    return Result.from_dict(result.to_dict(timeline=False))


def numbers(comparison, *statuses):
    return {
        (line.status, line.before and line.before.line, line.after and line.after.line)
        for line in comparison.lines
        if line.status in statuses
    }


def edits(comparison):
    return numbers(comparison, "added", "removed", "edited")


@pytest.mark.parametrize("file", ["kernel.py", "copy_of_kernel.py"])
def test_lines_that_only_moved_have_not_changed(file):
    comparison = compare(version(), version(MOVED_DOWN, file=file))
    assert numbers(comparison, "kept") == {("kept", n, n + 2) for n in (5, 11, 13, 14, 15, 16)}
    assert not any(line.has_changed for line in comparison.lines)
    assert "no change in time" in str(comparison)


@pytest.mark.parametrize("keep", [lambda result: result, stored], ids=["live", "stored"])
def test_a_helpers_line_is_told_apart_by_its_caller(keep):
    before, after = version(), version(LONGER_LOAD, MOVED_DOWN)
    longer, same = (
        line for line in compare(keep(before), keep(after)).lines if "gm_to" in line.source
    )
    assert (longer.before.caller.line, longer.after.caller.line) == (10, 12)
    assert (same.before.caller.line, same.after.caller.line) == (12, 14)
    old, new = (each.timeline[0].end - each.timeline[0].start for each in (before, after))
    assert (longer.busy.before, longer.busy.after) == (old, new)
    assert abs(same.busy.difference) < longer.busy.difference / 10


def test_callers_that_swap_places_keep_their_own_costs():
    swapped = version(
        ("load(a, x, 256)", "@@"), ("load(b, y, 8)", "load(a, x, 256)"), ("@@", "load(b, y, 8)")
    )
    loads = [line for line in compare(version(), swapped).lines if "gm_to" in line.source]
    assert {(each.before.caller.line, each.after.caller.line) for each in loads} == {
        (10, 12),
        (12, 10),
    }


def test_of_several_equal_lines_the_right_one_is_removed():
    after = version(("256)\n" + BARRIER, "256)\n"))
    comparison = compare(version(), after)
    assert edits(comparison) == {("removed", 11, None)}
    assert numbers(comparison, "kept") >= {("kept", 13, 12), ("kept", 15, 14)}
    assert "- S kernel.py:11" in str(comparison)


def test_an_added_line_and_an_edited_one():
    longer = "    vadd(a, a, b, 1,\n         2, 1, 1, 8, 8, 8)\n"
    more = "    pipe_barrier(PIPE_V)\n    vexp(a, a, 1, 1, 1, 8, 8)\n"
    comparison = compare(version(), version((ADD, longer + more)))
    assert edits(comparison) == {("edited", 14, 14), ("added", None, 16), ("added", None, 17)}
    (edited,) = (line for line in comparison.lines if line.status == "edited")
    assert edited.former_source == ADD.strip()
    assert edited.source == "vadd(a, a, b, 1, 2, 1, 1, 8, 8, 8)"


def test_a_line_that_is_reformatted_and_moved_into_a_function_is_the_same():
    helper = "def total(a, b):\n    vadd(a,a,b, 1,\n         1,1,1, 8,8,8)\n\n@ascendsim.kernel"
    comparison = compare(
        version(), version((ADD, "    total(a, b)\n"), ("@ascendsim.kernel", helper))
    )
    assert edits(comparison) == set()
    assert ("kept", 14, 8) in numbers(comparison, "kept")


def test_the_changes_on_the_critical_path_add_up_and_the_largest_is_first():
    before, after = version(), version(LONGER_LOAD)
    lines = compare(before, after).lines
    assert sum(line.critical.difference for line in lines) == after.cycles - before.cycles
    assert lines[0].after.caller.line == 10


def test_a_file_that_knows_no_callers_is_compared_by_lines():
    older = version().to_dict(timeline=False)
    del older["analysis"]["calls"]
    comparison = compare(Result.from_dict(older), version(LONGER_LOAD, MOVED_DOWN))
    assert edits(comparison) == set()
    assert (comparison.lines[0].after.line, comparison.lines[0].instructions.after) == (7, 2)


def test_without_a_timeline_only_pipes_are_compared():
    comparison = compare(version(), version(LONGER_LOAD, trace=False))
    assert not comparison.lines
    assert [each.pipe for each in comparison.pipes if each.busy_us.percent > 5] == ["MTE2"]
    assert "the second run has no cycles by line" in str(comparison)
