"""`LoadData` and `LoadDataWithTranspose`: matrices into L0A and L0B."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from attrs import Factory, define, frozen
from numpy.typing import DTypeLike

from ascendsim import cce
from ascendsim.ascendc._tensors.structs import as_struct
from ascendsim.ascendc._tensors.tensors import GlobalTensor, LocalTensor, pointer_of
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import S4, DType, Int, Scalar, bit_width, element_type, to_bits
from ascendsim.memory.spaces import GM, L0A, L0B, L1
from ascendsim.prototypes import c, cpp, cpp_enum, cpp_struct

__all__ = [
    "IS_RESER_LOAD3D_DEFAULT_CONFIG",
    "FmatrixMode",
    "IsResetLoad3dConfig",
    "LoadData",
    "LoadData2DParams",
    "LoadData2dParams",
    "LoadData2dTransposeParams",
    "LoadData3DParamsV2",
    "LoadData3DParamsV2Pro",
    "LoadDataRepeatParam",
    "LoadDataWithSparse",
    "LoadDataWithTranspose",
    "SetFmatrix",
    "SetLoadDataBoundary",
    "SetLoadDataPaddingValue",
    "SetLoadDataRepeat",
]

Braced = tuple[Any, ...] | list[Any]


@cpp_enum(base="uint8_t")
class FmatrixMode(IntEnum):
    FMATRIX_LEFT = 0
    FMATRIX_RIGHT = 1


@cpp_struct(partial=False)
@define
class LoadData2DParams:
    """In 512 B fractals: number `startIndex + i*srcStride` goes to `i*(dstGap + 1)`."""

    startIndex: c.uint16 = 0
    repeatTimes: c.uint8 = 0
    srcStride: c.uint16 = 0
    sid: c.uint8 = 0
    dstGap: c.uint16 = 0
    ifTranspose: bool = False
    addrMode: c.uint8 = 0


LoadData2dParams = LoadData2DParams


@cpp_struct(constructors=["startIndex, repeatTimes, srcStride, dstGap, dstFracGap"])
@define
class LoadData2dTransposeParams:
    """`startIndex` and `srcStride` count squares; the two gaps count fractals."""

    startIndex: c.uint16 = 0
    repeatTimes: c.uint8 = 0
    srcStride: c.uint16 = 0
    dstGap: c.uint16 = 0
    dstFracGap: c.uint16 = 0
    addrMode: c.uint8 = 0


@cpp_struct(
    partial=False,
    template="<T>",
    constructors=[
        "padList, l1H, l1W, channelSize, kExtension, mExtension, kStartPt, mStartPt, strideW,"
        " strideH, filterW, filterH, dilationFilterW, dilationFilterH, enTranspose, enSmallK,"
        " padValue"
    ],
)
@define
class LoadData3DParamsV2:
    """An image, a filter and an im2col window. `padList` is left, right, top, bottom."""

    padList: Annotated[Sequence[int], "uint8_t[4]"] = Factory(lambda: [0, 0, 0, 0])
    l1H: c.uint16 = 0
    l1W: c.uint16 = 0
    channelSize: c.uint16 = 0
    kExtension: c.uint16 = 0
    mExtension: c.uint16 = 0
    kStartPt: c.uint16 = 0
    mStartPt: c.uint16 = 0
    strideW: c.uint8 = 1
    strideH: c.uint8 = 1
    filterW: c.uint8 = 1
    filterH: c.uint8 = 1
    dilationFilterW: c.uint8 = 1
    dilationFilterH: c.uint8 = 1
    enTranspose: bool = False
    enSmallK: bool = False
    padValue: Annotated[Scalar, "T"] = 0
    filterSizeW: bool = False
    filterSizeH: bool = False
    fMatrixCtrl: bool = False


@cpp_struct(partial=False)
@define
class LoadData3DParamsV2Pro:
    """A 3-D load that sets no register.

    `extConfig` is `kExtension | mExtension<<16 | kStartPt<<32 | mStartPt<<48`. `filterConfig` has
    a byte each for strideW, strideH, filterW, filterH, dilationW and dilationH, from the lowest.
    """

    channelSize: c.uint16 = 0
    enTranspose: bool = False
    enSmallK: bool = False
    filterSizeW: bool = False
    filterSizeH: bool = False
    fMatrixCtrl: bool = False
    extConfig: c.uint64 = 0
    filterConfig: c.uint64 = 0x0101_0101_0101


@cpp_struct()
@define
class LoadDataRepeatParam:
    repeatStride: c.uint16 = 0
    repeatTime: c.uint8 = 1
    repeatMode: c.uint8 = 0


@cpp_struct()
@frozen
class IsResetLoad3dConfig:
    """Which registers a `LoadData` with `LoadData3DParamsV2` writes first."""

    isSetFMatrix: bool = True
    isSetPadding: bool = True


@define
class _UntypedPadding:
    """A Python number has no C type, so it becomes bits when a load shows which type is meant."""

    value: Scalar | None = None


IS_RESER_LOAD3D_DEFAULT_CONFIG = IsResetLoad3dConfig()


def _no_path(call: str, dst: Pointer, src: Pointer, paths: str) -> Fault:
    message = f"{call} cannot go from {src.space.name} to {dst.space.name}"
    return Fault("illegal-instruction", message, f"it goes {paths}")


@cpp(
    "<T>(LocalTensor<T> dst, LocalTensor<T> src, LoadData2DParams loadDataParams)",
    "<T>(LocalTensor<T> dst, GlobalTensor<T> src, LoadData2DParams loadDataParams)",
    "<T, const IsResetLoad3dConfig& defaultConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG,"
    " U = PrimT<T>>(LocalTensor<T> dst, LocalTensor<T> src, LoadData3DParamsV2<U> loadDataParams)",
    "<T>(LocalTensor<T> dst, LocalTensor<T> src, LoadData3DParamsV2Pro loadDataParams)",
)
@internal.api("aic")
def LoadData(
    dst: LocalTensor,
    src: LocalTensor | GlobalTensor,
    loadDataParams: LoadData2DParams | LoadData3DParamsV2 | LoadData3DParamsV2Pro | Braced,
    *,
    defaultConfig: IsResetLoad3dConfig | Braced = IS_RESER_LOAD3D_DEFAULT_CONFIG,
) -> None:
    """Load fractals (2-D parameters), or a window of an image's im2col matrix (3-D parameters).

    Both go from L1 to L0A or L0B; a 2-D load also goes from GM to any of the three. A 3-D load of
    a 1 x 1 filter over one row of pixels cuts a block out of a zN matrix; it can transpose float32.

    Pipe: MTE1; MTE2 from GM. Types: any of up to 4 bytes.
    """
    to, source = pointer_of("LoadData", "dst", dst), pointer_of("LoadData", "src", src)
    params: Any = loadDataParams
    if isinstance(params, tuple | list):
        if params and hasattr(params[0], "__len__"):
            params = LoadData3DParamsV2(*params)
        elif len(params) == 8:
            params = LoadData3DParamsV2Pro(*params)
    if isinstance(params, LoadData3DParamsV2):
        _load_3d(to, source, params, as_struct(IsResetLoad3dConfig, defaultConfig, "LoadData"))
    elif isinstance(params, LoadData3DParamsV2Pro):
        extents = internal.field("LoadData", "extConfig", params.extConfig, 64)
        filters = internal.field("LoadData", "filterConfig", params.filterConfig, 64)
        _img2col(to, source, params, *_unpacked(extents, filters))
    else:
        _load_2d(to, source, as_struct(LoadData2DParams, params, "LoadData"))


@lru_cache(maxsize=256)
def _unpacked(extents: int, filters: int) -> tuple[int, ...]:
    window = (extents >> at & 0xFFFF for at in range(0, 64, 16))
    return (*window, *filters.to_bytes(8, "little")[:6])


def _load_2d(dst: Pointer, src: Pointer, p: LoadData2DParams) -> None:
    fields = (dst, src, p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, p.sid)
    int4 = dst.dtype == src.dtype == S4
    if src.space is L1 and dst.space is L0A:
        (cce.load_cbuf_to_ca_s4 if int4 else cce.load_cbuf_to_ca)(*fields, p.ifTranspose, cce.inc)
    elif src.space is L1 and dst.space is L0B:
        (cce.load_cbuf_to_cb_s4 if int4 else cce.load_cbuf_to_cb)(*fields, p.ifTranspose, cce.inc)
    elif src.space is not GM or dst.space not in (L1, L0A, L0B):
        raise _no_path("LoadData", dst, src, "from L1 to L0A or L0B, or from GM to any of them")
    elif p.ifTranspose:
        message = "LoadData cannot transpose what it reads from GM"
        raise Fault("illegal-instruction", message, "load it into L1 first")
    elif dst.space is L1:
        cce.load_gm_to_cbuf(*fields, p.addrMode)
    else:
        (cce.load_gm_to_ca if dst.space is L0A else cce.load_gm_to_cb)(*fields, cce.inc)


def _load_3d(dst: Pointer, src: Pointer, p: LoadData3DParamsV2, sets: IsResetLoad3dConfig) -> None:
    if sets.isSetFMatrix:
        cce.set_fmatrix(_fmatrix("LoadData", p.l1H, p.l1W, p.padList))
    if sets.isSetPadding:
        _set_padding(p.padValue, src.dtype)
    window = (p.kExtension, p.mExtension, p.kStartPt, p.mStartPt)
    taps = (p.strideW, p.strideH, p.filterW, p.filterH, p.dilationFilterW, p.dilationFilterH)
    _img2col(dst, src, p, *window, *taps)


def _img2col(
    dst: Pointer, src: Pointer, p: LoadData3DParamsV2 | LoadData3DParamsV2Pro, *geometry: Int
) -> None:
    if src.space is not L1 or dst.space not in (L0A, L0B):
        raise _no_path("a 3-D LoadData", dst, src, "from L1 to L0A or L0B")
    if (padding := internal.core_state(_UntypedPadding).value) is not None:
        _set_padding(padding, src.dtype)
    load: Any = cce.img2colv2_cbuf_to_ca if dst.space is L0A else cce.img2colv2_cbuf_to_cb
    load(
        dst,
        src,
        *geometry,
        p.filterSizeW,
        p.filterSizeH,
        p.enTranspose,
        p.fMatrixCtrl,
        p.channelSize,
    )


def _fmatrix(call: str, height: Int, width: Int, pads: Sequence[int]) -> int:
    if len(pads) != 4:
        raise ValueError(f"`padList` of {call} needs left, right, top and bottom; got {pads!r}")
    bits = internal.field(call, "l1W", width, 16) | internal.field(call, "l1H", height, 16) << 16
    for side, pad in enumerate(pads):
        bits |= internal.field(call, "padList", pad, 8) << (32 + 8 * side)
    return bits


def _set_padding(value: Scalar, dtype: DType) -> None:
    internal.core_state(_UntypedPadding).value = None
    bits = 0 if type(value) is int and not value else to_bits(value, dtype)
    # A narrow value is repeated to fill two bytes.
    cce.set_padding(bits * {4: 0x1111, 8: 0x0101}.get(bit_width(dtype), 1))


@cpp("<T>(LocalTensor<T> dst, LocalTensor<T> src, LoadData2dTransposeParams loadDataParams)")
@internal.api("aic")
def LoadDataWithTranspose(
    dst: LocalTensor, src: LocalTensor, loadDataParams: LoadData2dTransposeParams | Braced
) -> None:
    """Transpose squares from L1 into L0A or L0B: 16 x 16, or 32 x 32 of int8, or 64 x 64 of int4.

    A square lies in consecutive fractals. Fractal j of repeat i goes to fractal
    `i*(dstGap + 1) + j*(dstFracGap + 1)`. `addrMode` has no effect on A2.

    Pipe: MTE1. Types: any of up to 4 bytes; int4b_t only into L0B.
    """
    call = "LoadDataWithTranspose"
    to, source = pointer_of(call, "dst", dst), pointer_of(call, "src", src)
    p = as_struct(LoadData2dTransposeParams, loadDataParams, call)
    if source.space is not L1 or to.space not in (L0A, L0B):
        raise _no_path(call, to, source, "from L1 to L0A or L0B")
    load = cce.load_cbuf_to_ca_transpose
    if to.space is L0B:
        int4 = to.dtype == source.dtype == S4
        load = cce.load_cbuf_to_cb_transpose_s4 if int4 else cce.load_cbuf_to_cb_transpose
    load(to, source, p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, cce.inc, p.dstFracGap)


@cpp(
    "<T = int8_t, U = uint8_t>(LocalTensor<T> dst, LocalTensor<T> src, LocalTensor<U> idx,"
    " LoadData2DParams loadDataParam)"
)
@internal.api("aic")
def LoadDataWithSparse(
    dst: LocalTensor, src: LocalTensor, idx: LocalTensor, loadDataParam: LoadData2DParams | Braced
) -> None:
    """Load consecutive fractals from L1 into L0B, each with 128 B of 2-bit indices from `idx`.

    Only `startIndex` and `repeatTimes` count.

    Pipe: MTE1. Types: int8_t.
    """
    call = "LoadDataWithSparse"
    to, source = pointer_of(call, "dst", dst), pointer_of(call, "src", src)
    p = as_struct(LoadData2DParams, loadDataParam, call)
    cce.load_cbuf_to_cb_sp(to, source, p.startIndex, p.repeatTimes, pointer_of(call, "idx", idx))


@cpp("(uint16_t l1H, uint16_t l1W, uint8_t padList[4], FmatrixMode fmatrixMode)")
@internal.api("aic")
def SetFmatrix(l1H: int, l1W: int, padList: Sequence[int], fmatrixMode: FmatrixMode | int) -> None:
    """Describe the image of later 3-D loads; `FMATRIX_RIGHT` is for those with `fMatrixCtrl`.

    Pipe: S. Types: none.
    """
    right = FmatrixMode(fmatrixMode) is FmatrixMode.FMATRIX_RIGHT
    (cce.set_fmatrix_b if right else cce.set_fmatrix)(_fmatrix("SetFmatrix", l1H, l1W, padList))


@cpp("<T>(T padValue)")
@internal.api("aic")
def SetLoadDataPaddingValue(padValue: Scalar, *, T: DTypeLike | None = None) -> None:
    """Set what 3-D loads read outside the image.

    Without `T`, a Python number takes the type of the next load.

    Pipe: S. Types: any of up to 4 bytes.
    """
    if T is not None:
        _set_padding(padValue, element_type(T))
    elif isinstance(padValue, np.generic) and padValue.itemsize <= 4:
        _set_padding(padValue, element_type(padValue.dtype))
    elif hasattr(padValue, "__float__"):
        internal.core_state(_UntypedPadding).value = padValue
    else:
        raise TypeError(f"`padValue` of SetLoadDataPaddingValue must be a number, got {padValue!r}")


@cpp("(LoadDataRepeatParam repeatParams)")
@internal.api("aic")
def SetLoadDataRepeat(repeatParams: LoadDataRepeatParam | Braced) -> None:
    """Make each 3-D load take `repeatTime` windows, and write them as one matrix.

    With `repeatMode` 0 they are `repeatStride` times 16 rows apart, and with 1 as many 32 B lines.

    Pipe: S. Types: none.
    """
    call = "SetLoadDataRepeat"
    p = as_struct(LoadDataRepeatParam, repeatParams, call)
    cce.set_l3d_rpt(
        internal.field(call, "repeatStride", p.repeatStride, 16)
        | internal.field(call, "repeatTime", p.repeatTime, 8) << 16
        | internal.field(call, "repeatMode", p.repeatMode, 1) << 24
    )


@cpp("(uint32_t boundaryValue)")
@internal.api("aic")
def SetLoadDataBoundary(boundaryValue: int) -> None:
    """Make the source of 3-D loads wrap to the start of L1 at this many bytes; 0 turns that off.

    Pipe: S. Types: none.
    """
    cce.set_l1_3d_size(internal.field("SetLoadDataBoundary", "boundaryValue", boundaryValue, 32))
