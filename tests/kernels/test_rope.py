import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascendsim.kernels import rope
from tests.kernels.ports import (
    BF16,
    assert_honours_launch_options,
    assert_same_bits,
    count_issued,
    normal,
    run_cleanly,
)


def inputs(tokens, q_width, k_width, head_dim, table_rows=None):
    table = (table_rows or tokens, head_dim)
    shapes = [(tokens, q_width), (tokens, k_width), table, table]
    return [normal(shape, BF16, seed) for seed, shape in enumerate(shapes)]


def definition(x, cos, sin, coeff, positions):
    """Column by column: each is paired with the one half a group away."""
    head_dim = cos.shape[1]
    half_group, column = head_dim // coeff, np.arange(x.shape[1])
    in_first_half = column // half_group % 2 == 0
    x, cos, sin = (each.astype(np.float32) for each in (x, cos, sin))
    partner = x[:, np.where(in_first_half, column + half_group, column - half_group)]
    at = np.ix_(positions, column % head_dim)
    return (x * cos[at] + np.where(in_first_half, -partner, partner) * sin[at]).astype(BF16)


def check(q, k, cos, sin, coeff, seq_lens=None, tables=None, **options):
    positions = [i for length in seq_lens or [len(q)] for i in range(length)]
    args = (q, k, *(tables or (cos, sin)), coeff, seq_lens)
    outputs, result = run_cleanly(rope, *args, **options)
    references = rope.reference(*args, head_dim=options.get("head_dim"))
    for x, output, reference in zip((q, k), outputs, references, strict=True):
        expected = definition(x, cos, sin, coeff, positions)
        assert_same_bits(output, expected)
        assert_same_bits(reference, expected)
    return result


@given(data=st.data())
def test_any_shape_is_bit_exact(data):
    head_dim = data.draw(
        st.sampled_from([16, 32, 64, 128]) | st.integers(1, 70).map(lambda n: 2 * n)
    )
    coeff = data.draw(st.sampled_from([c for c in (2, 4, head_dim) if head_dim % c == 0]))
    q_heads, k_heads = data.draw(st.integers(1, 6)), data.draw(st.integers(1, 6))
    lengths = data.draw(st.lists(st.integers(0, 3), min_size=1, max_size=3).filter(sum))
    seq_lens = lengths if data.draw(st.booleans()) else None
    rows = max(lengths) if seq_lens else None
    q, k, cos, sin = inputs(sum(lengths), q_heads * head_dim, k_heads * head_dim, head_dim, rows)
    repeated = [np.repeat(table[:, None], q_heads, axis=1) for table in (cos, sin)]
    tables = repeated if data.draw(st.booleans()) else None
    check(q, k, cos, sin, coeff, seq_lens, tables, block_dim=data.draw(st.integers(1, 4)))


@pytest.mark.parametrize(
    ("tokens", "q_width", "k_width", "head_dim", "coeff"),
    [
        pytest.param(2, 4096, 4096, 128, 4, id="aligned"),
        pytest.param(2, 16640, 9216, 256, 2, id="sliced"),
        pytest.param(2, 448, 448, 16, 16, id="interleaved"),
        pytest.param(2, 4416, 4416, 64, 64, id="interleaved and sliced"),
        pytest.param(2, 128, 64, 32, 4, id="groups of whole float blocks"),
        pytest.param(2, 96, 48, 24, 4, id="groups written by the scalar unit"),
        pytest.param(1, 4080, 80, 80, 2, id="slice that ends within a repeat"),
        pytest.param(1, 4112, 4112, 514, 2, id="slice that ends within a block"),
        pytest.param(2, 128, 256, 128, 2, id="k wider than q"),
        pytest.param(1, 8192, 4096, 4096, 2, id="largest head"),
    ],
)
def test_each_path(tokens, q_width, k_width, head_dim, coeff):
    check(*inputs(tokens, q_width, k_width, head_dim), coeff)


def test_issues_the_instructions_of_the_original():
    result = check(*inputs(1, 512, 128, 128), 2)
    # 3 further sign groups, 3 further heads of cos and of sin, and 2 swaps for each of q and k.
    assert count_issued(result, "copy_ubuf_to_ubuf") == 3 + 6 + 4
    assert count_issued(result, "vconv_bf162f32") == 2 + 3 + 3
    assert count_issued(result, "vmul") == 3 + 3
    assert count_issued(result, "copy_ubuf_to_gm") == 2


