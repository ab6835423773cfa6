import re

import numpy as np
import pytest

import ascendsim
from ascendsim import cce
from ascendsim.ascendc import *
from tests.sync_harness import assert_clean, codes, only, run

P = TPosition
FLAG_CALL = r"(set|wait)_flag src=(\w+), dst=(\w+), id=(\d+)"


def flags(body, **options):
    """Run a body with a TPipe; give the flag calls that it made, such as "set MTE2_V 0"."""
    result = run(lambda: body(TPipe()), **options)
    assert_clean(result)
    timeline = result.to_dict()["timeline"]
    (pipes,) = timeline["cores"]
    rows = (row for each in pipes.values() for row in zip(each["issued"], each["op"], strict=True))
    ops = (timeline["ops"][op] for _, op in sorted(rows))
    calls = (re.fullmatch(FLAG_CALL, f"{op['name']} {op['operands']}") for op in ops)
    return [call.expand(r"\1 \2_\3 \4") for call in calls if call]


def queue_of(pipe, position=P.VECIN, num=1, depth=1, size=256):
    queue = TQue(position, depth)
    pipe.InitBuffer(queue, num, size)
    return queue


def cycle(queue):
    queue.EnQue(queue.AllocTensor(half))
    tensor = queue.DeQue(half)
    queue.FreeTensor(tensor)
    return int(tensor.GetPhyAddr())


def address(tensor):
    return int(tensor.GetPhyAddr())


@pytest.mark.parametrize(
    ("ends", "forward"),
    [
        ((P.VECIN,), "MTE2_V"),
        ((P.VECOUT,), "V_MTE3"),
        *(((position,), "MTE2_MTE1") for position in (P.A1, P.B1, P.C1)),
        *(((position,), "MTE1_M") for position in (P.A2, P.B2, P.C2)),
        ((P.CO1,), "M_FIX"),
        ((P.C2PIPE2GM,), "MTE1_FIX"),
        ((P.VECIN, P.VECOUT), "MTE2_MTE3"),
        ((P.GM, P.A2), "MTE2_M"),
        ((P.VECOUT, P.B1), "MTE3_MTE1"),
    ],
)
def test_the_flags_of_each_queue(ends, forward):
    def body(pipe):
        queue = TQue(*ends, 1) if len(ends) == 1 else TQueBind(*ends, 1)
        pipe.InitBuffer(queue, 1, 512)
        cycle(queue)
        cycle(queue)

    backward = "_".join(forward.split("_")[::-1])
    back_id = 3 if backward == "M_MTE1" else 0  # the TPipe holds 0 to 2
    turn = [f"set {forward} 0", f"wait {forward} 0"]
    turn += [f"set {backward} {back_id}", f"wait {backward} {back_id}"]
    if ends[-1] in (P.VECIN, P.VECOUT):
        assert flags(body) == turn * 2
    else:
        sets, waits = ([f"{verb} M_MTE1 {i}" for i in range(3)] for verb in ("set", "wait"))
        assert flags(body, type="AIC_ONLY") == sets + turn * 2 + waits


def test_double_buffering_alternates_buffers_and_ids():
    def body(pipe):
        queue = queue_of(pipe, num=2, size=100)
        assert [cycle(queue) for _ in range(3)] == [0, 128, 0]

    backward = [flag for flag in flags(body) if "V_MTE2" in flag]
    verbs = ["set", "set", "wait", "set", "wait", "wait"]
    assert backward == [f"{v} V_MTE2 {i}" for v, i in zip(verbs, [0, 1, 0, 0, 0, 1], strict=True)]


def test_a_deep_queue_is_first_in_first_out():
    def body(pipe):
        queue = queue_of(pipe, num=2, depth=2)
        for tensor in [queue.AllocTensor(half), queue.AllocTensor(half)][::-1]:
            assert queue.VacantInQue()
            queue.EnQue(tensor)
        assert (queue.GetTensorCountInQue(), queue.VacantInQue()) == (2, False)
        assert not queue.HasIdleBuffer()
        assert [address(queue.DeQue(half)) for _ in range(2)] == [256, 0]
        assert not queue.HasTensorInQue()

    assert flags(body) == ["set MTE2_V 0", "set MTE2_V 1", "wait MTE2_V 0", "wait MTE2_V 1"]


