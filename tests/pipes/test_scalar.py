"""Scalar loads and stores, the data cache, and what `data=False` leaves of them."""

import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import *
from ascendsim.cce import *
from tests.sync_harness import *

TWO_CORES = {"type": "MIX_AIV_1_0", "block_dim": 2}
SCHEDULES = pytest.mark.parametrize("jitter_seed", [None, 1, 2, 3])


def zeros(count=64):
    return np.zeros(count, np.float32)


def clean(pointer):
    dcci(pointer, SINGLE_CACHE_LINE)


@pytest.mark.parametrize(
    ("dtype", "stored", "loaded"),
    [
        (int8_t, 200, -56),
        (uint8_t, -1, 255),
        (int32_t, -2.9, -2),
        (uint64_t, -1, 2**64 - 1),
        (half, 2049, 2048.0),
        (bfloat16_t, 1.00390625, 1.0),
        (float32, np.int16(3), 3.0),
    ],
)
def test_stores_convert_as_in_c_and_loads_give_python_numbers(dtype, stored, loaded):
    def body(x):
        for pointer in (ubuf(0, dtype), x):
            pointer[1] = stored
            assert (pointer[1], type(pointer[1])) == (loaded, type(loaded))

    assert_clean(run(body, np.zeros(4, dtype)))


@pytest.mark.parametrize(
    ("access", "code"),
    [
        (lambda x: x[64], "out-of-bounds"),
        (lambda x: x[-1], "out-of-bounds"),
        (lambda x: ubuf(196608, half)[0], "out-of-bounds"),
        (lambda x: gm(8, half)[0], "out-of-bounds"),
        (lambda x: ubuf(2, float32)[0], "misaligned"),
        (lambda x: (x.cast(uint8_t) + 1).cast(float32)[0], "misaligned"),
        (lambda x: cbuf(0, half)[0], "illegal-instruction"),
    ],
)
def test_faults(access, code):
    assert codes(run(access, zeros())) == [code]


def test_a_load_before_a_write_is_only_doubtful_and_an_operand_is_no_conflict():
    def body(dst):
        ubuf(0, float32)[0] = 2
        sync(PIPE_S, PIPE_V)
        fill(dst, ubuf(0, float32)[0])

    assert codes(run(body, 0)) == ["race?"]
    assert_clean(run(body, 256))


@pytest.mark.parametrize(("kind", "expected"), [(DSB_UB, []), (DSB_ALL, []), (DSB_DDR, ["race"])])
def test_dsb_settles_stores_to_its_memory(kind, expected):
    def body(y):
        for i in range(8):
            ubuf(0, float32)[i] = i
        dsb(kind)
        store(y, 0, 1)

    assert codes(run(body, zeros())) == expected


def test_the_cache_is_written_back_silently_at_the_end():
    def body(y):
        y[3] = 7
        y[20] = y[3] + 1

    y = zeros()
    assert_clean(run(body, y))
    assert (y[3], y[20], y.sum()) == (7, 8, 15)


@pytest.mark.parametrize("cleans", [False, True])
def test_a_cached_line_misses_a_later_copy(cleans):
    seen = []

    def body(x):
        x[1]
        pipe_barrier(PIPE_ALL)
        publish(x, 5)
        pipe_barrier(PIPE_ALL)
        if cleans:
            clean(x + 15)
        seen.append(x[0])

    result = run(body, zeros())
    assert (codes(result), seen) == (([], [5]) if cleans else (["stale-cache"], [0]))
    assert cleans or sources(only(result))[0] == "seen.append(x[0])"


@pytest.mark.parametrize(
    ("cleaning", "expected"),
    [
        (lambda x: None, ["stale-cache"]),
        (lambda x: clean(x + 8), ["stale-cache"]),  # 64 bytes from offset 32 are two lines
        (lambda x: dcci(x, ENTIRE_DATA_CACHE, CACHELINE_UB), ["stale-cache"]),
        (lambda x: (clean(x + 8), clean(x + 16)), []),
        (lambda x: dcci(x + 60, ENTIRE_DATA_CACHE), []),
    ],
)
def test_a_copy_misses_stores_that_are_still_cached(cleaning, expected):
    def body(x, y):
        for i in range(8, 24):
            x[i] = 1
        cleaning(x)
        load(0, x)
        sync(PIPE_MTE2, PIPE_MTE3)
        store(y, 0)

    y = zeros()
    assert codes(run(body, zeros(), y)) == expected
    assert (y.sum() == 16) == (not expected)


@SCHEDULES
@pytest.mark.parametrize(
    ("writer_cleans", "reader_holds", "reader_cleans", "expected"),
    [
        (True, False, False, []),
        (True, True, True, []),
        (False, False, False, ["stale-cache"]),
        (False, True, True, ["stale-cache"]),
        (True, True, False, ["stale-cache"]),
    ],
)
def test_between_cores_on_any_schedule(
    writer_cleans, reader_holds, reader_cleans, expected, jitter_seed
):
    def body(x):
        if get_block_idx() == 0:
            x[0] = 1
            if writer_cleans:
                clean(x)
        elif reader_holds:
            for _ in range(300):  # by luck, the line is fetched after the store
                pipe_barrier(PIPE_ALL)
            x[1]
        SyncAll()
        if get_block_idx() == 1:
            if reader_cleans:
                clean(x)
            x[0]

    assert codes(run(body, zeros(), jitter_seed=jitter_seed, **TWO_CORES)) == expected


