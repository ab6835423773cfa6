"""Scripts that launch from threads and from other processes."""

import json
import sys
from pathlib import Path

import pytest

from tests.cli.command import finished, run

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="forks")

POOLS = """
import multiprocessing, sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

def work(synchronised):
    print("a worker speaks", flush=True)
    launch(synchronised)

if __name__ == "__main__":
    if sys.argv[1] == "thread":
        pool = ThreadPoolExecutor(1)
    else:
        pool = ProcessPoolExecutor(1, multiprocessing.get_context(sys.argv[1]))
    launch()
    # Python waits for a pool that is left open.
    pool.map(work, [True, False])
"""


@pytest.mark.parametrize("way", ["thread", "fork", "spawn"])
def test_every_launch_is_reported_and_runs_on_the_chip_asked_for(way, write_script):
    write_script(POOLS)
    Path("slow.toml").write_text('extends = "910B4"')
    Path("scratch").mkdir()
    line = f"run main.py --json --chip slow.toml --trace t.json -- {way}"
    status, out, errors = finished(line, env={"TMPDIR": str(Path("scratch").absolute())})
    launches = [(each["chip"], [f["code"] for f in each["findings"]]) for each in json.loads(out)]
    assert (status, launches) == (1, [("slow", []), ("slow", []), ("slow", ["race"])])
    assert errors.count("a worker speaks") == 2
    assert Path("t-3.json").exists()
    assert not list(Path("scratch").iterdir())


def test_a_pool_that_ends_its_workers_does_so_quietly(write_script):
    write_script(
        "import multiprocessing, time\n"
        "with multiprocessing.get_context('fork').Pool(2) as pool:\n"
        "    pool.apply_async(time.sleep, [600])\n"
        "    pool.map(launch, [False] * 5)\n"
    )
    status, out, errors = finished("run main.py")
    assert (status, errors) == (1, "")
    assert "error[race] (5 launches)" in out


IN_A_THREAD = """
import threading
from ascendsim.ascendc import *

@ascendsim.kernel
def drops_its_tail(x):
    source = GlobalTensor(half)
    source.SetGlobalBuffer(x)
    DataCopy(LocalTensor(half, TPosition.VECIN, 0, 32), source, 20)

def work():
    ascendsim.launch(drops_its_tail, np.ones(32, np.float16), check="report")

thread = threading.Thread(target=work)
thread.start()
thread.join()
"""


def test_strict_reaches_a_thread_and_ends_with_the_command(write_script):
    write_script(IN_A_THREAD)
    strict, lenient = run("main.py --strict"), run("main.py")
    assert (strict.exit_code, lenient.exit_code) == (1, 0)
    assert "warning[truncated-copy]" in lenient.stdout


def test_reports_go_where_they_were_asked_for_though_the_script_moves(write_script):
    write_script("import os\nos.mkdir('elsewhere')\nos.chdir('elsewhere')\nlaunch(False)\n")
    home = Path.cwd()
    assert "copy_ubuf_to_gm(y, ubuf" in run("main.py --html r.html").stdout
    assert (home / "r.html").exists()
