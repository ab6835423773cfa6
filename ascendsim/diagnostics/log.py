"""The log of one launch, which folds repeats into a count and consequences under their cause."""

from collections.abc import Collection, Hashable, Iterator, Sequence

from attrs import Factory, define, evolve

from ascendsim.diagnostics.findings import Finding, Label, Language, Problem, reworded
from ascendsim.diagnostics.spelling import in_cpp

_MOST_FOLDED = 100
# What a code explains wherever it arises. A `Problem` may add to that.
_EXPLAINS = {
    "race": ("uninitialised", "stale-cache", "false-sharing"),
    "queue-misuse": ("double-set",),
    "flag-overflow": ("flag-overflow",),
    "field-overflow": ("uninitialised",),
    "truncated-copy": ("uninitialised",),
    "tensor-overrun": ("uninitialised",),
}
# One line of a wrapper function serves many flags, so these are told apart by their callers.
_ABOUT_FLAGS = ("double-set", "leftover-flag", "flag-overflow")
_ABOUT_BUFFERS = ("field-overflow", "truncated-copy", "uninitialised")
_ABOUT_PAIRS = ("stale-cache", "false-sharing")


@define(eq=False)
class _Entry:
    problem: Problem
    labels: tuple[Label, ...]
    related: tuple[Label, ...]
    under: "_Entry | None"
    count: int = 0
    folded: "list[_Entry]" = Factory(list)

    def root(self) -> "_Entry":
        return self.under.root() if self.under else self

    def is_by_chance(self) -> bool:
        """Between lines that race, a cache hazard shows on some schedules only."""
        is_under_race = self.under is not None and self.under.problem.code == "race"
        return is_under_race and self.problem.code in _ABOUT_PAIRS

    def subjects(self) -> Iterator[Hashable]:
        yield from self.problem.subjects
        yield frozenset(label.location for label in self.labels)
        if self.problem.code in _ABOUT_BUFFERS and self.labels and self.labels[0].origin:
            yield from self.labels[0].origin.buffers()


class FindingLog:
    """The findings of one launch. One mistake gives one finding, however often it recurs."""

    def __init__(self, language: Language = "python") -> None:
        self._language = language
        self._entries: dict[Hashable, _Entry] = {}

    def add(
        self,
        problem: Problem,
        *labels: Label,
        key: Hashable = None,
        count: int = 1,
        related: Sequence[Label] = (),
        under: Hashable = None,
    ) -> None:
        """Record a problem. Without a `key`, those of one kind on the same lines are one.

        `under` is the key of an earlier one to fold it under.
        """
        if key is None:
            lines: list[Hashable] = [each.location for each in labels]
            if problem.code in _ABOUT_FLAGS:
                lines = [each.location.path() for each in labels]
            key = (problem.code, problem.severity, problem.fatal, *lines)
        if key not in self._entries:
            self._entries[key] = _Entry(problem, labels, tuple(related), self._entries.get(under))
        self._entries[key].count += count

    def findings(self, suppress: Collection[str] = ()) -> list[Finding]:
        """Close the log: errors first, led by those that point at a line to change.

        A fault is never suppressed.
        """
        entries = sorted(self._entries.values(), key=_precedence)
        self._entries.clear()
        _find_causes(entries, suppress)
        roots: list[_Entry] = []
        for entry in entries:
            if entry.problem.fatal or not (entry.problem.code in suppress or entry.is_by_chance()):
                (entry.root().folded if entry.under else roots).append(entry)
        findings = map(_finding, roots)
        return [reworded(each, _in_cpp) if self._language == "cpp" else each for each in findings]


def _precedence(entry: _Entry) -> tuple[bool, bool]:
    return entry.problem.severity != "error", not entry.related


def _find_causes(entries: Sequence[_Entry], suppress: Collection[str]) -> None:
    causes: dict[tuple[str, Hashable], _Entry] = {}
    for entry in entries:
        problem = entry.problem
        # What only shows how a race turned out is suppressed with it. All else comes to light.
        hidden = problem.code in suppress and not problem.fatal
        codes = () if hidden else problem.explains
        if not hidden or problem.code == "race":
            codes += _EXPLAINS.get(problem.code, ())
        if codes:
            subjects = [*entry.subjects(), *(label.location for label in entry.labels)]
            for code in codes:
                for subject in subjects:
                    causes.setdefault((code, subject), entry)
    explained = {code for code, _ in causes}
    for entry in entries:
        code = entry.problem.code
        if code in explained and not entry.under and not entry.problem.fatal:
            subjects = list(entry.subjects())
            if code not in _ABOUT_PAIRS:
                subjects += [label.location for label in entry.labels[:1]]
            found = (causes.get((code, subject)) for subject in subjects)
            if cause := next((each for each in found if each and each.root() is not entry), None):
                _attribute(entry, cause)


def _attribute(entry: _Entry, cause: _Entry) -> None:
    problem, root = entry.problem, cause.root()
    if problem.severity == "warning" or root.problem.severity == "error":
        entry.under = cause
    else:  # under a warning, the error would no longer fail the launch
        note = f"the likely cause is the {cause.problem.code} at {cause.labels[0].location}"
        entry.problem = evolve(problem, help=cause.problem.help, notes=(note, *problem.notes))


def _finding(entry: _Entry) -> Finding:
    problem = entry.problem
    return Finding(
        problem.code,
        problem.severity,
        problem.message,
        tuple(map(_settled, entry.labels)),
        problem.help,
        problem.notes,
        entry.count,
        problem.fatal,
        tuple(map(_settled, entry.related)),
        tuple(map(_finding, entry.folded[:_MOST_FOLDED])),
        len(entry.folded[_MOST_FOLDED:]),
    )


def _settled(label: Label) -> Label:
    """Without its hold on the run."""
    return evolve(label, iteration=label.origin.iteration(), origin=None) if label.origin else label


def _in_cpp(finding: Finding) -> Finding:
    quotes_the_kernel = finding.code == "trap"
    return evolve(
        finding,
        message=finding.message if quotes_the_kernel else in_cpp(finding.message),
        help=in_cpp(finding.help),
        notes=tuple(map(in_cpp, finding.notes)),
    )
