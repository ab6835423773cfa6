"""The last leg of a result for UB: from GM, where the cube core has left it."""

from ascendsim import cce
from ascendsim.ascendc._copies.padded import DataCopyPad
from ascendsim.ascendc._copies.params import DataCopyExtParams, DataCopyPadExtParams
from ascendsim.ascendc._matmul.types import CubeFormat
from ascendsim.ascendc._tensors.positions import TPosition
from ascendsim.ascendc._tensors.tensors import GlobalTensor, LocalTensor, tensor_over
from ascendsim.cce import Pointer
from ascendsim.memory.units import block_elements, round_up


def in_gm(at: Pointer, size: int = 0) -> GlobalTensor:
    return tensor_over(GlobalTensor, at, size, TPosition.GM)


def fetch(dst: LocalTensor, src: Pointer, size: int, format: CubeFormat, width: int) -> None:
    """Copy at most `size` elements. In ND_ALIGN, rows of `width` are padded with zeros."""
    c0, size = block_elements(dst.dtype), min(size, dst.GetSize())
    if format is CubeFormat.ND_ALIGN and width % c0:
        pitch = round_up(width, c0)
        fetch_rows(dst, src, size // pitch, width, pitch)
    else:
        cce.copy_gm_to_ubuf(dst.GetPhyAddr(), src, 0, 1, size // c0, 0, 0)


def fetch_rows(dst: LocalTensor, src: Pointer, rows: int, width: int, pitch: int) -> None:
    """Rows that are `pitch` elements apart on both sides, each padded with zeros to a block."""
    c0, itemsize = block_elements(dst.dtype), dst.dtype.itemsize
    padded = round_up(width, c0)
    gaps = ((pitch - width) * itemsize, (pitch - padded) // c0)
    bursts = DataCopyExtParams(rows, width * itemsize, *gaps, 0)
    DataCopyPad(dst, in_gm(src), bursts, DataCopyPadExtParams(True, 0, padded - width, 0))
