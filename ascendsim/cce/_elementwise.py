"""Element-wise vector intrinsics. `isa/elementwise.py` holds their formulas and types."""

from ascendsim.cce._pointer import Pointer
from ascendsim.cce._vector_shapes import Stride, binary, narrowing, reserved, unary, with_scalar
from ascendsim.isa.elementwise import shift
from ascendsim.memory.dtypes import Int
from ascendsim.memory.placeholder import Placeholder
from ascendsim.pipes.scalar import running_core

__all__ = [
    "vabs",
    "vadd",
    "vaddrelu",
    "vaddreluconv_f162s8",
    "vaddreluconv_f322f16",
    "vaddreluconv_s162s8",
    "vadds",
    "vand",
    "vaxpy",
    "vdiv",
    "vexp",
    "vln",
    "vlrelu",
    "vmadd",
    "vmaddrelu",
    "vmax",
    "vmaxs",
    "vmin",
    "vmins",
    "vmla",
    "vmul",
    "vmulconv_f162s8",
    "vmulconv_f162u8",
    "vmuls",
    "vnot",
    "vor",
    "vrec",
    "vrelu",
    "vrsqrt",
    "vshl",
    "vshr",
    "vsqrt",
    "vsub",
    "vsubrelu",
    "vsubreluconv_f162s8",
    "vsubreluconv_f322f16",
    "vsubreluconv_s162s8",
]

vadd = binary("vadd", "dst = src0 + src1.")
vsub = binary("vsub", "dst = src0 - src1.")
vmul = binary("vmul", "dst = src0 * src1.")
vdiv = binary("vdiv", "dst = src0 / src1.")
vmax = binary("vmax", "dst = the larger of src0 and src1; NaN if either is.")
vmin = binary("vmin", "dst = the smaller of src0 and src1; NaN if either is.")
vand = binary("vand", "dst = src0 & src1.")
vor = binary("vor", "dst = src0 | src1.")
vaddrelu = binary("vaddrelu", "dst = relu(src0 + src1).")
vsubrelu = binary("vsubrelu", "dst = relu(src0 - src1).")

vmla = binary("vmla", "dst = src0 * src1 + dst, with the product rounded first.")
vmadd = binary("vmadd", "dst = src0 * dst + src1, with the product rounded first.")
vmaddrelu = binary("vmaddrelu", "dst = relu(src0 * dst + src1), with the product rounded first.")

vmulconv_f162s8 = binary("vmulconv_f162s8", "dst = src0 * src1, rounded to nearest even.")
vmulconv_f162u8 = binary("vmulconv_f162u8", "dst = src0 * src1, rounded to nearest even.")
vaddreluconv_f322f16 = narrowing("vaddreluconv_f322f16", "dst = relu(src0 + src1); NaN gives 0.")
vsubreluconv_f322f16 = narrowing("vsubreluconv_f322f16", "dst = relu(src0 - src1); NaN gives 0.")
vaddreluconv_f162s8 = narrowing("vaddreluconv_f162s8", "dst = relu(src0 + src1), converted.")
vsubreluconv_f162s8 = narrowing("vsubreluconv_f162s8", "dst = relu(src0 - src1), converted.")
vaddreluconv_s162s8 = narrowing("vaddreluconv_s162s8", "dst = relu(src0 + src1), converted.")
vsubreluconv_s162s8 = narrowing("vsubreluconv_s162s8", "dst = relu(src0 - src1), converted.")

vadds = with_scalar("vadds", "dst = src + scalar.")
vmuls = with_scalar("vmuls", "dst = src * scalar.")
vmaxs = with_scalar("vmaxs", "dst = the larger of src and scalar; NaN if either is.")
vmins = with_scalar("vmins", "dst = the smaller of src and scalar; NaN if either is.")
vlrelu = with_scalar("vlrelu", "dst = src * scalar where the sign bit of src is set, else src.")
vaxpy = with_scalar("vaxpy", "dst = src * scalar + dst, with the product rounded first.")

vabs = unary("vabs", "dst = |src|.")
vrelu = unary("vrelu", "dst = the larger of src and +0; NaN stays NaN.")
vnot = unary("vnot", "dst = ~src.")
vexp = unary("vexp", "dst = e ** src. Hardware may differ in the last bit.")
vln = unary("vln", "dst = the natural logarithm of src. Hardware may differ in the last bit.")
vsqrt = unary("vsqrt", "dst = the square root of src.")
vrec = unary("vrec", "dst = a 9-bit estimate of 1 / src. Divide for full precision.")
vrsqrt = unary("vrsqrt", "dst = a 9-bit estimate of 1 / sqrt(src). Divide for full precision.")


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
    """dst = src << scalar, by at most the type's width. A signed value keeps its sign bit.

    The vendor's manuals disagree about that bit; for a plain shift, use an unsigned type.

    Pipe: V. Types: int16_t, uint16_t, int32_t, uint32_t.
    """
    if repeatStrideMode or strideSizeMode:
        raise reserved("vshl")
    tail = repeat, dstBlockStride, srcBlockStride, dstRepeatStride, srcRepeatStride
    _shift("vshl", dst, src, scalar, False, tail)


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
    """dst = src >> scalar, by at most the type's width.

    With `round`, a signed value has the last bit shifted out added to it.

    Pipe: V. Types: int16_t, uint16_t, int32_t, uint32_t.
    """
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
