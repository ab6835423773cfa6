"""The options of a build."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import field, frozen


def _absolute(paths: Sequence[str | os.PathLike[str]]) -> tuple[Path, ...]:
    return tuple(Path(os.path.abspath(path)) for path in paths)


def _macros(
    given: Mapping[str, object] | Sequence[tuple[str, object]],
) -> tuple[tuple[str, str], ...]:
    spelt = {True: "1", False: "0", None: "1"}
    pairs = dict(given).items()
    return tuple((name, spelt[v] if isinstance(v, bool | None) else str(v)) for name, v in pairs)


@frozen
class Options:
    """What a build takes beside its sources."""

    include: tuple[Path, ...] = field(default=(), converter=_absolute)
    define: tuple[tuple[str, str], ...] = field(default=(), converter=_macros)
    force_include: tuple[Path, ...] = field(default=(), converter=_absolute)

    def flags(self) -> list[str]:
        flags = [f"-I{path}" for path in self.include]
        flags += [f"-D{name}={value}" for name, value in self.define]
        return flags + [word for path in self.force_include for word in ("-include", str(path))]
