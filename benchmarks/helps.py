"""Plant one mistake in the source of a kernel, carry out the first help, and see what that gives.

    python -m benchmarks.helps [SUBJECT ...] [--verbose]

The subjects are the ports, and the C++ kernels in `pipelines/`. A mutant counts if it gets an
error. The exit status is 1 if one gives a wrong output without an error, or if the help restores
under 95% of those with a misplaced flag to within 1.05 times the original's cycles.
"""

import argparse
import importlib
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

import ascendsim
from ascendsim.ascendc import HardEvent
from benchmarks import mutation, oracle
from benchmarks.mutants import Tap, start_again_if_compiled
from benchmarks.source_edits import Source, files_named, obeyed, with_pipes

PIPELINES = Path(__file__).with_name("pipelines")
PORTS = Path(ascendsim.kernels.__file__).parent
MISPLACED = ("moved", "swapped", "wrong pipe")
SLOWEST, GOAL = 1.05, 0.95
_CALLS = r"set_?flag|wait_?flag|EnQue|DeQue|Free|signal|hand_?over|join_vector_cores"
_SYNCHRONISES = re.compile(rf"(?i)^ *(\w+ = )?[\w.]*({_CALLS})\w*(<.*>)?\(")
_PIPES = ["V", "MTE2", "MTE3"], ["M", "MTE1", "MTE2", "FIX"]
_NUMBERS = count()


class Outcome(NamedTuple):
    output: list[bytes] | None  # none after a fault
    cycles: int
    findings: list


class Mutant(NamedTuple):
    kind: str
    what: str
    files: dict[Path, Source]
    lines: list[tuple[Path, int]]  # that it changes


def _outcome(arrays, result):
    stopped = any(finding.fatal for finding in result.findings)
    output = None if stopped else [array.tobytes() for array in arrays]
    return Outcome(output, result.cycles, result.findings)


class Port:
    """Runs an edited copy of a port, on the first of its cases that often reaches the edit."""

    def __init__(self, cases, folder):
        self._folder, self._name = folder, cases[0].port.__name__.rpartition(".")[2]
        self.originals = {}
        for case in cases:
            with (tap := Tap()).installed():
                self.originals[case.name] = tap, self._run(case.port, case)
        self._cases = {case.name: case for case in cases}

    def run_all(self, jobs):
        return [self._run_copy(self._cases[case], files) for case, files in jobs]

    def original_of(self, path):
        return PORTS.joinpath(*path.relative_to(self._folder).parts[1:])

    def _run_copy(self, case, files):
        copy = self._folder / f"ports_{next(_NUMBERS)}"
        shutil.copytree(PORTS, copy, ignore=shutil.ignore_patterns("__pycache__"))
        for path, source in files.items():
            (copy / path.relative_to(PORTS)).write_text(source.text)
        importlib.invalidate_caches()
        try:
            return self._run(importlib.import_module(f"{copy.name}.{self._name}"), case)
        except (NameError, AttributeError):
            return None  # a call was put where its operands do not exist

    def _run(self, port, case):
        options = {"check": "report", "trace": False, "block_dim": 1, **case.options}
        output, result = port.run(*case.make_arguments(), **options)
        return _outcome(output if isinstance(output, tuple) else [output], result)


class Pipeline:
    """Builds all the edited copies of a C++ kernel at once, each in a namespace of its own."""

    def __init__(self, path, folder):
        self._path, self._folder = path, folder
        (kernel,) = self._built([{}])
        with (tap := Tap()).installed():
            self.originals = {"": (tap, self._run(kernel))}

    def run_all(self, jobs):
        return list(map(self._run, self._built([files for _, files in jobs]))) if jobs else []

    def original_of(self, path):
        return self._path

    def _built(self, variants):
        names = [f"variant_{next(_NUMBERS)}" for _ in variants]
        lines = ['#include "kernel_operator.h"', "using namespace AscendC;"]
        for name, files in zip(names, variants, strict=True):
            text = files[self._path].text if files else self._path.read_text()
            (self._folder / name).mkdir()
            (self._folder / name / self._path.name).write_text(
                text.replace("pipeline(", f"{name}(")
            )
            lines += [f"namespace of_{name} {{", f'#include "{name}/{self._path.name}"', "}"]
        (main := self._folder / f"all_{names[0]}.cpp").write_text("\n".join(lines))
        module = ascendsim.compile(main)
        return [getattr(module, name) for name in names]

    def _run(self, kernel):
        x = np.random.default_rng(0).integers(-3, 4, 16384).astype(np.float16)
        y = np.zeros_like(x)
        return _outcome([y], ascendsim.launch(kernel, x, y, check="report", trace=False))


