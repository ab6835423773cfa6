"""`Select`, and the ways in which its operands reach CMPMASK."""

from enum import IntEnum
from typing import Any

from ascendsim import cce
from ascendsim.ascendc._resources.reserved import reserved_scratch
from ascendsim.ascendc._tensors.tensors import LocalTensor, Tensor, pointer_of
from ascendsim.ascendc._tensors.typed import member_of, typed_pointer
from ascendsim.ascendc._vector.forms import Mask, binary_strides, set_mask
from ascendsim.ascendc._vector.params import BinaryParams
from ascendsim.cce import PIPE_V, Pointer
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import end_count, in_counter_mode, vsel_by
from ascendsim.memory.dtypes import (
    F16,
    F32,
    S8,
    S16,
    S32,
    S64,
    U8,
    U16,
    U32,
    U64,
    DType,
    Int,
    Scalar,
)
from ascendsim.prototypes import cpp, cpp_enum

_CALL = "Select"
_STAGED_ELEMENTS = 32
# The manual lists only the unsigned ones, but the instruction takes an address and shipped code
# relies on that.
_SELECTOR_TYPES = (U8, U16, U32, U64, S8, S16, S32, S64)


@cpp_enum(base="uint8_t")
class SELMODE(IntEnum):
    """Where `Select` finds its selector and its other operand."""

    VSEL_CMPMASK_SPR = 0
    VSEL_TENSOR_SCALAR_MODE = 1
    VSEL_TENSOR_TENSOR_MODE = 2


_OVERLOADS = (
    ("dst", "selMask", "src0", "src1", "selMode", "count"),
    ("dst", "selMask", "src0", "src1", "selMode", "mask", "repeatTime", "repeatParams"),
    ("dst", "src0", "src1", "repeatTime", "repeatParams", "selMode"),
    ("dst", "selMask", "src0", "repeatTime", "repeatParams"),
)
_MODE_FIRST = (("selMode", "dst", "src0", "src1", "repeatTime", "repeatParams"),)
_OPERANDS = [
    f"LocalTensor<T> dst, LocalTensor<U> selMask, LocalTensor<T> src0, {kind} src1, SELMODE selMode"
    for kind in ("LocalTensor<T>", "PrimT<T>")
]
_REPEATS = "uint8_t repeatTime, BinaryRepeatParams repeatParams"


@cpp(
    *(f"<T, U>({each}, uint32_t count)" for each in _OPERANDS),
    *(f"<T, U, bool isSetMask = true>({each}, Mask mask, {_REPEATS})" for each in _OPERANDS),
    "<T, SELMODE selMode>"
    f"(LocalTensor<T> dst, LocalTensor<T> src0, LocalTensor<T> src1, {_REPEATS})",
    f"<T, U>(LocalTensor<T> dst, LocalTensor<U> selMask, LocalTensor<T> src0, {_REPEATS})",
)
@internal.api("aiv", scalar="src1", params="repeatParams")
def Select(
    *args: Any,
    dst: LocalTensor | None = None,
    selMask: LocalTensor | None = None,
    src0: LocalTensor | None = None,
    src1: LocalTensor | Scalar | None = None,
    selMode: SELMODE | int | None = None,
    count: Int | None = None,
    mask: Mask | None = None,
    repeatTime: Int | None = None,
    repeatParams: BinaryParams | None = None,
    isSetMask: bool = True,
) -> None:
    """Take `src0` in the lanes whose bit of `selMask` is set, and `src1` in the others.

    `(dst, selMask, src0, src1, selMode, count)` and `(..., selMode, mask, repeatTime,
    repeatParams)` always set the mask. VSEL_CMPMASK_SPR uses the same leading bits for every
    repeat. The other two modes use a bit for each element, and pass through the reserved last
    8 KiB of UB; in VSEL_TENSOR_SCALAR_MODE, `src1` is a scalar.

    Two overloads use MASK and CMPMASK as they stand: `(selMode, dst, src0, src1, repeatTime,
    repeatParams)`, and with a scalar in CMPMASK `(dst, selMask, src0, repeatTime, repeatParams)`.

    Pipe: V. Types: half, float32.
    """
    names = _OVERLOADS[1] + ("count",)
    values = dst, selMask, src0, src1, selMode, mask, repeatTime, repeatParams, count
    named = {name: value for name, value in zip(names, values, strict=True) if value is not None}
    given = _bind(args, named)
    if "count" in given or "mask" in given:
        _select(**given)
    else:
        _select_as_set(**given)


