"""`TopK`: the largest or smallest elements of each row, by sorting it."""

from enum import IntEnum

from attrs import define

from ascendsim.ascendc._library._blocks import barrier
from ascendsim.ascendc._library._scratch import Scratch, common_type, forbid_overlap, spans
from ascendsim.ascendc._library._shape_arguments import check_type_size
from ascendsim.ascendc._library._sort import (
    INDICES,
    RUN,
    SCORE_TYPES,
    SCORES,
    merge_runs,
    record_elements,
)
from ascendsim.ascendc._sync.events import HardEvent, exchange
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.elementwise import Muls
from ascendsim.ascendc._vector.fills import Copy, Duplicate
from ascendsim.ascendc._vector.gathers import GatherMask
from ascendsim.ascendc._vector.progressions import ArithProgression
from ascendsim.ascendc._vector.sorting import Sort32
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import end_count
from ascendsim.memory.dtypes import S32, U32, Int
from ascendsim.memory.units import (
    BLOCK_BYTES,
    MAX_REPEATS,
    SORT_RECORD_BYTES,
    block_elements,
    round_up,
)
from ascendsim.prototypes import c, cpp_struct, overloads

__all__ = ["GetTopKMaxMinTmpSize", "TopK", "TopKInfo", "TopKMode", "TopKTilingFunc", "TopkTiling"]

_CALL = "TopK"
_MAX_INNER = 4096
_INDEX_BYTES = 4


class TopKMode(IntEnum):
    """Rows of any length, a row at a time; or rows of 32, all at once."""

    TOPK_NORMAL = 0
    TOPK_NSMALL = 1


@cpp_struct(aggregate=True)
@define
class TopKInfo:
    """`outter` rows of `n` elements, each padded to `inner`, a multiple of 32."""

    outter: c.int32 = 1
    inner: c.int32 = 0
    n: c.int32 = 0


@cpp_struct(tiling=True)
@define
class TopkTiling:
    """`tmpLocalSize` is the scratch, in elements. `TopK` takes its shapes from `TopKInfo`."""

    tmpLocalSize: c.int32 = 0
    allDataSize: c.int32 = 0
    innerDataSize: c.int32 = 0
    sortRepeat: c.uint32 = 0
    mrgSortRepeat: c.int32 = 0
    kAlignFourBytes: c.int32 = 0
    kAlignTwoBytes: c.int32 = 0
    maskOffset: c.int32 = 0
    maskVreducev2FourBytes: c.int32 = 0
    maskVreducev2TwoBytes: c.int32 = 0
    mrgSortSrc1offset: c.int32 = 0
    mrgSortSrc2offset: c.int32 = 0
    mrgSortSrc3offset: c.int32 = 0
    mrgSortTwoQueueSrc1Offset: c.int32 = 0
    mrgFourQueueTailPara1: c.int32 = 0
    mrgFourQueueTailPara2: c.int32 = 0
    srcIndexOffset: c.int32 = 0
    copyUbToUbBlockCount: c.uint32 = 0
    topkMrgSrc1MaskSizeOffset: c.int32 = 0
    topkNSmallSrcIndexOffset: c.int32 = 0
    vreduceValMask0: c.uint32 = 0
    vreduceValMask1: c.uint32 = 0
    vreduceIdxMask0: c.uint32 = 0
    vreduceIdxMask1: c.uint32 = 0
    vreducehalfValMask0: c.uint16 = 0
    vreducehalfValMask1: c.uint16 = 0
    vreducehalfValMask2: c.uint16 = 0
    vreducehalfValMask3: c.uint16 = 0
    vreducehalfValMask4: c.uint16 = 0
    vreducehalfValMask5: c.uint16 = 0
    vreducehalfValMask6: c.uint16 = 0
    vreducehalfValMask7: c.uint16 = 0


