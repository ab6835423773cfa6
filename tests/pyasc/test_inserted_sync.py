"""`LocalTensorAuto` and `insert_sync`."""

import numpy as np
import pytest

from ascendsim import KernelError

TILE, TILES = 256, 4
X = np.arange(TILE * TILES, dtype=np.float32)


def run(asc, body, **options):
    @asc.jit(**options)
    def kernel(x_at, y_at):
        x, y = asc.GlobalTensor(), asc.GlobalTensor()
        x.set_global_buffer(x_at)
        y.set_global_buffer(y_at)
        body(x, y)

    y = np.zeros_like(X)
    kernel[1](X, y)
    return y


def test_automatic_tensors_are_placed_once_and_kept_in_step(asc, results):
    @asc.jit
    def body(x, y):
        for i in range(TILES):
            # Together they take most of UB, so a second set would not fit.
            loaded = asc.LocalTensorAuto(x.dtype, 60 * TILE)
            squared = asc.LocalTensorAuto(x.dtype, (60, TILE))
            stored = asc.LocalTensorAuto(y.dtype, 60 * TILE)
            asc.data_copy(loaded, x[i * TILE :], TILE)
            asc.mul(squared, loaded, loaded, TILE)
            asc.adds(stored, squared, loaded.get_value(0), TILE)
            asc.data_copy(y[i * TILE :], stored, TILE)

    y = run(asc, body, auto_sync=False)
    np.testing.assert_array_equal(y, X * X + np.repeat(X[::TILE], TILE))
    assert not results[0].findings


def test_each_turn_of_an_unrolled_loop_has_its_own_tensor(asc):
    @asc.jit
    def body(x, y):
        tiles = []
        for i in asc.static_range(2):
            tiles.append(asc.LocalTensorAuto(x.dtype, TILE))
            asc.data_copy(tiles[i], x[i * TILE :], TILE)
        total = asc.LocalTensorAuto(y.dtype, TILE)
        asc.add(total, tiles[0], tiles[1], TILE)
        asc.data_copy(y, total, TILE)

    np.testing.assert_array_equal(run(asc, body)[:TILE], X[:TILE] + X[TILE : 2 * TILE])


def test_the_authors_queues_are_used_and_their_flags_dropped(asc, results):
    @asc.jit
    def body(x, y):
        inputs, outputs = asc.TQue(asc.TPosition.VECIN), asc.TQue(asc.TPosition.VECOUT)
        asc.TPipe().init_buffer(inputs, 1, 4 * TILE)
        asc.TPipe().init_buffer(que=outputs, num=1, len=4 * TILE)
        asc.wait_flag(asc.HardEvent.MTE2_V, 3)
        for i in range(TILES):
            loaded, stored = inputs.alloc_tensor(x.dtype), outputs.alloc_tensor(y.dtype)
            asc.data_copy(loaded, x[i * TILE :], TILE)
            asc.muls(stored, loaded, 3, TILE)
            outputs.enque(stored)
            asc.data_copy(y[i * TILE :], outputs.deque(y.dtype), TILE)
            inputs.free_tensor(loaded)
            outputs.free_tensor(stored)

    np.testing.assert_array_equal(run(asc, body, insert_sync=True), 3 * X)
    assert not results[0].findings
    with pytest.raises(KernelError, match="deadlock"):
        run(asc, body)


def test_a_load_through_a_view_is_not_ordered(asc):
    @asc.jit
    def body(x, y):
        loaded = asc.LocalTensorAuto(x.dtype, 2 * TILE)
        asc.data_copy(loaded[TILE:], x, TILE)
        asc.abs(loaded, loaded[TILE:], TILE)

    with pytest.raises(KernelError, match=r"(?s)race.*in `loaded`.*whole tensors"):
        run(asc, body)


def test_a_tensor_that_is_loaded_and_stored_gives_a_warning(asc, results):
    @asc.jit
    def body(x, y):
        tile = asc.LocalTensorAuto(x.dtype, TILE)
        asc.data_copy(tile, x, TILE)
        asc.abs(tile, tile, TILE)
        asc.data_copy(y, tile, TILE)

    run(asc, body)
    (finding,) = results[0].findings
    assert (finding.code, finding.severity) == ("race", "warning")
    assert finding.locations[0].source == "asc.data_copy(y, tile, TILE)"
    with pytest.raises(NotImplementedError, match="insert_sync=True"):
        run(asc, body, insert_sync=False)
