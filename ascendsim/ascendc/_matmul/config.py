"""`MatmulConfig`: the template of a Matmul object, and the functions that make one."""

from enum import IntEnum
from typing import Annotated, Any

from attrs import asdict, define, evolve, frozen

from ascendsim.ascendc._matmul.types import GLOBAL
from ascendsim.prototypes import c, cpp_enum, cpp_struct

__all__ = [
    "CFG_IBSHARE_NORM",
    "CFG_MDL",
    "CFG_NORM",
    "MM_CFG_BB",
    "BatchMode",
    "BatchOutMode",
    "GetBasicConfig",
    "GetIBShareNormConfig",
    "GetMDLConfig",
    "GetMMConfig",
    "GetNormalConfig",
    "GetSpecialMDLConfig",
    "IterateMode",
    "IterateOrder",
    "MatmulBatchParams",
    "MatmulBiasParams",
    "MatmulConfig",
    "MatmulConfigMode",
    "MatmulFuncParams",
    "MatmulQuantParams",
    "MatmulShapeParams",
    "ScheduleType",
]

_global_enum = cpp_enum(namespace=GLOBAL)
_global_struct = cpp_struct(namespace=GLOBAL, aggregate=True)


@_global_enum
class BatchMode(IntEnum):
    NONE = 0
    BATCH_LESS_THAN_L1 = 1
    BATCH_LARGE_THAN_L1 = 2
    SINGLE_LARGE_THAN_L1 = 3


@cpp_enum(namespace=GLOBAL, scoped=False)
class BatchOutMode(IntEnum):
    SINGLE_BATCH = 0
    MULTI_BATCH = 1
    DYNAMIC = 2


@_global_enum
class IterateOrder(IntEnum):
    ORDER_M = 0
    ORDER_N = 1
    UNDEF = 2


@_global_enum
class ScheduleType(IntEnum):
    INNER_PRODUCT = 0
    OUTER_PRODUCT = 1
    N_BUFFER_33 = 2


@cpp_enum(namespace=GLOBAL, scoped=False, base="uint8_t")
class IterateMode(IntEnum):
    ITERATE_MODE_NORMAL = 1
    ITERATE_MODE_ALL = 2
    ITERATE_MODE_BATCH = 4
    ITERATE_MODE_N_BATCH = 8
    ITERATE_MODE_DEFAULT = 255


@_global_enum
class MatmulConfigMode(IntEnum):
    CONFIG_NORM = 0
    CONFIG_MDL = 1
    CONFIG_SPECIALMDL = 2
    CONFIG_IBSHARE = 3


@_global_struct
@frozen(kw_only=True)
class MatmulConfig:
    """The template of a Matmul object; by default, Norm. docs/matmul.md says which fields count.

    Without unit flags, several `Iterate`s may precede a `GetTensorC`.
    """

    doNorm: bool = True
    doBasicBlock: bool = False
    doMultiDataLoad: bool = False
    basicM: c.plain_uint32 = 0
    basicN: c.plain_uint32 = 0
    basicK: c.plain_uint32 = 0
    intrinsicsCheck: bool = False
    isNBatch: bool = False
    enVecND2NZ: bool = False
    doSpecialBasicBlock: bool = False
    doMTE2Preload: c.plain_uint32 = 0
    singleCoreM: c.plain_uint32 = 0
    singleCoreN: c.plain_uint32 = 0
    singleCoreK: c.plain_uint32 = 0
    stepM: c.plain_uint32 = 0
    stepN: c.plain_uint32 = 0
    baseMN: c.plain_uint32 = 0
    singleCoreMN: c.plain_uint32 = 0
    enUnitFlag: bool = True
    isPerTensor: bool = False
    hasAntiQuantOffset: bool = False
    doIBShareNorm: bool = False
    doSpecialMDL: bool = False
    enableInit: bool = True
    batchMode: BatchMode = BatchMode.BATCH_LESS_THAN_L1
    enableEnd: bool = True
    enableGetTensorC: bool = True
    enableSetOrgShape: bool = True
    enableSetBias: bool = True
    enableSetTail: bool = True
    enableQuantVector: bool = True
    enableSetDefineData: bool = True
    iterateMode: Annotated[int, "uint8_t"] = int(IterateMode.ITERATE_MODE_DEFAULT)
    enableReuse: bool = True
    enableUBReuse: bool = True
    enableL1CacheUB: bool = False
    intraBlockPartSum: bool = False
    iterateOrder: IterateOrder = IterateOrder.UNDEF
    scheduleType: ScheduleType = ScheduleType.INNER_PRODUCT
    enableDoubleCache: bool = False
    isBiasBatch: bool = True
    enableStaticPadZeros: bool = False
    isPartialOutput: bool = False
    enableMixDualMaster: bool = False
    isA2B2Shared: bool = False
    isEnableChannelSplit: bool = False
    enableKdimReorderLoad: bool = False
    isCO1Shared: bool = False
    sharedCO1BufferSize: c.plain_uint32 = 64 * 1024
    bmmOutMode: BatchOutMode = BatchOutMode.SINGLE_BATCH
    enableL1BankConflictOptimise: bool = False
    enableRelu: bool = False


