"""Element-wise vector intrinsics. `isa/formulas.py` describes each."""

from typing import TYPE_CHECKING

from ascendsim.cce._pointer import Pointer
from ascendsim.cce._vector_shapes import (
    ONE_SOURCE,
    RESERVED,
    UNARY_STRIDES,
    Stride,
    binary,
    described,
    narrowing,
    reserved,
    unary,
    with_scalar,
)
from ascendsim.isa.elementwise import shift
from ascendsim.isa.formulas import OPERATIONS
from ascendsim.memory.dtypes import Int
from ascendsim.memory.placeholder import Placeholder
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

vadd = binary("vadd")
vsub = binary("vsub")
vmul = binary("vmul")
vdiv = binary("vdiv")
vmax = binary("vmax")
vmin = binary("vmin")
vand = binary("vand")
vor = binary("vor")
vaddrelu = binary("vaddrelu")
vsubrelu = binary("vsubrelu")

vmla = binary("vmla")
vmadd = binary("vmadd")
vmaddrelu = binary("vmaddrelu")

vmulconv_f162s8 = binary("vmulconv_f162s8")
vmulconv_f162u8 = binary("vmulconv_f162u8")
vaddreluconv_f322f16 = narrowing("vaddreluconv_f322f16")
vsubreluconv_f322f16 = narrowing("vsubreluconv_f322f16")
vaddreluconv_f162s8 = narrowing("vaddreluconv_f162s8")
vsubreluconv_f162s8 = narrowing("vsubreluconv_f162s8")
vaddreluconv_s162s8 = narrowing("vaddreluconv_s162s8")
vsubreluconv_s162s8 = narrowing("vsubreluconv_s162s8")

vadds = with_scalar("vadds")
vmuls = with_scalar("vmuls")
vmaxs = with_scalar("vmaxs")
vmins = with_scalar("vmins")
vlrelu = with_scalar("vlrelu")
vaxpy = with_scalar("vaxpy")

vabs = unary("vabs")
vrelu = unary("vrelu")
vnot = unary("vnot")
vexp = unary("vexp")
vln = unary("vln")
vsqrt = unary("vsqrt")
vrec = unary("vrec")
vrsqrt = unary("vrsqrt")


@cpp(
    f"({ONE_SOURCE}, uint32_t scalar, {UNARY_STRIDES}, {RESERVED})",
    f"({ONE_SOURCE}, uint32_t scalar, uint64_t repeat)",
)
@described
def vshl(
    dst: Pointer,
    src: Pointer,
    scalar: Int,
    repeat: Int,
    dstBlockStride: Stride = None,
    srcBlockStride: Stride = None,
    dstRepeatStride: Stride = None,
    srcRepeatStride: Stride = None,
    repeatStrideMode: bool = False,
    strideSizeMode: bool = False,
) -> None:
    if repeatStrideMode or strideSizeMode:
        raise reserved("vshl")
    tail = repeat, dstBlockStride, srcBlockStride, dstRepeatStride, srcRepeatStride
    _shift("vshl", dst, src, scalar, False, tail)


@cpp(
    f"({ONE_SOURCE}, uint32_t scalar, {UNARY_STRIDES}, [bool round, {RESERVED}])",
    f"({ONE_SOURCE}, uint32_t scalar, uint64_t repeat, [bool round])",
)
@described
def vshr(
    dst: Pointer,
    src: Pointer,
    scalar: Int,
    repeat: Int,
    dstBlockStride: Stride = None,
    srcBlockStride: Stride = None,
    dstRepeatStride: Stride = None,
    srcRepeatStride: Stride = None,
    round: bool = False,
    repeatStrideMode: bool = False,
    strideSizeMode: bool = False,
) -> None:
    if repeatStrideMode or strideSizeMode:
        raise reserved("vshr")
    if srcBlockStride is None and dstBlockStride in (False, True):  # `config`, then `round`
        round, dstBlockStride = bool(dstBlockStride), None
    tail = repeat, dstBlockStride, srcBlockStride, dstRepeatStride, srcRepeatStride
    _shift("vshr", dst, src, scalar, bool(round), tail)


def _shift(
    name: str, dst: Pointer, src: Pointer, distance: Int, rounds: bool, tail: tuple[Stride, ...]
) -> None:
    core = running_core()
    if type(distance) is Placeholder:
        distance = 0  # no bytes move, so any will do
    mask, ctrl = core.registers.mask, core.registers.ctrl
    core.issue((shift, name, mask, ctrl, dst, src, distance, rounds, *tail))


if not TYPE_CHECKING:
    __all__ = sorted(OPERATIONS)
