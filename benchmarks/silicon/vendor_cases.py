"""Measurements that the vendor publishes with its examples.

  add, copy, bank, nd2nz, mm, mmlib
      cannmirror/asc-devkit, examples/01_simd_cpp_api/05_best_practices/: add_high_performance,
      data_copy, bank_conflict_ub, bank_conflict_nd2nz, matmul_basic_api_high_performance,
      matmul_gelu_high_performance and matmul_high_performance
  q   Ascend/msopprof, example/: sample_overhead, sample_inter_core_balance, sample_memory_access
      and sample_double_buffer. Busy times are from shares, or the midpoints of ranges over cores

The profiler warms a kernel up, but clears L2 before each replay. All count as first launches.
"""

from functools import partial

from .case import AIV_MTE2, CORE, Case
from .copy_kernels import read_to_l1, read_to_ub
from .cube_kernels import SIDE, library_matmul, matmul
from .vector_kernels import STAGGERED_SETS, TWO_SETS, add, bank_loop, nd_to_nz, queued_add

_SQUARE, _ODD, _SMALL = (12288, 12288), (12288, 12287), (6144, 512)
_Q_ELEMENTS = 83886080


def _b1(name, run, scale=1, **measured):
    return Case(name, "910B1", "first", run, measured, scale)


def _add(name, *arguments, bypass=False, **measured):
    return _b1(f"add_48c_{name}", partial(add, *arguments, bypass=bypass, block_dim=48), **measured)


def _ub(name, *arguments, **measured):
    return _b1(f"copy_ub_{name}", partial(read_to_ub, *arguments), **measured)


def _l1(name, *arguments, **measured):
    return _b1(f"copy_l1_{name}", partial(read_to_l1, *arguments), **measured)


def _bank(name, ticks, *addresses, **options):
    run = partial(bank_loop, *addresses, **options)
    return Case(f"bank_{name}", "910B2", "first", run, {CORE: ticks / 50})


