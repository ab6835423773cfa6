"""The constant factors that turn shifted copies of x into (-b, a), built once per core."""

from ascendsim.cce import (
    EVENT_ID1,
    PIPE_S,
    PIPE_V,
    Pointer,
    copy_ubuf_to_ubuf,
    pipe_barrier,
    set_flag,
    set_vector_mask,
    vadds,
    vector_dup,
    wait_flag,
)

from .._host import ceil_div
from ._buffers import Buffers
from ._tiling import BLOCK, REPEAT, Tiling

FLOAT_BLOCK = 8
ODD_LANES = 0xAAAA_AAAA_AAAA_AAAA


def build_signs(ub: Buffers, tiling: Tiling) -> None:
    """Fill in (-1, 1) for groups whose halves can be swapped, and else (-1, 0) and (0, 1)."""
    half_group, size = tiling.half_group, tiling.longest_slice
    if half_group % BLOCK == 0:
        _write_first_group(ub.ahead_signs, half_group, second_half=1.0)
        _repeat_first_group(ub.ahead_signs, 2 * half_group, size)
        return

    repeats = ceil_div(size, REPEAT)
    if half_group == 1:
        _write_interleaved(ub.ahead_signs, repeats)
    else:
        _write_first_group(ub.ahead_signs, half_group, second_half=0.0)
        _repeat_first_group(ub.ahead_signs, 2 * half_group, size)
        set_flag(PIPE_S, PIPE_V, EVENT_ID1)
        wait_flag(PIPE_S, PIPE_V, EVENT_ID1)
    pipe_barrier(PIPE_V)
    vadds(ub.behind_signs, ub.ahead_signs, 1.0, repeats, 1, 1, 8, 8)


def _write_first_group(signs: Pointer, half_group: int, second_half: float) -> None:
    for i in range(half_group):
        signs[i] = -1.0
        signs[half_group + i] = second_half
    set_flag(PIPE_S, PIPE_V, EVENT_ID1)
    wait_flag(PIPE_S, PIPE_V, EVENT_ID1)


def _repeat_first_group(signs: Pointer, group: int, size: int) -> None:
    for start in range(group, size, group):
        if group % FLOAT_BLOCK == 0:
            copy_ubuf_to_ubuf(signs + start, signs, 0, 1, group // FLOAT_BLOCK, 0, 0)
        else:
            for i in range(group):
                signs[start + i] = signs[i]


def _write_interleaved(signs: Pointer, repeats: int) -> None:
    set_vector_mask(-1, -1)
    vector_dup(signs, -1.0, repeats, 1, 1, 8, 8)
    pipe_barrier(PIPE_V)  # both fills write the odd lanes
    set_vector_mask(ODD_LANES, ODD_LANES)
    vector_dup(signs, 0.0, repeats, 1, 1, 8, 8)
    set_vector_mask(-1, -1)
