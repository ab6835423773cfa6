"""SoftMax over whole rows."""

import math

from ascendsim.ascendc._library._folds import MAX, SUM
from ascendsim.ascendc._library._rows import FLOATS, Rows, require_whole_blocks, row_steps
from ascendsim.ascendc._library._scratch import common_type, forbid_overlap
from ascendsim.ascendc._library._softmax._structs import (
    SOFTMAX_DEFAULT_CFG,
    LogSoftMaxTiling,
    SoftmaxConfig,
    SoftMaxShapeInfo,
    SoftMaxTiling,
)
from ascendsim.ascendc._library._softmax._tiles import (
    CONFIG,
    NZ,
    OPTIONS,
    SCRATCH_AND_TILING,
    SHAPE,
    Tile,
    layout_of,
    tiles,
    with_float_statistics,
)
from ascendsim.ascendc._sync.events import HardEvent, exchange
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.elementwise import Div, Exp, Ln, Muls, Sub
from ascendsim.ascendc._vector.fills import Duplicate
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, Scalar, bit_width, raw_type
from ascendsim.memory.units import FRACTAL_SIDE, block_elements
from ascendsim.prototypes import overloads

__all__ = ["AdjustSoftMaxRes", "LogSoftMax", "SimpleSoftMax", "SoftMax"]

_TAIL = f"{SCRATCH_AND_TILING}, {SHAPE}"


def exponentiate(tile: Tile, dst: LocalTensor, x: Rows, peak: Rows) -> Rows:
    """exp(x - peak), at the home of `dst`."""
    y = tile.home(dst)
    tile.v(Sub, y, x, peak)
    tile.v(Exp, y, y)
    return y


def _softmax(
    tile: Tile,
    dst: LocalTensor,
    src: LocalTensor,
    sums: LocalTensor | None,
    maxima: LocalTensor | None,
) -> Rows:
    (statistic,) = tile.columns
    x = tile.load(src)
    tile.reduce(MAX, statistic, x)
    if maxima is not None:
        tile.write(maxima, statistic)
    y = exponentiate(tile, dst, x, statistic)
    tile.reduce(SUM, statistic, y)
    if sums is not None:
        tile.write(sums, statistic)
    tile.v(Div, y, y, statistic)
    return y


@overloads(
    *with_float_statistics(
        f"<T, {OPTIONS}, {NZ}, {CONFIG}>"
        f"(Data dstTensor, Statistics sumTensor, Statistics maxTensor, Data srcTensor, {_TAIL})"
    ),
    f"<T, {OPTIONS}, {CONFIG}>(LocalTensor<T> dstTensor, LocalTensor<T> srcTensor, {_TAIL})",
)
@internal.api("aiv")
def SoftMax(
    dstTensor: LocalTensor,
    *,
    sumTensor: LocalTensor | None = None,
    maxTensor: LocalTensor | None = None,
    srcTensor: LocalTensor,
    sharedTmpBuffer: LocalTensor | None = None,
    tiling: SoftMaxTiling,
    softmaxShapeInfo: SoftMaxShapeInfo | None = None,
    isReuseSource: bool = False,
    isBasicBlock: bool = False,
    isDataFormatNZ: bool = False,
    config: SoftmaxConfig = SOFTMAX_DEFAULT_CFG,
) -> None:
    """dst = exp(src - max) / sum, for each row. Each row's sum and maximum fill a block.

    They may be float when the data is half. The arithmetic is in float, and may be in place.

    Pipe: V. Types: half, float32.
    """
    call, data = "SoftMax", {"dstTensor": dstTensor, "srcTensor": srcTensor}
    optional = {"sumTensor": sumTensor, "maxTensor": maxTensor}
    statistics = {name: each for name, each in optional.items() if each is not None}
    shape = call, srcTensor, tiling, softmaxShapeInfo
    layout = layout_of(*shape, is_nz=isDataFormatNZ, config=config, skips_padding_rows=True)
    with row_steps(barrier_before=not isDataFormatNZ) as v:
        for tile in tiles(v, call, layout, sharedTmpBuffer, data, statistics):
            tile.store(dstTensor, _softmax(tile, dstTensor, srcTensor, sumTensor, maxTensor))


