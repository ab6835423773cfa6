"""A list of arrays as one argument, in the form that `ListTensorDesc` reads."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ascendsim.memory.dtypes import U64, Array


class TensorList(tuple[Any, ...]):
    """Arrays that a kernel gets as one pointer, which it reads with `ListTensorDesc`.

    This is how an operator gets a dynamic input. Each array becomes GM, as any other argument does.
    The shapes of a list share their number of axes, so the shorter ones get leading 1s.
    """

    __slots__ = ()

    def __new__(cls, arrays: Iterable[Any]) -> "TensorList":
        members = super().__new__(cls, arrays)
        if not members or not all(hasattr(each, "shape") for each in members):
            raise ValueError("a TensorList needs one or more arrays or torch tensors")
        return members


def blank_descriptor(members: TensorList) -> Array:
    """64-bit words: the byte offset of the addresses, each shape, and room for the addresses.

    A shape is headed by its number of axes and, in the high half, its index. The first has the
    length of the list there instead.
    """
    axes = max(1, *(len(each.shape) for each in members))
    words = [U64.itemsize * (1 + len(members) * (1 + axes))]
    for index, each in enumerate(members):
        words += [
            (index or len(members)) << 32 | axes,
            *[1] * (axes - len(each.shape)),
            *each.shape,
        ]
    return np.array(words + [0] * len(members), U64)
