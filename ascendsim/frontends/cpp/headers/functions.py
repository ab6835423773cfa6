"""C++ functions that forward to Python, from their prototypes."""

import inspect
import re
from collections.abc import Iterator
from functools import reduce
from typing import Any

from ascendsim.prototypes.declarations import Declaration, declarations_of
from ascendsim.prototypes.notation import Parameter, Prototype

_MEMORIES = {
    "__gm__": "GM",
    "__ubuf__": "UB",
    "__cbuf__": "L1",
    "__ca__": "L0A",
    "__cb__": "L0B",
    "__cc__": "L0C",
    "__biasbuf__": "BT",
    "__fbuf__": "FB",
}
_NARROW = ("uint8_t", "uint16_t")
_CONSTANT = re.compile(r"true|false|-?\d+")
_SYNCS_CORES = re.compile(r"SyncAll|CrossCore|ffts_cross|wait_flag_dev|sync_(inter|block|subblock)")


def definitions(
    target: str, name: str, function: Any, owner: str | None = None
) -> Iterator[tuple[Declaration, str]]:
    """Each overload of `function`, which Python finds at `target`; a method of `owner` if given."""
    seen = set()
    for declaration in declarations_of(function):
        path = ".".join([target, *declaration.route])
        served_by = reduce(getattr, declaration.route, function)
        for prototype in declaration.prototypes:
            overload = _Overload(path, name, prototype, served_by, owner)
            # Widening can make two overloads one.
            if (key := overload.key()) not in seen:
                seen.add(key)
                yield declaration, overload.text()


class _Overload:
    def __init__(
        self, target: str, name: str, prototype: Prototype, function: Any, owner: str | None
    ) -> None:
        self._target, self._prototype, self._function = target, prototype, function
        self._taken = inspect.signature(function).parameters
        self._is_constructor = name == "__init__"
        self._name = owner if self._is_constructor else name
        self._owner = owner
        self._template = [_declared(each.type, each) for each in prototype.template]
        self._parameters = [self._parameter(each) for each in prototype.parameters]

    def key(self) -> tuple[object, ...]:
        kinds = [each.type for each in self._prototype.template]
        return *kinds, *(re.sub(r"\w+(\[.*)?( = .*)?$", r"\1", each) for each in self._parameters)

    def text(self) -> str:
        result = self._prototype.result
        before, after = [], []
        operands = self._operands()
        keywords = " ".join(keyword or "-" for keyword, _ in operands)
        values = [value for _, value in operands]
        target = self._target
        if self._is_constructor:
            target, result = target.partition(".__init__")[0], ""
            values.append("returned(*this)")
        elif _CONSTANT.fullmatch(result):
            after, result = [f"return {result};"], "bool" if result.isalpha() else "int32_t"
        elif result != "void":
            before, after = (
                [f"{_plain(result.removeprefix('const '))} result{{}};"],
                ["return result;"],
            )
            values.append("returned(result)")
        passed = {name for value in values for name in re.findall(r"\w+", value)}
        outputs = [p.name for p in self._prototype.parameters if p.is_output and not p.is_dropped]
        values += [f"returned({name})" for name in outputs if name not in passed]
        call = ", ".join([f'"{target}"', f'"{keywords}"', *values])
        body = " ".join([*self._marks(), *before, f"ASCENDSIM_FORWARD({call});", *after])
        if result.startswith("const "):  # it never changes on a core, so it is asked for once
            result = result.removeprefix("const ")
            body = f"static const {result} known = [] {{ {body} }}(); return known;"
        is_method = self._owner is not None and not self._is_constructor
        static = "static " * (is_method and "self" not in self._taken)
        const = " const" * (is_method and not static)
        # As a template, a function costs the compiler almost nothing until it is called.
        template = ", ".join(self._template or ["int = 0"])
        signature = f"{_plain(result)} {self._name}({', '.join(self._parameters)})"
        return f"template <{template}>\n{static}{signature}{const} {{ {body} }}"

    def _parameter(self, parameter: Parameter) -> str:
        kind = _plain(parameter.type)
        if "auto" in re.findall(r"\w+", kind):
            self._template.append(f"typename {(deduced := f'TypeOf_{parameter.name}')}")
            kind = re.sub(r"\bauto\b", deduced, kind)
        if kind.endswith("*") and not parameter.extent and not parameter.is_output:
            kind = (
                f"const {'ASCENDSIM_ANYWHERE ' * ('char' not in kind)}{kind.removeprefix('const ')}"
            )
        elif parameter.extent and not parameter.is_output:
            kind = f"{kind.removeprefix('const ')} const"
        elif kind in _NARROW and not parameter.is_output:
            kind = "int64_t"
        elif _is_large(parameter) and not parameter.is_reference:
            kind = f"const {kind}&"
        return "[[maybe_unused]] " * parameter.is_dropped + _declared(kind, parameter)

    def _operands(self) -> list[tuple[str | None, str]]:
        """Python's arguments, each with its keyword if it cannot go by position."""
        prototype = self._prototype
        by_name = {each.name: each for each in (*prototype.template, *prototype.parameters)}
        own: list[tuple[str | None, str]] = []
        if self._owner and "self" in self._taken and not self._is_constructor:
            own.append((None, "*this"))
        if prototype.arguments is not None:
            return own + [
                (keyword, _sent(by_name[value]) if value in by_name else value)
                for keyword, value in prototype.arguments
            ]
        given = {}
        takes_any = any(each.kind is each.VAR_KEYWORD for each in self._taken.values())
        for name, parameter in by_name.items():
            if name in self._taken:
                given[name] = _sent(parameter)
            elif not (parameter.is_dropped or parameter.is_type or parameter.is_output):
                if not takes_any:
                    raise TypeError(f"{self._target} lacks its prototype's parameter `{name}`")
                given[name] = _sent(parameter)
        for name, taken in self._taken.items():
            if name != "self":
                if name not in given or taken.kind is taken.KEYWORD_ONLY:
                    break
                own.append((None, given.pop(name)))
        return [*own, *given.items()]

    def _marks(self) -> list[str]:
        """What the call tells of the cores that its kernel needs."""
        types = " ".join(each.type for each in self._prototype.parameters)
        needs = {getattr(self._function, "core_kind", None)}
        needs.add("aiv" if "__ubuf__" in types else None)
        needs.add("aic" if re.search(r"__c(buf|[abc])__", types) else None)
        needs.add("sync" if _SYNCS_CORES.search(self._target) else None)
        return [f"::ascendsim::ascendsim_uses_{need}();" for need in sorted(filter(None, needs))]


