"""The 3-D load: a window of an image's im2col matrix, from L1 into L0A or L0B.

The image is `[channel block][y][x][C0]`. Its matrix has a row for each output pixel, and a line
of C0 columns for each channel block and filter tap.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ascendsim.isa.decoder import Decoder
from ascendsim.isa.fractal_loads import load_operands
from ascendsim.isa.fractals import Axis, Layout, boxes, require_bounded, require_multiple
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.pipe import MTE1
from ascendsim.isa.steps import Step, fill, move, undefine
from ascendsim.isa.work import TransferWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import Array, DType, raw_type, type_name
from ascendsim.memory.regions import Scattered
from ascendsim.memory.spaces import L0A, L0B, L1
from ascendsim.memory.units import (
    BLOCK_BYTES,
    FRACTAL_BYTES,
    FRACTAL_SIDE,
    block_elements,
    ceil_div,
    round_up,
)

ONE_REPEAT = 1 << 16
_SMALLEST_BOUNDARY = 1024
_DESTINATIONS = {"img2colv2_cbuf_to_ca": L0A, "img2colv2_cbuf_to_cb": L0B}


class _Registers(NamedTuple):
    """What the load takes from registers. None stands for one that was never written."""

    fmatrix: int | None
    padding: int | None
    repeats: int
    boundary: int


class _Sweep(NamedTuple):
    """How the filter moves over the image, along x or along y."""

    size: int
    before: int  # padding
    after: int
    taps: int
    stride: int
    dilation: int

    @property
    def outputs(self) -> int:
        reach = self.dilation * (self.taps - 1) + 1
        return (self.before + self.size + self.after - reach) // self.stride + 1

    @property
    def is_identity(self) -> bool:
        return self.taps == self.stride == 1 and self.before == self.after == 0

    def pixel(self, output: Array, tap: Array) -> tuple[Array, Array]:
        """The coordinate under `tap` for `output`, and whether it is inside the image."""
        at = output * self.stride + tap * self.dilation - self.before
        return at, (at >= 0) & (at < self.size)


def img2col(
    name: str,
    dst: Address,
    src: Address,
    register_values: tuple[Any, ...],
    columns: Any,
    rows: Any,
    first_column: Any,
    first_row: Any,
    transpose: Any,
    channels: Any,
    *filter_fields: Any,
) -> Instruction:
    decoder, registers = Decoder(name), _Registers(*register_values)
    dtype = load_operands(decoder, dst, src, (L1, _DESTINATIONS[name]))
    columns = decoder.field("kExtension", columns, 16)
    rows = decoder.field("mExtension", rows, 16)
    first_column = decoder.field("kStartPt", first_column, 16)
    first_row = decoder.field("mStartPt", first_row, 16)
    x, y = _sweeps(decoder, registers.fmatrix, *filter_fields)
    transposed = decoder.switch("transpose", transpose) or dst.space is L0B
    channels = decoder.field("channelSize", channels, 16)
    repeats = registers.repeats >> 16 & 0xFF
    if 0 in (columns, rows, channels, repeats, x.size, y.size, x.taps, y.taps):
        return decoder.finish(MTE1, (), TransferWork("load3d", L1, dst.space, 0))

    c0 = block_elements(dtype)
    _check_modes(decoder, dtype, transposed, channels, registers.boundary)
    _check_sweeps(decoder, x, y)
    pixels, all_lines = x.outputs * y.outputs, channels // c0 * x.taps * y.taps
    first_line, lines = first_column // c0, ceil_div(columns, c0)
    require_multiple(decoder, "kStartPt", first_column, c0, "start at a whole 32 B line")
    only_last = "only a window that reaches the last fractal may end inside one"
    if first_line + lines < all_lines:
        require_multiple(decoder, "kExtension", columns, c0, only_last)
    if dtype.itemsize < 4 and ceil_div(first_row + rows, FRACTAL_SIDE) < ceil_div(
        pixels, FRACTAL_SIDE
    ):
        require_multiple(decoder, "mExtension", rows, FRACTAL_SIDE, only_last)
    if repeats > 1:
        extents = (range(first_row, first_row + rows), range(first_line, first_line + lines))
        return _repeated(decoder, dst, src, registers, x, y, extents, all_lines, transposed, dtype)
    require_bounded(decoder, dst, round_up(rows, FRACTAL_SIDE) * lines * BLOCK_BYTES)

    # From here on int4 counts as bytes.
    width = BLOCK_BYTES // dtype.itemsize
    target = _destination(dst, raw_type(dtype), rows, lines * width, transposed)
    window = (range(rows), range(lines * width))
    # The part of the window that lies inside the matrix.
    inner_rows = range(first_row, min(first_row + rows, pixels))
    inner_lines = range(first_line, min(first_line + lines, all_lines))
    inside = (range(len(inner_rows)), range(len(inner_lines) * width))

    steps = [] if inside == window else [undefine(view) for view in target.views(*window)]
    image_stop = src.address + channels // c0 * x.size * y.size * BLOCK_BYTES
    if x.is_identity and y.is_identity and not 0 < registers.boundary < image_stop:
        # The image is simply a zN matrix.
        axes = (Axis(BLOCK_BYTES), Axis(pixels * BLOCK_BYTES, width, dtype.itemsize))
        source = Layout(src, axes, target.dtype, (first_line * pixels + first_row) * BLOCK_BYTES)
        steps += [move(target.view(box), source.view(box)) for box in boxes(inside, target, source)]
    elif inner_rows and inner_lines:
        steps += _gather(target, src, registers, x, y, inner_rows, inner_lines)
    nbytes = round_up(rows, FRACTAL_SIDE) * lines * BLOCK_BYTES
    work = TransferWork("load3d", L1, dst.space, nbytes, rows=_rows_per_fractal(x, y))
    return decoder.finish(MTE1, steps, work)


def _repeated(
    decoder: Decoder,
    dst: Address,
    src: Address,
    registers: _Registers,
    x: _Sweep,
    y: _Sweep,
    window: tuple[range, range],
    all_lines: int,
    transposed: bool,
    dtype: DType,
) -> Instruction:
    """The windows of all repeats, one below or beside the other, are written as one matrix."""
    stride, repeats = registers.repeats & 0xFFFF, registers.repeats >> 16 & 0xFF
    nbytes = repeats * round_up(len(window[0]), FRACTAL_SIDE) * len(window[1]) * BLOCK_BYTES
    require_bounded(decoder, dst, nbytes)
    rows, lines = map(list, window)
    if registers.repeats >> 24 & 1:
        lines = [line + repeat * stride for repeat in range(repeats) for line in lines]
    else:
        require_multiple(decoder, "mExtension", len(rows), FRACTAL_SIDE, "repeat whole fractals")
        rows = [row + repeat * stride * FRACTAL_SIDE for repeat in range(repeats) for row in rows]
    if rows[-1] >= round_up(x.outputs * y.outputs, FRACTAL_SIDE) or lines[-1] >= all_lines:
        raise decoder.illegal(
            f"the last of {repeats} repeats ends outside the image's matrix",
            "lower `repeatTime` or `repeatStride`",
        )
    columns = len(lines) * BLOCK_BYTES // dtype.itemsize
    target = _destination(dst, raw_type(dtype), len(rows), columns, transposed)
    work = TransferWork("load3d", L1, dst.space, nbytes, rows=_rows_per_fractal(x, y))
    return decoder.finish(MTE1, _gather(target, src, registers, x, y, rows, lines), work)


def _sweeps(decoder: Decoder, fmatrix: int | None, *fields: Any) -> tuple[_Sweep, _Sweep]:
    """`fields` are the stride, filter size, dilation and ninth bit of the size, for W and H."""
    if fmatrix is None:
        raise decoder.illegal(
            "the image's size has not been set",
            "call set_fmatrix (SetFmatrix) first, or set_fmatrix_b for `fMatrixCtrl`",
        )

    def sweep(axis: str, index: int) -> _Sweep:
        stride, taps, dilation, long_filter = fields[index::2]
        return _Sweep(
            decoder.field(f"l1{axis}", fmatrix >> (16 * index) & 0xFFFF, 16, limit=32767),
            before=fmatrix >> (32 + 16 * index) & 0xFF,
            after=fmatrix >> (40 + 16 * index) & 0xFF,
            stride=decoder.field(f"stride{axis}", stride, 6),
            taps=decoder.field(f"filter{axis}", taps, 8) + 256 * bool(long_filter),
            dilation=decoder.field(f"dilation{axis}", dilation, 8),
        )

    return sweep("W", 0), sweep("H", 1)


def _check_sweeps(decoder: Decoder, x: _Sweep, y: _Sweep) -> None:
    for axis, sweep in (("W", x), ("H", y)):
        if not sweep.stride:
            raise decoder.illegal(f"`stride{axis}` is 0", "use a stride of at least 1")
        if sweep.outputs < 1:
            raise decoder.illegal(
                f"a filter of {sweep.taps} taps with dilation {sweep.dilation} does not fit "
                f"in `l1{axis}` = {sweep.size} and its padding"
            )


def _check_modes(
    decoder: Decoder, dtype: DType, transposed: bool, channels: int, boundary: int
) -> None:
    if transposed and dtype.itemsize == 1:
        raise decoder.illegal(
            f"{type_name(dtype)} cannot be transposed, as every 3-D load into L0B is",
            "use LoadDataWithTranspose (load_cbuf_to_cb_transpose)",
        )
    if channels % (c0 := block_elements(dtype)):
        raise decoder.illegal(
            f"`channelSize` is {channels}; the packing of a last block of fewer than {c0} "
            "channels is not published, so it is not simulated",
            f"pad the channels to a multiple of {c0}",
        )
    if 0 < boundary < _SMALLEST_BOUNDARY:
        raise decoder.illegal(
            f"the L1 boundary is {boundary} bytes", f"use 0 (off) or at least {_SMALLEST_BOUNDARY}"
        )


def _rows_per_fractal(x: _Sweep, y: _Sweep) -> int:
    """How many rows of the image the 16 pixels of a fractal come from."""
    return min(y.size, ceil_div(FRACTAL_SIDE, x.outputs))


def _destination(dst: Address, raw: DType, rows: int, columns: int, transposed: bool) -> Layout:
    """Where the window's rows and columns go: zZ in L0A, nZ in L0B."""
    size = raw.itemsize
    width = BLOCK_BYTES // size
    along_lines = Axis(FRACTAL_BYTES, width, size)
    if dst.space is L0B:
        axes = (Axis(round_up(columns, FRACTAL_SIDE) * BLOCK_BYTES, width, size), Axis(BLOCK_BYTES))
    elif transposed:
        axes = (
            along_lines,
            Axis(round_up(rows, FRACTAL_SIDE) * FRACTAL_SIDE * size, FRACTAL_SIDE, BLOCK_BYTES),
        )
    else:
        axes = (Axis(columns * FRACTAL_SIDE * size, FRACTAL_SIDE, BLOCK_BYTES), along_lines)
    return Layout(dst, axes, raw)


