"""The platform and the vendor's tilers."""

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ascendsim import ascendc as ac
from ascendsim.ascendc import CoreMemType, CubeFormat, TPosition
from ascendsim.host.watching import watching
from tests.matmul.harness import FLOATS, all_tiles, launch, problem

GM = (TPosition.GM, CubeFormat.ND)


def tiler_for(m, n, k, dtype=ac.half, cores=24, transposed=(False, False)):
    tiler = ac.MultiCoreMatmulTiling(ac.PlatformAscendCManager.GetInstance())
    tiler.SetAType(*GM, dtype, transposed[0])
    tiler.SetBType(*GM, dtype, transposed[1])
    tiler.SetCType(*GM, ac.DataType.DT_FLOAT)
    tiler.SetOrgShape(m, n, k)
    tiler.SetShape(-1, -1, k)
    tiler.SetDim(cores)
    return tiler


def tiling_of(tiler):
    tiling = ac.TCubeTiling()
    assert tiler.GetTiling(tiling) == 0
    return tiling


def test_the_platform_is_the_chip_in_use():
    with watching(print, "910B4"):
        platform = ac.PlatformAscendCManager.GetInstance()
    assert (platform.GetCoreNumAic(), platform.GetCoreNumAiv()) == (20, 40)
    assert platform.GetCoreMemSize(CoreMemType.UB) == 192 * 1024 - 256
    assert platform.GetCoreMemSize(CoreMemType.L0_C) == 128 * 1024
    assert [platform.CalcTschNumBlocks(n, 20, 40) for n in (1, 39, 41)] == [1, 20, 0]
    platform.ReserveLocalMemory(ac.ReservedSize.RESERVED_SIZE_16K)
    assert platform.GetCoreMemSize(CoreMemType.UB) == 176 * 1024 - 256


@settings(max_examples=15)
@given(st.integers(1, 300), st.integers(1, 700), st.integers(1, 1300), st.data())
def test_a_tiling_covers_the_product(m, n, k, data):
    dtype, cores = data.draw(st.sampled_from([*FLOATS, ac.int8_t])), data.draw(st.integers(1, 8))
    tiler = tiler_for(m, n, k, dtype, cores)
    tiler.EnableMultiCoreSplitK(data.draw(st.booleans()))
    t, (used, down, across) = tiling_of(tiler), tiler.GetCoreNum()
    a, b, c = problem(m, n, k, dtype, np.int32 if dtype is ac.int8_t else np.float32)

    def body(mm, a, b, c):
        places = np.unravel_index(ac.GetBlockIdx(), (down, across, cores), order="F")
        i, j, s = (int(p) * size for p, size in zip(places, tiler.GetSingleShape(), strict=True))
        mm.SetTail(*map(min, tiler.GetSingleShape(), (m - i, n - j, k - s)))
        mm.SetTensorA(a[i * k + s])
        mm.SetTensorB(b[s * n + j])
        mm.IterateAll(c[i * n + j], 1)

    config = data.draw(st.sampled_from([ac.CFG_NORM, ac.CFG_MDL]))
    launch(body, t, a, b, c, config=config, block_dim=used)
    assert used <= cores and (c == a.astype("f8") @ b.astype("f8")).all()


