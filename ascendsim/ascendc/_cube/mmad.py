"""`Mmad`, and the modes of the cube."""

from enum import IntEnum
from typing import Any, overload

from attrs import define

from ascendsim import cce
from ascendsim.ascendc._tensors.structs import as_struct
from ascendsim.ascendc._tensors.tensors import LocalTensor, pointer_of
from ascendsim.ascendc._vector.masks import write_ctrl_bit
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import S4
from ascendsim.prototypes import c, cpp, cpp_struct

__all__ = [
    "HF32Mode",
    "HF32TransMode",
    "Mmad",
    "MmadParams",
    "MmadWithSparse",
    "SetHF32Mode",
    "SetHF32TransMode",
    "SetMMColumnMajor",
    "SetMMLayoutTransform",
    "SetMMRowMajor",
]

# Bits of CTRL.
_HF32, _HF32_TIES_AWAY, _ROW_MAJOR = 46, 47, 51

_OLDER_FIELDS = ("m", "n", "k", "isBias", "fmOffset", "enSsparse", "enWinogradA", "enWinogradB")


class HF32Mode(IntEnum):
    DISABLE = 0
    ENABLE = 1


class HF32TransMode(IntEnum):
    NEAREST_EVEN = 0
    NEAREST_ZERO = 1


@cpp_struct(
    constructors=["m, n, k, unitFlag, cmatrixSource, cmatrixInitVal", ", ".join(_OLDER_FIELDS)]
)
@define(init=False)
class MmadParams:
    """`MmadParams(m, n, k, unitFlag, cmatrixSource, cmatrixInitVal)`.

    With eight arguments it is the older `(m, n, k, isBias, fmOffset, enSsparse, enWinogradA,
    enWinogradB)`, of which A2 ignores the last four.
    """

    m: c.uint16 = 0
    n: c.uint16 = 0
    k: c.uint16 = 0
    unitFlag: c.uint8 = 0
    cmatrixSource: bool = False
    cmatrixInitVal: bool = True
    kDirectionAlign: bool = False
    isBias: bool = False
    fmOffset: c.int32 = 0
    enSsparse: bool = False
    enWinogradA: bool = False
    enWinogradB: bool = False

    def __init__(self, *values: Any, **fields: Any) -> None:
        if len(values) <= 6:
            self.__attrs_init__(*values, **fields)
        elif len(values) == len(_OLDER_FIELDS):
            self.__attrs_init__(**dict(zip(_OLDER_FIELDS, values, strict=True)), **fields)
        else:
            raise TypeError(
                f"MmadParams takes up to 6 values, or the 8 of its older form; got {len(values)}. "
                "Give `kDirectionAlign` as a keyword"
            )


Params = MmadParams | tuple[Any, ...] | list[Any]


@overload
def Mmad(dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, mmadParams: Params, /) -> None: ...
@overload
def Mmad(
    dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, bias: LocalTensor, mmadParams: Params
) -> None: ...
@cpp(
    "<T, U, S>(LocalTensor<T> dst, LocalTensor<U> fm, LocalTensor<S> filter,"
    " MmadParams mmadParams)",
    "<T, U, S, V>(LocalTensor<T> dst, LocalTensor<U> fm, LocalTensor<S> filter,"
    " LocalTensor<V> bias, MmadParams mmadParams)",
)
@internal.api("aic", c="dst", a="fm", b="filter")
def Mmad(
    dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, bias: Any = None, mmadParams: Any = None
) -> None:
    """`dst` (CO1) = initial value + `fm` (A2, m x k) times `filter` (B2, k x n).

    Call it as `Mmad(dst, fm, filter, params)` or `Mmad(dst, fm, filter, bias, params)`. The
    initial value is 0 unless `cmatrixInitVal` is cleared, with a bias too. When m is 1, `fm` is k
    consecutive elements. Floats are summed in float32, in an order of the host's choosing.
    Two calls that add into the same `dst` need a barrier on M if `(m // 16) * (n // 16) < 10`.

    Pipe: M. Types: half, bfloat16_t or float32 into float32; int8_t or int4b_t into int32_t.
    """
    if mmadParams is None:
        bias, mmadParams = None, bias
    p = as_struct(MmadParams, mmadParams, "Mmad")
    c, a = pointer_of("Mmad", "dst", dst), pointer_of("Mmad", "fm", fm)
    b = pointer_of("Mmad", "filter", filter)
    mad: Any = cce.mad_s4 if a.dtype == S4 else cce.mad
    shape = (p.m, p.k, p.n, p.unitFlag, p.kDirectionAlign)
    if bias is None:
        mad(c, a, b, *shape, p.cmatrixSource, p.cmatrixInitVal and not p.isBias)
        return
    table = pointer_of("Mmad", "bias", bias)
    # A bias that is `dst` itself is already in place.
    in_table = (table.space, table.address) != (c.space, c.address)
    mad(c, a, b, table if in_table else 0, *shape, in_table, p.cmatrixInitVal)


@cpp(
    "<T = int32_t, U = int8_t>(LocalTensor<T> dst, LocalTensor<U> fm, LocalTensor<U> filter,"
    " MmadParams mmadParams)"
)
@internal.api("aic")
def MmadWithSparse(
    dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, mmadParams: Params
) -> None:
    """`Mmad`, where `filter` keeps two of every four terms and came by `LoadDataWithSparse`.

    Pipe: M. Types: int8_t into int32_t.
    """
    call = "MmadWithSparse"
    p = as_struct(MmadParams, mmadParams, call)
    c, a = pointer_of(call, "dst", dst), pointer_of(call, "fm", fm)
    b = pointer_of(call, "filter", filter)
    cce.mad_sp(c, a, b, p.m, p.k, p.n, p.unitFlag, p.cmatrixSource, p.cmatrixInitVal)


@cpp("(HF32Mode hf32Mode)", "(bool hf32Mode)")
@internal.api("aic")
def SetHF32Mode(hf32Mode: HF32Mode | bool) -> None:
    """Round float32 inputs of `Mmad` to 11 fraction bits, which doubles its rate.

    Pipe: S. Types: float32.
    """
    write_ctrl_bit(_HF32, hf32Mode)


@cpp("(HF32TransMode hf32TransMode)", "(bool hf32TransMode)")
@internal.api("aic")
def SetHF32TransMode(hf32TransMode: HF32TransMode | bool) -> None:
    """Choose how HF32 rounds a tie: to even (0) or away from zero (1).

    Pipe: S. Types: float32.
    """
    write_ctrl_bit(_HF32_TIES_AWAY, hf32TransMode)


@cpp("()")
@internal.api("aic")
def SetMMRowMajor() -> None:
    """Make the cube finish the fractals of C along N first. No result depends on it.

    Pipe: S. Types: none.
    """
    write_ctrl_bit(_ROW_MAJOR, True)


@cpp("()")
@internal.api("aic")
def SetMMColumnMajor() -> None:
    """Make the cube finish the fractals of C along M first. No result depends on it.

    Pipe: S. Types: none.
    """
    write_ctrl_bit(_ROW_MAJOR, False)


@cpp("(bool mmLayoutMode)")
@internal.api("aic")
def SetMMLayoutTransform(mmLayoutMode: bool) -> None:
    """The older form of `SetMMRowMajor` (true) and `SetMMColumnMajor` (false).

    Pipe: S. Types: none.
    """
    write_ctrl_bit(_ROW_MAJOR, mmLayoutMode)
