"""A scalar operand that changes an instruction's results, and nothing else about it."""

import numpy as np

from ascendsim.memory.dtypes import Array, DType, from_bits, raw_type


class Immediate:
    """The steps read `value`, which is loaded before each execution.

    One decoded instruction thus serves every value, as when each row has its own scale.
    """

    def __init__(self, dtype: DType) -> None:
        self.value: Array = np.zeros((), dtype)
        self.bits: Array = self.value.view(raw_type(dtype))

    def load(self, bits: int) -> None:
        self.bits[()] = bits

    def text(self, bits: int) -> str:
        return str(from_bits(bits, self.value.dtype))
