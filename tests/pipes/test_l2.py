from collections import OrderedDict

import numpy as np
import pytest

from ascendsim.pipes.l2 import LINE_BYTES, L2Cache

CAPACITY = 2048  # lines


def cache():
    return L2Cache(CAPACITY * LINE_BYTES, 64 * CAPACITY * LINE_BYTES)


def absent_from_true_lru(uses, capacity):
    held = OrderedDict()
    for lines in uses:
        yield sum(line not in held for line in lines)
        for line in lines:
            held[line] = None
            held.move_to_end(line)
        while len(held) > capacity:
            held.popitem(last=False)


@pytest.mark.parametrize("span", [CAPACITY // 2, 2 * CAPACITY, 20 * CAPACITY])
def test_each_access_misses_as_a_true_lru_of_nearly_the_same_size(span):
    random, l2, uses, absent = np.random.default_rng(span), cache(), [], []
    for turn in range(3000):
        first, write = int(random.integers(span)), bool(random.integers(2))
        if turn % 3 == 0:
            offsets = np.arange(16)
            absent.append(l2.use_run(first, 16, write))
        elif turn % 3 == 1:
            offsets = np.add.outer(10 * np.arange(4), np.arange(3)).ravel()
            absent.append(l2.use_rows(first, (4, 3), 10, write))
        else:
            offsets = np.unique(random.integers(100, size=12))
            absent.append(l2.use_each(first, offsets, write))
        uses.append((first + offsets).tolist())
    fewest = list(absent_from_true_lru(uses, CAPACITY))
    most = list(absent_from_true_lru(uses, CAPACITY * 9 // 10))
    assert (np.array(fewest) <= absent).all()
    assert (np.array(absent) <= most).all()


def test_cold_data_stays_while_a_hot_set_uses_up_the_stamps():
    l2 = cache()
    l2.use_run(0, 512, False)
    for _ in range(100):
        for first in range(1024, 2048, 64):
            l2.use_run(first, 64, False)
    assert l2.use_run(0, 512, False) == 0


def test_written_data_stays_dirty_when_it_is_read():
    l2 = cache()
    for write in (True, False):
        for first in range(0, CAPACITY, 64):
            l2.use_run(first, 64, write)
    assert not l2.evicting
    l2.use_run(CAPACITY, 64, False)
    assert (l2.evicting, l2.dirty_share) == (True, 1)
