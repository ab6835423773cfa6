"""The `Transpose` that moves attention heads between layouts, or turns a matrix over."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import astuple, define

from ascendsim.ascendc._copies.data_copy import DataCopy
from ascendsim.ascendc._copies.params import DataCopyParams
from ascendsim.ascendc._library._blocks import barrier
from ascendsim.ascendc._library._padding import WORD_TYPES
from ascendsim.ascendc._library._scratch import Scratch, common_type, forbid_overlap, spans
from ascendsim.ascendc._library._shape_arguments import axes, check_type_size
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.ascendc._vector import transposes as basic
from ascendsim.ascendc._vector.fills import Duplicate
from ascendsim.ascendc._vector.transposes import TransposeType
from ascendsim.cce import _internal as internal
from ascendsim.memory.units import BLOCK_BYTES, MAX_REPEATS, block_elements, round_up
from ascendsim.memory.units import FRACTAL_SIDE as SIDE
from ascendsim.prototypes import c, cpp_struct, overloads

__all__ = [
    "ConfusionTranspose",
    "ConfusionTransposeTiling",
    "GetConfusionTransposeMaxMinTmpSize",
    "GetConfusionTransposeOnlyTilingInfo",
    "GetConfusionTransposeTilingInfo",
    "GetTransposeMaxMinTmpSize",
    "GetTransposeTilingInfo",
    "Transpose",
]

_CALL = "Transpose"
_PROTOTYPE = (
    "<T>(LocalTensor<T> dst, LocalTensor<T> src, [LocalTensor<uint8_t> sharedTmpBuffer],"
    " TransposeType transposeType, ConfusionTransposeTiling tiling)"
)


class _Scene(NamedTuple):
    """Each layout is the order of its axes within a batch.

    They are the heads `n`, the sequence `s`, and the strips of 16 columns: of one head (`d`), or
    of all heads end to end (`h`). The columns of a strip come last.
    """

    src: str
    dst: str
    sequence_field: int  # where the tiling has the length of the sequence,
    sequence_unit: int  # and in what unit


_SCENES = {
    TransposeType.TRANSPOSE_NZ2ND_0213: _Scene("nds", "snd", 4, 1),
    TransposeType.TRANSPOSE_NZ2NZ_0213: _Scene("nds", "sdn", 4, 1),
    TransposeType.TRANSPOSE_NZ2NZ_012_WITH_N: _Scene("hs", "nds", 7, SIDE),
    TransposeType.TRANSPOSE_NZ2ND_012_WITH_N: _Scene("hs", "nsd", 6, SIDE),
    TransposeType.TRANSPOSE_NZ2ND_012_WITHOUT_N: _Scene("nds", "sh", 6, SIDE),
    TransposeType.TRANSPOSE_NZ2NZ_012_WITHOUT_N: _Scene("nds", "hs", 6, SIDE),
}


class _Strip(NamedTuple):
    """Up to 16 columns, counted over all heads, for the whole sequence."""

    columns: range
    offset: int


class _Layout(NamedTuple):
    strips: list[_Strip]
    pitch: int  # from one row of a strip to the next
    size: int  # of a batch


@cpp_struct(tiling=True)
@define
class ConfusionTransposeTiling:
    """The shape, where the vendor's tiling has it. The other fields are unused."""

    param0: c.plain_uint32 = 0
    param1: c.plain_uint32 = 0
    param2: c.plain_uint32 = 0
    param3: c.plain_uint32 = 0
    param4: c.plain_uint32 = 0
    param5: c.plain_uint32 = 0
    param6: c.plain_uint32 = 0
    param7: c.plain_uint32 = 0
    param8: c.plain_uint32 = 0
    param9: c.plain_uint32 = 0
    param10: c.plain_uint32 = 0
    param11: c.plain_uint32 = 0
    param12: c.plain_uint32 = 0
    param13: c.plain_uint32 = 0
    param14: c.plain_uint32 = 0
    param15: c.plain_uint32 = 0
    param16: c.plain_uint32 = 0
    param17: c.plain_uint32 = 0


