"""`MatmulImpl`: the methods that a kernel calls, and the walk over the tiles of C."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrs import define

from ascendsim.ascendc._matmul.client import missing_method
from ascendsim.ascendc._matmul.config import CFG_NORM, MatmulConfig
from ascendsim.ascendc._matmul.cube import Cube
from ascendsim.ascendc._matmul.l1 import Slots
from ascendsim.ascendc._matmul.operands import Operand
from ascendsim.ascendc._matmul.output import Output, Tile
from ascendsim.ascendc._matmul.tiling import ORDER_M, TCubeTiling, checked, tile_bytes, tile_order
from ascendsim.ascendc._matmul.types import (
    CubeFormat,
    MatmulType,
    accumulator_of,
    check_types,
    require_bias_type,
)
from ascendsim.ascendc._mmad import SetHF32Mode, SetHF32TransMode
from ascendsim.ascendc._pipe import GetTPipePtr, TPipe
from ascendsim.ascendc._positions import TPosition
from ascendsim.ascendc._tensors import GlobalTensor
from ascendsim.cce import Pointer
from ascendsim.cce import _door as door
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import U64, DType, Int, type_name
from ascendsim.memory.units import ceil_div

__all__ = ["MatmulImpl"]


@define
class _State:
    """What `Init` makes."""

    tiling: TCubeTiling
    a: Operand
    b: Operand
    cube: Cube
    output: Output
    shape: tuple[int, ...]  # this core's m, n, k
    bias: Pointer | None = None
    remaining: Iterator[tuple[int, int]] | None = None  # None before the first Iterate
    tile: Tile | None = None  # the one in L0C
    stored: bool = True


class MatmulImpl:
    """C = A x B (+ bias) on the calling cube core, tile by tile, with the Norm template's flags.

    The operands are in GM. The kernel offsets them to its own part; the object never looks at
    the block index. On a vector core every method does nothing.

    Pipe: MTE2, MTE1, M and FIX. Types: half, bfloat16_t, float32, int8_t, int4b_t.
    """

    def __init__(
        self,
        A_TYPE: MatmulType,
        B_TYPE: MatmulType,
        C_TYPE: MatmulType,
        BIAS_TYPE: MatmulType | None = None,
        config: MatmulConfig = CFG_NORM,
    ) -> None:
        self._a, self._b, self._c = A_TYPE, B_TYPE, C_TYPE
        self._bias = C_TYPE if BIAS_TYPE is None else BIAS_TYPE
        check_types(self._a, self._b, self._c, self._bias)
        if not isinstance(config, MatmulConfig):
            raise TypeError(f"`config` of MatmulImpl must be a MatmulConfig, got {config!r}")
        self._config = config
        self._initialised: _State | None = None

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            raise missing_method(self, name)

    @property
    def _state(self) -> _State:
        if self._initialised is None:
            raise ValueError("this MatmulImpl has no tiling yet: call `Init(tiling, pipe)` first")
        return self._initialised

    @door.api("aic")
    def Init(self, cubeTiling: TCubeTiling, tpipe: TPipe | None = None) -> None:
        """Take the shapes from the tiling, and allocate L1, L0 and the bias table.

        Pipe: S. Types: none.
        """
        t = checked(cubeTiling, self._a, self._b)
        pipe = GetTPipePtr() if tpipe is None else tpipe
        if not isinstance(pipe, TPipe):
            raise TypeError(f"MatmulImpl.Init needs the kernel's TPipe, got {pipe!r}")
        dtype, k_steps = self._a.dtype, ceil_div(t.singleCoreK, t.baseK)
        if t.isBias:
            require_bias_type(dtype, self._bias.dtype)
        a_bytes = tile_bytes(dtype, t.baseM, t.baseK, self._a.isTrans)
        b_bytes = tile_bytes(dtype, t.baseN, t.baseK, not self._b.isTrans)
        a_slots = Slots(pipe, TPosition.A1, a_bytes, t.depthA1, k_steps * t.stepM, k_steps)
        b_slots = Slots(pipe, TPosition.B1, b_bytes, t.depthB1, k_steps * t.stepN, k_steps)
        a_group, b_group = (1, t.stepN) if t.iterateOrder == ORDER_M else (t.stepM, 1)
        a = Operand(self._a, a_slots, t.baseM, t.baseK, a_group)
        b = Operand(self._b, b_slots, t.baseN, t.baseK, b_group)
        cube = Cube(pipe, t, a, b, self._config.enUnitFlag)
        output = Output(pipe, self._c, accumulator_of(dtype), t.baseN)
        shape = (t.singleCoreM, t.singleCoreN, t.singleCoreK)
        self._initialised = _State(t, a, b, cube, output, shape)
        self.SetOrgShape(t.M, t.N, t.Ka, t.Kb)

    @door.api("aic", M="orgM", N="orgN", K="orgKa", Ka="orgKa", Kb="orgKb", Kc="orgKc")
    def SetOrgShape(
        self, orgM: Int, orgN: Int, orgKa: Int, orgKb: Int | None = None, orgKc: Int = 0
    ) -> None:
        """Set the row pitches: Ka for A (M if transposed), N for B (Kb if so), Kc or N for C.

        Pipe: S. Types: none.
        """
        given = {
            "orgM": orgM,
            "orgN": orgN,
            "orgKa": orgKa,
            "orgKb": orgKa if orgKb is None else orgKb,
        }
        m, n, ka, kb = (door.integer("SetOrgShape", *item) for item in given.items())
        state = self._state
        for operand, whole in ((state.a, (m, ka)), (state.b, (n, kb))):
            if whole != (operand.whole_outer, operand.whole_k):
                operand.whole_outer, operand.whole_k = whole
                operand.slots.drop_cache()
        state.output.whole_m = m
        state.output.pitch = door.integer("SetOrgShape", "orgKc", orgKc) or n

    @door.api("aic", m="singleM", n="singleN", k="singleK")
    def SetSingleShape(self, singleM: Int, singleN: Int, singleK: Int) -> None:
        """Set the extent of this core's part, until it is set again; -1 keeps a value.

        Pipe: S. Types: none.
        """
        self._reshape("SetSingleShape", singleM=singleM, singleN=singleN, singleK=singleK)

    @door.api("aic", m="tailM", n="tailN", k="tailK")
    def SetTail(self, tailM: Int = -1, tailN: Int = -1, tailK: Int = -1) -> None:
        """`SetSingleShape`, with every value kept by default.

        Pipe: S. Types: none.
        """
        self._reshape("SetTail", tailM=tailM, tailN=tailN, tailK=tailK)

    def _reshape(self, call: str, **sizes: Int) -> None:
        state = self._state
        m, n, k = shape = tuple(
            old if size == -1 else door.integer(call, name, size)
            for (name, size), old in zip(sizes.items(), state.shape, strict=True)
        )
        old_m, old_n, old_k = state.shape
        if (m, k) != (old_m, old_k):
            state.a.slots.drop_cache()
        if (n, k) != (old_n, old_k):
            state.b.slots.drop_cache()
        if shape != state.shape:
            state.shape, state.remaining = shape, None

    @door.api("aic", isTranspose="isTransposeA")
    def SetTensorA(self, gm: GlobalTensor, isTransposeA: bool = False) -> None:
        """Give A, stored as [M, K] or transposed as [K, M], and start again from the first tile.

        Pipe: S. Types: that of A.
        """
        self._set_operand("SetTensorA", self._state.a, gm, isTransposeA, k_down=bool(isTransposeA))

    @door.api("aic", isTranspose="isTransposeB")
    def SetTensorB(self, gm: GlobalTensor, isTransposeB: bool = False) -> None:
        """Give B, stored as [K, N] or transposed as [N, K], and start again from the first tile.

        Pipe: S. Types: that of B.
        """
        self._set_operand("SetTensorB", self._state.b, gm, isTransposeB, k_down=not isTransposeB)

    def _set_operand(
        self, call: str, operand: Operand, gm: GlobalTensor, transposed: bool, k_down: bool
    ) -> None:
        kind = operand.kind
        if transposed and not kind.isTrans:
            raise ValueError(f"{call}: a transposed operand needs `isTrans=True` in its MatmulType")
        if kind.isTrans and not transposed and kind.dtype.itemsize != 2:
            raise ValueError(
                f"{call}: an operand of {type_name(kind.dtype)} whose MatmulType has "
                "`isTrans=True` must be given as transposed"
            )
        operand.gm, operand.k_down = _in_gm(call, gm, kind.dtype), k_down
        operand.slots.drop_cache()
        self._state.remaining = None

    @door.api("aic")
    def SetBias(self, biasGlobal: GlobalTensor) -> None:
        """Add these `singleCoreN` values to every row of C, and start again from the first tile.

        Pipe: S. Types: float32 or half for float inputs; int32_t for integer ones.
        """
        state = self._state
        if not state.tiling.isBias:
            raise ValueError("SetBias needs a TCubeTiling with `isBias` = 1")
        state.bias, state.remaining = _in_gm("SetBias", biasGlobal, self._bias.dtype), None

    @door.api("aic")
    def DisableBias(self) -> None:
        """Stop adding the bias. `ClearBias` is its older name.

        Pipe: S. Types: none.
        """
        self._state.bias = None

    ClearBias = DisableBias

    @door.api("aic")
    def SetQuantScalar(self, quantScalar: Int) -> None:
        """Quantise all of C with one word; see `cce.set_quant_pre` for its fields.

        Pipe: S. Types: uint64_t.
        """
        self._state.output.quantisation = door.field(
            "SetQuantScalar", "quantScalar", quantScalar, 64
        )

    @door.api("aic")
    def SetQuantVector(self, quantTensor: GlobalTensor) -> None:
        """Quantise C with one word for each column.

        Pipe: S. Types: uint64_t.
        """
        self._state.output.quantisation = _in_gm("SetQuantVector", quantTensor, U64)

    @door.api("aic")
    def SetHF32(self, enableHF32: bool = False, transMode: int = 0) -> None:
        """Round float32 inputs to HF32, with ties to even (0) or away from zero (1).

        Pipe: S. Types: float32.
        """
        SetHF32Mode(enableHF32)
        SetHF32TransMode(bool(transMode))

    def SetSubBlockIdx(self, subBlockIdx: Int) -> None:
        """Accepted for the kernels that call it; only a server would use the index.

        Pipe: none. Types: none.
        """

    @door.api("aic")
    def Iterate(self, enPartialSum: bool = False) -> bool:
        """Compute the next tile of C into L0C, over all of K; False when none is left.

        `enPartialSum` adds to what L0C holds, without the bias, and needs a C of one tile.

        Pipe: MTE2, MTE1 and M. Types: those of A and B.
        """
        state = self._state
        t, (all_m, all_n, k) = state.tiling, state.shape
        rows, columns = ceil_div(all_m, t.baseM), ceil_div(all_n, t.baseN)
        if state.remaining is None:
            self._check_ready()
            state.remaining = tile_order(rows, columns, t)
        if (position := next(state.remaining, None)) is None:
            return False
        if enPartialSum and rows * columns > 1:
            raise ValueError(f"`enPartialSum` needs a C of one tile, but it has {rows} x {columns}")
        if state.cube.unit_flags and not state.stored:
            raise _unit_flags_would_hang("Iterate comes before the last tile's GetTensorC")
        i, j = position
        row, column = i * t.baseM, j * t.baseN
        tile = Tile(row, column, min(t.baseM, all_m - row), min(t.baseN, all_n - column))
        bias = None if state.bias is None or enPartialSum else state.bias + column
        state.cube.multiply(i, j, tile.m, tile.n, k, bias, bool(enPartialSum))
        state.tile, state.stored = tile, False
        return True

    def _check_ready(self) -> None:
        state = self._state
        m, n, k = state.shape
        for name, operand, outer in (("A", state.a, m), ("B", state.b, n)):
            if operand.gm is None:
                raise ValueError(f"Matmul: call SetTensor{name} before Iterate")
            if outer and not (operand.whole_outer if operand.k_down else operand.whole_k):
                raise ValueError(f"Matmul: SetOrgShape has given {name} a row pitch of 0")
        if m and n and not k:
            raise ValueError("Matmul: K must be at least 1, got 0")
        if self._a.format is CubeFormat.VECTOR and m > 1:
            raise ValueError(f"Matmul: an A in VECTOR format has one row, but M is {m}")

    @door.api("aic")
    def GetTensorC(
        self, gm: GlobalTensor, enAtomic: int = 0, enSequentialWrite: bool = False
    ) -> None:
        """Store the tile just computed: in its place in C, or densely at the start of `gm`.

        `enAtomic` is 1 to add, 2 for the maximum or 3 for the minimum; it leaves atomics off.

        Pipe: FIX. Types: that of C.
        """
        state, at = self._state, _in_gm("GetTensorC", gm, self._c.dtype)
        if state.tile is None:
            raise ValueError("Matmul: GetTensorC has no tile to store; call Iterate first")
        if state.cube.unit_flags and state.stored:
            raise _unit_flags_would_hang("GetTensorC is called twice for one tile")
        state.output.store(state.cube, at, state.tile, enAtomic, bool(enSequentialWrite))
        state.stored = True

    @door.api("aic")
    def IterateAll(
        self, gm: GlobalTensor, enAtomic: int = 0, enSequentialWrite: bool = False
    ) -> None:
        """Compute and store every remaining tile. `enSequentialWrite` has no effect.

        Pipe: MTE2, MTE1, M and FIX. Types: those of A, B and C.
        """
        _in_gm("IterateAll", gm, self._c.dtype)
        while self.Iterate():
            self.GetTensorC(gm, enAtomic)

    @door.api("aic")
    def End(self) -> None:
        """Release the L1 slots and their flags. Call it before using another Matmul object.

        Pipe: MTE2, FIX and M. Types: none.
        """
        self._state.cube.close()


def _in_gm(call: str, tensor: object, dtype: DType) -> Pointer:
    if not isinstance(tensor, GlobalTensor):
        raise TypeError(f"{call} needs a GlobalTensor, got {tensor!r}")
    if tensor.dtype != dtype:
        wanted, given = type_name(dtype), type_name(tensor.dtype)
        raise TypeError(f"{call} needs a GlobalTensor of {wanted}, but this one is of {given}")
    return tensor.GetPhyAddr()


def _unit_flags_would_hang(mistake: str) -> Fault:
    return Fault(
        "deadlock",
        f"{mistake}, so it would wait for the unit flags of L0C for ever",
        "alternate Iterate and GetTensorC, or use `config=MatmulConfig(enUnitFlag=False)`",
    )
