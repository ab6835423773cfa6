"""Transposes, and the VA registers that list their rows."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from ascendsim.cce import _internal as internal
from ascendsim.cce._enums import VA6, VA7
from ascendsim.cce._pointer import Pointer
from ascendsim.cce._scalars import field
from ascendsim.cce._system import peek
from ascendsim.diagnostics import Fault
from ascendsim.isa import transposes
from ascendsim.isa.integers import integer
from ascendsim.isa.transposes import VA_ENTRIES, BlockList, scatter_vnchwconv
from ascendsim.memory.dtypes import U16, Int
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = [
    "scatter_vnchwconv_b8",
    "scatter_vnchwconv_b16",
    "scatter_vnchwconv_b32",
    "set_va_reg_sb",
    "vld_va_reg",
    "vtranspose",
]


_SCATTER = (
    "ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dstRepeatStride, uint16_t "
    "srcRepeatStride"
)


_block_list: Callable[..., BlockList] = lru_cache(maxsize=4096, typed=True)(
    lambda key, *addresses: transposes.block_list(*addresses)
)


class _VaRegisters(dict[int, BlockList]):
    """The VA registers that a core has set, by number."""

    def pair(self, call: str, name: str, register: Int) -> BlockList:
        """Naming a register means it and the next."""
        first = _number(call, name, register, VA6)
        for number in (first, first + 1):
            if number not in self:
                raise Fault(
                    "illegal-instruction",
                    f"`{name}` of {call} stands for VA{first} and VA{first + 1}, "
                    f"but VA{number} has not been set",
                    "give both registers their eight addresses with set_va_reg_sb",
                )
        return self[first].followed_by(self[first + 1])


def _number(call: str, name: str, register: Int, last: int = VA7) -> int:
    number = integer(call, name, register)
    if number > last:
        message = f"`{name}` of {call} must be one of VA0 to VA{last}, got {number}"
        raise Fault("illegal-instruction", message)
    return number


@cpp("(__ubuf__ auto* dst, __ubuf__ auto* src)")
def vtranspose(dst: Pointer, src: Pointer) -> None:
    """Transpose one dense 16x16 matrix. `dst` may be `src`, and the mask plays no part.

    Pipe: V. Types: half, bfloat16_t, int16_t, uint16_t.
    """
    running_core().issue((transposes.vtranspose, dst, src))


@cpp("(ub_addr8_t va, uint64_t addresses[8]) => (va, addresses)")
def set_va_reg_sb(register: Int, addresses: Sequence[Pointer | Int]) -> None:
    """Set a VA register to eight UB blocks, given as pointers or byte addresses.

    Pipe: S. Types: any.
    """
    core = running_core()
    core.require("aiv", "set_va_reg_sb")
    number = _number("set_va_reg_sb", "register", register)
    key = tuple([each.fields() for each in addresses if isinstance(each, Pointer)])
    internal.core_state(_VaRegisters)[number] = _block_list(key, *addresses)
    core.spend("register")


@cpp("(ub_addr8_t va, __ubuf__ auto* src, vpart_t part) => (va, src, part)")
def vld_va_reg(register: Int, src: Pointer, half: Int) -> None:
    """Load a VA register with eight 16-bit block numbers: the L128 or H128 half of a UB block.

    The addresses are data, so this cannot run with `data=False`.

    Pipe: V. Types: any.
    """
    number = _number("vld_va_reg", "register", register)
    high = field("vld_va_reg", "half", half, 1)
    running_core().issue((transposes.vld_va_reg, number, src, bool(high)))
    blocks = peek(src.cast(U16) + VA_ENTRIES * high, VA_ENTRIES)
    if blocks is None:
        raise ValueError(
            "the addresses that vld_va_reg loads from UB are unknown with data=False; launch with "
            "data=True, or pass them as a list to TransDataTo5HD or set_va_reg_sb"
        )
    internal.core_state(_VaRegisters)[number] = BlockList(tuple(blocks.tolist()))


@cpp(f"({_SCATTER}, bool dstHighHalf, bool srcHighHalf)")
def scatter_vnchwconv_b8(
    dst: Int,
    src: Int,
    repeat: Int,
    dstRepeatStride: Int,
    srcRepeatStride: Int,
    dstHighHalf: bool,
    srcHighHalf: bool,
) -> None:
    """Transpose 16x16 bytes, from one half of each of 16 blocks to one half of 16 others.

    Registers and strides are as for `scatter_vnchwconv_b16`.

    Pipe: V. Types: int8_t, uint8_t.
    """
    halves = bool(dstHighHalf), bool(srcHighHalf)
    _scatter("scatter_vnchwconv_b8", dst, src, repeat, dstRepeatStride, srcRepeatStride, *halves)


@cpp(f"({_SCATTER})")
def scatter_vnchwconv_b16(
    dst: Int, src: Int, repeat: Int, dstRepeatStride: Int, srcRepeatStride: Int
) -> None:
    """Transpose 16x16 elements, whose rows are the blocks in VA register `src` and the next.

    Strides count blocks. With `repeat` 1 they displace the only repeat, so pass 0 for them.

    Pipe: V. Types: half, int16_t, uint16_t.
    """
    _scatter("scatter_vnchwconv_b16", dst, src, repeat, dstRepeatStride, srcRepeatStride)


@cpp(f"({_SCATTER})")
def scatter_vnchwconv_b32(
    dst: Int, src: Int, repeat: Int, dstRepeatStride: Int, srcRepeatStride: Int
) -> None:
    """Transpose 16x8 elements to 8x16. An output row is two consecutive entries of `dst`.

    Registers and strides are as for `scatter_vnchwconv_b16`.

    Pipe: V. Types: float32, int32_t, uint32_t.
    """
    _scatter("scatter_vnchwconv_b32", dst, src, repeat, dstRepeatStride, srcRepeatStride)


def _scatter(name: str, dst: Int, src: Int, *rest: Int) -> None:
    core = running_core()
    core.require("aiv", name)
    registers = internal.core_state(_VaRegisters)
    rows = registers.pair(name, "dst", dst), registers.pair(name, "src", src)
    core.issue((scatter_vnchwconv, name, *rows, *rest))
