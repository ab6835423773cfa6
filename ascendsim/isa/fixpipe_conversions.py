"""What the fixpipe does to a value on its way out of L0C: ReLU, rounding and quantisation."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from attrs import frozen

from ascendsim.isa.numerics import halves
from ascendsim.isa.numerics.saturation import clamp, saturate
from ascendsim.memory.dtypes import BF16, F16, F32, S8, S16, S32, S64, U8, U32, Array, DType


class QuantMode_t(IntEnum):  # noqa: N801
    """The fixpipe's conversion. The `V` modes take one quantisation word for each column."""

    NoQuant = 0
    F322F16 = 1
    VREQ8 = 8
    REQ8 = 9
    VDEQF16 = 10
    DEQF16 = 11
    F322BF16 = 16
    VQF322B8_PRE = 23
    QF322B8_PRE = 24


class Signature(NamedTuple):
    types: tuple[tuple[DType, DType], ...]  # (source, destination)
    words: str | None = None  # "scalar" or "vector"


_FROM_INT32, _FROM_FLOAT = ((S32, S8), (S32, U8)), ((F32, S8), (F32, U8))
SIGNATURES = {
    QuantMode_t.NoQuant: Signature(((F32, F32), (S32, S32))),
    QuantMode_t.F322F16: Signature(((F32, F16),)),
    QuantMode_t.F322BF16: Signature(((F32, BF16),)),
    QuantMode_t.DEQF16: Signature(((S32, F16),), "scalar"),
    QuantMode_t.VDEQF16: Signature(((S32, F16),), "vector"),
    QuantMode_t.REQ8: Signature(_FROM_INT32, "scalar"),
    QuantMode_t.VREQ8: Signature(_FROM_INT32, "vector"),
    QuantMode_t.QF322B8_PRE: Signature(_FROM_FLOAT, "scalar"),
    QuantMode_t.VQF322B8_PRE: Signature(_FROM_FLOAT, "vector"),
}

# The fields of a quantisation word.
_SCALE_MASK = 0xFFFF_E000
_SHIFT_AT, _SHIFT_ENABLE_AT, _OFFSET_AT, _SIGNED_AT = 32, 36, 37, 46


@frozen
class Conversion:
    """`word` is the scalar quantisation word; a `V` mode passes its words with the values."""

    dtype: DType
    relu: bool
    saturating: bool
    word: int | None = None

    def __call__(self, values: Array, words: Array | None = None) -> Array:
        if self.relu:
            values = np.where(values < 0, 0, values)
        if words is None and self.word is not None:
            words = np.array([self.word], np.uint64)
        if words is not None:
            fields = words.view(S64)
            values = _scaled(values, fields)
            if self.dtype.itemsize == 1:
                return _to_8_bits(values, fields).view(self.dtype)
        if self.dtype.itemsize == 4:
            return values
        narrow = halves.narrow(values.copy()) if self.dtype == F16 else values.astype(self.dtype)
        return saturate(narrow) if self.saturating else narrow


def _scaled(values: Array, words: Array) -> Array:
    shifts = words >> _SHIFT_ENABLE_AT & 1
    if values.dtype == S32 and shifts.any():
        shifted = values >> ((words >> _SHIFT_AT & 0xF) + 1)
        values = np.where(shifts, clamp(shifted, S16), values)
    scaled: Array = values.astype(F32) * (words & _SCALE_MASK).astype(U32).view(F32)
    return scaled


def _to_8_bits(values: Array, words: Array) -> Array:
    offsets = ((words >> _OFFSET_AT & 0x1FF) ^ 0x100) - 0x100
    lowest = -128 * (words >> _SIGNED_AT & 1)
    rounded = np.rint(np.nan_to_num(values).clip(-256, 255)).astype(S16)
    saturated: Array = (rounded + offsets).clip(lowest, lowest + 255)
    return saturated.astype(U8)
