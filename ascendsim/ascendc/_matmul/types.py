"""The types of a Matmul's operands, and which combinations of them exist."""

from enum import IntEnum

from attrs import field, frozen
from numpy.typing import DTypeLike

from ascendsim.ascendc._tensors.positions import TPosition
from ascendsim.memory.dtypes import BF16, F16, F32, S4, S8, S32, U8, DType, element_type, type_name
from ascendsim.prototypes import cpp_enum

__all__ = ["CubeFormat", "LayoutMode", "MatmulType", "SparseMatmulType"]

# What the vendor declares globally, but only for those who include a matmul header.
GLOBAL = "ascendsim::matmul_globals"

# By the type of A and B.
_RESULT_TYPES: dict[DType, tuple[DType, ...]] = {
    **dict.fromkeys((F16, BF16, F32), (F32, F16, BF16, S8, U8)),
    **dict.fromkeys((S8, S4), (S32, F16, S8, U8)),
}
_BIAS_TYPES: dict[DType, tuple[DType, ...]] = {F32: (F32, F16), S32: (S32,)}

INPUT_TYPES = tuple(_RESULT_TYPES)
UB_POSITIONS = (TPosition.VECIN, TPosition.VECOUT, TPosition.VECCALC)
L1_POSITIONS = (TPosition.TSCM, TPosition.A1, TPosition.B1, TPosition.C1)
_POSITIONS = (TPosition.GM, *UB_POSITIONS, *L1_POSITIONS)


@cpp_enum(namespace=GLOBAL)
class CubeFormat(IntEnum):
    ND = 0
    ROW_MAJOR = 0
    NZ = 1
    ZN = 2
    ZZ = 3
    NN = 4
    ND_ALIGN = 5
    SCALAR = 6
    VECTOR = 7
    COLUMN_MAJOR = 8


@cpp_enum(namespace=GLOBAL)
class LayoutMode(IntEnum):
    NONE = 0
    BSNGD = 1
    SBNGD = 2
    BNGS1S2 = 3
    NORMAL = 4


ONE_ROW_FORMATS = (CubeFormat.VECTOR, CubeFormat.SCALAR)
_FORMATS = {
    "A": (CubeFormat.ND, CubeFormat.NZ, *ONE_ROW_FORMATS),
    "B": (CubeFormat.ND, CubeFormat.NZ),
    "C": (CubeFormat.ND, CubeFormat.NZ, CubeFormat.ND_ALIGN),
    "the bias": (CubeFormat.ND, CubeFormat.NZ, CubeFormat.ND_ALIGN),  # the same, for one row
}


@frozen
class MatmulType:
    """One operand. `isTrans` allows A to be stored as [K, M], or B as [N, K].

    `layout` is that of a batch. `ibShare` says that both vector cores give the same matrix.
    """

    pos: TPosition = field(converter=TPosition)
    format: CubeFormat = field(converter=CubeFormat)
    dtype: DType = field(converter=element_type)
    isTrans: bool = False
    layout: LayoutMode = field(default=LayoutMode.NONE, converter=LayoutMode)
    ibShare: bool = False
    indexPosition: TPosition | None = field(default=None, kw_only=True)  # of a sparse B


def SparseMatmulType(
    pos: TPosition,
    indexPosition: TPosition,
    format: CubeFormat,
    dtype: DTypeLike,
    isTrans: bool = False,
) -> MatmulType:
    """A B that is stored as [N, K / 2]: two of every four terms. See `SetSparseIndex`.

    Pipe: none. Types: int8_t.
    """
    return MatmulType(pos, format, dtype, isTrans, indexPosition=TPosition(indexPosition))


def accumulator_of(dtype: DType) -> DType:
    return S32 if dtype in (S8, S4) else F32


def require_input_type(dtype: DType) -> None:
    _require_type("A", dtype, INPUT_TYPES)


def require_bias_type(inputs: DType, bias: DType) -> None:
    _require_type(
        f"the bias of {type_name(inputs)} inputs", bias, _BIAS_TYPES[accumulator_of(inputs)]
    )


def _require_type(what: str, dtype: DType, legal: tuple[DType, ...]) -> None:
    if dtype not in legal:
        names = ", ".join(map(type_name, legal))
        raise TypeError(f"Matmul: {what} cannot be {type_name(dtype)}; use {names}")


def check_types(a: MatmulType, b: MatmulType, c: MatmulType, bias: MatmulType) -> None:
    """Refuse what the library cannot instantiate."""
    for (name, formats), operand in zip(_FORMATS.items(), (a, b, c, bias), strict=True):
        if not isinstance(operand, MatmulType):
            raise TypeError(f"Matmul needs a MatmulType for {name}, got {operand!r}")
        if operand.format not in formats:
            legal = ", ".join(known.name for known in formats)
            raise TypeError(f"Matmul: {name} cannot be {operand.format.name}; use {legal}")
        # The bias's type defaults to C's.
        if operand.pos not in _POSITIONS and (operand != c or c.pos is not TPosition.CO1):
            raise TypeError(f"Matmul: {name} cannot be at {operand.pos.name}; use GM, UB or TSCM")
        if name != "the bias" and operand.pos in L1_POSITIONS and operand.format is CubeFormat.ND:
            raise TypeError(f"Matmul: {name} is in L1, so it must be NZ")
    require_input_type(a.dtype)
    _require_type(f"B, with A of {type_name(a.dtype)},", b.dtype, (a.dtype,))
    _require_type(f"C of {type_name(a.dtype)} inputs", c.dtype, _RESULT_TYPES[a.dtype])
    if a.isTrans and (a.dtype == S4 or a.format in ONE_ROW_FORMATS):
        raise TypeError("Matmul: an A of int4b_t, or of one row, cannot be transposed")
    if a.format is CubeFormat.SCALAR:
        _require_type("a SCALAR A", a.dtype, (F16, F32))
    if a.layout != b.layout:
        raise TypeError(f"Matmul: A's layout is {a.layout.name}, but B's is {b.layout.name}")
    if b.indexPosition is not None:
        wanted = (TPosition.GM, TPosition.GM, CubeFormat.ND, S8, True)
        if (b.pos, b.indexPosition, b.format, b.dtype, b.isTrans) != wanted:
            raise TypeError("Matmul: a sparse B must be int8_t, ND and transposed, all in GM")
