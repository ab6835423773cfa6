"""The `ascendsim` command. Each subcommand imports the simulator only when it runs."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand

from ascendsim._speed.compiled import why_interpreted
from ascendsim.cli.signals import stop_in_good_order
from ascendsim.cli.streams import prepare_streams
from ascendsim.cli.usage import leaving_quietly, refuse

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
    Option(metavar="NAME|FILE", help="From `ascendsim list`, or a TOML file.  [default: 910B2]"),
]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, to standard output.")]
Strict = Annotated[bool, Option("--strict", help="Count warnings as errors.")]

_WHOLE_PROCESS = object()  # the command was not called by another Python program


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        reason = why_interpreted()
        engine = f"interpreted, and slower: {reason}" if reason else "compiled"
        print(f"ascendsim {version('ascendsim')} (engine {engine})")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        Option(
            "--version",
            callback=_print_version,
            is_eager=True,
            help="Print the version, and whether the engine is compiled.",
        ),
    ] = False,
) -> None:
    pass


def _option(metavar: str, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False)


# What `run` and `sweep` share.
Arguments = Annotated[
    list[str] | None,
    Argument(help="More C++ files and operator folders; after `--`, the target's own arguments."),
]
Include = Annotated[list[Path] | None, _option("DIR", "Look for headers here.", "-I")]
NoAutoSync = Annotated[bool, Option("--no-auto-sync", help="Compile as with --cce-auto-sync=off.")]
Shape = Annotated[str | None, _option("N,N", "The size of the inputs.")]
Dtype = Annotated[str | None, _option("TYPE", "Their type, such as bfloat16.")]
Seed = Annotated[int | None, _option("N", "For the random inputs.")]
Inputs = Annotated[
    list[str] | None,
    _option("NAME=FILE", "Read an input from .npy or .bin; FILE:TYPE:N,N describes a .bin."),
]
Goldens = Annotated[list[str] | None, _option("FILE", "Compare an output with this.")]
Rtol = Annotated[float | None, _option("X", "Relative tolerance of --golden.")]
Atol = Annotated[float | None, _option("X", "Absolute tolerance of --golden.")]
MaxMismatch = Annotated[
    float | None, _option("SHARE", "How much may differ from --golden, from 0 to 1.")
]
L2 = Annotated[
    str | None,
    _option("cold|warm|dirty", "What L2 starts with: nothing, the inputs, or others' writes."),
]
Start = Annotated[str | None, _option("first|repeat", "A repeated launch starts sooner.")]
NoData = Annotated[bool, Option("--no-data", help="Timing and findings only.")]


class _Run(TyperCommand):
    """Notes how many arguments follow `--`, since those before it may be source files."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["passed"] = len(args) - args.index("--") - 1 if "--" in args else 0
        return super().parse_args(ctx, args)


@app.command(
    cls=_Run, epilog="The options from --shape on are for kernels; see `ascendsim list NAME`."
)
@leaving_quietly()
def run(
    context: typer.Context,
    target: Annotated[
        str, Argument(help="A C++ program, an operator's folder, a script, or a kernel of `list`.")
    ],
    arguments: Arguments = None,
    include: Include = None,
    define: Annotated[list[str] | None, _option("NAME=VALUE", "Define a macro.", "-D")] = None,
    no_auto_sync: NoAutoSync = False,
    chip: Chip = None,
    html: Annotated[Path | None, _option("FILE", "Write an offline report.")] = None,
    trace: Annotated[Path | None, _option("FILE", "Write Trace Event JSON.")] = None,
    profile: Annotated[Path | None, _option("DIR", "Write msprof's tables.")] = None,
    json: Json = False,
    format: Annotated[
        str, _option("full|short", "Short prints only `file:line: error: ...` lines.")
    ] = "full",
    what_if: Annotated[
        bool, Option("--what-if", help="Measure all advice, and list needless synchronisation.")
    ] = False,
    strict: Strict = False,
    shape: Shape = None,
    dtype: Dtype = None,
    seed: Seed = None,
    settings: Annotated[list[str] | None, _option("NAME=VALUE", "An attribute.", "--set")] = None,
    tiling: Annotated[
        list[str] | None, _option("FIELD=VALUE", "Override an operator's tiling function.")
    ] = None,
    input: Inputs = None,
    output: Annotated[list[Path] | None, _option("FILE", "Save an output as .npy or .bin.")] = None,
    golden: Goldens = None,
    rtol: Rtol = None,
    atol: Atol = None,
    max_mismatch: MaxMismatch = None,
    block_dim: Annotated[int | None, _option("N", "Use at most this many blocks.")] = None,
    l2: L2 = None,
    start: Start = None,
    jitter_seed: Annotated[int | None, _option("N", "Perturb the latencies.")] = None,
    no_data: NoData = False,
) -> None:
    """Run a program, a script or a kernel, and report each launch."""
    from ascendsim.cli.jobs import BuildFlags, Job
    from ascendsim.cli.reporting import Reports
    from ascendsim.cli.running import run_target
    from ascendsim.cli.values import typed_path
    from ascendsim.host.watching import strictly

    if format not in ("full", "short"):
        refuse(f"--format must be full or short, got {format!r}")
    if json and format == "short":
        refuse("give --json or --format short, not both")
    job = Job(
        options=_given(shape=shape, dtype=dtype, seed=seed),
        settings=settings or [],
        tiling=tiling or [],
        inputs=input or [],
        outputs=[typed_path(each) for each in output or []],
        goldens=golden or [],
        tolerances=_given(rtol=rtol, atol=atol, max_mismatch=max_mismatch),
        launch_options=_given(block_dim=block_dim, l2=l2, start=start, jitter_seed=jitter_seed),
        no_data=no_data,
        build=BuildFlags(
            [typed_path(each) for each in include or []], define or [], not no_auto_sync
        ),
    )
    html, trace, profile = (each and typed_path(each) for each in (html, trace, profile))
    reports = Reports(html, trace, profile, json, short=format == "short", what_if=what_if)
    targets, passed = _parted(context, target, arguments or [])
    is_last = context.obj is _WHOLE_PROCESS
    with strictly(strict):
        raise typer.Exit(run_target(targets, passed, chip, job, reports, is_last))


