"""Explains a name that a kernel uses but the simulator lacks."""

from collections.abc import Callable
from typing import Any

from ascendsim import ascendc, cce
from ascendsim.cce._internal import about_missing


def run_explaining(function: Callable[..., object], *arguments: Any) -> None:
    """Call a kernel's function. After a star import, only here can a missing call be seen."""
    try:
        function(*arguments)
    except NameError as error:
        _note(error, _about_global(error.name or ""))
        raise
    except AttributeError as error:
        if isinstance(error.obj, cce.Pointer):
            _note(error, "in a kernel an array is a bare pointer, so pass its sizes as arguments")
        elif type(error.obj).__module__.startswith(ascendc.__name__):
            methods = [name for name in dir(error.obj) if not name.startswith("_")]
            _note(error, about_missing(error.name or "", methods))
        raise


def _about_global(name: str) -> str:
    offered = {each: module for module in (cce, ascendc) for each in vars(module)["__all__"]}
    if name in offered:
        return f"`{name}` needs importing: from {offered[name].__name__} import {name}"
    return about_missing(name, offered)


def _note(error: Exception, hint: str) -> None:
    if hint:
        error.args = (f"{error}; {hint}",)
