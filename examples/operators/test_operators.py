"""Checks two operator projects against NumPy, with no device: `pytest examples/operators`."""

from pathlib import Path

import numpy as np
import pytest

import ascendsim
from ascendsim.testing import assert_close

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def scaled_add():
    return ascendsim.load_operator(HERE / "scaled_add")


@pytest.mark.parametrize("shape", [(1,), (8, 128), (301, 1031)])
@pytest.mark.parametrize("chip", ["910B2", "910B4"])
def test_scaled_add(scaled_add, shape, chip):
    x, y = np.random.default_rng(0).standard_normal((2, *shape), np.float32)
    (z,), result = scaled_add.run(x, y, attributes={"alpha": 2.0}, chip=chip, strict=True)
    assert_close(z, x + 2 * y)
    assert result.block_dim <= result.chip.aiv_count


def test_scaled_add_refuses_unequal_shapes(scaled_add):
    with pytest.raises(ValueError, match="x and y need one shape"):
        scaled_add.run(np.ones(8, np.float32), np.ones(9, np.float32))


def test_column_sums():
    x, weights = np.arange(61 * 37, dtype=np.int32).reshape(61, 37), np.arange(61, dtype=np.int32)
    (sums,), _ = ascendsim.load_operator(HERE / "column_sums").run(x, weights, strict=True)
    assert (sums == weights @ x).all()
