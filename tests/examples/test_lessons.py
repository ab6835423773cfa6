"""What each lesson claims, checked against NumPy and the documented rules of the hardware."""

import re
import shutil
import subprocess
import sys
from functools import cache
from itertools import combinations

import numpy as np
import pytest

import ascendsim
from tests.examples.scripts import EXAMPLES, LANGUAGES, assert_twins, codes, edited, run_script

LESSONS = sorted((EXAMPLES / "lessons").glob("[0-9]*.py"))


@cache
def run_lesson(number, language):
    script = run_script(LESSONS[number - 1], *LANGUAGES[language])
    assert script.exit_status == 0
    assert "False" not in script.printed
    return script


@pytest.fixture(params=LANGUAGES)
def lesson(request):
    return lambda number: run_lesson(number, request.param)


@pytest.fixture
def attempt(tmp_path):
    """Runs a lesson with a learner's changes to one of its two files."""
    shutil.copytree(EXAMPLES / "lessons", tmp_path, dirs_exist_ok=True)

    def run(number, *changes, language=".py"):
        source = edited(LESSONS[number - 1].with_suffix(language), tmp_path, *changes)
        return run_script(source.with_suffix(".py"), *LANGUAGES[language])

    return run


def advice(result):
    return [each.code for each in result.verdict.advice]


def named(result, name):
    return [step for step in result.timeline if step.name == name]


def overlapping_work(result):
    work = [s for s in result.timeline if s.name.startswith(("copy_", "vexp"))]
    return sum(max(a.start, b.start) < min(a.end, b.end) for a, b in combinations(work, 2))


def test_every_lesson_has_a_test():
    tested = [name.split("_")[1] for name in globals() if re.match(r"test_\d\d_", name)]
    assert tested == [path.name[:2] for path in LESSONS]


@pytest.mark.parametrize("level", ["cce", "ascendc"])
def test_first_kernel(level):
    s = run_script(EXAMPLES / f"first_kernel_{level}.py")
    np.testing.assert_array_equal(s.z, s.x + s.y)
    assert not s.result.findings
    assert len(s.result.cores) == 8
    assert s.printed.endswith("True\n")


def test_01_a_strided_copy_cuts_a_tile(lesson):
    s = lesson(1)
    np.testing.assert_array_equal(s.y, s.x[:, 8:16])
    assert not s.result.findings
    assert 200 <= s.result.cycles < 2000  # "hundreds of cycles"


def test_02_strides_choose_blocks_and_the_mask_chooses_lanes(lesson):
    rows = [line.replace(" ", "") for line in lesson(2).printed.splitlines() if line[:1] == " "]
    pictures = list(zip(rows[::2], rows[1::2], strict=True))

    def blocks(*repeats):
        return tuple("".join(8 * letter for letter in repeat) for repeat in repeats)

    straight = blocks("ABCDEFGH", "IJKLMNOP")
    assert pictures == [
        straight,
        blocks("ABCDEFGH", "ABCDEFGH"),
        blocks("AAAAAAAA", "BBBBBBBB"),
        blocks("ACEGIKMO", "BDFHJLNP"),
        tuple(row[:20].ljust(64, ".") for row in straight),
        tuple(".".join(row[::2]) + "." for row in straight),
    ]


def test_03_a_missing_flag_gives_a_wrong_output_and_a_race(lesson):
    s = lesson(3)
    [load], [multiply] = named(s.racy, "copy_gm_to_ubuf"), named(s.racy, "vmuls")
    assert multiply.end < load.end
    assert not np.array_equal(s.wrong, 2 * s.x)
    race = s.racy.errors[0]
    assert race.code == "race"
    assert {at.line for at in race.locations} == {load.location.line, multiply.location.line}
    assert "set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)" in s.printed

    np.testing.assert_array_equal(s.right, 2 * s.x)
    assert not s.fixed.findings


def test_04_two_buffers_overlap_the_pipes(lesson):
    s = lesson(4)
    np.testing.assert_allclose(s.y_single, np.exp(s.x), rtol=1e-6)
    np.testing.assert_array_equal(s.y_double, s.y_single)
    assert not s.single.findings + s.double.findings
    assert overlapping_work(s.single) == 0
    assert overlapping_work(s.double) >= s.TILES
    assert s.single.cycles > 1.4 * s.double.cycles
    assert "single-buffer" in advice(s.single)

    lanes = re.findall(r"\|(.*)", s.printed)
    assert [set(lane) - {" "} for lane in lanes] == [set("012345")] * 6


def test_05_queue_calls_are_flags(lesson):
    s = lesson(5)
    np.testing.assert_allclose(s.y_single, np.exp(s.x), rtol=1e-6)
    np.testing.assert_array_equal(s.y_double, s.y_single)
    assert not s.single.findings + s.double.findings
    assert s.single.cycles > 1.2 * s.double.cycles
    assert dict(re.findall(r"(\w+puts\.\w+)[<(].*\);? +(.*)", s.printed)) == {
        "inputs.AllocTensor": "wait_flag on MTE2",
        "inputs.EnQue": "set_flag on MTE2",
        "inputs.DeQue": "wait_flag on V",
        "inputs.FreeTensor": "set_flag on V",
        "outputs.AllocTensor": "wait_flag on V",
        "outputs.EnQue": "set_flag on V",
        "outputs.DeQue": "wait_flag on MTE3",
        "outputs.FreeTensor": "set_flag on MTE3",
    }


def test_06_only_a_padded_copy_stores_a_tail_exactly(lesson):
    s = lesson(6)
    negated = list(range(-1, -14, -1))
    (short, truncated), (spilt, silent), (exact, clean) = s.short, s.spilt, s.right
    assert (list(short), codes(truncated)) == (negated[:8] + [0] * 8, ["truncated-copy"])
    assert (list(spilt[:13]), codes(silent)) == (negated, [])
    assert spilt[13:].all()
    assert codes(s.fault[1]) == ["misaligned"]
    assert (list(exact), codes(clean)) == (negated + [0] * 3, [])