def _chain(subject, location):
    for each in (location, *location.callers()):
        path = Path(each.file)
        yield (path if path.is_relative_to(PORTS) else subject.original_of(path)), each.line


def mutants(subject):
    """Each mutant, with the case to run it on."""
    sources, visits, flags = {}, defaultdict(Counter), _Flags()

    def read(path):
        if path not in sources:
            sources[path] = Source(path.name, path.read_text())
        return sources[path]

    for case, (tap, _) in subject.originals.items():
        for location in tap.locations.values():
            for line in _chain(subject, location):
                visits[line][case] += 1
        for events in tap.mutants().values():
            flags.join(
                {(_pipes(each[1]), *_chain(subject, tap.locations[each])) for each in events}, read
            )
    found = [mutant for path, line in sorted(visits) for mutant in _moves(path, read(path), line)]
    found += [mutant for flag in flags.groups() for mutant in _mistakes(*flag, read)]
    for mutant in found:
        reaching = visits[mutant.lines[0]]
        yield mutant, max(reaching, key=lambda case, reaching=reaching: min(reaching[case], 6))


def _pipes(operation):
    match operation:
        case oracle.Set(src, dst) | oracle.Wait(src, dst):
            return src, dst
        case oracle.Signal():
            return "cross-core"
    return None


class _Flags:
    """The lines that name one flag's pipes: its sets and waits, with those that prime or drain."""

    def __init__(self):
        self._groups = {}

    def join(self, calls, read):
        named = set()
        for pipes, *chain in calls:
            for path, number in chain if pipes else ():
                line = read(path).lines[number]
                if pipes == "cross-core" and (pipe := re.search(r"PIPE_(\w+)", line)):
                    key = (pipe[1],), path, number
                    self._groups.setdefault(key, frozenset([key]))
                    break
                if pipes != "cross-core" and with_pipes(line, pipes, pipes):
                    named.add((pipes, path, number))
                    break
        group = frozenset(named).union(*(self._groups.get(each, ()) for each in named))
        self._groups.update(dict.fromkeys(group, group))

    def groups(self):
        for group in sorted(map(sorted, set(self._groups.values()))):
            yield group[0][0], [(path, number) for _, path, number in group]


def _moves(path, source, line):
    """A call, or a set with the wait after it, goes up or down past one or two statements."""
    if not _SYNCHRONISES.match(source.lines[line]):
        return
    statement, block = source.around(line)
    index, runs = block.index(statement), [1]
    if re.search(
        r"(?i)^.*set_?flag.*\n *wait_?flag.*$", "\n".join(map(source.of, block[index:][:2]))
    ):
        runs.append(2)
    for length in runs:
        moving = block[index : index + length]
        for side, way in ("up", block[:index][::-1]), ("down", block[index + length :]):
            for distance, target in enumerate(way[:2], 1):
                if _is_obstacle(source, moving, target):
                    break
                what = f"{source.name}:{line} {'with its wait ' * (length - 1)}{side} {distance}"
                moved = source.moved(moving, target, side == "down")
                yield Mutant("moved", what, {path: moved}, [(path, line)])


def _is_obstacle(source, moving, target):
    """A return, or the declaration of a name that the moving call uses."""
    text = source.of(target)
    declared = re.findall(r"(?:auto|>) (\w+)", text) if not source.is_python else []
    used = re.findall(r"\w+", "".join(map(source.of, moving)))
    return re.match(r' *(return\b|""")', text) or not set(declared).isdisjoint(used)


def _mistakes(pipes, lines, read):
    """Other pipes on all the lines of a flag, and on each by itself; and no flag at all."""

    def mutant(kind, new, lines):
        changes = defaultdict(dict)
        for path, number in lines:
            line = read(path).lines[number]
            gone = re.match(" *", line)[0] + "pass" if read(path).is_python else ""
            changes[path][number] = with_pipes(line, pipes, new) if new else gone
        where = " ".join(f"{path.name}:{number}" for path, number in lines)
        files = {path: read(path).replaced(each) for path, each in changes.items()}
        return Mutant(kind, f"{where} {'_'.join(pipes)} to {'_'.join(new) or 'none'}", files, lines)

    peers = next(each for each in _PIPES if set(pipes) - {"S"} <= set(each))
    if len(pipes) == 1:
        yield from (mutant("wrong pipe", (pipe,), lines) for pipe in peers if (pipe,) != pipes)
        return
    sources, destinations = ([(p, pipes[1]) for p in peers], [(pipes[0], p) for p in peers])
    options = [("swapped", [pipes[::-1]]), ("wrong pipe", sources), ("wrong pipe", destinations)]
    for kind, candidates in options:
        legal = (new for new in candidates if "_".join(new) in HardEvent.__members__)
        for new in [new for new in legal if new != pipes and new[0] != new[1]][:1]:
            for some in [lines, *[[line] for line in lines if len(lines) > 1]]:
                yield mutant(kind, new, some)
    yield mutant("dropped", (), lines)


