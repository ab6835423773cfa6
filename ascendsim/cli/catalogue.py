"""What the command can look up: kernels, chips and the codes of findings."""

import inspect
import sys
from importlib.metadata import EntryPoint, entry_points

from rich.console import Console
from rich.markdown import Markdown

from ascendsim.cli.usage import refuse, refusing
from ascendsim.diagnostics.wording import nearest


def installed_kernels() -> dict[str, EntryPoint]:
    """Modules with `run`, `reference`, `example` and `matches`, from any installed package."""
    found = entry_points(group="ascendsim.kernels")
    return {entry.name: entry for entry in sorted(found, key=lambda entry: entry.name)}


def print_catalogue() -> None:
    from ascendsim.chips import Chip
    from ascendsim.chips.files import PRESETS

    print("Kernels, for `ascendsim run NAME`:")
    for name, entry in installed_kernels().items():
        print(f"  {name:16} {_first_line(entry.load())}")
    print("\nChips, for `--chip NAME`:")
    for chip in map(Chip.load, PRESETS):
        cores = f"{chip.aic_count} cube and {chip.aiv_count} vector cores"
        print(f"  {chip.name:16} {cores} at {chip.clock_mhz:g} MHz")
    print("\n`ascendsim list NAME` shows a kernel's inputs and attributes.")


def print_kernel(name: str) -> None:
    from ascendsim.cli.arguments import Parameters
    from ascendsim.cli.values import spelled

    kernels = installed_kernels()
    if name not in kernels:
        refuse(f"there is no kernel {name!r}; {nearest(name, kernels)}")
    module = kernels[name].load()
    parameters = Parameters(name, module)
    print(f"{name}: {_first_line(module)}\n\n{inspect.getdoc(module.run) or ''}")
    print("\nInputs, for `--input NAME=FILE`:")
    for key, value in parameters.example({}).items():
        if key in parameters.inputs:
            print(f"  {key:8} {spelled(value)}")
    print(f"\nWithout files: {_first_line(module.example)}\n\nOptions, with their defaults:")
    for key, default in parameters.options.items():
        print(f"  --{key} {spelled(default)}")
    for key, default in parameters.attributes.items():
        print(f"  --set {key}={spelled(default)}")


def _first_line(documented: object) -> str:
    return (documented.__doc__ or "").partition("\n")[0]


def print_explanation(code: str) -> None:
    from ascendsim.checks.explain import explain

    with refusing():
        text = explain(code)
    if sys.stdout.isatty():
        Console().print(Markdown(text))
    else:
        print(text)
