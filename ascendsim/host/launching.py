"""`ascendsim.launch`."""

import inspect
import os
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any, Literal, SupportsIndex

from attrs import evolve

from ascendsim._speed.collector import rare_collections
from ascendsim.checks import observers_for
from ascendsim.chips import Chip
from ascendsim.diagnostics import Finding
from ascendsim.diagnostics.findings import reworded
from ascendsim.diagnostics.wording import nearest
from ascendsim.host import options as check_option
from ascendsim.host.arguments import TilingData, map_arguments, note_writes, resident_ranges
from ascendsim.host.launchable import Launchable
from ascendsim.host.progress import progress_line
from ascendsim.host.watching import announce, is_strict
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.options import KERNEL_TYPES, KernelType, Options
from ascendsim.report.result import KernelError, Result, result_of
from ascendsim.report.run import Tiling


def launch(
    kernel: Launchable,
    *args: Any,
    block_dim: SupportsIndex = 1,
    chip: str | os.PathLike[str] | Chip | None = None,
    check: Literal["raise", "report", "off"] = "raise",
    suppress: Iterable[str] = (),
    strict: bool = False,
    data: bool = True,
    trace: bool = True,
    l2: Literal["cold", "warm", "dirty"] | Sequence[Any] = "cold",
    start: Literal["first", "repeat"] = "first",
    jitter_seed: SupportsIndex | None = None,
    max_instructions: SupportsIndex = 20_000_000,
    tiling_key: SupportsIndex = 0,
    **unknown: Any,
) -> Result:
    """Run `kernel` on `block_dim` blocks. Arrays among `args` become GM, changed in place.

    chip: a name such as 910B4, the path of a TOML file, or a `Chip`. The default is 910B2.
    check: "raise" raises `KernelError` on any error; "report" returns the result whatever
        happened; "off" skips the race, initialisation and cache analyses and raises on faults.
    suppress: finding codes to drop. A fault, which stops the run, is never dropped.
    strict: True counts warnings as errors.
    data: False gives timing only. No bytes move, and the arrays are untouched.
    trace: False keeps the totals but no timeline.
    l2: "warm" starts with the arguments in L2, as far as they fit; a list, with those arrays;
        "dirty", full of other data that has to be written back, as after a kernel that wrote much.
    start: "repeat" is a launch that follows others of the same kernel, and so starts sooner.
    jitter_seed: an integer perturbs latencies, to show what an unlucky schedule does.
    max_instructions: the run stops with `runaway` past this many.
    tiling_key: what `TILING_KEY_IS` tests.
    """
    __tracebackhide__ = True
    if not isinstance(kernel, Launchable):
        raise TypeError(f"launch needs a function decorated with @ascendsim.kernel, got {kernel!r}")
    for name in unknown:
        if name in kernel._parameter_names():
            raise TypeError(f"`{name}` is an argument of {kernel.name}: pass it by position")
        known = list(inspect.signature(launch).parameters)[2:-1]
        raise TypeError(f"launch has no option `{name}`; {nearest(name, known)}")
    target = Chip.load(chip)
    key = check_option.whole_number("tiling_key", tiling_key, 0, 2**64 - 1)
    kernel_type = KERNEL_TYPES[kernel._type_for(key)]
    options = Options(
        block_dim=check_option.block_count(block_dim, kernel_type, target),
        check=check_option.choice("check", check, ("raise", "report", "off")),
        suppress=check_option.suppressed(suppress),
        data=check_option.switch("data", data),
        trace=check_option.switch("trace", trace),
        strict=check_option.switch("strict", strict) or is_strict(),
        start=check_option.choice("start", start, ("first", "repeat")),
        jitter_seed=(
            None if jitter_seed is None else check_option.whole_number("jitter_seed", jitter_seed)
        ),
        max_instructions=check_option.whole_number("max_instructions", max_instructions, 1),
        tiling_key=key,
    )
    with rare_collections():
        result = _simulate(kernel, kernel_type, args, target, options, check_option.residents(l2))
    announce(result)
    stopped = any(finding.fatal for finding in result.findings)
    if (check == "raise" and not result.ok) or (check == "off" and stopped):
        raise KernelError(result)
    return result


def _simulate(
    kernel: Launchable,
    kernel_type: KernelType,
    args: Sequence[Any],
    chip: Chip,
    options: Options,
    l2: str | Sequence[Any],
) -> Result:
    bound = kernel._bind(args)
    gm, arguments = map_arguments(bound, options.data)
    for allocation in gm.allocations:
        allocation.padded = kernel._has_padded_arrays
    tilings = (each.fields for each in bound.values() if isinstance(each, TilingData))
    tiling = next((Tiling(options.tiling_key, fields) for fields in tilings), None)
    with (
        closing(gm),
        kernel._front_end(arguments, options) as front_end,
        progress_line(kernel.name, chip) as on_progress,
    ):
        machine = Machine(
            name=kernel.name,
            front_end=front_end,
            entry=kernel._definition(),
            kernel_type=kernel_type,
            auto_sync=kernel.auto_sync,
            chip=chip,
            options=options,
            gm=gm,
            resident=resident_ranges(gm, l2),
            dirty_l2=l2 == "dirty",
            on_progress=on_progress,
        )
        machine.run(observers_for(machine))
        note_writes(gm, tracked=options.check != "off", moved_data=options.data)
        found = machine.log.findings(options.suppress)
        findings = [reworded(finding, kernel._reworded) for finding in found]
        return result_of(
            machine, [_as_error(each) for each in findings] if options.strict else findings, tiling
        )


def _as_error(finding: Finding) -> Finding:
    if finding.severity == "error":
        return finding
    note = "a warning, which counts as an error because the launch is strict"
    return evolve(finding, severity="error", notes=(*finding.notes, note))
