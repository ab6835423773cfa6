"""Calls of the cube core: loads of matrices, products, the fixpipe, and their registers."""

from functools import partial
from typing import Any

from ascendsim import cce
from ascendsim._capi.copies import between, in_blocks, without_sid
from ascendsim._capi.table import Form, Lowering, define, define_with_sync, in_turn
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import BF16, S4, DType, bit_width, to_bits

_define = partial(define, on="aic")
_define_with_sync = partial(define_with_sync, on="aic")

_FRACTALS = "uint16_t start_index, uint8_t repeat, uint16_t src_stride, uint16_t dst_gap"
_WINDOW = (
    "uint16_t k_extension, uint16_t m_extension, uint16_t k_start_pt, uint16_t m_start_pt, "
    "uint8_t stride_w, uint8_t stride_h, uint8_t filter_w, uint8_t filter_h, "
    "uint8_t dilation_filter_w, uint8_t dilation_filter_h, bool filter_size_w, "
    "bool filter_size_h, bool transpose, bool f_matrix_ctrl, uint16_t channel_size"
)
_MATRICES = "__cc__ auto* c, __ca__ auto* a, __cb__ auto* b, uint16_t m, uint16_t k, uint16_t n"
_START = "bool c_matrix_source, bool c_matrix_init_val"
_STORE = (
    "uint16_t n_size, uint16_t m_size, uint32_t dst_stride, uint16_t src_stride, "
    "uint8_t unit_flag_mode, uint64_t quant_pre, uint8_t relu_pre, bool channel_split, "
    "bool nz2nd_en"
)
# Bits of CTRL.
_HF32, _HF32_TIES_AWAY, _N_FIRST = 46, 47, 51
# The fields of FPC: their lowest bit and their width.
_FPC = {"relu": (0, 8), "prequant": (8, 8), "unitflag": (63, 1)}


def _fractal_load(name: str, *tail: Any) -> Lowering:
    def lower(dst: Pointer, src: Pointer, *fields: int) -> None:
        getattr(cce, f"{name}_s4" if dst.dtype == S4 else name)(dst, src, *fields, 0, *tail)

    return lower


def _nd_to_nz(dst: Pointer, src: Pointer, *fields: int) -> None:
    suffix = {16: "b16", 32: "b32s"}.get(bit_width(dst.dtype), "b8")
    getattr(cce, f"copy_gm_to_cbuf_multi_nd2nz_{suffix}")(dst, src, 0, *fields)


def _define_loads_into_l1() -> None:
    # Only the pointers' type tells bursts from fractals.
    untyped = between("cbuf", "gm", "void")
    fractals = Form(
        f"<T>({between('cbuf', 'gm', 'T')}, {_FRACTALS})", partial(cce.load_gm_to_cbuf, sid=0)
    )
    _define_with_sync("copy_gm2l1", *in_blocks(untyped, without_sid(cce.copy_gm_to_cbuf)), fractals)
    for mode in list(cce.pad_t)[1:]:
        padding = without_sid(partial(cce.copy_gm_to_cbuf, padMode=mode))
        _define_with_sync(f"copy_gm2l1_pad{mode:d}", *in_blocks(untyped, padding))
    names = "nd_num n_value d_value src_nd_matrix_stride src_d_value dst_nz_c0_stride"
    names += " dst_nz_n_stride dst_nz_matrix_stride"
    fields = ", ".join(f"uint16_t {name}" for name in names.split())
    _define_with_sync("copy_gm2l1_nd2nz", Form(f"({between('cbuf', 'gm')}, {fields})", _nd_to_nz))


def _define_loads_into_l0() -> None:
    for side in "ab":
        from_l1, from_gm = between(f"c{side}", "cbuf"), between(f"c{side}", "gm")
        _define_with_sync(
            f"copy_gm2l0{side}",
            Form(f"({from_gm}, {_FRACTALS})", _fractal_load(f"load_gm_to_c{side}")),
        )
        _define_with_sync(
            f"copy_l12l0{side}",
            Form(f"({from_l1}, {_FRACTALS})", _fractal_load(f"load_cbuf_to_c{side}", False)),
            Form(f"({from_l1}, {_WINDOW})", getattr(cce, f"img2colv2_cbuf_to_c{side}")),
        )
        prototype = f"({from_l1}, {_FRACTALS}, bool enable_addr_decrement, uint16_t dst_frac_gap)"
        transposing = getattr(cce, f"load_cbuf_to_c{side}_transpose")
        _define_with_sync(f"copy_l12l0{side}_trans", Form(prototype, transposing))
    prototype = (
        f"({between('cb', 'cbuf')}, __cbuf__ auto* index, uint16_t start_index, uint8_t repeat) "
        "=> (dst, src, start_index, repeat, index)"
    )
    _define_with_sync("copy_l12l0b_sparse", Form(prototype, cce.load_cbuf_to_cb_sp))