def test_each_call_can_choose_its_forward_event():
    def body(pipe):
        queue = TQueBind(P.VECIN, P.VECOUT, 1)
        pipe.InitBuffer(queue, 1, 256)
        tensor = queue.AllocTensor(half)
        for ends in ((P.GM, P.VECIN), (P.VECOUT, P.GM)):
            queue.EnQue(*ends, tensor)
            tensor = queue.DeQue(*ends, half)
        queue.FreeTensor(tensor)

    assert flags(body)[::2] == ["set MTE2_V 0", "set V_MTE3 0", "set MTE3_MTE2 0"]


def test_depth_0_primes_its_buffers_and_works_in_place():
    def body(pipe):
        queue, tensor = queue_of(pipe, depth=0), LocalTensor(half)
        for call in (queue.AllocTensor, queue.EnQue, queue.DeQue, queue.FreeTensor):
            call(tensor)
        assert tensor.GetSize() == 128

    back, forth = ["set V_MTE2 0", "wait V_MTE2 0"], ["set MTE2_V 0", "wait MTE2_V 0"]
    assert flags(body) == back + forth + back


def test_a_tbuf_and_unfreed_tensors_emit_nothing():
    def body(pipe):
        queue_of(pipe, size=0).AllocTensor(half)
        buffer = TBuf(P.VECCALC)
        pipe.InitBuffer(buffer, 256)
        buffer.EnQue(buffer.AllocTensor(half))
        buffer.FreeTensor(buffer.DeQue(half))
        view = buffer.GetWithOffset(float32, 8, 64)
        assert (address(view), view.GetSize(), buffer.Get(half, 5).GetSize()) == (64, 8, 5)

    assert flags(body) == []


def test_the_event_pool():
    def body(pipe):
        event = HardEvent.MTE2_V
        assert [pipe.FetchEventID(event) for _ in range(2)] == [0, 0]
        assert [pipe.AllocEventID(event) for _ in range(3)] == [0, 1, 2]
        assert GetTPipePtr().AllocEventID(HardEvent.V_S) == 0
        pipe.ReleaseEventID(event, 1)
        cycle(queue_of(pipe))

    assert flags(body)[0] == "set MTE2_V 1"


def test_reset_waits_for_freed_buffers_and_starts_afresh():
    def body(pipe):
        cycle(queue_of(pipe, P.VECIN))
        pipe.Reset()
        assert cycle(queue_of(pipe, P.VECOUT)) == 0

    assert flags(body)[3] == "wait V_MTE2 0"


def test_a_pool_of_depth_0_queues_can_be_reset_for_ever():
    def body():
        pipe, pool = TPipe(), TBufPool(P.VECCALC)
        pipe.InitBufPool(pool, 512)
        for _ in range(10):
            queue_of(pool, depth=0)
            pool.Reset()

    assert_clean(run(body))


def test_pools_carve_alias_and_rewind():
    def body():
        pipe, first, alias, inner = TPipe(), *(TBufPool(P.VECCALC) for _ in range(3))
        queue_of(pipe, size=64)
        pipe.InitBufPool(first, 1000)
        pipe.InitBufPool(alias, 1024, first)
        first.InitBufPool(inner, 512)
        assert [cycle(queue_of(each)) for each in (inner, first, alias)] == [64, 576, 64]
        assert cycle(queue_of(pipe)) == 64 + 1024
        alias.Reset()
        pipe.InitBufPool(alias, 32, first)  # which gives it all of `first`
        assert cycle(queue_of(alias, size=1024)) == 64

    assert_clean(run(body))


@pytest.mark.parametrize(("before", "expected"), [(0, []), (1024, ["queue-misuse"])])
def test_a_pool_that_was_reset_allocates_from_byte_0(before, expected):
    def body():
        pipe, pool = TPipe(), TBufPool(P.VECCALC)
        pipe.InitBuffer(TBuf(), before)
        pipe.InitBufPool(pool, 1024)
        kept = TBuf()
        pool.InitBuffer(kept, 256)
        pool.Reset()
        assert int(kept.Get(half).GetPhyAddr()) == before
        assert cycle(queue_of(pool)) == 0

    assert codes(run(body)) == expected


