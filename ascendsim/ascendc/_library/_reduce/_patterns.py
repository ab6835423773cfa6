"""Reductions whose axis is named by a pattern: A is kept, and R is reduced."""

import inspect
from collections.abc import Callable, Collection, Sequence
from enum import IntEnum
from typing import NamedTuple

from ascendsim.ascendc._library._folds import (
    MAX,
    MIN,
    PAIRWISE,
    SUM,
    fold_rows,
    halve_rows,
    pick,
    reduce_columns,
    reduce_rows,
)
from ascendsim.ascendc._library._rows import (
    BLOCK,
    FLOATS,
    REPEAT,
    Operation,
    Rows,
    RowSteps,
    column,
    dense,
    line,
    row_steps,
)
from ascendsim.ascendc._library._scratch import (
    Scratch,
    block_bytes,
    common_type,
    forbid_overlap,
    spans,
)
from ascendsim.ascendc._library._shape_arguments import axes
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._tensors.typed import member_of
from ascendsim.ascendc._vector import reductions as basic
from ascendsim.ascendc._vector.elementwise import And, Max, Mul, Muls, Or
from ascendsim.ascendc._vector.reductions import ReduceType
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, F32, S16, U8, DType, Int, type_name
from ascendsim.memory.units import REPEAT_BYTES, block_elements, ceil_div, repeat_elements, round_up
from ascendsim.prototypes import cpp_enum, overloads

__all__ = [
    "Pattern",
    "ReduceAll",
    "ReduceAny",
    "ReduceMax",
    "ReduceMean",
    "ReduceMin",
    "ReducePattern",
    "ReduceProd",
    "ReduceSum",
]

_PROTOTYPES = [
    "<T, pattern, bool isReuseSource = false>(LocalTensor<T> dstTensor, LocalTensor<T> srcTensor,"
    f" {declared}uint32_t srcShape[2], bool srcInnerPad) => (pattern::value, dstTensor, srcTensor,"
    f" {passed}srcShape=srcShape, srcInnerPad=srcInnerPad, isReuseSource=isReuseSource)"
    for declared, passed in [
        ("LocalTensor<uint8_t> sharedTmpBuffer, ", "sharedTmpBuffer, "),
        ("", ""),
    ]
]


@cpp_enum(base="uint32_t")
class ReducePattern(IntEnum):
    """AR gives a value for each row, and RA one for each column. No call takes R."""

    AR = 0
    RA = 1
    R = 2


def is_along_rows(call: str, pattern: ReducePattern | int) -> bool:
    member = member_of(ReducePattern, call, "pattern", pattern)
    if member is ReducePattern.R:
        raise ValueError(f"`pattern` of {call} must be AR or RA; for R, use AR with a single row")
    return member is ReducePattern.AR


class Pattern:
    """`Pattern.Reduce.AR` is C++'s `Pattern::Reduce::AR`."""

    Reduce = ReducePattern


class _Job(NamedTuple):
    v: RowSteps
    dst: LocalTensor
    src: Rows
    may_destroy: bool
    scratch: Callable[[], Scratch]  # a call that needs none may be given none


