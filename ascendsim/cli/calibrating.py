"""`ascendsim calibrate`."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from ascendsim.calibration.benchmarks import HELD_OUT, KEYS, SOURCE
from ascendsim.calibration.constants import chip_file, constant
from ascendsim.calibration.fitting import Calibration, Comparison, calibrate
from ascendsim.calibration.msprof import profile_files, read_launches
from ascendsim.chips import Chip, files
from ascendsim.cli.destinations import check_destinations
from ascendsim.cli.usage import refuse, refusing
from ascendsim.diagnostics.wording import printable
from ascendsim.frontends.cpp.errors import CompileError
from ascendsim.report.files import replacing

_DEFAULT_OUTPUT = Path("calibrated.toml")


def write_benchmarks(folder: Path) -> None:
    path, text = folder / SOURCE.name, SOURCE.read_text(encoding="utf-8")
    with refusing():
        if path.is_file() and path.read_bytes() != text.encode():
            refuse(f"{path} exists and differs from this version's; move it away first")
        _write(path, text)
    print("Its first lines say how to build and profile it.")


def run_calibration(folder: Path, chip_name: str | None, output: Path | None) -> None:
    if output is None and _DEFAULT_OUTPUT.exists():
        refuse(f"{_DEFAULT_OUTPUT} exists; name the file to write with --output")
    path = output or _DEFAULT_OUTPUT
    with refusing():
        chip = Chip.load(chip_name)
        base = chip_name or chip.name
        check_destinations([("--output", path)], [*profile_files(folder), *files.lineage(base)])
        try:
            calibration = calibrate(read_launches(folder), chip)
        except CompileError as error:
            refuse(str(error).removeprefix("error: "))
        for note in calibration.notes:
            print(f"note: {note}", file=sys.stderr)
        print("\n".join(_report(calibration, chip)))
        if not any(each.source in KEYS for each in calibration.overrides):
            refuse("the profile determines no constant, so there is no chip file to write")
        extends = files.preset_name(base) or _relative(base, path)
        _write(path, chip_file(extends, calibration.overrides))


def _relative(base: str, path: Path) -> str:
    real = os.path.realpath(os.path.expanduser(base))
    return Path(os.path.relpath(real, os.path.realpath(path.parent))).as_posix()


def _write(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text)
    print(f"wrote {printable(str(path))}")


def _report(calibration: Calibration, chip: Chip) -> Iterator[str]:
    changes = {
        source: f"{key}: {constant(chip, key).value:g} -> {value:g}"
        for key, value, _, source in calibration.overrides
    }
    yield f"{'kernel':18} {'measured us':>11} {'before':>8} {'after':>8}  constant"
    for kernel, measured_us, before, after in calibration.comparisons:
        change = changes.pop(kernel, "")
        yield f"{kernel:18} {measured_us:11.2f} {before:+8.1%} {after:+8.1%}  {change}".rstrip()
    yield ""
    yield from changes.values()
    held_out = [each for each in calibration.comparisons if each.kernel in HELD_OUT]
    fitted = [each for each in calibration.comparisons if each not in held_out]
    for title, comparisons in (("microbenchmarks", fitted), ("kernels not fitted to", held_out)):
        if comparisons:
            yield f"Error on the {title}: {_errors(comparisons)}"
    keys = defaultdict(list)
    for key, reason in calibration.undetermined.items():
        keys[reason].append(key)
    if keys:
        yield f"\nNot determined, and so left as in {chip.name}:"
        yield from (f"  {', '.join(each)}: {reason}" for reason, each in keys.items())
    yield ""


def _errors(comparisons: Sequence[Comparison]) -> str:
    before = [abs(each.before) for each in comparisons]
    after = [abs(each.after) for each in comparisons]
    return (
        f"median {median(before):.1%} -> {median(after):.1%}, "
        f"worst {max(before):.1%} -> {max(after):.1%}"
    )
