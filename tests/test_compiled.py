"""The compiled engine: when it is used, and that it does exactly what its source does."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ascendsim
from ascendsim._speed import compiled
from tests.checks.random_programs import Program
from tests.pipes.varied_jobs import JOBS, launches_of

ROOT = Path(__file__).parents[1]
INTERPRETED = {"ASCENDSIM_INTERPRETED": "1"}
MODES = [{}, {"jitter_seed": 1}, {"data": False}]
LOADER = "from ascendsim.pipes import pipeline; print(type(pipeline.__loader__).__name__)"

needs_a_build = pytest.mark.skipif(not compiled.is_compiled(), reason=compiled.why_interpreted())


def python(*arguments, cwd=ROOT, **environment):
    command, environment = [sys.executable, *arguments], os.environ | environment
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def outcomes():
    """Of each launch: all that a result stores, and the bytes of GM."""

    def run_all():
        for job in JOBS.values():
            job()
        for seed in range(100, 220):
            Program(seed).launch(**MODES[seed % len(MODES)])

    return [(result.to_dict(), gm) for result, gm in launches_of(run_all)]


def in_a_new_process(folder, **environment):
    program = (
        "import pickle, sys; from tests.test_compiled import outcomes\n"
        "with open(sys.argv[1], 'wb') as file: pickle.dump(outcomes(), file)"
    )
    python("-c", program, folder / "outcomes", **environment)
    return pickle.loads((folder / "outcomes").read_bytes())


@needs_a_build
def test_it_gives_the_cycles_bytes_and_findings_of_the_source(tmp_path):
    native, interpreted = in_a_new_process(tmp_path), in_a_new_process(tmp_path, **INTERPRETED)
    assert sum(bool(result["findings"]) for result, _ in interpreted) > 100
    for ours, theirs in zip(native, interpreted, strict=True):
        assert ours == theirs


@needs_a_build
def test_the_tests_that_replace_parts_of_the_engine():
    files = [
        path for path in ROOT.glob("tests/*/test_*.py") if "mark.interpreted" in path.read_text()
    ]
    assert "skipped" not in python("-m", "pytest", "-qm", "interpreted", *files, **INTERPRETED)


@needs_a_build
def test_the_version_says_that_it_is_in_use():
    assert python("-m", "ascendsim", "--version").endswith("(engine compiled)\n")
    assert python("-c", LOADER) == "ExtensionFileLoader\n"


def test_it_can_be_turned_off():
    assert "ASCENDSIM_INTERPRETED is set" in python("-m", "ascendsim", "--version", **INTERPRETED)
    assert python("-c", LOADER, **INTERPRETED) == "SourceFileLoader\n"


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(Path(ascendsim.__file__).parent, tmp_path / "ascendsim")


@needs_a_build
def test_an_edit_takes_effect_without_a_new_build(copy):
    assert python("-c", LOADER, cwd=copy.parent) == "ExtensionFileLoader\n"
    with (copy / "pipes" / "clocks.py").open("a") as file:
        file.write("print('edited')\n")
    assert python("-c", LOADER, cwd=copy.parent) == "edited\nSourceFileLoader\n"
    assert "pipes.clocks has changed" in python("-m", "ascendsim", "--version", cwd=copy.parent)


def test_it_need_not_have_been_built(copy):
    (copy / "_speed" / compiled.MANIFEST).unlink(missing_ok=True)
    version = python("-m", "ascendsim", "--version", cwd=copy.parent, ASCENDSIM_INTERPRETED="0")
    assert "not compiled for this Python" in version


@needs_a_build
def test_no_compiled_module_counts_on_cached_property():
    modules = json.loads((compiled.FOLDER / compiled.MANIFEST).read_bytes())
    assert [m for m in modules if b"cached_property" in compiled.source_of(m).read_bytes()] == []
