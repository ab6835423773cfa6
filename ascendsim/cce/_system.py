"""Which core this is, what time it is, and what memory holds."""

from typing import Any, NoReturn, SupportsIndex

from ascendsim.cce._pointer import Pointer
from ascendsim.diagnostics import Fault
from ascendsim.isa.integers import integer
from ascendsim.memory.dtypes import Array
from ascendsim.pipes.preview import preview
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = [
    "GetSystemCycle",
    "get_arch_ver",
    "get_block_idx",
    "get_block_num",
    "get_coreid",
    "get_icache_prl_st",
    "get_pc",
    "get_subblockdim",
    "get_subblockid",
    "get_sys_cnt",
    "icache_preload",
    "peek",
    "preload",
    "scalar_work",
    "trap",
]


def get_block_idx() -> int:
    """The block that this core runs. An AIC and both its AIVs share one.

    Pipe: S.
    """
    return running_core().block_index


def get_block_num() -> int:
    """The launch's `block_dim`, on every core.

    Pipe: S.
    """
    return running_core().launch.options.block_dim


def get_subblockid() -> int:
    """0 or 1 on the two AIVs of a block; 0 elsewhere.

    Pipe: S.
    """
    return running_core().sub_block


def get_subblockdim() -> int:
    """How many cores of this kind a block has.

    Pipe: S.
    """
    core = running_core()
    return core.launch.kernel_type.aivs if core.kind == "aiv" else 1


@cpp("() -> int64_t")
def get_sys_cnt() -> int:
    """The 50 MHz system counter, as the scalar unit sees it: it waits for no other pipe.

    Pipe: S.
    """
    core = running_core()
    core.spend("register")
    chip = core.launch.chip
    return int(core.time * chip.system_counter_mhz // chip.clock_mhz)


GetSystemCycle = get_sys_cnt


@cpp("() -> int64_t")
def get_coreid() -> int:
    """A number that no other core of this launch has. The cube cores come first.

    Pipe: S.
    """
    core = running_core()
    if core.kind == "aic":
        return core.block_index
    return core.launch.chip.aic_count + core.block_index * get_subblockdim() + core.sub_block


@cpp("() -> int64_t")
def get_arch_ver() -> int:
    """The core's version, 0x220, in bits 43:32.

    Pipe: S.
    """
    return 0x220 << 32


@cpp("() -> int64_t")
def get_pc() -> int:
    """Always 0: simulated code has no addresses. It serves as the argument of `preload`.

    Pipe: S.
    """
    return 0


@cpp("(const void* _address, int64_t length) => (0, length)")
def preload(address: object, length: SupportsIndex) -> None:
    """Hint that the code from `address` on will run soon, and fetch `length` times 2 KiB.

    Pipe: S.
    """
    icache_preload(length)


@cpp("(int64_t length)")
def icache_preload(length: SupportsIndex) -> None:
    """`preload`, from the current instruction.

    Pipe: S.
    """
    core, fetches = running_core(), integer("icache_preload", "length", length)
    core.spend("issue")
    core.instruction_cache.preload(fetches)


@cpp("() -> int64_t")
def get_icache_prl_st() -> int:
    """Always 0, for idle: a `preload` ends at once.

    Pipe: S.
    """
    running_core().spend("register")
    return 0


@cpp("()")
def trap() -> NoReturn:
    """Stop the kernel with an error.

    Pipe: S.
    """
    raise Fault("trap", "the kernel trapped", "look at the condition that leads to this line")


def scalar_work(
    *,
    integer_ops: SupportsIndex = 0,
    float_ops: SupportsIndex = 0,
    conversions: SupportsIndex = 0,
    divisions: SupportsIndex = 0,
) -> None:
    """Take the time of so many scalar instructions. A square root counts as a division.

    No vendor call: Python's own arithmetic takes no simulated time, while that of C++ is counted.
    """
    core = running_core()
    counts = integer_ops, float_ops, conversions, divisions
    checked = (integer("scalar_work", "a count", count) for count in counts)
    core.advance(core.launch.chip.scalar_arithmetic.cycles(*checked), instructions=1)


def peek(source: Any, count: SupportsIndex | None = None) -> Array | None:
    """A copy of `count` elements of a pointer or tensor, once earlier writes have landed.

    For debugging, and no vendor call: neither timing nor checks notice. `count` defaults to a
    tensor's size. With `data=False` there is nothing to see, and the result is None.
    """
    if hasattr(source, "GetPhyAddr"):
        source, count = source.GetPhyAddr(), source.GetSize() if count is None else count
    if not isinstance(source, Pointer):
        raise TypeError(f"peek takes a pointer or a tensor, got {source!r}")
    return preview(running_core(), source, integer("peek", "count", count))
