"""What messages of every layer need."""

import difflib
from collections.abc import Collection


def printable(text: str) -> str:
    """Source lines and names are the user's text: they must not drive a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text.expandtabs(4))


def nearest(word: object, known: Collection[str]) -> str:
    """The end of a message about an unknown word."""
    close = difflib.get_close_matches(str(word), known, n=1)
    return f"did you mean {close[0]!r}?" if close else f"use one of {', '.join(known)}"
