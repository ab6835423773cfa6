import numpy as np
import pytest

import ascendsim
from ascendsim import cce
from ascendsim.ascendc import *
from tests.harness import assert_same_bits, only_finding, run_in_ub
from tests.vector_model import unwritten


def broadcast(src, shape, axis, scratch_bytes=60_000, **options):
    def body(dst, src_tensor, probe):
        scratch = unwritten(uint8_t, scratch_bytes)
        Broadcast(dst, src_tensor, shape, src.shape, scratch, dim=len(shape), axis=axis)
        cce.vector_dup(probe.GetPhyAddr(), 1, 2, 1, 0, 8, 0)

    dst = np.full(np.prod(shape) + 40, 99, src.dtype)
    return run_in_ub(body, dst, src, np.zeros(256, half), **options)


@pytest.mark.parametrize("dtype", [int8_t, uint8_t, bfloat16_t, float32])
@pytest.mark.parametrize(
    ("src_shape", "shape", "axis", "scratch_bytes"),
    [
        ((1, 48), (1, 48), 0, 256),
        ((1,), (77,), 0, 256),
        ((1, 1), (3, 5), 1, 256),
        ((1, 48), (11, 48), 0, 2048),
        ((1, 4096), (3, 4096), 0, 40_000),
        ((16, 1), (16, 16), 1, 2048),
        ((300, 1), (300, 32), 1, 40_000),
        ((300, 1), (300, 21), 1, 60_000),
        ((101, 1), (101, 5), 1, 2400),
    ],
)
def test_every_lowering_matches_numpy(dtype, src_shape, shape, axis, scratch_bytes):
    src = (np.arange(np.prod(src_shape)) % 251 - 100).astype(dtype).reshape(src_shape)
    run = broadcast(src, shape, axis, scratch_bytes, auto_sync=False)
    assert run.codes == []
    assert_same_bits(run.arrays[0][:-40], np.broadcast_to(src, shape).ravel())
    assert (run.arrays[0][-40:] == 99).all()
    assert run.arrays[2].all(), "the call ends in normal mode with every lane enabled"
    timed = broadcast(src, shape, axis, scratch_bytes, auto_sync=False, data=False)
    assert (timed.result.cycles, timed.codes) == (run.result.cycles, [])


def test_more_rows_than_one_brcb_takes():
    src = np.arange(2045, dtype=np.int32).reshape(-1, 1)
    run = broadcast(src, (2045, 8), 1, scratch_bytes=65536)
    assert run.codes == []
    assert_same_bits(run.arrays[0][:-40], np.repeat(src, 8))


def test_scratch_defaults_to_what_the_pipe_has_left():
    @ascendsim.kernel
    def kernel(x, y):
        pipe, buffer = TPipe(), TBuf(TPosition.VECCALC)
        pipe.InitBuffer(buffer, 2048)
        src = buffer.Get(float32)
        cce.copy_gm_to_ubuf(src.GetPhyAddr(), x, 0, 1, 2, 0, 0)
        PipeBarrier(PIPE_ALL)
        BroadCast(src[16], src, [16, 16], [16, 1], dim=2, axis=1)
        PipeBarrier(PIPE_ALL)
        cce.copy_ubuf_to_gm(y, src[16].GetPhyAddr(), 0, 1, 32, 0, 0)

    x, y = np.arange(1, 17, dtype=float32), ascendsim.empty(256, float32)
    assert not ascendsim.launch(kernel, x, y).findings
    assert_same_bits(y, np.repeat(x, 16))


@pytest.mark.parametrize(
    ("src_shape", "axis", "code", "words"),
    [((1, 20), 0, "misaligned", "80 bytes"), ((4, 1), 1, "buffer-overflow", "1024 bytes")],
)
def test_shapes_that_the_lowering_cannot_do(src_shape, axis, code, words):
    def body(dst, src):
        Broadcast(dst, src, (4, 20), src_shape, unwritten(uint8_t, 512), dim=2, axis=axis)

    finding = only_finding(body, np.zeros(80, "f4"), np.zeros(24, "f4"))
    assert finding.code == code
    assert words in finding.message


def test_shapes_must_agree():
    with pytest.raises(ValueError, match=r"`srcShape` \[4, 1\] to `dstShape` \[4, 8\]"):
        broadcast(np.zeros((4, 1), "f4"), (4, 8), 0)
