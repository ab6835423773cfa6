"""Written for release 0.1.0, which made the stored results beside it by running `results`."""

import numpy as np

import ascendsim
from ascendsim import ascendc as ac
from ascendsim import cce


@ascendsim.kernel
def exp_by_tiles(x, y, tiles):
    source, target = ac.GlobalTensor(ac.half), ac.GlobalTensor(ac.half)
    source.SetGlobalBuffer(x)
    target.SetGlobalBuffer(y)
    pipe, loads, stores = (
        ac.TPipe(),
        ac.TQue(ac.TPosition.VECIN, 1),
        ac.TQue(ac.TPosition.VECOUT, 1),
    )
    pipe.InitBuffer(loads, 1, 256)
    pipe.InitBuffer(stores, 1, 256)
    for tile in range(tiles):
        at = (ac.GetBlockIdx() * tiles + tile) * 128
        a = loads.AllocTensor(ac.half)
        ac.DataCopy(a, source[at], 128)
        loads.EnQue(a)
        a, b = loads.DeQue(ac.half), stores.AllocTensor(ac.half)
        ac.Exp(dst=b, src=a, count=128)
        ac.Axpy(b, a, scalarValue=2.0, count=ac.Ceil(a=255, b=2))
        loads.FreeTensor(a)
        stores.EnQue(b)
        b = stores.DeQue(ac.half)
        ac.DataCopy(target[at], b, 128)
        stores.FreeTensor(b)


def load(x):
    cce.copy_gm_to_ubuf(cce.ubuf(0, cce.half), x, 0, 1, 8, 0, 0)


@ascendsim.kernel
def racy(x):
    load(x)
    cce.copy_ubuf_to_gm(x + 128, cce.ubuf(0, cce.half), 0, 1, 8, 0, 0)


@ascendsim.kernel(type="MIX_AIC_1_2")
def stuck():
    if cce.ASCEND_IS_AIC:
        cce.wait_flag_dev(3)


def results(x, y):
    return {
        "queues": ascendsim.launch(exp_by_tiles, x, y, 8, block_dim=2, chip="910B4", l2="warm"),
        "race": ascendsim.launch(racy, np.ones(256, np.float16), check="report", jitter_seed=1),
        "deadlock": ascendsim.launch(stuck, check="report", trace=False),
    }
