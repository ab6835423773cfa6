"""Brings a token's row of cos and sin into UB, as float32 and repeated for every head."""

from ascendsim.cce import (
    EVENT_ID1,
    EVENT_ID3,
    PIPE_ALL,
    PIPE_MTE2,
    PIPE_MTE3,
    PIPE_S,
    PIPE_V,
    Pointer,
    copy_ubuf_to_gm,
    copy_ubuf_to_ubuf,
    pipe_barrier,
    set_flag,
    vconv_bf162f32,
    wait_flag,
)

from .._host import ceil_div
from ._buffers import Buffers
from ._copies import load, store
from ._tiling import BLOCK, REPEAT, Tiling


class Tables:
    def __init__(
        self, cos: Pointer, sin: Pointer, scratch: Pointer, ub: Buffers, tiling: Tiling
    ) -> None:
        self.cos, self.sin, self.scratch = cos, sin, scratch
        self.ub, self.tiling = ub, tiling
        self.width = tiling.longest_slice
        self.later_heads = [
            (ub.cos16 + start, ub.sin16 + start)
            for start in range(tiling.head_dim, self.width, tiling.head_dim)
        ]

    def expand(self, seq_lens: Pointer, workspace: Pointer, tokens: range) -> None:
        """Turn tables with a row for each position into ones with a row for each of `tokens`."""
        cos, sin = workspace, workspace + self.tiling.expanded_table_size
        pipe_barrier(PIPE_ALL)
        self._expand_table(cos, self.cos, seq_lens, tokens)
        pipe_barrier(PIPE_ALL)
        self._expand_table(sin, self.sin, seq_lens, tokens)
        pipe_barrier(PIPE_ALL)
        self.cos, self.sin = cos, sin

    def _expand_table(self, dst: Pointer, src: Pointer, seq_lens: Pointer, tokens: range) -> None:
        row = self.tiling.table_width
        sequence_start = 0
        for sequence in range(self.tiling.sequences):
            sequence_stop = sequence_start + seq_lens[sequence]
            first, stop = max(sequence_start, tokens.start), min(sequence_stop, tokens.stop)
            if first < stop:
                position = first - sequence_start
                self._copy_in_gm(dst + first * row, src + position * row, (stop - first) * row)
            if sequence_stop >= tokens.stop:
                break
            sequence_start = sequence_stop

    def _copy_in_gm(self, dst: Pointer, src: Pointer, count: int) -> None:
        chunk = self.tiling.staging_size // self.tiling.head_dim * self.tiling.head_dim
        for start in range(0, count, chunk):
            size = min(chunk, count - start)
            load(self.ub.staging, src + start, size)
            pipe_barrier(PIPE_ALL)
            store(dst + start, self.ub.staging, size)
            pipe_barrier(PIPE_ALL)

    def fetch(self, token: int) -> None:
        """Leave the rows of `token` in `ub.cos` and `ub.sin`."""
        ub, tiling = self.ub, self.tiling
        offset = token * tiling.table_width
        # Rows that cover only q are too short for a wider k, so then their first head is repeated.
        loaded_whole = tiling.per_head_tables and tiling.q_width >= self.width
        if loaded_whole:
            load(ub.cos16, self.cos + offset, self.width)
            load(ub.sin16, self.sin + offset, self.width)
        else:
            self._load_and_repeat_head(self.cos + offset, self.sin + offset)

        if loaded_whole or tiling.head_dim % BLOCK:
            set_flag(PIPE_MTE2, PIPE_V, EVENT_ID1)
            wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID1)
        else:
            pipe_barrier(PIPE_V)
        repeats = ceil_div(self.width, REPEAT)
        vconv_bf162f32(ub.cos, ub.cos16, repeats, 1, 1, 8, 4)
        vconv_bf162f32(ub.sin, ub.sin16, repeats, 1, 1, 8, 4)

    def _load_and_repeat_head(self, cos: Pointer, sin: Pointer) -> None:
        cos16, sin16, head_dim = self.ub.cos16, self.ub.sin16, self.tiling.head_dim
        set_flag(PIPE_S, PIPE_MTE2, EVENT_ID1)
        wait_flag(PIPE_S, PIPE_MTE2, EVENT_ID1)
        load(cos16, cos, head_dim)
        load(sin16, sin, head_dim)
        if self.tiling.sequences:
            pipe_barrier(PIPE_ALL)
        set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID3)
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID3)
        if head_dim % BLOCK:
            wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID3)
            self._repeat_through_gm(cos16)
            self._repeat_through_gm(sin16)
            wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID3)
        else:
            wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID3)
            blocks = head_dim // BLOCK
            for cos_copy, sin_copy in self.later_heads:
                copy_ubuf_to_ubuf(cos_copy, cos16, 0, 1, blocks, 0, 0)
                copy_ubuf_to_ubuf(sin_copy, sin16, 0, 1, blocks, 0, 0)
            wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID3)

    def _repeat_through_gm(self, head: Pointer) -> None:
        """UB addresses must be whole blocks, but GM's need not be."""
        head_dim = self.tiling.head_dim
        blocks = ceil_div(head_dim, BLOCK)
        for start in range(0, self.width, head_dim):
            # Each copy overwrites the excess of the one before.
            copy_ubuf_to_gm(self.scratch + start, head, 0, 1, blocks, 0, 0)
            pipe_barrier(PIPE_ALL)
        load(head, self.scratch, self.width)
        pipe_barrier(PIPE_ALL)
