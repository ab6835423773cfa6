"""Sorting of 8-byte records, each a score and a 32-bit index, into descending order."""

from typing import Any

import numpy as np

from ascendsim.isa.decoder import Decoder
from ascendsim.isa.guesses import at_most
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.pipe import V
from ascendsim.isa.repeats import as_bits, warn_of_overlap
from ascendsim.isa.result_registers import VMS4_SR
from ascendsim.isa.steps import Step, fill, unchanged
from ascendsim.isa.work import VectorWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import F16, F32, F64, U32, Array, DType
from ascendsim.memory.regions import Planes, Region, Strided
from ascendsim.memory.spaces import UB
from ascendsim.memory.units import SORT_RECORD_BYTES, ceil_div

RECORDS_PER_REPEAT = 32
MAX_QUEUE_LENGTH = 4095
QUEUES_OF_VALID_BITS = {0b0011: 2, 0b0111: 3, 0b1111: 4}

_TAKEN = Strided(VMS4_SR, (1,))


def vbitsort(dst: Address, scores: Address, indices: Address, repeat: Any) -> Instruction:
    decoder = Decoder("vbitsort")
    dst = decoder.pointer("dst", dst, UB, types=(F16, F32))
    scores = decoder.pointer_like("src0", scores, dst)
    indices = decoder.pointer("src1", indices, UB, types=(U32,))
    shape = (decoder.field("repeat", repeat, 8), RECORDS_PER_REPEAT)
    records = Strided(dst, (*shape, 2), dtype=U32)
    srcs = (Strided(as_bits(scores), shape), Strided(indices, shape))
    if shape[0] > 1 and any(records.overlaps(src) for src in srcs):
        warn_of_overlap(decoder, dst.address, in_place=False)

    def resolve(planes: Planes) -> tuple[Step, ...]:
        order = np.argsort(_ranks(srcs[0].read(planes), dst.dtype), axis=1, kind="stable")

        def arrange(*fields: Array) -> Array:
            return np.stack([np.take_along_axis(field, order, 1) for field in fields], axis=2)

        def taint(score_marks: Array, index_marks: Array) -> Array:
            """Any score may have changed its repeat's order."""
            marks: Array = np.maximum(arrange(score_marks, index_marks), _by_repeat(score_marks))
            return marks

        return (Step(records, srcs, arrange, taint),)

    def taint(score_marks: Array, index_marks: Array) -> Array:
        marks = np.zeros(records.shape, np.uint8)
        marks[:, :, 1] = index_marks.min(axis=1, keepdims=True)
        return np.maximum(marks, _by_repeat(score_marks), out=marks)

    work = VectorWork("vbitsort", dst.dtype, shape[0])
    stand_in = Step(records, srcs, unchanged, taint)
    return decoder.finish(V, [stand_in], work, resolve=resolve if shape[0] else None)


