"""Calls written with the short parameter names that vendor notes use."""

import numpy as np
import pytest

import ascendsim
from ascendsim import ascendc as ac
from tests.harness import on_tensors

RAMP = np.arange(64, dtype=np.float32)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lambda d, s: ac.DataCopy(dst=d, src=s, count=8), RAMP[:8]),
        (lambda d, s: ac.Muls(dst=d, src=s, scalar=3, count=64), 3 * RAMP),
        (lambda d, s: ac.Duplicate(dst=d, scalar=5, count=64), [5] * 64),
        (lambda d, s: ac.Brcb(dst=d, src=s, repeatTime=1, repeatParams=(1, 8)), RAMP // 8),
        (lambda d, s: ac.ReduceSum(dst=d, src=s, tmp=d[8], count=64), [2016]),
        (lambda d, s: ac.ReduceMax(dst=d, src=s, tmp=d[8], count=64), [63]),
    ],
)
def test_vector_calls(body, expected):
    dst, _ = on_tensors(body, 0 * RAMP - 1, RAMP)
    np.testing.assert_array_equal(dst[: len(expected)], expected)


def test_compare_and_select():
    def body(dst, src, bits):
        ac.CompareScalar(dst=bits, src=src, scalar=10, cmpMode=ac.CMPMODE.LT, count=64)
        mode = ac.SELMODE.VSEL_TENSOR_SCALAR_MODE
        ac.Select(dst=dst, selMask=bits, src0=src, scalar=10, selMode=mode, count=64)

    dst, _, _ = on_tensors(body, 0 * RAMP, RAMP, np.zeros(32, np.uint8))
    np.testing.assert_array_equal(dst, np.minimum(RAMP, 10))


def tensor_at(pointer):
    tensor = ac.GlobalTensor(pointer.dtype)
    tensor.SetGlobalBuffer(pointer)
    return tensor


def test_buffers_copies_and_flags():
    @ascendsim.kernel(type="MIX_AIV_1_0")
    def copy(x, y):
        pipe, buffer = ac.TPipe(), ac.TBuf()
        pipe.InitBuffer(tbuf=buffer, len=64)
        tile, twelve_bytes = buffer.Get(ac.float32), ac.DataCopyExtParams(1, 12)
        assert tile.GetSize() == 16
        ac.DataCopyPad(
            dstLocal=tile,
            srcGlobal=tensor_at(x),
            dataCopyParams=twelve_bytes,
            padParams=ac.DataCopyPadExtParams(),
        )
        ac.SetFlag(ac.HardEvent.MTE2_MTE3, id=1)
        ac.WaitFlag(ac.HardEvent.MTE2_MTE3, id=1)
        ac.DataCopyPad(dstGlobal=tensor_at(y), srcLocal=tile, dataCopyParams=twelve_bytes)
        ac.CrossCoreSetFlag(mode=0, pipe=ac.PIPE_MTE3, id=3)
        ac.CrossCoreWaitFlag(id=3)

    y = ascendsim.empty(3, np.float32)
    assert not ascendsim.launch(copy, RAMP, y).findings
    assert y.tolist() == [0, 1, 2]


def test_matmul_methods():
    @ascendsim.kernel(type="AIC_ONLY")
    def product(a, b, c):
        mm = ac.MatmulImpl(
            *(ac.MatmulType(0, ac.CubeFormat.ND, p.dtype, p is b) for p in (a, b, c))
        )
        mm.Init(ac.matmul_tiling(16, 16, 16, ac.half), ac.TPipe())
        mm.SetOrgShape(M=2, N=3, K=4)
        mm.SetSingleShape(m=2, n=3, k=1)
        mm.SetTail(k=4)
        mm.SetTensorA(gm=tensor_at(a), isTranspose=False)
        mm.SetTensorB(gm=tensor_at(b), isTranspose=True)
        mm.IterateAll(gm=tensor_at(c))
        mm.End()

    a, b = RAMP[:8].reshape(2, 4).astype("f2"), RAMP[:12].reshape(3, 4).astype("f2")
    c = ascendsim.empty((2, 3), np.float32)
    ascendsim.launch(product, a, b, c)
    np.testing.assert_array_equal(c, a @ b.T)


def test_one_parameter_under_two_names():
    with pytest.raises(TypeError, match="Adds is given `scalarValue` twice, once as `scalar`"):
        on_tensors(lambda t: ac.Adds(t, t, scalar=1, scalarValue=2, count=8), RAMP)


def test_an_operator_names_the_call_to_use():
    with pytest.raises(TypeError, match=r"Add\(dst, a, b, dst.GetSize\(\)\)"):
        on_tensors(lambda t: t + t, RAMP)
