"""The summary in colour."""

from rich.console import Console
from rich.text import Text

from ascendsim.report.result import Result, conclusions_of
from ascendsim.report.summary import ASCII, UNICODE, Summary

_STYLES = {
    "strong": "bold",
    "faint": "dim",
    "ok": "green",
    "warning": "bold yellow",
    "error": "bold red",
    "S": "white",
    "V": "green",
    "M": "green",
    "MTE1": "cyan",
    "MTE2": "blue",
    "MTE3": "yellow",
    "FIX": "magenta",
}


def show(result: Result, console: Console) -> None:
    """Print the summary to fit `console`. What its encoding lacks is written as escapes."""
    encoding = console.encoding
    glyphs = UNICODE if encoding.startswith("utf") else ASCII
    for line in Summary(conclusions_of(result), console.width, glyphs).lines():
        text = Text()
        for piece, style in line:
            text.append(
                piece.encode(encoding, "backslashreplace").decode(encoding), _STYLES.get(style)
            )
        text.rstrip()
        console.print(text, soft_wrap=True)
