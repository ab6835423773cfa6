"""Atomic stores. While the mode is on, every transfer to GM stores `op(old, new)`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ascendsim.diagnostics import Fault
from ascendsim.isa.numerics.arithmetic import arithmetic
from ascendsim.isa.numerics.saturation import saturate
from ascendsim.isa.registers import KEEP_INF_NAN, Registers
from ascendsim.isa.steps import Step
from ascendsim.memory.dtypes import BF16, F16, F32, S8, S16, S32, Array, DType, type_name

# Keys of `Registers.special`. The mode is on while there is an operation.
OPERATION, TYPE = "atomic_operation", "atomic_type"

_TYPES = {"f32": F32, "f16": F16, "bf16": BF16, "s32": S32, "s16": S16, "s8": S8}


class AtomicMode(NamedTuple):
    operation: str
    dtype: DType
    ctrl: int  # only the bit that matters, so that the others do not multiply plans

    def combine(self, old: Array, new: Array) -> Array:
        if self.dtype == BF16:
            wide = self._replace(dtype=F32).combine(old.astype(F32), new.astype(F32))
            return wide.astype(BF16) if self.ctrl else saturate(wide.astype(BF16))
        alu = arithmetic(self.dtype, self.ctrl)
        operations: dict[str, Callable[[Array, Array], Array]]
        operations = {"add": alu.add, "max": alu.maximum, "min": alu.minimum}
        return operations[self.operation](old, new)


def atomic_mode(registers: Registers) -> AtomicMode | None:
    """The mode that a store issued now takes; pass it to the store's definition."""
    special = registers.special
    if OPERATION not in special:
        return None
    if TYPE not in special:
        raise Fault(
            "illegal-instruction",
            f"this store is an atomic {special[OPERATION]}, but no element type was set for it",
            f"first call one of {', '.join(f'set_atomic_{suffix}' for suffix in _TYPES)}",
        )
    dtype = _TYPES[str(special[TYPE])]
    return AtomicMode(str(special[OPERATION]), dtype, registers.ctrl & KEEP_INF_NAN)


def gm_store(plain: Step, mode: AtomicMode | None) -> Step:
    """`plain`, a step that writes GM, as it acts under `mode`.

    The last axis of its destination must be contiguous. The bytes are combined in the mode's
    type, whatever theirs is. Finish the instruction with `atomic=operation_of(mode)`.
    """
    dst = plain.dst
    if mode is None or not dst.size:
        return plain
    row_bytes = dst.shape[-1] * dst.dtype.itemsize
    if row_bytes % mode.dtype.itemsize:
        raise Fault(
            "illegal-instruction",
            f"an atomic {mode.operation} in {type_name(mode.dtype)} cannot store runs of "
            f"{row_bytes} bytes, which are not whole elements",
            "set the atomic type to that of the data, or turn atomics off with SetAtomicNone",
        )
    new_marks = plain.taint or plain.compute

    def elements(values: Array) -> Array:
        return np.ascontiguousarray(values, dst.dtype).reshape(-1).view(mode.dtype)

    def combine(old: Array, *sources: Array) -> Array:
        new = plain.compute(*sources)
        if new.size != dst.size:
            new = np.broadcast_to(new, dst.shape)
        return mode.combine(elements(old), elements(new)).view(dst.dtype)

    def taint(old: Array, *sources: Array) -> Array:
        new = new_marks(*sources).reshape(-1)
        if new.size > dst.size:
            new = new.reshape(dst.size, -1).max(axis=1)
        marks: Array = np.maximum(old.reshape(new.size, -1), new[:, None])
        return marks.reshape(-1)

    return Step(dst, (dst, *plain.srcs), combine, taint, plain.undefined)


def operation_of(mode: AtomicMode | None) -> str | None:
    """The value of `Instruction.atomic`."""
    return None if mode is None else mode.operation
