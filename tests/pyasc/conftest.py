import importlib

import pytest

from ascendsim.host.watching import watching
from ascendsim.pyasc import providing_asc


@pytest.fixture
def results():
    """The result of each launch."""
    seen = []
    with watching(seen.append):
        yield seen


@pytest.fixture
def asc(results):
    with providing_asc():
        yield importlib.import_module("asc")
