"""What the page shows, apart from its timeline."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from ascendsim.report.analysis import Analysis
from ascendsim.report.page.lanes import Lanes
from ascendsim.report.run import KIND_NAMES, Run
from ascendsim.report.stored import plain
from ascendsim.report.wording import counted, rate, size, stall_text

if TYPE_CHECKING:
    from ascendsim.report.result import Result

_MOST_FINDINGS = 50


def content(result: "Result", run: Run) -> dict[str, Any]:
    analysis, lanes = result.analysis, Lanes(run)
    return {
        "kernel": run.kernel,
        "launch": f"{run.chip.name} · {run.kernel_type} · {counted(run.block_dim, 'block')}",
        "cycles": run.cycles,
        "clockMhz": run.chip.clock_mhz,
        "figures": list(_figures(run, analysis)),
        "verdict": plain(result.verdict),
        "analysis": plain(analysis),
        "pipes": [
            {
                "group": counted(use.cores, KIND_NAMES[use.kind]),
                "pipe": use.pipe,
                "utilisation": use.utilisation,
                "stalls": [[stall_text(stall), stall.share] for stall in use.stalls],
            }
            for use in analysis.pipes
        ],
        "findings": [
            finding.to_dict()
            | {"rows": [lanes.find(label) for label in (*finding.labels, *finding.related)]}
            for finding in run.findings[:_MOST_FINDINGS]
        ],
        "tally": {"error": len(result.errors), "warning": len(result.warnings)},
        "sources": [
            {"file": file, "name": PurePath(file).name, "lines": list(lines.items())}
            for file, lines in run.sources.items()
        ],
        "buffers": plain(run.buffers),
        "insertions": plain(run.insertions),
        "timeline": lanes.content(),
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
