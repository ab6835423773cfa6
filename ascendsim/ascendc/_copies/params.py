"""The parameter structs of DataCopy, DataCopyPad and InitConstValue."""

from enum import IntEnum
from typing import Annotated, Any

from attrs import define, field

from ascendsim.cce import pad_t
from ascendsim.memory.dtypes import Int, Scalar
from ascendsim.prototypes import c, cpp_enum, cpp_struct

__all__ = [
    "BlockMode",
    "DataCopyEnhancedParams",
    "DataCopyExtParams",
    "DataCopyPadExtParams",
    "DataCopyPadParams",
    "DataCopyParams",
    "DeqScale",
    "InitConstValueParams",
    "Nd2NzParams",
    "Nz2NdParamsFull",
    "SliceInfo",
]

# For a length or a gap that does not fit a field of `DataCopyParams`.
WIDER_FIELDS_HELP = (
    "use DataCopyPad with DataCopyExtParams, whose length and gaps have 32 bits; "
    "its `blockLen` and its gap in GM are in bytes"
)


def wrap_help(struct: str, name: str) -> str:
    """What to do about a value that is too large for its field, if another struct has room."""
    return WIDER_FIELDS_HELP if struct == "DataCopyParams" and name != "blockCount" else ""


def _alias(name: str) -> Any:
    return property(lambda self: getattr(self, name), lambda self, to: setattr(self, name, to))


@cpp_struct(partial=False, aliases={"srcGap": "srcStride", "dstGap": "dstStride"})
@define(init=False)
class DataCopyParams:
    """Bursts, in 16-bit fields. The strides are gaps; `srcGap` and `dstGap` are their newer names.

    DataCopy takes lengths and gaps in 32 B blocks. DataCopyPad takes `blockLen` and the gap on the
    GM side in bytes.
    """

    blockCount: c.uint16 = 1
    blockLen: c.uint16 = 0
    srcStride: c.uint16 = 0
    dstStride: c.uint16 = 0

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


@cpp_struct(partial=False)
@define
class DataCopyExtParams:
    """Bursts for DataCopyPad: `blockLen` and the GM gap are in bytes, the UB gap in blocks."""

    blockCount: c.uint16 = 1
    blockLen: c.uint32 = 0
    srcStride: c.uint32 = 0
    dstStride: c.uint32 = 0
    rsv: c.uint32 = 0


@cpp_struct(template="<T>")
@define
class DataCopyPadExtParams:
    """Elements to add on each side of a burst, at most 32 B each. `isPad` sets their value."""

    isPad: bool = False
    leftPadding: c.uint8 = 0
    rightPadding: c.uint8 = 0
    paddingValue: Annotated[Scalar, "T"] = 0


@cpp_struct()
@define
class DataCopyPadParams:
    """Like `DataCopyPadExtParams`, but `paddingValue` holds the value's bits."""

    isPad: bool = False
    leftPadding: c.uint8 = 0
    rightPadding: c.uint8 = 0
    paddingValue: c.uint64 = 0


@cpp_struct(partial=False)
@define
class Nd2NzParams:
    """`ndNum` matrices of `nValue` rows and `dValue` columns, to be cut into 32 B pieces.

    The strides are pitches: `dstNzC0Stride` of pieces and `dstNzNStride` of rows, both in blocks,
    and the others in elements.
    """

    ndNum: c.uint16 = 0
    nValue: c.uint16 = 0
    dValue: c.uint16 = 0
    srcNdMatrixStride: c.uint16 = 0
    srcDValue: c.uint16 = 0
    dstNzC0Stride: c.uint16 = 0
    dstNzNStride: c.uint16 = 0
    dstNzMatrixStride: c.uint16 = 0


@cpp_struct(partial=False)
@define
class Nz2NdParamsFull:
    """`ndNum` matrices of `nValue` rows and `dValue` columns, held in pieces 16 elements wide.

    The strides are pitches: `srcNdMatrixStride` in units of 256 elements, `srcNStride` (of pieces)
    in units of 16, and the others in elements.
    """

    ndNum: c.uint16 = 1
    nValue: c.uint16 = 0
    dValue: c.uint16 = 0
    srcNdMatrixStride: c.uint16 = 1
    srcNStride: c.uint16 = 0
    dstDStride: c.uint16 = 0
    dstNdMatrixStride: c.uint16 = 1


@cpp_struct(template="<T>", constructors=["repeatTimes, initValue"])
@define
class InitConstValueParams:
    """`repeatTimes` runs of `blockNum` units, `dstGap` units apart: 32 B in L1, 512 B in L0."""

    repeatTimes: c.uint16 = 0
    blockNum: c.uint16 = 0
    dstGap: c.uint16 = 0
    initValue: Annotated[Scalar, "T"] = 0


@cpp_struct(partial=False, constructors=["startIndex, endIndex, stride, burstLen"])
@define
class SliceInfo:
    """One dimension of a slice, the innermost first: from `startIndex` to `endIndex`, inclusive.

    `stride` is the gap between the parts taken. These are `burstLen` blocks in the innermost
    dimension, and single in the others. A `shapeValue` of 0 means the tensor's own shape.
    """

    startIndex: c.plain_uint32 = 0
    endIndex: c.plain_uint32 = 31
    stride: c.plain_uint32 = 0
    burstLen: c.plain_uint32 = 32
    shapeValue: c.plain_uint32 = 0


@cpp_enum(base="uint8_t")
class BlockMode(IntEnum):
    BLOCK_MODE_NORMAL = 0
    BLOCK_MODE_MATRIX = 1
    BLOCK_MODE_VECTOR = 2
    BLOCK_MODE_SMALL_CHANNEL = 3
    BLOCK_MODE_DEPTHWISE = 4


@cpp_enum(base="uint8_t")
class DeqScale(IntEnum):
    DEQ_NONE = 0
    DEQ = 1
    VDEQ = 2
    DEQ8 = 3
    VDEQ8 = 4
    DEQ16 = 5
    VDEQ16 = 6


@cpp_struct(partial=False)
@define
class DataCopyEnhancedParams:
    """Options of the path from L0C to UB. A2 lacks that path, and its other copies ignore them."""

    blockMode: BlockMode = BlockMode.BLOCK_MODE_NORMAL
    deqScale: DeqScale = DeqScale.DEQ_NONE
    deqValue: c.uint64 = 0
    sidStoreMode: c.uint8 = 0
    isRelu: bool = False
    padMode: pad_t = pad_t.PAD_NONE
    padValue: c.uint64 = 0
    deqTensorAddr: c.uint64 = field(default=0, kw_only=True)
