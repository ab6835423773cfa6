"""Makes `import asc` give the stand-in, for the length of one run."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from ascendsim.chips import Chip
from ascendsim.frontends.pyasc.runtime import DEVICES, Device


def _is_asc(module: str) -> bool:
    return module.partition(".")[0] == "asc"


class _Importer(MetaPathFinder, Loader):
    """Loads the rest of the stand-in only if the script asks for it."""

    def find_spec(self, fullname: str, *_: object, **__: object) -> ModuleSpec | None:
        if not _is_asc(fullname):
            return None
        from ascendsim.frontends.pyasc.modules import MODULES

        return ModuleSpec(fullname, self, is_package=True) if fullname in MODULES else None

    def exec_module(self, module: ModuleType) -> None:
        from ascendsim.frontends.pyasc.modules import fill

        fill(module)


def _take_modules() -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if _is_asc(name)}


@contextmanager
def providing_asc(chip: Chip | None = None) -> Iterator[None]:
    """Inside, `asc` is the stand-in. A `chip` overrules the platform that the script sets."""
    importer, installed = _Importer(), _take_modules()
    sys.meta_path.insert(0, importer)
    DEVICES.append(Device(chip))
    try:
        yield
    finally:
        DEVICES.pop()
        sys.meta_path.remove(importer)
        _take_modules()
        sys.modules.update(installed)
