"""To 8-bit integers, and back from the 32-bit sums of a product: `AscendQuant`, `AscendDequant`."""

from collections.abc import Sequence
from enum import IntEnum
from math import prod

from attrs import astuple, define

from ascendsim.ascendc._library._blocks import barrier
from ascendsim.ascendc._library._rows import Rows, line, require_whole_blocks, row_steps
from ascendsim.ascendc._library._scratch import Scratch, common_type, forbid_overlap, spans
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.conversions import Cast, RoundMode
from ascendsim.ascendc._vector.elementwise import Add, Adds, Mul, Muls
from ascendsim.ascendc._vector.fills import Duplicate
from ascendsim.ascendc._vector.gathers import GatherMask
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import BF16, F16, F32, S8, S32, U64, DType, Int, Scalar
from ascendsim.memory.units import BLOCK_BYTES, block_elements, ceil_div, round_up
from ascendsim.prototypes import c, cpp_enum, cpp_struct, overloads

__all__ = [
    "ASCEND_QUANT_DEFAULT_CFG",
    "AscendDequant",
    "AscendQuant",
    "AscendQuantConfig",
    "DeQuantMode",
    "DequantParams",
    "GetAscendDequantMaxMinTmpSize",
    "GetAscendDequantTmpBufferFactorSize",
    "GetAscendQuantMaxMinTmpSize",
    "GetAscendQuantTmpBufferFactorSize",
]

_SIZES = "(ge::Shape srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue)"
_FACTORS = "uint32_t& maxLiveNodeCount, uint32_t& extraBuf"
_DEQUANT_EXTRA = 72  # floats that the vendor asks for, beyond the rows and their scales
# The types that a tensor of scales may have, by the type of the result.
_SCALE_TYPES: dict[DType, tuple[DType, ...]] = {F16: (U64,), BF16: (BF16, F32), F32: (BF16, F32)}


@cpp_struct()
@define
class AscendQuantConfig:
    """Counts that are known at compile time. Where they are not 0, they replace the arguments."""

    calcCount: c.uint32 = 0
    offsetCount: c.uint32 = 0
    scaleCount: c.uint32 = 0
    workLocalSize: c.uint32 = 0


ASCEND_QUANT_DEFAULT_CFG = AscendQuantConfig()


@cpp_enum(base="uint8_t")
class DeQuantMode(IntEnum):
    """Whether one row of `n` elements is taken as several of `calCount`, where those fit it."""

    DEQUANT_WITH_SINGLE_ROW = 0
    DEQUANT_WITH_MULTI_ROW = 1


@cpp_struct(aggregate=True)
@define
class DequantParams:
    """`m` rows of `n` elements, of which the first `calCount` are scaled."""

    m: c.uint32 = 0
    n: c.uint32 = 0
    calCount: c.uint32 = 0


