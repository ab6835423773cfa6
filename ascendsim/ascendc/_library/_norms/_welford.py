"""Welford's running means and variances, for rows too long to hold at once."""

from collections.abc import Callable

from attrs import define, frozen

from ascendsim.ascendc._library._folds import SUM, reduce_rows, spread
from ascendsim.ascendc._library._norms._passes import SCRATCH, tensors
from ascendsim.ascendc._library._rows import (
    BLOCK,
    FLOATS,
    REPEAT,
    Rows,
    RowSteps,
    line,
    require_whole_blocks,
    row_steps,
)
from ascendsim.ascendc._library._scratch import Scratch, common_type, forbid_overlap, spans
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.elementwise import Add, Mul, Muls, Sub
from ascendsim.ascendc._vector.fills import Duplicate
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, F32, S32
from ascendsim.prototypes import c, cpp_struct, overloads

__all__ = [
    "WFUPDATE_DEFAULT_CFG",
    "WelfordFinalize",
    "WelfordFinalizePara",
    "WelfordUpdate",
    "WelfordUpdateConfig",
    "WelfordUpdateParam",
]

_STATISTICS = "outputMean outputVariance inputMean inputVariance"


@cpp_struct()
@frozen
class WelfordUpdateConfig:
    """With `isInplace`, the outputs past `abComputeLength` are copied from the inputs."""

    isInplace: bool = False


WFUPDATE_DEFAULT_CFG = WelfordUpdateConfig()


@cpp_struct(aggregate=True)
@define
class WelfordUpdateParam:
    """One row of `abLength`, of which `abComputeLength` is new. For the nth tile, `nRec` is 1/n."""

    rnLength: c.plain_uint32 = 0
    abLength: c.plain_uint32 = 0
    abComputeLength: c.plain_uint32 = 0
    nRec: c.plain_float32 = 0.0


@cpp_struct(aggregate=True)
@define
class WelfordFinalizePara:
    """How many values each lane has seen, and the reciprocals of `abLength` and of their total.

    Each has seen `rnLength`, unless there is a tail: then the first `headCountLength` have seen
    `headCount`, and the rest `tailCount`.
    """

    rnLength: c.plain_uint32 = 0
    abLength: c.plain_uint32 = 0
    headCount: c.plain_uint32 = 0
    headCountLength: c.plain_uint32 = 0
    tailCount: c.plain_uint32 = 0
    tailCountLength: c.plain_uint32 = 0
    abRec: c.plain_float32 = 0.0
    rRec: c.plain_float32 = 0.0


