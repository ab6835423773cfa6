"""What the host tells every core."""

from attrs import frozen

from .._host import BLOCK_BYTES, round_up

TILE = 16  # blocks that one repeat of TransDataTo5HD reads, and writes
RESERVED_UB_BYTES = 256  # Ascend C keeps these back from tiling code


@frozen(kw_only=True)
class Tiling:
    matrices: int
    height: int
    width: int
    padded_height: int
    padded_width: int
    group_size: int  # matrices that are transposed together
    buffers: int
    buffer_bytes: int


def plan(matrices: int, height: int, width: int, itemsize: int, ub_bytes: int) -> Tiling:
    usable_bytes = ub_bytes - RESERVED_UB_BYTES
    block = BLOCK_BYTES // itemsize
    padded_height, padded_width = round_up(height, TILE), round_up(width, block)

    # Padding the width takes the rows in bands of TILE * block.
    row_step = padded_height if width == padded_width else TILE * block
    rows = usable_bytes // 4 // (padded_width * itemsize) // row_step * row_step
    buffers = 2 if rows else 1
    if not rows:
        rows = row_step
        needed = 2 * rows * padded_width * itemsize + RESERVED_UB_BYTES
        if needed > ub_bytes:
            raise ValueError(
                f"a matrix of {height} x {width} needs {needed} bytes of UB, "
                f"but there are {ub_bytes}"
            )
    return Tiling(
        matrices=matrices,
        height=height,
        width=width,
        padded_height=padded_height,
        padded_width=padded_width,
        group_size=rows // padded_height,
        buffers=buffers,
        buffer_bytes=usable_bytes // 2 // buffers,
    )
