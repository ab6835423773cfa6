"""Every vconv intrinsic against exact arithmetic: on all inputs, where those have 16 bits."""

from functools import cache

import ml_dtypes
import numpy as np
import pytest

import ascendsim
from ascendsim import cce
from tests import exact
from tests.harness import assert_same_bits, on_pointers, only_finding, run_in_ub

PAIRS = {
    "f32": {"f16": "-rfcazo", **dict.fromkeys(["bf16", "f32", "s16", "s32", "s64"], "rfcaz")},
    "f16": {"f32": "-", "s4": "-rfcaz", "s8": "-rfcaz", "u8": "-rfcaz"}
    | {"s16": "rfcaz", "s32": "rfcaz"},
    "bf16": {"f32": "-", "s32": "rfcaz"},
    "s4": {"f16": "-"},
    "s8": {"f16": "-"},
    "u8": {"f16": "-"},
    "s16": {"f16": "-rfcaz", "f32": "-"},
    "s32": {"f32": "-rfcaz", "s16": "-", "s64": "-"},
    "s64": {"f32": "rfcaz", "s32": "-"},
}
CONVERSIONS = [
    (src, dst, mode.strip("-")) for src in PAIRS for dst in PAIRS[src] for mode in PAIRS[src][dst]
]
FORMS = {"f16": exact.HALF, "bf16": exact.BFLOAT, "f32": exact.SINGLE}
DTYPES = {"f16": "f2", "bf16": ml_dtypes.bfloat16, "f32": "f4", "s4": "u1", "u8": "u1"}
DTYPES |= {"s8": "i1", "s16": "i2", "s32": "i4", "s64": "i8"}
SATURATE_FLOATS, WRAP_INTEGERS = 0, 1 << 48 | 1 << 59


def width(stem):
    return int(stem.lstrip("bfsu"))


def near_ties(rng, bits, count):
    """Random words that end, at some place, in 0...0, 10...0, or either of those ± 1."""
    words = rng.integers(0, 1 << bits, count, dtype=np.uint64)
    places = rng.integers(0, 24 if bits == 32 else 41, count, dtype=np.uint64)
    nudges = rng.integers(-1, 2, count).astype(np.uint64)
    return ((words >> places << places) + nudges).astype(f"u{bits // 8}")


@cache
def inputs(stem):
    bits, rng = width(stem), np.random.default_rng(7)
    if bits <= 16:
        size = max(bits, 8)
        return np.arange(1 << size, dtype=f"u{size // 8}").view(DTYPES[stem])
    words = near_ties(rng, bits, 8192)
    if stem != "f32":
        ends = np.iinfo(DTYPES[stem])
        values = words.view(DTYPES[stem]).copy()
        values[::2] >>= rng.integers(0, bits, 4096).astype(values.dtype)
        values[:4] = ends.min, ends.max, 0, -1
        return values
    # Most exponents go where half and the integer types have their limits.
    exponents = rng.integers(100, 193, 6000).astype(np.uint32)
    words[:6000] = words[:6000] & 0x807F_FFFF | exponents << 23
    edges = [0, 0.5, 2**-25, 2**-24, 65504, 65520, 65536, 32767.5, 32768.5, 2**31, 2**63, np.inf]
    edges = np.array(edges, "f4").view("u4")
    edges = np.concatenate([edges, edges + 1, edges[1:] - 1, [0x7F7F_8000, 0x7FFF_FFFF]])
    words[: 2 * edges.size] = np.concatenate([edges, edges | 1 << 31])
    return words.view("f4")


