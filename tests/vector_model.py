"""Vector addressing as plain loops, and strategies for it, to check the fast paths against."""

from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

from ascendsim import ascendc, cce

UNWRITTEN_UB = 128 * 1024


def unwritten(dtype, count=1024):
    """A tensor that nothing has written, well away from the harness's buffers."""
    return ascendc.LocalTensor(dtype, ascendc.TPosition.VECCALC, UNWRITTEN_UB, count)


def lanes_of(dtype):
    return 256 // np.dtype(dtype).itemsize


def element(dtype, repeat, lane, block_stride, repeat_stride):
    per_block = lanes_of(dtype) // 8
    block = repeat * repeat_stride + lane // per_block * block_stride
    return block * per_block + lane % per_block


class Masking(NamedTuple):
    counter: bool
    mask: int
    repeats: int

    def apply(self):
        (cce.set_mask_count if self.counter else cce.set_mask_norm)()
        cce.set_vector_mask(self.mask >> 64, self.mask % 2**64)

    def active(self, dtype):
        """Each active (repeat, lane), in order."""
        width = lanes_of(dtype)
        if self.counter:
            return [divmod(number, width) for number in range(self.mask)]
        enabled = [lane for lane in range(width) if self.mask >> lane & 1]
        return [(repeat, lane) for repeat in range(self.repeats) for lane in enabled]


_bits = st.integers(0, 128).map(lambda n: 2**n - 1) | st.binary(min_size=16, max_size=16).map(
    lambda raw: int.from_bytes(raw, "little")
)
_sparse = st.sets(st.integers(0, 127), max_size=6).map(lambda lanes: sum(1 << n for n in lanes))
repeat_counts = st.integers(0, 4)
maskings = st.builds(Masking, st.just(False), _bits | _sparse, repeat_counts) | st.builds(
    Masking, st.just(True), st.integers(0, 256), repeat_counts
)
# (block stride, repeat stride). With at most four repeats, an operand stays within ROOM elements.
source_strides = st.just((1, 8)) | st.tuples(st.integers(0, 3), st.integers(0, 12))
target_strides = st.just((1, 8)) | st.tuples(st.integers(1, 3), st.integers(0, 12))
float_types = st.sampled_from([np.float16, np.float32])
seeds = st.integers(0, 1000)
ROOM = 1024


def noise(seed, dtype, count=ROOM):
    return (np.random.default_rng(seed).standard_normal(count) * 100).astype(dtype)
