"""`Transpose` and `TransDataTo5HD`."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated, Any, TypeAlias

import numpy as np
from attrs import define
from numpy.typing import DTypeLike

from ascendsim import cce
from ascendsim.ascendc._sync.events import HardEvent, exchange
from ascendsim.ascendc._tensors.structs import as_struct
from ascendsim.ascendc._tensors.tensors import LocalTensor, Tensor, pointer_of
from ascendsim.ascendc._tensors.typed import member_of, typed_pointer
from ascendsim.ascendc._vector.channel_order import reorder_channels
from ascendsim.cce import VA0, VA2, Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import (
    BF16,
    F16,
    F32,
    S8,
    S16,
    S32,
    U8,
    U16,
    U32,
    U64,
    DType,
    Int,
    element_type,
    type_name,
)
from ascendsim.memory.units import BLOCK_BYTES
from ascendsim.prototypes import c, cpp, cpp_enum, cpp_struct

__all__ = [
    "TransDataTo5HD",
    "TransDataTo5HDParams",
    "Transpose",
    "TransposeParamsExt",
    "TransposeType",
]

Rows: TypeAlias = Sequence[LocalTensor | Pointer | Int] | LocalTensor

_ROWS = 16
_TYPES = (S8, U8, S16, U16, F16, S32, U32, F32)


@cpp_enum(base="uint8_t")
class TransposeType(IntEnum):
    """1 to 7 go with a tiling. The last three are a 16x16 matrix and changes of channel order."""

    TRANSPOSE_TYPE_NONE = 0
    TRANSPOSE_NZ2ND_0213 = 1
    TRANSPOSE_NZ2NZ_0213 = 2
    TRANSPOSE_NZ2NZ_012_WITH_N = 3
    TRANSPOSE_NZ2ND_012_WITH_N = 4
    TRANSPOSE_NZ2ND_012_WITHOUT_N = 5
    TRANSPOSE_NZ2NZ_012_WITHOUT_N = 6
    TRANSPOSE_ND2ND_ONLY = 7
    TRANSPOSE_ND_UB_GM = 8
    TRANSPOSE_GRAD_ND_UB_GM = 9
    TRANSPOSE_ND2ND_B16 = 10
    TRANSPOSE_NCHW2NHWC = 11
    TRANSPOSE_NHWC2NCHW = 12


@cpp_struct()
@define
class TransposeParamsExt:
    """The sizes matter only to the two changes of channel order."""

    nSize: c.uint16 = 0
    cSize: c.uint16 = 0
    hSize: c.uint16 = 0
    wSize: c.uint16 = 0
    transposeType: Annotated[TransposeType | int, "TransposeType"] = (
        TransposeType.TRANSPOSE_ND2ND_B16
    )


@cpp_struct()
@define
class TransDataTo5HDParams:
    """The two flags choose halves of blocks, for 8-bit types only. Strides count blocks."""

    dstHighHalf: bool = False
    srcHighHalf: bool = False
    repeatTimes: c.uint8 = 1
    dstRepStride: c.uint16 = 0
    srcRepStride: c.uint16 = 0


@cpp(
    "<T>(LocalTensor<T> dst, LocalTensor<T> src, [LocalTensor<uint8_t> sharedTmpBuffer,"
    " TransposeParamsExt transposeParams])"
)
@internal.api("aiv")
def Transpose(
    dst: LocalTensor,
    src: LocalTensor,
    sharedTmpBuffer: LocalTensor | None = None,
    transposeParams: TransposeParamsExt | Sequence[Int] | None = None,
) -> None:
    """Transpose a 16x16 matrix of a 16-bit type, perhaps in place; or reorder NCHW and NHWC.

    Reordering needs C and H * W of at most 4095, whole 32 B blocks in H * W elements, and
    512 B of `sharedTmpBuffer` a channel (1024 B for 8-bit types). It cannot work in place.
    With more than one channel it ends with a barrier.

    Pipe: V. Types: 16-bit; 8- and 32-bit too for reordering.
    """
    call = "Transpose"
    if (sharedTmpBuffer is None) != (transposeParams is None):
        raise TypeError("Transpose takes `sharedTmpBuffer` and `transposeParams` together")
    params = as_struct(TransposeParamsExt, transposeParams or (), call)
    kind = member_of(TransposeType, call, "transposeType", params.transposeType)
    if kind < TransposeType.TRANSPOSE_ND2ND_B16:
        raise ValueError(f"`transposeType` of TransposeParamsExt cannot be {kind.name}")
    if kind is TransposeType.TRANSPOSE_ND2ND_B16:
        cce.vtranspose(pointer_of(call, "dst", dst), pointer_of(call, "src", src))
        return
    target = typed_pointer(call, "dst", dst, (*_TYPES, BF16))
    source = typed_pointer(call, "src", src, (target.dtype,))
    scratch = pointer_of(call, "sharedTmpBuffer", sharedTmpBuffer)
    images, channels, height, width = (
        internal.field(call, name, getattr(params, name), 16)
        for name in ("nSize", "cSize", "hSize", "wSize")
    )
    to_last = kind is TransposeType.TRANSPOSE_NCHW2NHWC
    reorder_channels(target, source, scratch, images, channels, height * width, to_last)


@cpp(
    "<T>(LocalTensor<T> dstList[16], LocalTensor<T> srcList[16],"
    " TransDataTo5HDParams nchwconvParams)",
    "<T>(uint64_t dstList[16], uint64_t srcList[16], TransDataTo5HDParams nchwconvParams)",
    "<T>(LocalTensor<uint64_t> dstList, LocalTensor<uint64_t> srcList,"
    " TransDataTo5HDParams nchwconvParams)",
)
@internal.api("aiv")
def TransDataTo5HD(
    T: DTypeLike | Rows | None = None,
    dstList: Rows | None = None,
    srcList: Rows | TransDataTo5HDParams | None = None,
    nchwconvParams: TransDataTo5HDParams | Sequence[Int] | None = None,
) -> None:
    """Transpose the 16 blocks that `srcList` names into the 16 that `dstList` names.

    Lists of tensors or pointers give the type, so `T` can be left out. It comes first for lists
    of byte addresses, and for uint64_t tensors of them, whose first four entries are overwritten
    and which need `data=True`. With `repeatTimes` 1 the strides displace the only repeat, so
    pass 0 for them. For 32-bit types an output row is two consecutive entries of `dstList`.

    Pipe: V. Types: int8_t, uint8_t, int16_t, uint16_t, half, int32_t, uint32_t, float32.
    """
    call = "TransDataTo5HD"
    given: list[Any] = [each for each in (T, dstList, srcList, nchwconvParams) if each is not None]
    typed = T is not None and not isinstance(T, list | tuple | range | np.ndarray | Tensor)
    if len(given) != 3 + typed:
        raise TypeError(f"{call} takes an optional type, `dstList`, `srcList` and the parameters")
    dst, src = _rows("dstList", given[-3]), _rows("srcList", given[-2])
    params = as_struct(TransDataTo5HDParams, given[-1], call)
    dtype = element_type(given[0]) if typed else _type_of(dst, src)
    if dtype not in _TYPES:
        help = f"use {', '.join(map(type_name, _TYPES))}; pass bfloat16_t as uint16_t"
        raise Fault("illegal-instruction", f"{call} cannot move {type_name(dtype)}", help)

    for register, rows in ((VA0, dst), (VA2, src)):
        if isinstance(rows, Pointer):
            _load_from_ub(register, rows)
        else:
            cce.set_va_reg_sb(register, rows[:8])
            cce.set_va_reg_sb(register + 1, rows[8:])
    tail = params.repeatTimes, params.dstRepStride, params.srcRepStride
    if dtype.itemsize == 1:
        cce.scatter_vnchwconv_b8(VA0, VA2, *tail, params.dstHighHalf, params.srcHighHalf)
    elif dtype.itemsize == 2:
        cce.scatter_vnchwconv_b16(VA0, VA2, *tail)
    else:
        cce.scatter_vnchwconv_b32(VA0, VA2, *tail)


def _rows(name: str, rows: Any) -> Pointer | list[Any]:
    """A list of pointers or addresses, or the place in UB that holds one."""
    if isinstance(rows, Tensor):
        return typed_pointer("TransDataTo5HD", name, rows, (U64,))
    if len(rows) != _ROWS:
        raise ValueError(f"`{name}` of TransDataTo5HD must have {_ROWS} entries, got {len(rows)}")
    return [row.GetPhyAddr() if isinstance(row, Tensor) else row for row in rows]


def _type_of(*lists: Pointer | list[Any]) -> DType:
    entries = (row for rows in lists if isinstance(rows, list) for row in rows)
    dtypes = {row.dtype for row in entries if isinstance(row, Pointer)}
    if not dtypes:
        raise TypeError(
            "addresses do not say what they point to: give the type first, "
            "as in TransDataTo5HD(half, dstList, srcList, params)"
        )
    if len(dtypes) > 1:
        names = " and ".join(sorted(map(type_name, dtypes)))
        message = f"TransDataTo5HD: the lists mix {names}"
        raise Fault("illegal-instruction", message, "give every entry the same type")
    return dtypes.pop()


def _load_from_ub(register: int, addresses: Pointer) -> None:
    """Pack the sixteen addresses into 16-bit block numbers in place, and load two registers."""
    for word in range(4):
        packed = 0
        for place in range(4):
            address: Any = addresses[4 * word + place]
            if isinstance(address, int) and address % BLOCK_BYTES:
                message = f"TransDataTo5HD is given UB byte {address}, not a multiple of 32"
                raise Fault("misaligned", message, "store the addresses again before each call")
            packed |= ((address // BLOCK_BYTES) & 0xFFFF) << (16 * place)
        addresses[word] = packed
    exchange(HardEvent.S_V)
    cce.vld_va_reg(register, addresses, cce.L128)
    cce.vld_va_reg(register + 1, addresses, cce.H128)
