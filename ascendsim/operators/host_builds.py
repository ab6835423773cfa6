"""Builds a project's host code, with our `main` and the bodies of the toolkit.

Host code is plain C++, and most of its compile time goes on the standard headers that every file
includes. So those are precompiled, once for all projects.
"""

import os
import re
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ascendsim.cpp import cache, headers, toolchain
from ascendsim.cpp.options import Options

_NATIVE = sorted((Path(__file__).parent / "native").glob("*.cpp"))
_PRELUDE = toolchain.INCLUDE / "ascendsim/operators/host.h"
_FLAGS = ["-O0", "-DASCENDSIM_OPERATOR_HOST", f"-I{toolchain.INCLUDE}"]
# The cache judges by contents, and the compiler would by dates.
_USING_PRELUDE = ["-Xclang", "-fno-validate-pch", "-include-pch"]


def build_host(sources: Sequence[Path], options: Options) -> Path:
    prelude = _compiled(_PRELUDE, ["-x", "c++-header", "-fpch-instantiate-templates", *_FLAGS])
    common = ["-x", "c++", *_USING_PRELUDE, str(prelude), *_FLAGS, f"-I{headers.include_folder()}"]
    jobs = [(path, [*common, *options.flags()]) for path in sources]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        made = pool.map(lambda job: _compiled(*job), [*jobs, *((path, common) for path in _NATIVE)])
        objects = [*made, *toolchain.runtime("host")]
    folder = cache.folder(
        "builds", cache.digest(objects), lambda to: toolchain.link(objects, to / "host")
    )
    return folder / "host"


def _compiled(source: Path, flags: Sequence[str]) -> Path:
    def compile() -> tuple[Path, list[str], list[Path]]:
        with tempfile.TemporaryDirectory() as scratch:
            output = Path(scratch, "output.o")
            rule = toolchain.clang([*flags, "-MMD", "-MF", "-", "-c", source, "-o", output])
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


def _prerequisites(rule: str) -> list[str]:
    """The files that a rule of Make depends on."""
    words = re.findall(r"(?:\\.|[^\s\\])+", os.fsdecode(rule.partition(": ")[2].encode("latin-1")))
    return [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words]
