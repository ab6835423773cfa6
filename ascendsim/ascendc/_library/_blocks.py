"""What the sorting, selection, quantisation and layout calls have in common."""

import functools
from collections.abc import Callable
from typing import Any

from ascendsim.ascendc._sync.events import PipeBarrier
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.gathers import GatherMask
from ascendsim.cce._constants import PIPE_V
from ascendsim.memory.dtypes import U16
from ascendsim.prototypes import overloads


def barrier() -> None:
    PipeBarrier(PIPE_V)


def pack_rows(dst: LocalTensor, src: LocalTensor, rows: int, blocks: int, kept_bytes: int) -> None:
    """Put the first `kept_bytes`, an even number, of rows of `blocks` blocks end to end."""
    keep_all = 7
    dst, src = dst.ReinterpretCast(U16), src.ReinterpretCast(U16)
    GatherMask(dst, src, keep_all, True, kept_bytes // U16.itemsize, (1, rows, blocks, 0))


def size_functions(
    call: str, parameters: str, sizes: Callable[..., tuple[int, int]]
) -> tuple[Callable[..., tuple[int, int]], Callable[..., int], Callable[..., int]]:
    """The host's `Get...MaxMinTmpSize`, `Get...MaxTmpSize` and `Get...MinTmpSize`."""

    def declare(which: str, ending: str, part: int | slice, doc: str) -> Callable[..., Any]:
        @functools.wraps(sizes)
        def size(*args: Any, **kwargs: Any) -> Any:
            return sizes(*args, **kwargs)[part]

        size.__name__ = size.__qualname__ = f"Get{call}{which}TmpSize"
        size.__doc__ = doc or sizes.__doc__
        return overloads(f"({parameters}{ending}", host=True)(size)

    return (
        declare("MaxMin", ", uint32_t& maxValue, uint32_t& minValue)", slice(2), ""),
        declare("Max", ") -> uint32_t", 0, f"The most bytes of scratch that `{call}` can use."),
        declare("Min", ") -> uint32_t", 1, f"The least bytes of scratch that `{call}` needs."),
    )
