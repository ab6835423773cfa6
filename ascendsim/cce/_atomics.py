"""The atomic mode of a core. A transfer to GM takes the mode in force when it is issued."""

from ascendsim.isa.atomics import OPERATION, TYPE
from ascendsim.pipes.scalar import running_core

__all__ = [
    "set_atomic_add",
    "set_atomic_bf16",
    "set_atomic_f16",
    "set_atomic_f32",
    "set_atomic_max",
    "set_atomic_min",
    "set_atomic_none",
    "set_atomic_s8",
    "set_atomic_s16",
    "set_atomic_s32",
]


def _write(register: str, value: str) -> None:
    core = running_core()
    core.registers.special[register] = value
    core.spend("register")


def set_atomic_none() -> None:
    """Make later transfers to GM plain stores again.

    Pipe: S. Types: none.
    """
    core = running_core()
    core.registers.special.pop(OPERATION, None)
    core.spend("register")


def set_atomic_add() -> None:
    """Make later transfers to GM add to what is there; integers wrap.

    Pipe: S. Types: none.
    """
    _write(OPERATION, "add")


def set_atomic_max() -> None:
    """Make later transfers to GM keep the larger of the old and the new value.

    Pipe: S. Types: none.
    """
    _write(OPERATION, "max")


def set_atomic_min() -> None:
    """Make later transfers to GM keep the smaller of the old and the new value.

    Pipe: S. Types: none.
    """
    _write(OPERATION, "min")


def set_atomic_f32() -> None:
    """Make atomic transfers combine float32 elements, whatever the type of their pointers.

    Pipe: S. Types: float32.
    """
    _write(TYPE, "f32")


def set_atomic_f16() -> None:
    """Make atomic transfers combine half elements, whatever the type of their pointers.

    Pipe: S. Types: half.
    """
    _write(TYPE, "f16")


def set_atomic_bf16() -> None:
    """Make atomic transfers combine bfloat16_t elements, whatever the type of their pointers.

    Pipe: S. Types: bfloat16_t.
    """
    _write(TYPE, "bf16")


def set_atomic_s32() -> None:
    """Make atomic transfers combine int32_t elements, whatever the type of their pointers.

    Pipe: S. Types: int32_t.
    """
    _write(TYPE, "s32")


def set_atomic_s16() -> None:
    """Make atomic transfers combine int16_t elements, whatever the type of their pointers.

    Pipe: S. Types: int16_t.
    """
    _write(TYPE, "s16")


def set_atomic_s8() -> None:
    """Make atomic transfers combine int8_t elements, whatever the type of their pointers.

    Pipe: S. Types: int8_t.
    """
    _write(TYPE, "s8")
