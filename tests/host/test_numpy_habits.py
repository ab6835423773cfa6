"""What someone who thinks in NumPy tries first is answered with the right form."""

import numpy as np
import pytest

import ascendsim
from ascendsim.ascendc import *
from ascendsim.cce import *


def run(body, **options):
    return ascendsim.launch(ascendsim.kernel(body), np.arange(256, dtype=np.float16), **options)


def local():
    return LocalTensor(half, TPosition.VECIN, 0, 128)


@pytest.mark.parametrize(
    ("body", "error", "words"),
    [
        (lambda x: x[8:], TypeError, r"p \+ start"),
        (lambda x: local()[8:], TypeError, r"t\[start\]"),
        (lambda x: x.shape, AttributeError, "pass its sizes"),
        (lambda x: DataCopy(local(), x, 128), TypeError, "SetGlobalBuffer"),
        (lambda x: vabs(ubuf(0, half), ubuf(0, half), 2), TypeError, "needs its strides"),
        (lambda x: vcgadd(ubuf(0, half), ubuf(0, half), 2), TypeError, "needs its strides"),
    ],
)
def test_the_error_gives_the_right_form(body, error, words):
    with pytest.raises(error, match=words):
        run(body)


def test_a_numpy_integer_may_come_first():
    seen = []
    run(lambda x: seen.append((np.int64(5) + x)[0]))
    assert seen == [5]


def test_a_forgotten_kernel_type_is_named():
    result = run(lambda x: copy_gm_to_cbuf(cbuf(0, half), x, 0, 1, 1, 0, 0, 0), check="report")
    assert 'type="AIC_ONLY"' in result.errors[0].help
