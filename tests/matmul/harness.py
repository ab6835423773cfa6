"""Small products, and kernels that drive a Matmul on the cube core or through the server."""

import attrs
import numpy as np

import ascendsim
from ascendsim import ascendc as ac
from ascendsim.ascendc import CubeFormat, MatmulImpl, TCubeTiling, TPosition
from tests.cube_harness import global_tensor, small_integers

FLOATS = [ac.half, ac.bfloat16_t, ac.float32]


def in_gm(dtype, transposed=False, layout=CubeFormat.ND):
    return ac.MatmulType(TPosition.GM, layout, dtype, isTrans=transposed)


def tiling_for(m, n, k, base=(16, 16, 16), **changes):
    tiling = TCubeTiling(1, m, n, k, k, m, n, k, *base, 2, 2, 1, 1, dbL0A=2, dbL0B=2, dbL0C=1)
    return attrs.evolve(tiling, **changes)


def all_tiles(mm, a, b, c, *bias, transposed=(False, False)):
    mm.SetTensorA(a, transposed[0])
    mm.SetTensorB(b, transposed[1])
    if bias:
        mm.SetBias(*bias)
    mm.IterateAll(c)
    mm.End()


def launch(body, tiling, *arrays, types=None, config=ac.CFG_NORM, hooks=(), **options):
    """Call `body(mm, ...)` with a tensor for each array: A, B, C and any others."""
    types = types or [in_gm(array.dtype) for array in arrays[:3]]

    @ascendsim.kernel(type="AIC_ONLY")
    def kernel(*pointers):
        pipe, mm = ac.TPipe(), MatmulImpl(*[*types, None][:4], config, *hooks)
        mm.Init(tiling, pipe)
        inputs = [global_tensor(pointer, types[0].dtype) for pointer in pointers[:2]]
        body(mm, *inputs, *map(global_tensor, pointers[2:]))

    result = ascendsim.launch(kernel, *arrays, **options)
    assert not result.findings, result.findings[0]
    return result


def problem(m, n, k, dtype=np.float16, out=np.float32):
    return small_integers((m, k), dtype, 1), small_integers((k, n), dtype, 2), np.zeros((m, n), out)


def count(result, prefix):
    return sum(record.name.startswith(prefix) for record in result.timeline)


def at(position, dtype, format=CubeFormat.ND, **more):
    return ac.MatmulType(position, format, dtype, **more)


def served(body, tiling, *arrays, types=None, config=ac.CFG_NORM, clients=1, **options):
    """Call `body(mm, ...)` on each of a block's vector cores, with a tensor for each array."""
    types = types or [in_gm(array.dtype) for array in arrays[:3]]

    @ascendsim.kernel(type=f"MIX_AIC_1_{clients}")
    def kernel(workspace, *pointers):
        pipe, mm = ac.TPipe(), ac.Matmul(*types, config=config)
        ac.REGIST_MATMUL_OBJ(pipe, workspace, mm, tiling)
        body(mm, *map(global_tensor, pointers))

    result = ascendsim.launch(kernel, ascendsim.empty(2 << 20, np.uint8), *arrays, **options)
    assert "check" in options or not result.findings, result.findings[0]
    return result


def in_ub(dtype, size):
    buffer = ac.TBuf()
    ac.GetTPipePtr().InitBuffer(buffer, size * np.dtype(dtype).itemsize)
    return buffer.Get(dtype)


def load(source, size):
    local = in_ub(source.dtype, size)
    ac.DataCopy(local, source, size)
    ac.PipeBarrier(ac.PIPE_ALL)
    return local


def store(target, local):
    ac.PipeBarrier(ac.PIPE_ALL)
    ac.DataCopy(target, local, local.GetSize())
    ac.PipeBarrier(ac.PIPE_ALL)