def _gather(
    target: Layout,
    src: Address,
    registers: _Registers,
    x: _Sweep,
    y: _Sweep,
    rows: Sequence[int],
    lines: Sequence[int],
) -> list[Step]:
    """The general case: each line of the window is a pixel's line, or padding."""
    output_y, output_x = np.divmod(np.array(rows)[:, None], x.outputs)
    block, tap = np.divmod(np.array(lines), x.taps * y.taps)
    at_x, inside_x = x.pixel(output_x, tap % x.taps)
    at_y, inside_y = y.pixel(output_y, tap // x.taps)
    real = inside_x & inside_y
    width = BLOCK_BYTES // target.dtype.itemsize

    steps = []
    if not real.all():
        for view in target.views(range(len(rows)), range(len(lines) * width)):
            mask = (1 << (8 * target.dtype.itemsize)) - 1
            padding = registers.padding
            steps.append(undefine(view) if padding is None else fill(view, padding & mask))
    if real.any():
        addresses = src.address + ((block * y.size + at_y) * x.size + at_x)[real] * BLOCK_BYTES
        if registers.boundary:
            addresses %= registers.boundary
            src = Address(L1, src.address, src.dtype)  # a ring of rows is not one tensor
        source = Scattered(src, addresses - src.address, target.dtype, width)
        down, across = target.axes
        row_offsets = np.array([down.offset(row) for row in range(len(rows))])
        column_offsets = np.array([across.offset(i) for i in range(len(lines) * width)])
        offsets = np.add.outer(row_offsets, column_offsets.reshape(-1, width))[real]
        steps.append(move(Scattered(target.at, offsets, target.dtype), source))
    return steps
