"""Lists the public interface of the ascendsim that is installed.

At a release: python tests/released/listing.py > tests/released/VERSION/interface.jsonl
"""

import inspect
import json
from enum import Enum
from importlib import import_module
from pkgutil import iter_modules

import typer.main

import ascendsim
import ascendsim.kernels
from ascendsim import cli

# The rest of a Chip mirrors the timing model, and is not promised.
CHIP_MEMBERS = "load name clock_mhz aic_count aiv_count ub_bytes l1_bytes l0a_bytes l0b_bytes"
CHIP_MEMBERS += " l0c_bytes"


def is_ours(thing):
    thing = getattr(thing, "__objclass__", thing)  # a compiled method
    return getattr(thing, "__module__", "").startswith("ascendsim")


def described(thing):
    """A constant's value, or a callable's parameters as a signature spells them."""
    if isinstance(thing, Enum):
        return {"value": thing.value}
    if isinstance(thing, int | float | str):
        return {"value": thing}
    is_record = inspect.isclass(thing) and not issubclass(thing, Enum | Exception)
    if is_ours(thing) and (inspect.isroutine(thing) or is_record):
        parameters = list(map(spelt, inspect.signature(thing).parameters.values()))
        return {"parameters": parameters + [f":{name}=..." for name in synonyms(thing)]}
    return {}


def synonyms(call):
    """The further keywords that the decorator of an Ascend C call accepts."""
    while inspect.isfunction(call):
        yield from getattr(call, "synonyms", ())
        call = getattr(call, "__wrapped__", None)


def spelt(parameter):
    if parameter.name == "self":  # which is positional only in a compiled method
        return "self"
    marks = {
        parameter.POSITIONAL_ONLY: "/",
        parameter.VAR_POSITIONAL: "*",
        parameter.KEYWORD_ONLY: ":",
        parameter.VAR_KEYWORD: "**",
    }
    name, default = marks.get(parameter.kind, "") + parameter.name, parameter.default
    if default is parameter.empty:
        return name
    default = default.value if isinstance(default, Enum) else default
    return f"{name}={default!r}" if isinstance(default, int | float | str | None) else f"{name}=..."


def members(kind):
    if kind is ascendsim.Chip:
        return CHIP_MEMBERS.split()
    own = {name for base in kind.__mro__ if is_ours(base) for name in vars(base)}
    return sorted(name for name in own if not name.startswith("_"))


def names():
    kernels = (each.name for each in iter_modules(ascendsim.kernels.__path__))
    modules = ["", ".ascendc", ".cce", ".testing"]
    modules += [f".kernels.{name}" for name in kernels if not name.startswith("_")]
    for module in (import_module(f"ascendsim{name}") for name in modules):
        defined = [
            name
            for name, thing in vars(module).items()
            if not name.startswith("_") and getattr(thing, "__module__", "") == module.__name__
        ]
        for name in getattr(module, "__all__", defined):
            thing = getattr(module, name)
            yield f"{module.__name__}:{name}", described(thing)
            if inspect.isclass(thing) and is_ours(thing):
                for member in members(thing):
                    yield f"{module.__name__}:{name}.{member}", described(getattr(thing, member))


def options():
    for name, command in typer.main.get_command(cli.app).commands.items():
        yield f"ascendsim {name}", {}
        for parameter in command.params:
            for flag in (*parameter.opts, *parameter.secondary_opts):
                if flag.startswith("-"):
                    yield f"ascendsim {name} {flag}", {"takes_value": not parameter.is_flag}


if __name__ == "__main__":
    for name, facts in (*names(), *options()):
        print(json.dumps({"name": name, **facts}))
