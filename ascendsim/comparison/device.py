"""Simulated launches beside those that msprof recorded on a device."""

from collections.abc import Iterator, Sequence
from statistics import median

from ascendsim.calibration.msprof import Launch
from ascendsim.comparison.change import Change
from ascendsim.comparison.launches import LaunchChange, busy_us, pipe_changes, troubles
from ascendsim.comparison.reading import Simulated
from ascendsim.report.result import Result, run_of

_MOST_NAMES = 8


def device_errors(profile: Sequence[Launch], runs: Sequence[Simulated]) -> list[LaunchChange]:
    """The device is the first side, so that each change is the simulator's error."""
    kernels = [run.result.kernel for run in runs]
    recorded = {kernel: _launches_of(kernel, profile, set(kernels)) for kernel in set(kernels)}
    if not any(recorded.values()):
        names = list(dict.fromkeys(launch.name for launch in profile))
        raise ValueError(
            f"the profile has no launch of {' or '.join(dict.fromkeys(kernels))}, only of "
            f"{', '.join(names[:_MOST_NAMES])}{' and more' * (len(names) > _MOST_NAMES)}"
        )
    changes = []
    for position, (run, kernel) in enumerate(zip(runs, kernels, strict=True)):
        launches = recorded[kernel]
        if len(launches) == kernels.count(kernel):
            launches = [launches[kernels[:position].count(kernel)]]
        alike = [each for each in launches if each.block_dim == run.result.block_dim]
        changes.append(_beside(alike or launches, run))
    return changes


def _launches_of(kernel: str, profile: Sequence[Launch], kernels: set[str]) -> list[Launch]:
    """An operator is recorded under its type, as AddCustom_1e04_2 for the kernel add_custom."""
    if named := [each for each in profile if each.is_of(kernel)]:
        return named
    squeezed = kernel.replace("_", "").lower()
    if typed := [each for each in profile if squeezed in each.name.lower().split("_")]:
        return typed
    return list(profile) if len({each.name for each in profile}) == len(kernels) == 1 else []


def _beside(launches: Sequence[Launch], run: Simulated) -> LaunchChange:
    result = run.result
    measured_us = median([each.duration_us for each in launches] or [0])
    measured = {
        track: median(each.busy_us[track] for each in launches if track in each.busy_us)
        for track in {track for each in launches for track in each.busy_us}
    }
    # `msprof op` has a row for each block, and a summary the time of a core.
    simulated = busy_us(result, by_block=any(each.replayed for each in launches))
    return LaunchChange(
        kernel=result.kernel,
        before=None,
        after=result,
        duration_us=Change(measured_us, result.duration_us),
        pipes=pipe_changes(measured, {k: v for k, v in simulated.items() if k in measured}),
        notes=tuple(_notes(launches, result)) if launches else (),
        faults=tuple(f"the run {each}" for each in troubles(run)),
    )


def _notes(launches: Sequence[Launch], result: Result) -> Iterator[str]:
    first, chip = launches[0], result.chip
    if first.name != result.kernel:
        yield f"the device's launch is named {first.name}"
    if len(launches) > 1:
        times = [each.duration_us for each in launches]
        yield (
            f"the device's figures are medians of {len(times):,} launches, "
            f"which took {min(times):,.2f} to {max(times):,.2f} us"
        )
    if first.block_dim != result.block_dim:
        yield f"the device ran {first.block_dim} blocks and the simulator {result.block_dim}"
    if first.clock_mhz and first.clock_mhz != chip.clock_mhz:
        yield (
            f"the device ran at {first.clock_mhz:g} MHz and {chip.name} runs at "
            f"{chip.clock_mhz:g}; choose another with --chip"
        )
    if first.replayed and run_of(result).start == "first":
        yield "`msprof op` warms a kernel up, so run with --start repeat to match it"
    if not any(each.busy_us for each in launches):
        yield "the profile has no times of pipes; record it with --aic-metrics=PipeUtilization"
