"""What the command can look up: kernels, chips and the codes of findings."""

import sys
from importlib.metadata import EntryPoint, entry_points

from rich.console import Console
from rich.markdown import Markdown

from ascendsim.cli.usage import refusing


def installed_kernels() -> dict[str, EntryPoint]:
    """Modules with `run`, `reference`, `example` and `matches`, from any installed package."""
    found = entry_points(group="ascendsim.kernels")
    return {entry.name: entry for entry in sorted(found, key=lambda entry: entry.name)}


def print_catalogue() -> None:
    from ascendsim.chips import Chip
    from ascendsim.chips.files import PRESETS

    print("Kernels, for `ascendsim run NAME`:")
    for name, entry in installed_kernels().items():
        summary, _, _ = (entry.load().__doc__ or "").partition("\n")
        print(f"  {name:16} {summary}")
    print("\nChips, for `--chip NAME`:")
    for chip in map(Chip.load, PRESETS):
        cores = f"{chip.aic_count} cube and {chip.aiv_count} vector cores"
        print(f"  {chip.name:16} {cores} at {chip.clock_mhz:g} MHz")


def print_explanation(code: str) -> None:
    from ascendsim.checks.explain import explain

    with refusing():
        text = explain(code)
    if sys.stdout.isatty():
        Console().print(Markdown(text))
    else:
        print(text)
