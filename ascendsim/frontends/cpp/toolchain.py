"""The compiler and linker of the `ziglang` wheel."""

import importlib.util
import json
import os
import platform
import shlex
import subprocess
import sys
from collections.abc import Sequence
from functools import cache as once
from itertools import pairwise
from pathlib import Path

from ascendsim.frontends.cpp import cache
from ascendsim.frontends.cpp.errors import CompileError, compile_error, link_error

HOME = Path(__file__).parent
INCLUDE = HOME / "include"

# As lenient as the vendor's compiler, and with results that do not depend on the host.
_DIALECT = [
    "-std=c++17",
    "-w",
    "-Wno-c++11-narrowing",
    "-Wno-invalid-constexpr",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-non-pod-varargs",
    "-Wno-register",
    "-Wno-reserved-user-defined-literal",
    "-Wno-return-mismatch",
    "-fsigned-char",
    "-ffp-contract=off",
    "-fno-strict-return",
    "-fwrapv",
    "-fPIE",
    "-ferror-limit=0",
    "-fno-caret-diagnostics",
]


@once
def _zig() -> str:
    spec = importlib.util.find_spec("ziglang")
    if spec is None or spec.origin is None:
        raise CompileError(
            'C++ needs the compiler of the `cpp` extra: pip install "ascendsim[cpp]"\n'
            '(in a clone of the repository: pip install ".[cpp]")'
        )
    if os.name != "posix":
        raise CompileError("C++ kernels need Linux or macOS; on Windows, use WSL")
    return str(Path(spec.origin).with_name("zig"))


@once
def _target() -> list[str]:
    """On Linux, the wheel's own C headers serve, so the system needs none."""
    if sys.platform != "linux":
        return ["-target", f"{platform.machine().replace('arm64', 'aarch64')}-macos"]
    libc = "gnu.2.28" if platform.libc_ver()[0] == "glibc" else "musl"
    return ["-target", f"{platform.machine()}-linux-{libc}"]


@once
def identity() -> str:
    """Changes whenever the same source might build differently."""
    compiler = os.stat(_zig())
    own = [path.read_bytes() for path in sorted(HOME.glob("*.py"))]
    return cache.digest(_zig(), compiler.st_size, _target(), _runtime_sources(), *own)


def _runtime_sources() -> str:
    shared = [INCLUDE / "ascendsim" / f"{name}.h" for name in ("wire", "entry", "local_pointers")]
    files = sorted([*(HOME / "runtime").iterdir(), *shared])
    return cache.digest(*(path.read_bytes() for path in files))


def _run(arguments: Sequence[str | Path], text: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    homes = {f"ZIG_{kind}_CACHE_DIR": str(cache.root() / "zig") for kind in ("GLOBAL", "LOCAL")}
    command = [_zig(), *arguments]
    return subprocess.run(command, input=text, capture_output=True, env=homes | dict(os.environ))


@once
def system_flags() -> list[str]:
    """The target, headers and macros that `zig c++` would give clang."""

    def ask(folder: Path) -> None:
        (source := folder / "empty.cpp").touch()
        plan = _run(["c++", *_target(), "-###", "-O2", "-c", source]).stderr
        words = shlex.split(os.fsdecode(plan).partition('"-cc1"')[2])
        kept = {"-triple": "-target", "-isystem": "-isystem", "-D": "-D"}
        pairs = [(kept[a], b) for a, b in pairwise(words) if a in kept and b != "NDEBUG"]
        if not pairs:
            raise CompileError(f"the compiler does not start: {os.fsdecode(plan)}")
        (folder / "flags.json").write_text(json.dumps([word for pair in pairs for word in pair]))

    key = cache.digest(_zig(), os.stat(_zig()).st_size, _target())
    return [
        "-nostdinc",
        *json.loads((cache.folder("toolchain", key, ask) / "flags.json").read_text()),
    ]


def clang(arguments: Sequence[str | Path], text: str = "") -> str:
    """Run the compiler, with `text` as its standard input; give its standard output.

    Source is bytes in any encoding, so each byte is one character here.
    """
    done = _run(["clang", *system_flags(), *_DIALECT, *arguments], text.encode("latin-1"))
    if done.returncode:
        raise compile_error(os.fsdecode(done.stderr))
    return done.stdout.decode("latin-1")


def runtime(role: str) -> list[Path]:
    """The objects that a process needs to be a "core" or a "host"."""
    names = ("channel", "bfloat16", role)

    def build(folder: Path) -> None:
        for name in names:
            source, lean = HOME / "runtime" / f"{name}.cpp", ["-fno-exceptions", "-fno-rtti"]
            flags = ["-O2", *lean, "-fno-threadsafe-statics", "-fno-omit-frame-pointer"]
            clang([*flags, "-I", INCLUDE, "-c", source, "-o", folder / f"{name}.o"])

    folder = cache.folder("runtime", cache.digest(role, _runtime_sources(), system_flags()), build)
    return [folder / f"{name}.o" for name in names]


def link(objects: Sequence[Path], executable: Path) -> None:
    """The C++ library is slow to build, so it is left out of a program that can do without."""
    arguments: list[str | Path] = [*_target(), "-O2", "-s", "-pie", *objects, "-o", executable]
    _announce("c", "preparing the C library, once; it takes some seconds")
    done = _run(["cc", *arguments])
    missing = os.fsdecode(done.stderr)
    if any(mark in missing for mark in ("std::", "__cx", "__gxx", "operator ", "_Unwind")):
        _announce("c++", "building the C++ standard library, once; it takes a minute or two")
        done = _run(["c++", *arguments])
    if done.returncode:
        raise link_error(os.fsdecode(done.stderr))


def _announce(library: str, news: str) -> None:
    key = cache.digest(library, system_flags())
    cache.folder("toolchain", key, lambda _: print(f"note: {news}", file=sys.stderr))
