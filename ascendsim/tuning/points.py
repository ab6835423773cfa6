"""Running one point of a sweep. This is what a worker does."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from attrs import frozen

from ascendsim.chips import Chip
from ascendsim.diagnostics import Finding
from ascendsim.host.watching import unwatched
from ascendsim.report.result import KernelError, Result

Status = Literal["ok", "racy", "error", "incomplete", "illegal", "failed", "cancelled"]


@frozen
class Row:
    """One point of a sweep. Only an "ok" row has a rank.

    "racy" and "error" are findings, "incomplete" left an output partly unwritten, "illegal" is a
    refusal of these settings, and "failed" is any other exception or the death of the worker.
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
    # A port's `run` gives (output, Result).
    result = outcome[-1] if isinstance(outcome, tuple) and outcome else outcome
    if not isinstance(result, Result):
        return Row(settings, "failed", f"returned {type(outcome).__name__}, not a Result")

    lesser = (finding for finding in _unfolded(result) if finding.severity == "warning")
    warnings = tuple(dict.fromkeys(map(_told, lesser)))
    fault = next((finding for finding in result.findings if finding.fatal), None)
    if fault:
        status: Status = "error" if fault.code in ("deadlock", "runaway") else "illegal"
        return Row(settings, status, _told(fault), warnings=warnings)
    status, reason = _verdict(result)
    measures = result.duration_us, result.cycles, result.bottleneck
    return Row(settings, status, reason, *measures, warnings=warnings)


def _verdict(result: Result) -> tuple[Status, str]:
    first = {finding.code: finding for finding in reversed(_unfolded(result))}
    # Even a doubtful race keeps a point from being recommended.
    if "race" in first:
        return "racy", _told(first["race"])
    if result.errors:
        return "error", _told(result.errors[0])
    # Work that is skipped takes no time, so such a point would win.
    if "unwritten-output" in first:
        return "incomplete", _told(first["unwritten-output"])
    return "ok", ""


def _unfolded(result: Result) -> list[Finding]:
    return [each for finding in result.findings for each in (finding, *finding.folded)]


def _told(finding: Finding) -> str:
    return f"{finding.code}: {finding.message}"


def failure(settings: Mapping[str, Any], error: BaseException) -> Row:
    return Row(settings, "failed", f"{type(error).__name__}: {error}")
