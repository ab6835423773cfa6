import os
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
from typer.testing import CliRunner

from ascendsim.cli import app

PATIENCE = 300  # seconds; it only turns a hang into a failure


def command(*arguments):
    return CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)


def run(line):
    return command("run", *shlex.split(line))


@contextmanager
def python(line, env=(), **how):
    """A process with a group of its own, as a shell would start it."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(
        [sys.executable, *shlex.split(line)],
        env=os.environ | dict(env),
        start_new_session=True,
        **pipes | how,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def started(line, **how):
    return python(f"-m ascendsim {line}", **how)


def ending(process):
    """The status and both outputs, once every process that holds the pipes has gone."""
    out, errors = process.communicate(timeout=PATIENCE)
    return process.returncode, out, errors


def finished(line, **how):
    with started(line, **how) as process:
        return ending(process)


def survivors(processes):
    """Those that still run. A zombie only waits for its new parent to notice."""
    for _ in range(PATIENCE * 10):
        if not (running := [each for each in processes if _runs(each)]):
            break
        psutil.wait_procs(running, 0.1)
    return running


def _runs(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
