"""The checks that read or name the source, on C++ kernels."""

import numpy as np
import pytest

import ascendsim
from tests.cpp.compiling import compiled, line_of
from tests.sync_harness import assert_clean, codes, only

SOURCE = r"""
#include "kernel_operator.h"
using namespace AscendC;
using Words = __gm__ int32_t*;

__aicore__ GlobalTensor<int32_t> At(Words pointer) {
    GlobalTensor<int32_t> tensor;
    tensor.SetGlobalBuffer(pointer);
    return tensor;
}
__aicore__ LocalTensor<int32_t> Ub(int at) {
    return LocalTensor<int32_t>(TPosition::VECCALC, at, 64);
}
__aicore__ int32_t Peek(Words flag) { return ReadGmByPassDCache(flag); }

__aicore__ void Wait(Words flag, int form) {
    if (form == 0) {
        while (Peek(flag) != 1);
    } else if (form == 1) {
        int32_t seen;
        do {
            DataCopy(Ub(512), At(flag), 8);
            PipeBarrier<PIPE_ALL>();
            seen =
                Ub(512).GetValue(0);
        } while (seen == 0);
    } else if (form == 2) {
        bool again = true;
        while (again) {  /* a } in a comment */
            again = false;
            for (int i = 0; i < 1; ++i) {
                dcci(flag + 16 * i, SINGLE_CACHE_LINE);
                int32_t value = flag[16 * i];
                if (value != 1) {
                    again = true;
                }
            }
        }
    } else if (form == 3) {
        for (;;) {
            if (Peek(flag)) break;
        }
    } else if (form == 4) {
        if (Peek(flag) != 1) Trap();
    } else if (form == 5) {
        int i = 0;
        while (Peek(flag + i) != 1) ++i;
    } else {
        while (flag[0] != 1) {}
    }
}

__global__ __vector__ void hand_over(Words data, Words flag, int form, bool fenced) {
    Duplicate(Ub(0), 1, 64);
    PipeBarrier<PIPE_ALL>();
    if (GetBlockIdx() == 0) {
        DataCopy(At(data), Ub(0), 64);  // data
        if (fenced) PipeBarrier<PIPE_MTE3>();
        DataCopy(At(flag), Ub(0), 8);  // signal
        return;
    }
    for (int i = 0; i < 300; ++i) PipeBarrier<PIPE_ALL>();  // so the first try succeeds
    Wait(flag, form);
    DataCopy(Ub(0), At(data), 64);
}

__global__ __vector__ void untidy(Words y, int fault) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> small, next;
    pipe.InitBuffer(small, 32);
    pipe.InitBuffer(next, 256);
    Duplicate(next.Get<int32_t>(), 1, 64);
    Duplicate(small.Get<int32_t>(), 7, fault == 1 ? 16 : 8);  // overrun
    PipeBarrier<PIPE_ALL>();
    DataCopy(At(y), next.Get<int32_t>(), fault == 2 ? 56 : 64);  // store
    if (fault == 3) SetAtomicAdd<float>();  // atomic
    TEventID id = pipe.AllocEventID<HardEvent::V_S>();
    if (fault == 4) pipe.ReleaseEventID<HardEvent::S_V>(id);  // release
    if (fault == 5) IBSet(At(y), Ub(1024), 0, 0);  // mailbox
}

__global__ __cube__ void on_the_cube() { Duplicate(Ub(0), 1, 64); }  // skipped
"""


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("checks"), SOURCE)


def hand_over(module, form, fenced=True):
    data, flag = np.zeros((2, 64), np.int32)
    return ascendsim.launch(module.hand_over, data, flag, form, fenced, block_dim=2, check="report")


@pytest.mark.parametrize("form", range(4))
def test_a_poll_that_succeeds_at_once_orders_what_its_signal_waited_for(module, form):
    assert_clean(hand_over(module, form))
    race = only(hand_over(module, form, fenced=False))
    assert race.locations[0].line == line_of(SOURCE, "data")
    fence = "`PipeBarrier<PIPE_MTE3>();`"
    assert race.help == f"add {fence} before kernel.cpp:{line_of(SOURCE, 'signal')}"


@pytest.mark.parametrize("form", range(4, 7))
def test_a_lucky_read_does_not(module, form):
    assert codes(hand_over(module, form)) == ["race", "race"]


@pytest.mark.parametrize(
    ("fault", "code", "mark", "words"),
    [
        (1, "tensor-overrun", "overrun", "out of `small` and overwrites UB bytes 32..64 in `next`"),
        (2, "unwritten-output", "store", "left unwritten: 56..64"),
        (3, "leftover-mode", "atomic", "`SetAtomicNone();`"),
        (4, "queue-misuse", "release", "allocated for V_S"),
        (5, "unzeroed-workspace", "mailbox", "holds 1"),
    ],
)
def test_each_fault_is_found_at_its_line(module, fault, code, mark, words):
    assert_clean(ascendsim.launch(module.untidy, ascendsim.empty(64, np.int32), 0))
    y = ascendsim.empty(64, np.int32)
    finding = ascendsim.launch(module.untidy, y, fault, check="report").findings[0]
    assert (finding.code, finding.locations[0].line) == (code, line_of(SOURCE, mark))
    assert words in str(finding)


def test_vector_calls_in_a_cube_kernel(module):
    finding = only(ascendsim.launch(module.on_the_cube, check="report"))
    assert (finding.code, finding.locations[0].line) == ("wrong-core", line_of(SOURCE, "skipped"))
    assert "KERNEL_TYPE_AIV_ONLY" in finding.help
