import json
import pickle
import tomllib
from pathlib import Path

import pytest

import ascendsim.chips
from ascendsim import Chip, Result
from benchmarks.silicon.vector_kernels import bank_loop


@pytest.fixture
def chip_file(tmp_path):
    def write(text, name="mine.toml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("spelling", "name", "mhz", "aics", "aivs"),
    [
        ("910B1", "910B1", 1850, 24, 48),
        ("Ascend910B2", "910B2", 1800, 24, 48),
        ("910b3", "910B3", 1800, 20, 40),
        ("ASCEND910b4", "910B4", 1650, 20, 40),
    ],
)
def test_presets_have_the_vendors_figures(spelling, name, mhz, aics, aivs):
    chip = Chip.load(spelling)
    assert (chip.name, chip.clock_mhz, chip.aic_count, chip.aiv_count) == (name, mhz, aics, aivs)
    assert chip.ub_bytes == 192 * 1024


def test_a_chip_survives_pickling_and_loading():
    chip = Chip.load("910B4")
    copy = pickle.loads(pickle.dumps(chip))
    assert {chip: "found"}[copy] == "found"
    assert copy != Chip.load("910B3")
    assert Chip.load(copy) is copy


def unexplained_numbers(table, explained=False):
    if "basis" in table:
        explained = table["basis"] == "assumed" or "source" in table
    for key, value in table.items():
        if isinstance(value, dict):
            yield from (f"{key}.{inner}" for inner in unexplained_numbers(value, explained))
        elif not (explained or isinstance(value, str) or key == "format"):
            yield key


@pytest.mark.parametrize("name", ["A2", *ascendsim.chips.PRESETS])
def test_every_preset_number_says_where_it_comes_from(name):
    path = Path(ascendsim.chips.__file__).with_name(f"{name}.toml")
    assert list(unexplained_numbers(tomllib.loads(path.read_text(encoding="utf-8")))) == []


def test_a_file_overrides_one_number_and_inherits_the_rest(chip_file):
    path = chip_file('extends = "910B2"\nclock_mhz = 900\n[vector]\nlatency_cycles = 32')
    chip = Chip.load(str(path))
    assert (chip.name, chip.clock_mhz, chip.aiv_count) == ("mine", 900, 48)
    slower, stock = (bank_loop(0, 0x10100, 0x20000, adds=10, chip=c) for c in (path, "910B2"))
    assert slower.cycles == stock.cycles + 10 * 10


def test_a_file_may_extend_a_file_beside_it(chip_file):
    chip_file('extends = "910B4"\naiv_count = { value = 8, basis = "assumed" }', "parent.toml")
    chip = Chip.load(chip_file('format = 1\nextends = "parent.toml"\nname = "Ünï"'))
    assert (chip.name, chip.aiv_count, chip.clock_mhz) == ("Ünï", 8, 1650)


def test_a_file_saved_on_windows_is_read(chip_file):
    saved = '\ufeff# 昇腾\r\nextends = "910B2"\r\nclock_mhz = 900  # частота, تردد\r\n'
    assert Chip.load(chip_file(saved)).clock_mhz == 900


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("clock_mzh = 1", "unknown key 'clock_mzh' .did you mean 'clock_mhz'"),
        ("vector.ops.vexq.group_cycles = 1", "unknown key 'vector.ops.vexq' .did you mean 'vexp'"),
        ("gm.colour = 1", "unknown key 'gm.colour'; use gb_per_s"),
        ("clock_mhz = 0", "clock_mhz must be a number from 1 .* got 0"),
        ("clock_mhz = nan", "clock_mhz must be a number .* got nan"),
        ("clock_mhz = 'fast'", "clock_mhz must be a number .* got 'fast'"),
        ("clock_mhz = { valu = 900 }", "clock_mhz must be a number .*valu"),
        ("aic_count = true", "aic_count must be a whole number .* got True"),
        ("aic_count = 2.5", "aic_count must be a whole number .* got 2.5"),
        ("ub_bytes = 100001", "ub_bytes must be a multiple of 32 .* got 100001"),
        ("scalar_cycles.issue = 0", "scalar_cycles.issue must be a whole number from 1"),
        ("sync = 3", "sync must be a table, got 3"),
        ("name = 3", "name must be one line of printable text"),
        ("l2.miss_cost = { value = 2, basis = 'hunch' }", "l2.miss_cost.basis is 'hunch'"),
        ("format = 2", "format is 2, but this ascendsim reads format 1"),
        ('format = "1"', "write format = 1"),
        ("clock_mhz =\xa0900", r"line 2.*'clock_mhz =\\xa0900'"),
        ("clock_mhz =", "cannot be read as TOML.*line 2"),
    ],
)
def test_a_wrong_key_or_value_is_named(chip_file, line, message):
    with pytest.raises(ValueError, match=f"mine.toml.*{message}"):
        Chip.load(chip_file(f'extends = "910B2"\n{line}\n'))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "910C2"', "unknown chip '910C2' .did you mean '910B2'"),
        ('extends = "mine.toml"', "extends itself"),
        ("extends = 2", "extends must be"),
        ('extend = "910B2"', "did you mean 'extends'"),
        ("", "clock_mhz is missing"),
    ],
)
def test_a_wrong_parent_is_named(chip_file, text, message):
    with pytest.raises(ValueError, match=message):
        Chip.load(chip_file(text))


def test_an_unknown_chip_lists_the_presets(tmp_path):
    with pytest.raises(ValueError, match=r"unknown chip '310P3'.*910B1, 910B2, .*910_9392"):
        Chip.load("310P3")
    with pytest.raises(ValueError, match=r"absent\.toml does not exist"):
        Chip.load(tmp_path / "absent.toml")
    with pytest.raises(TypeError, match="chip must be a name"):
        Chip.load(910)


def test_a_file_of_format_1_still_opens_and_gets_the_newer_constants():
    chip = Chip.load(Path(__file__).with_name("format_1.toml"))
    assert (chip.clock_mhz, chip.scalar["matmul_step"]) == (1800, 420)
    assert (chip.scalar_arithmetic.divide, chip.launch.repeat_min_us) == (12, 0.67)


def stored_chips():
    """A file that the first release read, and the result that it wrote with that file."""
    folder = Path(__file__).parent
    result = json.loads((folder / "result_v1_tuned.json").read_text(encoding="utf-8"))
    return Chip.load(folder / "format_1_tuned.toml"), Result.from_dict(result).chip


def test_an_older_chip_keeps_all_that_it_set():
    for chip in stored_chips():
        gm, l2 = chip.gm, chip.l2
        assert (gm.core_bytes_per_cycle, gm.request_cost_256) == (50, 1.1)
        assert (gm.clean_eviction_cost, l2.miss_cost) == (0.2, 3)
        assert gm.same_address_cost == l2.same_address_cost == 2.5  # one key then
        assert gm.requests_in_flight == Chip.load("910B4").gm.requests_in_flight


def test_a_file_may_set_the_two_costs_of_one_address_apart(chip_file):
    both = 'extends = "910B2"\ngm.same_address_cost = 3\nl2.same_address_cost = 2'
    chip = Chip.load(chip_file(both))
    assert (chip.gm.same_address_cost, chip.l2.same_address_cost) == (3, 2)