@overloads(
    "<T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,"
    " TopKMode topkMode = TopKMode::TOPK_NORMAL>(LocalTensor<T> dstValueLocal,"
    " LocalTensor<int32_t> dstIndexLocal, LocalTensor<T> srcLocal,"
    " LocalTensor<int32_t> srcIndexLocal, LocalTensor<bool> finishLocal,"
    " [LocalTensor<uint8_t> tmpLocal], int32_t k, TopkTiling tilling, TopKInfo topKInfo,"
    " bool isLargest = true)"
)
@internal.api("aiv")
def TopK(
    dstValueLocal: LocalTensor,
    dstIndexLocal: LocalTensor,
    srcLocal: LocalTensor,
    srcIndexLocal: LocalTensor,
    finishLocal: LocalTensor,
    k: Int,
    tilling: TopkTiling,
    topKInfo: TopKInfo,
    tmpLocal: LocalTensor | None = None,
    isLargest: bool = True,
    *,
    isInitIndex: bool = False,
    isHasfinish: bool = False,
    isReuseSrc: bool = False,
    topkMode: TopKMode = TopKMode.TOPK_NORMAL,
) -> None:
    """The `k` largest or smallest of each row, in order, and their indices. NaN comes first.

    Padding takes part, so it must be a value that loses. In normal mode each row of the results
    starts on a block, all rows share `srcIndexLocal`, and a row whose `finishLocal` is set gets
    `n` for every index. In small mode the results are dense and each row has indices of its own.

    Pipe: S, V. Types: half, float32.
    """
    dtype = common_type(_CALL, SCORE_TYPES, dstValueLocal=dstValueLocal, srcLocal=srcLocal)
    common_type(_CALL, (S32,), dstIndexLocal=dstIndexLocal)
    rows, inner, n, k = (
        internal.integer(_CALL, name, value)
        for name, value in zip(
            ("outter", "inner", "n", "k"),
            (topKInfo.outter, topKInfo.inner, topKInfo.n, k),
            strict=True,
        )
    )
    _check_shape(_CALL, inner, topkMode)
    if not 1 <= k <= inner:
        raise ValueError(f"`k` of TopK must be from 1 to `inner`, which is {inner}; got {k}")
    is_small = topkMode is TopKMode.TOPK_NSMALL
    value_pitch, index_pitch = (
        k if is_small else round_up(k, block_elements(each)) for each in (dtype, S32)
    )
    results = {
        "dstValueLocal": (dstValueLocal, rows * value_pitch),
        "dstIndexLocal": (dstIndexLocal, rows * index_pitch),
    }
    forbid_overlap(_CALL, srcLocal=(srcLocal, rows * inner), **results)
    scratch = Scratch(_CALL, tmpLocal, "tmpLocal", srcLocal=(srcLocal, rows * inner), **results)

    together = rows if is_small else 1
    count = together * inner
    spare_bytes = dtype.itemsize * (not isLargest) if is_small else SORT_RECORD_BYTES
    scratch.require(count * (SORT_RECORD_BYTES + spare_bytes + _INDEX_BYTES * (not isInitIndex)))
    records = scratch.take(dtype, record_elements(dtype, count))
    spare = scratch.take(dtype, count * spare_bytes // dtype.itemsize)
    indices = srcIndexLocal if isInitIndex else _positions(scratch, together, inner)

    for row in range(0, rows, max(together, 1)):
        scores = srcLocal[row * inner]
        if not isLargest:
            Muls(spare, scores, -1, count)
            barrier()
            scores = spare
        _sort_runs(records, scores, indices.ReinterpretCast(U32), count)
        if is_small:
            # The vendor's call stops here, for the scalar unit to write its patterns.
            exchange(HardEvent.V_S, HardEvent.S_V)
        else:
            merge_runs(records, spare, count)
        found = dstIndexLocal[row * index_pitch]
        _take_first(dstValueLocal[row * value_pitch], records, SCORES[dtype], together, k)
        _take_first(found, records.ReinterpretCast(S32), INDICES, together, k)
        if isHasfinish and not is_small:
            is_finished = internal.known_or_zero(finishLocal.GetValue(row))
            exchange(HardEvent.S_V)
            if is_finished:
                Duplicate(found, n, k)
                barrier()
    if not isLargest:
        Muls(dstValueLocal, dstValueLocal, -1, rows * value_pitch)
    end_count()


def _positions(scratch: Scratch, rows: int, inner: int) -> LocalTensor:
    """`rows` rows that count from 0. If there are several, each is one run long."""
    indices = scratch.take(S32, rows * inner)
    ArithProgression(indices, 0, 1, inner)
    barrier()
    for first, count in spans(rows - 1, MAX_REPEATS):
        row_blocks = inner * _INDEX_BYTES // BLOCK_BYTES
        Copy(indices[(1 + first) * inner], indices, inner, count, (1, 1, row_blocks, 0))
        barrier()
    return indices


def _sort_runs(records: LocalTensor, scores: LocalTensor, indices: LocalTensor, count: int) -> None:
    for at, length in spans(count, MAX_REPEATS * RUN):
        Sort32(records[record_elements(records.dtype, at)], scores[at], indices[at], length // RUN)
    barrier()


def _take_first(dst: LocalTensor, records: LocalTensor, field: int, runs: int, k: int) -> None:
    """Pack one field of the first `k` records of each run."""
    GatherMask(dst, records, field, True, record_elements(records.dtype, k), (1, runs, 8, 0))
    barrier()


def _check_shape(call: str, inner: int, mode: TopKMode) -> None:
    if mode is TopKMode.TOPK_NSMALL and inner != RUN:
        raise ValueError(f"in TOPK_NSMALL mode, `inner` of {call} must be {RUN}; got {inner}")
    if inner % RUN or not 0 < inner <= _MAX_INNER:
        raise ValueError(
            f"`inner` of {call} must be a multiple of {RUN}, at most {_MAX_INNER}; got {inner}"
        )


def _scratch_bytes(
    inner: int, outter: int, isInitIndex: bool, mode: TopKMode, negated_bytes: int
) -> int:
    index_bytes = 0 if isInitIndex else _INDEX_BYTES
    if mode is TopKMode.TOPK_NORMAL:
        return inner * (2 * SORT_RECORD_BYTES + index_bytes)
    return inner * outter * (SORT_RECORD_BYTES + negated_bytes + index_bytes) + 2 * BLOCK_BYTES


@overloads(
    "(platform_ascendc::PlatformAscendC _ascendcPlatform, int32_t inner, int32_t outter,"
    " bool isReuseSource, bool isInitIndex, TopKMode mode, bool isLargest,"
    " uint32_t dataTypeSize, uint32_t& maxValue, uint32_t& minValue) -> true",
    host=True,
)
def GetTopKMaxMinTmpSize(
    inner: int,
    outter: int,
    isReuseSource: bool,
    isInitIndex: bool,
    mode: TopKMode,
    isLargest: bool,
    dataTypeSize: int,
) -> tuple[int, int]:
    """The most and the least bytes of scratch for `TopK`, which are the same."""
    _check_shape("GetTopKMaxMinTmpSize", inner, mode)
    return (_scratch_bytes(inner, outter, isInitIndex, mode, 0 if isLargest else 4),) * 2


@overloads(
    "(platform_ascendc::PlatformAscendC _ascendcPlatform, int32_t inner, int32_t outter,"
    " int32_t k, uint32_t dataTypeSize, bool isInitIndex, TopKMode mode, bool isLargest,"
    " TopkTiling& topKTiling) -> true",
    host=True,
)
def TopKTilingFunc(
    inner: int,
    outter: int,
    k: int,
    dataTypeSize: int,
    isInitIndex: bool,
    mode: TopKMode,
    isLargest: bool,
) -> TopkTiling:
    """The tiling for `TopK`."""
    _check_shape("TopKTilingFunc", inner, mode)
    check_type_size("TopKTilingFunc", dataTypeSize)
    nbytes = _scratch_bytes(inner, outter, isInitIndex, mode, 0 if isLargest else dataTypeSize)
    return TopkTiling(
        tmpLocalSize=nbytes // dataTypeSize,
        allDataSize=inner * outter,
        kAlignFourBytes=round_up(k, 8),
        kAlignTwoBytes=round_up(k, 16),
    )
