"""Single instructions, against the vendor's documented rates and its mskpp measurements."""

import numpy as np
import pytest

import ascendsim
from ascendsim.cce import *
from benchmarks.silicon.launching import launch

A, B, C = 0x0, 0x10100, 0x20000  # no two share a bank or, in step, a group


def cycles_each(issue, type="AIV_ONLY", barrier=None):
    @ascendsim.kernel(type=type)
    def repeat(memory, times):
        for _ in range(times):
            issue(memory)
            if barrier:
                pipe_barrier(barrier)

    memory = np.zeros(1 << 17, np.float16)
    short, long = (launch(repeat, memory, n, chip="910B3", l2="warm").cycles for n in (5, 15))
    return (long - short) / 10


def at(address):
    return ubuf(address, float32)


@pytest.mark.parametrize(
    ("dst", "src0", "src1", "strides", "per_repeat"),
    [
        (C, A, B, (1, 1, 1, 8, 8, 8), 1),
        (C, A, 0x10000, (1, 1, 1, 8, 8, 8), 2),  # two reads in one group, in different banks
        (C, A, A, (1, 1, 1, 8, 8, 8), 1),  # one address is read once
        (A, A, B, (1, 1, 1, 8, 8, 8), 1),  # in place
        (C, A, A, (1, 16, 16, 8, 1, 1), 8),
        (C, A, A, (1, 8, 8, 8, 1, 1), 4),
        (C, A, B, (16, 1, 1, 1, 8, 8), 8),
        (C, A, B, (8, 1, 1, 64, 8, 8), 4),
        (C, A, B, (17, 1, 1, 1, 8, 8), 1),  # an odd stride spreads the blocks over the groups
        (C, A, B, (1, 0, 1, 8, 0, 8), 1),  # one block, read in the first repeat only
    ],
)
def test_bank_conflicts_follow_addresses_and_strides(dst, src0, src1, strides, per_repeat):
    cycles = cycles_each(lambda _: vadd(at(dst), at(src0), at(src1), 8, *strides))
    assert cycles == 8 * per_repeat


@pytest.mark.parametrize(
    ("issue", "measured"),
    [
        (lambda _: vabs(at(C), at(A), 1, 1, 1, 8, 8), 3),
        (lambda _: vexp(at(C), at(A), 14, 1, 1, 8, 8), 28),
        (lambda _: vsqrt(ubuf(C, half), ubuf(A, half), 16, 1, 1, 8, 8), 64),
        (lambda _: vcadd(ubuf(C, half), ubuf(A, half), 16, 1, 1, 8, 0), 112),
        (lambda _: vcadd(at(C), at(A), 14, 1, 1, 8, 0), 42),
        (lambda _: vmla(at(C), ubuf(A, half), ubuf(B, half), 16, 1, 1, 1, 8, 4, 4), 80),
        (lambda _: vcmpvs_lt(ubuf(C, uint8_t), at(A), 0, 20, 1, 1, 8, 8), 20),
        (lambda _: vcmpvs_lt(ubuf(C, uint8_t), at(A), 0, 21, 1, 1, 8, 8), 28),
        (lambda _: vgatherb(at(C), ubuf(A, uint32_t), 0, 8, 1, 12), 30),
        (lambda _: copy_ubuf_to_ubuf(at(C), at(A), 0, 1, 320, 0, 0), 40),
    ],
)
def test_vector_instructions_in_a_stream(issue, measured):
    assert cycles_each(issue) == measured


@pytest.mark.parametrize(
    ("dtype", "result", "fractals"),
    [(half, float32, 2 * 3 * 4), (int8_t, int32_t, 2 * 3 * 2), (float32, float32, 2 * 3 * 14)],
)
def test_mad_takes_a_cycle_a_fractal_and_drains_at_a_barrier(dtype, result, fractals):
    def issue(_):
        mad(cc(0, result), ca(0, dtype), cb(0, dtype), 17, 50, 48, 0, 0, 0, 1)

    assert cycles_each(issue, "AIC_ONLY") == fractals + 2
    assert cycles_each(issue, "AIC_ONLY", PIPE_M) == fractals + 23


def test_l0b_loads_at_half_the_rate_of_l0a():
    fractals = (cbuf(0, half), 0, 128, 1, 0, 0, 0, 0)
    assert cycles_each(lambda _: load_cbuf_to_ca(ca(0, half), *fractals), "AIC_ONLY") == 257
    assert cycles_each(lambda _: load_cbuf_to_cb(cb(0, half), *fractals), "AIC_ONLY") == 513


@pytest.mark.parametrize(("kib", "measured"), [(8, 239), (52, 606), (192, 1765)])
def test_a_read_that_hits_l2_pays_latency_and_rate(kib, measured):
    def issue(memory):
        copy_gm_to_ubuf(ubuf(0, half), memory, 0, 1, 32 * kib, 0, 0)

    assert cycles_each(issue, barrier=PIPE_MTE2) == pytest.approx(measured, rel=0.08)
