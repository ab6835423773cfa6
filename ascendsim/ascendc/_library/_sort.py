"""Whole sorts, as records of a score and an index: `Concat`, `Sort` and `Extract`."""

from collections.abc import MutableSequence, Sequence
from enum import IntEnum
from math import prod
from typing import Any

from attrs import define

from ascendsim.ascendc._copies.data_copy import DataCopy
from ascendsim.ascendc._library._blocks import barrier
from ascendsim.ascendc._library._scratch import Scratch, common_type, spans
from ascendsim.ascendc._tensors.tensors import LocalTensor, assign, pointer_of
from ascendsim.ascendc._vector import sorting as basic
from ascendsim.ascendc._vector.gathers import GatherMask
from ascendsim.ascendc._vector.sorting import MrgSortSrcList, Sort32
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, F32, U8, U32, DType, Int
from ascendsim.memory.units import SORT_RECORD_BYTES
from ascendsim.prototypes import cpp_struct, overloads

__all__ = [
    "Concat",
    "Extract",
    "GetConcatTmpSize",
    "GetSortMaxMinTmpSize",
    "GetSortTmpSize",
    "MrgSort",
    "Sort",
    "SortConfig",
    "SortType",
]

SCORE_TYPES = (F16, F32)
RUN = 32  # the records that one repeat of `Sort32` orders
_QUEUES = 4
# The patterns of `GatherMask` that pick one field of each record.
SCORES: dict[DType, int] = {F16: 3, F32: 1}
INDICES = 2

_SIZE_OF_SORT = (
    "(platform_ascendc::PlatformAscendC _ascendcPlatform, uint32_t elemCount,"
    " uint32_t dataTypeSize) -> uint32_t"
)


class SortType(IntEnum):
    RADIX_SORT = 0
    MERGE_SORT = 1


@cpp_struct(aggregate=True, host=True)
@define
class SortConfig:
    """What later chips can choose. A2 has one sort: by merging, descending, with indices."""

    type: SortType = SortType.RADIX_SORT
    isDescend: bool = False
    hasSrcIndex: bool = False
    hasDstIndex: bool = False


@overloads(
    "<T>(LocalTensor<T>& concat, LocalTensor<T> src, LocalTensor<T> tmp, int32_t repeatTime)"
)
@internal.api()
def Concat(concat: LocalTensor, src: LocalTensor, tmp: LocalTensor, repeatTime: Int) -> None:
    """Prepare scores for `Sort`. A2 sorts them as they are, so `concat` becomes `src`.

    Pipe: S. Types: half, float32.
    """
    common_type("Concat", SCORE_TYPES, src=src)
    assign(concat, src)


@overloads(
    "<T, bool isFullSort>(LocalTensor<T> dst, LocalTensor<T> concat, LocalTensor<uint32_t> index,"
    " LocalTensor<T> tmp, int32_t repeatTime)"
)
@internal.api("aiv")
def Sort(
    dst: LocalTensor,
    concat: LocalTensor,
    index: LocalTensor,
    tmp: LocalTensor,
    repeatTime: Int,
    *,
    isFullSort: bool,
) -> None:
    """Sort `32 * repeatTime` scores and their indices into 8-byte records, descending and stable.

    Without `isFullSort`, each 32 are sorted on their own. With it, `tmp` is as large as `dst`.

    Pipe: V. Types: half, float32.
    """
    dtype = common_type("Sort", SCORE_TYPES, dst=dst, concat=concat)
    count = RUN * internal.field("Sort", "repeatTime", repeatTime, 8)
    Sort32(dst, concat, index, repeatTime)
    if isFullSort:
        length = record_elements(dtype, count)
        barrier()
        scratch = Scratch("Sort", _to_end_of_buffer(tmp), "tmp", dst=(dst, length))
        merge_runs(dst, scratch.take(dtype, length), count)


def _to_end_of_buffer(tmp: LocalTensor) -> LocalTensor:
    """Sort ignores `SetSize`, and kernels commonly set the number of scores there."""
    start = pointer_of("Sort", "tmp", tmp)
    whole = tmp.ReinterpretCast(U8)
    if start.buffer:
        whole.SetSize(start.buffer.stop - start.address)
    return whole


