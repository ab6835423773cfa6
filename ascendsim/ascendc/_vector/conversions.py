"""`Cast`, and the conversions that scale by DEQSCALE."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import Annotated, Any

from attrs import define

from ascendsim import cce
from ascendsim.ascendc._resources.reserved import RESERVED_BYTES, reserved_scratch
from ascendsim.ascendc._tensors.structs import as_struct
from ascendsim.ascendc._tensors.tensors import LocalTensor, Tensor, pointer_of
from ascendsim.ascendc._tensors.typed import member_of, typed_pointer
from ascendsim.ascendc._vector.forms import (
    Intrinsic,
    Mask,
    binary_strides,
    is_count_form,
    lower,
    set_mask,
    unary_strides,
)
from ascendsim.ascendc._vector.params import BinaryParams, UnaryParams, with_signed_mask
from ascendsim.cce import PIPE_V, Pointer
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import (
    begin_count,
    current_half_scale,
    end_count,
    intrinsics_between,
    types_between,
)
from ascendsim.diagnostics import Fault, Problem
from ascendsim.memory.dtypes import (
    F16,
    F32,
    S8,
    S16,
    S32,
    U8,
    U64,
    DType,
    Int,
    Scalar,
    to_bits,
    type_name,
)
from ascendsim.memory.units import BLOCK_BYTES, DEQ_TABLE_WORDS, REPEAT_BYTES, block_elements
from ascendsim.prototypes import cpp, cpp_enum, cpp_struct

__all__ = ["AddDeqRelu", "Cast", "CastDeq", "CastDequant", "RoundMode", "SetDeqScale", "VdeqInfo"]


@cpp_enum(base="uint8_t")
class RoundMode(IntEnum):
    """CAST_NONE is exact where nothing is lost, and otherwise like CAST_RINT."""

    CAST_NONE = 0
    CAST_RINT = 1
    CAST_FLOOR = 2
    CAST_CEIL = 3
    CAST_ROUND = 4
    CAST_TRUNC = 5
    CAST_ODD = 6


_MODE_OF_SUFFIX = dict(zip(("", *"rfcazo"), RoundMode, strict=True))


@cpp_struct()
@define
class VdeqInfo:
    """Sixteen scales, offsets and signs. Lane i uses entry i mod 16."""

    vdeqScale: Annotated[Sequence[Scalar], "float[16]"] = (0,) * DEQ_TABLE_WORDS
    vdeqOffset: Annotated[Sequence[Int], "int16_t[16]"] = (0,) * DEQ_TABLE_WORDS
    vdeqSignMode: Annotated[Sequence[bool], "bool[16]"] = (False,) * DEQ_TABLE_WORDS


@cpp(
    "<T, U>(LocalTensor<T> dst, LocalTensor<U> src, RoundMode roundMode, uint32_t count)",
    "<T, U, bool isSetMask = true>(LocalTensor<T> dst, LocalTensor<U> src, RoundMode roundMode,"
    " Mask mask, uint8_t repeatTime, UnaryRepeatParams repeatParams)",
)
@internal.api("aiv")
def Cast(
    dst: LocalTensor,
    src: LocalTensor,
    roundMode: RoundMode | int,
    count: Mask | None = None,
    repeatTime: Int | None = None,
    repeatParams: UnaryParams | None = None,
    *,
    mask: Mask | None = None,
    isSetMask: bool = True,
) -> None:
    """Convert `src` to the type of `dst`. Integer results saturate, and NaN gives 0.

    After `roundMode` come `count`, or `mask`, `repeatTime` and `repeatParams`. Lanes follow the
    wider type, so a dense operand of half its width has a repeat stride of 4. int32_t to half
    ignores `roundMode`, and multiplies by the scale from `SetDeqScale`.

    Pipe: V. Types: each pair that has a vconv intrinsic.
    """
    operands = pointer_of("Cast", "dst", dst), pointer_of("Cast", "src", src)
    mode = member_of(RoundMode, "Cast", "roundMode", roundMode)
    intrinsic = _conversion(src.dtype, dst.dtype, mode)
    form = count, mask, repeatTime, repeatParams
    lower("Cast", intrinsic, operands, unary_strides, form, isSetMask)


@cache
def _conversion(src: DType, dst: DType, mode: RoundMode) -> Intrinsic:
    if (src, dst) == (S32, F16):
        return cce.vconv_deq
    legal = {_MODE_OF_SUFFIX[suffix]: f for suffix, f in intrinsics_between(src, dst).items()}
    if mode in legal:
        return legal[mode]
    message = f"Cast: there is no conversion from {type_name(src)} to {type_name(dst)}"
    if not legal:
        raise Fault("illegal-instruction", message, _detour(src, dst))
    modes = " or ".join(each.name for each in legal)
    raise Fault("illegal-instruction", f"{message} with {mode.name}", f"use {modes}")


def _detour(src: DType, dst: DType) -> str:
    if src == dst:
        return "move data of one type with DataCopy"
    if between := types_between(src, dst):
        return f"cast through {', then '.join(map(type_name, between))}"
    return "Cast has no wide unsigned types: ReinterpretCast to the signed type of the same size"


@cpp(
    "(half scale)",
    "(float scale, int16_t offset, bool signMode)",
    "<T>(LocalTensor<T> vdeq, VdeqInfo vdeqInfo) => (vdeq, vdeqInfo)",
)
@internal.api()
def SetDeqScale(
    scale: Scalar | LocalTensor,
    offset: Int | VdeqInfo | Sequence[Any] | None = None,
    signMode: bool | None = None,
) -> None:
    """Set the scale of the dequantising conversions, in one of three forms.

    `(scale)` is a half, for int32_t sources. `(scale, offset, signMode)` is for int16_t sources:
    a float, an offset from -256 to 255, and whether results are signed. `(tensor, VdeqInfo)`
    stores sixteen such triples in the first 128 B of a UB tensor, for `isVecDeq`. Those are
    scalar stores, so the conversion must wait for them.

    Pipe: S. Types: half, float32.
    """
    if isinstance(scale, Tensor):
        if signMode is not None:
            raise TypeError("SetDeqScale takes only a VdeqInfo after a tensor")
        _set_table(scale, as_struct(VdeqInfo, offset, "SetDeqScale"))
    elif offset is None and signMode is None:
        cce.set_deqscale(to_bits(scale, F16))
    elif offset is None or signMode is None:
        raise TypeError("SetDeqScale takes `offset` and `signMode` together, or neither")
    else:
        cce.set_deqscale(_word(scale, offset, signMode))


def _word(scale: Scalar, offset: Any, signed: bool) -> int:
    number = internal.integer("SetDeqScale", "offset", offset, signed=True)
    if not -256 <= number <= 255:
        message = f"`offset` of SetDeqScale is {number}, which wraps in its signed 9-bit field"
        internal.report(Problem("field-overflow", message, "keep it from -256 to 255"))
    return to_bits(scale, F32) | (number & 0x1FF) << 37 | bool(signed) << 46


def _set_table(tensor: Tensor, info: VdeqInfo) -> None:
    columns = info.vdeqScale, info.vdeqOffset, info.vdeqSignMode
    if (lengths := [len(column) for column in columns]) != [DEQ_TABLE_WORDS] * 3:
        raise ValueError(
            f"each field of VdeqInfo must hold {DEQ_TABLE_WORDS} values, got {lengths}"
        )
    table = typed_pointer("SetDeqScale", "vdeqTensor", tensor.ReinterpretCast(U64), (U64,))
    block, misfit = divmod(int(table), BLOCK_BYTES)
    if misfit:
        message = f"the tensor of SetDeqScale is at UB byte {int(table)}, not a multiple of 32"
        raise Fault("misaligned", message, "round buffer sizes and offsets up to 32 bytes")
    for index, entry in enumerate(zip(*columns, strict=True)):
        table[index] = _word(*entry)
    cce.set_deqscale(block)


# By isVecDeq and halfBlock.
_TO_BYTES = {
    (False, False): cce.vconv_deqs162b8l,
    (False, True): cce.vconv_deqs162b8h,
    (True, False): cce.vconv_vdeqs162b8l,
    (True, True): cce.vconv_vdeqs162b8h,
}


@cpp(
    "<T, U, bool isVecDeq = true, bool halfBlock = true>"
    "(LocalTensor<T> dst, LocalTensor<U> src, uint32_t count)",
    *with_signed_mask(
        "<T, U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>"
        "(LocalTensor<T> dst, LocalTensor<U> src, Mask mask, uint8_t repeatTime,"
        " UnaryRepeatParams repeatParams)"
    ),
)
@internal.api("aiv")
def CastDequant(
    dst: LocalTensor,
    src: LocalTensor,
    count: Mask | None = None,
    repeatTime: Int | None = None,
    repeatParams: UnaryParams | None = None,
    *,
    mask: Mask | None = None,
    isSetMask: bool = True,
    isVecDeq: bool = True,
    halfBlock: bool = True,
) -> None:
    """Convert with the scale from `SetDeqScale`. Its former name is `CastDeq`.

    After the operands come `count`, or `mask`, `repeatTime` and `repeatParams`. For int16_t
    sources, `isVecDeq` selects the table of sixteen scales, and each source block fills half a
    destination block: bytes 16 to 31 with `halfBlock`, else 0 to 15.

    Pipe: V. Types: int16_t to int8_t or uint8_t, int32_t to half.
    """
    call, form = "CastDequant", (count, mask, repeatTime, repeatParams)
    source = typed_pointer(call, "src", src, (S16, S32))
    target = typed_pointer(call, "dst", dst, (S8, U8) if source.dtype == S16 else (F16,))
    if source.dtype == S32:
        lower(call, cce.vconv_deq, (target, source), unary_strides, form, isSetMask)
    else:
        intrinsic = _TO_BYTES[bool(isVecDeq), bool(halfBlock)]
        lower(call, intrinsic, (target, source), unary_strides, form, isSetMask, dense=(8, 8))


CastDeq = CastDequant


@cpp(
    "(LocalTensor<half> dst, LocalTensor<int32_t> src0, LocalTensor<int32_t> src1, int32_t count)",
    "<bool isSetMask = true>(LocalTensor<half> dst, LocalTensor<int32_t> src0,"
    " LocalTensor<int32_t> src1, Mask mask, uint8_t repeatTime, BinaryRepeatParams repeatParams)",
    "<T, U>(LocalTensor<T> dst, LocalTensor<U> src0, LocalTensor<U> src1, int32_t count)",
    "<T, U, bool isSetMask = true>(LocalTensor<T> dst, LocalTensor<U> src0, LocalTensor<U> src1,"
    " Mask mask, uint8_t repeatTime, BinaryRepeatParams repeatParams)",
)
@internal.api("aiv")
def AddDeqRelu(
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    count: Mask | None = None,
    repeatTime: Int | None = None,
    repeatParams: BinaryParams | None = None,
    *,
    mask: Mask | None = None,
    isSetMask: bool = True,
) -> None:
    """dst = relu((src0 + src1) * the scale from `SetDeqScale`).

    After the operands come `count`, or `mask`, `repeatTime` and `repeatParams`. The sources and
    the last 8 KiB of UB serve as scratch. The call ends with a barrier.

    Pipe: V. Types: int32_t to half.
    """
    call = "AddDeqRelu"
    out = typed_pointer(call, "dst", dst, (F16,))
    a, b = typed_pointer(call, "src0", src0, (S32,)), typed_pointer(call, "src1", src1, (S32,))
    scale = current_half_scale(call)
    sums = reserved_scratch(call, S32, "use Add, Cast and Relu")
    if is_count_form(call, count, mask, repeatTime, repeatParams):
        total, most = internal.field(call, "count", count, 32), RESERVED_BYTES // S32.itemsize
        for start in range(0, total, most):
            begin_count(call, min(total - start, most))
            scaled = _scaled_sum(a + start, b + start, sums, scale, 1, (1, 1, 8, 8))
            halves, zeros = (b + start).cast(F16), sums.cast(F16)
            _with_barrier(cce.vconv_f322f16, halves, scaled, 1, 1, 1, 4, 8)
            _with_barrier(cce.vector_dup, zeros, 0, 1, 1, 1, 8, 8)
            _with_barrier(cce.vmax, out + start, zeros, halves, 1, 1, 1, 1, 8, 8, 8)
        end_count()
        return
    if isSetMask:
        set_mask(call, S32, count if mask is None else mask)
    out_block, a_block, b_block, out_repeat, a_repeat, b_repeat = (
        internal.integer(call, "repeatParams", stride)
        for stride in binary_strides(call, repeatParams)
    )
    total, most = internal.field(call, "repeatTime", repeatTime, 8), RESERVED_BYTES // REPEAT_BYTES
    for start in range(0, total, most):
        repeats, strides = min(total - start, most), (a_block, b_block, a_repeat, b_repeat)
        pitch = start * block_elements(S32)
        scaled = _scaled_sum(
            a + pitch * a_repeat, b + pitch * b_repeat, sums, scale, repeats, strides
        )
        # The caller's mask and strides describe 64 lanes a repeat, which a half relu would not.
        _with_barrier(cce.vrelu, scaled, scaled, repeats, 1, 1, 8, 8)
        target = out + start * out_repeat * block_elements(F16)
        _with_barrier(cce.vconv_f322f16, target, scaled, repeats, out_block, 1, out_repeat, 8)


def _scaled_sum(
    a: Pointer, b: Pointer, sums: Pointer, scale: float, repeats: int, strides: tuple[int, ...]
) -> Pointer:
    """(a + b) * scale as float32, densely over `a`."""
    a_block, b_block, a_repeat, b_repeat = strides
    scaled, dense = a.cast(F32), (repeats, 1, 1, 8, 8)
    _with_barrier(cce.vadd, sums, a, b, repeats, 1, a_block, b_block, 8, a_repeat, b_repeat)
    _with_barrier(cce.vconv_s322f32, scaled, sums, *dense)
    for factor in (2.0**-17, scale, 2.0**17):
        _with_barrier(cce.vmuls, scaled, scaled, factor, *dense)
    return scaled


def _with_barrier(intrinsic: Intrinsic, *operands: Any) -> None:
    intrinsic(*operands)
    cce.pipe_barrier(PIPE_V)
