"""Spellings that hand-written libraries use, and the manual's examples do not."""

import numpy as np
import pytest

import ascendsim
from tests.cpp.compiling import compiled

SOURCE = """
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;
using namespace matmul;

constexpr int TMP_MAX = 3;
struct __align__(64) Line { fp8_e4m3fn_t byte; };
static_assert(sizeof(Line) == 64 && DT_BF16 == 27 && FORMAT_FRACTAL_NZ == 29);
static_assert(Align(17, 16) == 32 && AlignDown(17, 16) == 16 && CeilAlign(17u, 16) == 32);
static_assert(CeilDiv(65535, 2) == 32768 && AuxGetC0Size<int4b_t>() == 64);
static_assert(GetffstMsg(2, 9) == 0x921 && GetTQueConfig(2).nz2nd && !GetTQueConfig(2).nd2nz);
static_assert(__is_base_of(TQueBind<TPosition::B1, TPosition::B2, 1>, TQue<TPosition::B2, 1>));
constexpr Std::tuple<uint32_t, float> converted = Std::make_tuple(2, 0.5);
static_assert(Std::get<1>(converted) == 0.5f);
static_assert(__is_same(Std::tuple_element<1, decltype(converted)>::type, const float));

__aicore__ GlobalTensor<float> Global(GM_ADDR at) {
    GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer((__gm__ float*)at);
    return tensor;
}

template <class T>
struct Row : TensorTrait<T> {
    static constexpr int length = 8;
};
__global__ __vector__ void traits(__gm__ float* x) {
    GlobalTensor<Row<float>> gm;
    gm.SetGlobalBuffer(x);
    LocalTensor<Row<float>> row(TPosition::VECCALC, 0, Row<float>::length);
    DataCopy(row, gm, Row<float>::length);
    PipeBarrier<PIPE_ALL>();
    Muls(row, row, float(DOUBLE_FACTOR), Row<float>::length);
    PipeBarrier<PIPE_ALL>();
    DataCopy(gm, row, Row<float>::length);
}

__global__ __vector__ void registers(__gm__ int64_t* y) {
    ENABLE_DETERMINISTIC();
    SetSyncBaseAddr(4096);
    y[0] = get_ffts_base_addr();
    y[1] = GetSystemCycle() >= 0;
    ShapeInfo info(ASCENDC_SHAPE(2, 3, 5), DataFormat::ND);
    y[2] = GetShapeSize(info);
}

__global__ __vector__ void handles(GM_ADDR x, GM_ADDR y, __gm__ int64_t* addresses) {
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 2> queue;
    pipe.InitBuffer(queue, Std::make_tuple(512, 32), Std::make_tuple(2048, 32));
    for (int i = 0; i < 3; ++i) {
        LocalTensor<float> tensor;
        TBufHandle buffer = queue.AllocBuffer();
        tensor.SetAddr(queue.GetBufferAddr(buffer));
        addresses[i] = tensor.GetPhyAddr();
        DataCopy(tensor, Global(x)[8 * i], 8);
        queue.EnQue(buffer);
        tensor.SetAddr(queue.GetBufferAddr(queue.DeQue()));
        DataCopy(Global(y)[8 * i], tensor, 8);
        queue.FreeBuffer(tensor.GetBufferHandle());
    }
}

__global__ __vector__ void packed(__gm__ float* x, __gm__ float* y) {
    auto* ub = (__ubuf__ float*)get_imm(0);
    copy_gm_to_ubuf(ub, x, 2 << 4 | 1 << 16 | 1ull << 32);
    pipe_barrier(PIPE_ALL);
    AscendCUtils::SetMask<float>(4);
    vadds(ub, ub, 100.0f, 1, 1, 1, 8, 8);
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm(y, ub, 2 << 4 | 1 << 16 | 2ull << 48);
}

__global__ __vector__ void merged(__gm__ float* x, __gm__ float* y) {
    auto* ub = (__ubuf__ float*)get_imm(0);
    copy_gm_to_ubuf(ub, x, 0, 1, 3, 0, 0);
    pipe_barrier(PIPE_ALL);
    __ubuf__ float* queues[] = {ub, ub + 8, ub, ub};
    vmrgsort4(ub + 64, queues, 1, 4, 8, 0, 0, false, 3);
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm(y, ub + 64, 0, 1, 3, 0, 0);
}
"""


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("idioms"), SOURCE, auto_sync=False)


def run(kernel, *arguments):
    assert not ascendsim.launch(kernel, *arguments).findings


def test_registers_and_macros(module):
    y = np.zeros(3, np.int64)
    run(module.registers, y)
    assert y.tolist() == [4096, 1, 15]


def test_a_tensor_of_a_derived_trait_has_its_element_type(module):
    x = np.arange(8, dtype="f4")
    run(module.traits, x)
    assert x.tolist() == [0, 2, 4, 6, 8, 10, 12, 14]


def test_a_queue_at_given_addresses_works_by_handles(module):
    x, y, addresses = np.arange(24, dtype="f4"), np.zeros(24, "f4"), np.zeros(3, np.int64)
    run(module.handles, x, y, addresses)
    assert addresses.tolist() == [512, 2048, 512]
    assert (y == x).all()


def test_a_copy_takes_its_operands_in_one_word(module):
    x, y = np.arange(24, dtype="f4"), np.zeros(32, "f4")
    run(module.packed, x, y)
    assert y.tolist() == [100, 101, 102, 103, 4, 5, 6, 7, *[0] * 16, *range(16, 24)]


def test_a_merge_takes_its_operands_one_by_one(module):
    scores = [11, 8, 5, 2, 12, 10, 9, 7, 6, 4, 3, 1]
    x, y = np.zeros((12, 2), "f4"), np.zeros((12, 2), "f4")
    x[:, 0] = scores
    run(module.merged, x, y)
    assert y[:, 0].tolist() == sorted(scores, reverse=True)
