"""`PlatformAscendC`: what tiling code may ask about the chip."""

from contextvars import ContextVar
from enum import IntEnum
from os import PathLike

from ascendsim.ascendc._scalar.system import SYSTEM_WORKSPACE_BYTES
from ascendsim.chips import Chip
from ascendsim.memory.units import ceil_div
from ascendsim.prototypes import cpp, cpp_enum

__all__ = [
    "CoreMemType",
    "NpuArch",
    "PlatformAscendC",
    "PlatformAscendCManager",
    "ReservedSize",
    "SocVersion",
]

# Whether what is being tiled is an operator whose blocks have a cube core.
FOR_CUBE_KERNEL = ContextVar("FOR_CUBE_KERNEL", default=False)
# The top of UB and of L1, which the Matmul library's messages pass through.
_RESERVED_BYTES = 256
_GROUP_WORKSPACE_BYTES = 1 << 20
_HBM_BYTES = 64 << 30
_QUANTISATION_BUFFER_BYTES = 2048
_VECTOR_BYTES = 256


@cpp_enum(namespace="platform_ascendc")
class CoreMemType(IntEnum):
    L0_A = 0
    L0_B = 1
    L0_C = 2
    L1 = 3
    L2 = 4
    UB = 5
    HBM = 6
    FB = 7
    BT = 8
    RESERVED = 9


@cpp_enum(namespace="platform_ascendc")
class SocVersion(IntEnum):
    ASCEND910 = 0
    ASCEND910B = 1
    ASCEND310P = 2
    ASCEND310B = 3
    ASCEND950 = 4
    ASCEND910_95 = 4
    AS31XM1 = 5
    ASCEND910_55 = 5
    ASCEND031 = 6
    ASCEND035 = 7
    ASCEND310 = 8
    ASCEND610 = 9
    ASCEND610Lite = 10
    ASCEND910_93 = 11
    BS9SX1A = 12
    BS9SX2A = 13
    HI3796CV300CS = 14
    HI3796CV300ES = 15
    MC61AM21A = 16
    MC62 = 17
    SD3403 = 18
    KIRINX90 = 19
    KIRIN9030 = 20
    MC32DM11A = 21
    ASCEND350 = 22
    RESERVED_VERSION = 99999


@cpp_enum(namespace="", base="uint32_t")
class NpuArch(IntEnum):
    DAV_1001 = 1001
    DAV_2002 = 2002
    DAV_2102 = 2102
    DAV_2201 = 2201
    DAV_3002 = 3002
    DAV_3003 = 3003
    DAV_3004 = 3004
    DAV_3102 = 3102
    DAV_3113 = 3113
    DAV_3510 = 3510
    DAV_5102 = 5102
    DAV_RESV = 0xFFFF


@cpp_enum(namespace="platform_ascendc")
class ReservedSize(IntEnum):
    RESERVED_SIZE_8K = 0
    RESERVED_SIZE_16K = 1
    RESERVED_SIZE_32K = 2


# Bytes a cycle, as the vendor's platform file states them. The timing model does not use these.
_BANDWIDTHS = {CoreMemType.L2: 110, CoreMemType.HBM: 32}