def test_resetting_a_pool_waits_for_its_flags_but_keeps_their_ids():
    def body(pipe):
        pool = TBufPool(P.VECCALC)
        pipe.InitBufPool(pool, 256)
        cycle(queue_of(pool))
        pool.Reset()
        assert pipe.FetchEventID(HardEvent.V_MTE2) == 1

    assert flags(body)[2:] == ["set V_MTE2 0", "wait V_MTE2 0"]


@pytest.mark.parametrize("kind", ["AIV_ONLY", "AIC_ONLY"])
def test_a_pipe_starts_again_after_destroy(kind):
    def body():
        pipe, position = TPipe(), P.A1 if ASCEND_IS_AIC else P.VECIN
        cycle(queue_of(pipe, position))
        pipe.Destroy()
        pipe.Init()
        assert GetTPipePtr() is pipe
        assert cycle(queue_of(pipe, position)) == 0

    assert_clean(run(body, type=kind))


@pytest.mark.parametrize(("taken", "left"), [(0, 196480), (256, 196224), (196576, 0)])
def test_the_stack_buffer_leaves_out_the_last_128_bytes(taken, left):
    def body():
        TPipe().InitBuffer(TBuf(), taken)
        assert PopStackBuffer(uint8_t).GetSize() == left

    assert_clean(run(body))


def test_reset_is_no_barrier():
    def body(y):
        pipe, out = TPipe(), GlobalTensor(half)
        out.SetGlobalBuffer(y)
        queue = queue_of(pipe, P.VECOUT)
        tensor = queue.AllocTensor(half)
        Duplicate(tensor, 1.0, 128)
        queue.EnQue(tensor)
        DataCopy(out, queue.DeQue(half), 128)
        queue.FreeTensor(tensor)
        pipe.Reset()
        DataCopy(queue_of(pipe, P.VECIN).AllocTensor(half), out[128], 128)

    first, *_ = run(body, np.zeros(256, np.float16)).errors
    assert [label.pipe for label in first.labels] == ["MTE3", "MTE2"]


def test_a_tpipe_resets_the_modes():
    def body(y):
        cce.set_mask_count()
        cce.set_vector_mask(0, 1)
        SetAtomicAdd(float32)
        TPipe()
        cce.vector_dup(cce.ubuf(0, float32), 2.0, 1, 1, 1, 8, 8)
        PipeBarrier(PIPE_ALL)
        cce.copy_ubuf_to_gm(y, cce.ubuf(0, float32), 0, 1, 8, 0, 0)

    y = np.ones(64, np.float32)
    assert_clean(run(body, y))
    assert (y == 2).all()


@pytest.mark.parametrize(
    ("position", "capacity"),
    [(P.VECIN, 196608), (P.A1, 512 * 1024), (P.A2, 65536), (P.CO1, 131072)],
)
def test_each_memory_fills_to_the_byte(position, capacity):
    def body(extra):
        pipe = TPipe()
        queue_of(pipe, position, size=capacity - 32)
        queue_of(pipe, position, size=32 + extra)

    assert_clean(run(body, 0, type="MIX_AIC_1_2"))
    assert codes(run(body, 1, type="MIX_AIC_1_2")) == ["buffer-overflow"]


def in_pool(pipe, size, buffers):
    pool = TBufPool(P.VECCALC)
    pipe.InitBufPool(pool, size)
    queue_of(pool, num=buffers, size=32)


def allocate(queue, count):
    return [queue.AllocTensor(half) for _ in range(count)]


def beyond_depth(pipe):
    queue = queue_of(pipe, num=2)
    for tensor in allocate(queue, 2):
        queue.EnQue(tensor)
    queue.DeQue(half), queue.DeQue(half)


def through_another_queue(pipe):
    other = queue_of(pipe)
    other.EnQue(*allocate(queue_of(pipe), 1))
    other.DeQue(half)


def free_twice(pipe):
    queue = queue_of(pipe)
    for tensor in allocate(queue, 1) * 2:
        queue.FreeTensor(tensor)


def nine_buffers(pipe):
    queue = queue_of(pipe, num=9)
    for _ in range(20):
        cycle(queue)


