"""With a port's fix taken out again, the checks must find the defect of the original."""

import importlib
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import ascendsim.kernels
from tests.kernels.ports import BF16, normal, run_cleanly

COPY = "unfixed_kernels"


@pytest.fixture
def without_fix(tmp_path, monkeypatch):
    """Imports a copy of a port in which one piece of one file has been replaced."""

    def load(file, fixed, original):
        ports = Path(ascendsim.kernels.__file__).parent
        shutil.copytree(ports, tmp_path / COPY, ignore=shutil.ignore_patterns("__pycache__"))
        source = (ports / file).read_text(encoding="utf-8")
        assert source.count(fixed) == 1
        (tmp_path / COPY / file).write_text(source.replace(fixed, original), encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path)
        name = Path(file).parts[0]
        return (importlib.import_module(f"{root}.{name}") for root in ("ascendsim.kernels", COPY))

    yield load
    for name in [name for name in sys.modules if name.partition(".")[0] == COPY]:
        del sys.modules[name]


def findings(ports, *args, **options):
    """What is reported without the fix, given that nothing is with it."""
    fixed, unfixed = ports
    run_cleanly(fixed, *args, **options)
    return unfixed.run(*args, check="report", **options)[1].findings


def kinds(found):
    return {(finding.code, finding.severity) for finding in found}


def lines(found):
    """The source lines that the findings point at."""
    return "\n".join(
        Path(place.file).read_text(encoding="utf-8").splitlines()[place.line - 1]
        for cause in found
        for finding in (cause, *cause.folded)
        for place in finding.locations
    )


def rope_inputs(tokens, head_dim):
    widths = (4 * head_dim, 2 * head_dim, head_dim, head_dim)
    return [normal((tokens, width), BF16, seed) for seed, width in enumerate(widths)]


def rotate_inputs(tiles):
    x = normal((tiles, 1, 4, 16), BF16)
    return x, x[:1], x[:1], np.eye(16, dtype=BF16)


def test_rope_cores_all_write_the_whole_expanded_table(without_fix):
    ports = without_fix("rope/_kernel.py", "workspace, own_tokens)", "workspace, range(6))")
    found = findings(ports, *rope_inputs(6, 32), 2, [3, 3])
    assert kinds(found) == {("race", "warning")}  # a warning, as all write equal bytes
    assert "copy_ubuf_to_gm(" in lines(found)


def test_rope_expanded_rows_spill_over_their_neighbours(without_fix):
    exact = "copy_ubuf_to_gm_align_b16(dst, src, 0, 1, 2 * count, 0, 0, 0, 0)"
    rounded = "copy_ubuf_to_gm(dst, src, 0, 1, count // BLOCK + 1, 0, 0)"
    found = findings(without_fix("rope/_copies.py", exact, rounded), *rope_inputs(6, 24), 2, [3, 3])
    assert kinds(found) == {("race", "error")}
    assert rounded in lines(found)


def test_rope_reads_past_the_last_row_of_its_tables(without_fix):
    exact = "copy_gm_to_ubuf_align_b16(dst, src, 0, 1, 2 * count, 0, 0, 0, 0)"
    rounded = "copy_gm_to_ubuf(dst, src, 0, 1, count // BLOCK + 1, 0, 0)"
    found = findings(without_fix("rope/_copies.py", exact, rounded), *rope_inputs(2, 24))
    assert kinds(found) == {("out-of-bounds", "warning")}
    assert rounded in lines(found)


def test_rope_converts_repeated_tables_before_they_are_loaded(without_fix):
    ports = without_fix("rope/_tables.py", "if loaded_whole or ", "if ")
    q, k, cos, sin = rope_inputs(2, 32)
    found = findings(ports, q, k, np.tile(cos, 4), np.tile(sin, 4), head_dim=32)
    races = [finding for finding in found if finding.code == "race"]
    assert kinds(races) == {("race", "error")}
    assert "copy_gm_to_ubuf(" in lines(races)
    assert "vconv_bf162f32(ub.cos" in lines(races)
    assert "PIPE_MTE2, PIPE_V" in races[0].help


def test_rope_fills_its_signs_twice_without_a_barrier(without_fix):
    ports = without_fix("rope/_signs.py", "pipe_barrier(PIPE_V)  # both fills", "# both fills")
    found = findings(ports, *rope_inputs(2, 16), 16)
    assert kinds(found) == {("race", "warning")}
    assert lines(found).count("vector_dup(") == 2


@pytest.mark.parametrize("tiles", [1, 10])
def test_rotate_matrix_leaves_counts_on_a_cross_core_flag(without_fix, tiles):
    ports = without_fix("rotate_matrix/_kernel.py", "in range(slots_in_use)", "in range(0)")
    found = findings(ports, *rotate_inputs(tiles), block_dim=1)
    assert kinds(found) == {("leftover-flag", "warning")}
    assert "PIPE_MTE3, SLOT_READ" in lines(found)


def test_rotate_matrix_multiplies_before_its_casts_have_finished(without_fix):
    ports = without_fix("rotate_matrix/_kernel.py", "PipeBarrier(PIPE_V)  # Mul reads both", "")
    found = findings(ports, *rotate_inputs(1), block_dim=1)
    assert kinds(found) == {("race", "error")}
    assert "Cast(self.wide_x" in lines(found)
    assert "Mul(x, x, cos" in lines(found)
