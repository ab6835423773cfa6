"""Findings, and the log that folds their repeats."""

from collections.abc import Hashable
from itertools import groupby
from typing import Any, Literal

from attrs import evolve, frozen

from ascendsim.diagnostics.excerpts import excerpt
from ascendsim.diagnostics.locations import Location
from ascendsim.diagnostics.spelling import in_cpp
from ascendsim.diagnostics.wording import printable

Severity = Literal["error", "warning"]
Language = Literal["python", "cpp"]

CODES = (
    "race",
    "deadlock",
    "double-set",
    "flag-overflow",
    "leftover-flag",
    "out-of-bounds",
    "tensor-overrun",
    "misaligned",
    "field-overflow",
    "buffer-overflow",
    "queue-misuse",
    "runaway",
    "trap",
    "illegal-instruction",
    "illegal-overlap",
    "truncated-copy",
    "uninitialised",
    "stale-cache",
    "false-sharing",
)


@frozen
class Problem:
    """What is wrong, before it is known where."""

    code: str
    message: str
    help: str = ""
    severity: Severity = "error"
    notes: tuple[str, ...] = ()
    fatal: bool = False


class Fault(BaseException):
    """A problem that stops the run. Not an `Exception`, so that a kernel cannot swallow it."""

    def __init__(self, code: str, message: str, help: str = "") -> None:
        super().__init__(message)
        self.problem = Problem(code, message, help, fatal=True)


@frozen
class Label:
    """One line's part in a finding. `time` is the cycle at which it ran, where known."""

    location: Location
    text: str = ""
    core: str = ""
    pipe: str = ""
    time: int | None = None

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
        }


@frozen
class Finding:
    """One mistake in a kernel. `count` says how often it occurred, over all cores."""

    code: str
    severity: Severity
    message: str
    labels: tuple[Label, ...]
    help: str
    notes: tuple[str, ...] = ()
    count: int = 1
    fatal: bool = False  # it stopped the run

    @property
    def locations(self) -> list[Location]:
        return [label.location for label in self.labels]

    def to_dict(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "severity": self.severity,
            "message": self.message,
            "locations": [label.to_dict() for label in self.labels],
            "notes": list(self.notes),
            "help": self.help,
            "count": self.count,
            "fatal": self.fatal,
        }

    def __str__(self) -> str:
        times = f" ({self.count} times)" if self.count > 1 else ""
        lines = [f"{self.severity}[{self.code}]: {self.message}{times}"]
        for chain, labels in groupby(self.labels, _chain):
            lines += excerpt(chain[0], map(_caption, labels))
        lines += [f"      = note: {note}" for note in self.notes]
        if self.help:
            lines.append(f"      = help: {self.help}")
        return "\n".join(printable(line) for line in lines)


def _chain(label: Label) -> list[Location]:
    return [label.location, *label.location.callers()]


def _caption(label: Label) -> str:
    where = " ".join(filter(None, (label.core, label.pipe)))
    return ": ".join(filter(None, (where, label.text)))


def _caller_dict(location: Location) -> dict[str, Any] | None:
    caller = location.caller
    if caller is None:
        return None
    context = {"function": caller.function, "caller": _caller_dict(caller)}
    return {"file": caller.file, "line": caller.line} | {k: v for k, v in context.items() if v}


def _in_cpp(finding: Finding) -> Finding:
    quotes_the_kernel = finding.code == "trap"
    return evolve(
        finding,
        message=finding.message if quotes_the_kernel else in_cpp(finding.message),
        help=in_cpp(finding.help),
        notes=tuple(map(in_cpp, finding.notes)),
    )


class FindingLog:
    """The findings of one launch. One mistake gives one finding, however often it recurs."""

    def __init__(self, language: Language = "python") -> None:
        self._language = language
        self._first: dict[Hashable, Finding] = {}
        self._counts: dict[Hashable, int] = {}

    def add(self, problem: Problem, *labels: Label, key: Hashable = None, count: int = 1) -> None:
        """Record a problem. Without a `key`, those of one kind on the same lines are folded."""
        if key is None:
            key = (
                problem.code,
                problem.severity,
                problem.fatal,
                *(each.location for each in labels),
            )
        if key not in self._first:
            self._first[key] = Finding(
                problem.code,
                problem.severity,
                problem.message,
                labels,
                problem.help,
                problem.notes,
                fatal=problem.fatal,
            )
        self._counts[key] = self._counts.get(key, 0) + count

    def findings(self) -> list[Finding]:
        """Errors first, and otherwise in the order found."""
        found = [evolve(first, count=self._counts[key]) for key, first in self._first.items()]
        if self._language == "cpp":
            found = [_in_cpp(finding) for finding in found]
        return sorted(found, key=lambda finding: finding.severity != "error")
