"""Loads of fractals into L1, L0A and L0B, as they are or transposed."""

from ascendsim.cce._pointer import Pointer, origin
from ascendsim.isa.fractal_loads import load_2d, load_transposed
from ascendsim.memory.dtypes import Int
from ascendsim.pipes.scalar import running_core

__all__ = [
    "dec",
    "inc",
    "load_cbuf_to_ca",
    "load_cbuf_to_ca_s4",
    "load_cbuf_to_ca_transpose",
    "load_cbuf_to_cb",
    "load_cbuf_to_cb_s4",
    "load_cbuf_to_cb_transpose",
    "load_cbuf_to_cb_transpose_s4",
    "load_gm_to_ca",
    "load_gm_to_cb",
    "load_gm_to_cbuf",
]


# `addrMode`: whether the source index rises or falls from one repeat to the next.
inc, dec = 0, 1


def _tail(dstGap: Int, sid: Int, transpose: Int | None, addrMode: Int) -> tuple[Int, ...]:
    """The last operands of a load from L1, whose older form ends in `sid, transpose`."""
    return (0, dstGap, sid, inc) if transpose is None else (dstGap, sid, transpose, addrMode)


def load_cbuf_to_ca(
    dst: Pointer,
    src: Pointer,
    baseIdx: Int,
    repeat: Int,
    srcStride: Int,
    dstGap: Int,
    sid: Int,
    transpose: Int | None = None,
    addrMode: Int = inc,
) -> None:
    """Copy `repeat` 512 B fractals from L1 to L0A, each transposed if `transpose` (2-byte types).

    Fractal `baseIdx + i*srcStride` goes to fractal `i*(dstGap + 1)`. With seven arguments this is
    the older form, which ends in `srcStride, sid, transpose`.

    Pipe: MTE1. Types: any of up to 4 bytes.
    """
    fields = (baseIdx, repeat, srcStride, *_tail(dstGap, sid, transpose, addrMode))
    running_core().issue((load_2d, "load_cbuf_to_ca", dst, src, *fields))


def load_cbuf_to_cb(
    dst: Pointer,
    src: Pointer,
    baseIdx: Int,
    repeat: Int,
    srcStride: Int,
    dstGap: Int,
    sid: Int,
    transpose: Int | None = None,
    addrMode: Int = inc,
) -> None:
    """`load_cbuf_to_ca`, into L0B.

    Pipe: MTE1. Types: any of up to 4 bytes.
    """
    fields = (baseIdx, repeat, srcStride, *_tail(dstGap, sid, transpose, addrMode))
    running_core().issue((load_2d, "load_cbuf_to_cb", dst, src, *fields))


def load_cbuf_to_ca_s4(
    dst: Pointer,
    src: Pointer,
    baseIdx: Int,
    repeat: Int,
    srcStride: Int,
    dstGap: Int,
    sid: Int,
    transpose: Int | None = None,
    addrMode: Int = inc,
) -> None:
    """`load_cbuf_to_ca` for int4, which it cannot transpose.

    Pipe: MTE1. Types: int4b_t.
    """
    fields = (baseIdx, repeat, srcStride, *_tail(dstGap, sid, transpose, addrMode))
    running_core().issue((load_2d, "load_cbuf_to_ca_s4", dst, src, *fields))


def load_cbuf_to_cb_s4(
    dst: Pointer,
    src: Pointer,
    baseIdx: Int,
    repeat: Int,
    srcStride: Int,
    dstGap: Int,
    sid: Int,
    transpose: Int | None = None,
    addrMode: Int = inc,
) -> None:
    """`load_cbuf_to_cb` for int4, which it cannot transpose.

    Pipe: MTE1. Types: int4b_t.
    """
    fields = (baseIdx, repeat, srcStride, *_tail(dstGap, sid, transpose, addrMode))
    running_core().issue((load_2d, "load_cbuf_to_cb_s4", dst, src, *fields))


