"""What messages of every layer need."""

import difflib
import sys
import unicodedata
from collections.abc import Collection

_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"  # parts of emoji, and of Persian words


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def inert(text: str, allowed: str = "") -> str:
    """`text` with escapes for what would drive a terminal, apart from the `allowed` characters."""
    if text.isprintable():
        return text
    allowed += _JOINERS
    return "".join(
        c if c.isprintable() or c in allowed or unicodedata.category(c) == "Zs" else repr(c)[1:-1]
        for c in text
    )


def printable(text: str, tabs: bool = False) -> str:
    """One line of the user's text, which standard output can spell and will not obey."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    line = inert(text if tabs else text.expandtabs(4), "\t")
    return line.encode(encoding, "backslashreplace").decode(encoding)


def nearest(word: object, known: Collection[str]) -> str:
    """The end of a message about an unknown word."""
    close = difflib.get_close_matches(str(word), known, n=1)
    return f"did you mean {close[0]!r}?" if close else f"use one of {', '.join(known)}"
