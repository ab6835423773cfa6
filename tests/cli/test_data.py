"""The user's own shapes, attributes and files."""

import errno
import json
import os
import pickle
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from ascendsim.cli.catalogue import installed_kernels
from ascendsim.pipes.machine import Machine
from tests.cli.command import command, run
from tests.kernels.small import SHAPES

X = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
TRANSPOSED = X.transpose(0, 2, 1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", X)
    X.tofile("x.bin")
    TRANSPOSED.tofile("golden.bin")


@pytest.mark.parametrize("name", installed_kernels())
def test_every_kernel_takes_a_shape_and_a_seed(name):
    def output(seed):
        files = "--output a.npy" + " --output b.npy" * (name == "rope")
        assert run(f"{name} --shape '{SHAPES[name]}' --seed {seed} {files}").exit_code == 0
        return np.load("a.npy")

    first = output(1)
    assert first.shape[0] == SHAPES[name][0]
    assert first.tobytes() == output(1).tobytes() != output(2).tobytes()


def test_list_shows_inputs_and_defaults():
    listing = command("list", "rope").stdout
    for words in ("bfloat16[128, 4096]", "--shape 128,32,128", "key_heads=8", "rotary_coeff=2"):
        assert words in listing
    assert "did you mean 'rope'" in command("list", "rop").stderr


def test_attributes_reach_the_kernel_or_its_example():
    np.save("ones.npy", np.eye(8, dtype=np.complex64)[1])
    run("fft --input ones.npy --set inverse=true --output y.npy")
    assert np.allclose(np.load("y.npy"), np.exp(2j * np.pi * np.arange(8) / 8), atol=1e-6)
    outcome = run("flash_attention --shape 4x16 --set keys=9")
    assert "q=float16[4, 16], k=float16[9, 16]" in outcome.stdout


def test_launch_options_reach_the_launch():
    def report(options):
        return json.loads(run(f"transpose021 --shape 8,16,16 --json {options}").stdout)

    usual, timed = report(""), report("--no-data")
    assert (usual["matches"], timed["matches"], timed["cycles"]) == (True, None, usual["cycles"])
    assert (usual["block_dim"], report("--block-dim 2")["block_dim"]) == (8, 2)
    assert report("--l2 warm")["cycles"] < usual["cycles"] != report("--jitter-seed 1")["cycles"]


@pytest.mark.parametrize(
    "options",
    [
        "--input x.npy",
        "--input x=x.bin --dtype float --shape 2,3,4",
        "--input x=x.bin:float32:2x3x4",
        "--input big-endian.npy",
        "--input fortran.npy",
    ],
)
def test_an_input_is_read_and_the_output_saved(options):
    np.save("big-endian.npy", X.astype(">f4"))
    np.save("fortran.npy", np.asfortranarray(X))
    outcome = run(f"transpose021 {options} --output out/y.bin --golden golden.bin")
    assert (outcome.exit_code, outcome.stderr) == (0, "")
    assert Path("out/y.bin").read_bytes() == TRANSPOSED.tobytes()


@pytest.mark.parametrize("file", ["saved.npy", "bits.npy:bf16", "raw.bin:bfloat16_t:24"])
def test_bfloat16_files(file):
    x = X.ravel().astype(ml_dtypes.bfloat16)
    np.save("saved.npy", x)
    np.save("bits.npy", x.view(np.uint16))
    x.tofile("raw.bin")
    run(f"cast --input {file} --set dtype=float32 --output y.npy")
    assert np.load("y.npy").tolist() == list(range(24))


def test_int4_is_packed_in_a_raw_file():
    np.save("half.npy", np.array([1, -2, 7], np.float16))
    for file in ("y.bin", "y.npy"):
        run(f"cast --input half.npy --set dtype=int4 --output {file}")
        run(f"cast --input {file}:int4:3 --set dtype=half --output back.npy")
        assert np.load("back.npy").tolist() == [1, -2, 7]
    assert Path("y.bin").read_bytes() == b"\xe1\x07"


def test_each_output_has_its_golden_file():
    rope = "rope --shape 4,8,32"
    run(f"{rope} --output q.bin --output k.npy")
    assert run(f"{rope} --golden q.bin --golden k.npy").exit_code == 0
    outcome = run(f"{rope} --golden q.bin --golden q.bin --json")
    assert [each["matches"] for each in json.loads(outcome.stdout)["golden"]] == [True, False]


@pytest.mark.parametrize(
    ("tolerance", "status"),
    [("", 1), ("--atol 3", 0), ("--rtol 0.5", 0), ("--max-mismatch 0.1", 0), ("--atol 2", 1)],
)
def test_a_golden_file_that_differs(tolerance, status):
    golden = TRANSPOSED.copy()
    golden[0, 1, 1] += 1
    golden[1, 2, 0] += 3
    np.save("golden.npy", golden)
    outcome = run(f"transpose021 --input x.npy --golden golden.npy {tolerance}")
    assert outcome.exit_code == status
    assert ("[1, 2, 0]: got 14.0, expected 17.0" in outcome.stdout) == bool(status)
    assert tolerance or "2 of 24 elements" in outcome.stdout


def test_the_exact_answer_passes_as_golden_despite_long_sums():
    x = 1000 * np.exp(2j * np.pi * np.arange(60) / 60).astype(np.complex64)
    np.save("tone.npy", x)
    np.save("spectrum.npy", np.fft.fft(x.astype(np.complex128)))
    assert run("fft --input tone.npy --golden spectrum.npy").exit_code == 0
    assert run("fft --input tone.npy --golden spectrum.npy --atol 1e-5").exit_code == 1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("cast --input x.bin:half:2,3", "x.bin has 96 bytes, but float16[2, 3] takes 12"),
        ("cast --input x.npy --dtype half", "holds float32[2, 3, 4], not float16"),
        ("cast --input x.npy --shape 24", "not [24]"),
        ("cast --input objects.npy", "objects.npy is pickled"),
        ("cast --input pickle.npy", "pickle.npy is pickled"),
        ("cast --input short.npy", "short.npy is truncated: it has 92 bytes"),
        ("cast --input empty.npy", "no whole .npy header"),
        ("cast --input words.npy", "not numbers"),
        ("cast --input absent.npy", "cannot read absent.npy: No such file"),
        ("cast --input x.pt", "must end in .npy"),
        ("cast --input y=x.npy", "no input 'y'; use one of x"),
        ("cast --input x.npy --input x.npy", "one too many"),
        ("matmul --input x.npy", "also needs --input b=FILE"),
        ("cast --input x.npy --golden golden.bin", "96 bytes, but bfloat16[2, 3, 4] takes 48"),
        ("transpose021 --input x.npy --golden x.npy", "but the output is float32[2, 4, 3]"),
        ("rope --output y.bin", "once for each output: rope has 2"),
        ("cast --input x.npy --output ./x.npy", "would overwrite x.npy"),
        ("cast --golden golden.bin --output golden.bin", "would overwrite golden.bin"),
        ("cast --html a --trace a", "an earlier --html writes"),
        ("cast --output x.bin/y.bin", "x.bin is a file, not a folder"),
        ("cast --profile x.bin", "needs a folder"),
        ("cast --output y.txt", "must end in .npy"),
        ("cast --output y.bin --no-data", "--no-data computes no output"),
        ("cast --rtol 1", "need --golden"),
        ("cast --golden x.npy --max-mismatch 5", "from 0 to 1"),
        ("cast --shape 8,0", "such as 8,2048"),
        ("cast --shape 8 16", "--shape 8,2048"),
        ("cast --dtype flaot16", "did you mean 'float16'"),
        ("cast --seed -1", "at least 0"),
        ("matmul --shape 8,8", "must be M,K,N"),
        ("fft --set invers=true", "did you mean 'inverse'"),
        ("fft --set inverse=no", "true or false"),
        ("fft --set inverse", "NAME=VALUE"),
        ("fft --set block_dim=2", "use --block-dim"),
        ("rope --shape 4,2,32 --set rotary_coeff=0 --output a.bin --output b.bin", "2, 4 or"),
        ("x.bin --shape 8", "--shape is for the kernels"),
    ],
)
def test_wrong_input_is_named_before_the_simulation(line, words, monkeypatch):
    monkeypatch.setattr(Machine, "run", lambda *_: pytest.fail("the simulation started"))
    np.save("objects.npy", np.array([{}]))
    np.save("words.npy", np.array(["a"]))
    Path("pickle.npy").write_bytes(pickle.dumps(X))
    Path("short.npy").write_bytes(Path("x.npy").read_bytes()[:-4])
    Path("empty.npy").touch()
    outcome = run(line)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert words in outcome.stderr


@pytest.mark.parametrize("option", ["--output", "--html", "--trace", "--profile"])
def test_a_read_only_folder_is_refused(option, monkeypatch):
    Path("locked").mkdir(0o555)
    if os.access("locked", os.W_OK):  # root writes anywhere
        monkeypatch.setattr(os, "access", lambda path, _: Path(path).name != "locked")
    outcome = run(f"cast {option} locked/new/y.bin")
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert "locked is read-only" in outcome.stderr


def test_a_failed_write_leaves_the_old_file_whole(monkeypatch):
    def fill_the_disk(file, *_, **__):
        file.write(b"half of it")
        raise OSError(errno.ENOSPC, "No space left on device")

    before = {path: path.read_bytes() for path in Path().iterdir()}
    monkeypatch.setattr(np, "save", fill_the_disk)
    outcome = run("cast --shape 8 --output x.npy")
    assert outcome.exit_code == 2
    assert "cannot write x.npy: No space left" in outcome.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
