import gc
import weakref

import numpy as np
import pytest

import ascendsim
from benchmarks.streaming_add import operands, raw_add


def test_the_collector_is_restored_after_a_launch_that_raises():
    before, during = gc.get_threshold(), []

    @ascendsim.kernel
    def fail():
        ascendsim.launch(ascendsim.kernel(lambda: None))
        during.append(gc.get_threshold()[0])
        raise KeyError

    with pytest.raises(KeyError):
        ascendsim.launch(fail)
    assert during[0] > before[0]
    assert gc.get_threshold() == before


def test_arrays_are_freed_without_waiting_for_the_collector():
    arrays = [np.array(array) for array in operands()[:2]] + [operands()[2]]
    alive = [weakref.ref(array) for array in arrays]
    gc.disable()
    try:
        ascendsim.launch(raw_add, *arrays, 4)
        del arrays
        assert [reference() for reference in alive] == [None] * 3
    finally:
        gc.enable()