@_global_struct
@define
class MatmulShapeParams:
    """For `GetMMConfig`: the largest part of a core, and the tile."""

    singleCoreM: c.plain_uint32 = 0
    singleCoreN: c.plain_uint32 = 0
    singleCoreK: c.plain_uint32 = 0
    basicM: c.plain_uint32 = 0
    basicN: c.plain_uint32 = 0
    basicK: c.plain_uint32 = 0


@_global_struct
@define
class MatmulQuantParams:
    """For `GetMMConfig`."""

    isPerTensor: bool = False
    hasAntiQuantOffset: bool = False


@_global_struct
@define
class MatmulBatchParams:
    """For `GetMMConfig`. Without `isBiasBatch`, all products of a batch share one bias."""

    isNBatch: bool = False
    batchMode: BatchMode = BatchMode.NONE
    isBiasBatch: bool = True
    bmmOutMode: BatchOutMode = BatchOutMode.SINGLE_BATCH


@_global_struct
@define
class MatmulFuncParams:
    """For `GetMMConfig`."""

    intrinsicsCheck: bool = False
    enVecND2NZ: bool = False
    enableDoubleCache: bool = False
    enableL1CacheUB: bool = False
    doMTE2Preload: c.plain_uint32 = 0
    iterateOrder: IterateOrder = IterateOrder.ORDER_M
    scheduleType: ScheduleType = ScheduleType.INNER_PRODUCT
    enableReuse: bool = True
    enableUBReuse: bool = False
    isPartialOutput: bool = False
    isA2B2Shared: bool = False
    isEnableChannelSplit: bool = False
    enableKdimReorderLoad: bool = False
    enableL1BankConflictOptimise: bool = False
    enableRelu: bool = False


@_global_struct
@define
class MatmulBiasParams:
    """For `GetMMConfig`."""

    enableSetBias: bool = True


CFG_NORM = MatmulConfig()
CFG_MDL = MatmulConfig(
    doNorm=False, doMultiDataLoad=True, enUnitFlag=False, batchMode=BatchMode.NONE
)
CFG_IBSHARE_NORM = MatmulConfig(doNorm=False, doIBShareNorm=True)
MM_CFG_BB = MatmulConfig(
    doNorm=False, doBasicBlock=True, enUnitFlag=False, basicM=128, basicN=128, basicK=128
)
_CFG_SPECIAL_MDL = evolve(CFG_MDL, doMultiDataLoad=False, doSpecialMDL=True)

# The parameters of the functions below that are not spelt as their fields are.
_FIELDS = {
    "intrinsicsLimit": "intrinsicsCheck",
    "batchLoop": "isNBatch",
    "isVecND2NZ": "enVecND2NZ",
    "bmmMode": "batchMode",
    "isMsgReuse": "enableReuse",
    "isDoubleCache": "enableDoubleCache",
}


