"""`Fixpipe`: results out of L0C, to GM or L1."""

from enum import IntEnum
from typing import Annotated, Any, TypeAlias, overload

from attrs import define, field, frozen

from ascendsim import cce
from ascendsim.ascendc._cube.fixpipe_bursts import FixpipeParams
from ascendsim.ascendc._tensors.structs import as_struct
from ascendsim.ascendc._tensors.tensors import GlobalTensor, LocalTensor, pointer_of
from ascendsim.cce import (
    DEQF16,
    F322BF16,
    F322F16,
    QF322B8_PRE,
    REQ8,
    VDEQF16,
    VQF322B8_PRE,
    VREQ8,
    NoQuant,
    Pointer,
    QuantMode_t,
)
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import U64
from ascendsim.memory.spaces import FB, GM, L0C
from ascendsim.memory.units import BLOCK_BYTES, FIXPIPE_BUFFER_UNIT_BYTES, FRACTAL_SIDE, ceil_div
from ascendsim.prototypes import c, cpp, cpp_enum, cpp_struct, overloads

__all__ = [
    "CFG_NZ",
    "CFG_ROW_MAJOR",
    "DEQF16",
    "F322BF16",
    "F322F16",
    "QF322B8_PRE",
    "REQ8",
    "VDEQF16",
    "VQF322B8_PRE",
    "VREQ8",
    "CO2Layout",
    "DataCopyCO12DstParams",
    "Fixpipe",
    "FixpipeConfig",
    "FixpipeParamsV220",
    "NoQuant",
    "QuantMode_t",
    "SetFixPipeConfig",
    "SetFixpipeNz2ndFlag",
    "SetFixpipePreQuantFlag",
]

_SCALAR_MODES = frozenset({DEQF16, REQ8, QF322B8_PRE})
_VECTOR_MODES = frozenset({VDEQF16, VREQ8, VQF322B8_PRE})
_WORDS_IN_FB = 256
_WORDS_PER_RUN = 128
_WORDS_PER_BURST_UNIT = 16


@cpp_enum(base="uint8_t")
class CO2Layout(IntEnum):
    NZ = 0
    ROW_MAJOR = 1


@cpp_struct(constructors=["format"])
@frozen
class FixpipeConfig:
    """The layout that `Fixpipe` writes."""

    format: CO2Layout = field(default=CO2Layout.ROW_MAJOR, converter=CO2Layout)
    # For later chips, and without effect on A2.
    isToUB: bool = False
    enableFixVal: bool = False


CFG_NZ, CFG_ROW_MAJOR = map(FixpipeConfig, CO2Layout)
_QuantMode: TypeAlias = Annotated[QuantMode_t | int, "QuantMode_t"]


@cpp_struct(
    constructors=[
        "nSize, mSize, srcStride, dstStride, reluEn",
        "nSize, mSize, srcStride, dstStride, reluEn, quantPre, deqScalar, ndNum, srcNdStride,"
        " dstNdStride, unitFlag",
    ]
)
@define
class FixpipeParamsV220:
    """`srcStride` is in 64 B rows; `dstStride` in elements for row-major output, in 32 B for NZ.

    A batch has `ndNum` matrices, `srcNdStride` KiB apart in L0C and `dstNdStride` elements in GM.
    """

    nSize: Annotated[int, "uint16_t"] = 0
    mSize: Annotated[int, "uint16_t"] = 0
    srcStride: Annotated[int, "uint16_t"] = 0
    dstStride: Annotated[int, "uint32_t"] = 0
    reluEn: bool = False
    quantPre: _QuantMode = NoQuant
    deqScalar: Annotated[int | None, "uint64_t"] = None
    ndNum: Annotated[int, "uint16_t"] = 1
    srcNdStride: Annotated[int, "uint16_t"] = 0
    dstNdStride: Annotated[int, "uint16_t"] = 0
    unitFlag: Annotated[int, "uint8_t"] = 0
    isChannelSplit: bool = False


@cpp_struct(partial=False)
@define
class DataCopyCO12DstParams:
    """The operands of one fixpipe instruction, for a `DataCopy` that sets no register."""

    nSize: c.uint16 = 0
    mSize: c.uint16 = 0
    dstStride: c.uint32 = 0
    srcStride: c.uint16 = 0
    quantPre: _QuantMode = NoQuant
    reluPre: c.uint8 = 0
    channelSplit: bool = False
    nz2ndEn: bool = False
    unitFlag: c.uint8 = field(default=0, kw_only=True)
    sid: c.uint8 = field(default=0, kw_only=True)
    # Declared by the vendor, and without effect on A2.
    clipReluPre: c.uint8 = field(default=0, kw_only=True)
    eltWiseOp: c.uint8 = field(default=0, kw_only=True)