def _q(name, elements, tile, blocks=1, buffers=1, adds=1, scale=1, **measured):
    run = partial(queued_add, elements // scale, tile, buffers, adds, block_dim=blocks)
    return Case(f"q_{name}", "910B4", "first", run, measured, scale, small_l2=scale > 1)


def _library(base_m, base_n, **measured):
    """Four tiles of C, with their operands already in L2, as most are during the whole run."""
    run = partial(library_matmul, base_m, base_n, 2 * base_m, 2 * base_n, l2="warm")
    scale = SIDE * SIDE // (4 * base_m * base_n)
    return Case(f"mmlib_1c_{base_m}", "910B1", "first", run, measured, scale, loose=True)


# fmt: off
CASES = (
    _b1("add_scalar_1c", partial(add, 4096, rows=1, scalar=True), 8192, task=1239689.1),
    _b1("add_1c_t4096", partial(add, 4096, rows=256), 32,
        task=6909.6, V=761.65, MTE2=6208.762, MTE3=2613.205, gap=117.5),  # the gap is from shares
    _add("t4096", 4096, task=306.58, V=15.885, MTE2=215.485, MTE3=54.33),
    _add("t16384", 16384, task=268.5, V=12.845, MTE2=184.369, MTE3=57.354),
    _add("db", 16384, TWO_SETS, task=264.02, V=12.846, MTE2=250.528, MTE3=84.988),
    _add("db_bypass", 16384, TWO_SETS, bypass=True,
         task=187.68, V=12.846, MTE2=175.997, MTE3=160.291),
    _add("db_bypass_banks", 16256, STAGGERED_SETS, bypass=True,
         task=184.52, V=6.954, MTE2=171.611, MTE3=121.442),

    _ub("1x64", (192, 12288), (1, 64), scale=64, task=564.84, MTE2=548.161),
    _ub("64x64", _SQUARE, (64, 64), task=233.54, MTE2=220.772),
    _ub("64x1024", _SQUARE, (64, 1024), task=215.82, MTE2=202.657),
    _ub("64x1024_odd", _ODD, (64, 1024), task=275.3, MTE2=259.047),
    _ub("whole4", _SQUARE, (64, 1024), "whole4", task=828.06),
    _ub("quarter4", _SQUARE, (64, 1024), "quarter4", task=365.74),
    # The 12 sweeps of that which hit: its time less that of reading the matrix once.
    _b1("copy_ub_hits", partial(read_to_ub, (12288, 3072), (64, 1024), "whole4", l2="warm"), 3,
        core=149.92),
    _ub("shared", _SMALL, (128, 64), "shared", task=539.42, MTE2=474.717),
    _ub("rotated", _SMALL, (128, 64), "rotated", task=328.88, MTE2=307.38),
    _l1("64x64", _SQUARE, (64, 64), task=300.7, MTE2=283.508),
    _l1("64x256", _SQUARE, (64, 256), task=230.24, MTE2=214.519),
    _l1("64x256_odd", _ODD, (64, 256), task=438.76, MTE2=422.515),
    _l1("whole4", _SQUARE, (64, 1024), "whole4", task=899.34),
    _l1("quarter4", _SQUARE, (64, 1024), "quarter4", task=414.96),
    _l1("shared", _SMALL, (256, 64), "shared", task=278.56, MTE2=240.198),
    _l1("rotated", _SMALL, (256, 64), "rotated", task=221.34, MTE2=209.8),

    # Three more of its layouts take as long as one of these, and are left out.
    _bank("clean", 2390, 0x0, 0x10100, 0x20000),
    _bank("rr_same_bank", 4167, 0x0, 0x4000, 0x10000),
    _bank("rw_aligned", 2389, 0x0, 0x10100, 0x4000),
    _bank("rw_shifted", 3751, 0x0, 0x10100, 0x4020),
    _bank("bcast_rep1", 3584, 0x0, 0x10100, 0x10100, src0_strides=(0, 1)),

    _b1("nd2nz_s144", partial(nd_to_nz, 144, (0x12000, 0x1B000)),
        task=151.42, V=47.79, MTE2=113.856, MTE3=76.76),
    _b1("nd2nz_s145", partial(nd_to_nz, 145, (0x12000, 0x1B100)),
        task=144.0, V=7.133, MTE2=115.405, MTE3=76.532),

    # The first two differ only in where the TPipe is declared.
    _q("tiny_a", 5120, 512, task=5.9, S=3.3, V=0.279, MTE2=2.96, MTE3=1.62),
    _q("tiny_b", 5120, 512, task=5.18, S=2.58, V=0.284, MTE2=2.51, MTE3=1.62),
    _q("1c_t2048", _Q_ELEMENTS, 2048, scale=64,
       task=14975.22, V=1663.6, MTE2=12734.2, MTE3=5923.8, gap=576.5),
    _q("8c_t2048", _Q_ELEMENTS, 2048, 8, scale=16, task=2041.4, V=207.9, MTE2=1742.7, MTE3=766.6),
    _q("8c_t20480", _Q_ELEMENTS, 20480, 8, scale=4, task=892.02, V=109.9, MTE2=712.7, MTE3=225.3),
    _q("8c_t20480_x8", _Q_ELEMENTS, 20480, 8, adds=8, scale=4,
       task=1378.09, V=844.04, MTE2=509.3, MTE3=203.9),
    _q("8c_t10240_x8_db", _Q_ELEMENTS, 10240, 8, buffers=2, adds=8, scale=4,
       task=959.62, V=888.23, MTE2=793.42, MTE3=249.2),

    # FIX is not compared: the profiler counts its wait for the unit flag as busy time.
    _b1("mm_f16", matmul, task=4121.16, M=3081.664, MTE1=2538.348, MTE2=3552.248),
    _b1("mm_f32_gelu", partial(matmul, gelu=True), task=4236.944,
        M=3083.235, V=174.327, MTE1=2520.852, MTE2=3687.839, **{AIV_MTE2: 90.315}),

    _library(64, 64, task=759363.98, S=508787.509, M=141699.459, MTE1=162104.184, MTE2=582515.828),
    _library(128, 256, task=249467.08, S=63608.818, M=81477.188, MTE1=52003.703, MTE2=195613.432),
)
# fmt: on
