"""LLVM's textual form, read just far enough to prune and instrument it."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from attrs import define

from ascendsim.frontends.cpp.debug_info import DebugInfo, decoded

SYMBOL = r'@(?:[\w.$-]+|"[^"]*")'
_REFERENCE = re.compile(rf'"[^"]*"|({SYMBOL})')
_ITEM = re.compile(
    rf"(?m)^(?:define [^@\n]*({SYMBOL})(?s:.*?)\n}}|declare [^@\n]*({SYMBOL}).*|({SYMBOL}) = .*)$"
)


@define(eq=False, slots=False)
class Symbol:
    """A function or a variable, with its text."""

    unit: "Unit"
    name: str
    text: str

    @property
    def is_function(self) -> bool:
        return self.text.startswith("define ")

    @property
    def is_declaration(self) -> bool:
        return self.text.startswith(("declare ", f"{self.name} = external "))

    @cached_property
    def references(self) -> set[str]:
        return set(filter(None, _REFERENCE.findall(self.text))) - {self.name}


class Unit:
    """One translation unit."""

    def __init__(self, text: str) -> None:
        code, _, metadata = text.partition("\n!llvm.dbg.cu = ")
        self.debug_info = DebugInfo(metadata)
        self.symbols = {}
        for match in _ITEM.finditer(code):
            name = match[1] or match[2] or match[3]
            self.symbols[name] = Symbol(self, name, match[0])
        self.preamble = "\n".join(re.findall(r"(?m)^(?:target |%|\$|attributes ).*", code))

    def string(self, name: str) -> str:
        """The text of a string constant."""
        found = re.search(r'c"([^"]*)\\00"', self.symbols[name].text)
        return decoded(found[1]) if found else ""


class Linkage:
    """What refers to what, among several units."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self._units = units
        self._definitions = {
            name: symbol
            for unit in units
            for name, symbol in unit.symbols.items()
            if not symbol.is_declaration
            and not re.search("internal |private ", symbol.text[:400].partition("(")[0])
        }

    def reached(self, roots: Iterable[Symbol]) -> set[Symbol]:
        found, pending = set(), list(roots)
        while pending:
            if (symbol := pending.pop()) not in found:
                found.add(symbol)
                own = symbol.unit.symbols
                pending += [own[name] for name in symbol.references if name in own]
                if symbol.is_declaration and symbol.name in self._definitions:
                    pending.append(self._definitions[symbol.name])
        return found

    def initialisers(self, needed: set[Symbol]) -> list[Symbol]:
        """The functions that construct those of `needed` that are global variables."""
        variables = {
            (each.unit, each.name)
            for each in needed
            if re.match(rf"{SYMBOL} = (?!external)[\w ()]*\bglobal ", each.text)
        }
        return [
            symbol
            for unit in self._units
            for name, symbol in unit.symbols.items()
            if name.startswith("@__cxx_global_var_init")
            and any((unit, each) in variables for each in symbol.references)
        ]
