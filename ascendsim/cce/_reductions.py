"""Reductions, and the registers that hold their overall results.

Given without the strides, `repeat` is the packed `config`.
"""

from typing import Any

from ascendsim.cce._overloads import option_first
from ascendsim.cce._pointer import Pointer
from ascendsim.cce._vector_shapes import Stride
from ascendsim.isa import reductions
from ascendsim.isa.result_registers import ACC_VAL, MAX_MIN_CNT
from ascendsim.memory.dtypes import Int
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = [
    "get_acc_val",
    "get_max_min_cnt",
    "vcadd",
    "vcgadd",
    "vcgmax",
    "vcgmin",
    "vcmax",
    "vcmin",
    "vcpadd",
]


def _forms(option: str = "") -> tuple[str, str]:
    pointers = "__ubuf__ auto* dst, __ubuf__ auto* src"
    strides = "uint16_t dstRepeatStride, uint16_t srcBlockStride, uint16_t srcRepeatStride"
    return (
        f"({pointers}, uint64_t repeat{option})",
        f"({pointers}, uint8_t repeat, {strides}{option})",
    )


@cpp(*_forms(", [bool mode]"))
def vcadd(
    dst: Pointer,
    src: Pointer,
    repeat: Int,
    dstRepeatStride: Stride = None,
    srcBlockStride: Stride = None,
    srcRepeatStride: Stride = None,
    mode: Int = 0,
) -> None:
    """Sum each repeat as a tree of neighbours. `dstRepeatStride` counts elements.

    With `mode` 1 nothing is written: the sums are added, in order, into ACC_VAL.

    Pipe: V. Types: half, float32.
    """
    tail = repeat, dstRepeatStride, srcBlockStride, srcRepeatStride
    _issue((reductions.vcadd,), dst, src, *option_first(mode, tail))


@cpp(*_forms(", [Order_t order]"))
def vcmax(
    dst: Pointer,
    src: Pointer,
    repeat: Int,
    dstRepeatStride: Stride = None,
    srcBlockStride: Stride = None,
    srcRepeatStride: Stride = None,
    order: Int = 0,
) -> None:
    """Find the largest value of each repeat, and the lowest lane that holds it.

    `order` 0 writes value then index, 1 index then value, 2 only the value and 3 only the index,
    as a uint32_t. `dstRepeatStride` counts such outputs.

    Pipe: V. Types: half, float32.
    """
    tail = repeat, dstRepeatStride, srcBlockStride, srcRepeatStride
    _issue((reductions.repeat_extreme, "vcmax"), dst, src, *option_first(order, tail))


@cpp(*_forms(", [Order_t order]"))
def vcmin(
    dst: Pointer,
    src: Pointer,
    repeat: Int,
    dstRepeatStride: Stride = None,
    srcBlockStride: Stride = None,
    srcRepeatStride: Stride = None,
    order: Int = 0,
) -> None:
    """Find the smallest value of each repeat, and the lowest lane that holds it.

    `order` 0 writes value then index, 1 index then value, 2 only the value and 3 only the index,
    as a uint32_t. `dstRepeatStride` counts such outputs.

    Pipe: V. Types: half, float32.
    """
    tail = repeat, dstRepeatStride, srcBlockStride, srcRepeatStride
    _issue((reductions.repeat_extreme, "vcmin"), dst, src, *option_first(order, tail))


@cpp(*_forms())
def vcgadd(
    dst: Pointer,
    src: Pointer,
    repeat: Int,
    dstRepeatStride: Stride = None,
    srcBlockStride: Stride = None,
    srcRepeatStride: Stride = None,
) -> None:
    """Sum each block as a tree of neighbours. `dstRepeatStride` counts groups of eight results.

    A block with no enabled lane is not written.

    Pipe: V. Types: half, float32.
    """
    tail = repeat, dstRepeatStride, srcBlockStride, srcRepeatStride
    _issue((reductions.block_reduction, "vcgadd"), dst, src, *tail)


@cpp(*_forms())
def vcgmax(
    dst: Pointer,
    src: Pointer,
    repeat: Int,
    dstRepeatStride: Stride = None,
    srcBlockStride: Stride = None,
    srcRepeatStride: Stride = None,
) -> None:
    """Find the largest value of each block. `dstRepeatStride` counts groups of eight results.

    A block with no enabled lane is not written.

    Pipe: V. Types: half, float32.
    """
    tail = repeat, dstRepeatStride, srcBlockStride, srcRepeatStride
    _issue((reductions.block_reduction, "vcgmax"), dst, src, *tail)


@cpp(*_forms())
def vcgmin(
    dst: Pointer,
    src: Pointer,
    repeat: Int,
    dstRepeatStride: Stride = None,
    srcBlockStride: Stride = None,
    srcRepeatStride: Stride = None,
) -> None:
    """Find the smallest value of each block. `dstRepeatStride` counts groups of eight results.

    A block with no enabled lane is not written.

    Pipe: V. Types: half, float32.
    """
    tail = repeat, dstRepeatStride, srcBlockStride, srcRepeatStride
    _issue((reductions.block_reduction, "vcgmin"), dst, src, *tail)


@cpp(*_forms())
def vcpadd(
    dst: Pointer,
    src: Pointer,
    repeat: Int,
    dstRepeatStride: Stride = None,
    srcBlockStride: Stride = None,
    srcRepeatStride: Stride = None,
) -> None:
    """Sum each pair of adjacent lanes. `dstRepeatStride` counts 128 B.

    A pair with no enabled lane is not written.

    Pipe: V. Types: half, float32.
    """
    tail = repeat, dstRepeatStride, srcBlockStride, srcRepeatStride
    _issue((reductions.vcpadd,), dst, src, *tail)


@cpp("() -> int64_t")
def get_acc_val() -> Any:
    """The bits of the sum that the last `vcadd` in mode 1 made. It waits for the vector pipe.

    Pipe: S. Types: uint64_t.
    """
    return running_core().scalar_memory.read_register(ACC_VAL)


@cpp("() -> int64_t")
def get_max_min_cnt() -> Any:
    """The extreme over all repeats of the last `vcmax` or `vcmin`. It waits for the vector pipe.

    The value's bits are in the low word, and its lane, counted across repeats, in the high word.

    Pipe: S. Types: uint64_t.
    """
    return running_core().scalar_memory.read_register(MAX_MIN_CNT)


def _issue(definition: tuple[Any, ...], *operands: Any) -> None:
    core = running_core()
    core.issue((*definition, core.registers.mask, core.registers.ctrl, *operands))
