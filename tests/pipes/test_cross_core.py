import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import *
from ascendsim.cce import *
from tests.sync_harness import *

MIXED, VECTORS = {"type": "MIX_AIC_1_2"}, {"type": "MIX_AIV_1_0"}


def rows(count):
    return ascendsim.empty((count, 64), np.float32)


def tensor(pointer):
    result = GlobalTensor(pointer.dtype)
    result.SetGlobalBuffer(pointer)
    return result


def relay(dst, src):
    if ASCEND_IS_AIV:
        load(1024, src)
        sync(PIPE_MTE2, PIPE_MTE3)
        store(dst, 1024)
    else:
        copy_gm_to_cbuf(cbuf(0, float32), src, 0, 1, 8, 0, 0, 0)
        sync(PIPE_MTE2, PIPE_MTE3)
        copy_cbuf_to_gm(dst, cbuf(0, float32), 0, 1, 8, 0, 0)


@pytest.mark.parametrize(
    ("type", "aics", "aivs"),
    [
        ("AIV_ONLY", 0, 1),
        ("MIX_AIV_1_0", 0, 1),
        ("AIC_ONLY", 1, 0),
        ("MIX_AIC_1_0", 1, 0),
        ("MIX_AIC_1_1", 1, 1),
        ("MIX_AIC_1_2", 1, 2),
    ],
)
def test_kernel_types_and_their_indices(type, aics, aivs):
    seen = []

    def body():
        assert bool(ASCEND_IS_AIC) != bool(ASCEND_IS_AIV)
        assert get_block_num() == GetBlockNum() == 3
        assert get_subblockid() == GetSubBlockIdx()
        assert get_subblockdim() == GetTaskRation() == GetTaskRatio() == GetSubBlockNum()
        kind = "aic" if ASCEND_IS_AIC else "aiv"
        seen.append((kind, get_block_idx(), GetSubBlockIdx(), GetTaskRation(), GetBlockIdx()))

    result = run(body, type=type, block_dim=3)
    expected = [("aic", b, 0, 1, b) for b in range(3 * aics)]
    expected += [("aiv", b, s, aivs, aivs * b + s) for b in range(3) for s in range(aivs)]
    assert sorted(seen) == expected
    assert sorted((core.kind, core.block) for core in result.cores) == [e[:2] for e in expected]
    assert len({core.name for core in result.cores}) == len(expected)


def test_ascend_c_does_nothing_on_the_wrong_core_but_intrinsics_fault():
    def vector_code(x):
        local = LocalTensor(float32, TPosition.VECIN, 0, 64)
        DataCopy(local, tensor(x), 64)
        PipeBarrier(PIPE_V)
        Duplicate(local, 1.0, 64)

    result = run(vector_code, np.ones(64, np.float32), type="AIC_ONLY")
    assert (codes(result), list(result.timeline)) == (["wrong-core"], [])
    assert codes(run(lambda: fill(0), type="AIC_ONLY")) == ["illegal-instruction"]
    peek = run(lambda: LocalTensor(half, TPosition.VECIN, 0, 8).GetValue(0), type="AIC_ONLY")
    assert codes(peek) == ["wrong-core"]


def test_blocks_beyond_the_cores_take_turns():
    def body(y):
        publish(y + 64 * get_block_idx(), get_block_idx())

    y = rows(100)
    result = run(body, y, block_dim=100, chip="910B4")
    assert_clean(result)
    assert (np.arange(100) == y.T).all()
    assert (len(result.cores), len({core.name for core in result.cores})) == (100, 40)
    assert result.cycles >= 3 * min(core.cycles for core in result.cores)


def test_rounds_share_neither_order_nor_local_memory():
    def reads_first_round(x, y):
        if get_block_idx() == 0:
            publish(x)
        elif get_block_idx() == 48:
            relay(y, x)

    def reads_old_ub(y):
        fill(0) if get_block_idx() < 48 else store(y, 0)

    assert "two launches" in only(run(reads_first_round, rows(1), rows(1), block_dim=49)).help
    assert codes(run(reads_old_ub, rows(1), block_dim=49)) == ["uninitialised"]


