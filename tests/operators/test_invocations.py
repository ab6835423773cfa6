"""Programs that call operators through aclnn and aclop."""

from pathlib import Path

import pytest

from tests.cli.command import command

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples/operators"
FOLDERS = EXAMPLES / "scaled_add", EXAMPLES / "column_sums", HERE / "probe"


def call(how):
    return command("run", HERE / "caller.cpp", *FOLDERS, "--", how)


def test_one_operator_reads_what_another_wrote():
    outcome = call("chain")
    assert outcome.exit_code == 0, outcome.output
    assert outcome.stdout.startswith(f"{1 + 2 + 3 + 10 * 5} {4 + 5 + 6 + 10 * 6} ;")
    assert "tiling key 2: total=2" in outcome.stdout


def test_an_operator_by_its_name():
    outcome = call("by name")
    assert outcome.stdout.startswith("25 50 75 100 125 150 ;")
    assert "no operator 'ScaledAd'" in outcome.stderr and "ScaledAdd" in outcome.stderr
    assert outcome.exit_code == 1


@pytest.mark.parametrize(("how", "total"), [("once", 4.5), ("repeatable", 8.5)])
def test_lists_host_values_defaults_and_a_computed_shape(how, total):
    outcome = call(how)
    assert outcome.exit_code == 0, outcome.output
    totals, seen = outcome.stdout.splitlines()[:2]
    assert totals == f"{total} ;"
    assert seen.split()[:2] + seen.split()[3:] == [str(1 + 10 * ord("y")), "3", "-7", "-7", ";"]


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("too large", "aclnnEchoGetWorkspaceSize: `seen`: 36 bytes do not fit the 32"),
        ("freed", "aclnnEcho: `total`: 0x"),
        ("small workspace", "aclnnEcho: `workspace`: "),
        ("twice", "aclnnEcho: this executor has been used"),
    ],
)
def test_misuse_is_refused_by_name(how, message):
    outcome = call(how)
    assert outcome.exit_code == 1
    assert message in outcome.stderr


@pytest.mark.parametrize(
    ("header", "message"),
    [("aclnn_absent.h", "whose folder may follow"), ("aclnn_elsewhere.h", "not for Atlas A2")],
)
def test_a_header_that_cannot_be_made_says_why(tmp_path, header, message):
    (source := tmp_path / "main.cpp").write_text(f'#include "{header}"\nint main() {{}}\n')
    outcome = command("run", source, HERE / "probe")
    assert outcome.exit_code == 2
    assert message in outcome.stderr
