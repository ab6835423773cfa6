"""From the measured launches of the microbenchmarks to a chip's constants."""

from collections.abc import Mapping, Sequence
from functools import partial
from statistics import median, median_high
from typing import NamedTuple

from attrs import frozen

from ascendsim.calibration import benchmarks
from ascendsim.calibration.benchmarks import KERNELS, KEYS, STAGES, Simulator, Stage
from ascendsim.calibration.constants import Override, constant, with_constant
from ascendsim.calibration.msprof import Launch
from ascendsim.calibration.search import solve
from ascendsim.chips import Chip

_CLOCK = "clock_mhz"
_CLOCK_TOLERANCE = 0.02
_MOST_SWEEPS = 8


class Measurement(NamedTuple):
    duration_us: float
    warm: bool  # whether L2 held what the earlier launches left


class Comparison(NamedTuple):
    """One kernel's relative errors, on the chip as given and as fitted."""

    kernel: str
    measured_us: float
    before: float
    after: float


@frozen
class Calibration:
    overrides: list[Override]
    undetermined: dict[str, str]  # why, by key
    comparisons: list[Comparison]
    notes: list[str]


def calibrate(launches: Sequence[Launch], chip: Chip) -> Calibration:
    by_kernel = {kernel: [each for each in launches if each.is_of(kernel)] for kernel in KERNELS}
    ours = [launch for each in by_kernel.values() for launch in each]
    if not ours:
        raise ValueError(
            f"none of the profile's {len(launches)} launches is of a microbenchmark; "
            "--write-benchmarks gives the program to profile"
        )
    clocks = [launch.clock_mhz for launch in ours if launch.clock_mhz]
    clock = median_high(clocks) if clocks else None
    notes: list[str] = []
    measured = {
        kernel: _typical(usable)
        for kernel, each in by_kernel.items()
        if (usable := _usable(kernel, each, clock, notes))
    }
    fit = _Fit(chip, measured)
    before = {kernel: fit.error(kernel, chip) for kernel in measured}
    fit.set_clock(clock)
    for stage in STAGES:
        fit.add(stage)
    comparisons = [
        Comparison(kernel, each.duration_us, before[kernel], fit.error(kernel, fit.chip))
        for kernel, each in measured.items()
    ]
    return Calibration(fit.overrides, fit.undetermined, comparisons, notes)


def _usable(
    kernel: str, launches: Sequence[Launch], clock: float | None, notes: list[str]
) -> list[Launch]:
    blocks = benchmarks.block_dim(kernel)
    usable, reasons = [], []
    for launch in launches:
        if launch.block_dim != blocks:
            reasons.append(f"ran on {launch.block_dim} blocks, not {blocks}")
        elif clock and launch.clock_mhz and abs(launch.clock_mhz / clock - 1) > _CLOCK_TOLERANCE:
            reasons.append(f"ran at {launch.clock_mhz:g} MHz, not {clock:g} as most did")
        else:
            usable.append(launch)
    notes += [f"left out {kernel} where it {reason}" for reason in dict.fromkeys(reasons)]
    return usable


def _typical(launches: Sequence[Launch]) -> Measurement:
    """The two profilers leave L2 in different states, so only one's launches count."""
    replayed = [launch for launch in launches if launch.replayed]
    return Measurement(median(each.duration_us for each in replayed or launches), not replayed)


class _Fit:
    """A chip that takes on one stage's constants after another."""

    def __init__(self, chip: Chip, measured: Mapping[str, Measurement]) -> None:
        self.chip, self._measured = chip, measured
        self.overrides: list[Override] = []
        self.undetermined: dict[str, str] = {}
        self._simulator = Simulator()
        self._errors: dict[tuple[str, Chip], float] = {}

    def error(self, kernel: str, chip: Chip) -> float:
        if (kernel, chip) not in self._errors:
            duration_us, warm = self._measured[kernel]
            simulated_us = self._simulator.duration_us(kernel, chip, warm)
            self._errors[kernel, chip] = simulated_us / duration_us - 1
        return self._errors[kernel, chip]

    def set_clock(self, clock: float | None) -> None:
        limits = constant(self.chip, _CLOCK)
        if clock is None:
            self.undetermined[_CLOCK] = "the profile does not give it"
        elif not limits.low <= clock <= limits.high:
            raise ValueError(f"the profile gives a clock of {clock:g} MHz")
        else:
            self.chip = with_constant(self.chip, _CLOCK, clock)
            self.overrides.append(Override(_CLOCK, clock, "measured", "msprof"))

    def add(self, stage: Stage) -> None:
        if obstacle := self._obstacle(stage):
            self.undetermined |= dict.fromkeys(stage.keys.values(), obstacle)
            return
        chip, failed = self._solved(stage.keys)
        if failed:
            for key in stage.keys.values():
                self.undetermined[key] = f"no value explains the time of {' or '.join(failed)}"
            return
        self.chip = chip
        for kernel, key in stage.keys.items():
            self.overrides.append(Override(key, constant(chip, key).value, "fitted", kernel))

    def _obstacle(self, stage: Stage) -> str | None:
        if missing := [kernel for kernel in stage.keys if kernel not in self._measured]:
            return f"no launch of {' or '.join(missing)}"
        if unknown := [KEYS[each] for each in stage.needs if KEYS[each] in self.undetermined]:
            return f"it depends on {' and '.join(unknown)}"
        return None

    def _solved(self, keys: Mapping[str, str]) -> tuple[Chip, list[str]]:
        """Solve for each constant in turn until none moves. Also gives the kernels left wrong."""
        chip = self.chip
        for _ in range(_MOST_SWEEPS if len(keys) > 1 else 1):
            previous, failed = chip, []
            for kernel, key in keys.items():
                value = solve(partial(self._error_at, kernel, chip), constant(chip, key))
                if value is None:
                    failed.append(kernel)
                else:
                    chip = with_constant(chip, key, value)
            if chip == previous:
                break
        return chip, failed

    def _error_at(self, kernel: str, chip: Chip, value: float) -> float:
        return self.error(kernel, with_constant(chip, KEYS[kernel], value))
