"""Running one point of a sweep. This is what a worker does."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from attrs import frozen

from ascendsim.chips.chip import DEFAULT_CHIP, Chip
from ascendsim.report.result import KernelError, Result

Status = Literal["ok", "racy", "error", "illegal", "failed", "cancelled"]


@frozen
class Row:
    """One point of a sweep. Only an "ok" row has a rank.

    "racy" and "error" are findings, "illegal" is a refusal of these settings, and "failed" is
    any other exception or the death of the worker.
    """

    settings: Mapping[str, Any]
    status: Status
    reason: str = ""
    duration_us: float | None = None
    cycles: int | None = None
    bottleneck: str | None = None
    rank: int | None = None


def on_chip(chip: str | Chip, function: Callable[..., Any], /, **settings: Any) -> Any:
    """Call `function` with the default chip of the sweep's caller, which a worker lacks."""
    token = DEFAULT_CHIP.set(chip)
    try:
        return function(**settings)
    finally:
        DEFAULT_CHIP.reset(token)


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

    fault = next((finding for finding in result.findings if finding.fatal), None)
    if fault:
        status: Status = "error" if fault.code in ("deadlock", "runaway") else "illegal"
        return Row(settings, status, f"{fault.code}: {fault.message}")
    # Even a doubtful race keeps a point from being recommended.
    race = next((finding for finding in result.findings if finding.code == "race"), None)
    worst = race or next(iter(result.errors), None)
    status = "racy" if race else "error" if worst else "ok"
    reason = f"{worst.code}: {worst.message}" if worst else ""
    return Row(settings, status, reason, result.duration_us, result.cycles, result.bottleneck)


def failure(settings: Mapping[str, Any], error: BaseException) -> Row:
    return Row(settings, "failed", f"{type(error).__name__}: {error}")
