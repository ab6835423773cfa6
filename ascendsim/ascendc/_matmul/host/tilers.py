"""The vendor's tilers: each gathers what is asked of a product, and `planning` chooses."""

import warnings
from operator import index
from typing import TypeAlias

from attrs import asdict, evolve
from numpy.typing import DTypeLike

from ascendsim.ascendc._matmul.config import ScheduleType
from ascendsim.ascendc._matmul.host.options import (
    DataType,
    DequantType,
    MatmulConfigParams,
    MatrixMadType,
    MatrixTraverse,
    PlatformInfo,
    element_of,
)
from ascendsim.ascendc._matmul.host.planning import Extent, NoTilingError, Request, Room, plan
from ascendsim.ascendc._matmul.host.platform import CoreMemType, PlatformAscendC
from ascendsim.ascendc._matmul.host.recorded import recorded_tiling
from ascendsim.ascendc._matmul.tiling import ORDER_M, ORDER_N, TCubeTiling
from ascendsim.ascendc._matmul.types import INPUT_TYPES, UB_POSITIONS, CubeFormat
from ascendsim.ascendc._tensors.positions import TPosition
from ascendsim.memory.dtypes import F32, DType
from ascendsim.memory.units import FRACTAL_SIDE, block_elements, ceil_div
from ascendsim.prototypes import cpp

__all__ = [
    "BatchMatmulTiling",
    "MatmulApiTiling",
    "MultiCoreMatmulTiling",
]

Element: TypeAlias = DataType | DTypeLike

_DONE, _FAILED = 0, -1
_ORDERS = {MatrixTraverse.FIRSTM: ORDER_M, MatrixTraverse.FIRSTN: ORDER_N}
_TYPE = "TPosition pos, CubeFormat type, matmul_tiling::DataType dataType"
_LAYOUT = "(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) -> 0"


def _sizes(*names: str) -> str:
    """The prototype of a setter whose sizes are -1 unless they are given."""
    return f"({', '.join(f'int32_t {name} = -1' for name in names)}) -> int32_t"


def _room_of(platform: PlatformAscendC | PlatformInfo) -> Room:
    if isinstance(platform, PlatformInfo):
        p, bias_table = platform, PlatformAscendC().GetCoreMemSize(CoreMemType.BT)
        return Room(*map(int, (p.l1Size, p.l0ASize, p.l0BSize, p.l0CSize, p.ubSize, bias_table)))
    if not isinstance(platform, PlatformAscendC):
        raise TypeError(f"a tiler takes a PlatformAscendC or a PlatformInfo, got {platform!r}")
    memories = ("L1", "L0_A", "L0_B", "L0_C", "UB", "BT")
    return Room(*(platform.GetCoreMemSize(CoreMemType[name]) for name in memories))


def _limit(extents: list[Extent], most: tuple[int, ...], least: tuple[int, ...]) -> int:
    for extent, high, low in zip(extents, most, least, strict=True):
        extent.most = high if high > 0 else extent.most
        extent.least = low if low > 0 else extent.least
    return _DONE


