"""The template arguments of a Matmul object, and which combinations of them exist."""

from enum import IntEnum

from attrs import field, frozen

from ascendsim.ascendc._positions import TPosition
from ascendsim.memory.dtypes import BF16, F16, F32, S4, S8, S32, U8, DType, element_type, type_name
from ascendsim.prototypes import cpp_enum

__all__ = ["CubeFormat", "MatmulType"]

# By the type of A and B.
_RESULT_TYPES: dict[DType, tuple[DType, ...]] = {
    **dict.fromkeys((F16, BF16, F32), (F32, F16, BF16, S8, U8)),
    **dict.fromkeys((S8, S4), (S32, F16, S8, U8)),
}
INPUT_TYPES = tuple(_RESULT_TYPES)
UB_POSITIONS = (TPosition.VECIN, TPosition.VECOUT, TPosition.VECCALC)
_BIAS_TYPES: dict[DType, tuple[DType, ...]] = {F32: (F32, F16), S32: (S32,)}


@cpp_enum(namespace="")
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


_FORMATS = {
    "A": (CubeFormat.ND, CubeFormat.NZ, CubeFormat.VECTOR),
    "B": (CubeFormat.ND, CubeFormat.NZ),
    "C": (CubeFormat.ND, CubeFormat.NZ, CubeFormat.ND_ALIGN),
    "the bias": (CubeFormat.ND,),
}


@frozen
class MatmulType:
    """One operand. `isTrans` allows A to be stored as [K, M], or B as [N, K]."""

    pos: TPosition = field(converter=TPosition)
    format: CubeFormat = field(converter=CubeFormat)
    dtype: DType = field(converter=element_type)
    isTrans: bool = False
    layout: int = 0
    ibShare: bool = False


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
    """Refuse what the library cannot instantiate, or what is not simulated."""
    for (name, formats), operand in zip(_FORMATS.items(), (a, b, c, bias), strict=True):
        if not isinstance(operand, MatmulType):
            raise TypeError(f"MatmulImpl needs a MatmulType for {name}, got {operand!r}")
        if operand.pos is not TPosition.GM:
            raise NotImplementedError(
                f"MatmulImpl is simulated only with operands in GM, but {name} is at "
                f"{operand.pos.name}; pass it through a workspace, or use LoadData and Mmad"
            )
        if operand.layout or operand.ibShare:
            raise NotImplementedError(
                f"{name} has a batch `layout` or `ibShare`, but only the Norm template is simulated"
            )
        # The bias type defaults to C's, and is then not used unless the tiling asks for a bias.
        if operand.format not in formats and not (operand is c and name == "the bias"):
            legal = ", ".join(known.name for known in formats)
            raise TypeError(f"Matmul: {name} cannot be {operand.format.name}; use {legal}")
    require_input_type(a.dtype)
    _require_type(f"B, with A of {type_name(a.dtype)},", b.dtype, (a.dtype,))
    _require_type(f"C of {type_name(a.dtype)} inputs", c.dtype, _RESULT_TYPES[a.dtype])
    if a.isTrans and (a.dtype == S4 or a.format is CubeFormat.VECTOR):
        raise TypeError("Matmul: an A of int4b_t, or in VECTOR format, cannot be transposed")
    if c.format is CubeFormat.NZ and c.dtype.itemsize == 1:
        raise NotImplementedError("MatmulImpl is not simulated with an 8-bit C as NZ; use ND")
