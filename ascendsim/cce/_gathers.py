"""Gathers by offset, and compaction by pattern."""

from typing import Any

from ascendsim.cce._pointer import Pointer
from ascendsim.cce._scalars import field
from ascendsim.isa import compaction, gathers
from ascendsim.isa.result_registers import RSVD_CNT
from ascendsim.memory.dtypes import Int
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = ["get_rsvd_cnt", "vgather", "vgatherb", "vreduce", "vreducev2"]

_GATHER = (
    "__ubuf__ auto* dst, __ubuf__ uint32_t* offsets, uint32_t baseAddr, uint16_t dstRepeatStride"
)
_COMPACTION = "<T>(__ubuf__ T* dst, __ubuf__ T* src0, __ubuf__ PrimT<T>* src1"


@cpp(f"({_GATHER}, uint8_t repeat)")
def vgather(
    dst: Pointer, offsets: Pointer, baseAddr: Int | Pointer, dstRepeatStride: Int, repeat: Int
) -> None:
    """Each enabled lane takes the element at UB byte `baseAddr` plus its uint32_t offset.

    Pipe: V. Types: int16_t, uint16_t, half, bfloat16_t, int32_t, uint32_t, float32.
    """
    core = running_core()
    operands = dst, offsets, baseAddr, dstRepeatStride, repeat
    ub_bytes, registers = core.launch.chip.ub_bytes, core.registers
    core.issue((gathers.vgather, ub_bytes, registers.mask, registers.ctrl, *operands))


@cpp(f"({_GATHER}, uint8_t dstBlockStride, uint8_t repeat)")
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
    core.issue((gathers.vgatherb, core.launch.chip.ub_bytes, *operands))


@cpp(
    f"{_COMPACTION}, uint16_t repeat, uint8_t src0BlockStride, uint8_t patternMode, uint16_t "
    "src0RepeatStride, uint8_t src1RepeatStride)"
)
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
    state = core.launch.chip.ub_bytes, core.registers.mask, core.registers.ctrl
    core.issue((compaction.vreducev2, *state, dst, src0, src1, *tail))


@cpp(
    f"{_COMPACTION}, uint8_t repeat, uint8_t dstBlockStride, uint8_t src0BlockStride, "
    "uint8_t patternMode, uint8_t dstRepeatStride, uint8_t src0RepeatStride, "
    "uint8_t src1RepeatStride)"
)
def vreduce(
    dst: Pointer,
    src0: Pointer,
    src1: Pointer | None,
    repeat: Int,
    dstBlockStride: Int,
    src0BlockStride: Int,
    patternMode: Int,
    dstRepeatStride: Int,
    src0RepeatStride: Int,
    src1RepeatStride: Int,
) -> None:
    """The older form of `vreducev2`. The pattern takes the place of `src1`'s block stride.

    The results are dense, so the strides of `dst` are unused.

    Pipe: V. Types: int16_t, uint16_t, half, bfloat16_t, int32_t, uint32_t, float32.
    """
    repeat = field("vreduce", "repeat", repeat, 8)
    strides = src0RepeatStride, src1RepeatStride
    vreducev2(dst, src0, src1, repeat, src0BlockStride, patternMode, *strides)


@cpp("() -> int64_t")
def get_rsvd_cnt() -> Any:
    """How many elements the last `vreducev2` kept. It waits for the vector pipe.

    Pipe: S. Types: uint64_t.
    """
    return running_core().scalar_memory.read_register(RSVD_CNT)
