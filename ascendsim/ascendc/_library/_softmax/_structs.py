"""The shapes, options and tilings of the SoftMax family."""

from enum import IntEnum

from attrs import define, frozen

from ascendsim.prototypes import c, cpp_struct

__all__ = [
    "SOFTMAX_DEFAULT_CFG",
    "LogSoftMaxTiling",
    "SoftMaxParams",
    "SoftMaxShapeInfo",
    "SoftMaxTiling",
    "SoftmaxConfig",
    "SoftmaxMode",
]


class SoftmaxMode(IntEnum):
    """Whether `SoftmaxFlashV2` keeps each row's statistics in a block, or in one element."""

    SOFTMAX_NORMAL = 0
    SOFTMAX_OUTPUT_WITHOUT_BRC = 1


@cpp_struct(constructors=["isCheckTiling"])
@frozen
class SoftmaxConfig:
    """`oriSrcM` and `oriSrcK`, if both are set, fix the original shape."""

    isCheckTiling: bool = True
    oriSrcM: c.plain_uint32 = 0
    oriSrcK: c.plain_uint32 = 0
    mode: SoftmaxMode = SoftmaxMode.SOFTMAX_NORMAL


SOFTMAX_DEFAULT_CFG = SoftmaxConfig()


@cpp_struct(aggregate=True)
@define
class SoftMaxShapeInfo:
    """Rows and columns as stored, then before padding. If empty, the source's `ShapeInfo` holds."""

    srcM: c.plain_uint32 = 0
    srcK: c.plain_uint32 = 0
    oriSrcM: c.plain_uint32 = 0
    oriSrcK: c.plain_uint32 = 0


@cpp_struct(aggregate=True)
@define
class SoftMaxParams(SoftMaxShapeInfo):
    """The shape for `SoftmaxFlashV3`, the number of this tile from 1, and its shifting."""

    loopCnt: c.plain_uint32 = 1
    splitMeanCnt: c.plain_uint32 = 8
    alpha: c.plain_float32 = 0.9375


@cpp_struct(tiling=True)
@define
class SoftMaxTiling:
    """`rangeM` passes of `splitM` rows, then `tailM` rows. A tiling of another shape is ignored."""

    srcM: c.plain_uint32 = 0
    srcK: c.plain_uint32 = 0
    srcSize: c.plain_uint32 = 0
    outMaxM: c.plain_uint32 = 0
    outMaxK: c.plain_uint32 = 0
    outMaxSize: c.plain_uint32 = 0
    splitM: c.plain_uint32 = 0
    splitK: c.plain_uint32 = 0
    splitSize: c.plain_uint32 = 0
    reduceM: c.plain_uint32 = 0
    reduceK: c.plain_uint32 = 0
    reduceSize: c.plain_uint32 = 0
    rangeM: c.plain_uint32 = 0
    tailM: c.plain_uint32 = 0
    tailSplitSize: c.plain_uint32 = 0
    tailReduceSize: c.plain_uint32 = 0


@cpp_struct(tiling=True)
@define
class LogSoftMaxTiling(SoftMaxTiling):
    """The fields of `SoftMaxTiling`. `LogSoftMax` goes by its shape and scratch instead."""
