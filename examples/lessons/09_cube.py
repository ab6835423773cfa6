"""Lesson 9. The cube, and fractal layouts.

Matrices are multiplied on another kind of core, the cube core, with memories and pipes of its own:

    GM --MTE2--> L1 --MTE1--> L0A and L0B --M--> L0C --FIX--> GM

In one cycle, pipe M multiplies two fractals: squares of 16 x 16 halves, each stored as 512
consecutive bytes. So a matrix must be cut into fractals on its way in, and each memory wants
them in its own order. Memory does not remember a layout: getting it right is up to you.

The kernel computes a @ w.T, as a linear layer does.

Try: change M, K and N to other multiples of 16. How do the cycles of M follow?
"""

import numpy as np
from language import chosen

import ascendsim
from ascendsim.ascendc import *

M, K, N = 32, 48, 64
FRACTAL = 16 * 16  # elements


def in_gm(pointer, dtype):
    tensor = GlobalTensor(dtype)
    tensor.SetGlobalBuffer(pointer)
    return tensor


def hand_over(event):
    SetFlag(event, EVENT_ID0)
    WaitFlag(event, EVENT_ID0)


def load_as_fractals(dst, src, rows, columns):
    """From row-major ("ND") to "NZ": strips of 16 columns, one after the other."""
    layout = Nd2NzParams(
        ndNum=1, nValue=rows, dValue=columns, srcDValue=columns, dstNzC0Stride=rows, dstNzNStride=1
    )
    DataCopy(dst, src, layout)


@ascendsim.kernel(type="AIC_ONLY")
def linear(a, w, c, l1_copy, m, k, n):
    InitSocState()
    a_l1 = LocalTensor(half, TPosition.A1, 0, m * k)
    w_l1 = LocalTensor(half, TPosition.B1, m * k * 2, n * k)
    a_l0 = LocalTensor(half, TPosition.A2, 0, m * k)
    w_l0 = LocalTensor(half, TPosition.B2, 0, n * k)
    c_l0 = LocalTensor(float32, TPosition.CO1, 0, m * n)

    load_as_fractals(a_l1, in_gm(a, half), m, k)
    load_as_fractals(w_l1, in_gm(w, half), n, k)
    hand_over(HardEvent.MTE2_MTE1)

    # L0A wants the fractals row by row, so pick one from each strip. L0B takes them as they are.
    for row in range(m // 16):
        across = LoadData2DParams(startIndex=row, repeatTimes=k // 16, srcStride=m // 16)
        LoadData(a_l0[row * 16 * k], a_l1, across)
    LoadData(w_l0, w_l1, LoadData2DParams(repeatTimes=n * k // FRACTAL, srcStride=1))
    hand_over(HardEvent.MTE1_M)

    Mmad(c_l0, a_l0, w_l0, MmadParams(m=m, n=n, k=k))
    hand_over(HardEvent.M_FIX)

    # The product is in fractals too, of float32. The fixpipe turns them back into rows.
    Fixpipe(in_gm(c, float32), c_l0, FixpipeParamsV220(nSize=n, mSize=m, srcStride=m, dstStride=n))

    # Only for the lesson: copy `a` out of L1 byte for byte, to see how it lies there.
    hand_over(HardEvent.MTE2_MTE3)
    DataCopy(in_gm(l1_copy, half), a_l1, m * k)


if __name__ == "__main__":
    linear = chosen(linear)  # --cpp picks the C++ form
    a = np.arange(M * K).reshape(M, K).astype(np.float16)
    w = np.random.default_rng(0).integers(-2, 3, (N, K)).astype(np.float16)
    c = ascendsim.empty((M, N), np.float32)
    l1_copy = ascendsim.empty((M * K // FRACTAL, 16, 16), np.float16)
    result = ascendsim.launch(linear, a, w, c, l1_copy, M, K, N)

    print("In L1 the fractals of `a` run down each strip of 16 columns:")
    for number, fractal in enumerate(l1_copy):
        row, column = divmod(int(fractal[0, 0]), K)  # each element of `a` is its own index
        print(f"  fractal {number} is a[{row}:{row + 16}, {column}:{column + 16}]")
    print("In NumPy, that order is a.reshape(M, K // 16, 16).transpose(1, 0, 2).")

    print("\nc equals a @ w.T:", np.array_equal(c, a.astype(np.float32) @ w.T))
    print("\nThe product is the least of the work. The art is to keep M fed:\n")
    print(result)
