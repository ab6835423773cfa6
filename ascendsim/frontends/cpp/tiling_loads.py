"""What GET_TILING_DATA does. Only C++ has it: a Python kernel is passed its tiling as it is."""

from ascendsim import cce
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.memory.units import ceil_div

_BLOCK_BYTES, _WORD_BYTES = 32, 8


@internal.api()
def load_tiling(tiling: Pointer, size: int) -> bytes:
    """A vector core brings the struct in through the start of UB; a cube core reads it from GM."""
    words = range(ceil_div(size, _WORD_BYTES))
    if internal.core_kind() == "aic":
        for word in words:
            tiling.cast(cce.uint8_t)[word * _WORD_BYTES]
    else:
        staged, blocks = cce.ubuf(0, cce.uint8_t), ceil_div(size, _BLOCK_BYTES)
        cce.copy_gm_to_ubuf(staged, tiling.cast(cce.uint8_t), 0, 1, blocks, 0, 0)
        cce.set_flag(cce.PIPE_MTE2, cce.PIPE_S, cce.EVENT_ID0)
        cce.wait_flag(cce.PIPE_MTE2, cce.PIPE_S, cce.EVENT_ID0)
        for _ in words:
            internal.spend("load")
    cce.pipe_barrier(cce.PIPE_ALL)
    return internal.as_the_host_left(tiling, size)
