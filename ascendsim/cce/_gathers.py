"""Gathers by offset, and compaction by pattern."""

from typing import Any

from ascendsim.cce._pointer import Pointer
from ascendsim.isa import compaction, gathers
from ascendsim.isa.result_registers import RSVD_CNT
from ascendsim.memory.dtypes import Int
from ascendsim.pipes.scalar import running_core

__all__ = ["get_rsvd_cnt", "vgather", "vgatherb", "vreducev2"]


def vgather(
    dst: Pointer, offsets: Pointer, baseAddr: Int | Pointer, dstRepeatStride: Int, repeat: Int
) -> None:
    """Each enabled lane takes the element at UB byte `baseAddr` plus its uint32_t offset.

    Pipe: V. Types: int16_t, uint16_t, half, bfloat16_t, int32_t, uint32_t, float32.
    """
    core = running_core()
    operands = dst, offsets, baseAddr, dstRepeatStride, repeat
    ub_bytes, registers = core.machine.chip.ub_bytes, core.registers
    core.issue((gathers.vgather, ub_bytes, registers.mask, registers.ctrl, *operands))


def vgatherb(
    dst: Pointer,
    offsets: Pointer,
    baseAddr: Int | Pointer,
    dstRepeatStride: Int,
    dstBlockStride: Int,
    repeat: Int,
) -> None:
    """Each block takes the 32 B at UB byte `baseAddr` plus its uint32_t offset. MASK is ignored.

    Pipe: V. Types: int16_t, uint16_t, half, bfloat16_t, int32_t, uint32_t, float32.
    """
    core = running_core()
    operands = dst, offsets, baseAddr, dstRepeatStride, dstBlockStride, repeat
    core.issue((gathers.vgatherb, core.machine.chip.ub_bytes, *operands))


def vreducev2(
    dst: Pointer,
    src0: Pointer,
    src1: Pointer | None,
    repeat: Int,
    src0BlockStride: Int,
    patternMode: Int,
    src0RepeatStride: Int,
    src1RepeatStride: Int,
) -> None:
    """Pack the elements that a pattern keeps densely from `dst`; `get_rsvd_cnt` says how many.

    Patterns 1 and 2 keep the even and the odd elements, 3 to 6 the first to the fourth of every
    four, and 7 all. Pattern 0 keeps those whose bit is set in `src1`, which is otherwise unused.
    A repeat offers all its lanes, or in counter mode as many elements as MASK says.

    Pipe: V. Types: int16_t, uint16_t, half, bfloat16_t, int32_t, uint32_t, float32.
    """
    core = running_core()
    tail = repeat, src0BlockStride, patternMode, src0RepeatStride, src1RepeatStride
    state = core.machine.chip.ub_bytes, core.registers.mask, core.registers.ctrl
    core.issue((compaction.vreducev2, *state, dst, src0, src1, *tail))


def get_rsvd_cnt() -> Any:
    """How many elements the last `vreducev2` kept. It waits for the vector pipe.

    Pipe: S. Types: uint64_t.
    """
    return running_core().scalar_memory.read_register(RSVD_CNT)
