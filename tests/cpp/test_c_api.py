"""The C API, from C++."""

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ascendsim
from tests.cpp.compiling import compiled
from tests.cube_harness import exact_product, small_integers

SOURCE = r"""
#include "c_api/asc_simd.h"

constexpr uint32_t N = 200;  // ends inside a repeat

// `call` finds x and y in a and b, and leaves its result in z.
#define VECTOR(name, In, Out, call)                                                     \
    __vector__ __global__ void name(__gm__ In* x, __gm__ In* y, __gm__ Out* out,        \
                                    uint32_t count) {                                   \
        asc_init();                                                                     \
        __ubuf__ In a[256];                                                             \
        __ubuf__ In b[256];                                                             \
        __ubuf__ Out z[256];                                                            \
        asc_copy_gm2ub_align(a, x, N * sizeof(In));                                     \
        asc_copy_gm2ub_align_sync(b, y, N * sizeof(In));                                \
        call;                                                                           \
        asc_copy_ub2gm_align_sync(out, z, count * sizeof(Out));                         \
    }

VECTOR(add, float, float, asc_add_sync(z, a, b, N))
VECTOR(strided, float, float, asc_mul(z, a, b, 3, 1, 1, 1, 8, 8, 0); asc_sync_vec())
VECTOR(unsynced, float, float, asc_add(z, a, b, N))
VECTOR(sub_scalar, half, half, asc_sub_scalar_sync(z, a, 1.5f, N))
VECTOR(sub_relu, float, half, asc_sub_relu_sync(z, a, b, N))
VECTOR(widening_fma, half, float, asc_duplicate_sync(z, 2.0f, N); asc_fma_sync(z, a, b, N))
VECTOR(shift, int16_t, int16_t, asc_shiftright_round_sync(z, a, 1, N))
VECTOR(floored, half, int32_t, asc_half2int32_rd_sync(z, a, N))
VECTOR(narrowed, float, bfloat16_t, asc_float2bfloat16_rn_sync(z, a, N))
VECTOR(block_sums, float, float, asc_datablock_reduce_sum_sync(z, a, N))
VECTOR(row_maxima, float, float, asc_repeat_reduce_max_only_value_sync(z, a, N))
VECTOR(below, half, uint8_t, asc_lt_sync(z, a, b, 1, 1, 1, 1, 8, 8, 8))
VECTOR(odd_lanes, uint32_t, uint32_t, asc_reduce(z, a, b, 3, 1, 2, 8, 0); asc_sync())
VECTOR(dequantised, int32_t, half, asc_set_deq_scale(half(0.5)); asc_deq_int322half_sync(z, a, N))
VECTOR(least, float, float, {
    float value;
    uint32_t index;
    asc_repeat_reduce_min_value_index_sync(b, a, N);
    asc_get_reduce_min_cnt(value, index);
    z[0] = value;
    z[1] = index;
    asc_sync();
})
VECTOR(reversed, float, float, {
    __ubuf__ uint32_t offsets[N];
    for (uint32_t i = 0; i < N; ++i) offsets[i] = (N - 1 - i) * sizeof(float);
    asc_sync();
    asc_gather_sync(z, b, offsets, N);
})

__vector__ __global__ void merged(__gm__ float* scores, __gm__ uint32_t* indices,
                                  __gm__ float* out) {
    __ubuf__ float a[64];
    __ubuf__ uint32_t b[64];
    __ubuf__ float runs[128];
    __ubuf__ float z[128];
    asc_copy_gm2ub(a, scores, sizeof(a));
    asc_copy_gm2ub(b, indices, sizeof(b));
    asc_sync_mte2(0);
    asc_bitsort_sync(runs, a, b, 2);
    __ubuf__ float* queues[4] = {runs, runs + 64, runs, runs};
    asc_mrgsort4_sync(z, queues, 1, 32, 32, 0, 0, false, 3);
    asc_copy_ub2gm(out, z, sizeof(z));
}

__vector__ __global__ void summed(__gm__ int32_t* total) {
    __ubuf__ int32_t z[8];
    asc_duplicate_sync(z, asc_popc(asc_get_block_idx()), 8);
    asc_set_atomic_add_int();
    asc_copy_ub2gm_sync(total, z, sizeof(z));
    asc_set_atomic_none();
}

// The cube core stores a 16 x 16 product, plus 1, which the vector cores then double.
__global__ __mix__(1, 2) void product(__gm__ half* a, __gm__ half* b, __gm__ float* c) {
    if ASC_IS_AIC {
        __cbuf__ half a1[256];
        __cbuf__ half b1[256];
        __cbuf__ float bias[16];
        __ca__ half a2[256];
        __cb__ half b2[256];
        __cc__ float c0[256];
        asc_fill_value_config config;
        config.repeat = 1;
        config.blk_num = 2;
        asc_fill_l1(bias, 0x3F800000u, config);
        asc_copy_gm2l1(a1, a, sizeof(a1));
        asc_copy_gm2l1_nd2nz_sync(b1, b, 1, 16, 16, 0, 16, 16, 1, 0);
        asc_copy_l12bt(0, bias, 0, 1, 1, 0, 0);
        asc_copy_l12l0a(a2, a1, 0, 1, 1, 0);
        asc_copy_l12l0b_trans_sync(b2, b1, 0, 1, 1, 0, false, 0);
        asc_mmad_sync(c0, a2, b2, 16, 16, 16, 0, false, true, false);
        asc_set_l0c_copy_params(1, 0, 0);
        asc_copy_l0c2gm(c, c0, 16, 16, 16, 16, 0, NoQuant, 0, false, true);
        asc_sync_block_arrive(PIPE_FIX, 3);
    } else {
        asc_sync_block_wait(PIPE_S, 3);
    }
    // These do nothing on the cube core.
    __ubuf__ float z[128];
    __gm__ float* half_of_c = c + 128 * asc_get_sub_block_id();
    asc_copy_gm2ub_sync(z, half_of_c, sizeof(z));
    asc_mul_scalar_sync(z, z, 2.0f, 128);
    asc_copy_ub2gm(half_of_c, z, sizeof(z));
}
"""

