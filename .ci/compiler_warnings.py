"""Compiles our C++ with warnings as errors. A user's build shows none."""

import subprocess
import sys
from pathlib import Path

from ascendsim.frontends.cpp import headers, toolchain

ROOT = Path(__file__).parents[1]
WARNINGS = ["-Wall", "-Wextra", "-Werror", "-Wno-unused-const-variable", "-Wno-unused-function"]
# The front end drops these after preprocessing.
QUALIFIERS = "global aicore host vector cube gm ubuf cbuf ca cb cc fbuf"
CORE = ["-D__CCE_AICORE__=220", "-D__NPU_ARCH__=2201", "-D__DAV_C220_VEC__"]


def is_clean(paths, flags=()):
    clang = [sys.executable, "-m", "ziglang", "clang", *toolchain.system_flags(), "-std=c++17"]
    clang += ["-x", "c++", *WARNINGS]
    search = ["-I", toolchain.INCLUDE, "-I", headers.include_folder()]
    includes = "".join(f'#include "{path}"\n' for path in paths)
    expanded = subprocess.check_output(
        [*clang, *search, *flags, "-E", "-"], input=includes, text=True
    )
    dropped = "".join(f"#define __{name}__\n" for name in QUALIFIERS.split())
    command = [*clang, "-undef", "-Wno-gnu-line-marker", "-fsyntax-only", "-"]
    return not subprocess.run(command, input=dropped + expanded, text=True).returncode


def main():
    # Those in `ascendsim/` are reached through the ones that have the vendor's names.
    public = sorted(
        set(toolchain.INCLUDE.rglob("*.h")) - set(toolchain.INCLUDE.glob("ascendsim/**/*.h"))
    )
    kernel = ["kernel_operator.h", "c_api/asc_simd.h", "lib/matmul_intf.h"]
    outcomes = [
        is_clean([*kernel, ROOT / "benchmarks" / "streaming_add.cpp"], CORE),
        is_clean([*public, "ascendsim/launchers.h"]),
    ]
    for source in sorted((ROOT / "ascendsim").rglob("*.cpp")):
        before = ["ascendsim/operators/host.h"] if "operators" in source.parts else []
        outcomes.append(is_clean([*before, source]))
    for source in sorted(ROOT.glob("examples/**/[0-9]*.cpp")):
        outcomes.append(is_clean([source], [*CORE, "-D__mix__(...)="]))
    return not all(outcomes)


if __name__ == "__main__":
    sys.exit(main())
