"""Where the registers that vector instructions write lie in `Space.REG`."""

from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import U8, U64
from ascendsim.memory.spaces import REG

CMPMASK_BYTES = 16

CMPMASK = Address(REG, 0, U8)
ACC_VAL = Address(REG, 16, U64)
MAX_MIN_CNT = Address(REG, 24, U64)
RSVD_CNT = Address(REG, 32, U64)
VMS4_SR = Address(REG, 40, U64)
