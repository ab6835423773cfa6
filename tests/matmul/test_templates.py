"""Configurations, policies and callbacks."""

import attrs
import numpy as np
import pytest

import ascendsim
from ascendsim import ascendc as ac
from ascendsim.ascendc import CubeFormat, TPosition
from tests.cube_harness import as_zn, exact_product, packed, quant_word, small_integers
from tests.matmul.harness import all_tiles, at, count, in_gm, launch, problem, tiling_for

HALF, SINGLE = in_gm(ac.half), in_gm(ac.float32)


@pytest.mark.parametrize(
    ("changes", "copies"),
    [
        ({"stepKa": 2, "stepKb": 1, "depthA1": 4}, 24 + 48),
        ({"stepKa": 2, "stepKb": 4, "depthA1": 4, "depthB1": 4}, 24 + 4),
        ({"stepKa": 4, "stepKb": 4, "stepM": 3, "stepN": 2, "depthA1": 12, "depthB1": 8}, 1 + 2),
    ],
)
def test_mdl_copies_a_block_of_tiles_at_a_time(changes, copies):
    """C has 3 x 4 tiles of 4 steps each."""
    a, b, c = problem(48, 64, 64)
    result = launch(all_tiles, tiling_for(48, 64, 64, **changes), a, b, c, config=ac.CFG_MDL)
    assert (count(result, "copy_gm_to_cbuf"), count(result, "mad")) == (copies, 48)
    assert (c == exact_product(a, b)).all()


def test_mdl_loads_one_block_while_it_multiplies_the_other():
    def cycles(depth):
        tiling = tiling_for(128, 256, 1024, (128, 256, 64), stepKa=2, stepKb=2)
        tiling.depthA1 = tiling.depthB1 = depth
        return launch(all_tiles, tiling, *problem(128, 256, 1024), config=ac.CFG_MDL).cycles

    assert cycles(depth=4) < 0.85 * cycles(depth=2)


@pytest.mark.parametrize("transposed", [False, True])
def test_mdl_with_int4(transposed):
    a, b, c = problem(40, 150, 300, np.int8, np.int32)
    types = [in_gm(ac.int4b_t), in_gm(ac.int4b_t, transposed), in_gm(np.int32)]
    steps = {"stepM": 2, "stepN": 2, "stepKa": 3, "stepKb": 3, "depthA1": 6, "depthB1": 6}
    launch(
        lambda *tensors: all_tiles(*tensors, transposed=(False, transposed)),
        tiling_for(40, 150, 300, (16, 64, 128), **steps),
        *(packed(a), packed(b.T if transposed else b).copy(), c),
        types=types,
        config=ac.CFG_MDL,
    )
    assert (c == exact_product(a, b)).all()


def test_constant_tiling_needs_none_at_run_time_and_may_fill_l1():
    a, b, c = problem(130, 260, 200)
    shapes = ac.MatmulShapeParams(1000, 1000, 1000, 128, 256, 64)
    config = ac.GetMMConfig(ac.MatmulConfigMode.CONFIG_MDL, shapes)
    constants = ac.GetMatmulApiTiling(HALF, HALF, SINGLE, SINGLE, config)
    constants.depthA1, constants.stepKa, constants.depthB1, constants.stepKb = 16, 8, 8, 4

    def body(mm, *tensors):
        mm.SetOrgShape(130, 260, 200)
        mm.SetTail(130, 260, 200)
        all_tiles(mm, *tensors)

    launch(body, None, a, b, c, config=constants)
    assert (c == exact_product(a, b)).all()
    with pytest.raises(ascendsim.KernelError, match="bytes of L1"):
        launch(body, None, a, b, c, np.zeros(260, np.float32), config=constants)


def test_objects_that_each_fill_most_of_l1_share_it():
    a, b, c = problem(128, 32, 64)
    again, tiling = c.copy(), tiling_for(128, 32, 64, (128, 32, 64), depthA1=24)

    def body(mm, a, b, c, again):
        other = ac.MatmulImpl(HALF, HALF, SINGLE)
        other.Init(tiling)
        all_tiles(mm, a, b, c)
        all_tiles(other, a, b, again)

    launch(body, tiling, a, b, c, again)
    assert (c == exact_product(a, b)).all() and (again == c).all()