def vmrgsort4(
    ub_bytes: int, dst: Address, lengths: Any, config: Any, *queues: Address
) -> Instruction:
    decoder = Decoder("vmrgsort4")
    dst = decoder.pointer("dst", dst, UB, types=(F16, F32))
    lengths, config = decoder.field("lengths", lengths, 64), decoder.field("config", config, 64)
    repeat, valid_bits, suspends = config & 0xFF, config >> 8 & 0xF, bool(config >> 12 & 1)
    if valid_bits not in QUEUES_OF_VALID_BITS:
        help = "use 3, 7 or 15 to merge the first two, three or four queues"
        raise decoder.illegal(f"`validBit` cannot be {valid_bits}", help)
    used = range(QUEUES_OF_VALID_BITS[valid_bits])
    heads = [
        decoder.pointer(f"src{q + 1}", queues[q], UB, SORT_RECORD_BYTES, (dst.dtype,)) for q in used
    ]
    counts = [
        decoder.field(f"elementLengths[{q}]", lengths >> (16 * q) & 0xFFFF, 16, MAX_QUEUE_LENGTH)
        for q in used
    ]
    if repeat > 1 and (suspends or not _are_four_in_a_row(heads, counts)):
        raise decoder.illegal(
            f"{repeat} repeats need four adjacent queues of equal length, and no suspension",
            "merge these queues with one call for each repeat",
        )
    total, size = sum(counts), dst.dtype.itemsize
    # Cycles never depend on data, so the queues are taken to interleave at random.
    switches = 1 - sum((count / total) ** 2 for count in counts) if total else 0
    repeats = ceil_div(repeat * total, RECORDS_PER_REPEAT)
    work = VectorWork("vmrgsort", dst.dtype, repeats, merges=repeat, switches=switches)
    if not repeat:
        return decoder.finish(V, [], work)
    if not total or (suspends and 0 in counts):
        return decoder.finish(V, [fill(_TAKEN, 0)], work)

    def records(at: Address, count: int) -> Region:
        strides = (total * SORT_RECORD_BYTES, SORT_RECORD_BYTES, size)
        return Strided(as_bits(at), (repeat, count, SORT_RECORD_BYTES // size), strides)

    srcs = tuple(records(head, count) for head, count in zip(heads, counts, strict=True) if count)
    merged, stops = records(dst, total), np.cumsum(counts)
    if not suspends and any(merged.overlaps(src) for src in srcs):
        warn_of_overlap(decoder, dst.address, in_place=False)

    def resolve(planes: Planes) -> tuple[Step, ...]:
        order = _merge_order([src.read(planes)[:, :, 0] for src in srcs], dst.dtype)
        if not suspends:
            return _merge(merged, srcs, order), fill(_TAKEN, _packed(counts))
        order = order[:, : np.isin(order[0], stops - 1).argmax() + 1]
        taken = np.bincount(np.searchsorted(stops, order[0], "right")).tolist()
        return _merge(records(dst, order.size), srcs, order), fill(_TAKEN, _packed(taken))

    if not suspends:
        return decoder.finish(V, [Step(merged, srcs, unchanged, _any_score)], work, resolve=resolve)
    # The merge takes at least the whole of one queue.
    certain, most = records(dst, min(counts)), at_most(dst, merged.size, ub_bytes)
    return decoder.finish(
        V,
        [Step(most, srcs, unchanged, _any_score)],
        work,
        resolve=resolve,
        accesses=((certain, True), *((src, False) for src in srcs)),
        possible_accesses=((most, True),),
    )


def _ranks(score_bits: Array, dtype: DType) -> Array:
    """Keys that sort ascending. NaN comes first, as the manual says of TopK. -0 ranks with +0."""
    scores = score_bits.view(dtype).astype(F64)
    ranks: Array = -np.nan_to_num(scores, nan=np.inf)
    return ranks


def _merge_order(queues: list[Array], dtype: DType) -> Array:
    """For each repeat, the order in which the queues' heads are taken; the lower queue on ties.

    A record cannot pass those ahead of it, even if its queue is not sorted. So it ranks no
    higher than the lowest of them.
    """
    ranks = [np.maximum.accumulate(_ranks(scores, dtype), axis=1) for scores in queues]
    return np.argsort(np.concatenate(ranks, axis=1), axis=1, kind="stable")


def _merge(dst: Region, srcs: tuple[Region, ...], order: Array) -> Step:
    repeats = np.arange(len(order))[:, None]

    def arrange(*queues: Array) -> Array:
        merged: Array = np.concatenate(queues, axis=1)[repeats, order]
        return merged

    def taint(*queues: Array) -> Array:
        marks = arrange(*queues)
        return np.maximum(marks, _by_repeat(marks[:, :, 0]), out=marks)

    return Step(dst, srcs, arrange, taint)


def _any_score(*queues: Array) -> Array:
    return _by_repeat(np.concatenate([marks[:, :, 0] for marks in queues], axis=1)).reshape(-1)


def _by_repeat(score_marks: Array) -> Array:
    marks: Array = score_marks.max(axis=1).reshape(-1, 1, 1)
    return marks


def _are_four_in_a_row(heads: list[Address], counts: list[int]) -> bool:
    expected = [heads[0].address + q * counts[0] * SORT_RECORD_BYTES for q in range(4)]
    return [head.address for head in heads] == expected and len(set(counts)) == 1


def _packed(counts: list[int]) -> int:
    return sum(count << (16 * queue) for queue, count in enumerate(counts))
