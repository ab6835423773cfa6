"""Kernels that would crash or hang a process give findings instead."""

import numpy as np
import pytest

import ascendsim
from tests.cpp.compiling import compiled, line_of

SOURCE = r"""
#include "kernel_operator.h"
using namespace AscendC;
#define KERNEL(name) __global__ __vector__ void name(__gm__ int32_t* x, int32_t zero)

KERNEL(null) { *(__gm__ int32_t*)(uint64_t)zero = 1; }  // null
KERNEL(low) { x[0] = *(volatile int32_t*)0x123450; }  // low
KERNEL(wild) { x[0] = *(int32_t*)0x123456789a; }  // wild
KERNEL(far) { x[1 << 20] = 1; }  // far
KERNEL(past_ub) { ((__ubuf__ int32_t*)0)[1 << 20] = 1; }  // past_ub
KERNEL(on_stack) { int32_t a[8]; copy_gm_to_ubuf(a, x, 0, 1, 1, 0, 0); }  // on_stack
KERNEL(quotient) { TPipe pipe; x[0] = 7 / zero; }  // quotient
KERNEL(remainder_) { x[0] = 7ull % zero; }  // remainder_
__aicore__ int deeper(int n) { return deeper(n + 1) + 1; }  // recursion
KERNEL(recursion) { x[0] = deeper(zero); }
KERNEL(huge) { int32_t a[1 << 28]; a[zero] = 1; x[0] = a[0]; }  // huge
KERNEL(spin) { while (true) {} }  // spin
KERNEL(busy) { for (;;) pipe_barrier(PIPE_V); }  // busy
KERNEL(poll) { while (*(volatile __gm__ int32_t*)x == 0) {} }  // poll
KERNEL(trapped) { Trap(); }  // trapped
KERNEL(asserted) { assert(zero > 0); }  // asserted
KERNEL(told) { ascendc_assert(zero, "got %d\n", zero); }  // told
KERNEL(negative) { Duplicate(LocalTensor<float>(TPosition::LCM, 0, 8), 0.f, -1); }  // negative
KERNEL(patient) { for (int i = 0; i < 40000 && x[0] == 0; ++i) {} }
"""


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("faults"), SOURCE)


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("null", "out-of-bounds", "null pointer"),
        ("low", "out-of-bounds", "`x`"),
        ("wild", "out-of-bounds", "0x123456789a"),
        ("far", "out-of-bounds", "`x`"),
        ("past_ub", "out-of-bounds", "UB"),
        ("on_stack", "out-of-bounds", "a pointer into UB"),
        ("quotient", "trap", "division by zero"),
        ("remainder_", "trap", "division by zero"),
        ("recursion", "trap", "stack has overflowed"),
        ("huge", "trap", "stack has overflowed"),
        ("spin", "runaway", "max_instructions"),
        ("busy", "runaway", "max_instructions"),
        ("poll", "deadlock", "polls GM"),
        ("trapped", "trap", ""),
        ("asserted", "trap", "`zero > 0` has failed"),
        ("told", "trap", "has failed: got 0"),
        ("negative", "illegal-instruction", "`count`"),
    ],
)
def test_a_fault_is_a_finding_at_its_line(module, name, code, words):
    x = np.zeros(8, np.int32)
    options = {"check": "report", "max_instructions": 50_000, "block_dim": 1 + (name != "poll")}
    (finding,) = ascendsim.launch(module[name], x, 0, **options).errors
    assert (finding.code, finding.fatal) == (code, True)
    assert words in finding.message
    assert finding.locations[0].line == line_of(SOURCE, name)


def test_a_poll_that_gives_up_is_no_deadlock(module):
    assert ascendsim.launch(module.patient, np.zeros(8, np.int32), 0).ok
