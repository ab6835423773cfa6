"""Flags, barriers, cross-core flags and the scalar data cache."""

from enum import IntEnum
from typing import SupportsIndex

from ascendsim.cce._enums import (
    CACHELINE_ALL,
    CACHELINE_ATOMIC,
    CACHELINE_UB,
    DSB_ALL,
    DSB_DDR,
    cache_line_t,
    dcci_dst_t,
    mem_dsb_t,
)
from ascendsim.cce._pointer import Pointer
from ascendsim.cce._special_registers import read_register
from ascendsim.diagnostics import Fault
from ascendsim.isa.integers import integer, overflow
from ascendsim.memory.spaces import GM
from ascendsim.pipes.cross_core import COUNTERS, group_of
from ascendsim.pipes.flags import as_pipe
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = [
    "dc_preload",
    "dcci",
    "dsb",
    "ffts_cross_core_sync",
    "get_ffts_base_addr",
    "pipe_barrier",
    "set_ffts_base_addr",
    "set_flag",
    "wait_flag",
    "wait_flag_dev",
]


class CacheLine(IntEnum):
    SINGLE_CACHE_LINE = 0
    ENTIRE_DATA_CACHE = 1


class DcciDst(IntEnum):
    CACHELINE_ALL = 0
    CACHELINE_UB = 1
    CACHELINE_OUT = 2
    CACHELINE_ATOMIC = 3


class MemDsbT(IntEnum):
    ALL = 0
    DDR = 1
    UB = 2
    SEQ = 3


@cpp("(pipe_t pipe, pipe_t tpipe, int32_t eventID)")
def set_flag(pipe: SupportsIndex, tpipe: SupportsIndex, eventID: SupportsIndex) -> None:
    """Raise a flag for `tpipe` once all that was issued to `pipe` has finished.

    Pipe: `pipe`.
    """
    core = running_core()
    core.set_flag(core.flag("set_flag", pipe, tpipe, eventID), core.site())


@cpp("(pipe_t pipe, pipe_t tpipe, int32_t eventID)")
def wait_flag(pipe: SupportsIndex, tpipe: SupportsIndex, eventID: SupportsIndex) -> None:
    """Hold `tpipe` until the flag from `pipe` is up, then lower it. Only PIPE_S holds the kernel.

    Pipe: `tpipe`.
    """
    core = running_core()
    core.wait_flag(core.flag("wait_flag", pipe, tpipe, eventID), core.site())


@cpp("(pipe_t pipe)")
def pipe_barrier(pipe: SupportsIndex) -> None:
    """Start later work on `pipe` only when its earlier work has finished.

    PIPE_ALL holds the scalar unit until every pipe of this core has finished.

    Pipe: `pipe`.
    """
    core = running_core()
    core.barrier(core.barrier_pipe(pipe), core.site())


@cpp("(pipe_t pipe, uint64_t config)")
def ffts_cross_core_sync(pipe: SupportsIndex, config: SupportsIndex) -> None:
    """Set a cross-core flag once `pipe`'s earlier work is done; `config` is 1 | mode<<4 | id<<8.

    Mode 0 joins all cores of this kind, 1 the two AIVs of a block, 2 an AIC and its AIVs.

    Pipe: `pipe`.
    """
    call, core = "ffts_cross_core_sync", running_core()
    which, message = as_pipe(call, "pipe", pipe), integer(call, "config", config)
    mode, flag_id = message >> 4 & 3, _counter_id(call, message >> 8)
    core.counters.require_hardware(call)
    group_of(core, mode, flag_id)
    if which not in core.pipelines:
        pipes = ", ".join(f"PIPE_{each.name}" for each in core.pipelines)
        raise Fault(
            "illegal-instruction",
            f"{call}: an {core.kind.upper()} cannot set a cross-core flag on PIPE_{which.name}",
            f"name the pipe whose work the flag announces: {pipes}",
        )
    core.signal(which, mode, flag_id, core.site())


@cpp("(int64_t flagID)", "(pipe_t _pipe, int64_t flagID)")
def wait_flag_dev(flagID: SupportsIndex) -> None:
    """Hold the scalar unit until this core's counter `flagID` is above 0, then take one.

    Pipe: S.
    """
    core = running_core()
    flag_id = _counter_id("wait_flag_dev", flagID)
    core.counters.require_hardware("wait_flag_dev")
    core.spend("cross_core")
    core.counters.wait(core, flag_id, core.site())


def _counter_id(call: str, value: SupportsIndex) -> int:
    flag_id = integer(call, "flagID", value)
    if flag_id >= COUNTERS:
        core = running_core()
        core.report(overflow(call, "flagID", flag_id, 4), core.site())
    return flag_id % COUNTERS


@cpp("(uint64_t address)")
def set_ffts_base_addr(address: object) -> None:
    """Give the cross-core hardware its workspace. The simulator needs none.

    Pipe: S.
    """
    core = running_core()
    core.registers.special["ffts_base_addr"] = int(address) if hasattr(address, "__int__") else 0
    core.spend("register")


@cpp("() -> int64_t")
def get_ffts_base_addr() -> int:
    """What `set_ffts_base_addr` last wrote, or 0.

    Pipe: S.
    """
    return read_register("ffts_base_addr")


@cpp("(__gm__ void* dst, uint64_t entire, [uint64_t type])")
def dcci(dst: Pointer, entire: SupportsIndex, type: SupportsIndex = CACHELINE_ALL) -> None:
    """Write back and drop the 64 B data-cache line that holds `dst`, or with `entire` all lines.

    Pipe: S.
    """
    memory = running_core().scalar_memory
    whole = bool(cache_line_t(integer("dcci", "entire", entire)))
    if not whole and not isinstance(dst, Pointer):
        raise TypeError(f"`dst` of dcci must be a pointer, got {dst!r}")
    lines = dcci_dst_t(integer("dcci", "type", type))
    if lines in (CACHELINE_UB, CACHELINE_ATOMIC) or not (whole or dst.space is GM):
        running_core().spend("dcci")
    else:
        memory.clean(None if whole else dst.address)


@cpp("(__gm__ auto* src, int64_t offset)")
def dc_preload(src: Pointer, offset: SupportsIndex) -> None:
    """Fetch the line at `offset` bytes from `src` into the data cache.

    Pipe: S.
    """
    at = src.cast("u1") + integer("dc_preload", "offset", offset, signed=True)
    running_core().scalar_memory.preload(at)


@cpp("(mem_dsb_t kind)")
def dsb(kind: SupportsIndex = DSB_ALL) -> None:
    """Hold the scalar unit until its earlier accesses to that memory are done.

    Pipe: S.
    """
    running_core().scalar_memory.settle(mem_dsb_t(integer("dsb", "kind", kind)) is not DSB_DDR)
