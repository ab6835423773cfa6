"""LayerNorm of [A, R] in its two halves: the statistics, and `Normalize`."""

from attrs import define, frozen

from ascendsim.ascendc._library._norms import _layer
from ascendsim.ascendc._library._norms._passes import (
    SCRATCH,
    Extent,
    Pass,
    inverse_root,
    passes,
    tensors,
)
from ascendsim.ascendc._library._norms._tilings import LayerNormSeparateTiling
from ascendsim.ascendc._library._reduce import ReducePattern
from ascendsim.ascendc._library._rows import (
    FLOATS,
    RowSteps,
    check_tiling_fits,
    dense,
    line,
    row_steps,
    rows_at_a_time,
)
from ascendsim.ascendc._library._scratch import Scratch, common_type, forbid_overlap, spans
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.elementwise import Mul, Sub
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F32, Scalar
from ascendsim.prototypes import c, cpp_struct, overloads

__all__ = [
    "LNCFG_NORM",
    "NLCFG_NOBETA",
    "NLCFG_NOGAMMA",
    "NLCFG_NOOPT",
    "NLCFG_NORM",
    "LayerNorm",
    "LayerNormConfig",
    "LayerNormPara",
    "Normalize",
    "NormalizeConfig",
    "NormalizePara",
]

_INPUTS = f"{tensors('inputX')}, {tensors('gamma beta', 'U')}"


@cpp_struct(aggregate=True)
@frozen
class LayerNormConfig:
    """Which weights to leave out. Atlas A2 takes the other two fields only as they are here."""

    isNoBeta: bool = False
    isNoGamma: bool = False
    isOnlyOutput: bool = False
    isOutputRstd: bool = True


@cpp_struct(aggregate=True)
@frozen
class NormalizeConfig:
    """Which weights to leave out. Atlas A2 has pattern AR alone, and no `isOnlyOutput`."""

    reducePattern: ReducePattern = ReducePattern.AR
    aLength: c.plain_int32 = -1
    isNoBeta: bool = False
    isNoGamma: bool = False
    isOnlyOutput: bool = False


LNCFG_NORM = LayerNormConfig()
NLCFG_NORM = NormalizeConfig()
NLCFG_NOBETA = NormalizeConfig(isNoBeta=True)
NLCFG_NOGAMMA = NormalizeConfig(isNoGamma=True)
NLCFG_NOOPT = NormalizeConfig(isNoBeta=True, isNoGamma=True)


@cpp_struct(aggregate=True)
@define
class NormalizePara:
    """`aLength` rows of `rLength` elements, each padded to whole blocks."""

    aLength: c.plain_uint32 = 0
    rLength: c.plain_uint32 = 0
    rLengthWithPadding: c.plain_uint32 = 0


@cpp_struct(aggregate=True)
@define
class LayerNormPara(NormalizePara):
    """The fields of `NormalizePara`."""


@overloads(
    "<U, T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM>"
    f"({tensors('output')}, {tensors('outputMean outputRstd', 'float')}, {_INPUTS}, float epsilon,"
    f" {SCRATCH}, LayerNormPara para, LayerNormSeparateTiling tiling)",
    extends=_layer.LayerNorm,
)
@internal.api("aiv")
def LayerNorm(
    output: LocalTensor,
    outputMean: LocalTensor,
    outputRstd: LocalTensor,
    inputX: LocalTensor,
    gamma: LocalTensor,
    beta: LocalTensor,
    epsilon: Scalar,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    para: LayerNormPara,
    tiling: LayerNormSeparateTiling,
    isReuseSource: bool = False,
    config: LayerNormConfig = LNCFG_NORM,
) -> None:
    """output = (x - mean) / sqrt(variance + epsilon) * gamma + beta, for each row, in float.

    With a `LayerNormTiling` it also gives means and variances, and may work in place. With a
    `LayerNormPara` it gives float means and reciprocal deviations, and the weights may be float.

    Pipe: V. Types: half, float32.
    """
    call = "LayerNorm"
    if config.isOnlyOutput or not config.isOutputRstd:
        raise ValueError(f"on Atlas A2, {call} always outputs the means and reciprocal deviations")
    statistics = {"outputMean": outputMean, "outputRstd": outputRstd}
    job = _Normalisation(
        call, output, inputX, gamma, beta, statistics, para, config, sharedTmpBuffer
    )
    extent = job.extent._replace(step=tiling.aCurLength).checked(call, inputX.dtype)
    check_tiling_fits(call, job.scratch, tiling.secondTmpStartPos + tiling.oneTmpSize)
    with row_steps(barrier_after=True) as v:
        for rows in passes(v, job.scratch.borrow(), extent, 1):
            (y,) = rows.matrices
            rows.moments(y, rows.load(inputX, y), outputMean, outputRstd, tiling.rValueBack)
        job.run(v, outputRstd, outputMean, outputRstd, epsilon)


