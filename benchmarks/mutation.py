"""Drop each flag pair, barrier and cross-core flag of the ports in turn, and see what is reported.

    python -m benchmarks.mutation [PORT ...] [--seeds N] [--verbose]

The exit status is 1 if any of these fails:
- a mutant whose output ever differs, or that hangs, has an error on the default schedule;
- a mutant without a finding has no race by the oracle's closure either.
"""

import argparse
import ast
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import ml_dtypes
import numpy as np
from attrs import Factory, define, frozen

import ascendsim
from ascendsim.kernels import (
    cast,
    fft,
    flash_attention,
    matmul,
    rms_norm,
    rope,
    rotate_matrix,
    softmax,
    transpose021,
)
from benchmarks.mutants import Tap, start_again_if_compiled

BF16 = ml_dtypes.bfloat16
_SYNC_CALLS = {
    *("set_flag", "wait_flag", "pipe_barrier", "SetFlag", "WaitFlag", "PipeBarrier"),
    *("ffts_cross_core_sync", "wait_flag_dev", "CrossCoreSetFlag", "CrossCoreWaitFlag", "SyncAll"),
    *("EnQue", "DeQue", "FreeTensor"),
}


@frozen
class Case:
    port: ModuleType
    name: str
    make_arguments: Callable[[], tuple]
    options: dict = Factory(dict)

    def run(self, tap, records_accesses=False, **options):
        """The output's bytes (None after a fault) and the findings."""
        options = {"check": "report", "trace": False, "block_dim": 1, **self.options, **options}
        with tap.installed(records_accesses):
            try:
                output, result = self.port.run(*self.make_arguments(), **options)
            except ascendsim.KernelError as error:
                return None, error.result.findings
        arrays = output if isinstance(output, tuple) else (output,)
        stopped = any(finding.fatal for finding in result.findings)
        return None if stopped else [array.tobytes() for array in arrays], result.findings


def _values(dtype, *shapes):
    rng = np.random.default_rng(0)
    return [(4 * rng.standard_normal(shape)).astype(dtype) for shape in shapes]


