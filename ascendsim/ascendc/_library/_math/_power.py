"""`Power`, of floats by logarithms and of integers by squaring."""

from functools import cache
from typing import Any

from ascendsim.ascendc._library._math._calls import COUNT, SCRATCH, TEMPLATE
from ascendsim.ascendc._library._math._lanes import (
    Lanes,
    Term,
    cast,
    clamp,
    exp,
    filled,
    floor,
    ln,
    minimum,
    rint,
    sign_bit,
    sign_mask,
)
from ascendsim.ascendc._library._math._recipes import Recipe, constant
from ascendsim.ascendc._library._math._rooms import power_room
from ascendsim.ascendc._library._scratch import common_type
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.conversions import RoundMode
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F16, F32, S32, Int, Scalar
from ascendsim.prototypes import overloads

__all__ = ["Power"]

_TYPES = (F16, F32, S32)
_INFINITY_BITS = 0x7F80_0000
_ALL_EVEN = 2.0**24


def _of_floats(x: Lanes, y: Lanes) -> Lanes:
    """As C's `pow`. The bits of a float that is not negative, as an integer, are in its order."""
    log = ln(abs(x))
    log_bits = abs(log).view(S32)
    neither_is_zero = sign_mask(-minimum(log_bits, abs(y).view(S32)))
    magnitude = exp((log * y) & neither_is_zero)

    bounded = clamp(y, _ALL_EVEN)
    parity = abs(bounded - rint(bounded * 0.5) * 2)  # 0 if even and 1 if odd
    sign = (cast(parity, S32, RoundMode.CAST_FLOOR) << 31) & x
    fraction_bits = (parity - floor(parity)).view(S32)
    is_undefined = sign_mask(-fraction_bits & x & (log_bits - _INFINITY_BITS))
    return magnitude | (sign | is_undefined)  # all ones is a NaN


def _of_integers(x: Lanes, y: Lanes, bits: int) -> Lanes:
    """The product, wrapping, of x^(2^i) for each of the low `bits` bits that is set in `y`."""
    truncated_inverse = clamp(x, 1) * 2 - clamp(x, 2)
    square = (truncated_inverse - x) * sign_bit(y) + x
    product = filled(1, S32)
    for bit in range(bits):
        product *= (square - 1) * sign_bit(y << (31 - bit)) + 1
        square *= square
    return product


def _power(base: Term, exponent: Term, integers: bool) -> Lanes:
    dtype = S32 if integers else F32
    x, y = (each if isinstance(each, Lanes) else filled(each, dtype) for each in (base, exponent))
    if not integers:
        return _of_floats(x, y)
    bits = exponent.bit_length() if isinstance(exponent, int) and exponent >= 0 else 32
    return _of_integers(x, y, bits)


@cache
def _recipe(tensors: tuple[str, ...], integers: bool) -> Recipe:
    """A formula gets its tensors first, so a scalar base comes after the exponent."""
    order = 1 if "src0Tensor" in tensors else -1

    def formula(*operands: Term) -> Lanes:
        base, exponent = operands[::order]
        return _power(base, exponent, integers)

    room = power_room(len(tensors) == 2, integers)
    return Recipe("Power", formula, _TYPES, opens_with_barrier=True, room=room)


@overloads(
    *(
        f"{TEMPLATE}(LocalTensor<T> dstTensor, {operands}, {SCRATCH}, [{COUNT}])"
        for operands in (
            "LocalTensor<T> src0Tensor, LocalTensor<T> src1Tensor",
            "LocalTensor<T> src0Tensor, PrimT<T> src1Scalar",
            "PrimT<T> src0Scalar, LocalTensor<T> src1Tensor",
        )
    )
)
@internal.api("aiv")
def Power(
    dstTensor: LocalTensor,
    src0Tensor: LocalTensor | None = None,
    src1Tensor: LocalTensor | None = None,
    sharedTmpBuffer: LocalTensor | None = None,
    calCount: Int | None = None,
    *,
    src0Scalar: Scalar | None = None,
    src1Scalar: Scalar | None = None,
    isReuseSource: bool = False,
) -> None:
    """dst = src0 ^ src1, of which either may be a scalar. Special values are as in C's `pow`.

    Integer results wrap, and those of negative exponents are rounded towards zero.

    Pipe: V. Types: half, float32, int32_t.
    """
    dtype = common_type("Power", _TYPES, dstTensor=dstTensor)
    given: dict[str, Any] = {"src0Tensor": src0Tensor, "src1Tensor": src1Tensor}
    sources = {name: tensor for name, tensor in given.items() if tensor is not None}
    scalars = tuple(constant(each, dtype) for each in (src0Scalar, src1Scalar) if each is not None)
    recipe = _recipe(tuple(sources), dtype == S32)
    recipe.run({"dstTensor": dstTensor, **sources}, calCount, sharedTmpBuffer, scalars)
