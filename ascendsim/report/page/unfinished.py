"""What a run that was stopped never completed, as further rows for the page's timeline."""

from typing import Literal

from attrs import define

from ascendsim.diagnostics import Label, Location
from ascendsim.pipes.totals import CoreTotals
from ascendsim.report.rows import NONE
from ascendsim.report.run import PIPES_OF, Run

_SLOTS = 6


@define
class Unfinished:
    """A stuck "wait", the "set" that it waits for, or the call that raised a "fault"."""

    kind: Literal["wait", "set", "fault"]
    block: int  # a position in `run.blocks`
    pipe: str
    name: str
    location: Location
    start: int
    text: str
    why: str = ""
    awaited: int = NONE  # the position of another of these
    slot: int = 0  # keeps the arrows between them apart


def unfinished(run: Run) -> list[Unfinished]:
    if not run.traced:
        return []
    return _hang(run) if run.stuck else _faults(run)


def is_on(label: Label, block: CoreTotals) -> bool:
    title = f"{block.kind} block {block.block}"
    return label.core in ("", block.name, title, f"{title}.{block.sub_block}")


def _hang(run: Run) -> list[Unfinished]:
    blocks = {block.index: position for position, block in enumerate(run.blocks)}
    found = [
        Unfinished("wait", blocks[w.core], w.pipe, w.name, w.location, w.since, w.text, w.why)
        for w in run.stuck
    ]
    places: dict[object, int] = {(w.core, w.pipe, None): at for at, w in enumerate(run.stuck)}
    for at, wait in enumerate(run.stuck):
        found[at].slot = slot = at % _SLOTS
        if wait.awaited_core is None:
            continue
        core, pipe, location = wait.awaited_core, wait.awaited_pipe, wait.unreached_set
        key = core, pipe, location and location.path()
        if location and key not in places:
            places[key] = len(found)
            name = "set_flag" if wait.name == "wait_flag" else "ffts_cross_core_sync"
            behind = places.get((core, pipe, None), NONE)
            where = blocks[core], pipe, name, location, run.cycles
            found.append(Unfinished("set", *where, "is never reached", awaited=behind, slot=slot))
        found[at].awaited = places.get(key, NONE)
    return found


def _faults(run: Run) -> list[Unfinished]:
    found = []
    for finding in run.findings:
        for label in finding.labels[: finding.fatal]:
            for position in [at for at, block in enumerate(run.blocks) if is_on(label, block)][-1:]:
                pipe = label.pipe if label.pipe in PIPES_OF[run.blocks[position].kind] else "S"
                start = min(max(label.time or 0, 0), run.cycles)
                where = position, pipe, finding.code, label.location, start
                found.append(Unfinished("fault", *where, "stops the run"))
    return found
