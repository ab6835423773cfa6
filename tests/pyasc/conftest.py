import importlib

import pytest

from ascendsim.frontends.pyasc import providing_asc
from ascendsim.host.watching import watching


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
