"""Scratch sizes and tilings of the SoftMax family. Each follows from the scratch for one row."""

from math import prod
from typing import NamedTuple

from attrs import astuple

from ascendsim.ascendc._library._rows import BLOCK, REPEAT
from ascendsim.ascendc._library._shape_arguments import Shape, axes, is_half
from ascendsim.ascendc._library._softmax._structs import (
    LogSoftMaxTiling,
    SoftMaxShapeInfo,
    SoftMaxTiling,
)
from ascendsim.memory.units import BLOCK_BYTES
from ascendsim.prototypes import cpp

__all__ = [
    "GetLogSoftMaxMaxTmpSize",
    "GetLogSoftMaxMinTmpSize",
    "GetSoftMaxFlashMaxTmpSize",
    "GetSoftMaxFlashMinTmpSize",
    "GetSoftMaxFlashV2MaxTmpSize",
    "GetSoftMaxFlashV2MinTmpSize",
    "GetSoftMaxFlashV3MaxMinTmpSize",
    "GetSoftMaxGradMaxTmpSize",
    "GetSoftMaxGradMinTmpSize",
    "GetSoftMaxMaxTmpSize",
    "GetSoftMaxMinTmpSize",
    "IsBasicBlockInSoftMax",
    "LogSoftMaxTilingFunc",
    "SoftMaxFlashTilingFunc",
    "SoftMaxFlashV2TilingFunc",
    "SoftMaxFlashV3TilingFunc",
    "SoftMaxGradTilingFunc",
    "SoftMaxTilingFunc",
]

_FLOAT = 4
_BASIC_ELEMENTS = 256 * REPEAT  # a basic block has fewer than this
_BASIC_WIDTH = 2048  # and its rows fewer than this

_ONE_TYPE = "ge::Shape srcShape, uint32_t dataTypeSize"
_TWO_TYPES = "ge::Shape srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2"
_SPACE = "uint32_t localWorkSpaceSize"
_V2_OPTIONS = "bool isUpdate, bool isBasicBlock = false, bool isFlashOutputBrc = false"


