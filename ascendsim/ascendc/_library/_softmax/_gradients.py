"""The gradient of SoftMax."""

from ascendsim.ascendc._library._folds import SUM
from ascendsim.ascendc._library._rows import FLOATS, row_steps
from ascendsim.ascendc._library._scratch import common_type
from ascendsim.ascendc._library._softmax._structs import SoftMaxShapeInfo, SoftMaxTiling
from ascendsim.ascendc._library._softmax._tiles import (
    NZ,
    SCRATCH_AND_TILING,
    SHAPE,
    Tile,
    layout_of,
    tiles,
)
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.elementwise import Mul, Sub
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16
from ascendsim.prototypes import overloads

__all__ = ["SoftmaxGrad", "SoftmaxGradFront"]

_OPERANDS = (
    "LocalTensor<T> dstTensor, LocalTensor<T> gradTensor, LocalTensor<T> srcTensor,"
    f" {SCRATCH_AND_TILING}"
)


@overloads(f"<T, bool isReuseSource = false, {NZ}>({_OPERANDS}, bool isFront = false, {SHAPE})")
@internal.api("aiv")
def SoftmaxGrad(
    dstTensor: LocalTensor,
    gradTensor: LocalTensor,
    srcTensor: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    tiling: SoftMaxTiling,
    isFront: bool = False,
    softmaxShapeInfo: SoftMaxShapeInfo | None = None,
    isReuseSource: bool = False,
    isDataFormatNZ: bool = False,
) -> None:
    """dst = (grad - sum(grad * src)) * src, for each row. `isFront` stops at the sums.

    Pipe: V. Types: half, float32.
    """
    operands = dstTensor, gradTensor, srcTensor, sharedTmpBuffer, tiling, softmaxShapeInfo
    _gradient("SoftmaxGrad", *operands, isFront, isDataFormatNZ)


@overloads(f"<T, bool isBasicBlock = false, {NZ}>({_OPERANDS}, {SHAPE})")
@internal.api("aiv")
def SoftmaxGradFront(
    dstTensor: LocalTensor,
    gradTensor: LocalTensor,
    srcTensor: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    tiling: SoftMaxTiling,
    softmaxShapeInfo: SoftMaxShapeInfo | None = None,
    isBasicBlock: bool = False,
    isDataFormatNZ: bool = False,
) -> None:
    """Fill a block of dst with each row's sum of grad * src.

    Pipe: V. Types: half, float32.
    """
    operands = dstTensor, gradTensor, srcTensor, sharedTmpBuffer, tiling, softmaxShapeInfo
    _gradient("SoftmaxGradFront", *operands, True, isDataFormatNZ)


def _gradient(
    call: str,
    dst: LocalTensor,
    grad: LocalTensor,
    src: LocalTensor,
    sharedTmpBuffer: LocalTensor | None,
    tiling: SoftMaxTiling,
    shape: SoftMaxShapeInfo | None,
    is_front: bool,
    is_nz: bool,
) -> None:
    data = {"gradTensor": grad, "srcTensor": src}
    is_half = common_type(call, FLOATS, **data, dstTensor=dst) == F16
    statistics: dict[str, LocalTensor] = {}
    (statistics if is_front else data)["dstTensor"] = dst
    layout = layout_of(call, src, tiling, shape, is_nz=is_nz)
    with row_steps(barrier_after=is_front and not is_half) as v:
        operands = call, layout, sharedTmpBuffer, data, statistics
        for tile in tiles(v, *operands, matrices=3 if is_half else 1):
            _gradient_tile(tile, dst, grad, src, is_front)


def _gradient_tile(
    tile: Tile, dst: LocalTensor, grad: LocalTensor, src: LocalTensor, is_front: bool
) -> None:
    v, work, (dot,) = tile.v, tile.matrices[0], tile.columns
    if dst.dtype == F16:
        parts = [(work, work, tile.load(grad, 1), tile.load(src, 2))]
    else:
        # There is no room for copies of float operands, so NZ ones are used where they lie.
        pieces = map(tile.pieces, (dst, grad, src))
        parts = list(zip(tile.strips(work), *pieces, strict=True))
    with v.together():
        for product, _, g, y in parts:
            v(Mul, product, g, y)
    tile.reduce(SUM, dot, work)
    if is_front:
        tile.write(dst, dot)
        return
    with v.together():
        for difference, _, g, _ in parts:
            v(Sub, difference, g, dot)
    with v.together():
        for difference, result, _, y in parts:
            v(Mul, result, difference, y)
    if dst.dtype == F16:
        tile.store(dst, work)
