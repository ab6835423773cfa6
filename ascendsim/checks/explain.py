"""The long form of each finding code, with a broken and a fixed example."""

from importlib.resources import files

from ascendsim.diagnostics import CODES
from ascendsim.diagnostics.wording import nearest


def explain(code: str) -> str:
    """What `code` means, as Markdown."""
    name = code.strip().lower().replace("_", "-")
    if name not in CODES:
        raise ValueError(f"there is no finding code {code!r}; {nearest(name, CODES)}")
    return (files("ascendsim.checks") / "explanations" / f"{name}.md").read_text(encoding="utf-8")
