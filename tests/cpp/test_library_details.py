"""Corners of the vendor's library in which the C++ headers have a part, or choose the overload."""

import numpy as np
import pytest

import ascendsim
from tests.cpp.compiling import compiled, line_of
from tests.sync_harness import codes, only

SOURCE = """
#include "kernel_operator.h"

using namespace AscendC;

template <class T>
__aicore__ GlobalTensor<T> Global(GM_ADDR at) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)at);
    return tensor;
}

template <class T>
__aicore__ LocalTensor<T> Local(uint32_t at, uint32_t count) {
    return LocalTensor<T>(TPosition::VECCALC, at, count);
}

__global__ __vector__ void pools(__gm__ int64_t* y) {
    TPipe pipe;
    TBuf<> first, wide, late;
    TBufPool<TPosition::VECCALC> one, two;
    pipe.InitBuffer(first, 1024);
    pipe.InitBufPool(one, 1024);
    pipe.InitBufPool(two, 256, one);
    two.InitBuffer(wide, 512);
    one.Reset();
    one.InitBuffer(late, 256);  // forgotten
    LocalTensor<uint8_t> stack;
    PopStackBuffer<uint8_t, TPosition::LCM>(stack);
    y[0] = wide.Get<half>().GetPhyAddr();
    y[1] = late.Get<half>().GetPhyAddr();
    y[2] = stack.GetSize();
}

__global__ __vector__ void starts_again(__gm__ int64_t* y) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 1024);
    pipe.Destroy();
    pipe.Init();
    pipe.InitBuffer(buffer, 64);
    y[0] = buffer.Get<half>().GetPhyAddr();
}

__global__ __mix__(1, 1) void scalars_on_both(__gm__ float* y) {
    auto tensor = Local<float>(0, 8);
    tensor.SetValue(0, 5.0f);
    float loaded = tensor.GetValue(0);
    if ASCEND_IS_AIC {
        y[0] = loaded;
    } else {
        y[16] = loaded;
    }
}

__global__ __vector__ void nibbles(GM_ADDR x, __gm__ int64_t* y) {
    auto local = Local<int4b_t>(0, 64);
    local.ReinterpretCast<uint8_t>().SetValue(0, 0x83);
    local.SetValue(1, int4b_t(-2));
    y[0] = local.ReinterpretCast<uint8_t>().GetValue(0);
    auto packed = Global<int4b_t>(x);
    packed.SetValue(3, packed.GetValue(0));
}

__global__ __vector__ void hinted(GM_ADDR x, int hints) {
    GlobalTensor<float> in;
    if (hints) in.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    in.SetGlobalBuffer((__gm__ float*)x);
    DataCopy(Local<float>(0, 8192), in, 8192);
}

__global__ __vector__ void reductions(__gm__ float* y) {
    TPipe pipe;
    auto src = Local<float>(0, 128), dst = Local<float>(512, 8), tmp = Local<float>(1024, 64);
    Duplicate(src, 1.0f, 128);
    PipeBarrier<PIPE_V>();
    ReduceSum(dst, src, tmp, 64, 2, 8);
    y[0] = dst.GetValue(0);
    ReduceMax(dst, src, tmp, 0, 2, 8, false);
    y[1] = dst.GetValue(0);
    PipeBarrier<PIPE_ALL>();
    ReduceMax(dst, src, src, 64, true);
    y[2] = dst.GetValue(0);  // unordered
}

__global__ __vector__ void merges(GM_ADDR x, GM_ADDR y) {
    auto q = Local<float>(0, 16), dst = Local<float>(256, 32);
    DataCopy(q, Global<float>(x), 16);
    Duplicate(dst, -1.0f, 32);
    PipeBarrier<PIPE_ALL>();
    uint16_t counts[4] = {3, 3, 0, 0};
    uint32_t taken[4];
    MrgSort(dst, MrgSortSrcList<float>(q, q[8], q, q), counts, taken, 3, 1);
    __ubuf__ float* queues[4] = {(__ubuf__ float*)0, (__ubuf__ float*)32};
    vmrgsort4((__ubuf__ float*)320, queues, 1, 3, 3, 0, 0, false, 3);
    PipeBarrier<PIPE_ALL>();
    DataCopy(Global<float>(y), dst, 32);
}

__global__ __vector__ void long_row(GM_ADDR x, uint32_t size) {
    DataCopyParams row(1, size, 0, 0);  // narrow
    DataCopyPad(Local<float>(0, 17000), Global<float>(x), row, DataCopyPadParams());
}
"""


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("details"), SOURCE, auto_sync=False)


def launch(kernel, *args, **options):
    return ascendsim.launch(kernel, *args, check="report", **options)


def test_pools_share_and_forget_their_bytes(module):
    y = np.zeros(3, np.int64)
    finding = only(launch(module.pools, y))
    assert (finding.code, finding.locations[0].line) == (
        "queue-misuse",
        line_of(SOURCE, "forgotten"),
    )
    assert y.tolist() == [1024, 0, 196480 - 2048]


def test_a_pipe_starts_again_after_destroy(module):
    y = np.ones(1, np.int64)
    assert codes(launch(module.starts_again, y)) == []
    assert y[0] == 0


def test_a_cube_core_loads_0_from_ub(module):
    y = np.ones(32, np.float32)
    assert codes(launch(module.scalars_on_both, y)) == []
    assert y[::16].tolist() == [0, 5]


def test_int4_elements_in_ub_and_in_gm(module):
    x, y = np.uint8([0x8D, 0x21]), np.zeros(1, np.int64)
    assert codes(launch(module.nibbles, x, y)) == []
    assert (y[0], x.tolist()) == (0xE3, [0x8D, 0xD1])


def test_an_l2_hint_may_come_before_the_buffer(module):
    x = np.zeros(8192, np.float32)
    plain, hinted = (launch(module.hinted, x, hints, l2="warm").cycles for hints in (0, 1))
    assert hinted > 1.2 * plain


def test_which_reductions_wait_for_their_result(module):
    y = np.zeros(3, np.float32)
    finding = only(launch(module.reductions, y))
    assert finding.code == "race"
    assert line_of(SOURCE, "unordered") in [at.line for at in finding.locations]
    assert y[:2].tolist() == [128, 128]


def test_the_fields_of_a_merge_may_come_one_by_one(module):
    x, y = np.float32([9, 0, 5, 0, 2, 0, 0, 0, 8, 0, 7, 0, 1, 0, 0, 0]), np.zeros(32, np.float32)
    assert codes(launch(module.merges, x, y)) == []
    assert y[::2].tolist() == [9, 8, 7, 5, 2, 1, -1, -1] * 2


def test_a_length_of_over_16_bits_is_sent_to_the_wider_struct(module):
    finding = only(launch(module.long_row, np.zeros(17000, np.float32), 68000))
    assert finding.locations[0].line == line_of(SOURCE, "narrow")
    assert "DataCopyExtParams" in finding.help
