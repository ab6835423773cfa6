"""Small helpers that kernels lean on: filling GM, resetting modes, and scalar arithmetic."""

from typing import SupportsIndex

from ascendsim import cce
from ascendsim.ascendc._copies.paths import PADDED_STORES
from ascendsim.ascendc._resources.pipe import PopStackBuffer
from ascendsim.ascendc._sync.events import HardEvent, PipeBarrier, exchange
from ascendsim.ascendc._tensors.tensors import GlobalTensor, LocalTensor, pointer_of
from ascendsim.ascendc._vector.fills import Duplicate
from ascendsim.ascendc._vector.masks import reset_modes
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import scalar_bits
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import S4, U8, U32, Scalar, bit_width
from ascendsim.memory.spaces import GM
from ascendsim.memory.units import BLOCK_BYTES, MAX_REPEATS, REPEAT_BYTES, ceil_div
from ascendsim.prototypes import cpp

__all__ = [
    "DEFAULT_REPEAT_STRIDE",
    "MAX_REPEAT_TIMES",
    "ONE_BLK_SIZE",
    "ONE_REPEAT_BYTE_SIZE",
    "InitGlobalMemory",
    "InitOutput",
    "InitSocState",
]

ONE_BLK_SIZE = BLOCK_BYTES
ONE_REPEAT_BYTE_SIZE = REPEAT_BYTES
DEFAULT_REPEAT_STRIDE = ONE_REPEAT_BYTE_SIZE // ONE_BLK_SIZE
MAX_REPEAT_TIMES = MAX_REPEATS

_ODD_LANES = 0xAAAA_AAAA_AAAA_AAAA


class _LastFill:
    """The address and the pattern of the scratch that this core last filled."""

    fill: tuple[int, int] | None = None


@cpp("<T>(GlobalTensor<T> gmWorkspaceAddr, uint32_t size, PrimT<T> value = 0)")
@internal.api("aiv")
def InitOutput(gmWorkspaceAddr: GlobalTensor, size: SupportsIndex, value: Scalar = 0) -> None:
    """Set `size` elements of GM to `value`, through UB that the TPipe has not allocated.

    It fills up to 8160 B of UB whatever `size` is, and does not wait for its stores. So the next
    use of that UB needs a flag from MTE3, and other cores need a sync.

    Pipe: V, then MTE3. Types: any but int4b_t.
    """
    _fill_gm("InitOutput", gmWorkspaceAddr, size, value, MAX_REPEATS * BLOCK_BYTES)


@cpp("<T>(GlobalTensor<T> gmWorkspaceAddr, uint64_t size, PrimT<T> value)")
@internal.api("aiv")
def InitGlobalMemory(gmWorkspaceAddr: GlobalTensor, size: SupportsIndex, value: Scalar) -> None:
    """Like `InitOutput`, but it fills up to 65280 B of UB, and ends with a barrier on MTE3.

    Pipe: V, then MTE3. Types: any but int4b_t.
    """
    _fill_gm("InitGlobalMemory", gmWorkspaceAddr, size, value, MAX_REPEATS * REPEAT_BYTES)
    PipeBarrier(cce.PIPE_MTE3)


def _fill_gm(
    call: str, tensor: GlobalTensor, size: SupportsIndex, value: Scalar, most_scratch: int
) -> None:
    target = pointer_of(call, "gmWorkspaceAddr", tensor)
    if target.space is not GM or target.dtype == S4:
        message = f"{call} fills whole bytes of GM, but was given {tensor!r}"
        raise Fault("illegal-instruction", message, "Duplicate fills UB, and InitConstValue L1")
    count, itemsize = internal.integer(call, "size", size), target.dtype.itemsize
    scratch = PopStackBuffer(U8)
    chunk = min(scratch.GetSize(), most_scratch) // itemsize
    if not chunk:
        message = f"{call} needs scratch, but the TPipe has allocated all of UB"
        raise Fault("buffer-overflow", message, "call it before InitBuffer, or leave some UB free")

    bits = scalar_bits(call, "value", value, target)
    width = bit_width(target.dtype)
    pattern = sum(bits << shift for shift in range(0, 64, width))
    last, fill = internal.core_state(_LastFill), (int(scratch.GetPhyAddr()), pattern)
    if last.fill == fill:
        # Writing the same bytes again under the last call's stores is harmless, so not a race.
        exchange(HardEvent.MTE3_V)
    last.fill = fill
    _fill_words(scratch.ReinterpretCast(U32), pattern, ceil_div(chunk * itemsize, U32.itemsize))
    exchange(HardEvent.V_MTE3)
    source = scratch.GetPhyAddr().cast(target.dtype)
    for start in range(0, count, chunk):
        PADDED_STORES[itemsize](
            target + start, source, 0, 1, itemsize * min(chunk, count - start), 0, 0, 0, 0
        )


def _fill_words(words: LocalTensor, pattern: int, count: int) -> None:
    """Repeat a 64-bit pattern, although the vector unit fills with at most 32 bits."""
    high, low = divmod(pattern, 1 << 32)
    Duplicate(words, low, count)
    if high != low:
        PipeBarrier(cce.PIPE_V)
        repeats, rest = divmod(count, 64)
        if repeats:
            Duplicate(words, high, [_ODD_LANES, 0], repeats, 1, DEFAULT_REPEAT_STRIDE)
        if rest:
            lanes = [_ODD_LANES % (1 << rest), 0]
            Duplicate(words[64 * repeats], high, lanes, 1, 1, DEFAULT_REPEAT_STRIDE)
        cce.set_vector_mask(-1, -1)


@cpp("()")
@internal.api()
def InitSocState() -> None:
    """Reset the modes as making a TPipe does: atomics off, and every lane enabled.

    Pipe: S. Types: none.
    """
    reset_modes()
