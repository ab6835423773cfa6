"""Flags, counts and modes that a kernel leaves behind for the next one to trip over."""

from typing import NamedTuple

from ascendsim.diagnostics import Label, Problem
from ascendsim.isa.atomics import OPERATION
from ascendsim.isa.pipe import M
from ascendsim.isa.registers import COUNTER_MASK, HF32
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.observers import Observer
from ascendsim.pipes.scalar import Core

_NOTE = ("on a device it may stay set, and let a wait in a later kernel pass early",)


class _Mode(NamedTuple):
    name: str
    effect: str  # on a later kernel
    ascendc_off: str
    cce_off: str


_UNLESS_RESET = "a later kernel with no TPipe and no InitSocState"
# By their keys in `Registers.set_at`. MASK and the padding values are left out, since whoever uses
# them sets them, and so is saturation, which the vendor's own kernels leave either way.
_MODES: dict[str | int, _Mode] = {
    OPERATION: _Mode(
        "atomic stores",
        f"{_UNLESS_RESET} combines its stores with what GM holds",
        "SetAtomicNone()",
        "set_atomic_none()",
    ),
    COUNTER_MASK: _Mode(
        "counter mode",
        f"{_UNLESS_RESET} has its masks taken for counts",
        "SetMaskNorm()",
        "set_mask_norm()",
    ),
    "l1_3d_size": _Mode(
        "the L1 boundary of 3-D loads",
        f"{_UNLESS_RESET} has its loads wrap there",
        "SetLoadDataBoundary(0)",
        "set_l1_3d_size(0)",
    ),
    HF32: _Mode(
        "HF32",
        "neither TPipe nor InitSocState turns it off, so a later kernel may lose precision",
        "SetHF32Mode(HF32Mode.DISABLE)",
        "set_ctrl(sbitset0(get_ctrl(), 46))",
    ),
}


class LeftoverCheck(Observer):
    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    def finished(self, core: Core) -> None:
        self._check_flags(core)
        self._check_unit_flags(core)
        self._check_modes(core)

    def _check_unit_flags(self, core: Core) -> None:
        flags = core.unit_flags
        if flags.full and flags.filled_at:
            problem = Problem(
                "leftover-flag",
                f"the kernel ends with {flags.full.bit_count()} of L0C's unit flags still set",
                "give the last fixpipe that reads each part of the result `unitFlag` 3, or use "
                "no unit flags",
                "warning",
                ("on a device a later kernel's mad with a unit flag waits for them for ever",),
            )
            self._machine.log.add(problem, core.label(flags.filled_at, "sets unit flags", M))

    def _check_modes(self, core: Core) -> None:
        registers = core.registers
        for key, mode in _MODES.items():
            if registers.ctrl & key if isinstance(key, int) else registers.special.get(key):
                site = registers.set_at[key]
                problem = Problem(
                    "leftover-mode",
                    f"the kernel ends with {mode.name} still on",
                    f"add `{mode.ascendc_off if site.ascendc else mode.cce_off}` after its use",
                    "warning",
                    (mode.effect,),
                )
                label = core.label(site, "turned on here")
                self._machine.log.add(problem, label, key=(problem.code, key, site.location))

    def _check_flags(self, core: Core) -> None:
        for flag in core.flags.values():
            if flag.balance > 0 and flag.last_set:
                self._report(
                    f"flag {flag} is set but never waited for",
                    f"add `{flag.spell('wait', flag.last_set.ascendc)}` before the kernel "
                    "returns" + (", or DeQue what was enqueued" if flag.last_set.ascendc else ""),
                    core.label(flag.last_set, "last set here", flag.src),
                    f"{flag.src.name}_{flag.dst.name}",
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
        for label in machine.rendezvous.full_mailboxes():
            self._report(
                "a mailbox is filled by IBSet, but never emptied",
                "call IBWait for it before the kernel returns",
                label,
            )
        for group, unmatched in machine.counters.pending.items():
            absent = [sender for sender in group.senders if sender not in unmatched]
            missing = machine.title_of(absent[0])
            message = (
                f"cross-core flag {group.flag_id} is set, but {missing} "
                "never sets it to complete the round"
            )
            help = "every core that takes part must set the flag, even one without work"
            if group.flag_id in machine.counters.barrier_ids:
                help += f"; `SyncAll()` uses flag {group.flag_id} too, so choose one below 11"
            for signals in unmatched.values():
                self._report(message, help, signals[-1].label)

    def _report(self, message: str, help: str, label: Label, *subjects: str) -> None:
        problem = Problem("leftover-flag", message, help, "warning", _NOTE, subjects=subjects)
        self._machine.log.add(problem, label)
