"""Atomic stores: while a mode is set, every copy and Fixpipe to GM combines with what is there."""

from numpy.typing import DTypeLike

from ascendsim import cce
from ascendsim.cce import _door as door
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import BF16, F16, F32, S8, S16, S32, element_type, type_name
from ascendsim.prototypes import cpp

__all__ = [
    "DisableDmaAtomic",
    "SetAtomicAdd",
    "SetAtomicMax",
    "SetAtomicMin",
    "SetAtomicNone",
    "SetAtomicType",
]

_TYPE_SETTERS = {
    F16: cce.set_atomic_f16,
    BF16: cce.set_atomic_bf16,
    F32: cce.set_atomic_f32,
    S8: cce.set_atomic_s8,
    S16: cce.set_atomic_s16,
    S32: cce.set_atomic_s32,
}


def _set_type(call: str, dtype: DTypeLike) -> None:
    resolved = element_type(dtype)
    if resolved not in _TYPE_SETTERS:
        raise Fault(
            "illegal-instruction",
            f"{call}: there are no atomics in {type_name(resolved)}",
            f"use {', '.join(map(type_name, _TYPE_SETTERS))}",
        )
    _TYPE_SETTERS[resolved]()


@cpp("<T>() => (dtype<T>)")
@door.api()
def SetAtomicAdd(dtype: DTypeLike) -> None:
    """Make this core's later stores to GM add to what is there, until `SetAtomicNone`.

    Pipe: S. Types: half, bfloat16_t, float32, int8_t, int16_t, int32_t.
    """
    cce.set_atomic_add()
    _set_type("SetAtomicAdd", dtype)


@cpp("<T>() => (dtype<T>)")
@door.api()
def SetAtomicMax(dtype: DTypeLike) -> None:
    """Make this core's later stores to GM keep the larger value, until `SetAtomicNone`.

    Pipe: S. Types: half, bfloat16_t, float32, int8_t, int16_t, int32_t.
    """
    cce.set_atomic_max()
    _set_type("SetAtomicMax", dtype)


@cpp("<T>() => (dtype<T>)")
@door.api()
def SetAtomicMin(dtype: DTypeLike) -> None:
    """Make this core's later stores to GM keep the smaller value, until `SetAtomicNone`.

    Pipe: S. Types: half, bfloat16_t, float32, int8_t, int16_t, int32_t.
    """
    cce.set_atomic_min()
    _set_type("SetAtomicMin", dtype)


@cpp("<T>() => (dtype<T>)")
@door.api()
def SetAtomicType(dtype: DTypeLike) -> None:
    """Change the type in which atomic stores combine, and leave the operation as it is.

    Pipe: S. Types: half, bfloat16_t, float32, int8_t, int16_t, int32_t.
    """
    _set_type("SetAtomicType", dtype)


@cpp("()")
@door.api()
def SetAtomicNone() -> None:
    """Make this core's later stores to GM plain again. `DisableDmaAtomic` is its newer name.

    Pipe: S. Types: none.
    """
    cce.set_atomic_none()


DisableDmaAtomic = SetAtomicNone
