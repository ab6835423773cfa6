"""The parameter structs of DataCopy, DataCopyPad and InitConstValue."""

from typing import Any

from attrs import define

from ascendsim.memory.dtypes import Int, Scalar

__all__ = [
    "DataCopyExtParams",
    "DataCopyPadExtParams",
    "DataCopyPadParams",
    "DataCopyParams",
    "InitConstValueParams",
    "Nd2NzParams",
    "Nz2NdParamsFull",
]


def _alias(name: str) -> Any:
    return property(lambda self: getattr(self, name), lambda self, to: setattr(self, name, to))


@define(init=False)
class DataCopyParams:
    """Bursts, in 16-bit fields. The strides are gaps; `srcGap` and `dstGap` are their newer names.

    DataCopy takes lengths and gaps in 32 B blocks. DataCopyPad takes `blockLen` and the gap on the
    GM side in bytes.
    """

    blockCount: Int
    blockLen: Int
    srcStride: Int
    dstStride: Int

    srcGap = _alias("srcStride")
    dstGap = _alias("dstStride")

    def __init__(
        self,
        blockCount: Int = 1,
        blockLen: Int = 0,
        srcStride: Int = 0,
        dstStride: Int = 0,
        *,
        srcGap: Int | None = None,
        dstGap: Int | None = None,
    ) -> None:
        self.blockCount = blockCount
        self.blockLen = blockLen
        self.srcStride = srcStride if srcGap is None else srcGap
        self.dstStride = dstStride if dstGap is None else dstGap


@define
class DataCopyExtParams:
    """Bursts for DataCopyPad: `blockLen` and the GM gap are in bytes, the UB gap in blocks."""

    blockCount: Int = 1
    blockLen: Int = 0
    srcStride: Int = 0
    dstStride: Int = 0
    rsv: Int = 0


@define
class DataCopyPadExtParams:
    """Elements to add on each side of a burst, at most 32 B each. `isPad` sets their value."""

    isPad: bool = False
    leftPadding: Int = 0
    rightPadding: Int = 0
    paddingValue: Scalar = 0


@define
class DataCopyPadParams:
    """Like `DataCopyPadExtParams`, but `paddingValue` holds the value's bits."""

    isPad: bool = False
    leftPadding: Int = 0
    rightPadding: Int = 0
    paddingValue: Int = 0


@define
class Nd2NzParams:
    """`ndNum` matrices of `nValue` rows and `dValue` columns, to be cut into 32 B pieces.

    The strides are pitches: `dstNzC0Stride` of pieces and `dstNzNStride` of rows, both in blocks,
    and the others in elements.
    """

    ndNum: Int = 0
    nValue: Int = 0
    dValue: Int = 0
    srcNdMatrixStride: Int = 0
    srcDValue: Int = 0
    dstNzC0Stride: Int = 0
    dstNzNStride: Int = 0
    dstNzMatrixStride: Int = 0


@define
class Nz2NdParamsFull:
    """`ndNum` matrices of `nValue` rows and `dValue` columns, held in pieces 16 elements wide.

    The strides are pitches: `srcNdMatrixStride` in units of 256 elements, `srcNStride` (of pieces)
    in units of 16, and the others in elements.
    """

    ndNum: Int = 1
    nValue: Int = 0
    dValue: Int = 0
    srcNdMatrixStride: Int = 1
    srcNStride: Int = 0
    dstDStride: Int = 0
    dstNdMatrixStride: Int = 1


@define
class InitConstValueParams:
    """`repeatTimes` runs of `blockNum` units, `dstGap` units apart: 32 B in L1, 512 B in L0."""

    repeatTimes: Int = 0
    blockNum: Int = 0
    dstGap: Int = 0
    initValue: Scalar = 0