@overloads(
    f"<T, bool isReuseSource = false, {NZ}>(LocalTensor<T> dst, LocalTensor<T> sum,"
    " LocalTensor<T> max, LocalTensor<T> src, LocalTensor<uint8_t> sharedTmpBuffer,"
    f" LogSoftMaxTiling tiling, {SHAPE})"
)
@internal.api("aiv")
def LogSoftMax(
    dst: LocalTensor,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    sharedTmpBuffer: LocalTensor,
    tiling: LogSoftMaxTiling,
    softmaxShapeInfo: SoftMaxShapeInfo | None = None,
    *,
    isReuseSource: bool = False,
    isDataFormatNZ: bool = False,
) -> None:
    """The logarithm to base 10 of `SoftMax`, so minus infinity where that underflows.

    Pipe: V. Types: half, float32.
    """
    call, data, statistics = "LogSoftMax", {"dst": dst, "src": src}, {"sum": sum, "max": max}
    shape = call, src, None, softmaxShapeInfo
    layout = layout_of(*shape, is_nz=isDataFormatNZ, skips_padding_rows=True)
    count = layout.height * layout.stored_width
    forbid_overlap(call, dst=(dst, count), src=(src, count))
    with row_steps(barrier_before=not isDataFormatNZ) as v:
        for tile in tiles(v, call, layout, sharedTmpBuffer, data, statistics):
            y = _softmax(tile, dst, src, sum, max)
            v(Ln, y, y)
            v(Muls, y, y, math.log10(math.e))
            tile.store(dst, y)


@overloads(
    *with_float_statistics(
        f"<T, {OPTIONS}, {NZ}, {CONFIG}>"
        f"(Data dstTensor, Statistics inSumTensor, Statistics inMaxTensor, Data srcTensor, {_TAIL})"
    )
)
@internal.api("aiv")
def SimpleSoftMax(
    dstTensor: LocalTensor,
    inSumTensor: LocalTensor,
    inMaxTensor: LocalTensor,
    srcTensor: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    tiling: SoftMaxTiling,
    softmaxShapeInfo: SoftMaxShapeInfo | None = None,
    isReuseSource: bool = False,
    isBasicBlock: bool = False,
    isDataFormatNZ: bool = False,
    config: SoftmaxConfig = SOFTMAX_DEFAULT_CFG,
) -> None:
    """dst = exp(src - max) / sum, with each row's sum and maximum given as `SoftMax` gives them.

    Pipe: V. Types: half, float32.
    """
    call, data = "SimpleSoftMax", {"dstTensor": dstTensor, "srcTensor": srcTensor}
    statistics = {"inSumTensor": inSumTensor, "inMaxTensor": inMaxTensor}
    is_half = common_type(call, FLOATS, **data) == F16
    shape = call, srcTensor, tiling if is_half else None, softmaxShapeInfo
    layout = layout_of(*shape, is_nz=isDataFormatNZ, skips_padding_rows=is_half)
    with row_steps(barrier_before=is_half, barrier_after=is_half) as v:
        operands = call, layout, sharedTmpBuffer, data, statistics
        for tile in tiles(v, *operands, columns=is_half, reduces=False):
            spare = tile.columns[0] if is_half else tile.spare
            y = exponentiate(tile, dstTensor, tile.load(srcTensor), tile.read(inMaxTensor, spare))
            v(Div, y, y, tile.read(inSumTensor, spare))
            tile.store(dstTensor, y)


@overloads(
    f"<T1, T2, {NZ}, uint8_t stepSizeMode = 0>(LocalTensor<T1> softMaxRes,"
    " LocalTensor<T2> maxTensor, uint32_t from_, PrimT<T1> to, SoftMaxShapeInfo softmaxShapeInfo)"
    " -> bool"
)
@internal.api("aiv")
def AdjustSoftMaxRes(
    softMaxRes: LocalTensor,
    maxTensor: LocalTensor,
    from_: int,
    to: Scalar,
    softmaxShapeInfo: SoftMaxShapeInfo,
    *,
    isDataFormatNZ: bool = False,
    stepSizeMode: int = 0,
) -> bool:
    """Fill with `to` each row whose maximum has the bits `from_`, and say whether there was one.

    With `stepSizeMode`, the maxima take an element each instead of a block.

    Pipe: S, V. Types: half, float32.
    """
    call, height, width = "AdjustSoftMaxRes", softmaxShapeInfo.srcM, softmaxShapeInfo.srcK
    require_whole_blocks(call, "srcK", width, common_type(call, FLOATS, softMaxRes=softMaxRes))
    dtype = common_type(call, FLOATS, maxTensor=maxTensor)
    bits, wanted = maxTensor.ReinterpretCast(raw_type(dtype)), from_ % (1 << bit_width(dtype))
    step = 1 if stepSizeMode and not isDataFormatNZ else block_elements(dtype)
    side = FRACTAL_SIDE if isDataFormatNZ else width
    is_adjusted = False
    exchange(HardEvent.V_S)
    with row_steps() as v, v.together():
        for row in range(height):
            found = bits.GetValue(row * step)
            if internal.is_unknown(found) or found == wanted:
                v(Duplicate, Rows(softMaxRes[row * side], width // side, side, height * side), to)
                is_adjusted = True
    return is_adjusted
