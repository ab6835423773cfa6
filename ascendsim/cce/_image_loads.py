"""The 3-D loads, and the registers that describe their image."""

from typing import Any

from ascendsim.cce._pointer import Pointer
from ascendsim.cce._special_registers import write_cube_register
from ascendsim.isa.img2col import ONE_REPEAT, img2col
from ascendsim.memory.dtypes import S4, Int
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = [
    "img2colv2_cbuf_to_ca",
    "img2colv2_cbuf_to_ca_s4",
    "img2colv2_cbuf_to_cb",
    "set_fmatrix",
    "set_fmatrix_b",
    "set_l1_3d_size",
    "set_l3d_rpt",
    "set_padding",
]

_WINDOW = (
    "__cbuf__ auto* src, uint16_t kExtension, uint16_t mExtension, uint16_t kStartPt, uint16_t "
    "mStartPt, uint8_t strideW, uint8_t strideH, uint8_t filterW, uint8_t filterH, uint8_t "
    "dilationW, uint8_t dilationH, bool filterSizeW, bool filterSizeH, bool transpose, bool "
    "fMatrixCtrl, uint16_t channelSize"
)

_WINDOW_NAMES = ", ".join(each.split()[-1] for each in _WINDOW.split(",")[1:])


def _load(name: str, dst: Pointer, src: Pointer, fMatrixCtrl: Int, *fields: Any) -> None:
    core = running_core()
    special = core.registers.special
    registers = (
        special.get("fmatrix_b" if fMatrixCtrl else "fmatrix"),
        special.get("padding"),
        special.get("l3d_rpt", ONE_REPEAT),
        special.get("l1_3d_size", 0),
    )
    core.issue((img2col, name, dst, src, registers, *fields))


@cpp(f"(__ca__ auto* dst, {_WINDOW})")
def img2colv2_cbuf_to_ca(
    dst: Pointer,
    src: Pointer,
    kExtension: Int,
    mExtension: Int,
    kStartPt: Int,
    mStartPt: Int,
    strideW: Int,
    strideH: Int,
    filterW: Int,
    filterH: Int,
    dilationW: Int,
    dilationH: Int,
    filterSizeW: Int,
    filterSizeH: Int,
    transpose: Int,
    fMatrixCtrl: Int,
    channelSize: Int,
) -> None:
    """Load a window of an image's im2col matrix from L1 into L0A, as zZ; transposed if asked.

    The window is `mExtension` output pixels from `mStartPt`, by `kExtension` columns from
    `kStartPt`. The image is `[channelSize/C0][l1H][l1W][C0]`, with the size and padding of
    `set_fmatrix`, or of `set_fmatrix_b` if `fMatrixCtrl`. With a 1 x 1 filter it is a zN matrix.

    Pipe: MTE1. Types: any of up to 4 bytes; of 2 or 4 if transposed.
    """
    window = (kExtension, mExtension, kStartPt, mStartPt, transpose, channelSize)
    taps = (strideW, strideH, filterW, filterH, dilationW, dilationH, filterSizeW, filterSizeH)
    _load("img2colv2_cbuf_to_ca", dst, src, fMatrixCtrl, *window, *taps)


@cpp(f"(__cb__ auto* dst, {_WINDOW})")
def img2colv2_cbuf_to_cb(
    dst: Pointer,
    src: Pointer,
    kExtension: Int,
    mExtension: Int,
    kStartPt: Int,
    mStartPt: Int,
    strideW: Int,
    strideH: Int,
    filterW: Int,
    filterH: Int,
    dilationW: Int,
    dilationH: Int,
    filterSizeW: Int,
    filterSizeH: Int,
    transpose: Int,
    fMatrixCtrl: Int,
    channelSize: Int,
) -> None:
    """`img2colv2_cbuf_to_ca`, into L0B as nZ: K is `mExtension` and N is `kExtension`.

    Pipe: MTE1. Types: any of 2 or 4 bytes.
    """
    window = (kExtension, mExtension, kStartPt, mStartPt, transpose, channelSize)
    taps = (strideW, strideH, filterW, filterH, dilationW, dilationH, filterSizeW, filterSizeH)
    _load("img2colv2_cbuf_to_cb", dst, src, fMatrixCtrl, *window, *taps)


@cpp(f"(__ca__ auto* dst, {_WINDOW}) => (dst, src, {_WINDOW_NAMES})")
def img2colv2_cbuf_to_ca_s4(dst: Pointer, src: Pointer, *fields: Int) -> None:
    """`img2colv2_cbuf_to_ca`, which takes both pointers for int4.

    Pipe: MTE1. Types: int4b_t.
    """
    img2colv2_cbuf_to_ca(dst.cast(S4), src.cast(S4), *fields)


@cpp("(uint64_t config)")
def set_fmatrix(config: Int) -> None:
    """Describe the image: `l1W | l1H<<16`, then a byte each of left, right, top, bottom padding.

    Pipe: S. Types: none.
    """
    write_cube_register("fmatrix", config)


@cpp("(uint64_t config)")
def set_fmatrix_b(config: Int) -> None:
    """`set_fmatrix` for the loads that set `fMatrixCtrl`.

    Pipe: S. Types: none.
    """
    write_cube_register("fmatrix_b", config)


@cpp("(uint64_t config)")
def set_padding(config: Int) -> None:
    """Set the bits of the element that a 3-D load reads outside the image.

    Pipe: S. Types: none.
    """
    write_cube_register("padding", config)


@cpp("(uint64_t config)")
def set_l3d_rpt(config: Int) -> None:
    """Set `repeatStride | repeatTime<<16 | repeatMode<<24`, as `SetLoadDataRepeat` does.

    Pipe: S. Types: none.
    """
    write_cube_register("l3d_rpt", config)


@cpp("(uint64_t config)")
def set_l1_3d_size(config: Int) -> None:
    """Make a 3-D load's source wrap to the start of L1 at this many bytes; 0 turns that off.

    Pipe: S. Types: none.
    """
    if write_cube_register("l1_3d_size", config):
        core = running_core()
        core.registers.set_at["l1_3d_size"] = core.site()
