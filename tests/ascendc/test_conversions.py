"""`Cast` and the dequantising calls.

The printed examples come from the Ascend C manual (cannmirror/asc-devkit, docs/zh/api).
"""

import math
from fractions import Fraction

import numpy as np
import pytest

from ascendsim import cce
from ascendsim.ascendc import *
from tests.harness import assert_same_bits, on_tensors, only_finding, run_in_ub

INF, NAN, TOP = math.inf, math.nan, float(np.finfo("f4").max)
NONE, RINT, FLOOR, CEIL, ROUND, TRUNC, ODD = RoundMode
HALVES = [1.4, 1.5, 1.6, 2.4, 2.5, 2.6, -1.5]


@pytest.mark.parametrize(
    ("src", "dst", "modes", "values", "printed"),
    [
        (half, int32_t, [RINT], HALVES, [1, 2, 2, 2, 2, 3, -2]),
        (half, int32_t, [FLOOR], HALVES, [1, 1, 1, 2, 2, 2, -2]),
        (half, int32_t, [CEIL], HALVES, [2, 2, 2, 3, 3, 3, -1]),
        (half, int32_t, [ROUND], HALVES, [1, 2, 2, 2, 3, 3, -2]),
        (half, int32_t, [TRUNC], HALVES, [1, 1, 1, 2, 2, 2, -1]),
        (float32, half, [NONE, RINT, FLOOR, TRUNC], [0.5 + 2**-12], [0.5]),
        (float32, half, [CEIL, ROUND, ODD], [0.5 + 2**-12], [0.5 + 2**-11]),
        (float32, bfloat16_t, [RINT, CEIL, ROUND], [0.50244140625], [0.50390625]),
        (float32, bfloat16_t, [FLOOR, TRUNC], [0.50244140625], [0.5]),
        (int32_t, float32, [NONE, RINT, CEIL, ROUND], [2**25 + 3], [2**25 + 4]),
        (int32_t, float32, [FLOOR, TRUNC], [2**25 + 3], [2**25]),
        (float32, float32, [RINT, FLOOR, TRUNC], [0.5, -0.0, INF], [0, 0, INF]),
        (float32, float32, [CEIL, ROUND], [0.5, -0.0, INF], [1, 0, INF]),
        (half, int8_t, [RINT, TRUNC], [127.5, -65504, NAN, INF, -INF], [127, -128, 0, 127, -128]),
        (float32, int32_t, [TRUNC], [TOP, -INF, NAN], [2**31 - 1, -(2**31), 0]),
        (int64_t, int32_t, [NONE], [2**31, 2**63 - 1, -(2**63)], [2**31 - 1, 2**31 - 1, -(2**31)]),
        (float32, half, [RINT], [TOP, -TOP, INF, NAN], [INF, -INF, INF, NAN]),
        (float32, bfloat16_t, [RINT], [TOP, -TOP, INF, NAN], [INF, -INF, INF, NAN]),
    ],
)
def test_the_manuals_casts(src, dst, modes, values, printed):
    count = len(values)
    for mode in modes:
        arrays = np.full(32, 9, dst), np.array(values, src)
        out, _ = on_tensors(lambda d, s, mode=mode: Cast(d, s, mode, count), *arrays)
        assert_same_bits(out, printed + [9] * (32 - count))


@pytest.mark.parametrize(("dtype", "top"), [(half, 65504), (bfloat16_t, 3.3895313892515355e38)])
def test_a_saturating_cast_stays_finite(dtype, top):
    def body(dst, src):
        SetSaturationFlag(SaturationMode.FLOAT, True)
        Cast(dst, src, RINT, 5)

    out, _ = on_tensors(body, np.ones(5, dtype), np.array([TOP, -TOP, INF, -INF, NAN], "f4"))
    assert_same_bits(out, [top, -top, top, -top, 0])


def test_int4_keeps_even_elements_in_the_low_nibble():
    def body(packed, src, back):
        Cast(packed.ReinterpretCast(int4b_t), src, CEIL, 300)
        Cast(back, packed.ReinterpretCast(int4b_t), NONE, 300)

    src = np.tile(np.array([1.5, -1, 100, -100, 0.25, -2.5], "f2"), 50)
    packed, _, back = on_tensors(body, np.zeros(160, "u1"), src, np.zeros_like(src))
    assert_same_bits(packed, [0xF2, 0x87, 0xE1] * 50 + [0] * 10)
    assert_same_bits(back, [2, -1, 7, -8, 1, -2] * 50)


