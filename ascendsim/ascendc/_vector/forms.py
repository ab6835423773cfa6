"""The count, `mask` and `mask[2]` forms that most vector calls share, and their lowering.

A call's first argument after its operands is `count` when it stands alone, and the mask when
`repeatTime` follows. Either may be given by name instead.
"""

from collections.abc import Callable, Sequence
from typing import Any, Final, SupportsIndex, TypeAlias

import numpy as np

from ascendsim.ascendc._tensors.structs import as_struct
from ascendsim.ascendc._vector.params import BinaryRepeatParams, UnaryRepeatParams
from ascendsim.cce import Pointer, set_vector_mask
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import begin_count, end_count
from ascendsim.diagnostics import Problem
from ascendsim.memory.dtypes import DType, Int, bit_width, type_name
from ascendsim.memory.units import repeat_elements

Mask: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Intrinsic: TypeAlias = Callable[..., None]

_LOW_WORD: Final = (1 << 64) - 1


def binary_strides(call: str, params: Any) -> tuple[Int, ...]:
    """A `BinaryRepeatParams` in the order of an intrinsic's arguments."""
    p = as_struct(BinaryRepeatParams, params, call)
    blocks = p.dstBlkStride, p.src0BlkStride, p.src1BlkStride
    return *blocks, p.dstRepStride, p.src0RepStride, p.src1RepStride


def unary_strides(call: str, params: Any) -> tuple[Int, ...]:
    """A `UnaryRepeatParams` in the order of an intrinsic's arguments."""
    p = as_struct(UnaryRepeatParams, params, call)
    # The struct's repeat strides are narrower than the instruction's.
    dst_repeat = internal.field(call, "dstRepStride", p.dstRepStride, 8)
    src_repeat = internal.field(call, "srcRepStride", p.srcRepStride, 8)
    return p.dstBlkStride, p.srcBlkStride, dst_repeat, src_repeat


def dense_repeat_strides(dst: DType, src: DType) -> tuple[int, int]:
    """The blocks that one repeat covers of each: 8 of the wider type."""
    if dst is src:
        return 8, 8
    dst_bits, src_bits = bit_width(dst), bit_width(src)
    widest = max(dst_bits, src_bits)
    return 8 * dst_bits // widest, 8 * src_bits // widest


def set_mask(call: str, dtype: DType, mask: Any) -> None:
    """Write MASK from a number of leading `dtype` lanes, or from the words `[low, high]`."""
    if isinstance(mask, tuple | list) or (isinstance(mask, np.ndarray) and mask.ndim):
        low, high = mask_words(call, mask)
        set_vector_mask(high, low)
        return
    length = mask_length(call, dtype, mask)
    if length >= 128 or 64 != length == repeat_elements(dtype):
        set_vector_mask(-1, -1)
    else:
        bits = (1 << length) - 1
        set_vector_mask(bits >> 64, bits & _LOW_WORD)


def mask_words(call: str, mask: Any) -> Sequence[Int]:
    if len(mask) != 2:
        raise ValueError(f"`mask` of {call} must hold two words, low then high; got {mask!r}")
    return mask[0], mask[1]


def mask_length(call: str, dtype: DType, mask: Any) -> int:
    length, lanes = internal.integer(call, "mask", mask), repeat_elements(dtype)
    if length > lanes:
        message = f"`mask` of {call} is {length}, but a repeat has {lanes} {type_name(dtype)} lanes"
        help = "raise `repeatTime` to cover more elements, or use the count form"
        internal.report(Problem("field-overflow", message, help, "warning"))
    return length


def is_count_form(call: str, count: Any, mask: Any, repeatTime: Any, params: Any) -> bool:
    """Which overload the arguments select; an error if they fit none."""
    if repeatTime is None:
        if count is not None and mask is None and params is None:
            return True
    elif params is not None and (count is None) != (mask is None):
        return False
    raise TypeError(
        f"after its operands, {call} takes either `count`, or `mask`, `repeatTime` and the strides"
    )


def lower(
    call: str,
    intrinsic: Intrinsic,
    operands: Sequence[Any],
    strides: Callable[[str, Any], tuple[Int, ...]],
    form: tuple[Any, Any, Any, Any],
    isSetMask: object,
    *trailing: Any,
    keeps_count: bool = False,
    dense: tuple[int, int] | None = None,
) -> None:
    """Issue `intrinsic(*operands, repeat, *strides, *trailing)` under the mask of `form`.

    `operands` start with the pointers dst and src. `form` is the call's count, mask, repeatTime
    and repeatParams, and `strides` is `binary_strides` or `unary_strides`. `keeps_count` says
    that the count form has an `isSetMask` too, and `dense` gives its repeat strides if unusual.
    """
    dst: Pointer = operands[0]
    src: Pointer = operands[1]
    count, mask, repeatTime, params = form
    if not is_count_form(call, count, mask, repeatTime, params):
        tail = strides(call, params)
        if isSetMask:
            wider = dst.dtype if dst.dtype.itemsize >= src.dtype.itemsize else src.dtype
            set_mask(call, wider, count if mask is None else mask)
        intrinsic(*operands, repeatTime, *tail, *trailing)
        return
    dst_repeat, src_repeat = dense or dense_repeat_strides(dst.dtype, src.dtype)
    if strides is binary_strides:
        tail = (1, 1, 1, dst_repeat, src_repeat, src_repeat)
    else:
        tail = (1, 1, dst_repeat, src_repeat)
    if isSetMask:
        begin_count(call, count)
        intrinsic(*operands, 1, *tail, *trailing)
        end_count()
    elif keeps_count:
        intrinsic(*operands, 1, *tail, *trailing)
    else:
        raise TypeError(
            f"the count form of {call} always sets the mask; with isSetMask=False, "
            "pass MASK_PLACEHOLDER, `repeatTime` and `repeatParams`"
        )
