"""Typed addresses, and the named buffers they may come from."""

from collections import namedtuple
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from attrs import frozen

from ascendsim.memory.dtypes import DType
from ascendsim.memory.spaces import Space


class Buffer(NamedTuple):
    """A declared extent: a queue's slot, a tensor, or an argument of the launch."""

    name: str
    start: int
    stop: int


NULL = Buffer("nullptr", 0, 0)


# An address is a tuple, so that it hashes at C speed. Type checkers must not know that, or they
# would give a pointer the `+` and `[]` of a tuple.
if TYPE_CHECKING:

    @frozen
    class Address:
        """A byte address with an element type."""

        space: Space
        address: int
        dtype: DType
        buffer: Buffer | None = None
        bypass_l2: bool = False

else:
    Address = namedtuple("Address", "space address dtype buffer bypass_l2", defaults=(None, False))

# `fields_of(address, ())` is a plain tuple.
fields_of: Callable[[Any, tuple[()]], tuple[Any, ...]] = tuple.__add__


def cache_key(operands: Iterable[Any]) -> list[Any]:
    """`operands` with each pointer as a plain tuple of its fields.

    Pointers compare as in C, whatever their types and buffers, but a cache must tell those apart.
    """
    return [
        each
        if type(each) is int or not isinstance(each, tuple)
        else fields_of(each, ())
        if isinstance(each, Address)
        else tuple(cache_key(each))
        for each in operands
    ]
