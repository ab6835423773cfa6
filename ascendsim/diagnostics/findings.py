"""Findings, and how they read."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, Literal, Protocol

from attrs import evolve, field, frozen

from ascendsim.diagnostics.excerpts import excerpt, place
from ascendsim.diagnostics.locations import Location
from ascendsim.diagnostics.wording import printable

Severity = Literal["error", "warning"]
Language = Literal["python", "cpp"]

MOST_LISTED = 20
_MOST_FOLDED_SHOWN = 3

CODES = (
    "race",
    "deadlock",
    "double-set",
    "flag-overflow",
    "leftover-flag",
    "leftover-mode",
    "out-of-bounds",
    "tensor-overrun",
    "misaligned",
    "field-overflow",
    "buffer-overflow",
    "queue-misuse",
    "runaway",
    "trap",
    "illegal-instruction",
    "wrong-core",
    "illegal-overlap",
    "truncated-copy",
    "uninitialised",
    "unwritten-output",
    "unzeroed-workspace",
    "stale-cache",
    "false-sharing",
)


@frozen
class Problem:
    """What is wrong, before it is known where.

    It is taken as the cause of findings whose code it `explains`, if they arise on one of its
    lines or share one of its `subjects`, such as a buffer or the name of an event.
    """

    code: str
    message: str
    help: str = ""
    severity: Severity = "error"
    notes: tuple[str, ...] = ()
    fatal: bool = False
    explains: tuple[str, ...] = ()
    subjects: tuple[Hashable, ...] = ()


class Fault(BaseException):
    """A problem that stops the run. Not an `Exception`, so that a kernel cannot swallow it."""

    def __init__(self, code: str, message: str, help: str = "") -> None:
        super().__init__(message)
        self.problem = Problem(code, message, help, fatal=True)


class Origin(Protocol):
    """One execution of a line. It is asked about only when the run is over."""

    def iteration(self) -> int | None:
        """How often its core had come to the line before, if it comes there more than once."""

    def buffers(self) -> Iterable[Hashable]:
        """The local buffers that it touched."""


@frozen
class Label:
    """One line's part in a finding. Where known, it ran at cycle `time`, in that `iteration`."""

    location: Location
    text: str = ""
    core: str = ""
    pipe: str = ""
    time: int | None = None
    iteration: int | None = None
    origin: Origin | None = field(default=None, eq=False, repr=False)  # until the run is over

    def to_dict(self) -> dict[str, Any]:
        return {
            "file": self.location.file,
            "line": self.location.line,
            "function": self.location.function,
            "text": self.text,
            "core": self.core,
            "pipe": self.pipe,
            "time": self.time,
            "caller": _caller_dict(self.location),
            **({} if self.iteration is None else {"iteration": self.iteration}),
        }


@frozen
class Finding:
    """One mistake in a kernel. `count` says how often it occurred, over all cores.

    `related` shows the lines that `help` would change. `folded` holds the findings that follow
    from the same mistake or repeat it on other lines, apart from `unlisted` more.
    """

    code: str
    severity: Severity
    message: str
    labels: tuple[Label, ...]
    help: str
    notes: tuple[str, ...] = ()
    count: int = 1
    fatal: bool = False  # it stopped the run
    related: tuple[Label, ...] = ()
    folded: tuple["Finding", ...] = ()
    unlisted: int = 0

    @property
    def locations(self) -> list[Location]:
        return [label.location for label in self.labels]

    def to_dict(self) -> dict[str, Any]:
        optional = {
            "related": [label.to_dict() for label in self.related],
            "folded": [finding.to_dict() for finding in self.folded],
            "unlisted": self.unlisted,
        }
        return {
            "code": self.code,
            "severity": self.severity,
            "message": self.message,
            "locations": [label.to_dict() for label in self.labels],
            "notes": list(self.notes),
            "help": self.help,
            "count": self.count,
            "fatal": self.fatal,
            **{name: value for name, value in optional.items() if value},
        }

    def one_line(self) -> str:
        """`file:line: error: message [code]`, and the help: what editors and CI logs can follow."""
        # A race is mended at its second access.
        blamed = self.locations[-1:] if self.code == "race" else self.locations[:1]
        where = "".join(f"{place(location)}: " for location in blamed)
        help = f"; help: {self.help}" if self.help else ""
        return printable(f"{where}{self.severity}: {self.message} [{self.code}]{help}")

    def caption(self, label: Label) -> str:
        """Where and when one of its labels ran, and what it did."""
        where = " ".join(filter(None, (label.core, label.pipe)))
        is_later = any(each.iteration for each in self.labels)  # than the first time round
        if is_later and label.iteration is not None:
            where += f", iteration {label.iteration}"
        return ": ".join(filter(None, (where, label.text)))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def __str__(self) -> str:
        times = f" ({self.count} times)" if self.count > 1 else ""
        lines = [f"{self.severity}[{self.code}]: {self.message}{times}"]
        for chain, labels in groupby((*self.labels, *self.related), _chain):
            lines += excerpt(chain[0], map(self.caption, labels))
        lines += [f"      = note: {note}" for note in self.notes]
        if self.help:
            lines.append(f"      = help: {self.help}")
        lines += [f"      = also: {_summary(each)}" for each in self.folded[:_MOST_FOLDED_SHOWN]]
        if more := len(self.folded[_MOST_FOLDED_SHOWN:]) + self.unlisted:
            lines.append(f"      = also: {more:,} more")
        return "\n".join(printable(line) for line in lines)


def _chain(label: Label) -> list[Location]:
    return [label.location, *label.location.callers()]


def _summary(finding: Finding) -> str:
    lines = " and ".join(dict.fromkeys(map(str, finding.locations)))
    return f"{finding.severity}[{finding.code}] at {lines}: {finding.message}"


def _caller_dict(location: Location) -> dict[str, Any] | None:
    caller = location.caller
    if caller is None:
        return None
    context = {"function": caller.function, "caller": _caller_dict(caller)}
    return {"file": caller.file, "line": caller.line} | {k: v for k, v in context.items() if v}


def reworded(finding: Finding, reword: Callable[[Finding], Finding]) -> Finding:
    """With `reword` applied to it, and to each that is folded under it."""
    return evolve(reword(finding), folded=tuple(map(reword, finding.folded)))


def listing(findings: Sequence[Finding]) -> Iterator[str]:
    """The text of the first few findings, and how many of each kind that leaves out."""
    yield from map(str, findings[:MOST_LISTED])
    if rest := Counter(f"{each.severity}[{each.code}]" for each in findings[MOST_LISTED:]):
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in rest.items())
        yield f"and {rest.total():,} more ({kinds}), which `result.findings` and --json hold"