F16, F32 = np.float16, np.float32
COUNT = 200


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("c_api"), SOURCE, "kernels.asc")


def inputs(dtype):
    values = np.random.default_rng(0).integers(-40, 40, (2, COUNT))
    return (values / 4 if np.dtype(dtype).kind == "f" else values).astype(dtype)


def by_repeat(x):
    return np.split(x, range(64, COUNT, 64))


# kernel: the input type, and what it computes
CASES = {
    "add": (F32, lambda x, y: x + y),
    "strided": (F32, lambda x, y: x[:192] * np.tile(y[:64], 3)),
    "sub_scalar": (F16, lambda x, y: x - F16(1.5)),
    "sub_relu": (F32, lambda x, y: np.maximum(x - y, 0).astype(F16)),
    "widening_fma": (F16, lambda x, y: x.astype(F32) * y + 2),
    "shift": (np.int16, lambda x, y: (x + 1) // 2),
    "floored": (F16, lambda x, y: np.floor(x).astype(np.int32)),
    "narrowed": (F32, lambda x, y: x.astype(ml_dtypes.bfloat16)),
    "block_sums": (F32, lambda x, y: x.reshape(-1, 8).sum(axis=1)),
    "row_maxima": (F32, lambda x, y: np.array([row.max() for row in by_repeat(x)])),
    "below": (F16, lambda x, y: np.packbits((x < y)[:128], bitorder="little")),
    "odd_lanes": (np.uint32, lambda x, y: x[1:192:2]),
    "dequantised": (np.int32, lambda x, y: (x / 2).astype(F16)),
    "least": (F32, lambda x, y: np.array([x.min(), x.argmin()], F32)),
    "reversed": (F32, lambda x, y: y[::-1]),
}


@pytest.mark.parametrize("name", CASES)
def test_a_vector_call(module, name):
    dtype, formula = CASES[name]
    x, y = inputs(dtype)
    expected = formula(x, y)
    out = ascendsim.empty(expected.shape, expected.dtype)
    assert not ascendsim.launch(module[name], x, y, out, out.size).findings
    assert_array_equal(out, expected)


def test_a_call_without_sync_gets_none_from_the_compiler(module):
    result = ascendsim.launch(module.unsynced, *inputs(F32), np.zeros(8, F32), 8, check="report")
    race = next(finding for finding in result.errors if finding.code == "race")
    assert all("VECTOR(unsynced" in place.source for place in race.locations)


def test_two_sorted_runs_merge(module):
    scores, out = np.random.default_rng(0).permutation(64).astype(F32), np.zeros(128, F32)
    assert not ascendsim.launch(module.merged, scores, np.arange(64, dtype=np.uint32), out).findings
    assert_array_equal(out.view(np.uint32)[1::2], np.argsort(-scores))


def test_atomic_stores_add_up(module):
    total = np.zeros(8, np.int32)
    assert not ascendsim.launch(module.summed, total, block_dim=8).findings
    assert total.tolist() == [12] * 8


def test_each_kind_of_core_does_its_part(module):
    a, b = (small_integers((16, 16), F16, seed) for seed in (0, 1))
    c = ascendsim.empty((16, 16), F32)
    assert not ascendsim.launch(module.product, a, b, c).findings
    assert_array_equal(c, 2 * (exact_product(a, b) + 1))