class MatmulApiTiling:
    """Tiles a product for one core. A setter gives 0, or -1 if it refuses its arguments.

    Its choices are legal, but may differ from those of the vendor's tiler.

    Pipe: none (host). Types: half, bfloat16_t, float32, int8_t, int4b_t.
    """

    def __init__(self, platform: PlatformAscendC | PlatformInfo | None = None) -> None:
        self._request = request = Request(_room_of(platform or PlatformAscendC()))
        self._axes = (request.m, request.n, request.k)
        self._inputs: dict[str, DType | None] = {"A": F32, "B": F32}
        self._shape, self._whole = (-1, -1, -1), (-1, -1, -1, -1)
        self._batches: dict[str, int] = {}  # fields of the tiling
        self._tiling = TCubeTiling()

    @cpp(f"({_TYPE}, bool isTrans = false) -> 0", host=True)
    def SetAType(
        self, pos: TPosition, type: CubeFormat, dataType: Element, isTrans: bool = False
    ) -> int:
        """Describe A, as its `MatmulType` does. `dataType` may be a NumPy type."""
        self._inputs["A"], self._request.a_k_down = element_of(dataType), bool(isTrans)
        return _DONE

    @cpp(f"({_TYPE}, bool isTrans = false) -> 0", host=True)
    def SetBType(
        self, pos: TPosition, type: CubeFormat, dataType: Element, isTrans: bool = False
    ) -> int:
        """Describe B."""
        self._inputs["B"], self._request.b_k_down = element_of(dataType), not isTrans
        return _DONE

    @cpp(f"({_TYPE}) -> 0", host=True)
    def SetCType(self, pos: TPosition, type: CubeFormat, dataType: Element) -> int:
        """Describe C. If it is in UB, a tile of it must fit there."""
        self._request.result = element_of(dataType) or F32
        self._request.result_in_ub = pos in UB_POSITIONS
        return _DONE

    @cpp(f"({_TYPE}) -> 0", host=True)
    def SetBiasType(self, pos: TPosition, type: CubeFormat, dataType: Element) -> int:
        """Describe the bias. Room is left for four bytes a column, whatever its type."""
        return _DONE

    @cpp("(bool isBiasIn = false) -> 0", host=True)
    def EnableBias(self, isBiasIn: bool = False) -> int:
        """Say whether a bias is added. `SetBias` is its older name."""
        self._request.bias = bool(isBiasIn)
        return _DONE

    SetBias = EnableBias

    @cpp("(matmul_tiling::DequantType dequantType) -> 0", host=True)
    def SetDequantType(self, dequantType: DequantType) -> int:
        """`TENSOR` leaves room in L1 for a quantisation word for each column."""
        self._request.quantisation_words = dequantType == DequantType.TENSOR
        return _DONE

    @cpp("(int32_t m, int32_t n, int32_t k) -> 0", host=True)
    def SetShape(self, m: int, n: int, k: int) -> int:
        """The extent of the product; -1 stands for that of the whole matrices."""
        self._shape = (index(m), index(n), index(k))
        return _DONE

    @cpp("(int32_t orgMIn, int32_t orgNIn, int32_t orgKaIn, [int32_t orgKbIn]) -> 0", host=True)
    def SetOrgShape(
        self, orgMIn: int, orgNIn: int, orgKaIn: int, orgKbIn: int | None = None
    ) -> int:
        """The extent of the whole matrices, which gives their row pitches."""
        k_of_b = orgKaIn if orgKbIn is None else orgKbIn
        self._whole = (index(orgMIn), index(orgNIn), index(orgKaIn), index(k_of_b))
        return _DONE

    @cpp(_sizes("baseMIn", "baseNIn", "baseKIn"), host=True)
    def SetFixSplit(self, baseMIn: int = -1, baseNIn: int = -1, baseKIn: int = -1) -> int:
        """Fix the sides of a tile, at multiples of 16; K, of the elements in 32 B."""
        granules = (FRACTAL_SIDE, FRACTAL_SIDE, block_elements(self._inputs["A"] or F32))
        sizes = (baseMIn, baseNIn, baseKIn)
        for axis, size, granule in zip(self._axes, sizes, granules, strict=True):
            if size != -1:
                if size < 1 or size % granule:
                    return _FAILED
                axis.base.fixed = size
        return _DONE

    @cpp(_sizes("maxBaseM", "maxBaseN", "maxBaseK", "minBaseM", "minBaseN", "minBaseK"), host=True)
    def SetSplitRange(
        self,
        maxBaseM: int = -1,
        maxBaseN: int = -1,
        maxBaseK: int = -1,
        minBaseM: int = -1,
        minBaseN: int = -1,
        minBaseK: int = -1,
    ) -> int:
        """Bound the sides of a tile."""
        bases = [axis.base for axis in self._axes]
        return _limit(bases, (maxBaseM, maxBaseN, maxBaseK), (minBaseM, minBaseN, minBaseK))

    @cpp(_sizes("l1Size", "l0CSize", "ubSize", "btSize"), host=True)
    def SetBufferSpace(
        self, l1Size: int = -1, l0CSize: int = -1, ubSize: int = -1, btSize: int = -1
    ) -> int:
        """Use no more than these bytes of each memory."""
        asked = {"l1": l1Size, "l0c": l0CSize, "ub": ubSize, "bias_table": btSize}
        limits, room = {key: size for key, size in asked.items() if size != -1}, self._request.room
        if not all(0 <= size <= getattr(room, key) for key, size in limits.items()):
            return _FAILED
        self._request.room = evolve(room, **limits)
        return _DONE

    @cpp("(matmul_tiling::MatrixTraverse traverse) -> 0", host=True)
    def SetTraverse(self, traverse: MatrixTraverse) -> int:
        """Have `Iterate` move along M first, or along N."""
        self._request.order = _ORDERS.get(MatrixTraverse(traverse))
        return _DONE

    @cpp(
        "(matmul_tiling::MatmulConfigParams configParams)",
        "(int32_t configParams = 1, bool enableL1CacheUBIn = false,"
        " ScheduleType scheduleTypeIn = ScheduleType::INNER_PRODUCT,"
        " matmul_tiling::MatrixTraverse traverseIn = matmul_tiling::MatrixTraverse::NOSET,"
        " bool enVecND2NZIn = false)",
        host=True,
    )
    def SetMatmulConfigParams(
        self,
        configParams: MatmulConfigParams | int = 1,
        enableL1CacheUBIn: bool = False,
        scheduleTypeIn: ScheduleType = ScheduleType.INNER_PRODUCT,
        traverseIn: MatrixTraverse = MatrixTraverse.NOSET,
        enVecND2NZIn: bool = False,
    ) -> None:
        """Takes a `MatmulConfigParams`, or its fields. Every tiling suits every template."""
        if isinstance(configParams, MatmulConfigParams):
            traverseIn = configParams.traverse
        self.SetTraverse(traverseIn)

    @cpp("(matmul_tiling::MatrixMadType madType) -> int32_t", host=True)
    def SetMadType(self, madType: MatrixMadType) -> int:
        """HF32 needs no other tiling. A2 has no `MXMODE`."""
        return _FAILED if madType == MatrixMadType.MXMODE else _DONE

    @cpp("(bool isSparseIn = false) -> 0", host=True)
    def SetSparse(self, isSparseIn: bool = False) -> int:
        """Say that B keeps two of every four terms, so that a tile has a multiple of 64."""
        self._request.k_granule = 64 if isSparseIn else 1
        return _DONE

    @cpp("(bool a, bool b, bool c, bool bias, bool _in = true, bool _out = true) -> 0", host=True)
    def SetDoubleBuffer(self, a: bool, b: bool, c: bool, bias: bool, *conversions: bool) -> int:
        """Has no effect, as in the vendor's tiler."""
        return _DONE

    @cpp("() -> bool", host=True)
    def EnableL1BankConflictOptimise(self) -> bool:
        """False: it is for later chips."""
        return False

    @cpp(_LAYOUT, host=True)
    def SetALayout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        """The axes of a batch of A."""
        return self._set_layout("A", B=b, S=s, N=n, G=g, D=d)

    @cpp(_LAYOUT, host=True)
    def SetBLayout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        """The axes of a batch of B."""
        return self._set_layout("B", B=b, S=s, N=n, G=g, D=d)

    @cpp(_LAYOUT, host=True)
    def SetCLayout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        """The axes of a batch of C."""
        return self._set_layout("C", B=b, S1=s, N=n, G=g, S2=d)

    def _set_layout(self, matrix: str, **axes: int) -> int:
        self._batches |= {f"{matrix}LayoutInfo{axis}": size for axis, size in axes.items()}
        return _DONE

    @cpp("(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) -> 0", host=True)
    def SetBatchInfoForNormal(self, batchA: int, batchB: int, m: int, n: int, k: int) -> int:
        """The axes of batches whose matrices follow one another."""
        self.SetALayout(batchA, m, 1, 1, k)
        self.SetBLayout(batchB, n, 1, 1, k)
        return self.SetCLayout(max(batchA, batchB), m, 1, 1, n)

    @cpp("(int32_t batch) -> 0", host=True)
    def SetBatchNum(self, batch: int) -> int:
        """The most products that one `IterateBatch` computes."""
        self._batches["BatchNum"] = batch
        return _DONE

    @cpp("(TCubeTiling& tiling) -> int64_t", host=True)
    def GetTiling(self, tiling: TCubeTiling) -> int:
        """Fill in `tiling` and give 0; or give -1, with a warning that says why."""
        try:
            self._tiling = self._choose()
        except NoTilingError as reason:
            warnings.warn(f"GetTiling gives -1: {reason}", stacklevel=2)
            return _FAILED
        for name, value in asdict(self._tiling).items():
            setattr(tiling, name, value)
        return _DONE

    def _choose(self) -> TCubeTiling:
        request, dtype = self._request, self._inputs["A"]
        if dtype is None or dtype not in INPUT_TYPES or dtype != self._inputs["B"]:
            raise NoTilingError("A and B must both be half, bfloat16_t, float32, int8_t or int4b_t")
        m, n, ka, kb = self._whole if max(self._whole) > 0 else (*self._shape, self._shape[2])
        for axis, size, whole in zip(self._axes, self._shape, (m, n, min(ka, kb)), strict=True):
            axis.size = whole if size == -1 else size
        if min(m, n, ka, kb, *(axis.size for axis in self._axes)) < 1:
            raise NoTilingError("M, N and K must be at least 1: call SetShape and SetOrgShape")
        if request.cores < 1:
            raise NoTilingError(f"SetDim was given {request.cores} cores")
        # A kernel shares batches out by itself.
        cores = 1 if self._batches.get("BatchNum") else request.cores
        return recorded_tiling(m, n, ka, kb) or evolve(
            plan(evolve(request, dtype=dtype, cores=cores)),
            M=m, N=n, Ka=ka, Kb=kb, batchM=1, batchN=1, singleBatchM=1, singleBatchN=1,
            **self._batches,
        )  # fmt: skip

    @cpp("() -> int32_t", host=True)
    def GetBaseM(self) -> int:
        """`baseM` as it was fixed, or else that of the last tiling."""
        return self._axes[0].base.fixed or self._tiling.baseM

    @cpp("() -> int32_t", host=True)
    def GetBaseN(self) -> int:
        """`baseN` as it was fixed, or else that of the last tiling."""
        return self._axes[1].base.fixed or self._tiling.baseN

    @cpp("() -> int32_t", host=True)
    def GetBaseK(self) -> int:
        """`baseK` as it was fixed, or else that of the last tiling."""
        return self._axes[2].base.fixed or self._tiling.baseK

    def _cores(self) -> tuple[int, int, int]:
        t, request = self._tiling, self._request
        down = ceil_div(request.m.size, t.singleCoreM or 1)
        return t.usedCoreNum, down, ceil_div(request.n.size, t.singleCoreN or 1)


