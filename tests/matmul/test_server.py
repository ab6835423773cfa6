"""The client/server Matmul."""

import attrs
import numpy as np
import pytest

import ascendsim
from ascendsim import ascendc as ac
from ascendsim.ascendc import CubeFormat, TPosition
from tests.cube_harness import as_zn, exact_product, global_tensor, small_integers
from tests.matmul.harness import (
    all_tiles,
    at,
    count,
    in_gm,
    in_ub,
    load,
    problem,
    served,
    store,
    tiling_for,
)

HALF, RESULT_IN_UB = in_gm(ac.half), at(TPosition.VECIN, ac.float32)


def tiles_of(product, side=16):
    """In the order of Iterate."""
    rows, columns = (size // side for size in product.shape)
    return product.reshape(rows, side, columns, side).transpose(2, 0, 1, 3).reshape(-1, side * side)


def sources(finding):
    return [location.source for location in finding.locations]


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_each_vector_core_has_its_part_computed_by_its_cube_core(seed):
    (a, b, c), bias = problem(128, 48, 40), small_integers(48, np.float32)

    def body(mm, a, b, c, bias):
        all_tiles(mm, a[ac.GetBlockIdx() * 32 * 40], b, c[ac.GetBlockIdx() * 32 * 48], bias)

    tiling = tiling_for(128, 48, 40, singleCoreM=32, isBias=1)
    result = served(body, tiling, a, b, c, bias, clients=2, block_dim=2, jitter_seed=seed)
    assert (c == exact_product(a, b) + bias).all()
    mads = [record for record in result.timeline if record.name == "mad"]
    assert {record.core for record in mads} == {"aic0", "aic1"}
    assert {record.location.source for record in mads} == {"mm.IterateAll(c)"}


def test_a_bias_serves_one_product():
    (a, b, c), bias = problem(16, 16, 16), small_integers(16, np.float32)
    again = c.copy()

    def body(mm, a, b, c, bias, again):
        all_tiles(mm, a, b, c, bias)
        all_tiles(mm, a, b, again)

    served(body, tiling_for(16, 16, 16, isBias=1), a, b, c, bias, again)
    assert (again == exact_product(a, b)).all() and (c == again + bias).all()


@pytest.mark.parametrize("sync", [True, False])
def test_tiles_come_to_ub_one_by_one(sync):
    """There are more than a cross-core flag can count."""
    a, b, _ = problem(64, 80, 32)
    c = np.zeros((2, 20, 256), np.float32)
    workspace = ascendsim.empty(c.shape, np.float32, scratch=True)

    def body(mm, a, b, c, workspace):
        tile, offset = in_ub(ac.float32, 256), ac.GetSubBlockIdx() * 20 * 256
        mm.SetWorkspace(workspace[offset])
        mm.SetTensorA(a)
        mm.SetTensorB(b)
        while mm.Iterate(sync=sync):
            mm.GetTensorC(tile, 0, True, sync=sync)
            store(c[offset], tile)
            offset += 256
        mm.End()

    types = [HALF, HALF, RESULT_IN_UB]
    served(body, tiling_for(64, 80, 32), a, b, c, workspace, types=types, clients=2, jitter_seed=3)
    assert (c == tiles_of(exact_product(a, b))).all()


def test_an_asynchronous_product_overlaps_the_vector_cores_work():
    def cycles(sync):
        def body(mm, a, b, c):
            x = in_ub(ac.half, 8192)
            mm.SetTensorA(a)
            mm.SetTensorB(b)
            mm.IterateAll(c, 0, False, not sync, sync=sync)
            for _ in range(100):
                ac.Duplicate(x, 1, 8192)
            if not sync:
                mm.WaitIterateAll()

        a, b, c = problem(64, 64, 32)
        result = served(body, tiling_for(64, 64, 32), a, b, c)
        assert (c == exact_product(a, b)).all()
        return result.cycles

    assert cycles(sync=True) - cycles(sync=False) > 100 * 64


def test_operands_and_result_in_ub_go_round_the_workspace():
    a, b, _ = problem(128, 64, 128)
    c, bias = np.zeros((5, 128, 64), np.float32), small_integers(64, np.float32)

    def body(mm, a, b, c, bias):
        operands = load(a, 128 * 128), load(b, 128 * 64), in_ub(ac.float32, 128 * 64)
        bias = load(bias, 64)
        for turn in range(5):
            ac.Muls(bias, bias, 2, 64)
            all_tiles(mm, *operands, bias)
            store(c[turn * 128 * 64], operands[2])

    types = [at(TPosition.VECOUT, kind) for kind in (ac.half, ac.half, ac.float32, ac.float32)]
    tiling = tiling_for(128, 64, 128, (64, 64, 64), isBias=1)
    served(body, tiling, a, b, c, bias, types=types, jitter_seed=1)
    assert (c == exact_product(a, b) + bias * 2 ** np.arange(1, 6).reshape(5, 1, 1)).all()


def test_an_operand_in_ub_outlasts_the_tiles_that_pass_it():
    a, b, _ = problem(128, 640, 32)
    c = np.zeros((5, 128, 128), np.float32)

    def body(mm, a, b, c):
        tile, offset = in_ub(ac.float32, 128 * 128), 0
        mm.SetTensorA(load(a, 128 * 32))
        mm.SetTensorB(b)
        while mm.Iterate():
            mm.GetTensorC(tile, 0, True)
            store(c[offset], tile)
            offset += 128 * 128

    types = [at(TPosition.VECOUT, ac.half), HALF, RESULT_IN_UB]
    served(body, tiling_for(128, 640, 32, (128, 128, 16), depthA1=1), a, b, c, types=types)
    assert (np.hstack(c) == exact_product(a, b)).all()


def test_an_aligned_result_in_ub_is_padded_with_zeros():
    a, b, _ = problem(16, 13, 16)
    c = np.ones((16, 16), np.float32)

    def body(mm, a, b, c):
        local = in_ub(ac.float32, 256)
        all_tiles(mm, a, b, local, transposed=(False, True))
        store(c, local)

    types = [HALF, in_gm(ac.half, True), at(TPosition.VECIN, ac.float32, CubeFormat.ND_ALIGN)]
    served(body, tiling_for(16, 13, 16), a, b.T.copy(), c, types=types)
    assert (c[:, :13] == exact_product(a, b)).all() and not c[:, 13:].any()


@pytest.mark.parametrize("route", ["from GM", "from UB", "padded"])
def test_each_vector_core_keeps_an_operand_in_tscm(route):
    a, b, _ = problem(64, 32, 48)
    c = np.zeros((64, 32), np.float32)
    stored = a if route == "padded" else np.stack([as_zn(a[:32]), as_zn(a[32:])])

    def body(mm, a, b, c):
        queue, own = (
            ac.TSCM(TPosition.GM if route == "from GM" else TPosition.VECIN),
            ac.GetBlockIdx(),
        )
        ac.GetTPipePtr().InitBuffer(queue, 1, 2 * 32 * 48)
        local, source = queue.AllocTensor(ac.half), a[own * 32 * 48]
        if route == "padded":
            layout = ac.Nd2NzParams(1, 32, 48, 0, 48, 32, 1, 0)
            ac.DataCopyPad(local, load(source, 32 * 48), (32, 96, 0, 0), layout)
        else:
            ac.DataCopy(local, source if route == "from GM" else load(source, 32 * 48), 32 * 48)
        queue.EnQue(local)
        all_tiles(mm, queue.DeQue(ac.half), b, c[own * 32 * 32])
        queue.FreeTensor(local)

    types = [at(TPosition.TSCM, ac.half, CubeFormat.NZ), HALF, in_gm(ac.float32)]
    served(body, tiling_for(32, 32, 48), stored, b, c, types=types, clients=2)
    assert (c == exact_product(a, b)).all()


def test_one_objects_result_in_tscm_is_the_next_ones_operand():
    a, b, c = problem(32, 32, 32)
    a, b = np.sign(a), np.sign(b)
    between = at(TPosition.TSCM, ac.half, CubeFormat.NZ)

    @ascendsim.kernel(type="MIX_AIC_1_1")
    def kernel(*pointers):
        (a, b, c), pipe, queue = map(global_tensor, pointers), ac.TPipe(), ac.TSCM(TPosition.GM)
        first, second = ac.Matmul(HALF, HALF, between), ac.Matmul(between, HALF, in_gm(c.dtype))
        ac.REGIST_MATMUL_OBJ(pipe, None, first, tiling_for(32, 32, 32), second)
        second.Init(tiling_for(32, 32, 32, (32, 16, 16)))
        pipe.InitBuffer(queue, 1, 2 * 32 * 32)
        local = queue.AllocTensor(ac.half)
        all_tiles(first, a, b, local)
        all_tiles(second, local, b, c)

    assert not ascendsim.launch(kernel, a, b, c).findings
    assert (c == exact_product(exact_product(a, b), b)).all()


@pytest.mark.parametrize("masters", [False, True])
def test_both_vector_cores_share_one_product(masters):
    a, b, c = problem(32, 32, 32)
    halves = np.zeros_like(c)

    def body(mm, a, b, c, halves):
        all_tiles(mm, a, b, c)
        if ac.ASCEND_IS_AIV:
            store(halves[512 * ac.GetSubBlockIdx()], load(c[512 * ac.GetSubBlockIdx()], 512))

    types = [attrs.evolve(HALF, ibShare=True)] * 2 + [in_gm(ac.float32)]
    config = ac.GetNormalConfig(enableMixDualMaster=masters)
    result = served(
        body, tiling_for(32, 32, 32), a, b, c, halves, types=types, config=config, clients=2
    )
    assert (halves == exact_product(a, b)).all() and count(result, "mad") == 8
    assert (count(result, "wait_message") == 0) == masters


def test_more_requests_than_a_queue_holds():
    a, b, c = problem(16, 16, 16)

    def body(mm, a, b, c):
        for _ in range(150):
            mm.SetTensorA(a)
            mm.SetTensorB(b)
            mm.IterateAll(c, 1, sync=False)

    result = served(body, tiling_for(16, 16, 16), a, b, c)
    assert (c == 150 * exact_product(a, b)).all()
    server, client = (core.cycles for core in result.cores)
    assert client > server * (150 - 64 - 5) / 150


def test_checks_and_data_do_not_change_the_cycles():
    arguments = (all_tiles, tiling_for(32, 32, 32), *problem(32, 32, 32))
    cycles = served(*arguments).cycles
    assert served(*arguments, data=False, check="off", trace=False).cycles == cycles


@pytest.mark.parametrize("kind", ["AIC_ONLY", "MIX_AIC_1_2"])
def test_in_cube_only_mode_the_cube_core_runs_the_kernel(kind):
    (a, b, c), went_on = problem(16, 16, 16), []

    @ascendsim.kernel(type=kind)
    def kernel(*pointers):
        mm = ac.Matmul(HALF, HALF, in_gm(ac.float32), ASCENDC_CUBE_ONLY=kind != "AIC_ONLY" or None)
        ac.REGIST_MATMUL_OBJ(ac.TPipe(), None, mm, tiling_for(16, 16, 16))
        went_on.append(bool(ac.ASCEND_IS_AIC))
        all_tiles(mm, *map(global_tensor, pointers))

    assert not ascendsim.launch(kernel, a, b, c).findings
    assert went_on == [True] and (c == exact_product(a, b)).all()


def mistaken(body, **options):
    arrays = problem(16, 16, 16)
    return served(body, tiling_for(16, 16, 16), *arrays, check="report", **options).errors[0]


def test_reading_a_result_that_was_not_waited_for_is_a_race():
    def body(mm, a, b, c):
        mm.SetTensorA(a)
        mm.SetTensorB(b)
        mm.IterateAll(c, sync=False)
        ac.DataCopy(in_ub(ac.float32, 256), c, 256)

    finding = mistaken(body)
    assert finding.code == "race"
    assert {source[:11] for source in sources(finding)} == {"mm.IterateA", "ac.DataCopy"}
    assert "WaitIterateAll" in finding.help


@pytest.mark.parametrize(("shift", "severity"), [(0, "warning"), (256, "error")])
def test_two_clients_store_to_one_place_and_read_it(shift, severity):
    """If their products are equal, the order cannot matter."""

    def body(mm, a, b, c):
        all_tiles(mm, a[shift * ac.GetSubBlockIdx()], b, c)
        ac.DataCopy(in_ub(ac.float32, 256), c, 256)

    arrays = problem(32, 16, 16)
    result = served(body, tiling_for(16, 16, 16), *arrays, clients=2, check="report")
    assert {(finding.code, finding.severity) for finding in result.findings} == {("race", severity)}


def test_a_request_follows_the_stores_before_it_but_not_those_after():
    def body(mm, a, b, c):
        ones = in_ub(ac.half, 256)
        ac.Duplicate(ones, 1, 256)
        ac.PipeBarrier(ac.PIPE_ALL)
        ac.DataCopy(a, ones, 256)
        mm.SetTensorA(a)
        mm.SetTensorB(b)
        mm.IterateAll(c, sync=False)
        ac.DataCopy(b, ones, 256)

    arrays = problem(16, 16, 16)
    (finding,) = served(body, tiling_for(16, 16, 16), *arrays, check="report").findings
    assert set(sources(finding)) == {"mm.IterateAll(c, sync=False)", "ac.DataCopy(b, ones, 256)"}


def test_waiting_for_an_answer_that_was_not_asked_for():
    def body(mm, a, b, c):
        mm.SetTensorA(a)
        mm.SetTensorB(b)
        mm.IterateAll(c, sync=False)
        mm.WaitIterateAll()

    finding = mistaken(body)
    assert (finding.code, sources(finding)) == ("deadlock", ["mm.WaitIterateAll()"])
    assert "waitIterateAll" in finding.help


def test_a_client_that_never_ends_its_product_keeps_the_server_from_the_other():
    def body(mm, a, b, c):
        mm.SetTensorA(a)
        mm.SetTensorB(b)
        while mm.Iterate():
            mm.GetTensorC(c, 1)
        ac.SyncAll()

    finding = mistaken(body, clients=2)
    assert finding.code == "deadlock" and "call End" in finding.help
    assert {"mm.GetTensorC(c, 1)", "ac.SyncAll()"} <= set(sources(finding))


def test_a_fault_on_the_server_names_the_request():
    finding = mistaken(lambda mm, a, b, c: all_tiles(mm, a[128], b, c))
    assert (finding.code, sources(finding)) == ("out-of-bounds", ["mm.IterateAll(c)"])
    assert finding.labels[0].core == "aic0"


def test_a_vector_core_that_never_registers_hangs_the_server():
    @ascendsim.kernel(type="MIX_AIC_1_2")
    def kernel():
        if ac.GetSubBlockIdx() == 0:
            ac.REGIST_MATMUL_OBJ(ac.TPipe(), None, ac.Matmul(HALF, HALF, HALF))

    with pytest.raises(ascendsim.KernelError, match="aiv1 has ended"):
        ascendsim.launch(kernel)


@pytest.mark.parametrize(
    ("body", "error", "words"),
    [
        (lambda mm, a, b, c: mm.Iterate(), ValueError, "SetTensorA and SetTensorB before"),
        (lambda mm, a, b, c: mm.GetTensorC(), TypeError, "a tensor to store into"),
        (lambda mm, a, b, c: [mm.SetTensorA(a), mm.Iterate(sync=False)], ValueError, "Workspace"),
        (lambda mm, a, b, c: mm.SetTensorA(load(a, 256)), TypeError, "needs a GlobalTensor"),
        (lambda mm, a, b, c: ac.Matmul(HALF, HALF, HALF).IterateAll(a), ValueError, "REGIST_"),
    ],
)
def test_misuse(body, error, words):
    with pytest.raises(error, match=words):
        served(body, tiling_for(16, 16, 16), *problem(16, 16, 16))


def test_a_kernel_without_a_cube_core_has_no_server():
    @ascendsim.kernel
    def kernel():
        ac.REGIST_MATMUL_OBJ(ac.TPipe(), None, ac.Matmul(HALF, HALF, HALF))

    with pytest.raises(ascendsim.KernelError, match="needs a cube core"):
        ascendsim.launch(kernel)


def test_a_request_between_the_tensors_and_their_product_is_doubtful():
    def body(mm, a, b, c):
        mm.SetTensorA(a)
        mm.SetTensorB(b)
        mm.SetOrgShape(16, 16, 16)
        mm.IterateAll(c)

    (finding,) = served(body, tiling_for(16, 16, 16), *problem(16, 16, 16), check="report").findings
    assert (finding.severity, sources(finding)) == ("warning", ["mm.SetOrgShape(16, 16, 16)"])


def test_an_object_must_end_before_another_starts():
    @ascendsim.kernel(type="MIX_AIC_1_1")
    def kernel(*pointers):
        a, b, c = map(global_tensor, pointers)
        first, second = (ac.Matmul(HALF, HALF, in_gm(c.dtype)) for _ in range(2))
        tiling = tiling_for(16, 16, 16)
        ac.REGIST_MATMUL_OBJ(ac.TPipe(), None, first, tiling, second, tiling)
        first.SetTensorA(a)
        first.SetTensorB(b)
        while first.Iterate():
            first.GetTensorC(c)
        all_tiles(second, a, b, c)

    (finding,) = ascendsim.launch(kernel, *problem(16, 16, 16)).findings
    assert "call End" in finding.help and sources(finding) == ["mm.IterateAll(c)"]