def flags(mode):
    def barrier(_):
        CrossCoreSetFlag(mode, PIPE_MTE3, 5)
        CrossCoreWaitFlag(5)

    return barrier


def soft(**options):
    return lambda slots: SyncAll(
        tensor(slots), LocalTensor(int32_t, TPosition.VECIN, 4096, 64), **options
    )


def exchange_rows(barrier, partner, turns=3):
    """Each AIV publishes a row, and copies its partner's after the barrier."""

    def body(shared, y, slots):
        me = GetBlockIdx()
        for turn in range(turns):
            if ASCEND_IS_AIV:
                publish(shared + 64 * (4 * turn + me), me + turn)
            barrier(slots)
            if ASCEND_IS_AIV:
                relay(y + 64 * me, shared + 64 * (4 * turn + partner(me)))
            pipe_barrier(PIPE_ALL)

    return body


@pytest.mark.parametrize("options", [{}, {"jitter_seed": 1}, {"data": False}])
@pytest.mark.parametrize(
    ("barrier", "type", "blocks", "flip"),
    [
        (flags(0), "MIX_AIV_1_0", 4, 3),
        (lambda s: ASCEND_IS_AIV and flags(0)(s), "MIX_AIC_1_2", 2, 3),
        (lambda s: ASCEND_IS_AIV and flags(1)(s), "MIX_AIC_1_2", 2, 1),
        (lambda _: SyncAll(), "MIX_AIV_1_0", 4, 3),
        (lambda _: SyncAll(), "MIX_AIC_1_2", 2, 3),
        (lambda _: SyncAll(isAIVOnly=False), "MIX_AIC_1_1", 4, 3),
        (soft(), "AIV_ONLY", 4, 3),
        (soft(usedCores=4), "AIV_ONLY", 4, 3),
        (soft(isAIVOnly=False), "MIX_AIC_1_2", 2, 3),
    ],
)
def test_barriers_carry_data_and_order(barrier, type, blocks, flip, options):
    y, slots = rows(4), np.zeros(32, np.int32)
    body = exchange_rows(barrier, lambda me: me ^ flip)
    assert_clean(run(body, rows(12), y, slots, type=type, block_dim=blocks, **options))
    if options.get("data", True):
        assert (y[:, 0] == (np.arange(4) ^ flip) + 2).all()
        assert slots[::8].tolist() in ([0] * 4, [3] * 4)


def test_mode_1_does_not_reach_other_blocks():
    body = exchange_rows(lambda s: ASCEND_IS_AIV and flags(1)(s), lambda me: me ^ 2)
    assert codes(run(body, rows(12), rows(4), None, block_dim=2, **MIXED)) == ["race"]


def test_mode_0_joins_the_cube_cores_separately():
    def body(x, shared, y):
        if ASCEND_IS_AIC:
            me = GetBlockIdx()
            relay(shared + 64 * me, x + 64 * me)
            flags(0)(None)
            relay(y + 64 * me, shared + 64 * (1 - me))

    x, y = np.arange(128, dtype=np.float32).reshape(2, 64), rows(2)
    assert_clean(run(body, x, rows(2), y, block_dim=2, **MIXED))
    assert (y == x[::-1]).all()


@pytest.mark.parametrize(("aiv_only", "expected"), [(False, []), (True, ["race"])])
def test_sync_all_includes_the_cube_cores_only_on_request(aiv_only, expected):
    def body(shared, y):
        if ASCEND_IS_AIV:
            publish(shared + 64 * GetBlockIdx())
        SyncAll(isAIVOnly=aiv_only)
        if ASCEND_IS_AIC:
            relay(y + 64 * GetBlockIdx(), shared + 64 * (3 - 3 * GetBlockIdx()))

    assert codes(run(body, rows(4), rows(2), block_dim=2, **MIXED)) == expected


