"""Compiled kernels, launched from Python."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ascendsim
from ascendsim.ascendc import *
from tests.cpp.compiling import compiled, line_of

SOURCE = r"""
#include "kernel_operator.h"
using namespace AscendC;

struct Split { uint32_t total; uint16_t tiles; };

extern "C" __global__ __aicore__ void doubled(GM_ADDR x, GM_ADDR y, Split split) {
    TPipe pipe;
    TQue<TPosition::VECIN, 2> in;
    TQue<TPosition::VECOUT, 2> out;
    uint32_t share = split.total / GetBlockNum(), tile = share / split.tiles;
    GlobalTensor<half> xs, ys;
    xs.SetGlobalBuffer((__gm__ half*)x + share * GetBlockIdx());
    ys.SetGlobalBuffer((__gm__ half*)y + share * GetBlockIdx());
    pipe.InitBuffer(in, 2, tile * sizeof(half));
    pipe.InitBuffer(out, 2, tile * sizeof(half));
    for (int i = 0; i < split.tiles; ++i) {
        auto a = in.AllocTensor<half>();
        DataCopy(a, xs[i * tile], tile);
        in.EnQue(a);
        a = in.DeQue<half>();
        auto b = out.AllocTensor<half>();
        b = a + a;  // sum
        out.EnQue(b);
        in.FreeTensor(a);
        b = out.DeQue<half>();
        DataCopy(ys[i * tile], b, tile);
        out.FreeTensor(b);
    }
}

struct Base { int8_t sign; };
enum class Mode : uint8_t { OFF, ON };
struct Nested : Base { double unused; int32_t dims[2][2]; Split split; Mode mode; bool flag; };

__aicore__ inline void publish(__gm__ void* p) { dcci(p, ENTIRE_DATA_CACHE, CACHELINE_OUT); }

__global__ __vector__ void echo(__gm__ float* out, int8_t i, uint64_t u, half h, bfloat16_t b,
                                const Nested n, __gm__ Split* split, GM_ADDR absent) {
    Split copy = *split;
    const float seen[] = {
        (float)i, (float)(u >> 60), h, ToFloat(b), (float)n.sign, (float)n.dims[1][0],
        (float)n.split.tiles, (float)n.mode, (float)n.flag, (float)copy.total, (float)!absent,
    };
    for (float each : seen) *out++ = each;
    publish(out);
}

template <int N, class T = int32_t>
__global__ __vector__ void constant(__gm__ T* out) { *out = N; publish(out); }

int32_t calls = 10;
__global__ __vector__ void counting(__gm__ int32_t* out) {
    static int32_t runs;
    out[16 * block_idx] = ++calls + ++runs;
    publish(out);
}

__aicore__ inline void sign_in(__gm__ int32_t* out) {
    int slot = GetBlockIdx();
    if ASCEND_IS_AIC { slot += 8; }
#ifdef __DAV_C220_CUBE__
    out[16 * slot] = 'c';
#else
    out[16 * slot] = 'v';
#endif
    publish(out);
}
__global__ __mix__(1, 2) void mixed(__gm__ int32_t* out) { sign_in(out); }
__global__ __cube__ void cubic(__gm__ int32_t* out) { sign_in(out); }
__global__ __aicore__ void keyed(__gm__ int32_t* out) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    if (TILING_KEY_IS(7)) {
        KERNEL_TASK_TYPE(7, KERNEL_TYPE_MIX_AIC_1_1);
        sign_in(out);
    }
}
__global__ __aicore__ void undeclared_cube() {
    InitConstValue(LocalTensor<half>(TPosition::A1, 0, 16), {1, 1, 0, half(0)});
}
__global__ __aicore__ void undeclared_both() {
    InitConstValue(LocalTensor<half>(TPosition::A1, 0, 16), {1, 1, 0, half(0)});
    Duplicate(LocalTensor<half>(TPosition::VECIN, 0, 16), half(0), 16);
}

__aicore__ inline float first(__ubuf__ float* p) { return p[0]; }  // load
__global__ __vector__ void raw(__gm__ float* x, bool waits) {
    __ubuf__ float* ub = (__ubuf__ float*)0;
    copy_gm_to_ubuf(ub, x, 0, 1, 1, 0, 0);  // copy
    if (waits) {
        set_flag(PIPE_MTE2, PIPE_S, EVENT_ID0);
        wait_flag(PIPE_MTE2, PIPE_S, EVENT_ID0);
    }
    x[16] = first(ub + 3) + (uint64_t)(ub + 2);  // caller
    publish(x);
}

__global__ __vector__ void arithmetic(__gm__ float* out, int turns) {
    float x = 1;
    for (int i = 0; i < turns; ++i) x = x * 0.5f + 1.0f;
    *out = x;
    publish(out);
}

__aicore__ int scaled(int value, int by) { return value / by; }

__global__ __vector__ void dividing(__gm__ int* out, int turns, int step) {
    int sum = 0;
    for (int i = 0; i < turns; ++i) sum += scaled(i * step, turns) + scaled(7, turns);
    *out = sum;
    publish(out);
}