def _plain(kind: str) -> str:
    """A type without the qualifier of its memory."""
    return re.sub("|".join(_MEMORIES), "", kind.replace("GM_ADDR", "uint8_t*")).strip()


def _is_large(parameter: Parameter) -> bool:
    """Whether it is better passed by reference. A scalar must be read at the caller's line."""
    return parameter.base_type != "PrimT" and ("<" in parameter.type or "::" in parameter.type)


def _declared(kind: str, parameter: Parameter) -> str:
    default = f" = {parameter.default}" if parameter.default else ""
    if parameter.extent:
        return f"{kind} {parameter.name}[]{default}"
    return f"{kind}{'&' * parameter.is_reference} {parameter.name}{default}"


def _sent(parameter: Parameter) -> str:
    """The expression that forwards a parameter."""
    name = parameter.name
    if parameter.is_type:
        return f"dtype<{name}>"
    if parameter.is_output and parameter.extent:
        return f"updated(*reinterpret_cast<{parameter.type} (*)[{parameter.extent}]>({name}))"
    if parameter.is_output:
        return f"updated({name})"
    memory = next((space for mark, space in _MEMORIES.items() if mark in parameter.type), None)
    if parameter.extent:
        if memory:
            return f'::ascendsim::pointers("{memory}", {name}, {parameter.extent})'
        return f"list({name}, {parameter.extent})"
    if memory or parameter.type == "GM_ADDR":
        return f'::ascendsim::pointer("{memory or "GM"}", {name})'
    if parameter.type in _NARROW:
        return f"::ascendsim::widened<{parameter.type}>({name})"
    return name
