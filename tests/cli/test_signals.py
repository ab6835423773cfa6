"""Ctrl-C and `kill`. Each is sent once the process has said that it is at the place under test."""

import csv
import os
import signal
import sys
from pathlib import Path

import psutil
import pytest

from tests.cli.command import ending, finished, python, started, survivors

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

MEASURE = """
import subprocess, sys

def measure(point):
    if point == "endless":
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        print("spinning", file=sys.stderr, flush=True)
        while True:
            pass
    return launch()

if __name__ == "__main__":
    table = ascendsim.sweep(measure, {"point": ["quick", "endless"]}, workers=1)
    print(*(row.status for row in table))
"""


def ctrl_c(process):
    os.killpg(process.pid, signal.SIGINT)


def ctrl_c_again_and_again(process):
    for _ in range(200):
        ctrl_c(process)
        os.sched_yield()


def terminate(process):
    process.terminate()


def children_once_it_says(word, stream, process):
    assert stream.readline() == f"{word}\n"
    return psutil.Process(process.pid).children(recursive=True)


@pytest.mark.parametrize(
    ("stop", "expected"), [(ctrl_c, 130), (ctrl_c_again_and_again, 130), (terminate, 143)]
)
def test_a_stopped_sweep_keeps_its_rows_and_leaves_no_worker(stop, expected, write_script):
    write_script(MEASURE)
    line = "sweep main.py:measure --set point=quick,endless --workers 1 --csv t.csv"
    with started(line, env={"PATH": ""}) as process:  # where there is no pgrep
        children = children_once_it_says("spinning", process.stderr, process)
        stop(process)
        status, out, _ = ending(process)
        assert (status, survivors(children)) == (expected, [])
    assert "interrupted" in out
    rows = csv.DictReader(Path("t.csv").read_text().splitlines())
    assert [row["status"] for row in rows] == ["ok", "cancelled"]


def test_the_workers_of_a_killed_program_go_with_it(write_script):
    write_script(MEASURE)
    with python("main.py") as process:
        children = children_once_it_says("spinning", process.stderr, process)
        process.kill()
        assert survivors(children) == []


def test_ctrl_c_shows_the_kernels_line_and_the_launches_so_far(write_script):
    write_script(
        "import signal\n"
        "@ascendsim.kernel\n"
        "def spin():\n"
        "    while True: signal.raise_signal(signal.SIGINT)\n"
        "launch(False)\n"
        "ascendsim.launch(spin)\n"
    )
    status, out, errors = finished("run main.py")
    assert (status, "error[race]" in out) == (130, True)
    for words in ("line 19, in spin", "while True:", "in kernel `spin` on aiv0"):
        assert words in errors
    assert "machine.py" not in errors


def test_a_script_may_catch_ctrl_c_as_often_as_it_likes(write_script):
    write_script(
        "import signal\n"
        "for _ in range(2):\n"
        "    try: signal.raise_signal(signal.SIGINT)\n"
        "    except KeyboardInterrupt: print('caught')\n"
    )
    assert finished("run main.py")[:2] == (0, "caught\ncaught\n")


def test_a_script_that_catches_sigterm_still_ends_as_terminated(write_script):
    write_script(
        "import signal\ntry: signal.raise_signal(signal.SIGTERM)\nexcept KeyboardInterrupt: pass\n"
    )
    assert finished("run main.py")[0] == 143


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_during_a_write_leaves_the_old_file_and_no_draft(name, write_script):
    write_script(
        "import signal\n"
        "from ascendsim.report import page\n"
        f"page.page = lambda *_: signal.raise_signal(signal.{name})\n"
        "launch()\n"
    )
    Path("r.html").write_text("old")
    status, _, errors = finished("run main.py --html r.html")
    assert (status, errors) == (128 + getattr(signal, name), "")
    assert (sorted(os.listdir()), Path("r.html").read_text()) == (["main.py", "r.html"], "old")


PROGRAM = r"""
#include <cstdio>
#include "acl/acl.h"
#include "kernel_operator.h"

__global__ __aicore__ void endless() {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    AscendC::printf("spinning\n");
    while (AscendC::GetSystemCycle() >= 0) {
    }
}

int main(int count, char**) {
    if (count > 1) {
        printf("[host] spinning\n");
        fflush(stdout);
        for (volatile int turns = 0; turns >= 0; turns = turns | 1) {
        }
    }
    aclInit(nullptr);
    aclrtSetDevice(0);
    endless<<<1, nullptr, nullptr>>>();
    aclrtSynchronizeDevice();
}
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    pytest.importorskip("ziglang")
    path = tmp_path_factory.mktemp("signals") / "endless.asc"
    path.write_text(PROGRAM)
    return path


@pytest.mark.parametrize(("where", "arguments"), [("aiv0", ""), ("host", "-- host")])
@pytest.mark.parametrize(("stop", "expected"), [(ctrl_c, 130), (terminate, 143)])
def test_a_stopped_program_leaves_no_child(where, arguments, stop, expected, program):
    with started(f"run {program} {arguments}", env={"PYTHONUNBUFFERED": "1"}) as process:
        children = children_once_it_says(f"[{where}] spinning", process.stdout, process)
        stop(process)
        status, _, errors = ending(process)
        assert (status, "Traceback" in errors) == (expected, False)
        assert children
        assert survivors(children) == []
