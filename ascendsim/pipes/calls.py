"""Tells whether an instruction has been asked for before, with the same operands.

A tuple's own equality will not do: 1, 1.0 and True are equal, but not as operands, and pointers
compare as in C, whatever their types and buffers.
"""

from typing import Any, Final, TypeAlias

from ascendsim.memory.address import Address

Call: TypeAlias = tuple[Any, ...]  # the function that defines an instruction, then its operands

_MIXER: Final = 1_000_003
_BITS: Final = (1 << 29) - 1  # so that the arithmetic stays within a machine word


def fingerprint(operands: Call) -> int:
    """A hash, which raises `TypeError` where `hash` does."""
    mixed = 0
    for operand in operands:
        if type(operand) is int:
            own = operand
        elif isinstance(operand, Address):
            own = operand.address
        elif isinstance(operand, tuple):
            own = fingerprint(operand)
        elif isinstance(operand, str):
            own = len(operand)  # its hash would seldom fit a word
        else:
            own = hash(operand)
        mixed = (mixed * _MIXER + (own & _BITS) + (own >> 29)) & _BITS
    return mixed


def are_same(ours: Call, theirs: Call) -> bool:
    if len(ours) != len(theirs):
        return False
    for at in range(len(ours)):
        a, b = ours[at], theirs[at]
        if a is not b and not (type(a) is type(b) and _are_equal(a, b)):
            return False
    return True


def _are_equal(a: Any, b: Any) -> bool:
    if isinstance(a, Address):
        return a.is_same_as(b)
    return are_same(a, b) if isinstance(a, tuple) else bool(a == b)
