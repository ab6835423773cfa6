"""UB bank conflicts, worked out from the blocks that each repeat touches."""

from functools import lru_cache

import numpy as np

from ascendsim.chips.records import Banks
from ascendsim.isa.work import BlockStream, VectorWork
from ascendsim.memory.dtypes import Array
from ascendsim.memory.units import BLOCK_BYTES


def repeat_cycles(work: VectorWork, unhindered: float, banks: Banks) -> float:
    """The cycles of all repeats, each of which takes `unhindered` unless the banks take longer."""
    if not work.repeats:
        return 0

    def pattern(stream: BlockStream) -> BlockStream:
        return _lowest_equivalent(stream, work.repeats, banks)

    # An address that serves as two sources is read once.
    reads = tuple(pattern(stream) for stream in dict.fromkeys(work.reads) if stream.blocks)
    write = pattern(work.write) if work.write and work.write.blocks else None
    return _total_cycles(reads, write, work.repeats, unhindered, banks)


def _lowest_equivalent(stream: BlockStream, repeats: int, banks: Banks) -> BlockStream:
    """`stream` moved to the first row of its banks, so that like patterns share a cache entry."""
    slab = banks.slab_bytes // BLOCK_BYTES
    first = min(stream.blocks)
    last = max(stream.blocks) + stream.repeat_stride * (repeats - 1)
    shift = first % slab // banks.groups * banks.groups if first // slab == last // slab else 0
    blocks = tuple(block - shift for block in dict.fromkeys(stream.blocks))
    return BlockStream(blocks, stream.repeat_stride)


@lru_cache(maxsize=4096)
def _total_cycles(
    reads: tuple[BlockStream, ...],
    write: BlockStream | None,
    repeats: int,
    unhindered: float,
    banks: Banks,
) -> float:
    def blocks_of(stream: BlockStream) -> Array:
        starts = np.arange(repeats) * stream.repeat_stride
        return np.asarray(np.add.outer(starts, stream.blocks))

    def bank_of(blocks: Array) -> Array:
        slabs = blocks // (banks.slab_bytes // BLOCK_BYTES)
        return np.asarray(slabs * banks.groups + blocks % banks.groups)

    def load_per_group(blocks: Array) -> Array:
        cells = blocks % banks.groups + banks.groups * np.arange(repeats)[:, None]
        return np.bincount(cells.ravel(), minlength=repeats * banks.groups).reshape(repeats, -1)

    cycles = np.full(repeats, unhindered, float)
    read_load = np.zeros((repeats, banks.groups), int)
    if write:
        cycles = np.maximum(cycles, load_per_group(blocks_of(write)).max(axis=1))
        written = bank_of(blocks_of(write))
    for stream in reads:
        # A source that does not advance is read in the first repeat only.
        active = slice(None if stream.repeat_stride else 1)
        read_load[active] += load_per_group(blocks_of(stream))[active]
        if write:
            clashes = _read_meets_write(bank_of(blocks_of(stream)), written)
            cycles[active] = np.maximum(cycles, clashes * banks.read_write_cycles)[active]
    return float(np.maximum(cycles, read_load.max(axis=1)).sum())


def _read_meets_write(read: Array, written: Array) -> Array:
    """For each repeat, whether a bank is wanted by both.

    A write that falls bank for bank on the read slips by one repeat, and then meets nothing.
    """
    meets: Array = (read[:, :, None] == written[:, None, :]).any(axis=(1, 2))
    if read.shape == written.shape:
        meets &= (read != written).any(axis=1)
    return meets
