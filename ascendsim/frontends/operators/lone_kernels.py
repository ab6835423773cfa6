"""`ascendsim.compile`, which gives a kernel alone what an operator's build would have."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from attrs import evolve

from ascendsim.frontends.cpp.module import FilePath, Module, as_paths, options_of, source_files
from ascendsim.frontends.cpp.options import Options
from ascendsim.frontends.operators import toolkit
from ascendsim.frontends.operators.hosts import Host
from ascendsim.frontends.operators.project import code_in
from ascendsim.frontends.operators.tiling_structs import TilingStructs
from ascendsim.frontends.operators.type_codes import CPP_TYPES, TYPE_NAMES
from ascendsim.host.options import switch

_ORIGINAL_TYPES = {spelling: TYPE_NAMES[code] for code, spelling in CPP_TYPES.items()}


def compile(
    source: FilePath | Iterable[FilePath],
    *,
    include: FilePath | Iterable[FilePath] = (),
    define: Mapping[str, object] | None = None,
    auto_sync: bool = True,
) -> Module:
    """Compile the kernels of a C++ file, or of several, for `launch`. Builds are cached.

    include: folders in which to look for headers.
    define: macros, such as `{"DTYPE_X": "half"}`.
    auto_sync: the vendor's compiler option of that name, as for `kernel`.
    """
    paths = source_files(as_paths(source))
    options = _completed(paths, options_of(as_paths(include), define))
    return Module(paths, options, switch("auto_sync", auto_sync))


def _completed(paths: Sequence[Path], given: Options) -> Options:
    """Adds `ORIG_DTYPE_X` for each `DTYPE_X`, and the structs of BEGIN_TILING_DATA_DEF."""
    code = "".join(map(code_in, paths))
    if re.search(r"\bmain\s*\(", code):
        return given  # a whole program needs the host's headers as they are
    implied = {
        f"ORIG_{name}": _ORIGINAL_TYPES[value]
        for name, value in given.define
        if name.startswith("DTYPE_") and value in _ORIGINAL_TYPES
    }
    options = evolve(toolkit.kernel_options(given), define=implied | dict(given.define))
    if any(name.startswith("ORIG_DTYPE_") for name, _ in options.define):
        options = toolkit.with_type_macros(options)
    if "GET_TILING_DATA" not in code or "REGISTER_TILING_DEFAULT" in code:
        return options
    return toolkit.with_structs(options, _structs_near(paths[0], given))


def _structs_near(kernel: Path, given: Options) -> str:
    """From the one header that registers a tiling class, or the one named after the kernel."""
    for folder in (kernel.parent, *given.include, kernel.parent.parent / "op_host"):
        headers = sorted([*folder.glob("*.h"), *folder.glob("arch[23]2/*.h")])
        found = [path for path in headers if "REGISTER_TILING_DATA_CLASS" in code_in(path)]
        found = [path for path in found if path.stem == f"{kernel.stem}_tiling"] or found
        if len(found) == 1:
            structs = TilingStructs(Host(found, toolkit.host_options(given)).describe())
            return structs.header(min(structs.users, key=len, default=""), key=0)
    return ""
