"""Scores the single-instruction tables of Ascend/mskpp, each row through real launches.

The tables are CSV files with a `cycles_per_instr` and a `quality` column:

  vector.csv  op, src_dtype, dst_dtype, repeat
  dma.csv     table, src, dst, bytes, regime
  mmad.csv    m, k, n, regime

Their source publishes no benchmark code. The set-up here is inferred: L2 is warm, the two sources
of a vector instruction lie in the same bank groups, and in the "latency" regime a barrier follows
each instruction.
"""

import csv
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import ascendsim
from ascendsim import cce
from ascendsim.cce import *

from .launching import launch, tensor

TABLES = ("vector.csv", "dma.csv", "mmad.csv")
# In mskpp's tables, but not an instruction of the A2 programming interface.
NOT_SIMULATED = ("vreduce",)

# Each type, and what a conversion's name calls it.
_TYPES = {
    "fp16": (half, "f16"),
    "bf16": (bfloat16_t, "bf16"),
    "fp32": (float32, "f32"),
    "int4": (int4b_t, "s4"),
    "int8": (int8_t, "s8"),
    "uint8": (uint8_t, "u8"),
    "int16": (int16_t, "s16"),
    "uint16": (uint16_t, "u16"),
    "int32": (int32_t, "s32"),
    "uint32": (uint32_t, "u32"),
    "int64": (int64_t, "s64"),
}
_WITH_SCALAR = ("vadds", "vmuls", "vmaxs", "vmins", "vlrelu", "vaxpy", "vshl", "vshr")
_ONE_SOURCE = ("vabs", "vexp", "vln", "vnot", "vrelu", "vrec", "vsqrt", "vrsqrt", "vcopy")
_REDUCTIONS = ("vcadd", "vcmax", "vcmin", "vcgadd", "vcgmax", "vcgmin", "vcpadd")
_SHORT_RUN, _LONG_RUN = 4, 20


class Row(NamedTuple):
    table: str
    name: str
    measured: float
    predicted: float


class _Probe(NamedTuple):
    kind: str
    pipe: int
    issue: Callable  # given a pointer to GM


def _repeat(gm_pointer, probe, times, drains):
    set_deqscale(1) if probe.kind == "aiv" else set_nd_para(1)
    for _ in range(times):
        probe.issue(gm_pointer)
        if drains:
            pipe_barrier(probe.pipe)


_KERNELS = {
    "aiv": ascendsim.kernel(_repeat),
    "aic": ascendsim.kernel(type="AIC_ONLY")(_repeat),
}


def _conversion(stem, source, target):
    """The intrinsic for this pair of types, with the default rounding if it has one."""
    name = f"{stem}_{_TYPES[source][1]}2{_TYPES[target][1]}"
    return getattr(cce, name, None) or getattr(cce, name + "r")


def _issue_vector(op, source, target, repeat, _):
    x, y = ubuf(0, _TYPES[source][0]), ubuf(0x10000, _TYPES[source][0])
    z = ubuf(0x20000, _TYPES[target][0])
    unary, binary = (repeat, 1, 1, 8, 8), (repeat, 1, 1, 1, 8, 8, 8)
    match op:
        case "vconv":
            _conversion(op, source, target)(z, x, *unary)
        case "vconvdeq":
            (vconv_deq if source == "int32" else vconv_deqs162b8l)(z, x, *unary)
        case "vconvvdeq":
            vconv_vdeqs162b8l(z, x, *unary)
        case "vaddreluconv" | "vsubreluconv":
            _conversion(op, source, target)(z, x, y, *binary, False)
        case "vmulconv":
            _conversion(op, source, target)(z, x, y, *binary)
        case "vectordup":
            vector_dup(z, 1, *unary)
        case "vbrcb":
            vbrcb(z, x, 1, 8, repeat)
        case "vcmp":
            vcmp_lt(x, y, *binary)
        case "vcmpv":
            vcmpv_lt(z.cast(uint8_t), x, y, *binary)
        case "vcmpvs":
            vcmpvs_lt(z.cast(uint8_t), x, 1, *unary)
        case "vsel":
            vsel(z, x, y, *binary, 0)
        case "vreducev2":
            vreducev2(z, x, y, repeat, 1, 1, 8, 0)
        case "vgather":
            vgather(z, y.cast(uint32_t), 0, 8, repeat)
        case "vgatherb":
            vgatherb(z, y.cast(uint32_t), 0, 8, 1, repeat)
        case "vmrgsort":
            # The table is taken to be of data in order, so all records come from one queue.
            vmrgsort4(z, [x, y, y, y], 32 * repeat, 1 | 3 << 8)
        case _ if op in _REDUCTIONS:
            mode = (0,) if op in ("vcadd", "vcmax", "vcmin") else ()
            getattr(cce, op)(z, x, repeat, 1, 1, 8, *mode)
        case _ if op in _WITH_SCALAR:
            getattr(cce, op)(z, x, 1, *unary, *((False,) if op == "vshr" else ()))
        case _ if op in _ONE_SOURCE:
            getattr(cce, op)(z, x, *unary)
        case _:
            getattr(cce, op)(z, x, y, *binary)


