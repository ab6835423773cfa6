"""Each exercise fails for the reason that it states, and passes once that is repaired."""

import shutil
from functools import cache

import pytest

from tests.examples.scripts import EXAMPLES, LANGUAGES, assert_twins, edited, run_script

EXERCISES = EXAMPLES / "exercises"

# What the script exits with, and something that it prints on the way.
TROUBLES = {
    "1_add_a_bias.py": ("960 of 1,024 outputs are wrong, starting at element 64", "never-written"),
    "2_right_by_luck.py": ("the checks found race", "without waiting for the MTE3 read"),
    "3_it_hangs.py": ("the checks found deadlock", "tiles = 1 error[deadlock]"),
    "4_taking_turns.py": ("too slow", "remove the barrier"),
    "5_the_last_few.py": ("3 of 1,003 outputs are wrong", "truncated-copy"),
    "6_crowded_banks.py": ("too slow", "bank conflicts"),
}
SPEED_UPS = [
    ("TILE = 512", "TILE = 8192"),
    ("queue, 1, TILE", "queue, 2, TILE"),
    ("PipeBarrier(PIPE_ALL)", "pass"),
]


@cache
def checked(name, language, *switches):
    return run_script(EXERCISES / name, *LANGUAGES[language], *switches)


@pytest.fixture
def attempt(tmp_path):
    """Runs an exercise with a learner's changes."""
    shutil.copytree(EXERCISES, tmp_path, dirs_exist_ok=True)
    return lambda name, *changes: run_script(edited(EXERCISES / name, tmp_path, *changes))


def test_every_exercise_has_a_test_a_hint_and_a_solution():
    for folder in (EXERCISES, EXERCISES / "solutions"):
        assert sorted(path.name for path in folder.glob("[0-9]*.py")) == list(TROUBLES)
    assert all("\nHint: " in (EXERCISES / name).read_text() for name in TROUBLES)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", TROUBLES)
def test_exercise_fails(name, language):
    reason, evidence = TROUBLES[name]
    script = checked(name, language)
    assert reason in script.exit_status
    assert evidence in " ".join(script.printed.split())


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", TROUBLES)
def test_solution_passes(name, language):
    script = checked(name, language, "--solution")
    assert script.exit_status == 0
    assert script.printed.splitlines()[-1].startswith("Passed")


@pytest.mark.parametrize("switches", [(), ("--solution",)], ids=["exercise", "solution"])
@pytest.mark.parametrize("name", TROUBLES)
def test_the_two_languages_are_twins(name, switches):
    assert_twins(checked(name, ".py", *switches), checked(name, ".cpp", *switches))


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_lucky_output_is_right(language):
    assert "wrong" not in checked("2_right_by_luck.py", language).exit_status


def test_a_learners_own_repair_passes_in_cpp_alone(tmp_path):
    shutil.copytree(EXERCISES, tmp_path, dirs_exist_ok=True)
    source = edited(EXERCISES / "1_add_a_bias.cpp", tmp_path, ("8, 8, 8)", "8, 8, 0)"))
    assert run_script(source.with_suffix(".py"), "--cpp").exit_status == 0
    assert "wrong" in run_script(source.with_suffix(".py")).exit_status


def test_a_learners_own_repair_passes(attempt):
    assert attempt("4_taking_turns.py", *SPEED_UPS).exit_status == 0


@pytest.mark.parametrize("left_out", SPEED_UPS)
def test_taking_turns_needs_all_three_changes(attempt, left_out):
    changes = [change for change in SPEED_UPS if change != left_out]
    assert "too slow" in attempt("4_taking_turns.py", *changes).exit_status


def test_a_fast_wrong_answer_does_not_pass(attempt):
    assert "wrong" in attempt("6_crowded_banks.py", ("range(32)", "range(8)")).exit_status


def test_rounding_the_tail_up_does_not_pass(attempt):
    rounded_up = ("min(TILE, COUNT - at)", "-(-min(TILE, COUNT - at) // 8) * 8")
    assert "out-of-bounds" in attempt("5_the_last_few.py", rounded_up).exit_status
