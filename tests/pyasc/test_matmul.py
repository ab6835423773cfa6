"""`asc.adv.Matmul`, its tiler, and the type of kernel that it implies."""

import numpy as np
import pytest

M, N, K, BASE = 64, 96, 48, 32
RANDOM = np.random.default_rng(0)
A, B = (RANDOM.integers(-4, 5, shape).astype(np.float16) for shape in ((M, K), (K, N)))
PRODUCT = A.astype(np.float64) @ B


def tiling_for(asc, c_position):
    host = asc.lib.host
    tiler = host.MatmulApiTiling(host.get_ascendc_platform())
    tiler.set_a_type(host.TPosition.GM, host.CubeFormat.ND, host.DataType.DT_FLOAT16, False)
    tiler.set_b_type(host.TPosition.GM, host.CubeFormat.ND, data_type=host.DataType.DT_FLOAT16)
    tiler.set_c_type(c_position, host.CubeFormat.ND, host.DataType.DT_FLOAT)
    tiler.set_shape(M, N, K)
    tiler.set_org_shape(org_m_in=M, org_n_in=N, org_k_in=K)
    tiler.set_traverse(host.MatrixTraverse.FIRSTN)
    tiler.set_fix_split(BASE, BASE)
    assert tiler.get_base_m() == BASE
    tiling = asc.adv.TCubeTiling()
    assert tiler.get_tiling(tiling) == 0
    assert (tiling.m, tiling.k_a, tiling.base_n) == (M, K, BASE)
    return tiling


def multiply(asc, c_position, finish, **options):
    @asc.jit
    def over(address):
        tensor = asc.GlobalTensor()
        tensor.set_global_buffer(address)
        return tensor

    @asc.jit(**options)
    def kernel(a, b, c, tiling, workspace):
        half = asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, a.dtype)
        result = asc.adv.MatmulType(position=c_position, format=asc.CubeFormat.ND, dtype=c.dtype)
        matmul = asc.adv.Matmul(a=half, b=half, c=result)
        asc.adv.register_matmul(asc.TPipe(), workspace, matmul, tiling)
        if asc.get_block_idx() == 0:
            matmul.set_tensor_a(over(a))
            matmul.set_tensor_b(tensor=over(b), transpose=False)
            finish(matmul, over(c))
            matmul.end()

    c = np.zeros((M, N), np.float32)
    kernel[1, None](A, B, c, tiling_for(asc, c_position), np.zeros(16 << 20, np.uint8))
    return c


@pytest.mark.parametrize("cube_only", [False, True])
def test_a_whole_product(asc, results, cube_only):
    def finish(matmul, c):
        assert asc.ascend_is_aic() == cube_only
        matmul.iterate_all(c, 0, True)

    c = multiply(asc, asc.TPosition.GM, finish, matmul_cube_only=cube_only)
    np.testing.assert_array_equal(c, PRODUCT)
    assert not results[0].findings


def test_with_iterate_runs_its_body_for_each_tile(asc, results):
    @asc.jit
    def finish(matmul, c):
        with matmul.iterate() as count:
            tile = asc.LocalTensorAuto(c.dtype, BASE * BASE)
            matmul.get_tensor_c(tile, en_sequential_write=True)
            asc.relu(tile, tile, BASE * BASE)
            start = count // (N // BASE) * BASE * N + count % (N // BASE) * BASE
            rows = asc.DataCopyParams(BASE, BASE // 8, dst_stride=(N - BASE) // 8)
            asc.data_copy(c[start:], tile, repeat_params=rows)

    c = multiply(asc, asc.TPosition.VECCALC, finish)
    np.testing.assert_array_equal(c, np.maximum(PRODUCT, 0))
    assert not results[0].findings


@pytest.mark.parametrize(
    ("multiplies", "kernel_type", "cores"),
    [(0, None, "v"), (1, None, "cvv"), (0, "MIX_AIC_1_1", "cv"), (0, "AIC_ONLY", "c")],
)
def test_the_type_follows_from_what_constants_leave_reachable(asc, multiplies, kernel_type, cores):
    seen = []

    @asc.jit
    def helper(wanted: asc.ConstExpr, never):
        if wanted > 1:  # noqa: SIM102
            if never:
                asc.adv.register_matmul()

    @asc.jit
    def kernel(wanted: asc.ConstExpr[int]):
        seen.append("c" if asc.ascend_is_aic() else "v")
        doubled = 2 * wanted
        helper(doubled, False)

    kernel[1](multiplies, kernel_type=kernel_type and asc.runtime.config.KernelType[kernel_type])
    assert "".join(sorted(seen)) == cores


def test_a_product_from_the_cubes_own_calls(asc, results):
    @asc.jit(kernel_type=asc.runtime.config.KernelType.AIC_ONLY)
    def kernel(a, b, c):
        at = asc.TPosition
        for address, l1, l0, start in ((a, at.A1, at.A2, 0), (b, at.B1, at.B2, 512)):
            matrix = asc.GlobalTensor()
            matrix.set_global_buffer(address)
            staged = asc.LocalTensor(asc.half, l1, start, 256)
            asc.data_copy(staged, matrix, intri_params=asc.Nd2NzParams(1, 16, 16, 0, 16, 16, 1, 0))
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            params = asc.LoadData2DParams(if_transpose=l0 == at.B2)
            asc.load_data(asc.LocalTensor(asc.half, l0, 0, 256), staged, params=params)
        left, right = (asc.LocalTensor(asc.half, l0, 0, 256) for l0 in (at.A2, at.B2))
        sums, result = asc.LocalTensor(asc.float32, at.CO1, 0, 256), asc.GlobalTensor()
        result.set_global_buffer(c)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.mmad(sums, left, right, params=asc.MmadParams(16, 16, 16, cmatrix_init_val=True))
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        params = asc.FixpipeParamsV220(16, 16, 16, 16, asc.QuantModes.NoQuant, relu_en=True)
        asc.fixpipe(result, sums, params, asc.FixpipeConfig.cfg_row_major())

    a, b, c = A[:16, :16], B[:16, :16], np.zeros((16, 16), np.float32)
    kernel[1](a, b, c)
    np.testing.assert_array_equal(c, np.maximum(a.astype(np.float64) @ b, 0))
    assert not results[0].findings