@overloads(
    "<T, U, bool isReuseSource = false, const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>"
    f"({tensors(_STATISTICS, 'U')}, LocalTensor<T> inputX, {SCRATCH}, WelfordUpdateParam para)"
)
@internal.api("aiv")
def WelfordUpdate(
    outputMean: LocalTensor,
    outputVariance: LocalTensor,
    inputMean: LocalTensor,
    inputVariance: LocalTensor,
    inputX: LocalTensor,
    *,
    sharedTmpBuffer: LocalTensor | None = None,
    para: WelfordUpdateParam,
    isReuseSource: bool = False,
    config: WelfordUpdateConfig = WFUPDATE_DEFAULT_CFG,
) -> None:
    """Take a tile into each lane's float mean and sum of squared deviations.

    Pipe: V. Types: half, float32.
    """
    call, length, used = "WelfordUpdate", para.abLength, para.abComputeLength
    given = outputMean, outputVariance, inputMean, inputVariance
    statistics = dict(zip(_STATISTICS.split(), given, strict=True))
    common_type(call, (F32,), **statistics)
    dtype = common_type(call, FLOATS, inputX=inputX)
    require_whole_blocks(call, "abLength", length, dtype)
    if para.rnLength != 1 or not 0 < used <= length:
        raise ValueError(
            f"{call} takes an `rnLength` of 1, and an `abComputeLength` from 1 to `abLength`; "
            f"got {para}"
        )
    sizes = {name: (each, used) for name, each in statistics.items()}
    scratch = Scratch(call, sharedTmpBuffer, inputX=(inputX, used), **sizes)
    copies = 3 if dtype == F16 else 2
    step = scratch.chunk(used, copies * F32.itemsize, REPEAT // 2)
    memory = scratch.take(F32, copies * step)
    with row_steps(barrier_before=dtype == F16, barrier_after=True) as v:
        if config.isInplace and used < length:
            start = used - used % BLOCK
            for new, old in ((outputMean, inputMean), (outputVariance, inputVariance)):
                v.move(line(new[start], length - start), line(old[start], length - start))
        for first, count in spans(used, step):
            new_mean, new_squares, mean, squares = (line(each[first], count) for each in given)
            x = v.as_float(line(inputX[first], count), memory[2 * step])
            before, change = line(memory, count), line(memory[step], count)
            v(Sub, before, x, mean)
            v(Muls, change, before, para.nRec)
            v(Add, new_mean, mean, change)
            v(Sub, change, x, new_mean)
            v(Mul, change, before, change)
            v(Add, new_squares, squares, change)


@overloads(
    f"<bool isReuseSource = false>({tensors(_STATISTICS, 'float')}, [LocalTensor<int32_t> counts],"
    f" {SCRATCH}, WelfordFinalizePara para)"
)
@internal.api("aiv")
def WelfordFinalize(
    outputMean: LocalTensor,
    outputVariance: LocalTensor,
    inputMean: LocalTensor,
    inputVariance: LocalTensor,
    *,
    counts: LocalTensor | None = None,
    sharedTmpBuffer: LocalTensor | None = None,
    para: WelfordFinalizePara,
    isReuseSource: bool = False,
) -> None:
    """Merge the lanes of `WelfordUpdate` into a mean and a variance, each first in a zeroed block.

    `counts` says how many values each lane has seen, in place of `para`.

    Pipe: V. Types: float32.
    """
    call, length = "WelfordFinalize", para.abLength
    outputs = {"outputMean": (outputMean, BLOCK), "outputVariance": (outputVariance, BLOCK)}
    inputs = {"inputMean": (inputMean, length), "inputVariance": (inputVariance, length)}
    common_type(call, (F32,), **{name: each for name, (each, _) in (outputs | inputs).items()})
    if counts is not None:
        common_type(call, (S32,), counts=counts)
    require_whole_blocks(call, "abLength", length, F32)
    if not length or (counts is None and para.headCountLength + para.tailCountLength != length):
        raise ValueError(
            f"`abLength` of {call} must be positive, and the sum of `headCountLength` and "
            f"`tailCountLength`; got {para}"
        )
    for name, output in outputs.items():
        forbid_overlap(call, **{name: output}, **inputs)
    scratch = Scratch(call, sharedTmpBuffer, **outputs, **inputs)
    scratch.require((3 * REPEAT + BLOCK) * F32.itemsize)
    mean = line(scratch.take(F32, BLOCK), BLOCK)
    step = scratch.chunk(length, 3 * F32.itemsize, REPEAT)
    weights, terms, sums = (scratch.take(F32, step) for _ in range(3))
    is_even = counts is None and not (para.tailCount and para.tailCountLength)

    def weigh(dst: Rows, src: Rows, first: int) -> None:
        if is_even:
            v(Muls, dst, src, para.rnLength)
            return
        weight = dst.like(weights)
        if counts is not None:
            v.move(weight, dst.like(counts[first]))
        else:
            v(Duplicate, weight, para.tailCount)
            if (head := min(para.headCountLength - first, dst.width)) > 0:
                v(Duplicate, weight.cut(0, head), para.headCount)
        v(Mul, dst, src, weight)

    def mean_terms(dst: Rows, first: int) -> None:
        if is_even:
            v(Muls, dst, dst.like(inputMean[first]), para.abRec)
        else:
            weigh(dst, dst.like(inputMean[first]), first)
            v(Muls, dst, dst, para.rRec)

    def variance_terms(dst: Rows, first: int) -> None:
        v(Sub, dst, dst.like(inputMean[first]), mean)
        v(Mul, dst, dst, dst)
        weigh(dst, dst, first)
        v(Add, dst, dst, dst.like(inputVariance[first]))
        v(Muls, dst, dst, para.rRec)

    with row_steps(barrier_after=True) as v:
        _total(v, outputMean, mean_terms, length, line(sums, min(step, length)), terms)
        spread(v, mean, outputMean, 0, terms)
        _total(v, outputVariance, variance_terms, length, line(sums, min(step, length)), terms)


def _total(
    v: RowSteps,
    dst: LocalTensor,
    write_terms: Callable[[Rows, int], None],
    length: int,
    sums: Rows,
    spare: LocalTensor,
) -> None:
    """Sum `length` terms into the first element of a zeroed block, as many at a time as `sums`."""
    for first, count in spans(length, sums.width):
        write_terms(line(spare if first else sums.tensor, count), first)
        if first:
            v(Add, sums.cut(0, count), sums.cut(0, count), line(spare, count))
    v(Duplicate, line(dst, BLOCK), 0.0)
    reduce_rows(v, SUM, dst, sums, sums.tensor)
