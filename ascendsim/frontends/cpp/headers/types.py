"""C++ enums and structs, from Python's."""

import re
import typing
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import attrs

from ascendsim.prototypes.declarations import EnumDeclaration, StructDeclaration
from ascendsim.prototypes.notation import parse, split


class Name(NamedTuple):
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"::{self.namespace}::{self.name}" if self.namespace else f"::{self.name}"


Names: TypeAlias = Mapping[type, Name]


class _Field(NamedTuple):
    name: str
    type: str
    extent: str  # such as "[4]", for an array
    default: str

    @property
    def is_narrow(self) -> bool:
        return self.type in ("uint8_t", "uint16_t") and not self.extent


def enum(kind: type[IntEnum], name: str, declaration: EnumDeclaration) -> str:
    members = ", ".join(f"{key} = {member.value}" for key, member in kind.__members__.items())
    return f"enum {'class ' * declaration.scoped}{name} : {declaration.base} {{ {members} }};"


def enum_name(kind: type, name: Name) -> str:
    return f'template <> inline constexpr const char* enum_name<{name}> = "{kind.__name__}";'


def struct(kind: type, declaration: StructDeclaration, names: Names) -> str:
    fields = [_field(each, names) for each in attrs.fields(kind)]
    name, lines = kind.__name__, []
    for field in fields:
        member = f"{field.type} {field.name}{field.extent} = {field.default};"
        others = [alias for alias, of in declaration.aliases.items() if of == field.name]
        aliases = "".join(f" {field.type} {alias};" for alias in others)
        lines.append(f"union {{ {member}{aliases} }};" if aliases else member)
    if not declaration.aggregate:
        positional = sum(not each.kw_only for each in attrs.fields(kind))
        lines += _constructors(name, fields, positional, declaration)
    if declaration.tiling:
        lines += [f"ASCENDSIM_TILING_FIELD({field.name})" for field in fields if not field.extent]
        lines.append("ASCENDSIM_TILING_DATA")
    shown = " ".join(f'each("{field.name}", {field.name});' for field in fields)
    lines.append(f'static constexpr const char* python_name = "{name}";')
    lines.append(
        f"template <class Each> constexpr void visit([[maybe_unused]] Each each) {{ {shown} }}"
    )
    template = [
        f"{each.type} {each.name}" + (f" = {each.default}" if each.default else "")
        for each in parse(f"{declaration.template}()")[0].template
    ]
    head = f"template <{', '.join(template)}>\n" if template else ""
    return head + f"struct {name} {{\n    " + "\n    ".join(lines) + "\n};"


def _constructors(
    name: str, fields: Sequence[_Field], positional: int, declaration: StructDeclaration
) -> Iterator[str]:
    """Those declared, and one for each leading run of fields that is not as long as those."""
    by_name = {field.name: field for field in fields}
    forms = [[by_name[each] for each in split(form)] for form in declaration.constructors]
    lengths = {len(form) for form in forms} - {len(fields)}
    # With a single field, a number would convert to the struct and confuse overloads.
    sizes = range(min(2, len(fields)), len(fields) + 1) if declaration.partial else [positional]
    runs = [list(fields[:n]) for n in sizes if n not in lengths]
    yield f"constexpr {name}() = default;"
    for form in [*forms, *(run for run in runs if run and run not in forms)]:
        parameters = ", ".join(map(_parameter, form))
        ordered = [each for each in fields if each in form]
        copies = ", ".join(f"{each.name}{_copy(name, each)}" for each in ordered)
        yield f"constexpr {name}({parameters}) : {copies} {{}}"


def _parameter(field: _Field) -> str:
    return f"const {'int64_t' if field.is_narrow else field.type} {field.name}_{field.extent}"


def _copy(owner: str, field: _Field) -> str:
    if field.is_narrow:
        return f'(::ascendsim::narrowed<{field.type}>({field.name}_, "{owner}", "{field.name}"))'
    if not field.extent:
        return f"({field.name}_)"
    items = (f"{field.name}_[{i}]" for i in range(int(field.extent.strip("[]"))))
    return "{" + ", ".join(items) + "}"


def _field(field: "attrs.Attribute[Any]", names: Names) -> _Field:
    annotation: Any = field.type
    if typing.get_origin(annotation) is typing.Annotated:
        spelt = annotation.__metadata__[-1]
    elif annotation is bool:
        spelt = "bool"
    else:
        known = [
            names[each] for each in (annotation, *typing.get_args(annotation)) if each in names
        ]
        if not known:
            raise TypeError(f"the field `{field.name}` needs a C type; see ascendsim.prototypes.c")
        spelt = str(known[0])
    found = re.fullmatch(r"(.*?)(\[\d+\])?", spelt)
    assert found
    default = field.default
    if isinstance(default, typing.cast(type, attrs.Factory)):
        default = typing.cast(Any, default).factory()
    if default is attrs.NOTHING or default is None:
        value = "{}"
    elif found[2] or attrs.has(type(default)):
        value = literal(default, names)
    else:
        value = f"static_cast<{found[1]}>({literal(default, names)})"
    return _Field(field.name, found[1], found[2] or "", value)


def literal(value: Any, names: Names) -> str:
    if isinstance(value, IntEnum) and type(value) in names:
        return f"{names[type(value)]}::{value.name}"
    if isinstance(value, bool):
        return str(value).lower()
    if attrs.has(type(value)):
        value = attrs.astuple(value, recurse=False)
    if isinstance(value, tuple | list):
        return "{" + ", ".join(literal(each, names) for each in value) + "}"
    return repr(value) if isinstance(value, float) else str(int(value))


def constant(name: str, value: Any, names: Names) -> str:
    return f"inline constexpr {names[type(value)]} {name} = {literal(value, names)};"
