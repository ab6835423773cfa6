"""Burst copies, in whole blocks."""

from ascendsim.cce._enums import PAD_NONE
from ascendsim.cce._pointer import Pointer, origin
from ascendsim.isa.atomics import atomic_mode
from ascendsim.isa.bursts import burst_copy, to_bias_table, to_fixpipe_buffer
from ascendsim.isa.integers import integer
from ascendsim.memory.dtypes import F16, F32, U8, Int
from ascendsim.memory.spaces import BT
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = [
    "copy_cbuf_to_bt",
    "copy_cbuf_to_fbuf",
    "copy_cbuf_to_gm",
    "copy_gm_to_cbuf",
    "copy_gm_to_ubuf",
    "copy_ubuf_to_gm",
    "copy_ubuf_to_ubuf",
]


_BURSTS = "uint16_t nBurst, uint16_t lenBurst, uint16_t srcGap, uint16_t dstGap"
# `sid` in bits 3:0 and `nBurst` in 15:4; the rest have 16 bits each.
_UNPACKED = ", ".join(
    ["config % 16", "config / 16 % 4096", *(f"uint16_t(config / {1 << n})" for n in (16, 32, 48))]
)


def _forms(target: str, source: str, tail: str = "") -> tuple[str, str]:
    """With its operands one by one, and with them in one word."""
    head = f"(__{target}__ auto* dst, __{source}__ auto* src"
    return (
        f"{head}, uint8_t sid, {_BURSTS}{tail})",
        f"{head}, uint64_t config) => (dst, src, {_UNPACKED})",
    )


@cpp(*_forms("ubuf", "gm"))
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


@cpp(*_forms("gm", "ubuf"))
def copy_ubuf_to_gm(
    dst: Pointer, src: Pointer, sid: Int, nBurst: Int, lenBurst: Int, srcGap: Int, dstGap: Int
) -> None:
    """Copy `nBurst` bursts of `lenBurst` 32 B blocks from UB to GM; gaps are in blocks.

    Pipe: MTE3. Types: any.
    """
    core = running_core()
    name, atomic = "copy_ubuf_to_gm", atomic_mode(core.registers)
    core.issue(
        (burst_copy, name, origin(dst), src, sid, nBurst, lenBurst, srcGap, dstGap, atomic), dst
    )


@cpp(*_forms("ubuf", "ubuf"))
def copy_ubuf_to_ubuf(
    dst: Pointer, src: Pointer, sid: Int, nBurst: Int, lenBurst: Int, srcGap: Int, dstGap: Int
) -> None:
    """Copy `nBurst` bursts of `lenBurst` 32 B blocks within UB. The mask plays no part.

    Pipe: V. Types: any.
    """
    running_core().issue(
        (burst_copy, "copy_ubuf_to_ubuf", dst, src, sid, nBurst, lenBurst, srcGap, dstGap)
    )


@cpp(*_forms("cbuf", "gm", ", [pad_t padMode]"))
def copy_gm_to_cbuf(
    dst: Pointer,
    src: Pointer,
    sid: Int,
    nBurst: Int,
    lenBurst: Int,
    srcGap: Int,
    dstGap: Int,
    padMode: Int = PAD_NONE,
) -> None:
    """Copy `nBurst` bursts of `lenBurst` 32 B blocks from GM to L1; gaps are in blocks.

    Pipe: MTE2. Types: any.
    """
    operands = (dst, origin(src), sid, nBurst, lenBurst, srcGap, dstGap)
    running_core().issue((burst_copy, "copy_gm_to_cbuf", *operands, None, padMode), src)


@cpp(*_forms("gm", "cbuf"))
def copy_cbuf_to_gm(
    dst: Pointer, src: Pointer, sid: Int, nBurst: Int, lenBurst: Int, srcGap: Int, dstGap: Int
) -> None:
    """Copy `nBurst` bursts of `lenBurst` 32 B blocks from L1 to GM; gaps are in blocks.

    Pipe: MTE3. Types: any.
    """
    core = running_core()
    operands = (origin(dst), src, sid, nBurst, lenBurst, srcGap, dstGap)
    core.issue((burst_copy, "copy_cbuf_to_gm", *operands, atomic_mode(core.registers)), dst)


@cpp(f"(uint64_t dst, __cbuf__ auto* src, uint16_t convControl, {_BURSTS})")
def copy_cbuf_to_bt(
    dst: Pointer | Int,
    src: Pointer,
    convControl: Int,
    nBurst: Int,
    lenBurst: Int,
    srcGap: Int,
    dstGap: Int,
) -> None:
    """Copy a bias from L1 to byte `dst` of the bias table; `convControl` 1 widens half to float32.

    `lenBurst` counts 64 B of source, `srcGap` 32 B and `dstGap` 64 B.

    Pipe: MTE1. Types: half, float32, int32_t.
    """
    if not isinstance(dst, Pointer):
        dst = Pointer(BT, integer("copy_cbuf_to_bt", "dst", dst), F32)
    if isinstance(src, Pointer) and src.dtype == U8:  # a `void*`
        src = src.cast(F16 if convControl else F32)
    running_core().issue((to_bias_table, dst, src, convControl, nBurst, lenBurst, srcGap, dstGap))


@cpp(f"(__fbuf__ auto* dst, __cbuf__ auto* src, {_BURSTS})")
def copy_cbuf_to_fbuf(
    dst: Pointer, src: Pointer, nBurst: Int, lenBurst: Int, srcGap: Int, dstGap: Int
) -> None:
    """Copy quantisation words from L1 to the fixpipe buffer.

    `lenBurst` and `dstGap` count 128 B, and `srcGap` 32 B.

    Pipe: FIX. Types: any.
    """
    running_core().issue((to_fixpipe_buffer, dst, src, nBurst, lenBurst, srcGap, dstGap))
