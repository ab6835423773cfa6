"""What `ascendsim run` prints and writes about its launches."""

import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Console

from ascendsim.cli.destinations import Destinations, check_destinations
from ascendsim.cli.usage import CLEAN, FOUND_ERRORS, WRONG_USE, reason
from ascendsim.diagnostics import Finding, listing
from ascendsim.diagnostics.findings import MOST_LISTED
from ascendsim.diagnostics.wording import counted, printable
from ascendsim.report.result import Result
from ascendsim.report.terminal import show

_MOST_SUMMARIES = 4
_MOST_LINES = 20


class Reports(NamedTuple):
    html: Path | None
    trace: Path | None
    profile: Path | None
    json: bool
    short: bool  # a line for each finding, and no summary
    what_if: bool = False

    @property
    def files(self) -> dict[str, Path | None]:
        return {"--html": self.html, "--trace": self.trace, "--profile": self.profile}


class _Launch(NamedTuple):
    """Little enough to keep for every launch."""

    title: str
    cycles: int
    codes: tuple[str, ...]


class Reporter:
    """Writes each launch's files as it ends, numbered from the second on, and prints at the end."""

    def __init__(self, reports: Reports, sources: Sequence[Path]) -> None:
        self._reports, self._sources = reports, sources
        self._destinations = Destinations(sources)
        self._folder = Path.cwd()  # which a script may leave
        self._first_results: list[Result] = []
        self._findings: dict[object, Finding] = {}
        self._documents: list[dict[str, Any]] = []
        self._trials: list[str] = []
        self._written: list[Path] = []
        self.launches: list[_Launch] = []
        self.status = CLEAN

    def check_paths(self, sources: Iterable[Path] = (), outputs: Iterable[Path] = ()) -> None:
        destinations = [*self._reports.files.items(), *(("--output", path) for path in outputs)]
        self._destinations = check_destinations(destinations, [*self._sources, *sources])

    def add(self, result: Result, **extras: Any) -> None:
        """`extras` go into the JSON."""
        self.launches.append(_launch_of(result))
        number = len(self.launches)
        if not result.ok:
            self.status = max(self.status, FOUND_ERRORS)
        if self._reports.what_if:
            self._try_changes(result)
        if self._reports.json:
            self._documents.append(result.to_dict(timeline=False) | extras)
        elif number <= _MOST_SUMMARIES and not self._reports.short:
            self._first_results.append(result)
        for finding in result.findings:
            lines = tuple((each.file, each.line) for each in finding.locations)
            self._findings.setdefault((finding.code, finding.severity, lines), finding)
        writers = (result.write_html, result.write_trace, result.write_profile)
        for (option, path), writer in zip(self._reports.files.items(), writers, strict=True):
            if path is None:
                continue
            with self._going_on():
                if number > 1:
                    path = path.parent / f"{path.stem or 'launch'}-{number}{path.suffix}"
                    self._destinations.claim(option, self._located(path))
                self.write(path, writer)

    def _try_changes(self, result: Result) -> None:
        try:
            result.measure_advice()
            changes = result.needless_sync()
            outcome = "for the shapes that were run, in this order" if changes else "none is costly"
        except ValueError as error:
            changes, outcome = [], str(error)
        lines = [f"needless synchronisation in {result.kernel}: {outcome}"]
        lines += (f"  - {each} (saves {each.saving:,} cycles)" for each in changes)
        self._trials.append("\n".join(map(printable, lines)))

    def write(self, path: Path, writer: Callable[..., None], *contents: Any) -> None:
        with self._going_on():
            writer(self._located(path), *contents)
            self._written.append(path)

    def _located(self, path: Path) -> Path:
        return path if Path.cwd() == self._folder else self._folder / path

    @contextmanager
    def _going_on(self) -> Iterator[None]:
        """A file that fails does not cost the user the rest of the report."""
        try:
            yield
        except (OSError, ValueError) as error:
            print(f"error: {printable(reason(error))}", file=sys.stderr)
            self.status = WRONG_USE

    def finish(self, printed: str) -> None:
        """Print the report, without what the script has `printed` itself."""
        if self._reports.json:
            documents = self._documents
            print(json.dumps(documents[0] if len(documents) == 1 else documents, indent=2))
        elif self._reports.short:
            for finding in self._findings.values():
                print(finding.one_line())
        elif parts := [*self._parts(printed), *self._trials]:
            print("\n" * bool(printed) + "\n\n".join(parts))
        notes = sys.stderr if self._reports.json else sys.stdout
        for path in self._written[:_MOST_LINES]:
            print(f"wrote {printable(str(path))}", file=notes)
        if more := len(self._written[_MOST_LINES:]):
            print(f"and {more} more", file=notes)

    def _parts(self, printed: str) -> list[str]:
        if len(self.launches) > _MOST_SUMMARIES:
            findings = [each for each in self._findings.values() if str(each) not in printed]
            findings.sort(key=lambda finding: finding.severity != "error")
            return ["\n".join(_tabulated(self.launches)), *listing(findings)]
        parts = []
        for result in self._first_results:
            if printed and str(result) in printed:
                continue
            if result.errors and all(
                str(each) in printed for each in result.findings[:MOST_LISTED]
            ):
                parts += _tabulated([_launch_of(result)])
            else:
                parts.append(_summary(result))
        return parts


def _launch_of(result: Result) -> _Launch:
    blocks = counted(result.block_dim, "block")
    codes = sorted({f"{each.severity}[{each.code}]" for each in result.findings})
    title = printable(f"{result.kernel} on {result.chip.name}, {blocks}")
    return _Launch(title, result.cycles, tuple(codes))


def _tabulated(launches: Sequence[_Launch]) -> list[str]:
    """A line for each distinct launch or, if those are many, for each kernel and outcome."""
    few = len(set(launches)) <= _MOST_LINES
    groups = defaultdict(list)
    for launch in launches:
        groups[launch if few else launch._replace(cycles=0)].append(launch.cycles)
    lines = []
    for launch, cycles in groups.items():
        span = " to ".join(f"{each:,}" for each in sorted({min(cycles), max(cycles)}))
        times = f" ({len(cycles):,} launches)" if len(cycles) > 1 else ""
        outcome = ", ".join(launch.codes) or "no findings"
        lines.append(f"{launch.title}: {span} cycles, {outcome}{times}")
    return lines


def _summary(result: Result) -> str:
    console = Console(highlight=False)
    with console.capture() as captured:
        show(result, console)
    return captured.get().rstrip("\n")
