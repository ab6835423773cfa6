"""An analysis as tables, for Jupyter."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from xml.etree.ElementTree import Element

from ascendsim.diagnostics.wording import counted
from ascendsim.report.line_table import MOST_LINES, line_table
from ascendsim.report.markup import (
    FAINT,
    Content,
    bar,
    prose,
    rendered,
    source_line,
    table,
    tag,
)
from ascendsim.report.measures import Bandwidth, Compute, LineCost, MemoryUse, PipeUse
from ascendsim.report.run import KIND_NAMES
from ascendsim.report.wording import rate, size, stall_text

_NOTABLE_STALL = 0.01


def measures_html(
    pipes: Sequence[PipeUse],
    bandwidth: Sequence[Bandwidth],
    compute: Sequence[Compute],
    memories: Sequence[MemoryUse],
    lines: Sequence[LineCost],
) -> str:
    return rendered(_pipes(pipes), _limits(bandwidth, compute, memories), *_lines(lines))


def _pipes(pipes: Sequence[PipeUse]) -> Element:
    rows = []
    for kind, uses in groupby(pipes, lambda use: use.kind):
        for at, use in enumerate(uses):
            notable = (stall for stall in use.stalls if stall.share >= _NOTABLE_STALL)
            stalls = ", ".join(f"{stall.share:.0%} {stall_text(stall)}" for stall in notable)
            cores = "" if at else counted(use.cores, KIND_NAMES[kind])
            rows.append(
                (cores, use.pipe, f"{use.utilisation:.0%}", bar(use.utilisation, use.pipe), stalls)
            )
    return table(("", "pipe", ">busy", "", "stalls"), rows)


def _limits(
    bandwidth: Sequence[Bandwidth], compute: Sequence[Compute], memories: Sequence[MemoryUse]
) -> Element:
    uses = [
        (each.level, rate(each.gb_per_s, "B"), rate(each.peak_gb_per_s, "B"), each.share, "MTE2")
        for each in bandwidth
    ]
    for unit in compute:
        rates = rate(unit.gflop_per_s, "FLOP"), rate(unit.peak_gflop_per_s, "FLOP")
        uses.append((unit.pipe, *rates, unit.share, unit.pipe))
    uses += [
        (each.space, size(each.peak), size(each.capacity), each.peak / (each.capacity or 1), "S")
        for each in memories
    ]
    rows = [
        (name, used, most, f"{share:.0%}", bar(share, colour))
        for name, used, most, share, colour in uses
    ]
    return table(("limit", ">used", ">of", ">share", ""), rows)


def _lines(lines: Sequence[LineCost]) -> Iterator[Content]:
    if not lines:
        yield prose(line_table(lines))
        return
    most = lines[0].critical or 1
    rows: list[Sequence[Content | int]] = [
        (
            str(line.location),
            source_line(line.location),
            "+".join(line.pipes),
            line.critical,
            bar(line.critical / most, line.pipes[-1]),
            line.busy,
            line.waiting,
            line.instructions,
        )
        for line in lines[:MOST_LINES]
    ]
    yield table(("line", "", "pipes", "critical", "", "busy", "waiting", "issued"), rows)
    note = "`critical` is cycles on the critical path; the others are summed over cores."
    if more := len(lines[MOST_LINES:]):
        note += f" `.lines` has {more:,} more."
    yield tag("small", prose(note), style=FAINT)
