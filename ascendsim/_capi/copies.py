"""Plain copies. Most have two overloads: one takes bursts, the other a size in bytes."""

from functools import partial

from ascendsim import cce
from ascendsim._capi.table import Form, Lowering, define, define_with_sync
from ascendsim.cce import Pointer
from ascendsim.memory.dtypes import bit_width, to_bits
from ascendsim.memory.units import BLOCK_BYTES

_BURSTS = "uint16_t n_burst, uint16_t len_burst, uint16_t src_gap, uint16_t dst_gap"
_EXACT_BURSTS = (
    "uint16_t n_burst, uint32_t len_burst, uint8_t left_padding_num, uint8_t right_padding_num, "
    "uint32_t src_gap, uint32_t dst_gap"
)


def between(target: str, source: str, element: str = "auto") -> str:
    return f"__{target}__ {element}* dst, __{source}__ {element}* src"


def without_sid(copy: Lowering) -> Lowering:
    return lambda dst, src, *fields: copy(dst, src, 0, *fields)


def in_blocks(pointers: str, lower: Lowering) -> tuple[Form, Form]:
    """A size is rounded down to whole blocks."""
    return (
        Form(f"({pointers}, {_BURSTS})", lower, has_sync=False),
        Form(
            f"({pointers}, uint32_t size)",
            lambda dst, src, size: lower(dst, src, 1, size // BLOCK_BYTES, 0, 0),
        ),
    )


def _in_bytes(target: str, source: str) -> tuple[Form, Form]:
    def lower(dst: Pointer, src: Pointer, *fields: int) -> None:
        bits = min(max(bit_width(dst.dtype), 8), 32)
        getattr(cce, f"copy_{source}_to_{target}_align_b{bits}")(dst, src, 0, *fields)

    pointers = between(target, source)
    return (
        Form(f"({pointers}, {_EXACT_BURSTS})", lower, has_sync=False),
        Form(
            f"({pointers}, uint32_t size)",
            lambda dst, src, size: lower(dst, src, 1, size, 0, 0, 0, 0),
        ),
    )


_on_vector = partial(define_with_sync, on="aiv")
_on_vector("copy_gm2ub", *in_blocks(between("ubuf", "gm"), without_sid(cce.copy_gm_to_ubuf)))
_on_vector("copy_ub2gm", *in_blocks(between("gm", "ubuf"), without_sid(cce.copy_ubuf_to_gm)))
_on_vector("copy_ub2ub", *in_blocks(between("ubuf", "ubuf"), without_sid(cce.copy_ubuf_to_ubuf)))
_on_vector("copy_gm2ub_align", *_in_bytes("ubuf", "gm"))
_on_vector("copy_ub2gm_align", *_in_bytes("gm", "ubuf"))
define(
    "set_copy_pad_val",
    Form(
        "<T>(T pad_value) => (pad_value, dtype<T>)",
        lambda value, dtype: cce.set_mov_pad_val(to_bits(value, dtype)),
    ),
    on="aiv",
)

_on_cube = partial(define_with_sync, on="aic")
_on_cube(
    "copy_l12gm", Form(f"({between('gm', 'cbuf')}, {_BURSTS})", without_sid(cce.copy_cbuf_to_gm))
)
_on_cube("copy_l12fb", *in_blocks(between("fbuf", "cbuf"), cce.copy_cbuf_to_fbuf))
_on_cube(
    "copy_l12bt",
    Form(
        f"(uint64_t dst, __cbuf__ void* src, uint16_t conv_control, {_BURSTS})",
        cce.copy_cbuf_to_bt,
        has_sync=False,
    ),
    Form(
        "(uint64_t dst, __cbuf__ void* src, uint32_t size)",
        lambda dst, src, size: cce.copy_cbuf_to_bt(dst, src, 0, 1, size // BLOCK_BYTES, 0, 0),
    ),
)
