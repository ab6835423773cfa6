"""The table of calls. A call is a name and its overloads, each with the function that serves it."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

from ascendsim import cce
from ascendsim.cce import _internal as internal
from ascendsim.prototypes.declarations import Declaration
from ascendsim.prototypes.notation import parse

Lowering = Callable[..., Any]

CALLS: dict[str, SimpleNamespace] = {}


class Form(NamedTuple):
    """An overload. Unless `prototype` spells out the call, `lower` gets its parameters in order."""

    prototype: str
    lower: Lowering
    has_sync: bool = True  # whether the call's `_sync` twin has this overload too


def define(name: str, *forms: Form, on: str | None = None) -> None:
    """Add `asc_<name>`. With `on`, "aiv" or "aic", it does nothing on the other kind of core."""
    servers = {f"overload{i}": _only_on(on, name, form.lower) for i, form in enumerate(forms)}
    declarations = tuple(
        Declaration((_spelt_out(form.prototype),), route=(key,))
        for key, form in zip(servers, forms, strict=True)
    )
    CALLS[f"asc_{name}"] = SimpleNamespace(__cpp__=declarations, **servers)


def define_with_sync(name: str, *forms: Form, on: str) -> None:
    """Add `asc_<name>`, and `asc_<name>_sync`, which then waits for every pipe."""
    define(name, *forms, on=on)
    waiting = (Form(form.prototype, _then_wait(form.lower)) for form in forms if form.has_sync)
    define(f"{name}_sync", *waiting, on=on)


def in_turn(*steps: Callable[[], object]) -> Form:
    """An overload without parameters."""

    def lower() -> None:
        for step in steps:
            step()

    return Form("()", lower)


def _spelt_out(prototype: str) -> str:
    if "=>" in prototype:
        return prototype
    (parsed,) = parse(prototype)
    names = (each.name for each in parsed.parameters if not each.is_output and not each.is_dropped)
    return f"{prototype} => ({', '.join(names)})"


def _only_on(kind: str | None, name: str, lower: Lowering) -> Lowering:
    def serve(*arguments: Any) -> Any:
        if kind in (None, internal.core_kind()):
            return lower(*arguments)
        internal.skip(f"asc_{name}", *arguments)
        return None

    return serve


def _then_wait(lower: Lowering) -> Lowering:
    def serve(*arguments: Any) -> None:
        lower(*arguments)
        cce.pipe_barrier(cce.PIPE_ALL)

    return serve
