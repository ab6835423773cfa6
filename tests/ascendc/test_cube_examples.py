"""Whole products with the parameters of the vendor's samples.

Source: cannmirror/asc-devkit, examples/01_simd_cpp_api/03_basic_api/03_matrix_compute.
"""

import numpy as np

from ascendsim import ascendc as ac
from ascendsim.ascendc import HardEvent, TPosition
from tests.cube_harness import exact_product, hashed, run_on_cube, unwritten


def sync(event):
    ac.SetFlag(event, 0)
    ac.WaitFlag(event, 0)


def run_sample(a, b, heights, load, shape, sizes):
    """GM to L1 with the given zN heights, `load` to L0, one Mmad and one Fixpipe."""
    m, n, k = shape
    c = np.full((m, n), -9999, np.float32)

    def body(a_gm, b_gm, c_gm, a1, b1, a2, b2, c0):
        for dst, src, (rows, columns), height in (
            (a1, a_gm, a.shape, heights[0]),
            (b1, b_gm, b.shape, heights[1]),
        ):
            ac.DataCopy(dst, src, ac.Nd2NzParams(1, rows, columns, 0, columns, height, 1, 0))
        sync(HardEvent.MTE2_MTE1)
        load(a1, b1, a2, b2)
        sync(HardEvent.MTE1_M)
        ac.Mmad(c0, a2, b2, ac.MmadParams(m, n, k, 0, False, True))
        sync(HardEvent.M_FIX)
        ac.Fixpipe(c_gm, c0, ac.FixpipeParamsV220(n, m, -(-m // 16) * 16, n, False))

    positions = (TPosition.A1, TPosition.B1, TPosition.A2, TPosition.B2)
    inputs = [unwritten(at, a.dtype, size) for at, size in zip(positions, sizes, strict=False)]
    run = run_on_cube(body, a, b, c, *inputs, unwritten(TPosition.CO1, np.float32, sizes[-1]))
    assert run.findings == []
    return c, run.arrays[3:]


def test_half_with_2d_loads():
    a, b = hashed((40, 70), np.float16, 7, 3), hashed((70, 50), np.float16, 11, 5)

    def load(a1, b1, a2, b2):
        for i in range(3):
            ac.LoadData(a2[i * 1280], a1[i * 256], (0, 5, 3, 0, 0, False, 0))
        for i in range(5):
            ac.LoadData(b2[i * 1024], b1[i * 256], (0, 4, 5, 0, 0, True, 0))

    sizes = (3840, 5120, 3840, 5120, 3072)
    c, (a1, b1, a2, b2, c0) = run_sample(a, b, (48, 80), load, (40, 50, 70), sizes)
    assert list(c[0, :4]) == [51, -41, -66, -65] and (c == exact_product(a, b)).all()
    assert a1[1044] == a2[1556] == a[17, 20] and b1[2881] == b2[1556] == b[20, 33]
    assert c0[1809] == c[17, 33]


def test_float32_with_3d_loads():
    a, b = hashed((30, 40), np.float32, 7, 3), hashed((40, 70), np.float32, 11, 5)

    def load(a1, b1, a2, b2):
        ac.LoadData(a2, a1, ac.LoadData3DParamsV2([0] * 4, 1, 32, 40, 40, 32))
        ac.LoadData(b2, b1, ac.LoadData3DParamsV2([0] * 4, 1, 48, 72, 72, 48, enTranspose=True))

    sizes = (1280, 3456, 1280, 3840, 2560)
    c, (a1, b1, a2, b2, c0) = run_sample(a, b, (32, 48), load, (30, 70, 40), sizes)
    assert list(c[0, :4]) == [-45, -64, -21, -8] and (c == exact_product(a, b)).all()
    assert a1[652] == a2[908] == a[17, 20] and b1[1697] == b2[1548] == b[20, 33]
    assert c0[1297] == c[17, 33]


def test_gemv_reads_a_as_a_plain_vector():
    a, b = hashed((1, 256), np.float16, 7, 3), hashed((32, 256), np.float16, 11, 5)

    def load(a1, b1, a2, b2):
        ac.LoadData(a2, a1, (0, 1, 1))
        ac.LoadData(b2, b1, (0, 32, 1))

    c, _ = run_sample(a, b, (1, 32), load, (1, 32, 256), (256, 8192, 256, 8192, 512))
    assert list(c[0, :4]) == [124, 1, -188, -136] and (c == exact_product(a, b.T)).all()