@cache
def numbers(stem):
    values = inputs(stem)
    if stem in FORMS:
        return FORMS[stem].decode(values.view(f"u{values.itemsize}").tolist())
    if stem == "s4":
        nibbles = [nibble for pair in values.tolist() for nibble in (pair % 16, pair // 16)]
        return exact.from_integers(nibble - 16 * (nibble > 7) for nibble in nibbles)
    return exact.from_integers(values.tolist())


@cache
def whole_numbers(stem, mode):
    return exact.to_whole(numbers(stem), mode)


@cache
def expected(src, dst, mode, wraps=False):
    if src == dst:
        wholes = exact.from_integers(w if abs(w) < 2**24 else 0 for w in whole_numbers(src, mode))
        small = np.array(exact.SINGLE.encode(wholes, "r"), "u4").view("f4")
        return np.where(np.abs(inputs(src)) < 2**23, small, inputs(src))
    if dst in FORMS:
        return np.array(FORMS[dst].encode(numbers(src), mode), f"u{width(dst) // 8}").view(
            DTYPES[dst]
        )
    span = 1 << width(dst)
    low = 0 if dst == "u8" else -span // 2
    high = low + span - 1
    values = whole_numbers(src, mode)
    if wraps:
        values = [(v - low) % span + low if type(v) is int else v for v in values]
    values = np.array([low if v < low else high if v > high else v for v in values])
    if dst == "s4":
        values = values[::2] % 16 + 16 * (values[1::2] % 16)
    return values.astype(DTYPES[dst])


def convert(src, dst, mode, ctrl=1 << 48):
    """The intrinsic's results on all of `inputs(src)`, a UB-sized piece at a time."""
    count = len(numbers(src))
    piece, widest = min(count, 8192), max(width(src), width(dst))
    out = np.zeros(count * width(dst) // 8, np.uint8)

    @ascendsim.kernel
    def kernel(x, y):
        cce.set_ctrl(ctrl)
        cce.set_mask_count()
        cce.set_vector_mask(0, piece)
        a, b = cce.ubuf(0, DTYPES[src]), cce.ubuf(65536, DTYPES[dst])
        strides = 8 * width(dst) // widest, 8 * width(src) // widest
        for at in range(0, count, piece):
            cce.copy_gm_to_ubuf(a, x + at * width(src) // 8, 0, 1, piece * width(src) // 256, 0, 0)
            cce.pipe_barrier(cce.PIPE_ALL)
            getattr(cce, f"vconv_{src}2{dst}{mode}")(b, a, 1, 1, 1, *strides)
            cce.pipe_barrier(cce.PIPE_ALL)
            cce.copy_ubuf_to_gm(y + at * width(dst) // 8, b, 0, 1, piece * width(dst) // 256, 0, 0)
        cce.set_mask_norm()

    assert not ascendsim.launch(kernel, inputs(src).view(np.uint8), out).findings
    return out.view(DTYPES[dst])


def test_the_plain_conversions_are_exactly_those_of_the_chip():
    offered = {name for name in cce.__all__ if name.startswith("vconv_") and "deq" not in name}
    assert offered == {f"vconv_{src}2{dst}{mode}" for src, dst, mode in CONVERSIONS}


@pytest.mark.parametrize(("src", "dst", "mode"), CONVERSIONS)
def test_conversion_matches_exact_arithmetic(src, dst, mode):
    assert_same_bits(convert(src, dst, mode), expected(src, dst, mode or "r"))


@pytest.mark.parametrize("mode", "rfcaz")
@pytest.mark.parametrize("dst", ["f16", "bf16"])
def test_saturation_mode_holds_results_finite(dst, mode):
    largest = float(ml_dtypes.finfo(DTYPES[dst]).max)
    ieee = expected("f32", dst, mode).astype("f4")
    finite = np.nan_to_num(ieee, nan=0, posinf=largest, neginf=-largest)
    assert_same_bits(convert("f32", dst, mode, SATURATE_FLOATS), finite)


@pytest.mark.parametrize("src", ["f16", "bf16"])
def test_widening_keeps_inf_and_nan_in_saturation_mode(src):
    assert_same_bits(convert(src, "f32", "", SATURATE_FLOATS), expected(src, "f32", "r"))


@pytest.mark.parametrize(
    ("src", "dst", "mode"),
    [
        ("f32", "s16", "r"),
        ("f32", "s32", "f"),
        ("f32", "s64", "z"),
        ("f16", "s4", "c"),
        ("f16", "u8", "a"),
        ("s32", "s16", ""),
        ("s64", "s32", ""),
    ],
)
def test_ctrl_bit_59_keeps_the_low_bits(src, dst, mode):
    wrapped = expected(src, dst, mode or "r", wraps=True)
    assert_same_bits(convert(src, dst, mode, WRAP_INTEGERS), wrapped)


def test_bfloat16_arithmetic_goes_through_float32():
    def body(x, wide, factor, y):
        cce.vconv_bf162f32(wide, x, 2, 1, 1, 8, 4)
        cce.pipe_barrier(cce.PIPE_V)
        cce.vmul(wide, factor, wide, 2, 1, 1, 1, 8, 8, 8)
        cce.pipe_barrier(cce.PIPE_V)
        cce.vconv_f322bf16r(y, wide, 2, 1, 1, 4, 8)

    x = np.arange(128, 256).astype(ml_dtypes.bfloat16)
    *_, y = on_pointers(body, x, np.zeros(128, "f4"), np.full(128, 1.5, "f4"), np.zeros_like(x))
    assert_same_bits(y[:8], [192, 194, 195, 196, 198, 200, 201, 202])
    assert_same_bits(y[-8:], [372, 374, 376, 376, 378, 380, 380, 382])


def test_a_mask_that_splits_an_int4_byte_is_illegal():
    def body(dst, src):
        cce.set_vector_mask(0, 0b0110)
        cce.vconv_f162s4(dst, src, 1, 1, 1, 2, 8)

    finding = only_finding(body, np.zeros(64, "u1"), np.zeros(128, "f2"), tensors=False)
    assert finding.code == "illegal-instruction"
    assert "even count" in finding.help


def test_int4_lanes_follow_a_sparse_mask():
    def body(packed, src, back):
        cce.set_vector_mask(0b11, 0b1100)
        cce.vconv_f162s4(packed, src, 1, 1, 1, 2, 8)
        cce.pipe_barrier(cce.PIPE_V)
        cce.vconv_s42f16(back, packed, 1, 1, 1, 8, 2)

    src = (np.arange(128) % 7).astype("f2")
    packed, _, back = on_pointers(body, np.zeros(64, "u1"), src, np.zeros(128, "f2"))
    assert {i: packed[i] for i in np.flatnonzero(packed)} == {1: 0x32, 32: 0x21}
    assert {i: back[i] for i in np.flatnonzero(back)} == {2: 2, 3: 3, 64: 1, 65: 2}


def test_the_pointer_types_must_be_those_in_the_name():
    def body(dst, src):
        cce.vconv_f162f32(dst, src, 1, 1, 1, 8, 4)

    finding = only_finding(body, np.zeros(64, "f4"), np.zeros(64, "i2"), tensors=False)
    assert (finding.code, finding.help) == ("illegal-instruction", "use half")


def test_narrowing_in_place_is_legal():
    def body(x):
        cce.vconv_f322f16(x.cast("f2"), x, 4, 1, 1, 4, 8)

    (x,) = on_pointers(body, np.arange(256, dtype="f4"))
    assert_same_bits(x.view("f2")[:256], np.arange(256))


def test_widening_in_place_is_an_illegal_overlap():
    def body(x):
        cce.vconv_f162f32(x.cast("f4"), x, 2, 1, 1, 8, 4)

    assert run_in_ub(body, np.ones(256, "f2"), tensors=False).codes == ["illegal-overlap"]
