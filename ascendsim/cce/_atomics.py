"""The atomic mode of a core. A transfer to GM takes the mode in force when it is issued."""

from ascendsim.cce._scalars import field
from ascendsim.cce._special_registers import read_register, write_register
from ascendsim.isa.atomics import OPERATION, TYPE
from ascendsim.memory.dtypes import Int
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = [
    "get_st_atomic_cfg",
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
    "set_st_atomic_cfg",
]


def _write(register: str, value: str) -> None:
    core = running_core()
    core.registers.special[register] = value
    core.registers.set_at[register] = core.site()
    core.spend("register")


@cpp("()")
def set_atomic_none() -> None:
    """Make later transfers to GM plain stores again.

    Pipe: S. Types: none.
    """
    core = running_core()
    core.registers.special.pop(OPERATION, None)
    core.spend("register")


@cpp("()")
def set_atomic_add() -> None:
    """Make later transfers to GM add to what is there; integers wrap.

    Pipe: S. Types: none.
    """
    _write(OPERATION, "add")


@cpp("()")
def set_atomic_max() -> None:
    """Make later transfers to GM keep the larger of the old and the new value.

    Pipe: S. Types: none.
    """
    _write(OPERATION, "max")


@cpp("()")
def set_atomic_min() -> None:
    """Make later transfers to GM keep the smaller of the old and the new value.

    Pipe: S. Types: none.
    """
    _write(OPERATION, "min")


@cpp("()")
def set_atomic_f32() -> None:
    """Make atomic transfers combine float32 elements, whatever the type of their pointers.

    Pipe: S. Types: float32.
    """
    _write(TYPE, "f32")


@cpp("()")
def set_atomic_f16() -> None:
    """Make atomic transfers combine half elements, whatever the type of their pointers.

    Pipe: S. Types: half.
    """
    _write(TYPE, "f16")


@cpp("()")
def set_atomic_bf16() -> None:
    """Make atomic transfers combine bfloat16_t elements, whatever the type of their pointers.

    Pipe: S. Types: bfloat16_t.
    """
    _write(TYPE, "bf16")


@cpp("()")
def set_atomic_s32() -> None:
    """Make atomic transfers combine int32_t elements, whatever the type of their pointers.

    Pipe: S. Types: int32_t.
    """
    _write(TYPE, "s32")


@cpp("()")
def set_atomic_s16() -> None:
    """Make atomic transfers combine int16_t elements, whatever the type of their pointers.

    Pipe: S. Types: int16_t.
    """
    _write(TYPE, "s16")


@cpp("()")
def set_atomic_s8() -> None:
    """Make atomic transfers combine int8_t elements, whatever the type of their pointers.

    Pipe: S. Types: int8_t.
    """
    _write(TYPE, "s8")


@cpp("(uint64_t config)", "(atomic_type_t config, atomic_op_t op)")
def set_st_atomic_cfg(config: Int, op: Int = 0) -> None:
    """Write the atomic mode of the scalar unit: the type in bits 2:0, the operation in 4:3.

    Ordinary scalar stores and transfers ignore it.

    Pipe: S. Types: none.
    """
    operation = field("set_st_atomic_cfg", "op", op, 2)
    write_register(
        "st_atomic_cfg", field("set_st_atomic_cfg", "config", config, 5) | operation << 3
    )


@cpp("() -> int64_t")
def get_st_atomic_cfg() -> int:
    """What `set_st_atomic_cfg` last wrote, or 0.

    Pipe: S. Types: none.
    """
    return read_register("st_atomic_cfg")
