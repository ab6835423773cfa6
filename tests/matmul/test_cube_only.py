"""MatmulImpl and `matmul_tiling`."""

from collections import Counter

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ascendsim
from ascendsim import ascendc as ac
from ascendsim.ascendc import CubeFormat, MatmulImpl, TPosition, matmul_tiling
from ascendsim.host.watching import watching
from tests.cube_harness import (
    as_zn,
    exact_product,
    from_zn,
    global_tensor,
    hashed,
    packed,
    quant_word,
    small_integers,
)
from tests.matmul.harness import FLOATS, all_tiles, count, in_gm, launch, problem, tiling_for


@st.composite
def tilings(draw):
    m, n, k = (draw(st.integers(1, 110)) for _ in range(3))
    base = [draw(st.sampled_from([16, 32, 48, 64])) for _ in range(3)]
    limits = {"depthA1": (1, 9), "depthB1": (1, 9), "stepM": (1, 3), "stepN": (1, 3)}
    limits |= {"stepKa": (1, 4), "stepKb": (1, 4)}
    limits |= {"iterateOrder": (0, 1), "isBias": (0, 1), "dbL0A": (1, 2), "dbL0C": (1, 2)}
    return tiling_for(
        m, n, k, base, **{name: draw(st.integers(*to)) for name, to in limits.items()}
    )


@settings(max_examples=160)
@given(
    tilings(),
    st.sampled_from([*FLOATS, ac.int8_t]),
    st.tuples(st.booleans(), st.booleans()),
    st.builds(ac.MatmulConfig, enUnitFlag=st.booleans(), doMultiDataLoad=st.booleans()),
    st.none() | st.integers(0, 99),
)
def test_any_tiling_gives_the_product_on_any_schedule(tiling, dtype, transposed, config, seed):
    sums = np.int32 if dtype is ac.int8_t else np.float32
    a, b, _ = problem(tiling.M, tiling.N, tiling.Ka, dtype)
    c, bias = ascendsim.empty((tiling.M, tiling.N), sums), small_integers(tiling.N, sums)
    stored = [x.T.copy() if flip else x for x, flip in zip((a, b), transposed, strict=True)]
    launch(
        lambda *operands: all_tiles(*operands, transposed=transposed),
        tiling,
        *stored,
        c,
        *[bias] * tiling.isBias,
        types=[in_gm(dtype, transposed[0]), in_gm(dtype, transposed[1]), in_gm(sums)],
        config=config,
        jitter_seed=seed,
    )
    assert (c == exact_product(a, b) + tiling.isBias * bias).all()


def test_only_a_16_bit_operand_may_be_transposed_without_its_type_saying_so():
    def multiply(dtype):
        a, b, c = problem(20, 40, 50, dtype)
        types, tiling = [in_gm(dtype), in_gm(dtype), in_gm(np.float32)], tiling_for(20, 40, 50)
        stored = (a, b.T.copy(), c)
        launch(lambda *xs: all_tiles(*xs, transposed=(False, True)), tiling, *stored, types=types)
        assert (c == exact_product(a, b)).all()

    multiply(ac.half)
    with pytest.raises(ValueError, match="isTrans=True"):
        multiply(ac.float32)


@pytest.mark.parametrize("transposed", [False, True])
def test_int4(transposed):
    a, b, c = problem(20, 86, 150, np.int8, np.int32)
    types = [in_gm(ac.int4b_t), in_gm(ac.int4b_t, transposed), in_gm(np.int32)]
    arrays = (packed(a), packed(b.T if transposed else b).copy(), c)
    tiling = tiling_for(20, 86, 150, (16, 64, 128))
    launch(lambda *xs: all_tiles(*xs, transposed=(False, transposed)), tiling, *arrays, types=types)
    assert (c == exact_product(a, b)).all()


@pytest.mark.parametrize("dtype", [ac.half, ac.float32, ac.int8_t])
def test_nz_inputs_and_output(dtype):
    sums = np.int32 if dtype is ac.int8_t else np.float32
    a, b, _ = problem(48, 53, 70, dtype)
    c = np.zeros(48 * 64, sums)
    types = [in_gm(kind, layout=CubeFormat.NZ) for kind in (dtype, dtype, sums)]
    launch(all_tiles, tiling_for(48, 53, 70, (32, 32, 32)), as_zn(a), as_zn(b), c, types=types)
    assert (from_zn(c, 48, 53) == exact_product(a, b)).all()