def _changed(config: MatmulConfig, parameters: dict[str, Any]) -> MatmulConfig:
    return evolve(config, **{_FIELDS.get(name, name): value for name, value in parameters.items()})


def GetNormalConfig(
    intrinsicsLimit: bool = False,
    batchLoop: bool = False,
    isVecND2NZ: bool = False,
    bmmMode: BatchMode = BatchMode.BATCH_LESS_THAN_L1,
    isMsgReuse: bool = True,
    iterateOrder: IterateOrder = IterateOrder.UNDEF,
    scheduleType: ScheduleType = ScheduleType.INNER_PRODUCT,
    enUnitFlag: bool = True,
    enableMixDualMaster: bool = False,
    bmmOutMode: BatchOutMode = BatchOutMode.SINGLE_BATCH,
) -> MatmulConfig:
    """The Norm template, which copies one tile to L1 at a time.

    Pipe: none. Types: none.
    """
    return _changed(CFG_NORM, locals())


def GetMDLConfig(
    intrinsicsLimit: bool = False,
    batchLoop: bool = False,
    doMTE2Preload: int = 0,
    isVecND2NZ: bool = False,
    isPerTensor: bool = False,
    hasAntiQuantOffset: bool = False,
    enUnitFlag: bool = False,
    isMsgReuse: bool = True,
    enableUBReuse: bool = True,
    enableL1CacheUB: bool = False,
    enableMixDualMaster: bool = False,
    enableKdimReorderLoad: bool = False,
    enableL1BankConflictOptimise: bool = False,
) -> MatmulConfig:
    """The MDL template, which copies a block of tiles to L1 at a time.

    Pipe: none. Types: none.
    """
    return _changed(CFG_MDL, locals())


def GetSpecialMDLConfig(
    intrinsicsLimit: bool = False,
    batchLoop: bool = False,
    doMTE2Preload: int = 0,
    isVecND2NZ: bool = False,
    isPerTensor: bool = False,
    hasAntiQuantOffset: bool = False,
) -> MatmulConfig:
    """The special MDL template, which is simulated as MDL.

    Pipe: none. Types: none.
    """
    return _changed(_CFG_SPECIAL_MDL, locals())


def GetBasicConfig(
    basicM: int,
    basicN: int,
    basicK: int,
    intrinsicsLimit: bool = False,
    batchLoop: bool = False,
    bmmMode: BatchMode = BatchMode.BATCH_LESS_THAN_L1,
) -> MatmulConfig:
    """The template for whole tiles of a fixed size, which is simulated as Norm.

    Pipe: none. Types: none.
    """
    return _changed(MM_CFG_BB, locals())


def GetIBShareNormConfig(
    intrinsicsLimit: bool = False,
    batchLoop: bool = False,
    isVecND2NZ: bool = False,
    bmmMode: BatchMode = BatchMode.BATCH_LESS_THAN_L1,
    isDoubleCache: bool = False,
    enUnitFlag: bool = True,
) -> MatmulConfig:
    """The template for an operand that both vector cores use, which is simulated as Norm.

    Pipe: none. Types: none.
    """
    return _changed(CFG_IBSHARE_NORM, locals())


def GetMMConfig(
    configMode: MatmulConfigMode,
    *args: MatmulShapeParams
    | MatmulQuantParams
    | MatmulBatchParams
    | MatmulFuncParams
    | MatmulBiasParams,
) -> MatmulConfig:
    """A template, with the fields of each record in place of its own.

    Pipe: none. Types: none.
    """
    config = (CFG_NORM, CFG_MDL, _CFG_SPECIAL_MDL, CFG_IBSHARE_NORM)[MatmulConfigMode(configMode)]
    return _changed(config, {name: value for each in args for name, value in asdict(each).items()})
