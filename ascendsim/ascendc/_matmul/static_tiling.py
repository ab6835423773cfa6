"""Constant tiling: fields that are known when the kernel is compiled."""

from attrs import asdict, define, evolve

from ascendsim.ascendc._matmul.config import CFG_NORM, MatmulConfig
from ascendsim.ascendc._matmul.tiling import TCubeTiling
from ascendsim.ascendc._matmul.types import MatmulType
from ascendsim.memory.dtypes import bit_width
from ascendsim.memory.units import ceil_div
from ascendsim.prototypes import c, cpp_struct

__all__ = ["GetMatmulApiTiling", "MatmulApiStaticTiling"]

_UNKNOWN = -1
# A compiler knows these without being told the chip.
_L1_BYTES, _L0_BYTES = 512 * 1024, 64 * 1024


@cpp_struct(namespace="", aggregate=True)
@define(kw_only=True)
class MatmulApiStaticTiling:
    """Stands in a Matmul's `config`. Each field that is not -1 overrides the `TCubeTiling`'s."""

    usedCoreNum: c.plain_int32 = _UNKNOWN
    M: c.plain_int32 = _UNKNOWN
    N: c.plain_int32 = _UNKNOWN
    Ka: c.plain_int32 = _UNKNOWN
    Kb: c.plain_int32 = _UNKNOWN
    singleCoreM: c.plain_int32 = _UNKNOWN
    singleCoreN: c.plain_int32 = _UNKNOWN
    singleCoreK: c.plain_int32 = _UNKNOWN
    baseM: c.plain_int32 = _UNKNOWN
    baseN: c.plain_int32 = _UNKNOWN
    baseK: c.plain_int32 = _UNKNOWN
    depthA1: c.plain_int32 = _UNKNOWN
    depthB1: c.plain_int32 = _UNKNOWN
    stepM: c.plain_int32 = _UNKNOWN
    stepN: c.plain_int32 = _UNKNOWN
    isBias: c.plain_int32 = _UNKNOWN
    transLength: c.plain_int32 = _UNKNOWN
    iterateOrder: c.plain_int32 = _UNKNOWN
    shareMode: c.plain_int32 = _UNKNOWN
    shareL1Size: c.plain_int32 = _UNKNOWN
    shareL0CSize: c.plain_int32 = _UNKNOWN
    shareUbSize: c.plain_int32 = _UNKNOWN
    stepKa: c.plain_int32 = _UNKNOWN
    stepKb: c.plain_int32 = _UNKNOWN
    depthAL1CacheUB: c.plain_int32 = _UNKNOWN
    depthBL1CacheUB: c.plain_int32 = _UNKNOWN
    dbL0A: c.plain_int32 = _UNKNOWN
    dbL0B: c.plain_int32 = _UNKNOWN
    dbL0C: c.plain_int32 = _UNKNOWN
    ALayoutInfoB: c.plain_int32 = _UNKNOWN
    ALayoutInfoS: c.plain_int32 = _UNKNOWN
    ALayoutInfoN: c.plain_int32 = _UNKNOWN
    ALayoutInfoG: c.plain_int32 = _UNKNOWN
    ALayoutInfoD: c.plain_int32 = _UNKNOWN
    BLayoutInfoB: c.plain_int32 = _UNKNOWN
    BLayoutInfoS: c.plain_int32 = _UNKNOWN
    BLayoutInfoN: c.plain_int32 = _UNKNOWN
    BLayoutInfoG: c.plain_int32 = _UNKNOWN
    BLayoutInfoD: c.plain_int32 = _UNKNOWN
    CLayoutInfoB: c.plain_int32 = _UNKNOWN
    CLayoutInfoS1: c.plain_int32 = _UNKNOWN
    CLayoutInfoN: c.plain_int32 = _UNKNOWN
    CLayoutInfoG: c.plain_int32 = _UNKNOWN
    CLayoutInfoS2: c.plain_int32 = _UNKNOWN
    BatchNum: c.plain_int32 = _UNKNOWN
    mxTypePara: c.plain_int32 = _UNKNOWN
    cfg: MatmulConfig = CFG_NORM


def GetMatmulApiTiling(
    A_TYPE: MatmulType,
    B_TYPE: MatmulType,
    C_TYPE: MatmulType,
    BIAS_TYPE: MatmulType,
    mmCFG: MatmulConfig,
    l1Size: int = _L1_BYTES,
) -> MatmulApiStaticTiling:
    """The tiling that the shapes in `mmCFG` settle; see `MatmulShapeParams`.

    Pipe: none. Types: those of Matmul.
    """
    # ascendsim/matmul/constant_tiling.h has the same rule, since C++ needs it at compile time.
    t = MatmulApiStaticTiling(cfg=mmCFG)
    if not (mmCFG.basicM and mmCFG.basicN and mmCFG.basicK):
        return t
    t.baseM, t.baseN, t.baseK = mmCFG.basicM, mmCFG.basicN, mmCFG.basicK
    a_bytes = t.baseM * t.baseK * bit_width(A_TYPE.dtype) // 8
    b_bytes = t.baseN * t.baseK * bit_width(B_TYPE.dtype) // 8
    t.dbL0A, t.dbL0B = (2 if 2 * nbytes <= _L0_BYTES else 1 for nbytes in (a_bytes, b_bytes))
    t.isBias = int(mmCFG.enableSetBias)
    if not (mmCFG.singleCoreM and mmCFG.singleCoreN and mmCFG.singleCoreK):
        return t
    t.M = t.singleCoreM = mmCFG.singleCoreM
    t.N = t.singleCoreN = mmCFG.singleCoreN
    t.Ka = t.Kb = t.singleCoreK = mmCFG.singleCoreK
    steps = ceil_div(t.singleCoreK, t.baseK)
    room = max((l1Size - t.isBias * 4 * t.baseN) // (a_bytes + b_bytes), 1)
    t.stepKa = t.stepKb = steps if steps <= room else max(room // 2, 1)
    t.depthA1 = t.depthB1 = steps if steps <= room else min(2 * t.stepKa, room)
    t.stepM = t.stepN = t.dbL0C = 1
    t.iterateOrder = 0
    return t


def with_constants(tiling: TCubeTiling | None, constants: MatmulApiStaticTiling) -> TCubeTiling:
    known = asdict(constants, filter=lambda field, value: field.name != "cfg" and value != _UNKNOWN)
    return evolve(tiling or TCubeTiling(), **known)
