"""`Pad` and `UnPad`: rows of any length to whole blocks, and back."""

from collections.abc import Sequence

from attrs import define

from ascendsim.ascendc._copies.data_copy import DataCopy
from ascendsim.ascendc._library._blocks import barrier, pack_rows
from ascendsim.ascendc._library._rows import require_whole_blocks
from ascendsim.ascendc._library._scratch import Scratch, common_type, spans
from ascendsim.ascendc._library._shape_arguments import axes, check_type_size
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.elementwise import Adds
from ascendsim.ascendc._vector.fills import Duplicate
from ascendsim.ascendc._vector.gathers import Gather
from ascendsim.ascendc._vector.masks import ResetMask
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, F32, S16, S32, U16, U32, Int
from ascendsim.memory.units import BLOCK_BYTES, MAX_REPEATS, block_elements, round_up
from ascendsim.prototypes import c, cpp_struct, overloads

__all__ = [
    "GetPadMaxMinTmpSize",
    "GetUnPadMaxMinTmpSize",
    "Pad",
    "PadParams",
    "PadTiling",
    "PadTilingFunc",
    "UnPad",
    "UnPadParams",
    "UnPadTiling",
    "UnPadTilingFunc",
]

WORD_TYPES = (S16, U16, F16, S32, U32, F32)
_LANES = 64  # the offsets that one repeat holds


@cpp_struct()
@define
class PadParams:
    """Columns to add on each side. `padValue` is converted to the type of the tensors."""

    leftPad: c.uint16 = 0
    rightPad: c.uint16 = 0
    padValue: c.int32 = 0


@cpp_struct()
@define
class UnPadParams:
    """Columns to drop on each side. A2 ignores `leftPad`."""

    leftPad: c.uint16 = 0
    rightPad: c.uint16 = 0


@cpp_struct(tiling=True)
@define
class PadTiling:
    """The first three fields are the shape. The others steer the vendor's loops, and are unused."""

    srcHeight: c.plain_uint32 = 0
    srcWidth: c.plain_uint32 = 0
    srcOriWidth: c.plain_uint32 = 0
    widthWithoutLastBlock: c.plain_uint32 = 0
    blocksPerRow: c.plain_uint32 = 0
    heightTiling: c.plain_uint32 = 0
    heightFractal: c.plain_uint32 = 0
    heightFractalTail: c.plain_uint32 = 0
    mainLoopOffset: c.plain_uint32 = 0
    tailBlockOffset: c.plain_uint32 = 0
    tmpBuffer1BlockNum: c.plain_uint32 = 0
    tmpBuffer1RowNum: c.plain_uint32 = 0
    tmpBuffer2Offset: c.plain_uint32 = 0
    widthTiling: c.plain_uint32 = 0
    widthFractal: c.plain_uint32 = 0
    widthFractalTail: c.plain_uint32 = 0
    widthFractalTailAlingned: c.plain_uint32 = 0
    brcbTiling: c.plain_uint32 = 0
    brcbFractal: c.plain_uint32 = 0
    brcbFractalTail: c.plain_uint32 = 0
    maxRepeatTimes: c.plain_uint32 = 0
    brcbTilingRepeatTimes: c.plain_uint32 = 0
    brcbTilingRepeatTimesTail: c.plain_uint32 = 0
    brcbFractalTailRepeatTimes: c.plain_uint32 = 0
    brcbFractalTailRepeatTimesTail: c.plain_uint32 = 0
    reserved: c.plain_uint32 = 0


@cpp_struct(tiling=True)
@define
class UnPadTiling:
    """The first two fields are the shape. The others are unused."""

    srcHeight: c.plain_uint32 = 0
    srcWidth: c.plain_uint32 = 0
    tmpBuffer1BlockNum: c.plain_uint32 = 0
    tmpBuffer1RowNum: c.plain_uint32 = 0
    tmpBuffer2Offset: c.plain_uint32 = 0
    widthTiling: c.plain_uint32 = 0
    widthFractal: c.plain_uint32 = 0
    widthFractalTail: c.plain_uint32 = 0


@overloads(
    "<T>(LocalTensor<T> dstTensor, LocalTensor<T> srcTensor, PadParams padParams,"
    " [LocalTensor<uint8_t> sharedTmpBuffer], PadTiling tiling)"
)
@internal.api("aiv")
def Pad(
    dstTensor: LocalTensor,
    srcTensor: LocalTensor,
    padParams: PadParams,
    tiling: PadTiling,
    sharedTmpBuffer: LocalTensor | None = None,
) -> None:
    """Pad dense rows on both sides, up to the next whole block.

    Rows that are whole blocks already are copied, and `rightPad` columns from `srcOriWidth` on are
    overwritten. The call leaves the mask of its last step.

    Pipe: V. Types: int16_t, uint16_t, half, int32_t, uint32_t, float32.
    """
    dtype = common_type("Pad", WORD_TYPES, dstTensor=dstTensor, srcTensor=srcTensor)
    rows, width, block = tiling.srcHeight, tiling.srcWidth, block_elements(dtype)
    left = internal.integer("Pad", "leftPad", padParams.leftPad)
    right = internal.integer("Pad", "rightPad", padParams.rightPad)
    if width % block:
        pitch, end = left + width + right, left + width
        require_whole_blocks("Pad", "leftPad + srcWidth + rightPad", pitch, dtype)
        operands = {"dstTensor": (dstTensor, rows * pitch), "srcTensor": (srcTensor, rows * width)}
        offsets = Scratch("Pad", sharedTmpBuffer, **operands).take(S32, _LANES)
        _spread_rows(dstTensor, srcTensor, offsets, rows, width, left, pitch)
    else:
        left, pitch, end = 0, width, tiling.srcOriWidth
        DataCopy(dstTensor, srcTensor, rows * width)
    barrier()
    for start, stop in (0, left), (end, min(end + right, pitch)):
        for first in range(start - start % block, stop, block):
            lanes = _lanes(start - first, min(stop - first, block))
            _fill_rows(dstTensor[first], padParams.padValue, lanes, rows, pitch)


