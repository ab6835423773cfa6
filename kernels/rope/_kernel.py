"""The kernel: each vector core takes a run of tokens and rotates them a slice at a time."""

import ascendsim
from ascendsim.ascendc import TPipe
from ascendsim.cce import (
    EVENT_ID0,
    EVENT_ID1,
    EVENT_ID2,
    PIPE_ALL,
    PIPE_MTE2,
    PIPE_MTE3,
    PIPE_S,
    PIPE_V,
    Pointer,
    copy_ubuf_to_ubuf,
    get_block_idx,
    get_ctrl,
    pipe_barrier,
    sbitset0,
    set_ctrl,
    set_flag,
    set_vector_mask,
    vadd,
    vconv_bf162f32,
    vconv_f322bf16r,
    vmul,
    wait_flag,
)

from .._host import ceil_div
from ._buffers import Buffers
from ._copies import load, store
from ._signs import build_signs
from ._tables import Tables
from ._tiling import BLOCK, REPEAT, Tiling

CTRL_KEEP_INF_NAN = 48


@ascendsim.kernel(auto_sync=False)
def rope(
    q: Pointer,
    k: Pointer,
    cos: Pointer,
    sin: Pointer,
    seq_lens: Pointer,
    q_out: Pointer,
    k_out: Pointer,
    workspace: Pointer,
    tiling: Tiling,
) -> None:
    ub = Buffers(TPipe(), tiling)
    core = get_block_idx()
    first_token = core * tiling.tokens_per_core
    own_tokens = range(first_token, min(first_token + tiling.tokens_per_core, tiling.tokens))
    scratch = workspace + 2 * tiling.expanded_table_size + core * tiling.scratch_per_core
    rotator = Rotator(scratch, ub, tiling)
    tables = Tables(cos, sin, scratch, ub, tiling)
    if tiling.sequences:
        tables.expand(seq_lens, workspace, own_tokens)
    build_signs(ub, tiling)

    q_slices = _slices(tiling.q_width, tiling.slice_size)
    k_slices = _slices(tiling.k_width, tiling.slice_size)
    for token in own_tokens:
        tables.fetch(token)
        for start, size in q_slices:
            at = token * tiling.q_width + start
            pipe_barrier(PIPE_MTE2)
            set_flag(PIPE_V, PIPE_MTE2, EVENT_ID1)  # x lands where cos and sin were staged
            wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID1)
            rotator.rotate(q_out + at, q + at, size)
        for start, size in k_slices:
            at = token * tiling.k_width + start
            pipe_barrier(PIPE_MTE2)
            rotator.rotate(k_out + at, k + at, size)


def _slices(width: int, slice_size: int) -> list[tuple[int, int]]:
    """The start and size of each slice of a token."""
    return [(start, min(slice_size, width - start)) for start in range(0, width, slice_size)]


class Rotator:
    """Computes x * cos + rot(x) * sin, where rot turns each group (a, b) into (-b, a)."""

    def __init__(self, scratch: Pointer, ub: Buffers, tiling: Tiling) -> None:
        self.launch_ctrl = get_ctrl()
        set_ctrl(sbitset0(get_ctrl(), CTRL_KEEP_INF_NAN))
        self.scratch, self.ub = scratch, ub
        self.half_group = tiling.half_group
        self.aligned = self.half_group % BLOCK == 0
        self.x16_second_half = ub.x16 + self.half_group
        self.ahead16_second_half = ub.ahead16 + self.half_group

    def rotate(self, dst: Pointer, src: Pointer, size: int) -> None:
        """Rotate `size` elements, from GM to GM."""
        ub, repeats = self.ub, ceil_div(size, REPEAT)
        set_flag(PIPE_S, PIPE_MTE2, EVENT_ID1)
        wait_flag(PIPE_S, PIPE_MTE2, EVENT_ID1)
        load(ub.x16, src, size)
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID1)
        set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID2)
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID1)
        wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID2)
        if self.aligned:
            self._swap_halves(size)
            self._widen(repeats)
            self._combine_swapped(repeats)
        else:
            self._shift_through_gm(size)
            self._widen(repeats)
            self._combine_shifted(repeats)
        set_ctrl(self.launch_ctrl)

        vconv_f322bf16r(ub.out16, ub.out, repeats, 1, 1, 4, 8)
        set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
        wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
        store(dst, ub.out16, size)
        pipe_barrier(PIPE_ALL)

    def _swap_halves(self, size: int) -> None:
        """Put (b, a) in `ahead16`; `behind16` is not needed."""
        ub = self.ub
        groups, blocks = size // (2 * self.half_group), self.half_group // BLOCK
        copy_ubuf_to_ubuf(self.ahead16_second_half, ub.x16, 0, groups, blocks, blocks, blocks)
        copy_ubuf_to_ubuf(ub.ahead16, self.x16_second_half, 0, groups, blocks, blocks, blocks)
        pipe_barrier(PIPE_V)

    def _shift_through_gm(self, size: int) -> None:
        """Write x twice in a row, and read it back half a group later and earlier."""
        ub, scratch = self.ub, self.scratch
        store(scratch, ub.x16, size)
        store(scratch + size, ub.x16, size)
        pipe_barrier(PIPE_ALL)
        load(ub.ahead16, scratch + self.half_group, size)
        load(ub.behind16, scratch + (size - self.half_group), size)
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID1)
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID1)

    def _widen(self, repeats: int) -> None:
        ub = self.ub
        vconv_bf162f32(ub.x, ub.x16, repeats, 1, 1, 8, 4)
        vconv_bf162f32(ub.ahead, ub.ahead16, repeats, 1, 1, 8, 4)
        vconv_bf162f32(ub.behind, ub.behind16, repeats, 1, 1, 8, 4)
        pipe_barrier(PIPE_V)

    def _combine_swapped(self, repeats: int) -> None:
        ub = self.ub
        set_vector_mask(-1, -1)
        vmul(ub.x, ub.cos, ub.x, repeats, 1, 1, 1, 8, 8, 8)
        vmul(ub.ahead, ub.ahead_signs, ub.ahead, repeats, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_V)
        vmul(ub.ahead, ub.sin, ub.ahead, repeats, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_V)
        vadd(ub.out, ub.ahead, ub.x, repeats, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_V)

    def _combine_shifted(self, repeats: int) -> None:
        """The signs keep -b of `ahead` and a of `behind`, and zero the rest."""
        ub = self.ub
        set_vector_mask(-1, -1)
        vmul(ub.x, ub.cos, ub.x, repeats, 1, 1, 1, 8, 8, 8)
        vmul(ub.behind, ub.behind_signs, ub.behind, repeats, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_V)
        vmul(ub.ahead, ub.sin, ub.ahead, repeats, 1, 1, 1, 8, 8, 8)
        vmul(ub.behind, ub.sin, ub.behind, repeats, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_V)
        vmul(ub.ahead, ub.ahead_signs, ub.ahead, repeats, 1, 1, 1, 8, 8, 8)
        vadd(ub.behind, ub.x, ub.behind, repeats, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_V)
        vadd(ub.out, ub.ahead, ub.behind, repeats, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_V)
