"""Vector calls. Most have two overloads: one ends in a repeat and strides, the other in a count."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ascendsim import cce
from ascendsim._capi.table import Form, Lowering, define, define_with_sync, in_turn
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, F32, S8, S16, DType, bit_width, from_bits, to_bits
from ascendsim.memory.units import BLOCK_BYTES, REPEAT_BYTES

_define = partial(define, on="aiv")
_define_with_sync = partial(define_with_sync, on="aiv")

_BLOCKS = REPEAT_BYTES // BLOCK_BYTES

# Each lacks its closing bracket.
_UNARY = "(__ubuf__ auto* dst, __ubuf__ auto* src"
_BINARY = "(__ubuf__ auto* dst, __ubuf__ auto* src0, __ubuf__ auto* src1"
_WITH_SCALAR = "<T>(__ubuf__ auto* dst, __ubuf__ T* src, PrimT<T> value"

_UNARY_STRIDES = (
    "uint8_t repeat, uint16_t dst_block_stride, uint16_t src_block_stride, "
    "uint16_t dst_repeat_stride, uint16_t src_repeat_stride"
)
_BINARY_STRIDES = (
    "uint8_t repeat, uint8_t dst_block_stride, uint8_t src0_block_stride, "
    "uint8_t src1_block_stride, uint8_t dst_repeat_stride, uint8_t src0_repeat_stride, "
    "uint8_t src1_repeat_stride"
)
_REDUCTION_STRIDES = (
    "uint8_t repeat, uint16_t dst_repeat_stride, uint16_t src_block_stride, "
    "uint16_t src_repeat_stride"
)


def _dense_strides(operands: Sequence[Any]) -> list[int]:
    """Block strides, then repeat strides. The widest type fills a repeat."""
    widths = [bit_width(each.dtype) for each in operands if isinstance(each, Pointer)]
    return [1] * len(widths) + [_BLOCKS * width // max(widths) for width in widths]


def _counted(name: str, head: str, strides: str, lower: Lowering, *dense: int) -> None:
    """`dense` is what the count form passes for `strides`, if not one repeat of dense operands."""

    def by_count(*arguments: Any) -> None:
        *operands, count = arguments
        cce.set_mask_count()
        cce.set_vector_mask(0, count)
        lower(*operands, *(dense or (1, *_dense_strides(operands))))
        cce.set_mask_norm()  # MASK itself keeps the count, as on a device

    strided = Form(f"{head}, {strides})", lower, has_sync=False)
    _define_with_sync(name, strided, Form(f"{head}, uint32_t count)", by_count))


def _with_relu(stem: str) -> Lowering:
    narrowing = {(F32, F16): "conv_f322f16", (F16, S8): "conv_f162s8", (S16, S8): "conv_s162s8"}

    def lower(dst: Pointer, src0: Pointer, *rest: Any) -> None:
        getattr(cce, stem + narrowing.get((src0.dtype, dst.dtype), ""))(dst, src0, *rest)

    return lower


def _subtract_scalar(dst: Pointer, src: Pointer, value: Any, *strides: Any) -> None:
    cce.vadds(dst, src, 0 - value, *strides)


def _duplicate(dst: Pointer, value: Any, repeat: int, block_stride: int, stride: int) -> None:
    cce.vector_dup(dst, value, repeat, block_stride, 1, stride, 0)


_OF_TWO: dict[str, Lowering] = {
    "add": cce.vadd,
    "sub": cce.vsub,
    "mul": cce.vmul,
    "div": cce.vdiv,
    "max": cce.vmax,
    "min": cce.vmin,
    "and": cce.vand,
    "or": cce.vor,
    "add_relu": _with_relu("vaddrelu"),
    "sub_relu": _with_relu("vsubrelu"),
    "fma": cce.vmla,
    "mul_add": cce.vmadd,
    "mul_add_relu": cce.vmaddrelu,
    "mul_cast_half2int8": cce.vmulconv_f162s8,
    "mul_cast_half2uint8": cce.vmulconv_f162u8,
    "select": cce.vsel,
}
_OF_ONE_AND_SCALAR: dict[str, Lowering] = {
    "add_scalar": cce.vadds,
    "sub_scalar": _subtract_scalar,
    "mul_scalar": cce.vmuls,
    "max_scalar": cce.vmaxs,
    "min_scalar": cce.vmins,
    "leakyrelu": cce.vlrelu,
    "axpy": cce.vaxpy,
}
_SHIFTS: dict[str, Lowering] = {
    "shiftleft": cce.vshl,
    "shiftright": cce.vshr,
    "shiftright_round": partial(cce.vshr, round=True),
}
_OF_ONE: dict[str, Lowering] = {
    "abs": cce.vabs,
    "exp": cce.vexp,
    "log": cce.vln,
    "rcp": cce.vrec,
    "sqrt": cce.vsqrt,
    "rsqrt": cce.vrsqrt,
    "relu": cce.vrelu,
    "not": cce.vnot,
    "copy": cce.vcopy,
    "deq_int322half": cce.vconv_deq,
}


def _define_elementwise() -> None:
    for family, head, strides in (
        (_OF_TWO, _BINARY, _BINARY_STRIDES),
        (_OF_ONE_AND_SCALAR, _WITH_SCALAR, _UNARY_STRIDES),
        (_SHIFTS, f"{_UNARY}, uint32_t distance", _UNARY_STRIDES),
        (_OF_ONE, _UNARY, _UNARY_STRIDES),
    ):
        for name, lower in family.items():
            _counted(name, head, strides, lower)
    strides = "uint8_t repeat, uint16_t dst_block_stride, uint16_t dst_repeat_stride"
    _counted("duplicate", "<T>(__ubuf__ T* dst, PrimT<T> src", strides, _duplicate)


def _define_conversions() -> None:
    types = {"f16": "half", "bf16": "bfloat16", "f32": "float", "u8": "uint8"}
    types |= {f"s{bits}": f"int{bits}" for bits in (4, 8, 16, 32, 64)}
    roundings = {"": "", "r": "_rn", "a": "_rna", "f": "_rd", "c": "_ru", "z": "_rz", "o": "_ro"}
    pattern = re.compile("vconv_({0})2({0})(.?)".format("|".join(types)))
    for found in filter(None, map(pattern.fullmatch, dir(cce))):
        name = f"{types[found[1]]}2{types[found[2]]}{roundings[found[3]]}"
        _counted(name, _UNARY, _UNARY_STRIDES, getattr(cce, found[0]))
    for stem in ("deq", "vdeq"):
        for half in "hl":
            lower = getattr(cce, f"vconv_{stem}s162b8{half}")
            dense = (1, 1, 1, _BLOCKS, _BLOCKS)  # the results fill half of each block
            _counted(f"{stem}_int162b8_{half}", _UNARY, _UNARY_STRIDES, lower, *dense)


def _define_reductions() -> None:
    lowerings: dict[str, Lowering] = {
        "datablock_reduce_sum": cce.vcgadd,
        "datablock_reduce_max": cce.vcgmax,
        "datablock_reduce_min": cce.vcgmin,
        "pair_reduce_sum": cce.vcpadd,
        "repeat_reduce_sum": cce.vcadd,
    }
    for extreme, lower in (("max", cce.vcmax), ("min", cce.vcmin)):
        for order in cce.Order_t:
            lowerings[f"repeat_reduce_{extreme}_{order.name.lower()}"] = partial(lower, order=order)
        prototype = "<T>(T& val, uint32_t& index) => (dtype<T>)"
        _define(f"get_reduce_{extreme}_cnt", Form(prototype, _extreme_and_index))
    for name, reduce in lowerings.items():
        _counted(name, _UNARY, _REDUCTION_STRIDES, reduce, 1, 1, 1, _BLOCKS)
    _define("get_acc_val", Form("() -> int64_t", cce.get_acc_val))


def _extreme_and_index(dtype: DType) -> tuple[Any, Any]:
    word = cce.get_max_min_cnt()
    if internal.is_unknown(word):
        return word, word
    return float(from_bits(word % (1 << bit_width(dtype)), dtype)), word >> 32


def _define_comparisons() -> None:
    for relation in ("lt", "gt", "eq", "le", "ge", "ne"):
        to_tensor, to_register, with_scalar = (
            getattr(cce, f"{family}_{relation}") for family in ("vcmpv", "vcmp", "vcmpvs")
        )
        _define_with_sync(
            relation,
            Form(f"{_BINARY}, {_BINARY_STRIDES})", to_tensor),
            Form(f"(__ubuf__ auto* src0, __ubuf__ auto* src1, {_BINARY_STRIDES})", to_register),
        )
        prototype = f"{_WITH_SCALAR}, {_UNARY_STRIDES})"
        _define_with_sync(f"{relation}_scalar", Form(prototype, with_scalar))
    _define("get_cmp_mask", Form("(__ubuf__ auto* dst)", cce.get_cmpmask))
    _define("set_cmp_mask", Form("(__ubuf__ auto* sel_mask)", cce.set_cmpmask))


def _from_offsets(gather: Lowering) -> Lowering:
    return lambda dst, src, offsets, *strides: gather(dst, offsets, src, *strides)


def _define_gathers() -> None:
    head = f"{_UNARY}, __ubuf__ uint32_t* src_offset"
    strides = "uint16_t dst_repeat_stride, uint8_t repeat"
    _counted("gather", head, strides, _from_offsets(cce.vgather), _BLOCKS, 1)
    strides = "uint16_t dst_repeat_stride, uint8_t dst_block_stride, uint8_t repeat"
    _define_with_sync("gather_datablock", Form(f"{head}, {strides})", _from_offsets(cce.vgatherb)))
    strides = "uint16_t dst_block_stride, uint16_t dst_repeat_stride, uint8_t repeat"
    _define_with_sync("brcb", Form(f"{_UNARY}, {strides})", cce.vbrcb))
    strides = (
        "uint16_t repeat, uint8_t src0_block_stride, uint8_t pattern_mode, "
        "uint16_t src0_repeat_stride, uint8_t src1_repeat_stride"
    )
    _counted("reduce", _BINARY, strides, cce.vreducev2, 1, 1, 0, _BLOCKS, _BLOCKS)
    _define("squeeze", Form(f"{_BINARY}, {_BINARY_STRIDES})", cce.vreduce))
    _define("get_rsvd_count", Form("() -> int64_t", cce.get_rsvd_cnt))


def _merge(dst: Pointer, queues: list[Pointer], repeat: int, *rest: int) -> None:
    field: Callable[..., int] = partial(internal.field, "asc_mrgsort4")
    *lengths, stops_early, valid = rest
    packed = sum(field(f"element_length_{i}", n, 16) << 16 * i for i, n in enumerate(lengths))
    config = field("repeat", repeat, 8) | field("valid_bit", valid, 4) << 8 | stops_early << 12
    cce.vmrgsort4(dst, queues, packed, config)


def _define_rearrangements() -> None:
    _define_with_sync("bitsort", Form(f"{_BINARY}, int32_t repeat)", cce.vbitsort))
    lengths = ", ".join(f"uint16_t element_length_{i}" for i in range(4))
    prototype = (
        f"<T>(__ubuf__ T* dst, __ubuf__ T* src[4], uint8_t repeat, {lengths}, "
        "bool if_exhausted_suspension, uint8_t valid_bit)"
    )
    _define_with_sync("mrgsort4", Form(prototype, _merge))
    _define_with_sync("transpose", Form(f"{_UNARY})", cce.vtranspose))
    _define("set_va_reg", Form("<T>(ub_addr8_t addr, __ubuf__ T* src_array[8])", cce.set_va_reg_sb))
    rows = (
        "ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride, uint16_t src_stride"
    )
    for bits, halves in ((8, ", bool dst_high_half, bool src_high_half"), (16, ""), (32, "")):
        lower = getattr(cce, f"scatter_vnchwconv_b{bits}")
        _define_with_sync(f"transto5hd_b{bits}", Form(f"({rows}{halves})", lower))


def _deq_word(scale: float, offset: int, signed: bool) -> int:
    return to_bits(scale, F32) | (offset & 0x1FF) << 37 | signed << 46


def _set_deq_table(table: Pointer, *columns: list[Any]) -> None:
    for lane, fields in enumerate(zip(*columns, strict=True)):
        table[lane] = _deq_word(*fields)
    cce.set_deqscale(int(table) // BLOCK_BYTES)


def _define_registers() -> None:
    _define("set_mask_count", in_turn(cce.set_mask_count))
    _define("set_mask_norm", in_turn(cce.set_mask_norm))
    _define("set_vector_mask", Form("(uint64_t mask1, uint64_t mask0)", cce.set_vector_mask))
    _define(
        "set_deq_scale",
        Form("(half scale)", cce.set_deqscale),
        Form(
            "(float scale, int16_t offset, bool sign_mode)",
            lambda *fields: cce.set_deqscale(_deq_word(*fields)),
        ),
        Form(
            "(__ubuf__ uint64_t* tmp, float scales[16], int16_t offsets[16], bool sign_modes[16])",
            _set_deq_table,
        ),
    )


_define_elementwise()
_define_conversions()
_define_reductions()
_define_comparisons()
_define_gathers()
_define_rearrangements()
_define_registers()
