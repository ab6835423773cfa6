"""Fills and masked copies within UB."""

from ascendsim.cce._pointer import Pointer
from ascendsim.cce._scalars import scalar_bits
from ascendsim.cce._vector_shapes import ONE_SOURCE, RESERVED, UNARY_STRIDES, Stride, reserved
from ascendsim.isa import fills
from ascendsim.memory.dtypes import Int, Scalar
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = ["vbrcb", "vcopy", "vector_dup"]


@cpp(
    "<T>(__ubuf__ T* dst, PrimT<T> src, uint64_t repeat)",
    f"<T>(__ubuf__ T* dst, PrimT<T> src, {UNARY_STRIDES}, {RESERVED})",
)
def vector_dup(
    dst: Pointer,
    src: Scalar,
    repeat: Int,
    dstBlockStride: Stride = None,
    srcBlockStride: Stride = None,
    dstRepeatStride: Stride = None,
    srcRepeatStride: Stride = None,
    repeatStrideMode: bool = False,
    strideSizeMode: bool = False,
) -> None:
    """Fill the enabled lanes with the scalar `src`. The two source strides are unused.

    Given alone, `repeat` is the packed `config`.

    Pipe: V. Types: int16_t, uint16_t, half, bfloat16_t, int32_t, uint32_t, float32.
    """
    if repeatStrideMode or strideSizeMode:
        raise reserved("vector_dup")
    core, bits = running_core(), scalar_bits("vector_dup", "src", src, dst)
    tail = repeat, dstBlockStride, srcBlockStride, dstRepeatStride, srcRepeatStride
    core.issue(
        (fills.vector_dup, core.registers.mask, core.registers.ctrl, dst, *tail), immediate=bits
    )


@cpp(f"({ONE_SOURCE}, uint64_t repeat)", f"({ONE_SOURCE}, {UNARY_STRIDES})")
def vcopy(
    dst: Pointer,
    src: Pointer,
    repeat: Int,
    dstBlockStride: Stride = None,
    srcBlockStride: Stride = None,
    dstRepeatStride: Stride = None,
    srcRepeatStride: Stride = None,
) -> None:
    """Copy the enabled lanes. Given alone, `repeat` is the packed `config`.

    In counter mode `repeat` is honoured and MASK is the number of elements in each repeat, which
    may then run past eight blocks.

    Pipe: V. Types: int16_t, uint16_t, half, bfloat16_t, int32_t, uint32_t, float32.
    """
    core = running_core()
    tail = repeat, dstBlockStride, srcBlockStride, dstRepeatStride, srcRepeatStride
    core.issue((fills.vcopy, core.registers.mask, core.registers.ctrl, dst, src, *tail))


@cpp(f"({ONE_SOURCE}, uint16_t dstBlockStride, uint16_t dstRepeatStride, uint8_t repeat)")
def vbrcb(
    dst: Pointer, src: Pointer, dstBlockStride: Int, dstRepeatStride: Int, repeat: Int
) -> None:
    """Each repeat takes the next eight elements and fills one block with each. MASK is ignored.

    Pipe: V. Types: int16_t, uint16_t, half, bfloat16_t, int32_t, uint32_t, float32.
    """
    running_core().issue((fills.vbrcb, dst, src, dstBlockStride, dstRepeatStride, repeat))
