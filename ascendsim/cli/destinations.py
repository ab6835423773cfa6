"""Refusing a path that cannot be written now, rather than after a long run."""

import os
from collections.abc import Iterable
from pathlib import Path

from ascendsim.cli.usage import refusing
from ascendsim.report.files import check_writable
from ascendsim.report.profile import BASIC_INFO, is_in_profile

SOURCE_SUFFIXES = {".asc", ".cce", ".cpp", ".cc", ".cxx", ".c", ".h", ".hpp"}
# Which headers and modules a run reads is not known until it has.
_NEVER_REPLACED = {*SOURCE_SUFFIXES, ".py", ".toml"}


class Destinations:
    """The paths that a command writes. None may be another, or one of its `sources`."""

    def __init__(self, sources: Iterable[Path]) -> None:
        self._taken = {_real(source): "the command reads" for source in sources}
        self._profiles: set[Path] = set()

    def claim(self, option: str, path: Path) -> None:
        is_folder, real = option == "--profile", _real(path)
        if os.path.exists(path) and path.is_dir() != is_folder:
            kind = "folder" if is_folder else "file"
            raise ValueError(f"{option} needs a {kind}, but {path} is not one")
        if os.path.exists(path) and not (is_folder or path.is_file()):
            return  # a device, such as /dev/null, takes any number of files
        check_writable(path / BASIC_INFO if is_folder else path)
        for other, use in self._taken.items():
            if self._clash(real, is_folder, other):
                shown = path / other.relative_to(real) if other.is_relative_to(real) else path
                raise ValueError(f"{option} would overwrite {shown}, which {use}")
        if real.suffix.lower() in _NEVER_REPLACED and real.is_file():
            raise ValueError(f"{option} would overwrite {path}, which is a source file")
        self._taken[real] = f"an earlier {option} writes"
        if is_folder:
            self._profiles.add(real)

    def _clash(self, path: Path, is_profile: bool, other: Path) -> bool:
        """Whether they are one, or one lies in the other and has no place there."""
        if path == other:
            return True
        if other.is_relative_to(path):
            return not is_profile or is_in_profile(other.relative_to(path))
        if path.is_relative_to(other):
            return other not in self._profiles or is_in_profile(path.relative_to(other))
        return False


def check_destinations(
    destinations: Iterable[tuple[str, Path | None]], sources: Iterable[Path]
) -> Destinations:
    """Each option's path must be writable, and be none of the other paths or of `sources`."""
    claimed = Destinations(sources)
    with refusing():
        for option, path in destinations:
            if path is not None:
                claimed.claim(option, path)
    return claimed


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
