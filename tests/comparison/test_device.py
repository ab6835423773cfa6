"""A run beside msprof's tables."""

from pathlib import Path

import pytest

from ascendsim import compare
from tests.cli.command import command
from tests.comparison.test_compare import saved
from tests.comparison.versions import version

SUMMARY = (
    "Op Name,Task Duration(us),Block Dim,aic_mac_time(us),aiv_vec_time(us),aiv_mte2_time(us)\n"
)


def table(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return name


def errors(comparison):
    return {each.pipe: each.busy_us.percent for each in comparison.pipes}


@pytest.mark.parametrize(
    "given", ["OPPROF", "OPPROF/OpBasicInfo.csv", "OPPROF/PipeUtilization.csv"]
)
def test_the_error_of_each_pipe(given):
    result = version(block_dim=2)
    loads, adds = (
        sum(core.busy[pipe] for core in result.cores) / 2 / 1800 for pipe in ("MTE2", "V")
    )
    table(
        "OPPROF/OpBasicInfo.csv",
        "Op Name,Task Duration(us),Block Dim,Current Freq,\n"
        f"_Z3addPhS_,{result.duration_us / 1.1},2,1850,\n",
    )
    table(
        "OPPROF/PipeUtilization.csv",
        "block_id,aic_cube_time(us),aiv_vec_time(us),aiv_mte2_time(us),\n"
        f"0,NA,{adds * 0.8},{loads},\n1,NA,{adds * 0.8},{loads * 3},\n",
    )
    for comparison in (compare(result, given), compare(given, result)):
        assert errors(comparison) == pytest.approx({"V": 25, "MTE2": -50})
        assert comparison.duration_us.percent == pytest.approx(10)
    for words in ("on the device: +10.0%", "-50.0%", "1850 MHz", "--start repeat"):
        assert words in str(comparison)


def test_a_summary_gives_the_median_of_the_kernels_own_launches():
    rows = "".join(f"Add_7f3a_1,{us},1,0,{us / 10},1\nPadd,99,1,0,9,9\n" for us in (30, 4, 5))
    comparison = compare(version(), table("op_summary_1.csv", SUMMARY + rows))
    assert comparison.duration_us.before == 5
    assert {each.pipe: each.busy_us.before for each in comparison.pipes} == {"V": 0.5, "MTE2": 1}
    assert "medians of 3 launches" in str(comparison)


def test_launches_are_paired_in_order_and_one_that_is_missing_is_said_to_be():
    file = table("op_summary_1.csv", SUMMARY + "add,4,1,0,1,1\nadd,6,1,0,1,1\n")
    add = version()
    comparison = compare([add, version(("def add(", "def other(")), add], file)
    assert [each.duration_us.before for each in comparison.launches] == [4, 0, 6]
    assert comparison.duration_us.after == 2 * add.duration_us
    assert "other (not in the profile)" in str(comparison)


def test_what_cannot_be_compared_is_refused():
    run, own = saved("a.json", version()), table("own.csv", SUMMARY + "add,4,1,0,1,1\n")
    others = table("others.csv", SUMMARY + "Mul,4,1,0,1,1\nCast,4,1,0,1,1\n")
    for arguments, words in [
        ([run, others], "no launch of add, only of Mul, Cast"),
        ([own, others], "both sides are profiles"),
        ([run, own, "--max-slowdown", 5], "not for a profile"),
        ([run, table("PipeUtilization.csv", "block_id\n")], "needs msprof's OpBasicInfo.csv"),
    ]:
        outcome = command("compare", *arguments)
        assert (outcome.exit_code, words in outcome.stderr) == (2, True), outcome.stderr
    assert command("compare", run, own).exit_code == 0
