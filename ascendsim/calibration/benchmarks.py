"""The kernels of `microbenchmarks.asc`: what each one measures, and how it is simulated."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ascendsim.chips import Chip
from ascendsim.frontends.cpp.module import Module, options_of
from ascendsim.host.launching import launch

SOURCE = Path(__file__).with_name("microbenchmarks.asc")

# As in the source.
_CORES, _CACHED_SHARE, _UNCACHED_SHARE = 40, 128 << 10, 2048 << 10
_BLOCKS = {
    "launch_few": 8,
    "launch_all": _CORES,
    "hbm_bandwidth": _CORES,
    "l2_bandwidth": _CORES,
    "whole_add": 8,
}


class Stage(NamedTuple):
    """Constants that are solved together, each from one kernel."""

    keys: Mapping[str, str]  # by kernel
    # Kernels of earlier stages, whose constants are a large part of these kernels' time.
    needs: tuple[str, ...] = ()


def _path(kernel: str, path: str) -> Stage:
    keys = {"latency": "latency_cycles", "rate": "bytes_per_cycle"}
    return Stage({f"{kernel}_{what}": f"paths.{path}.{key}" for what, key in keys.items()})


STAGES = (
    Stage({"launch_few": "launch.repeat_base_us", "launch_all": "launch.repeat_core_us"}),
    Stage({"launch_one": "launch.repeat_min_us"}),
    Stage({"scalar_integer": "scalar_arithmetic_cycles.integer_op"}),
    Stage({"scalar_float": "scalar_arithmetic_cycles.float_op"}, ("scalar_integer",)),
    Stage({"scalar_load": "scalar_cycles.load"}, ("scalar_integer",)),
    Stage({"scalar_queue": "scalar_cycles.queue"}),
    Stage(
        {
            "vector_latency": "vector.latency_cycles",
            "vector_rate": "vector.ops.vadds.repeat_cycles_32bit",
        }
    ),
    Stage({"vector_exp": "vector.ops.vexp.repeat_cycles_32bit"}, ("vector_latency",)),
    Stage({"vector_divide": "vector.ops.vdiv.repeat_cycles_32bit"}, ("vector_latency",)),
    Stage({"flag_latency": "sync.flag_latency_cycles"}, ("vector_latency",)),
    Stage({"cross_core_latency": "sync.cross_core_latency_cycles"}),
    _path("l2_to_ub", "gm_to_ub"),
    _path("ub_to_l2", "ub_to_gm"),
    Stage({"hbm_latency": "gm.miss_latency_cycles"}, ("l2_to_ub_latency",)),
    _path("l2_to_nz", "gm_to_l1_nd2nz"),
    Stage({"hbm_short_rows": "gm.requests_in_flight"}, ("hbm_latency", "l2_to_nz_latency")),
    _path("l2_to_l1", "gm_to_l1"),  # after the requests in flight, which can limit it
    Stage({"hbm_to_ub_rate": "gm.core_bytes_per_cycle"}, ("hbm_latency",)),
    Stage({"hbm_bandwidth": "gm.gb_per_s"}),
    Stage({"l2_bandwidth": "l2.bytes_per_cycle"}),
    _path("l1_to_l0a", "l1_to_l0a"),
    _path("l1_to_l0b", "l1_to_l0b"),
    Stage({"mmad_rate": "cube.setup_cycles"}),
    Stage({"mmad_latency": "cube.latency_cycles"}, ("mmad_rate",)),
    Stage({"mmad_wake": "cube.wake_cycles"}, ("mmad_latency", "flag_latency")),
    _path("fixpipe", "l0c_to_gm"),
)
KEYS = {kernel: key for stage in STAGES for kernel, key in stage.keys.items()}
# No constant is fitted to these.
HELD_OUT = ("whole_add", "whole_matmul")
KERNELS = (*KEYS, *HELD_OUT)


def block_dim(kernel: str) -> int:
    return _BLOCKS.get(kernel, 1)


class Simulator:
    def __init__(self) -> None:
        self._module = Module([SOURCE], options_of([], None), auto_sync=True)
        self._cached = np.zeros(_CORES * _CACHED_SHARE, np.uint8)
        self._uncached = np.zeros(_CORES * _UNCACHED_SHARE, np.uint8)

    def duration_us(self, kernel: str, chip: Chip, warm: bool) -> float:
        """Of a repeated launch. If `warm`, L2 holds what the earlier ones left there."""
        return launch(
            self._module[kernel],
            self._cached,
            self._uncached,
            block_dim=block_dim(kernel),
            chip=chip,
            check="off",
            data=kernel == "scalar_load",  # the only one that uses what it loads
            trace=False,
            l2=[self._cached] if warm else "cold",
            start="repeat",
        ).duration_us
