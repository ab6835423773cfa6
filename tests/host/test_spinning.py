import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import ascendsim
from ascendsim.cce import *
from ascendsim.frontends.python import spinning


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr(spinning, "_LEAST_SECONDS", 0.05)
    monkeypatch.setattr(spinning, "_LOOK_SECONDS", 0.01)


def counts_past_its_end(remaining=100):
    while remaining != 0:
        remaining -= 64


def asks_for_ever():
    while get_block_idx() == 0:
        pass


def swallows_errors():
    while True:
        try:
            sorted(range(100))
        except Exception:
            continue


def launch(function):
    return ascendsim.launch(ascendsim.kernel(function), max_instructions=1000, check="report")


@pytest.mark.parametrize("function", [counts_past_its_end, asks_for_ever, swallows_errors])
def test_a_loop_that_issues_nothing_is_a_runaway_at_one_of_its_lines(function):
    (finding,) = launch(function).findings
    (location,) = finding.locations
    assert (finding.code, finding.fatal, location.function) == ("runaway", True, function.__name__)
    assert location.line > function.__code__.co_firstlineno


def test_it_is_stopped_in_a_thread_too():
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(launch, counts_past_its_end).result()
    assert [finding.code for finding in result.findings] == ["runaway"]


@pytest.mark.skipif(not hasattr(spinning.time, "pthread_getcpuclockid"), reason="no such clock")
def test_a_kernel_that_waits_as_in_a_debugger_is_left_alone():
    def waits_for_a_runaway_elsewhere():
        thread = threading.Thread(target=lambda: [launch(counts_past_its_end) for _ in range(3)])
        thread.start()
        thread.join()

    assert launch(waits_for_a_runaway_elsewhere).findings == []
