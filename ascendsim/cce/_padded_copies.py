"""Byte-granular copies between GM and UB, and the pad register."""

from typing import Protocol

from ascendsim.cce._pointer import Pointer, origin
from ascendsim.cce._scalars import word
from ascendsim.isa.atomics import atomic_mode
from ascendsim.isa.padded_copies import PAD_VALUE, exact_store, padded_load
from ascendsim.memory.dtypes import Int
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = [
    "copy_gm_to_ubuf_align_b8",
    "copy_gm_to_ubuf_align_b16",
    "copy_gm_to_ubuf_align_b32",
    "copy_ubuf_to_gm_align_b8",
    "copy_ubuf_to_gm_align_b16",
    "copy_ubuf_to_gm_align_b32",
    "set_mov_pad_val",
]


_LOAD_DOC = """Copy `nBurst` bursts of `lenBurst` bytes from GM to whole blocks of UB.

`srcGap` is in bytes, `dstGap` in blocks, and the paddings in elements. They and the rest of the
last block take the pad register; with no padding, that rest repeats the burst's first element.

Pipe: MTE2. Types: any of {bits} bits.
"""
_STORE_DOC = """Copy `nBurst` bursts of exactly `lenBurst` bytes from UB to GM.

Each starts on a block of UB. `srcGap` is in blocks and `dstGap` in bytes; both paddings must be 0.

Pipe: MTE3. Types: any of {bits} bits.
"""


class PaddedCopy(Protocol):
    def __call__(
        self,
        dst: Pointer,
        src: Pointer,
        sid: Int,
        nBurst: Int,
        lenBurst: Int,
        leftPadding: Int,
        rightPadding: Int,
        srcGap: Int,
        dstGap: Int,
    ) -> None: ...


def _padded_copy(path: str, bits: int) -> PaddedCopy:
    target, source = ("ubuf", "gm") if (loads := path == "gm_to_ubuf") else ("gm", "ubuf")

    @cpp(
        f"(__{target}__ auto* dst, __{source}__ auto* src, uint8_t sid, uint16_t nBurst, "
        "uint32_t lenBurst, uint8_t leftPadding, uint8_t rightPadding, uint32_t srcGap, "
        "uint32_t dstGap)"
    )
    def copy(
        dst: Pointer,
        src: Pointer,
        sid: Int,
        nBurst: Int,
        lenBurst: Int,
        leftPadding: Int,
        rightPadding: Int,
        srcGap: Int,
        dstGap: Int,
    ) -> None:
        core = running_core()
        fields = (sid, nBurst, lenBurst, leftPadding, rightPadding, srcGap, dstGap)
        if loads:
            pad_value = core.registers.special.get(PAD_VALUE)
            core.issue((padded_load, bits, pad_value, dst, origin(src), *fields), src)
        else:
            atomic = atomic_mode(core.registers)
            core.issue((exact_store, bits, atomic, origin(dst), src, *fields), dst)

    copy.__name__ = copy.__qualname__ = f"copy_{path}_align_b{bits}"
    copy.__doc__ = (_LOAD_DOC if loads else _STORE_DOC).format(bits=bits)
    return copy


copy_gm_to_ubuf_align_b8 = _padded_copy("gm_to_ubuf", 8)
copy_gm_to_ubuf_align_b16 = _padded_copy("gm_to_ubuf", 16)
copy_gm_to_ubuf_align_b32 = _padded_copy("gm_to_ubuf", 32)
copy_ubuf_to_gm_align_b8 = _padded_copy("ubuf_to_gm", 8)
copy_ubuf_to_gm_align_b16 = _padded_copy("ubuf_to_gm", 16)
copy_ubuf_to_gm_align_b32 = _padded_copy("ubuf_to_gm", 32)


@cpp("(uint64_t bits)")
def set_mov_pad_val(bits: Int) -> None:
    """Write the bits that padded copies to UB pad with. Until then, their padding is undefined.

    Pipe: S. Types: none.
    """
    core = running_core()
    core.registers.special[PAD_VALUE] = word("set_mov_pad_val", "bits", bits)
    core.spend("register")
