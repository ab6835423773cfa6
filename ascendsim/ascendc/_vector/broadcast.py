"""`Broadcast`: repeat a row, or each element of a column, to fill a matrix."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from ascendsim import cce
from ascendsim.ascendc._resources.pipe import PopStackBuffer
from ascendsim.ascendc._sync.events import HardEvent, exchange
from ascendsim.ascendc._tensors.positions import TPosition
from ascendsim.ascendc._tensors.tensors import LocalTensor, pointer_of
from ascendsim.ascendc._tensors.typed import typed_pointer
from ascendsim.ascendc._vector.forms import set_mask
from ascendsim.cce import PIPE_V, Pointer, pipe_barrier
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import begin_count, end_count
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import BF16, F16, F32, S8, S16, S32, U8, U16, U32, Int, raw_type
from ascendsim.memory.units import BLOCK_BYTES, MAX_REPEATS, ceil_div, round_up
from ascendsim.prototypes import cpp

__all__ = ["BroadCast", "Broadcast"]

_CALL = "Broadcast"
_TYPES = (S8, U8, S16, U16, F16, BF16, S32, U32, F32)


class _Scratch(NamedTuple):
    """The caller's scratch tensor, or else unallocated UB, less the first `used` bytes."""

    tensor: LocalTensor | None
    used: int = 0

    def claim(self, least: int) -> tuple[Pointer, int]:
        """Where the scratch starts and how many bytes it has, which must be at least `least`."""
        if self.tensor is None:
            tensor, source = PopStackBuffer(U8, TPosition.VECCALC), "unallocated UB"
        else:
            tensor, source = self.tensor, "`sharedTmpBuffer`"
        start = pointer_of(_CALL, "sharedTmpBuffer", tensor).cast(U8)
        nbytes = tensor.GetSize() * tensor.dtype.itemsize
        if nbytes < self.used + least:
            raise Fault(
                "buffer-overflow",
                f"Broadcast needs at least {self.used + least} bytes of scratch for these shapes, "
                f"but {source} has {nbytes}",
                "pass a larger `sharedTmpBuffer`, or leave more of UB unallocated",
            )
        return start + self.used, nbytes - self.used


@cpp(
    "<T, int32_t dim, int32_t axis, bool isReuseSource = false>(LocalTensor<T> dst,"
    " LocalTensor<T> src, uint32_t dstShape[dim], uint32_t srcShape[dim],"
    " [LocalTensor<uint8_t> sharedTmpBuffer])"
)
@internal.api("aiv")
def Broadcast(
    dst: LocalTensor,
    src: LocalTensor,
    dstShape: Sequence[Int],
    srcShape: Sequence[Int],
    sharedTmpBuffer: LocalTensor | None = None,
    *,
    dim: Int,
    axis: Int,
    isReuseSource: bool = False,
) -> None:
    """Grow `axis` of a dense, row-major tensor of `dim` (1 or 2) dimensions from length 1.

    Along axis 0, a row must be a whole number of 32 B blocks. Scratch is `sharedTmpBuffer`, or
    else the UB that the kernel's `TPipe` has not allocated. The call ends in normal mode with
    every lane enabled. `BroadCast` is the older spelling.

    Pipe: V. Types: any of 8, 16 or 32 bits.
    """
    target = typed_pointer(_CALL, "dst", dst, _TYPES)
    source = typed_pointer(_CALL, "src", src, (target.dtype,))
    shape, src_size = _checked_shapes(dstShape, srcShape, dim, axis)
    if prod(shape):
        lower = _through_half if target.dtype.itemsize == 1 else _broadcast
        lower(target, source, shape, src_size, int(axis), _Scratch(sharedTmpBuffer))
    end_count()


BroadCast = Broadcast


def _checked_shapes(
    dstShape: Sequence[Int], srcShape: Sequence[Int], dim: Int, axis: Int
) -> tuple[list[int], int]:
    """The destination's shape, and the source's size."""
    dim, axis = internal.integer(_CALL, "dim", dim), internal.integer(_CALL, "axis", axis)
    if dim not in (1, 2) or axis >= dim:
        raise ValueError(
            f"`dim` of Broadcast must be 1 or 2, and `axis` below it; got {dim} and {axis}"
        )
    dst = [internal.field(_CALL, "dstShape", length, 32) for length in dstShape]
    src = [internal.field(_CALL, "srcShape", length, 32) for length in srcShape]
    grows = src == [1 if index == axis else length for index, length in enumerate(dst)]
    if not len(dst) == len(src) == dim or not (grows or src == dst or prod(src) == 1):
        raise ValueError(
            f"Broadcast cannot take `srcShape` {src} to `dstShape` {dst}: both need {dim} "
            f"lengths, equal except on axis {axis}, where the source's must be 1"
        )
    return dst, prod(src)


