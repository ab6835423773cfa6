"""`TransData`: between NCDHW and the two 3-D convolution formats, which have 16 channels last."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from attrs import Factory, define

from ascendsim.ascendc._library._blocks import barrier
from ascendsim.ascendc._library._head_transposes import rows_of, transpose_squares
from ascendsim.ascendc._library._scratch import Scratch, common_type, forbid_overlap, spans
from ascendsim.ascendc._library._shape_arguments import axes
from ascendsim.ascendc._tensors.shapes import DataFormat
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector.fills import Duplicate
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import BF16, F16, S16, U16
from ascendsim.memory.units import FRACTAL_SIDE as SIDE
from ascendsim.memory.units import ceil_div, round_up
from ascendsim.prototypes import cpp_struct, overloads

__all__ = ["GetTransDataMaxMinTmpSize", "TransData", "TransDataConfig", "TransDataParams"]

_CALL = "TransData"


@cpp_struct(aggregate=True)
@define
class TransDataConfig:
    """One format is NCDHW, and the other NDC1HWC0 or FRACTAL_Z_3D."""

    srcFormat: DataFormat = DataFormat.NCDHW
    dstFormat: DataFormat = DataFormat.NDC1HWC0


@define
class TransDataParams:
    """The two shapes. C++ gives them as `Layout`s, whose strides do not count."""

    srcLayout: Sequence[int] = Factory(list)
    dstLayout: Sequence[int] = Factory(list)


class _Volumes(NamedTuple):
    images: int
    channels: int
    depth: int
    area: int
    is_fractal: bool
    to_blocked: bool

    @property
    def pitch(self) -> int:
        """The length of a plane in NCDHW."""
        return round_up(self.area, SIDE)

    @property
    def blocked_images(self) -> int:
        return round_up(self.images, SIDE) if self.is_fractal else self.images

    @property
    def spare_sizes(self) -> tuple[int, int]:
        """Elements for a row of zeros, read as padding, and for the 16 rows that receive it."""
        return (self.pitch, SIDE * SIDE) if self.to_blocked else (SIDE, SIDE * self.pitch)


@overloads(
    "<const TransDataConfig& config, T, U, S>(LocalTensor<T> dstTensor, LocalTensor<T> srcTensor,"
    " [LocalTensor<uint8_t> sharedTmpBuffer], TransDataParams<U, S> params)"
)
@internal.api("aiv")
def TransData(
    config: TransDataConfig,
    dstTensor: LocalTensor,
    srcTensor: LocalTensor,
    params: TransDataParams,
    sharedTmpBuffer: LocalTensor | None = None,
) -> None:
    """Convert NCDHW to or from NDC1HWC0 or FRACTAL_Z_3D. What is padded is filled with zeros.

    In NCDHW, each H x W plane is padded to whole blocks, which its shape leaves out.

    Pipe: V. Types: int16_t, uint16_t, half, bfloat16_t.
    """
    common_type(_CALL, (S16, U16, F16, BF16), dstTensor=dstTensor, srcTensor=srcTensor)
    v = _volumes(_CALL, config, params.srcLayout, params.dstLayout)
    groups = ceil_div(v.channels, SIDE)
    plain, blocked = (srcTensor, dstTensor) if v.to_blocked else (dstTensor, srcTensor)
    sizes = [
        v.images * v.channels * v.depth * v.pitch,
        v.blocked_images * groups * SIDE * v.depth * v.area,
    ]
    src_size, dst_size = sizes if v.to_blocked else reversed(sizes)
    operands = {"dstTensor": (dstTensor, dst_size), "srcTensor": (srcTensor, src_size)}
    forbid_overlap(_CALL, **operands)
    scratch = Scratch(_CALL, sharedTmpBuffer, **operands)
    scratch.require(U16.itemsize * sum(v.spare_sizes))
    zeros, unwanted = (scratch.take(U16, size) for size in v.spare_sizes)
    plain, blocked = plain.ReinterpretCast(U16), blocked.ReinterpretCast(U16)

    Duplicate(zeros, 0, zeros.GetSize())
    if v.to_blocked and v.blocked_images > v.images:
        Duplicate(blocked, 0, dst_size)
    barrier()
    spares = [zeros] * SIDE, rows_of(unwanted, unwanted.GetSize() // SIDE)
    spare_channels, spare_points = spares if v.to_blocked else reversed(spares)
    point_pitch = SIDE * (v.blocked_images if v.is_fractal else 1)
    for image, layer, group in product(range(v.images), range(v.depth), range(groups)):
        channels = [
            plain[((image * v.channels + channel) * v.depth + layer) * v.pitch]
            for channel in range(group * SIDE, min(group * SIDE + SIDE, v.channels))
        ]
        start = (layer * groups + group) * v.area * point_pitch
        start += image * SIDE * (1 if v.is_fractal else v.depth * groups * v.area)
        is_padded = len(channels) < SIDE or v.area < v.pitch
        channels += spare_channels[len(channels) :]
        # All the whole squares of 16 points at once, and then what is left.
        for first, count in spans(v.area, v.area // SIDE * SIDE or SIDE):
            points = rows_of(blocked[start + first * point_pitch], point_pitch)[:count]
            points += spare_points[len(points) :]
            sides = [(points, SIDE * point_pitch), ([row[first] for row in channels], SIDE)]
            (dst, dst_step), (src, src_step) = sides if v.to_blocked else reversed(sides)
            transpose_squares(dst, src, ceil_div(count, SIDE), dst_step, src_step)
        if is_padded:
            barrier()
    barrier()


def _volumes(
    call: str, config: TransDataConfig, src_shape: Sequence[int], dst_shape: Sequence[int]
) -> _Volumes:
    sides = [(DataFormat(config.srcFormat), src_shape), (DataFormat(config.dstFormat), dst_shape)]
    to_blocked = config.srcFormat == DataFormat.NCDHW
    (plain, plain_shape), (blocked, blocked_shape) = sides if to_blocked else reversed(sides)
    is_fractal = blocked is DataFormat.FRACTAL_Z_3D
    if plain is not DataFormat.NCDHW or not (is_fractal or blocked is DataFormat.NDC1HWC0):
        raise ValueError(
            f"{call} converts NCDHW to or from NDC1HWC0 or FRACTAL_Z_3D, "
            f"not {sides[0][0].name} to {sides[1][0].name}"
        )
    n, c, d, h, w = axes(call, plain_shape, "N C D H W")
    expected = [d, ceil_div(c, SIDE), h, w]
    expected = [*expected, ceil_div(n, SIDE), SIDE, SIDE] if is_fractal else [n, *expected, SIDE]
    if list(blocked_shape) != expected:
        raise ValueError(
            f"{call}: NCDHW {list(plain_shape)} is {expected} in {blocked.name}, "
            f"not {list(blocked_shape)}"
        )
    return _Volumes(n, c, d, h * w, is_fractal, to_blocked)


@overloads(
    "(platform_ascendc::PlatformAscendC _platform, ge::Shape srcShape, ge::Shape dstShape,"
    " ge::DataType dataType, TransDataConfig config, uint32_t& maxValue, uint32_t& minValue)"
    " -> true",
    host=True,
)
def GetTransDataMaxMinTmpSize(
    srcShape: Sequence[int], dstShape: Sequence[int], dataType: int, config: TransDataConfig
) -> tuple[int, int]:
    """The most and the least bytes of scratch for `TransData`. The vendor's asks for more."""
    volumes = _volumes("GetTransDataMaxMinTmpSize", config, srcShape, dstShape)
    return (U16.itemsize * sum(volumes.spare_sizes),) * 2
