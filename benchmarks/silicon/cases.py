"""Whole kernels that were measured on silicon, with the published figures.

Times are microseconds: "task" is the profiler's Task Duration, and a pipe's name stands for its
busy time, averaged over the cores that have it. Sources:

  add, copy, bank, nd2nz, mm, mmlib
      cannmirror/asc-devkit, examples/01_simd_cpp_api/05_best_practices/: add_high_performance,
      data_copy, bank_conflict_ub, bank_conflict_nd2nz, matmul_basic_api_high_performance,
      matmul_gelu_high_performance and matmul_high_performance
  q   Ascend/msopprof, example/: sample_overhead, sample_inter_core_balance, sample_memory_access
      and sample_double_buffer. Busy times are from shares, or the midpoints of ranges over cores
  cv  huawei-csl/pto-kernels, examples/jit_cpp/cross_core_sync_demo/stream_c2v_v2c
"""

from collections.abc import Callable
from functools import partial
from statistics import mean
from typing import NamedTuple

from .copy_kernels import read_to_l1, read_to_ub
from .cube_kernels import library_matmul, matmul, ping_pong
from .vector_kernels import TWO_SETS, add, bank_loop, nd_to_nz, queued_add

# How closely the rebuilt kernel follows the measured one.
EXACT = "exact"  # instruction for instruction, apart from scalar code
QUEUE = "queue"  # with the flags and addresses that the queue library is expected to produce
APPROXIMATE = "approximate"

# In a mixed kernel, plain "MTE2" is that of the cube cores.
AIV_MTE2 = "AIV MTE2"


class Case(NamedTuple):
    name: str
    chip: str
    fidelity: str
    run: Callable
    measured: dict[str, float]
    scale: int = 1  # `run` does this fraction (1/scale) of the work
    on_core: bool = False  # "task" was timed around a loop, so it has no launch overhead

    @property
    def family(self):
        return self.name.split("_")[0]

    def predict(self, chip=None):
        """The simulator's figure for each measured one."""
        result = self.run(chip=chip or self.chip)
        mhz = result.chip.clock_mhz
        overhead = 0 if self.on_core else result.duration_us - result.cycles / mhz
        predicted = {"task": self.scale * result.cycles / mhz + overhead}
        first_kind = min(core.kind for core in result.cores)
        for pipe in self.measured.keys() - {"task"}:
            kind = "aiv" if pipe in ("V", AIV_MTE2) else first_kind
            cores = [core for core in result.cores if core.kind == kind]
            busy = mean(core.busy["MTE2" if pipe == AIV_MTE2 else pipe] for core in cores)
            predicted[pipe] = self.scale * busy / mhz
        return predicted


def _bank(name, ticks, *addresses, **options):
    run = partial(bank_loop, *addresses, **options)
    return Case(f"bank_{name}", "910B2", EXACT, run, {"task": ticks / 50}, on_core=True)


def _copy(name, run, *arguments, scale=1, **measured):
    return Case(f"copy_{name}", "910B1", EXACT, partial(run, *arguments), measured, scale)


_SQUARE, _ODD, _SMALL = (12288, 12288), (12288, 12287), (6144, 512)
_Q_ELEMENTS = 83886080

