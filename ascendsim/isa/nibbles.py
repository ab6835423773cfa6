"""int4 matrices, which keep two elements in a byte, the even one in the low nibble."""

import numpy as np

from ascendsim.memory.dtypes import S8, U8, Array


def unpack(pairs: Array) -> Array:
    """Bytes as int8 values, twice as many along the last axis."""
    signed = pairs.view(S8)
    return np.stack([(signed << 4) >> 4, signed >> 4], axis=-1).reshape(*pairs.shape[:-1], -1)


def pack(values: Array) -> Array:
    """The inverse of `unpack`."""
    nibbles = values.view(U8) & 0xF
    pairs: Array = nibbles[..., 0::2] | nibbles[..., 1::2] << 4
    return pairs
