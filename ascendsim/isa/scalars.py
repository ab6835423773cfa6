"""Loads and stores of the scalar unit. It moves their values itself, so they have no steps."""

from ascendsim.isa.decoder import Decoder
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.pipe import S
from ascendsim.isa.work import TransferWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import S4
from ascendsim.memory.regions import Strided
from ascendsim.memory.spaces import GM, REG, UB


def scalar_access(at: Address, is_store: bool) -> Instruction:
    decoder = Decoder("scalar_store" if is_store else "scalar_load")
    if at.space not in (GM, UB, REG):
        raise decoder.illegal(f"the scalar unit reaches only UB and GM, not {at.space.name}")
    if at.dtype == S4:
        raise decoder.illegal("an int4b_t has no address", "access pairs of them as uint8_t")
    size = at.dtype.itemsize
    decoder.pointer("address", at, at.space, align=size)
    work = TransferWork("scalar", at.space, at.space, size)
    return decoder.finish(S, (), work, accesses=((Strided(at, (1,)), is_store),))
