"""The temporary space that the vendor documents for each call. Our formulas keep within it."""

from typing import NamedTuple

from ascendsim.memory.units import REPEAT_BYTES


class Room(NamedTuple):
    """Scratch, in multiples of the size of one source."""

    narrow: int = 0  # for 16-bit types
    wide: int = 0  # for 32-bit types
    reusing: int = 0  # for float32 with `isReuseSource`, if the call heeds it
    narrow_unit: int = REPEAT_BYTES  # the least of a 16-bit source that is worked on at a time

    def factor(self, type_size: int, reuses: bool = False) -> int:
        if type_size == 2:
            return self.narrow
        return self.reusing if reuses and self.reusing else self.wide

    def least(self, type_size: int, reuses: bool = False) -> int:
        unit = self.narrow_unit if type_size == 2 else REPEAT_BYTES
        return self.factor(type_size, reuses) * unit

    def most(self, count: int, type_size: int, reuses: bool = False) -> int:
        whole = self.factor(type_size, reuses) * count * type_size
        return max(whole, self.least(type_size, reuses))


_HALF_REPEAT = REPEAT_BYTES // 2
_GELU = Room(6, 3, narrow_unit=_HALF_REPEAT)

ROOMS = {
    "Acos": Room(6, 2),
    "Acosh": Room(2, 1),
    "Asin": Room(6, 2),
    "Asinh": Room(3, 3),
    "Atan": Room(12, 5),
    "Atanh": Room(4, 1),
    "Axpy": Room(4),
    "Ceil": Room(2, 1),
    "ClampMax": Room(),
    "ClampMin": Room(),
    "Cos": Room(8, 3, 2),
    "Cosh": Room(6, 2),
    "Digamma": Room(16, 7, 6),
    "Erf": Room(8, 3),
    "Erfc": Room(16, 7),
    "Exp": Room(8, 3, 2, _HALF_REPEAT),
    "FasterGelu": _GELU,
    "FasterGeluV2": _GELU,
    "Floor": Room(2),
    "Fmod": Room(8, 1),
    "Frac": Room(4),
    "GeGLU": Room(4),
    "Gelu": _GELU,
    "Lgamma": Room(26, 8, 7),
    "Log": Room(),
    "Log10": Room(),
    "Log2": Room(2, narrow_unit=_HALF_REPEAT),
    "Power": Room(14, 4, narrow_unit=_HALF_REPEAT),
    "ReGlu": Room(6),
    "Round": Room(1),
    "Sigmoid": Room(1, 1),
    "Sign": Room(3, 3),
    "Silu": Room(),
    "Sin": Room(8, 3, 2),
    "Sinh": Room(4, 1),
    "SwiGLU": Room(6),
    "Swish": Room(),
    "Tan": Room(10, 4),
    "Tanh": Room(4, 1),
    "Trunc": Room(2, 1),
    "Xor": Room(1),
}


def power_room(two_tensors: bool, integers: bool) -> Room:
    """Integers need two more temporaries, and a scalar operand one more."""
    room = ROOMS["Power"]
    return room._replace(wide=room.wide + 2 * integers + (not two_tensors))
