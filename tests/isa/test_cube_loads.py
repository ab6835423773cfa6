"""2-D, transposing and 3-D loads, against layouts built with plain NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ascendsim
from ascendsim import ascendc as ac
from ascendsim import cce
from ascendsim.ascendc import TPosition
from tests.cube_harness import as_zn, as_zz, holding, packed, run_on_cube, unwritten

A1, A2, B2 = TPosition.A1, TPosition.A2, TPosition.B2


def counting(count, dtype=np.float16):
    return np.arange(1, count + 1).astype(dtype)


def load(call, position, source, count):
    """What `call(dst, src)` leaves in `count` elements of L0 that were all -1."""
    before = np.full(count, -1).astype(source.dtype)
    run = run_on_cube(
        call, holding(position, before), holding(A1, source), suppress=["leftover-mode"]
    )
    assert run.findings == []
    return run.arrays[0]


def pointers(intrinsic, *operands):
    return lambda dst, src: intrinsic(dst.GetPhyAddr(), src.GetPhyAddr(), *operands)


def test_2d_load_has_a_source_pitch_and_a_destination_gap():
    """The first transposing example of the vendor's LoadData page."""
    source = counting(768).reshape(3, 16, 16)
    params = ac.LoadData2DParams(0, 2, 2, 0, 2, True, 0)
    got = load(lambda dst, src: ac.LoadData(dst, src, params), A2, source, 1024).reshape(4, 16, 16)
    assert (got[0] == source[0].T).all() and (got[3] == source[2].T).all()
    assert (got[1:3] == -1).all()


@pytest.mark.parametrize(
    ("operands", "order"),
    [
        ((2, 3, 1, 0, 0, False, cce.dec), [2, 1, 0]),
        ((1, 3, 0, 0, 0, False, cce.inc), [1, 1, 1]),
        ((0, 3, 1, 0, False), [0, 1, 2]),
    ],
    ids=["backwards", "one fractal thrice", "older form"],
)
def test_2d_load_order(operands, order):
    source = counting(384, np.float32).reshape(3, 128)
    got = load(pointers(cce.load_cbuf_to_cb, *operands), B2, source, 384)
    assert (got.reshape(3, 128) == source[order]).all()


@pytest.mark.parametrize(("position", "order"), [(A1, [1, 0]), (A2, [1, 2])])
def test_load_data_goes_backwards_only_into_l1(position, order):
    source = counting(768).reshape(3, 256)
    params = ac.LoadData2DParams(1, 2, 1, addrMode=1)
    run = run_on_cube(
        lambda dst, src: ac.LoadData(dst, src, params), unwritten(position, "f2", 512), source
    )
    assert (run.arrays[0].reshape(2, 256) == source[order]).all()


def test_transposing_load_of_float32_splits_each_square():
    """The second float example of the vendor's LoadDataWithTranspose page."""
    source = counting(768, np.float32)
    got = load(
        lambda dst, src: ac.LoadDataWithTranspose(dst, src, (0, 3, 1, 0, 2)), B2, source, 768
    )
    assert list(got[:10]) == [1, 9, 17, 25, 33, 41, 49, 57, 2, 10]
    for i, halves in enumerate(source.reshape(3, 2, 16, 8)):
        transposed = np.hstack(halves).T
        assert (got.reshape(6, 16, 8)[[i, i + 3]] == np.hsplit(transposed, 2)).all()


