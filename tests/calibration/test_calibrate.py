"""A board whose constants are known is simulated, and `calibrate` must find them."""

import csv
import re
import shutil
import tomllib
from pathlib import Path

import pytest

from ascendsim import Chip
from ascendsim.calibration.benchmarks import KERNELS, KEYS, SOURCE, block_dim
from ascendsim.calibration.constants import constant
from ascendsim.calibration.msprof import read_launches
from tests.cli.command import command

BOARD = {
    "clock_mhz": 1650,
    "launch.repeat_base_us": 0.7,
    "launch.repeat_core_us": 0.06,
    "launch.repeat_min_us": 0.9,
    "scalar_arithmetic_cycles.integer_op": 0.8,
    "scalar_arithmetic_cycles.float_op": 4,
    "scalar_cycles.load": 11,
    "scalar_cycles.queue": 27,
    "sync.flag_latency_cycles": 13,
    "sync.cross_core_latency_cycles": 450,
    "vector.latency_cycles": 30,
    "vector.ops.vdiv.repeat_cycles_32bit": 2,
    "cube.setup_cycles": 5,
    "cube.wake_cycles": 25,
    "gm.requests_in_flight": 90,
    "gm.gb_per_s": 1100,
    "gm.core_bytes_per_cycle": 60,
    "gm.miss_latency_cycles": 220,
    "l2.bytes_per_cycle": 2200,
    "paths.gm_to_ub.bytes_per_cycle": 100,
    "paths.gm_to_ub.latency_cycles": 250,
    "paths.gm_to_l1_nd2nz.bytes_per_cycle": 140,
    "paths.l1_to_l0b.bytes_per_cycle": 110,
    "paths.l0c_to_gm.latency_cycles": 260,
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def profiles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("board")
    lines = ['extends = "910B3"', *(f"{key} = {value}" for key, value in BOARD.items())]
    (folder / "board.toml").write_text("\n".join(lines))
    options = ["--chip", folder / "board.toml", "--start", "repeat", "--strict"]
    ran = command("run", SOURCE, *options, "--profile", folder / "profiles" / "launch", "--", 1)
    assert ran.exit_code == 0, ran.output
    return folder / "profiles"


def write_summary(*rows, columns=("Op Name", "Block Dim", "Task Duration(us)")):
    with open("op_summary_1.csv", "w", newline="") as file:
        csv.writer(file).writerows([columns, *rows])


def test_the_program_launches_the_kernels_that_are_simulated(profiles):
    launched = sorted((each.name, each.block_dim) for each in read_launches(profiles))
    assert launched == sorted((kernel, block_dim(kernel)) for kernel in KERNELS)


def test_a_boards_constants_are_recovered(profiles):
    ran = command("calibrate", profiles, "--chip", "910B3")
    assert ran.exit_code == 0 and "Not determined" not in ran.output
    found, board = Chip.load("calibrated.toml"), Chip.load(profiles.parent / "board.toml")
    for key in {*BOARD, *KEYS.values()}:
        assert constant(found, key).value == pytest.approx(constant(board, key).value, 0.02), key
    before, after = re.search(r"not fitted to: .* worst (.*)% -> (.*)%", ran.output).groups()
    assert float(before) > 10 and float(after) < 1


def test_a_summary_gives_the_median_launch():
    # 0.8 us and 0.05 us a core. A first launch is much slower.
    write_summary(
        *(("launch_few", 8, time) for time in (6.0, 1.2, 1.19)),
        *(("launch_all", 40, time) for time in (11.0, 2.8, 2.75)),
        ("another_kernel", 8, 100),
    )
    assert command("calibrate", ".").exit_code == 0
    launch = Chip.load("calibrated.toml").launch
    assert (launch.repeat_base_us, launch.repeat_core_us) == pytest.approx((0.8, 0.05), 0.01)


def test_what_the_files_cannot_determine_stays():
    write_summary(
        ("launch_one", 1, 1.0),
        ("launch_few", 4, 1.0),
        ("flag_latency", 1, 30),
        ("cross_core_latency_0_mix_aic", 1, 1e6),
    )
    ran = command("calibrate", ".", "--chip", "910B4")
    assert "left out launch_few where it ran on 4 blocks, not 8" in ran.output
    assert "gm.gb_per_s: no launch of hbm_bandwidth" in ran.output
    assert "sync.flag_latency_cycles: it depends on vector.latency_cycles" in ran.output
    assert "no value explains the time of cross_core_latency" in ran.output
    written = tomllib.loads(Path("calibrated.toml").read_text())
    assert written.pop("launch").keys() == {"repeat_min_us"}
    assert written == {"format": 1, "extends": "910B4"}


def test_a_launch_at_a_lower_clock_is_left_out():
    columns = ("Op Name", "Block Dim", "Task Duration(us)", "Current Freq")
    times = [(2.0, 800), (1.0, 1800), (1.2, 1800)]
    write_summary(*(("launch_one", 1, *each) for each in times), columns=columns)
    assert "ran at 800 MHz, not 1800" in command("calibrate", ".").output
    assert Chip.load("calibrated.toml").launch.repeat_min_us == pytest.approx(1.1)


def test_the_file_extends_a_file_from_wherever_it_is_written():
    Path("mine.toml").write_text('extends = "910B4"\naiv_count = 32')
    write_summary(("launch_one", 1, 1.0))
    assert command("calibrate", ".", "--chip", "mine.toml", "--output", "a/b.toml").exit_code == 0
    assert Chip.load("a/b.toml").aiv_count == 32


@pytest.mark.parametrize(
    ("row", "arguments", "message"),
    [
        (("launch_one", 1, 1), ["missing"], "there is no folder missing"),
        (("add", 1, 1), ["."], "is of a microbenchmark"),
        (("launch_few", 8, 1), ["."], "determines no constant"),
        (("launch_one", 1, 1), [".", "--output", "op_summary_1.csv"], "would overwrite"),
    ],
)
def test_refusals(row, arguments, message):
    write_summary(row)
    ran = command("calibrate", *arguments)
    assert ran.exit_code == 2 and message in ran.output
    assert not list(Path().glob("*.toml"))


def test_no_file_is_overwritten_unasked():
    write_summary(("launch_one", 1, 1.0))
    assert command("calibrate", "b", "--write-benchmarks").exit_code == 0
    written = Path("b", SOURCE.name)
    assert written.read_text() == SOURCE.read_text()
    written.write_text("edited")
    shutil.copy(written, "calibrated.toml")
    assert command("calibrate", "b", "--write-benchmarks").exit_code == 2
    assert command("calibrate", ".").exit_code == 2
    assert written.read_text() == Path("calibrated.toml").read_text() == "edited"