def examine(subject, log=lambda text: None):
    """For each kind of mistake, how many mutants came to each end."""
    tally, jobs, helped = defaultdict(Counter), list(mutants(subject)), []
    for (mutant, case), got in zip(
        jobs, subject.run_all([(c, m.files) for m, c in jobs]), strict=True
    ):
        counts, original = tally[mutant.kind], subject.originals[case][1]
        if got is None:
            continue
        errors = [finding for finding in got.findings if finding.severity == "error"]
        if not errors:
            counts["missed"] += got.output != original.output
        elif errors[0].code != "queue-misuse":  # such as a DeQue before its EnQue: no flag's fault
            counts["mutants"] += 1
            counts["one report"] += len(got.findings) == 1
            if len(got.findings) > 1:
                log(f"{len(got.findings)} reports: {mutant.what}: {[f.code for f in got.findings]}")
            if files := _after_help(subject, mutant, errors[0]):
                helped.append((mutant, case, files, errors[0].help))
            else:
                log(f"only advice: {mutant.what}: {errors[0].help}")
    results = subject.run_all([(case, files) for _, case, files, _ in helped])
    for (mutant, case, _, help), got in zip(helped, results, strict=True):
        counts, original = tally[mutant.kind], subject.originals[case][1]
        is_clean = got and all(finding.severity != "error" for finding in got.findings)
        if not is_clean or got.output != original.output:
            log(f"not restored: {mutant.what}: {help}")
            continue
        counts["restored"] += 1
        counts["as fast"] += (ratio := got.cycles / original.cycles) <= SLOWEST
        if ratio > SLOWEST:
            log(f"{ratio:.2f} times the cycles: {mutant.what}: {help}")
    return tally


def _after_help(subject, mutant, finding):
    paths = files_named(finding)
    edited = obeyed(finding.help, lambda name: Source(name, paths[name].read_text()))
    files = {subject.original_of(paths[source.name]): source for source in edited}
    if isinstance(subject, Pipeline):  # it has renamed its kernel
        files = {
            p: Source(s.name, re.sub(r"variant_\d+", "pipeline", s.text)) for p, s in files.items()
        }
    return files and mutant.files | files


def subjects():
    """By name, a function that takes a folder to work in."""
    cases = defaultdict(list)
    for case in mutation.cases():
        cases[case.port.__name__.rpartition(".")[2]].append(case)
    ports = {name: partial(Port, each) for name, each in cases.items()}
    return ports | {path.name: partial(Pipeline, path) for path in sorted(PIPELINES.glob("*.cpp"))}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("subjects", nargs="*", help="all of them by default")
    parser.add_argument("--verbose", action="store_true", help="say how each mutant falls short")
    arguments, known = parser.parse_args(), subjects()
    if unknown := set(arguments.subjects) - known.keys():
        parser.error(f"no {', '.join(unknown)}; there are {', '.join(known)}")
    rows = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        sys.path.append(folder)
        for name in arguments.subjects or known:
            log = partial(print, f"{name}:", flush=True) if arguments.verbose else len
            language = "C++" if name.endswith(".cpp") else "Python"
            for kind, counts in examine(known[name](Path(folder)), log).items():
                rows[kind, language] += counts
    total = sum((counts for (kind, _), counts in rows.items() if kind in MISPLACED), Counter())
    columns = "mutants", "one report", "restored", "as fast", "missed"
    print("| Mistake | Language | Mutants | One report | Restored | And as fast | Missed |")
    print("|---|---|--:|--:|--:|--:|--:|")
    table = [(key, rows[key]) for kind in MISPLACED for key in rows if key[0] == kind]
    table += [
        (("all three", ""), total),
        *((key, rows[key]) for key in rows if key[0] == "dropped"),
    ]
    for key, counts in table:
        print("|", " | ".join([*key, *(str(counts[column]) for column in columns)]), "|")
    missed = sum(counts["missed"] for counts in rows.values())
    return int(bool(missed) or total["as fast"] < GOAL * total["mutants"])


if __name__ == "__main__":
    start_again_if_compiled()
    sys.exit(main())
