import math
from pathlib import Path

import numpy as np
import pytest

import ascendsim
from tests.library.formulas import faster_gelu, sigmoid

pytest.importorskip("ziglang")


def test_each_shape_of_overload_reaches_its_formula():
    module = ascendsim.compile(Path(__file__).with_name("sources") / "mathematics.asc")
    source, y = np.linspace(-3, 3, 64, dtype=np.float32), np.zeros((14, 64), np.float32)
    assert not ascendsim.launch(module.mathematics, source, y).findings

    x = np.float64(source)
    totals = x.reshape(2, 32).cumsum(0)
    expected = [
        np.sin(x),
        np.vectorize(math.erf)(x),
        np.exp(x),
        np.exp(np.floor(x)) * (1 + x % 1),
        np.ceil(x),
        np.minimum(x, 1.5),
        x**3,
        3**x,
        x * sigmoid(2 * x),
        x * x * sigmoid(2 * x),
        faster_gelu(x),
        2 * x + 1,
        [*totals[-1], *[1] * 32],
        totals.ravel(),
    ]
    np.testing.assert_allclose(y, expected, rtol=2e-6, atol=1e-6)
