"""Writes docs/api.md and docs/api/ from the code: python docs/generate_api.py"""

import inspect
import re
import sys
from collections import defaultdict
from enum import Enum
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import attrs

import ascendsim
from ascendsim import _capi, ascendc, cce
from ascendsim.cce._not_offered import NOT_OFFERED, reason_for
from ascendsim.cce._vendor_calls import FAMILIES, METHODS
from ascendsim.prototypes.declarations import declarations_of
from ascendsim.prototypes.notation import parse

DOCS = Path(__file__).parent
PACKAGE = Path(ascendsim.__file__).parent
# The rest of a Chip mirrors the timing model, which is free to change.
CHIP_MEMBERS = ["load", "name", "clock_mhz", "aic_count", "aiv_count"]
CHIP_MEMBERS += [f"{memory}_bytes" for memory in ("ub", "l1", "l0a", "l0b", "l0c")]
SIZE_FUNCTION = re.compile(r"Get\w+(TmpSize|FactorSize)")
BOTH, CPP_ONLY, MISSING = "Python and C++", "C++ only", "Not offered"

INTRODUCTION = """\
# API

Generated from the code by `python docs/generate_api.py`. [Kernels in Python](porting.md) says how
templates and structs are written in Python, and what is assumed where the vendor is silent.

| Page | Has |
|---|---|
| this one | the [host's calls](#host), [the vendor's calls](#the-vendors-calls) and why some are \
[not offered](#not-offered) |
| [Ascend C](api/ascendc.md) | the basic calls, tensors, pipes and queues |
| [The library](api/library.md) | the high-level calls, with their tilings and scratch sizes |
| [Matmul](api/matmul.md) | the Matmul classes, their tilers and the platform |
| [Intrinsics](api/intrinsics.md) | the instructions themselves |

`ascendsim`, `ascendsim.ascendc`, `ascendsim.cce`, `ascendsim.kernels` and `ascendsim.testing` are
public. Every other module is private, and so is any member that the manual does not name.
"""
OVERLOADS = """\
A call with overloads has a line for each. `[a, b]` may be left out, what follows `*` is given by
keyword, and what follows `->` is returned in Python and an output parameter in C++."""
# The file, the title and the opening of each page of calls.
ASCENDC = (
    "ascendc.md",
    "Ascend C",
    "`from ascendsim.ascendc import *`\n\nMost vector calls have three forms: after the operands "
    "comes either `count`, or\n`mask, repeatTime, repeatParams` with `mask` a number of lanes or "
    "`[low, high]`.",
)
LIBRARY = (
    "library.md",
    "The library's calls",
    "`from ascendsim.ascendc import *`. [The high-level library](../library.md) is their guide."
    f"\n\n{OVERLOADS}",
)
MATMUL = ("matmul.md", "Matmul's calls", f"`from ascendsim.ascendc import *`\n\n{OVERLOADS}")
INTRINSICS = (
    "intrinsics.md",
    "Intrinsics",
    "`from ascendsim.cce import *`\n\nThe last letter of a `vconv_` name is its rounding: `r` "
    "nearest even, `f` floor, `c` ceiling,\n`a` nearest with ties away from zero, `z` toward zero, "
    "`o` to odd.",
)


def quoted(names):
    return ", ".join(f"`{name}`" for name in names)


def signature(name, function):
    """The call without annotations, and without `self`: a line for each overload, if it has any."""
    if hasattr(function, "__extends__"):
        taken = inspect.signature(function).parameters
        forms = dict.fromkeys(overload(text, taken) for text in declarations_of(function)[-1].texts)
        return "<br>".join(f"`{name}{form}`" for form in forms)
    parameters = [
        parameter.replace(annotation=parameter.empty, default=default_of(parameter))
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name not in ("self", "unknown")
    ]
    return f"`{name}{inspect.Signature(parameters)}`"


