"""ND to NZ: rows of GM matrices, cut into 32 B pieces and laid out in L1."""

from typing import Any

import numpy as np

from ascendsim.diagnostics import Fault
from ascendsim.isa.decoder import Decoder
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.pipe import MTE2
from ascendsim.isa.steps import move
from ascendsim.isa.work import TransferWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import U8, Array
from ascendsim.memory.regions import Strided
from ascendsim.memory.spaces import GM, L1
from ascendsim.memory.units import BLOCK_BYTES, ceil_div

_ELEMENT_BYTES = {"b8": 1, "b16": 2, "b32s": 4}
_PIECE = np.dtype((np.void, BLOCK_BYTES))
_MAX_COUNT = 16384
# Several times L1. Only pieces that overwrite each other again and again could add up to it.
_ABSURD_BYTES = 1 << 22


def nd_to_nz(
    suffix: str,
    dst: Address,
    src: Address,
    sid: Any,
    matrices: Any,
    rows: Any,
    columns: Any,
    src_matrix_stride: Any,
    src_row_stride: Any,
    dst_piece_stride: Any,
    dst_row_stride: Any,
    dst_matrix_stride: Any,
) -> Instruction:
    decoder, size = Decoder(f"copy_gm_to_cbuf_multi_nd2nz_{suffix}"), _ELEMENT_BYTES[suffix]
    dst, src = decoder.pointer("dst", dst, L1), decoder.pointer("src", src, GM)
    decoder.field("sid", sid, 4)
    matrices = decoder.field("ndNum", matrices, 12)
    rows = decoder.field("nValue", rows, 16, _MAX_COUNT)
    row_bytes = size * decoder.field("dValue", columns, 16)
    src_matrix = size * decoder.field("srcNdMatrixStride", src_matrix_stride, 16)
    src_row = size * decoder.field("srcDValue", src_row_stride, 16)
    dst_piece = BLOCK_BYTES * decoder.field("dstNzC0Stride", dst_piece_stride, 16, _MAX_COUNT)
    dst_row = BLOCK_BYTES * decoder.field("dstNzNStride", dst_row_stride, 16, _MAX_COUNT)
    dst_matrix = size * decoder.field("dstNzMatrixStride", dst_matrix_stride, 16)

    work = TransferWork("nd2nz", GM, L1, matrices * rows * row_bytes, matrices * rows)
    if not work.nbytes:
        return decoder.finish(MTE2, [], work)
    if matrices > 1 and dst_matrix % BLOCK_BYTES:
        raise Fault(
            "misaligned",
            f"`dstNzMatrixStride` of {decoder.name} puts matrices {dst_matrix} bytes apart, "
            f"which is not a multiple of {BLOCK_BYTES}",
            "this stride is in elements, unlike the other two on the L1 side",
        )

    pieces = ceil_div(row_bytes, BLOCK_BYTES)
    shape = (matrices, rows, pieces)
    target = Strided(dst, shape, (dst_matrix, dst_row, dst_piece), _PIECE)
    _check_overlap(decoder, target)

    def zero_filled(values: Array) -> Array:
        whole = np.zeros((matrices, rows, pieces * BLOCK_BYTES), U8)
        whole[..., :row_bytes] = values
        return whole.view(_PIECE)

    if row_bytes % BLOCK_BYTES:
        source = Strided(src, (matrices, rows, row_bytes), (src_matrix, src_row, 1), U8)
        step = move(target, source, zero_filled)
    else:
        step = move(target, Strided(src, shape, (src_matrix, src_row, BLOCK_BYTES), _PIECE))
    return decoder.finish(MTE2, [step], work)


def _check_overlap(decoder: Decoder, target: Strided) -> None:
    help = "`dstNzC0Stride` is usually the number of rows rounded up to 16, and `dstNzNStride` 1"
    span = target.stop - target.start
    if target.nbytes > _ABSURD_BYTES:
        if target.nbytes > span:
            raise decoder.illegal(f"{target.nbytes} bytes would land on {span} bytes of L1", help)
        return  # out of bounds
    if target.overlaps_itself():
        message = f"{decoder.name} writes several pieces to the same bytes of L1"
        decoder.warn("illegal-overlap", message, help)
