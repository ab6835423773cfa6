"""Typed addresses, and the named buffers they may come from."""

from typing import NamedTuple

from ascendsim.memory.dtypes import DType
from ascendsim.memory.spaces import Space


class Buffer(NamedTuple):
    """A declared extent: a queue's slot, a tensor, or an argument of the launch."""

    name: str
    start: int
    stop: int


class Address(NamedTuple):
    """A byte address with an element type. A tuple, so that it hashes at C speed."""

    space: Space
    address: int
    dtype: DType
    buffer: Buffer | None = None
    bypass_l2: bool = False