@overloads(_PROTOTYPE)
@internal.api("aiv")
def ConfusionTranspose(
    dst: LocalTensor,
    src: LocalTensor,
    transposeType: TransposeType,
    tiling: ConfusionTransposeTiling,
    sharedTmpBuffer: LocalTensor | None = None,
) -> None:
    """With a `tiling`: swap the head and sequence axes, split or join heads, or transpose a matrix.

    `TRANSPOSE_ND2ND_ONLY` takes a matrix whose sides are multiples of 16. In the others, the
    sequence and the last axis are padded to multiples of 16 on both sides.

    Pipe: V. Types: int16_t, uint16_t, half, int32_t, uint32_t, float32.
    """
    dtype = common_type(_CALL, WORD_TYPES, dst=dst, src=src)
    if transposeType is TransposeType.TRANSPOSE_ND2ND_ONLY:
        _transpose_matrix(dst, src, tiling.param1, tiling.param2)
        return
    scene = _scene(_CALL, transposeType)
    batches, heads, head_size = tiling.param1, tiling.param2, tiling.param3
    rows = astuple(tiling)[scene.sequence_field] * scene.sequence_unit
    source, target = (_layout(order, heads, head_size, rows) for order in (scene.src, scene.dst))
    operands = {"dst": (dst, batches * target.size), "src": (src, batches * source.size)}
    forbid_overlap(_CALL, **operands)

    barrier()
    if [strip.columns for strip in source.strips] == [strip.columns for strip in target.strips]:
        block = block_elements(dtype)
        gaps = (source.pitch - SIDE) // block, (target.pitch - SIDE) // block
        for batch in range(batches):
            for old, new in zip(source.strips, target.strips, strict=True):
                DataCopy(
                    dst[batch * target.size + new.offset],
                    src[batch * source.size + old.offset],
                    DataCopyParams(rows, SIDE // block, *gaps),
                )
        return
    squares = Scratch(_CALL, sharedTmpBuffer, **operands).take(dtype, 2 * SIDE * SIDE)
    Duplicate(squares, 0, SIDE * SIDE)
    for batch in range(batches):
        for row in range(0, rows, SIDE):
            new_rows = dst[batch * target.size + row * target.pitch]
            old_rows = src[batch * source.size + row * source.pitch]
            _regroup(new_rows, old_rows, target, source, squares)


Transpose = overloads(_PROTOTYPE, extends=basic.Transpose)(vars(ConfusionTranspose)["__wrapped__"])


def _scene(call: str, kind: int) -> _Scene:
    if kind not in _SCENES:
        names = ", ".join(each.name for each in (*_SCENES, TransposeType.TRANSPOSE_ND2ND_ONLY))
        raise ValueError(f"on an A2, the type of {call} must be one of {names}; got {int(kind)}")
    return _SCENES[TransposeType(kind)]


def _layout(order: str, heads: int, head_size: int, rows: int) -> _Layout:
    if "h" in order:
        order, heads, head_size = order.replace("h", "nd"), 1, heads * head_size
    lengths = {"n": heads, "s": rows, "d": round_up(head_size, SIDE) // SIDE}
    strides, size = {}, SIDE
    for axis in reversed(order):
        strides[axis], size = size, size * lengths[axis]
    strips = [
        _Strip(
            range(head * head_size + start, head * head_size + start + count),
            head * strides["n"] + start // SIDE * strides["d"],
        )
        for head in range(heads)
        for start, count in spans(head_size, SIDE)
    ]
    return _Layout(strips, strides["s"], size)


def _regroup(
    dst: LocalTensor, src: LocalTensor, target: _Layout, source: _Layout, squares: LocalTensor
) -> None:
    """Move 16 rows. Transposed, a column is a row, which can be sent to any place in a square."""
    kept, unwanted = rows_of(squares, SIDE), rows_of(squares[SIDE * SIDE], SIDE)
    for new in target.strips:
        for old in _overlapping(source.strips, new.columns):
            places = [
                kept[column - new.columns.start]
                if column in new.columns and column in old.columns
                else unwanted[lane]
                for lane, column in enumerate(range(old.columns.start, old.columns.start + SIDE))
            ]
            barrier()
            transpose_squares(places, rows_of(src[old.offset], source.pitch))
        barrier()
        transpose_squares(rows_of(dst[new.offset], target.pitch), kept)


def _overlapping(strips: list[_Strip], columns: range) -> Iterator[_Strip]:
    for strip in strips:
        if strip.columns.start < columns.stop and columns.start < strip.columns.stop:
            yield strip


def _transpose_matrix(dst: LocalTensor, src: LocalTensor, height: int, width: int) -> None:
    if height % SIDE or width % SIDE:
        raise ValueError(f"{_CALL} needs sides that are multiples of 16; got {height} x {width}")
    for row in range(0, height, SIDE):
        rows = rows_of(dst[row], height), rows_of(src[row * width], width)
        transpose_squares(*rows, width // SIDE, SIDE * height, SIDE)


def rows_of(first: LocalTensor, pitch: int) -> list[LocalTensor]:
    return [first[row * pitch] for row in range(SIDE)]


def transpose_squares(
    dst: Sequence[LocalTensor],
    src: Sequence[LocalTensor],
    count: int = 1,
    dst_step: int = 0,
    src_step: int = 0,
) -> None:
    """Transpose 16 rows of 16 elements, `count` times, with the rows moving on by their steps."""
    block = block_elements(src[0].dtype)
    for first, repeats in spans(count, MAX_REPEATS):
        strides = (dst_step // block, src_step // block) if repeats > 1 else (0, 0)
        # One instruction reads a block of each row, which is half a square of a 32-bit type.
        for column in range(0, SIDE, block):
            targets = [
                row.GetPhyAddr(first * dst_step + part)
                for row in dst[column : column + block]
                for part in range(0, SIDE, block)
            ]
            sources = [row.GetPhyAddr(first * src_step + column) for row in src]
            basic.TransDataTo5HD(targets, sources, (False, False, repeats, *strides))


@overloads(
    "(ge::Shape srcShape, uint32_t typeSize, uint32_t transposeTypeIn, uint32_t& maxValue,"
    " uint32_t& minValue)",
    host=True,
)
def GetTransposeMaxMinTmpSize(
    srcShape: Sequence[int], typeSize: int, transposeTypeIn: int
) -> tuple[int, int]:
    """The most and the least bytes of scratch for `Transpose` with a tiling."""
    call, square = "GetTransposeMaxMinTmpSize", SIDE * SIDE * typeSize
    if transposeTypeIn == TransposeType.TRANSPOSE_ND2ND_ONLY:
        return 0, 0
    scene = _scene(call, transposeTypeIn)
    if "h" in scene.src + scene.dst:
        return 2 * square, 2 * square
    _, _, rows, _ = axes(call, srcShape, "B N S H/N")
    return round_up(rows, SIDE) * SIDE * typeSize, square


@overloads(
    "(ge::Shape srcShape, uint32_t stackBufferSize, uint32_t typeSize, uint32_t transposeTypeIn,"
    " ConfusionTransposeTiling& tiling)",
    host=True,
)
def GetTransposeTilingInfo(
    srcShape: Sequence[int], stackBufferSize: int, typeSize: int, transposeTypeIn: int
) -> ConfusionTransposeTiling:
    """The tiling for `Transpose`. The shape is `[B, N, S, H / N]`, or `[H, W]` for a matrix."""
    call = "GetTransposeTilingInfo"
    check_type_size(call, typeSize)
    block = BLOCK_BYTES // typeSize
    if transposeTypeIn == TransposeType.TRANSPOSE_ND2ND_ONLY:
        return ConfusionTransposeTiling(block, *axes(call, srcShape, "H W"))
    scene = _scene(call, transposeTypeIn)
    batches, heads, rows, head_size = axes(call, srcShape, "B N S H/N")
    if "h" not in scene.src + scene.dst:
        head_size = round_up(head_size, SIDE)
    sequence = {f"param{scene.sequence_field}": round_up(rows, SIDE) // scene.sequence_unit}
    return ConfusionTransposeTiling(block, batches, heads, head_size, **sequence)


@overloads(
    "(ge::Shape srcShape, uint32_t stackBufferSize, uint32_t typeSize,"
    " ConfusionTransposeTiling& tiling)",
    host=True,
)
def GetConfusionTransposeOnlyTilingInfo(
    srcShape: Sequence[int], stackBufferSize: int, typeSize: int
) -> ConfusionTransposeTiling:
    """The tiling for `TRANSPOSE_ND2ND_ONLY`."""
    kind = TransposeType.TRANSPOSE_ND2ND_ONLY
    return GetTransposeTilingInfo(srcShape, stackBufferSize, typeSize, kind)


GetConfusionTransposeMaxMinTmpSize = GetTransposeMaxMinTmpSize
GetConfusionTransposeTilingInfo = GetTransposeTilingInfo
