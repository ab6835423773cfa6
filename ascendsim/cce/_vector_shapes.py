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
from ascendsim.isa.instruction import Instruction
from ascendsim.memory.dtypes import Int, Scalar
from ascendsim.pipes.scalar import running_core

Stride: TypeAlias = SupportsIndex | None
F = TypeVar("F", bound=Callable[..., None])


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


def reserved(name: str, flags: str = "`repeatStrideMode` and `strideSizeMode`") -> Fault:
    return Fault("illegal-instruction", f"{name}: {flags} must be false", "true is reserved")


def binary(name: str, summary: str) -> Binary:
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

    return named(intrinsic, name, summary, elementwise.BINARY[name].type_names)


def narrowing(name: str, summary: str) -> Narrowing:
    """A binary intrinsic with one more reserved bool, `h`, after its strides or `config`."""
    plain = binary(name, summary)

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

    return named(intrinsic, name, summary, elementwise.BINARY[name].type_names)


def with_scalar(name: str, summary: str) -> WithScalar:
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
            elementwise.with_scalar, name, registers.mask, registers.ctrl, dst, src, bits,
            repeat, dstBlockStride, srcBlockStride, dstRepeatStride, srcRepeatStride,
        ))  # fmt: skip

    return named(intrinsic, name, summary, elementwise.WITH_SCALAR[name].type_names)


def unary(name: str, summary: str) -> Unary:
    return one_source(elementwise.unary, name, summary, elementwise.UNARY[name].type_names)


def one_source(
    define: Callable[..., Instruction], name: str, summary: str, types: str, register: str = ""
) -> Unary:
    """`define` gets the name, then the special `register` if there is one, MASK and CTRL."""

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
