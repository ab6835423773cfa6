"""The host's functions that say how much scratch each call takes."""

from collections.abc import Callable, Sequence
from math import prod
from typing import TYPE_CHECKING, TypeAlias

from ascendsim.ascendc._library._math._rooms import ROOMS, Room, power_room
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import Int
from ascendsim.memory.units import REPEAT_BYTES
from ascendsim.prototypes import overloads

Pair: TypeAlias = tuple[int, int]

_SHAPE = "ge::Shape srcShape, uint32_t typeSize"
_RANGE = "uint32_t& maxValue, uint32_t& minValue"
_FACTOR = "uint32_t typeSize, uint32_t& maxLiveNodeCount, uint32_t& extraBuf"
_SIZES = f"{_SHAPE}, bool isReuseSource, {_RANGE}"
_PLATFORM = "platform_ascendc::PlatformAscendC _ascendcPlatform"
# Where the vendor's factors disagree with its own sizes. Tilings are computed from them.
_STATED_FACTORS = {"Axpy": Room(4, 1), "Lgamma": Room(13, 8)}


def checked_type_size(call: str, typeSize: Int) -> int:
    size = internal.integer(call, "typeSize", typeSize)
    if size not in (2, 4):
        raise ValueError(f"`typeSize` of {call} must be 2 or 4 bytes, got {size}")
    return size


def _elements(call: str, shape: Sequence[Int]) -> int:
    return prod(internal.integer(call, "srcShape", length) for length in shape)


def _sizes(call: str, parameters: str = _SIZES, name: str = "") -> Callable[..., Pair]:
    name = name or f"Get{call}MaxMinTmpSize"

    def sizes(srcShape: Sequence[Int], typeSize: Int, isReuseSource: bool = False) -> Pair:
        room, size = ROOMS[call], checked_type_size(name, typeSize)
        most = room.most(_elements(name, srcShape), size, isReuseSource)
        return most, room.least(size, isReuseSource)

    sizes.__name__ = sizes.__qualname__ = name
    sizes.__doc__ = f"The most bytes of scratch that `{call}` can use, and the least that it needs."
    return overloads(f"({parameters})", host=True)(sizes)


def _factor(call: str, parameters: str = _FACTOR) -> Callable[..., Pair]:
    name = f"Get{call}TmpBufferFactorSize"

    def factor(typeSize: Int) -> Pair:
        return _STATED_FACTORS.get(call, ROOMS[call]).factor(checked_type_size(name, typeSize)), 0

    factor.__name__ = factor.__qualname__ = name
    factor.__doc__ = f"The scratch of `{call}`: a multiple of its source's size, and further bytes."
    return overloads(f"({parameters})", host=True)(factor)


GetAcosMaxMinTmpSize, GetAcosTmpBufferFactorSize = _sizes("Acos"), _factor("Acos")
GetAcoshMaxMinTmpSize, GetAcoshTmpBufferFactorSize = _sizes("Acosh"), _factor("Acosh")
GetAsinMaxMinTmpSize, GetAsinTmpBufferFactorSize = _sizes("Asin"), _factor("Asin")
GetAsinhMaxMinTmpSize, GetAsinhTmpBufferFactorSize = _sizes("Asinh"), _factor("Asinh")
GetAtanMaxMinTmpSize, GetAtanTmpBufferFactorSize = _sizes("Atan"), _factor("Atan")
GetAtanhMaxMinTmpSize, GetAtanhTmpBufferFactorSize = _sizes("Atanh"), _factor("Atanh")
GetAxpyMaxMinTmpSize, GetAxpyTmpBufferFactorSize = _sizes("Axpy"), _factor("Axpy")
GetCeilMaxMinTmpSize, GetCeilTmpBufferFactorSize = _sizes("Ceil"), _factor("Ceil")
GetCosMaxMinTmpSize, GetCosTmpBufferFactorSize = _sizes("Cos"), _factor("Cos")
GetCoshMaxMinTmpSize, GetCoshTmpBufferFactorSize = _sizes("Cosh"), _factor("Cosh")
GetDigammaMaxMinTmpSize, GetDigammaTmpBufferFactorSize = _sizes("Digamma"), _factor("Digamma")
GetErfMaxMinTmpSize, GetErfTmpBufferFactorSize = _sizes("Erf"), _factor("Erf")
GetErfcMaxMinTmpSize, GetErfcTmpBufferFactorSize = _sizes("Erfc"), _factor("Erfc")
GetFloorMaxMinTmpSize, GetFloorTmpBufferFactorSize = _sizes("Floor"), _factor("Floor")
GetFmodMaxMinTmpSize, GetFmodTmpBufferFactorSize = _sizes("Fmod"), _factor("Fmod")
GetFracMaxMinTmpSize, GetFracTmpBufferFactorSize = _sizes("Frac"), _factor("Frac")
GetGeGLUMaxMinTmpSize, GetGeGLUTmpBufferFactorSize = _sizes("GeGLU"), _factor("GeGLU")
GetLgammaMaxMinTmpSize, GetLgammaTmpBufferFactorSize = _sizes("Lgamma"), _factor("Lgamma")
GetLogMaxMinTmpSize, GetLogTmpBufferFactorSize = _sizes("Log"), _factor("Log")
GetLog10MaxMinTmpSize, GetLog10TmpBufferFactorSize = _sizes("Log10"), _factor("Log10")
GetLog2MaxMinTmpSize, GetLog2TmpBufferFactorSize = _sizes("Log2"), _factor("Log2")
GetSignMaxMinTmpSize, GetSignTmpBufferFactorSize = _sizes("Sign"), _factor("Sign")
GetSinMaxMinTmpSize, GetSinTmpBufferFactorSize = _sizes("Sin"), _factor("Sin")
GetSinhMaxMinTmpSize, GetSinhTmpBufferFactorSize = _sizes("Sinh"), _factor("Sinh")
GetTanMaxMinTmpSize, GetTanTmpBufferFactorSize = _sizes("Tan"), _factor("Tan")
GetTanhMaxMinTmpSize, GetTanhTmpBufferFactorSize = _sizes("Tanh"), _factor("Tanh")
GetTruncMaxMinTmpSize, GetTruncTmpBufferFactorSize = _sizes("Trunc"), _factor("Trunc")
GetXorMaxMinTmpSize, GetXorTmpBufferFactorSize = _sizes("Xor"), _factor("Xor")

