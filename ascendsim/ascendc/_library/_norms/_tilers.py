"""The functions that make the tilings of the norms."""

from bisect import bisect_right
from typing import TypeVar

import numpy as np

from ascendsim.ascendc._library._norms._sizes import (
    FLOAT,
    GetBatchNormMaxMinTmpSize,
    GetDeepNormMaxMinTmpSize,
    GetRmsNormMaxMinTmpSize,
    batch_shape,
    gradient_copies,
    group_depth,
    matrix_copies,
    padded,
)
from ascendsim.ascendc._library._norms._tilings import (
    BatchNormTiling,
    DeepNormTiling,
    GroupNormTiling,
    LayerNormGradBetaTiling,
    LayerNormGradTiling,
    LayerNormSeparateTiling,
    LayerNormTiling,
    RmsNormTiling,
)
from ascendsim.ascendc._library._rows import BLOCK, REPEAT
from ascendsim.ascendc._library._shape_arguments import Shape, axes, is_half
from ascendsim.memory.units import BLOCK_BYTES, MAX_REPEATS, round_up
from ascendsim.prototypes import cpp, overloads

__all__ = [
    "GetBatchNormNDTilingInfo",
    "GetDeepNormTilingInfo",
    "GetGroupNormNDTilingInfo",
    "GetLayerNormGradBetaNDTilingInfo",
    "GetLayerNormGradNDTilingInfo",
    "GetLayerNormNDTilingInfo",
    "GetLayerNormNDTillingInfo",
    "GetRmsNormTilingInfo",
]

Layer = TypeVar("Layer", bound=LayerNormTiling)

_SHAPES = "ge::Shape srcShape, ge::Shape originSrcShape"
_SPACE = "uint32_t stackBufferSize, uint32_t typeSize, bool isReuseSource"


def _reciprocal(count: int) -> float:
    return float(np.float32(1) / np.float32(count))


def _split(height: int, pitch: int, step: int, copies: int, start: int) -> dict[str, int]:
    """The fields that most tilings share: `copies` of `step` rows, from `start` of the scratch."""
    passes, tail = divmod(height, step)
    size = step * pitch
    return {
        "inputXSize": height * pitch,
        "meanVarSize": height,
        "numberOfTmpBuf": copies,
        "varianceTmpTensorSize": round_up(height, BLOCK),
        "oneTmpSize": size,
        "firstTmpStartPos": start,
        "secondTmpStartPos": start + size,
        "thirdTmpStartPos": start + 2 * size,
        "loopRound": passes,
        "inputRoundSize": size,
        "inputTailSize": tail * pitch,
        "inputTailPos": passes * size,
        "meanVarRoundSize": step,
        "meanVarTailSize": tail,
        "meanVarTailPos": passes * step,
    }


