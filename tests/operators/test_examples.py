"""The two example projects, one in each style."""

import json
import re
import shlex
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest

import ascendsim
from examples.operators.test_operators import *  # the file that the manual shows
from tests.cli.command import run

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "examples/operators"
SCALED_ADD = shlex.quote(str(FOLDER / "scaled_add"))
X, Y = np.random.default_rng(1).integers(-9, 9, (2, 5000)).astype(np.float32)
FIELDS = {"total": 5000, "perCore": 4096, "tile": 4096, "alpha": 2.0}


@pytest.fixture(scope="module")
def column_sums():
    return ascendsim.load_operator(FOLDER / "column_sums")


@pytest.fixture(scope="module")
def lone_kernel():
    path = FOLDER / "scaled_add/op_kernel/scaled_add.cpp"
    return ascendsim.compile(path, define={"DTYPE_X": "float"}).scaled_add


def test_the_manual_shows_the_real_test_file():
    assert (FOLDER / "test_operators.py").read_text() in (ROOT / "docs/operators.md").read_text()


def test_the_manuals_first_command_prints_what_it_shows(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs/operators.md").read_text()
    command, shown = re.search(
        r"(?s)```sh\nascendsim run (.*?)\n.*?```text\n(.*?)```", page
    ).groups()
    assert re.search(re.escape(shown).replace(re.escape("..."), ".*"), run(command).stdout)


def test_the_tiling_is_shown_and_stored(scaled_add):
    _, result = scaled_add.run(X, Y, attributes={"alpha": 2})
    assert (result.block_dim, result.tiling) == (2, (2, FIELDS))
    assert "tiling key 2: total=5000, perCore=4096, tile=4096, alpha=2" in str(result)
    stored = json.loads(json.dumps(result.to_dict()))
    assert ascendsim.Result.from_dict(stored).tiling == result.tiling
    del stored["tiling"]
    assert ascendsim.Result.from_dict(stored).tiling is None


def test_a_default_attribute_and_another_type(scaled_add):
    (z,), result = scaled_add.run(X.astype(np.float16), Y.astype(np.float16))
    assert (z.dtype, result.tiling.key) == (np.float16, 1)
    assert (z == X + Y).all()


@pytest.mark.parametrize(("chip", "blocks"), [("910B2", 48), ("910B4", 40)])
def test_host_code_sees_the_chip(column_sums, chip, blocks):
    x = np.arange(240 * 3, dtype=np.float32).reshape(240, 3)
    (sums,), result = column_sums.run(x, chip=chip)
    assert result.block_dim == blocks
    assert (sums == x.sum(0)).all()


def test_strided_views_are_packed(scaled_add):
    both = np.zeros((2500, 2), np.float32)
    scaled_add.run(X[::2], Y[::-2], attributes={"alpha": 2}, outputs=both[:, 1])
    assert (both == np.stack([0 * X[::2], X[::2] + 2 * Y[::-2]], 1)).all()


def test_tensors_come_back_as_tensors(scaled_add):
    torch = pytest.importorskip("torch")
    (z,), _ = scaled_add.run(torch.from_numpy(X), torch.from_numpy(Y), attributes={"alpha": 2})
    assert torch.equal(z, torch.from_numpy(X + 2 * Y))


def test_timing_alone_still_reads_the_tiling(scaled_add):
    cycles = {scaled_add.run(X, Y, attributes={"alpha": 2}, data=d)[1].cycles for d in (0, 1)}
    assert len(cycles) == 1


@pytest.mark.parametrize(
    ("inputs", "keywords", "message"),
    [
        ((X,), {}, r"ScaledAdd has 2 inputs \(x, y\), but got 1"),
        ((X, None), {}, "`y` is required"),
        (
            (X, Y.astype("f2")),
            {},
            r"not take \(float32, float16\) for \(x, y\).* \(float16, float16\), \(float32, f",
        ),
        ((X, Y), {"attributes": {"alhpa": 1}}, "no attribute 'alhpa'; did you mean 'alpha'"),
        ((X, Y), {"attributes": {"alpha": "2"}}, "`alpha` must be a number, got '2'"),
        ((X, Y), {"block_dim": 2}, "`block_dim` is chosen by the tiling function"),
        ((X, Y[1:]), {}, r"tiling of ScaledAdd failed:\n.*scaled_add.cpp:\d+: .*\[5000\] and \["),
    ],
)
def test_bad_calls_are_refused(scaled_add, inputs, keywords, message):
    with pytest.raises(ValueError, match=message):
        scaled_add.run(*inputs, **keywords)


def test_failed_shape_inference_gives_its_log(column_sums):
    with pytest.raises(ValueError, match=r"shape inference of ColumnSums failed:\n.*x has 1 axes"):
        column_sums.run(X)


@pytest.mark.parametrize("form", ["dict", "bytes", "file"])
def test_a_kernel_alone(lone_kernel, form, tmp_path):
    raw, dumped = struct.pack("QQIf", *FIELDS.values()), tmp_path / "tiling.bin"
    dumped.write_bytes(raw)
    tiling, z = {"dict": FIELDS, "bytes": raw, "file": dumped}[form], ascendsim.empty(5000, "f4")
    result = ascendsim.launch(lone_kernel, X, Y, z, None, tiling, block_dim=2, tiling_key=2)
    assert (z == X + 2 * Y).all()
    assert (result.tiling, result.findings) == ((2, FIELDS), [])


@pytest.mark.parametrize(
    ("tiling", "message"),
    [
        (bytes(8), "has 8 bytes, but the kernel reads 24"),
        ({"total": 1}, "lacks the fields perCore"),
    ],
)
def test_a_kernel_alone_needs_its_whole_tiling(lone_kernel, tiling, message):
    with pytest.raises(ValueError, match=message):
        ascendsim.launch(lone_kernel, X, Y, X.copy(), None, tiling)


@pytest.mark.parametrize("name", ["tiling.json", "tiling.npy", "renamed.bin"])
def test_a_tiling_file_that_is_not_raw_is_not_taken_for_one(lone_kernel, name, tmp_path):
    with (tmp_path / name).open("wb") as file:
        file.write(str(FIELDS).encode()) if name.endswith("json") else np.save(file, np.arange(6))
    with pytest.raises(ValueError, match=f"raw dump.*{name} is not one"):
        ascendsim.launch(lone_kernel, X, Y, X.copy(), None, tmp_path / name)


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, array in {"x": X, "y": Y, "z": X + 2 * Y}.items():
        np.save(name, array)
    line = f"{SCALED_ADD} --input x=x.npy --input y.npy --golden z.npy --output out.npy --set "
    right, wrong = run(line + "alpha=2"), run(line + "alpha=3")
    assert (right.exit_code, wrong.exit_code) == (0, 1)
    assert "output matches z.npy" in right.stdout
    assert "tiling key 2: total=5000" in right.stdout
    assert (np.load("out.npy") == X + 3 * Y).all()


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--shape 3,50 --dtype float32 --set alpha=2", 0, "outputs: z=float32[3, 50]"),
        ("", 2, "ScaledAdd needs --input x=FILE --input y=FILE, or --shape"),
        ("--input w=w.npy", 2, "no input 'w'"),
        ("--shape 8 --dtype int8", 2, "does not take (int8, int8)"),
        ("--shape 8 --set beta=1", 2, "no attribute 'beta'"),
    ],
)
def test_the_command_without_files(options, status, message):
    outcome = run(f"{SCALED_ADD} {options}")
    assert outcome.exit_code == status
    assert message in outcome.output


