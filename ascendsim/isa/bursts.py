"""Burst copies: `nBurst` runs of whole blocks, with gaps between them."""

from typing import Any

from ascendsim.isa.decoder import Decoder
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.pipe import MTE2, MTE3, V
from ascendsim.isa.steps import move
from ascendsim.isa.work import TransferWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import U8
from ascendsim.memory.regions import Strided
from ascendsim.memory.spaces import BLOCK_BYTES, GM, UB

# name: (source, destination, pipe)
PATHS = {
    "copy_gm_to_ubuf": (GM, UB, MTE2),
    "copy_ubuf_to_gm": (UB, GM, MTE3),
    "copy_ubuf_to_ubuf": (UB, UB, V),
}


def burst_copy(
    name: str, dst: Address, src: Address, sid: Any, bursts: Any, blocks: Any, *gaps: Any
) -> Instruction:
    src_space, dst_space, pipe = PATHS[name]
    decoder = Decoder(name)
    dst, src = decoder.pointer("dst", dst, dst_space), decoder.pointer("src", src, src_space)
    decoder.field("sid", sid, 4)
    bursts = decoder.field("nBurst", bursts, 12)
    length = BLOCK_BYTES * decoder.field("lenBurst", blocks, 16)

    def side(at: Address, gap_name: str, gap: Any) -> Strided:
        pitch = length + BLOCK_BYTES * decoder.field(gap_name, gap, 16)
        return Strided(at, (bursts, length), (pitch, 1), U8)

    source, target = side(src, "srcGap", gaps[0]), side(dst, "dstGap", gaps[1])
    work = TransferWork("burst", src_space, dst_space, bursts * length, bursts)
    return decoder.finish(pipe, [move(target, source)], work)
