"""The measured loops of one block that time a single mechanism each."""

import ascendsim
from ascendsim import ascendc
from ascendsim.cce import *

from .launching import hand_over, launch, tensor

TURNS = 200
SIDE = 128
ROWS = PITCH = 4096  # of the wider matrix that a tile is cut from


def loop(kernel, *arguments, **options):
    return launch(kernel, tensor(ROWS, PITCH), *arguments, **options)


@ascendsim.kernel
def dependent_calls(_, name):
    x, y, z = (ascendc.LocalTensor(half, ascendc.TPosition.VECCALC, 512 * i, 256) for i in range(3))
    for _ in range(TURNS):
        getattr(ascendc, name)(z, x, y, 256)


@ascendsim.kernel(type="AIC_ONLY")
def loads_to_l0a(_):
    for _ in range(TURNS):
        load_cbuf_to_ca(ca(0, half), cbuf(0, half), 0, 32, 1, 0, 0, 0, 0)


@ascendsim.kernel(type="AIC_ONLY")
def fixpipes(memory):
    set_nd_para(1)
    for _ in range(TURNS):
        target = memory.cast(float32)
        copy_matrix_cc_to_gm(target, cc(0, float32), 0, SIDE, SIDE, SIDE, SIDE, 0, 0, 0, 0, 1)
        pipe_barrier(PIPE_FIX)


@ascendsim.kernel(type="AIC_ONLY")
def loads_as_nz(memory):
    """Two tiles that it has not read before: a dense one, and one of a wider matrix."""
    for turn in range(TURNS):
        band, column = divmod(2 * turn * SIDE, PITCH)
        dense, wide = (ROWS // 2 * PITCH + turn * SIDE * SIDE), band * SIDE * PITCH + column
        for slot, (at, pitch) in enumerate(((dense, SIDE), (wide, PITCH))):
            source, target = memory + at, cbuf(0x8000 * slot, half)
            copy_gm_to_cbuf_multi_nd2nz_b16(target, source, 0, 1, SIDE, SIDE, 0, pitch, SIDE, 1, 0)
        pipe_barrier(PIPE_MTE2)


@ascendsim.kernel(type="AIC_ONLY")
def _one_product():
    for row in range(8):
        at = row * 16 * SIDE
        load_cbuf_to_ca(ca(0, half) + at, cbuf(0, half), row, 8, 8, 0, 0, 0, 0)
        load_cbuf_to_cb(cb(0, half) + at, cbuf(0x8000, half), row, 8, 8, 0, 0, 1, 0)
    hand_over(PIPE_MTE1, PIPE_M)
    mad(cc(0, float32), ca(0, half), cb(0, half), SIDE, SIDE, SIDE, 0, 0, 0, 1)


def one_product(**options):
    """Two tiles of halves go from L1 to L0, B transposed, and are multiplied."""
    return launch(_one_product, **options)


@ascendsim.kernel(type="MIX_AIC_1_1")
def _handoff(memory):
    ascendc.SyncAll(isAIVOnly=False)
    if ASCEND_IS_AIV:
        x, y = ubuf(0, half), ubuf(512, half)
        copy_gm_to_ubuf(x, memory, 0, 1, 16, 0, 0)
        hand_over(PIPE_MTE2, PIPE_V)
        vadd(y, x, x, 2, 1, 1, 1, 8, 8, 8)
        hand_over(PIPE_V, PIPE_MTE3)
        copy_ubuf_to_gm(memory + 256, y, 0, 1, 16, 0, 0)


def handoff(**options):
    """After a barrier with the cube core, the vector core loads, adds and stores 512 B."""
    return launch(_handoff, tensor(512), l2="warm", **options)
