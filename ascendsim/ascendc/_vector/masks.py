"""The vector mask, the saturation switches, and the modes that a kernel starts in."""

from enum import IntEnum
from typing import SupportsIndex

from numpy.typing import DTypeLike

from ascendsim import cce
from ascendsim.ascendc._tensors.typed import member_of
from ascendsim.ascendc._vector.forms import set_mask
from ascendsim.ascendc._vector.params import BinaryRepeatParams, UnaryRepeatParams
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import element_type
from ascendsim.prototypes import cpp, cpp_enum

__all__ = [
    "MASK_PLACEHOLDER",
    "AscendCUtils",
    "BinaryRepeatParams",
    "GetCtrlSpr",
    "GetSaturationFlag",
    "MaskMode",
    "ResetMask",
    "SaturationMode",
    "SetCtrlSpr",
    "SetMaskCount",
    "SetMaskNorm",
    "SetSaturationFlag",
    "SetVectorMask",
    "UnaryRepeatParams",
]

# What to pass as `mask` with `isSetMask=False`.
MASK_PLACEHOLDER = 0


@cpp_enum(base="uint8_t")
class MaskMode(IntEnum):
    """What MASK means: one bit a lane, or a number of elements."""

    NORMAL = 0
    COUNTER = 1


@cpp_enum(base="uint8_t")
class SaturationMode(IntEnum):
    """Which results may saturate: half and bfloat16_t, integer arithmetic, or casts to integers."""

    FLOAT = 0
    INT = 1
    CAST = 2


_FLOAT_BIT = 48
# The bit of CTRL behind each switch, and the value of it that saturates.
_SWITCHES = {
    SaturationMode.FLOAT: (_FLOAT_BIT, 0),
    SaturationMode.INT: (53, 1),
    SaturationMode.CAST: (59, 0),
}


@cpp(
    "<T, MaskMode mode = MaskMode::NORMAL>(uint64_t maskHigh, uint64_t maskLow)",
    "<T, MaskMode mode = MaskMode::NORMAL>(int32_t len)",
)
@internal.api("aiv")
def SetVectorMask(
    T: DTypeLike,
    maskHigh: SupportsIndex | None = None,
    maskLow: SupportsIndex | None = None,
    *,
    len: SupportsIndex | None = None,
    mode: MaskMode | int = MaskMode.NORMAL,
) -> None:
    """Write MASK, as `(T, maskHigh, maskLow)` or as `(T, len)`.

    `len` is a number of leading lanes, or with `mode=MaskMode.COUNTER` a number of elements.
    `mode` does not switch the mode: `SetMaskCount` does.

    Pipe: S. Types: any.
    """
    dtype, mode = element_type(T), member_of(MaskMode, "SetVectorMask", "mode", mode)
    if (maskHigh is None) == (len is None) or (len is not None and maskLow is not None):
        raise TypeError("SetVectorMask takes a type, then either `len` or `maskHigh` and `maskLow`")
    length = maskHigh if len is None else len
    if maskHigh is not None and maskLow is not None:
        cce.set_vector_mask(maskHigh, maskLow)
    elif mode is MaskMode.COUNTER:
        cce.set_vector_mask(0, internal.field("SetVectorMask", "len", length, 32))
    else:
        set_mask("SetVectorMask", dtype, internal.integer("SetVectorMask", "len", length))


@cpp("()")
@internal.api("aiv")
def ResetMask() -> None:
    """Enable every lane. The mask mode stays as it is.

    Pipe: S. Types: none.
    """
    cce.set_vector_mask(-1, -1)


@cpp("()")
@internal.api()
def SetMaskCount() -> None:
    """Enter counter mode: MASK is a number of elements, and `repeatTime` is ignored.

    Pipe: S. Types: none.
    """
    cce.set_mask_count()


@cpp("()")
@internal.api()
def SetMaskNorm() -> None:
    """Return to normal mode, in which bit i of MASK enables lane i of every repeat.

    Pipe: S. Types: none.
    """
    cce.set_mask_norm()


@cpp("<SaturationMode mode>(bool enableSat)")
@internal.api()
def SetSaturationFlag(mode: SaturationMode | int, enableSat: bool) -> None:
    """Switch saturation on or off. At launch only `SaturationMode.CAST` is on.

    Pipe: S. Types: none.
    """
    bit, saturating = _SWITCHES[member_of(SaturationMode, "SetSaturationFlag", "mode", mode)]
    write_ctrl_bit(bit, saturating if enableSat else 1 - saturating)


@cpp("<SaturationMode mode>() -> bool")
@internal.api()
def GetSaturationFlag(mode: SaturationMode | int) -> bool:
    """Whether results of this kind saturate.

    Pipe: S. Types: none.
    """
    bit, saturating = _SWITCHES[member_of(SaturationMode, "GetSaturationFlag", "mode", mode)]
    return (cce.get_ctrl() >> bit & 1) == saturating


@cpp("<int8_t startBit, int8_t endBit>(int64_t value)")
@internal.api()
def SetCtrlSpr(
    value: SupportsIndex, *, startBit: int = _FLOAT_BIT, endBit: int = _FLOAT_BIT
) -> None:
    """Write bit 48 of CTRL, the only one allowed: 0 saturates half results, 1 keeps Inf and NaN.

    Pipe: S. Types: none.
    """
    _require_float_bit("SetCtrlSpr", startBit, endBit)
    write_ctrl_bit(_FLOAT_BIT, internal.field("SetCtrlSpr", "value", value, 1))


@cpp("<int8_t startBit, int8_t endBit>() -> int64_t")
@internal.api()
def GetCtrlSpr(startBit: int = _FLOAT_BIT, endBit: int = _FLOAT_BIT) -> int:
    """Read bit 48 of CTRL, the only one allowed.

    Pipe: S. Types: none.
    """
    _require_float_bit("GetCtrlSpr", startBit, endBit)
    return cce.get_ctrl() >> _FLOAT_BIT & 1


class AscendCUtils:
    """The library's own helpers that kernels also call."""

    @staticmethod
    @internal.api()
    def SetOverflow(ctrlValue: SupportsIndex) -> None:
        """Write bit 48 of CTRL: 0 saturates half results, 1 keeps Inf and NaN.

        Pipe: S. Types: none.
        """
        write_ctrl_bit(_FLOAT_BIT, internal.field("SetOverflow", "ctrlValue", ctrlValue, 1))


def write_ctrl_bit(bit: int, value: object) -> None:
    change = cce.sbitset1 if value else cce.sbitset0
    cce.set_ctrl(change(cce.get_ctrl(), bit))


def _require_float_bit(call: str, start: int, end: int) -> None:
    if not start == end == _FLOAT_BIT:
        raise ValueError(
            f"`startBit` and `endBit` of {call} must both be {_FLOAT_BIT} on this chip, "
            f"got {start} and {end}"
        )


def reset_modes() -> None:
    cce.set_atomic_none()
    if cce.ASCEND_IS_AIV:
        cce.set_mask_norm()
        cce.set_vector_mask(-1, -1)
    else:
        cce.set_padding(0)
        cce.set_l1_3d_size(0)
