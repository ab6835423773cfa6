"""The most and the least scratch of the norms: the vendor's figures, which kernels hard-code."""

from ascendsim.ascendc._library._rows import BLOCK, REPEAT
from ascendsim.ascendc._library._shape_arguments import Shape, axes, is_half
from ascendsim.memory.units import REPEAT_BYTES, ceil_div, round_up
from ascendsim.prototypes import cpp

__all__ = [
    "GetBatchNormMaxMinTmpSize",
    "GetDeepNormMaxMinTmpSize",
    "GetGroupNormMaxMinTmpSize",
    "GetLayerNormGradBetaMaxMinTmpSize",
    "GetLayerNormGradMaxMinTmpSize",
    "GetLayerNormMaxMinTmpSize",
    "GetNormalizeMaxMinTmpSize",
    "GetRmsNormMaxMinTmpSize",
    "GetWelfordFinalizeMaxMinTmpSize",
    "GetWelfordUpdateMaxMinTmpSize",
]

FLOAT = 4  # bytes

_INPUT = "ge::Shape srcShape, uint32_t typeSize, bool isReuseSource"
_OUTPUTS = "bool isComputeRstd, bool isOnlyOutput"
_SIZES = "uint32_t& maxValue, uint32_t& minValue"


def padded(call: str, count: int, type_size: int) -> int:
    return round_up(count, 2 * BLOCK if is_half(call, type_size) else BLOCK)


def matrix_copies(half: bool, reuses: bool) -> int:
    return 2 if reuses and not half else 3


def gradient_copies(half: bool, reuses: bool) -> int:
    return 9 if half else 4 if reuses else 6


def group_depth(call: str, channels: int, groups: int) -> int:
    if groups < 1 or channels % groups:
        raise ValueError(f"`groupNum` of {call} must divide the {channels} channels, got {groups}")
    return channels // groups


def batch_shape(call: str, shape: Shape, original: Shape) -> tuple[int, int]:
    """The size of the batch, and of each of its members."""
    _, s, h = axes(call, shape, "B S H")
    return axes(call, original, "B S H")[0], s * h


def _with_means(height: int, pitch: int, half: bool, reuses: bool) -> tuple[int, int]:
    copies, statistics = matrix_copies(half, reuses), 2 * round_up(height, BLOCK)
    most, least = (copies * round_up(rows * pitch, BLOCK) + statistics for rows in (height, 1))
    return FLOAT * most, FLOAT * least


def _is_basic(height: int, width: int) -> bool:
    return height % BLOCK == 0 and width % REPEAT == 0


@cpp(f"({_INPUT}, [{_OUTPUTS}], {_SIZES})", host=True)
def GetLayerNormMaxMinTmpSize(
    srcShape: Shape,
    typeSize: int,
    isReuseSource: bool,
    isComputeRstd: bool | None = None,
    isOnlyOutput: bool = False,
) -> tuple[int, int]:
    """The most and the least scratch, in bytes, for `LayerNorm`.

    The shape is [B, S, padded H, H], or [A, R] if `isComputeRstd` is given.
    """
    call = "GetLayerNormMaxMinTmpSize"
    if isComputeRstd is None:
        b, s, h = axes(call, srcShape, "B S padded_H")
        return _with_means(b * s, h, is_half(call, typeSize), isReuseSource)
    variances = FLOAT * round_up(axes(call, srcShape, "A R")[0], BLOCK)
    options = isReuseSource, isComputeRstd, isOnlyOutput
    most, least = GetNormalizeMaxMinTmpSize(srcShape, typeSize, typeSize, *options)
    return most + variances, least + variances


@cpp(
    "(ge::Shape srcShape, uint32_t typeSizeU, uint32_t typeSizeT, bool isReuseSource,"
    f" {_OUTPUTS}, {_SIZES})",
    host=True,
)
def GetNormalizeMaxMinTmpSize(
    srcShape: Shape,
    typeSizeU: int,
    typeSizeT: int,
    isReuseSource: bool,
    isComputeRstd: bool,
    isOnlyOutput: bool,
) -> tuple[int, int]:
    """The most and the least scratch, in bytes, for `Normalize` of [A, R]. U is the weights'."""
    call = "GetNormalizeMaxMinTmpSize"
    height, width = axes(call, srcShape, "A R")
    height, pitch = round_up(height, BLOCK), padded(call, width, typeSizeT)
    least = max(height, (4 if is_half(call, typeSizeU) else 2) * pitch)
    return FLOAT * 2 * (height + 1) * pitch, FLOAT * least


@cpp(f"({_INPUT}, bool isBasicBlock, {_SIZES}) -> bool", host=True)
def GetDeepNormMaxMinTmpSize(
    srcShape: Shape, typeSize: int, isReuseSource: bool, isBasicBlock: bool
) -> tuple[bool, int, int]:
    """Whether `DeepNorm` takes this shape [B, S, H], and its most and least scratch in bytes."""
    call = "GetDeepNormMaxMinTmpSize"
    b, s, h = axes(call, srcShape, "B S H")
    if isBasicBlock and not _is_basic(b * s, h):
        return False, 0, 0
    return True, *_with_means(b * s, h, is_half(call, typeSize), isReuseSource)


