"""The `ascendsim` command. Each subcommand imports the simulator only when it runs."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

__all__ = ["main"]

app = typer.Typer(
    help="Simulate kernels for the Huawei Ascend AI Core: outputs, cycles and sync bugs.\n\n"
    "Exit status: 0 clean, 1 errors found or output differs, 2 wrong usage or input.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Chip = Annotated[
    str | None,
    Option(metavar="NAME|FILE", help="910B1 to 910B4, or a TOML file.  [default: 910B2]"),
]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, to standard output.")]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("ascendsim", version("ascendsim"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    target: Annotated[str, Argument(help="A kernel from `ascendsim list`, or a Python script.")],
    arguments: Annotated[list[str] | None, Argument(help="For the script, after `--`.")] = None,
    chip: Chip = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write an offline report.")] = None,
    trace: Annotated[Path | None, Option(metavar="FILE", help="Write Trace Event JSON.")] = None,
    profile: Annotated[Path | None, Option(metavar="DIR", help="Write msprof's tables.")] = None,
    json: Json = False,
) -> None:
    """Run a kernel or a script, and report each launch."""
    from ascendsim.cli.running import Outputs, run_target

    raise typer.Exit(run_target(target, arguments or [], chip, Outputs(html, trace, profile, json)))


@app.command("list")
def list_() -> None:
    """List the kernels that `run` knows, and the chips."""
    from ascendsim.cli.catalogue import print_catalogue

    print_catalogue()


@app.command()
def explain(code: Annotated[str, Argument(help="The code of a finding, such as race.")]) -> None:
    """Explain a finding, with a broken and a fixed example."""
    from ascendsim.cli.catalogue import print_explanation

    print_explanation(code)


@app.command()
def sweep(
    target: Annotated[str, Argument(metavar="FILE:FUNCTION", help="It returns a Result.")],
    axes: Annotated[
        list[str], Option("--set", metavar="NAME=V1,V2", help="A keyword and its values.")
    ],
    workers: Annotated[
        int | None, Option(min=1, metavar="N", help="Local processes.  [default: one a CPU]")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
    ] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Also write the table as CSV.")] = None,
    json: Json = False,
) -> None:
    """Try every combination of settings, and rank them by time."""
    from ascendsim.cli.sweeping import run_sweep

    raise typer.Exit(run_sweep(target, axes, workers, scheduler, csv, json))


def main() -> None:
    app(prog_name="ascendsim")
