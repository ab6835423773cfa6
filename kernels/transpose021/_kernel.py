"""The kernel: each vector core takes a run of matrices and transposes them a group at a time."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import ascendsim
from ascendsim.ascendc import (
    PIPE_V,
    DataCopy,
    DataCopyExtParams,
    DataCopyPad,
    DataCopyPadExtParams,
    DataCopyParams,
    GetBlockIdx,
    GetBlockNum,
    GlobalTensor,
    LocalTensor,
    PipeBarrier,
    TPipe,
    TPosition,
    TQue,
    TransDataTo5HD,
    TransDataTo5HDParams,
)
from ascendsim.cce import Pointer

from .._device import global_tensor
from .._host import BLOCK_BYTES, ceil_div
from ._tiling import TILE, Tiling

Step: TypeAlias = Callable[[LocalTensor, LocalTensor], None]


@ascendsim.kernel
def transpose021(x: Pointer, y: Pointer, tiling: Tiling) -> None:
    core = GetBlockIdx()
    share, cores_with_one_more = divmod(tiling.matrices, GetBlockNum())
    first = core * share + min(core, cores_with_one_more)
    stop = first + share + (core < cores_with_one_more)

    x_gm, y_gm = global_tensor(x), global_tensor(y)
    pipe = TPipe()
    in_queue, out_queue = TQue(TPosition.VECIN, 1), TQue(TPosition.VECOUT, 1)
    pipe.InitBuffer(in_queue, tiling.buffers, tiling.buffer_bytes)
    pipe.InitBuffer(out_queue, tiling.buffers, tiling.buffer_bytes)

    for matrix in range(first, stop, tiling.group_size):
        group = Group(min(tiling.group_size, stop - matrix), x.dtype.itemsize, tiling)
        at = matrix * tiling.height * tiling.width

        src = in_queue.AllocTensor(x.dtype)
        group.copy_in(src, x_gm[at])
        in_queue.EnQue(src)

        src, dst = in_queue.DeQue(x.dtype), out_queue.AllocTensor(y.dtype)
        group.compute(dst, src)
        out_queue.EnQue(dst)
        in_queue.FreeTensor(src)

        dst = out_queue.DeQue(y.dtype)
        group.copy_out(y_gm[at], dst)
        out_queue.FreeTensor(dst)


class Group:
    """`count` matrices that share a buffer. H and W are their sizes, H' and W' the padded ones.

    The vector unit moves whole blocks only. To add or drop single columns, a step transposes so
    that each column is a run of blocks, copies with gaps, and transposes back.
    """

    def __init__(self, count: int, itemsize: int, tiling: Tiling) -> None:
        self.count, self.itemsize = count, itemsize
        self.height, self.padded_height = tiling.height, tiling.padded_height
        self.width, self.padded_width = tiling.width, tiling.padded_width
        self.block = BLOCK_BYTES // itemsize
        self.bytes = count * self.height * self.width * itemsize
        # Padding the width works on bands of TILE * block rows.
        self.bands = ceil_div(count * self.height, TILE * self.block)
        # Trimming the height works on `block` strips of output rows, side by side.
        self.strip_rows = count * self.padded_width // self.block

    def copy_in(self, dst: LocalTensor, src: GlobalTensor) -> None:
        DataCopyPad(dst, src, DataCopyExtParams(1, self.bytes, 0, 0, 0), DataCopyPadExtParams())

    def compute(self, dst: LocalTensor, src: LocalTensor) -> None:
        """The two buffers take turns as source. The steps are odd in number, so `dst` is last."""
        for index, step in enumerate(self._steps()):
            if index:
                PipeBarrier(PIPE_V)
            step(dst, src)
            dst, src = src, dst

    def copy_out(self, dst: GlobalTensor, src: LocalTensor) -> None:
        if self.height == self.padded_height:
            DataCopyPad(dst, src, DataCopyExtParams(1, self.bytes, 0, 0, 0))
            return
        # Each strip has its rows packed at the front and its padding at the back.
        strip_bytes = self.strip_rows * self.height * self.itemsize
        strips, tail_bytes = divmod(self.bytes, strip_bytes)
        gap = self.strip_rows * (self.padded_height - self.height) // self.block
        DataCopyPad(dst, src, DataCopyExtParams(strips, strip_bytes, gap, 0, 0))
        if tail_bytes:
            DataCopyPad(
                dst[strips * self.strip_rows * self.height],
                src[strips * self.strip_rows * self.padded_height],
                DataCopyExtParams(1, tail_bytes, gap, 0, 0),
            )

    def _steps(self) -> list[Step]:
        steps: list[Step] = [self._interleave_matrices, self._transpose]
        if self.width != self.padded_width:
            padding: list[Step] = [self._split_bands, self._pad_width, self._join_bands]
            steps = [*padding, *steps, self._drop_padded_rows]
        strips_are_single_rows = self.strip_rows * self.padded_height == TILE
        if self.height == self.padded_height or strips_are_single_rows:
            return [*steps, self._copy]
        return [*steps, self._split_strips, self._trim_height, self._join_strips]

    def _split_bands(self, dst: LocalTensor, src: LocalTensor) -> None:
        """[bands, TILE, block * W] -> [bands, block * W, TILE]"""
        run = self.block * self.width
        for band in range(0, self.bands * TILE * run, TILE * run):
            dsts = _views(dst[band], self._dense())
            srcs = _views(src[band], range(0, TILE * run, run))
            _transpose_tiles(dsts, srcs, self.width, dst_stride=TILE, src_stride=1)

    def _pad_width(self, dst: LocalTensor, src: LocalTensor) -> None:
        """[bands * block, W, TILE] -> [bands * block, W', TILE]"""
        column = TILE // self.block
        gap = (self.padded_width - self.width) * column
        DataCopy(dst, src, DataCopyParams(self.bands * self.block, self.width * column, 0, gap))

    def _join_bands(self, dst: LocalTensor, src: LocalTensor) -> None:
        """[bands, block * W', TILE] -> [bands, TILE, block * W']"""
        run = self.block * self.padded_width
        for band in range(0, self.bands * TILE * run, TILE * run):
            dsts = _views(dst[band], self._halves_alternating(run))
            srcs = _views(src[band], self._by_column(TILE))
            _transpose_tiles(dsts, srcs, self.padded_width, dst_stride=1, src_stride=TILE)

    def _interleave_matrices(self, dst: LocalTensor, src: LocalTensor) -> None:
        """[count, H, W'] -> [H', count, W']"""
        row = self.padded_width
        blocks = row // self.block
        params = DataCopyParams(self.height, blocks, 0, (self.count - 1) * blocks)
        for matrix in range(self.count):
            DataCopy(dst[matrix * row], src[matrix * self.height * row], params)

    def _transpose(self, dst: LocalTensor, src: LocalTensor) -> None:
        """[H', count * W'] -> [count * W', H']"""
        row, height = self.count * self.padded_width, self.padded_height
        for top in range(0, height, TILE):
            dsts = _views(dst[top], self._by_row(height))
            srcs = _views(src[top * row], range(0, TILE * row, row))
            _transpose_tiles(dsts, srcs, row // self.block, dst_stride=height, src_stride=1)

    def _drop_padded_rows(self, dst: LocalTensor, src: LocalTensor) -> None:
        """[count, W', H'] -> [count, W, H']"""
        blocks = self.padded_height // self.block
        gap = (self.padded_width - self.width) * blocks
        DataCopy(dst, src, DataCopyParams(self.count, self.width * blocks, gap, 0))

    def _copy(self, dst: LocalTensor, src: LocalTensor) -> None:
        blocks = self.count * self.width * self.padded_height // self.block
        DataCopy(dst, src, DataCopyParams(1, blocks, 0, 0))

    def _split_strips(self, dst: LocalTensor, src: LocalTensor) -> None:
        """[block, strip_rows * H'] -> [strip_rows * H', block]"""
        strip = self.strip_rows * self.padded_height
        dsts = _views(dst, self._halves_alternating(self.block))
        srcs = _views(src, self._by_column(strip))
        _transpose_tiles(dsts, srcs, strip // TILE, dst_stride=TILE, src_stride=TILE // self.block)

    def _trim_height(self, dst: LocalTensor, src: LocalTensor) -> None:
        """[strip_rows, H', block] -> [strip_rows, H, block]"""
        gap = self.padded_height - self.height
        DataCopy(dst, src, DataCopyParams(self.strip_rows, self.height, gap, 0))

    def _join_strips(self, dst: LocalTensor, src: LocalTensor) -> None:
        """[strip_rows * H', block] -> [block, strip_rows * H']"""
        strip = self.strip_rows * self.padded_height
        dsts = _views(dst, self._by_row(strip))
        srcs = _views(src, self._dense())
        _transpose_tiles(dsts, srcs, strip // TILE, dst_stride=TILE // self.block, src_stride=TILE)

    # Offsets of the 16 blocks of a tile. TILE elements are one block of half but two of float32,
    # and TransDataTo5HD writes those two through consecutive entries of its list.

    def _dense(self) -> range:
        return range(0, TILE * self.block, self.block)

    def _by_row(self, pitch: int) -> list[int]:
        """`block` rows of TILE elements, row after row."""
        return [row * pitch + at for row in range(self.block) for at in range(0, TILE, self.block)]

    def _by_column(self, pitch: int) -> list[int]:
        """`block` rows of TILE elements: the first block of each, then any second ones."""
        return [row * pitch + at for at in range(0, TILE, self.block) for row in range(self.block)]

    def _halves_alternating(self, pitch: int) -> list[int]:
        """TILE rows of one block: in order for half, and as 0, 8, 1, 9... for float32."""
        return [row * pitch for row in self._by_row(1)]


def _views(tensor: LocalTensor, offsets: Iterable[int]) -> list[LocalTensor]:
    return [tensor[offset] for offset in offsets]


def _transpose_tiles(
    dsts: list[LocalTensor], srcs: list[LocalTensor], repeats: int, dst_stride: int, src_stride: int
) -> None:
    if repeats == 1:  # the hardware would add the strides before a lone repeat
        dst_stride = src_stride = 0
    TransDataTo5HD(dsts, srcs, TransDataTo5HDParams(False, False, repeats, dst_stride, src_stride))
