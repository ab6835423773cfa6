"""Copies of an exact number of bfloat16 elements between GM and UB."""

from ascendsim.cce import (
    Pointer,
    copy_gm_to_ubuf,
    copy_gm_to_ubuf_align_b16,
    copy_ubuf_to_gm,
    copy_ubuf_to_gm_align_b16,
)

from ._tiling import BLOCK


def load(dst: Pointer, src: Pointer, count: int) -> None:
    # Rounding up to whole blocks would read past the end of an array's last row.
    if count % BLOCK:
        copy_gm_to_ubuf_align_b16(dst, src, 0, 1, 2 * count, 0, 0, 0, 0)
    else:
        copy_gm_to_ubuf(dst, src, 0, 1, count // BLOCK, 0, 0)


def store(dst: Pointer, src: Pointer, count: int) -> None:
    # Rounding up to whole blocks would overwrite rows that belong to another core.
    if count % BLOCK:
        copy_ubuf_to_gm_align_b16(dst, src, 0, 1, 2 * count, 0, 0, 0, 0)
    else:
        copy_ubuf_to_gm(dst, src, 0, 1, count // BLOCK, 0, 0)
