import pytest

from ascendsim.calibration.constants import Constant
from ascendsim.calibration.search import solve

RATE, LATENCY = Constant(100, 0.001, 1e9, whole=False), Constant(2, 1, 1e6, whole=True)


@pytest.mark.parametrize("rate", [9, 73.5, 100, 380])
def test_a_rate_is_found_even_beside_another_limit(rate):
    def time(value):
        return 50 + 1e5 / min(value, 400)

    assert solve(lambda value: time(value) / time(rate) - 1, RATE) == pytest.approx(rate, rel=0.005)


@pytest.mark.parametrize(("exact", "nearest"), [(1, 1), (2.4, 2), (8.6, 9), (40, 40)])
def test_a_whole_number_is_the_nearest(exact, nearest):
    assert solve(lambda value: (30 + value) / (30 + exact) - 1, LATENCY) == nearest


@pytest.mark.parametrize("error", [lambda value: 0.2, lambda value: (30 + value) / 25 - 1])
def test_an_error_that_no_allowed_value_removes(error):
    assert solve(error, LATENCY) is None
