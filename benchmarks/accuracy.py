"""Compare the simulator's timing with published measurements of real chips.

Each family of cases is predicted with the constants refitted without it. Prints Markdown tables,
and exits with status 1 if two variants of a kernel rank otherwise than on silicon.
"""

import argparse
import sys
from functools import cache
from pathlib import Path

if not __package__:
    sys.path[0] = str(Path(__file__).resolve().parents[1])

from benchmarks.silicon import fitting, instructions, scoring
from benchmarks.silicon.case import PIPES
from benchmarks.silicon.cases import CASES


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tables",
        nargs="?",
        type=Path,
        help=f"a folder with {', '.join(instructions.TABLES)}, to score single instructions too",
    )
    parser.add_argument("--only", default="", metavar="TEXT", help="cases with this in the name")
    parser.add_argument("--presets", action="store_true", help="do not refit: score the presets")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw a plot; needs matplotlib")
    arguments = parser.parse_args()
    for table in instructions.TABLES if arguments.tables else ():
        if not (arguments.tables / table).is_file():
            parser.error(f"{arguments.tables} has no {table}")
    if not any(arguments.only in case.name for case in CASES):
        names = ", ".join(case.name for case in CASES)
        parser.error(f"no case's name contains {arguments.only!r}; they are {names}")
    if arguments.plot and not arguments.plot.parent.is_dir():
        parser.error(f"the folder {arguments.plot.parent} does not exist")
    return arguments


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles):
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))


def print_constants(fit, all_constants):
    print_header("Fitted constant", "Preset", "Refitted", "Cases")
    for each, value in fit.values().items():
        print_row(f"`{each.key}`", f"{each.value:g}", f"{value:.4g}", len(each.cases))
    fitted = sum(each.basis == "fitted" for each in all_constants)
    print(
        f"\n{fitted} constants are fitted, {len(fit.fitted)} of them to these {len(CASES)} cases."
    )


def run_cases(cases, fit):
    """With no `fit`, no case counts as left out."""
    values = cache(fit.values) if fit else None
    print_header("Case", "Chip", "Start", "Left out", "Measured µs", "Error", *PIPES)
    for case in cases:
        left_out = bool(fit) and not fit.anchored_by(case)
        chip = fitting.chip_with(case.chip, values(case.family) if left_out else {})
        outcome = scoring.Outcome(case, case.predict(chip), left_out)
        errors = [
            f"{outcome.error(figure):+z.1f}%" if figure in case.measured else ""
            for figure in (case.time, *PIPES)
        ]
        name, measured = case.name + "*" * case.loose, f"{case.measured[case.time]:.7g}"
        print_row(name, case.chip, case.start, "yes" if left_out else "no", measured, *errors)
        yield outcome


def print_scores(scores):
    print_header("Error against silicon", "Figures", "Median", "90th percentile", "Worst")
    for title, count, median, ninetieth, worst, name in scores:
        print_row(title, count, f"{median:.1f}%", f"{ninetieth:.1f}%", f"{worst:+.1f}%, {name}")


def check_rankings(cases):
    """With the presets, as users have them."""
    pairs = list(scoring.rankings(cases, cache(lambda case: case.predict()[case.time])))
    wrong = [(fast, slow) for fast, slow, agrees in pairs if not agrees]
    print(f"\nRanked as on silicon: {len(pairs) - len(wrong)} of {len(pairs)} pairs of variants.")
    for fast, slow in wrong:
        print(f"Wrong: {fast} is faster than {slow} on silicon.")
    return not wrong


def instruction_scores(folder):
    errors = {table: {} for table in instructions.TABLES}
    for row in instructions.score(folder):
        errors[row.table][row.name] = scoring.percent_error(row.predicted, row.measured)
    return [scoring.score(table, each) for table, each in errors.items() if each]


def main():
    arguments = parse_arguments()
    fit = None
    if not arguments.presets:
        all_constants = fitting.constants()
        fit = fitting.Fit(CASES, all_constants)
        print_constants(fit, all_constants)
    cases = [case for case in CASES if arguments.only in case.name]
    outcomes = list(run_cases(cases, fit))
    print_scores(scoring.kernel_scores(outcomes))
    ranked = check_rankings(cases)
    if arguments.tables:
        print_scores(instruction_scores(arguments.tables))
        print(f"\nNot simulated, so not scored: {', '.join(instructions.NOT_SIMULATED)}.")
    if arguments.plot:
        from benchmarks.silicon.plot import draw

        draw(outcomes, arguments.plot)
    return 0 if ranked else 1


if __name__ == "__main__":
    sys.exit(main())
