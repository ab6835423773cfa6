"""Typed addresses, and the named buffers they may come from."""

from typing import Any, Final, NamedTuple

from ascendsim.memory.dtypes import DType
from ascendsim.memory.spaces import Space


class Buffer(NamedTuple):
    """A declared extent: a queue's slot, a tensor, or an argument of the launch."""

    name: str
    start: int
    stop: int


NULL = Buffer("nullptr", 0, 0)


class Address:
    """A byte address with an element type."""

    __slots__ = ("address", "buffer", "bypass_l2", "dtype", "space")

    def __init__(
        self,
        space: Space,
        address: int,
        dtype: DType,
        buffer: Buffer | None = None,
        bypass_l2: bool = False,
    ) -> None:
        self.space: Final = space
        self.address: Final = address
        self.dtype: Final = dtype
        self.buffer: Final = buffer
        self.bypass_l2: Final = bypass_l2

    def fields(self) -> tuple[Any, ...]:
        return self.space, self.address, self.dtype, self.buffer, self.bypass_l2

    def is_same_as(self, other: "Address") -> bool:
        """In every field. Pointers compare as in C, but a cache must tell more of them apart."""
        return (
            self.address == other.address
            and self.space is other.space
            and (self.dtype is other.dtype or bool(self.dtype == other.dtype))
            and (self.buffer is other.buffer or self.buffer == other.buffer)
            and self.bypass_l2 == other.bypass_l2
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Address) and self.is_same_as(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return self.address

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.fields()

    def __repr__(self) -> str:
        return f"Address{self.fields()}"