def _across_rows(job: _Job, operation: Operation) -> None:
    v, dst, src, *_ = job
    if src.dtype == U8:
        # Flags of 0 or 1 go two at a time, as there is no arithmetic on bytes.
        pairs = src.tensor.ReinterpretCast(S16)
        dst, src = (
            dst.ReinterpretCast(S16),
            Rows(pairs, src.height, ceil_div(src.width, 2), src.pitch // 2),
        )
        operation = Or if operation is Max else And
    work = src.tensor
    if src.height > 2 and not job.may_destroy:
        work = job.scratch().take(src.dtype, src.height // 2 * src.pitch)
    reduce_columns(v, operation, dst, src, work)


def _along_rows(job: _Job, kind: ReduceType) -> None:
    v, dst, src, *_ = job
    lanes = repeat_elements(src.dtype)
    if src.dtype == U8:
        _flags_along_rows(job, kind)
    elif job.may_destroy or src.width <= lanes:
        reduce_rows(v, kind, dst, src, src.tensor if job.may_destroy else None)
    else:
        scratch = job.scratch()
        step = min(scratch.chunk(src.height, REPEAT_BYTES), src.height)
        work = scratch.take(src.dtype, step * lanes)
        for first, height in spans(src.height, step):
            reduce_rows(v, kind, dst[first], src.rows(first, height), work)


def _flags_along_rows(job: _Job, kind: ReduceType) -> None:
    v, dst, src, *_ = job
    scratch, row_bytes = job.scratch(), block_bytes(F16, src.pitch)
    scratch.require(block_bytes(F16, src.height) + row_bytes)
    results = scratch.take(F16, src.height)
    step = scratch.chunk(src.height, row_bytes)
    work = scratch.take(F16, step * src.pitch)
    for first, height in spans(src.height, step):
        flags = src.rows(first, height)
        v.move(flags.like(work), flags)
        reduce_rows(v, kind, results[first], flags.like(work), work)
    v.move(line(dst, src.height), line(results, src.height))


def _products_of_rows(job: _Job) -> None:
    """No instruction multiplies within a block, so its lanes are brought to the first in turn."""
    v, dst, src, *_ = job
    scratch, copied = job.scratch(), 0 if job.may_destroy else min(src.pitch, REPEAT)
    step = scratch.chunk(src.height, (BLOCK + copied) * F32.itemsize)
    spare, work = scratch.take(F32, step * BLOCK), scratch.take(F32, step * copied)
    for first, height in spans(src.height, step):
        rows = src.rows(first, height)
        if copied and rows.width <= REPEAT:
            v.move(copy := dense(work, height, copied).cut(0, rows.width), rows)
            rows = copy
        rows = halve_rows(v, Mul, fold_rows(v, Mul, rows, work if copied else rows.tensor), BLOCK)
        for lane in range(1, rows.width):
            pick(v, spare, rows, lane, BLOCK)
            v(Mul, rows.cut(0, 1), rows.cut(0, 1), column(spare, height).cut(0, 1))
        pick(v, dst[first], rows)


def _ends_by_blocks(src: Rows) -> bool:
    """Whether the vendor's row extremes end with whole blocks, which it follows with no barrier."""
    is_long_half = src.dtype == F16 and src.width >= repeat_elements(F16)
    return src.dtype != U8 and src.width >= block_elements(src.dtype) and not is_long_half


def _reduction(
    name: str,
    result: str,
    types: Collection[DType],
    kind: ReduceType | None,
    extends: Callable[..., None] | None = None,
) -> Callable[..., None]:
    """The call `name`. A `kind` of None is the product."""

    def call(
        pattern: ReducePattern | int,
        dstTensor: LocalTensor,
        srcTensor: LocalTensor,
        sharedTmpBuffer: LocalTensor | None = None,
        *,
        srcShape: Sequence[Int],
        srcInnerPad: bool,
        isReuseSource: bool = False,
    ) -> None:
        by_rows = is_along_rows(name, pattern)
        dtype = common_type(name, types, srcTensor=srcTensor, dstTensor=dstTensor)
        height, width = axes(name, srcShape, "first last")
        src = Rows(srcTensor, height, width, round_up(width, block_elements(dtype)))
        kept, reduced = (height, width) if by_rows else (width, height)
        operands = {"dstTensor": (dstTensor, kept), "srcTensor": (srcTensor, height * src.pitch)}
        forbid_overlap(name, **operands)
        is_left_open = by_rows and kind in (MAX, MIN) and _ends_by_blocks(src)
        with row_steps(barrier_after=not is_left_open) as v:
            job = _Job(
                v, dstTensor, src, isReuseSource, lambda: Scratch(name, sharedTmpBuffer, **operands)
            )
            if not by_rows:
                _across_rows(job, Mul if kind is None else PAIRWISE[kind])
            elif kind is None:
                _products_of_rows(job)
            else:
                _along_rows(job, kind)
            if name == "ReduceMean":
                v(Muls, line(dstTensor, kept), line(dstTensor, kept), 1 / reduced)

    summary = (
        f"The {result} of each row (`Pattern.Reduce.AR`) or column (`RA`) of a matrix of "
        "`srcShape`, whose rows are padded to whole blocks."
    )
    call.__name__ = call.__qualname__ = name
    call.__doc__ = f"{summary}\n\nPipe: V. Types: {', '.join(map(type_name, types))}."
    if extends:
        text, _, last_line = (inspect.getdoc(extends) or "").rpartition("\n\n")
        call.__doc__ = f"{text}\n\nWith a pattern: t{summary[1:]}\n\n{last_line}"
    return overloads(*_PROTOTYPES, extends=extends)(internal.api("aiv")(call))


ReduceSum = _reduction("ReduceSum", "float sum", (F32,), SUM, basic.ReduceSum)
ReduceMax = _reduction("ReduceMax", "maximum", FLOATS, MAX, basic.ReduceMax)
ReduceMin = _reduction("ReduceMin", "minimum", FLOATS, MIN, basic.ReduceMin)
ReduceMean = _reduction("ReduceMean", "mean", FLOATS, SUM)
ReduceProd = _reduction("ReduceProd", "product", (F32,), None)
ReduceAny = _reduction("ReduceAny", "logical or, of 0s and 1s,", (U8, F32), MAX)
ReduceAll = _reduction("ReduceAll", "logical and, of 0s and 1s,", (U8, F32), MIN)
