"""The vconv instructions: changes of element type, plain and dequantising."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from ascendsim.diagnostics import Problem
from ascendsim.isa.decoder import Decoder
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.lanes import (
    Lanes,
    Operand,
    active_lanes,
    lanes_per_repeat,
    unary_tail,
    vector_work,
)
from ascendsim.isa.lanewise import lanewise
from ascendsim.isa.numerics.rounding import converter
from ascendsim.isa.pipe import V
from ascendsim.isa.steps import Step
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import (
    BF16,
    F16,
    F32,
    S4,
    S8,
    S16,
    S32,
    S64,
    U8,
    U32,
    U64,
    Array,
    DType,
    from_bits,
    to_bits,
)
from ascendsim.memory.regions import Strided
from ascendsim.memory.spaces import UB
from ascendsim.memory.units import BLOCK_BYTES, DEQ_TABLE_WORDS

_NONE = ("",)
_ROUNDED = tuple("rfcaz")

# Every conversion that the chip has, with the suffixes of its rounding modes.
MODES: dict[tuple[DType, DType], tuple[str, ...]] = {
    (F32, F16): (*_NONE, *_ROUNDED, "o"),
    (F32, BF16): _ROUNDED,
    (F32, F32): _ROUNDED,
    (F32, S16): _ROUNDED,
    (F32, S32): _ROUNDED,
    (F32, S64): _ROUNDED,
    (F16, F32): _NONE,
    (F16, S4): _NONE + _ROUNDED,
    (F16, S8): _NONE + _ROUNDED,
    (F16, U8): _NONE + _ROUNDED,
    (F16, S16): _ROUNDED,
    (F16, S32): _ROUNDED,
    (BF16, F32): _NONE,
    (BF16, S32): _ROUNDED,
    (S4, F16): _NONE,
    (S8, F16): _NONE,
    (U8, F16): _NONE,
    (S16, F32): _NONE,
    (S16, F16): _NONE + _ROUNDED,
    (S32, F32): _NONE + _ROUNDED,
    (S32, S16): _NONE,
    (S32, S64): _NONE,
    (S64, S32): _NONE,
    (S64, F32): _ROUNDED,
}

_STEMS = {F16: "f16", BF16: "bf16", F32: "f32", U8: "u8"}
_STEMS |= {S4: "s4", S8: "s8", S16: "s16", S32: "s32", S64: "s64"}


class Conversion(NamedTuple):
    src: DType
    dst: DType
    mode: str

    @property
    def name(self) -> str:
        return f"vconv_{_STEMS[self.src]}2{_STEMS[self.dst]}{self.mode}"


CONVERSIONS = {
    conversion.name: conversion
    for pair, modes in MODES.items()
    for conversion in (Conversion(*pair, mode) for mode in modes)
}


def types_between(src: DType, dst: DType) -> list[DType] | None:
    """The types between `src` and `dst` on a shortest chain of conversions, if there is one."""
    chains, seen = deque([[src]]), {src}
    while chains:
        chain = chains.popleft()
        for start, end in MODES:
            if start == chain[-1] and end not in seen:
                if end == dst:
                    return chain[1:]
                seen.add(end)
                chains.append([*chain, end])
    return None


def vconv(name: str, mask: int, ctrl: int, dst: Address, src: Address, *tail: Any) -> Instruction:
    decoder, conversion = Decoder(name), CONVERSIONS[name]
    dst = _typed(decoder, "dst", dst, conversion.dst)
    src = _typed(decoder, "src", src, conversion.src)
    stride_bits = 8 if conversion.src == S4 else 12
    lanes, target, source = _walk(decoder, mask, ctrl, dst, src, tail, stride_bits)
    if S4 in (conversion.src, conversion.dst):
        _require_pairs(decoder, lanes)
    steps = lanewise(decoder, lanes, target, [source], converter(*conversion, ctrl))
    return decoder.finish(V, steps, vector_work("vconv", lanes, target, [source]))


def _typed(decoder: Decoder, name: str, value: Any, dtype: DType) -> Address:
    """An operand of type `dtype`. An int4 operand is `void *`, so any pointer will do."""
    if dtype == S4 and isinstance(value, Address):
        value = Address(value.space, value.address, S4, value.buffer)
    return decoder.pointer(name, value, UB, types=(dtype,))


def _walk(
    decoder: Decoder, mask: int, ctrl: int, dst: Address, src: Address, tail: Any, stride_bits: int
) -> tuple[Lanes, Operand, Operand]:
    repeat, dst_block, src_block, dst_repeat, src_repeat = unary_tail(decoder, tail, stride_bits)
    target, source = Operand(dst, dst_block, dst_repeat), Operand(src, src_block, src_repeat)
    lanes = active_lanes(decoder, mask, ctrl, repeat, lanes_per_repeat(target, source))
    return lanes, target, source


def _require_pairs(decoder: Decoder, lanes: Lanes) -> None:
    even_lanes = (1 << lanes.width) // 3
    if any((span.mask ^ (span.mask >> 1)) & even_lanes for span in lanes.spans):
        raise decoder.illegal(
            "the mask enables only one of the two int4b_t elements of a byte",
            "use an even count, or a mask whose bits 2i and 2i+1 agree",
        )


# The fields of DEQSCALE, and of each word of a table that it points to, for int16_t sources.
_SCALE_BITS = 0xFFFF_E000  # a float32 with ten bits of fraction
_OFFSET_SHIFT, _SIGNED_SHIFT = 37, 46


def unset_deqscale(call: str) -> Problem:
    return Problem(
        "uninitialised",
        f"{call} uses DEQSCALE, which this core has not set; the simulator assumes a scale of 1",
        "call SetDeqScale or set_deqscale first",
        "warning",
    )


def half_scale(deqscale: int | None) -> float:
    """The scale by which int32_t values are multiplied on their way to half."""
    return 1.0 if deqscale is None else float(from_bits(deqscale & 0xFFFF, F16))


def dequantise_to_half(
    name: str, deqscale: int | None, mask: int, ctrl: int, dst: Address, src: Address, *tail: Any
) -> Instruction:
    decoder = Decoder(name)
    dst, src = _typed(decoder, "dst", dst, F16), _typed(decoder, "src", src, S32)
    lanes, target, source = _walk(decoder, mask, ctrl, dst, src, tail, 8)
    if deqscale is None and lanes.spans:
        decoder.problems.append(unset_deqscale(name))
    scale, narrow = half_scale(deqscale), converter(F32, F16, "", ctrl)
    steps = lanewise(decoder, lanes, target, [source], lambda x: narrow(x.astype(F32) * scale))
    return decoder.finish(V, steps, vector_work("vconvdeq", lanes, target, [source]))


def dequantise_to_bytes(
    name: str, deqscale: int | None, mask: int, ctrl: int, dst: Address, src: Address, *tail: Any
) -> Instruction:
    """Each source block fills the high (h) or low (l) half of a destination block."""
    decoder, per_lane = Decoder(name), name.startswith("vconv_vdeq")
    dst, src = decoder.pointer("dst", dst, UB, types=(S8, U8)), _typed(decoder, "src", src, S16)
    lanes, target, source = _walk(decoder, mask, ctrl, dst, src, tail, 8)
    half = BLOCK_BYTES // 2
    start = Address(UB, dst.address + half * name.endswith("h"), U8, dst.buffer)
    target = target._replace(at=start, block_bytes=half)

    if per_lane and deqscale is not None:
        table = Address(UB, (deqscale & 0x3FFF) * BLOCK_BYTES, U64)
        steps = _by_table(decoder, lanes, target, source, table)
    else:
        if deqscale is None:
            decoder.problems += [unset_deqscale(name)] if lanes.spans else []
            deqscale = to_bits(1, F32) | (dst.dtype == S8) << _SIGNED_SHIFT
        word = np.array([deqscale], U64)
        steps = lanewise(decoder, lanes, target, [source], lambda x: _to_bytes(x, word))
    row = "vconvvdeq" if per_lane else "vconvdeq"
    return decoder.finish(V, steps, vector_work(row, lanes, target, [source]))


def _by_table(
    decoder: Decoder, lanes: Lanes, dst: Operand, src: Operand, table: Address
) -> list[Step]:
    """Lane i takes its scale, offset and sign from word i mod 16 of the table."""
    if not lanes.spans:
        return []
    entries = lanes.spans[0].lanes % DEQ_TABLE_WORDS
    words = Strided(table, (DEQ_TABLE_WORDS,))

    def compute(x: Array, words: Array) -> Array:
        return _to_bytes(x, np.resize(words[entries], x.size))

    def taint(marks: Array, word_marks: Array) -> Array:
        return np.maximum(marks.reshape(-1), np.resize(word_marks[entries], marks.size))

    steps = lanewise(decoder, lanes, dst, [src], compute, taint=taint)
    return [evolve(step, srcs=(*step.srcs, words)) for step in steps]


def _to_bytes(x: Array, words: Array) -> Array:
    """Scale, round to 9 bits, add the offset, and clamp to 8 bits."""
    scale = (words & _SCALE_BITS).astype(U32).view(F32)
    offset = ((words >> _OFFSET_SHIFT & 0x1FF).astype(S16) ^ 0x100) - 0x100
    lowest = -128 * (words >> _SIGNED_SHIFT & 1).astype(S16)
    scaled = np.nan_to_num(np.rint(x * scale)).clip(-256, 255).astype(S16)
    result: Array = (scaled + offset).clip(lowest, lowest + 255).astype(U8)
    return result