def _split_with_means(
    height: int, pitch: int, nbytes: int, half: bool, reuses: bool, group: int = 1, most: int = 0
) -> dict[str, int]:
    """The same for a norm that keeps float means and variances. It is empty if no row fits."""
    copies, statistics = matrix_copies(half, reuses), round_up(height, BLOCK)
    start = 2 * statistics * half
    step = min((nbytes // FLOAT - start) // (copies * pitch), most or height, height)
    if step < 1:
        return {}
    if step > group:
        step -= step % group
    return _split(height, pitch, step, copies, start) | {
        "meanTmpTensorSize": statistics,
        "varianceTmpTensorPos": statistics,
        "tmpBufSize": nbytes // FLOAT,
        "bshCurLength": step * pitch,
        "bsCurLength": step,
    }


def _layer_tiling(kind: type[Layer], shape: list[int], fields: dict[str, int]) -> Layer:
    if not fields:
        return kind()
    b, s, h, original = shape
    return kind(b, s, h, original, **fields, lastDimValueBack=_reciprocal(original))


@overloads(f"(ge::Shape srcShape, {_SPACE}, LayerNormTiling& tiling)", host=True)
def GetLayerNormNDTillingInfo(
    srcShape: Shape, stackBufferSize: int, typeSize: int, isReuseSource: bool
) -> LayerNormTiling:
    """The older spelling of `GetLayerNormNDTilingInfo`, for [B, S, padded H, H] alone."""
    call = "GetLayerNormNDTilingInfo"
    b, s, h, _ = shape = axes(call, srcShape, "B S padded_H H")
    fields = _split_with_means(b * s, h, stackBufferSize, is_half(call, typeSize), isReuseSource)
    return _layer_tiling(LayerNormTiling, shape, fields)


@overloads(
    f"(ge::Shape srcShape, {_SPACE}, bool isComputeRstd, LayerNormSeparateTiling& tiling)",
    extends=GetLayerNormNDTillingInfo,
    host=True,
)
def GetLayerNormNDTilingInfo(
    srcShape: Shape, stackBufferSize: int, typeSize: int, isReuseSource: bool, isComputeRstd: bool
) -> LayerNormSeparateTiling:
    """The tiling of `LayerNorm` for [B, S, padded H, H], or with `isComputeRstd` for [A, R].

    It is empty if `stackBufferSize` bytes do not hold a row.
    """
    call = "GetLayerNormNDTilingInfo"
    height, width = axes(call, srcShape, "A R")
    pitch, start = padded(call, width, typeSize), round_up(height, BLOCK)
    step = min((stackBufferSize // FLOAT - start) // (2 * pitch), height)
    if step < 1:
        return LayerNormSeparateTiling()
    return LayerNormSeparateTiling(
        height,
        width,
        **_split(height, pitch, step, 2, start) | {"thirdTmpStartPos": 0},
        tmpBufSize=stackBufferSize // FLOAT,
        arCurLength=step * pitch,
        aCurLength=step,
        rValueBack=_reciprocal(width),
    )


def _original_width(call: str, shape: list[int], original: Shape, type_size: int) -> int:
    """H before padding, or 0 if `shape` is not `original` with its rows padded to whole blocks."""
    *outer, width = axes(call, original, "B S H")
    fits = outer == shape[:2] and width <= shape[2] == padded(call, shape[2], type_size)
    return width if fits else 0


@cpp(f"({_SHAPES}, {_SPACE}, bool isBasicBlock, DeepNormTiling& tiling) -> bool", host=True)
def GetDeepNormTilingInfo(
    srcShape: Shape,
    originSrcShape: Shape,
    stackBufferSize: int,
    typeSize: int,
    isReuseSource: bool,
    isBasicBlock: bool,
) -> tuple[bool, DeepNormTiling]:
    """Whether `DeepNorm` takes these shapes [B, S, H] and so many bytes, and its tiling."""
    call = "GetDeepNormTilingInfo"
    b, s, h = shape = axes(call, srcShape, "B S H")
    width = _original_width(call, shape, originSrcShape, typeSize)
    is_legal, _, least = GetDeepNormMaxMinTmpSize(srcShape, typeSize, isReuseSource, isBasicBlock)
    is_legal &= width == h if isBasicBlock else width > 0
    if not is_legal or stackBufferSize < least or h > MAX_REPEATS * BLOCK:
        return False, DeepNormTiling()
    group = BLOCK if isBasicBlock else 1
    fields = _split_with_means(b * s, h, stackBufferSize, typeSize == 2, isReuseSource, group)
    return True, _layer_tiling(DeepNormTiling, [*shape, width], fields)


@cpp(
    f"({_SHAPES}, uint32_t stackBufferByteSize, uint32_t typeSize, RmsNormTiling& tiling,"
    " bool isBasicBlock = false) -> bool",
    host=True,
)
def GetRmsNormTilingInfo(
    srcShape: Shape,
    originSrcShape: Shape,
    stackBufferByteSize: int,
    typeSize: int,
    isBasicBlock: bool = False,
) -> tuple[bool, RmsNormTiling]:
    """Whether `RmsNorm` takes these shapes [B, S, H] and so many bytes, and its tiling."""
    call = "GetRmsNormTilingInfo"
    b, s, h = shape = axes(call, srcShape, "B S H")
    width = _original_width(call, shape, originSrcShape, typeSize)
    is_legal, _, least = GetRmsNormMaxMinTmpSize(srcShape, typeSize, isBasicBlock)
    if not (is_legal and width) or stackBufferByteSize < least:
        return False, RmsNormTiling()
    row = h * FLOAT // typeSize
    step = bisect_right(
        range(1, b * s + 1),
        stackBufferByteSize // FLOAT,
        key=lambda n: n * row + round_up(n, BLOCK),
    )
    if not isBasicBlock:
        step = min(step, MAX_REPEATS)
    elif step > BLOCK:
        step -= step % BLOCK
    passes, tail = divmod(b * s, step)
    main = step * h, step, round_up(step, BLOCK), passes
    rest = passes * step * h, tail * h, tail
    return True, RmsNormTiling(b, s, h, width, _reciprocal(width), *main, *rest)


@cpp(f"(ge::Shape srcShape, {_SPACE}, uint32_t groupNum, GroupNormTiling& tiling)", host=True)
def GetGroupNormNDTilingInfo(
    srcShape: Shape, stackBufferSize: int, typeSize: int, isReuseSource: bool, groupNum: int
) -> GroupNormTiling:
    """The tiling of `GroupNorm` for [N, C, H, W]. It is empty if the bytes do not hold a group."""
    call = "GetGroupNormNDTilingInfo"
    n, channels, h, w = axes(call, srcShape, "N C H W")
    depth, area = group_depth(call, channels, groupNum), padded(call, h * w, typeSize)
    pitch = depth * area
    # A small group is at most 64 equal runs of whole blocks, one to a repeat of a reduction.
    repeats = max(k for k in range(1, 9) if pitch // BLOCK % k == 0)
    is_small = area <= REPEAT and pitch <= repeats * REPEAT
    most = MAX_REPEATS // (pitch // (repeats * BLOCK)) // BLOCK * BLOCK if is_small else 0
    nbytes = stackBufferSize - stackBufferSize % BLOCK_BYTES
    fields = _split_with_means(n * groupNum, pitch, nbytes, typeSize == 2, isReuseSource, most=most)
    if not fields:
        return GroupNormTiling()
    shape = n, channels, h * w, groupNum, depth, area, pitch
    return GroupNormTiling(*shape, **fields, factor=_reciprocal(depth * h * w), smallShape=is_small)


@cpp(
    f"({_SHAPES}, uint32_t stackBufferByteSize, uint32_t typeSize, bool isReuseSource,"
    " BatchNormTiling& tiling, bool isBasicBlock = false) -> bool",
    host=True,
)
def GetBatchNormNDTilingInfo(
    srcShape: Shape,
    originSrcShape: Shape,
    stackBufferByteSize: int,
    typeSize: int,
    isReuseSource: bool,
    isBasicBlock: bool = False,
) -> tuple[bool, BatchNormTiling]:
    """Whether `BatchNorm` takes these shapes [B, S, H] and so many bytes, and its tiling."""
    call = "GetBatchNormNDTilingInfo"
    batch, features = batch_shape(call, srcShape, originSrcShape)
    shapes = srcShape, originSrcShape
    is_legal, _, least = GetBatchNormMaxMinTmpSize(*shapes, typeSize, isReuseSource, isBasicBlock)
    if not is_legal or stackBufferByteSize < least or features != padded(call, features, typeSize):
        return False, BatchNormTiling()
    floats, start = stackBufferByteSize // FLOAT, 2 * features * (typeSize == 2)
    unit = REPEAT if isBasicBlock else BLOCK_BYTES // typeSize
    step = min((floats - start) // (3 * batch * unit) * unit, features)
    (passes, tail), size = divmod(features, step), batch * step
    scratch = 0, features, floats, size, start, start + size, start + 2 * size
    rounds = passes, batch * tail, passes * step, tail, passes * step, size, step
    strides = BLOCK // 2, step // BLOCK, features // (2 * BLOCK)
    return True, BatchNormTiling(batch, features, *scratch, *rounds, _reciprocal(batch), *strides)


@cpp(f"(ge::Shape srcShape, {_SPACE}, LayerNormGradTiling& tiling)", host=True)
def GetLayerNormGradNDTilingInfo(
    srcShape: Shape, stackBufferSize: int, typeSize: int, isReuseSource: bool
) -> LayerNormGradTiling:
    """The tiling of `LayerNormGrad` for [B, S, padded H, H] and so many bytes of scratch."""
    call = "GetLayerNormGradNDTilingInfo"
    b, s, h, original = axes(call, srcShape, "B S padded_H H")
    half = is_half(call, typeSize)
    copies = gradient_copies(half, isReuseSource)
    step = round_up(max(stackBufferSize // (FLOAT * copies * h), 1), BLOCK_BYTES // typeSize)
    (passes, tail), size = divmod(b * s, step), step * h
    # Nine matrices, each with its place and size. Those that are not needed are at 0.
    places = [0, 1, 2, 0, 0, 3] if copies == 4 else list(range(copies))
    matrices = [field for place in [*places, 0, 0, 0][:9] for field in (place * size, size)]
    bits = [int(np.float32(times * _reciprocal(original)).view(np.uint32)) for times in (1, 2)]
    rounds = size, step, passes, tail * h, tail
    return LayerNormGradTiling(stackBufferSize, b, s, h, original, *rounds, *matrices, *bits)


@cpp(f"(ge::Shape srcShape, {_SPACE}, LayerNormGradBetaTiling& tiling)", host=True)
def GetLayerNormGradBetaNDTilingInfo(
    srcShape: Shape, stackBufferSize: int, typeSize: int, isReuseSource: bool
) -> LayerNormGradBetaTiling:
    """The tiling of `LayerNormGradBeta` for [B, S, padded H, H]. It is empty if no row fits."""
    call = "GetLayerNormGradBetaNDTilingInfo"
    b, s, h, original = axes(call, srcShape, "B S padded_H H")
    half, floats = is_half(call, typeSize), stackBufferSize // FLOAT
    copies = 2 if half else 1
    if floats < 2 * copies * h:
        return LayerNormGradBetaTiling()
    step = min(floats // (copies * h) - half, b * s)
    (passes, tail), size = divmod(b * s, step), step * h
    rounds = size, copies, passes, tail * h, passes * size, tail, size, step
    places = (0, h, 2 * h, 2 * h + size) if half else (0, 0, 0, 0)
    return LayerNormGradBetaTiling(floats, b, s, h, original, b * s * h, b * s, *rounds, *places)
