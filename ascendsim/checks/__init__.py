"""Observers of a run that report a kernel's mistakes."""

from ascendsim.checks.deadlock import DeadlockCheck
from ascendsim.checks.gm_races import GmRaceCheck
from ascendsim.checks.gm_slots import SlotCheck
from ascendsim.checks.leftovers import LeftoverCheck
from ascendsim.checks.local_races import LocalRaceCheck
from ascendsim.checks.outputs import OutputCheck
from ascendsim.checks.overruns import OverrunCheck
from ascendsim.checks.races import RaceLog
from ascendsim.checks.skipped_calls import SkippedCallCheck
from ascendsim.checks.uninitialised import UninitialisedCheck
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.observers import Observer

__all__ = ["observers_for", "race_checks"]


def race_checks(machine: Machine, races: RaceLog) -> list[Observer]:
    slots = SlotCheck(machine)
    return [slots, LocalRaceCheck(races), GmRaceCheck(machine, races, slots.shared_zeroing)]


def observers_for(machine: Machine) -> list[Observer]:
    """The checks that the launch's options ask for, in the order in which they conclude."""
    always = [SkippedCallCheck(machine), DeadlockCheck(machine), LeftoverCheck(machine)]
    if machine.options.check == "off":
        return always
    races = RaceLog(machine)
    has_several_cores = len(machine.indices("aic")) + len(machine.indices("aiv")) > 1
    has_outputs = any(each.output_itemsize for each in machine.gm.allocations)
    return [
        *([machine.polling] if has_several_cores else []),
        *race_checks(machine, races),
        UninitialisedCheck(machine),
        OverrunCheck(machine),
        races,
        *always,
        *([OutputCheck(machine)] if has_outputs else []),
    ]
