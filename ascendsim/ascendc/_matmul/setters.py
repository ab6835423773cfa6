"""The methods that `MatmulImpl` and `Matmul` have in common: those that describe a product."""

from collections.abc import Callable
from typing import Any, SupportsFloat

from ascendsim.ascendc._cube.mmad import SetHF32Mode, SetHF32TransMode
from ascendsim.ascendc._matmul.operands import Sparse
from ascendsim.ascendc._matmul.product import Product, Shape
from ascendsim.ascendc._matmul.template import Template
from ascendsim.ascendc._matmul.tiling import TCubeTiling
from ascendsim.ascendc._matmul.types import (
    L1_POSITIONS,
    UB_POSITIONS,
    CubeFormat,
    MatmulType,
    require_bias_type,
)
from ascendsim.ascendc._tensors.tensors import GlobalTensor, LocalTensor, Tensor
from ascendsim.cce import Pointer, get_subblockid
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import U8, U64, DType, Int, type_name
from ascendsim.memory.spaces import GM, L1, UB, Space
from ascendsim.prototypes import cpp

Change = Callable[[Product], object]


def address_of(call: str, tensor: object, dtype: DType, *spaces: Space) -> Pointer:
    """Where an argument is, which must be a tensor of `dtype` in one of `spaces`."""
    kind = "GlobalTensor" if spaces == (GM,) else "tensor in " + " or ".join(s.name for s in spaces)
    if not isinstance(tensor, Tensor) or tensor.GetPhyAddr().space not in spaces:
        raise TypeError(f"{call} needs a {kind}, got {tensor!r}")
    if tensor.dtype != dtype:
        wanted, given = type_name(dtype), type_name(tensor.dtype)
        raise TypeError(f"{call} needs a {kind} of {wanted}, but this one is of {given}")
    return tensor.GetPhyAddr()


def spaces_of(kind: MatmulType) -> tuple[Space, ...]:
    """Where the tensor of an operand may be. What is in UB reaches the cube core through GM."""
    if kind.pos in UB_POSITIONS:
        return (UB, GM)
    return (L1,) if kind.pos in L1_POSITIONS else (GM,)


class Setters:
    _template: Template
    _tiling_given: TCubeTiling | None = None
    _shape: Shape = (0, 0, 0)
    _sub_block: int | None = None

    def _is_idle(self) -> bool:
        """Whether this core has no part in the object, so that its methods do nothing."""
        raise NotImplementedError

    def _apply(self, change: Change, at_once: bool = False) -> None:
        """Make a change on the cube core, by the time that it next computes."""
        raise NotImplementedError

    def _reach(self, role: str, tensor: LocalTensor) -> Pointer:
        """Where the cube core finds the contents of a tensor in UB."""
        raise TypeError(f"the cube core cannot read {role} in UB; use Matmul on a vector core")

    def _restart(self) -> None:
        """The next `Iterate` starts from the first tile."""

    def _use_bias(self, bias: Pointer | None) -> None:
        self._apply(lambda product: product.set_bias(bias))

    @property
    def _tiling(self) -> TCubeTiling:
        if self._tiling_given is None:
            raise ValueError(
                f"this {type(self).__name__} has no tiling yet: give one to REGIST_MATMUL_OBJ, "
                "or call `Init(tiling, pipe)` first"
            )
        return self._tiling_given

    def _adopt(self, given: TCubeTiling | None) -> TCubeTiling:
        t = self._tiling_given = self._template.tiling(given)
        self._shape = (t.singleCoreM, t.singleCoreN, t.singleCoreK)
        return t

    def _input(self, call: str, role: str, tensor: Any, kind: MatmulType) -> Pointer:
        at = address_of(call, tensor, kind.dtype, *spaces_of(kind))
        return self._reach(role, tensor) if at.space is UB else at

    @cpp(
        "(int orgM, int orgN, int orgKa)",
        "(int orgM, int orgN, int orgKa, int orgKb, int orgKc = 0)",
    )
    @internal.api(M="orgM", N="orgN", K="orgKa", orgK="orgKa", Ka="orgKa", Kb="orgKb", Kc="orgKc")
    def SetOrgShape(
        self, orgM: Int, orgN: Int, orgKa: Int, orgKb: Int | None = None, orgKc: Int = 0
    ) -> None:
        """Set the row pitches: Ka for A (M if transposed), N for B (Kb if so), Kc or N for C.

        Pipe: S. Types: none.
        """
        given = {"orgM": orgM, "orgN": orgN, "orgKa": orgKa}
        given |= {"orgKb": orgKa if orgKb is None else orgKb, "orgKc": orgKc}
        if not self._is_idle():
            sizes = [internal.integer("SetOrgShape", *item) for item in given.items()]
            self._apply(lambda product: product.set_whole(*sizes), at_once=True)

    @cpp("(int singleM, int singleN, int singleK)")
    @internal.api(m="singleM", n="singleN", k="singleK")
    def SetSingleShape(self, singleM: Int, singleN: Int, singleK: Int) -> None:
        """Set the extent of this core's part, until it is set again; -1 keeps a value.

        Pipe: S. Types: none.
        """
        self._reshape("SetSingleShape", singleM=singleM, singleN=singleN, singleK=singleK)

    @cpp("(int tailM = -1, int tailN = -1, int tailK = -1)")
    @internal.api(m="tailM", n="tailN", k="tailK")
    def SetTail(self, tailM: Int = -1, tailN: Int = -1, tailK: Int = -1) -> None:
        """`SetSingleShape`, with every value kept by default.

        Pipe: S. Types: none.
        """
        self._reshape("SetTail", tailM=tailM, tailN=tailN, tailK=tailK)

    def _reshape(self, call: str, **sizes: Int) -> None:
        if self._is_idle():
            return
        m, n, k = (
            old if size == -1 else internal.integer(call, name, size)
            for (name, size), old in zip(sizes.items(), self._shape, strict=True)
        )
        self._shape = (m, n, k)
        self._apply(lambda product: product.reshape((m, n, k)))

    @cpp(
        "(GlobalTensor<SrcAT> gm, bool isTransposeA = false)",
        "(LocalTensor<SrcAT> gm, bool isTransposeA = false)",
        "(SrcAT gm)",
    )
    @internal.api(isTranspose="isTransposeA", leftMatrix="gm", aScalar="gm")
    def SetTensorA(self, gm: Tensor | SupportsFloat, isTransposeA: bool = False) -> None:
        """Give A, stored as [M, K] or transposed as [K, M], and start again from the first tile.

        In SCALAR format it is a number, which stands for a row of K such.

        Pipe: S; MTE3 from UB. Types: that of A.
        """
        self._set_operand("A", self._template.a, gm, bool(isTransposeA))

    @cpp(
        "(GlobalTensor<SrcBT> gm, bool isTransposeB = false)",
        "(LocalTensor<SrcBT> gm, bool isTransposeB = false)",
    )
    @internal.api(isTranspose="isTransposeB", rightMatrix="gm")
    def SetTensorB(self, gm: Tensor, isTransposeB: bool = False) -> None:
        """Give B, stored as [K, N] or transposed as [N, K], and start again from the first tile.

        Pipe: S; MTE3 from UB. Types: that of B.
        """
        self._set_operand("B", self._template.b, gm, bool(isTransposeB))

    def _set_operand(self, name: str, kind: MatmulType, given: Any, transposed: bool) -> None:
        call = f"SetTensor{name}"
        if self._is_idle():
            internal.skip(call, given)
            return
        # Only the fractals of 16-bit types are square, so that a tile fits either way round.
        if transposed != kind.isTrans and kind.dtype.itemsize != 2:
            raise ValueError(
                f"{call}: an operand of {type_name(kind.dtype)} must be transposed if, and "
                "only if, its MatmulType has `isTrans=True`"
            )
        is_scalar = kind.format is CubeFormat.SCALAR
        source = float(given) if is_scalar else self._input(call, name, given, kind)
        self._apply(lambda product: product.set_operand(name, source, transposed == (name == "A")))
        self._restart()

    @cpp("(GlobalTensor<BiasT> biasGlobal)", "(LocalTensor<BiasT> biasGlobal)")
    @internal.api(inputBias="biasGlobal")
    def SetBias(self, biasGlobal: Tensor) -> None:
        """Add these `singleCoreN` values to every row of C. A client says so for each product.

        Pipe: S; MTE3 from UB. Types: float32 or half for float inputs; int32_t for integer ones.
        """
        if self._is_idle():
            return
        if not self._tiling.isBias:
            raise ValueError("SetBias needs a TCubeTiling with `isBias` = 1")
        require_bias_type(self._template.a.dtype, self._template.bias.dtype)
        self._use_bias(self._input("SetBias", "the bias", biasGlobal, self._template.bias))

    @cpp("()")
    @internal.api()
    def DisableBias(self) -> None:
        """Stop adding the bias. `ClearBias` is its older name.

        Pipe: S. Types: none.
        """
        if not self._is_idle():
            self._use_bias(None)

    ClearBias = DisableBias

    @cpp("(uint64_t quantScalar)")
    @internal.api()
    def SetQuantScalar(self, quantScalar: Int) -> None:
        """Quantise all of C with one word; see `cce.set_quant_pre` for its fields.

        Pipe: S. Types: uint64_t.
        """
        if not self._is_idle():
            word = internal.field("SetQuantScalar", "quantScalar", quantScalar, 64)
            self._apply(lambda product: product.output.quantise(word))

    @cpp("(GlobalTensor<uint64_t> quantTensor)", "(LocalTensor<uint64_t> quantTensor)")
    @internal.api()
    def SetQuantVector(self, quantTensor: Tensor) -> None:
        """Quantise C with one word for each column, from GM or L1.

        Pipe: S. Types: uint64_t.
        """
        if not self._is_idle():
            words = address_of("SetQuantVector", quantTensor, U64, GM, L1)
            self._apply(lambda product: product.output.quantise(words))

    @cpp("(GlobalTensor<uint8_t> indexGlobal)")
    @internal.api()
    def SetSparseIndex(self, indexGlobal: GlobalTensor) -> None:
        """Say which terms a sparse B keeps: [N, K / 8] bytes, as NZ with fractals of 16 x 8.

        Pipe: S. Types: uint8_t.
        """

        def change(product: Product) -> None:
            if not isinstance(product.b, Sparse):
                raise TypeError("SetSparseIndex needs a B whose type is a SparseMatmulType")
            product.b.indices = address_of("SetSparseIndex", indexGlobal, U8, GM)
            product.b.forget()

        if not self._is_idle():
            self._apply(change)

    @cpp("(bool enableHF32 = false, int32_t transMode = 0)")
    @internal.api()
    def SetHF32(self, enableHF32: bool = False, transMode: int = 0) -> None:
        """Round float32 inputs to HF32, with ties to even (0) or away from zero (1).

        Pipe: S. Types: float32.
        """

        def change(product: Product) -> None:
            SetHF32Mode(enableHF32)
            SetHF32TransMode(bool(transMode))

        if not self._is_idle():
            self._apply(change, at_once=True)

    @cpp("(uint64_t tilingPtr)")
    @internal.api()
    def SetUserDefInfo(self, tilingPtr: Any) -> None:
        """Set what the callbacks are handed as `tilingPtr`.

        Pipe: S. Types: none.
        """
        if not self._is_idle():
            self._apply(lambda product: setattr(product.hooks, "user_info", tilingPtr), True)

    @cpp("(uint64_t dataPtr)")
    @internal.api()
    def SetSelfDefineData(self, dataPtr: Any) -> None:
        """Set what the callbacks are handed as `dataPtr`.

        Pipe: S. Types: none.
        """
        if not self._is_idle():
            self._apply(lambda product: setattr(product.hooks, "user_data", dataPtr))

    @cpp("(LocalTensor<uint8_t> tmpBuffer)")
    def SetLocalWorkspace(self, tmpBuffer: LocalTensor) -> None:
        """Does nothing: on A2 a Matmul needs no scratch in UB.

        Pipe: none. Types: none.
        """

    @cpp("(uint8_t subBlockIdx)")
    def SetSubBlockIdx(self, subBlockIdx: Int) -> None:
        """Say for which vector core the object works. Only `GetSubBlockIdx` looks.

        Pipe: none. Types: none.
        """
        self._sub_block = internal.integer("SetSubBlockIdx", "subBlockIdx", subBlockIdx)

    @cpp("() -> uint8_t")
    def GetSubBlockIdx(self) -> int:
        """What `SetSubBlockIdx` was given, or else the core's own index in its block.

        Pipe: none. Types: none.
        """
        return get_subblockid() if self._sub_block is None else self._sub_block
