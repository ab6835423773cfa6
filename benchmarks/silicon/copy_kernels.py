"""The measured kernels that only read a matrix of halves, tile by tile."""

import ascendsim
from ascendsim.cce import *

from .launching import bypassing_l2, launch, tensor


def _sweeps(order, columns):
    """The band and the range of columns of each sweep that this block makes."""
    block, blocks, whole = get_block_idx(), get_block_num(), (0, columns)
    quarters = [(columns // 4 * i, columns // 4 * (i + 1)) for i in range(4)]
    return {
        "once": [(block, whole)],
        "whole4": [(block, whole)] * 4,
        "quarter4": [(block, quarter) for quarter in quarters for _ in range(4)],
        "shared": [(band, whole) for band in range(blocks)],
        "rotated": [((block + band) % blocks, whole) for band in range(blocks)],
    }[order]


def _read_tiles(matrix, shape, tile, order, copy):
    if order in ("shared", "rotated"):
        matrix = bypassing_l2(matrix)
    (rows, pitch), (height, width) = shape, tile
    band_rows = rows // get_block_num()
    for band, (left, right) in _sweeps(order, pitch):
        for row in range(band * band_rows, (band + 1) * band_rows, height):
            for column in range(left, right, width):
                copy(matrix + (row * pitch + column), height, min(width, right - column), pitch)
    pipe_barrier(PIPE_ALL)


@ascendsim.kernel
def _to_ub(matrix, shape, tile, order):
    target = ubuf(0, half)

    def copy(source, rows, columns, pitch):
        gap = 2 * (pitch - columns)
        copy_gm_to_ubuf_align_b16(target, source, 0, rows, 2 * columns, 0, 0, gap, 0)

    _read_tiles(matrix, shape, tile, order, copy)


@ascendsim.kernel(type="AIC_ONLY")
def _to_l1(matrix, shape, tile, order):
    target = cbuf(0, half)

    def copy(source, rows, columns, pitch):
        copy_gm_to_cbuf_multi_nd2nz_b16(target, source, 0, 1, rows, columns, 0, pitch, rows, 1, 0)

    _read_tiles(matrix, shape, tile, order, copy)


def read_to_ub(shape, tile, order="once", block_dim=48, **options):
    return launch(_to_ub, tensor(*shape), shape, tile, order, block_dim=block_dim, **options)


def read_to_l1(shape, tile, order="once", block_dim=24, **options):
    return launch(_to_l1, tensor(*shape), shape, tile, order, block_dim=block_dim, **options)