@pytest.mark.parametrize(("side", "keep"), [("Upper", np.triu), ("Lower", np.tril)])
def test_a_triangular_policy_leaves_whole_tiles_untouched(side, keep):
    a, b, c = problem(48, 48, 20)
    policy = ac.MatmulPolicy[f"Trian{side}MatmulPolicy"]
    result = launch(all_tiles, tiling_for(48, 48, 20, (16, 16, 32)), a, b, c, hooks=(None, policy))
    assert (c == exact_product(a, b) * np.kron(keep(np.ones((3, 3))), np.ones((16, 16)))).all()
    assert count(result, "mad") == 6


def test_partial_output_gives_each_step_along_k_by_itself():
    a, b, _ = problem(16, 16, 48)
    c = np.zeros((3, 16, 16), np.float32)

    def body(mm, a, b, c):
        mm.SetTensorA(a)
        mm.SetTensorB(b)
        while mm.Iterate():
            mm.GetTensorC(c, 0, True)
            c = c[256]

    config = attrs.evolve(ac.CFG_MDL, isPartialOutput=True)
    launch(body, tiling_for(16, 16, 48, stepKa=2, stepKb=2), a, b, c, config=config)
    assert (c == [exact_product(a[:, k : k + 16], b[k : k + 16]) for k in (0, 16, 32)]).all()


@pytest.mark.parametrize(
    ("params", "blocks"),
    [
        (ac.FixpipeParamsV220(32, 16, 16, 32), 1),
        (ac.FixpipeParams(2, 32, 0, 32, nz2ndParams=ac.Nz2NdParams(True, originalNSize=32)), 1),
        (ac.FixpipeParams(2, 32, 0, 0), 2),
    ],
)
def test_a_result_at_co1_is_the_kernels_to_store(params, blocks):
    a, b, c = problem(16, 32, 32)

    def body(mm, a, b, c):
        queue = ac.TQue(TPosition.CO1)
        ac.GetTPipePtr().InitBuffer(queue, 1, 4 * 16 * 32)
        sums = queue.AllocTensor(ac.float32)
        mm.SetTensorA(a)
        mm.SetTensorB(b)
        assert mm.Iterate(False, sums) and mm.Iterate(False, sums[256])
        queue.EnQue(sums)
        ac.Fixpipe(c, queue.DeQue(ac.float32), params)

    types = [HALF, HALF, at(TPosition.CO1, ac.float32, CubeFormat.NZ)]
    config = ac.GetNormalConfig(enUnitFlag=False)
    launch(body, tiling_for(16, 32, 32), a, b, c, types=types, config=config)
    assert (np.hstack(c.reshape(blocks, 16, -1)) == exact_product(a, b)).all()


def test_channel_split_gives_nz_blocks_of_eight_floats():
    a, b, c = problem(32, 40, 16)
    types = [HALF, HALF, in_gm(ac.float32, layout=CubeFormat.NZ)]
    config = ac.MatmulConfig(isEnableChannelSplit=True)
    launch(all_tiles, tiling_for(32, 40, 16), a, b, c, types=types, config=config)
    assert (np.hstack(c.reshape(5, 32, 8)) == exact_product(a, b)).all()


def test_eight_bit_nz_output_has_blocks_of_32():
    a, b, _ = problem(32, 70, 8, np.int8)
    a, b, c = np.sign(a), np.sign(b), np.zeros((3, 32, 32), np.int8)

    def body(mm, *tensors):
        mm.SetQuantScalar(quant_word(2.0) | 1 << 46)
        all_tiles(mm, *tensors)

    types = [in_gm(np.int8), in_gm(np.int8), in_gm(np.int8, layout=CubeFormat.NZ)]
    launch(body, tiling_for(32, 70, 8, (16, 64, 32)), a, b, c, types=types)
    assert (np.hstack(c)[:, :70] == 2 * exact_product(a, b)).all()


@pytest.mark.parametrize("dtype", [ac.half, ac.float32])
def test_a_scalar_a_sums_the_rows_of_b(dtype):
    a, b, c = problem(1, 20, 300, dtype)
    types = [in_gm(dtype, layout=CubeFormat.SCALAR), in_gm(dtype), SINGLE]
    tiling = tiling_for(1, 20, 300, (16, 16, 272))
    launch(lambda mm, a, b, c: all_tiles(mm, 2, b, c), tiling, a, b, c, types=types)
    assert (c == 2 * b.astype("f8").sum(0)).all()


