"""What never-written memory holds."""

import numpy as np

from ascendsim.memory.dtypes import Array

# A quiet NaN as half, bfloat16, float and double alike.
POISON = b"\xf5\xff"

# In a shadow plane, 0 marks an initialised byte and this one a byte that nothing has written.
# The values between name the line that first read such a byte.
NEVER_WRITTEN = 255


def poisoned(nbytes: int) -> Array:
    """`nbytes` fresh bytes."""
    word = int.from_bytes(POISON, "little")
    return np.full((nbytes + 1) // 2, word, "<u2").view(np.uint8)[:nbytes]
