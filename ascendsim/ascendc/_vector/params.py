"""The strides that vector calls take in their masked forms."""

from collections.abc import Sequence
from typing import TypeAlias

from attrs import define, field

from ascendsim.memory.dtypes import Int
from ascendsim.prototypes import c, cpp_struct


@cpp_struct()
@define
class BinaryRepeatParams:
    """Strides in 32 B blocks, start to start: between blocks of a repeat, and between repeats.

    Each is at most 255, as is `repeatTime`. A source stride of 0 reads the same data again.
    """

    dstBlkStride: c.uint8 = 1
    src0BlkStride: c.uint8 = 1
    src1BlkStride: c.uint8 = 1
    dstRepStride: c.uint8 = 8
    src0RepStride: c.uint8 = 8
    src1RepStride: c.uint8 = 8
    # Declared by the vendor, and without effect on A2.
    blockNumber: c.uint32 = field(default=8, kw_only=True)
    repeatStrideMode: bool = field(default=False, kw_only=True)
    strideSizeMode: bool = field(default=False, kw_only=True)


@cpp_struct(constructors=["dstBlkStride, srcBlkStride, dstRepStride, srcRepStride"])
@define
class UnaryRepeatParams:
    """Strides in 32 B blocks, start to start: between blocks of a repeat, and between repeats.

    Repeat strides are at most 255, as is `repeatTime`; block strides have 16 bits.
    """

    dstBlkStride: c.uint16 = 1
    srcBlkStride: c.uint16 = 1
    dstRepStride: c.uint8 = 8
    srcRepStride: c.uint8 = 8
    halfBlock: bool = False
    # Declared by the vendor, and without effect on A2.
    blockNumber: c.uint32 = field(default=8, kw_only=True)
    repeatStrideMode: bool = field(default=False, kw_only=True)
    strideSizeMode: bool = field(default=False, kw_only=True)


BinaryParams: TypeAlias = BinaryRepeatParams | Sequence[Int]
UnaryParams: TypeAlias = UnaryRepeatParams | Sequence[Int]


def with_signed_mask(prototype: str) -> list[str]:
    """The overloads of a call whose `Mask mask` is an `int32_t` when it is a length."""
    return [prototype.replace("Mask mask", each) for each in ("int32_t mask", "uint64_t mask[2]")]
