"""Compare the simulator's timing with published measurements of real chips.

Prints Markdown tables, and exits with status 1 if a target is missed.
"""

import argparse
import sys
from pathlib import Path

if not __package__:
    sys.path[0] = str(Path(__file__).resolve().parents[1])

from benchmarks.silicon import instructions, scoring
from benchmarks.silicon.cases import AIV_MTE2, CASES

PIPES = ("V", "M", "MTE1", "MTE2", AIV_MTE2)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tables",
        nargs="?",
        type=Path,
        help=f"a folder with {', '.join(instructions.TABLES)}, to score single instructions too",
    )
    parser.add_argument("--only", default="", metavar="TEXT", help="kernels with this in the name")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw a plot; needs matplotlib")
    arguments = parser.parse_args()
    for table in instructions.TABLES if arguments.tables else ():
        if not (arguments.tables / table).is_file():
            parser.error(f"{arguments.tables} has no {table}")
    if not any(arguments.only in case.name for case in CASES):
        names = ", ".join(case.name for case in CASES)
        parser.error(f"no kernel's name contains {arguments.only!r}; they are {names}")
    if arguments.plot and not arguments.plot.parent.is_dir():
        parser.error(f"the folder {arguments.plot.parent} does not exist")
    return arguments


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles):
    print_row(*titles)
    print("|" + "---|" * len(titles))


def run_kernels(cases):
    print_header("Kernel", "Rebuilt", "Run", "Measured µs", "Predicted µs", "Error", *PIPES)
    for case in cases:
        outcome = scoring.Outcome(case, case.predict())
        errors = [
            f"{outcome.error(metric):+z.1f}%" if metric in case.measured else ""
            for metric in ("task", *PIPES)
        ]
        times = (f"{figures['task']:.1f}" for figures in (case.measured, outcome.predicted))
        share = "whole" if case.scale == 1 else f"1/{case.scale}"
        print_row(case.name, case.fidelity, share, *times, *errors)
        yield outcome


def print_scores(scores, tail_title):
    print()
    print_header("Against silicon", "Figures", "Median error", tail_title, "Targets")
    for score in scores:
        verdict = "met" if score.met else "MISSED"
        targets = f"{score.median_target}% and {score.tail_target}%: {verdict}"
        print_row(score.title, score.count, f"{score.median:.1f}%", f"{score.tail:.1f}%", targets)


def check_rankings(outcomes):
    pairs = list(scoring.rankings(outcomes))
    wrong = [(fast, slow) for fast, slow, agrees in pairs if not agrees]
    print(f"\nRanked as on silicon: {len(pairs) - len(wrong)} of {len(pairs)} pairs of variants.")
    for fast, slow in wrong:
        print(f"MISSED: {fast} is faster than {slow} on silicon.")
    return not wrong


def check_instructions(folder):
    rows = list(instructions.score(folder))
    scores = [scoring.instruction_score("all instructions", rows)]
    for table in dict.fromkeys(row.table for row in rows):
        scores.append(scoring.instruction_score(table, [r for r in rows if r.table == table]))
    print_scores(scores, "90th percentile")
    print(f"\nNot simulated, so not scored: {', '.join(instructions.NOT_SIMULATED)}.")
    return scores[0].met


def main():
    arguments = parse_arguments()
    outcomes = list(run_kernels(case for case in CASES if arguments.only in case.name))
    scores = list(scoring.kernel_scores(outcomes))
    print_scores(scores, "Worst exact case")
    verdicts = [*(score.met for score in scores), check_rankings(outcomes)]
    if arguments.tables:
        verdicts.append(check_instructions(arguments.tables))
    if arguments.plot:
        from benchmarks.silicon.plot import draw

        draw(outcomes, arguments.plot)
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
