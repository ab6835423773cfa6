"""The measured kernels that only move bytes between GM and UB, or do nothing at all."""

import numpy as np

import ascendsim
from ascendsim.cce import *

from .launching import bypassing_l2, launch, tensor

COPY_BYTES = 32768
PITCH_BYTES = 16384  # of strided rows


@ascendsim.kernel
def _empty():
    pass


def empty(**options):
    return launch(_empty, **options)


@ascendsim.kernel
def _stream(memory, nbytes, span, reads, writes, bypass, row_bytes):
    memory, local = bypassing_l2(memory) if bypass else memory, ubuf(0, np.uint8)
    rows, tiles = COPY_BYTES // row_bytes, span // COPY_BYTES
    pitch = PITCH_BYTES if rows > 1 else COPY_BYTES
    tiles_down = span // (rows * pitch)
    for number in range(get_block_idx(), nbytes // COPY_BYTES, get_block_num()):
        across, down = divmod(number % tiles, tiles_down)
        at = memory + (down * rows * pitch + across * row_bytes)
        for each in range(reads):
            gap = (pitch - row_bytes) // 32
            copy_gm_to_ubuf(local, at + each * span, 0, rows, row_bytes // 32, gap, 0)
        if reads and writes:
            pipe_barrier(PIPE_ALL)
        for each in range(reads, reads + writes):
            copy_ubuf_to_gm(at + each * span, local, 0, 1, COPY_BYTES // 32, 0, 0)
    pipe_barrier(PIPE_ALL)


def stream(nbytes, span, reads=1, writes=0, bypass=False, row_bytes=COPY_BYTES, **options):
    """Move `nbytes` of each tensor, in passes over its `span`. Strided tiles go down a matrix."""
    memory = tensor((reads + writes) * span, dtype=np.uint8)
    return launch(_stream, memory, nbytes, span, reads, writes, bypass, row_bytes, **options)


@ascendsim.kernel
def _few_bytes(out, stores):
    for store in range(stores):
        at = out + (get_block_idx() * stores + store)
        copy_ubuf_to_gm_align_b8(at, ubuf(0, np.uint8), 0, 1, 1, 0, 0, 0, 0)
        pipe_barrier(PIPE_ALL)


def few_bytes(stores, **options):
    """Each core stores single bytes, next to those of the others."""
    return launch(_few_bytes, tensor(512, dtype=np.uint8), stores, **options)