class PlatformAscendC:
    """The facts of `chip`; by default, of the chip on which launches run.

    Pipe: none (host). Types: none.
    """

    def __init__(self, chip: str | PathLike[str] | Chip | None = None) -> None:
        self._chip = Chip.load(chip)
        self._reserved_ub = 0

    @cpp("() -> uint32_t", host=True)
    def GetCoreNumAic(self) -> int:
        """The number of cube cores."""
        return self._chip.aic_count

    @cpp("() -> uint32_t", host=True)
    def GetCoreNumAiv(self) -> int:
        """The number of vector cores."""
        return self._chip.aiv_count

    @cpp("() -> uint32_t", host=True)
    def GetCoreNum(self) -> int:
        """The number of vector cores; of cube cores, for an operator that uses them."""
        return self._chip.aic_count if FOR_CUBE_KERNEL.get() else self._chip.aiv_count

    @cpp("() -> uint32_t", host=True)
    def GetCoreNumVector(self) -> int:
        """0: only the 310P has the separate cores that this counts."""
        return 0

    @cpp("(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) -> uint32_t", host=True)
    def CalcTschNumBlocks(self, sliceNum: int, aicCoreNum: int, aivCoreNum: int) -> int:
        """The `block_dim` that gives `sliceNum` vector cores work; 0 if there are too few."""
        if not 0 < aicCoreNum <= aivCoreNum:
            return sliceNum
        ratio = aivCoreNum // aicCoreNum
        blocks = ceil_div(sliceNum, ratio)
        return 0 if ratio == 2 and blocks > aicCoreNum else blocks

    CalcTschBlockDim = CalcTschNumBlocks

    @cpp("() -> uint32_t", host=True)
    def GetLibApiWorkSpaceSize(self) -> int:
        """The bytes at the start of the workspace that the library keeps."""
        return SYSTEM_WORKSPACE_BYTES

    @cpp("() -> uint32_t", host=True)
    def GetResCubeGroupWorkSpaceSize(self) -> int:
        """The bytes of workspace for a group of cube cores, or for a group barrier."""
        return _GROUP_WORKSPACE_BYTES

    GetResGroupBarrierWorkSpaceSize = GetResCubeGroupWorkSpaceSize

    @cpp("(platform_ascendc::CoreMemType memType, uint64_t& size)", host=True)
    def GetCoreMemSize(self, memType: CoreMemType | int) -> int:
        """The bytes of a memory that a kernel may plan with: 256 fewer than UB and L1 have."""
        chip = self._chip
        return {
            CoreMemType.L0_A: chip.l0a_bytes,
            CoreMemType.L0_B: chip.l0b_bytes,
            CoreMemType.L0_C: chip.l0c_bytes,
            CoreMemType.L1: chip.l1_bytes - _RESERVED_BYTES,
            CoreMemType.L2: chip.l2.capacity_bytes,
            CoreMemType.UB: chip.ub_bytes - _RESERVED_BYTES - self._reserved_ub,
            CoreMemType.HBM: _HBM_BYTES,
            CoreMemType.FB: _QUANTISATION_BUFFER_BYTES,
            CoreMemType.BT: chip.bt_bytes,
        }.get(CoreMemType(memType), 0)

    @cpp("(platform_ascendc::CoreMemType memType, uint64_t& bwSize)", host=True)
    def GetCoreMemBw(self, memType: CoreMemType | int) -> int:
        """The nominal bytes a cycle between one core and L2 or HBM."""
        return _BANDWIDTHS.get(CoreMemType(memType), 0)

    @cpp("(platform_ascendc::ReservedSize size)", host=True)
    def ReserveLocalMemory(self, size: ReservedSize | int) -> None:
        """Leave this much out of the size of UB."""
        self._reserved_ub = 8192 << ReservedSize(size)

    @cpp("() -> platform_ascendc::SocVersion", host=True)
    def GetSocVersion(self) -> SocVersion:
        """`ASCEND910B`."""
        return SocVersion.ASCEND910B

    @cpp("() -> NpuArch", host=True)
    def GetCurNpuArch(self) -> NpuArch:
        """`DAV_2201`."""
        return NpuArch.DAV_2201

    @cpp("() -> uint32_t", host=True)
    def GetVecRegLen(self) -> int:
        """The bytes that a vector instruction takes in one repeat."""
        return _VECTOR_BYTES


class PlatformAscendCManager:
    """Gives the platform to programs that have no tiling context.

    Pipe: none (host). Types: none.
    """

    @staticmethod
    def GetInstance(customSocVersion: str | None = None) -> PlatformAscendC:
        """The platform that launches run on, or the one named, such as "Ascend910B4"."""
        return PlatformAscendC(customSocVersion)
