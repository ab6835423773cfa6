"""What the views of a comparison say, whatever their layout."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ascendsim.comparison.change import Change
from ascendsim.comparison.launches import LaunchChange
from ascendsim.comparison.lines import LineChange, file_name
from ascendsim.diagnostics import Location
from ascendsim.report.run import KIND_NAMES


class Row(NamedTuple):
    label: str
    time: Change


class Table(NamedTuple):
    """Of times in microseconds."""

    title: str
    columns: tuple[str, str, str]
    rows: list[Row]


class Section(NamedTuple):
    headline: str
    trend: float  # above 0 if slower, and 0 if that does not apply
    faults: Sequence[str] = ()
    notes: Sequence[str] = ()
    tables: Sequence[Table] = ()
    lines: Sequence[LineChange] = ()  # those that changed
    unchanged: int = 0


class Outline(NamedTuple):
    title: str
    sections: list[Section]
    against_device: bool


def outline(
    launches: Sequence[LaunchChange], total: Change, names: tuple[str, str], against_device: bool
) -> Outline:
    """Several launches get an overview, and then a section each, the most changed first."""
    columns = ("device", "simulated", "error") if against_device else ("before", "after", "change")
    paired = [each for each in launches if _is_paired(each)]
    if len(launches) == 1:
        sections = [_section(paired[0], paired[0].kernel, columns, against_device)]
    else:
        numbered = [(f"{number}. {each.kernel}", each) for number, each in enumerate(launches, 1)]
        sections = [_overview(numbered, total, columns, against_device)]
        numbered.sort(key=lambda pair: (not pair[1].faults, -abs(pair[1].duration_us.difference)))
        alike = defaultdict(list)
        for label, each in numbered:
            if _is_paired(each) and _has_news(each):
                alike[each.kernel, each.duration_us, each.pipes, each.faults].append((label, each))
        sections += [
            _section(
                each, label + f" and {len(more):,} alike" * bool(more), columns, against_device
            )
            for (label, each), *more in alike.values()
        ]
    title = "{1} against {0}" if against_device else "{} -> {}"
    return Outline(title.format(*names), sections, against_device)


def _is_paired(launch: LaunchChange) -> bool:
    return bool(launch.after and (launch.before or launch.duration_us.before))


def _has_news(launch: LaunchChange) -> bool:
    figures = (launch.duration_us, *(pipe.busy_us for pipe in launch.pipes))
    return bool(launch.faults or launch.notes) or any(each.difference for each in figures)


def _overview(
    numbered: Sequence[tuple[str, LaunchChange]],
    total: Change,
    columns: tuple[str, str, str],
    against_device: bool,
) -> Section:
    rows, faults = [], []
    for label, launch in numbered:
        if not launch.after:
            label = f"{launch.kernel} (removed)"
        elif not _is_paired(launch):
            label += " (not in the profile)" if against_device else " (added)"
            faults += [f"{launch.kernel}: {fault}" for fault in launch.faults]
        rows.append(Row(label, launch.duration_us))
    is_cut_short = any(launch.is_cut_short for _, launch in numbered)
    headline, trend = _headline(total, None, is_cut_short, against_device)
    table = Table("launches, us", columns, rows)
    return Section(f"all launches: {headline}", trend, faults, tables=[table])


def _section(
    launch: LaunchChange, label: str, columns: tuple[str, str, str], against_device: bool
) -> Section:
    cycles = None
    if launch.before and launch.after:
        cycles = Change(launch.before.cycles, launch.after.cycles)
    headline, trend = _headline(
        launch.duration_us, launch.cycles, launch.is_cut_short, against_device
    )
    if cycles and not launch.cycles and not launch.is_cut_short:
        headline += f"; {cycles.before:,} -> {cycles.after:,} cycles"
    changed = [line for line in launch.lines if line.has_changed]
    return Section(
        f"{label}: {headline}",
        trend,
        launch.faults,
        launch.notes,
        list(_pipe_tables(launch, columns)),
        changed,
        len(launch.lines) - len(changed),
    )


def _headline(
    duration_us: Change, cycles: Change | None, is_cut_short: bool, against_device: bool
) -> tuple[str, float]:
    if is_cut_short:
        return "a run was stopped, so the times do not compare", 0
    before, after = f"{duration_us.before:,.2f}", f"{duration_us.after:,.2f}"
    if against_device:
        return f"{after} us simulated, {before} on the device: {percent(duration_us)}", 0
    time = cycles or duration_us
    verdict = "no change in time"
    if time.difference:
        verdict = f"{percent(time)[1:]} {'slower' if time.difference > 0 else 'faster'}"
    counted = f"{cycles.before:,} -> {cycles.after:,} cycles; " if cycles else ""
    return f"{verdict}, {counted}{before} -> {after} us with the launch", time.difference


def _pipe_tables(launch: LaunchChange, columns: tuple[str, str, str]) -> Iterator[Table]:
    for kind, noun in KIND_NAMES.items():
        if rows := [Row(each.pipe, each.busy_us) for each in launch.pipes if each.kind == kind]:
            yield Table(f"busy us of a {noun}", columns, rows)


def percent(change: Change) -> str:
    if math.isinf(change.percent):
        return "-"
    return f"{change.percent:+,.{1 + (abs(change.percent) < 0.1)}f}%" if change.difference else "0"


def signed(change: Change) -> str:
    return f"{change.difference:+,}" if change.difference else "0"


def whereabouts(line: LineChange) -> str:
    """Such as `k.py:12 from 40 from main.py:7 (was k.py:9)`."""
    now = line.after or line.before
    assert now
    words = [_place(now)]
    for callee, caller in zip((now, *now.callers()), now.callers(), strict=False):
        words.append(f"from {caller.line if caller.file == callee.file else _place(caller)}")
    if line.before and line.after and line.before.line != now.line:
        is_same_file = file_name(line.before) == file_name(now)
        words.append(f"(was {line.before.line if is_same_file else _place(line.before)})")
    return " ".join(words)


def _place(location: Location) -> str:
    return f"{file_name(location)}:{location.line}"