def test_vector_a_and_aligned_c():
    a, b, _ = problem(1, 21, 600)
    c = np.zeros(24, np.float32)
    types = [in_gm(ac.half, layout=CubeFormat.VECTOR), in_gm(ac.half)]
    types.append(in_gm(ac.float32, layout=CubeFormat.ND_ALIGN))
    launch(all_tiles, tiling_for(1, 21, 600, (16, 16, 320)), a, b, c, types=types)
    assert (c[:21] == exact_product(a, b)).all()


def test_a_pitch_too_large_for_one_copy():
    a, b, c = problem(3, 16, 70000)
    launch(all_tiles, tiling_for(3, 16, 20, Ka=70000), a, b, c)
    assert (c == exact_product(a[:, :20], b[:20])).all()


@pytest.mark.parametrize("out", [ac.half, ac.bfloat16_t])
def test_narrow_output_with_a_half_bias(out):
    (a, b, c), bias = problem(20, 40, 30, out=out), small_integers(40, ac.half)
    types = [in_gm(ac.half), in_gm(ac.half), in_gm(out), in_gm(ac.half)]
    launch(all_tiles, tiling_for(20, 40, 30, isBias=1), a, b, c, bias, types=types)
    assert (c == (exact_product(a, b) + bias).astype(out)).all()


@pytest.mark.parametrize("by_column", [False, True])
def test_quantised_output(by_column):
    a, b, c = problem(20, 40, 30, np.int8, np.float16)
    scales = 0.5 ** (np.arange(40) % 5) if by_column else np.full(40, 0.25)

    def body(mm, a, b, c, words):
        mm.SetQuantVector(words) if by_column else mm.SetQuantScalar(quant_word(0.25))
        all_tiles(mm, a, b, c)

    launch(body, tiling_for(20, 40, 30), a, b, c, np.uint64([quant_word(s) for s in scales]))
    assert (c == exact_product(a, b) * scales).all()


def test_hf32_rounds_the_inputs():
    a, b, c = np.full((2, 1), 1 + 2**-12, "f4"), np.ones((1, 1), "f4"), np.zeros((2, 1), "f4")

    def body(mm, *tensors):
        mm.SetHF32(True, 1)
        all_tiles(mm, *tensors)
        mm.SetHF32(False)

    launch(body, tiling_for(2, 1, 1), a, b, c)
    assert (c == 1 + 2**-11).all()


def sequential(mm, a, b, c):
    mm.SetTensorA(a)
    mm.SetTensorB(b)
    slot = 0
    while mm.Iterate():
        mm.GetTensorC(c[256 * slot], 0, True)
        slot += 1


@pytest.mark.parametrize(
    ("changes", "order"),
    [
        ({}, "00 10 20 01 11 21 02 12 22"),
        ({"stepN": 2}, "00 01 10 11 20 21 02 12 22"),
        ({"iterateOrder": 1}, "00 01 02 10 11 12 20 21 22"),
        ({"iterateOrder": 1, "stepM": 2}, "00 10 01 11 02 12 20 21 22"),
    ],
)
def test_sequential_tiles_come_in_order_each_packed_at_its_own_width(changes, order):
    a, b, _ = problem(36, 38, 40)
    c, expected = np.full((9, 256), -9999, np.float32), exact_product(a, b)
    launch(sequential, tiling_for(36, 38, 40, **changes), a, b, c)
    for slot, (i, j) in zip(c, order.split(), strict=True):
        tile = expected[16 * int(i) :, 16 * int(j) :][:16, :16].ravel()
        assert (slot[: tile.size] == tile).all() and (slot[tile.size :] == -9999).all()


def test_the_corner_tile_of_the_rotate_matrix_operator():
    a, b = hashed((130, 134), ac.bfloat16_t, 3, 8), hashed((134, 134), ac.bfloat16_t, 17, 4)
    c = np.full(32, -9999, np.float32)

    def body(mm, a, b, c):
        mm.SetOrgShape(130, 134, 134)
        mm.SetSingleShape(2, 6, 134)
        sequential(mm, a[128 * 134], b[128], c)

    launch(body, tiling_for(130, 134, 134, (128,) * 3, stepKa=4, stepKb=4, dbL0C=2), a, b, c)
    assert list(c[:4]) == [-87, 41, -58, -136] and (c[12:] == -9999).all()
    assert (c[:12] == exact_product(a, b)[128:, 128:].ravel()).all()


