"""The vconv intrinsics, each named for its source type, destination type and rounding mode."""

import numpy as np

from ascendsim.cce._scalars import word
from ascendsim.cce._vector_shapes import Unary, one_source
from ascendsim.isa.conversions import (
    CONVERSIONS,
    MODES,
    Conversion,
    dequantise_to_bytes,
    dequantise_to_half,
    half_scale,
    unset_deqscale,
    vconv,
)
from ascendsim.memory.dtypes import F16, DType, Int, to_bits, type_name
from ascendsim.memory.placeholder import Placeholder
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = [
    "set_deqscale",
    "vconv_bf162f32",
    "vconv_bf162s32a",
    "vconv_bf162s32c",
    "vconv_bf162s32f",
    "vconv_bf162s32r",
    "vconv_bf162s32z",
    "vconv_deq",
    "vconv_deqs162b8h",
    "vconv_deqs162b8l",
    "vconv_f162f32",
    "vconv_f162s4",
    "vconv_f162s4a",
    "vconv_f162s4c",
    "vconv_f162s4f",
    "vconv_f162s4r",
    "vconv_f162s4z",
    "vconv_f162s8",
    "vconv_f162s8a",
    "vconv_f162s8c",
    "vconv_f162s8f",
    "vconv_f162s8r",
    "vconv_f162s8z",
    "vconv_f162s16a",
    "vconv_f162s16c",
    "vconv_f162s16f",
    "vconv_f162s16r",
    "vconv_f162s16z",
    "vconv_f162s32a",
    "vconv_f162s32c",
    "vconv_f162s32f",
    "vconv_f162s32r",
    "vconv_f162s32z",
    "vconv_f162u8",
    "vconv_f162u8a",
    "vconv_f162u8c",
    "vconv_f162u8f",
    "vconv_f162u8r",
    "vconv_f162u8z",
    "vconv_f322bf16a",
    "vconv_f322bf16c",
    "vconv_f322bf16f",
    "vconv_f322bf16r",
    "vconv_f322bf16z",
    "vconv_f322f16",
    "vconv_f322f16a",
    "vconv_f322f16c",
    "vconv_f322f16f",
    "vconv_f322f16o",
    "vconv_f322f16r",
    "vconv_f322f16z",
    "vconv_f322f32a",
    "vconv_f322f32c",
    "vconv_f322f32f",
    "vconv_f322f32r",
    "vconv_f322f32z",
    "vconv_f322s16a",
    "vconv_f322s16c",
    "vconv_f322s16f",
    "vconv_f322s16r",
    "vconv_f322s16z",
    "vconv_f322s32a",
    "vconv_f322s32c",
    "vconv_f322s32f",
    "vconv_f322s32r",
    "vconv_f322s32z",
    "vconv_f322s64a",
    "vconv_f322s64c",
    "vconv_f322s64f",
    "vconv_f322s64r",
    "vconv_f322s64z",
    "vconv_s42f16",
    "vconv_s82f16",
    "vconv_s162f16",
    "vconv_s162f16a",
    "vconv_s162f16c",
    "vconv_s162f16f",
    "vconv_s162f16r",
    "vconv_s162f16z",
    "vconv_s162f32",
    "vconv_s322f32",
    "vconv_s322f32a",
    "vconv_s322f32c",
    "vconv_s322f32f",
    "vconv_s322f32r",
    "vconv_s322f32z",
    "vconv_s322s16",
    "vconv_s322s64",
    "vconv_s642f32a",
    "vconv_s642f32c",
    "vconv_s642f32f",
    "vconv_s642f32r",
    "vconv_s642f32z",
    "vconv_s642s32",
    "vconv_u82f16",
    "vconv_vdeqs162b8h",
    "vconv_vdeqs162b8l",
]

_DEQSCALE = "DEQSCALE"
_ROUNDINGS = {
    "": "exactly where possible, and otherwise to nearest even",
    "r": "rounding to nearest, ties to even",
    "f": "rounding toward -Inf",
    "c": "rounding toward +Inf",
    "a": "rounding to nearest, ties away from zero",
    "z": "rounding toward zero",
    "o": "rounding to odd",
}


