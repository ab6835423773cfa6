"""Numbers, structs, arguments and the mapping of calls."""

import numpy as np
import pytest

from ascendsim import KernelError
from ascendsim.frontends.pyasc.calls import Call
from ascendsim.frontends.pyasc.language import ADV, LANGUAGE
from ascendsim.frontends.pyasc.spelling import in_pyasc


def evaluated(asc, formula, *values):
    seen = []

    @asc.jit
    def kernel(a, b):
        seen.append(formula(a, b))

    kernel[1](*values)
    return float(seen[0])


@pytest.mark.parametrize(
    ("formula", "a", "b", "expected"),
    [
        (lambda a, b: a // b, -7, 2, -3),
        (lambda a, b: a / b, 7, 2, 3),
        (lambda a, b: a % b, -7, 2, -1),
        (lambda a, b: -7 // b, 0, 2, -3),
        (lambda a, b: a.ceildiv(b), 7, 2, 4),
        (lambda a, b: a.ceildiv(b), -7, 2, -3),
        (lambda a, b: a * b, 2**16, 2**15, -(2**31)),
        (lambda a, b: a * b, np.int64(2**16), 2**15, 2**31),
        (lambda a, b: a - b, np.uint8(1), 2, 255),
        (lambda a, b: a * b, 3, 1.5, 3),
        (lambda a, b: 0.5 * a, 4, 0, 0),
        (lambda a, b: a // b, 7.0, 2, 3.5),
        (lambda a, b: a + b, 2.0**24, 1.0, 2**24),
        (lambda a, b: a >> b, -8, 1, -4),
    ],
)
def test_run_time_numbers_follow_c(asc, formula, a, b, expected):
    assert evaluated(asc, formula, a, b) == expected


def test_only_constants_keep_pythons_arithmetic(asc):
    seen, known = [], asc.ConstExpr(-7)

    @asc.jit
    def halves(plain, constant: asc.ConstExpr[int]):
        return plain // 2, constant // 2

    @asc.jit
    def kernel(n: asc.ConstExpr):
        seen.extend([n // 2, known // 2, *halves(n, constant=n)])
        for i in range(-7, -6):
            seen.append(i // 2)
        for i in asc.static_range(-7, -6):
            seen.append(i // 2)

    kernel[1](n=-7)
    assert seen == [-4, -4, -3, -4, -3, -4]


def test_a_division_by_zero_is_a_finding(asc):
    with pytest.raises(KernelError, match="division by zero"):
        evaluated(asc, lambda a, b: a // b, 1, 0)


@pytest.mark.parametrize(
    ("value", "error", "says"), [(2**31, OverflowError, "np.int64"), ("a", TypeError, "ConstExpr")]
)
def test_an_argument_that_cannot_be_passed_is_refused(asc, value, error, says):
    with pytest.raises(error, match=says):
        evaluated(asc, max, value, 0)


def test_each_core_has_its_own_copy_of_a_nested_struct(asc):
    class Inner(asc.Struct):
        small = asc.Field(asc.int8, default=3)
        scale = asc.Field(asc.float32)

    class Outer(asc.Struct):
        count = asc.Field(asc.int64, default=0)
        inner = asc.StructField(Inner, Inner(scale=0.5))

    seen = []

    @asc.jit
    def kernel(outer):
        outer.inner.small = outer.inner.small + asc.get_block_idx() + 1
        seen.append((int(outer.count), int(outer.inner.small), float(outer.inner.scale)))

    outer = Outer(count=2**40)
    kernel[2](outer)
    assert sorted(seen) == [(2**40, 4, 0.5), (2**40, 5, 0.5)]
    assert outer.inner.small == 3
    assert len(outer.pack()) == 16


def through_ub(asc, compute, x, y, **options):
    """Runs `compute(y, x)` on local copies."""

    @asc.jit(**options)
    def kernel(x_at, y_at, length: asc.ConstExpr):
        x_gm, y_gm = asc.GlobalTensor(), asc.GlobalTensor()
        x_gm.set_global_buffer(x_at)
        y_gm.set_global_buffer(y_at)
        asc.TPipe()
        x_local = asc.LocalTensor(x_at.dtype, asc.TPosition.VECIN, 16384, length)
        y_local = asc.LocalTensor(
            y_at.dtype, pos=asc.TPosition.VECOUT, addr=32768, tile_size=length
        )
        asc.data_copy(x_local, x_gm, count=length)
        asc.data_copy(dst=y_local, src=y_gm, count=length)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        compute(y_local, x_local)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(y_gm, y_local, length)

    kernel[1](x, y, int(np.prod(x.shape)))
    return y


X = np.linspace(0.5, 4, 128, dtype=np.float32)
FIRST_HALVES = np.arange(128) % 64 < 32


def by_mask(asc, y, x):
    asc.add(y, x, x, 32, repeat_times=2, repeat_params=asc.BinaryRepeatParams())


def by_bits(asc, y, x):
    asc.muls(y, x, 2, [2**32 - 1, 0], 2, asc.UnaryRepeatParams(dst_rep_stride=8))


def by_the_mask_register(asc, y, x):
    asc.set_vector_mask(32, asc.float32, asc.MaskMode.NORMAL)
    asc.add(y, x, x, 64, 2, asc.BinaryRepeatParams(), False)


@pytest.mark.parametrize("compute", [by_mask, by_bits, by_the_mask_register])
def test_every_form_of_a_mask(asc, compute):
    y = through_ub(asc, lambda y, x: compute(asc, y, x), X, np.zeros_like(X))
    np.testing.assert_array_equal(y, np.where(FIRST_HALVES, 2 * X, 0))


def test_the_library_takes_its_count_before_its_scratch(asc):
    def compute(y, x):
        asc.adv.tanh(y, x, 64, asc.LocalTensor(asc.uint8, asc.TPosition.VECCALC, 0, 8192))

    y = through_ub(asc, compute, X, np.zeros_like(X))
    np.testing.assert_allclose(y, np.where(np.arange(128) < 64, np.tanh(X), 0), rtol=1e-5)


def test_a_last_bool_is_the_calls_switch(asc):
    def compute(y, x):
        asc.reduce_max(y, x, asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, 0, 128), 100, True)

    y = through_ub(asc, compute, X, np.zeros_like(X))
    assert (y[0], y.view(np.uint32)[1]) == (X[99], 99)


def test_elements_lengths_and_tags(asc):
    def compute(y, x):
        x.set_user_tag(7)
        x.set_buffer_len(64)
        moved = asc.LocalTensor(x.dtype)
        moved.set_addr_with_offset(x, 8)
        facts = x.get_value(3) * 2, x.get_size(), moved.get_length(), x[8:].get_user_tag(), moved(0)
        for index, fact in enumerate(facts):
            y.set_value(index, fact)

    assert list(through_ub(asc, compute, X, np.zeros_like(X))[:5]) == [2 * X[3], 16, 32, 7, X[8]]


def test_views_are_packed_and_written_back(asc):
    y = np.zeros((128, 2), np.float32)
    through_ub(asc, lambda y, x: asc.adds(y, x, 1, 128), X[::-1], y[:, 1])
    np.testing.assert_array_equal(y, np.stack([0 * X, X[::-1] + 1], axis=1))


def test_torch_tensors_are_written_in_place(asc):
    torch = pytest.importorskip("torch")
    x = torch.arange(128, dtype=torch.float16)
    y = through_ub(asc, lambda y, x: asc.add(y, x, x, count=128), x, torch.zeros_like(x))
    assert torch.equal(y, 2 * x)


def test_every_listed_parameter_is_one_of_ours():
    for call in (*LANGUAGE.values(), *ADV.values()):
        if isinstance(call, Call):
            ours = [name for name in map(call.keyword, call._order) if name]
            assert len(set(ours)) == len(ours), call


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("`PipeBarrier(PIPE_V)`", "`asc.pipe_barrier(asc.PipeID.PIPE_V)`"),
        (
            "`CrossCoreSetFlag(2, PIPE_FIX, 5)`",
            "`asc.cross_core_set_flag(5, 2, asc.PipeID.PIPE_FIX)`",
        ),
        ("Tanh needs more than Atlas A2 has", "tanh needs more than Atlas A2 has"),
        ("use DataCopyPad", "use data_copy_pad"),
        ("call pipe.InitBuffer(buffer, len)", "call pipe.init_buffer(buffer, len)"),
        ("Add: a DataCopyParams in `MyTile`", "add: a DataCopyParams in `MyTile`"),
        ('type="MIX_AIC_1_2"', "kernel_type=KernelType.MIX_AIC_1_2"),
    ],
)
def test_help_is_spelt_as_pyasc_spells_it(ours, theirs):
    assert in_pyasc(ours) == theirs


def test_the_help_for_a_barrier_names_the_option_that_mends_it(asc):
    @asc.jit
    def kernel():
        asc.sync_all()

    with pytest.raises(KernelError, match=r"kernel_type=KernelType\.MIX_AIV_1_0"):
        kernel[2]()
    kernel[2](kernel_type=asc.runtime.config.KernelType.MIX_AIV_HARD_SYNC)


def test_a_loop_that_counts_its_reads_is_not_taken_for_an_endless_poll(asc, results):
    @asc.jit
    def kernel(at, reads):
        flag = asc.GlobalTensor()
        flag.set_global_buffer(at)
        while reads > flag.get_value(0):
            asc.data_cache_clean_and_invalid(asc.CacheLine.SINGLE_CACHE_LINE, dst=flag)
            reads -= 1

    kernel[1](np.zeros(16, np.int32), 20_000)
    assert not results[0].findings