@pytest.mark.parametrize(
    ("changes", "copies"),
    [
        ({}, 48 + 48),
        ({"depthB1": 4}, 48 + 16),
        ({"depthB1": 3}, 48 + 4 * (1 + 3 * 3)),
        ({"depthA1": 4}, 48 + 48),
        ({"depthA1": 4, "iterateOrder": 1}, 12 + 48),
        ({"depthA1": 4, "depthB1": 16, "stepN": 4}, 12 + 16),
    ],
)
def test_cached_tiles_are_copied_from_gm_once(changes, copies):
    """C has 3 x 4 tiles of 4 steps each."""
    result = launch(all_tiles, tiling_for(48, 64, 64, **changes), *problem(48, 64, 64))
    assert (count(result, "copy_gm_to_cbuf"), count(result, "mad")) == (copies, 48)


def test_a_shape_larger_than_the_tilings_outgrows_the_cache_safely():
    a, b, c = problem(40, 40, 100)

    def body(mm, *tensors):
        mm.SetTail(40, -1, 100)
        all_tiles(mm, *tensors)

    tiling = tiling_for(40, 40, 100, singleCoreM=16, singleCoreK=32, depthA1=3, depthB1=3)
    launch(body, tiling, a, b, c, jitter_seed=1)
    assert (c == exact_product(a, b)).all()


def test_partial_sums_stay_in_l0c_without_unit_flags():
    a, b, c = problem(16, 16, 64)

    def body(mm, a, b, c):
        for start in (0, 32):
            mm.SetTensorA(a[start])
            mm.SetTensorB(b[start * 16])
            assert mm.Iterate(start > 0)
        mm.GetTensorC(c)

    tiling = tiling_for(16, 16, 64, singleCoreK=32)
    launch(body, tiling, a, b, c, config=ac.MatmulConfig(enUnitFlag=False))
    assert (c == exact_product(a, b)).all()
    with pytest.raises(ascendsim.KernelError, match="enUnitFlag=False"):
        launch(body, tiling, a, b, c)


def test_a_partial_sum_turns_the_bias_off_until_it_is_set_again():
    a, b, _ = problem(16, 16, 16)
    sums = np.zeros((3, 16, 16), np.float32)

    def body(mm, a, b, c, bias):
        for tile, sets_bias in enumerate((True, False, True)):
            if sets_bias:
                mm.SetBias(bias)
            for partial in (False, True):
                mm.SetTensorA(a)
                mm.SetTensorB(b)
                mm.Iterate(partial)
            mm.GetTensorC(c[256 * tile])

    config, bias = ac.MatmulConfig(enUnitFlag=False), np.full(16, 100, np.float32)
    launch(body, tiling_for(16, 16, 16, isBias=1), a, b, sums, bias, config=config)
    assert (sums == 2 * exact_product(a, b) + np.reshape([100, 0, 100], (3, 1, 1))).all()


@pytest.mark.parametrize("buffers", [1, 2])
def test_iterate_hangs_when_unstored_tiles_hold_all_of_l0c(buffers):
    done = []

    def body(mm, a, b, c):
        mm.SetTensorA(a)
        mm.SetTensorB(b)
        while mm.Iterate():
            done.append(True)

    tiling, config = tiling_for(48, 16, 16, dbL0C=buffers), ac.MatmulConfig(enUnitFlag=False)
    with pytest.raises(ascendsim.KernelError, match="free buffer of L0C"):
        launch(body, tiling, *problem(48, 16, 16), config=config)
    assert len(done) == buffers


def test_iterate_all_takes_the_arguments_of_the_client():
    a, b, c = problem(16, 16, 16)

    def body(mm, a, b, c):
        mm.SetTensorA(a)
        mm.SetTensorB(b)
        mm.IterateAll(c, 0, False, True)

    launch(body, tiling_for(16, 16, 16), a, b, c)
    assert (c == exact_product(a, b)).all()


