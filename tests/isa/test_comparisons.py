import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascendsim import cce
from tests.harness import assert_same_bits, on_pointers, only_finding
from tests.vector_model import (
    ROOM,
    element,
    float_types,
    lanes_of,
    maskings,
    noise,
    repeat_counts,
    seeds,
    source_strides,
    target_strides,
)

relations = st.sampled_from(["lt", "gt", "eq", "le", "ge", "ne"])


def awkward(seed, dtype):
    values = [-np.inf, -1, -0.0, 0, 1, 2, np.inf, np.nan]
    return np.random.default_rng(seed).choice(values, ROOM).astype(dtype)


def holds(relation, a, b):
    return not np.isnan([a, b]).any() and getattr(operator, relation)(float(a), float(b))


def bits_of(array):
    return [int(byte) >> bit & 1 for byte in array for bit in range(8)]


@given(float_types, relations, maskings, repeat_counts, source_strides, source_strides, seeds)
def test_comparisons_to_memory_match_a_loop(dtype, relation, masking, repeats, of_a, of_b, seed):
    def body(tensors, scalars, a, b):
        masking.apply()
        strides = 5, of_a[0], of_b[0], 5, of_a[1], of_b[1]
        getattr(cce, f"vcmpv_{relation}")(tensors, a, b, repeats, *strides)
        getattr(cce, f"vcmpvs_{relation}")(scalars, a, 1, repeats, 5, of_a[0], 5, of_a[1])

    a, b, blank = awkward(seed, dtype), awkward(seed + 1, dtype), np.full(96, 0x55, np.uint8)
    tensors, scalars, _, _ = on_pointers(body, blank, blank, a, b)
    with_b, with_one = bits_of(blank), bits_of(blank)
    for number in range(repeats * lanes_of(dtype)):
        at = (dtype, *divmod(number, lanes_of(dtype)))
        with_b[number] = holds(relation, a[element(*at, *of_a)], b[element(*at, *of_b)])
        with_one[number] = holds(relation, a[element(*at, *of_a)], 1)
    assert (bits_of(tensors), bits_of(scalars)) == (with_b, with_one)


@given(float_types, relations, maskings, source_strides, seeds)
def test_cmpmask_keeps_the_bits_of_masked_off_lanes(dtype, relation, masking, of_a, seed):
    def body(register, a, b):
        cce.set_cmpmask(register + 16)
        masking.apply()
        getattr(cce, f"vcmp_{relation}")(a, b, masking.repeats, 1, of_a[0], 1, 8, of_a[1], 8)
        cce.get_cmpmask(register)

    a, b, before = awkward(seed, dtype), awkward(seed + 1, dtype), np.arange(32, dtype=np.uint8)
    expected = bits_of(before[16:])
    for at in masking.active(dtype):
        pair = a[element(dtype, *at, *of_a)], b[element(dtype, *at, 1, 8)]
        expected[at[1]] = holds(relation, *pair)
    assert bits_of(on_pointers(body, before, a, b)[0][:16]) == expected


@given(float_types, st.integers(0, 2), maskings, target_strides, source_strides, seeds)
def test_select_matches_a_loop(dtype, mode, masking, to, of, seed):
    def body(dst, selector, a, b):
        staging = cce.ubuf(65536, np.uint32 if mode == 2 else dtype)
        cce.vector_dup(staging, int(selector) if mode == 2 else 2.5, 1, 1, 0, 8, 0)
        cce.pipe_barrier(cce.PIPE_V)
        cce.set_cmpmask(staging if mode else selector)
        masking.apply()
        other = selector if mode == 1 else b
        cce.vsel(dst, a, other, masking.repeats, to[0], of[0], 1, to[1], of[1], 8, mode)

    selector = np.random.default_rng(seed).integers(0, 256, 64, np.uint8)
    a, b, expected, bits = (
        noise(1, dtype),
        noise(2, dtype),
        np.zeros(ROOM, dtype),
        bits_of(selector),
    )
    for repeat, lane in masking.active(dtype):
        other = 2.5 if mode == 1 else b[element(dtype, repeat, lane, 1, 8)]
        chosen = bits[lane if mode == 0 else repeat * lanes_of(dtype) + lane]
        value = a[element(dtype, repeat, lane, *of)] if chosen else other
        expected[element(dtype, repeat, lane, *to)] = value
    assert_same_bits(on_pointers(body, np.zeros(ROOM, dtype), selector, a, b)[0], expected)


def test_int32_equality_is_exact_beyond_float32():
    a, b = np.full(64, 2**24, np.int32), np.tile(np.int32([2**24, 2**24 + 1]), 32)

    def body(tensors, scalars, a, b):
        cce.vcmpv_eq(tensors, a, b, 1, 1, 1, 1, 8, 8, 8)
        cce.vcmpvs_eq(scalars, b, 2**24 + 1, 1, 1, 1, 8, 8)

    tensors, scalars, _, _ = on_pointers(body, np.zeros(8, "u1"), np.zeros(8, "u1"), a, b)
    assert (tensors.tolist(), scalars.tolist()) == ([0x55] * 8, [0xAA] * 8)


def select_through(address):
    def body(x):
        cce.vector_dup(x.cast(np.uint32), address, 1, 1, 0, 8, 0)
        cce.pipe_barrier(cce.PIPE_V)
        cce.set_cmpmask(x)
        cce.pipe_barrier(cce.PIPE_V)
        cce.vsel(x, x, x, 1, 1, 1, 1, 8, 8, 8, 2)

    return body


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (lambda x: cce.vcmpvs_lt(x.cast("u1"), x.cast("i4"), 0, 0), "illegal-instruction"),
        (lambda x: cce.vcmp_eq(x.cast("i4"), x.cast("i4"), 0), "illegal-instruction"),
        (lambda x: cce.vcmpv_eq(x, x, x, 0), "illegal-instruction"),
        (lambda x: cce.vsel(x, x, x, 0, 3), "illegal-instruction"),
        (lambda x: cce.set_cmpmask(x + 2), "misaligned"),
        (select_through(8), "misaligned"),
        (select_through(2**20), "out-of-bounds"),
    ],
)
def test_mistakes_are_faults(body, code):
    assert only_finding(body, np.zeros(64, np.float32), tensors=False).code == code
