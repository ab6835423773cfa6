"""Single instructions, against the vendor's documented rates and its mskpp measurements."""

import numpy as np
import pytest

import ascendsim
from ascendsim.cce import *
from benchmarks.silicon.launching import hand_over, launch
from benchmarks.silicon.vector_kernels import counter_mask, queued_add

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


@pytest.mark.parametrize(("instruction", "measured"), [(vmax, 28), (vadd, 30), (vmul, 31)])
def test_dependent_calls_in_counter_mode_are_as_far_apart_as_measured(instruction, measured):
    def issue(_):
        with counter_mask(256):
            instruction(ubuf(1024, half), ubuf(0, half), ubuf(512, half), 1, 1, 1, 1, 8, 8, 8)

    assert cycles_each(issue, barrier=PIPE_V) == measured


def test_a_dependent_add_with_a_bit_mask_takes_22_cycles_more_than_its_repeats():
    assert (
        cycles_each(lambda _: vadd(at(C), at(A), at(B), 64, 1, 1, 1, 8, 8, 8), barrier=PIPE_V) == 86
    )


def test_an_add_between_queues_keeps_v_busy_for_35_cycles_more_than_its_repeats():
    assert queued_add(10 * 2048, 2048).cores[0].busy["V"] == 10 * (2 * 16 + 35)


@pytest.mark.parametrize(
    ("lengths", "valid_bits", "repeat", "cycles"),
    [
        ((256, 0, 0, 0), 3, 1, 6 + 256 / 2),  # as measured on data in order
        ((192, 192, 0, 0), 3, 1, 6 + 384 / 1.5),
        ((40, 40, 40, 40), 15, 1, 6 + 160 / 1.25),
        ((40, 40, 40, 40), 15, 3, 6 + 3 * 160 / 1.25 + 2 * 14),
    ],
)
def test_a_merge_is_slower_the_more_its_queues_interleave(lengths, valid_bits, repeat, cycles):
    queues = [at(8 * sum(lengths[:queue])) for queue in range(4)]
    packed = sum(length << 16 * queue for queue, length in enumerate(lengths))
    assert (
        cycles_each(lambda _: vmrgsort4(at(C), queues, packed, repeat | valid_bits << 8)) == cycles
    )


def test_a_mad_after_a_pause_pays_the_measured_63_cycles():
    @ascendsim.kernel(type="AIC_ONLY")
    def products():
        for _ in range(3):
            mad(cc(0, float32), ca(0, half), cb(0, half), 128, 128, 128, 0, 0, 0, 1)
            pipe_barrier(PIPE_ALL)

    assert launch(products).cores[0].busy["M"] == 3 * 575


@pytest.mark.parametrize("pitch", [128, 4096])
def test_a_fixpipe_takes_as_measured_and_hardly_minds_the_pitch(pitch):
    @ascendsim.kernel(type="AIC_ONLY")
    def store(out):
        set_nd_para(1)
        copy_matrix_cc_to_gm(out, cc(0, float32), 0, 128, 128, pitch, 128, 0, 0, 0, 0, 1)

    busy = launch(store, np.zeros((128, pitch), np.float32)).cores[0].busy["FIX"]
    assert busy == pytest.approx(817, rel=0.01 if pitch == 128 else 0.1)


@ascendsim.kernel(type="AIC_ONLY")
def reads_while_l1_fills(memory, read_at):
    for _ in range(8):
        copy_gm_to_cbuf(cbuf(0, half), memory, 0, 1, 2048, 0, 0, 0)
        hand_over(PIPE_MTE2, PIPE_MTE1)
        for _ in range(8):
            load_cbuf_to_cb(cb(0, half), cbuf(read_at, half), 0, 8, 1, 0, 0, 0, 0)


def test_reads_of_l1_lose_cycles_to_writes_in_the_same_half_only():
    same, other = (
        launch(reads_while_l1_fills, np.zeros(1 << 15, np.float16), read_at, l2="warm")
        .cores[0]
        .busy
        for read_at in (0x20000, 0x40000)
    )
    assert other["MTE1"] == 8 * (264 + 42)
    # A write needs the banks for 256 of the 379 cycles that it takes, and a read for 16 of 33.
    # Two reads in eight fall between writes. Seven writes meet reads, and the next write pays.
    assert same["MTE2"] - other["MTE2"] == 6 * 6 * 16
    assert same["MTE1"] - other["MTE1"] == pytest.approx(7 * 6 * 33 * 256 / (379 + 96), rel=0.03)
