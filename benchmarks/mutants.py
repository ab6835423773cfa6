"""Records a kernel's synchronisation, and runs it with some left out."""

import os
import sys
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from unittest import mock

import numpy as np

from ascendsim._speed.compiled import is_compiled
from ascendsim.host import launching
from ascendsim.isa.instruction import accesses_of
from ascendsim.isa.work import CubeWork
from ascendsim.memory.spaces import GM, REG
from ascendsim.pipes.cross_core import Counters, group_of
from ascendsim.pipes.observers import Observer
from ascendsim.pipes.scalar import Core
from benchmarks import oracle


def start_again_if_compiled():
    """A tap replaces methods of the engine, which compiled code would not notice."""
    if is_compiled():
        os.execve(sys.executable, sys.orig_argv, os.environ | {"ASCENDSIM_INTERPRETED": "1"})


class Tap(Observer):
    """Sits between a kernel and its cores. An event is (core, operation, which one of those)."""

    def __init__(self, dropped=frozenset()):
        self.dropped = dropped
        self.locations = {}  # of each event that the kernel itself issued
        self._counts = Counter()
        self._timed = defaultdict(list)
        self._executions = []

    @contextmanager
    def installed(self, records_accesses=False):
        assert not is_compiled()

        def pipe_flag(kind):
            return lambda core, flag, site: kind(flag.src.name, flag.dst.name, flag.event_id)

        def signal(core, pipe, mode, flag_id, site):
            receivers = group_of(core, mode, flag_id).receivers
            return oracle.Signal(pipe.name, flag_id, receivers)

        def observers_for(machine, original=launching.observers_for):
            return [*original(machine), self]

        with ExitStack() as stack:
            for owner, name, meaning in (
                (Core, "set_flag", pipe_flag(oracle.Set)),
                (Core, "wait_flag", pipe_flag(oracle.Wait)),
                (Core, "barrier", lambda core, pipe, site: oracle.Barrier(pipe.name)),
                (Core, "signal", signal),
                (Counters, "wait", lambda core, flag_id, site: oracle.Await(flag_id)),
            ):
                tapped = self._tapped(getattr(owner, name), meaning, owner is Core)
                stack.enter_context(mock.patch.object(owner, name, tapped))
            if records_accesses:
                stack.enter_context(mock.patch.object(launching, "observers_for", observers_for))
            yield self

    def _tapped(self, method, meaning, of_core):
        def tapped(*arguments, **keywords):
            core, *_, site = own = arguments if of_core else arguments[1:]
            operation = meaning(*own)
            by_compiler = sys._getframe(1).f_globals["__name__"].endswith("auto_sync")
            if not by_compiler:
                # Cross-core sets of one id count together, whatever their pipe.
                kind = operation
                if isinstance(operation, oracle.Signal):
                    kind = oracle.Signal("", operation.id, operation.receivers)
                self._counts[core.index, kind] += 1
                event = (core.index, kind, self._counts[core.index, kind])
                if event in self.dropped:
                    return
                self.locations[event] = site.location
            method(*arguments, **keywords)
            self._timed[core.index].append((core.time, operation))

        return tapped

    def landing(self, execution):
        self._executions.append(execution)

    def mutants(self):
        """For each barrier, and each pair of lines that set and wait, its events."""
        pairs = defaultdict(list)
        for event in self.locations:
            core, operation, nth = event
            match operation:
                case oracle.Barrier(pipe):
                    key = (f"barrier {pipe}", core, nth)
                case oracle.Set(src, dst, id) | oracle.Wait(src, dst, id):
                    key = (f"flag {src}_{dst}", core, id, nth)
                case oracle.Signal(_, id, receivers):
                    key = ("cross-core flag", receivers, id, nth)
                case oracle.Await(id):
                    key = ("cross-core flag", self._receivers(core, id), id, nth)
            pairs[key].append(event)
        by_lines = defaultdict(set)
        for (what, *_), events in pairs.items():
            events.sort(key=lambda event: isinstance(event[1], oracle.Wait | oracle.Await))
            lines = dict.fromkeys(_describe(self.locations[event]) for event in events)
            by_lines[f"{what} at {' to '.join(lines)}"].update(events)
        return by_lines

    def _receivers(self, core, flag_id):
        signals = (kind for _, kind in self._counts if isinstance(kind, oracle.Signal))
        return next(s.receivers for s in signals if s.id == flag_id and core in s.receivers)

    def races(self):
        """The pairs of lines that race by the oracle's closure over what was recorded."""
        timed, execution_of = defaultdict(list), {}
        for execution in self._executions:
            touch = _touch(execution)
            execution_of[touch] = execution
            timed[execution.core.index].append((execution.issued, touch))
        program = {
            core: [op for _, op in sorted(timed[core] + self._timed[core], key=lambda t: t[0])]
            for core in {*timed, *self._timed}
        }
        return {
            (str(a.line), str(b.line))
            for a, b in oracle.races(program)
            if not self._cube_orders(execution_of[a], execution_of[b])
        }

    def _cube_orders(self, earlier, later):
        """Order on L0C that takes no call: unit flags, and accumulation of 10 fractals or more."""
        a, b = earlier.plan.instruction, later.plan.instruction
        if not (isinstance(a.work, CubeWork) and isinstance(b.work, CubeWork)):
            return a.unit_flag and b.unit_flag and a.pipe is not b.pipe
        if all((work.m // 16) * (work.n // 16) >= 10 for work in (a.work, b.work)):
            return True
        between = (
            execution.plan.instruction
            for execution in self._executions
            if execution.core is earlier.core and earlier.issued <= execution.issued < later.issued
        )
        handovers = (each.pipe for each in between if each.unit_flag and each.unit_flag.mode == 3)
        return b.unit_flag and a.pipe in handovers


def _describe(location):
    return f"{location} from {location.caller}" if location.caller else str(location)


class _Bytes(list):
    """A set of bytes, as pieces: (first byte, last byte plus one, a bit for each byte between)."""

    def __and__(self, other):
        for start, stop, bits in self:
            for other_start, other_stop, other_bits in other:
                if start < other_stop and other_start < stop:
                    low = max(start, other_start)
                    if bits >> low - start & other_bits >> low - other_start:
                        return True
        return False


def _touch(execution):
    reads, writes = defaultdict(_Bytes), defaultdict(_Bytes)
    for region, is_written in accesses_of(execution.steps):
        if region.space is not REG:
            in_gm = region.space is GM
            memory = execution.allocation if in_gm else (execution.core.index, region.space)
            shift = execution.address if in_gm else 0
            piece = (region.start + shift, region.stop + shift, _bits(region))
            (writes if is_written else reads)[memory].append(piece)
    instruction = execution.plan.instruction
    pipe = instruction.pipe.name
    return oracle.Touch(
        pipe, execution.site.location, dict(reads), dict(writes), instruction.atomic
    )


@lru_cache(4096)
def _bits(region):
    covered = np.zeros(region.stop - region.start, bool)
    for start, stop in zip(*region.runs, strict=True):
        covered[start - region.start : stop - region.start] = True
    return int.from_bytes(np.packbits(covered, bitorder="little").tobytes(), "little")