Destination = GlobalTensor | LocalTensor
Params = FixpipeParamsV220 | FixpipeParams | tuple[Any, ...] | list[Any]
_PROTOTYPES = [
    f"<T, U, const FixpipeConfig& config = CFG_ROW_MAJOR>({kind}<T> dst, LocalTensor<U> src,"
    " [LocalTensor<uint64_t> cbufWorkspace], FixpipeParamsV220 intriParams)"
    for kind in ("GlobalTensor", "LocalTensor")
] + [
    f"<T, U, S>({kind}<T> dst, LocalTensor<U> src, [LocalTensor<uint64_t> cbufWorkspace],"
    " FixpipeParams<S> intriParams)"
    for kind in ("GlobalTensor", "LocalTensor")
]


def _from_bursts(old: FixpipeParams, dst: Pointer) -> FixpipeParamsV220:
    rows, nd, quant = old.burstLen // 2, old.nz2ndParams, old.quantParams
    columns, dst_stride = nd.originalNSize, old.dstStride
    if not nd.nz2ndEn:
        columns = FRACTAL_SIDE * old.cburstNum
        dst_stride += old.burstLen * dst.dtype.itemsize // 4
    src_stride = FRACTAL_SIDE * (old.srcStride + ceil_div(rows, FRACTAL_SIDE))
    modes = (old.reluEn, quant.quantPre, quant.deqScalar)
    batch = (nd.ndNum, nd.srcNdStride, nd.dstNdStride)
    return FixpipeParamsV220(columns, rows, src_stride, dst_stride, *modes, *batch, old.unitFlag)


def copy_from_l0c(dst: Pointer, src: Pointer, params: Any) -> None:
    """`DataCopy` from CO1."""
    p = as_struct(DataCopyCO12DstParams, params, "DataCopy")
    shape = (p.nSize, p.mSize, p.dstStride, p.srcStride)
    modes = (p.unitFlag, p.quantPre, p.reluPre, p.channelSplit, p.nz2ndEn)
    _intrinsic_for(dst)(dst, src, p.sid, *shape, *modes)


def _intrinsic_for(dst: Pointer) -> Any:
    return cce.copy_matrix_cc_to_gm if dst.space is GM else cce.copy_matrix_cc_to_cbuf


@overload
def Fixpipe(
    dst: Destination, src: LocalTensor, intriParams: Params, /, *, config: FixpipeConfig = ...
) -> None: ...
@overload
def Fixpipe(
    dst: Destination,
    src: LocalTensor,
    cbufWorkspace: LocalTensor,
    intriParams: Params,
    *,
    config: FixpipeConfig = ...,
) -> None: ...
@cpp(*_PROTOTYPES)
@internal.api("aic")
def Fixpipe(
    dst: Destination,
    src: LocalTensor,
    cbufWorkspace: Any = None,
    intriParams: Any = None,
    *,
    config: FixpipeConfig = CFG_ROW_MAJOR,
) -> None:
    """Store `mSize` x `nSize` results from CO1: to GM row-major or as NZ, to L1 always as NZ.

    Call it as `Fixpipe(dst, src, params)`; a `V` quantisation mode takes a tensor of one uint64
    word for each column, in L1, before `params`. `quantPre` must name the conversion between the
    two types. It sets the registers that it needs, and a store to GM begins with a barrier on FIX.
    Rows that do not adjoin in GM cost extra, so it is quickest when `dstStride` is `nSize`.

    Pipe: FIX. Types: float32 or int32_t, to the same, half, bfloat16_t, int8_t or uint8_t.
    """
    if intriParams is None:
        cbufWorkspace, intriParams = None, cbufWorkspace
    to, source = pointer_of("Fixpipe", "dst", dst), pointer_of("Fixpipe", "src", src)
    if isinstance(intriParams, FixpipeParams):
        config = CFG_ROW_MAJOR if intriParams.nz2ndParams.nz2ndEn else CFG_NZ
        intriParams = _from_bursts(intriParams, to)
    p = as_struct(FixpipeParamsV220, intriParams, "Fixpipe")
    layout = config.format if isinstance(config, FixpipeConfig) else CO2Layout(config)
    row_major = layout is CO2Layout.ROW_MAJOR and to.space is GM
    if row_major:
        SetFixpipeNz2ndFlag(p.ndNum, p.srcNdStride, p.dstNdStride)

    def store(to: Pointer, source: Pointer, columns: int) -> None:
        if to.space is GM or p.quantPre in _VECTOR_MODES:
            cce.pipe_barrier(cce.PIPE_FIX)
        shape = (columns, p.mSize, p.dstStride, p.srcStride)
        modes = (p.unitFlag, p.quantPre, p.reluEn, p.isChannelSplit, row_major)
        _intrinsic_for(to)(to, source, 0, *shape, *modes)

    if p.quantPre not in _VECTOR_MODES:
        if p.quantPre in _SCALAR_MODES:
            if p.deqScalar is None:
                mode = QuantMode_t(p.quantPre).name
                raise ValueError(f"Fixpipe with {mode} needs `deqScalar`, the quantisation word")
            cce.set_quant_pre(p.deqScalar)
        store(to, source, p.nSize)
        return

    if cbufWorkspace is None:
        raise ValueError(
            f"Fixpipe with {QuantMode_t(p.quantPre).name} needs a quantisation word for each "
            "column: call Fixpipe(dst, src, wordsInL1, params)"
        )
    words = pointer_of("Fixpipe", "cbufWorkspace", cbufWorkspace).cast(U64)
    total = internal.field("Fixpipe", "nSize", p.nSize, 12)
    run = _WORDS_IN_FB if total <= _WORDS_IN_FB else _WORDS_PER_RUN
    block_columns = 32 if to.dtype.itemsize == 1 else 16
    for first in range(0, total, run):
        columns = min(run, total - first)
        cce.pipe_barrier(cce.PIPE_FIX)
        units = ceil_div(columns, _WORDS_PER_BURST_UNIT)
        cce.copy_cbuf_to_fbuf(cce.fbuf(0, U64), words + first, 1, units, 0, 0)
        cce.set_fpc(0)
        skipped_bytes = first // block_columns * p.dstStride * BLOCK_BYTES
        offset = first if row_major else skipped_bytes // to.dtype.itemsize
        store(to + offset, source + first * p.srcStride, columns)


