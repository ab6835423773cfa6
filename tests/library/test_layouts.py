"""Pad, UnPad, the transposes, and the sizes for Broadcast, against NumPy's reshaping."""

import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import *
from tests.harness import assert_same_bits
from tests.library.harness import only_finding, run, scratch

DT_HALF = DataType.DT_FLOAT16


def counting(shape, dtype):
    return (np.arange(np.prod(shape)) % 2000 + 1).astype(dtype).reshape(shape)


def padded(x, *axes):
    """With zeros, to multiples of 16."""
    return np.pad(x, [(0, -n % 16 * (axis in axes)) for axis, n in enumerate(x.shape)])


@pytest.mark.parametrize("dtype", [half, int16_t, float32, uint32_t])
@pytest.mark.parametrize(
    ("rows", "width", "left", "right"), [(16, 15, 0, 1), (8, 139, 2, 3), (2, 4105, 7, 0)]
)
def test_pad_and_unpad(dtype, rows, width, left, right):
    x, pitch = counting((rows, width), dtype), left + width + right
    _, nbytes = GetPadMaxMinTmpSize(x.shape, x.itemsize)
    tiling = PadTilingFunc(x.shape, x.shape, nbytes, x.itemsize)

    def body(y, z, x, tmp):
        Pad(y, x, PadParams(left, right, 321), tmp, tiling)
        PipeBarrier(PIPE_V)
        UnPad(z, y, (0, right), tmp, UnPadTilingFunc((rows, pitch), 0, x.dtype.itemsize))

    blanks = np.zeros((rows, pitch), dtype), np.zeros((rows, pitch - right), dtype)
    y, z, *_ = run(body, *blanks, x, scratch(nbytes))
    assert_same_bits(y, np.pad(x, [(0, 0), (left, right)], constant_values=321))
    assert_same_bits(z, y[:, : pitch - right])


@pytest.mark.parametrize("dtype", [half, int32_t])
def test_pad_overwrites_the_spare_columns_of_whole_rows(dtype):
    x = counting((300, 32), dtype)
    tiling = PadTilingFunc(x.shape, (300, 29), 0, x.itemsize)
    y, _ = run(lambda y, x: Pad(y, x, (0, 2, -5), tiling), np.zeros_like(x), x)
    x[:, 29:31] = -5
    assert_same_bits(y, x)


def test_pad_must_end_on_a_block():
    def body(y, x, tmp):
        Pad(y, x, (1, 1, 0), tmp, PadTiling(16, 15, 15))

    finding = only_finding(body, np.zeros(512, half), np.zeros(240, half), scratch(1024))
    assert finding.code == "misaligned" and "rightPad` is 17" in finding.message


def nz(x):
    """[..., S, D] as [..., D / 16, S, 16]."""
    return x.reshape(*x.shape[:-1], -1, 16).swapaxes(-3, -2)


def joined(x):
    """[B, N, S, D] as [B, S, N * D]."""
    return x.swapaxes(1, 2).reshape(x.shape[0], x.shape[2], -1)


LAYOUTS = {
    "heads, NZ": lambda x: nz(padded(x, 2, 3)),
    "heads, ND": lambda x: padded(x, 2, 3),
    "swapped, NZ": lambda x: nz(padded(x, 2, 3).swapaxes(1, 2)),
    "swapped, ND": lambda x: padded(x, 2, 3).swapaxes(1, 2),
    "joined, NZ": lambda x: nz(padded(joined(x), 1, 2)),
    "joined, ND": lambda x: padded(joined(x), 1, 2),
}


@pytest.mark.parametrize("dtype", [half, float32])
@pytest.mark.parametrize("shape", [(2, 3, 32, 32), (1, 5, 9, 3), (2, 3, 20, 27)])
@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        (TransposeType.TRANSPOSE_NZ2ND_0213, "heads, NZ", "swapped, ND"),
        (TransposeType.TRANSPOSE_NZ2NZ_0213, "heads, NZ", "swapped, NZ"),
        (TransposeType.TRANSPOSE_NZ2NZ_012_WITH_N, "joined, NZ", "heads, NZ"),
        (TransposeType.TRANSPOSE_NZ2ND_012_WITH_N, "joined, NZ", "heads, ND"),
        (TransposeType.TRANSPOSE_NZ2ND_012_WITHOUT_N, "heads, NZ", "joined, ND"),
        (TransposeType.TRANSPOSE_NZ2NZ_012_WITHOUT_N, "heads, NZ", "joined, NZ"),
    ],
)
def test_transposes_of_heads(dtype, shape, kind, old, new):
    x = counting(shape, dtype)
    src, expected = LAYOUTS[old](x), LAYOUTS[new](x)
    _, nbytes = GetTransposeMaxMinTmpSize(shape, x.itemsize, kind)
    tiling = GetTransposeTilingInfo(shape, nbytes, x.itemsize, kind)
    arrays = np.zeros(expected.shape, dtype), src, scratch(nbytes)
    y, *_ = run(lambda y, x, tmp: Transpose(y, x, tmp, kind, tiling), *arrays)
    assert_same_bits(y[expected != 0], expected[expected != 0])


