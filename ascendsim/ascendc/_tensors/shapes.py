"""The shape that a tensor may carry."""

from collections.abc import Sequence
from enum import IntEnum
from math import prod
from typing import SupportsIndex

from attrs import define

from ascendsim.prototypes import cpp, cpp_enum

__all__ = ["DataFormat", "GetShapeSize", "ShapeInfo"]


@cpp_enum(base="uint8_t")
class DataFormat(IntEnum):
    ND = 0
    NZ = 1
    NCHW = 2
    NC1HWC0 = 3
    NHWC = 4
    NCDHW = 5
    NDC1HWC0 = 6
    FRACTAL_Z_3D = 7


@define(init=False)
class ShapeInfo:
    """A shape as stored, and the original one before padding, which by default is the same."""

    shapeDim: int
    shape: list[int]
    originalShapeDim: int
    originalShape: list[int]
    dataFormat: DataFormat

    def __init__(
        self,
        shapeDim: SupportsIndex = 0,
        shape: Sequence[SupportsIndex] = (),
        originalShapeDim: SupportsIndex | None = None,
        originalShape: Sequence[SupportsIndex] | None = None,
        dataFormat: DataFormat | int = DataFormat.ND,
    ) -> None:
        if originalShape is None:
            # The shorter constructor has the format in third place.
            dataFormat = dataFormat if originalShapeDim is None else int(originalShapeDim)
            originalShapeDim, originalShape = shapeDim, shape
        self.shape = [int(size) for size in shape[: int(shapeDim)]]
        self.originalShape = [int(size) for size in originalShape[: int(originalShapeDim or 0)]]
        self.shapeDim, self.originalShapeDim = len(self.shape), len(self.originalShape)
        self.dataFormat = DataFormat(dataFormat)


@cpp("(ShapeInfo shapeInfo) -> uint64_t")
def GetShapeSize(shapeInfo: ShapeInfo) -> int:
    """The number of elements in the stored shape.

    Pipe: S.
    """
    return prod(shapeInfo.shape)
