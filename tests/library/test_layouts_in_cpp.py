"""Unusual C++ operands (arrays, configurations, layouts and tensor lists), and the host side."""

from pathlib import Path

import numpy as np
import pytest

import ascendsim
from tests.cli.command import command

SOURCES = Path(__file__).with_name("sources")


@pytest.fixture(scope="module")
def module():
    pytest.importorskip("ziglang")
    return ascendsim.compile(SOURCES / "layouts.asc")


def staged(kernel, dtype, *parts):
    x = np.zeros(2048, np.uint8)
    given = np.concatenate([part.ravel().view(np.uint8) for part in parts])
    x[: given.size] = given
    y = ascendsim.empty(2048, np.uint8)
    assert not ascendsim.launch(kernel, x, y).findings
    return y.view(dtype)


def test_a_merge_fills_in_an_array(module):
    records = np.float32([[score, 0] for score in (9, 8, 7, 6, 8.5, 3, 2, 1)])
    y = staged(module.merge, np.float32, records)
    assert y[:10:2].tolist() == [9, 8.5, 8, 7, 6]
    assert y[16:18].tolist() == [4, 1]


def test_a_configuration_is_a_template_argument(module):
    x = np.arange(32, dtype=np.float16)
    y = staged(module.quantise, np.int8, x, x, np.full(32, 3, np.float16))
    assert y[:65].tolist() == [*(2 * x + 1), *(3 * x + 1), 0]


def test_a_tensor_brings_its_shape(module):
    x, scales = np.arange(128, dtype=np.int8), np.float16([2, 3]).repeat(32)
    y = staged(module.antiquantise, np.float16, x, scales)
    np.testing.assert_array_equal(y[:128], x * np.repeat([2, 3], 64))


def test_layouts_give_their_shapes(module):
    x = np.arange(512, dtype=np.float16).reshape(16, 32)
    np.testing.assert_array_equal(staged(module.reformat, np.float16, x)[:512], x.T.ravel())


def test_a_tensor_list_is_read(module):
    arrays = [np.zeros(shape, np.int32) for shape in ((4, 8), (2, 9))]
    ascendsim.launch(module.describe, ascendsim.TensorList(arrays))
    assert [array[0, 0] for array in arrays] == [248, 229]


def test_a_host_program_gets_sizes_and_tilings(capfd):
    pytest.importorskip("ziglang")
    output = command("run", SOURCES / "layout_sizes.cpp").output + capfd.readouterr().out
    assert "sizes 2048 512, pad 29\nbytes 104 32 112 72\nunset 0\n" in output