def test_the_mask_counts_lanes_of_the_wider_type():
    index = np.arange(128)
    arrays = np.full(128, -1, "i4"), index.astype("f2")
    dst, _ = on_tensors(lambda d, s: Cast(d, s, CEIL, 32, 2, (1, 1, 8, 4)), *arrays)
    assert_same_bits(dst, np.where(index % 64 < 32, index, -1))


@pytest.mark.parametrize(
    ("src", "dst", "mode", "help"),
    [
        (float32, bfloat16_t, NONE, "use CAST_RINT or CAST_FLOOR or"),
        (half, float32, RINT, "use CAST_NONE"),
        (half, bfloat16_t, RINT, "cast through float32"),
        (int16_t, int32_t, NONE, "cast through float32"),
        (bfloat16_t, int8_t, RINT, "cast through float32, then half"),
        (uint32_t, float32, NONE, "ReinterpretCast"),
        (half, half, NONE, "DataCopy"),
    ],
)
def test_an_illegal_cast_names_the_way_forward(src, dst, mode, help):
    finding = only_finding(lambda d, s: Cast(d, s, mode, 8), np.zeros(8, dst), np.zeros(8, src))
    assert finding.code == "illegal-instruction"
    assert help in finding.help


@pytest.mark.parametrize("call", [lambda d, s: Cast(d, s, FLOOR, 5), lambda d, s: CastDeq(d, s, 5)])
@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        (1.0, [0, 65504, -65504, INF, -INF]),
        (2**-16, [0, 65504 / 65536, -65504 / 65536, 2**15, -(2**15)]),
    ],
)
def test_int32_to_half_is_scaled(call, scale, expected):
    def body(dst, src):
        SetDeqScale(scale)
        call(dst, src)

    src = np.array([0, 65504, -65504, 2**31 - 1, -(2**31)], "i4")
    assert_same_bits(on_tensors(body, np.ones(5, "f2"), src)[0], expected)


@pytest.mark.parametrize(
    ("call", "src", "dst"),
    [
        (lambda d, s, _: Cast(d, s, NONE, 8), "i4", "f2"),
        (lambda d, s, _: CastDequant(d, s, 8, halfBlock=False), "i2", "i1"),
        (lambda d, s, zeros: AddDeqRelu(d, s, zeros, 8), "i4", "f2"),
    ],
)
def test_an_unset_scale_is_one_with_a_warning(call, src, dst):
    run = run_in_ub(call, np.zeros(8, dst), np.arange(8, dtype=src), np.zeros(8, src))
    assert (run.codes, run.result.ok) == (["uninitialised"], True)
    assert_same_bits(run.arrays[0], np.arange(8))


@pytest.mark.parametrize("upper", [False, True])
def test_each_source_block_fills_half_a_block(upper):
    def body(dst, src):
        SetDeqScale(1.0, 0, False)
        CastDequant(dst, src, 160, isVecDeq=False, halfBlock=upper)

    dst, src = on_tensors(body, np.zeros((10, 2, 16), "u1"), np.arange(1, 161, dtype="i2"))
    assert_same_bits(dst[:, int(upper)].ravel(), src)
    assert not dst[:, int(not upper)].any()


def dequantised(x, scale, offset, signed):
    fraction, exponent = math.frexp(np.float32(scale))
    eleven_bits = Fraction(int(fraction * 2048), 2048) * Fraction(2) ** exponent
    nine_bits = min(max(round(float(np.float32(x * eleven_bits))), -256), 255)
    return min(max(nine_bits + offset, -128 * signed), 255 - 128 * signed) % 256


@pytest.mark.parametrize("triple", [(0.5, 3, True), (0.0123, -200, False), (-1.7, 255, True)])
def test_dequantising_every_int16(triple):
    def body(dst, src):
        SetDeqScale(*triple)
        CastDequant(dst, src, 16384, isVecDeq=False)

    for src in np.arange(-32768, 32768, dtype="i2").reshape(4, -1):
        dst, _ = on_tensors(body, np.zeros((1024, 2, 16), "u1"), src)
        assert dst[:, 1].ravel().tolist() == [dequantised(x, *triple) for x in src.tolist()]


