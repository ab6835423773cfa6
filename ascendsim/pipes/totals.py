"""What is kept of a core once its block has ended."""

from collections import Counter
from typing import NamedTuple

from attrs import frozen

from ascendsim.diagnostics import Location
from ascendsim.isa.pipe import PIPES, S
from ascendsim.pipes.scalar import Core


class Stall(NamedTuple):
    """A cause of lost cycles on `pipe`.

    `cause` is "flag" (`detail` such as "MTE2_V"), "barrier", "full queue" (of the pipe `detail`),
    "cross-core" (`detail` is the id, or "software"), "unit flag", "bank conflict" or
    "shared bandwidth". The last two lie within the pipe's busy time.
    """

    pipe: str
    cause: str
    detail: str = ""


class StuckWait(NamedTuple):
    """Where one pipe stands at the end of a run that hangs. Cores go by their indices."""

    core: int
    pipe: str
    name: str
    location: Location
    since: int
    text: str
    why: str
    awaited_core: int | None  # which has to move first, if any can
    awaited_pipe: str
    unreached_set: Location | None  # in that pipe's queue


@frozen
class CoreTotals:
    index: int
    name: str
    kind: str
    block: int
    sub_block: int
    start: int
    end: int
    busy: dict[str, int]
    stalls: dict[Stall, int]
    traces: dict[str, bytearray]  # rows of `trace.ROW` for each pipe, in program order


def totals_of(core: Core) -> CoreTotals:
    pipelines = core.pipelines.values()
    stalls: Counter[Stall] = Counter()
    inserted = core.auto_sync.flags.values() if core.auto_sync else ()
    for flag in (*core.flags.values(), *inserted):
        stalls[Stall(flag.dst.name, "flag", f"{flag.src.name}_{flag.dst.name}")] += flag.stalled
    for pipeline in pipelines:
        name = pipeline.pipe.name
        stalls[Stall(name, "barrier")] = pipeline.barrier_stall
        stalls[Stall(name, "unit flag")] = pipeline.unit_flag_stall
        stalls[Stall(name, "bank conflict")] = pipeline.bank_delay
        stalls[Stall(name, "shared bandwidth")] = pipeline.bandwidth_delay
        stalls[Stall("S", "full queue", name)] = pipeline.queue_stall
    stalls[Stall("S", "barrier")] = core.drain_stall
    stalls[Stall("S", "cross-core", "software")] = core.software_stall
    for flag_id, counter in core.counters.of(core.index):
        stalls[Stall("S", "cross-core", str(flag_id))] = counter.stalled

    busy = {pipe.name: 0 for pipe in PIPES} | {
        pipeline.pipe.name: pipeline.busy for pipeline in pipelines
    }
    traces = {S.name: core.trace} | {pipeline.pipe.name: pipeline.trace for pipeline in pipelines}
    return CoreTotals(
        core.index,
        core.name,
        core.kind,
        core.block_index,
        core.sub_block,
        core.started,
        max(core.time, *(max(pipeline.done, pipeline.free) for pipeline in pipelines)),
        busy | {S.name: core.busy},
        dict(+stalls),
        {pipe: rows for pipe, rows in traces.items() if rows},
    )
