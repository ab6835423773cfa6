"""What every port promises, whatever it computes."""

import ml_dtypes
import numpy as np

BF16 = ml_dtypes.bfloat16
FLOAT_TYPES = [np.float16, BF16, np.float32]
CHIPS = ["910B1", "910B2", "910B3", "910B4"]


def normal(shape, dtype, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(dtype)


def random_bits(shape, dtype, seed=0):
    """Any pattern at all: NaNs, infinities and subnormals too."""
    raw = np.dtype(f"u{np.dtype(dtype).itemsize}")
    return np.random.default_rng(seed).integers(0, 256**raw.itemsize, shape, raw).view(dtype)


def run_cleanly(port, *args, **options):
    """`port.run`, which must give no finding and leave its inputs as they were."""
    arrays = [each for each in args if isinstance(each, np.ndarray)]
    before = [each.tobytes() for each in arrays]
    output, result = port.run(*args, check="report", **options)
    assert [(finding.code, finding.message) for finding in result.findings] == []
    assert [each.tobytes() for each in arrays] == before
    return output, result


def assert_same_bits(output, expected):
    assert (output.dtype, output.shape) == (expected.dtype, expected.shape)
    raw = f"u{output.itemsize}"
    np.testing.assert_array_equal(output.view(raw), expected.view(raw))


def count_issued(result, name):
    return sum(event.name == name for event in result.timeline)


def assert_honours_launch_options(port, *args, **options):
    """Right on unlucky schedules and every chip, and as long without data as with it."""
    expected = port.reference(*args)
    _, plain = run_cleanly(port, *args, **options)
    _, timing_only = run_cleanly(port, *args, data=False, **options)
    assert timing_only.cycles == plain.cycles
    for seed, chip in enumerate(CHIPS):
        output, result = run_cleanly(port, *args, chip=chip, jitter_seed=seed, **options)
        assert result.chip.name.endswith(chip)
        assert port.matches(output, expected)
