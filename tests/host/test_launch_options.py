import json

import numpy as np
import pytest

import ascendsim
from ascendsim.cce import *
from tests.cli.command import command
from tests.sync_harness import *


def leave_a_flag():
    set_flag(PIPE_V, PIPE_MTE2, 0)


def test_strict_counts_warnings_as_errors_unless_they_are_suppressed():
    assert codes(run(leave_a_flag, check="raise")) == ["leftover-flag?"]
    with pytest.raises(ascendsim.KernelError, match=r"error\[leftover-flag\]"):
        run(leave_a_flag, check="raise", strict=True)
    assert not run(leave_a_flag, strict=True).ok
    assert run(leave_a_flag, strict=True, suppress=["leftover-flag"]).ok


def test_strict_on_the_command_reaches_a_scripts_launches(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import ascendsim\n"
        "ascendsim.launch(ascendsim.kernel(lambda: ascendsim.cce.set_flag(1, 4, 0)))\n"
    )
    assert [command("run", script, *flag).exit_code for flag in (["--strict"], [])] == [1, 0]


@pytest.mark.parametrize(("cores", "measured_us"), [(2, 0.67), (12, 1.03), (24, 1.57), (40, 2.25)])
def test_a_repeated_empty_launch_takes_what_it_does_on_a_device(cores, measured_us):
    result = run(lambda: None, block_dim=cores, start="repeat", chip="910B4")
    assert result.duration_us == pytest.approx(measured_us, abs=0.02)
    document = json.loads(json.dumps(result.to_dict()))
    assert ascendsim.Result.from_dict(document).to_dict() == document


def test_only_the_listed_arrays_start_in_l2():
    def body(x, weights):
        load(0, x, 64)
        load(4096, weights, 192)

    x, weights = np.zeros(512, np.float32), np.zeros(1536, np.float32)
    lists = [], [x], [weights], [weights[:512]], [x, weights]
    rates = [run(body, x, weights, l2=l2).analysis.l2_hit_rate for l2 in lists]
    assert rates == [0, 0.25, 0.75, 0.25, 1]


@pytest.mark.parametrize(
    ("options", "error", "says"),
    [
        ({"l2": [np.zeros(4)]}, ValueError, r"`l2\[0\]` is neither an argument"),
        ({"l2": ["x"]}, TypeError, r"`l2\[0\]` must be an array"),
        ({"l2": np.zeros(4)}, ValueError, "a list of arrays"),
        ({"start": "warm"}, ValueError, "`start` must be one of first, repeat"),
        ({"strict": "yes"}, TypeError, "`strict` must be True or False"),
        ({"tiling_key": -1}, ValueError, "`tiling_key` must be from 0"),
    ],
)
def test_bad_options(options, error, says):
    with pytest.raises(error, match=says):
        run(lambda x: None, np.zeros(4), **options)


@pytest.mark.parametrize(("type", "aivs"), [("MIX_AIC_1_1", 1), ("MIX_AIC_1_2", 2)])
def test_mixed_blocks_take_turns_on_whole_ai_cores(type, aivs):
    def handshake(out):
        if ASCEND_IS_AIC:
            signal(2, PIPE_FIX, 0)
        else:
            wait_flag_dev(0)
            publish(out + 64 * (aivs * get_block_idx() + get_subblockid()), get_block_idx())

    out = ascendsim.empty((50, aivs * 64), np.float32)
    result = run(handshake, out, type=type, block_dim=50, chip="910B3")
    assert_clean(result)
    assert (out == np.arange(50)[:, None]).all()
    cube_of = {core.block: int(core.name[3:]) for core in result.cores if core.kind == "aic"}
    assert set(cube_of.values()) == set(range(20))
    for core in result.cores[50:]:
        assert int(core.name[3:]) // aivs == cube_of[core.block]
    one_round = run(handshake, out, type=type, block_dim=20, chip="910B3").cycles
    assert result.cycles == pytest.approx(3 * one_round, rel=0.1)


def test_mixed_blocks_in_several_rounds_cannot_all_meet():
    def meet():
        if ASCEND_IS_AIV:
            signal(0, PIPE_MTE3, 0)
            wait_flag_dev(0)

    finding = only(run(meet, type="MIX_AIC_1_2", block_dim=25))
    assert finding.code == "deadlock" and "lower `block_dim`" in finding.help


@pytest.mark.parametrize(
    ("name", "cores", "mhz", "l2_mib"),
    [
        ("Ascend910B2C", 24, 1800, 192),
        ("910b4-1", 20, 1650, 168),
        ("Ascend910_9362", 20, 1650, 168),
        ("Ascend910_9372", 20, 1800, 192),
        ("Ascend910_9382", 24, 1800, 192),
        ("Ascend910_9391", 24, 1850, 192),
    ],
)
def test_further_chips(name, cores, mhz, l2_mib):
    chip = ascendsim.Chip.load(name)
    assert chip.name == name.upper().removeprefix("ASCEND")
    assert (chip.aic_count, chip.aiv_count, chip.clock_mhz) == (cores, 2 * cores, mhz)
    assert chip.l2.capacity_bytes == l2_mib << 20
