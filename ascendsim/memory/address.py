"""Typed addresses, and the named buffers they may come from."""

from collections import namedtuple
from typing import TYPE_CHECKING, NamedTuple

from attrs import frozen

from ascendsim.memory.dtypes import DType
from ascendsim.memory.spaces import Space


class Buffer(NamedTuple):
    """A declared extent: a queue's slot, a tensor, or an argument of the launch."""

    name: str
    start: int
    stop: int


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
