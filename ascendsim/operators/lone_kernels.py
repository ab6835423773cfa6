"""What an operator's build would give its kernel, for when that is compiled alone."""

from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from ascendsim.cpp.source import Options
from ascendsim.operators import toolkit
from ascendsim.operators.hosts import Host
from ascendsim.operators.project import code_in
from ascendsim.operators.tiling_structs import TilingStructs
from ascendsim.operators.type_codes import CPP_TYPES, TYPE_NAMES

_ORIGINAL_TYPES = {spelling: TYPE_NAMES[code] for code, spelling in CPP_TYPES.items()}


def completed(paths: Sequence[Path], given: Options) -> Options:
    """Adds `ORIG_DTYPE_X` for each `DTYPE_X`, and the structs of BEGIN_TILING_DATA_DEF."""
    implied = {
        f"ORIG_{name}": _ORIGINAL_TYPES[value]
        for name, value in given.define
        if name.startswith("DTYPE_") and value in _ORIGINAL_TYPES
    }
    options = evolve(toolkit.kernel_options(given), define=implied | dict(given.define))
    code = "".join(map(code_in, paths))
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
            structs = TilingStructs(Host(found, toolkit.host_options(given, found)).describe())
            return structs.header(min(structs.users, key=len, default=""), key=0)
    return ""
