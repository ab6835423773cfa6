"""The data of the page."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ascendsim.diagnostics import Finding
from ascendsim.diagnostics.wording import counted
from ascendsim.report.analysis import Analysis, outside_wrappers
from ascendsim.report.conclusions import Conclusions
from ascendsim.report.critical_path import critical_path
from ascendsim.report.page.costs import costs
from ascendsim.report.page.links import Links
from ascendsim.report.page.listings import listings
from ascendsim.report.page.tracks import Tracks
from ascendsim.report.page.unfinished import unfinished
from ascendsim.report.plain import plain
from ascendsim.report.rows import Rows
from ascendsim.report.run import KIND_NAMES, Run
from ascendsim.report.wording import rate, size, stall_text

_MOST_FINDINGS, _MOST_FOLDED = 50, 20


def content(conclusions: Conclusions) -> tuple[dict[str, Any], dict[str, Any]]:
    """That of the panels, and that of the timeline."""
    run = conclusions.run
    analysis, rows = conclusions.analysis, Rows(run)
    path, sites, extras = critical_path(rows), outside_wrappers(rows), unfinished(run)
    tracks = Tracks(rows, extras)
    links = Links(rows, extras, tracks.numbers)
    # The costs of a result that was stored without its timeline are those of the analysis.
    lines = () if run.traced else analysis.calls or analysis.lines
    sites += [each.location for each in extras or lines]
    errors, warnings = run.findings_of("error"), run.findings_of("warning")
    panels = {
        "launch": f"{run.chip.name} · {run.kernel_type} · {counted(run.block_dim, 'block')}",
        "cycles": run.cycles,
        "clockMhz": run.chip.clock_mhz,
        "figures": list(_figures(run, analysis)),
        "verdict": plain(conclusions.verdict),
        "analysis": plain(analysis),
        "pipes": list(_pipes(run, analysis)),
        "findings": [_finding(finding, links) for finding in run.findings[:_MOST_FINDINGS]],
        "tally": {"error": len(errors), "warning": len(warnings)},
        "sites": plain(sites),
        "costs": costs(rows, path, extras, lines),
        "sources": listings(run),
        "buffers": plain(run.buffers),
        "insertions": plain(run.insertions),
    }
    return panels, tracks.content(path)


def _finding(finding: Finding, links: Links) -> dict[str, Any]:
    labels = [label.to_dict() for label in (*finding.labels, *finding.related)]
    for place, (label, row) in enumerate(zip(labels, links.rows_of(finding), strict=True)):
        label |= {"row": row, "related": place >= len(finding.labels)}
    return {
        **{name: getattr(finding, name) for name in ("severity", "code", "message", "count")},
        "labels": labels,
        "notes": finding.notes,
        "help": finding.help,
        "folded": [_finding(each, links) for each in finding.folded[:_MOST_FOLDED]],
        "unlisted": finding.unlisted + len(finding.folded[_MOST_FOLDED:]),
    }


def _pipes(run: Run, analysis: Analysis) -> Iterator[dict[str, Any]]:
    kinds = {block.index: block.kind for block in run.blocks}
    stuck = Counter((kinds[wait.core], wait.pipe) for wait in run.stuck)
    for use in analysis.pipes:
        yield {
            "group": counted(use.cores, KIND_NAMES[use.kind]),
            "pipe": use.pipe,
            "utilisation": use.utilisation,
            "stalls": [[stall_text(stall), stall.share] for stall in use.stalls],
            "stuck": stuck[use.kind, use.pipe],
        }


def _figures(run: Run, analysis: Analysis) -> Iterator[tuple[str, str, str]]:
    """A title, a value and a remark for each of the headline figures."""
    yield "Cycles", f"{run.cycles:,}", f"at {run.chip.clock_mhz:g} MHz"
    yield "Task duration", f"{run.duration_us:,.2f} µs", "with the launch"
    l2, hbm = analysis.bandwidth
    if l2.nbytes:
        yield "GM traffic", rate(l2.gb_per_s, "B"), f"{size(l2.nbytes)} in all"
        yield "HBM", rate(hbm.gb_per_s, "B"), f"{hbm.share:.0%} of peak"
    if analysis.l2_hit_rate is not None:
        yield "L2 hit rate", f"{analysis.l2_hit_rate:.0%}", "of the bytes read"
    for unit in analysis.compute:
        title = "Cube" if unit.pipe == "M" else "Vector"
        yield title, rate(unit.gflop_per_s, "FLOP"), f"{unit.share:.0%} of peak"
    balance = max(analysis.balance, key=lambda each: each.slowest_cycles)
    if balance.cores > 1:
        yield "Imbalance", f"{balance.imbalance:.2f}", f"{balance.slowest} over the mean"
