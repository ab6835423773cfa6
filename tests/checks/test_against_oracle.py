import os
import re
from collections import defaultdict

import pytest

from benchmarks import oracle
from tests.checks.random_programs import Program

PROGRAMS = int(os.environ.get("ASCENDSIM_PROGRAMS", "120"))
SEEDS = [range(start, PROGRAMS, 4) for start in range(4)]


def lines_of(finding):
    return frozenset(location.line for location in finding.locations)


def unfolded(result):
    return [each for finding in result.findings for each in (finding, *finding.folded)]


def reported(result):
    assert not any(finding.fatal for finding in result.findings), result.findings[0]
    return {lines_of(f): f.severity for f in unfolded(result) if f.code == "race"}


def are_the_same_load(a, b):
    alike = (a.pipe, a.reads, a.writes) == (b.pipe, b.reads, b.writes)
    return alike and a.pipe in ("MTE1", "MTE2") and a.line != b.line


def expected(program):
    """Each racing pair of lines, with its severity; None where that depends on the data."""
    operations = program.operations()
    core_of = {id(op): core for core, ops in operations.items() for op in ops}
    severities = defaultdict(set)
    for a, b in oracle.races(operations):
        if core_of[id(a)] != core_of[id(b)]:
            severity = None if "GM" in a.writes else "error"
            severity = None if "GM" in b.writes else severity
        else:
            doubtful = (
                (a.pipe == b.pipe == "V" and not oracle.share(a.writes, b.reads))
                or a.pipe == b.pipe == "M"
                or (a.pipe == "S" and not a.writes)
                or are_the_same_load(a, b)
            )
            severity = "warning" if doubtful else "error"
        severities[frozenset((a.line, b.line))].add(severity)
    return {
        lines: "error" if "error" in found else None if None in found else "warning"
        for lines, found in severities.items()
    }


@pytest.mark.parametrize("seeds", SEEDS)
def test_the_same_lines_race_as_by_brute_force(seeds):
    for seed in seeds:
        program = Program(seed)
        found, truth = reported(program.launch(jitter_seed=seed % 3 or None)), expected(program)
        assert found.keys() == truth.keys(), f"seed {seed}:\n{program.source()}"
        assert all(truth[lines] in (None, found[lines]) for lines in truth), f"seed {seed}"


def test_the_programs_are_a_fair_test():
    """Many conflicts must race, and many must be ordered by the synchronisation."""
    racing = ordered = 0
    for program in map(Program, range(40)):
        operations = program.operations()
        bare = {
            core: [op for op in ops if isinstance(op, oracle.Touch)]
            for core, ops in operations.items()
        }
        with_sync, without = (
            {frozenset((a.line, b.line)) for a, b in oracle.races(each)}
            for each in (operations, bare)
        )
        racing, ordered = racing + len(with_sync), ordered + len(without - with_sync)
    assert min(racing, ordered) > 40


def test_verdicts_do_not_depend_on_the_schedule():
    def verdicts(program, jitter_seed):
        # Without data, since whether racing writes are equal is a matter of who wins.
        findings = unfolded(program.launch(jitter_seed=jitter_seed, data=False))
        return {(f.code, f.severity, lines_of(f)) for f in findings if f.code != "uninitialised"}

    # In 45 and 351, a cached load races with a store that it also follows in an earlier turn.
    for seed in {*range(PROGRAMS // 5), 45, 351}:
        program = Program(seed)
        assert verdicts(program, None) == verdicts(program, 1) == verdicts(program, 2), seed


def test_check_data_and_trace_never_change_cycles():
    def times(program, **options):
        result = program.launch(**options)
        return result.cycles, [(core.cycles, core.busy) for core in result.cores]

    cheapest = {"check": "off", "data": False, "trace": False}
    for seed in range(PROGRAMS // 10):
        program, jitter = Program(seed), {"jitter_seed": seed % 2 or None}
        full = times(program, **jitter)
        for options in [cheapest, *({name: value} for name, value in cheapest.items())]:
            assert times(program, **jitter, **options) == full, (seed, options)


def test_the_help_removes_races_within_a_core():
    for seed in range(PROGRAMS // 4):
        program = Program(seed)
        program.blocks = 1
        for finding in program.launch().errors[:2]:
            if finding.code != "race" or len({label.core for label in finding.labels}) > 1:
                continue
            inserted = defaultdict(list)
            for calls, line in re.findall(r"`([^`]*)` before [^:]*:(\d+)", finding.help):
                inserted[int(line)].append(calls)
            left = [
                f
                for f in unfolded(program.launch(inserted))
                if f.severity == "error"
                if f.fatal or (f.code == "race" and f.labels[0].core == f.labels[1].core)
                if f.fatal or f.locations == finding.locations
            ]
            assert not left, f"seed {seed}: {finding}\n{left[0]}\n{program.source(inserted)}"
