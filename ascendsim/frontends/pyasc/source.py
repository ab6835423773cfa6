"""What is read from a jit function's source: how to run it, and what it can reach."""

import ast
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any

from ascendsim.frontends.pyasc.scalars import ConstExpr
from ascendsim.frontends.pyasc.state import run_time_range


class _WithAsLoop(ast.NodeTransformer):
    """pyasc's only `with` is `with matmul.iterate() as count`, whose body runs for each tile."""

    def visit_With(self, node: ast.With) -> ast.AST:
        self.generic_visit(node)
        target = node.items[0].optional_vars or ast.Name("_", ast.Store())
        loop = ast.For(target, node.items[0].context_expr, node.body, [], None)
        return ast.fix_missing_locations(ast.copy_location(loop, node))


class Source:
    def __init__(self, function: Callable[..., Any]) -> None:
        if not isinstance(function, FunctionType):
            raise TypeError(f"asc.jit takes a function, got {function!r}")
        self.function = function
        self.signature = inspect.signature(function)
        self.constants = {
            name for name, kind in function.__annotations__.items() if "ConstExpr" in str(kind)
        }

    @cached_property
    def tree(self) -> ast.FunctionDef:
        lines, first = inspect.getsourcelines(self.function)
        opening = ["if True:\n"] if lines[0][0].isspace() else []
        module = _WithAsLoop().visit(ast.parse("".join(opening + lines)))
        ast.increment_lineno(module, first - 1 - len(opening))
        return next(each for each in ast.walk(module) if isinstance(each, ast.FunctionDef))

    @cached_property
    def _code(self) -> CodeType:
        file = self.function.__code__.co_filename
        module = compile(ast.Module([self.tree], []), file, "exec", dont_inherit=True)
        codes = (each for each in module.co_consts if isinstance(each, CodeType))
        return next(each for each in codes if each.co_name == self.tree.name)

    def scope(self) -> dict[str, Any]:
        """The names around the function as they are now, which is when pyasc would compile it."""
        cells = zip(
            self.function.__code__.co_freevars, self.function.__closure__ or (), strict=True
        )
        outer = self.function.__globals__ | {name: cell.cell_contents for name, cell in cells}
        return {"range": run_time_range} | {name: ConstExpr.unwrap(outer[name]) for name in outer}

    def body(self) -> Callable[..., Any]:
        body = FunctionType(self._code, self.scope(), None, self.function.__defaults__)
        body.__kwdefaults__ = self.function.__kwdefaults__
        return body


_UNKNOWN = object()


def reachable(source: Source, constants: Mapping[str, Any]) -> list[Any]:
    """All that a kernel may call, but for the branches that its `constants` rule out."""
    return list(_Walk(source, constants, ()).calls(source.tree.body))


class _Walk:
    def __init__(
        self, source: Source, constants: Mapping[str, Any], callers: tuple[Source, ...]
    ) -> None:
        self._chain = (*callers, source)
        hidden = source.signature.parameters.keys()
        self._known = {k: v for k, v in source.scope().items() if k not in hidden}
        self._known |= {**constants, "__builtins__": {}}

    def _value(self, node: ast.expr) -> Any:
        """What a call-free expression is at compile time, if it is known by then."""
        if not any(isinstance(each, ast.Call) for each in ast.walk(node)):
            with suppress(Exception):
                return eval(compile(ast.Expression(node), "", "eval"), self._known)
        return _UNKNOWN

    def calls(self, nodes: list[Any], surely: bool = True) -> Iterator[Any]:
        """`surely` is False where the nodes may be skipped or repeated at run time."""
        for node in nodes:
            if isinstance(node, ast.If) and (test := self._value(node.test)) is not _UNKNOWN:
                yield from self.calls(node.body if test else node.orelse, surely)
                continue
            if isinstance(node, ast.For | ast.While):
                self._forget(node)
            value = self._value(node.value) if isinstance(node, ast.Assign) else _UNKNOWN
            branches = isinstance(node, ast.If | ast.For | ast.While)
            yield from self.calls(list(ast.iter_child_nodes(node)), surely and not branches)
            if isinstance(node, ast.Call):
                yield from self._called(node)
            elif isinstance(node, ast.stmt):
                self._forget(node)
            match node:
                case ast.Assign(targets=[ast.Name(name)]) if surely and value is not _UNKNOWN:
                    self._known[name] = value

    def _forget(self, statement: ast.stmt) -> None:
        for each in ast.walk(statement):
            if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store):
                self._known.pop(each.id, None)

    def _called(self, call: ast.Call) -> Iterator[Any]:
        yield (callee := self._value(call.func))
        source = getattr(callee, "_source", None)
        if isinstance(source, Source) and source not in self._chain:
            given = dict(zip(source.signature.parameters, call.args, strict=False))
            given |= {each.arg: each.value for each in call.keywords if each.arg}
            values = {name: self._value(given[name]) for name in source.constants & given.keys()}
            known = {name: value for name, value in values.items() if value is not _UNKNOWN}
            yield from _Walk(source, known, self._chain).calls(source.tree.body)
