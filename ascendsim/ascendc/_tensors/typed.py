"""Arguments that a call must check itself, because no intrinsic sees them as they were given."""

from collections.abc import Collection
from enum import IntEnum
from typing import Any, TypeVar

from numpy.typing import DTypeLike

from ascendsim.ascendc._tensors.tensors import pointer_of
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import F16, F32, DType, element_type, type_name
from ascendsim.memory.spaces import UB

E = TypeVar("E", bound=IntEnum)


def typed_pointer(call: str, name: str, tensor: object, types: Collection[DType]) -> Pointer:
    """The address of a tensor that must be in UB and have one of `types`."""
    pointer = pointer_of(call, name, tensor)
    if pointer.space is not UB:
        message = f"{call}: `{name}` must be in UB, but is in {pointer.space.name}"
        raise Fault("illegal-instruction", message, "copy it to a VECIN or VECCALC tensor first")
    if pointer.dtype not in types:
        message = f"{call}: `{name}` cannot be {type_name(pointer.dtype)}"
        raise Fault("illegal-instruction", message, f"use {', '.join(map(type_name, types))}")
    return pointer


def member_of(kind: type[E], call: str, name: str, value: Any) -> E:
    """`value`, a member or a plain integer, as a member of `kind`."""
    if type(value) is kind:
        return value
    number = internal.integer(call, name, value)
    try:
        return kind(number)
    except ValueError:
        members = ", ".join(f"{member.name} ({member.value})" for member in kind)
        raise ValueError(f"`{name}` of {call} must be one of {members}; got {number}") from None


def half_or_float(call: str, T: DTypeLike) -> DType:
    dtype = element_type(T)
    if dtype not in (F16, F32):
        raise TypeError(f"`T` of {call} must be half or float32, got {type_name(dtype)}")
    return dtype
