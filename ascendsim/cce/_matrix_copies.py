"""What puts matrices into the cube's memories without a load: ND to NZ, and fills."""

from typing import Protocol

from numpy.typing import DTypeLike

from ascendsim.cce._pointer import Pointer, origin
from ascendsim.cce._scalars import scalar_bits, word
from ascendsim.isa.matrix_fills import fill_matrix
from ascendsim.isa.nd2nz import nd_to_nz
from ascendsim.memory.dtypes import FLOATS, U32, DType, Int, Scalar, element_type
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = [
    "copy_gm_to_cbuf_multi_nd2nz_b8",
    "copy_gm_to_cbuf_multi_nd2nz_b16",
    "copy_gm_to_cbuf_multi_nd2nz_b32s",
    "create_ca_matrix",
    "create_ca_matrix_bf16",
    "create_cb_matrix",
    "create_cb_matrix_bf16",
    "create_cbuf_matrix",
    "create_cbuf_matrix_bf16",
]


_ND2NZ_DOC = """Copy `ndNum` matrices of `nValue` rows and `dValue` columns to fractals in L1.

Rows are cut into 32 B pieces, the last filled with zeros; no rows are added. `dstNzC0Stride` and
`dstNzNStride`, the pitches of pieces and rows, are in blocks; the other three are in elements.

Pipe: MTE2. Types: any of {bits} bits.
"""
_FILL_DOC = """Fill {memory} with `value`; `config`: `repeatTimes | blockNum << 16 | dstGap << 32`.

Each repeat fills `blockNum` units of {unit} B and skips `dstGap` more. `value` is converted to
the type of `dst`, unless `pattern` gives its own type: then its bits are repeated, as in C++.

Pipe: {pipe}. Types: {types}.
"""
_FILLED = {"cbuf": ("L1", 32, "MTE2"), "ca": ("L0A", 512, "MTE1"), "cb": ("L0B", 512, "MTE1")}


class Nd2Nz(Protocol):
    def __call__(
        self,
        dst: Pointer,
        src: Pointer,
        sid: Int,
        ndNum: Int,
        nValue: Int,
        dValue: Int,
        srcNdMatrixStride: Int,
        srcDValue: Int,
        dstNzC0Stride: Int,
        dstNzNStride: Int,
        dstNzMatrixStride: Int,
    ) -> None: ...


class MatrixFill(Protocol):
    def __call__(
        self, dst: Pointer, config: Int, value: Scalar, *, pattern: DTypeLike | None = None
    ) -> None: ...


def _nd2nz(suffix: str, bits: int) -> Nd2Nz:
    @cpp(
        "(__cbuf__ auto* dst, __gm__ auto* src, uint8_t sid, uint16_t ndNum, uint16_t nValue, "
        "uint16_t dValue, uint16_t srcNdMatrixStride, uint16_t srcDValue, uint16_t dstNzC0Stride, "
        "uint16_t dstNzNStride, uint16_t dstNzMatrixStride)"
    )
    def copy(
        dst: Pointer,
        src: Pointer,
        sid: Int,
        ndNum: Int,
        nValue: Int,
        dValue: Int,
        srcNdMatrixStride: Int,
        srcDValue: Int,
        dstNzC0Stride: Int,
        dstNzNStride: Int,
        dstNzMatrixStride: Int,
    ) -> None:
        source = (ndNum, nValue, dValue, srcNdMatrixStride, srcDValue)
        target = (dstNzC0Stride, dstNzNStride, dstNzMatrixStride)
        running_core().issue((nd_to_nz, suffix, dst, origin(src), sid, *source, *target), src)

    copy.__name__ = copy.__qualname__ = f"copy_gm_to_cbuf_multi_nd2nz_{suffix}"
    copy.__doc__ = _ND2NZ_DOC.format(bits=bits)
    return copy


def _holding(dst: Pointer, pattern: DType) -> Pointer:
    """`dst`, with the type of the bits that fill it. Any integer stands for 32 of them."""
    return dst.cast(pattern if pattern in FLOATS else U32)


def _fill(memory: str, suffix: str = "") -> MatrixFill:
    name = f"create_{memory}_matrix{suffix}"

    @cpp(
        f"<V>(__{memory}__ auto* dst, int64_t config, V value) "
        "=> (dst, config, value, pattern=dtype<V>)"
    )
    def create(
        dst: Pointer, config: Int, value: Scalar, *, pattern: DTypeLike | None = None
    ) -> None:
        fields = word(name, "config", config)
        if pattern is not None and isinstance(dst, Pointer):
            dst = _holding(dst, element_type(pattern))
        bits = scalar_bits(name, "value", value, dst)
        running_core().issue((fill_matrix, memory, suffix, dst, fields, bits))

    space, unit, pipe = _FILLED[memory]
    types = "bfloat16_t" if suffix else "any of 16 or 32 bits"
    create.__name__ = create.__qualname__ = name
    create.__doc__ = _FILL_DOC.format(memory=space, unit=unit, pipe=pipe, types=types)
    return create


copy_gm_to_cbuf_multi_nd2nz_b8 = _nd2nz("b8", 8)
copy_gm_to_cbuf_multi_nd2nz_b16 = _nd2nz("b16", 16)
copy_gm_to_cbuf_multi_nd2nz_b32s = _nd2nz("b32s", 32)

create_cbuf_matrix = _fill("cbuf")
create_ca_matrix = _fill("ca")
create_cb_matrix = _fill("cb")
create_cbuf_matrix_bf16 = _fill("cbuf", "_bf16")
create_ca_matrix_bf16 = _fill("ca", "_bf16")
create_cb_matrix_bf16 = _fill("cb", "_bf16")
