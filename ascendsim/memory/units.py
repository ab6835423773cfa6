"""The units in which the hardware counts, and rounding to them."""

from ascendsim.memory.dtypes import DType, bit_width

BLOCK_BYTES = 32  # the vendor's "data block", and no kin of the blocks that `block_dim` counts
REPEAT_BYTES = 8 * BLOCK_BYTES  # of each operand, in one repeat of a vector instruction
MAX_REPEATS = 255
FRACTAL_SIDE = 16
FRACTAL_BYTES = FRACTAL_SIDE * BLOCK_BYTES
BIAS_TABLE_UNIT_BYTES = 64
FIXPIPE_BUFFER_UNIT_BYTES = 128
SORT_RECORD_BYTES = 8  # a score, and an index
DEQ_TABLE_WORDS = 16  # one for each lane of a block of int16_t
SELF_ORDERING_FRACTALS = 10
POOL_BYTES = 512  # a framework's memory pool hands out multiples of this


def ceil_div(value: int, divisor: int) -> int:
    return -(-value // divisor)


def round_up(value: int, multiple: int) -> int:
    return ceil_div(value, multiple) * multiple


def block_elements(dtype: DType) -> int:
    """How many elements fill a block, which is also one line of a fractal: the vendor's C0."""
    return 8 * BLOCK_BYTES // bit_width(dtype)


def is_self_ordering(m: int, n: int) -> bool:
    """Whether C has so many fractals that the cube orders successive accumulations itself."""
    return (m // FRACTAL_SIDE) * (n // FRACTAL_SIDE) >= SELF_ORDERING_FRACTALS


def repeat_elements(dtype: DType) -> int:
    return 8 * REPEAT_BYTES // bit_width(dtype)