def test_a_sparse_b_keeps_two_of_every_four_terms():
    m, n, k = 20, 40, 192
    a, kept = small_integers((m, k), np.int8, 1), small_integers((n, k // 4, 2), np.int8, 2)
    places = np.sort(np.random.default_rng(0).random((n, k // 4, 4)).argsort()[..., :2])
    b, c = np.zeros((n, k // 4, 4), np.int8), np.zeros((m, n), np.int32)
    np.put_along_axis(b, places, kept, axis=2)
    codes = ((places - [0, 1]).reshape(n, k // 8, 4) << [0, 2, 4, 6]).sum(2)
    index = np.stack(np.hsplit(np.pad(codes, ((0, 8), (0, 0))), k // 64)).astype(np.uint8)

    def body(mm, a, b, c, index):
        mm.SetSparseIndex(index)
        all_tiles(mm, a, b, c, transposed=(False, True))

    sparse = ac.SparseMatmulType(TPosition.GM, TPosition.GM, CubeFormat.ND, np.int8, True)
    tiling, types = tiling_for(m, n, k, (16, 32, 128)), [in_gm(np.int8), sparse, in_gm(np.int32)]
    launch(body, tiling, a, kept, c, index, types=types)
    assert (c == exact_product(a, b.reshape(n, k).T)).all()


def test_callbacks_make_the_copies_on_their_own_lines():
    """A comes from a pointer of the author's, B backwards by tiles, and C goes through a ReLU."""
    a, b, c = problem(32, 16, 32)

    def tensor(pointer):
        made = ac.GlobalTensor(pointer.dtype)
        made.SetGlobalBuffer(pointer)
        return made

    def copy_out(gm, sums, params, pitch, data):
        fields = ac.FixpipeParamsV220(params.oriNSize, 16, 16, params.dstStride, True, unitFlag=3)
        ac.Fixpipe(tensor(gm), sums.ReinterpretCast(ac.float32), fields)

    def copy_a(local, gm, row, column, m, k, pitch, data):
        source = tensor(data + 16 * (row * pitch + column))
        ac.DataCopy(local.ReinterpretCast(ac.half), source, (1, m, k, 0, pitch, 16, 1, 0))

    def copy_b(local, gm, row, column, k, n, pitch, data):
        ac.DataCopy(local.ReinterpretCast(ac.half), tensor(gm + 256 * (1 - row)), k * n)

    def body(mm, a, b, c):
        mm.SetUserDefInfo(32)
        mm.SetSelfDefineData(a.GetPhyAddr())
        all_tiles(mm, b, b, c)

    hooks = [ac.MatmulCallBackFunc(copy_out, copy_a, copy_b)]
    result = launch(body, tiling_for(32, 16, 32), a, b, c, hooks=hooks)
    assert (c == np.maximum(exact_product(a, np.roll(b, 16, 0)), 0)).all()
    copies = [record for record in result.timeline if record.name.startswith("copy_")]
    assert {record.location.function for record in copies} == {"copy_out", "copy_a", "copy_b"}


@pytest.mark.parametrize("dtype", [ac.half, ac.float32, ac.int8_t])
def test_operands_that_the_kernel_keeps_in_l1(dtype):
    sums = np.int32 if dtype is ac.int8_t else np.float32
    (a, b, c), bias = problem(48, 64, 96, dtype, sums), small_integers(64, sums)

    def kept(source, size):
        buffer = ac.TBuf(TPosition.A1)
        ac.GetTPipePtr().InitBuffer(buffer, size * source.dtype.itemsize)
        ac.DataCopy(local := buffer.Get(source.dtype), source, size)
        ac.PipeBarrier(ac.PIPE_ALL)
        return local

    def body(mm, a, b, c, bias):
        all_tiles(mm, kept(a, 48 * 96), kept(b, 96 * 64), c, kept(bias, 64))

    types = [at(TPosition.TSCM, dtype, CubeFormat.NZ)] * 2 + [in_gm(sums), at(TPosition.TSCM, sums)]
    tiling = tiling_for(48, 64, 96, (32, 32, 32), isBias=1)
    launch(body, tiling, as_zn(a), as_zn(b), c, bias, types=types)
    assert (c == exact_product(a, b) + bias).all()