@overloads(
    *(
        "<T, bool isReuseSource = false, const AscendQuantConfig& config ="
        " ASCEND_QUANT_DEFAULT_CFG>(LocalTensor<int8_t> dstTensor, LocalTensor<T> srcTensor,"
        f" [LocalTensor<uint8_t> sharedTmpBuffer], {rest})"
        for rest in (
            "float scale, float offset, [uint32_t calCount]",
            "LocalTensor<T> scaleTensor, PrimT<T> offset, [uint32_t scaleCount, uint32_t calCount]",
            "LocalTensor<T> scaleTensor, LocalTensor<T> offsetTensor,"
            " [uint32_t scaleCount, uint32_t offsetCount, uint32_t calCount]",
        )
    )
)
@internal.api("aiv")
def AscendQuant(
    dstTensor: LocalTensor,
    srcTensor: LocalTensor,
    sharedTmpBuffer: LocalTensor | None = None,
    scale: Scalar = 1,
    offset: Scalar = 0,
    scaleTensor: LocalTensor | None = None,
    offsetTensor: LocalTensor | None = None,
    scaleCount: Int | None = None,
    offsetCount: Int | None = None,
    calCount: Int | None = None,
    *,
    isReuseSource: bool = False,
    config: AscendQuantConfig = ASCEND_QUANT_DEFAULT_CFG,
) -> None:
    """dst = src * scale + offset, computed in half, then rounded to nearest even and saturated.

    Tensors of scales and offsets have an element for each column, a multiple of 32. If they are
    float32, the call overwrites them with halves, as the vendor's does.

    Pipe: V. Types: half or float32 to int8_t.
    """
    call = "AscendQuant"
    common_type(call, (S8,), dstTensor=dstTensor)
    dtype = common_type(call, (F16, F32), srcTensor=srcTensor)
    total = internal.integer(
        call, "calCount", srcTensor.GetSize() if calCount is None else calCount
    )
    if scaleTensor is None:
        total = columns = int((config.workLocalSize and config.calcCount) or total)
    else:
        if config.calcCount and config.scaleCount:
            total, scaleCount = int(config.calcCount), config.scaleCount
        scaleCount = scaleTensor.GetSize() if scaleCount is None else scaleCount
        columns = internal.integer(call, "scaleCount", scaleCount)
        if not columns or total % columns:
            raise ValueError(
                f"`calCount` of {call} is {total}, not a multiple of `scaleCount`, {columns}"
            )
        scaleTensor = _as_halves("scaleTensor", scaleTensor, dtype, columns)
        if offsetTensor is not None:
            offsetTensor = _as_halves("offsetTensor", offsetTensor, dtype, columns)

    scratch = Scratch(call, sharedTmpBuffer, dstTensor=(dstTensor, total))
    values = scratch.take(F16, scratch.chunk(columns, F16.itemsize, BLOCK_BYTES))
    for row in range(0, total, columns or 1):
        for column, count in spans(columns, values.GetSize()):
            source = srcTensor[row + column]
            if dtype == F32:
                source = convert(values, source, count)
            if scaleTensor is None:
                Muls(values, source, scale, count)
            else:
                Mul(values, source, scaleTensor[column], count)
            barrier()
            if offsetTensor is None:
                Adds(values, values, offset, count)
            else:
                Add(values, values, offsetTensor[column], count)
            barrier()
            convert(dstTensor[row + column], values, count)


def _as_halves(name: str, tensor: LocalTensor, dtype: DType, count: int) -> LocalTensor:
    common_type("AscendQuant", (dtype,), **{name: tensor})
    return tensor if dtype == F16 else convert(tensor.ReinterpretCast(F16), tensor, count)


def convert(dst: LocalTensor, src: LocalTensor, count: int) -> LocalTensor:
    """Copy `src` to `dst` and give that, rounding to nearest even if the types differ."""
    if dst.dtype == src.dtype:
        Muls(dst, src, 1, count)
    else:
        Cast(dst, src, RoundMode.CAST_RINT if dst.dtype == BF16 else RoundMode.CAST_NONE, count)
    barrier()
    return dst


