"""The compiler's enums. As in C, their members are plain names too."""

from enum import IntEnum

from ascendsim.isa.fixpipe_conversions import QuantMode_t
from ascendsim.prototypes import cpp_enum

__all__ = [
    "ATOMIC_BF16",
    "ATOMIC_F16",
    "ATOMIC_F32",
    "ATOMIC_NONE",
    "ATOMIC_S8",
    "ATOMIC_S16",
    "ATOMIC_S32",
    "ATOMIC_SUM",
    "CACHELINE_ALL",
    "CACHELINE_ATOMIC",
    "CACHELINE_OUT",
    "CACHELINE_UB",
    "DEQF16",
    "DSB_ALL",
    "DSB_DDR",
    "DSB_SEQ",
    "DSB_UB",
    "ENTIRE_DATA_CACHE",
    "F322BF16",
    "F322F16",
    "H128",
    "INDEX_VALUE",
    "L128",
    "ONLY_INDEX",
    "ONLY_VALUE",
    "PAD_NONE",
    "QF322B8_PRE",
    "REQ8",
    "SINGLE_CACHE_LINE",
    "VA0",
    "VA1",
    "VA2",
    "VA3",
    "VA4",
    "VA5",
    "VA6",
    "VA7",
    "VALUE_INDEX",
    "VDEQF16",
    "VQF322B8_PRE",
    "VREQ8",
    "NoQuant",
    "Order_t",
    "QuantMode_t",
    "addr_cal_mode_t",
    "atomic_op_t",
    "atomic_type_t",
    "cache_line_t",
    "dcci_dst_t",
    "dec",
    "inc",
    "mem_dsb_t",
    "pad_t",
    "ub_addr8_t",
    "vpart_t",
]

_c_enum = cpp_enum(scoped=False, namespace="")
_c_enum(QuantMode_t)


@_c_enum
class Order_t(IntEnum):
    """What `vcmax` and `vcmin` write."""

    VALUE_INDEX = 0
    INDEX_VALUE = 1
    ONLY_VALUE = 2
    ONLY_INDEX = 3


@_c_enum
class addr_cal_mode_t(IntEnum):
    """Whether the source index of a load rises or falls from one repeat to the next."""

    inc = 0
    dec = 1


@_c_enum
class atomic_op_t(IntEnum):
    """The operation of `set_st_atomic_cfg`."""

    ATOMIC_SUM = 0


@_c_enum
class atomic_type_t(IntEnum):
    """The element type of `set_st_atomic_cfg`."""

    ATOMIC_NONE = 0
    ATOMIC_F32 = 1
    ATOMIC_F16 = 2
    ATOMIC_S16 = 3
    ATOMIC_S32 = 4
    ATOMIC_S8 = 5
    ATOMIC_BF16 = 6


@_c_enum
class cache_line_t(IntEnum):
    """How much `dcci` cleans."""

    SINGLE_CACHE_LINE = 0
    ENTIRE_DATA_CACHE = 1


@_c_enum
class dcci_dst_t(IntEnum):
    """Whose lines `dcci` cleans."""

    CACHELINE_ALL = 0
    CACHELINE_UB = 1
    CACHELINE_OUT = 2
    CACHELINE_ATOMIC = 3


@_c_enum
class mem_dsb_t(IntEnum):
    """The accesses that `dsb` waits for."""

    DSB_ALL = 0
    DSB_DDR = 1
    DSB_UB = 2
    DSB_SEQ = 3


@_c_enum
class pad_t(IntEnum):
    """How a copy to L1 rearranges image channels. Only PAD_NONE is simulated."""

    PAD_NONE = 0
    PAD_MODE1 = 1
    PAD_MODE2 = 2
    PAD_MODE3 = 3
    PAD_MODE4 = 4
    PAD_MODE5 = 5
    PAD_MODE6 = 6
    PAD_MODE7 = 7
    PAD_MODE8 = 8


@_c_enum
class ub_addr8_t(IntEnum):
    """The VA registers, each of which lists eight UB blocks."""

    VA0 = 0
    VA1 = 1
    VA2 = 2
    VA3 = 3
    VA4 = 4
    VA5 = 5
    VA6 = 6
    VA7 = 7


@_c_enum
class vpart_t(IntEnum):
    """The lower or upper half of a block."""

    L128 = 0
    H128 = 1


NoQuant, F322F16, VREQ8, REQ8, VDEQF16, DEQF16, F322BF16, VQF322B8_PRE, QF322B8_PRE = QuantMode_t
VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX = Order_t
inc, dec = addr_cal_mode_t
ATOMIC_SUM = atomic_op_t.ATOMIC_SUM
ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 = atomic_type_t
SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE = cache_line_t
CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC = dcci_dst_t
DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ = mem_dsb_t
PAD_NONE = pad_t.PAD_NONE
VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 = ub_addr8_t
L128, H128 = vpart_t