def overload(text, taken):
    """One C++ description, as Python calls it. `taken` has the function's own parameters."""
    forms = parse(text)
    longest = max(forms, key=lambda form: len(form.parameters))

    def spelt(parameter):
        name = parameter.name.lstrip("_")
        if parameter.default is None or name not in taken:
            return name
        default = default_of(taken[name])
        return name if default is inspect.Parameter.empty else f"{name}={default!r}"

    def presence(parameter):
        return [any(each.name == parameter.name for each in form.parameters) for form in forms]

    chosen = [p for p in longest.template if p.name in taken and not longest.is_deduced(p)]
    keywords = [p for p in chosen if p.default or re.fullmatch(r"bool|u?int\d*(_t)?", p.type)]
    outputs = [p for p in longest.parameters if p.is_output and p.name not in taken]
    items = [spelt(p) for p in chosen if p not in keywords]
    for where, group in groupby((p for p in longest.parameters if p not in outputs), presence):
        names = ", ".join(map(spelt, group))
        items.append(names if all(where) else f"[{names}]")
    items += ["*", *map(spelt, keywords)] if keywords else []
    returned = f" -> {', '.join(p.name for p in outputs)}" if outputs else ""
    return f"({', '.join(items)}){returned}"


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


def main_names(members):
    """For each name, that under which the same thing is described: its own, if that is public."""
    things = {name: getattr(thing, "__wrapped__", thing) for name, thing in members}
    by_rank = sorted(things, key=lambda name: name != things[name].__name__)
    main = {things[name]: name for name in reversed(by_rank)}
    return {name: main[thing] for name, thing in things.items()}


def call_table(calls):
    """A row a call; conversions and comparisons with the same arguments and types share one."""
    names, alike = main_names(calls), defaultdict(list)
    for name, function in calls:
        family = name.startswith(("vconv_", "vcmp"))
        key = (signature("", function), *described(function)[1:]) if family else name
        alike[key].append((name, function))
    yield "| Call | Does | Pipe | Types |\n|---|---|---|---|"
    for (name, function), *others in alike.values():
        if names[name] != name:
            yield f"| `{name}` | Same as `{names[name]}`. | | |"
            continue
        does, pipe, types = described(function)
        does += f" Likewise {quoted(dict(others))}." if others else ""
        yield f"| {signature(name, function)} | {does} | {pipe} | {types} |"
    yield ""


def size_table(functions):
    alike = defaultdict(list)
    for name, function in functions:
        alike[signature("", function)].append(name)
    yield "## Scratch sizes\n"
    yield "They give bytes. A `FactorSize` is a multiple of the source's size, and a constant.\n"
    yield "| Functions | Take |\n|---|---|"
    yield from (f"| {quoted(names)} | {form} |" for form, names in alike.items())
    yield ""


def class_section(name, kind, homes):
    """`homes` has the class under which each method has been described so far."""
    yield f"### {name}\n"
    yield f"{signature(name, kind)}: {described(kind)[0]}\n"
    # A method with no docstring is there only for the C++ class to call.
    methods = [
        (method, function)
        for method, function in inspect.getmembers(kind, inspect.isfunction)
        if (method[0].isupper() or method == "cast") and inspect.getdoc(function)
    ]
    by_home = defaultdict(list)
    for method, function in methods:
        by_home[homes.setdefault(function, name)].append((method, function))
    own = by_home.pop(name, None)
    yield from (f"As in `{home}`: {quoted(dict(shared))}.\n" for home, shared in by_home.items())
    yield from call_table(own) if own else ()


def struct_table(structs):
    names = main_names(structs)
    yield "## Structs\n\n| Constructor | Holds |\n|---|---|"
    for name, kind in structs:
        if names[name] != name:
            yield f"| `{name}` | Same as `{names[name]}`. |"
        elif getattr(getattr(kind, "__cpp__", None), "tiling", False):
            yield f"| `{name}(...)` | {described(kind)[0]} It has the vendor's fields. |"
        else:
            yield f"| {signature(name, kind)} | {described(kind)[0]} |"
    yield ""


def interface(members):
    classes = [(n, v) for n, v in members if isinstance(v, type) and "ascendsim" in v.__module__]
    enums = [(name, kind) for name, kind in classes if issubclass(kind, Enum)]
    structs = [(n, kind) for n, kind in classes if attrs.has(kind) and (n, kind) not in enums]
    others = [entry for entry in classes if entry not in enums + structs]
    functions = [(name, value) for name, value in members if inspect.isfunction(value)]
    sizes = [entry for entry in functions if SIZE_FUNCTION.fullmatch(entry[0])]

    yield "## Calls\n"
    yield from call_table([entry for entry in functions if entry not in sizes])
    yield from size_table(sizes) if sizes else ()
    yield from ["## Classes\n"] * bool(others)
    homes = {}
    for name, kind in others:
        yield from class_section(name, kind, homes)
    yield from struct_table(structs) if structs else ()
    yield "## Enums and constants\n"
    for name, kind in enums:
        values = ", ".join(f"{key} {member.value}" for key, member in kind.__members__.items())
        yield f"- `{name}`: {values}"
    listed = dict(classes + functions)
    if constants := [name for name, _ in members if name not in listed]:
        yield f"- {quoted(constants)}"


