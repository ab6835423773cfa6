"""Where an array's elements lie. As on a device, a kernel gets a view's memory as it is."""

from collections.abc import Iterable

import numpy as np

from ascendsim.memory.dtypes import U8, Array


def span(array: Array) -> int:
    """The bytes from an array's first element to the end of its last."""
    if not array.size:
        return 0
    steps = zip(array.shape, array.strides, strict=True)
    return array.itemsize + sum((length - 1) * stride for length, stride in steps)


def is_sliced(array: Array) -> bool:
    """Whether the elements lie in C order, with or without gaps between them."""
    inner = array.itemsize
    for length, stride in zip(array.shape[::-1], array.strides[::-1], strict=True):
        if length > 1:
            if stride < inner:
                return not array.size
            inner += (length - 1) * stride
    return True


def gaps_between(arrays: Iterable[Array], first: int, size: int) -> Array | None:
    """1 for each of `size` bytes from host address `first` that no array holds; None if none is."""
    gaps = np.ones(size, U8)
    for array in arrays:
        shape, strides = (*array.shape, array.itemsize), (*array.strides, 1)
        np.ndarray(shape, U8, gaps, array.ctypes.data - first, strides)[...] = 0
    return gaps if gaps.any() else None
