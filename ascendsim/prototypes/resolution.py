"""Overload resolution for Python callers, by the same prototypes that C++ gets."""

import functools
import inspect
import re
from collections.abc import Callable, Hashable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

import attrs
import numpy as np

from ascendsim.memory.dtypes import type_name
from ascendsim.prototypes.declarations import DECLARED_TYPES, Declaration, declarations_of
from ascendsim.prototypes.notation import Parameter, Prototype

R = TypeVar("R")

_INTEGER = re.compile(r"u?int\d*(_t)?|size_t|bool")
_SEQUENCES = (tuple, list, np.ndarray)
_NUMPY_INTEGERS = (np.integer, np.bool_)
_LISTS = ("Shape", "TensorShape", "vector", "array")
_EXACT, _OTHER_ELEMENTS = 0, 1


class _Binding(NamedTuple):
    names: list[str]  # of the positional arguments
    conversions: list[tuple[str, Callable[[Any], Any]]]
    dropped: list[str]


def overloads(
    *texts: str,
    extends: Callable[..., Any] | None = None,
    host: bool = False,
    namespace: str | None = None,
) -> Callable[[Callable[..., R]], Callable[..., R]]:
    """Like `cpp`, and Python's calls are resolved against the same overloads.

    The function is called by keyword, with enums and structs in place of integers and tuples. A
    call that fits no overload goes to `extends`, whose own overloads C++ gets as well.
    """

    def declare(function: Callable[..., R]) -> Callable[..., R]:
        declaration = Declaration(texts, host, namespace, ("__wrapped__",))
        bindings: dict[Hashable, _Binding | None] = {}

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            key = (*map(_kind, args), *kwargs, *map(_kind, kwargs.values()))
            if key not in bindings:
                if any(isinstance(each, _NUMPY_INTEGERS) for each in (*args, *kwargs.values())):
                    return call(*map(_plain, args), **{k: _plain(v) for k, v in kwargs.items()})
                bindings[key] = _Resolver(function, declaration).best(args, kwargs)
            if (binding := bindings[key]) is None:
                if extends is None:
                    raise TypeError(_no_overload(function.__name__, texts, args, kwargs))
                return extends(*args, **kwargs)
            kwargs.update(zip(binding.names, args, strict=True))
            for name, convert in binding.conversions:
                kwargs[name] = convert(kwargs[name])
            for name in binding.dropped:
                del kwargs[name]
            return function(**kwargs)

        inherited = [
            attrs.evolve(each, route=("__extends__", *each.route))
            for each in declarations_of(extends)
        ]
        vars(call).update(__cpp__=(*inherited, declaration), __extends__=extends)
        return call

    return declare


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, _NUMPY_INTEGERS) else value


def _kind(value: Any) -> tuple[object, object]:
    """All that resolution asks of an argument."""
    return type(value), None if isinstance(value, type) else getattr(value, "dtype", None)


def _no_overload(name: str, texts: Sequence[str], args: Sequence[Any], kwargs: Any) -> str:
    given = [type(each).__name__ for each in args]
    given += [f"{key}={type(each).__name__}" for key, each in kwargs.items()]
    offered = "".join(f"\n  {name}{' '.join(text.partition('=>')[0].split())}" for text in texts)
    return f"no overload of {name} takes ({', '.join(given)}); it has{offered}"


class _Resolver:
    def __init__(self, function: Callable[..., Any], declaration: Declaration) -> None:
        self._prototypes = declaration.prototypes
        self._taken = inspect.signature(function).parameters
        self._types = DECLARED_TYPES | inspect.unwrap(function).__globals__
        declared = {p.name for each in self._prototypes for p in each.template + each.parameters}
        self._python_only = self._taken.keys() - declared

    def best(self, args: Sequence[Any], kwargs: dict[str, Any]) -> _Binding | None:
        fits = [fit for each in self._prototypes if (fit := self._fit(each, args, kwargs))]
        return min(fits, key=lambda fit: fit[0])[1] if fits else None

    def _fit(
        self, prototype: Prototype, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> tuple[int, _Binding] | None:
        """How well an overload fits, the less the better, and how it takes the arguments."""
        explicit = [
            each
            for each in prototype.template
            if each.name in self._taken and each.default is None and not prototype.is_deduced(each)
        ]
        inputs = [p for p in prototype.parameters if not p.is_output or p.name in self._taken]
        leading = [p for p in explicit if p.name not in kwargs and not _INTEGER.fullmatch(p.type)]
        names = ["self"] * ("self" in self._taken) + [p.name for p in leading + inputs]
        values = dict(zip(names, args, strict=False))
        by_name = {each.name: each for each in (*prototype.template, *inputs)}
        if len(args) > len(names) or values.keys() & kwargs.keys():
            return None
        values |= kwargs
        required = {each.name for each in explicit + inputs if each.default is None}
        if required - values.keys() or values.keys() - by_name.keys() - self._python_only:
            return None
        given = [(by_name[name], value) for name, value in values.items() if name in by_name]
        costs = [self._cost(*pair) for pair in given]
        if None in costs:
            return None
        conversions = [(p.name, how) for p, value in given if (how := self._conversion(p, value))]
        dropped = [name for name in values if name not in self._taken]
        return sum(filter(None, costs)), _Binding(names[: len(args)], conversions, dropped)

    def _cost(self, parameter: Parameter, value: Any) -> int | None:
        """None if `value` cannot stand for `parameter`."""
        classes = {kind.__name__ for kind in type(value).__mro__}
        is_list = isinstance(value, _SEQUENCES) and "Pointer" not in classes
        base, kind = parameter.base_type, self._types.get(parameter.base_type)
        if base in ("LocalTensor", "GlobalTensor") and not parameter.extent:
            if base not in classes:
                return None
            element = re.search(r"<(\w+_t|half|float)>", parameter.type)
            is_other = element and not type_name(value.dtype).startswith(element[1])
            return _OTHER_ELEMENTS if is_other else _EXACT
        if parameter.is_type or base == "auto":
            fits = not classes & {"Tensor"} or not parameter.is_type
        elif parameter.extent or base in _LISTS:
            fits = is_list
        elif parameter.type.endswith("*") or base == "GM_ADDR":
            fits = not is_list and "Tensor" not in classes
        elif _INTEGER.fullmatch(base) or _is_enum(kind):
            fits = hasattr(value, "__index__") and not is_list
        elif isinstance(kind, type):
            fits = isinstance(value, kind) or (is_list and attrs.has(kind))
        else:
            fits = not is_list and "Tensor" not in classes and not attrs.has(type(value))
            fits |= "Placeholder" in classes or (base[0].isupper() and base in classes)
        return _EXACT if fits else None

    def _conversion(self, parameter: Parameter, value: Any) -> Callable[[Any], Any] | None:
        kind = self._types.get(parameter.base_type)
        if not isinstance(kind, type) or isinstance(value, kind) or parameter.extent:
            return None
        if _is_enum(kind):
            return kind
        return (lambda fields: kind(*fields)) if attrs.has(kind) else None


def _is_enum(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, IntEnum)
