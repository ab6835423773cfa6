"""The summary of a result, as lines of styled text that any output can render."""

import shutil
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ascendsim.diagnostics import listing
from ascendsim.diagnostics.wording import counted, printable
from ascendsim.memory.units import ceil_div
from ascendsim.pipes.trace import ROW
from ascendsim.report.analysis import Analysis
from ascendsim.report.conclusions import Conclusions
from ascendsim.report.measures import PipeUse
from ascendsim.report.run import KIND_NAMES, PIPES_OF, Role
from ascendsim.report.wording import rate, size, stall_text

# Pieces of text, each with a style: "", "strong", "faint", a severity or a pipe's name.
Line: TypeAlias = list[tuple[str, str]]

_WIDEST, _NARROWEST = 100, 20
_SHORT_RUN = 400  # instructions on the core whose timeline is drawn
_NOTABLE_STALL = 0.05
_MOST_ITEMS = 8  # of an array in a tiling


class Glyphs(NamedTuple):
    full: str
    partial: str
    empty: str


ASCII, UNICODE = Glyphs("#", "+", "."), Glyphs("█", "▒", "·")


def as_text(conclusions: Conclusions) -> str:
    lines = Summary(conclusions, shutil.get_terminal_size((_WIDEST, 24)).columns, ASCII).lines()
    return "\n".join("".join(text for text, _ in line).rstrip() for line in lines)


class Summary:
    def __init__(self, conclusions: Conclusions, width: int, glyphs: Glyphs) -> None:
        self._conclusions, self._run, self._glyphs = conclusions, conclusions.run, glyphs
        self._width = max(_NARROWEST, min(width, _WIDEST))

    def lines(self) -> Iterator[Line]:
        run, verdict, analysis = self._run, self._conclusions.verdict, self._conclusions.analysis
        yield from self._wrapped(
            f"{run.kernel} on {run.chip.name}, {counted(run.block_dim, 'block')}: "
            f"{counted(run.cycles, 'cycle')}, {run.duration_us:,.2f} us with the launch",
            "strong",
        )
        if run.tiling:
            fields = ", ".join(_tiling_fields(run.tiling.fields))
            yield from self._wrapped(f"tiling key {run.tiling.key}{': ' * bool(fields)}{fields}")
        for kind, noun in KIND_NAMES.items():
            if uses := [use for use in analysis.pipes if use.kind == kind]:
                yield []
                yield [(counted(uses[0].cores, noun), "strong")]
                yield from map(self._bar, uses)
        if facts := list(_facts(analysis)):
            yield []
            for label, fact in facts:
                yield from self._wrapped(fact, first=f"  {label:<5}")
        yield from self._timelines()
        yield []
        yield from self._wrapped(verdict.headline, "strong")
        for advice in verdict.advice:
            yield from self._wrapped(str(advice), first="  - ")
        for text in listing(run.findings):
            yield []
            yield from _finding(text)
        yield []
        yield self._tally()

    def _wrapped(self, text: str, style: str = "", first: str = "") -> Iterator[Line]:
        lines = textwrap.wrap(printable(text), self._width - len(first), break_on_hyphens=False)
        for number, line in enumerate(lines):
            yield [(" " * len(first) if number else first, ""), (line, style)]

    def _bar(self, use: PipeUse) -> Line:
        length = min(24, self._width - 12)
        filled = min(length, max(round(use.utilisation * length), use.busy > 0))
        line = [
            (f"  {use.pipe:<5}", ""),
            (self._glyphs.full * filled, use.pipe),
            (self._glyphs.empty * (length - filled), "faint"),
            (f" {use.utilisation:4.0%}", ""),
        ]
        notes = ""
        for stall in use.stalls:
            note = f"{notes}{',' if notes else ' '} {stall.share:.0%} {stall_text(stall)}"
            if stall.share >= _NOTABLE_STALL and len(note) <= self._width - length - 12:
                notes = note
        return [*line, (printable(notes), "faint")]

    def _timelines(self) -> Iterator[Line]:
        """The slowest block of each kind, if its run is short enough to make out."""
        run, columns = self._run, self._width - 7
        for kind in KIND_NAMES:
            blocks = [block for block in run.blocks if block.kind == kind and block.traces]
            block = max(blocks, key=lambda each: each.end, default=None)
            if not block or sum(map(len, block.traces.values())) > _SHORT_RUN * ROW.itemsize:
                continue
            first = min(each.start for each in run.blocks if each.block == block.block)
            last = max(each.end for each in run.blocks if each.block == block.block)
            step = max(1, ceil_div(last - first, columns))
            edges = np.arange(first, last + step, step)
            yield []
            yield from self._wrapped(
                f"{block.name}, block {block.block}: {counted(step, 'cycle')} a column; "
                f"{self._glyphs.full} busy, {self._glyphs.partial} partly, "
                f"{self._glyphs.empty} waiting",
                "faint",
            )
            for pipe in PIPES_OF[kind]:
                if pipe in block.traces:
                    rows = np.frombuffer(block.traces[pipe], ROW)
                    yield [(f"  {pipe:<5}", ""), *self._track(pipe, rows, edges, step)]

    def _track(self, pipe: str, rows: np.ndarray, edges: np.ndarray, step: int) -> Line:
        roles = np.array([self._run.ops[op].role for op in rows["op"]])
        starts, ends = rows["start"][:, None], rows["end"][:, None]
        inside = np.maximum(np.minimum(ends, edges[1:]) - np.maximum(starts, edges[:-1]), 0)
        busy = inside[roles == Role.WORK].sum(axis=0)
        waiting = inside[~np.isin(roles, (Role.WORK, Role.SET, Role.SIGNAL))].sum(axis=0)
        full, partial, empty = self._glyphs
        return [
            (full if 2 * worked >= step else partial, pipe)
            if worked
            else (empty if waited else " ", "faint")
            for worked, waited in zip(busy, waiting, strict=True)
        ]

    def _tally(self) -> Line:
        errors = len(self._run.findings_of("error"))
        warnings = len(self._run.findings_of("warning"))
        if not errors and not warnings:
            return [("no findings", "ok")]
        text = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}"
        return [(text, "error" if errors else "warning")]


