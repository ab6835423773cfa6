"""Real kernels on shapes that take a second or two. Each job takes launch options.

This file also runs against earlier releases, so a job imports what it needs for itself.
"""

from functools import partial
from pathlib import Path

import ml_dtypes
import numpy as np

import ascendsim
from ascendsim.ascendc import *

BF16 = ml_dtypes.bfloat16
HERE = Path(__file__).parent


def normal(dtype, *shapes):
    generator = np.random.default_rng(0)
    return [generator.standard_normal(shape, np.float32).astype(dtype) for shape in shapes]


def included(name, *arrays):
    run = getattr(__import__("ascendsim.kernels", fromlist=[name]), name).run
    return lambda **options: run(*arrays, **options)[1]


def rope():
    return included("rope", *normal(BF16, (768, 4096), (768, 1024), (768, 128), (768, 128)))


def rotate_matrix():
    shapes = (1, 8, 2048, 128), (1, 1, 2048, 128), (1, 1, 2048, 128), (128, 128)
    return included("rotate_matrix", *normal(BF16, *shapes))


def fft():
    return included("fft", normal(np.float32, (8, 2 * 46200))[0].view(np.complex64))


def matmul():
    return included("matmul", *normal(np.float16, (1536, 1536), (1536, 1536)))


def flash_attention():
    return included("flash_attention", *normal(np.float16, *[(4, 1024, 128)] * 3))


def over(pointer):
    tensor = GlobalTensor(pointer.dtype)
    tensor.SetGlobalBuffer(pointer)
    return tensor


def each_row(x, y, rows, width, kept, compute):
    """Stream this block's rows through `compute(result, row)`, and store `kept` of each result."""
    pipe, loads, stores = TPipe(), TQue(TPosition.VECIN, 2), TQue(TPosition.VECOUT, 2)
    pipe.InitBuffer(loads, 2, 4 * width)
    pipe.InitBuffer(stores, 2, 4 * width)
    for number in range(GetBlockIdx(), rows, GetBlockNum()):
        row = loads.AllocTensor(float32)
        DataCopy(row, over(x)[number * width], width)
        loads.EnQue(row)
        row, result = loads.DeQue(float32), stores.AllocTensor(float32)
        compute(result, row)
        stores.EnQue(result)
        loads.FreeTensor(row)
        result = stores.DeQue(float32)
        DataCopy(over(y)[number * kept], result, kept)
        stores.FreeTensor(result)


@ascendsim.kernel
def scale_rows(x, y, rows, width):
    def normalise(result, row):
        Mul(result, row, row, width)
        ReduceSum(result, result, result, width)
        Muls(result, row, (result.GetValue(0) / width + 1e-6) ** -0.5, width)

    each_row(x, y, rows, width, width, normalise)


def row_norm():
    (x,) = normal(np.float32, (3072, 1024))
    return partial(ascendsim.launch, scale_rows, x, np.empty_like(x), *x.shape, block_dim=48)


@ascendsim.kernel
def largest(x, y, rows, width, k, tiling):
    def select(result, row):
        indices, finished = result[width // 2].ReinterpretCast(int32_t), LocalTensor(bool)
        TopK(result, indices, row, indices, finished, k, tiling, TopKInfo(1, width, width))

    each_row(x, y, rows, width, k, select)


def top_k():
    (x,), k = normal(np.float32, (768, 1024)), 32
    tiling = TopKTilingFunc(PlatformAscendC(), 1024, 1, k, 4, False, TopKMode.TOPK_NORMAL, True)
    y = ascendsim.empty((len(x), k), np.float32)
    return partial(ascendsim.launch, largest, x, y, *x.shape, k, tiling, block_dim=48)


@ascendsim.kernel(type="MIX_AIC_1_2")
def served(a, b, c, tiling):
    pipe = TPipe()
    product = Matmul(*(MatmulType(TPosition.GM, CubeFormat.ND, x.dtype) for x in (a, b, c)))
    REGIST_MATMUL_OBJ(pipe, None, product, tiling)
    row = GetBlockIdx() * tiling.singleCoreM
    product.SetTensorA(over(a + row * tiling.Ka))
    product.SetTensorB(over(b))
    product.IterateAll(over(c + row * tiling.N))
    product.End()


def matmul_server():
    side = 1536
    tiler, tiling = MultiCoreMatmulTiling(PlatformAscendC()), TCubeTiling()
    for set_type in (tiler.SetAType, tiler.SetBType, tiler.SetCType):
        set_type(TPosition.GM, CubeFormat.ND, half)
    tiler.SetShape(side, side, side)
    tiler.SetSingleShape(side // 24, side, side)
    tiler.SetDim(24)
    tiler.GetTiling(tiling)
    a, b = normal(np.float16, (side, side), (side, side))
    return partial(ascendsim.launch, served, a, b, np.empty_like(a), tiling, block_dim=12)


def queues_in_cpp():
    x, y = normal(np.float16, (96, 4096), (96, 4096))
    kernel = ascendsim.compile(HERE / "streaming_add.cpp").queue_add
    return partial(ascendsim.launch, kernel, x, y, np.empty_like(x), 4800)


def operator_in_cpp():
    operator = ascendsim.load_operator(HERE.parent / "examples" / "operators" / "scaled_add")
    x, y = normal(np.float32, 1 << 24, 1 << 24)
    operator.run(x[:8], y[:8])  # builds it
    return lambda **options: operator.run(x, y, **options)[1]


SINCE_THE_FIRST_RELEASE = rope, rotate_matrix, fft, matmul, flash_attention, row_norm
JOBS = *SINCE_THE_FIRST_RELEASE, top_k, matmul_server, queues_in_cpp, operator_in_cpp