def there_and_back(shared, y, idle_aiv_sets=True, pipe=PIPE_MTE3):
    """One id serves both directions. The second AIV has no work."""
    if ASCEND_IS_AIC:
        wait_flag_dev(3)
        relay(shared + 64, shared)
        ffts_cross_core_sync(PIPE_MTE3, 0x321)
        return
    if get_subblockid() == 0:
        publish(shared, 9)
    elif not idle_aiv_sets:
        return
    CrossCoreSetFlag(2, pipe, 3)
    CrossCoreWaitFlag(3)
    if get_subblockid() == 0:
        relay(y, shared + 64)


@pytest.mark.parametrize("type", ["MIX_AIC_1_1", "MIX_AIC_1_2"])
def test_mode_2_in_both_directions(type):
    y = rows(1)
    assert_clean(run(there_and_back, rows(2), y, type=type))
    assert (y == 9).all()


def test_an_idle_aiv_must_still_set():
    finding = only(run(there_and_back, rows(2), rows(1), False, **MIXED))
    assert finding.message == "aic0 S waits for ever for cross-core flag 3"
    assert "aiv1 ended without setting it" in finding.notes[0]


def test_a_set_publishes_only_its_own_pipe():
    finding = only(run(there_and_back, rows(2), rows(1), True, PIPE_V, **MIXED))
    assert [(label.core, label.pipe) for label in finding.labels] == [
        ("aiv0", "MTE3"),
        ("aic0", "MTE2"),
    ]
    assert finding.help.startswith("change `PIPE_V` to `PIPE_MTE3` at")


def test_a_wait_holds_the_scalar_unit_while_issued_work_runs_on():
    def body():
        if ASCEND_IS_AIC:
            for _ in range(2000):
                get_sys_cnt()
            signal(2, PIPE_FIX, 0)
        else:
            fill(0)
            wait_flag_dev(0)
            fill(256)

    result = run(body, type="MIX_AIC_1_1")
    before, after = records(result, "vector_dup")
    assert before.end < records(result, "ffts_cross_core_sync")[0].start < after.start


@pytest.mark.parametrize(("sets", "expected"), [(15, []), (16, ["flag-overflow"])])
def test_a_counter_holds_15(sets, expected):
    def body():
        if ASCEND_IS_AIC:
            for flag_id in [0] * sets + [1]:
                signal(2, PIPE_FIX, flag_id)
        else:
            for flag_id in [1] + [0] * sets:
                wait_flag_dev(flag_id)

    assert codes(run(body, **MIXED)) == expected


@pytest.mark.parametrize(("lead", "expected"), [(15, []), (16, ["flag-overflow?"])])
def test_a_lead_is_safe_only_if_answers_bound_it(lead, expected):
    def body():
        for step in range(40):
            if ASCEND_IS_AIC:
                if step >= lead:
                    wait_flag_dev(1 + (step - lead) % 4)
                signal(2, PIPE_FIX, 0)
                for _ in range(30):
                    pipe_barrier(PIPE_ALL)
            else:
                wait_flag_dev(0)
                if step < 40 - lead:
                    signal(2, PIPE_V, 1 + step % 4)

    assert codes(run(body, **MIXED)) == expected


def test_counts_left_at_the_end_are_a_warning():
    def unanswered():
        if ASCEND_IS_AIC:
            ffts_cross_core_sync(PIPE_FIX, 0x121)

    def half_a_round():
        if ASCEND_IS_AIV and get_subblockid():
            ffts_cross_core_sync(PIPE_V, 0x121)

    for body in (unanswered, half_a_round):
        result = run(body, **MIXED)
        assert codes(result) == ["leftover-flag?"]
        assert "ffts_cross_core_sync" in sources(only(result))[0]


