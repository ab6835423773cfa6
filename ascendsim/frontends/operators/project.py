"""Which files of a folder are an operator's, and what its build would add to them."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from ascendsim.frontends.operators.definition import CHIPS, Definition

_SOURCE_SUFFIXES = (".cpp", ".cc", ".asc")
_HEADER_SUFFIXES = (".h", ".hpp", ".inc")
# `archNN` names one family of chips. Atlas A2 is 22, and used to be 32.
OTHER_CHIP = r"arch(?!22|32)\d\d"
_LEFT_OUT = re.compile(rf"(^|/)({OTHER_CHIP}/|\.)")
_NOT_HOST_CODE = re.compile(r"(^|/)(op_api/|aclnn_|build(_out)?/|tests?/)")
_COMMENT = re.compile(r"//.*?$|/\*.*?\*/", re.DOTALL | re.MULTILINE)
_AUTO_SYNC_OFF = re.compile(r"AUTO_SYNC\s+(false|off)|--cce-auto-sync=off", re.IGNORECASE)
_CLIMBING_INCLUDE = re.compile(r'#\s*include\s*"(?:\.\./)+(\w+)/([^"]+)"')
_SHARED_FOLDERS = ("common/inc", "", "common/inc/op_api")
_BUILD_SETTINGS = "scripts/kernel/binary_config/ascendc_config.json"


def code_in(path: Path) -> str:
    """A source file's text without comments, good enough to search."""
    return _COMMENT.sub(" ", path.read_text(errors="replace"))


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Those for this chip, without the hidden ones that macOS, Jupyter and editors leave."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix in suffixes)
    return [path for path in paths if not _LEFT_OUT.search(path.relative_to(folder).as_posix())]


class Project:
    """A folder with `op_host/` and `op_kernel/`, or with the files of both side by side."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise ValueError(f"there is no folder {folder}")
        self.folder = folder.resolve()
        self._is_flat = not (self.folder / "op_host").is_dir()
        self.host_folder = self.folder if self._is_flat else self.folder / "op_host"
        self.kernel_folder = self.folder if self._is_flat else self.folder / "op_kernel"
        defining = self._is_flat and self.folder.glob("*.c*")
        if defining and not any("OP_ADD" in code_in(path) for path in defining if path.is_file()):
            raise ValueError(f"{folder} is not an operator project: it has no op_host folder")

    @cached_property
    def repository(self) -> Path | None:
        """The enclosing collection of operators, which keeps shared helpers in `common/`."""
        parents = self.folder.parents[:4]
        return next((each for each in parents if (each / "common/inc").is_dir()), None)

    @property
    def shared_includes(self) -> list[Path]:
        return [self.repository / each for each in _SHARED_FOLDERS] if self.repository else []

    def host_sources(self) -> list[Path]:
        return [
            path
            for path in _files(self.host_folder, _SOURCE_SUFFIXES)
            if not _NOT_HOST_CODE.search(path.relative_to(self.host_folder).as_posix())
            and not (self._is_flat and re.search(r"__global__|\bmain\s*\(", code_in(path)))
        ]

    def borrowed_sources(self) -> list[Path]:
        """The host sources of the neighbours that its build depends on, directly or not."""
        projects = [self]
        for project in projects:
            known = [each.folder for each in projects]
            projects += [Project(each) for each in project._dependencies() if each not in known]
        return [path for project in projects[1:] for path in project.host_sources()]

    def kernel_entry(self, definition: Definition) -> tuple[Path, str]:
        """The kernel's file and function."""
        usual = snake_case(definition.name)
        function = definition.settings.get("opInterface.value", usual)
        kernels = list(self._kernels())
        named = [each for each in kernels if _same_words(each[1], function)] or kernels
        for stem in (*self._built_files(), definition.settings.get("opFile.value"), usual):
            if chosen := [each for each in named if each[0].stem == stem]:
                return chosen[0]
        if len(set(named)) == 1:
            return named[0]
        raise ValueError(
            f"{self.kernel_folder} has no `__global__` function `{function}` for Atlas A2"
            if not named or named is kernels
            else f"{' and '.join(path.name for path, _ in named)} all define `{function}`; "
            'name one in the definition, with ExtendCfgInfo("opFile.value", ...)'
        )

    def installed_neighbours(self) -> dict[str, Path]:
        """The headers that its kernel includes as `../other_operator/header.h`.

        Kernels are compiled once installed, side by side and without their `op_kernel` folders.
        """
        found = {}
        for path in _files(self.kernel_folder, _SOURCE_SUFFIXES + _HEADER_SUFFIXES):
            for name, rest in _CLIMBING_INCLUDE.findall(code_in(path)):
                if (folder := self._neighbour(name)) and (folder / "op_kernel" / rest).is_file():
                    found[f"{name}/{rest}"] = folder / "op_kernel" / rest
        return found

    def auto_sync(self, operator: str) -> bool:
        """Whether its build leaves that compiler option on."""
        if _AUTO_SYNC_OFF.search(self._build_script):
            return False
        if not self.repository or not (self.repository / _BUILD_SETTINGS).is_file():
            return True
        for entry in json.loads((self.repository / _BUILD_SETTINGS).read_bytes()):
            if entry["name"] == operator and CHIPS[0] in entry.get("compute_units", ()):
                setting = entry.get("auto_sync", True)
                return bool(setting.get(CHIPS[0], True) if isinstance(setting, dict) else setting)
        return True

    @cached_property
    def _build_script(self) -> str:
        folders = dict.fromkeys([self.folder, self.host_folder, self.kernel_folder])
        scripts = filter(Path.is_file, (folder / "CMakeLists.txt" for folder in folders))
        return re.sub(r"#.*", "", "\n".join(path.read_text(errors="replace") for path in scripts))

    def _dependencies(self) -> list[Path]:
        listed = re.search(r"\bDEPENDENCIES((?:\s+[a-z0-9_]+\b)+)", self._build_script)
        found = filter(None, map(self._neighbour, listed[1].split() if listed else ()))
        return [folder for folder in found if (folder / "op_host").is_dir()]

    def _built_files(self) -> list[str]:
        calls = re.findall(rf"KERNEL_SRC\s+(\S+)[^)]*\b{CHIPS[0]}\b", self._build_script)
        return [Path(name).stem for name in calls]

    def _kernels(self) -> Iterator[tuple[Path, str]]:
        for path in _files(self.kernel_folder, _SOURCE_SUFFIXES):
            for name in re.findall(r"__global__[^;{]*?\bvoid\s+(\w+)\s*\(", code_in(path)):
                yield path, name

    def _neighbour(self, name: str) -> Path | None:
        cousins = sorted(self.repository.glob(f"*/{name}")) if self.repository else []
        return next(filter(Path.is_dir, [self.folder.parent / name, *cousins]), None)


def _same_words(left: str, right: str) -> bool:
    return left.replace("_", "").lower() == right.replace("_", "").lower()