class MultiCoreMatmulTiling(MatmulApiTiling):
    """Also shares the product between cores. Parts are numbered down M first.

    Pipe: none (host). Types: half, bfloat16_t, float32, int8_t, int4b_t.
    """

    @cpp("(int32_t dim) -> 0", host=True)
    def SetDim(self, dim: int) -> int:
        """The most cores to use: vector cores for the client/server Matmul, else cube cores."""
        self._request.cores = dim
        return _DONE

    @cpp(_sizes("singleMIn", "singleNIn", "singleKIn"), host=True)
    def SetSingleShape(self, singleMIn: int = -1, singleNIn: int = -1, singleKIn: int = -1) -> int:
        """Fix the sides of a core's part."""
        for axis, size in zip(self._axes, (singleMIn, singleNIn, singleKIn), strict=True):
            axis.part.fixed = size if size > 0 else axis.part.fixed
        return _DONE

    @cpp(_sizes("maxM", "maxN", "maxK", "minM", "minN", "minK"), host=True)
    def SetSingleRange(
        self,
        maxM: int = -1,
        maxN: int = -1,
        maxK: int = -1,
        minM: int = -1,
        minN: int = -1,
        minK: int = -1,
    ) -> int:
        """Bound the sides of a core's part."""
        return _limit([axis.part for axis in self._axes], (maxM, maxN, maxK), (minM, minN, minK))

    @cpp("(int32_t alignM, int32_t alignN, int32_t alignK) -> 0", host=True)
    def SetAlignSplit(self, alignM: int, alignN: int, alignK: int) -> int:
        """Cut between cores only at multiples of these."""
        for axis, align in zip(self._axes, (alignM, alignN, alignK), strict=True):
            axis.align = align if align > 0 else axis.align
        return _DONE

    @cpp("(bool flag)", host=True)
    def EnableMultiCoreSplitK(self, flag: bool) -> None:
        """Let spare cores share K; the kernel must then add atomically. Formerly `SetSplitK`."""
        self._request.split_k = bool(flag)

    SetSplitK = EnableMultiCoreSplitK

    @cpp("(int32_t& shapeM, int32_t& shapeN, int32_t& shapeK) -> 0", host=True)
    def GetSingleShape(self) -> tuple[int, int, int]:
        """The sides of a core's part in the last tiling."""
        return self._tiling.singleCoreM, self._tiling.singleCoreN, self._tiling.singleCoreK

    @cpp("(int32_t& dim, int32_t& mDim, int32_t& nDim) -> 0", host=True)
    def GetCoreNum(self) -> tuple[int, int, int]:
        """The cores of the last tiling: in all, along M and along N."""
        return self._cores()


class BatchMatmulTiling(MatmulApiTiling):
    """Tiles the products of a batch for one core.

    Pipe: none (host). Types: half, bfloat16_t, float32, int8_t.
    """

    @cpp(
        "(int32_t& dim, int32_t& mDim, int32_t& nDim, int32_t& batchCoreM, int32_t& batchCoreN)"
        " -> 0",
        host=True,
    )
    def GetCoreNum(self) -> tuple[int, int, int, int, int]:
        """The cores of the last tiling: in all, along M and N, and along the two batch axes."""
        return *self._cores(), 1, 1
