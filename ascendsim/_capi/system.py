"""Synchronisation, atomics, caches, system registers and bit counts."""

from functools import partial

from ascendsim import cce
from ascendsim._capi.table import Form, define, in_turn
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import U8


def _finish_before_others(pipe: int, opposite: int, event_id: int) -> None:
    """Order a copy pipe's work before all later work on it, on the opposite one and on V."""
    for act in (cce.set_flag, cce.wait_flag):
        act(pipe, opposite, event_id)
        act(pipe, cce.PIPE_V, event_id)
    cce.pipe_barrier(pipe)


def _arrive(call: str, mode: int, pipe: int, flag_id: int) -> None:
    cce.ffts_cross_core_sync(pipe, 1 | mode << 4 | internal.field(call, "flag_id", flag_id, 4) << 8)


def _define_sync() -> None:
    flag = "(pipe_t pipe, pipe_t tpipe, int32_t id)"
    define("sync_notify", Form(flag, cce.set_flag))
    define("sync_wait", Form(flag, cce.wait_flag))
    define("sync_pipe", Form("(pipe_t pipe)", cce.pipe_barrier))
    define("sync_data_barrier", Form("(mem_dsb_t kind)", cce.dsb))
    for name in ("sync", "sync_vec"):
        define(name, in_turn(partial(cce.pipe_barrier, cce.PIPE_ALL)))
    for pipes in ((cce.PIPE_MTE2, cce.PIPE_MTE3), (cce.PIPE_MTE3, cce.PIPE_MTE2)):
        lower = partial(_finish_before_others, *pipes)
        define(f"sync_{pipes[0].name.lower()}", Form("(int32_t id)", lower))
    for mode, group in enumerate(("inter", "subblock", "block")):
        arrive = partial(_arrive, f"asc_sync_{group}_arrive", mode)
        define(f"sync_{group}_arrive", Form("(pipe_t pipe, int64_t flag_id)", arrive))
        define(f"sync_{group}_wait", Form("(pipe_t _pipe, int64_t flag_id)", cce.wait_flag_dev))


def _define_atomics() -> None:
    types = {"float": "f32", "float16": "f16", "bfloat": "bf16"}
    types |= {"int": "s32", "int16": "s16", "int8": "s8"}
    for operation in ("add", "max", "min"):
        for name, suffix in types.items():
            steps = (getattr(cce, f"set_atomic_{each}") for each in (operation, suffix))
            define(f"set_atomic_{operation}_{name}", in_turn(*steps))
    define("set_atomic_none", in_turn(cce.set_atomic_none))
    prototype = "(uint16_t type, uint16_t op)"
    define("set_store_atomic_config_v1", Form(prototype, cce.set_st_atomic_cfg))


def _define_caches() -> None:
    one_line = partial(cce.dcci, entire=cce.SINGLE_CACHE_LINE)
    define("dcci_single", Form("(__gm__ void* dst)", one_line))
    define("ub_dcci_single", Form("(__ubuf__ void* dst)", one_line))
    for lines in cce.dcci_dst_t:
        clean = partial(cce.dcci, cce.gm(0, U8), cce.ENTIRE_DATA_CACHE, lines)
        define(f"dcci_entire_{lines.name.removeprefix('CACHELINE_').lower()}", in_turn(clean))
    define("datacache_preload", Form("(__gm__ uint64_t* address, int64_t offset)", cce.dc_preload))
    define("icache_preload", Form("(const void* _addr, int64_t length)", cce.icache_preload))


def _define_registers() -> None:
    full_mask = partial(cce.set_vector_mask, -1, -1)
    define("init", in_turn(cce.set_atomic_none, cce.set_mask_norm, full_mask), on="aiv")
    for name, read in {
        "core_id": cce.get_coreid,
        "ctrl": cce.get_ctrl,
        "ffts_base_addr": cce.get_ffts_base_addr,
        "icache_preload_status": cce.get_icache_prl_st,
        "program_counter": cce.get_pc,
        "system_cycle": cce.get_sys_cnt,
    }.items():
        define(f"get_{name}", Form("() -> int64_t", read))
    define("get_arch_ver", Form("(uint32_t& version)", lambda: cce.get_arch_ver() >> 32))
    define("set_ctrl", Form("(uint64_t config)", cce.set_ctrl))
    define("set_ffts_base_addr", Form("(uint64_t config)", cce.set_ffts_base_addr))


def _define_bit_operations() -> None:
    counts = {"clz": cce.clz, "ffs": cce.sff1, "ffz": cce.sff0, "sflbits": cce.sflbits}
    for name, count in {**counts, "popc": cce.bcnt1, "zero_bits_cnt": cce.bcnt0}.items():
        define(name, Form("(uint64_t value) -> int64_t", count))
    for name, write in (("set", cce.sbitset1), ("clear", cce.sbitset0)):
        define(f"{name}_nthbit", Form("(uint64_t bits, int64_t idx) -> uint64_t", write))


_define_sync()
_define_atomics()
_define_caches()
_define_registers()
_define_bit_operations()
