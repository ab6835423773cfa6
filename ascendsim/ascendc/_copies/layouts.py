"""The forms of DataCopy that change a matrix's layout between ND and NZ."""

from ascendsim import cce
from ascendsim.ascendc._copies.params import Nd2NzParams, Nz2NdParamsFull
from ascendsim.ascendc._copies.paths import PADDED_LOADS, PADDED_STORES
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault, Problem
from ascendsim.memory.dtypes import type_name
from ascendsim.memory.spaces import GM, L1, UB
from ascendsim.memory.units import BLOCK_BYTES

_CALL = "DataCopy"
_MAX_BURSTS = 4095
_MAX_UB_ROWS = 255
_PIECE_COLUMNS = 16  # of an NZ matrix in UB, whatever its type
_FRACTAL_ELEMENTS = 256

# By the element's size in bytes.
ND_TO_NZ = {
    1: cce.copy_gm_to_cbuf_multi_nd2nz_b8,
    2: cce.copy_gm_to_cbuf_multi_nd2nz_b16,
    4: cce.copy_gm_to_cbuf_multi_nd2nz_b32s,
}
_NZ_TO_ND_LIMITS = {
    "ndNum": 4095,
    "nValue": 8192,
    "dValue": 8192,
    "srcNdMatrixStride": 512,
    "srcNStride": 4095,
    "dstDStride": 65535,
    "dstNdMatrixStride": 65535,
}


def _illegal(reason: str, help: str = "") -> Fault:
    return Fault("illegal-instruction", f"{_CALL}: {reason}", help)


def nd_to_nz(dst: Pointer, src: Pointer, params: Nd2NzParams) -> None:
    if src.space is not GM:
        raise _illegal(f"Nd2NzParams needs `src` in GM, but it is in {src.space.name}")
    if dst.dtype.itemsize not in ND_TO_NZ:
        raise _illegal(f"there is no ND to NZ copy for {type_name(dst.dtype)}")
    fields = (
        internal.field(_CALL, "ndNum", params.ndNum, 16),
        internal.field(_CALL, "nValue", params.nValue, 16),
        internal.field(_CALL, "dValue", params.dValue, 16),
        internal.field(_CALL, "srcNdMatrixStride", params.srcNdMatrixStride, 16),
        internal.field(_CALL, "srcDValue", params.srcDValue, 16),
        internal.field(_CALL, "dstNzC0Stride", params.dstNzC0Stride, 16),
        internal.field(_CALL, "dstNzNStride", params.dstNzNStride, 16),
        internal.field(_CALL, "dstNzMatrixStride", params.dstNzMatrixStride, 16),
    )
    if dst.space is L1:
        ND_TO_NZ[dst.dtype.itemsize](dst, src, 0, *fields)
    else:
        _nd_to_nz_in_ub(dst, src, fields)


def _nd_to_nz_in_ub(dst: Pointer, src: Pointer, fields: tuple[int, ...]) -> None:
    """One padded copy for each column of pieces."""
    matrices, rows, columns, src_matrix, src_row, dst_piece, dst_row, dst_matrix = fields
    if not (matrices and rows and columns):
        return
    size = dst.dtype.itemsize
    piece = BLOCK_BYTES // size
    requirements = {
        "`ndNum` 1": matrices == 1,
        "both matrix strides 0": src_matrix == dst_matrix == 0,
        "`dstNzNStride` 1": dst_row == 1,
        "a type of 1 or 2 bytes": size <= 2,
        f"`dValue` a multiple of {piece}": columns % piece == 0,
        f"`srcDValue` at least {piece}": src_row >= piece,
        f"at most {_MAX_UB_ROWS} rows": rows <= _MAX_UB_ROWS,
    }
    if unmet := [requirement for requirement, met in requirements.items() if not met]:
        raise _illegal(
            f"ND to NZ into UB needs {' and '.join(unmet)}; "
            "otherwise the vendor's code and its documentation disagree",
            "copy each column of 32 B pieces with DataCopyPad",
        )
    src_gap = (src_row - piece) * size
    dst_bytes, src_bytes = dst.cast(cce.uint8_t), src.cast(cce.uint8_t)
    for offset in range(0, columns * size, BLOCK_BYTES):
        target = (dst_bytes + offset * dst_piece).cast(dst.dtype)
        source = (src_bytes + offset).cast(src.dtype)
        PADDED_LOADS[size](target, source, 0, rows, BLOCK_BYTES, 0, 0, src_gap, 0)


def nz_to_nd(dst: Pointer, src: Pointer, params: Nz2NdParamsFull) -> None:
    """One exact store for each matrix and column of pieces."""
    if (src.space, dst.space) != (UB, GM):
        raise _illegal(
            f"Nz2NdParamsFull copies from UB to GM, not from {src.space.name} to {dst.space.name}",
            "on a cube core, Fixpipe turns NZ into ND",
        )
    size = dst.dtype.itemsize
    if size not in (2, 4):
        raise _illegal(f"there is no NZ to ND copy for {type_name(dst.dtype)}")
    matrices, rows, columns, src_matrix, src_piece, dst_row, dst_matrix = (
        _within(name, getattr(params, name), limit) for name, limit in _NZ_TO_ND_LIMITS.items()
    )
    if rows > 1 and dst_row < min(columns, _PIECE_COLUMNS):
        raise _illegal(f"`dstDStride` is {dst_row}, less than the {columns} columns of a row")
    if not rows:
        return
    if size == 4 and rows > 1 and 0 < columns % _PIECE_COLUMNS <= 8:
        message = (
            f"{_CALL} reads the rows of its last {columns % _PIECE_COLUMNS} columns 32 bytes "
            "apart, although those of an NZ piece are 64 bytes apart"
        )
        internal.report(Problem("misaligned", message, "make `dValue` a multiple of 16", "warning"))
    for matrix in range(matrices):
        for column in range(0, columns, _PIECE_COLUMNS):
            length = size * min(_PIECE_COLUMNS, columns - column)
            dst_gap = max(0, size * dst_row - length)
            source = src + matrix * src_matrix * _FRACTAL_ELEMENTS + column * src_piece
            target = dst + matrix * dst_matrix + column
            for row in range(0, rows, _MAX_BURSTS):
                bursts = min(_MAX_BURSTS, rows - row)
                ends = (target + row * dst_row, source + row * _PIECE_COLUMNS)
                PADDED_STORES[size](*ends, 0, bursts, length, 0, 0, 0, dst_gap)


def _within(name: str, value: object, limit: int) -> int:
    number = internal.field(_CALL, name, value, 16)
    if number > limit:
        message = f"`{name}` of {_CALL} is {number}, above its limit of {limit}"
        internal.report(Problem("field-overflow", message, f"keep it within {limit}"))
    return number