# fmt: off
CASES = (
    Case("add_scalar_1c", "910B1", APPROXIMATE, partial(add, 4096, rows=4, scalar=True),
         {"task": 1239689.1, "MTE2": 5916.341}, scale=2048),
    Case("add_1c_t4096", "910B1", EXACT, partial(add, 4096),
         {"task": 6909.6, "V": 761.65, "MTE2": 6208.762}),
    Case("add_48c_t16384", "910B1", EXACT, partial(add, 16384, block_dim=48),
         {"task": 268.5, "V": 12.845, "MTE2": 184.369}),
    Case("add_48c_db_bypass", "910B1", EXACT,
         partial(add, 16384, TWO_SETS, bypass=True, block_dim=48),
         {"task": 187.68, "V": 12.846, "MTE2": 175.997}),

    _copy("ub_1x64", read_to_ub, (768, 12288), (1, 64), scale=16, task=564.84, MTE2=548.161),
    _copy("ub_64x1024", read_to_ub, _SQUARE, (64, 1024), task=215.82, MTE2=202.657),
    _copy("ub_64x1024_odd", read_to_ub, _ODD, (64, 1024), task=275.3, MTE2=259.047),
    _copy("ub_quarter4", read_to_ub, _SQUARE, (64, 1024), "quarter4", task=365.74),
    _copy("ub_shared", read_to_ub, _SMALL, (128, 64), "shared", task=539.42, MTE2=474.717),
    _copy("ub_rotated", read_to_ub, _SMALL, (128, 64), "rotated", task=328.88, MTE2=307.38),
    _copy("l1_64x64", read_to_l1, _SQUARE, (64, 64), task=300.7, MTE2=283.508),
    _copy("l1_64x256_odd", read_to_l1, _ODD, (64, 256), task=438.76, MTE2=422.515),
    _copy("l1_whole4", read_to_l1, _SQUARE, (64, 1024), "whole4", task=899.34),

    _bank("clean", 2390, 0x0, 0x10100, 0x20000),
    _bank("rr_same_bank", 4167, 0x0, 0x4000, 0x10000),
    _bank("rw_aligned", 2389, 0x0, 0x10100, 0x4000),
    _bank("rw_shifted", 3751, 0x0, 0x10100, 0x4020),
    _bank("bcast_rep1", 3584, 0x0, 0x10100, 0x10100, src0_strides=(0, 1)),

    Case("nd2nz_s145", "910B1", EXACT, partial(nd_to_nz, 145, (0x12000, 0x1B100)),
         {"task": 144.0, "V": 7.133, "MTE2": 115.405}),

    Case("q_tiny_a", "910B4", QUEUE, partial(queued_add, 5120, 512),
         {"task": 5.9, "V": 0.279, "MTE2": 2.96}),
    Case("q_tiny_b", "910B4", QUEUE, partial(queued_add, 5120, 512),
         {"task": 5.18, "V": 0.284, "MTE2": 2.51}),
    Case("q_1c_t2048", "910B4", QUEUE, partial(queued_add, _Q_ELEMENTS // 8, 2048),
         {"task": 14975.22, "V": 1663.6, "MTE2": 12734.2}, scale=8),
    Case("q_8c_t20480", "910B4", QUEUE, partial(queued_add, _Q_ELEMENTS, 20480, block_dim=8),
         {"task": 892.02, "V": 109.9, "MTE2": 712.7}),
    Case("q_8c_t10240_x8_db", "910B4", QUEUE,
         partial(queued_add, _Q_ELEMENTS, 10240, buffers=2, adds=8, block_dim=8),
         {"task": 959.62, "V": 888.23, "MTE2": 793.42}),

    Case("mm_f16", "910B1", EXACT, matmul,
         {"task": 4121.16, "M": 3081.664, "MTE1": 2538.348, "MTE2": 3552.248}),
    Case("mm_f32_gelu", "910B1", EXACT, partial(matmul, gelu=True),
         {"task": 4236.944, "M": 3083.235, "V": 174.327, "MTE1": 2520.852, "MTE2": 3687.839,
          AIV_MTE2: 90.315}),

    # A corner of C, with its operands already in L2, as most are during the whole run.
    Case("mmlib_1c_64", "910B1", APPROXIMATE, partial(library_matmul, 64, 64, 256, 256, l2="warm"),
         {"task": 759363.98, "M": 141699.459, "MTE1": 162104.184, "MTE2": 582515.828}, scale=1024),
    Case("mmlib_1c_128", "910B1", APPROXIMATE,
         partial(library_matmul, 128, 256, 512, 1024, l2="warm"),
         {"task": 249467.08, "M": 81477.188, "MTE1": 52003.703, "MTE2": 195613.432}, scale=128),

    # 1024 rounds at the published 1179 GB/s.
    Case("cv_pingpong", "910B2", EXACT, partial(ping_pong, 128), {"task": 1366.1},
         scale=8, on_core=True),
)
# fmt: on