@cpp(
    f"(ge::Shape srcShape, uint32_t typeSize, {_SIZES}, bool isBasicBlock = false) -> bool",
    host=True,
)
def GetRmsNormMaxMinTmpSize(
    srcShape: Shape, typeSize: int, isBasicBlock: bool = False
) -> tuple[bool, int, int]:
    """Whether `RmsNorm` takes this shape [B, S, H], and its most and least scratch in bytes."""
    call = "GetRmsNormMaxMinTmpSize"
    b, s, h = axes(call, srcShape, "B S H")
    if isBasicBlock and not (_is_basic(b * s, h) and h < 2048):
        return False, 0, 0
    row = 2 * h if is_half(call, typeSize) else h
    return True, FLOAT * (b * s * row + padded(call, b * s, typeSize)), FLOAT * (row + BLOCK)


@cpp(f"({_INPUT}, uint32_t groupNum, {_SIZES})", host=True)
def GetGroupNormMaxMinTmpSize(
    srcShape: Shape, typeSize: int, isReuseSource: bool, groupNum: int
) -> tuple[int, int]:
    """The most and the least scratch, in bytes, for `GroupNorm` of [N, C, H, W]."""
    call = "GetGroupNormMaxMinTmpSize"
    n, channels, h, w = axes(call, srcShape, "N C H W")
    pitch = group_depth(call, channels, groupNum) * padded(call, h * w, typeSize)
    return _with_means(n * groupNum, pitch, typeSize == 2, isReuseSource)


@cpp(
    "(ge::Shape srcShape, ge::Shape originSrcShape, uint32_t typeSize, bool isReuseSource,"
    f" {_SIZES}, bool isBasicBlock = false) -> bool",
    host=True,
)
def GetBatchNormMaxMinTmpSize(
    srcShape: Shape,
    originSrcShape: Shape,
    typeSize: int,
    isReuseSource: bool,
    isBasicBlock: bool = False,
) -> tuple[bool, int, int]:
    """Whether `BatchNorm` takes these shapes [B, S, H], and its most and least scratch in bytes."""
    call = "GetBatchNormMaxMinTmpSize"
    batch, features = batch_shape(call, srcShape, originSrcShape)
    if isBasicBlock and not _is_basic(batch, features):
        return False, 0, 0
    narrowest = REPEAT if isBasicBlock else padded(call, 1, typeSize)
    statistics = 2 * round_up(features, BLOCK)
    most, least = (3 * round_up(batch * each, BLOCK) + statistics for each in (features, narrowest))
    return True, FLOAT * most, FLOAT * least


@cpp(f"({_INPUT}, {_SIZES})", host=True)
def GetLayerNormGradMaxMinTmpSize(
    srcShape: Shape, typeSize: int, isReuseSource: bool
) -> tuple[int, int]:
    """The most and the least scratch, in bytes, for `LayerNormGrad` of [B, S, padded H, H]."""
    call = "GetLayerNormGradMaxMinTmpSize"
    b, s, h = axes(call, srcShape, "B S padded_H")
    row_bytes = gradient_copies(is_half(call, typeSize), isReuseSource) * h * typeSize
    return max(b * s, h) * row_bytes, min(b * s, h) * row_bytes


@cpp(f"({_INPUT}, {_SIZES})", host=True)
def GetLayerNormGradBetaMaxMinTmpSize(
    srcShape: Shape, typeSize: int, isReuseSource: bool
) -> tuple[int, int]:
    """The most and the least scratch, in bytes, for `LayerNormGradBeta` of [B, S, padded H, H]."""
    call = "GetLayerNormGradBetaMaxMinTmpSize"
    b, s, h = axes(call, srcShape, "B S padded_H")
    row_bytes = FLOAT * h * (4 if is_half(call, typeSize) else 2)
    return b * s * row_bytes, row_bytes


@cpp(
    "(ge::Shape srcShape, uint32_t typeSizeT, uint32_t typeSizeU, bool isReuseSource,"
    f" bool isInplace, {_SIZES})",
    host=True,
)
def GetWelfordUpdateMaxMinTmpSize(
    srcShape: Shape, typeSizeT: int, typeSizeU: int, isReuseSource: bool, isInplace: bool
) -> tuple[int, int]:
    """The most and the least scratch, in bytes, for `WelfordUpdate` of [rnLength, abLength]."""
    call = "GetWelfordUpdateMaxMinTmpSize"
    height, width = axes(call, srcShape, "rnLength abLength")
    least = REPEAT_BYTES * (3 if is_half(call, typeSizeT) else 1 if isReuseSource else 2)
    return ceil_div(height * width, REPEAT) * least, least


@cpp(f"({_INPUT}, {_SIZES})", host=True)
def GetWelfordFinalizeMaxMinTmpSize(
    srcShape: Shape, typeSize: int, isReuseSource: bool
) -> tuple[int, int]:
    """The most and the least scratch, in bytes, for `WelfordFinalize` of [abLength]."""
    (width,) = axes("GetWelfordFinalizeMaxMinTmpSize", srcShape, "abLength")
    return FLOAT * 2 * (REPEAT + max(width, REPEAT)), 4 * REPEAT_BYTES