@overloads(
    "<T>(LocalTensor<T> dstValue, LocalTensor<uint32_t> dstIndex, LocalTensor<T> sorted,"
    " int32_t repeatTime)"
)
@internal.api("aiv")
def Extract(
    dstValue: LocalTensor, dstIndex: LocalTensor, sorted: LocalTensor, repeatTime: Int
) -> None:
    """Split `32 * repeatTime` records into scores and indices. It leaves no lane enabled.

    Pipe: V. Types: half, float32.
    """
    dtype = common_type("Extract", SCORE_TYPES, dstValue=dstValue, sorted=sorted)
    common_type("Extract", (U32,), dstIndex=dstIndex)
    params = (1, internal.field("Extract", "repeatTime", repeatTime, 8), 8, 0)
    GatherMask(dstValue, sorted, SCORES[dtype], False, 0, params)
    barrier()
    GatherMask(dstIndex, sorted.ReinterpretCast(U32), INDICES, False, 0, params)


@overloads(
    "<T, bool isExhaustedSuspension = false>(LocalTensor<T> dst, MrgSortSrcList<T> sortList,"
    " uint16_t elementCountList[4], uint32_t& sortedNum[4], uint16_t validBit, int32_t repeatTime)",
    extends=basic.MrgSort,
)
@internal.api("aiv")
def MrgSort(
    dst: LocalTensor,
    sortList: MrgSortSrcList,
    elementCountList: Sequence[Int],
    sortedNum: MutableSequence[Any],
    validBit: Int,
    repeatTime: Int,
    *,
    isExhaustedSuspension: bool = False,
) -> None:
    """With `isExhaustedSuspension`, the list `sortedNum` gets what `GetMrgSortResult` gives.

    Pipe: V. Types: half, float32.
    """
    basic.MrgSort(dst, sortList, (elementCountList, isExhaustedSuspension, validBit, repeatTime))
    if isExhaustedSuspension:
        sortedNum[:] = basic.GetMrgSortResult()


def record_elements(dtype: DType, count: int) -> int:
    return count * SORT_RECORD_BYTES // dtype.itemsize


def merge_runs(records: LocalTensor, spare: LocalTensor, count: int) -> None:
    """Turn `count` records, in sorted runs of 32, into one run. Each pass merges them in fours."""
    each, run = record_elements(records.dtype, 1), RUN
    while run < count:
        DataCopy(spare, records, count * each)
        barrier()
        groups, rest = divmod(count, _QUEUES * run)
        for first, total, repeats in (0, _QUEUES * run, groups), (count - rest, rest, 1):
            # A run that is left over alone is in place already.
            if repeats and total > run:
                starts, lengths = zip(*spans(total, run), strict=True)
                queues = [spare[(first + start) * each] for start in starts]
                params = ([*lengths, 0, 0][:_QUEUES], False, (1 << len(queues)) - 1, repeats)
                basic.MrgSort(records[first * each], queues, params)
        barrier()
        run *= _QUEUES


@overloads(_SIZE_OF_SORT, host=True)
def GetConcatTmpSize(elemCount: int, dataTypeSize: int) -> int:
    """The bytes of `tmp` that `Concat` needs: none."""
    return 0


@overloads(_SIZE_OF_SORT, host=True)
def GetSortTmpSize(elemCount: int, dataTypeSize: int) -> int:
    """The bytes of `tmp` that a full `Sort` needs."""
    return SORT_RECORD_BYTES * elemCount


@overloads(
    "(ge::Shape srcShape, ge::DataType _valueType, ge::DataType _indexType, bool _isReuseSource,"
    " SortConfig _config, uint32_t& maxValue, uint32_t& minValue)",
    host=True,
)
def GetSortMaxMinTmpSize(srcShape: Sequence[int]) -> tuple[int, int]:
    """What `GetSortTmpSize` gives, twice. On an A2 the vendor's leaves its outputs unset."""
    return (SORT_RECORD_BYTES * prod(srcShape),) * 2