class _Matrix(NamedTuple):
    height: int
    width: int
    is_half: bool
    block: int  # elements in a block of the statistics

    @property
    def is_basic(self) -> bool:
        return self.height % BLOCK == 0 and self.width % REPEAT == 0

    def tiling(
        self, space: int, row_bytes: int, *, evenly: bool = True, group: int = BLOCK
    ) -> SoftMaxTiling:
        """Passes of as many rows as fit `space`; `evenly`, with no tail for basic blocks."""
        height, width, _, block = self
        step = min(space // row_bytes, height)
        if evenly and self.is_basic and step > BLOCK:
            step = max(n for n in range(BLOCK, step + 1, BLOCK) if height % n == 0)
            step = _basic_height(step, width)
        if group < step < height:
            step -= step % group
        passes, tail = divmod(height, step) if step else (0, 0)
        whole = height, width, height * width, height, block, height * block
        each = step, width, step * width, step, block, step * block
        return SoftMaxTiling(*whole, *each, passes, tail, tail * width, tail * block)


def _matrix(call: str, shape: Shape, size: int, statistics_size: int | None = None) -> _Matrix:
    *outer, width = axes(call, shape, "M " * (len(shape) - 1) + "K")
    statistics_size = size if statistics_size is None else statistics_size
    is_half(call, statistics_size)
    return _Matrix(prod(outer), width, is_half(call, size), BLOCK_BYTES // statistics_size)


def _basic_height(height: int, width: int) -> int:
    while height > 1 and height * width >= _BASIC_ELEMENTS:
        height //= 2
    return height


def _plain_row(x: _Matrix) -> int:
    return _FLOAT * (x.width + x.block + REPEAT)


def _flash_row(x: _Matrix, is_update: bool) -> int:
    return _FLOAT * (2 * x.width + 4 * x.block) if is_update else _plain_row(x)


def _gradient_row(x: _Matrix, is_front: bool) -> int:
    copies, columns = (3, 2) if x.is_half else (1, 1 if is_front else 2)
    return _FLOAT * (copies * x.width + columns * x.block + REPEAT)


def _v2_row(x: _Matrix, is_basic: bool, spare_repeats: int = 1) -> int:
    columns = 2 if x.is_half and not is_basic else 1
    return _FLOAT * (x.is_half * x.width + columns * x.block + spare_repeats * REPEAT)


def _v2_host_row(x: _Matrix, is_basic: bool) -> int:
    return _v2_row(x, is_basic, 2 if is_basic and x.width == 1024 else 1)


def _v3_row(x: _Matrix) -> int:
    return _FLOAT * (2 * x.width + 5 * x.block + REPEAT)


@cpp(f"({_ONE_TYPE}, bool isReuseSource) -> uint32_t", host=True)
def GetSoftMaxMinTmpSize(srcShape: Shape, dataTypeSize: int, isReuseSource: bool) -> int:
    """The least scratch, in bytes, for `SoftMax` and `SimpleSoftMax`."""
    return _plain_row(_matrix("GetSoftMaxMinTmpSize", srcShape, dataTypeSize))


@cpp(f"({_ONE_TYPE}, bool isReuseSource) -> uint32_t", host=True)
def GetSoftMaxMaxTmpSize(srcShape: Shape, dataTypeSize: int, isReuseSource: bool) -> int:
    """The most scratch, in bytes, that `SoftMax` and `SimpleSoftMax` can use."""
    x = _matrix("GetSoftMaxMaxTmpSize", srcShape, dataTypeSize)
    return x.height * _plain_row(x)


@cpp(f"({_ONE_TYPE}, {_SPACE}, SoftMaxTiling& softmaxTiling)", host=True)
def SoftMaxTilingFunc(srcShape: Shape, dataTypeSize: int, localWorkSpaceSize: int) -> SoftMaxTiling:
    """The tiling of `SoftMax` and `SimpleSoftMax` for so many bytes of scratch."""
    x = _matrix("SoftMaxTilingFunc", srcShape, dataTypeSize)
    return x.tiling(localWorkSpaceSize, _plain_row(x))


@cpp(f"({_ONE_TYPE}, bool isReuseSource) -> uint32_t", host=True)
def GetLogSoftMaxMinTmpSize(srcShape: Shape, dataTypeSize: int, isReuseSource: bool) -> int:
    """The least scratch, in bytes, for `LogSoftMax`."""
    return GetSoftMaxMinTmpSize(srcShape, dataTypeSize, isReuseSource)


@cpp(f"({_ONE_TYPE}, bool isReuseSource) -> uint32_t", host=True)
def GetLogSoftMaxMaxTmpSize(srcShape: Shape, dataTypeSize: int, isReuseSource: bool) -> int:
    """The most scratch, in bytes, that `LogSoftMax` can use."""
    return GetSoftMaxMaxTmpSize(srcShape, dataTypeSize, isReuseSource)


@cpp(f"({_ONE_TYPE}, {_SPACE}, LogSoftMaxTiling& softmaxTiling)", host=True)
def LogSoftMaxTilingFunc(
    srcShape: Shape, dataTypeSize: int, localWorkSpaceSize: int
) -> LogSoftMaxTiling:
    """The tiling of `LogSoftMax` for so many bytes of scratch."""
    return LogSoftMaxTiling(*astuple(SoftMaxTilingFunc(srcShape, dataTypeSize, localWorkSpaceSize)))


@cpp("(SoftMaxTiling tiling, uint32_t dataTypeSize = 2) -> bool", host=True)
def IsBasicBlockInSoftMax(tiling: SoftMaxTiling, dataTypeSize: int = 2) -> bool:
    """Whether `isBasicBlock` may be set with this tiling."""
    fills_a_repeat = tiling.srcK * dataTypeSize >= REPEAT * _FLOAT
    is_even = tiling.tailM == 0 and tiling.srcK % REPEAT == 0
    return is_even and fills_a_repeat and tiling.srcK < _BASIC_WIDTH


@cpp(f"({_ONE_TYPE}, bool isUpdate, bool isReuseSource) -> uint32_t", host=True)
def GetSoftMaxFlashMinTmpSize(
    srcShape: Shape, dataTypeSize: int, isUpdate: bool, isReuseSource: bool
) -> int:
    """The least scratch, in bytes, for `SoftmaxFlash`."""
    return _flash_row(_matrix("GetSoftMaxFlashMinTmpSize", srcShape, dataTypeSize), isUpdate)


@cpp(f"({_ONE_TYPE}, bool isUpdate, bool isReuseSource) -> uint32_t", host=True)
def GetSoftMaxFlashMaxTmpSize(
    srcShape: Shape, dataTypeSize: int, isUpdate: bool, isReuseSource: bool
) -> int:
    """The most scratch, in bytes, that `SoftmaxFlash` can use."""
    x = _matrix("GetSoftMaxFlashMaxTmpSize", srcShape, dataTypeSize)
    return x.height * _flash_row(x, isUpdate)


@cpp(f"({_ONE_TYPE}, {_SPACE}, SoftMaxTiling& tiling, bool isUpdate = false)", host=True)
def SoftMaxFlashTilingFunc(
    srcShape: Shape, dataTypeSize: int, localWorkSpaceSize: int, isUpdate: bool = False
) -> SoftMaxTiling:
    """The tiling of `SoftmaxFlash` for so many bytes of scratch."""
    x = _matrix("SoftMaxFlashTilingFunc", srcShape, dataTypeSize)
    return x.tiling(localWorkSpaceSize, _flash_row(x, isUpdate))


@cpp(f"({_ONE_TYPE}, bool isFront, bool isReuseSource) -> uint32_t", host=True)
def GetSoftMaxGradMinTmpSize(
    srcShape: Shape, dataTypeSize: int, isFront: bool, isReuseSource: bool
) -> int:
    """The least scratch, in bytes, for `SoftmaxGrad` and `SoftmaxGradFront`."""
    return _gradient_row(_matrix("GetSoftMaxGradMinTmpSize", srcShape, dataTypeSize), isFront)


@cpp(f"({_ONE_TYPE}, bool isFront, bool isReuseSource) -> uint32_t", host=True)
def GetSoftMaxGradMaxTmpSize(
    srcShape: Shape, dataTypeSize: int, isFront: bool, isReuseSource: bool
) -> int:
    """The most scratch, in bytes, that `SoftmaxGrad` and `SoftmaxGradFront` can use."""
    x = _matrix("GetSoftMaxGradMaxTmpSize", srcShape, dataTypeSize)
    return x.height * _gradient_row(x, isFront)


@cpp(f"({_ONE_TYPE}, {_SPACE}, SoftMaxTiling& tiling, bool isFront = false)", host=True)
def SoftMaxGradTilingFunc(
    srcShape: Shape, dataTypeSize: int, localWorkSpaceSize: int, isFront: bool = False
) -> SoftMaxTiling:
    """The tiling of `SoftmaxGrad` and `SoftmaxGradFront` for so many bytes of scratch."""
    x = _matrix("SoftMaxGradTilingFunc", srcShape, dataTypeSize)
    return x.tiling(localWorkSpaceSize, _gradient_row(x, isFront))


@cpp(f"({_TWO_TYPES}, {_V2_OPTIONS}) -> uint32_t", host=True)
def GetSoftMaxFlashV2MinTmpSize(
    srcShape: Shape,
    dataTypeSize1: int,
    dataTypeSize2: int,
    isUpdate: bool,
    isBasicBlock: bool = False,
    isFlashOutputBrc: bool = False,
) -> int:
    """The least scratch, in bytes, for `SoftmaxFlashV2`. The second type is the statistics'."""
    x = _matrix("GetSoftMaxFlashV2MinTmpSize", srcShape, dataTypeSize1, dataTypeSize2)
    is_basic = isBasicBlock and x.width % REPEAT == 0
    height = BLOCK if is_basic else 1
    if isFlashOutputBrc:
        height = min(BLOCK_BYTES // dataTypeSize1, x.height)
    return height * _v2_host_row(x, is_basic)


@cpp(f"({_TWO_TYPES}, {_V2_OPTIONS}) -> uint32_t", host=True)
def GetSoftMaxFlashV2MaxTmpSize(
    srcShape: Shape,
    dataTypeSize1: int,
    dataTypeSize2: int,
    isUpdate: bool,
    isBasicBlock: bool = False,
    isFlashOutputBrc: bool = False,
) -> int:
    """The most scratch, in bytes, that `SoftmaxFlashV2` can use."""
    x = _matrix("GetSoftMaxFlashV2MaxTmpSize", srcShape, dataTypeSize1, dataTypeSize2)
    is_basic = isBasicBlock and x.is_basic
    height = _basic_height(x.height, x.width) if is_basic else x.height
    return height * _v2_host_row(x, is_basic)


def _v2_tiling_on_host(
    srcShape: Shape,
    dataTypeSize1: int,
    dataTypeSize2: int,
    localWorkSpaceSize: int,
    isUpdate: bool,
    isBasicBlock: bool = False,
    isFlashOutputBrc: bool = False,
) -> SoftMaxTiling:
    x = _matrix("SoftMaxFlashV2TilingFunc", srcShape, dataTypeSize1, dataTypeSize2)
    is_basic = isBasicBlock and x.is_basic
    group = BLOCK_BYTES // dataTypeSize1 if isFlashOutputBrc else BLOCK
    return x.tiling(localWorkSpaceSize, _v2_host_row(x, is_basic), evenly=is_basic, group=group)


def _v2_tiling_in_kernel(
    shapeInfo: SoftMaxShapeInfo,
    dataTypeSize1: int,
    dataTypeSize2: int,
    localWorkSpaceSize: int,
    isUpdate: bool = False,
    isBasicBlock: bool = False,
    isDataFormatNZ: bool = False,
    isFlashOutputBrc: bool = False,
) -> SoftMaxTiling:
    shape = shapeInfo.srcM, shapeInfo.srcK
    x = _matrix("SoftMaxFlashV2TilingFunc", shape, dataTypeSize1, dataTypeSize2)
    is_basic = isBasicBlock and x.is_basic and not isDataFormatNZ
    row_bytes = _FLOAT * (x.width + 6 * BLOCK) if isDataFormatNZ else _v2_row(x, is_basic)
    group = BLOCK_BYTES // dataTypeSize1 if isFlashOutputBrc else BLOCK
    return x.tiling(localWorkSpaceSize, row_bytes, evenly=is_basic, group=group)


# C++ has the kernel's form in `softmax.h`, since kernels use it in constant expressions.
@cpp(f"({_TWO_TYPES}, {_SPACE}, SoftMaxTiling& tiling, {_V2_OPTIONS})", host=True)
def SoftMaxFlashV2TilingFunc(
    srcShape: Shape | SoftMaxShapeInfo,
    dataTypeSize1: int,
    dataTypeSize2: int,
    localWorkSpaceSize: int,
    isUpdate: bool = False,
    isBasicBlock: bool = False,
    *options: bool,
    **named_options: bool,
) -> SoftMaxTiling:
    """The tiling of `SoftmaxFlashV2` for so many bytes of scratch.

    The host passes a shape, and last `isFlashOutputBrc`. A kernel passes a `SoftMaxShapeInfo`, and
    last `isDataFormatNZ` and `isFlashOutputBrc`.
    """
    common = dataTypeSize1, dataTypeSize2, localWorkSpaceSize, isUpdate, isBasicBlock
    if isinstance(srcShape, SoftMaxShapeInfo):
        return _v2_tiling_in_kernel(srcShape, *common, *options, **named_options)
    return _v2_tiling_on_host(srcShape, *common, *options, **named_options)


@cpp(
    f"({_TWO_TYPES}, uint32_t& maxValue, uint32_t& minValue, bool isUpdate,"
    " bool isBasicBlock = false)",
    host=True,
)
def GetSoftMaxFlashV3MaxMinTmpSize(
    srcShape: Shape,
    dataTypeSize1: int,
    dataTypeSize2: int,
    isUpdate: bool,
    isBasicBlock: bool = False,
) -> tuple[int, int]:
    """The most and the least scratch, in bytes, for `SoftmaxFlashV3`."""
    x = _matrix("GetSoftMaxFlashV3MaxMinTmpSize", srcShape, dataTypeSize1, dataTypeSize2)
    return x.height * _v3_row(x), _v3_row(x)


@cpp(
    f"({_TWO_TYPES}, {_SPACE}, SoftMaxTiling& tiling, bool isUpdate, bool isBasicBlock = false)",
    host=True,
)
def SoftMaxFlashV3TilingFunc(
    srcShape: Shape,
    dataTypeSize1: int,
    dataTypeSize2: int,
    localWorkSpaceSize: int,
    isUpdate: bool,
    isBasicBlock: bool = False,
) -> SoftMaxTiling:
    """The tiling of `SoftmaxFlashV3` for so many bytes of scratch."""
    x = _matrix("SoftMaxFlashV3TilingFunc", srcShape, dataTypeSize1, dataTypeSize2)
    return x.tiling(localWorkSpaceSize, _v3_row(x), evenly=False)