def _broadcast(
    dst: Pointer, src: Pointer, shape: list[int], src_size: int, axis: int, scratch: _Scratch
) -> None:
    dst, src = dst.cast(raw_type(dst.dtype)), src.cast(raw_type(src.dtype))
    if src_size == prod(shape):
        begin_count(_CALL, src_size)
        cce.vcopy(dst, src, 1, 1, 1, 8, 8)
        pipe_barrier(PIPE_V)
    elif src_size == 1:
        exchange(HardEvent.V_S)
        bits = internal.known_or_zero(src[0])
        exchange(HardEvent.S_V)
        _fill(dst, bits, prod(shape))
    elif axis == 0:
        _repeat_row(dst, src, shape[0], shape[1], scratch)
    else:
        _spread_column(dst, src, shape[0], shape[1], scratch)


def _through_half(
    dst: Pointer, src: Pointer, shape: list[int], src_size: int, axis: int, scratch: _Scratch
) -> None:
    """No vector instruction moves single bytes, and half holds every 8-bit value."""
    signed = dst.dtype == S8
    src_bytes, dst_bytes = (round_up(2 * size, BLOCK_BYTES) for size in (src_size, prod(shape)))
    start, _ = scratch.claim(src_bytes + dst_bytes)
    wide_src, wide_dst = start.cast(F16), (start + src_bytes).cast(F16)
    begin_count(_CALL, src_size)
    (cce.vconv_s82f16 if signed else cce.vconv_u82f16)(wide_src, src, 1, 1, 1, 8, 4)
    pipe_barrier(PIPE_V)
    rest = scratch._replace(used=src_bytes + dst_bytes)
    _broadcast(wide_dst, wide_src, shape, src_size, axis, rest)
    begin_count(_CALL, prod(shape))
    (cce.vconv_f162s8 if signed else cce.vconv_f162u8)(dst, wide_dst, 1, 1, 1, 4, 8)
    pipe_barrier(PIPE_V)


def _fill(dst: Pointer, bits: int, count: int) -> None:
    begin_count(_CALL, count)
    cce.vector_dup(dst, bits, 1, 1, 0, 8, 0)
    end_count()
    pipe_barrier(PIPE_V)


def _repeat_row(dst: Pointer, src: Pointer, rows: int, columns: int, scratch: _Scratch) -> None:
    """Each row is the source ORed with zero."""
    blocks, rest = divmod(columns * dst.dtype.itemsize, BLOCK_BYTES)
    if rest:
        raise Fault(
            "misaligned",
            f"Broadcast along axis 0 needs rows of whole {BLOCK_BYTES} B blocks, but a row of "
            f"{columns} elements has {columns * dst.dtype.itemsize} bytes",
            f"pad the row to a multiple of {BLOCK_BYTES // dst.dtype.itemsize} elements",
        )
    dst, src, zeros = dst.cast(U16), src.cast(U16), scratch.claim(BLOCK_BYTES)[0].cast(U16)
    per_block = BLOCK_BYTES // U16.itemsize
    row_length = blocks * per_block
    _fill(zeros, 0, per_block)
    if blocks < MAX_REPEATS:
        # A repeat copies one block of the source into up to eight rows.
        for row in range(0, rows, 8):
            if row == 0 or rows - row < 8:
                set_mask(_CALL, U16, per_block * min(rows - row, 8))
            cce.vor(dst + row * row_length, src, zeros, blocks, blocks, 0, 0, 1, 1, 0)
    else:
        begin_count(_CALL, row_length)
        for row in range(rows):
            cce.vor(dst + row * row_length, src, zeros, 1, 1, 1, 0, 8, 8, 0)
    pipe_barrier(PIPE_V)


def _spread_column(dst: Pointer, src: Pointer, rows: int, columns: int, scratch: _Scratch) -> None:
    """Each element becomes a block and each block a row, as many at a time as scratch holds."""
    per_block = BLOCK_BYTES // dst.dtype.itemsize
    row_blocks = ceil_div(columns, per_block)
    padded = columns % per_block != 0
    # Chunks are multiples of `per_block` rows, which keeps both tensors aligned.
    unit_bytes = per_block * BLOCK_BYTES * (1 + row_blocks if padded else 1)
    start, nbytes = scratch.claim(unit_bytes)
    blocks, chunk = start.cast(dst.dtype), nbytes // unit_bytes * per_block
    cce.set_mask_count()
    for row in range(0, rows, chunk):
        count, target = min(chunk, rows - row), dst + row * columns
        _elements_to_blocks(blocks, src + row, count)
        whole_rows = blocks + count * per_block if padded else target
        cce.set_vector_mask(0, row_blocks * per_block)
        for first in range(0, count, MAX_REPEATS):
            at, repeats = first * per_block, min(count - first, MAX_REPEATS)
            cce.vcopy(whole_rows + at * row_blocks, blocks + at, repeats, 1, 0, row_blocks, 1)
        pipe_barrier(PIPE_V)
        if padded:
            cce.set_vector_mask(0, columns)
            cce.vreducev2(target, whole_rows, None, count, 1, 7, row_blocks, 0)
            pipe_barrier(PIPE_V)


def _elements_to_blocks(dst: Pointer, src: Pointer, count: int) -> None:
    per_block = BLOCK_BYTES // dst.dtype.itemsize
    most = 8 * MAX_REPEATS // per_block * per_block
    for first in range(0, count, most):
        repeats = ceil_div(min(count - first, most), 8)
        cce.vbrcb(dst + first * per_block, src + first, 1, 8, repeats)
    pipe_barrier(PIPE_V)