def load_gm_to_ca(
    dst: Pointer,
    src: Pointer,
    baseIdx: Int,
    repeat: Int,
    srcStride: Int,
    dstGap: Int,
    sid: Int,
    addrMode: Int = inc,
) -> None:
    """Copy 512 B fractals from GM to L0A: number `baseIdx + i*srcStride` to `i*(dstGap + 1)`.

    Pipe: MTE2. Types: any of up to 4 bytes.
    """
    fields = (baseIdx, repeat, srcStride, dstGap, sid, False, addrMode)
    running_core().issue((load_2d, "load_gm_to_ca", dst, origin(src), *fields), src)


def load_gm_to_cb(
    dst: Pointer,
    src: Pointer,
    baseIdx: Int,
    repeat: Int,
    srcStride: Int,
    dstGap: Int,
    sid: Int,
    addrMode: Int = inc,
) -> None:
    """Copy 512 B fractals from GM to L0B: number `baseIdx + i*srcStride` to `i*(dstGap + 1)`.

    Pipe: MTE2. Types: any of up to 4 bytes.
    """
    fields = (baseIdx, repeat, srcStride, dstGap, sid, False, addrMode)
    running_core().issue((load_2d, "load_gm_to_cb", dst, origin(src), *fields), src)


def load_gm_to_cbuf(
    dst: Pointer,
    src: Pointer,
    baseIdx: Int,
    repeat: Int,
    srcStride: Int,
    dstGap: Int,
    sid: Int,
    addrMode: Int = inc,
) -> None:
    """Copy 512 B fractals from GM to L1: number `baseIdx + i*srcStride` to `i*(dstGap + 1)`.

    Pipe: MTE2. Types: any of up to 4 bytes.
    """
    fields = (baseIdx, repeat, srcStride, dstGap, sid, False, addrMode)
    running_core().issue((load_2d, "load_gm_to_cbuf", dst, origin(src), *fields), src)


def load_cbuf_to_ca_transpose(
    dst: Pointer,
    src: Pointer,
    baseIdx: Int,
    repeat: Int,
    srcStride: Int,
    dstGap: Int,
    addrMode: Int,
    dstFracGap: Int,
) -> None:
    """Transpose `repeat` squares from L1 into L0A: 16 x 16 elements, or 32 x 32 of 8 bits.

    Repeat i reads square `baseIdx + i*srcStride`, and writes its fractal j to fractal
    `i*(dstGap + 1) + j*(dstFracGap + 1)`. A square of 8 or 32 bits is two consecutive fractals.

    Pipe: MTE1. Types: any of 1, 2 or 4 bytes.
    """
    fields = (baseIdx, repeat, srcStride, dstGap, addrMode, dstFracGap)
    running_core().issue((load_transposed, "load_cbuf_to_ca_transpose", dst, src, *fields))


def load_cbuf_to_cb_transpose(
    dst: Pointer,
    src: Pointer,
    baseIdx: Int,
    repeat: Int,
    srcStride: Int,
    dstGap: Int,
    addrMode: Int,
    dstFracGap: Int,
) -> None:
    """`load_cbuf_to_ca_transpose`, into L0B.

    Pipe: MTE1. Types: any of 1, 2 or 4 bytes.
    """
    fields = (baseIdx, repeat, srcStride, dstGap, addrMode, dstFracGap)
    running_core().issue((load_transposed, "load_cbuf_to_cb_transpose", dst, src, *fields))


def load_cbuf_to_cb_transpose_s4(
    dst: Pointer,
    src: Pointer,
    baseIdx: Int,
    repeat: Int,
    srcStride: Int,
    dstGap: Int,
    addrMode: Int,
    dstFracGap: Int,
) -> None:
    """`load_cbuf_to_cb_transpose` for int4: a square is 64 x 64, in four fractals.

    Pipe: MTE1. Types: int4b_t.
    """
    fields = (baseIdx, repeat, srcStride, dstGap, addrMode, dstFracGap)
    running_core().issue((load_transposed, "load_cbuf_to_cb_transpose_s4", dst, src, *fields))