def _vector_probe(row):
    operands = row["op"], row["src_dtype"], row["dst_dtype"], int(row["repeat"])
    return _Probe("aiv", PIPE_V, partial(_issue_vector, *operands))


def _transfer_probe(row):
    size = int(row["bytes"])
    burst, fractals = (0, 1, size // 32, 0, 0), (0, size // 512, 1, 0, 0)
    nz2nd = "nz2nd" in row["table"]
    # Rows of 16 float32s, which adjoin in GM in either layout.
    tile = (16, size // 64, 16 if nz2nd else size // 32, -(-size // 1024) * 16, 0, 0, 0, 0, nz2nd)
    ub, l1, l0a, l0b = (partial(memory, 0, half) for memory in (ubuf, cbuf, ca, cb))
    probes = {
        "GM UB": ("aiv", PIPE_MTE2, lambda gm: copy_gm_to_ubuf(ub(), gm, *burst)),
        "UB UB": ("aiv", PIPE_V, lambda _: copy_ubuf_to_ubuf(ub(), ub(), *burst)),
        "GM L1": ("aic", PIPE_MTE2, lambda gm: copy_gm_to_cbuf(l1(), gm, *burst, 0)),
        "GM L0A": ("aic", PIPE_MTE2, lambda gm: load_gm_to_ca(l0a(), gm, *fractals, 0)),
        "GM L0B": ("aic", PIPE_MTE2, lambda gm: load_gm_to_cb(l0b(), gm, *fractals, 0)),
        "L1 L0A": ("aic", PIPE_MTE1, lambda _: load_cbuf_to_ca(l0a(), l1(), *fractals, 0, 0)),
        "L1 L0B": ("aic", PIPE_MTE1, lambda _: load_cbuf_to_cb(l0b(), l1(), *fractals, 0, 0)),
        "L1 BT": (
            "aic",
            PIPE_MTE1,
            lambda _: copy_cbuf_to_bt(0, l1().cast(float32), 0, 1, size // 64, 0, 0),
        ),
        "L1 FB": (
            "aic",
            PIPE_FIX,
            lambda _: copy_cbuf_to_fbuf(fbuf(0, uint64_t), cbuf(0, uint64_t), 1, size // 128, 0, 0),
        ),
        "L0C GM": (
            "aic",
            PIPE_FIX,
            lambda gm: copy_matrix_cc_to_gm(gm.cast(float32), cc(0, float32), 0, *tile),
        ),
    }
    return _Probe(*probes[f"{row['src']} {row['dst']}"])


def _mad_probe(row):
    shape = [int(row[axis]) for axis in "mkn"]
    return _Probe(
        "aic", PIPE_M, lambda _: mad(cc(0, float32), ca(0, half), cb(0, half), *shape, 0, 0, 0, 1)
    )


def _cycles_each(probe, row):
    """The difference of two launches, in which their start and end cancel."""
    drains, memory = row.get("regime") == "latency", tensor(1 << 18)
    short, long = (
        launch(_KERNELS[probe.kind], memory, probe, n, drains, chip=row["chip"], l2="warm").cycles
        for n in (_SHORT_RUN, _LONG_RUN)
    )
    return (long - short) / (_LONG_RUN - _SHORT_RUN)


def score(folder):
    """A Row for each trustworthy row of the tables in `folder`."""
    for table, probe_of in zip(TABLES, (_vector_probe, _transfer_probe, _mad_probe), strict=True):
        with (folder / table).open(newline="", encoding="utf-8-sig") as file:
            rows = [row for row in csv.DictReader(file) if row["quality"] == "ok"]
        for row in rows:
            if row.get("op") not in NOT_SIMULATED:
                predicted = _cycles_each(probe_of(row), row)
                yield Row(table, row["id"], float(row["cycles_per_instr"]), predicted)
