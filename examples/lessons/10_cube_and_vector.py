"""Lesson 10. Cube and vector together.

An AI Core is one cube core (AIC) and two vector cores (AIV). A MIX kernel runs on all three, and
each takes its own branch. They share no local memory, so data passes through a workspace in GM,
and cross-core flags say when it is there.

Here y = exp(a @ w.T). The cube core multiplies tile after tile and announces each one. The vector
cores follow behind, and take half of every tile each.

Try: signal from PIPE_M instead of PIPE_FIX. Why is that too early?
"""

import numpy as np
from language import chosen

import ascendsim
from ascendsim.ascendc import *

TILES = 4
M, K, N = 128, 16, 128  # one tile. With K = 16 there is one strip, so rows are fractals already
TILE_READY = 0  # the id of a cross-core flag
AIC_WITH_ITS_AIVS = 2  # the flag's mode


def in_gm(pointer, dtype):
    tensor = GlobalTensor(dtype)
    tensor.SetGlobalBuffer(pointer)
    return tensor


def hand_over(event):
    SetFlag(event, EVENT_ID0)
    WaitFlag(event, EVENT_ID0)


def multiply(a, w, products):
    a_l0 = LocalTensor(half, TPosition.A2, 0, TILES * M * K)
    w_l0 = LocalTensor(half, TPosition.B2, 0, N * K)
    c_l0 = LocalTensor(float32, TPosition.CO1, 0, M * N)
    LoadData(a_l0, a, LoadData2DParams(repeatTimes=TILES * M // 16, srcStride=1))
    LoadData(w_l0, w, LoadData2DParams(repeatTimes=N // 16, srcStride=1))
    hand_over(HardEvent.MTE2_M)

    as_rows = FixpipeParamsV220(nSize=N, mSize=M, srcStride=M, dstStride=N)
    for i in range(TILES):
        Mmad(c_l0, a_l0[i * M * K], w_l0, MmadParams(m=M, n=N, k=K))
        hand_over(HardEvent.M_FIX)
        Fixpipe(products[i * M * N], c_l0, as_rows)
        CrossCoreSetFlag(AIC_WITH_ITS_AIVS, PIPE_FIX, TILE_READY)  # sent once FIX has stored it
        hand_over(HardEvent.FIX_M)  # the next product reuses c_l0


def activate(products, y, wait_for_cube):
    share = M * N // 2
    for i in range(TILES):
        at = i * M * N + GetSubBlockIdx() * share  # GetSubBlockIdx() is 0 or 1
        tile = LocalTensor(float32, TPosition.VECCALC, i * share * 4, share)

        if wait_for_cube:
            CrossCoreWaitFlag(TILE_READY)  # the flag counts, so the cube core may run ahead
        DataCopy(tile, products[at], share)
        hand_over(HardEvent.MTE2_V)
        Exp(tile, tile, share)
        hand_over(HardEvent.V_MTE3)
        DataCopy(y[at], tile, share)


@ascendsim.kernel(type="MIX_AIC_1_2")
def exp_of_product(a, w, products, y, wait_for_cube):
    InitSocState()
    if ASCEND_IS_AIC:
        multiply(in_gm(a, half), in_gm(w, half), in_gm(products, float32))
    if ASCEND_IS_AIV:
        activate(in_gm(products, float32), in_gm(y, float32), wait_for_cube)


def run(a, w, wait_for_cube):
    products = ascendsim.empty((TILES * M, N), np.float32, scratch=True)
    y = ascendsim.empty((TILES * M, N), np.float32)
    return y, ascendsim.launch(exp_of_product, a, w, products, y, wait_for_cube, check="report")


if __name__ == "__main__":
    exp_of_product = chosen(exp_of_product)  # --cpp picks the C++ form
    random = np.random.default_rng(0)
    a = random.uniform(-1, 1, (TILES * M, K)).astype(np.float16)
    w = random.uniform(-1, 1, (N, K)).astype(np.float16)

    y, result = run(a, w, wait_for_cube=True)
    print("See how each load of the vector core follows a store of the cube core's FIX:\n")
    print(result)
    print("y matches exp(a @ w.T):", np.allclose(y, np.exp(a.astype(np.float32) @ w.T)))

    wrong, racy = run(a, w, wait_for_cube=False)
    print("\nWithout the wait, the race is between cores:\n")
    print(racy.errors[0])
