"""The enums and records that the tilers take and give."""

from enum import IntEnum

from attrs import define
from numpy.typing import DTypeLike

from ascendsim.ascendc._matmul.config import ScheduleType
from ascendsim.ascendc._matmul.host.platform import SocVersion
from ascendsim.ascendc._matmul.tiling import TCubeTiling
from ascendsim.memory.dtypes import BF16, F16, F32, S4, S8, S32, U8, DType, element_type
from ascendsim.prototypes import c, cpp, cpp_enum, cpp_struct

__all__ = [
    "BatchMatmulGetTmpBufSize",
    "BatchMatmulGetTmpBufSizeV2",
    "DataType",
    "DequantType",
    "MatmulConfigParams",
    "MatmulGetTmpBufSize",
    "MatmulGetTmpBufSizeV2",
    "MatrixMadType",
    "MatrixTraverse",
    "MultiCoreMatmulGetTmpBufSize",
    "MultiCoreMatmulGetTmpBufSizeV2",
    "PlatformInfo",
    "SysTilingTempBufSize",
]


@cpp_enum(namespace="matmul_tiling")
class DataType(IntEnum):
    DT_FLOAT = 0
    DT_FLOAT16 = 1
    DT_INT8 = 2
    DT_INT32 = 3
    DT_UINT8 = 4
    DT_INT16 = 6
    DT_UINT16 = 7
    DT_UINT32 = 8
    DT_INT64 = 9
    DT_UINT64 = 10
    DT_DOUBLE = 11
    DT_BOOL = 12
    DT_BF16 = 27
    DT_UNDEFINED = 28
    DT_INT4 = 29
    DT_BFLOAT16 = 33
    DT_HIFLOAT8 = 34
    DT_FLOAT8_E4M3FN = 35
    DT_FLOAT8_E5M2 = 36
    DT_MAX = 40


_ELEMENT_TYPES: dict[int, DType] = {
    DataType.DT_FLOAT: F32,
    DataType.DT_FLOAT16: F16,
    DataType.DT_INT8: S8,
    DataType.DT_INT32: S32,
    DataType.DT_UINT8: U8,
    DataType.DT_BF16: BF16,
    DataType.DT_INT4: S4,
    DataType.DT_BFLOAT16: BF16,
}


def element_of(given: DataType | DTypeLike) -> DType | None:
    """The element type that `given` names, or None if no Matmul takes it."""
    return _ELEMENT_TYPES.get(given) if isinstance(given, int) else element_type(given)


@cpp_enum(namespace="matmul_tiling")
class MatrixTraverse(IntEnum):
    NOSET = 0
    FIRSTM = 1
    FIRSTN = 2


@cpp_enum(namespace="matmul_tiling")
class MatrixMadType(IntEnum):
    NORMAL = 0
    HF32 = 1
    MXMODE = 2


@cpp_enum(namespace="matmul_tiling")
class DequantType(IntEnum):
    SCALAR = 0
    TENSOR = 1


@cpp_struct(host=True, namespace="matmul_tiling")
@define
class MatmulConfigParams:
    """What a tiler is told of the kernel's `MatmulConfig`. Only `traverse` affects its choice."""

    mmConfigType: c.plain_int32 = 1
    enableL1CacheUB: bool = False
    scheduleType: ScheduleType = ScheduleType.INNER_PRODUCT
    traverse: MatrixTraverse = MatrixTraverse.NOSET
    enVecND2NZ: bool = False


@cpp_struct(host=True, namespace="matmul_tiling", aggregate=True)
@define
class PlatformInfo:
    """The sizes of a core's memories in bytes, for a tiler that has no `PlatformAscendC`."""

    socVersion: SocVersion = SocVersion.ASCEND910B
    l1Size: c.uint64 = 0
    l0CSize: c.uint64 = 0
    ubSize: c.uint64 = 0
    l0ASize: c.uint64 = 0
    l0BSize: c.uint64 = 0


@cpp_struct(host=True, namespace="matmul_tiling", aggregate=True)
@define
class SysTilingTempBufSize:
    """The bytes of each memory that a tiling uses."""

    ubSize: c.plain_int32 = 0
    l1Size: c.plain_int32 = 0
    l0cSize: c.plain_int32 = 0


@cpp(
    "(TCubeTiling tiling, matmul_tiling::SysTilingTempBufSize& bufSize) -> 0",
    host=True,
    namespace="",
)
def MatmulGetTmpBufSize(tiling: TCubeTiling, bufSize: SysTilingTempBufSize) -> int:
    """Raise each size in `bufSize` to what `tiling` uses.

    Pipe: none (host). Types: none.
    """
    bufSize.l1Size = max(bufSize.l1Size, tiling.shareL1Size)
    bufSize.l0cSize = max(bufSize.l0cSize, tiling.shareL0CSize)
    bufSize.ubSize = max(bufSize.ubSize, tiling.shareUbSize, 2 * tiling.transLength)
    return 0


MultiCoreMatmulGetTmpBufSize = BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize
MultiCoreMatmulGetTmpBufSizeV2 = BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize
MatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize
