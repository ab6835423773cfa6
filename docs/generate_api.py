"""Writes docs/api.md from the signatures and docstrings: python docs/generate_api.py"""

import inspect
import re
from collections import defaultdict
from enum import Enum
from operator import attrgetter
from pathlib import Path

import attrs

import ascendsim
from ascendsim import ascendc, cce
from ascendsim.cce._not_offered import NOT_OFFERED

PAGE = Path(__file__).with_name("api.md")
# The rest of a Chip mirrors the timing model, which is free to change.
CHIP_MEMBERS = ["load", "name", "clock_mhz", "aic_count", "aiv_count"]
CHIP_MEMBERS += [f"{memory}_bytes" for memory in ("ub", "l1", "l0a", "l0b", "l0c")]

INTRODUCTION = """\
# API

Generated from the code by `python docs/generate_api.py`. [Porting from C++](porting.md) says how
templates and structs are written in Python, and what is assumed where the vendor is silent.

[Host](#host) · [Ascend C](#ascend-c) · [Intrinsics](#intrinsics) · [Not offered](#not-offered)

`ascendsim`, `ascendsim.ascendc`, `ascendsim.cce`, `ascendsim.kernels` and `ascendsim.testing` are
public. Every other module is private, and so is any member that the manual does not name.

Most vector calls have three forms: after the operands comes either `count`, or
`mask, repeatTime, repeatParams` with `mask` a number of lanes or `[low, high]`.
The last letter of a `vconv_` name is its rounding: `r` nearest even, `f` floor, `c` ceiling,
`a` nearest with ties away from zero, `z` toward zero, `o` to odd.
"""


def signature(name, function):
    """The call without annotations, and without `self`."""
    parameters = [
        parameter.replace(annotation=parameter.empty, default=default_of(parameter))
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name not in ("self", "unknown")
    ]
    return f"`{name}{inspect.Signature(parameters)}`"


class Verbatim(str):
    __repr__ = str.__str__


def default_of(parameter):
    default = parameter.default
    if isinstance(default, Enum) and default is not attrs.NOTHING:
        return Verbatim(default.name)
    plain = default is parameter.empty or isinstance(default, int | float | str | tuple | None)
    return default if plain else Verbatim("...")


def described(thing):
    """What a docstring says, and the pipe and types from its last line."""
    text = " ".join((inspect.getdoc(thing) or "").split()).replace("|", "\\|")
    found = re.search(r"\s*Pipe: (.*?)\.(?: Types: (.*)\.)?$", text)
    if not found:
        return text, "", ""
    return text[: found.start()], found[1], found[2] or ""


def call_table(calls):
    """A row a call; calls with the same arguments, pipe and types share one."""
    alike = defaultdict(list)
    for name, function in calls:
        does, pipe, types = described(function)
        family = name.startswith(("vconv_", "vcmp")) and (signature("", function), pipe, types)
        alike[family or name].append((name, function, does))
    yield "| Call | Does | Pipe | Types |\n|---|---|---|---|"
    for (name, function, does), *others in alike.values():
        _, pipe, types = described(function)
        siblings = ", ".join(f"`{sibling}`" for sibling, _, _ in others)
        does += f" Likewise {siblings}." if others else ""
        yield f"| {signature(name, function)} | {does} | {pipe} | {types} |"
    yield ""


def class_section(name, kind):
    yield f"#### {name}\n"
    yield f"{signature(name, kind)}: {described(kind)[0]}\n"
    methods = [
        (method, function)
        for method, function in inspect.getmembers(kind, inspect.isfunction)
        if method[0].isupper() or method == "cast"
    ]
    if methods:
        yield from call_table(methods)


def interface(module):
    members = [(name, getattr(module, name)) for name in module.__all__]
    classes = [(n, v) for n, v in members if isinstance(v, type) and "ascendsim" in v.__module__]
    enums = [(name, kind) for name, kind in classes if issubclass(kind, Enum)]
    structs = [(n, kind) for n, kind in classes if attrs.has(kind) and (n, kind) not in enums]
    calls = [(name, value) for name, value in members if inspect.isfunction(value)]

    yield "### Calls\n"
    yield from call_table(calls)
    yield "### Classes\n"
    for entry in classes:
        if entry not in enums + structs:
            yield from class_section(*entry)
    if structs:
        yield "### Structs\n\n| Constructor | Holds |\n|---|---|"
        yield from (f"| {signature(n, kind)} | {described(kind)[0]} |" for n, kind in structs)
        yield ""
    yield "### Enums and constants\n"
    for name, kind in enums:
        values = ", ".join(f"{key} {member.value}" for key, member in kind.__members__.items())
        yield f"- `{name}`: {values}"
    listed = {name for name, _ in classes + calls}
    yield "- " + ", ".join(f"`{name}`" for name, _ in members if name not in listed) + "\n"


def host():
    for name in [*ascendsim.__all__, "testing.assert_close"]:
        thing = attrgetter(name)(ascendsim)
        if inspect.isfunction(thing):
            yield f"### {name}\n\n{signature(name, thing)}\n"
            yield re.sub(r"(?m)^(\w+): ", r"- `\1`: ", inspect.getdoc(thing)) + "\n"
        else:
            own = [member for member in vars(thing) if not member.startswith("_")]
            own = CHIP_MEMBERS if thing is ascendsim.Chip else own
            members = ", ".join(f"`{member}`" for member in sorted(own))
            yield f"### {name}\n\n{described(thing)[0]}" + (
                f" Members: {members}.\n" if own else "\n"
            )


def page():
    lines = [INTRODUCTION, "## Host\n", *host()]
    lines += ["## Ascend C\n\n`from ascendsim.ascendc import *`\n", *interface(ascendc)]
    lines += ["## Intrinsics\n\n`from ascendsim.cce import *`\n", *interface(cce)]
    lines += ["## Not offered\n\nUsing one of these gives an error that says so.\n"]
    lines += ["| Why | Names |\n|---|---|"]
    for reason, names in NOT_OFFERED.items():
        lines.append(f"| {reason} | {', '.join(f'`{name}`' for name in names.split())} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
