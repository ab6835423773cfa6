"""Runs an example as a learner would, and keeps its variables for the test to judge."""

import contextlib
import hashlib
import io
import runpy
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

import ascendsim

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
LANGUAGES = {".py": (), ".cpp": ("--cpp",)}  # the switch for each kind of source


def run_script(path, *arguments):
    """The script's variables, with what it `printed`, its `launches` and its `exit_status`."""
    if "--cpp" in arguments:
        pytest.importorskip("ziglang")
    variables, exit_status, printed = {}, 0, io.StringIO()
    launches, launch = [], ascendsim.launch

    def recorded_launch(kernel, *values, **options):
        result = launch(kernel, *values, **options)
        arrays = [hashlib.sha1(each).digest() for each in values if isinstance(each, np.ndarray)]
        launches.append(SimpleNamespace(result=result, arrays=arrays))
        return result

    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(printed),
        mock.patch.object(ascendsim, "launch", recorded_launch),
        mock.patch.object(sys, "argv", [str(path), *arguments]),
        mock.patch.object(sys, "path", [str(path.parent), *sys.path]),
    ):
        try:
            variables = runpy.run_path(str(path), run_name="__main__")
        except SystemExit as stop:
            exit_status = stop.code
        assert not list(Path(folder).iterdir()), "an example must write no files"
    return SimpleNamespace(
        **variables, printed=printed.getvalue(), launches=launches, exit_status=exit_status
    )


def codes(result):
    return [finding.code for finding in result.findings]


def instructions(result):
    """What each pipe of each core ran, in order."""
    pipes = defaultdict(list)
    for step in result.timeline:
        pipes[step.core, step.pipe].append(step.name)
    return pipes


def assert_twins(python, cpp):
    """Launch for launch, two runs of a script did the same, each at its own source's lines."""
    assert python.launches
    for ours, twin in zip(python.launches, cpp.launches, strict=True):
        assert twin.arrays == ours.arrays
        assert codes(twin.result) == codes(ours.result)
        assert instructions(twin.result) == instructions(ours.result)
        assert twin.result.cycles == pytest.approx(ours.result.cycles, rel=0.02)
        for result, suffix in ((ours.result, ".py"), (twin.result, ".cpp")):
            places = {step.location for step in result.timeline}
            places |= {place for finding in result.findings for place in finding.locations}
            assert {Path(place.file).suffix for place in places} == {suffix}


def edited(path, folder, *changes):
    """A copy of the script in `folder`, with each (old, new) change made once."""
    text = path.read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    copy = folder / path.name
    copy.write_text(text)
    return copy
