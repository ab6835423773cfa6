"""`BilinearInterpolation`: gather, weigh and add."""

from ascendsim import cce
from ascendsim.ascendc._tensors.tensors import LocalTensor, pointer_of
from ascendsim.ascendc._tensors.typed import typed_pointer
from ascendsim.ascendc._vector.forms import Mask, set_mask
from ascendsim.cce import PIPE_V
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import begin_count, end_count
from ascendsim.memory.dtypes import F16, U32, Int
from ascendsim.memory.units import block_elements, repeat_elements
from ascendsim.prototypes import cpp

__all__ = ["BilinearInterpolation"]

_CALL = "BilinearInterpolation"
_LANES = repeat_elements(F16)


@cpp(
    "<T>(LocalTensor<T> dst, LocalTensor<T> src0, LocalTensor<uint32_t> src0Offset,"
    " LocalTensor<T> src1, Mask mask, uint8_t hRepeat, bool repeatMode, uint16_t dstBlkStride,"
    " uint16_t vROffset, uint8_t vRepeat, LocalTensor<uint8_t> sharedTmpBuffer)"
)
@internal.api("aiv")
def BilinearInterpolation(
    dst: LocalTensor,
    src0: LocalTensor,
    src0Offset: LocalTensor,
    src1: LocalTensor,
    mask: Mask,
    hRepeat: Int,
    repeatMode: bool,
    dstBlkStride: Int,
    vROffset: Int,
    vRepeat: Int,
    sharedTmpBuffer: LocalTensor,
) -> None:
    """Write `vRepeat` rows, `vROffset` elements apart, each the sum of `hRepeat` weighted terms.

    A term is the blocks of `src0` at the next eight byte offsets, times the next weight of `src1`;
    with `repeatMode`, each block has a weight of its own. Scratch takes 256 B a term, and 32 B for
    each element of `src1`.

    Pipe: V. Types: half.
    """
    target, source, weights = (
        typed_pointer(_CALL, name, tensor, (F16,))
        for name, tensor in (("dst", dst), ("src0", src0), ("src1", src1))
    )
    offsets = typed_pointer(_CALL, "src0Offset", src0Offset, (U32,))
    in_row, rows = (
        internal.field(_CALL, "hRepeat", hRepeat, 8),
        internal.field(_CALL, "vRepeat", vRepeat, 8),
    )
    count = internal.field(_CALL, "hRepeat * vRepeat", in_row * rows, 8)
    terms = pointer_of(_CALL, "sharedTmpBuffer", sharedTmpBuffer).cast(F16)
    spread = terms + count * _LANES

    cce.set_vector_mask(-1, -1)
    cce.vgatherb(terms, offsets, source, 8, 1, count)
    cce.vbrcb(spread, weights, 1, 8, src1.GetSize() // 8)
    cce.pipe_barrier(PIPE_V)
    weight_block, weight_repeat = (1, 8) if repeatMode else (0, 1)
    begin_count(_CALL, count * _LANES)
    cce.vmul(terms, terms, spread, 1, 1, 1, weight_block, 8, 8, weight_repeat)
    end_count()
    cce.pipe_barrier(PIPE_V)

    set_mask(_CALL, F16, mask)
    for row in range(rows if in_row > 1 else 0):
        total = terms + row * in_row * _LANES
        cce.vadd(total, total + _LANES, total, in_row - 1, 1, 1, 1, 0, 8, 0)
    cce.pipe_barrier(PIPE_V)
    row_blocks = internal.field(_CALL, "vROffset", vROffset, 16) // block_elements(F16)
    cce.vadds(target, terms, 0, rows, dstBlkStride, 1, row_blocks, 8 * in_row)