GetExpTmpBufferFactorSize = _factor("Exp")
GetGeluMaxMinTmpSize = _sizes("Gelu", f"{_SHAPE}, {_RANGE}")
GetReGluMaxMinTmpSize = _sizes("ReGlu")
GetRoundMaxMinTmpSize = _sizes("Round", f"{_PLATFORM}, {_SIZES}")
GetRoundTmpBufferFactorSize = _factor("Round", f"{_PLATFORM}, {_FACTOR}")
GetSigmoidMaxMinTmpSize = _sizes("Sigmoid")
GetSiluTmpSize = _sizes("Silu", name="GetSiluTmpSize")
GetSwiGLUMaxMinTmpSize = _sizes("SwiGLU", f"{_SHAPE}, {_RANGE}, bool isReuseSource")
GetSwiGLUTmpBufferFactorSize = _factor("SwiGLU")
GetSwishTmpSize = _sizes("Swish", name="GetSwishTmpSize")
_exp_sizes = _sizes("Exp")


@overloads(f"({_SIZES}) -> bool", host=True)
def GetExpMaxMinTmpSize(
    srcShape: Sequence[Int], typeSize: Int, isReuseSource: bool
) -> tuple[bool, int, int]:
    """True, then the most bytes of scratch that `Exp` can use, and the least that it needs."""
    return True, *_exp_sizes(srcShape, typeSize, isReuseSource)


@overloads(f"({_SHAPE}) -> uint32_t", host=True)
def GetGeluMaxTmpSize(srcShape: Sequence[Int], typeSize: Int) -> int:
    """The most bytes of scratch that `Gelu` and its faster kin can use."""
    return GetGeluMaxMinTmpSize(srcShape, typeSize)[0]


@overloads(f"({_SHAPE}) -> uint32_t", host=True)
def GetGeluMinTmpSize(srcShape: Sequence[Int], typeSize: Int) -> int:
    """The least bytes of scratch that `Gelu` and its faster kin need."""
    return GetGeluMaxMinTmpSize(srcShape, typeSize)[1]


@overloads(f"({_SIZES})", host=True)
def GetClampMaxMinTmpSize(srcShape: Sequence[Int], typeSize: Int, isReuseSource: bool) -> Pair:
    """The most and the least bytes of scratch to reserve for the clamps, which leave it unused."""
    call = "GetClampMaxMinTmpSize"
    least = REPEAT_BYTES // checked_type_size(call, typeSize)
    return max(_elements(call, srcShape), least), least


@overloads(f"({_FACTOR})", host=True)
def GetClampTmpBufferFactorSize(typeSize: Int) -> Pair:
    """The scratch of the clamps: a multiple of their source's size, and further bytes."""
    return 1, 0


@overloads(
    "(ge::Shape srcShape1, ge::Shape srcShape2, bool typeIsInt, uint32_t typeSize,"
    f" bool isReuseSource, {_RANGE})",
    host=True,
)
def GetPowerMaxMinTmpSize(
    srcShape1: Sequence[Int],
    srcShape2: Sequence[Int],
    typeIsInt: bool,
    typeSize: Int,
    isReuseSource: bool,
) -> Pair:
    """The most bytes of scratch that `Power` can use, and the least. A scalar's shape is [1]."""
    call = "GetPowerMaxMinTmpSize"
    size = checked_type_size(call, typeSize)
    tensors = [shape for shape in (srcShape1, srcShape2) if list(shape) != [1]]
    room, extra = power_room(len(tensors) == 2, typeIsInt), 0 if typeIsInt else REPEAT_BYTES
    count = _elements(call, tensors[0]) if tensors else 1
    return room.most(count, size) + extra, room.least(size) + extra


@overloads(f"(bool baseIsTensor, bool expIsTensor, bool typeIsInt, {_FACTOR})", host=True)
def GetPowerTmpBufferFactorSize(
    baseIsTensor: bool, expIsTensor: bool, typeIsInt: bool, typeSize: Int
) -> Pair:
    """The scratch of `Power`: a multiple of a source's size, and further bytes."""
    size = checked_type_size("GetPowerTmpBufferFactorSize", typeSize)
    room = power_room(baseIsTensor and expIsTensor, typeIsInt)
    return room.factor(size), 0 if typeIsInt else REPEAT_BYTES


if not TYPE_CHECKING:
    __all__ = [name for name in dir() if name.startswith("Get")]
