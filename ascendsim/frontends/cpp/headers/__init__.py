"""Writes the headers in `generated/` from the declarations on the Python functions."""

from functools import cache as once
from pathlib import Path

from ascendsim.frontends.cpp import cache, toolchain

_DESCRIBED = ("ascendc", "cce", "_capi", "isa", "prototypes", "frontends/cpp/headers")


@once
def include_folder() -> Path:
    """The folder that holds `generated/`. It is named by its contents."""
    package = toolchain.HOME.parents[1]
    sources = sorted(path for name in _DESCRIBED for path in (package / name).rglob("*.py"))

    def write() -> tuple[Path, list[str], list[Path]]:
        from ascendsim.frontends.cpp.headers.interfaces import header_texts

        texts = header_texts()

        def fill(folder: Path) -> None:
            (folder / "generated" / "methods").mkdir(parents=True)
            for name, text in texts.items():
                (folder / "generated" / name).write_text(text, encoding="utf-8")

        folder = cache.folder("ascendsim-generated", cache.digest(texts), fill)
        return folder, [], [folder / "generated"]

    return cache.remembered(cache.digest(*(path.read_bytes() for path in sources)), write)
