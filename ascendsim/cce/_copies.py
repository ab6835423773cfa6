"""Copies between GM, UB and L1."""

from typing import SupportsIndex

from ascendsim.cce._pointer import Pointer, origin
from ascendsim.isa.bursts import burst_copy
from ascendsim.pipes.scalar import running_core

__all__ = ["copy_gm_to_ubuf", "copy_ubuf_to_gm", "copy_ubuf_to_ubuf"]

Int = SupportsIndex


def copy_gm_to_ubuf(
    dst: Pointer, src: Pointer, sid: Int, nBurst: Int, lenBurst: Int, srcGap: Int, dstGap: Int
) -> None:
    """Copy `nBurst` bursts of `lenBurst` 32 B blocks from GM to UB; gaps are in blocks.

    Pipe: MTE2. Types: any.
    """
    running_core().issue(
        (burst_copy, "copy_gm_to_ubuf", dst, origin(src), sid, nBurst, lenBurst, srcGap, dstGap),
        src,
    )


def copy_ubuf_to_gm(
    dst: Pointer, src: Pointer, sid: Int, nBurst: Int, lenBurst: Int, srcGap: Int, dstGap: Int
) -> None:
    """Copy `nBurst` bursts of `lenBurst` 32 B blocks from UB to GM; gaps are in blocks.

    Pipe: MTE3. Types: any.
    """
    running_core().issue(
        (burst_copy, "copy_ubuf_to_gm", origin(dst), src, sid, nBurst, lenBurst, srcGap, dstGap),
        dst,
    )


def copy_ubuf_to_ubuf(
    dst: Pointer, src: Pointer, sid: Int, nBurst: Int, lenBurst: Int, srcGap: Int, dstGap: Int
) -> None:
    """Copy `nBurst` bursts of `lenBurst` 32 B blocks within UB. The mask plays no part.

    Pipe: V. Types: any.
    """
    running_core().issue(
        (burst_copy, "copy_ubuf_to_ubuf", dst, src, sid, nBurst, lenBurst, srcGap, dstGap)
    )
