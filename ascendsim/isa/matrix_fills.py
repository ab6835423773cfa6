"""Fills of L1, L0A and L0B with one value."""

from ascendsim.isa.decoder import Decoder
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.pipe import MTE1, MTE2
from ascendsim.isa.steps import fill
from ascendsim.isa.work import TransferWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import BF16, F16, F32, S16, S32, U16, U32, from_bits, raw_type
from ascendsim.memory.regions import Strided
from ascendsim.memory.spaces import L0A, L0B, L1
from ascendsim.memory.units import BLOCK_BYTES, FRACTAL_BYTES

# memory: (space, bytes in a unit, pipe)
_MEMORIES = {
    "cbuf": (L1, BLOCK_BYTES, MTE2),
    "ca": (L0A, FRACTAL_BYTES, MTE1),
    "cb": (L0B, FRACTAL_BYTES, MTE1),
}
_TYPES = (F16, BF16, S16, U16, F32, S32, U32)


def fill_matrix(memory: str, suffix: str, dst: Address, config: int, bits: int) -> Instruction:
    space, unit_bytes, pipe = _MEMORIES[memory]
    decoder = Decoder(f"create_{memory}_matrix{suffix}")
    dst = decoder.pointer("dst", dst, space, unit_bytes, (BF16, F16, U32) if suffix else _TYPES)
    repeats = decoder.field("repeatTimes", config & 0xFFFF, 15)
    length = unit_bytes * decoder.field("blockNum", config >> 16 & 0xFFFF, 15)
    pitch = length + unit_bytes * decoder.field("dstGap", config >> 32, 15)
    decoder.show("value", from_bits(bits, dst.dtype).item())

    unit = raw_type(dst.dtype)
    target = Strided(dst, (repeats, length // unit.itemsize), (pitch, unit.itemsize), unit)
    work = TransferWork("fill", None, space, repeats * length, repeats)
    return decoder.finish(pipe, [fill(target, bits)], work)
