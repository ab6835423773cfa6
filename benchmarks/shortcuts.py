"""What each shortcut of the engine is worth: python -m benchmarks.shortcuts [NAME ...]

It gives how many times as long the jobs take without it. The fastest of several runs counts.
"""

import argparse
import statistics

from ascendsim._speed.shortcuts import SHORTCUTS
from benchmarks import jobs
from benchmarks.speed import cpu_seconds

NAMES = [name for name in dir(SHORTCUTS) if not name.startswith("_")]


def without(name, launch):
    setattr(SHORTCUTS, name, False)
    try:
        return cpu_seconds(launch)
    finally:
        setattr(SHORTCUTS, name, True)


def slow_down(name, launch, runs):
    pairs = [(without(name, launch), cpu_seconds(launch)) for _ in range(runs)]
    off, on = map(min, zip(*pairs, strict=True))
    return off / on


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    launches = {job.__name__: job() for job in jobs.JOBS}
    print(f"{'':20}{'mean':>6}{'most':>6}")
    for name in arguments.names or NAMES:
        ratios = {job: slow_down(name, launch, arguments.runs) for job, launch in launches.items()}
        mean, job = statistics.geometric_mean(ratios.values()), max(ratios, key=ratios.get)
        print(f"{name:20}{mean:6.2f}{ratios[job]:6.2f} {job}", flush=True)


if __name__ == "__main__":
    main()
