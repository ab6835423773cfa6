"""The costliest source lines, as `print(result.analysis)` shows them."""

from collections.abc import Sequence

from ascendsim.diagnostics.wording import printable
from ascendsim.report.measures import LineCost

MOST_LINES = 15


def line_table(lines: Sequence[LineCost]) -> str:
    if not lines:
        return "no cycles by source line: they need a timeline, from trace=True"
    table = [f"{'critical':>12} {'busy':>13} {'waiting':>13} {'issued':>9}  pipes and line"]
    table += [
        f"{line.critical:12,} {line.busy:13,} {line.waiting:13,} {line.instructions:9,}  "
        f"{'+'.join(line.pipes)} {printable(str(line.location))}"
        for line in lines[:MOST_LINES]
    ]
    note = "`critical` is cycles on the critical path; the others are summed over cores"
    if len(lines) > MOST_LINES:
        note += f"\n`.lines` has {len(lines) - MOST_LINES} more"
    return "\n".join([*table, note])