def _plain(name: str) -> Unary:
    src, dst, mode = CONVERSIONS[name]
    result = "a whole number" if src == dst else type_name(dst)
    summary = f"Convert {type_name(src)} to {result}, {_ROUNDINGS[mode]}."
    return one_source(vconv, name, summary, f"{type_name(src)} to {type_name(dst)}")


def _to_bytes(name: str, parameters: str, half: str) -> Unary:
    summary = (
        f"Scale and offset by {parameters}.\n\n"
        f"Each source block fills the {half} 16 bytes of a destination block."
    )
    return one_source(dequantise_to_bytes, name, summary, "int16_t to int8_t or uint8_t", _DEQSCALE)


vconv_f322f16 = _plain("vconv_f322f16")
vconv_f322f16r = _plain("vconv_f322f16r")
vconv_f322f16f = _plain("vconv_f322f16f")
vconv_f322f16c = _plain("vconv_f322f16c")
vconv_f322f16a = _plain("vconv_f322f16a")
vconv_f322f16z = _plain("vconv_f322f16z")
vconv_f322f16o = _plain("vconv_f322f16o")
vconv_f322bf16r = _plain("vconv_f322bf16r")
vconv_f322bf16f = _plain("vconv_f322bf16f")
vconv_f322bf16c = _plain("vconv_f322bf16c")
vconv_f322bf16a = _plain("vconv_f322bf16a")
vconv_f322bf16z = _plain("vconv_f322bf16z")
vconv_f322f32r = _plain("vconv_f322f32r")
vconv_f322f32f = _plain("vconv_f322f32f")
vconv_f322f32c = _plain("vconv_f322f32c")
vconv_f322f32a = _plain("vconv_f322f32a")
vconv_f322f32z = _plain("vconv_f322f32z")
vconv_f322s16r = _plain("vconv_f322s16r")
vconv_f322s16f = _plain("vconv_f322s16f")
vconv_f322s16c = _plain("vconv_f322s16c")
vconv_f322s16a = _plain("vconv_f322s16a")
vconv_f322s16z = _plain("vconv_f322s16z")
vconv_f322s32r = _plain("vconv_f322s32r")
vconv_f322s32f = _plain("vconv_f322s32f")
vconv_f322s32c = _plain("vconv_f322s32c")
vconv_f322s32a = _plain("vconv_f322s32a")
vconv_f322s32z = _plain("vconv_f322s32z")
vconv_f322s64r = _plain("vconv_f322s64r")
vconv_f322s64f = _plain("vconv_f322s64f")
vconv_f322s64c = _plain("vconv_f322s64c")
vconv_f322s64a = _plain("vconv_f322s64a")
vconv_f322s64z = _plain("vconv_f322s64z")
vconv_f162f32 = _plain("vconv_f162f32")
vconv_f162s4 = _plain("vconv_f162s4")
vconv_f162s4r = _plain("vconv_f162s4r")
vconv_f162s4f = _plain("vconv_f162s4f")
vconv_f162s4c = _plain("vconv_f162s4c")
vconv_f162s4a = _plain("vconv_f162s4a")
vconv_f162s4z = _plain("vconv_f162s4z")
vconv_f162s8 = _plain("vconv_f162s8")
vconv_f162s8r = _plain("vconv_f162s8r")
vconv_f162s8f = _plain("vconv_f162s8f")
vconv_f162s8c = _plain("vconv_f162s8c")
vconv_f162s8a = _plain("vconv_f162s8a")
vconv_f162s8z = _plain("vconv_f162s8z")
vconv_f162u8 = _plain("vconv_f162u8")
vconv_f162u8r = _plain("vconv_f162u8r")
vconv_f162u8f = _plain("vconv_f162u8f")
vconv_f162u8c = _plain("vconv_f162u8c")
vconv_f162u8a = _plain("vconv_f162u8a")
vconv_f162u8z = _plain("vconv_f162u8z")
vconv_f162s16r = _plain("vconv_f162s16r")
vconv_f162s16f = _plain("vconv_f162s16f")
vconv_f162s16c = _plain("vconv_f162s16c")
vconv_f162s16a = _plain("vconv_f162s16a")
vconv_f162s16z = _plain("vconv_f162s16z")
vconv_f162s32r = _plain("vconv_f162s32r")
vconv_f162s32f = _plain("vconv_f162s32f")
vconv_f162s32c = _plain("vconv_f162s32c")
vconv_f162s32a = _plain("vconv_f162s32a")
vconv_f162s32z = _plain("vconv_f162s32z")
vconv_bf162f32 = _plain("vconv_bf162f32")
vconv_bf162s32r = _plain("vconv_bf162s32r")
vconv_bf162s32f = _plain("vconv_bf162s32f")
vconv_bf162s32c = _plain("vconv_bf162s32c")
vconv_bf162s32a = _plain("vconv_bf162s32a")
vconv_bf162s32z = _plain("vconv_bf162s32z")
vconv_s42f16 = _plain("vconv_s42f16")
vconv_s82f16 = _plain("vconv_s82f16")
vconv_u82f16 = _plain("vconv_u82f16")
vconv_s162f32 = _plain("vconv_s162f32")
vconv_s162f16 = _plain("vconv_s162f16")
vconv_s162f16r = _plain("vconv_s162f16r")
vconv_s162f16f = _plain("vconv_s162f16f")
vconv_s162f16c = _plain("vconv_s162f16c")
vconv_s162f16a = _plain("vconv_s162f16a")
vconv_s162f16z = _plain("vconv_s162f16z")
vconv_s322f32 = _plain("vconv_s322f32")
vconv_s322f32r = _plain("vconv_s322f32r")
vconv_s322f32f = _plain("vconv_s322f32f")
vconv_s322f32c = _plain("vconv_s322f32c")
vconv_s322f32a = _plain("vconv_s322f32a")
vconv_s322f32z = _plain("vconv_s322f32z")
vconv_s322s16 = _plain("vconv_s322s16")
vconv_s322s64 = _plain("vconv_s322s64")
vconv_s642s32 = _plain("vconv_s642s32")
vconv_s642f32r = _plain("vconv_s642f32r")
vconv_s642f32f = _plain("vconv_s642f32f")
vconv_s642f32c = _plain("vconv_s642f32c")
vconv_s642f32a = _plain("vconv_s642f32a")
vconv_s642f32z = _plain("vconv_s642f32z")

