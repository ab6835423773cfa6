"""Atomic stores: while a mode is set, every copy and Fixpipe to GM combines with what is there."""

from enum import IntEnum

from numpy.typing import DTypeLike

from ascendsim import cce
from ascendsim.ascendc._tensors.typed import member_of
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import BF16, F16, F32, S8, S16, S32, element_type, type_name
from ascendsim.prototypes import cpp

__all__ = [
    "AtomicDtype",
    "AtomicOp",
    "DisableDmaAtomic",
    "GetStoreAtomicConfig",
    "SetAtomicAdd",
    "SetAtomicMax",
    "SetAtomicMin",
    "SetAtomicNone",
    "SetAtomicType",
    "SetStoreAtomicConfig",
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
@internal.api()
def SetAtomicAdd(dtype: DTypeLike) -> None:
    """Make this core's later stores to GM add to what is there, until `SetAtomicNone`.

    Pipe: S. Types: half, bfloat16_t, float32, int8_t, int16_t, int32_t.
    """
    cce.set_atomic_add()
    _set_type("SetAtomicAdd", dtype)


@cpp("<T>() => (dtype<T>)")
@internal.api()
def SetAtomicMax(dtype: DTypeLike) -> None:
    """Make this core's later stores to GM keep the larger value, until `SetAtomicNone`.

    Pipe: S. Types: half, bfloat16_t, float32, int8_t, int16_t, int32_t.
    """
    cce.set_atomic_max()
    _set_type("SetAtomicMax", dtype)


@cpp("<T>() => (dtype<T>)")
@internal.api()
def SetAtomicMin(dtype: DTypeLike) -> None:
    """Make this core's later stores to GM keep the smaller value, until `SetAtomicNone`.

    Pipe: S. Types: half, bfloat16_t, float32, int8_t, int16_t, int32_t.
    """
    cce.set_atomic_min()
    _set_type("SetAtomicMin", dtype)


@cpp("<T>() => (dtype<T>)")
@internal.api()
def SetAtomicType(dtype: DTypeLike) -> None:
    """Change the type in which atomic stores combine, and leave the operation as it is.

    Pipe: S. Types: half, bfloat16_t, float32, int8_t, int16_t, int32_t.
    """
    _set_type("SetAtomicType", dtype)


@cpp("()")
@internal.api()
def SetAtomicNone() -> None:
    """Make this core's later stores to GM plain again. `DisableDmaAtomic` is its newer name.

    Pipe: S. Types: none.
    """
    cce.set_atomic_none()


DisableDmaAtomic = SetAtomicNone


class AtomicDtype(IntEnum):
    ATOMIC_NONE = 0
    ATOMIC_F32 = 1
    ATOMIC_F16 = 2
    ATOMIC_S16 = 3
    ATOMIC_S32 = 4
    ATOMIC_S8 = 5
    ATOMIC_BF16 = 6


class AtomicOp(IntEnum):
    ATOMIC_SUM = 0


@cpp("<AtomicDtype type, AtomicOp op>()")
@internal.api()
def SetStoreAtomicConfig(type: AtomicDtype | int, op: AtomicOp | int) -> None:
    """Set the scalar unit's atomic mode, which ordinary stores and copies ignore.

    Pipe: S. Types: none.
    """
    call = "SetStoreAtomicConfig"
    cce.set_st_atomic_cfg(
        member_of(AtomicDtype, call, "type", type), member_of(AtomicOp, call, "op", op)
    )


@cpp("(uint16_t& atomicType, uint16_t& atomicOp)")
@internal.api()
def GetStoreAtomicConfig() -> tuple[int, int]:
    """The type and the operation that `SetStoreAtomicConfig` last set.

    Pipe: S. Types: none.
    """
    operation, kind = divmod(cce.get_st_atomic_cfg(), 8)
    return kind, operation
