"""Sorting of 8-byte records: a score at byte 0 and a uint32_t index at byte 4."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeAlias

from attrs import Factory, define
from numpy.typing import DTypeLike

from ascendsim import cce
from ascendsim.ascendc._tensors.structs import as_struct
from ascendsim.ascendc._tensors.tensors import LocalTensor, pointer_of
from ascendsim.ascendc._tensors.typed import half_or_float
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import Int
from ascendsim.memory.units import SORT_RECORD_BYTES
from ascendsim.prototypes import c, cpp, cpp_struct

__all__ = [
    "GetMrgSortResult",
    "GetSortLen",
    "GetSortOffset",
    "MrgSort",
    "MrgSort4Info",
    "MrgSortSrcList",
    "Sort32",
]

_QUEUES = range(4)

_Queue: TypeAlias = Annotated[LocalTensor | None, "LocalTensor<T>"]


@cpp_struct(template="<T>")
@define
class MrgSortSrcList:
    """The queues of a merge. Those that `validBit` leaves out need not be given."""

    src1: _Queue = None
    src2: _Queue = None
    src3: _Queue = None
    src4: _Queue = None


@cpp_struct()
@define
class MrgSort4Info:
    """Each queue's length in records; `validBit` is 3, 7 or 15 for two, three or four queues."""

    elementLengths: Annotated[Sequence[Int], "uint16_t[4]"] = Factory(lambda: [0, 0, 0, 0])
    ifExhaustedSuspension: bool = False
    validBit: c.uint16 = 0
    repeatTimes: c.uint16 = 1


@cpp("<T>(LocalTensor<T> dst, LocalTensor<T> src0, LocalTensor<uint32_t> src1, int32_t repeatTime)")
@internal.api("aiv")
def Sort32(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeatTime: Int) -> None:
    """Each repeat sorts 32 scores from `src0`, with 32 uint32_t from `src1`, into 32 records.

    The order is descending, and equal scores keep their order.

    Pipe: V. Types: half, float32.
    """
    scores, indices = pointer_of("Sort32", "src0", src0), pointer_of("Sort32", "src1", src1)
    cce.vbitsort(pointer_of("Sort32", "dst", dst), scores, indices, repeatTime)


@cpp("<T>(LocalTensor<T> dst, MrgSortSrcList<T> src, MrgSort4Info params)")
@internal.api("aiv")
def MrgSort(
    dst: LocalTensor,
    src: MrgSortSrcList | Sequence[LocalTensor],
    params: MrgSort4Info | Sequence[Any],
) -> None:
    """Merge two to four descending queues of records into one.

    With `ifExhaustedSuspension` the merge stops as soon as a queue runs out. More than one
    repeat needs four adjacent queues of equal length, and no suspension.

    Pipe: V. Types: half, float32.
    """
    call = "MrgSort"
    given, p = as_struct(MrgSortSrcList, src, call), as_struct(MrgSort4Info, params, call)
    if len(p.elementLengths) != len(_QUEUES):
        raise ValueError(f"`elementLengths` of MrgSort needs 4 lengths, got {p.elementLengths!r}")
    valid = internal.field(call, "validBit", p.validBit, 4)
    queues = [
        pointer_of(call, f"src{number + 1}", queue) if queue and valid >> number & 1 else None
        for number, queue in enumerate((given.src1, given.src2, given.src3, given.src4))
    ]
    counts = [internal.field(call, "elementLengths", count, 16) for count in p.elementLengths]
    lengths = sum(counts[queue] << (16 * queue) for queue in _QUEUES)
    config = internal.field(call, "repeatTimes", p.repeatTimes, 8)
    config |= valid << 8
    config |= bool(p.ifExhaustedSuspension) << 12
    cce.vmrgsort4(pointer_of(call, "dst", dst), queues, lengths, config)


@cpp("(uint16_t& taken1, uint16_t& taken2, uint16_t& taken3, uint16_t& taken4)")
@internal.api("aiv")
def GetMrgSortResult() -> tuple[Any, ...]:
    """How many records the last `MrgSort` took from each of its four queues.

    Pipe: S. Types: none.
    """
    taken = cce.get_vms4_sr()
    return tuple(taken >> (16 * queue) & 0xFFFF for queue in _QUEUES)


@cpp("<T>(uint32_t elemCount) -> uint32_t")
def GetSortLen(T: DTypeLike, elemCount: Int) -> int:
    """How many elements of type `T` hold `elemCount` records.

    Pipe: S. Types: half, float32.
    """
    return internal.integer("GetSortLen", "elemCount", elemCount) * _per_record("GetSortLen", T)


@cpp("<T>(uint32_t elemOffset) -> uint32_t")
def GetSortOffset(T: DTypeLike, elemOffset: Int) -> int:
    """At which element of type `T` record number `elemOffset` starts.

    Pipe: S. Types: half, float32.
    """
    return internal.integer("GetSortOffset", "elemOffset", elemOffset) * _per_record(
        "GetSortOffset", T
    )


def _per_record(call: str, T: DTypeLike) -> int:
    return SORT_RECORD_BYTES // half_or_float(call, T).itemsize
