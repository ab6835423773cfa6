"""Observers of a run that report a kernel's mistakes."""

from collections.abc import Iterable

from ascendsim.checks.deadlock import DeadlockCheck
from ascendsim.checks.gm_races import GmRaceCheck
from ascendsim.checks.leftovers import LeftoverCheck
from ascendsim.checks.local_races import LocalRaceCheck
from ascendsim.checks.races import RaceLog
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
        races,
        *always,
    ]


def root_causes(findings: Iterable[Finding]) -> list[Finding]:
    """`findings` without those that only repeat an error, or show how a race turned out."""
    findings = list(findings)
    errors = [finding for finding in findings if finding.severity == "error"]
    races = {frozenset(each.locations) for each in errors if each.code == "race"}
    racing = frozenset().union(*races)
    overflows = [each.locations for each in errors if each.code == "flag-overflow"]
    misuses = {each.locations[0] for each in errors if each.code == "queue-misuse"}

    def is_symptom(finding: Finding) -> bool:
        if finding.code == "uninitialised":
            return finding.locations[0] in racing
        if finding.code in ("stale-cache", "false-sharing"):
            return frozenset(finding.locations) in races
        if finding.code == "double-set":
            return finding.locations[0] in misuses
        is_doubt = finding.code == "flag-overflow" and finding.severity == "warning"
        return is_doubt and finding.locations in overflows

    return [finding for finding in findings if not is_symptom(finding)]
