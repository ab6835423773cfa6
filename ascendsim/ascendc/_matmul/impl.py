"""`MatmulImpl`: the Matmul object of a kernel that drives the cube core itself."""

from attrs import evolve

from ascendsim.ascendc._matmul.batches import Batch, iterate_batch
from ascendsim.ascendc._matmul.config import CFG_NORM, MatmulConfig
from ascendsim.ascendc._matmul.product import Product
from ascendsim.ascendc._matmul.setters import Change, Setters, address_of
from ascendsim.ascendc._matmul.static_tiling import MatmulApiStaticTiling
from ascendsim.ascendc._matmul.template import MatmulCallBackFunc, MatmulPolicy, Template
from ascendsim.ascendc._matmul.tiling import TCubeTiling
from ascendsim.ascendc._matmul.types import L1_POSITIONS, MatmulType, accumulator_of
from ascendsim.ascendc._resources.pipe import GetTPipePtr, TPipe
from ascendsim.ascendc._tensors.positions import TPosition
from ascendsim.ascendc._tensors.tensors import LocalTensor, Tensor
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import Int
from ascendsim.memory.spaces import GM, L0C, L1
from ascendsim.prototypes import cpp

__all__ = ["MatmulImpl"]

_OUTPUTS = ("GlobalTensor<DstT> gm", "LocalTensor<DstT> gm")


