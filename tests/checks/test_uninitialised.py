import numpy as np
import pytest

import ascendsim
from ascendsim.cce import *
from tests.sync_harness import *


def empty(count=64, dtype=np.float32, **options):
    return ascendsim.empty(count, dtype, **options)


def copy(x, y, start=0, blocks=8):
    load(0, x + start, blocks)
    sync(PIPE_MTE2, PIPE_MTE3)
    store(y + start, 0, blocks)


def is_written(array, start=0, blocks=8):
    return not run(copy, array, np.zeros_like(array), start, blocks).findings


@pytest.mark.parametrize("data", [True, False])
@pytest.mark.parametrize(
    ("blocks", "expected"), [(7, ["unwritten-output?"]), (8, ["uninitialised"])]
)
def test_dirty_padding_is_silent_until_it_is_stored(blocks, expected, data):
    def body(x, y):
        load(0, x, 7)
        pipe_barrier(PIPE_ALL)
        absolute(256, 0)
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_ubuf(ubuf(512, float32), ubuf(256, float32), 0, 1, 8, 0, 0)
        pipe_barrier(PIPE_ALL)
        store(y, 512, blocks)

    result = run(body, np.ones(64, np.float32), empty(), data=data)
    assert codes(result) == expected
    if blocks == 8:
        assert [location.function for location in only(result).locations] == ["absolute", "store"]


@pytest.mark.parametrize(
    ("dtype", "subtrahend", "expected"),
    [(int32_t, 0, []), (int32_t, 256, ["uninitialised"]), (float32, 0, ["uninitialised"])],
)
def test_only_an_integer_less_itself_is_known(dtype, subtrahend, expected):
    def body(y):
        vsub(ubuf(0, dtype), ubuf(0, dtype), ubuf(subtrahend, dtype), 1, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_ALL)
        store(y, 0, 8)

    assert codes(run(body, empty())) == expected


@pytest.mark.parametrize(("mask", "expected"), [(0, []), (1, ["uninitialised"])])
def test_and_with_a_written_zero_is_known(mask, expected):
    def body(y):
        vector_dup(ubuf(256, uint16_t), mask, 1, 1, 1, 8, 8)
        pipe_barrier(PIPE_ALL)
        vand(ubuf(0, uint16_t), ubuf(0, uint16_t), ubuf(256, uint16_t), 1, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_ALL)
        store(y, 0, 8)

    assert codes(run(body, empty())) == expected


@pytest.mark.parametrize(
    ("dtype", "index", "expected"),
    [(uint32_t, 0, []), (uint64_t, 0, ["uninitialised?"]), (uint64_t, 1, ["uninitialised"])],
)
def test_a_scalar_that_is_partly_written_is_a_warning(dtype, index, expected):
    def body():
        ubuf(0, uint32_t)[0] = 1
        ubuf(0, dtype)[index]

    assert codes(run(body)) == expected


@pytest.mark.parametrize("written", [True, False])
def test_a_scalar_from_past_the_end_of_a_written_array_is_a_warning(written):
    def body(x):
        load(0, x, 1)
        sync(PIPE_MTE2, PIPE_S)
        ubuf(0, float32)[7]

    result = run(body, np.ones(7, np.float32) if written else empty(7))
    assert codes(result) == ["out-of-bounds?", "uninitialised" + "?" * written]


def test_it_follows_a_transpose_to_the_element():
    def body(x, index):
        load(0, x, 15)  # all but the last row
        pipe_barrier(PIPE_ALL)
        vtranspose(ubuf(512, uint16_t), ubuf(0, uint16_t))
        pipe_barrier(PIPE_ALL)
        ubuf(512, uint16_t)[index]

    x = np.ones(256, np.uint16)
    assert_clean(run(body, x, 254))
    assert "reaches a scalar" in only(run(body, x, 15)).message


