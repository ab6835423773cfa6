"""The template arguments of a Matmul object, with the hooks that an author may put among them."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

from attrs import define, evolve, frozen

from ascendsim.ascendc._matmul.config import IterateOrder, MatmulConfig
from ascendsim.ascendc._matmul.static_tiling import MatmulApiStaticTiling, with_constants
from ascendsim.ascendc._matmul.tiling import TCubeTiling, checked
from ascendsim.ascendc._matmul.types import MatmulType, check_types
from ascendsim.cce import _internal as internal
from ascendsim.prototypes import c, cpp_enum, cpp_struct

__all__ = ["DataCopyOutParams", "MatmulCallBackFunc", "MatmulPolicy"]


@cpp_enum(namespace="ascendsim", name="Policy")
class MatmulPolicy(IntEnum):
    """Which tiles of C are computed: all, or those on and to one side of the diagonal."""

    MatmulPolicy = 0
    TrianUpperMatmulPolicy = 1
    TrianLowerMatmulPolicy = 2
    NBuffer33MatmulPolicy = 3


@frozen
class MatmulCallBackFunc:
    """Functions that make a Matmul's copies in its place, on the cube core.

    They are called as `DataCopyOut(gm, co1Local, params, tilingPtr, dataPtr)`,
    `CopyA1(aMatrix, gm, row, col, useM, useK, tilingPtr, dataPtr)` and
    `CopyB1(bMatrix, gm, row, col, useK, useN, tilingPtr, dataPtr)`; `row` and `col` count tiles.
    """

    DataCopyOut: Callable[..., object] | None = None
    CopyA1: Callable[..., object] | None = None
    CopyB1: Callable[..., object] | None = None


@cpp_struct(aggregate=True)
@define
class DataCopyOutParams:
    """What a `DataCopyOut` callback is told of the fixpipe that it replaces."""

    quantMode: c.uint8 = 0
    cBurstNum: c.uint16 = 0
    burstLen: c.uint16 = 0
    srcStride: c.uint16 = 0
    dstStride: c.uint32 = 0
    oriNSize: c.uint16 = 0
    enUnitFlag: bool = False
    quantScalar: c.uint64 = 0
    curM: c.int32 = 0
    curN: c.int32 = 0
    cbufWorkspaceAddr: c.uint64 = 0


@define
class Hooks:
    """The callbacks of one object, and the two values that each is handed."""

    functions: MatmulCallBackFunc
    user_info: Any = 0
    user_data: Any = 0

    def call(self, function: Callable[..., object], *arguments: Any) -> None:
        with internal.on_behalf_of(None):
            function(*arguments, self.user_info, self.user_data)


@frozen
class Template:
    a: MatmulType
    b: MatmulType
    c: MatmulType
    bias: MatmulType
    config: MatmulConfig
    constants: MatmulApiStaticTiling | None
    callbacks: MatmulCallBackFunc
    policy: MatmulPolicy

    @staticmethod
    def of(
        a: MatmulType,
        b: MatmulType,
        c: MatmulType,
        bias: MatmulType | None,
        config: MatmulConfig | MatmulApiStaticTiling,
        callbacks: MatmulCallBackFunc | None,
        policy: MatmulPolicy,
    ) -> "Template":
        check_types(a, b, c, bias := bias or c)
        constants = None
        if isinstance(config, MatmulApiStaticTiling):
            constants, config = evolve(config), config.cfg
        if not isinstance(config, MatmulConfig):
            raise TypeError(f"`config` of a Matmul must be a MatmulConfig, got {config!r}")
        if config.intraBlockPartSum:
            raise NotImplementedError("Matmul is not simulated with `intraBlockPartSum`")
        callbacks = callbacks or MatmulCallBackFunc()
        return Template(a, b, c, bias, config, constants, callbacks, MatmulPolicy(policy))

    @property
    def copies_blocks(self) -> bool:
        """Whether it is an MDL template."""
        return self.config.doMultiDataLoad or self.config.doSpecialMDL

    @property
    def shares_a_and_b(self) -> bool:
        """Whether both vector cores ask for one product, and the first speaks for them."""
        return self.a.ibShare and self.b.ibShare

    def skips(self, row: int, column: int) -> bool:
        """Whether the policy leaves this tile of C out."""
        if self.policy is MatmulPolicy.TrianUpperMatmulPolicy:
            return row > column
        return self.policy is MatmulPolicy.TrianLowerMatmulPolicy and row < column

    def tiling(self, given: TCubeTiling | None) -> TCubeTiling:
        """The tiling that an object works by, once it has been checked."""
        if not isinstance(given, TCubeTiling) and (given is not None or self.constants is None):
            raise TypeError(f"a Matmul without constant tiling needs a TCubeTiling, got {given!r}")
        if self.constants is not None:
            given = with_constants(given, self.constants)
            # Constant tiling allows for a bias unless it is told not to.
            given.isBias = int(given.isBias and 4 * given.baseN <= internal.chip().bt_bytes)
        assert given is not None
        if self.config.iterateOrder is not IterateOrder.UNDEF:
            given = evolve(given, iterateOrder=int(self.config.iterateOrder))
        return checked(given, self.a, self.b, self.copies_blocks)
