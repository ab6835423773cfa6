"""Scalar operands, as the bits that an instruction or a register receives."""

from functools import lru_cache
from typing import Any

from ascendsim.isa.integers import integer, overflow
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import F32, DType, to_bits
from ascendsim.memory.placeholder import Placeholder
from ascendsim.pipes.scalar import running_core

_WORD = (1 << 64) - 1


def field(call: str, name: str, value: Any, bits: int, help: str = "") -> int:
    """An unsigned C integer of `bits` bits, which wraps before any intrinsic sees it."""
    if type(value) is int and 0 <= value < (1 << bits):
        return value
    number = integer(call, name, value)
    if number >> bits:
        core = running_core()
        core.report(overflow(call, name, number, bits, help), core.site())
    return number & ((1 << bits) - 1)


def word(call: str, name: str, value: Any) -> int:
    """A 64-bit register value. A negative one stands for its two's complement, as in C."""
    if type(value) is not int:
        value = integer(call, name, value, signed=True)
    if value > _WORD:
        return field(call, name, value, 64)
    bits: int = value & _WORD
    return bits


def bit_pattern(call: str, name: str, value: Any) -> int:
    """A `word` in which each bit stands alone, so that those shifted out of it are no mistake."""
    if type(value) is not int:
        value = integer(call, name, value, signed=True)
    if value > _WORD and not value & (value + 1):
        # `(1 << n) - 1` for n over 64, which C leaves undefined.
        return field(call, name, value, 64, "a word has 64 bits: put the others in a second word")
    bits: int = value & _WORD
    return bits


def scalar_bits(call: str, name: str, value: Any, like: Any) -> int:
    """The bits of `value`, converted as in C to the element type of the pointer `like`."""
    if not isinstance(like, Address):
        return 0  # the definition refuses that operand by name
    if type(value) is float and like.dtype is F32:
        return to_bits(value, F32)  # quicker than the cache
    # Zeros stay out of the cache, which cannot tell 0.0 from -0.0.
    if type(value) is int or (type(value) is float and value):
        return _known_bits(value, like.dtype)
    if type(value) is Placeholder:
        return 0  # no bytes move, so any value will do
    try:
        return to_bits(value, like.dtype)
    except TypeError:
        raise TypeError(f"`{name}` of {call} must be a number, got {value!r}") from None


@lru_cache(maxsize=1024, typed=True)
def _known_bits(value: Any, dtype: DType) -> int:
    return to_bits(value, dtype)
