"""How a SoftMax call finds its shape, and walks its rows as many at a time as scratch allows."""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from ascendsim.ascendc._library._folds import pick, reduce_rows, spread
from ascendsim.ascendc._library._rows import (
    BLOCK,
    FLOATS,
    REPEAT,
    Rows,
    RowSteps,
    check_tiling_fits,
    column,
    dense,
    require_whole_blocks,
    rows_at_a_time,
)
from ascendsim.ascendc._library._scratch import Operand, Scratch, common_type, spans
from ascendsim.ascendc._library._softmax._structs import (
    SOFTMAX_DEFAULT_CFG,
    SoftmaxConfig,
    SoftMaxShapeInfo,
    SoftMaxTiling,
)
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.reductions import ReduceType
from ascendsim.memory.dtypes import F16, F32
from ascendsim.memory.units import FRACTAL_SIDE, block_elements

# Parts of the prototypes.
SCRATCH_AND_TILING = "[LocalTensor<uint8_t> sharedTmpBuffer], SoftMaxTiling tiling"
SHAPE = "SoftMaxShapeInfo softmaxShapeInfo = {}"
OPTIONS = "bool isReuseSource = false, bool isBasicBlock = false"
NZ = "bool isDataFormatNZ = false"
CONFIG = "const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG"


def with_float_statistics(prototype: str) -> tuple[str, str]:
    """The overload whose `Data` and `Statistics` are both `T`, and that for half and float."""

    def typed(data: str, statistics: str) -> str:
        text = prototype.replace("Data ", f"LocalTensor<{data}> ")
        return text.replace("Statistics ", f"LocalTensor<{statistics}> ")

    return typed("T", "T"), typed("half", "float")


class Layout(NamedTuple):
    """The rows that a call works on."""

    height: int
    width: int  # before padding
    stored_height: int
    stored_width: int
    step: int  # the rows in a pass of the tiling, or 0 if scratch alone decides
    is_nz: bool
    is_packed: bool = False  # statistics take an element a row, not a block


def layout_of(
    call: str,
    src: LocalTensor,
    tiling: SoftMaxTiling | None,
    shape: SoftMaxShapeInfo | None,
    *,
    is_nz: bool = False,
    config: SoftmaxConfig = SOFTMAX_DEFAULT_CFG,
    trusts_tiling: bool = False,
    skips_padding_rows: bool = False,
) -> Layout:
    """A tiling holds if it is for this shape, or if the vendor's call does not check that."""
    if shape is None or not (shape.srcM and shape.srcK):
        shape = _attached_shape(call, src)
    height, width = shape.srcM, shape.srcK
    used, step = shape.oriSrcM if skips_padding_rows else height, 0
    if tiling and not is_nz and (trusts_tiling or (tiling.srcM, tiling.srcK) == (height, width)):
        height, width, step = tiling.srcM, tiling.srcK, tiling.splitM
        used = tiling.rangeM * step + tiling.tailM
        if not step:
            raise ValueError(
                f"`tiling` of {call} has no rows in a pass (`splitM` is 0): "
                "make it for this shape, with at least the minimum of scratch"
            )
    original = config.oriSrcK if config.oriSrcM and config.oriSrcK else shape.oriSrcK
    if not 0 < original <= width:
        raise ValueError(f"`oriSrcK` of {call} must be from 1 to `srcK` ({width}), got {original}")
    dtype = common_type(call, FLOATS, srcTensor=src)
    require_whole_blocks(call, "srcK", width, dtype)
    if is_nz and width % FRACTAL_SIDE:
        raise ValueError(f"`srcK` of {call} must be a multiple of 16 for NZ, got {width}")
    return Layout(used, original, height, width, step, is_nz)


def _attached_shape(call: str, src: LocalTensor) -> SoftMaxShapeInfo:
    info = src.GetShapeInfo()
    if not (info.shape and info.originalShape):
        raise ValueError(
            f"{call} needs a shape: set `srcM` and `srcK` of its shape argument, "
            "or call SetShapeInfo on the source"
        )
    (*outer, width), (*original_outer, original_width) = info.shape, info.originalShape
    return SoftMaxShapeInfo(prod(outer), width, prod(original_outer), original_width)


