"""Reads that miss a write, because one of the two went through a scalar data cache."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from ascendsim.diagnostics import Problem
from ascendsim.memory.regions import Region
from ascendsim.memory.storage import Allocation
from ascendsim.pipes.data_cache import LINE_BYTES, Line
from ascendsim.pipes.flights import Flight, Observer
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.scalar import Core


class StaleCacheCheck(Observer):
    gm_only = True

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        # By line address: each core's copy, with the writes to GM that it has missed.
        self._copies: defaultdict[Allocation, dict[int, dict[Line, dict[int, Flight]]]]
        self._copies = defaultdict(dict)

    def landing(self, flight: Flight) -> None:
        allocation = flight.allocation
        if allocation is None:
            return
        if flight.line is not None:
            self._cached_access(flight, flight.line, self._copies[allocation])
        elif lines := self._copies.get(allocation):
            for region, writes in flight.plan.gm_accesses:
                for address in _lines_within(lines, region, flight.address):
                    if touched := _bytes_in_line(region, address - flight.address):
                        self._transfer(flight, writes, touched, lines[address])

    def _cached_access(
        self, flight: Flight, own: Line, lines: dict[int, dict[Line, dict[int, Flight]]]
    ) -> None:
        copies = lines.setdefault(own.address, {})
        missed = copies.setdefault(own, {})
        touched = (1 << flight.plan.gm_stop) - 1 << flight.address - own.address
        if not flight.plan.stores:
            touched &= ~own.dirty
            for written, write in missed.items():
                if written & touched:
                    self._stale_copy(flight, write)
        for line in copies:
            if line is not own and line.dirty & touched and line.last_store:
                if not flight.plan.stores:
                    self._unflushed(flight, line.last_store)
                elif flight.follows(line.last_store):
                    self._undone(line.last_store, flight)

    def _transfer(
        self, flight: Flight, writes: bool, touched: int, copies: dict[Line, dict[int, Flight]]
    ) -> None:
        for line, missed in copies.items():
            if writes:
                missed[touched] = flight
            if line.dirty & touched and line.last_store:
                if writes:
                    self._undone(line.last_store, flight)
                else:
                    self._unflushed(flight, line.last_store)

    def written_back(self, core: Core, line: Line) -> None:
        assert line.filled.allocation
        lines = self._copies[line.filled.allocation]
        copies = lines.get(line.address, {})
        copies.pop(line, None)
        if line.last_store:
            for missed in copies.values():
                missed[line.dirty] = line.last_store
        if not copies:
            lines.pop(line.address, None)

    def _stale_copy(self, load: Flight, write: Flight) -> None:
        problem = Problem(
            "stale-cache",
            f"this load of {_where(load)} hits a cached line that has since changed in GM",
            f"add `{_clean_call(load)}` on that address before {load.site.location}",
        )
        labels = load.label("reads the old copy"), write.label("changed GM")
        self._machine.log.add(problem, *labels)

    def _unflushed(self, load: Flight, store: Flight) -> None:
        problem = Problem(
            "stale-cache",
            f"this read of {_where(load)} misses a scalar store that is still in the "
            f"data cache of {store.core.title}",
            f"add `{_clean_call(store)}` on that address after {store.site.location}",
        )
        labels = load.label("reads the old value"), store.label("stores only to the cache")
        self._machine.log.add(problem, *labels)

    def _undone(self, store: Flight, write: Flight) -> None:
        problem = Problem(
            "false-sharing",
            f"a scalar store to {_where(store)} is still in the data cache, and its write-back "
            "can undo a later write",
            f"add `{_clean_call(store)}` on that address after {store.site.location}",
        )
        key = ("false-sharing", frozenset((store.site.location, write.site.location)))
        labels = store.label("dirties the line"), write.label("writes the same bytes")
        self._machine.log.add(problem, *labels, key=key)


def _lines_within(lines: Collection[int], region: Region, address: int) -> list[int]:
    first = (address + region.start) // LINE_BYTES * LINE_BYTES
    span = range(first, address + region.stop, LINE_BYTES)
    if len(span) < len(lines):
        return [line for line in span if line in lines]
    return [line for line in lines if line in span]


def _bytes_in_line(region: Region, line: int) -> int:
    """One bit for each byte of the line that `region` covers."""
    starts, stops = region.runs
    first, last = np.searchsorted(stops, line, "right"), np.searchsorted(starts, line + LINE_BYTES)
    bits = 0
    for start, stop in zip(starts[first:last].tolist(), stops[first:last].tolist(), strict=True):
        bits |= (1 << min(stop - line, LINE_BYTES)) - (1 << max(start - line, 0))
    return bits


def _where(flight: Flight) -> str:
    assert flight.allocation
    return f"byte {flight.address - flight.allocation.start} of `{flight.allocation.name}`"


def _clean_call(flight: Flight) -> str:
    if flight.site.ascendc:
        return "DataCacheCleanAndInvalid(CacheLine.SINGLE_CACHE_LINE, tensor)"
    return "dcci(pointer, SINGLE_CACHE_LINE)"