def test_cores_split_k_with_atomic_adds():
    a, b, c = problem(20, 20, 96)

    def body(mm, a, b, c):
        mm.SetTensorA(a[32 * ac.GetBlockIdx()])
        mm.SetTensorB(b[32 * 20 * ac.GetBlockIdx()])
        mm.IterateAll(c, 1)

    launch(body, tiling_for(20, 20, 96, singleCoreK=32), a, b, c, block_dim=3)
    assert (c == exact_product(a, b)).all()


def test_two_objects_take_turns_with_l0():
    a, b, c = problem(256, 32, 256)
    again = c.copy()

    def body(mm, a, b, c, again):
        other = MatmulImpl(in_gm(ac.half), in_gm(ac.half), in_gm(ac.float32))
        other.Init(tiling_for(256, 32, 256, (256, 32, 128), dbL0A=1))
        for each, out in ((mm, c), (other, again), (mm, c)):
            all_tiles(each, a, b, out)

    launch(body, tiling_for(256, 32, 256, (128, 32, 128)), a, b, c, again, jitter_seed=2)
    assert (c == exact_product(a, b)).all() and (again == c).all()


def test_timing_needs_no_data_and_double_buffering_pays():
    tiling, arrays = tiling_for(128, 256, 256, (128, 256, 32)), problem(128, 256, 256, np.float32)
    cycles = launch(all_tiles, tiling, *arrays).cycles
    assert launch(all_tiles, tiling, *arrays, data=False).cycles == cycles
    assert launch(all_tiles, attrs.evolve(tiling, dbL0A=1), *arrays).cycles > cycles


@settings(max_examples=12)
@given(st.integers(1, 400), st.integers(1, 600), st.integers(1, 300), st.data())
def test_matmul_tiling_covers_the_product_with_the_cores_given(m, n, k, data):
    dtype = data.draw(st.sampled_from([*FLOATS, ac.int8_t]))
    cores = data.draw(st.integers(1, 24))
    t = matmul_tiling(m, n, k, dtype, cores=cores)
    a, b, c = problem(m, n, k, dtype, np.int32 if dtype is ac.int8_t else np.float32)

    def body(mm, a, b, c):
        across, down = divmod(ac.GetBlockIdx(), -(-m // t.singleCoreM))
        row, column = down * t.singleCoreM, across * t.singleCoreN
        mm.SetTail(min(t.singleCoreM, m - row), min(t.singleCoreN, n - column))
        all_tiles(mm, a[row * k], b[column], c[row * n + column])

    launch(body, t, a, b, c, block_dim=t.usedCoreNum)
    assert t.usedCoreNum <= cores and (c == a.astype("f8") @ b.astype("f8")).all()


@settings(max_examples=60)
@given(
    *[st.integers(1, 20000)] * 3, st.sampled_from([*FLOATS, ac.int8_t, ac.int4b_t]), st.booleans()
)
def test_matmul_tiling_is_legal_for_any_shape(m, n, k, dtype, transposed):
    sums = np.float32 if dtype in FLOATS else np.int32
    types = [
        in_gm(dtype, transposed and dtype is not ac.int4b_t),
        in_gm(dtype, transposed),
        in_gm(sums),
    ]
    t = matmul_tiling(m, n, k, dtype, bias=True, cores=24)
    size = 0.5 if dtype is ac.int4b_t else np.dtype(dtype).itemsize
    a_tile, b_tile = t.baseM * t.baseK * size, t.baseN * t.baseK * size
    # The 910B's memories, and the relations that the manual gives for TCubeTiling.
    assert max(t.dbL0A * a_tile, t.dbL0B * b_tile) <= 64 << 10
    assert t.dbL0C * t.baseM * t.baseN * 4 <= 128 << 10 and t.baseN * 4 <= 1 << 10
    assert t.depthA1 * a_tile + t.depthB1 * b_tile + t.baseN * 4 <= 512 << 10
    assert t.depthA1 / (t.stepM * t.stepKa) in (1, 2) and t.depthB1 / (t.stepN * t.stepKb) in (1, 2)
    assert t.baseM % 16 == t.baseN % 16 == t.baseK % 16 == 0
    assert -(-m // t.singleCoreM) * -(-n // t.singleCoreN) == t.usedCoreNum <= 24
    launch(lambda mm: None, t, types=types)


def test_matmul_tiling_fits_the_chip_that_the_command_chose():
    small = attrs.evolve(ascendsim.Chip.load("910B2"), l0c_bytes=16 * 1024)
    with watching(print, small):
        tiling = matmul_tiling(512, 512, 512, np.float16)
    assert 4 * tiling.baseM * tiling.baseN <= small.l0c_bytes


def test_matmul_tiling_uses_the_whole_chip_for_a_large_product():
    t = matmul_tiling(4096, 4096, 4096, ac.half, cores=24)
    assert (t.usedCoreNum, t.baseM, t.baseN, t.baseK) == (24, 128, 256, 64)
    with pytest.raises(ValueError, match="`K` of matmul_tiling"):
        matmul_tiling(1, 1, 0, ac.half)


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"baseM": 24}, ValueError, "`baseM` of TCubeTiling must be a multiple of 16, got 24"),
        ({"depthB1": 0}, ValueError, "`depthB1` of TCubeTiling must be at least 1"),
        ({"iterateOrder": 2}, ValueError, "`iterateOrder` of TCubeTiling must be 0 to 1"),
        ({"baseK": 16.0}, TypeError, "`baseK` of TCubeTiling must be an integer"),
        ({"baseM": 256, "baseK": 128}, ascendsim.KernelError, "131072 bytes of L0A"),
        ({"baseN": 256, "baseK": 128}, ascendsim.KernelError, "131072 bytes of L0B"),
        ({"baseM": 256, "baseN": 256}, ascendsim.KernelError, "262144 bytes of L0C"),
        ({"baseN": 512, "isBias": 1}, ascendsim.KernelError, "bias table"),
        ({"depthA1": 2000}, ascendsim.KernelError, "bytes of L1"),
    ],
)
def test_illegal_tilings(changes, error, words):
    with pytest.raises(error, match=words):
        launch(all_tiles, tiling_for(16, 16, 16, **changes), *problem(16, 16, 16))