def test_a_view_that_is_packed_can_start_in_l2(scaled_add):
    x, y = X[::2], Y[::2]
    cold, warm = (scaled_add.run(x, y, l2=resident)[1] for resident in ([], [x, y]))
    assert warm.cycles < cold.cycles


LATER_CHIPS = """
#include "atvoss/elewise/elewise_tiling.h"
struct LaterTiling {
    virtual ge::graphStatus Run();
    Ops::Base::EleBaseTilingDataV2* data;
};
"""


@pytest.mark.parametrize("file", ["tiling_arch35.cpp", "tiling_regbase.cpp"])
def test_a_source_for_another_chip_that_does_not_compile_is_left_out(file, tmp_path):
    host = shutil.copytree(FOLDER / "scaled_add", tmp_path / "scaled_add") / "op_host"
    (host / file).write_text('#include "../op_kernel/arch35/absent.h"\n')
    branch = "if (total == 7) return LaterTiling().Run();\n    ScaledAddTiling tiling;"
    text = (host / "scaled_add.cpp").read_text().replace("ScaledAddTiling tiling;", branch)
    (host / "scaled_add.cpp").write_text(LATER_CHIPS + text)
    operator = ascendsim.load_operator(host.parent)
    assert (operator.run(X, Y)[0][0] == X + Y).all()
    with pytest.raises(ValueError, match=f"left out, as for another chip: {file}"):
        operator.run(X[:7], Y[:7])