def _bind(args: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
    for names in _MODE_FIRST if args and isinstance(args[0], int) else _OVERLOADS:
        if len(args) <= len(names) and named.keys() == set(names[len(args) :]):
            return dict(zip(names, args, strict=False)) | named
    forms = "; ".join(", ".join(names) for names in (*_OVERLOADS[:2], *_MODE_FIRST, _OVERLOADS[3]))
    raise TypeError(f"the arguments of Select fit none of its overloads: {forms}")


def _select(
    dst: Any,
    selMask: Any,
    src0: Any,
    src1: Any,
    selMode: Any,
    count: Any = None,
    mask: Any = None,
    repeatTime: Any = 1,
    repeatParams: Any = (),
) -> None:
    mode = member_of(SELMODE, _CALL, "selMode", selMode)
    target = typed_pointer(_CALL, "dst", dst, (F16, F32))
    selector = typed_pointer(_CALL, "selMask", selMask, _SELECTOR_TYPES)
    source, strides = pointer_of(_CALL, "src0", src0), binary_strides(_CALL, repeatParams)
    takes_scalar = mode is SELMODE.VSEL_TENSOR_SCALAR_MODE
    if takes_scalar == isinstance(src1, Tensor):
        kind = "a scalar" if takes_scalar else "a tensor"
        raise TypeError(f"`src1` of Select must be {kind} in {mode.name}, got {src1!r}")

    if count is not None:
        cce.set_mask_count()
    if mode is SELMODE.VSEL_CMPMASK_SPR:
        cce.set_cmpmask(selector)
    elif takes_scalar:
        cce.set_cmpmask(_staged(src1, target.dtype))
    else:
        cce.set_cmpmask(_staged(int(selector), U32))
    cce.pipe_barrier(PIPE_V)

    if count is None:
        set_mask(_CALL, target.dtype, mask)
    else:
        cce.set_vector_mask(0, internal.field(_CALL, "count", count, 32))
    other = selector if takes_scalar else src1.GetPhyAddr()
    vsel_by(selector, target, source, other, mode, repeatTime, *strides)
    if count is not None:
        if not takes_scalar:
            cce.pipe_barrier(PIPE_V)
        end_count()


def _select_as_set(
    dst: Any,
    src0: Any,
    repeatTime: Any,
    repeatParams: Any,
    src1: Any = None,
    selMask: Any = None,
    selMode: Any = SELMODE.VSEL_TENSOR_SCALAR_MODE,
) -> None:
    mode = member_of(SELMODE, _CALL, "selMode", selMode)
    target, source = pointer_of(_CALL, "dst", dst), pointer_of(_CALL, "src0", src0)
    if selMask is None:
        other = pointer_of(_CALL, "src1", src1)
    else:
        other = typed_pointer(_CALL, "selMask", selMask, _SELECTOR_TYPES)
    vsel_by(None, target, source, other, mode, repeatTime, *binary_strides(_CALL, repeatParams))


def _staged(value: Scalar, dtype: DType) -> Pointer:
    """CMPMASK can be loaded only from UB, so a scalar goes by way of the reserved area."""
    staging = reserved_scratch(_CALL, dtype, "use VSEL_CMPMASK_SPR")
    cce.set_vector_mask(0, _STAGED_ELEMENTS if in_counter_mode() else (1 << _STAGED_ELEMENTS) - 1)
    cce.vector_dup(staging, value, 1, 1, 0, 8, 0)
    cce.pipe_barrier(PIPE_V)
    return staging