@pytest.mark.parametrize("auto_sync", [False, True])
@pytest.mark.parametrize("form", [(200,), ([0xF0F0_0000_0000_0F01, 0x30], 2, UnaryRepeatParams())])
def test_lane_i_uses_entry_i_mod_16(form, auto_sync):
    info = VdeqInfo([0.3 * i - 2 for i in range(16)], range(-8, 8), [True, False] * 8)
    entries = list(zip(info.vdeqScale, info.vdeqOffset, info.vdeqSignMode, strict=True))

    def body(dst, src, table):
        SetDeqScale(table, info)
        if not auto_sync:
            SetFlag(HardEvent.S_V, EVENT_ID0)
            WaitFlag(HardEvent.S_V, EVENT_ID0)
        CastDequant(dst, src, *form)

    arrays = np.zeros((16, 2, 16), "u1"), np.arange(-128, 128, dtype="i2"), np.zeros(16, "u8")
    dst, src, _ = on_tensors(body, *arrays, auto_sync=auto_sync)
    mask = (1 << 200) - 1 if len(form) == 1 else (form[0][0] | form[0][1] << 64) * (1 + 2**128)
    expected = [
        dequantised(x, *entries[i % 16]) * (mask >> i & 1) for i, x in enumerate(src.tolist())
    ]
    assert dst[:, 1].ravel().tolist() == expected


def test_an_unwritten_table_taints_the_results():
    def body(dst, src):
        cce.set_deqscale(4096 // 32)
        CastDequant(dst, src, 16)

    run = run_in_ub(body, np.zeros(32, "i1"), np.ones(16, "i2"))
    assert (run.codes, run.result.ok) == (["uninitialised"], False)


def test_an_offset_has_nine_bits():
    assert run_in_ub(lambda _: SetDeqScale(1.0, 256, True), np.ones(8)).codes == ["field-overflow"]


@pytest.mark.parametrize("form", [(192,), (64, 3, (1, 1, 1, 4, 8, 8))])
def test_add_deq_relu(form):
    def body(dst, a, b):
        SetDeqScale(0.25)
        AddDeqRelu(dst, a, b, *form)

    a, b = np.random.default_rng(1).integers(-100_000, 100_000, (2, 192), "i4")
    dst, *_ = on_tensors(body, np.full(256, -1, "f2"), a, b, auto_sync=False)
    assert_same_bits(dst, [*np.maximum((a + b) / 4, 0), *[-1] * 64])


def test_a_table_of_scales_needs_a_flag_before_its_use():
    def body(dst, src, table):
        SetDeqScale(table, VdeqInfo([1.0] * 16, [0] * 16, [True] * 16))
        CastDeq(dst, src, 128)

    arrays = np.zeros(256, "i1"), np.ones(128, "i2"), np.zeros(16, "u8")
    assert run_in_ub(body, *arrays, auto_sync=False).codes == ["race"]


@pytest.mark.parametrize(("call", "sign"), [(AddReluCast, 1), (SubReluCast, -1)])
def test_a_relu_conversion_saturates_its_int16_sum(call, sign):
    a = np.resize(np.int16([32767, -32768, 100, 20000]), 128)
    b = np.resize(sign * np.int16([32767, -32767, -3, 20000]), 128)
    dst = on_tensors(lambda *t: call(*t, 128), np.zeros(128, int8_t), a, b)[0]
    assert dst[:4].tolist() == [127, 0, 97, 127]


@pytest.mark.parametrize("form", [(2560,), (64, 40, (1, 1, 1, 4, 8, 8))])
def test_add_deq_relu_works_in_pieces_and_ends_with_a_barrier(form):
    def body(dst, a, b):
        SetDeqScale(0.25)
        AddDeqRelu(dst, a, b, *form)
        Adds(dst, dst, 1, 2560)

    a, b = np.random.default_rng(1).integers(-500, 500, (2, 2560), "i4")
    dst, *_ = on_tensors(body, np.zeros(2560, "f2"), a, b, auto_sync=False)
    assert_same_bits(dst, np.maximum((a + b) / 4, 0) + 1)


def test_add_deq_relu_warns_of_a_buffer_in_the_reserved_end_of_ub():
    def body(*tensors):
        TPipe().InitBuffer(TBuf(), 192 * 1024)
        SetDeqScale(1.0)
        AddDeqRelu(*tensors, 64)

    finding = only_finding(body, np.zeros(64, "f2"), *np.ones((2, 64), "i4"))
    assert (finding.code, finding.severity) == ("illegal-overlap", "warning")
    assert "last 8 KiB" in finding.help
