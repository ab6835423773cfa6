"""Flags and cross-core counts that a kernel leaves behind for the next one to trip over."""

from ascendsim.diagnostics import Label, Problem
from ascendsim.pipes.flights import Observer
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.scalar import Core

_NOTE = ("on a device it may stay set, and let a wait in a later kernel pass early",)


class LeftoverCheck(Observer):
    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    def finished(self, core: Core) -> None:
        for flag in core.flags.values():
            if flag.balance > 0 and flag.last_set:
                self._report(
                    f"flag {flag} is set but never waited for",
                    f"add `{flag.spell('wait', flag.last_set.ascendc)}` before the kernel "
                    "returns" + (", or DeQue what was enqueued" if flag.last_set.ascendc else ""),
                    core.label(flag.last_set, "last set here", flag.src),
                )

    def conclude(self) -> None:
        machine = self._machine
        if machine.running or machine.halted:
            return
        for (core, flag_id), counter in machine.counters.counters.items():
            if counter.counts:
                self._report(
                    f"cross-core flag {flag_id} ends with a count of {len(counter.counts)} "
                    f"on {machine.title_of(core)}",
                    f"wait for flag {flag_id} as often as it is set, before the kernel returns",
                    counter.counts[-1].label,
                )
        for group, unmatched in machine.counters.pending.items():
            absent = [sender for sender in group.senders if sender not in unmatched]
            for signals in unmatched.values():
                self._report(
                    f"cross-core flag {group.flag_id} is set, but {machine.title_of(absent[0])} "
                    "never sets it to complete the round",
                    "every core that takes part must set the flag, even one without work",
                    signals[-1].label,
                )

    def _report(self, message: str, help: str, label: Label) -> None:
        self._machine.log.add(Problem("leftover-flag", message, help, "warning", _NOTE), label)
