"""Raw intrinsics from C++, where their operands take a form that Python's do not."""

import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ascendsim
from ascendsim import _capi, cce
from ascendsim.prototypes.declarations import declarations_of
from tests.cpp.compiling import compiled
from tests.cube_harness import exact_product, small_integers

SOURCE = r"""
#include <algorithm>
#include <cmath>
#include "kernel_operator.h"
using namespace std;

// A kernel that includes no matmul header may have a type of this name.
enum class CubeFormat { ROWS, COLUMNS };

__aicore__ inline __attribute__((always_inline)) int twice(int value) { return 2 * value; }

__global__ __vector__ void scalars(__gm__ float* out, int n, float x) {
    const float results[] = {
        (float)min(n, 3), max(x, 1.0f), (float)abs(-n), abs(x), (float)sqrt(n), sqrt(x * x),
        (float)max(half(x), half(-9)), (float)bcnt1(n), (float)conv_f322s32a(x), (float)twice(n),
        (float)CubeFormat::COLUMNS,
    };
    for (float result : results) *out++ = result;
    dcci(out, ENTIRE_DATA_CACHE, CACHELINE_OUT);
}

__global__ __vector__ void to_bfloat16(__gm__ bfloat16_t* out, __gm__ double* in, int count) {
    for (int i = 0; i < count; ++i) out[2 * i] = (float)in[i], out[2 * i + 1] = in[i];
    dcci(out, ENTIRE_DATA_CACHE);
}

__global__ __vector__ void transposed(__gm__ half* x) {
    uint64_t rows[32];
    for (int i = 0; i < 32; ++i) rows[i] = 32 * i;
    copy_gm_to_ubuf((__ubuf__ void*)get_imm(0), (__gm__ void*)x, 0, 1, 16, 0, 0);
    set_va_reg_sb(VA0, rows + 16);
    set_va_reg_sb(VA1, rows + 24);
    set_va_reg_sb(VA2, rows);
    set_va_reg_sb(VA3, rows + 8);
    set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
    wait_flag(PIPE_MTE2, PIPE_V, 0);
    scatter_vnchwconv_b16(VA0, VA2, 1, 0, 0);
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm(x, (__ubuf__ half*)get_imm(512), 0, 1, 16, 0, 0);
}

__global__ __vector__ void too_many_repeats(int repeat) {
    vector_dup((__ubuf__ float*)get_imm(0), 1, repeat, 1, 1, 8, 8);
}

__global__ __vector__ void too_long_a_gap(int gap) {
    constexpr AscendC::DataCopyParams fitting(1, 1, 65535, 0);
    if (unlikely(gap > fitting.srcStride)) AscendC::DataCopyParams wrapping(1, 1, gap, -1);
}

// A times a B of twos, which are written as the bits of a pair of halves.
__global__ __cube__ void product(__gm__ half* a, __gm__ float* c) {
    auto a1 = (__cbuf__ half*)get_imm(0);
    auto a2 = (__ca__ half*)get_imm(0);
    auto b2 = (__cb__ half*)get_imm(0);
    auto c0 = (__cc__ float*)get_imm(0);
    load_gm_to_cbuf(a1, a, 0, 1, 1, 0);
    create_cb_matrix(b2, 1 | 1 << 16, 0x40004000u);
    pipe_barrier(PIPE_ALL);
    load_cbuf_to_ca(a2, a1, 0, 1, 1, 0, true);
    pipe_barrier(PIPE_ALL);
    mad(c0, a2, b2, 16, 16, 16, true);
    pipe_barrier(PIPE_ALL);
    set_nd_para(1);
    copy_matrix_cc_to_gm(c, c0, 0, 16, 16, 16, 16, 0, QuantMode_t::NoQuant, 0, false, true);
}
"""


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("intrinsics"), SOURCE)


def test_scalar_arithmetic_needs_no_include_and_suffers_none(module):
    out = np.zeros(11, np.float32)
    assert not ascendsim.launch(module.scalars, out, 10, -2.5).findings
    assert out.tolist() == [3, 1, 10, 2.5, 3, 2.5, -2.5, 2, -3, 20, 1]


def test_scalars_round_to_the_nearest_bfloat16(module):
    # From 256 up, the type holds the even numbers. The third is a tie only once it is a float.
    values = np.array([257, -259, 257 + 2**-30, 1e39, np.nan])
    out = np.zeros((len(values), 2), cce.bfloat16_t)
    ascendsim.launch(module.to_bfloat16, out, values, len(values))
    expected = [[256, 256], [-260, -260], [256, 258], [np.inf] * 2, [np.nan] * 2]
    assert_array_equal(out.astype(np.float32), expected)


def test_va_registers_take_arrays(module):
    x = np.arange(256, dtype=np.float16).reshape(16, 16)
    expected = x.T.copy()
    assert not ascendsim.launch(module.transposed, x).findings
    assert_array_equal(x, expected)


def test_a_narrow_parameter_still_reports_its_overflow(module):
    (finding,) = ascendsim.launch(module.too_many_repeats, 256, check="report").findings
    assert finding.code == "field-overflow"


def test_a_structs_constructor_warns_of_a_value_that_wraps(module):
    (finding,) = ascendsim.launch(module.too_long_a_gap, 70000).warnings
    assert "`srcStride` of DataCopyParams is 70000, which wraps to 4464" in finding.message
    assert "wrapping(1, 1, gap, -1)" in finding.locations[0].source


def test_the_older_loads_and_a_fill_by_bits(module):
    a, c = small_integers((16, 16), np.float16), ascendsim.empty((16, 16), np.float32)
    assert not ascendsim.launch(module.product, a, c).findings
    assert_array_equal(c, exact_product(a.T, np.full((16, 16), 2)))


def call_of(name, prototype):
    """A block that calls one overload, with half for every type that is left open."""
    declarations = []
    for each in prototype.parameters:
        kind = re.sub(r"\b(auto|PrimT<\w>|[TV])(?!\w)", "half", each.type)
        kind = re.sub(r"__\w+__|const ", "", kind)
        declarations.append(f"{kind} {each.name}{f'[{each.extent}]' if each.extent else ''}{{}};")
    names = ", ".join(each.name for each in prototype.parameters)
    return f"{{ {' '.join(declarations)} ::{name}({names}); }}"


def test_every_overload_can_be_called(tmp_path):
    calls = [
        call_of(name, prototype)
        for interface in (cce, _capi)
        for name in interface.__all__
        if name != "GetSystemCycle"  # which C++ has in namespace AscendC
        for declaration in declarations_of(getattr(interface, name))
        for prototype in declaration.prototypes
    ]
    assert len(calls) > 1000
    body = "\n".join(calls)
    source = f'#include "c_api/asc_simd.h"\ninline void unused() {{\n{body}\n}}\n'
    module = compiled(tmp_path, source + "__global__ __vector__ void nothing() {}")
    assert ascendsim.launch(module.nothing).ok
