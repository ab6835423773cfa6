"""The cube's multiply-accumulate, in each of the vendor's overloads."""

from typing import Any, overload

from ascendsim.cce._pointer import Pointer
from ascendsim.cce._scalars import word
from ascendsim.isa import mad as isa
from ascendsim.isa.integers import integer
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import U8, Int
from ascendsim.memory.spaces import BT
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = ["mad", "mad_s4", "mad_sp"]


_BIAS_TABLE = Address(BT, 0, U8)

_MATRICES = "__cc__ auto* c, __ca__ auto* a, __cb__ auto* b"
_SIZES = "uint16_t m, uint16_t k, uint16_t n"
_FLAGS = "uint8_t unitFlag, bool kDirectionAlign"
_START = "bool cmatrixSource, bool cmatrixInitVal"
_USUAL = "m, k, n, unitFlag, kDirectionAlign, cmatrixSource, cmatrixInitVal"
_OVERLOADS = (
    f"({_MATRICES}, {_SIZES}, {_FLAGS}, {_START}) => (c, a, b, {_USUAL})",
    f"({_MATRICES}, uint64_t bias, {_SIZES}, {_FLAGS}, {_START}) => (c, a, b, bias, {_USUAL})",
    f"({_MATRICES}, {_SIZES}, uint8_t _featOffset, uint8_t _smaskOffset, {_FLAGS}, "
    f"bool _isWeightOffset, {_START}) => (c, a, b, {_USUAL})",
    f"({_MATRICES}, {_SIZES}, bool initC) => (c, a, b, m, k, n, initC)",
    f"({_MATRICES}, uint64_t config) => (c, a, b, config)",
)


@overload
def mad(
    c: Pointer,
    a: Pointer,
    b: Pointer,
    m: Int,
    k: Int,
    n: Int,
    unitFlag: Int,
    kDirectionAlign: Int,
    cmatrixSource: Int,
    cmatrixInitVal: Int,
    /,
) -> None: ...
@overload
def mad(
    c: Pointer,
    a: Pointer,
    b: Pointer,
    bias: Int | Pointer,
    m: Int,
    k: Int,
    n: Int,
    unitFlag: Int,
    kDirectionAlign: Int,
    cmatrixSource: Int,
    cmatrixInitVal: Int,
    /,
) -> None: ...
@overload
def mad(
    c: Pointer,
    a: Pointer,
    b: Pointer,
    m: Int,
    k: Int,
    n: Int,
    featOffset: Int,
    smaskOffset: Int,
    unitFlag: Int,
    kDirectionAlign: Int,
    isWeightOffset: Int,
    cmatrixSource: Int,
    cmatrixInitVal: Int,
    /,
) -> None: ...
@overload
def mad(c: Pointer, a: Pointer, b: Pointer, m: Int, k: Int, n: Int, initC: Int, /) -> None: ...
@overload
def mad(c: Pointer, a: Pointer, b: Pointer, config: Int, /) -> None: ...
@cpp(*_OVERLOADS)
def mad(c: Pointer, a: Pointer, b: Pointer, /, *operands: Any) -> None:
    """C (L0C, zN) = initial value + A (L0A, zZ, m x k) times B (L0B, nZ, k x n).

    The operands are `m, k, n, unitFlag, kDirectionAlign, cmatrixSource, cmatrixInitVal`, perhaps
    after a bias table address; or `m, k, n, initC`; or one packed word. The initial value is 0
    with `cmatrixInitVal`, else the bias with `cmatrixSource`, else what C holds. When m is 1,
    A is k consecutive elements. Floats are summed in float32, in an order of the host's choosing.

    Pipe: M. Types: half, bfloat16_t or float32 into float32; int8_t into int32_t.
    """
    _issue("mad", c, a, b, operands)


@cpp(*_OVERLOADS)
def mad_s4(c: Pointer, a: Pointer, b: Pointer, /, *operands: Any) -> None:
    """`mad`, in any of its forms, on matrices of int4.

    Pipe: M. Types: int4b_t into int32_t.
    """
    _issue("mad_s4", c, a, b, operands)


@cpp(f"({_MATRICES}, {_SIZES}, uint8_t unitFlag, {_START})")
def mad_sp(
    c: Pointer,
    a: Pointer,
    b: Pointer,
    m: Int,
    k: Int,
    n: Int,
    unitFlag: Int,
    cmatrixSource: Int,
    cmatrixInitVal: Int,
) -> None:
    """`mad`, where B keeps two of every four terms, and `load_cbuf_to_cb_sp` has said which.

    B is `k/2` x n. The manual gives it the rate of `mad`. A is in fractals even when m is 1.

    Pipe: M. Types: int8_t into int32_t.
    """
    _issue("mad_sp", c, a, b, (m, k, n, unitFlag, False, cmatrixSource, cmatrixInitVal))


def _issue(name: str, c: Pointer, a: Pointer, b: Pointer, operands: tuple[Any, ...]) -> None:
    bias: Any = _BIAS_TABLE
    if isinstance(c, Address) and c.address >> 32:
        # Raw kernels pass the bias in the upper half of C's address.
        bias = Address(BT, c.address >> 32, U8)
        c = Pointer(c.space, c.address & 0xFFFF_FFFF, c.dtype, c.buffer)
    if len(operands) == 8:
        bias, operands = operands[0], operands[1:]
        if not isinstance(bias, Address):
            bias = Address(BT, integer(name, "bias", bias), U8)
    elif len(operands) != 7:
        operands = _in_usual_form(name, operands)
    core = running_core()
    core.issue((isa.mad, name, core.registers.ctrl & isa.MAD_MODES, c, a, b, bias, *operands))


def _in_usual_form(name: str, operands: tuple[Any, ...]) -> tuple[Any, ...]:
    match operands:
        case (config,):
            bits = word(name, "config", config)
            sizes = (bits >> at & 0xFFF for at in (0, 12, 24))
            return (*sizes, bits >> 55 & 3, bits >> 58 & 1, bits >> 62 & 1, bits >> 63)
        case (m, k, n, from_zero):
            return (m, k, n, 0, False, False, from_zero)
        case (m, k, n, _, _, unit_flag, align_k, _, from_bias, from_zero):
            return (m, k, n, unit_flag, align_k, from_bias, from_zero)
    raise TypeError(
        f"{name} takes 4, 7, 10, 11 or 13 arguments, got {len(operands) + 3}; the usual form is "
        f"{name}(c, a, b, m, k, n, unitFlag, kDirectionAlign, cmatrixSource, cmatrixInitVal)"
    )
