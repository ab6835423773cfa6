"""On a chip with smaller memories a kernel takes smaller tiles, or says that it cannot."""

import attrs
import numpy as np
import pytest

import ascendsim
from ascendsim.kernels import (
    cast,
    fft,
    matmul,
    rms_norm,
    rope,
    rotate_matrix,
    softmax,
    transpose021,
)
from tests.kernels.ports import BF16, normal, run_cleanly

ROPE = [normal((2, width), BF16, seed) for seed, width in enumerate((4080, 80, 80, 80))]


def chip(**changes):
    return attrs.evolve(ascendsim.Chip.load("910B2"), aic_count=3, aiv_count=5, **changes)


@pytest.mark.parametrize("ub_kib", [96, 128])
@pytest.mark.parametrize(
    ("port", "args"),
    [
        (rope, ROPE),
        (transpose021, [normal((7, 100, 64), np.float16)]),
        (cast, [normal(20000, np.float32), np.int32]),
        (softmax, [normal((1, 9000), np.float16)]),
        (rms_norm, [normal((1, 9000), BF16), normal(9000, BF16)]),
    ],
)
def test_tiles_shrink_with_ub(port, args, ub_kib):
    output, _ = run_cleanly(port, *args, chip=chip(ub_bytes=ub_kib * 1024))
    assert port.matches(output, port.reference(*args))


def test_a_mixed_kernel_uses_only_cube_cores_that_have_two_vector_cores():
    args = rotate_matrix.example((1, 8, 2, 32))
    output, result = run_cleanly(rotate_matrix, *args, chip=chip())
    assert rotate_matrix.matches(output, rotate_matrix.reference(*args))
    assert [core.kind for core in result.cores] == ["aic"] * 2 + ["aiv"] * 4


@pytest.mark.parametrize("check", ["raise", "report"])
@pytest.mark.parametrize(
    ("port", "args", "memory"),
    [
        (rope, ROPE, "UB"),
        (transpose021, [normal((1, 128, 128), np.float32)], "UB"),
        (softmax, [normal((1, 9000), np.float16)], "UB"),
        (fft, [np.ones(6, np.complex64)], "L1"),
        (matmul, [normal((128, 128), np.float16)] * 2, "L1"),
    ],
)
def test_buffers_that_cannot_fit_are_refused(port, args, memory, check):
    with pytest.raises(ValueError, match=f"bytes of {memory}"):
        port.run(*args, chip=chip(ub_bytes=2048, l1_bytes=8192), check=check)
