"""Filling GM, counting up, and the sizes that those and `Broadcast` need."""

from collections.abc import Sequence
from math import prod
from typing import SupportsIndex

from ascendsim.ascendc._copies import data_copy as basic
from ascendsim.ascendc._library._shape_arguments import check_type_size
from ascendsim.ascendc._tensors.tensors import GlobalTensor
from ascendsim.ascendc._utilities import InitGlobalMemory
from ascendsim.ascendc._vector.progressions import ArithProgression
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import Scalar
from ascendsim.memory.units import BLOCK_BYTES, round_up
from ascendsim.prototypes import overloads

__all__ = [
    "Arange",
    "Fill",
    "GetArangeMaxMinTmpSize",
    "GetArithProgressionMaxMinTmpSize",
    "GetBroadCastMaxMinTmpSize",
]


@overloads(
    "<T>(GlobalTensor<T> gmWorkspaceAddr, uint64_t size, PrimT<T> value)", extends=basic.Fill
)
@internal.api("aiv")
def Fill(gmWorkspaceAddr: GlobalTensor, size: SupportsIndex, value: Scalar) -> None:
    """Of GM: the newer name of `InitGlobalMemory`.

    Pipe: V, then MTE3. Types: any but int4b_t.
    """
    InitGlobalMemory(gmWorkspaceAddr, size, value)


Arange = ArithProgression


@overloads("(uint32_t& maxValue, uint32_t& minValue)", host=True)
def GetArangeMaxMinTmpSize() -> tuple[int, int]:
    """The most and the least bytes of scratch for `Arange`: none."""
    return 0, 0


GetArithProgressionMaxMinTmpSize = GetArangeMaxMinTmpSize


@overloads(
    "(platform_ascendc::PlatformAscendC _ascendcPlatform, ge::Shape srcShape, ge::Shape dstShape,"
    " uint32_t typeSize, bool isReuseSource, uint32_t& maxValue, uint32_t& minValue)",
    host=True,
)
def GetBroadCastMaxMinTmpSize(
    srcShape: Sequence[int], dstShape: Sequence[int], typeSize: int, isReuseSource: bool
) -> tuple[int, int]:
    """The most and the least bytes of scratch for `Broadcast`."""
    check_type_size("GetBroadCastMaxMinTmpSize", typeSize, (1, 2, 4))
    sizes, halves = (prod(srcShape), prod(dstShape)), 0
    if typeSize == 1:
        typeSize, halves = 2, sum(round_up(2 * size, BLOCK_BYTES) for size in sizes)
    if sizes[0] in (1, sizes[1]):
        return (halves and halves + BLOCK_BYTES,) * 2
    if srcShape[-1] != 1:
        return (halves + BLOCK_BYTES,) * 2
    # A row takes a block, and also its own length if that has to be cut from whole blocks.
    rows, row_bytes = dstShape[0], dstShape[1] * typeSize
    each = BLOCK_BYTES + (round_up(row_bytes, BLOCK_BYTES) if row_bytes % BLOCK_BYTES else 0)
    least = BLOCK_BYTES // typeSize
    return halves + round_up(rows, least) * each, halves + least * each
