"""`ascendsim compare`."""

import json
import sys
from pathlib import Path

from ascendsim.cli.destinations import check_destinations
from ascendsim.cli.usage import CLEAN, FOUND_ERRORS, refuse, refusing
from ascendsim.cli.values import typed_path
from ascendsim.comparison.comparing import compare
from ascendsim.diagnostics.wording import printable

_MOST_REGRESSIONS = 20


def run_comparison(
    before: Path, after: Path, max_slowdown: str | None, html: Path | None, as_json: bool
) -> int:
    before, after, html = typed_path(before), typed_path(after), html and typed_path(html)
    limit = None if max_slowdown is None else _percentage(max_slowdown)
    check_destinations([("--html", html)], [path for path in (before, after) if path.is_file()])
    with refusing():
        comparison = compare(before, after)
        regressions = comparison.regressions(limit)
        if html:
            comparison.write_html(html)
    document = comparison.to_dict() | {"regressions": regressions} if as_json else None
    print(json.dumps(document, indent=2) if as_json else comparison, flush=True)
    if html:
        print(f"wrote {printable(str(html))}", file=sys.stderr if as_json else sys.stdout)
    for regression in regressions[:_MOST_REGRESSIONS]:
        print(f"error: {printable(regression)}", file=sys.stderr)
    if more := len(regressions[_MOST_REGRESSIONS:]):
        print(f"and {more:,} more", file=sys.stderr)
    return FOUND_ERRORS if regressions else CLEAN


def _percentage(text: str) -> float:
    try:
        return float(text.removesuffix("%"))
    except ValueError:
        refuse(f"--max-slowdown takes a percentage, such as 5 or 2.5%, got {text!r}")
