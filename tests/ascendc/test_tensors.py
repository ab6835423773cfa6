"""Scalar access to tensors, and their hints."""

import numpy as np
import pytest

from ascendsim import cce
from ascendsim.ascendc import *
from tests.copying import global_tensor
from tests.harness import run_in_ub
from tests.sync_harness import assert_clean, run


def test_int4_elements_are_read_and_written_one_at_a_time():
    def body(pairs):
        nibbles = pairs.ReinterpretCast(int4b_t)
        nibbles.SetValue(1, -2)
        nibbles.SetValue(2, 7)
        return [nibbles.GetValue(i) for i in range(4)]

    ran = run_in_ub(body, np.full(32, 0x83, uint8_t))
    assert (ran.returned, ran.codes) == ([3, -2, 7, -8], [])
    assert ran.arrays[0][:3].tolist() == [0xE3, 0x87, 0x83]


def test_a_cube_core_stores_nothing_to_ub_and_loads_0():
    loaded = []

    def body():
        tensor = LocalTensor(float32, TPosition.VECCALC, 0, 8)
        tensor.SetValue(0, 5)
        loaded.append((bool(ASCEND_IS_AIC), tensor.GetValue(0)))

    assert_clean(run(body, type="MIX_AIC_1_2"))
    assert sorted(loaded) == [(False, 5), (False, 5), (True, 0)]


@pytest.mark.parametrize("steps", ["hint buffer", "buffer hint buffer"])
def test_an_l2_hint_outlives_the_buffer(steps):
    def cycles(steps):
        def body(x):
            tensor = GlobalTensor(float32)
            for step in steps.split():
                if step == "hint":
                    tensor.SetL2CacheHint(CacheMode.CACHE_MODE_DISABLE)
                else:
                    tensor.SetGlobalBuffer(x)
            DataCopy(LocalTensor(float32, TPosition.VECIN, 0, 8192), tensor, 8192)

        return run(body, np.zeros(8192, float32), l2="warm").cycles

    assert cycles(steps) == cycles("buffer hint") > cycles("buffer")


def test_cleaning_the_atomic_lines_leaves_the_data_cache_alone():
    def body(x):
        global_tensor(x).SetValue(0, 1)
        cce.dcci(x, 0, cce.CACHELINE_ATOMIC)
        assert ReadGmByPassDCache(x) == 0

    run(body, np.zeros(16, int32_t))