def _rope(name, width, head_dim, coeff, seq_lens=None, repeated=False):
    q, k, *tables = _values(BF16, (3, width), (3, width), (3, head_dim), (3, head_dim))
    if repeated:
        tables = [table[:, None].repeat(width // head_dim, axis=1) for table in tables]
    return Case(rope, name, lambda: (q, k, *tables, coeff, seq_lens))


def _transpose(shape, dtype):
    return Case(transpose021, f"{shape} {dtype}", lambda: _values(dtype, shape))


def _cast(src, dst, shape, **pitches):
    (x,) = _values(src, shape)
    return Case(cast, f"{src} to {dst} {shape}", lambda: (x, dst), pitches)


def _rotate(shape, table, dtype):
    arrays = _values(dtype, shape, table, table, (shape[-1], shape[-1]))
    return Case(rotate_matrix, f"{shape} by {table} {np.dtype(dtype)}", lambda: arrays)


def _fft(batch, length, blocks=1):
    real, imaginary = _values("f4", (batch, length), (batch, length))
    return Case(fft, f"{batch} x {length}", lambda: [real + 1j * imaginary], {"block_dim": blocks})


def _matmul(m, k, n, dtype):
    arrays = _values(dtype, (m, k), (k, n))
    return Case(matmul, f"{m} x {k} x {n} {dtype}", lambda: arrays)


def _rows(port, shape, dtype):
    arrays = _values(dtype, shape, shape[-1:])[: 2 if port is rms_norm else 1]
    return Case(port, f"{shape} {dtype}", lambda: arrays)


def _attention(queries, keys, depth, causal):
    arrays = _values("float16", (queries, depth), (keys, depth), (keys, depth))
    name = f"{queries} x {keys} x {depth}{' causal' * causal}"
    return Case(flash_attention, name, lambda: (*arrays, causal, 0.01))


def cases():
    """Small shapes that between them reach every line that synchronises."""
    yield _rope("aligned", 256, 128, 4)
    yield _rope("sliced", 5120, 1024, 2)
    yield _rope("interleaved", 64, 16, 16)
    yield _rope("float blocks", 64, 32, 4)
    yield _rope("scalar groups", 48, 24, 4)
    yield _rope("repeated tables", 256, 128, 2, repeated=True)
    yield _rope("by position", 256, 128, 2, [2, 1])
    yield _rope("by position, unaligned", 48, 24, 2, [2, 1])
    yield _transpose((17, 64, 64), "float16")
    yield _transpose((13, 62, 59), "float16")
    yield _transpose((3, 127, 127), "float32")
    for src, dst in [("f4", "f2"), ("u1", "i8"), ("i8", "f2"), ("i8", "i1"), ("i1", "u1")]:
        yield _cast(src, dst, 50_000)
        yield _cast(src, dst, (700, 71), src_pitch=128, dst_pitch=192)
    yield _rotate((4, 5, 3, 16), (1, 1, 3, 16), np.float16)
    yield _rotate((1, 6, 200, 64), (1, 6, 200, 64), BF16)
    yield _rotate((2, 3, 15, 130), (1, 3, 1, 130), np.float32)
    yield _rotate((1, 1, 1, 16), (1, 1, 1, 16), np.float16)
    yield _rotate((1, 7, 5, 16), (1, 7, 1, 16), np.float16)
    yield _fft(2, 16)
    yield _fft(1, 1)
    yield _fft(150, 3)
    yield _fft(23, 360, blocks=2)
    yield _fft(1, 16400, blocks=2)
    yield _matmul(300, 1100, 300, "float16")
    yield _matmul(20, 2100, 40, "int8")
    for port in (softmax, rms_norm):
        yield _rows(port, (300, 100), "float16")
        yield _rows(port, (9, 3000), "float32")
        yield _rows(port, (2, 40_000), "float16")
    yield _attention(20, 2100, 16, causal=False)
    yield _attention(300, 280, 40, causal=True)


@define
class Verdict:
    """What one mutant did, over all the cases that reach it."""

    harmful: bool = False
    reported: bool = False
    failures: list[str] = Factory(list)


def examine(case, verdicts, seeds):
    """Add every mutant of `case` to `verdicts`; give the lines that it synchronises at."""
    original = Tap()
    right, findings = case.run(original, records_accesses=True)
    assert not findings, findings[0]
    assert not original.races(), original.races()
    for name, dropped in original.mutants().items():
        verdict = verdicts[name]
        output, findings = case.run(tap := Tap(dropped), records_accesses=True)
        has_error = any(finding.severity == "error" for finding in findings)
        if not (has_error and verdict.harmful):
            outputs = (case.run(Tap(dropped), jitter_seed=s, check="off")[0] for s in range(seeds))
            if output != right or any(each != right for each in outputs):
                verdict.harmful = True
                if not has_error:
                    verdict.failures.append(f"{case.name}: wrong output and no error")
        verdict.reported |= bool(findings)
        if not findings and (races := tap.races()):
            verdict.failures.append(f"{case.name}: unreported races {sorted(races)}")
    return set(original.locations.values())


def unreached(port, locations):
    """The port's synchronising lines that no case ran."""
    home, reached = Path(port.__file__), {(at.file, at.line) for at in locations}
    for file in home.parent.glob("*.py") if home.name == "__init__.py" else [home]:
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] in _SYNC_CALLS:
                lines = range(node.lineno, node.end_lineno + 1)
                if not any((str(file), line) in reached for line in lines):
                    yield f"{file.name}:{node.lineno}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("ports", nargs="*", help="all of them by default")
    parser.add_argument("--seeds", type=int, default=4, help="jitter seeds for each mutant")
    parser.add_argument("--verbose", action="store_true", help="list every mutant")
    arguments = parser.parse_args()
    by_port = defaultdict(list)
    for case in cases():
        by_port[case.port.__name__.split(".")[-1]].append(case)
    if unknown := set(arguments.ports) - by_port.keys():
        parser.error(f"no cases for {', '.join(unknown)}; there are {', '.join(by_port)}")

    print("| Port | Mutants | Harmful | Others reported | Redundant | Failures |")
    print("|---|--:|--:|--:|--:|--:|")
    remarks, failed = [], False
    for port in arguments.ports or by_port:
        verdicts = defaultdict(Verdict)
        lines = set().union(*(examine(case, verdicts, arguments.seeds) for case in by_port[port]))
        kinds = {
            name: "harmful" if v.harmful else "reported" if v.reported else "redundant"
            for name, v in verdicts.items()
        }
        counts = [list(kinds.values()).count(k) for k in ("harmful", "reported", "redundant")]
        failures = [f"{name}: {text}" for name, v in verdicts.items() for text in v.failures]
        row = (port, len(verdicts), *counts, len(failures))
        print("|", " | ".join(map(str, row)), "|", flush=True)
        failed |= bool(failures)
        details = [f"{kind}: {name}" for name, kind in kinds.items() if arguments.verbose]
        details += [f"not reached: {line}" for line in unreached(by_port[port][0].port, lines)]
        remarks += [f"{port}: {text}" for text in details + failures]
    print("", *remarks, sep="\n")
    return int(failed)


if __name__ == "__main__":
    start_again_if_compiled()
    sys.exit(main())
