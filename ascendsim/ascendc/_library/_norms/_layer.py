"""Norms over the last axis of [B, S, H], whose shape comes with their tiling."""

from collections.abc import Callable

from ascendsim.ascendc._library._norms._passes import (
    SCRATCH,
    Extent,
    Pass,
    float_outputs,
    inverse_root,
    passes,
    tensors,
)
from ascendsim.ascendc._library._norms._tilings import (
    DeepNormTiling,
    LayerNormTiling,
    RmsNormTiling,
)
from ascendsim.ascendc._library._rows import FLOATS, Rows, check_tiling_fits, row_steps
from ascendsim.ascendc._library._scratch import Scratch, common_type, forbid_overlap
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.elementwise import Add, Mul, Muls
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, Scalar
from ascendsim.prototypes import overloads

__all__ = ["DeepNorm", "RmsNorm"]


@overloads(
    "<T, bool isReuseSource = false>"
    f"({tensors('output outputMean outputVariance inputX gamma beta')}, {SCRATCH},"
    " PrimT<T> epsilon, LayerNormTiling tiling)"
)
@internal.api("aiv")
def LayerNorm(
    output: LocalTensor,
    outputMean: LocalTensor,
    outputVariance: LocalTensor,
    inputX: LocalTensor,
    gamma: LocalTensor,
    beta: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    epsilon: Scalar,
    tiling: LayerNormTiling,
    isReuseSource: bool = False,
) -> None:
    _layer_norm(
        "LayerNorm",
        {"output": output, "inputX": inputX},
        {"outputMean": outputMean, "outputVariance": outputVariance},
        {"gamma": gamma, "beta": beta},
        sharedTmpBuffer,
        epsilon,
        tiling,
        lambda rows, spare: rows.load(inputX, spare),
    )


@overloads(
    "<T, bool isReuseSrc = false, bool isBasicBlock = false>"
    f"({tensors('dstLocal meanLocal rstdLocal srcLocal gxLocal betaLocal gammaLocal')}, {SCRATCH},"
    " PrimT<T> alpha, PrimT<T> epsilon, DeepNormTiling tiling)"
)
@internal.api("aiv")
def DeepNorm(
    dstLocal: LocalTensor,
    meanLocal: LocalTensor,
    rstdLocal: LocalTensor,
    srcLocal: LocalTensor,
    gxLocal: LocalTensor,
    betaLocal: LocalTensor,
    gammaLocal: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    alpha: Scalar,
    epsilon: Scalar,
    tiling: DeepNormTiling,
    isReuseSrc: bool = False,
    isBasicBlock: bool = False,
) -> None:
    """`LayerNorm` of alpha * src + gx. Despite its name, `rstdLocal` gets the variances.

    Pipe: V. Types: half, float32.
    """

    def residual(rows: Pass, x: Rows) -> Rows:
        rows.v(Muls, x, rows.load(srcLocal, x), float(alpha))
        rows.v(Add, x, x, rows.load(gxLocal, rows.temporary))
        return x

    if not isReuseSrc:
        size = tiling.inputXSize
        forbid_overlap("DeepNorm", dstLocal=(dstLocal, size), srcLocal=(srcLocal, size))
    _layer_norm(
        "DeepNorm",
        {"dstLocal": dstLocal, "srcLocal": srcLocal, "gxLocal": gxLocal},
        {"meanLocal": meanLocal, "rstdLocal": rstdLocal},
        {"gammaLocal": gammaLocal, "betaLocal": betaLocal},
        sharedTmpBuffer,
        epsilon,
        tiling,
        residual,
    )


def _layer_norm(
    call: str,
    data: dict[str, LocalTensor],
    statistics: dict[str, LocalTensor],
    weights: dict[str, LocalTensor],
    sharedTmpBuffer: LocalTensor | None,
    epsilon: Scalar,
    tiling: LayerNormTiling,
    load: Callable[[Pass, Rows], Rows],
) -> None:
    """`data` starts with the output. `load` gives a pass's float input, and may use the rows."""
    dtype = common_type(call, FLOATS, **data, **statistics, **weights)
    step = tiling.meanVarRoundSize
    height = tiling.loopRound * step + tiling.meanVarTailSize
    extent = Extent(height, tiling.originalHLength, tiling.hLength, step).checked(call, dtype)
    sizes = (data, extent.size), (statistics, height), (weights, extent.pitch)
    operands = {name: (each, size) for group, size in sizes for name, each in group.items()}
    scratch = Scratch(call, sharedTmpBuffer, **operands)
    check_tiling_fits(
        call, scratch, tiling.firstTmpStartPos + tiling.numberOfTmpBuf * tiling.oneTmpSize
    )
    (output, *_), (gamma, beta) = data.values(), weights.values()
    with (
        row_steps(barrier_after=True) as v,
        float_outputs(v, scratch, height, *statistics.values()) as (means, variances),
    ):
        for rows in passes(v, scratch, extent, 1):
            (y,) = rows.matrices
            rows.moments(y, load(rows, y), means, variances, tiling.lastDimValueBack)
            v(Mul, y, y, rows.inverse_deviation(variances, epsilon))
            rows.finish(output, y, gamma, beta, extent.pitch)


@overloads(
    f"<T, bool isBasicBlock = false>({tensors('dstLocal srcLocal gammaLocal')}, {SCRATCH},"
    " PrimT<T> epsilon, RmsNormTiling tiling)"
)
@internal.api("aiv")
def RmsNorm(
    dstLocal: LocalTensor,
    srcLocal: LocalTensor,
    gammaLocal: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    epsilon: Scalar,
    tiling: RmsNormTiling,
    isBasicBlock: bool = False,
) -> None:
    """dst = src / sqrt(mean(src * src) + epsilon) * gamma, for each row, computed in float.

    Pipe: V. Types: half, float32.
    """
    call, step = "RmsNorm", tiling.mainBsLength
    dtype = common_type(call, FLOATS, srcLocal=srcLocal, dstLocal=dstLocal, gammaLocal=gammaLocal)
    height = tiling.loopRound * step + tiling.tailBsLength
    extent = Extent(height, tiling.originalHLength, tiling.hLength, step).checked(call, dtype)
    written = {"dstLocal": (dstLocal, extent.size), "gammaLocal": (gammaLocal, extent.pitch)}
    forbid_overlap(call, **written)
    scratch = Scratch(call, sharedTmpBuffer, srcLocal=(srcLocal, extent.size), **written)
    copies = int(dtype == F16)
    check_tiling_fits(call, scratch, (copies + 1) * tiling.mainBshLength + tiling.mainBsLengthAlign)
    with row_steps(barrier_after=True) as v:
        for rows in passes(v, scratch, extent, copies):
            y = rows.matrices[0] if copies else rows.part(dstLocal)
            x = rows.load(srcLocal, y)
            v(Mul, rows.temporary, x, x)
            rows.sum(rows.spare)
            scale = rows.column(rows.spare, 0)
            v(Muls, scale, scale, tiling.reciprocalOfHLength)
            inverse_root(v, scale, scale, epsilon, rows.spare)
            v(Mul, y, x, scale)
            rows.finish(dstLocal, y, gammaLocal, None, extent.pitch)
