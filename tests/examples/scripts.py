"""Runs an example as a learner would, and keeps its variables for the test to judge."""

import contextlib
import io
import runpy
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"


def run_script(path, *arguments):
    """The script's variables, with what it `printed` and its `exit_status`."""
    variables, exit_status, printed = {}, 0, io.StringIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(printed),
        mock.patch.object(sys, "argv", [str(path), *arguments]),
        mock.patch.object(sys, "path", [str(path.parent), *sys.path]),
    ):
        try:
            variables = runpy.run_path(str(path), run_name="__main__")
        except SystemExit as stop:
            exit_status = stop.code
        assert not list(Path(folder).iterdir()), "an example must write no files"
    return SimpleNamespace(**variables, printed=printed.getvalue(), exit_status=exit_status)


def edited(path, folder, *changes):
    """A copy of the script in `folder`, with each (old, new) change made once."""
    text = path.read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    copy = folder / path.name
    copy.write_text(text)
    return copy