@pytest.mark.parametrize(
    ("body", "error", "words"),
    [
        (lambda mm, a, b, c: mm.Iterate(), ValueError, "SetTensorA before"),
        (lambda mm, a, b, c: mm.GetTensorC(c), ValueError, "Iterate first"),
        (lambda mm, a, b, c: mm.SetTensorB(c), TypeError, "of half, but this one is of float32"),
        (lambda mm, a, b, c: mm.SetBias(c), ValueError, "isBias"),
        (lambda mm, a, b, c: mm.SetTail(-2), ValueError, "`tailM`"),
        (lambda mm, a, b, c: mm.WaitIterateAll(), AttributeError, "WaitIterateAll"),
        (lambda mm, a, b, c: mm.IterateBatch(c, False, 0, False), TypeError, "needs a `layout`"),
    ],
)
def test_misuse(body, error, words):
    with pytest.raises(error, match=words):
        launch(body, tiling_for(16, 16, 16), *problem(16, 16, 16))


def test_types_that_do_not_exist_or_are_not_simulated():
    half, single = in_gm(ac.half), in_gm(ac.float32)
    with pytest.raises(TypeError, match="B, with A of half, cannot be float32"):
        MatmulImpl(half, single, single)
    with pytest.raises(TypeError, match="A is in L1, so it must be NZ"):
        MatmulImpl(ac.MatmulType(TPosition.TSCM, CubeFormat.ND, ac.half), half, single)
    with pytest.raises(NotImplementedError, match="intraBlockPartSum"):
        MatmulImpl(half, half, single, config=ac.MatmulConfig(intraBlockPartSum=True))


def test_in_a_mixed_kernel_only_the_cube_core_works():
    a, b, c = problem(16, 16, 16)

    @ascendsim.kernel(type="MIX_AIC_1_2")
    def kernel(*pointers):
        pipe, mm = ac.TPipe(), MatmulImpl(*(in_gm(pointer.dtype) for pointer in pointers))
        mm.Init(tiling_for(16, 16, 16), pipe)
        all_tiles(mm, *map(global_tensor, pointers))

    result = ascendsim.launch(kernel, a, b, c)
    assert Counter(record.name for record in result.timeline)["mad"] == 1
    assert not result.findings and (c == exact_product(a, b)).all()
