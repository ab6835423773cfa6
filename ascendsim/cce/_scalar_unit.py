"""What the scalar unit computes: bit counts, conversions, and accesses past its cache."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascendsim.cce import _internal as internal
from ascendsim.cce._pointer import Pointer
from ascendsim.cce._scalars import bit_pattern
from ascendsim.isa.integers import integer
from ascendsim.isa.numerics.rounding import converter
from ascendsim.isa.registers import KEEP_INF_NAN
from ascendsim.memory.dtypes import F16, F32, S32, U8, DType, Int, Scalar, type_name
from ascendsim.memory.placeholder import Placeholder
from ascendsim.prototypes import cpp

__all__ = [
    "bcnt0",
    "bcnt1",
    "clz",
    "conv_f322f16o",
    "conv_f322s32a",
    "conv_f322s32c",
    "conv_f322s32f",
    "conv_f322s32r",
    "ld_dev",
    "sff0",
    "sff1",
    "sflbits",
    "st_dev",
]

_ALL_BITS = (1 << 64) - 1


def _counting(name: str, summary: str, count: Callable[[int], int]) -> Callable[[Int], Any]:
    @cpp("(uint64_t x) -> int64_t")
    def intrinsic(x: Int) -> Any:
        return x if type(x) is Placeholder else count(bit_pattern(name, "x", x))

    return _named(intrinsic, name, summary, "uint64_t")


def _converting(name: str, dtype: DType, rounding: str) -> Callable[[Scalar], Any]:
    @cpp(f"(float x) -> {type_name(dtype)}")
    def intrinsic(x: Scalar) -> Any:
        if type(x) is Placeholder:
            return x
        return converter(F32, dtype, name[-1], KEEP_INF_NAN)(np.array([float(x)], F32))[0].item()

    summary = f"A float32 as {type_name(dtype)}, rounding {rounding}."
    return _named(intrinsic, name, summary, f"float32 to {type_name(dtype)}")


def _named(function: Any, name: str, summary: str, types: str) -> Callable[[Any], Any]:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{summary}\n\nPipe: S. Types: {types}."
    return function  # type: ignore[no-any-return]


def _lowest_one(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def _sign_copies(bits: int) -> int:
    magnitude = bits ^ _ALL_BITS if bits >> 63 else bits
    return 63 - magnitude.bit_length() if magnitude else -1


bcnt0 = _counting("bcnt0", "How many bits of `x` are 0.", lambda bits: 64 - bits.bit_count())
bcnt1 = _counting("bcnt1", "How many bits of `x` are 1.", int.bit_count)
clz = _counting("clz", "How many zeros lead `x`.", lambda bits: 64 - bits.bit_length())
sff0 = _counting("sff0", "The lowest 0 bit of `x`, or -1.", lambda x: _lowest_one(x ^ _ALL_BITS))
sff1 = _counting("sff1", "The lowest 1 bit of `x`, or -1.", _lowest_one)
sflbits = _counting(
    "sflbits", "How many bits after the sign of `x` equal it; -1 if all do.", _sign_copies
)

conv_f322s32r = _converting("conv_f322s32r", S32, "to nearest, ties to even")
conv_f322s32a = _converting("conv_f322s32a", S32, "to nearest, ties away from zero")
conv_f322s32f = _converting("conv_f322s32f", S32, "toward -Inf")
conv_f322s32c = _converting("conv_f322s32c", S32, "toward +Inf")
conv_f322f16o = _converting("conv_f322f16o", F16, "to odd")


@cpp("(__gm__ auto* src, int16_t offset) -> uint64_t")
def ld_dev(src: Pointer, offset: Int = 0) -> Any:
    """Load the element at `offset` bytes from `src` straight from GM, past the data cache.

    Pipe: S. Types: integers.
    """
    with internal.uncached():
        return _displaced("ld_dev", src, offset)[0]


@cpp("<T>(PrimT<T> value, __gm__ T* dst, int16_t offset)")
def st_dev(value: Int, dst: Pointer, offset: Int = 0) -> None:
    """Store an element at `offset` bytes from `dst` straight to GM, past the data cache.

    Pipe: S. Types: integers.
    """
    with internal.uncached():
        _displaced("st_dev", dst, offset)[0] = value


def _displaced(call: str, base: Pointer, offset: Int) -> Pointer:
    if not isinstance(base, Pointer):
        raise TypeError(f"{call} takes a pointer, got {base!r}")
    return (base.cast(U8) + integer(call, "offset", offset, signed=True)).cast(base.dtype)