@pytest.mark.parametrize(("rows", "expected"), [(15, []), (16, ["uninitialised"])])
def test_it_follows_a_mad_to_the_row(rows, expected):
    def body(x, y):
        copy_gm_to_cbuf(cbuf(0, half), x, 0, 1, 15, 0, 0, 0)
        load_gm_to_cb(cb(0, half), x, 0, 1, 1, 0, 0)
        pipe_barrier(PIPE_ALL)
        load_cbuf_to_ca(ca(0, half), cbuf(0, half), 0, 1, 1, 0, 0, False, 0)
        pipe_barrier(PIPE_ALL)
        mad(cc(0, float32), ca(0, half), cb(0, half), 16, 16, 16, 0, False, False, True)
        pipe_barrier(PIPE_ALL)
        copy_matrix_cc_to_gm(y, cc(0, float32), 0, 16, rows, 32, 16, 0, 0, False, False, False)

    y = np.zeros(256, np.float32)
    assert codes(run(body, np.ones(256, np.float16), y, type="AIC_ONLY")) == expected


def test_a_buffer_that_was_clean_for_many_turns_can_get_dirty():
    def body(x, y):
        for turn in range(4):
            copy(x, y, 64 * turn)
            pipe_barrier(PIPE_ALL)

    x = empty(256)
    x[:192] = 1
    assert only(run(body, x, empty(256))).count == 1


def test_an_atomic_add_reads_its_destination():
    def body(y):
        set_atomic_f32()
        set_atomic_add()
        publish(y)
        set_atomic_none()

    assert "fill `y` first" in only(run(body, empty())).help
    assert_clean(run(body, np.zeros(64, np.float32)))
    unwritten_source = run(lambda y: (set_atomic_f32(), set_atomic_add(), store(y, 0)), np.ones(64))
    assert "write those bytes first" in unwritten_source.errors[0].help


def test_scratch_takes_dirty_bytes_and_keeps_them_dirty_for_the_next_launch():
    def half_dirty(workspace):
        set_vector_mask(0, 2**32 - 1)
        fill(0)
        set_vector_mask(-1, -1)
        pipe_barrier(PIPE_V)
        vnot(ubuf(0, int16_t), ubuf(0, int16_t), 1, 1, 1, 8, 8)  # no longer like the poison
        sync(PIPE_V, PIPE_MTE3)
        store(workspace, 0)

    workspace = empty(scratch=True)
    assert_clean(run(half_dirty, workspace))
    assert is_written(workspace, blocks=4)
    assert not is_written(workspace, blocks=5)
    workspace[32:] = 0
    assert is_written(workspace)


@pytest.mark.parametrize("options", [{}, {"check": "off"}])
def test_what_one_launch_writes_the_next_may_read(options):
    y = empty(128)
    run(publish, y[64:], **options)
    assert is_written(y, 64)
    assert not is_written(y)


def test_a_launch_without_data_writes_nothing():
    y = empty()
    run(publish, y, data=False)
    assert not is_written(y)


@pytest.mark.parametrize("check", ["report", "off"])
def test_launches_without_data_see_each_others_stores(check):
    def read_first(y):
        with pytest.raises(ValueError, match="unknown with data=False"):
            bool(y[0])

    y = empty()
    assert not run(read_first, y, data=False).ok
    run(publish, y, data=False, check=check)
    assert run(read_first, y, data=False).ok
    assert not is_written(y)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float16, np.float32, np.int64])
def test_host_writes_count_through_any_view(dtype):
    y = empty(512 // np.dtype(dtype).itemsize, dtype)
    assert type(y) is np.ndarray
    y.view(np.uint8).reshape(2, 256)[0] = 0
    assert is_written(y)
    assert is_written(y.view(np.float32)[:64])
    assert not is_written(y, blocks=9)


def test_real_data_that_equals_the_poison_raises_no_alarm():
    lookalike, y = empty().copy(), empty()
    assert_clean(run(copy, lookalike, y))
    assert is_written(y)
    every_byte = empty(256, np.uint8)
    every_byte[:] = np.arange(256) + 1  # 0xF5 falls where the poison has it
    assert is_written(every_byte)


def test_a_byte_that_a_launch_wrote_does_not_vouch_for_its_neighbour():
    def write(y):
        y[0] = 1

    y = empty(8, np.int8)
    run(write, y)
    assert_clean(run(lambda y: y[0], y))
    assert codes(run(lambda y: y[1], y)) == ["uninitialised"]


def test_a_race_is_not_reported_again_as_its_symptom():
    def body(x, y):
        load(0, x)
        absolute(256, 0)
        sync(PIPE_V, PIPE_MTE3)
        store(y, 256)

    assert codes(run(body, np.ones(64, np.float32), empty())) == ["race"]