def test_07_cores_scale_until_the_bandwidth_runs_out(lesson):
    s = lesson(7)
    np.testing.assert_array_equal(s.y, s.x)
    cycles = {cores: result.cycles for cores, result in s.cold.items()}
    assert cycles[1] > 3.5 * cycles[4]
    assert cycles[48] > 0.85 * cycles[32]
    assert cycles[1] < 24 * cycles[48]
    assert s.cold[48].duration_us > s.cold[16].duration_us
    assert "bandwidth" in advice(s.cold[48])
    assert s.warm.cycles < 0.7 * cycles[48]


def test_08_a_repeat_takes_as_long_as_its_fullest_bank_group(lesson):
    s = lesson(8)

    def extra_cycles_a_repeat(results):
        busy = {key: result.cores[0].busy["V"] for key, result in results.items()}
        return {key: (cycles - min(busy.values())) / s.REPEATS for key, cycles in busy.items()}

    assert extra_cycles_a_repeat(s.by_distance) == {16384: 1, 16640: 0}
    assert extra_cycles_a_repeat(s.by_pitch) == {64: 7, 72: 3, 65: 0}
    drawn = re.findall(r"((?:[\d.] ){16}) +\d+ cycles", s.printed)
    assert [max(groups) for groups in drawn] == ["2", "1", "8", "4", "1"]
    assert "bank-conflict" in advice(s.by_pitch[64])


def test_09_the_cube_multiplies_fractals(lesson):
    s = lesson(9)
    np.testing.assert_array_equal(s.c, s.a.astype(int) @ s.w.astype(int).T)
    strips = s.a.reshape(s.M, s.K // 16, 16).transpose(1, 0, 2)
    np.testing.assert_array_equal(s.l1_copy.ravel(), strips.ravel())
    assert "fractal 1 is a[16:32, 0:16]" in s.printed
    assert not s.result.findings
    busy = s.result.cores[0].busy
    assert busy["M"] < min(busy["MTE2"], busy["MTE1"], busy["FIX"])


def test_10_the_vector_cores_follow_the_cube_core(lesson):
    s = lesson(10)
    np.testing.assert_allclose(s.y, np.exp(s.a.astype(float) @ s.w.astype(float).T), rtol=1e-5)
    assert not s.result.findings
    stores = named(s.result, "copy_matrix_cc_to_gm")
    for core in ("aiv0", "aiv1"):
        loads = [step for step in named(s.result, "copy_gm_to_ubuf") if step.core == core]
        assert all(store.end <= load.start for store, load in zip(stores, loads, strict=True))
        assert loads[0].start < stores[-1].end  # the two kinds of core work at the same time

    assert not np.allclose(s.wrong, s.y)
    assert s.racy.errors[0].code == "race"
    assert "aic0" in s.racy.errors[0].message


def test_11_the_best_tile_is_neither_the_smallest_nor_the_largest(lesson):
    s = lesson(11)
    rows = {(row.settings["tile"], row.settings["buffers"]): row for row in s.table}
    assert s.table.best.settings == {"tile": 8192, "buffers": 2}
    assert rows[512, 2].cycles > rows[2048, 2].cycles > rows[8192, 2].cycles
    assert [key for key, row in rows.items() if row.status != "ok"] == [(16384, 2)]
    assert "buffer-overflow" in rows[16384, 2].reason
    np.testing.assert_allclose(s.y, np.exp(s.x), rtol=1e-6)


@pytest.mark.parametrize(
    ("number", "old", "new", "code"),
    [
        (1, "nBurst=4", "nBurst=5", "out-of-bounds"),
        (5, "        inputs.FreeTensor(x_tile)\n", "", "queue-misuse"),
    ],
)
def test_suggested_mistakes_raise(attempt, number, old, new, code):
    with pytest.raises(ascendsim.KernelError, match=code):
        attempt(number, (old, new))


def test_signalling_from_the_wrong_pipe_is_a_race(attempt):
    assert "race" in codes(attempt(10, ("PIPE_FIX, TILE_READY", "PIPE_M, TILE_READY")).result)


def test_a_whole_number_of_blocks_hides_every_mistake_with_a_tail(attempt):
    s = attempt(6, ("\nCOUNT = 13", "\nCOUNT = 16"))
    for y, result in (s.short, s.spilt, s.fault, s.right):
        assert (list(y), codes(result)) == (list(range(-1, -17, -1)), [])


@pytest.mark.parametrize("number", range(1, len(LESSONS) + 1))
def test_the_two_languages_are_twins(number):
    assert_twins(run_lesson(number, ".py"), run_lesson(number, ".cpp"))


def test_a_compile_error_names_the_learners_line(attempt):
    stopped = attempt(1, ("pipe_barrier(PIPE_ALL);", "pipe_barrier(PIPE_ALL)"), language=".cpp")
    assert re.search(r"01_memories\.cpp:\d+.*expected ';'", stopped.exit_status)


def test_only_the_cpp_form_needs_the_compiler():
    def without_compiler(*switch):
        script = "import runpy, sys; sys.modules['ziglang'] = None; del sys.argv[0];"
        script += "runpy.run_path(sys.argv[0], run_name='__main__')"
        command = [sys.executable, "-c", script, LESSONS[0], *switch]
        return subprocess.run(command, cwd=LESSONS[0].parent, capture_output=True, text=True)

    assert without_compiler().returncode == 0
    refusal = without_compiler("--cpp").stderr
    assert "[cpp]" in refusal
    assert "Traceback" not in refusal
