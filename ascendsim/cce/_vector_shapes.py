"""The argument lists that whole families of vector intrinsics share.

Strides count 32 B blocks, start to start. An intrinsic given nothing after `repeat` takes that
argument as the packed `config` word instead.
"""

from collections.abc import Callable
from typing import Protocol, SupportsIndex, TypeAlias, TypeVar

from ascendsim.cce._pointer import Pointer
from ascendsim.cce._scalars import scalar_bits
from ascendsim.diagnostics import Fault
from ascendsim.isa import elementwise
from ascendsim.isa.formulas import OPERATIONS
from ascendsim.isa.instruction import Instruction
from ascendsim.memory.dtypes import Int, Scalar
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

Stride: TypeAlias = SupportsIndex | None
F = TypeVar("F", bound=Callable[..., None])

# Parts of C++ prototypes.
ONE_SOURCE = "__ubuf__ auto* dst, __ubuf__ auto* src"
TWO_SOURCES = "__ubuf__ auto* dst, __ubuf__ auto* src0, __ubuf__ auto* src1"
UNARY_STRIDES = (
    "uint8_t repeat, uint16_t dstBlockStride, uint16_t srcBlockStride, "
    "uint16_t dstRepeatStride, uint16_t srcRepeatStride"
)
BINARY_STRIDES = (
    "uint8_t repeat, uint8_t dstBlockStride, uint8_t src0BlockStride, uint8_t src1BlockStride, "
    "uint8_t dstRepeatStride, uint8_t src0RepeatStride, uint8_t src1RepeatStride"
)
RESERVED = "[bool repeatStrideMode, bool strideSizeMode]"


class Binary(Protocol):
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


class WithScalar(Protocol):
    def __call__(
        self,
        dst: Pointer,
        src: Pointer,
        scalar: Scalar,
        repeat: Int,
        dstBlockStride: Stride = None,
        srcBlockStride: Stride = None,
        dstRepeatStride: Stride = None,
        srcRepeatStride: Stride = None,
        repeatStrideMode: bool = False,
        strideSizeMode: bool = False,
    ) -> None: ...


class Unary(Protocol):
    def __call__(
        self,
        dst: Pointer,
        src: Pointer,
        repeat: Int,
        dstBlockStride: Stride = None,
        srcBlockStride: Stride = None,
        dstRepeatStride: Stride = None,
        srcRepeatStride: Stride = None,
        repeatStrideMode: bool = False,
        strideSizeMode: bool = False,
    ) -> None: ...


class Narrowing(Protocol):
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
        h: bool = False,
        repeatStrideMode: bool = False,
        strideSizeMode: bool = False,
    ) -> None: ...


def named(function: F, name: str, summary: str, types: str) -> F:
    """Give one of a family of vector calls its own name and docstring."""
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{summary}\n\nPipe: V. Types: {types}."
    return function


def described(function: F, name: str = "") -> F:
    """Name and document an intrinsic by its row of `OPERATIONS`."""
    name = name or function.__name__
    return named(function, name, OPERATIONS[name].summary, OPERATIONS[name].type_names)


def _prototypes(operands: str, strides: str, last: str = "") -> Callable[[F], F]:
    """With the strides spelt out, and with `config`."""
    return cpp(
        f"({operands}, {strides}, {last} {RESERVED})", f"({operands}, uint64_t repeat, {last})"
    )


def reserved(name: str, flags: str = "`repeatStrideMode` and `strideSizeMode`") -> Fault:
    return Fault("illegal-instruction", f"{name}: {flags} must be false", "true is reserved")


def binary(name: str) -> Binary:
    @_prototypes(TWO_SOURCES, BINARY_STRIDES)
    def intrinsic(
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
            raise reserved(name)
        core = running_core()
        registers = core.registers
        core.issue((
            elementwise.binary, name, registers.mask, registers.ctrl, dst, src0, src1, repeat,
            dstBlockStride, src0BlockStride, src1BlockStride,
            dstRepeatStride, src0RepeatStride, src1RepeatStride,
        ))  # fmt: skip

    return described(intrinsic, name)


def narrowing(name: str) -> Narrowing:
    """A binary intrinsic with one more reserved bool, `h`, after its strides or `config`."""
    plain = binary(name)

    @_prototypes(TWO_SOURCES, BINARY_STRIDES, "bool h,")
    def intrinsic(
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
        h: bool = False,
        repeatStrideMode: bool = False,
        strideSizeMode: bool = False,
    ) -> None:
        if src0BlockStride is None and dstBlockStride in (False, True):
            h, dstBlockStride = bool(dstBlockStride), None
        if h:
            raise reserved(name, "`h`")
        blocks = dstBlockStride, src0BlockStride, src1BlockStride
        repeats = dstRepeatStride, src0RepeatStride, src1RepeatStride
        plain(dst, src0, src1, repeat, *blocks, *repeats, repeatStrideMode, strideSizeMode)

    return described(intrinsic, name)


def with_scalar(name: str) -> WithScalar:
    @_prototypes(f"{ONE_SOURCE}, auto scalar", UNARY_STRIDES)
    def intrinsic(
        dst: Pointer,
        src: Pointer,
        scalar: Scalar,
        repeat: Int,
        dstBlockStride: Stride = None,
        srcBlockStride: Stride = None,
        dstRepeatStride: Stride = None,
        srcRepeatStride: Stride = None,
        repeatStrideMode: bool = False,
        strideSizeMode: bool = False,
    ) -> None:
        if repeatStrideMode or strideSizeMode:
            raise reserved(name)
        core = running_core()
        registers, bits = core.registers, scalar_bits(name, "scalar", scalar, src)
        core.issue((
            elementwise.with_scalar, name, registers.mask, registers.ctrl, dst, src,
            repeat, dstBlockStride, srcBlockStride, dstRepeatStride, srcRepeatStride,
        ), immediate=bits)  # fmt: skip

    return described(intrinsic, name)


def unary(name: str) -> Unary:
    row = OPERATIONS[name]
    return one_source(elementwise.unary, name, row.summary, row.type_names)


def one_source(
    define: Callable[..., Instruction], name: str, summary: str, types: str, register: str = ""
) -> Unary:
    """`define` gets the name, then the special `register` if there is one, MASK and CTRL."""

    @_prototypes(ONE_SOURCE, UNARY_STRIDES)
    def intrinsic(
        dst: Pointer,
        src: Pointer,
        repeat: Int,
        dstBlockStride: Stride = None,
        srcBlockStride: Stride = None,
        dstRepeatStride: Stride = None,
        srcRepeatStride: Stride = None,
        repeatStrideMode: bool = False,
        strideSizeMode: bool = False,
    ) -> None:
        if repeatStrideMode or strideSizeMode:
            raise reserved(name)
        core = running_core()
        registers = core.registers
        head = (define, name, registers.special.get(register)) if register else (define, name)
        core.issue((
            *head, registers.mask, registers.ctrl, dst, src,
            repeat, dstBlockStride, srcBlockStride, dstRepeatStride, srcRepeatStride,
        ))  # fmt: skip

    return named(intrinsic, name, summary, types)