def _lanes(start: int, stop: int) -> list[int]:
    return [sum(1 << lane for lane in range(max(start, 0), min(stop, _LANES))), 0]


def _fill_rows(dst: LocalTensor, value: Int, lanes: list[int], rows: int, pitch: int) -> None:
    stride = pitch // block_elements(dst.dtype)
    step, stride = (MAX_REPEATS, stride) if stride <= MAX_REPEATS else (1, 0)
    for row, count in spans(rows, step):
        Duplicate(dst[row * pitch], int(value), lanes, count, 1, stride)


def _spread_rows(
    dst: LocalTensor,
    src: LocalTensor,
    offsets: LocalTensor,
    rows: int,
    width: int,
    left: int,
    pitch: int,
) -> None:
    """Only a gather can read rows that start inside a block."""
    size = dst.dtype.itemsize
    # The offsets count up a binary digit at a time, which spares a wait for the scalar unit.
    Duplicate(offsets, -left * size, _LANES)
    for digit in (1, 2, 4, 8, 16, 32):
        barrier()
        lanes = sum(1 << lane for lane in range(_LANES) if lane & digit)
        Adds(offsets, offsets, digit * size, [lanes, 0], 1, ())
    table = offsets.ReinterpretCast(U32)
    for column in range(0, left + width, _LANES):
        barrier()
        if column:
            Adds(offsets, offsets, _LANES * size, _LANES)
            barrier()
        wanted = _lanes(left - column, left + width - column)
        for row in range(rows):
            Gather(dst[row * pitch + column], src, table, row * width * size, wanted, 1, 0)


@overloads(
    "<T>(LocalTensor<T> dstTensor, LocalTensor<T> srcTensor, UnPadParams unPadParams,"
    " [LocalTensor<uint8_t> sharedTmpBuffer], UnPadTiling tiling)"
)
@internal.api("aiv")
def UnPad(
    dstTensor: LocalTensor,
    srcTensor: LocalTensor,
    unPadParams: UnPadParams,
    tiling: UnPadTiling,
    sharedTmpBuffer: LocalTensor | None = None,
) -> None:
    """Drop the last `rightPad` columns of rows of whole blocks, and pack the rest. No scratch.

    Pipe: V. Types: int16_t, uint16_t, half, int32_t, uint32_t, float32.
    """
    dtype = common_type("UnPad", WORD_TYPES, dstTensor=dstTensor, srcTensor=srcTensor)
    blocks = require_whole_blocks("UnPad", "srcWidth", tiling.srcWidth, dtype)
    kept = tiling.srcWidth - internal.integer("UnPad", "rightPad", unPadParams.rightPad)
    if kept < 0:
        raise ValueError(f"`rightPad` of UnPad is more than the {tiling.srcWidth} columns")
    pack_rows(dstTensor, srcTensor, tiling.srcHeight, blocks, kept * dtype.itemsize)
    ResetMask()


@overloads(
    "(ge::Shape srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue)", host=True
)
def GetPadMaxMinTmpSize(srcShape: Sequence[int], typeSize: int) -> tuple[int, int]:
    """The most and the least bytes of scratch for `Pad`."""
    height, width = axes("GetPadMaxMinTmpSize", srcShape, "H W")
    return 2 * BLOCK_BYTES * round_up(height * width, 16), 2 * BLOCK_BYTES * 16


@overloads(
    "(platform_ascendc::PlatformAscendC _ascendcPlatform, ge::Shape srcShape, uint32_t typeSize,"
    " uint32_t& maxValue, uint32_t& minValue)",
    host=True,
)
def GetUnPadMaxMinTmpSize(srcShape: Sequence[int], typeSize: int) -> tuple[int, int]:
    """The most and the least bytes of scratch for `UnPad`: none."""
    return 0, 0


@overloads(
    "(ge::Shape srcShape, ge::Shape oriSrcShape, uint32_t stackBufferSize, uint32_t typeSize,"
    " PadTiling& tiling)",
    host=True,
)
def PadTilingFunc(
    srcShape: Sequence[int], oriSrcShape: Sequence[int], stackBufferSize: int, typeSize: int
) -> PadTiling:
    """The tiling for `Pad`. `oriSrcShape` is the part of `srcShape` that holds data."""
    call = "PadTilingFunc"
    check_type_size(call, typeSize)
    _, data_width = axes(call, oriSrcShape, "H W")
    height, width = axes(call, srcShape, "H W")
    return PadTiling(height, width, data_width)


@overloads(
    "(ge::Shape srcShape, uint32_t stackBufferSize, uint32_t typeSize, UnPadTiling& tiling)",
    host=True,
)
def UnPadTilingFunc(srcShape: Sequence[int], stackBufferSize: int, typeSize: int) -> UnPadTiling:
    """The tiling for `UnPad`."""
    check_type_size("UnPadTilingFunc", typeSize)
    return UnPadTiling(*axes("UnPadTilingFunc", srcShape, "H W"))