@pytest.mark.parametrize(("dtype", "side"), [(np.int8, 32), (np.float16, 16)])
def test_transposing_load_counts_its_source_in_squares(dtype, side):
    squares = np.random.default_rng(0).integers(0, 100, (4, side, side)).astype(dtype)
    call = pointers(cce.load_cbuf_to_ca_transpose, 3, 2, 2, side // 16 - 1, cce.dec, 0)
    got = load(call, A2, squares, 2 * side * side).reshape(2, side, side)
    assert (got == squares[[3, 1]].transpose(0, 2, 1)).all()


def test_transposing_load_of_int4():
    square = np.random.default_rng(0).integers(-8, 8, (64, 64))

    def call(dst, src):
        ac.LoadDataWithTranspose(*(t.ReinterpretCast(ac.int4b_t) for t in (dst, src)), (0, 1, 1))

    assert (load(call, B2, packed(square), 2048) == packed(square.T).ravel()).all()


def im2col(image, pads, taps, strides, dilations, pad_value):
    """`image` is [channel block, y, x, C0]; the other pairs are for (x, y)."""
    left, right, top, bottom = pads
    padded = np.pad(
        image, [(0, 0), (top, bottom), (left, right), (0, 0)], constant_values=pad_value
    )
    reach = [dilation * (count - 1) + 1 for dilation, count in zip(dilations, taps, strict=True)]
    windows = np.lib.stride_tricks.sliding_window_view(padded, reach, axis=(2, 1))
    windows = windows[:, :: strides[1], :: strides[0], :, :: dilations[0], :: dilations[1]]
    by_pixel = windows.transpose(1, 2, 0, 5, 4, 3)
    return by_pixel.reshape(by_pixel.shape[0] * by_pixel.shape[1], -1)


def test_3d_load_of_a_padded_3x3_window_across_channel_blocks():
    image = counting(512).reshape(2, 4, 4, 16)
    params = ac.LoadData3DParamsV2([1, 1, 1, 1], 4, 4, 32, 48, 16, 112, filterW=3, filterH=3)
    params.padValue = -7
    got = load(lambda dst, src: ac.LoadData(dst, src, params), A2, image, 768)
    assert list(got[:3]) == [65, 66, 67]
    assert (got == as_zz(im2col(image, [1] * 4, (3, 3), (1, 1), (1, 1), -7)[:, 112:160])).all()


small_pairs = st.tuples(st.integers(1, 2), st.integers(1, 2))


@settings(max_examples=80)
@given(st.data(), st.sampled_from(["i1", "f2", "f4"]), st.booleans())
def test_3d_load_is_a_window_of_the_im2col_matrix(data, dtype, plain):
    draw, c0 = data.draw, 32 // np.dtype(dtype).itemsize
    shape = (draw(st.integers(1, 3)), draw(st.integers(3, 7)), draw(st.integers(3, 7)), c0)
    image = np.random.default_rng(0).integers(0, 120, shape).astype(dtype)
    pads = [0] * 4 if plain else draw(st.lists(st.integers(0, 2), min_size=4, max_size=4))
    taps, strides, dilations = [(1, 1) if plain else draw(small_pairs) for _ in range(3)]
    matrix = im2col(image, pads, taps, strides, dilations, -7)
    row, column = draw(st.integers(0, len(matrix) - 1)), c0 * draw(st.integers(0, shape[0] - 1))
    window = matrix[row:, column:]
    form = "A" if dtype == "i1" else draw(st.sampled_from(["A", "A transposed", "B"]))
    if form == "A transposed":
        deep = np.pad(window, [(0, -len(window) % 16), (0, 0)], constant_values=-1)
        expected = as_zz(deep.T, fill=-1)
    else:
        expected = as_zz(window, fill=-1) if form == "A" else as_zn(window.T, fill=-1)

    extents = (window.shape[1], len(window), column, row)
    params = (pads, *shape[1:3], shape[0] * c0, *extents, *strides, *taps, *dilations)
    params += (form == "A transposed", False, -7)
    position = B2 if form == "B" else A2
    got = load(lambda dst, src: ac.LoadData(dst, src, params), position, image, expected.size)
    assert (got == expected).all()


@pytest.mark.parametrize("pad_value", [2.5, np.float16(2.5)])
def test_3d_load_from_registers_alone(pad_value):
    image = counting(15 * 16).reshape(1, 1, 15, 16)

    def call(dst, src):
        ac.SetFmatrix(1, 15, [1, 0, 0, 0], ac.FmatrixMode.FMATRIX_RIGHT)
        ac.SetFmatrix(9, 9, [0, 0, 0, 0], ac.FmatrixMode.FMATRIX_LEFT)
        ac.SetLoadDataPaddingValue(pad_value)
        ac.LoadData(
            dst, src, ac.LoadData3DParamsV2Pro(16, fMatrixCtrl=True, extConfig=16 | 16 << 16)
        )

    assert list(load(call, A2, image, 256)) == [2.5] * 16 + list(image.ravel())


def test_3d_load_wraps_at_the_l1_boundary():
    source = counting(1024).reshape(64, 16)

    def call(dst, src):
        ac.SetLoadDataBoundary(1024)
        ac.LoadData(
            dst,
            src[24 * 16],
            ac.LoadData3DParamsV2(l1H=1, l1W=16, channelSize=16, kExtension=16, mExtension=16),
        )

    assert (load(call, A2, source, 256).reshape(16, 16) == source[np.r_[24:32, 0:8]]).all()


def test_3d_load_leaves_rows_past_the_image_undefined():
    params = ac.LoadData3DParamsV2(l1H=1, l1W=10, channelSize=16, kExtension=16, mExtension=16)
    got = load(lambda dst, src: ac.LoadData(dst, src, params), A2, counting(256), 256)
    assert (got[:160] == counting(160)).all() and np.isnan(got[160:]).all()


@pytest.mark.parametrize("mode", [0, 1])
def test_3d_repeats_form_one_matrix(mode):
    matrix = (np.arange(96 * 96) % 2039).astype(np.float16).reshape(96, 96)

    def call(dst, src):
        ac.SetLoadDataRepeat((3, 2, mode))
        window = {"kExtension": 32, "mExtension": 32, "kStartPt": 16, "mStartPt": 16}
        ac.LoadData(dst, src, ac.LoadData3DParamsV2(l1H=1, l1W=96, channelSize=96, **window))

    once, twice = np.r_[16:48], np.r_[16:48, 64:96]
    picked = matrix[np.ix_(once, twice) if mode else np.ix_(twice, once)]
    fractals = picked.reshape(len(picked) // 16, 16, -1, 16).swapaxes(1, 2)
    image = matrix.reshape(96, 6, 16).swapaxes(0, 1).copy()
    assert (load(call, A2, image, 2048).ravel() == fractals.ravel()).all()


def load_3d(repeats=1, **changes):
    def call(dst, src):
        fields = {"l1H": 1, "l1W": 32, "channelSize": 32, "kExtension": 32, "mExtension": 32}
        ac.SetLoadDataRepeat((1, repeats, 0))
        ac.LoadData(dst, src, ac.LoadData3DParamsV2(**fields | changes))

    return call


def load_2d(*params, offset=0):
    return lambda dst, src: ac.LoadData(dst[offset], src, params)


@pytest.mark.parametrize(
    "call",
    [load_3d(repeats=0), load_3d(l1H=0), load_3d(filterW=0), load_3d(kExtension=0), load_2d()],
)
def test_a_zero_extent_loads_nothing(call):
    assert (load(call, A2, counting(1024), 1024) == -1).all()


@pytest.mark.parametrize(
    ("call", "dtype", "code", "words"),
    [
        (load_2d(0, 1, 1, 0, 0, True), "f4", "illegal-instruction", "2-byte"),
        (load_2d(0, 1, 1, offset=16), "f2", "misaligned", "512"),
        (load_2d(0, 200, 1), "f2", "out-of-bounds", "L0A"),
        (load_2d(0, 257, 1), "f2", "field-overflow", "repeat"),
        (lambda dst, src: ac.LoadData(src, dst, (0, 1)), "f2", "illegal-instruction", "L0A to L1"),
        (load_3d(enTranspose=True), "i1", "illegal-instruction", "int8_t"),
        (load_3d(kStartPt=8), "f2", "misaligned", "kStartPt"),
        (load_3d(kExtension=8), "f2", "misaligned", "kExtension"),
        (load_3d(mExtension=8), "f2", "misaligned", "mExtension"),
        (load_3d(channelSize=20), "f2", "illegal-instruction", "channelSize"),
        (load_3d(repeats=2), "f2", "illegal-instruction", "repeatTime"),
        (load_3d(strideW=0), "f2", "illegal-instruction", "strideW"),
        (load_3d(filterH=2), "f2", "illegal-instruction", "does not fit"),
        (load_3d(kExtension=65520, mExtension=65520, filterW=2), "f2", "out-of-bounds", "L0A"),
        (
            pointers(cce.img2colv2_cbuf_to_ca, *[16] * 15),
            "f2",
            "illegal-instruction",
            "set_fmatrix",
        ),
    ],
)
def test_illegal_loads(call, dtype, code, words):
    run = run_on_cube(call, unwritten(A2, dtype, 1024), unwritten(A1, dtype, 1024))
    error = run.result.errors[0]
    assert error.code == code and words in f"{error.message} {error.help}"


def test_cube_intrinsics_fault_on_a_vector_core_where_ascend_c_does_nothing():
    @ascendsim.kernel
    def kernel(raw):
        dst, src = ac.LocalTensor(ac.half, A2), ac.LocalTensor(ac.half, A1)
        ac.LoadData(dst, src, (0, 1, 1))
        if raw:
            cce.load_cbuf_to_ca(dst.GetPhyAddr(), src.GetPhyAddr(), 0, 1, 1, 0, 0, False, cce.inc)

    assert not list(ascendsim.launch(kernel, False, suppress=["wrong-core"]).timeline)
    assert ascendsim.launch(kernel, True, check="report").errors[0].code == "illegal-instruction"