@overloads(
    "<U, T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM>"
    f"({tensors('output')}, {tensors('outputRstd inputMean inputVariance', 'float')}, {_INPUTS},"
    f" {SCRATCH}, float epsilon, NormalizePara para)"
)
@internal.api("aiv")
def Normalize(
    output: LocalTensor,
    outputRstd: LocalTensor,
    inputMean: LocalTensor,
    inputVariance: LocalTensor,
    inputX: LocalTensor,
    gamma: LocalTensor,
    beta: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    epsilon: Scalar,
    para: NormalizePara,
    isReuseSource: bool = False,
    config: NormalizeConfig = NLCFG_NORM,
) -> None:
    """`LayerNorm` with each row's mean and variance given, as float.

    Pipe: V. Types: half, float32.
    """
    call = "Normalize"
    is_rows = config.reducePattern == ReducePattern.AR and config.aLength in (-1, para.aLength)
    if config.isOnlyOutput or not is_rows:
        raise ValueError(
            f"on Atlas A2, {call} takes pattern AR, no `isOnlyOutput`, and an `aLength` of -1 or "
            f"that of `para`; got {config}"
        )
    statistics = {"outputRstd": outputRstd, "inputMean": inputMean, "inputVariance": inputVariance}
    job = _Normalisation(
        call, output, inputX, gamma, beta, statistics, para, config, sharedTmpBuffer
    )
    with row_steps(barrier_after=True) as v:
        job.run(v, outputRstd, inputMean, inputVariance, epsilon)


class _Normalisation:
    """The checked operands of either call, and the half that they share."""

    def __init__(
        self,
        call: str,
        output: LocalTensor,
        x: LocalTensor,
        gamma: LocalTensor,
        beta: LocalTensor,
        statistics: dict[str, LocalTensor],
        para: NormalizePara,
        config: LayerNormConfig | NormalizeConfig,
        sharedTmpBuffer: LocalTensor | None,
    ) -> None:
        self._output, self._x = output, x
        self._gamma, self._beta = (
            None if config.isNoGamma else gamma,
            None if config.isNoBeta else beta,
        )
        weights = {"gamma": self._gamma, "beta": self._beta}
        used = {name: each for name, each in weights.items() if each is not None}
        dtype = common_type(call, FLOATS, inputX=x, output=output)
        common_type(call, (F32,), **statistics)
        if used:
            common_type(call, {dtype, F32}, **used)
        shape = para.aLength, para.rLength, para.rLengthWithPadding
        self.extent = Extent(*shape, para.aLength).checked(call, dtype)
        data = {"output": (output, self.extent.size), "inputX": (x, self.extent.size)}
        forbid_overlap(call, **data)
        others = {name: (each, para.aLength) for name, each in statistics.items()}
        others |= {name: (each, para.rLength) for name, each in used.items()}
        self.scratch = Scratch(call, sharedTmpBuffer, **data, **others)

    def run(
        self,
        v: RowSteps,
        rstd: LocalTensor,
        means: LocalTensor,
        variances: LocalTensor,
        epsilon: Scalar,
    ) -> None:
        total, width, pitch, _ = self.extent
        # The vendor's least scratch has no room for a spare, and float statistics need none.
        step = rows_at_a_time(self.scratch, total, lambda n: 2 * n * pitch)
        memory = self.scratch.take(F32, 2 * step * pitch)
        inverse_root(v, line(rstd, total), line(variances, total), epsilon, memory)
        for first, height in spans(total, step):
            temporary, y = (dense(memory[start], height, pitch) for start in (0, step * pitch))
            rows = Pass(v, first, width, temporary, [y], memory)
            v(Sub, y, rows.load(self._x, y), rows.column(means, first))
            v(Mul, y, y, rows.column(rstd, first))
            rows.finish(self._output, y, self._gamma, self._beta, width)
