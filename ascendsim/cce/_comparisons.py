"""Comparisons, the CMPMASK register and selection.

Given without the strides, `repeat` is the packed `config`.
"""

from collections.abc import Callable
from typing import Any, Protocol

from ascendsim.cce._overloads import option_first
from ascendsim.cce._pointer import Pointer
from ascendsim.cce._scalars import scalar_bits
from ascendsim.cce._vector_shapes import (
    BINARY_STRIDES,
    RESERVED,
    TWO_SOURCES,
    UNARY_STRIDES,
    F,
    Stride,
    named,
    reserved,
)
from ascendsim.isa import comparisons, selection
from ascendsim.isa.registers import COUNTER_MASK
from ascendsim.memory.dtypes import Int, Scalar
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = [
    "get_cmpmask",
    "set_cmpmask",
    "vcmp_eq",
    "vcmp_ge",
    "vcmp_gt",
    "vcmp_le",
    "vcmp_lt",
    "vcmp_ne",
    "vcmpv_eq",
    "vcmpv_ge",
    "vcmpv_gt",
    "vcmpv_le",
    "vcmpv_lt",
    "vcmpv_ne",
    "vcmpvs_eq",
    "vcmpvs_ge",
    "vcmpvs_gt",
    "vcmpvs_le",
    "vcmpvs_lt",
    "vcmpvs_ne",
    "vsel",
]


_WORDING = {"lt": "<", "gt": ">", "eq": "==", "le": "<=", "ge": ">=", "ne": "!="}


class _CompareTensors(Protocol):
    def __call__(
        self,
        dst: Pointer,
        src0: Pointer,
        src1: Pointer,
        repeat: Int,
        dstBlockStride: Stride = None,
        src0BlockStride: Stride = None,
        src1BlockStride: Stride = None,
        dstRepeatStride: Stride = None,
        src0RepeatStride: Stride = None,
        src1RepeatStride: Stride = None,
        repeatStrideMode: bool = False,
        strideSizeMode: bool = False,
    ) -> None: ...


class _CompareScalar(Protocol):
    def __call__(
        self,
        dst: Pointer,
        src0: Pointer,
        src1: Scalar,
        repeat: Int,
        dstBlockStride: Stride = None,
        srcBlockStride: Stride = None,
        dstRepeatStride: Stride = None,
        srcRepeatStride: Stride = None,
        repeatStrideMode: bool = False,
        strideSizeMode: bool = False,
    ) -> None: ...


class _CompareToRegister(Protocol):
    def __call__(
        self,
        src0: Pointer,
        src1: Pointer,
        repeat: Int,
        dstBlockStride: Stride = None,
        src0BlockStride: Stride = None,
        src1BlockStride: Stride = None,
        dstRepeatStride: Stride = None,
        src0RepeatStride: Stride = None,
        src1RepeatStride: Stride = None,
        repeatStrideMode: bool = False,
        strideSizeMode: bool = False,
    ) -> None: ...


def _declared(operands: str, strides: str) -> Callable[[F], F]:
    return cpp(f"{operands}, uint64_t repeat)", f"{operands}, {strides}, {RESERVED})")


def _named(intrinsic: F, family: str, relation: str, details: str) -> F:
    types = "half, float32" + (", int32_t" if relation == "eq" and family != "vcmp" else "")
    summary = f"One bit a lane: `src0 {_WORDING[relation]} src1`, which is false if either is NaN."
    return named(intrinsic, f"{family}_{relation}", f"{summary}\n\n{details}", types)


def _vcmpv(relation: str) -> _CompareTensors:
    @_declared(f"({TWO_SOURCES}", BINARY_STRIDES)
    def compare(
        dst: Pointer,
        src0: Pointer,
        src1: Pointer,
        repeat: Int,
        dstBlockStride: Stride = None,
        src0BlockStride: Stride = None,
        src1BlockStride: Stride = None,
        dstRepeatStride: Stride = None,
        src0RepeatStride: Stride = None,
        src1RepeatStride: Stride = None,
        repeatStrideMode: bool = False,
        strideSizeMode: bool = False,
    ) -> None:
        if repeatStrideMode or strideSizeMode:
            raise reserved(compare.__name__)
        blocks = dstBlockStride, src0BlockStride, src1BlockStride
        tail = repeat, *blocks, dstRepeatStride, src0RepeatStride, src1RepeatStride
        running_core().issue((comparisons.vcmpv, relation, dst, src0, src1, *tail))

    details = "The bits are packed back to back in `dst`, whose strides are ignored, as is MASK."
    return _named(compare, "vcmpv", relation, details)


