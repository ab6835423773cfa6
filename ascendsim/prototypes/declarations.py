"""Decorators that say how C++ declares a function, a struct or an enum."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from attrs import frozen

from ascendsim.prototypes.notation import Prototype, parse

T = TypeVar("T")


@frozen
class Declaration:
    """Overloads that one Python function serves."""

    texts: tuple[str, ...]
    host: bool = False
    namespace: str | None = None  # that of the interface which exports it, if None
    # The attributes that lead from the exported function to the one that serves these.
    route: tuple[str, ...] = ()

    @property
    def prototypes(self) -> list[Prototype]:
        return [prototype for text in self.texts for prototype in parse(text)]


@frozen
class StructDeclaration:
    template: str
    aliases: Mapping[str, str]
    constructors: Sequence[str]
    partial: bool
    aggregate: bool
    tiling: bool
    host: bool
    namespace: str | None


@frozen
class EnumDeclaration:
    scoped: bool = True
    base: str = "int32_t"
    name: str | None = None
    namespace: str | None = None


def cpp(*texts: str, host: bool = False, namespace: str | None = None) -> Callable[[T], T]:
    """Declare a function or method to C++, with a text for each overload. See `notation.py`.

    A `host` function is for a program's `main` and for tiling code, not for kernels.
    """

    def declare(function: Any) -> Any:
        function.__cpp__ = (Declaration(texts, host, namespace),)
        return function

    return declare


def cpp_struct(
    *,
    template: str = "",
    aliases: Mapping[str, str] | None = None,
    constructors: Sequence[str] = (),
    partial: bool = True,
    aggregate: bool = False,
    tiling: bool = False,
    host: bool = False,
    namespace: str | None = None,
) -> Callable[[T], T]:
    """Declare an attrs class to C++. Each field's annotation gives its type: see `c.py`.

    The struct gets a constructor for its fields in order, and one for each list of field names in
    `constructors`; an `aggregate` gets none. Trailing fields may be left out if it is `partial`,
    which a struct must not be if a braced list has to choose between it and another. `aliases` are
    second names for fields. A `tiling` is an aggregate that is also in `optiling`, with the
    accessors of tiling data.
    """
    return _marker(
        StructDeclaration(
            template,
            aliases or {},
            constructors,
            partial,
            aggregate or tiling,
            tiling,
            host,
            namespace,
        )
    )


def cpp_enum(
    *,
    scoped: bool = True,
    base: str = "int32_t",
    name: str | None = None,
    namespace: str | None = None,
) -> Callable[[T], T]:
    """Say how C++ declares an `IntEnum`, if not as an `enum class` of its own name."""
    return _marker(EnumDeclaration(scoped, base, name, namespace))


def _marker(declaration: object) -> Callable[[T], T]:
    def declare(kind: Any) -> Any:
        kind.__cpp__ = declaration
        DECLARED_TYPES[kind.__name__] = kind
        return kind

    return declare


# The structs and enums that have been declared, exported or not.
DECLARED_TYPES: dict[str, type] = {}


def declarations_of(function: object) -> tuple[Declaration, ...]:
    found = getattr(function, "__cpp__", ())
    return found if isinstance(found, tuple) else ()
