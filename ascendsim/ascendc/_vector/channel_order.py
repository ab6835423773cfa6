"""NCHW to NHWC and back, as two passes of `scatter_vnchwconv` through scratch memory.

A tile is as many pixels as one block holds, with all their channels. The first pass turns the
blocks of sixteen tiles into vectors, each with one element of every tile, and lays the vectors
out in the new order. The second pass turns them back into blocks.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ascendsim import cce
from ascendsim.cce import PIPE_V, VA0, VA2, Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault, Problem
from ascendsim.memory.dtypes import U8
from ascendsim.memory.units import BLOCK_BYTES, MAX_REPEATS

_TILES = 16
_MAX_SIZE = 4095


class _Walk(NamedTuple):
    """Blocks, and how many blocks they all advance with each repeat."""

    blocks: Sequence[Pointer]
    stride: int


class _Order(NamedTuple):
    """Where one channel order keeps its data."""

    tile_pitch: int  # blocks from one tile to the next
    block_pitch: int  # blocks from one block of a tile to its next
    element_pitch: int  # vectors from one element of a block to the next
    vector_pitch: int  # vectors from one block of a tile to its next


def reorder_channels(
    dst: Pointer,
    src: Pointer,
    scratch: Pointer,
    images: int,
    channels: int,
    pixels: int,
    to_channels_last: bool,
) -> None:
    size = src.dtype.itemsize
    dst, src, scratch = dst.cast(U8), src.cast(U8), scratch.cast(U8)
    _check(dst, src, images, channels, pixels, size)
    per_block = BLOCK_BYTES // size
    tiles = pixels // per_block
    if not images * channels * tiles:
        return
    if channels == 1:
        cce.copy_ubuf_to_ubuf(dst, src, 0, 1, images * tiles, 0, 0)
        return
    first, last = _Order(1, tiles, channels, 1), _Order(channels, 1, 1, per_block)
    old, new = (first, last) if to_channels_last else (last, first)

    for image in range(images):
        offset = image * channels * pixels * size
        for start in range(0, tiles, _TILES):
            # A short group lists its last tile again, which writes the same bytes twice.
            group = [min(tile, tiles - 1) for tile in range(start, start + _TILES)]
            _to_vectors(
                _vectors(scratch, old, size), _rows(src + offset, old, group), channels, size
            )
            cce.pipe_barrier(PIPE_V)
            _to_rows(_rows(dst + offset, new, group), _vectors(scratch, new, size), channels, size)
            cce.pipe_barrier(PIPE_V)


def _rows(image: Pointer, order: _Order, tiles: Sequence[int]) -> _Walk:
    blocks = [image + BLOCK_BYTES * order.tile_pitch * tile for tile in tiles]
    return _Walk(blocks, order.block_pitch)


def _vectors(scratch: Pointer, order: _Order, size: int) -> _Walk:
    """A vector is two blocks of a 32-bit type, one of a 16-bit type, and half of one for bytes."""
    span = 2 if size == 4 else 1
    blocks = [
        scratch + BLOCK_BYTES * (span * order.element_pitch * element + part)
        for element in range(BLOCK_BYTES // size)
        for part in range(span)
    ]
    return _Walk(blocks, span * order.vector_pitch)


def _to_vectors(vectors: _Walk, rows: _Walk, repeats: int, size: int) -> None:
    _transpose(vectors._replace(blocks=vectors.blocks[:_TILES]), rows, repeats, size)
    if size == 1:
        upper = vectors._replace(blocks=vectors.blocks[_TILES:])
        _transpose(upper, rows, repeats, size, src_high=True)


def _to_rows(rows: _Walk, vectors: _Walk, repeats: int, size: int) -> None:
    if size == 4:
        # The first blocks of the vectors hold tiles 0 to 7, and the second blocks the rest.
        halves = [*vectors.blocks[::2], *vectors.blocks[1::2]]
        paired = [rows.blocks[tile + half] for tile in range(8) for half in (0, 8)]
        rows, vectors = rows._replace(blocks=paired), vectors._replace(blocks=halves)
    _transpose(rows, vectors._replace(blocks=vectors.blocks[:_TILES]), repeats, size)
    if size == 1:
        upper = vectors._replace(blocks=vectors.blocks[_TILES:])
        _transpose(rows, upper, repeats, size, dst_high=True)


def _transpose(
    dst: _Walk, src: _Walk, repeats: int, size: int, dst_high: bool = False, src_high: bool = False
) -> None:
    for done in range(0, repeats, MAX_REPEATS):
        for register, walk in ((VA0, dst), (VA2, src)):
            blocks = [block + BLOCK_BYTES * walk.stride * done for block in walk.blocks]
            cce.set_va_reg_sb(register, blocks[:8])
            cce.set_va_reg_sb(register + 1, blocks[8:])
        repeat = min(repeats - done, MAX_REPEATS)
        tail = (repeat, dst.stride, src.stride) if repeat > 1 else (1, 0, 0)
        if size == 1:
            cce.scatter_vnchwconv_b8(VA0, VA2, *tail, dst_high, src_high)
        elif size == 2:
            cce.scatter_vnchwconv_b16(VA0, VA2, *tail)
        else:
            cce.scatter_vnchwconv_b32(VA0, VA2, *tail)


def _check(dst: Pointer, src: Pointer, images: int, channels: int, pixels: int, size: int) -> None:
    for name, value in (("`cSize`", channels), ("`hSize` * `wSize`", pixels)):
        if value > _MAX_SIZE:
            message = f"{name} of Transpose is {value}, above its limit of {_MAX_SIZE}"
            raise Fault("illegal-instruction", message, "split the tensor over several calls")
    if pixels * size % BLOCK_BYTES:
        message = f"a channel of Transpose has {pixels * size} bytes, which is not a multiple of 32"
        raise Fault("misaligned", message, "pad `hSize` * `wSize` to whole blocks")
    nbytes = images * channels * pixels * size
    if nbytes > internal.chip().ub_bytes:
        message = f"Transpose is given {nbytes} bytes, but UB has {internal.chip().ub_bytes}"
        raise Fault("out-of-bounds", message, "check the four sizes")
    if abs(int(dst) - int(src)) < nbytes:
        message = "the destination of Transpose overlaps its source"
        internal.report(Problem("illegal-overlap", message, "use a separate buffer", "warning"))
