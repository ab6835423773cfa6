import ml_dtypes
import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import GetUserWorkspace
from ascendsim.cce import *
from tests.sync_harness import *


def received(*args):
    seen = []
    run(lambda *inside: seen.extend(inside), *args)
    return seen


@pytest.mark.parametrize(
    ("array", "error", "says"),
    [
        (np.zeros((4, 8)).T, ValueError, r"`x` is not C-contiguous \(shape \(8, 4\)"),
        (np.zeros(8)[::-1], ValueError, "ascontiguousarray"),
        (np.broadcast_to(np.float32(0), 8), ValueError, "not C-contiguous"),
        (np.zeros(8, ">f4"), ValueError, "`x` is byte-swapped"),
        (np.zeros(8, object), TypeError, "`x` has the unsupported dtype object"),
        (np.zeros(8, "U2"), TypeError, "unsupported dtype"),
        (np.zeros(8, "M8[s]"), TypeError, "unsupported dtype"),
        (np.zeros(8, "i4,O"), TypeError, "unsupported dtype"),
        (np.zeros(8, ml_dtypes.int4), TypeError, "packs two"),
    ],
)
def test_arrays_that_cannot_be_gm(array, error, says):
    with pytest.raises(error, match=says):
        run(lambda x: None, array)


@pytest.mark.parametrize("write", [publish, lambda x: x.__setitem__(0, 1)])
def test_a_read_only_array_can_be_read_but_not_stored_to(write):
    x = np.frombuffer(bytes(256), np.float32)
    assert_clean(run(lambda x: (load(0, x), x[0]), x))
    with pytest.raises(ValueError, match="stores to `x`, which is a read-only array"):
        run(lambda x: write(x), x)
    assert not x.any()


def test_arrays_become_aligned_pointers_with_gaps_and_the_rest_passes_as_it_is():
    tiling = {"rows": 3}
    a, same, b, number = received(np.zeros(3, np.int8), tiling, np.zeros((), half), np.int32(4))
    assert (a.dtype, b.dtype, number) == (np.int8, half, 4)
    assert same is tiling
    assert int(a) % 512 == int(b) % 512 == 0
    assert int(b) - int(a) > 512


def test_arrays_that_share_memory_share_gm():
    whole = np.zeros(128, np.float32)
    part, base, again = received(whole[8:72].view(np.uint8), whole, whole)
    assert (int(part) - int(base), int(again)) == (32, int(base))


@pytest.mark.parametrize(
    ("count", "access", "expected"),
    [
        (57, lambda x: load(0, x), ["out-of-bounds?"]),
        (56, lambda x: load(0, x), ["out-of-bounds"]),
        (63, publish, ["out-of-bounds"]),
        (64, lambda x: load(0, x - 8), ["out-of-bounds"]),
        (0, lambda x: x[0], ["out-of-bounds"]),
    ],
)
def test_the_ends_of_an_allocation(count, access, expected):
    whole = np.zeros(128, np.float32)
    result = run(access, whole[32 : 32 + count])
    assert codes(result) == expected
    assert only(result).fatal == (only(result).severity == "error")
    assert not whole.any()


def test_the_user_workspace_follows_the_systems():
    def body(workspace):
        assert int(GetUserWorkspace(workspace)) - int(workspace) == 16 << 20

    run(body, np.empty((16 << 20) + 64, np.uint8))
    with pytest.raises(ValueError, match="16 MiB"):
        run(body, np.empty(64, np.uint8))


@pytest.mark.parametrize(
    ("arguments", "error", "says"),
    [
        ((-1, half), ValueError, "`shape`.*-1"),
        (((2, 2.0), half), TypeError, "`shape`.*2.0"),
        ((4, object), TypeError, "`dtype`.*object"),
    ],
)
def test_bad_arguments_of_empty(arguments, error, says):
    with pytest.raises(error, match=says):
        ascendsim.empty(*arguments)


@pytest.mark.parametrize("dtype", [half, bfloat16_t, float32])
@pytest.mark.parametrize("shape", [(), 0, 5, (2, 3), [2, 0]])
def test_empty_is_a_plain_array_of_nans(shape, dtype):
    array = ascendsim.empty(shape, dtype)
    assert (array.shape, array.dtype) == (np.empty(shape).shape, dtype)
    assert np.isnan(array).all()
    assert len(run(lambda x: None, array).warnings) == bool(array.size)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "int32"])
def test_torch_tensors_are_changed_in_place(dtype):
    torch = pytest.importorskip("torch")

    def body(x, y):
        y[1] = x[2] * 2

    x = torch.arange(4).to(getattr(torch, dtype))
    y = torch.zeros_like(x)
    if x.is_floating_point():
        x = torch.nn.Parameter(x)
    assert_clean(run(body, x, y))
    assert y.tolist() == [0, 4, 0, 0]
    with pytest.raises(ValueError, match="`x` is not C-contiguous"):
        run(body, x.view(2, 2).t(), y)
    with pytest.raises(ValueError, match="on the CPU"):
        run(body, x.to("meta"), y)