def _fill(memory: str, dst: Pointer, config: int, value: Any, pattern: DType) -> None:
    name = f"create_{memory}_matrix{'_bf16' if dst.dtype == BF16 else ''}"
    getattr(cce, name)(dst, config, value, pattern=pattern)


def _define_fills() -> None:
    for name, memory in (("l1", "cbuf"), ("l0a", "ca"), ("l0b", "cb")):
        prototype = (
            f"<V>(__{memory}__ auto* dst, V value, const asc_fill_value_config& config) "
            "=> (dst, config.config, value, dtype<V>)"
        )
        _define_with_sync(f"fill_{name}", Form(prototype, partial(_fill, memory)))


def _set_padding(value: Any, dtype: DType) -> None:
    """A wide integer stands for one byte, which fills both of a 16-bit word."""
    bits = to_bits(value, dtype)
    cce.set_padding(bits if dtype.itemsize == 2 else bits << 8 | bits & 0xFF)


def _define_image_registers() -> None:
    for name, union, write in (
        ("fmatrix", "l13d_fmatrix", cce.set_fmatrix),
        ("fmatrix_b", "l13d_fmatrix", cce.set_fmatrix_b),
        ("rpt", "load3d_v2", cce.set_l3d_rpt),
    ):
        prototype = f"(const asc_{union}_config& config) => (config.config)"
        _define(f"set_l13d_{name}", Form(prototype, write))
    _define("set_l13d_size", Form("(uint64_t value)", cce.set_l1_3d_size))
    _define("set_l13d_padding", Form("<T>(T config) => (config, dtype<T>)", _set_padding))


def _write_ctrl(bit: int, value: object) -> None:
    cce.set_ctrl((cce.sbitset1 if value else cce.sbitset0)(cce.get_ctrl(), bit))


def _define_products() -> None:
    flags = "uint8_t unit_flag, bool k_direction_align"
    usual = f"({_MATRICES}, {flags}, {_START})"
    with_offsets = (
        f"({_MATRICES}, uint8_t feat_offset, uint8_t smask_offset, {flags}, "
        f"bool is_weight_offset, {_START})"
    )
    for name, mad in (("mmad", cce.mad), ("mmad_s4", cce.mad_s4)):
        _define_with_sync(name, Form(usual, mad), Form(with_offsets, mad))
    prototype = f"({_MATRICES}, uint8_t unit_flag, {_START})"
    _define_with_sync("mmad_sparse", Form(prototype, cce.mad_sp))
    for name, bit, value in (
        ("enable_hf32", _HF32, True),
        ("set_fp32_mode", _HF32, False),
        ("set_mmad_direction_n", _N_FIRST, True),
        ("set_mmad_direction_m", _N_FIRST, False),
    ):
        define(name, in_turn(partial(_write_ctrl, bit, value)))
    define("enable_hf32_trans", Form("(uint32_t mode)", partial(_write_ctrl, _HF32_TIES_AWAY)))


def _set_batch(*fields: int) -> None:
    named = enumerate(zip(("nd_num", "src_nd_stride", "dst_nd_stride"), fields, strict=True))
    call = "asc_set_l0c_copy_params"
    cce.set_nd_para(
        sum(internal.field(call, name, value, 16) << 16 * i for i, (name, value) in named)
    )


def _set_fpc(*fields: int) -> None:
    placed = zip(fields, _FPC.values(), strict=True)
    cce.set_fpc(sum(value % (1 << width) << lowest for value, (lowest, width) in placed))


def _fpc_field(lowest: int, width: int) -> int:
    return (cce.get_fpc() >> lowest) % (1 << width)


def _define_fixpipe() -> None:
    for name, memory in (("gm", "gm"), ("l1", "cbuf")):
        store = without_sid(getattr(cce, f"copy_matrix_cc_to_{memory}"))
        _define_with_sync(f"copy_l0c2{name}", Form(f"({between(memory, 'cc')}, {_STORE})", store))
    prototype = "(uint16_t nd_num, uint16_t src_nd_stride, uint16_t dst_nd_stride)"
    _define("set_l0c_copy_params", Form(prototype, _set_batch))
    _define("set_l0c_copy_prequant", Form("(uint64_t config)", cce.set_quant_pre))
    _define("set_l0c2gm_lrelu_alpha", Form("(auto config)", cce.set_lrelu_alpha))
    prototype = "(uint64_t relu_pre, uint64_t quant_pre, bool enable_unit_flag)"
    _define("set_l0c2gm_config", Form(prototype, _set_fpc))
    for name, place in _FPC.items():
        _define(f"get_l0c2gm_{name}", Form("() -> uint64_t", partial(_fpc_field, *place)))


_define_loads_into_l1()
_define_loads_into_l0()
_define_fills()
_define_image_registers()
_define_products()
_define_fixpipe()