def _parted(context: typer.Context, target: str, words: list[str]) -> tuple[list[str], list[str]]:
    """The targets, and their own arguments."""
    from ascendsim.cli.running import is_source

    count = max(len(words) - context.meta["passed"], 0) if is_source(target) else 0
    return [target, *words[:count]], words[count:]


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


@app.command("list")
@leaving_quietly()
def list_(
    kernel: Annotated[str | None, Argument(help="Show this kernel's inputs and options.")] = None,
) -> None:
    """List the kernels that `run` knows, and the chips."""
    from ascendsim.cli.catalogue import print_catalogue, print_kernel

    if kernel is None:
        print_catalogue()
    else:
        print_kernel(kernel)


@app.command()
@leaving_quietly()
def explain(code: Annotated[str, Argument(help="The code of a finding, such as race.")]) -> None:
    """Explain a finding, with a broken and a fixed example."""
    from ascendsim.cli.catalogue import print_explanation

    print_explanation(code)


@app.command(cls=_Run, epilog="The options from -D on are for C++, and work as in `run`.")
@leaving_quietly()
def sweep(
    context: typer.Context,
    target: Annotated[
        str,
        Argument(
            help="A C++ program, an operator's folder, or a FILE:FUNCTION that gives a Result."
        ),
    ],
    arguments: Arguments = None,
    settings: Annotated[
        list[str] | None, _option("NAME=V1,V2", "A keyword or attribute, and its values.", "--set")
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, metavar="N", help="Local processes.  [default: one a CPU]")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
    ] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Also write the table as CSV.")] = None,
    json: Json = False,
    strict: Strict = False,
    define: Annotated[
        list[str] | None, _option("NAME=V1,V2", "A macro's values; - leaves it undefined.", "-D")
    ] = None,
    tiling: Annotated[
        list[str] | None, _option("FIELD=V1,V2", "Values for a field of an operator's tiling.")
    ] = None,
    chip: Annotated[str | None, _option("NAME,NAME", "One chip, or several to try.")] = None,
    include: Include = None,
    no_auto_sync: NoAutoSync = False,
    shape: Shape = None,
    dtype: Dtype = None,
    seed: Seed = None,
    input: Inputs = None,
    golden: Goldens = None,
    rtol: Rtol = None,
    atol: Atol = None,
    max_mismatch: MaxMismatch = None,
    l2: L2 = None,
    start: Start = None,
    no_data: NoData = False,
) -> None:
    """Try every combination of settings, and rank them by time."""
    from ascendsim.cli.jobs import BuildFlags, Job
    from ascendsim.cli.sweeping import Sweeping, run_sweep
    from ascendsim.cli.values import typed_path
    from ascendsim.host.watching import strictly

    job = Job(
        options=_given(shape=shape, dtype=dtype, seed=seed),
        settings=settings or [],
        tiling=tiling or [],
        inputs=input or [],
        outputs=[],
        goldens=golden or [],
        tolerances=_given(rtol=rtol, atol=atol, max_mismatch=max_mismatch),
        launch_options=_given(l2=l2, start=start),
        no_data=no_data,
        build=BuildFlags(list(map(typed_path, include or [])), define or [], not no_auto_sync),
    )
    how = Sweeping(workers, scheduler, csv and typed_path(csv), json)
    with strictly(strict):
        raise typer.Exit(run_sweep(*_parted(context, target, arguments or []), chip, job, how))


@app.command()
@leaving_quietly()
def compare(
    before: Annotated[Path, Argument(help="What `run --json` printed.")],
    after: Annotated[Path, Argument(help="Another such file, or msprof's folder or CSV file.")],
    max_slowdown: Annotated[
        str | None, _option("PERCENT", "Exit with 1 if a kernel got slower by more than this.")
    ] = None,
    html: Annotated[Path | None, _option("FILE", "Also write an offline page.")] = None,
    json: Json = False,
) -> None:
    """Show which lines and pipes got faster or slower, or how far a run is from a device."""
    from ascendsim.cli.comparing import run_comparison

    raise typer.Exit(run_comparison(before, after, max_slowdown, html, json))


@app.command()
@leaving_quietly()
def calibrate(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="What msprof wrote about the microbenchmarks.")
    ],
    chip: Chip = None,
    output: Annotated[
        Path | None, _option("FILE", "The chip file to write.  [default: calibrated.toml]")
    ] = None,
    write_benchmarks: Annotated[
        bool, Option("--write-benchmarks", help="Only write the microbenchmarks' source into DIR.")
    ] = False,
) -> None:
    """Fit a chip's timing constants to a device."""
    from ascendsim.cli import calibrating

    if write_benchmarks:
        calibrating.write_benchmarks(folder)
    else:
        calibrating.run_calibration(folder, chip, output)


def main() -> None:
    prepare_streams()
    stop_in_good_order()
    app(prog_name="ascendsim", obj=_WHOLE_PROCESS)
