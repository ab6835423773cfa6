"""Observers of a run that report a kernel's mistakes."""

from collections.abc import Iterable

from ascendsim.checks.deadlock import DeadlockCheck
from ascendsim.checks.gm_races import GmRaceCheck
from ascendsim.checks.leftovers import LeftoverCheck
from ascendsim.checks.local_races import LocalRaceCheck
from ascendsim.checks.races import RaceLog
from ascendsim.checks.stale_cache import StaleCacheCheck
from ascendsim.checks.uninitialised import UninitialisedCheck
from ascendsim.diagnostics import Finding
from ascendsim.pipes.flights import Observer
from ascendsim.pipes.machine import Machine

__all__ = ["observers_for", "root_causes"]


def observers_for(machine: Machine) -> list[Observer]:
    """The checks that the launch's options ask for, in the order in which they conclude."""
    always = [DeadlockCheck(machine), LeftoverCheck(machine)]
    if machine.options.check == "off":
        return always
    races = RaceLog(machine)
    return [
        LocalRaceCheck(races),
        GmRaceCheck(machine, races),
        UninitialisedCheck(machine),
        StaleCacheCheck(machine),
        races,
        *always,
    ]


def root_causes(findings: Iterable[Finding]) -> list[Finding]:
    """`findings` without those that only show how a race turned out on this schedule."""
    findings = list(findings)
    races = [set(f.locations) for f in findings if f.code == "race" and f.severity == "error"]

    def is_symptom(finding: Finding) -> bool:
        if finding.code == "uninitialised" and finding.severity == "error":
            return any(finding.locations[0] in race for race in races)
        return finding.code == "stale-cache" and set(finding.locations) in races

    return [finding for finding in findings if not is_symptom(finding)]
