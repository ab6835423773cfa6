from pathlib import Path

import numpy as np
import pytest

import ascendsim

SOURCE = Path(__file__).with_name("elementwise.cpp")


@pytest.fixture(scope="module")
def module():
    return ascendsim.compile(SOURCE)


def rows_of(dtype):
    rows = np.ones((12, 64), dtype)
    rows[0], rows[1] = np.arange(-32, 32), np.arange(64) % 7
    return rows, *rows[:2].astype(np.int64)


def test_the_forms_of_tensor_calls(module):
    rows, a, b = rows_of(np.float32)
    assert not ascendsim.launch(module.tensor_forms, rows).findings
    lane = np.arange(64)
    expected = [
        a + b,
        np.where(lane < 10, a - b, 1),
        np.where(lane % 2, 1, a * b),
        np.where(lane % 2, 1, 3 * a),
        a + 0.5,
        2 * b + 1,
        a * b + 1,
        abs(a),
        np.maximum(a + b, 0) / 2,
    ]
    np.testing.assert_array_equal(rows[2:11], expected)


def test_the_forms_of_intrinsics_and_shifts(module):
    rows, a, b = rows_of(np.int32)
    assert not ascendsim.launch(module.raw_forms, rows).findings
    expected = [a + b, np.maximum(a, b), -3 * a, np.maximum(a, 0)]
    expected += [(a + 2) // 4, 8 * b, a // 2, (a + 1) // 2]
    np.testing.assert_array_equal(rows[2:10], expected)


def test_the_help_for_a_race_compiles_and_removes_it(module, tmp_path):
    rows = rows_of(np.float32)[0]
    (finding,) = ascendsim.launch(module.forgets_a_flag, rows, check="report").findings
    assert "Double(ub);" in str(finding)
    mended = tmp_path / "mended.cpp"
    fix = finding.help.split("`")[1]
    mended.write_text(SOURCE.read_text().replace("    Double(ub);", f"{fix} Double(ub);"))
    assert not ascendsim.launch(ascendsim.compile(mended).forgets_a_flag, rows).findings