class Tile:
    """Some rows of a call, with float scratch for them: `matrices` and `columns`.

    Reductions and conversions work in `spare`, so nothing that is left there outlives them.
    """

    def __init__(
        self,
        v: RowSteps,
        layout: Layout,
        first: int,
        matrices: list[Rows],
        columns: list[Rows],
        spare: Rows,
    ) -> None:
        self.v, self.layout, self.first, self.height = v, layout, first, spare.height
        self.matrices, self.columns, self.spare = matrices, columns, spare

    def spare_column(self, index: int) -> Rows:
        """One of three that `read` and `write` leave alone. `reduce` may write to the last two."""
        return column(self.spare.tensor[index * BLOCK * self.height], self.height)

    def pieces(self, tensor: LocalTensor) -> list[Rows]:
        """This tile's part of a matrix operand, from left to right."""
        height, width = self.layout.stored_height, self.layout.stored_width
        side = FRACTAL_SIDE if self.layout.is_nz else width
        starts = range(self.first * side, height * width, height * side)
        return [dense(tensor[start], self.height, side) for start in starts]

    def strips(self, rows: Rows) -> list[Rows]:
        """`rows`, cut as `pieces` cuts an operand."""
        side = FRACTAL_SIDE if self.layout.is_nz else rows.width
        return [rows.cut(start, side) for start in range(0, rows.width, side)]

    def home(self, tensor: LocalTensor, index: int = 0) -> Rows:
        """Where to work on a matrix operand: in place, or in scratch if it is half or NZ."""
        if tensor.dtype == F16 or self.layout.is_nz:
            return self.matrices[index]
        return self.pieces(tensor)[0]

    def load(self, tensor: LocalTensor, index: int = 0) -> Rows:
        rows = self.home(tensor, index)
        if rows in self.matrices:
            self._move(self.strips(rows), self.pieces(tensor))
        return rows

    def store(self, tensor: LocalTensor, rows: Rows) -> None:
        if rows in self.matrices:
            self._move(self.pieces(tensor), self.strips(rows))

    def _move(self, targets: list[Rows], sources: list[Rows]) -> None:
        with self.v.together():
            for target, source in zip(targets, sources, strict=True):
                self.v.move(target, source)

    def reduce(self, kind: ReduceType, dst: Rows, src: Rows) -> Rows:
        """Fill the column `dst` with each row's sum or maximum, leaving its padding out."""
        work = self.spare.tensor
        reduce_rows(self.v, kind, work, src.cut(0, min(src.width, self.layout.width)), work)
        return spread(self.v, dst, work, 0, work)

    def read(self, statistic: LocalTensor, spare: Rows) -> Rows:
        """This tile's part of a statistic as a float column, which is `spare` if it must move."""
        if self.layout.is_packed:
            return spread(self.v, spare, statistic, self.first, self.spare_column(3).tensor)
        blocks = self._blocks(statistic)
        if statistic.dtype == F32:
            return blocks
        self.v.move(spare, blocks.cut(0, BLOCK))
        return spare

    def write(self, statistic: LocalTensor, values: Rows) -> None:
        if not self.layout.is_packed:
            self.v.move(self._blocks(statistic), values)
            return
        if statistic.dtype == F16:
            halves = column(self.spare_column(3).tensor.ReinterpretCast(F16), self.height)
            self.v.move(halves, values)
            values = halves
        pick(self.v, statistic[self.first], values)

    def _blocks(self, statistic: LocalTensor) -> Rows:
        return column(statistic, self.height).rows(self.first, self.height)


def tiles(
    v: RowSteps,
    call: str,
    layout: Layout,
    sharedTmpBuffer: LocalTensor | None,
    data: dict[str, LocalTensor],
    statistics: dict[str, LocalTensor],
    *,
    matrices: int | None = None,
    columns: int = 1,
    reduces: bool = True,
) -> Iterator[Tile]:
    """The tiles of a call with these operands. By default each has the one matrix of `home`."""
    dtype = common_type(call, FLOATS, **data)
    for name, tensor in statistics.items():
        common_type(call, {dtype, F32}, **{name: tensor})
    if matrices is None:
        matrices = int(dtype == F16 or layout.is_nz)
    width = layout.stored_width
    spare = (REPEAT if width >= REPEAT else 5 * BLOCK) if reduces else 0
    widths = [width] * matrices + [BLOCK] * columns + [spare]

    scratch = Scratch(call, sharedTmpBuffer, **_extents(layout, data, statistics))
    step = rows_at_a_time(scratch, layout.step or layout.height, lambda n: n * sum(widths))
    if width >= REPEAT:
        check_tiling_fits(call, scratch, layout.step * (matrices * width + spare))
    memory = scratch.take(F32, step * sum(widths))
    for first, height in spans(layout.height, step):
        *parts, last = [
            dense(memory[height * sum(widths[:index])], height, each)
            for index, each in enumerate(widths)
        ]
        yield Tile(v, layout, first, parts[:matrices], parts[matrices:], last)


def _extents(
    layout: Layout, data: dict[str, LocalTensor], statistics: dict[str, LocalTensor]
) -> dict[str, Operand]:
    extents = {name: (each, layout.height * layout.stored_width) for name, each in data.items()}
    for name, each in statistics.items():
        extents[name] = (
            each,
            layout.height * (1 if layout.is_packed else block_elements(each.dtype)),
        )
    return extents