@overloads(
    *(
        "<dstT, scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>("
        f"LocalTensor<dstT> dstTensor, LocalTensor<int32_t> srcTensor, {scale} deqScale,"
        f" [LocalTensor<uint8_t> sharedTmpBuffer], {shape})"
        for scale, shape in (
            ("LocalTensor<scaleT>", "DequantParams params"),
            ("LocalTensor<scaleT>", "[uint32_t calCount]"),
            ("scaleT", "DequantParams params"),
        )
    )
)
@internal.api("aiv")
def AscendDequant(
    dstTensor: LocalTensor,
    srcTensor: LocalTensor,
    deqScale: LocalTensor | Scalar,
    sharedTmpBuffer: LocalTensor | None = None,
    params: DequantParams | None = None,
    calCount: Int | None = None,
    *,
    mode: DeQuantMode = DeQuantMode.DEQUANT_WITH_SINGLE_ROW,
) -> None:
    """dst = src * deqScale in float32, with a scale for each column or one for all.

    Each row of `dstTensor` starts on a block. Without `params`, a row is as long as `deqScale`. For
    half results, each scale is a float32 in the low half of a uint64_t.

    Pipe: V. Types: int32_t to half, bfloat16_t or float32.
    """
    call = "AscendDequant"
    common_type(call, (S32,), srcTensor=srcTensor)
    is_tensor = isinstance(deqScale, LocalTensor)
    dtype = common_type(call, _SCALE_TYPES if is_tensor else (BF16, F32), dstTensor=dstTensor)
    if params is None:
        assert isinstance(deqScale, LocalTensor)
        total = (
            srcTensor.GetSize()
            if calCount is None
            else internal.integer(call, "calCount", calCount)
        )
        columns = scaled = deqScale.GetSize()
    else:
        rows, columns, scaled = (internal.integer(call, "params", each) for each in astuple(params))
        total = rows * columns
        splits = rows == 1 and mode is DeQuantMode.DEQUANT_WITH_SINGLE_ROW
        if splits and scaled and not (scaled % block_elements(dtype) or columns % scaled):
            columns = scaled
    if not 1 <= scaled <= columns:
        raise ValueError(f"{call} cannot scale {scaled} elements of rows of {columns}")
    require_whole_blocks(call, "n", columns, S32)
    rows, pitch = ceil_div(total, columns), round_up(columns, block_elements(dtype))
    operands = {
        "dstTensor": (dstTensor, total + (rows - 1) * (pitch - columns)),
        "srcTensor": (srcTensor, total),
    }
    forbid_overlap(call, **operands)

    scratch = Scratch(call, sharedTmpBuffer, **operands)
    scratch.require(F32.itemsize * (scaled + columns))
    scales = scratch.take(F32, scaled)
    _load_scales(scales, deqScale, dtype)
    step = columns * scratch.chunk(rows, F32.itemsize * columns)
    values = scratch.take(F32, min(step, total))
    for at, count in spans(total, step):
        convert(values, srcTensor[at], count)
        whole, rest = divmod(count, columns)
        with row_steps(barrier_after=True) as steps:
            for part in Rows(values, whole, scaled, columns), line(values[count - rest], rest):
                if part.height and part.width:
                    steps(Mul, part, part, line(scales, part.width))
        target = dstTensor[at // columns * pitch]
        for row, (start, length) in enumerate(spans(count, count if pitch == columns else columns)):
            convert(target[row * pitch], values[start], length)


def _load_scales(scales: LocalTensor, given: LocalTensor | Scalar, result: DType) -> None:
    count = scales.GetSize()
    if not isinstance(given, LocalTensor):
        Duplicate(scales, given, count)
    elif common_type("AscendDequant", _SCALE_TYPES[result], deqScale=given) == U64:
        low_words = 1
        GatherMask(scales, given.ReinterpretCast(F32), low_words, True, 2 * count, (1, 1, 8, 0))
    else:
        convert(scales, given, count)
        return
    barrier()


@overloads(_SIZES, host=True)
def GetAscendQuantMaxMinTmpSize(srcShape: Sequence[int], typeSize: int) -> tuple[int, int]:
    """The most and the least bytes of scratch for `AscendQuant`."""
    return max(512, round_up(F16.itemsize * prod(srcShape), BLOCK_BYTES)), 512


@overloads(f"({_FACTORS})", host=True)
def GetAscendQuantTmpBufferFactorSize() -> tuple[int, int]:
    """The scratch of `AscendQuant`, as a multiple of the source and a constant."""
    return 2, 0


@overloads(_SIZES, host=True)
def GetAscendDequantMaxMinTmpSize(srcShape: Sequence[int], typeSize: int) -> tuple[int, int]:
    """The most and the least bytes of scratch for `AscendDequant`: for all rows, and for one."""
    fixed = _DEQUANT_EXTRA + srcShape[-1]
    return F32.itemsize * (fixed + prod(srcShape)), F32.itemsize * (fixed + srcShape[-1])


@overloads(f"(ge::Shape srcShape, {_FACTORS})", host=True)
def GetAscendDequantTmpBufferFactorSize(srcShape: Sequence[int]) -> tuple[int, int]:
    """The scratch of `AscendDequant`, as a multiple of the source and a constant."""
    return (2, _DEQUANT_EXTRA) if len(srcShape) == 1 else (1, _DEQUANT_EXTRA + srcShape[-1])