def _tiling_fields(fields: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _tiling_fields(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}={_tiling_value(value)}"


def _tiling_value(value: Any) -> str:
    """Arrays are mostly room to spare, so their last zeros are left out."""
    if isinstance(value, dict):
        return f"{{{','.join(_tiling_fields(value))}}}"
    if isinstance(value, list):
        used = max((number for number, item in enumerate(value, 1) if item), default=1)
        shown = [_tiling_value(item) for item in value[: min(used, _MOST_ITEMS)]]
        return f"[{','.join(shown)}{',...' * (len(shown) < len(value))}]"
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


def _facts(analysis: Analysis) -> Iterator[tuple[str, str]]:
    l2, hbm = analysis.bandwidth
    if l2.nbytes:
        hits = analysis.l2_hit_rate
        parts = [
            f"{size(l2.nbytes)} at {rate(l2.gb_per_s, 'B')}",
            f"HBM at {hbm.share:.0%} of its peak",
            "" if hits is None else f"{hits:.0%} of reads hit L2",
        ]
        yield "GM", ", ".join(filter(None, parts))
    for unit in analysis.compute:
        yield unit.pipe, f"{rate(unit.gflop_per_s, 'FLOP')}, {unit.share:.0%} of these cores' peak"
    if analysis.memories:
        uses = (f"{m.space} {size(m.peak)} of {size(m.capacity)}" for m in analysis.memories)
        yield "uses", ", ".join(uses)


def _finding(text: str) -> Iterator[Line]:
    head, *rest = text.split("\n")
    label, colon, message = head.partition(":")
    yield [(label, label.partition("[")[0] if colon else ""), (colon + message, "strong")]
    for line in rest:
        yield [(line, "faint" if line.lstrip().startswith("-->") else "")]