@settings(max_examples=60)
@given(*[st.integers(1, 20000)] * 3, st.sampled_from([2, 4]), st.tuples(*[st.booleans()] * 2))
def test_a_tiling_obeys_the_manuals_rules(m, n, k, itemsize, transposed):
    tiler = tiler_for(m, n, k, f"f{itemsize}", transposed=transposed)
    tiler.EnableBias(True)
    t = tiling_of(tiler)
    a_bytes, b_bytes = t.baseM * t.baseK * itemsize, t.baseN * t.baseK * itemsize
    assert t.usedCoreNum == -(-m // t.singleCoreM) * -(-n // t.singleCoreN) <= 24
    assert not (t.baseM % 16 or t.baseN % 16 or t.baseK % 16)
    assert max(a_bytes * t.dbL0A, b_bytes * t.dbL0B) <= 64 * 1024
    assert 4 * t.baseM * t.baseN * t.dbL0C <= 128 * 1024 and 4 * t.baseN <= 1024
    assert t.depthA1 / (t.stepM * t.stepKa) in (1, 2) and t.depthB1 / (t.stepN * t.stepKb) in (1, 2)
    assert t.depthA1 * a_bytes + t.depthB1 * b_bytes + 4 * t.baseN <= 512 * 1024 - 256


def test_what_is_asked_for_is_kept():
    tiler = tiler_for(1000, 3000, 500)
    tiler.SetFixSplit(64, -1, 32)
    tiler.SetSplitRange(maxBaseN=100)
    tiler.SetSingleShape(singleMIn=500)
    tiler.SetAlignSplit(-1, 384, -1)
    tiler.SetTraverse(ac.MatrixTraverse.FIRSTN)
    tiler.SetBufferSpace(40000)
    t = tiling_of(tiler)
    assert (t.baseM, t.baseN, t.baseK, t.singleCoreM, t.singleCoreN) == (64, 96, 32, 500, 384)
    assert t.iterateOrder == 1 and 2 * 32 * (64 * t.depthA1 + 96 * t.depthB1) <= 40000
    ac.MultiCoreMatmulGetTmpBufSize(t, sizes := ac.SysTilingTempBufSize())
    assert sizes.l0cSize == 4 * 64 * 96 and 0 < sizes.l1Size <= 40000


def test_a_tile_of_c_in_ub_fits_the_room_that_is_left():
    tiler = tiler_for(1024, 1024, 64)
    tiler.SetCType(TPosition.VECIN, CubeFormat.ND, np.float32)
    tiler.SetBufferSpace(-1, -1, 20000)
    t = tiling_of(tiler)
    assert 10000 < 4 * t.baseM * t.baseN <= 20000


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda tiler: tiler.SetFixSplit(256, 256), "no tile"),
        (lambda tiler: (tiler.SetSingleShape(20), tiler.SetFixSplit(64)), "baseM is fixed at 64"),
        (lambda tiler: tiler.SetShape(0, 1, 1), "at least 1"),
        (lambda tiler: tiler.SetDim(0), "0 cores"),
        (lambda tiler: tiler.SetBType(*GM, ac.DataType.DT_INT8), "A and B must both be"),
    ],
)
def test_failure_gives_minus_one_and_says_why(mistake, words):
    mistake(tiler := tiler_for(512, 512, 512))
    with pytest.warns(UserWarning, match=words):
        assert tiler.GetTiling(ac.TCubeTiling()) == -1
    assert tiler.SetFixSplit(24) == tiler.SetBufferSpace(1 << 20) == -1


def test_a_recorded_tiling_takes_the_place_of_the_tilers(tmp_path, monkeypatch):
    recorded = ac.TCubeTiling(1, 40, 48, 32, 32, 40, 48, 32, 16, 16, 16, 6, 4, 3, 2, stepKa=2)
    path = tmp_path / "tilings.bin"
    np.int32([attrs.astuple(ac.TCubeTiling(M=7)), attrs.astuple(recorded)]).tofile(path)
    monkeypatch.setenv("ASCENDSIM_MATMUL_TILINGS", str(path))
    assert path.stat().st_size == 2 * 200 and tiling_of(tiler_for(40, 48, 32)) == recorded
    assert tiling_of(tiler_for(40, 48, 64)).baseK == 64
    a, b, c = problem(40, 48, 32)
    launch(all_tiles, recorded, a, b, c)
    assert (c == a.astype("f8") @ b.astype("f8")).all()
    path.write_bytes(bytes(30))
    with pytest.raises(ValueError, match="30 bytes"):
        tiling_of(tiler_for(40, 48, 32))
