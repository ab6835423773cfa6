"""Element-wise calls. Each is one vector intrinsic, under the mask that its form asks for."""

from inspect import isfunction
from typing import TYPE_CHECKING

from ascendsim import cce
from ascendsim.ascendc._tensors.tensors import LocalTensor, pointer_of
from ascendsim.ascendc._vector.forms import Mask, lower, unary_strides
from ascendsim.ascendc._vector.params import UnaryParams
from ascendsim.ascendc._vector.signatures import (
    binary,
    bitwise,
    narrowing,
    scalar_prototypes,
    unary,
    with_scalar,
)
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import Int
from ascendsim.prototypes import cpp

Add = binary("Add", cce.vadd)
Sub = binary("Sub", cce.vsub)
Mul = binary("Mul", cce.vmul)
Div = binary("Div", cce.vdiv)
Max = binary("Max", cce.vmax)
Min = binary("Min", cce.vmin)
And = bitwise("And", cce.vand)
Or = bitwise("Or", cce.vor)
AddRelu = binary("AddRelu", cce.vaddrelu)
SubRelu = binary("SubRelu", cce.vsubrelu)
MulAddDst = binary("MulAddDst", cce.vmla)
FusedMulAdd = binary("FusedMulAdd", cce.vmadd)
MulAddRelu = binary("MulAddRelu", cce.vmaddrelu)
FusedMulAddRelu = binary("FusedMulAddRelu", cce.vmaddrelu)

MulCast = narrowing(
    "MulCast",
    "dst = src0 * src1, rounded to nearest even and saturated.",
    cce.vmulconv_f162s8,
    cce.vmulconv_f162u8,
)
AddReluCast = narrowing(
    "AddReluCast",
    "dst = relu(src0 + src1), converted as by CAST_NONE.",
    cce.vaddreluconv_f322f16,
    cce.vaddreluconv_f162s8,
    cce.vaddreluconv_s162s8,
)
SubReluCast = narrowing(
    "SubReluCast",
    "dst = relu(src0 - src1), converted as by CAST_NONE.",
    cce.vsubreluconv_f322f16,
    cce.vsubreluconv_f162s8,
    cce.vsubreluconv_s162s8,
)

Adds = with_scalar("Adds", cce.vadds)
Muls = with_scalar("Muls", cce.vmuls)
Maxs = with_scalar("Maxs", cce.vmaxs)
Mins = with_scalar("Mins", cce.vmins)
LeakyRelu = with_scalar("LeakyRelu", cce.vlrelu)
Axpy = with_scalar("Axpy", cce.vaxpy, keeps_count=False)
ShiftLeft = with_scalar("ShiftLeft", cce.vshl)

Abs = unary("Abs", cce.vabs)
Relu = unary("Relu", cce.vrelu)
Not = unary("Not", cce.vnot)
Exp = unary("Exp", cce.vexp)
Ln = unary("Ln", cce.vln)
Sqrt = unary("Sqrt", cce.vsqrt)
Reciprocal = unary("Reciprocal", cce.vrec)
Rsqrt = unary("Rsqrt", cce.vrsqrt)


@cpp(*scalar_prototypes(last=", bool roundEn = false"))
@internal.api("aiv", scalar="scalarValue")
def ShiftRight(
    dst: LocalTensor,
    src: LocalTensor,
    scalarValue: Int,
    count: Mask | None = None,
    repeatTime: Int | None = None,
    repeatParams: UnaryParams | None = None,
    roundEn: bool = False,
    *,
    mask: Mask | None = None,
    isSetMask: bool = True,
) -> None:
    """dst = src >> scalarValue, by at most the type's width.

    With `roundEn`, a signed value has the last bit shifted out added to it.

    After the operands come `count`, or `mask`, `repeatTime` and `repeatParams`.

    Pipe: V. Types: int16_t, uint16_t, int32_t, uint32_t.
    """
    call, form = "ShiftRight", (count, mask, repeatTime, repeatParams)
    operands = pointer_of(call, "dst", dst), pointer_of(call, "src", src), scalarValue
    lower(call, cce.vshr, operands, unary_strides, form, isSetMask, roundEn, keeps_count=True)


if not TYPE_CHECKING:
    __all__ = [name for name, each in vars().items() if name[0].isupper() and isfunction(each)]