vconv_deq = one_source(
    dequantise_to_half, "vconv_deq", "dst = src * DEQSCALE.", "int32_t to half", _DEQSCALE
)
vconv_deqs162b8h = _to_bytes("vconv_deqs162b8h", "DEQSCALE", "upper")
vconv_deqs162b8l = _to_bytes("vconv_deqs162b8l", "DEQSCALE", "lower")
vconv_vdeqs162b8h = _to_bytes("vconv_vdeqs162b8h", "the 16 words that DEQSCALE names", "upper")
vconv_vdeqs162b8l = _to_bytes("vconv_vdeqs162b8l", "the 16 words that DEQSCALE names", "lower")


@cpp("(auto config)")
def set_deqscale(config: Int | float) -> None:
    """Write DEQSCALE. An integer gives its 64 bits; a float is stored as a half.

    `vconv_deq` takes a half from bits 15:0. `vconv_deqs162b8` takes a float32 scale from 31:0, a
    9-bit offset from 45:37, and from 46 whether results are signed. `vconv_vdeqs162b8` takes from
    13:0 the UB block number of sixteen words with that layout.

    Pipe: S. Types: none.
    """
    core = running_core()
    if isinstance(config, float | np.floating | Placeholder):
        bits = to_bits(config, F16)
    else:
        bits = word("set_deqscale", "config", config)
    core.registers.special[_DEQSCALE] = bits
    core.spend("register")


def current_half_scale(call: str) -> float:
    """The scale that `vconv_deq` would use, for library calls that apply it in steps."""
    core = running_core()
    deqscale = core.registers.special.get(_DEQSCALE)
    if isinstance(deqscale, int):
        return half_scale(deqscale)
    core.report(unset_deqscale(call), core.site())
    return half_scale(None)


def intrinsics_between(src: DType, dst: DType) -> dict[str, Unary]:
    """The plain conversions from `src` to `dst`, by the suffix of their rounding mode."""
    return {mode: globals()[Conversion(src, dst, mode).name] for mode in MODES.get((src, dst), ())}
