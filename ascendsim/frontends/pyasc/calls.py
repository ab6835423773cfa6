"""Passes a pyasc call on to ours: its arguments one way, and its result the other."""

import inspect
from ast import literal_eval
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from operator import attrgetter
from typing import Any, ClassVar, NoReturn, Self

import attrs

from ascendsim import ascendc
from ascendsim.cce._internal import NOT_OFFERED
from ascendsim.diagnostics.wording import nearest
from ascendsim.frontends.pyasc import names
from ascendsim.frontends.pyasc.scalars import INT32, INT64, DataType, PlainValue, at_run_time
from ascendsim.frontends.pyasc.state import RUNNING

# A bool that ends a call of several forms is the first of these that the call has.
_SWITCHES = ("calIndex", "isAIVOnly", "isExhaustedSuspension", "isSetMask")
_PROXIES: dict[type, type["Proxy"]] = {}


def native(value: Any) -> Any:
    """An argument as `ascendc` takes it."""
    if type(value) in (list, tuple):
        return [native(each) for each in value]
    return getattr(value, "_native", value)


def lifted(value: Any, integer: DataType = INT32) -> Any:
    """A result as pyasc gives it."""
    if proxy := _PROXIES.get(type(value)):
        return proxy.over(value)
    if value is None or RUNNING.get() is None:
        return value
    if type(value) is tuple:
        return tuple(lifted(each, integer) for each in value)
    return PlainValue(value, integer) if type(value) is int else at_run_time(value)


class Call:
    """One of our functions, or classes, under pyasc's name and keywords.

    Arguments keep their places unless `order` lists pyasc's parameters, which are then passed by
    keyword: `name=default` where its default is not ours, and `-name` for one that we do not need.
    """

    def __init__(
        self, name: str, target: Callable[..., Any], order: str = "", wide: bool = False
    ) -> None:
        self.__name__, self.target = name, target
        self._integer = INT64 if wide else INT32
        listed = [each.partition("=") for each in order.split()]
        self._order = [each.lstrip("-") for each, _, _ in listed]
        self._defaults = {each: _default(text) for each, _, text in listed if text}
        self._keywords = {each[1:]: "" for each, _, _ in listed if each[0] == "-"}

    def __repr__(self) -> str:
        return f"<asc.{self.__name__}>"

    @cached_property
    def _parameters(self) -> dict[str, Any]:
        """The kind of each of the target's parameters."""
        found = {
            each.name: each.kind for each in inspect.signature(self.target).parameters.values()
        }
        if isinstance(self.target, type) and attrs.has(self.target):
            fields = attrs.fields_dict(self.target)
            found = dict.fromkeys(fields, inspect.Parameter.KEYWORD_ONLY) | found
        return found

    @cached_property
    def _switch(self) -> str | None:
        return next((each for each in _SWITCHES if each in self._parameters), None)

    @cached_property
    def _keyword_only(self) -> tuple[int, list[str]]:
        """How many arguments the target takes by position, and the parameters that follow."""
        kinds = list(self._parameters.values())
        if inspect.Parameter.VAR_POSITIONAL in kinds:
            return 0, []
        places = kinds.count(inspect.Parameter.POSITIONAL_OR_KEYWORD)
        return places, list(self._parameters)[places:]

    def keyword(self, given: str) -> str:
        """Our name for one of pyasc's keywords; "" if we do not need it."""
        if given not in self._keywords:
            ours = names.parameter(given, self._parameters)
            if ours is None:
                known = self._order or map(names.snake_case, self._parameters)
                raise TypeError(
                    f"{self.__name__} takes no `{given}`; {nearest(given, list(known))}"
                )
            self._keywords[given] = ours
        return self._keywords[given]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        state = RUNNING.get()
        if state is None or state.sync is None:
            return self.apply(self.target, args, kwargs)
        with state.sync.around(self.__name__, args, kwargs):
            return self.apply(self.target, args, kwargs)

    def apply(self, target: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        if self._order:
            args, kwargs = (), self._by_keyword(args, kwargs)
        keywords = {
            ours: native(value)
            for given, value in kwargs.items()
            if value is not None and (ours := self.keyword(given))
        }
        values = [native(each) for each in args]
        if values and type(values[-1]) is bool and self._switch:
            keywords[self._switch] = values.pop()
        places, further = self._keyword_only
        if places < len(values) <= places + len(further):
            keywords.update(zip(further, values[places:], strict=False))
            del values[places:]
        return lifted(target(*values, **keywords), self._integer)

    def _by_keyword(self, args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
        placed = dict(zip(self._order, args, strict=False))
        if len(args) > len(self._order) or placed.keys() & kwargs.keys():
            raise TypeError(f"{self.__name__} takes ({', '.join(self._order)}), each once")
        return self._defaults | placed | kwargs


def _default(text: str) -> Any:
    return attrgetter(text)(ascendc) if "." in text else literal_eval(text)


class NotOffered:
    """A name of pyasc's that has no counterpart. A script may mention it, but not use it."""

    def __init__(self, name: str, reason: str = "") -> None:
        self._name, self._reason = name, reason

    def __call__(self, *_: Any, **__: Any) -> NoReturn:
        name = self._name.rpartition(".")[2]
        known = (why for why, ours in NOT_OFFERED.items() if names.counterpart(name, ours.split()))
        reason = self._reason or next(known, "it is not modelled")
        raise NotImplementedError(f"`{self._name}` is a pyasc name that is not offered: {reason}")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self()


class Proxy:
    """One of our objects, with its methods under pyasc's names."""

    __slots__ = ("_native",)
    _native: Any
    _orders: ClassVar[dict[str, str]] = {}  # as `Call` takes them, by method
    _doubtful: ClassVar[str] = ""  # pyasc's methods that ours may lack

    def __init_subclass__(cls, stands_for: type | None = None) -> None:
        if stands_for is not None:
            _PROXIES[stands_for] = cls

    @classmethod
    def over(cls, value: Any) -> Self:
        proxy = object.__new__(cls)
        proxy._native = value
        return proxy

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *args, **kwargs: self._call(name, *args, **kwargs)

    def _call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        kinds: tuple[Any, Any] = type(self), type(self._native)
        return _method(*kinds, name)(self._native, *args, **kwargs)

    def __repr__(self) -> str:
        return repr(self._native)


@cache
def _method(proxy: type[Proxy], kind: type, name: str) -> Callable[..., Any]:
    """What `name` is on a `proxy` over a `kind`. It takes the object first."""
    ours = names.counterpart(name, dir(kind))
    if ours is not None and callable(getattr(kind, ours)):
        order = proxy._orders.get(name)
        return Call(name, getattr(kind, ours), f"self {order}" if order else "")
    if name in proxy._doubtful.split():
        return NotOffered(f"{proxy.__name__}.{name}")
    known = {names.snake_case(each) for each in (*dir(kind), *dir(proxy)) if each[0] != "_"}
    raise AttributeError(f"{proxy.__name__} has no method `{name}`; {nearest(name, known)}")
