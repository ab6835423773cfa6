"""Reductions over each repeat, each block or each pair of lanes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ascendsim.isa import folds
from ascendsim.isa.decoder import Decoder
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.lanes import Lanes, Operand, Span, active_lanes, lanes_per_repeat, packed_config
from ascendsim.isa.pipe import V
from ascendsim.isa.registers import KEEP_INF_NAN
from ascendsim.isa.repeats import in_repeat_order
from ascendsim.isa.result_registers import ACC_VAL, MAX_MIN_CNT
from ascendsim.isa.steps import Compute, Step
from ascendsim.isa.work import BlockStream, VectorWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import F16, F32, U32, U64, Array, DType, raw_type
from ascendsim.memory.regions import Region, Scattered, Strided
from ascendsim.memory.spaces import UB
from ascendsim.memory.units import BLOCK_BYTES, ceil_div

VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX = range(4)


class _Reduction(NamedTuple):
    """The operands that every reduction has. `dst_stride` is in the instruction's own unit."""

    decoder: Decoder
    dst: Address
    dst_stride: int
    src: Operand
    lanes: Lanes
    saturates: bool

    def results(self, span: Span, unit: int, slots: Array, dtype: DType) -> Region:
        """The elements numbered `slots` of each repeat's output, which is `unit` bytes long."""
        pitch, size = unit * self.dst_stride, dtype.itemsize
        if slots[-1] == len(slots) - 1:
            shape = (span.repeats, len(slots))
            return Strided(self.dst, shape, (pitch, size), dtype, span.first * pitch)
        repeats = pitch * np.arange(span.first, span.first + span.repeats)
        return Scattered(self.dst, np.add.outer(repeats, size * slots), dtype)

    def register(self, at: Address, compute: Callable[..., int]) -> list[Step]:
        """A step that sets a register to a function of each span's active lanes."""
        srcs = tuple(self.src.region(span) for span in self.lanes.spans)
        return [Step(Strided(at, (1,)), srcs, lambda *spans: np.array([compute(*spans)], U64))]

    def finish(self, steps: list[Step], unit: int = 0) -> Instruction:
        """`unit` is the length of a repeat's output in bytes, if it goes to UB."""
        first, lanes = self.dst.address // BLOCK_BYTES, self.lanes
        blocks = tuple(range(first, first + ceil_div(unit, BLOCK_BYTES)))
        write = BlockStream(blocks, unit * self.dst_stride // BLOCK_BYTES) if unit else None
        reads, name = (self.src.stream(lanes),), self.decoder.name
        work = VectorWork(
            name, self.dst.dtype, lanes.repeats, reads, write,
            lanes.active, lanes.partial, lanes.counted,
        )  # fmt: skip
        return self.decoder.finish(V, steps, work)


def vcadd(mask: int, ctrl: int, dst: Address, src: Address, mode: Any, *tail: Any) -> Instruction:
    decoder = Decoder("vcadd")
    accumulates = decoder.field("mode", mode, 1)
    reduction = _decode(decoder, mask, ctrl, dst, src, tail, lambda size: size)
    lanes, saturates = reduction.lanes, reduction.saturates
    if not accumulates:
        return _by_group(reduction, lanes.width, folds.tree_sums, folds.NO_TERM)
    paddings = [_padding(span, lanes.width, folds.NO_TERM) for span in lanes.spans]

    def total(*spans: Array) -> int:
        rows = [pad(values) for pad, values in zip(paddings, spans, strict=True)]
        sums = [folds.tree_sums(row, saturates) for row in rows]
        return _bits(folds.running_sum(np.concatenate(sums), saturates))

    return reduction.finish(reduction.register(ACC_VAL, total) if lanes.spans else [])


def vcpadd(mask: int, ctrl: int, dst: Address, src: Address, *tail: Any) -> Instruction:
    reduction = _decode(Decoder("vcpadd"), mask, ctrl, dst, src, tail, lambda _: BLOCK_BYTES)
    return _by_group(reduction, 2, folds.tree_sums, folds.NO_TERM)


# name: (the fold, what stands in for a lane that is masked off)
_BLOCK_FOLDS = {
    "vcgadd": (folds.tree_sums, folds.NO_TERM),
    "vcgmax": (folds.maxima, -np.inf),
    "vcgmin": (folds.minima, np.inf),
}


def block_reduction(
    name: str, mask: int, ctrl: int, dst: Address, src: Address, *tail: Any
) -> Instruction:
    reduction = _decode(Decoder(name), mask, ctrl, dst, src, tail, lambda size: 8 * size)
    return _by_group(reduction, reduction.lanes.width // 8, *_BLOCK_FOLDS[name])


def repeat_extreme(
    name: str, mask: int, ctrl: int, dst: Address, src: Address, order: Any, *tail: Any
) -> Instruction:
    """`vcmax` or `vcmin`."""
    decoder = Decoder(name)
    order = decoder.field("order", order, 8)
    if order > ONLY_INDEX:
        raise decoder.illegal(f"`order` cannot be {order}", "use a member of ReduceOrder, 0 to 3")

    def unit(size: int) -> int:
        return {ONLY_VALUE: size, ONLY_INDEX: U32.itemsize}.get(order, 2 * size)

    reduction = _decode(decoder, mask, ctrl, dst, src, tail, unit)
    lanes, saturates, largest = reduction.lanes, reduction.saturates, name == "vcmax"
    raw = U32 if order == ONLY_INDEX else raw_type(dst.dtype)
    nbytes = unit(dst.dtype.itemsize)

    def over(span: Span) -> list[Step]:
        numbers = span.lanes.astype(raw)

        def compute(values: Array) -> Array:
            best, places = folds.extremes(values.reshape(span.repeats, -1), largest, saturates)
            if order == ONLY_VALUE:
                return best.view(raw)
            indices: Array = numbers[places]
            if order == ONLY_INDEX:
                return indices
            pair = (best.view(raw), indices)
            return np.stack(pair if order == VALUE_INDEX else pair[::-1], axis=1)

        def taint(marks: Array) -> Array:
            by_repeat: Array = marks.reshape(span.repeats, -1).max(axis=1)
            return by_repeat

        results = reduction.results(span, nbytes, np.arange(nbytes // raw.itemsize), raw)
        return [Step(results, (reduction.src.region(span),), compute, taint)]

    active = lanes.spans[0].lanes.tolist() if lanes.spans else []

    def overall(*spans: Array) -> int:
        best, places = folds.extremes(np.concatenate(spans, axis=None)[None], largest, saturates)
        repeat, place = divmod(int(places[0]), len(active))
        return _bits(best) | int(repeat * lanes.width + active[place]) << 32

    # The register comes first, as the results may overwrite their source.
    steps = reduction.register(MAX_MIN_CNT, overall) if active else []
    return reduction.finish(steps + in_repeat_order(decoder, lanes.spans, over), nbytes)


def _decode(
    decoder: Decoder,
    mask: int,
    ctrl: int,
    dst: Address,
    src: Address,
    tail: tuple[Any, ...],
    alignment: Callable[[int], int],
) -> _Reduction:
    """`tail` is repeat, dstRep, srcBlk and srcRep, or all of them packed in the first."""
    src = decoder.pointer("src", src, UB, types=(F16, F32))
    dst = decoder.pointer("dst", dst, UB, alignment(src.dtype.itemsize), (src.dtype,))
    if (config := packed_config(decoder, tail)) is not None:
        tail = (config >> 56, *(config >> shift & 0xFFFF for shift in (0, 16, 32)))
    names = ("repeat", "dstRepeatStride", "srcBlockStride", "srcRepeatStride")
    fields = zip(names, tail, (8, 16, 16, 16), strict=True)
    repeat, dst_stride, *src_strides = (decoder.field(*field) for field in fields)
    source = Operand(src, *src_strides)
    lanes = active_lanes(decoder, mask, ctrl, repeat, lanes_per_repeat(source))
    saturates = src.dtype == F16 and not ctrl & KEEP_INF_NAN
    return _Reduction(decoder, dst, dst_stride, source, lanes, saturates)


def _by_group(
    reduction: _Reduction, group: int, fold: Callable[[Array, bool], Array], neutral: float
) -> Instruction:
    """One result for every `group` lanes. A group with no active lane is not written."""
    width, dtype, saturates = reduction.lanes.width, reduction.dst.dtype, reduction.saturates
    unit = width // group * dtype.itemsize

    def over(span: Span) -> list[Step]:
        pad, pad_marks = _padding(span, group, neutral), _padding(span, group, 0)

        def taint(marks: Array) -> Array:
            by_group: Array = pad_marks(marks).max(axis=1)
            return by_group

        results = reduction.results(span, unit, np.unique(span.lanes // group), dtype)
        source = reduction.src.region(span)
        return [Step(results, (source,), lambda values: fold(pad(values), saturates), taint)]

    return reduction.finish(in_repeat_order(reduction.decoder, reduction.lanes.spans, over), unit)


def _padding(span: Span, group: int, neutral: float) -> Compute:
    """A function from a span's active lanes to one full row for each group that has any."""
    lanes = span.lanes
    groups, row = np.unique(lanes // group, return_inverse=True)
    if len(lanes) == len(groups) * group:
        return lambda values: values.reshape(-1, group)
    places = slice(len(lanes)) if lanes[-1] == len(lanes) - 1 else row * group + lanes % group

    def pad(values: Array) -> Array:
        padded = np.full((span.repeats, len(groups) * group), neutral, values.dtype)
        padded[:, places] = values.reshape(span.repeats, -1)
        return padded.reshape(-1, group)

    return pad


def _bits(value: Array) -> int:
    return int(value.view(raw_type(value.dtype)).item())
