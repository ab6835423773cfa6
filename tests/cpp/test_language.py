"""Ordinary C++ in kernels, and in their parameters."""

import numpy as np
import pytest

import ascendsim
from tests.cpp.compiling import compiled, line_of

SOURCE = r"""
#include "kernel_operator.h"
#define KERNEL __global__ __vector__ void
using Out = __gm__ int32_t*;

struct Shape {
    __aicore__ virtual int sides() = 0;
    __aicore__ virtual ~Shape() {}
};
struct Square : Shape {
    __aicore__ int sides() override { return 4; }
};
KERNEL dispatch(Out out) { Square square; Shape& shape = square; out[0] = shape.sides(); }

typedef __ubuf__ int32_t* Words;
template <class T> using Local = __ubuf__ T*;
using Word = __ubuf__ int32_t;
KERNEL aliases(Out out) {
    [](Words) mutable { ((Words)64)[0] = 5; }(nullptr);
    out[0] = reinterpret_cast<Local<int32_t>>(64)[0] + *(Word*)64 + sizeof(Words) * 10;
}

__aicore__ int32_t six() { return 6; }
int32_t first = six(), second = first + 1;
KERNEL globals(Out out) { out[0] = second; }

namespace one { KERNEL twin(Out out) { out[0] = 1; } }
namespace two { KERNEL twin(Out out) { out[0] = 2; } }

struct Flags { uint32_t low : 3; int32_t shift : 7; uint8_t whole; };
struct Nest { int16_t first; Flags flags; };
KERNEL unpack(Out out, Nest n) { out[0] = n.flags.low * 1000 + n.flags.shift * 10 + n.flags.whole; }

struct Operand { int32_t index; Out data; };
struct Params { Operand from; Out to, spare; };
KERNEL fetch(Params p) { p.to[0] = p.from.data[p.from.index] + (p.spare == nullptr); }

KERNEL subscript(Out out, int8_t i) {
    struct { int32_t before, table[4], after; } local = {7, {1, 2, 3, 4}, 8};
    out[0] = local.table[i];  // subscript
}
KERNEL quotient(Out out, int32_t a, int32_t b) { out[0] = a / b; }
"""


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("language"), SOURCE)


def output_of(kernel, *args):
    out = np.zeros(1, np.int32)
    assert not ascendsim.launch(kernel, out, *args).findings
    return out[0]


def test_virtual_functions(module):
    assert output_of(module.dispatch) == 4


def test_a_cast_to_an_alias_gives_a_pointer_into_ub(module):
    assert output_of(module.aliases) == 90


def test_a_global_may_be_made_from_another(module):
    assert output_of(module.globals) == 7


def test_kernels_that_share_a_name_go_by_their_signatures(module):
    with pytest.raises(AttributeError, match=r'module\["one::twin\(Out\)"\] or'):
        _ = module.twin
    assert [output_of(module[f"{space}::twin(Out)"]) for space in ("one", "two")] == [1, 2]


def test_bit_fields(module):
    flags = {"low": 5, "shift": -40, "whole": 9}
    assert output_of(module.unpack, {"first": 0, "flags": flags}) == 4609
    raw = (5 | (-40 % 128) << 3 | 9 << 16).to_bytes(4, "little")
    assert output_of(module.unpack, bytes(4) + raw) == 4609
    with pytest.raises(ValueError, match=r"`n\.flags\.low` has 3 bits"):
        output_of(module.unpack, {"first": 0, "flags": flags | {"low": 8}})
    with pytest.raises(ValueError, match="lacks the fields low, shift"):
        output_of(module.unpack, {"first": 0, "flags": {"whole": 9}})


def test_a_pointer_in_a_struct_takes_an_array(module):
    data, out = np.arange(8, dtype=np.int32), np.zeros(1, np.int32)
    ascendsim.launch(module.fetch, {"from": {"index": 6, "data": data}, "to": out, "spare": None})
    assert out[0] == 7
    with pytest.raises(ascendsim.KernelError, match=r"`p\.from\.data`"):
        ascendsim.launch(module.fetch, {"from": {"index": 99, "data": data}, "to": out, "spare": 0})


@pytest.mark.parametrize("index", [-1, 4])
def test_an_index_outside_an_array_is_a_warning(module, index):
    (finding,) = ascendsim.launch(module.subscript, np.zeros(1, np.int32), index).findings
    assert (finding.code, finding.severity) == ("out-of-bounds", "warning")
    assert f"index {index} " in finding.message
    assert "int32_t[4]" in finding.message
    assert finding.locations[0].line == line_of(SOURCE, "subscript")
    assert output_of(module.subscript, 3) == 4


def test_a_quotient_that_overflows_is_not_called_a_division_by_zero(module):
    result = ascendsim.launch(module.quotient, np.zeros(1, np.int32), -(2**31), -1, check="report")
    assert not any("zero" in finding.message for finding in result.findings)