def test_a_load_of_what_this_core_stored_since_is_not_stale():
    def body(x):
        x[8]
        pipe_barrier(PIPE_ALL)
        ubuf(0, float32)[0] = 1
        sync(PIPE_S, PIPE_MTE3)
        copy_ubuf_to_gm_align_b32(x, ubuf(0, float32), 0, 1, 4, 0, 0, 0, 0)
        pipe_barrier(PIPE_ALL)
        x[0] = 2
        assert x[0] == 2

    assert_clean(run(body, zeros()))


@pytest.mark.parametrize("offset", [0, 8])
def test_a_dirty_line_undoes_a_copy(offset):
    def body(x):
        x[0] = 1
        fill(0, 5)
        pipe_barrier(PIPE_ALL)
        store(x + offset, 0, 1)

    x = zeros()
    assert codes(run(body, x)) == ["false-sharing"]
    assert 5 not in x


@SCHEDULES
@pytest.mark.parametrize("cleans", [False, True])
def test_cores_may_share_a_line_in_turns(cleans, jitter_seed):
    def body(x):
        for turn in range(2):
            if get_block_idx() == turn:
                x[turn] = 1
                if cleans:
                    clean(x)
            SyncAll()

    result = run(body, zeros(), jitter_seed=jitter_seed, **TWO_CORES)
    assert codes(result) == ([] if cleans else ["false-sharing"])


def test_accesses_that_bypass_the_cache_need_no_cleaning():
    def body(x):
        WriteGmByPassDCache(x + get_block_idx(), 3)
        SyncAll()
        assert ReadGmByPassDCache(x + 1 - get_block_idx()) == 3

    assert_clean(run(body, zeros(), **TWO_CORES))


def test_a_preloaded_line_is_a_hit_and_can_go_stale():
    def body(x, overwrite):
        dc_preload(x, 64)
        if overwrite:
            publish(x)
            pipe_barrier(PIPE_ALL)
        x[16], x[32]

    hit, miss = records(run(body, zeros(), False), "scalar_load")
    assert hit.end - hit.start < miss.end - miss.start
    assert codes(run(body, zeros(), True)) == ["stale-cache"]


def test_without_data_host_values_are_read_and_others_flow_unknown():
    def body(tiling, y):
        for _ in range(tiling[0]):
            fill(0)
            pipe_barrier(PIPE_ALL)
        value = -abs(ubuf(0, float32)[0] * 2 + 1) / 3
        fill(256, np.sqrt(value))
        y[0] = value

    y, tiling = zeros(), np.int32([3])
    result = run(body, tiling, y, data=False)
    assert_clean(result)
    assert len(records(result, "vector_dup")) == 4
    assert not y.any()


@pytest.mark.parametrize(
    "use",
    [
        lambda n: n > 0 and None,
        lambda n: range(n),
        lambda n: ubuf(0, half) + n,
        lambda n: fill(0, repeats=n + 1),
    ],
)
def test_an_unknown_value_cannot_decide_anything(use):
    def body():
        ubuf(0, int32_t)[0] = 1
        use(ubuf(0, int32_t)[0])

    with pytest.raises(
        ValueError, match=r"loaded at test_scalar.py:\d+ is unknown with data=False"
    ):
        run(body, data=False)


def test_without_data_gm_that_the_kernel_wrote_is_unknown():
    def body(x):
        x[0] = 1
        bool(x[0])

    with pytest.raises(ValueError, match="data=False"):
        run(body, ascendsim.empty(4, np.int32), data=False)


def test_the_system_counter_runs_at_50_mhz():
    ticks = []

    def body():
        for _ in range(20):
            fill(0, repeats=255)
            pipe_barrier(PIPE_ALL)
        ticks.append(GetSystemCycle())

    result = run(body)
    assert ticks[0] == pytest.approx(result.cycles * 50 / result.chip.clock_mhz, abs=1)


def test_pointers_subtract_to_a_count_of_elements():
    def body(x):
        assert ((x + 5) - x, x - (x + 5)) == (5, -5)
        assert ubuf(64, int4b_t) - ubuf(32, int4b_t) == 64
        for other in (ubuf(0, float32), x.cast(half)):
            with pytest.raises(TypeError, match="differ in memory or type"):
                x - other

    assert_clean(run(body, zeros()))


def test_a_placeholder_survives_divmod():
    def body():
        cells = ubuf(0, int32_t)
        cells[0] = 7
        cells[1], cells[2] = divmod(cells[0], 2)
        cells[3], cells[4] = divmod(9, cells[0])

    assert_clean(run(body, data=False))


def test_without_data_host_values_between_two_stores_can_still_be_read():
    def body(counts):
        counts[0], counts[40] = 5, 5
        assert counts[20] == 20
        with pytest.raises(ValueError, match="unknown with data=False"):
            bool(counts[40])

    assert_clean(run(body, np.arange(64, dtype=np.int32), data=False))


def test_the_core_kind_is_also_a_number():
    def body():
        assert (int(ASCEND_IS_AIC), int(ASCEND_IS_AIV)) == (0, 1)
        assert (ASCEND_IS_AIC, ASCEND_IS_AIV) == (False, True)

    assert_clean(run(body))


@pytest.mark.filterwarnings("error")
def test_an_overflow_that_completes_as_the_scalar_unit_looks_is_no_warning_of_numpys():
    def body(y):
        data = ubuf(0, float32)
        fill(0, 1e38)
        pipe_barrier(PIPE_V)
        vmul(data, data, data, 1, 1, 1, 1, 8, 8, 8)
        sync(PIPE_V, PIPE_S)
        y[0] = data[0]

    y = np.zeros(16, np.float32)
    run(body, y)
    assert y[0] == np.inf
