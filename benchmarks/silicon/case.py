"""One measurement on silicon, and the simulator's prediction of it."""

from collections.abc import Callable
from statistics import mean

import attrs

from ascendsim import Chip

# The figures of a case, in microseconds. A pipe's name stands for its busy time, averaged over
# the cores that have it; in a mixed kernel, plain "MTE2" is that of the cube cores.
TASK = "task"  # the profiler's Task Duration
CORE = "core"  # timed around a loop, or as a rate, so without the launch
LAG = "lag"  # from the end of the cube core to that of its vector core
GAP = "gap"  # in which neither MTE2 nor V is busy, in a kernel that never overlaps them
AIV_MTE2 = "AIV MTE2"
TIMES = (TASK, CORE, LAG)
PIPES = ("S", "V", "M", "MTE1", "MTE2", AIV_MTE2, "MTE3")


@attrs.frozen(eq=False)
class Case:
    name: str
    chip: str
    start: str
    run: Callable
    measured: dict[str, float]
    scale: int = 1  # `run` does this fraction (1/scale) of the work
    small_l2: bool = False  # and has as small a part of L2
    loose: bool = False  # the source does not give all that `run` has to choose

    @property
    def family(self):
        return self.name.split("_")[0]

    @property
    def time(self):
        """The figure that stands for the whole case."""
        return next(iter(self.measured))

    def predict(self, chip=None):
        """The simulator's figure for each measured one."""
        chip = Chip.load(chip or self.chip)
        if self.small_l2:
            l2 = attrs.evolve(chip.l2, capacity_bytes=chip.l2.capacity_bytes // self.scale)
            chip = attrs.evolve(chip, l2=l2)
        # What a first launch costs must not be scaled up with the work.
        result = self.run(chip=chip, start=self.start if self.scale == 1 else "repeat")
        predicted = {
            figure: self.scale * _cycles(result, figure) / chip.clock_mhz
            for figure in self.measured
        }
        if TASK in predicted:
            predicted[TASK] += chip.launch_overhead_us(len(result.cores), self.start)
        return predicted


def _cycles(result, figure):
    if figure == LAG:
        return result.cores[-1].cycles - result.cores[0].cycles
    if figure in TIMES:
        return result.cycles
    if figure == GAP:
        return mean(core.cycles - core.busy["MTE2"] - core.busy["V"] for core in result.cores)
    kind = "aiv" if figure in ("V", AIV_MTE2) else min(core.kind for core in result.cores)
    pipe = "MTE2" if figure == AIV_MTE2 else figure
    return mean(core.busy[pipe] for core in result.cores if core.kind == kind)
