"""Tells from the source whether a load is repeated until its value lets the kernel go on.

A poll that succeeds at its first try does just what a lucky read does, so no run can tell the two
apart. The source can: a poll sits in a `while` loop whose exit depends on the loaded value, and
neither its address nor the loop's condition moves on from one turn to the next.
"""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ascendsim.diagnostics import Location
from ascendsim.diagnostics.sources import lines_of


class _Statement(NamedTuple):
    lines: range
    uses: frozenset[str]
    assigns: frozenset[str] = frozenset()
    calls: frozenset[str] = frozenset()
    tests: bool = False  # it is an `if`
    leaves: bool = False  # by `break` or `return`


class Loop(NamedTuple):
    file: str
    body: tuple[_Statement, ...]
    condition: _Statement

    @property
    def calls(self) -> frozenset[str]:
        return frozenset().union(*(each.calls for each in (*self.body, self.condition)))

    def makes(self, call: Location) -> bool:
        return bool(self._making(call))

    def repeats(self, call: Location) -> bool:
        """Whether each turn makes this call with the same operands."""
        carried = self._carried()
        inputs = frozenset().union(*(each.uses for each in self._making(call)))
        for statement in reversed(self.body):
            if statement.assigns & inputs:
                inputs |= statement.uses
        return self.makes(call) and not carried & (inputs | self.condition.uses)

    def ends_by(self, load: Location) -> bool:
        """Whether the loaded value decides when the loop ends. An `if` governs up to the next."""
        loads, derived, governed = self._making(load), set[str](), False
        for statement in self.body:
            depends = statement in loads or bool(statement.uses & derived)
            governed = depends if statement.tests else governed
            if governed and statement.leaves:
                return True
            if depends or governed:
                derived |= statement.assigns
        return self.condition in loads or bool(self.condition.uses & derived)

    def _making(self, call: Location) -> list[_Statement]:
        lines = [each.line for each in (call, *call.callers()) if each.file == self.file]
        statements = (*self.body, self.condition)
        return [each for each in statements if any(line in each.lines for line in lines)]

    def _carried(self) -> set[str]:
        """The variables whose value one turn takes from the turn before."""
        assigned, early = set[str](), set[str]()
        for statement in (*self.body, self.condition):
            early |= statement.uses - assigned
            assigned |= statement.assigns
        return early & assigned


def retry_loop(load: Location) -> Loop | None:
    """The loop that waits on this load, in its own function or in one of its callers."""
    for file in dict.fromkeys(each.file for each in (load, *load.callers())):
        for loop in _loops_in(file, "\n".join(line.rstrip("\n") for line in lines_of(file))):
            if loop.ends_by(load) and loop.repeats(load):
                return loop
    return None


@lru_cache(256)
def _loops_in(file: str, text: str) -> list[Loop]:
    if not re.search(r"while|;\s*;", text):
        return []
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return list(_cpp_loops(file, text))
    loops = (node for node in ast.walk(tree) if isinstance(node, ast.While))
    return [Loop(file, tuple(_python_body(each.body)), _python(each.test)) for each in loops]


# Python


def _python_body(body: list[ast.stmt]) -> Iterator[_Statement]:
    for node in body:
        if isinstance(node, ast.If | ast.While):
            yield _python(node.test)._replace(tests=True)
        elif isinstance(node, ast.For):
            yield _python(node.iter)._replace(assigns=_python(node.target).assigns)
        elif not hasattr(node, "body"):
            yield _python(node)
        yield from _python_body(getattr(node, "body", []) + getattr(node, "orelse", []))


def _python(node: ast.stmt | ast.expr) -> _Statement:
    def name(each: ast.AST) -> str:
        return str(getattr(each, "id", None) or getattr(each, "attr", ""))

    nodes = list(ast.walk(node))
    names = [each for each in nodes if isinstance(each, ast.Name | ast.Attribute)]
    assigns = frozenset(name(each) for each in names if isinstance(each.ctx, ast.Store))
    uses = frozenset(name(each) for each in names if isinstance(each.ctx, ast.Load))
    own = (each.target for each in nodes if isinstance(each, ast.comprehension))
    bound = frozenset().union(*(_python(each).assigns for each in own))
    return _Statement(
        range(node.lineno, (node.end_lineno or node.lineno) + 1),
        (uses | assigns if isinstance(node, ast.AugAssign) else uses) - bound,
        assigns - bound,
        frozenset(name(each.func) for each in nodes if isinstance(each, ast.Call)),
        leaves=isinstance(node, ast.Break | ast.Return),
    )


# C++

_NOT_CODE = re.compile(r'//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'')
_LOOP = re.compile(r"\bdo\s*(?=\{)|\bwhile\s*(?=\()|\bfor\s*(?=\([^;]*;\s*(?:true\s*)?;)")
_ASSIGNED = re.compile(r"(\w+)\s*=(?!=)")
_UPDATED = re.compile(r"(\w+)\s*(?:(?:[-+*/%&|^]|<<|>>)=|\+\+|--)|(?:\+\+|--)\s*(\w+)")


def _cpp_loops(file: str, text: str) -> Iterator[Loop]:
    code = _NOT_CODE.sub(lambda found: re.sub(r".", " ", found[0]), text)
    for found in _LOOP.finditer(code):
        first = (found.end(), _end_of(code, found.end()))
        second = (first[1], _end_of(code, first[1]))
        body, condition = (first, second) if found[0].startswith("do") else (second, first)
        pieces = re.compile(r"[^;{}\s][^;{}]*").finditer(code, *body)
        statements = tuple(_cpp(code, *piece.span()) for piece in pieces)
        yield Loop(file, statements, _cpp(code, *condition))


def _end_of(code: str, start: int) -> int:
    """Where the brackets that open at `start` close, or else where the statement there ends."""
    depth, closer = 0, ")" if code.startswith("(", start) else "}"
    for found in re.compile(r"[(){};]").finditer(code, start):
        depth += (found[0] in "({") - (found[0] in ")}")
        if depth <= 0 and found[0] in (closer, ";"):
            return found.end()
    return len(code)


def _cpp(code: str, start: int, stop: int) -> _Statement:
    text = code[start:stop].strip()
    first = code.count("\n", 0, code.index(text, start)) + 1
    updated = {before or after for before, after in _UPDATED.findall(text)}
    names = frozenset(re.findall(r"\w+", _ASSIGNED.sub("", text)))
    return _Statement(
        range(first, first + text.count("\n") + 1),
        names,
        frozenset(_ASSIGNED.findall(text)) | updated,
        frozenset(re.findall(r"\b(?!if\b|while\b|for\b)(\w+)\s*(?:<[^()]*>\s*)?\(", text)),
        tests="if" in names,
        leaves=bool(names & {"break", "return", "goto"}),
    )