@cpp("(uint16_t ndNum, uint16_t srcNdStride, uint16_t dstNdStride)")
@internal.api("aic")
def SetFixpipeNz2ndFlag(ndNum: int, srcNdStride: int, dstNdStride: int) -> None:
    """Describe the batch of later row-major stores: pitches in KiB of L0C and elements of GM.

    Pipe: S. Types: none.
    """
    call = "Fixpipe"
    cce.set_nd_para(
        internal.field(call, "ndNum", ndNum, 16)
        | internal.field(call, "srcNdStride", srcNdStride, 16) << 16
        | internal.field(call, "dstNdStride", dstNdStride, 16) << 32
    )


@cpp("(uint64_t config)")
@internal.api("aic")
def SetFixpipePreQuantFlag(config: int) -> None:
    """Set the quantisation word of the scalar modes; see `cce.set_quant_pre`.

    Pipe: S. Types: uint64_t.
    """
    cce.set_quant_pre(config)


@overloads(
    "<T, bool setRelu = false>(LocalTensor<T> preTensor, bool isUnitFlag = false)",
    "<T>(LocalTensor<T> _reluPre, LocalTensor<T> preTensor, bool isUnitFlag = false)",
)
@internal.api("aic")
def SetFixPipeConfig(
    preTensor: LocalTensor, isUnitFlag: bool = False, *, setRelu: bool = False
) -> None:
    """Say where in C2PIPE2GM the `V` modes find their words. `isUnitFlag` empties all unit flags.

    ReLU slopes, which A2 never reads, may come first. With `setRelu` the one tensor is those, and
    the words are at address 0.

    Pipe: S. Types: uint64_t.
    """
    at = pointer_of("SetFixPipeConfig", "preTensor", preTensor)
    if at.space not in (FB, L0C):  # the latter, from those who only want `isUnitFlag`
        message = f"SetFixPipeConfig: `preTensor` must be in FB, but is in {at.space.name}"
        raise Fault("illegal-instruction", message, "allocate it at TPosition.C2PIPE2GM")
    unit, rest = divmod(0 if setRelu else at.address, FIXPIPE_BUFFER_UNIT_BYTES)
    if rest:
        message = f"`preTensor` of SetFixPipeConfig is at FB byte {at.address}"
        raise Fault(
            "misaligned", f"{message}, which is not a multiple of {FIXPIPE_BUFFER_UNIT_BYTES}"
        )
    cce.set_fpc(unit << 8 | bool(isUnitFlag) << 63)