class MatmulImpl(Setters):
    """C = A x B (+ bias) on the calling cube core, tile by tile.

    The operands are in GM or L1. The kernel offsets them to its own part; the object never looks
    at the block index. On a vector core every method does nothing, and `sync` never matters.

    Pipe: MTE2, MTE1, M and FIX. Types: half, bfloat16_t, float32, int8_t, int4b_t.
    """

    def __init__(
        self,
        A_TYPE: MatmulType,
        B_TYPE: MatmulType,
        C_TYPE: MatmulType,
        BIAS_TYPE: MatmulType | None = None,
        config: MatmulConfig | MatmulApiStaticTiling = CFG_NORM,
        MM_CB: MatmulCallBackFunc | None = None,
        MATMUL_POLICY: MatmulPolicy = MatmulPolicy.MatmulPolicy,
    ) -> None:
        self._template = Template.of(
            A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, config, MM_CB, MATMUL_POLICY
        )
        self._made: Product
        self._batch = Batch(1, 1)

    @property
    def _product(self) -> Product:
        assert self._tiling
        return self._made

    def _is_idle(self) -> bool:
        return internal.core_kind() != "aic"

    def _apply(self, change: Change, at_once: bool = False) -> None:
        change(self._product)

    def _destination(self, call: str, tensor: object) -> Pointer:
        kind = self._template.c
        return address_of(call, tensor, kind.dtype, L1 if kind.pos in L1_POSITIONS else GM)

    @cpp("(::ascendsim::GivenTiling cubeTiling, TPipe* _tpipe = nullptr)")
    @internal.api("aic")
    def Init(self, cubeTiling: TCubeTiling | None, tpipe: TPipe | None = None) -> None:
        """Take the shapes from the tiling, and allocate L1, L0 and the bias table.

        With constant tiling, `cubeTiling` may be None. Objects that are made one after another
        share their part of L1.

        Pipe: S. Types: none.
        """
        pipe = GetTPipePtr() if tpipe is None else tpipe
        if not isinstance(pipe, TPipe):
            raise TypeError(f"MatmulImpl.Init needs the kernel's TPipe, got {pipe!r}")
        tiling = self._adopt(cubeTiling)
        self._made = Product(self._template, tiling, pipe)
        self._batch = Batch(tiling.BatchNum, tiling.BatchNum)

    @cpp(
        "<bool sync = true>(bool enPartialSum = false) -> bool",
        "<bool sync = true, T>(bool enPartialSum, LocalTensor<T> localCmatrix) -> bool",
    )
    @internal.api("aic")
    def Iterate(
        self,
        enPartialSum: bool = False,
        localCmatrix: LocalTensor | None = None,
        *,
        sync: bool = True,
    ) -> bool:
        """Compute the next tile of C into L0C, over all of K; False when none is left.

        `enPartialSum` adds to what L0C holds, needs a C of one tile, and turns the bias off until
        the next `SetBias`. If C is at CO1, the tile goes to `localCmatrix`, and the kernel stores
        it.

        Pipe: MTE2, MTE1 and M. Types: those of A and B.
        """
        into = None
        if localCmatrix is not None or self._template.c.pos is TPosition.CO1:
            into = address_of("Iterate", localCmatrix, accumulator_of(self._template.a.dtype), L0C)
        return self._product.iterate(bool(enPartialSum), into)

    @cpp(
        *(
            f"<bool sync = true>({dst}, uint8_t enAtomic = 0, bool enSequentialWrite = false)"
            for dst in _OUTPUTS
        )
    )
    @internal.api("aic", co2Local="gm")
    def GetTensorC(
        self, gm: Tensor, enAtomic: int = 0, enSequentialWrite: bool = False, *, sync: bool = True
    ) -> None:
        """Store the tile just computed: in its place in C, or densely at the start of `gm`.

        `enAtomic` is 1 to add, 2 for the maximum or 3 for the minimum; it leaves atomics off.

        Pipe: FIX. Types: that of C.
        """
        self._product.store(self._destination("GetTensorC", gm), enAtomic, bool(enSequentialWrite))

    @cpp(
        "<bool sync = true>(GlobalTensor<DstT> gm, uint8_t enAtomic = 0,"
        " bool enSequentialWrite = false, bool waitIterateAll = false, bool fakeMsg = false)",
        "<bool sync = true>(LocalTensor<DstT> gm, uint8_t enAtomic = 0)",
    )
    @internal.api("aic", ubCmatrix="gm")
    def IterateAll(
        self,
        gm: Tensor,
        enAtomic: int = 0,
        enSequentialWrite: bool = False,
        waitIterateAll: bool = False,
        fakeMsg: bool = False,
        *,
        sync: bool = True,
    ) -> None:
        """Compute and store every remaining tile. The arguments after `enAtomic` have no effect.

        Pipe: MTE2, MTE1, M and FIX. Types: those of A, B and C.
        """
        self._product.iterate_all(self._destination("IterateAll", gm), enAtomic)

    @cpp("(int32_t batchA, int32_t batchB)")
    @internal.api("aic")
    def SetBatchNum(self, batchA: Int, batchB: Int) -> None:
        """Say how many matrices of A and of B `IterateBatch` takes. The fewer are repeated.

        Pipe: S. Types: none.
        """
        call = "SetBatchNum"
        self._batch = Batch(
            internal.integer(call, "batchA", batchA), internal.integer(call, "batchB", batchB)
        )

    @cpp(
        *(
            f"({dst}, bool enPartialSum, uint8_t enAtomic, bool enSequentialWrite, uint32_t"
            " matrixStrideA = 0, uint32_t matrixStrideB = 0, uint32_t matrixStrideC = 0)"
            for dst in _OUTPUTS
        )
    )
    @internal.api("aic", ubCmatrix="gm")
    def IterateBatch(
        self,
        gm: Tensor,
        enPartialSum: bool,
        enAtomic: int,
        enSequentialWrite: bool,
        matrixStrideA: int = 0,
        matrixStrideB: int = 0,
        matrixStrideC: int = 0,
    ) -> None:
        """Compute and store a batch of products, whose matrices lie as their `layout` says.

        Pipe: MTE2, MTE1, M and FIX. Types: those of A, B and C.
        """
        batch = evolve(
            self._batch,
            sequential=bool(enSequentialWrite),
            a_stride=matrixStrideA,
            b_stride=matrixStrideB,
            accumulate=bool(enPartialSum),
            atomic=enAtomic,
        )
        batch.check("IterateBatch", self._template)
        iterate_batch(self._product, self._destination("IterateBatch", gm), batch)

    @cpp("()")
    @internal.api("aic")
    def End(self) -> None:
        """Release the L1 slots and their flags. Call it before using another Matmul object.

        Pipe: MTE2, FIX and M. Types: none.
        """
        self._product.close()
