"""The gradients of LayerNorm."""

from attrs import define

from ascendsim.ascendc._library._folds import reduce_columns
from ascendsim.ascendc._library._norms._passes import SCRATCH, Extent, passes, tensors
from ascendsim.ascendc._library._norms._tilings import LayerNormGradBetaTiling, LayerNormGradTiling
from ascendsim.ascendc._library._rows import (
    FLOATS,
    Rows,
    dense,
    line,
    row_steps,
    rows_at_a_time,
)
from ascendsim.ascendc._library._scratch import Scratch, common_type, spans
from ascendsim.ascendc._tensors.shapes import DataFormat
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.elementwise import Add, Mul, Sub
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, F32, Scalar, from_bits
from ascendsim.prototypes import cpp_struct, overloads

__all__ = ["LayerNormGrad", "LayerNormGradBeta", "LayerNormGradShapeInfo"]


@cpp_struct(aggregate=True)
@define
class LayerNormGradShapeInfo:
    """The format of the operands, which can only be ND."""

    dataFormat: DataFormat = DataFormat.ND


@overloads(
    "<T, bool isReuseSource = false>"
    f"({tensors('outputPdX resForGamma inputDy inputX inputVariance inputMean inputGamma')},"
    f" {SCRATCH}, PrimT<T> epsilon, LayerNormGradTiling tiling,"
    " LayerNormGradShapeInfo shapeInfo = {})"
)
@internal.api("aiv")
def LayerNormGrad(
    outputPdX: LocalTensor,
    resForGamma: LocalTensor,
    inputDy: LocalTensor,
    inputX: LocalTensor,
    inputVariance: LocalTensor,
    inputMean: LocalTensor,
    inputGamma: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    epsilon: Scalar,
    tiling: LayerNormGradTiling,
    shapeInfo: LayerNormGradShapeInfo | None = None,
    isReuseSource: bool = False,
) -> None:
    """The gradient of `LayerNorm` for x, and x standardised. Outputs may replace dy or x.

    Pipe: V. Types: half, float32.
    """
    call, step = "LayerNormGrad", tiling.nohCalSize
    if shapeInfo and shapeInfo.dataFormat != DataFormat.ND:
        raise ValueError(f"{call} takes the format ND alone")
    height = tiling.loopNum * step + tiling.nohTailSize
    extent = Extent(height, tiling.originalHLength, tiling.hLength, step)
    data = {
        "inputX": inputX,
        "inputDy": inputDy,
        "outputPdX": outputPdX,
        "resForGamma": resForGamma,
    }
    sizes = {name: (each, extent.size) for name, each in data.items()}
    sizes |= {"inputVariance": (inputVariance, height), "inputMean": (inputMean, height)}
    sizes["inputGamma"] = inputGamma, extent.pitch
    dtype = common_type(call, FLOATS, **{name: each for name, (each, _) in sizes.items()})
    scratch = Scratch(call, sharedTmpBuffer, **sizes)
    reciprocal = float(from_bits(tiling.lastDimValueBack, F32))
    with row_steps(barrier_after=True) as v:
        for rows in passes(v, scratch, extent.checked(call, dtype), 2, dtype):
            standard, grad = rows.matrices
            v(Sub, standard, rows.load(inputX, standard), rows.column(inputMean, rows.first))
            gamma = v.as_float(line(inputGamma, extent.pitch), rows.temporary.tensor)
            v(Mul, grad, rows.load(inputDy, grad), gamma)
            rstd = rows.inverse_deviation(inputVariance, epsilon)
            with v.together():
                v(Mul, standard, standard, rstd)
                v(Mul, grad, grad, rstd)
            v.move(rows.part(resForGamma), standard)
            # What is left is to take from `grad` its projections on `standard` and on a constant.
            v(Mul, rows.temporary, grad, standard)
            rows.mean(rows.spare, rows.temporary, reciprocal)
            v(Mul, standard, standard, rows.column(rows.spare, 0))
            v(Sub, grad, grad, standard)
            rows.mean(rows.spare, grad, reciprocal)
            v(Sub, grad, grad, rows.column(rows.spare, 0))
            v.move(rows.part(outputPdX), grad)


@overloads(
    f"<T, bool isReuseSource = false>({tensors('outputPdGamma outputPdBeta resForGamma inputDy')},"
    f" {SCRATCH}, LayerNormGradBetaTiling tiling)"
)
@internal.api("aiv")
def LayerNormGradBeta(
    outputPdGamma: LocalTensor,
    outputPdBeta: LocalTensor,
    resForGamma: LocalTensor,
    inputDy: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    tiling: LayerNormGradBetaTiling,
    isReuseSource: bool = False,
) -> None:
    """The sums over all rows of dy * resForGamma and of dy: the gradients for gamma and beta.

    Pipe: V. Types: half, float32.
    """
    call, width = "LayerNormGradBeta", tiling.hLength
    total = tiling.loopRound * tiling.bsCurLength + tiling.bsTailSize
    sizes = {"inputDy": (inputDy, total * width), "resForGamma": (resForGamma, total * width)}
    sizes |= {"outputPdGamma": (outputPdGamma, width), "outputPdBeta": (outputPdBeta, width)}
    dtype = common_type(call, FLOATS, **{name: each for name, (each, _) in sizes.items()})
    Extent(total, width, width, tiling.bsCurLength).checked(call, dtype)
    scratch, copies = Scratch(call, sharedTmpBuffer, **sizes), 2 if dtype == F16 else 1
    step = rows_at_a_time(scratch, tiling.bsCurLength, lambda n: copies * (n + 1) * width)
    memory = scratch.take(F32, copies * (step + 1) * width)
    # Gamma's sum waits in scratch, since its output may be a row of dy that beta's has yet to add.
    gamma = line(memory[copies * step * width], width)
    beta = line(gamma.tensor[width] if dtype == F16 else outputPdBeta, width)

    def accumulate(running: Rows, rows: Rows, is_first: bool) -> None:
        reduce_columns(v, Add, running.tensor if is_first else memory, rows, memory)
        if not is_first:
            v(Add, running, running, line(memory, width))

    with row_steps(barrier_after=True) as v:
        for first, height in spans(total, step):
            dy, standard = (
                dense(each, total, width).rows(first, height) for each in (inputDy, resForGamma)
            )
            dy = v.as_float(dy, memory[step * width])
            products = dy.like(memory)
            v(Mul, products, v.as_float(standard, memory), dy)
            accumulate(gamma, products, first == 0)
            accumulate(beta, dy, first == 0)
        v.move(gamma.like(outputPdGamma), gamma)
        v.move(beta.like(outputPdBeta), beta)