@pytest.mark.parametrize(
    ("misuse", "says", "stops"),
    [
        (lambda pipe: allocate(queue_of(pipe, num=2), 3), "spins for ever", True),
        (lambda pipe: TQue(P.VECIN, 1).AllocTensor(half), "has no buffers", True),
        (lambda pipe: TBuf().Get(half), "has no memory", True),
        (lambda pipe: queue_of(TBufPool(P.VECIN)), "has no memory", True),
        (lambda pipe: queue_of(pipe).DeQue(half), "empty queue", False),
        (through_another_queue, "elsewhere", False),
        (lambda pipe: (queue_of(pipe), TPipe()), "second TPipe", False),
        (lambda pipe: queue_of(pipe, num=65), "room for 64", False),
        (lambda pipe: in_pool(pipe, 1024, 5), "room for 4", False),
        (beyond_depth, "depth of 1", False),
        (free_twice, "already free", False),
        (nine_buffers, "all 8 ids of V_MTE2", False),
    ],
)
def test_misuse_is_one_error_at_the_authors_line(misuse, says, stops):
    finding = only(run(lambda: misuse(TPipe())))
    assert (finding.code, finding.severity, finding.fatal) == ("queue-misuse", "error", stops)
    assert says in finding.message
    assert finding.locations[0].file == __file__


def test_a_second_pipe_is_only_a_warning_if_the_first_is_unused():
    assert codes(run(lambda: (TPipe(), queue_of(TPipe())))) == ["queue-misuse?"]


def test_a_queue_at_veccalc_is_only_a_warning():
    assert codes(run(lambda: TQue(P.VECCALC, 1))) == ["queue-misuse?"]


def test_a_pool_overflows_on_its_own():
    assert codes(run(lambda: in_pool(TPipe(), 64, 3))) == ["buffer-overflow"]


def test_an_enque_without_its_deque_is_left_over():
    def body():
        queue = queue_of(TPipe())
        queue.EnQue(queue.AllocTensor(half))

    assert codes(run(body)) == ["leftover-flag?"]


def test_a_literal_id_can_collide_with_a_queue():
    def body():
        queue = queue_of(TPipe())
        queue.EnQue(queue.AllocTensor(half))
        SetFlag(HardEvent.MTE2_V, EVENT_ID0)
        WaitFlag(HardEvent.MTE2_V, EVENT_ID0)
        queue.DeQue(half)

    assert codes(run(body)) == ["double-set"]


def test_unguarded_queue_code_runs_on_both_kinds_of_core():
    def body():
        pipe = TPipe()
        for position in (P.VECIN, P.VECOUT, P.A1, P.B2, P.CO1):
            cycle(queue_of(pipe, position, size=1024))

    assert_clean(run(body, type="MIX_AIC_1_2"))


@pytest.mark.parametrize("frees_early", [False, True])
def test_a_double_buffered_pipeline(frees_early):
    def body(x, y):
        pipe, source, target = TPipe(), GlobalTensor(half), GlobalTensor(half)
        source.SetGlobalBuffer(x)
        target.SetGlobalBuffer(y)
        inputs, outputs = queue_of(pipe, P.VECIN, 2), queue_of(pipe, P.VECOUT, 2)
        for at in range(0, 1024, 128):
            tile = inputs.AllocTensor(half)
            DataCopy(tile, source[at], 128)
            inputs.EnQue(tile)
            tile, out = inputs.DeQue(half), outputs.AllocTensor(half)
            if frees_early:
                inputs.FreeTensor(tile)
            Adds(out, tile, 1.0, 128)
            if not frees_early:
                inputs.FreeTensor(tile)
            outputs.EnQue(out)
            DataCopy(target[at], outputs.DeQue(half), 128)
            outputs.FreeTensor(out)

    x, y = np.arange(1024, dtype=np.float16), ascendsim.empty(1024, np.float16)
    result = run(body, x, y, jitter_seed=5)
    if frees_early:
        assert "only from work before FreeTensor" in only(result).notes[0]
    else:
        assert_clean(result)
        assert (y == x + 1).all()


def test_a_queue_hands_back_a_tensor_that_is_not_its_own():
    addresses = []

    def body():
        pipe, scratch = TPipe(), TBuf()
        que = queue_of(pipe)
        pipe.InitBuffer(scratch, 64)
        que.EnQue(scratch.Get(half))
        addresses.extend(int(each.GetPhyAddr()) for each in (que.DeQue(half), scratch.Get(half)))

    result = ascendsim.launch(ascendsim.kernel(body), check="report")
    assert [finding.code for finding in result.findings] == ["queue-misuse"]
    assert addresses[0] == addresses[1] > 0
