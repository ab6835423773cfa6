"""SoftMax over rows that arrive in tiles, with a running maximum and sum."""

from typing import NamedTuple

from ascendsim.ascendc._library._folds import MAX, SUM, reduce_blocks, spread
from ascendsim.ascendc._library._rows import BLOCK, REPEAT, Rows, column, dense, row_steps
from ascendsim.ascendc._library._scratch import common_type
from ascendsim.ascendc._library._softmax._plain import exponentiate
from ascendsim.ascendc._library._softmax._structs import (
    SOFTMAX_DEFAULT_CFG,
    SoftmaxConfig,
    SoftmaxMode,
    SoftMaxParams,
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
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.elementwise import Add, Div, Exp, Max, Mul, Muls, Sub
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, F32
from ascendsim.prototypes import overloads

__all__ = ["SoftmaxFlash", "SoftmaxFlashV2", "SoftmaxFlashV3"]

_PARTS = 8  # of a row, each of which SoftmaxFlashV3 shifts by its own mean
_TEMPLATE = f"bool isUpdate = false, {OPTIONS}, {NZ}, {CONFIG}"
_V2_OPERANDS = (
    "Statistics expSumTensor, Statistics maxTensor, Data srcTensor, Data expMaxTensor,"
    f" Statistics inExpSumTensor, Statistics inMaxTensor, {SCRATCH_AND_TILING}, {SHAPE}"
)


class _Running(NamedTuple):
    """The statistics after this tile and, unless it is the first, those before it."""

    sums: LocalTensor
    maxima: LocalTensor
    exp_max: LocalTensor
    old_sums: LocalTensor
    old_maxima: LocalTensor
    is_update: bool

    def named(self, names: str) -> dict[str, LocalTensor]:
        """Those that the call touches."""
        touched = self[:5] if self.is_update else self[:2]
        return dict(zip(names.split(), touched, strict=False))


def _rescale(tile: Tile, peak: Rows, old_peak: Rows) -> Rows:
    """Raise `peak` to `old_peak`, and give the factor by which earlier tiles shrink."""
    factor = tile.spare_column(2)
    tile.v(Max, peak, peak, old_peak)
    tile.v(Sub, factor, old_peak, peak)
    tile.v(Exp, factor, factor)
    return factor


def _add_up(tile: Tile, y: Rows, factor: Rows | None, running: _Running) -> Rows:
    """Write and give the new sums. The tile's first column is left with earlier tiles' share."""
    earlier, total = tile.columns[0], tile.spare_column(1)
    if factor is not None:
        tile.v(Mul, earlier, factor, tile.read(running.old_sums, total))
    tile.reduce(SUM, total, y)
    if factor is not None:
        tile.v(Add, total, total, earlier)
    tile.write(running.sums, total)
    return total


def _advance(
    tile: Tile, dst: LocalTensor, x: Rows, peak: Rows, running: _Running
) -> tuple[Rows, Rows | None]:
    """exp(x - max) for the new maxima, which it writes, and the factor for earlier tiles."""
    factor = None
    if running.is_update:
        factor = _rescale(tile, peak, tile.read(running.old_maxima, tile.spare_column(1)))
    tile.write(running.maxima, peak)
    return exponentiate(tile, dst, x, peak), factor


@overloads(
    *with_float_statistics(
        f"<T, {OPTIONS}>(Data dstTensor, Statistics sumTensor, Statistics maxTensor,"
        " Data srcTensor, Data expMaxTensor, Statistics inSumTensor, Statistics inMaxTensor,"
        f" {SCRATCH_AND_TILING}, bool isUpdate = false, {SHAPE})"
    )
)
@internal.api("aiv")
def SoftmaxFlash(
    dstTensor: LocalTensor,
    sumTensor: LocalTensor,
    maxTensor: LocalTensor,
    srcTensor: LocalTensor,
    expMaxTensor: LocalTensor,
    inSumTensor: LocalTensor,
    inMaxTensor: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    tiling: SoftMaxTiling,
    isUpdate: bool = False,
    softmaxShapeInfo: SoftMaxShapeInfo | None = None,
    isReuseSource: bool = False,
    isBasicBlock: bool = False,
) -> None:
    """Like `SoftmaxFlashV2`, but dst is divided by the sum, and expMax is the old sum's share.

    Pipe: V. Types: half, float32.
    """
    call, data = "SoftmaxFlash", {"dstTensor": dstTensor, "srcTensor": srcTensor}
    running = _Running(sumTensor, maxTensor, expMaxTensor, inSumTensor, inMaxTensor, isUpdate)
    statistics = running.named("sumTensor maxTensor expMaxTensor inSumTensor inMaxTensor")
    layout = layout_of(call, srcTensor, tiling, softmaxShapeInfo)
    with row_steps(barrier_before=not isUpdate or srcTensor.dtype == F32) as v:
        for tile in tiles(v, call, layout, sharedTmpBuffer, data, statistics):
            (first_column,), x = tile.columns, tile.load(srcTensor)
            y, factor = _advance(tile, dstTensor, x, tile.reduce(MAX, first_column, x), running)
            total = _add_up(tile, y, factor, running)
            if isUpdate:
                v(Div, first_column, first_column, total)
                tile.write(expMaxTensor, first_column)
            v(Div, y, y, total)
            tile.store(dstTensor, y)


@overloads(
    *with_float_statistics(f"<T, {_TEMPLATE}>(Data dstTensor, {_V2_OPERANDS})"),
    with_float_statistics(
        f"<T, {_TEMPLATE}>(Data dstTensor, Statistics outReduceMax, {_V2_OPERANDS})"
    )[0],
)
@internal.api("aiv")
def SoftmaxFlashV2(
    dstTensor: LocalTensor,
    *,
    outReduceMax: LocalTensor | None = None,
    expSumTensor: LocalTensor,
    maxTensor: LocalTensor,
    srcTensor: LocalTensor,
    expMaxTensor: LocalTensor,
    inExpSumTensor: LocalTensor,
    inMaxTensor: LocalTensor,
    sharedTmpBuffer: LocalTensor | None = None,
    tiling: SoftMaxTiling,
    softmaxShapeInfo: SoftMaxShapeInfo | None = None,
    isUpdate: bool = False,
    isReuseSource: bool = False,
    isBasicBlock: bool = False,
    isDataFormatNZ: bool = False,
    config: SoftmaxConfig = SOFTMAX_DEFAULT_CFG,
) -> None:
    """dst = exp(src - max), with each row's maximum and sum of dst.

    With `isUpdate` those include earlier tiles, whose results shrink by expMax = exp(inMax - max),
    and `outReduceMax` gets this tile's own maxima. Each output may replace its input.

    Pipe: V. Types: half, float32.
    """
    call, data = "SoftmaxFlashV2", {"dstTensor": dstTensor, "srcTensor": srcTensor}
    running = _Running(expSumTensor, maxTensor, expMaxTensor, inExpSumTensor, inMaxTensor, isUpdate)
    statistics = running.named("expSumTensor maxTensor expMaxTensor inExpSumTensor inMaxTensor")
    is_packed = config.mode == SoftmaxMode.SOFTMAX_OUTPUT_WITHOUT_BRC and not isDataFormatNZ
    if outReduceMax is not None and not is_packed:
        raise ValueError(
            f"with `outReduceMax`, {call} does nothing unless the data is ND and `config.mode` "
            "is SOFTMAX_OUTPUT_WITHOUT_BRC"
        )
    is_trusted = outReduceMax is not None or not config.isCheckTiling
    shape = call, srcTensor, tiling, softmaxShapeInfo
    layout = layout_of(*shape, is_nz=isDataFormatNZ, config=config, trusts_tiling=is_trusted)
    layout = layout._replace(is_packed=is_packed)
    if isDataFormatNZ and sharedTmpBuffer is not None:
        # The tiling functions do not allow for NZ, so the vendor's call falls back on the stack.
        floats = layout.stored_width + BLOCK + REPEAT
        if sharedTmpBuffer.ReinterpretCast(F32).GetSize() < floats:
            sharedTmpBuffer = None
    with row_steps(barrier_before=not isDataFormatNZ) as v:
        for tile in tiles(v, call, layout, sharedTmpBuffer, data, statistics):
            x = tile.load(srcTensor)
            peak = tile.reduce(MAX, tile.columns[0], x)
            if isUpdate and outReduceMax is not None:
                tile.write(outReduceMax, peak)
            y, factor = _advance(tile, dstTensor, x, peak, running)
            if factor is not None:
                tile.write(expMaxTensor, factor)
            tile.store(dstTensor, y)
            _add_up(tile, y, factor, running)


@overloads(
    f"<T, U, {_TEMPLATE}>(LocalTensor<T> dstTensor, LocalTensor<U> meanTensor,"
    " LocalTensor<U> expSumTensor, LocalTensor<U> maxTensor, LocalTensor<T> srcTensor,"
    " LocalTensor<T> expMaxTensor, LocalTensor<U> inMeanTensor, LocalTensor<U> inExpSumTensor,"
    f" LocalTensor<U> inMaxTensor, {SCRATCH_AND_TILING}, SoftMaxParams params)"
)
@internal.api("aiv")
def SoftmaxFlashV3(
    dstTensor: LocalTensor,
    meanTensor: LocalTensor,
    expSumTensor: LocalTensor,
    maxTensor: LocalTensor,
    srcTensor: LocalTensor,
    expMaxTensor: LocalTensor,
    inMeanTensor: LocalTensor,
    inExpSumTensor: LocalTensor,
    inMaxTensor: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    tiling: SoftMaxTiling,
    params: SoftMaxParams,
    isUpdate: bool = False,
    isReuseSource: bool = False,
    isBasicBlock: bool = False,
    isDataFormatNZ: bool = False,
    config: SoftmaxConfig = SOFTMAX_DEFAULT_CFG,
) -> None:
    """`SoftmaxFlashV2` for scores from which `alpha` times a local mean was taken (PASA).

    It also keeps a running mean. Rows have at least 512 elements, in multiples of 64.

    Pipe: V. Types: half, with float32 statistics.
    """
    call, data = "SoftmaxFlashV3", {"dstTensor": dstTensor, "srcTensor": srcTensor}
    common_type(call, (F16,), **data)
    common_type(call, (F32,), meanTensor=meanTensor, expSumTensor=expSumTensor, maxTensor=maxTensor)
    running = _Running(expSumTensor, maxTensor, expMaxTensor, inExpSumTensor, inMaxTensor, isUpdate)
    statistics = running.named("expSumTensor maxTensor expMaxTensor inExpSumTensor inMaxTensor")
    statistics["meanTensor"] = meanTensor
    layout = layout_of(call, srcTensor, tiling, params, trusts_tiling=True)
    _check_v3(call, layout.width, layout.stored_width, params)
    gain = params.alpha / (1 - params.alpha)
    with row_steps(barrier_before=True, barrier_after=True) as v:
        for tile in tiles(v, call, layout, sharedTmpBuffer, data, statistics, columns=3):
            peak, mean, shift = tile.columns
            x = tile.load(srcTensor)
            _level_parts(tile, x, mean, gain)
            tile.reduce(MAX, peak, x)
            factor = None
            if isUpdate:
                # Both this tile's maxima and the old ones move to the level of the new mean.
                old_mean, old_peak = tile.read(inMeanTensor, shift), tile.spare_column(1)
                v(Sub, shift, mean, old_mean)
                v(Muls, old_peak, shift, -gain / params.loopCnt)
                v(Add, old_peak, old_peak, tile.read(inMaxTensor, old_peak))
                v(Muls, mean, shift, 1 / params.loopCnt)
                v(Add, mean, mean, old_mean)
                v(Muls, shift, shift, gain * (1 - 1 / params.loopCnt))
                v(Add, peak, peak, shift)
                factor = _rescale(tile, peak, old_peak)
                tile.write(expMaxTensor, factor)
            tile.write(meanTensor, mean)
            tile.write(maxTensor, peak)
            if isUpdate:
                v(Sub, peak, peak, shift)
            y = exponentiate(tile, dstTensor, x, peak)
            tile.store(dstTensor, y)
            _add_up(tile, y, factor, running)


def _check_v3(call: str, width: int, stored_width: int, params: SoftMaxParams) -> None:
    if width != stored_width or width < _PARTS * REPEAT or width % REPEAT:
        raise ValueError(
            f"{call} takes unpadded rows of at least 512 elements, in multiples of 64; "
            f"`srcK` is {stored_width} and `oriSrcK` {width}"
        )
    if params.splitMeanCnt != _PARTS or params.loopCnt < 1 or params.alpha == 1:
        raise ValueError(
            f"{call} takes a `splitMeanCnt` of 8, a `loopCnt` from 1 and an `alpha` other than 1; "
            f"got {params}"
        )


def _level_parts(tile: Tile, x: Rows, mean: Rows, gain: float) -> None:
    """Fill `mean`, and move each eighth of a row by `gain` times its own mean's excess over it.

    The local means group the elements as the vendor's manual does, which past the first 512 is
    not by eighths.
    """
    v, sums, local = tile.v, tile.spare, tile.columns[0]
    with v.together():
        for part in range(_PARTS):
            operands = sums.tensor[part * BLOCK], x.tensor[part * REPEAT]
            reduce_blocks(v, SUM, *operands, x.height * REPEAT, x.stride, dst_stride=_PARTS)
    for start in range(_PARTS * REPEAT, x.width, REPEAT):
        v(Add, sums, sums, x.cut(start, REPEAT))
    v.begin()
    reduce_blocks(v, SUM, local.tensor, sums.tensor, x.height * REPEAT)
    v(Muls, local, local, _PARTS / x.width)
    v(Muls, mean, tile.reduce(SUM, mean, local), 1 / _PARTS)
    v(Sub, local, local, mean)
    v(Muls, local, local, gain)
    parts = dense(x.tensor, x.height * _PARTS, x.width // _PARTS)
    shifts = spread(v, column(sums.tensor, parts.height), local.tensor, 0, sums.tensor)
    v(Add, parts, parts, shifts)
