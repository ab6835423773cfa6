"""Numbers and names as reports write them."""

from ascendsim.report.measures import Stall


def size(nbytes: float) -> str:
    for unit in ("B", "KiB", "MiB"):
        if nbytes < 1024:
            return f"{_rounded(nbytes)} {unit}"
        nbytes /= 1024
    return f"{_rounded(nbytes)} GiB"


def rate(giga: float, unit: str) -> str:
    """A rate that is given in 10^9 `unit` a second."""
    return f"{_rounded(giga / 1000)} T{unit}/s" if giga >= 1000 else f"{_rounded(giga)} G{unit}/s"


def _rounded(number: float) -> str:
    return f"{number:.0f}" if number >= 100 else f"{number:.3g}"


def stall_text(stall: Stall) -> str:
    if stall.cause == "flag":
        return f"waiting for {stall.detail.partition('_')[0]}"
    if stall.cause == "full queue":
        return f"full {stall.detail} queue"
    if stall.cause == "cross-core":
        return "software sync" if stall.detail == "software" else f"cross-core flag {stall.detail}"
    return stall.cause


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
