"""Running one point of a sweep. This is what a worker does."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from attrs import frozen

from ascendsim.chips import Chip
from ascendsim.diagnostics import Finding
from ascendsim.frontends.cpp.errors import CompileError
from ascendsim.host.watching import unwatched
from ascendsim.report.result import KernelError, Result

Status = Literal["ok", "racy", "error", "incomplete", "illegal", "failed", "cancelled"]

_FOLDERS = re.compile(r"^/[^:]*/")


@frozen
class Row:
    """One point of a sweep. Only an "ok" row has a rank.

    "racy" and "error" are findings, "incomplete" left an output partly unwritten, "illegal" is a
    refusal of these settings, and "failed" is all else, such as source that does not compile.
    Each of `warnings` is a code, a colon and the message.
    """

    settings: Mapping[str, Any]
    status: Status
    reason: str = ""
    duration_us: float | None = None
    cycles: int | None = None
    bottleneck: str | None = None
    rank: int | None = None
    warnings: tuple[str, ...] = ()


def as_for_caller(
    chip: Chip, strict: bool, function: Callable[..., Any], /, **settings: Any
) -> Any:
    """Call `function` with the defaults of the sweep's caller, which a worker lacks."""
    with unwatched(chip, strict):
        return function(**settings)


def evaluate(function: Callable[..., Any], settings: Mapping[str, Any]) -> Row:
    try:
        outcome = function(**settings)
    except KernelError as error:
        outcome = error.result
    except ValueError as error:
        return Row(settings, "illegal", str(error))
    except (Exception, SystemExit) as error:
        return failure(settings, error)
    results = outcome if isinstance(outcome, list) and outcome else [outcome]
    # A port's `run` gives (output, Result).
    results = [each[-1] if isinstance(each, tuple) and each else each for each in results]
    if strays := [each for each in results if not isinstance(each, Result)]:
        return Row(settings, "failed", f"returned {type(strays[0]).__name__}, not a Result")
    return judged(settings, results)


def judged(settings: Mapping[str, Any], results: Sequence[Result]) -> Row:
    """The times of several launches add up, and the longest names the bottleneck."""
    findings = [finding for result in results for finding in result.findings]
    lesser = (finding for finding in _unfolded(findings) if finding.severity == "warning")
    warnings = tuple(dict.fromkeys(map(_told, lesser)))
    if fault := next((finding for finding in findings if finding.fatal), None):
        status: Status = "error" if fault.code in ("deadlock", "runaway") else "illegal"
        return Row(settings, status, _told(fault), warnings=warnings)
    return Row(
        settings,
        *_verdict(findings),
        duration_us=sum(result.duration_us for result in results),
        cycles=sum(result.cycles for result in results),
        bottleneck=max(results, key=lambda result: result.cycles).bottleneck,
        warnings=warnings,
    )


def _verdict(findings: Sequence[Finding]) -> tuple[Status, str]:
    first = {finding.code: finding for finding in reversed(_unfolded(findings))}
    # Even a doubtful race keeps a point from being recommended.
    if "race" in first:
        return "racy", _told(first["race"])
    if error := next((finding for finding in findings if finding.severity == "error"), None):
        return "error", _told(error)
    # Work that is skipped takes no time, so such a point would win.
    if "unwritten-output" in first:
        return "incomplete", _told(first["unwritten-output"])
    return "ok", ""


def _unfolded(findings: Sequence[Finding]) -> list[Finding]:
    return [each for finding in findings for each in (finding, *finding.folded)]


def _told(finding: Finding) -> str:
    return f"{finding.code}: {finding.message}"


def failure(settings: Mapping[str, Any], error: BaseException) -> Row:
    if isinstance(error, CompileError):
        first = str(error).partition("\n")[0]
        return Row(settings, "failed", f"does not compile: {_FOLDERS.sub('', first)}")
    if isinstance(error, AssertionError | ChildProcessError) and (text := str(error).strip()):
        return Row(settings, "failed", "; ".join(text.splitlines()))
    return Row(settings, "failed", f"{type(error).__name__}: {error}")
