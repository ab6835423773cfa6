"""Two launches, side by side."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from attrs import frozen

from ascendsim.comparison.change import Change
from ascendsim.comparison.lines import LineChange, line_changes
from ascendsim.comparison.pairing import Pairing
from ascendsim.comparison.reading import Simulated
from ascendsim.diagnostics.wording import counted
from ascendsim.report.result import Result, run_of
from ascendsim.report.run import KIND_NAMES, PIPES_OF
from ascendsim.report.wording import size

_MOST_NAMED = 6


@frozen
class PipeChange:
    """`busy_us` is the mean over the cores of its `kind`, as msprof gives it."""

    kind: str
    pipe: str
    busy_us: Change


@frozen(kw_only=True)
class LaunchChange:
    """`before` or `after` is None for a launch that only one side has, and for a device's.

    `cycles` is None unless they count time alike: at one clock, and with one launch overhead.
    `notes` say what else differs, and `faults` why the second time cannot be trusted or judged.
    """

    kernel: str
    before: Result | None
    after: Result | None
    duration_us: Change
    cycles: Change | None = None
    pipes: tuple[PipeChange, ...] = ()
    lines: tuple[LineChange, ...] = ()
    notes: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()

    @property
    def time(self) -> Change:
        """What it is judged by: cycles where they tell, since the launch would hide a change."""
        return self.cycles or self.duration_us

    @property
    def is_cut_short(self) -> bool:
        return any(each and run_of(each).stopped for each in (self.before, self.after))


def launch_changes(before: Sequence[Simulated], after: Sequence[Simulated]) -> list[LaunchChange]:
    """A kernel's launches are paired in order. One that stands in another's place was renamed."""
    pairing = Pairing(before, after)
    if len(before) != len(after):  # then sizes help to tell which of a kernel's launches went
        pairing.in_place(lambda each: (each.result.kernel, run_of(each.result).traffic[:2]))
    pairing.anywhere(lambda each: each.result.kernel)
    if len(before) == len(after):
        pairing.in_place(lambda _: None)
    return [_both(old, new) if old and new else _one(old, new) for old, new in pairing]


def _both(old: Simulated, new: Simulated) -> LaunchChange:
    before, after = old.result, new.result
    busy = [busy_us(each) for each in (before, after)]
    faults = [f"the second run {each}" for each in troubles(new)]
    notes = [f"the first run {each}" for each in troubles(old)]
    if _leaves_output_unwritten(after) and not _leaves_output_unwritten(before):
        faults.append("only the second run left part of an output unwritten")
    if run_of(before).stopped:
        faults.append(notes.pop(0))
    return LaunchChange(
        kernel=after.kernel,
        before=before,
        after=after,
        duration_us=Change(before.duration_us, after.duration_us),
        cycles=Change(before.cycles, after.cycles) if _pace(before) == _pace(after) else None,
        pipes=pipe_changes(*busy),
        lines=line_changes(before, after),
        notes=(*notes, *_differences(before, after)),
        faults=tuple(faults),
    )


def _one(old: Simulated | None, new: Simulated | None) -> LaunchChange:
    only = new or old
    assert only
    return LaunchChange(
        kernel=only.result.kernel,
        before=old.result if old else None,
        after=new.result if new else None,
        duration_us=Change(*(each.result.duration_us if each else 0 for each in (old, new))),
        faults=tuple(f"the second run {each}" for each in troubles(new)) if new else (),
    )


def _pace(result: Result) -> tuple[float, float]:
    overhead_us = result.duration_us - run_of(result).microseconds(result.cycles)
    return result.chip.clock_mhz, round(overhead_us, 6)


def busy_us(result: Result, by_block: bool = False) -> dict[tuple[str, str], float]:
    """By kind of core and pipe: the mean over the cores, or over the blocks."""
    run = run_of(result)
    blocks = [block.kind for block in run.blocks]
    return {
        (use.kind, use.pipe): run.microseconds(
            use.busy / max(blocks.count(use.kind) if by_block else use.cores, 1)
        )
        for use in result.analysis.pipes
    }


def pipe_changes(
    before: Mapping[tuple[str, str], float], after: Mapping[tuple[str, str], float]
) -> tuple[PipeChange, ...]:
    """Of the pipes that either side uses."""
    tracks = [(kind, pipe) for kind in KIND_NAMES for pipe in PIPES_OF[kind]]
    return tuple(
        PipeChange(*track, Change(before.get(track, 0), after.get(track, 0)))
        for track in tracks
        if before.get(track) or after.get(track)
    )


def troubles(run: Simulated) -> Iterator[str]:
    """A kernel that is wrong may well be faster for it."""
    result = run.result
    if fault := next((each for each in result.findings if each.fatal), None):
        yield f"was stopped by `{fault.code}`, so its figures cover only a part"
    elif result.errors:
        codes = ", ".join(dict.fromkeys(each.code for each in result.errors))
        yield f"has {counted(len(result.errors), 'error')} ({codes})"
    if run.has_wrong_output:
        yield "gave a wrong output"


def _leaves_output_unwritten(result: Result) -> bool:
    return any(each.code == "unwritten-output" for each in result.findings)


def _differences(before: Result, after: Result) -> Iterator[str]:
    facts = [_facts(each) for each in (before, after)]
    yield from _differing(*facts)
    if tiling := _differing(*(_tiling(each) for each in (before, after))):
        yield f"tiling: {_some(tiling)}"
    if before.chip.name == after.chip.name and (
        constants := _differing(*(dict(_leaves(each._chip_constants)) for each in (before, after)))
    ):
        yield f"the chip's constants differ: {_some(constants)}"
    known = {each.code for each in before.warnings}
    if codes := dict.fromkeys(each.code for each in after.warnings if each.code not in known):
        yield f"new warnings: {', '.join(codes)}"
    for which, result in (("first", before), ("second", after)):
        if result.cycles and not result.analysis.lines:
            yield f"the {which} run has no cycles by line: they need trace=True"


def _facts(result: Result) -> dict[str, str]:
    run = run_of(result)
    return {
        "kernel": run.kernel,
        "chip": f"{run.chip.name} at {run.chip.clock_mhz:g} MHz",
        "blocks": str(run.block_dim),
        "start": run.start,
        "read from GM": size(run.traffic.read),
        "written to GM": size(run.traffic.written),
        "busiest pipe": result.bottleneck,
    }


def _tiling(result: Result) -> dict[str, Any]:
    tiling = result.tiling
    return {"key": tiling.key, **dict(_leaves(tiling.fields))} if tiling else {}


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for key, each in value.items():
            yield from _leaves(each, f"{name}.{key}" if name else key)
    elif isinstance(value, list):
        for index, each in enumerate(value):
            yield from _leaves(each, f"{name}[{index}]")
    else:
        yield name, value


def _differing(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    return [
        f"{name} {before[name]} -> {value}"
        for name, value in after.items()
        if name in before and before[name] != value
    ]


def _some(texts: Sequence[str]) -> str:
    more = len(texts[_MOST_NAMED:])
    return ", ".join(texts[:_MOST_NAMED]) + f" and {more} more" * bool(more)
