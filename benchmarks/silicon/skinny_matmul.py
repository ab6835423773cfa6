"""The measured matmul of 20 x 16384 x 6144 halves (m, k, n), which only streams B from HBM."""

import ascendsim
from ascendsim.cce import *

from .cube_kernels import F32_TO_F16
from .launching import hand_over, launch, tensor

M, K, N = 20, 16384, 6144
PADDED_M, TILE_N, CHUNK_K, STEP_K = 32, 256, 256, 64


def _fetch(a, b, b_is_nz, column, chunk):
    slot, k = chunk % 2, chunk * CHUNK_K
    a_l1, b_l1 = cbuf(0x10000 * slot, half), cbuf(0x20000 * (1 + slot), half)
    wait_flag(PIPE_MTE1, PIPE_MTE2, slot)
    copy_gm_to_cbuf_multi_nd2nz_b16(a_l1, a + k, 0, 1, M, CHUNK_K, 0, K, PADDED_M, 1, 0)
    if b_is_nz:
        copy_gm_to_cbuf(
            b_l1, b + (column * K + 16 * k), 0, TILE_N // 16, CHUNK_K, K - CHUNK_K, 0, 0
        )
    else:
        source = b + (k * N + column)
        copy_gm_to_cbuf_multi_nd2nz_b16(b_l1, source, 0, 1, CHUNK_K, TILE_N, 0, N, CHUNK_K, 1, 0)
    set_flag(PIPE_MTE2, PIPE_MTE1, slot)


def _multiply(chunk):
    slot = chunk % 2
    a_l1, b_l1 = cbuf(0x10000 * slot, half), cbuf(0x20000 * (1 + slot), half)
    wait_flag(PIPE_MTE2, PIPE_MTE1, slot)
    for step in range(CHUNK_K // STEP_K):
        a_l0, b_l0 = ca(0x8000 * (step % 2), half), cb(0x8000 * (step % 2), half)
        wait_flag(PIPE_M, PIPE_MTE1, step % 2)
        load_cbuf_to_ca(a_l0, a_l1, 8 * step, 8, 1, 0, 0, 0, 0)
        load_cbuf_to_cb(b_l0, b_l1, 64 * step, 64, 1, 0, 0, 1, 0)
        hand_over(PIPE_MTE1, PIPE_M)
        mad(cc(0, float32), a_l0, b_l0, M, STEP_K, TILE_N, 0, 0, 0, chunk == step == 0)
        set_flag(PIPE_M, PIPE_MTE1, step % 2)
    set_flag(PIPE_MTE1, PIPE_MTE2, slot)


@ascendsim.kernel(type="AIC_ONLY")
def _matmul(a, b, c, b_is_nz):
    free = [(*pipes, i) for pipes in ((PIPE_MTE1, PIPE_MTE2), (PIPE_M, PIPE_MTE1)) for i in (0, 1)]
    set_nd_para(1)
    for flag in free:
        set_flag(*flag)
    for column in range(get_block_idx() * TILE_N, N, get_block_num() * TILE_N):
        _fetch(a, b, b_is_nz, column, 0)
        for chunk in range(K // CHUNK_K):
            if (chunk + 1) * CHUNK_K < K:
                _fetch(a, b, b_is_nz, column, chunk + 1)
            _multiply(chunk)
        hand_over(PIPE_M, PIPE_FIX)
        result = cc(0, float32)
        copy_matrix_cc_to_gm(c + column, result, 0, TILE_N, M, N, PADDED_M, 0, F32_TO_F16, 0, 0, 1)
        hand_over(PIPE_FIX, PIPE_M)
    for flag in free:
        wait_flag(*flag)


def skinny_matmul(b_is_nz, **options):
    """24 tiles of C on 20 cores, so four of them do a second one."""
    arrays = tensor(M, K), tensor(K, N), tensor(M, N)
    return launch(_matmul, *arrays, b_is_nz, block_dim=20, **options)