@pytest.mark.parametrize("dtype", [uint16_t, float32])
@pytest.mark.parametrize("shape", [(16, 16), (48, 80), (16, 1024)])
def test_transpose_of_a_matrix(dtype, shape):
    x = counting(shape, dtype)
    tiling = GetConfusionTransposeOnlyTilingInfo(shape, 0, x.itemsize)
    kind = TransposeType.TRANSPOSE_ND2ND_ONLY
    y, _ = run(lambda y, x: ConfusionTranspose(y, x, kind, tiling), np.zeros(shape[::-1], dtype), x)
    assert_same_bits(y, x.T)


def test_the_transposes_of_other_chips_are_refused():
    with pytest.raises(ValueError, match=r"on an A2, .* got 13"):
        GetTransposeTilingInfo((2, 3, 4), 0, 2, 13)


@pytest.mark.parametrize("blocked", [DataFormat.NDC1HWC0, DataFormat.FRACTAL_Z_3D])
@pytest.mark.parametrize("shape", [(16, 16, 1, 4, 4), (2, 19, 2, 3, 5), (17, 3, 1, 5, 7)])
def test_trans_data_there_and_back(blocked, shape):
    n, c, d, h, w = shape
    x = counting(shape, half)
    plain = padded(x.reshape(n, c, d, h * w), 3)
    if blocked is DataFormat.NDC1HWC0:
        expected = padded(x, 1).reshape(n, -1, 16, d, h, w).transpose(0, 3, 1, 4, 5, 2)
    else:
        split = padded(x, 0, 1).reshape(-(-n // 16), 16, -1, 16, d, h, w)
        expected = split.transpose(4, 2, 5, 6, 0, 1, 3)
    sides = [(DataFormat.NCDHW, shape, plain), (blocked, expected.shape, expected)]
    for (old, old_shape, src), (new, new_shape, dst) in (sides, sides[::-1]):
        config, params = TransDataConfig(old, new), TransDataParams(old_shape, new_shape)
        _, nbytes = GetTransDataMaxMinTmpSize(None, old_shape, new_shape, DT_HALF, config)

        def body(y, x, tmp, config=config, params=params):
            TransData(config, y, x, tmp, params)

        assert_same_bits(run(body, np.full(dst.shape, -1, half), src, scratch(nbytes))[0], dst)


def test_trans_data_checks_one_shape_against_the_other():
    with pytest.raises(ValueError, match=r"is \[1, 2, 2, 3, 5, 16\] in NDC1HWC0"):
        GetTransDataMaxMinTmpSize(None, (1, 17, 2, 3, 5), (1, 2, 1, 3, 5, 16), DT_HALF, (5, 6))


@pytest.mark.parametrize("dtype", [int8_t, half, float32])
@pytest.mark.parametrize(("shape", "axis"), [((5, 64), 0), ((37, 64), 1), ((37, 21), 1)])
@pytest.mark.parametrize("roomy", [True, False])
def test_the_sizes_for_broadcast_suffice(dtype, shape, axis, roomy):
    x = (counting(shape, int) % 100).astype(dtype).take([0], axis)
    sizes = GetBroadCastMaxMinTmpSize(None, x.shape, shape, x.itemsize, False)

    def body(y, x_tensor, tmp):
        Broadcast(y, x_tensor, shape, x.shape, tmp, dim=2, axis=axis)

    assert_same_bits(run(body, np.zeros(shape, dtype), x, scratch(sizes[not roomy]))[0], x)


def test_fill_of_gm():
    @ascendsim.kernel
    def kernel(y):
        TPipe()
        tensor = GlobalTensor(float32)
        tensor.SetGlobalBuffer(y)
        Fill(tensor, 13, 2.5)

    y = np.zeros(16, float32)
    ascendsim.launch(kernel, y)
    assert y.tolist() == [2.5] * 13 + [0] * 3