__global__ __vector__ void talking(__gm__ half* x) {
    LocalMemAllocator<Hardware::UB> ub;
    ub.Alloc<float, 16>();
    auto t = ub.Alloc<int32_t>(8);
    t(1) = 41;
    t(1) += 1;
    AscendC::printf("%s %d %.1f %lu\n", "seen", t.GetValue(1), x[1], t[2].GetPhyAddr());
    printf("plain\n");
}

class Backwards {
public:
    template <class Queue> __aicore__ void InitBuffer(Queue& queue, uint32_t len) {
        queue.InitStartBufHandle(GetBufHandle(0), 2, len);
        for (int i = 0; i < 2; ++i) {
            queue.InitBufHandle(this, i, GetBufHandle(i), GetCurAddr() + (1 - i) * len, len);
        }
    }
    EXTERN_IMPL_BUFPOOL(Backwards, TPosition::VECCALC, 2);
};
__global__ __vector__ void own_pool(__gm__ uint64_t* out) {
    TPipe pipe;
    TBuf<> before;
    Backwards pool;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(before, 64);
    pipe.InitBufPool(pool, 512);
    pool.InitBuffer(queue, 256);
    for (int i = 0; i < 2; ++i) out[i] = queue.AllocTensor<half>().GetPhyAddr();
    publish(out);
}
"""


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("kernels"), SOURCE)


@ascendsim.kernel
def doubled_in_python(x, y, total, tiles):
    pipe, into, out = TPipe(), TQue(TPosition.VECIN, 2), TQue(TPosition.VECOUT, 2)
    share = total // GetBlockNum()
    tile = share // tiles
    xs, ys = GlobalTensor(half), GlobalTensor(half)
    xs.SetGlobalBuffer(x + share * GetBlockIdx())
    ys.SetGlobalBuffer(y + share * GetBlockIdx())
    pipe.InitBuffer(into, 2, tile * 2)
    pipe.InitBuffer(out, 2, tile * 2)
    for i in range(tiles):
        a = into.AllocTensor(half)
        DataCopy(a, xs[i * tile], tile)
        into.EnQue(a)
        a, b = into.DeQue(half), out.AllocTensor(half)
        Add(b, a, a, tile)
        out.EnQue(b)
        into.FreeTensor(a)
        b = out.DeQue(half)
        DataCopy(ys[i * tile], b, tile)
        out.FreeTensor(b)


def stream(result):
    return [(each.core, each.pipe, each.name, each.start, each.end) for each in result.timeline]


def test_a_kernel_differs_from_its_python_twin_only_by_the_time_of_its_own_code(module, tmp_path):
    chip = tmp_path / "free_arithmetic.toml"
    chip.write_text(
        'extends = "910B2"\n[scalar_arithmetic_cycles]\ninteger_op = 0\ndivide = 0\n'
        "[scalar_caches]\nfetch_cycles = 0\n"
    )
    x = np.arange(2048).astype(np.float16)
    y = ascendsim.empty(2048, np.float16)
    tiling, options = {"total": 2048, "tiles": 4}, {"block_dim": 2, "chip": chip}
    result = ascendsim.launch(module.doubled, x, y, tiling, **options)
    assert_array_equal(y, 2 * x)
    assert not result.findings
    twin = ascendsim.launch(doubled_in_python, x, np.empty_like(x), 2048, 4, **options)
    assert stream(result) == stream(twin)
    assert {each.location.line for each in result.timeline if each.name == "vadd"} == {
        line_of(SOURCE, "sum")
    }


@pytest.mark.parametrize(
    "split",
    [struct.pack("IHxx", 256, 2), np.array([(256, 2)], [("total", "u4"), ("tiles", "u2")])[0]],
)
def test_a_struct_may_be_bytes_or_a_structured_scalar(module, split):
    x, y = np.ones(256, np.float16), ascendsim.empty(256, np.float16)
    ascendsim.launch(module.doubled, x, y, split)
    assert (y == 2).all()


NESTED = {
    "sign": -1,
    "unused": 0,
    "dims": [[1, 2], [3, 4]],
    "split": {"total": 5, "tiles": 6},
    "mode": 1,
    "flag": True,
}


def echo(module, **changes):
    given = {"i": -7, "u": 2**63, "h": 1.5, "b": 2.5, "n": NESTED} | changes
    out = ascendsim.empty(11, np.float32)
    ascendsim.launch(module.echo, out, *given.values(), {"total": 9, "tiles": 1}, None)
    return out


def test_arguments_arrive_as_their_parameters_types(module):
    assert echo(module).tolist() == [-7, 8, 1.5, 2.5, -1, 3, 6, 1, 1, 9, 1]


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"i": 128}, "`i` has the type int8, which cannot hold 128"),
        ({"i": 1.5}, "cannot hold 1.5"),
        ({"u": -1}, "`u` has the type uint64"),
        ({"h": 1e6}, "`h` has the type float16"),
        ({"i": "1"}, "`i` must be a number"),
        ({"n": NESTED | {"sing": 1}}, "no field `sing`.*sign"),
        ({"n": NESTED | {"split": {"total": 1}}}, "`n.split` lacks the field tiles"),
        ({"n": NESTED | {"dims": [[1, 2, 3]]}}, r"`n.dims\[0\]` takes a list of at most 2"),
        ({"n": b"123"}, "`n` is a struct of 48 bytes, but got 3"),
        ({"n": 3}, "`n` is a struct"),
    ],
)
def test_an_argument_that_does_not_fit_is_refused(module, changes, complaint):
    with pytest.raises((ValueError, TypeError), match=complaint):
        echo(module, **changes)


def test_a_wrong_count_of_arguments_or_a_wrong_name_is_refused(module):
    with pytest.raises(TypeError, match=r"takes 3 arguments \(x, y, split\), but got 0"):
        ascendsim.launch(module.doubled)
    with pytest.raises(TypeError, match="`out` is a pointer"):
        ascendsim.launch(module.counting, 3)
    with pytest.raises(AttributeError, match=r"no kernel `dubled`.*doubled"):
        module.dubled  # noqa: B018


def test_a_template_is_instantiated_by_name(module):
    out = np.zeros(1, np.int32)
    ascendsim.launch(module["constant<6 * 7>"], out)
    assert out[0] == 42


def test_globals_and_statics_are_each_cores_own_and_start_afresh(module):
    for _ in range(2):
        out = np.zeros((3, 16), np.int32)
        ascendsim.launch(module.counting, out, block_dim=3)
        assert out[:, 0].tolist() == [12, 12, 12]


@pytest.mark.parametrize(
    ("name", "key", "signed"),
    [
        ("mixed", 0, "vvvv....cc"),
        ("cubic", 0, "........cc"),
        ("keyed", 7, "vv......cc"),
        ("keyed", 0, ".........."),
    ],
)
def test_each_kind_of_core_runs_its_own_compilation(module, name, key, signed):
    out = np.full((10, 16), ord("."), np.int32)
    ascendsim.launch(module[name], out, block_dim=2, tiling_key=key)
    assert "".join(map(chr, out[:, 0])) == signed


def test_an_undeclared_type_follows_from_the_calls(module):
    types = [module[name].type for name in ("doubled", "undeclared_cube", "undeclared_both")]
    assert types == ["AIV_ONLY", "AIC_ONLY", "MIX_AIC_1_2"]


def test_a_raw_dereference_is_a_scalar_access(module):
    x = np.arange(32, dtype=np.float32)
    assert not ascendsim.launch(module.raw, x, True).findings
    assert x[16] == 3 + 8

    result = ascendsim.launch(module.raw, x, False, check="report")
    (race,) = [each for each in result.findings if each.code == "race"]
    copy, load = sorted(race.locations, key=lambda each: -each.line)
    assert (copy.line, load.line) == (line_of(SOURCE, "copy"), line_of(SOURCE, "load"))
    assert (load.function, load.caller.line) == ("first", line_of(SOURCE, "caller"))
    assert "set_flag(PIPE_MTE2, PIPE_S" in race.help


def test_scalar_arithmetic_takes_time(module):
    def cycles(turns):
        return ascendsim.launch(module.arithmetic, np.zeros(1, np.float32), turns).cycles

    # Published for this loop: 6.0 cycles a turn.
    assert (cycles(20_000) - cycles(10_000)) / 10_000 == pytest.approx(6, rel=0.01)


def test_what_a_compiler_would_move_out_of_a_loop_is_charged_once(module):
    def cycles_a_turn(step):
        out = np.zeros(1, np.int32)
        long, short = (ascendsim.launch(module.dividing, out, n, step) for n in (2000, 1000))
        return (long.cycles - short.cycles) / 1000

    divide = ascendsim.Chip.load().scalar_arithmetic.divide
    assert cycles_a_turn(step=0) < divide / 3
    assert cycles_a_turn(step=1) == pytest.approx(divide, rel=0.01)


def test_printf_takes_halves_and_values_in_gm(module, capsys):
    ascendsim.launch(module.talking, np.array([0, 2.5], np.float16))
    assert capsys.readouterr().out == "[aiv0] seen 42 2.5 72\n[aiv0] plain\n"


def test_a_pool_of_the_kernels_own_places_the_buffers(module):
    out = np.zeros(2, np.uint64)
    ascendsim.launch(module.own_pool, out)
    assert out.tolist() == [64 + 256, 64]


OVERLOADED = """
#include "kernel_operator.h"
__aicore__ inline int memory(__gm__ float*) { return 1; }
__aicore__ inline int memory(__ubuf__ float* p) { *p = 2; return *p; }
__aicore__ inline int memory(__cbuf__ float*) { return 3; }
__global__ __vector__ void which(__gm__ float* out) {
    __ubuf__ float* ub = (__ubuf__ float*)get_imm(32);
    ub[1] = 100 * memory(out) + 10 * memory(ub) + memory((__cbuf__ float*)0);
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm_align_b32(out, ub, 0, 1, 8, 0, 0, 0, 0);
}
"""


def test_functions_may_be_overloaded_on_a_pointers_memory(tmp_path):
    out = ascendsim.empty(2, np.float32)
    ascendsim.launch(compiled(tmp_path, OVERLOADED).which, out)
    assert out.tolist() == [2, 123]
