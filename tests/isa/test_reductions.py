from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascendsim import cce
from tests.harness import assert_same_bits, on_pointers, only_finding, run_in_ub
from tests.vector_model import (
    ROOM,
    UNWRITTEN_UB,
    Masking,
    element,
    float_types,
    lanes_of,
    maskings,
    noise,
    seeds,
    source_strides,
)

result_strides = st.integers(0, 3)


def tree(values):
    if len(values) == 1:
        return values[0]
    return tree(values[: len(values) // 2]) + tree(values[len(values) // 2 :])


def grouped(src, masking, strides, size):
    """{(repeat, group): {lane within the group: value}} for the active lanes."""
    groups = defaultdict(dict)
    for repeat, lane in masking.active(src.dtype):
        groups[repeat, lane // size][lane % size] = src[element(src.dtype, repeat, lane, *strides)]
    return groups


def tree_sum(lanes, size, dtype):
    return tree([lanes.get(lane, dtype(0)) for lane in range(size)])


@pytest.mark.parametrize("name", ["vcadd", "vcpadd", "vcgadd", "vcgmax", "vcgmin"])
@given(float_types, maskings, result_strides, source_strides, seeds)
def test_group_reductions_match_a_loop(name, dtype, masking, stride, strides, seed):
    def body(dst, src):
        masking.apply()
        getattr(cce, name)(dst, src, masking.repeats, stride, *strides)

    width, src, expected = lanes_of(dtype), noise(seed, dtype), np.full(ROOM, 9, dtype)
    size = {"vcadd": width, "vcpadd": 2}.get(name, width // 8)
    for (repeat, group), lanes in grouped(src, masking, strides, size).items():
        pick = {"vcgmax": max, "vcgmin": min}.get(name)
        value = pick(lanes.values()) if pick else tree_sum(lanes, size, dtype)
        expected[repeat * stride * width // size + group] = value
    assert_same_bits(on_pointers(body, np.full(ROOM, 9, dtype), src)[0], expected)


@given(float_types, maskings, source_strides, seeds)
def test_the_accumulator_adds_repeats_in_order(dtype, masking, strides, seed):
    def body(dst, src):
        masking.apply()
        cce.vcadd(dst, src, masking.repeats, 1, *strides, 1)
        return cce.get_acc_val()

    src, total = noise(seed, dtype), dtype(0)
    for lanes in grouped(src, masking, strides, lanes_of(dtype)).values():
        total += tree_sum(lanes, lanes_of(dtype), dtype)
    run = run_in_ub(body, np.full(16, 9, dtype), src, tensors=False)
    assert (run.returned, run.codes) == (int.from_bytes(total.tobytes(), "little"), [])
    assert (run.arrays[0] == 9).all()


@pytest.mark.parametrize(("name", "pick"), [("vcmax", max), ("vcmin", min)])
@given(float_types, st.integers(0, 3), maskings, result_strides, source_strides, seeds)
def test_repeat_extremes_match_a_loop(name, pick, dtype, order, masking, stride, strides, seed):
    def body(dst, src):
        masking.apply()
        getattr(cce, name)(dst, src, masking.repeats, stride, *strides, order)

    src, expected = np.floor(noise(seed, dtype) / 50), bytearray(128)
    for (repeat, _), lanes in grouped(src, masking, strides, lanes_of(dtype)).items():
        lane = pick(lanes, key=lanes.get)
        value, index = lanes[lane].tobytes(), lane.to_bytes(src.itemsize, "little")
        output = [value + index, index + value, value, lane.to_bytes(4, "little")][order]
        start = repeat * stride * len(output)
        expected[start : start + len(output)] = output
    assert on_pointers(body, np.zeros(128 // src.itemsize, dtype), src)[0].tobytes() == expected


def test_the_extreme_register_covers_all_repeats_even_in_place():
    def body(x):
        cce.vcmin(x, x, 3 << 56 | 8 << 32 | 1 << 16 | 1, 2)
        return cce.get_max_min_cnt()

    x = np.ones(192, np.float32)
    x[[1, 150]] = 0.5, -2
    run = run_in_ub(body, x, tensors=False)
    assert (run.returned, run.codes) == (150 << 32 | 0xC000_0000, [])
    assert run.arrays[0][:4].tolist() == [0.5, 1, -2, 1]


@pytest.mark.parametrize(
    ("saturating", "expected"), [(False, [np.nan, np.inf, np.inf]), (True, [0, 65504, 35520])]
)
def test_special_values_in_both_float_modes(saturating, expected):
    def body(dst, src, big):
        cce.set_ctrl(0 if saturating else 1 << 48)
        cce.vcmax(dst, src, 2, 1, 1, 8, 2)
        cce.set_vector_mask(0, 1)
        cce.vcadd(dst, big, 3, 1, 1, 1, 1)
        dst.cast(np.uint16)[2] = cce.get_acc_val()

    src = np.ones(256, np.float16)
    src[[5, 6, 200]] = np.inf, np.nan, np.inf
    # Saturating, 60000 + 60000 is 65504, and taking 29984 from that leaves 35520.
    big = np.repeat(np.float16([60000, 60000, -29984]), 16)
    assert_same_bits(on_pointers(body, np.zeros(3, np.float16), src, big)[0], expected)


@pytest.mark.parametrize(
    ("name", "lanes", "results", "codes"),
    [
        ("vcgadd", 64, 2, []),
        ("vcgmax", 64, 3, ["uninitialised"]),
        ("vcgmax", 20, 3, []),
        ("vcpadd", 64, 10, []),
        ("vcpadd", 64, 11, ["uninitialised"]),
        ("vcadd", 20, 1, []),
        ("vcadd", 21, 1, ["uninitialised"]),
        ("vcmax", 20, 2, []),
        ("vcmin", 21, 1, ["uninitialised"]),
    ],
)
def test_padding_taints_only_the_results_it_reaches(name, lanes, results, codes):
    def body(out):
        src, reduced = cce.ubuf(UNWRITTEN_UB, np.float32), cce.ubuf(UNWRITTEN_UB + 512, np.float32)
        Masking(True, 20, 1).apply()
        cce.vector_dup(src, 1, 1, 1, 0, 8, 0)
        cce.pipe_barrier(cce.PIPE_V)
        cce.set_vector_mask(0, lanes)
        getattr(cce, name)(reduced, src, 1, 1, 1, 8)
        cce.pipe_barrier(cce.PIPE_V)
        cce.set_vector_mask(0, results)
        cce.vcopy(out, reduced, 1, 1, 1, 8, 8)

    assert run_in_ub(body, np.zeros(64, np.float32), tensors=False).codes == codes


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (lambda x: cce.vcadd(x.cast("i4"), x.cast("i4"), 1, 1, 1, 8), "illegal-instruction"),
        (lambda x: cce.vcadd(x.cast("f2"), x, 1, 1, 1, 8), "illegal-instruction"),
        (lambda x: cce.vcmax(x, x, 1, 1, 1, 8, 4), "illegal-instruction"),
        (lambda x: cce.vcmax(x + 1, x, 1, 1, 1, 8, 0), "misaligned"),
        (lambda x: cce.vcgadd(x + 4, x, 1, 1, 1, 8), "misaligned"),
        (lambda x: cce.vcadd(x, x, 1, 2**16, 1, 8), "field-overflow"),
        (lambda x: cce.vcadd(x + 64, x, 2, 1, 1, 8), "illegal-overlap"),
        (lambda x: cce.vcpadd(x, x, 255, 65535, 65535, 65535), "out-of-bounds"),
    ],
)
def test_mistakes_are_reported(body, code):
    assert only_finding(body, np.zeros(128, np.float32), tensors=False).code == code
