"""Compiles the hot modules that `pyproject.toml` lists: to C with mypyc, and on with Zig's clang.

Where that cannot be done, the package is installed all the same, and interprets them.
"""

import json
import logging
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

sys.path.insert(0, str(Path(__file__).parent))
from ascendsim._speed import compiled

SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
HEADERS = Path(sysconfig.get_path("include"))
MYPY = [
    "--config-file=",
    "--no-site-packages",
    "--ignore-missing-imports",
    "--follow-imports=silent",
]
TYPED_PACKAGES = ["attr", "attrs", "simpy"]
CC = [sys.executable, "-m", "ziglang", "cc"]
FLAGS = [
    *("-shared", "-fPIC", "-O2", "-s", "-w", "-DNDEBUG", "-fwrapv", "-fvisibility=hidden"),
    "-ffp-contract=off",  # so that floats round as the interpreter's do
    "-idirafter/usr/include",  # where Debian keeps a part of Python's headers
]


def target() -> str:
    """Naming it makes Zig use its own C headers, and build for any CPU of the family."""
    libc = "gnu.2.28" if platform.libc_ver()[0] == "glibc" else "musl"
    return f"{platform.machine()}-linux-{libc}"


def hot_modules() -> list[str]:
    listed = tomllib.loads(Path("pyproject.toml").read_text())["tool"]["ascendsim"]["compiled"]
    return [f"ascendsim.{package}.{name}" for package in listed for name in listed[package]]


def show_types(folder: Path) -> None:
    """mypy sees these packages alone, so that nothing else that is installed changes the build."""
    folder.mkdir(parents=True)
    for name in TYPED_PACKAGES:
        (folder / name).symlink_to(resources.files(name))
    os.environ["MYPYPATH"] = str(folder)


class BuildEngine(build_ext):
    def run(self) -> None:
        folder = Path("." if self.inplace else self.build_lib, "ascendsim", "_speed")
        for old in folder.glob(f"*{SUFFIX}*"):
            old.unlink()
        try:
            self._compile(folder)
        except (Exception, SystemExit) as error:
            logging.warning(f"ascendsim's engine will be interpreted, and slower: {error!r}")

    def _compile(self, folder: Path) -> None:
        from mypyc.build import mypycify  # absent on systems for which nothing is compiled

        if not (HEADERS / "Python.h").exists():
            raise FileNotFoundError(f"Python's headers are not in {HEADERS}")
        modules = hot_modules()
        checksums = {module: compiled.checksum(module) for module in modules}
        sources = [str(compiled.source_of(module).relative_to(Path.cwd())) for module in modules]
        shutil.rmtree(self.build_temp, ignore_errors=True)
        show_types(Path(self.build_temp, "types"))
        library, *loaders = mypycify(
            [*MYPY, f"--cache-dir={self.build_temp}", *sources],
            group_name=compiled.LIBRARY,
            target_dir=self.build_temp,
        )
        library.name = library.name.rpartition(".")[2]
        folder.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda each: self._link(each, folder), [library, *loaders]))
        (folder / compiled.MANIFEST).write_text(json.dumps(checksums))

    def _link(self, extension: Extension, folder: Path) -> None:
        includes = [f"-I{each}" for each in (HEADERS, *extension.include_dirs)]
        files = [*extension.sources, "-o", folder / f"{extension.name}{SUFFIX}"]
        subprocess.run([*CC, "-target", target(), *FLAGS, *includes, *files], check=True)

    def get_outputs(self) -> list[str]:
        return []

    def get_output_mapping(self) -> dict[str, str]:
        return {}


setup(ext_modules=[Extension(compiled.LIBRARY, [])], cmdclass={"build_ext": BuildEngine})
