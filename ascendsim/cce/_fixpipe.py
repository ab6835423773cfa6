"""The fixpipe, which stores results from L0C, and its registers."""

from typing import Any

from ascendsim.cce._pointer import Pointer, origin
from ascendsim.cce._special_registers import read_register, write_cube_register
from ascendsim.diagnostics import Fault
from ascendsim.isa.atomics import AtomicMode, atomic_mode
from ascendsim.isa.fixpipe import fixpipe
from ascendsim.isa.pipe import FIX
from ascendsim.isa.registers import KEEP_INF_NAN
from ascendsim.memory.dtypes import F32, Int, Scalar, to_bits
from ascendsim.memory.spaces import GM
from ascendsim.memory.units import BLOCK_BYTES
from ascendsim.pipes.scalar import Core, running_core
from ascendsim.prototypes import cpp

__all__ = [
    "copy_matrix_cc_to_cbuf",
    "copy_matrix_cc_to_gm",
    "get_fpc",
    "set_fpc",
    "set_lrelu_alpha",
    "set_nd_para",
    "set_quant_pre",
]


_STORE = (
    "__cc__ auto* src, uint8_t sid, uint16_t nSize, uint16_t mSize, uint32_t dstStride, uint16_t"
    " srcStride, uint8_t unitFlag, uint64_t quantPre, uint8_t reluPre, bool channelSplit, bool "
    "nz2ndEn"
)


def _registers(core: Core, atomic: AtomicMode | None = None) -> tuple[Any, ...]:
    registers = core.registers
    get = registers.special.get
    saturating = not registers.ctrl & KEEP_INF_NAN
    return get("nd_para"), get("quant_pre"), get("fpc"), saturating, atomic


@cpp(f"(__gm__ auto* dst, {_STORE})")
def copy_matrix_cc_to_gm(
    dst: Pointer,
    src: Pointer,
    sid: Int,
    nSize: Int,
    mSize: Int,
    dstStride: Int,
    srcStride: Int,
    unitFlag: Int,
    quantPre: Int,
    reluPre: Int,
    channelSplit: Int,
    nz2ndEn: Int,
) -> None:
    """Store `mSize` x `nSize` results from L0C to GM, converted as `quantPre` says.

    `srcStride` is the pitch of L0C's 16-column blocks in rows. With `nz2ndEn`, which needs
    `set_nd_para`, the output is row-major with a pitch of `dstStride` elements; otherwise it is NZ,
    with column blocks `dstStride` 32 B blocks apart. The atomic mode applies.

    Pipe: FIX. Types: float32 or int32_t, to the same, half, bfloat16_t, int8_t or uint8_t.
    """
    core, name = running_core(), "copy_matrix_cc_to_gm"
    if not nz2ndEn and isinstance(dst, Pointer) and dst.space is GM and dst.address % BLOCK_BYTES:
        message = f"`dst` of {name} is at GM address {dst.address:#x}, but NZ output needs 32 B"
        raise Fault("misaligned", f"{message} alignment", "round the offset up to 32 bytes")
    fields = (sid, nSize, mSize, dstStride, srcStride, unitFlag, quantPre, reluPre, channelSplit)
    registers = _registers(core, atomic_mode(core.registers))
    core.issue((fixpipe, name, origin(dst), src, registers, *fields, nz2ndEn), dst)


@cpp(f"(__cbuf__ auto* dst, {_STORE})")
def copy_matrix_cc_to_cbuf(
    dst: Pointer,
    src: Pointer,
    sid: Int,
    nSize: Int,
    mSize: Int,
    dstStride: Int,
    srcStride: Int,
    unitFlag: Int,
    quantPre: Int,
    reluPre: Int,
    channelSplit: Int,
    nz2ndEn: Int,
) -> None:
    """`copy_matrix_cc_to_gm`, into L1. The output is always NZ, and must be narrowed.

    Pipe: FIX. Types: float32 to half, bfloat16_t or 8 bits; int32_t to half or 8 bits.
    """
    core = running_core()
    fields = (sid, nSize, mSize, dstStride, srcStride, unitFlag, quantPre, reluPre, channelSplit)
    core.issue((fixpipe, "copy_matrix_cc_to_cbuf", dst, src, _registers(core), *fields, False))


@cpp("(uint64_t config)")
def set_nd_para(config: Int) -> None:
    """Describe the batch of row-major stores: `ndNum | srcNdStride<<16 | dstNdStride<<32`.

    The source pitch is in KiB and the destination pitch in elements.

    Pipe: S. Types: none.
    """
    write_cube_register("nd_para", config)


@cpp("(uint64_t config)")
def set_quant_pre(config: Int) -> None:
    """Set the quantisation word of DEQF16, REQ8 and QF322B8_PRE.

    Bits 31..13 are the top of a float32 scale, 45..37 a signed offset, and 46 selects signed
    output. With bit 36, an int32_t is first shifted right by bits 35..32 plus one, into int16_t.

    Pipe: S. Types: uint64_t.
    """
    write_cube_register("quant_pre", config)


@cpp("(uint64_t config)")
def set_fpc(config: Int) -> None:
    """Say where in FB the `V` modes find their words: `byte_address >> 7 << 8`.

    Bit 63 empties every unit flag, once the stores issued so far are done.

    Pipe: S. Types: none.
    """
    if write_cube_register("fpc", config) >> 63:
        core = running_core()
        core.drain([core.pipelines[FIX]], core.site())
        core.take_turn()
        core.unit_flags.empty_all(core.time)


@cpp("() -> int64_t")
def get_fpc() -> int:
    """What `set_fpc` last wrote, or 0.

    Pipe: S. Types: none.
    """
    return read_register("fpc")


@cpp("(auto config)")
def set_lrelu_alpha(config: Scalar) -> None:
    """Write the slope of a leaky ReLU. No `reluPre` that the manual gives for A2 uses it.

    Pipe: S. Types: half, float32.
    """
    write_cube_register("lrelu_alpha", to_bits(config, F32))
