"""The sections of a chip file. A field's alias is its key; `A2.toml` explains each."""

from collections.abc import Mapping
from typing import Any

from attrs import NOTHING, field, frozen


def number(
    low: float = 0,
    high: float = 1e6,
    *,
    step: int = 1,
    key: str | None = None,
    default: Any = NOTHING,
) -> Any:
    """A number from `low` to `high`, or a table of them; whole ones are multiples of `step`."""
    limits = {"low": low, "high": high, "step": step}
    return field(alias=key, default=default, metadata=limits, hash=False)


def rate() -> Any:
    return number(0.001, 1e9)


@frozen
class ScalarArithmetic:
    integer_op: float = number()
    float_op: float = number()
    conversion: float = number()
    divide: float = number()
    arithmetic_per_call: float = number()

    def cycles(self, integer_ops: int, float_ops: int, conversions: int, divisions: int) -> float:
        """The slow instructions wait for each other, and the rest issue in their shadow."""
        issuing = self.integer_op * (integer_ops + float_ops + conversions + divisions)
        waiting = self.float_op * float_ops + self.conversion * conversions
        return max(issuing, waiting + self.divide * divisions)


@frozen
class ScalarCaches:
    data_bytes: int = number(64, 1 << 30, step=64)
    fetch_bytes: int = number(1)
    fetch_cycles: float = number()
    call_bytes: int = number()
    instructions_held: int = number()


@frozen
class Sync:
    flag_latency: int = number(1, key="flag_latency_cycles")
    barrier_all: int = number(key="barrier_all_cycles")
    cross_core_latency: int = number(1, key="cross_core_latency_cycles")


@frozen
class Launch:
    first_core_us: float = number()
    further_core_us: float = number()
    repeat_base_us: float = number()
    repeat_core_us: float = number()
    repeat_min_us: float = number()


@frozen(kw_only=True)
class VectorOp:
    repeat_cycles_16bit: float = number(1, default=1)
    repeat_cycles_32bit: float = number(1, default=1)
    repeat_cycles_widening: float = number(default=0)
    setup_cycles_16bit: int = number(default=0)
    setup_cycles_32bit: int = number(default=0)
    group_cycles: int = number(default=0)
    partial_block_cycles: int = number(default=0)
    extra_latency_cycles: int = number(-1e6, default=0)


@frozen(kw_only=True)
class Vector:
    min_cycles: int = number(1)
    latency_cycles: int = number()
    mask_restore_cycles: int = number()
    partial_repeat_cycles: int = number()
    barrier_cycles: int = number()
    queue_cycles: int = number()
    merge_restart_cycles: int = number()
    merge_switch_loss: float = number(0, 0.99)
    ops: Mapping[str, VectorOp] = field(hash=False)


@frozen
class Banks:
    groups: int = number(1, 1024)
    slab_bytes: int = number(32, 1 << 30, step=32)
    read_write_cycles: float = number(1)


@frozen
class L1Banks:
    slab_bytes: int = number(1024, 1 << 30, step=32)
    bytes_per_cycle: float = number(1)


@frozen
class Cube:
    setup_cycles: int = number()
    latency_cycles: int = number()
    wake_cycles: int = number()
    k_per_cycle: Mapping[str, int] = number(1)


@frozen(kw_only=True)
class TransferPath:
    bytes_per_cycle: float = rate()
    latency_cycles: int = number()
    setup_cycles: float = number(default=0)
    min_cycles: float = number(1, default=1)
    burst_cycles: float = number(default=0)


@frozen
class Fixpipe:
    elements_per_cycle: float = rate()


@frozen
class L2:
    capacity_bytes: int = number(1 << 16, 1 << 40)
    bytes_per_cycle: float = rate()
    miss_cost: float = number(1)
    same_address_cost: float = number(1)
    shared_line_cycles: int = number()


@frozen
class Gm:
    gb_per_s: float = rate()
    queueing_cycles: float = number()
    requests_in_flight: float = number(1)
    core_bytes_per_cycle: float = rate()
    miss_latency_cycles: int = number()
    row_overhead_bytes: float = number()
    request_cost_128: float = number(1)
    request_cost_256: float = number(1)
    nd2nz_cost: float = number(1)
    clean_eviction_cost: float = number()
    dirty_eviction_cost: float = number()
    same_address_cost: float = number(1)