@pytest.mark.parametrize("head_dim", [24, 32])
def test_sequences_of_unequal_length_straddle_cores(head_dim):
    arrays = inputs(11, 4 * head_dim, 2 * head_dim, head_dim, table_rows=9)
    check(*arrays, 2, [1, 6, 0, 4], block_dim=4)


def test_a_sequence_longer_than_the_staging_buffer():
    check(*inputs(7, 4096, 4096, 4096), 4096, [7], block_dim=1)


def test_flat_tables_repeated_for_every_head():
    q, k, cos, sin = inputs(3, 4352, 256, 128)
    check(q, k, cos, sin, 2, tables=(np.tile(cos, 34), np.tile(sin, 34)), head_dim=128)


def test_overflow_gives_infinity():
    large, ones = np.full((1, 32), 3e38, BF16), np.ones((1, 32), BF16)
    (q_out, _), _ = run_cleanly(rope, large, large, ones, ones)
    assert q_out.astype(np.float32).tolist() == [[0.0] * 16 + [np.inf] * 16]


@pytest.mark.parametrize(("chip", "cores"), [("910B2", 45), ("910B4", 30)])
def test_tiling_leaves_no_core_idle(chip, cores):
    _, result = rope.run(*inputs(90, 32, 32, 32), chip=chip, data=False, check="off")
    assert len(result.cores) == cores


@pytest.mark.parametrize(("head_dim", "coeff"), [(32, 2), (24, 4), (16, 16)])
def test_launch_options(head_dim, coeff):
    arrays = inputs(5, 4 * head_dim, 2 * head_dim, head_dim)
    assert_honours_launch_options(rope, *arrays, coeff, np.array([2, 3]), block_dim=2)


def test_matches_sees_one_wrong_element():
    q, k, _, _ = inputs(1, 32, 32, 32)
    wrong = k.copy()
    wrong.view(np.uint16)[0, 5] ^= 1
    assert rope.matches((q, k), (q, k))
    assert not rope.matches((q, wrong), (q, k))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"q": np.ones((4, 64), np.float16)}, "`q` must be bfloat16"),
        ({"q": np.ones((0, 64), BF16)}, "must not be empty"),
        ({"k": np.ones((3, 32), BF16)}, r"\[T, Hq\] and \[T, Hk\]"),
        ({"k": np.ones((4, 48), BF16)}, "whole heads of 32"),
        ({"sin": np.ones((4, 16), BF16)}, "one 2-D or 3-D shape"),
        ({"cos": np.ones((3, 32), BF16), "sin": np.ones((3, 32), BF16)}, "each of the 4 tokens"),
        ({"head_dim": 16}, "one head of 16 or all 4 heads"),
        ({"head_dim": 7}, "must be even"),
        ({"cos": normal((4, 2, 32), BF16), "sin": normal((4, 2, 32), BF16)}, "same for every head"),
        ({"rotary_coeff": 0}, "must be 2, 4 or the head size 32"),
        ({"seq_lens": [1, 2]}, "add up to the 4 tokens, got 3"),
        ({"seq_lens": [5, -1]}, "none negative"),
        ({"seq_lens": [2.0, 2.0]}, "list of integers"),
        ({"seq_lens": [4], "cos": np.ones((3, 32), BF16), "sin": np.ones((3, 32), BF16)}, "4 pos"),
        ({"block_dim": 0}, "at least 1"),
    ],
)
def test_refusals(changes, reason):
    arguments = dict(zip(("q", "k", "cos", "sin"), inputs(4, 64, 32, 32), strict=True))
    with pytest.raises(ValueError, match=reason):
        rope.run(**arguments | changes)


@pytest.mark.parametrize("name", ["rotary_coeff", "head_dim", "block_dim"])
def test_a_float_for_an_integer_is_named(name):
    with pytest.raises(TypeError, match=f"`{name}` must be an integer, got 2.0"):
        rope.run(*inputs(1, 32, 32, 32), **{name: 2.0})