def _vcmpvs(relation: str) -> _CompareScalar:
    @_declared("<T>(__ubuf__ auto* dst, __ubuf__ T* src0, PrimT<T> src1", UNARY_STRIDES)
    def compare(
        dst: Pointer,
        src0: Pointer,
        src1: Scalar,
        repeat: Int,
        dstBlockStride: Stride = None,
        srcBlockStride: Stride = None,
        dstRepeatStride: Stride = None,
        srcRepeatStride: Stride = None,
        repeatStrideMode: bool = False,
        strideSizeMode: bool = False,
    ) -> None:
        if repeatStrideMode or strideSizeMode:
            raise reserved(compare.__name__)
        bits = scalar_bits(compare.__name__, "src1", src1, src0)
        tail = repeat, dstBlockStride, srcBlockStride, dstRepeatStride, srcRepeatStride
        running_core().issue((comparisons.vcmpvs, relation, dst, src0, *tail), immediate=bits)

    details = "`src1` is a scalar. The bits are packed back to back in `dst`; MASK is ignored."
    return _named(compare, "vcmpvs", relation, details)


def _vcmp(relation: str) -> _CompareToRegister:
    @_declared("(__ubuf__ auto* src0, __ubuf__ auto* src1", BINARY_STRIDES)
    def compare(
        src0: Pointer,
        src1: Pointer,
        repeat: Int,
        dstBlockStride: Stride = None,
        src0BlockStride: Stride = None,
        src1BlockStride: Stride = None,
        dstRepeatStride: Stride = None,
        src0RepeatStride: Stride = None,
        src1RepeatStride: Stride = None,
        repeatStrideMode: bool = False,
        strideSizeMode: bool = False,
    ) -> None:
        if repeatStrideMode or strideSizeMode:
            raise reserved(compare.__name__)
        core = running_core()
        blocks = dstBlockStride, src0BlockStride, src1BlockStride
        tail = repeat, *blocks, dstRepeatStride, src0RepeatStride, src1RepeatStride
        registers = core.registers
        core.issue((comparisons.vcmp, relation, registers.mask, registers.ctrl, src0, src1, *tail))

    details = "The bits go to CMPMASK, where those of masked-off lanes keep their value."
    return _named(compare, "vcmp", relation, details)


vcmpv_lt, vcmpv_gt, vcmpv_eq, vcmpv_le, vcmpv_ge, vcmpv_ne = map(_vcmpv, _WORDING)
vcmpvs_lt, vcmpvs_gt, vcmpvs_eq, vcmpvs_le, vcmpvs_ge, vcmpvs_ne = map(_vcmpvs, _WORDING)
vcmp_lt, vcmp_gt, vcmp_eq, vcmp_le, vcmp_ge, vcmp_ne = map(_vcmp, _WORDING)


@cpp("(__ubuf__ auto* src)")
def set_cmpmask(src: Pointer) -> None:
    """Load the 128 bits of CMPMASK from a UB address that is a multiple of 16.

    Pipe: V. Types: any.
    """
    running_core().issue((comparisons.set_cmpmask, src))


@cpp("(__ubuf__ auto* dst)")
def get_cmpmask(dst: Pointer) -> None:
    """Store the 128 bits of CMPMASK at a UB address that is a multiple of 16.

    Pipe: V. Types: any.
    """
    running_core().issue((comparisons.get_cmpmask, dst))


@cpp(
    f"({TWO_SOURCES}, uint64_t repeat, [uint8_t mode])",
    f"({TWO_SOURCES}, {BINARY_STRIDES})",
    f"({TWO_SOURCES}, {BINARY_STRIDES}, uint8_t mode, {RESERVED})",
)
def vsel(
    dst: Pointer,
    src0: Pointer,
    src1: Pointer,
    repeat: Int,
    dstBlockStride: Stride = None,
    src0BlockStride: Stride = None,
    src1BlockStride: Stride = None,
    dstRepeatStride: Stride = None,
    src0RepeatStride: Stride = None,
    src1RepeatStride: Stride = None,
    mode: Int = 0,
    repeatStrideMode: bool = False,
    strideSizeMode: bool = False,
) -> None:
    """Each enabled lane takes `src0` where its selector bit is set, and else the other operand.

    Mode 0: CMPMASK is the selector of every repeat, and `src1` the other operand.
    Mode 1: `src1` points to the selector, and CMPMASK holds the other operand, a scalar.
    Mode 2: CMPMASK holds the selector's UB byte address, and `src1` is the other operand.

    Pipe: V. Types: half, float32.
    """
    if repeatStrideMode or strideSizeMode:
        raise reserved("vsel")
    blocks = dstBlockStride, src0BlockStride, src1BlockStride
    tail = repeat, *blocks, dstRepeatStride, src0RepeatStride, src1RepeatStride
    vsel_by(None, dst, src0, src1, *option_first(mode, tail))


def vsel_by(selector: Pointer | None, *operands: Any) -> None:
    """`vsel(dst, src0, src1, mode, repeat, *strides)`, telling auto-sync where CMPMASK points."""
    core = running_core()
    core.issue((selection.vsel, core.registers.mask, core.registers.ctrl, selector, *operands))


def in_counter_mode() -> bool:
    return bool(running_core().registers.ctrl & COUNTER_MASK)
