"""An oracle for rounding, in Python's unbounded integers. It shares nothing with the simulator.

A finite number is `(negative, magnitude)`, with the magnitude counted in units of 2**-UNIT.
"""

from typing import NamedTuple

UNIT = 149  # the smallest float32 subnormal
INF, NAN = "inf", "nan"


class Float(NamedTuple):
    exponent_bits: int
    fraction_bits: int

    @property
    def sign(self):
        return 1 << self.exponent_bits + self.fraction_bits

    @property
    def infinity(self):
        return (1 << self.exponent_bits) - 1 << self.fraction_bits

    @property
    def smallest(self):
        """The binary logarithm of the smallest subnormal, in units."""
        return UNIT + 2 - (1 << self.exponent_bits - 1) - self.fraction_bits

    def decode(self, patterns):
        sign, infinity, smallest = self.sign, self.infinity, self.smallest
        digits = self.fraction_bits
        numbers = []
        for bits in patterns:
            negative, rest = bits >= sign, bits % sign
            exponent, fraction = divmod(rest, 1 << digits)
            if rest >= infinity:
                magnitude = NAN if fraction else INF
            elif exponent:
                magnitude = fraction + (1 << digits) << smallest + exponent - 1
            else:
                magnitude = fraction << smallest
            numbers.append((negative, magnitude))
        return numbers

    def encode(self, numbers, mode):
        """Bit patterns, with the overflow rules of IEEE 754."""
        sign, infinity, smallest = self.sign, self.infinity, self.smallest
        digits = self.fraction_bits
        patterns = []
        for negative, magnitude in numbers:
            if magnitude is NAN or magnitude is INF:
                bits = infinity | (magnitude is NAN) << digits - 1
            else:
                last_place = max(magnitude.bit_length() - 1 - digits, smallest)
                kept = rounded(negative, magnitude, last_place, mode)
                bits = (last_place - smallest << digits) + kept
                if bits >= infinity:
                    outward = mode in "ra" or mode == ("f" if negative else "c")
                    bits = infinity if outward else infinity - 1
            patterns.append(bits | sign * negative)
        return patterns


HALF, BFLOAT, SINGLE = Float(5, 10), Float(8, 7), Float(8, 23)


def rounded(negative, magnitude, last_place, mode):
    """`magnitude / 2**last_place` as an integer, in the mode with this intrinsic suffix."""
    kept = magnitude >> last_place
    lost = magnitude - (kept << last_place)
    if not lost or mode == "z":
        return kept
    if mode == "o":
        return kept | 1
    if mode in "fc":
        return kept + (negative == (mode == "f"))
    half = 1 << last_place - 1
    return kept + (lost > half or (lost == half and (mode == "a" or kept % 2)))


def from_integers(values):
    return [(value < 0, abs(value) << UNIT) for value in values]


def to_whole(numbers, mode):
    """Integers, with NaN as 0 and the infinities as floats."""
    specials = {NAN: 0, INF: float("inf")}
    return [
        (-1 if negative else 1)
        * (specials[size] if type(size) is str else rounded(negative, size, UNIT, mode))
        for negative, size in numbers
    ]
