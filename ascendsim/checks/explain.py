"""The long form of each finding code, with a broken and a fixed example."""

import difflib
from importlib.resources import files

from ascendsim.diagnostics import CODES


def explain(code: str) -> str:
    """What `code` means, as Markdown."""
    name = code.strip().lower().replace("_", "-")
    if name not in CODES:
        close = difflib.get_close_matches(name, CODES, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"use one of {', '.join(CODES)}"
        raise ValueError(f"there is no finding code {code!r}; {hint}")
    return (files("ascendsim.checks") / "explanations" / f"{name}.md").read_text(encoding="utf-8")
