"""The form of DataCopy that moves a slice of a tensor of several dimensions."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from ascendsim import cce
from ascendsim.ascendc._copies.params import SliceInfo
from ascendsim.ascendc._copies.paths import PADDED_LOADS, PADDED_STORES
from ascendsim.ascendc._tensors.structs import as_struct
from ascendsim.ascendc._tensors.tensors import Tensor
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import Int
from ascendsim.memory.spaces import GM, UB
from ascendsim.memory.units import BLOCK_BYTES

_CALL = "DataCopy"
_MAX_DIMENSIONS = 8
_MAX_ROWS = 1536  # the length of the library's table of offsets


class _Slice(NamedTuple):
    rows: list[int]  # the first element of each
    bursts: int  # in a row
    blocks: int  # in a burst
    gap: int  # bytes between bursts


def copy_slice(dst: Tensor, src: Tensor, dst_info: Any, src_info: Any, dimValue: Int) -> None:
    """One copy for each row of the slice; a padded one if the gap in GM is not whole blocks."""
    target, source = dst.GetPhyAddr(), src.GetPhyAddr()
    if {target.space, source.space} != {GM, UB}:
        spaces = f"{source.space.name} to {target.space.name}"
        raise _illegal(f"a slice goes between GM and UB, not from {spaces}")
    dimensions = internal.integer(_CALL, "dimValue", dimValue)
    if not 1 <= dimensions <= _MAX_DIMENSIONS:
        raise _illegal(f"`dimValue` is {dimensions}, but must be from 1 to {_MAX_DIMENSIONS}")
    to = _slice_of("dstSliceInfo", dst, dst_info, dimensions)
    of = _slice_of("srcSliceInfo", src, src_info, dimensions)
    if len(to.rows) != len(of.rows):
        raise _illegal(f"the slice has {len(of.rows)} rows in `src`, but {len(to.rows)} in `dst`")

    loads, size = source.space is GM, source.dtype.itemsize
    gm_gap, ub_gap = (of.gap, to.gap) if loads else (to.gap, of.gap)
    if ub_gap % BLOCK_BYTES and of.bursts > 1:
        message = f"the bursts of a slice are {ub_gap} bytes apart in UB, not a multiple of 32"
        raise Fault("misaligned", message, "make `stride` whole blocks on the side of UB")
    copy: Any
    if gm_gap % BLOCK_BYTES:
        copy = (PADDED_LOADS if loads else PADDED_STORES)[size]
        length: tuple[int, ...] = (of.blocks * BLOCK_BYTES, 0, 0)
    else:
        copy = cce.copy_gm_to_ubuf if loads else cce.copy_ubuf_to_gm
        length, gm_gap = (of.blocks,), gm_gap // BLOCK_BYTES
    gaps = (gm_gap, ub_gap // BLOCK_BYTES) if loads else (ub_gap // BLOCK_BYTES, gm_gap)
    for dst_row, src_row in zip(to.rows, of.rows, strict=True):
        copy(target + dst_row, source + src_row, 0, of.bursts, *length, *gaps)


def _slice_of(name: str, tensor: Tensor, given: Sequence[Any], dimensions: int) -> _Slice:
    if len(given) < dimensions:
        raise ValueError(f"`{name}` of {_CALL} must hold {dimensions} SliceInfo, got {len(given)}")
    inner, *outer = axes = [as_struct(SliceInfo, each, _CALL) for each in given[:dimensions]]
    shape = [axis.shapeValue for axis in axes] if inner.shapeValue else tensor.GetShapeInfo().shape
    if len(shape) < len(outer):
        raise _illegal(f"`{name}` has no shape", "set each `shapeValue`, or call SetShapeInfo")

    pitch, rows, offsets = 1, 1, []
    for axis, extent in zip(outer, shape, strict=False):
        pitch *= extent
        indices = range(axis.startIndex, axis.endIndex + 1, axis.stride + 1)
        rows *= len(indices)
        if rows > _MAX_ROWS:
            raise _illegal(f"`{name}` has more than {_MAX_ROWS} rows", "split the copy")
        offsets.append([index * pitch for index in indices])
    size = tensor.dtype.itemsize
    period = inner.burstLen * BLOCK_BYTES // size + inner.stride
    bursts = (inner.endIndex - inner.startIndex + 1 + inner.stride) // period if period else 0
    starts = [inner.startIndex + sum(each) for each in product(*reversed(offsets))]
    return _Slice(starts, bursts, inner.burstLen, inner.stride * size)


def _illegal(reason: str, help: str = "") -> Fault:
    return Fault("illegal-instruction", f"{_CALL}: {reason}", help)
