"""Builds a project's host code, with our `main` and the bodies of the toolkit.

Host code is plain C++, and most of its compile time goes on the standard headers that every file
includes. So those are precompiled, once for all projects.
"""

import os
import re
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from ascendsim.frontends.cpp import cache, headers, stand_ins, toolchain
from ascendsim.frontends.cpp.errors import CompileError
from ascendsim.frontends.cpp.options import Options
from ascendsim.frontends.cpp.source import with_arrays_cleared
from ascendsim.frontends.operators.other_chips import is_for_another_chip, traps_for

_NATIVE = sorted((Path(__file__).parent / "native").glob("*.cpp"))
_PRELUDE = toolchain.INCLUDE / "ascendsim/operators/host.h"
_FLAGS = ["-O0", "-DASCENDSIM_OPERATOR_HOST", f"-I{toolchain.INCLUDE}"]
# The cache judges by contents, and the compiler would by dates.
_USING_PRELUDE = ["-Xclang", "-fno-validate-pch", "-include-pch"]
_VARIABLE_ARRAY = re.compile(r"(?m)^(.+):(\d+): error: variable-sized object may not be init")


def build_host(sources: Sequence[Path], options: Options, spare: Sequence[Path]) -> Path:
    """`spare` sources are compiled only if the others do not link without them."""
    prelude = _compiled(_PRELUDE, ["-x", "c++-header", "-fpch-instantiate-templates", *_FLAGS])
    ours = ["-x", "c++", *_USING_PRELUDE, str(prelude), *_FLAGS, f"-I{headers.include_folder()}"]
    theirs = [*ours, *options.flags()]
    own, left_out = _objects(sources, theirs)
    toolkit = [*_objects(_NATIVE, ours)[0], *toolchain.runtime("host")]
    if spare:
        with suppress(CompileError):
            return _linked([*own, *toolkit])
        borrowed, also_left_out = _objects(spare, theirs)
        own, left_out = own + borrowed, left_out + also_left_out
    if left_out:
        toolkit.append(_compiled(traps_for(own, left_out), []))
    return _linked([*own, *toolkit])


def _objects(sources: Sequence[Path], flags: Sequence[str]) -> tuple[list[Path], list[Path]]:
    """Also gives the sources that are left out: those for other chips that do not compile."""

    def attempt(source: Path) -> Path | None:
        try:
            return _compiled(source, flags)
        except CompileError:
            if not is_for_another_chip(source):
                raise
        return None

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        made = dict(zip(sources, pool.map(attempt, sources), strict=True))
    return [*filter(None, made.values())], [source for source in made if not made[source]]


def _linked(objects: Sequence[Path]) -> Path:
    def link(folder: Path) -> None:
        toolchain.link(objects, folder / "host")

    return cache.folder("builds", cache.digest(objects), link) / "host"


def _compiled(source: Path, flags: Sequence[str]) -> Path:
    def compile() -> tuple[Path, list[str], list[Path]]:
        with tempfile.TemporaryDirectory() as scratch:
            output = Path(scratch, "output.o")
            arguments: list[str | Path] = [*flags, "-MMD", "-MF", "-", "-c", source, "-o", output]
            rule = _as_gcc_would(arguments, Path(scratch))
            content = output.read_bytes()
        folder = cache.folder(
            "builds",
            cache.digest("object", content),
            lambda to: (to / "output.o").write_bytes(content),
        )
        return folder / "output.o", _prerequisites(rule), [folder / "output.o"]

    return cache.remembered(
        cache.digest("host object", source, flags, toolchain.system_flags()), compile
    )


def _as_gcc_would(arguments: Sequence[str | Path], scratch: Path) -> str:
    """Where clang refuses to clear an array of variable length, it is shown a mended copy."""
    mended: dict[str, list[str]] = {}
    while True:
        copies = []
        for number, (file, lines) in enumerate(mended.items()):
            (copy := scratch / str(number)).write_text("\n".join(lines), "latin-1")
            copies += ["-Xclang", "-remap-file", "-Xclang", f"{file};{copy}"]
        try:
            return stand_ins.clang([*arguments, *copies])
        except CompileError as error:
            if not _mend(mended, str(error)):
                raise


def _mend(mended: dict[str, list[str]], complaint: str) -> bool:
    """Whether any line changed. A complaint lists only the first few."""
    changed = False
    for file, number in _VARIABLE_ARRAY.findall(complaint):
        lines = mended.setdefault(file, Path(file).read_text("latin-1").split("\n"))
        before = lines[int(number) - 1]
        lines[int(number) - 1] = after = with_arrays_cleared(before)
        changed |= after != before
    return changed


def _prerequisites(rule: str) -> list[str]:
    """The files that a rule of Make depends on."""
    words = re.findall(r"(?:\\.|[^\s\\])+", os.fsdecode(rule.partition(": ")[2].encode("latin-1")))
    return [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words]
