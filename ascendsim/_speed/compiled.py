"""Imports the hot modules from their compiled form, which `setup.py` leaves in this folder.

They are the same source, so they are used only while that is unchanged.
"""

import json
import os
import sys
import zlib
from collections.abc import Sequence
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

FOLDER = Path(__file__).parent
LIBRARY = f"{__package__}.engine"
# The names of the modules, each with the checksum of its source.
MANIFEST = f"modules{EXTENSION_SUFFIXES[0]}.json"


def source_of(module: str) -> Path:
    return FOLDER.parent.joinpath(*module.split(".")[1:]).with_suffix(".py")


def checksum(module: str) -> int:
    return zlib.crc32(source_of(module).read_bytes())


@cache
def _checksums() -> dict[str, int]:
    return json.loads((FOLDER / MANIFEST).read_bytes()) if (FOLDER / MANIFEST).exists() else {}


@cache
def why_interpreted() -> str:
    """Or "" if the compiled modules are in use."""
    if os.environ.get("ASCENDSIM_INTERPRETED", "0") not in ("", "0"):
        return "ASCENDSIM_INTERPRETED is set"
    if not _checksums():
        return "it was not compiled for this Python; `pip install -v` says why"
    for module, built in _checksums().items():
        if not source_of(module).exists() or checksum(module) != built:
            return f"{module} has changed since it was compiled; install again"
    return ""


def is_compiled() -> bool:
    return not why_interpreted()


class Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name not in _checksums() or why_interpreted():
            return None
        return spec_from_file_location(name, FOLDER / f"{name}{EXTENSION_SUFFIXES[0]}")


def prefer_compiled() -> None:
    sys.meta_path.insert(0, Finder)
