"""Measurements that others publish. All are of repeated launches.

empty   ZJUSCT/HPC101, docs/lab/Lab3.5-AscendC-Op/; read off its plot
mul     BobbyWeng/cannbot-ascendc-vs-pypto, operators/mul/; 40 vector cores at 1650 MHz
micro   shane-kshongmo/vTriton, perfbound/calibration/; cycles for one turn of a loop
cv      huawei-csl/pto-kernels, examples/jit_cpp/cross_core_sync_demo/stream_c2v_v2c
cat     hicann/catlass, docs/en/1_Practice/11_matmul_optimization.md; 20 cube cores
stream  huawei-csl/npu-skillyard, skills/pto-stage-kernel-generator-v2/references/, which gives
        rates but no code. It zeroes 256 MiB before each run, so L2 starts dirty
tile    Yihuace/tile-ascendnpu-ops: a rate in .agents/skills/tilelang-op-optimize/references/,
        and task times in examples/TileOPs/tileops/kernels/reduction/any/, without their code
"""

from functools import partial

from . import micro_kernels as micro
from .case import CORE, LAG, TASK, Case
from .cube_kernels import ping_pong
from .skinny_matmul import skinny_matmul
from .stream_kernels import empty, few_bytes, stream
from .vector_kernels import queued_mul

_MIB = 1 << 20
_STREAM_BYTES = 448 * _MIB
_MICRO_MHZ = 1800


def _empty(cores, task):
    return Case(f"empty_{cores}c", "910B4", "repeat", partial(empty, block_dim=cores), {TASK: task})


def _mul(tiles, blocks, **measured):
    run = partial(queued_mul, tiles, block_dim=blocks, l2="warm")
    return Case(f"mul_{tiles}", "910B4", "repeat", run, measured)


def _micro(name, run, turns=1, **cycles):
    measured = {figure: turns * each / _MICRO_MHZ for figure, each in cycles.items()}
    return Case(f"micro_{name}", "910B3", "repeat", run, measured)


def _loop(name, kernel, *arguments, l2="warm", **cycles):
    return _micro(name, partial(micro.loop, kernel, *arguments, l2=l2), micro.TURNS, **cycles)


def _cat(name, b_is_nz, task):
    run = partial(skinny_matmul, b_is_nz)
    return Case(f"cat_{name}", "910B3", "repeat", run, {TASK: task}, loose=True)


def _stream(name, gb_per_s, span=_STREAM_BYTES, **options):
    run = partial(stream, _STREAM_BYTES // 2, span // 2, block_dim=48, l2="dirty", **options)
    measured = {TASK: _STREAM_BYTES / gb_per_s / 1000}
    return Case(f"stream_{name}", "910B2", "repeat", run, measured, 2, small_l2=True, loose=True)


def _any(name, run, task):
    return Case(f"tile_{name}", "910B4", "repeat", run, {TASK: task}, loose=True)


# fmt: off
CASES = (
    _empty(1, 0.73), _empty(8, 0.85), _empty(20, 1.39), _empty(40, 2.25),

    _mul(12, 12, task=2.14, S=0.87, V=0.12, MTE2=0.27, MTE3=0.2),
    _mul(48, 16, task=2.8, S=1.27, V=0.31, MTE2=0.72, MTE3=0.6),
    _mul(192, 20, task=4.74, S=2.4, V=0.96, MTE2=2.42, MTE3=2.06),
    _mul(384, 20, task=7.44, S=4.06, V=1.91, MTE2=4.92, MTE3=4.22),
    _mul(768, 20, task=12.64, S=7.33, V=3.81, MTE2=9.88, MTE3=8.46),

    _loop("max", micro.dependent_calls, "Max", core=28, V=24),
    _loop("add", micro.dependent_calls, "Add", core=30, V=26),
    _loop("mul", micro.dependent_calls, "Mul", core=31, V=27),
    _loop("l1_to_l0a", micro.loads_to_l0a, core=65.2),
    _loop("fixpipe", micro.fixpipes, core=817),
    _loop("nz_from_l2", micro.loads_as_nz, core=880),
    _loop("nz_from_hbm", micro.loads_as_nz, l2="cold", core=1700),
    _micro("one_product", micro.one_product, M=575, MTE1=426),
    Case("micro_handoff", "910B3", "repeat", micro.handoff, {LAG: 0.5}, loose=True),

    # 1024 rounds at the published 1179 GB/s.
    Case("cv_pingpong", "910B2", "repeat", partial(ping_pong, 32), {CORE: 1366.1}, scale=32),

    _cat("b_nz", True, 181.4),
    _cat("b_rows", False, 238.8),

    _stream("8mib", 4620, 8 * _MIB),
    _stream("32mib", 3410, 32 * _MIB),
    _stream("128mib", 1660, 128 * _MIB),
    _stream("448mib", 920),
    _stream("bypass", 1530, bypass=True),
    _stream("bypass_rows512", 1140, bypass=True, row_bytes=512),
    _stream("bypass_rows256", 909, bypass=True, row_bytes=256),
    _stream("writes", 1456, reads=0, writes=1),

    # 1.26 TB/s over four tensors of 256 MiB.
    Case("tile_three_to_one", "910B2C", "repeat",
         partial(stream, 32 * _MIB, 32 * _MIB, reads=3, writes=1, block_dim=48, l2="dirty"),
         {CORE: 1024 * _MIB / 1.26e6}, 8, small_l2=True, loose=True),
    _any("cold_8mib", partial(stream, 8 * _MIB, 8 * _MIB, block_dim=40), 12.5),
    _any("one_store", partial(few_bytes, 1, block_dim=16), 1.77),
    _any("four_stores", partial(few_bytes, 4, block_dim=40), 6.2),
)
# fmt: on