@pytest.mark.parametrize(
    ("type", "body"),
    [
        ("AIV_ONLY", lambda: SyncAll()),
        ("AIC_ONLY", lambda: wait_flag_dev(0)),
        ("MIX_AIV_1_0", lambda: CrossCoreSetFlag(0, PIPE_S, 0)),
        ("MIX_AIV_1_0", lambda: CrossCoreSetFlag(0, PIPE_ALL, 0)),
        ("MIX_AIV_1_0", lambda: CrossCoreSetFlag(0, PIPE_FIX, 0)),
        ("MIX_AIV_1_0", lambda: CrossCoreSetFlag(2, PIPE_V, 0)),
        ("MIX_AIC_1_0", lambda: CrossCoreSetFlag(1, PIPE_FIX, 0)),
        ("MIX_AIC_1_2", lambda: CrossCoreSetFlag(4, PIPE_MTE3, 0)),
    ],
)
def test_flags_that_the_hardware_lacks(type, body):
    assert codes(run(body, type=type)) == ["illegal-instruction"]


def test_id_16_acts_as_0():
    def body():
        CrossCoreSetFlag(0, PIPE_V, 16)
        CrossCoreWaitFlag(0)

    assert codes(run(body, **VECTORS)) == ["field-overflow"]


def test_a_barrier_with_the_cube_hangs_a_vector_kernel():
    assert codes(run(lambda: SyncAll(isAIVOnly=False), block_dim=2, **VECTORS)) == ["deadlock"]


@pytest.mark.parametrize("hard", [True, False])
def test_a_barrier_over_too_many_blocks_hangs(hard):
    def body(slots):
        local = LocalTensor(int32_t, TPosition.VECIN, 0, 8 * 49)
        SyncAll() if hard else SyncAll(tensor(slots), local)

    result = run(body, np.zeros(8 * 49, np.int32), block_dim=49, **VECTORS)
    assert "lower `block_dim`" in only(result).help


def test_soft_sync_needs_a_zeroed_workspace():
    assert codes(run(soft(), ascendsim.empty(16, np.int32), block_dim=2)) == ["unzeroed-workspace"]


def chain(shared, slots, turns, skip_set=False):
    """Each block passes rows on to the next, through a mailbox."""
    me, mail = GetBlockIdx(), (tensor(slots), LocalTensor(int32_t, TPosition.VECIN, 4096, 8))
    for turn in range(turns):
        row = shared + 64 * (3 * turn + me)
        if me:
            IBWait(*mail, me - 1, 1)
            relay(row, row - 64)
        else:
            publish(row, turn)
        if me < 2 and not skip_set:
            IBSet(*mail, me, 1)


@pytest.mark.parametrize("jitter_seed", [None, 1, 2])
def test_mailboxes_order_transitively(jitter_seed):
    shared, slots = rows(12), np.zeros(48, np.int32)
    assert_clean(run(chain, shared, slots, 4, block_dim=3, jitter_seed=jitter_seed))
    assert (shared[:, 0] == np.arange(4).repeat(3)).all()
    assert not slots.any()


def test_a_mailbox_that_nobody_fills():
    finding = only(run(chain, rows(3), np.zeros(48, np.int32), 1, True, block_dim=3))
    assert "filled by IBSet" in finding.message


def test_where_a_mailbox_lies_and_that_it_has_one_place():
    def body(slots, sets):
        for _ in range(sets * (GetBlockIdx() == 1)):
            IBSet(tensor(slots), LocalTensor(int32_t, TPosition.VECIN, 0, 8), 1, 2)

    slots = np.zeros(72, np.int32)
    assert codes(run(body, slots, 1, block_dim=3)) == ["leftover-flag?"]
    assert slots[::8].nonzero()[0].tolist() == [3 * 2 + 1]
    assert codes(run(body, np.zeros(72, np.int32), 2, block_dim=3)) == ["deadlock"]
