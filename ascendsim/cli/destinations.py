"""Refusing a path that cannot be written now, rather than after a long run."""

import os
from collections.abc import Iterable
from pathlib import Path

from ascendsim.cli.usage import refuse, refusing
from ascendsim.report.files import check_writable


def check_destinations(
    destinations: Iterable[tuple[str, Path | None]], sources: Iterable[Path]
) -> None:
    """Each option's path must be writable, and be none of the other paths or of `sources`."""
    taken = {os.path.realpath(source): "the command reads" for source in sources}
    for option, path in destinations:
        if path is None:
            continue
        folder = option == "--profile"
        if os.path.exists(path) and path.is_dir() != folder:
            refuse(f"{option} needs a {'folder' if folder else 'file'}, but {path} is not one")
        if (real := os.path.realpath(path)) in taken:
            refuse(f"{option} would overwrite {path}, which {taken[real]}")
        taken[real] = f"an earlier {option} writes"
        with refusing():
            check_writable(path / "OpBasicInfo.csv" if folder else path)
