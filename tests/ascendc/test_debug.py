import io
import pdb
import sys

import numpy as np
import pytest

from ascendsim.ascendc import *
from ascendsim.cce import get_block_idx, ubuf
from tests.sync_harness import assert_clean, codes, fill, load, run, store, sync


def test_print_runs_once_on_each_core(capsys):
    run(lambda: print(get_block_idx()), block_dim=3)
    assert sorted(capsys.readouterr().out.split()) == ["0", "1", "2"]


def test_breakpoint_stops_in_the_kernels_frame(monkeypatch):
    session = io.StringIO()

    def stop():
        commands = io.StringIO("p answer\np peek(ubuf(0, float32), 2).tolist()\ncontinue\n")
        debugger = pdb.Pdb(stdin=commands, stdout=session, nosigint=True, readrc=False)
        debugger.set_trace(sys._getframe(1))

    def body():
        answer = 6 * 7
        fill(0, 2.5)
        breakpoint()
        return answer

    monkeypatch.setattr(sys, "breakpointhook", stop)
    assert_clean(run(body))
    assert "42" in session.getvalue()
    assert "[2.5, 2.5]" in session.getvalue()


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (("%d of %lu, 100%%\n", 3, np.uint64(4)), "3 of 4, 100%"),
        (("%5.2f|%-3d|%x|%s|%c", np.float16(1.5), 7, 255, "a", 65), " 1.50|7  |ff|a|A"),
        (("%p", ubuf(64, half)), "0x40"),
        (("%u %x", -1, -2), "4294967295 fffffffe"),
        (("no newline",), "no newline"),
    ],
)
def test_printf_is_cs_and_labelled_by_core(arguments, text, capsys):
    run(lambda: printf(*arguments), type="MIX_AIC_1_2")
    lines = sorted(capsys.readouterr().out.splitlines())
    assert lines == [f"[{core}] {text}" for core in ("aic0", "aiv0", "aiv1")]


def test_printf_says_when_arguments_are_missing():
    with pytest.raises(TypeError, match="more than 1 argument"):
        run(lambda: printf("%d %d", 1))


def pipeline(x, y, look):
    tensor = LocalTensor(float32, TPosition.VECIN, 0, 64)
    load(0, x)
    sync(PIPE_MTE2, PIPE_V)
    look(tensor)
    Adds(tensor, tensor, 1.0, 64)
    look(tensor)
    sync(PIPE_V, PIPE_MTE3)
    store(y, 0)
    look(y)


def test_peek_sees_pending_writes_and_disturbs_nothing():
    x, seen = np.arange(64, dtype=np.float32), []
    plain = run(pipeline, x, np.zeros_like(x), lambda _: None)
    peeked = run(pipeline, x, np.zeros_like(x), lambda source: seen.append(peek(source, 64)))
    assert (np.array(seen) == [x, x + 1, x + 1]).all()
    assert_clean(peeked)
    assert [r[:5] for r in peeked.timeline] == [r[:5] for r in plain.timeline]


def test_peek_hides_no_race_and_reports_no_dirty_bytes():
    def body(x, y):
        load(0, x)
        assert np.isnan(peek(ubuf(0, float32), 65)).tolist() == [False] * 64 + [True]
        store(y, 0)

    y = np.zeros(64, np.float32)
    assert codes(run(body, np.ones(64, np.float32), y)) == ["race"]
    assert np.isnan(y).all()


def test_peek_sees_this_cores_scalar_stores():
    def body(x):
        x[1] = ubuf(0, int32_t)[1] = 5
        assert peek(x, 3).tolist() == [0, 5, 0]
        assert peek(ubuf(4, int32_t), 1) == 5

    assert_clean(run(body, np.zeros(8, np.int32)))


def test_peek_refuses_what_is_not_there():
    with pytest.raises(ValueError, match="the memory has 32"):
        run(lambda x: peek(x, 9), np.zeros(8, np.int32))
    with pytest.raises(TypeError, match="count"):
        run(lambda x: peek(x), np.zeros(8, np.int32))


@pytest.mark.parametrize("dtype", [half, bfloat16_t, int32_t])
def test_dump_tensor(dtype, capsys):
    def body():
        tensor = LocalTensor(dtype, TPosition.VECCALC, 64, 16)
        Duplicate(tensor, 3 + GetBlockIdx(), 16)
        DumpTensor(tensor, 7, 2)

    run(body, block_dim=2)
    out = capsys.readouterr().out.replace(".", "")
    assert "[aiv1] DumpTensor desc=7" in out
    assert "at UB 0x40:\n[4, 4]" in out
    run(body, data=False)
    assert "unknown with data=False" in capsys.readouterr().out