def members_by_page():
    """A name that the library extends is on two pages, each with its own overloads."""
    pages = {ASCENDC: [], LIBRARY: [], MATMUL: []}
    parts = [each for key, each in sys.modules.items() if key.startswith(ascendc._matmul.__name__)]
    of_matmul = {name for module in parts for name in getattr(module, "__all__", ())}
    for name in ascendc.__all__:
        value = getattr(ascendc, name)
        page = MATMUL if name in of_matmul else ASCENDC
        pages[LIBRARY if name in vars(ascendc._library) else page].append((name, value))
        if basic := getattr(value, "__extends__", None):
            pages[ASCENDC].append((name, basic))
    return pages | {INTRINSICS: [(name, getattr(cce, name)) for name in cce.__all__]}


def host():
    for name in [*ascendsim.__all__, "testing.assert_close"]:
        thing = attrgetter(name)(ascendsim)
        if inspect.isfunction(thing):
            yield f"### {name}\n\n{signature(name, thing)}\n"
            yield re.sub(r"(?m)^(\w+): ", r"- `\1`: ", inspect.getdoc(thing)) + "\n"
        else:
            own = [member for member in vars(thing) if not member.startswith("_")]
            own = CHIP_MEMBERS if thing is ascendsim.Chip else own
            members = f" Members: {quoted(sorted(own))}." if own else ""
            yield f"### {name}\n\n{described(thing)[0]}{members}\n"


def coverage():
    """For each family and class of the vendor's, its names by how they are offered."""
    sources = (path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.h"))
    headers = [set(re.findall(r"\w+", re.sub(r"//.*", "", source))) for source in sources]
    rows = [(family, names, ascendc, headers) for family, names in FAMILIES.items()]
    for name, methods in METHODS.items():
        own = [words for words in headers if name in words]
        rows.append((f"`{name}`", methods, getattr(ascendc, name, None), own))
    for title, names, in_python, in_cpp in rows:
        cells = {BOTH: [], CPP_ONLY: [], MISSING: []}
        for name in names.split():
            if name in dir(in_python):
                cells[BOTH].append(name)
            elif not reason_for(name) and (
                name in _capi.__all__ or any(name in words for words in in_cpp)
            ):
                cells[CPP_ONLY].append(name)
            else:
                cells[MISSING].append(name)
        yield title, cells


def vendor_calls():
    rows = list(coverage())
    counts = {how: sum(len(cells[how]) for _, cells in rows) for how in (BOTH, CPP_ONLY, MISSING)}
    yield "## The vendor's calls\n"
    yield (
        f"The vendor's manual gives these {sum(counts.values())} calls for Atlas A2, of which "
        f"{counts[BOTH] + counts[CPP_ONLY]} are offered. Many older names work too.\n"
        f"C++ also has {len(_capi.__all__)} calls of the C API (`asc_*`), which is all but those "
        "[below](#not-offered).\n"
    )
    yield f"| Family | {' | '.join(counts)} |\n|---|---|---|---|"
    for title, cells in rows:
        yield f"| {title} | {' | '.join(map(quoted, cells.values()))} |"
    yield "\n## Not offered\n\nUsing one of these gives an error that says why.\n"
    yield "| Why | Names |\n|---|---|"
    for reason, names in NOT_OFFERED.items():
        yield f"| {reason} | {quoted(names.split())} |"


def pages():
    """The text of each page, by its path."""
    lines = {DOCS / "api.md": [INTRODUCTION, "## Host\n", *host(), *vendor_calls()]}
    for (file, title, opening), members in members_by_page().items():
        head = f"# {title}\n\nPart of the [API](../api.md).\n\n{opening}\n"
        lines[DOCS / "api" / file] = [head, *interface(members)]
    return {path: "\n".join(each) + "\n" for path, each in lines.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
