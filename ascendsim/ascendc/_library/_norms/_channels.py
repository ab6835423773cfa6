"""GroupNorm and BatchNorm, whose weights apply to whole rows."""

from ascendsim.ascendc._library._folds import reduce_columns, spread, spread_room
from ascendsim.ascendc._library._norms._passes import (
    SCRATCH,
    Extent,
    Pass,
    float_outputs,
    inverse_root,
    tensors,
)
from ascendsim.ascendc._library._norms._tilings import BatchNormTiling, GroupNormTiling
from ascendsim.ascendc._library._rows import (
    FLOATS,
    Rows,
    RowSteps,
    check_tiling_fits,
    column,
    dense,
    line,
    row_steps,
    rows_at_a_time,
)
from ascendsim.ascendc._library._scratch import Scratch, common_type, spans
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.elementwise import Add, Mul, Muls, Sub
from ascendsim.ascendc._vector.fills import Duplicate
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, F32, Scalar
from ascendsim.memory.units import block_elements
from ascendsim.prototypes import overloads

__all__ = ["BatchNorm", "GroupNorm"]

_OPERANDS = tensors("output outputMean outputVariance inputX")


@overloads(
    f"<T, bool isReuseSource = false>({_OPERANDS}, {tensors('gamma beta')}, {SCRATCH},"
    " PrimT<T> epsilon, GroupNormTiling tiling)"
)
@internal.api("aiv")
def GroupNorm(
    output: LocalTensor,
    outputMean: LocalTensor,
    outputVariance: LocalTensor,
    inputX: LocalTensor,
    gamma: LocalTensor,
    beta: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    epsilon: Scalar,
    tiling: GroupNormTiling,
    isReuseSource: bool = False,
) -> None:
    """Standardise each group of channels of [N, C, H, W], then scale and shift each channel.

    A channel's H * W elements are padded with zeros to whole blocks.

    Pipe: V. Types: half, float32.
    """
    call, groups, depth, pitch = "GroupNorm", tiling.n * tiling.g, tiling.d, tiling.dhwAlignSize
    sizes = {"output": (output, groups * pitch), "inputX": (inputX, groups * pitch)}
    sizes |= {"outputMean": (outputMean, groups), "outputVariance": (outputVariance, groups)}
    sizes |= {"gamma": (gamma, tiling.c), "beta": (beta, tiling.c)}
    dtype = common_type(call, FLOATS, **{name: each for name, (each, _) in sizes.items()})
    Extent(groups, tiling.hw, tiling.hwAlignSize, tiling.bsCurLength).checked(call, dtype)
    scratch = Scratch(call, sharedTmpBuffer, **sizes)
    check_tiling_fits(
        call, scratch, tiling.firstTmpStartPos + tiling.numberOfTmpBuf * tiling.oneTmpSize
    )

    def floats(count: int) -> int:
        return 2 * count * pitch + spread_room(count * depth if dtype == F16 else 1, dtype)

    def channels(rows: Rows) -> Rows:
        return Rows(rows.tensor, rows.height * depth, tiling.hw, tiling.hwAlignSize)

    with (
        row_steps(barrier_after=dtype == F32) as v,
        float_outputs(v, scratch, groups, outputMean, outputVariance) as (means, variances),
    ):
        step = rows_at_a_time(scratch, min(tiling.bsCurLength, tiling.g), floats)
        memory = scratch.take(F32, floats(step))
        for sample in range(tiling.n):
            for group, height in spans(tiling.g, step):
                first = sample * tiling.g + group
                temporary, y = (dense(memory[start], height, pitch) for start in (0, step * pitch))
                rows = Pass(v, first, pitch, temporary, [y], memory[2 * step * pitch])
                x = rows.load(inputX, y)
                rows.mean(means[first], x, tiling.factor)
                v(Sub, y, x, rows.column(means, first))
                if tiling.hw < tiling.hwAlignSize:
                    # Centring made the padding non-zero.
                    v.move(channels(temporary), channels(y))
                    v(Duplicate, y, 0.0)
                    v.move(channels(y), channels(temporary))
                v(Mul, temporary, y, y)
                rows.mean(variances[first], temporary, tiling.factor)
                v(Mul, y, y, rows.inverse_deviation(variances, epsilon))
                _weigh(v, channels(y), gamma, beta, group * depth, temporary.tensor, rows.spare)
                v.move(rows.part(output), y)


@overloads(
    "<T, bool isReuseSource = false, bool isBasicBlock = false>"
    f"({_OPERANDS}, {tensors('gamm beta')}, {SCRATCH}, PrimT<T> epsilon, BatchNormTiling tiling)"
)
@internal.api("aiv")
def BatchNorm(
    output: LocalTensor,
    outputMean: LocalTensor,
    outputVariance: LocalTensor,
    inputX: LocalTensor,
    gamm: LocalTensor,
    beta: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    epsilon: Scalar,
    tiling: BatchNormTiling,
    isReuseSource: bool = False,
    isBasicBlock: bool = False,
) -> None:
    """Standardise [B, S, H] over B. The statistics are [S, H], and the weights are [B].

    Pipe: V. Types: half, float32.
    """
    call, batch, features = "BatchNorm", tiling.originalBLength, tiling.meanVarSize
    sizes = {"output": (output, batch * features), "inputX": (inputX, batch * features)}
    sizes |= {"outputMean": (outputMean, features), "outputVariance": (outputVariance, features)}
    sizes |= {"gamm": (gamm, batch), "beta": (beta, batch)}
    dtype = common_type(call, FLOATS, **{name: each for name, (each, _) in sizes.items()})
    Extent(batch, features, features, tiling.shCurLength).checked(call, dtype)
    scratch, unit = Scratch(call, sharedTmpBuffer, **sizes), block_elements(dtype)
    check_tiling_fits(call, scratch, tiling.thirdTmpStartPos + tiling.oneTmpSize)
    spare = scratch.take(F32, spread_room(batch if dtype == F16 else 1, dtype))
    step = scratch.chunk(tiling.shCurLength, (2 * batch + 1) * F32.itemsize, unit)
    memory = scratch.take(F32, (2 * batch + 1) * step)

    def average(result: LocalTensor, statistic: Rows, source: Rows, temporary: Rows) -> None:
        v(Muls, temporary, source, tiling.firstDimValueBack)
        reduce_columns(v, Add, statistic.tensor, temporary, temporary.tensor)
        v.move(statistic.like(result), statistic)

    with row_steps(barrier_after=True) as v:
        for first, width in spans(features, step):
            temporary, y = (dense(memory[start], batch, width) for start in (0, batch * step))
            statistic = line(memory[2 * batch * step], width)
            x = dense(inputX, batch, features).cut(first, width)
            if dtype == F16:
                v.move(y, x)
                x = y
            average(outputMean[first], statistic, x, temporary)
            v(Sub, y, x, statistic)
            v(Mul, temporary, y, y)
            average(outputVariance[first], statistic, temporary, temporary)
            inverse_root(v, statistic, statistic, epsilon, spare)
            v(Mul, y, y, statistic)
            _weigh(v, y, gamm, beta, 0, temporary.tensor, spare)
            v.move(dense(output, batch, features).cut(first, width), y)


def _weigh(
    v: RowSteps,
    y: Rows,
    gamma: LocalTensor,
    beta: LocalTensor,
    first: int,
    temporary: LocalTensor,
    spare: LocalTensor,
) -> None:
    """Scale and shift each row by its own weights, which start at `first`."""
    for operation, weights in ((Mul, gamma), (Add, beta)):
        v(operation, y, y, spread(v, column(temporary, y.height), weights, first, spare))
