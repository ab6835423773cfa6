"""The basic Ascend C calls, their structs and their compile-time helpers, from C++."""

import inspect

import numpy as np
import pytest

import ascendsim
from ascendsim import ascendc
from ascendsim.prototypes.declarations import declarations_of
from tests.cpp.compiling import compiled, line_of

SOURCE = """
#include "basic_api/kernel_vec_intf.h"
#include "kernel_operator_block_sync_intf.h"
#include "lib/math/sin.h"

using namespace AscendC;

static_assert(DivCeil(17, 16) == 2 && AlignUp(33, ONE_BLK_SIZE) == 64 && CeilDivision(5, 0) == 0);
static_assert(SupportType<half, float, half>() && !SupportBytes<float, 1, 2>());
static_assert(IsSameType<Conditional<false, int, half>::type, half>::value);
static_assert(NumericLimits<int16_t>::Lowest() == -32768 && NumericLimits<uint8_t>::Max() == 255);
static_assert(NumericLimits<int32_t>::Max() == INT32_MAX && NumericLimits<half>::Max() == 65504);
static_assert(NumericLimits<float>::Min() == __FLT_MIN__);
static_assert(NumericLimits<float>::Lowest() == -__FLT_MAX__);
static_assert(NumericLimits<half>::DeNormMin() == 0x1p-24f);
static_assert(GetScalarBitcodeValue<half, uint16_t>(NumericLimits<half>::QuietNaN()) == 0x7e00);
static_assert(FixpipeConfig{CO2Layout::NZ, false}.format == FixpipeConfig{CO2Layout::NZ}.format);
static_assert(ToFloat(ToBfloat16(259.0f)) == 260);

template <class T>
__aicore__ GlobalTensor<T> Global(GM_ADDR at) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)at);
    return tensor;
}

template <class T>
__aicore__ LocalTensor<T> Local(uint32_t at, uint32_t count) {
    PipeBarrier<PIPE_ALL>();
    return LocalTensor<T>(TPosition::VECCALC, at, count);
}

__global__ __vector__ void braced_copies(GM_ADDR x, GM_ADDR y) {
    auto in = Global<float>(x), out = Global<float>(y);
    DataCopy(Local<float>(0, 16), in, {2, 1, 1, 0});
    DataCopyPad(Local<float>(64, 8), in, {1, 12, 0, 0, 0}, {true, 1, 4, -1.0f});
    SliceInfo to[] = {{0, 7, 0, 1, 8}, {0, 1, 0, 1, 2}};
    SliceInfo of[] = {{3, 10, 0, 1, 16}, {1, 3, 1, 1, 4}};
    DataCopy(Local<float>(96, 16), in, to, of, 2);
    DataCopyParams whole;
    whole.blockLen = 5;
    whole.srcGap = 0;
    DataCopy(out, Local<float>(0, 40), whole, DataCopyEnhancedParams());
}

__global__ __vector__ void outputs(GM_ADDR x, __gm__ int64_t* y) {
    DataCopy(Local<float>(0, 64), Global<float>(x), 64);
    uint64_t kept = 0;
    GatherMask(Local<float>(256, 64), Local<float>(0, 64), 3, false, 0, {1, 1, 8, 0}, kept);
    WholeReduceMax(Local<float>(512, 8), Local<float>(0, 64), 40, 1, 1, 1, 8);
    PipeBarrier<PIPE_ALL>();
    float value, index;
    GetReduceMaxMinCount(value, index);
    y[0] = kept + 100 * GetGatherMaskRemainCount();
    y[1] = value;
    y[2] = GetScalarBitcodeValue<float, uint32_t>(index);
    y[3] = Cast<float, int32_t, RoundMode::CAST_FLOOR>(-2.5f);
    y[4] = ScalarGetSFFValue<1>(uint64_t{1} << 63);
}

__global__ __vector__ void relay(GM_ADDR counters, GM_ADDR x, GM_ADDR y) {
    GroupBarrier<PipeMode::MTE3_MODE> barrier(counters, 1, 1);
    SyncAll();
    if (GetBlockIdx() == 0) {
        NumericLimits<int32_t>::Max(Local<int32_t>(0, 8), 8);
        DataCopy(Global<int32_t>(x), Local<int32_t>(0, 8), 8);
        barrier.Arrive(0);
    } else {
        barrier.Wait(0);
        DataCopy(Local<int32_t>(0, 8), Global<int32_t>(x), 8);
        DataCopy(Global<int32_t>(y), Local<int32_t>(0, 8), 8);
    }
}

__global__ __vector__ void stores_too_much(GM_ADDR y) {
    TPipe pipe;
    auto out = Global<float>(y);
    auto ones = Local<float>(0, 16);
    DataCopy(out, ones, 16);  // overrun
}
"""


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("basic"), SOURCE)


def test_a_braced_list_chooses_its_struct_by_its_length(module):
    y = ascendsim.empty(40, np.float32)
    assert not ascendsim.launch(module.braced_copies, np.arange(64, dtype="f4"), y).findings
    assert y.tolist() == np.r_[0:8, 16:24, -1, 0:3, [-1] * 4, 19:27, 51:59].tolist()


def test_output_parameters_and_scalar_results(module):
    x, y = np.arange(64, dtype="f4") % 30 + 100, np.zeros(5, np.int64)
    assert not ascendsim.launch(module.outputs, x, y).findings
    assert y.tolist() == [1616, 129, 29, -3, 63]


def test_a_vector_kernel_that_syncs_gets_cross_core_flags(module):
    x, y = ascendsim.empty(8, np.int32), ascendsim.empty(8, np.int32)
    assert not ascendsim.launch(module.relay, np.zeros(512, "u1"), x, y, block_dim=2).findings
    assert y.tolist() == [2**31 - 1] * 8


def test_a_call_that_has_a_destructor_pending_is_blamed_on_its_own_line(module):
    result = ascendsim.launch(module.stores_too_much, np.zeros(8, "f4"), check="report")
    assert result.errors[0].locations[0].line == line_of(SOURCE, "overrun")


def basic_prototypes():
    for name in ascendc.__all__:
        function = getattr(ascendc, name)
        for declaration in declarations_of(function):
            served_by = function
            for step in declaration.route:
                served_by = getattr(served_by, step)
            path = inspect.getfile(inspect.unwrap(served_by))
            if declaration.namespace is None and "_library" not in path and "_matmul" not in path:
                yield from ((name, prototype) for prototype in declaration.prototypes)


def call_of(name, prototype):
    """A block that calls one overload with arguments of exactly its types."""
    aliases = [f"using {each.name} = half;" for each in prototype.template if each.is_type]
    given = [
        each.name if each.is_type else each.default or f"{each.type}{{}}"
        for each in prototype.template
    ]
    arguments = [
        f"Any<{each.type.replace('auto', 'int')}{'[16]' * bool(each.extent)}>()"
        for each in prototype.parameters
    ]
    chosen = f"<{', '.join(given)}>" if given else ""
    return f"{{ {' '.join(aliases)} AscendC::{name}{chosen}({', '.join(arguments)}); }}"


def test_every_overload_can_be_called(tmp_path):
    calls = [call_of(*each) for each in basic_prototypes()]
    assert len(calls) > 300
    lines = [
        '#include "kernel_operator.h"',
        "using namespace AscendC;",
        "template <class X> X& Any();",
        "__aicore__ void CallEverything() {",
        *calls,
        "}",
        "__global__ __vector__ void nothing() {}",
    ]
    assert compiled(tmp_path, "\n".join(lines)).nothing.type == "AIV_ONLY"
