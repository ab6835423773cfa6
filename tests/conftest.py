import pytest
from hypothesis import HealthCheck, settings

from ascendsim._speed.compiled import is_compiled

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if is_compiled() and item.get_closest_marker("interpreted"):
        pytest.skip("tests/test_compiled.py runs this, with ASCENDSIM_INTERPRETED=1")
