"""Reading chip files: presets, `extends`, and a check of every key and value."""

import difflib
import os
import re
import tomllib
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import attrs

from ascendsim.chips.migrations import migrated
from ascendsim.diagnostics.wording import inert

PRESETS = (
    *("910B1", "910B2", "910B2C", "910B3", "910B4", "910B4-1"),
    *("910_9362", "910_9372", "910_9381", "910_9382", "910_9391", "910_9392"),
)
FORMAT = 1

_BASE = "A2"
_FOLDER = Path(__file__).parent
_MAX_FILE_BYTES = 1 << 20
# Any table may say where its numbers come from.
_NOTES = ("basis", "source")
_BASES = ("measured", "documented", "fitted", "assumed")

Record = TypeVar("Record")
Table = dict[str, Any]


def preset_name(name: str | os.PathLike[str]) -> str | None:
    """The preset that `name` spells, if any."""
    spelt = name.upper().removeprefix("ASCEND") if isinstance(name, str) else None
    return spelt if spelt in PRESETS else None


def read(record: type[Record], name_or_path: str | os.PathLike[str]) -> Record:
    path = _locate(name_or_path, Path())
    table = _with_ancestors(path, [])
    try:
        return from_table(record, table)
    except ValueError as error:
        raise ValueError(f"chip file {path}: {error}") from None


def from_table(record: type[Record], table: Table) -> Record:
    built: Record = _build(record, table, _base_table(), "", {})
    return built


def lineage(name_or_path: str | os.PathLike[str]) -> list[Path]:
    """A chip's file, and those that it reaches through `extends`."""
    paths: list[Path] = []
    _with_ancestors(_locate(name_or_path, Path()), paths)
    return paths


def _locate(name: str | os.PathLike[str], folder: Path) -> Path:
    if preset := preset_name(name):
        return _FOLDER / f"{preset}.toml"
    path = folder / os.path.expanduser(name)
    if os.path.isfile(path):
        return path
    text = os.fspath(name)
    if path.suffix.lower() == ".toml" or os.sep in text or not isinstance(name, str):
        raise ValueError(f"chip file {path} does not exist or is not a file")
    hint = _suggestion(text.upper().removeprefix("ASCEND"), PRESETS)
    raise ValueError(f"unknown chip {text!r}{hint}: use {', '.join(PRESETS)} or a TOML file")


def _parse(path: Path) -> Table:
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise ValueError(f"it is larger than {_MAX_FILE_BYTES} bytes")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"chip file {path} is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(
            f"chip file {path} cannot be read as TOML: {error}{_quoted_line(path, error)}"
        ) from None
    except (OSError, ValueError, RecursionError) as error:
        raise ValueError(f"chip file {path} cannot be read as TOML: {error}") from None


def _quoted_line(path: Path, error: tomllib.TOMLDecodeError) -> str:
    """As `repr` shows it, since the culprit may be a no-break space that came with a paste."""
    place = re.search(r"at line (\d+)", str(error))
    lines = path.read_text(encoding="utf-8-sig").split("\n")
    return f": {lines[int(place[1]) - 1]!r:.100}" if place else ""


@cache
def _base_table() -> Table:
    table = _without_notes(_parse(_FOLDER / f"{_BASE}.toml"), "")
    del table["format"]
    return table


def _with_ancestors(path: Path, visited: list[Path]) -> Table:
    """The file's numbers, over those of the file that it extends.

    Every chain ends at the base file, so a key added there never breaks an older file.
    """
    if path.resolve() in visited:
        raise ValueError(f"chip file {path} extends itself")
    visited.append(path.resolve())
    table = _parse(path)
    try:
        version, parent = table.pop("format", FORMAT), table.pop("extends", _BASE)
        if isinstance(version, str):
            raise ValueError(f"format is the text {version!r}; write format = {FORMAT}")
        if type(version) is not int or version != FORMAT:
            raise ValueError(f"format is {version!r}, but this ascendsim reads format {FORMAT}")
        table = {"name": path.stem} | migrated(_without_notes(table, ""))
        if not isinstance(parent, str):
            raise ValueError(f"extends must be a chip's name or a path, got {parent!r}")
        if parent == _BASE:
            return _merge(_base_table(), table)
        parent_path = _locate(parent, path.parent)
    except ValueError as error:
        raise ValueError(f"chip file {path}: {error}") from None
    return _merge(_with_ancestors(parent_path, visited), table)


def _without_notes(table: Table, prefix: str) -> Table:
    """`table` with `{value = 1, basis = ..., source = ...}` reduced to 1."""
    if table.get("basis", _BASES[0]) not in _BASES:
        raise ValueError(f"{prefix}basis is {table['basis']!r}; use {', '.join(_BASES)}")
    plain = {}
    for key, value in table.items():
        if isinstance(value, dict):
            value = _without_notes(value, f"{prefix}{key}.")
            value = value["value"] if value.keys() == {"value"} else value
        if key not in _NOTES:
            plain[key] = value
    return plain


def _merge(base: Table, overrides: Table) -> Table:
    merged = dict(base)
    for key, value in overrides.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged


def _build(kind: Any, value: Any, base: Any, key: str, limits: Mapping[str, float]) -> Any:
    """`value` as a `kind`. The rows that a mapping must have are those of the `base` file."""
    if kind is str:
        if not isinstance(value, str) or inert(value) != value or not value:
            raise ValueError(f"{key} must be one line of printable text, got {value!r}")
        return value
    if kind in (int, float):
        return _checked_number(kind, value, key, limits)
    if not isinstance(value, dict):
        raise ValueError(f"{key} must be a table, got {value!r}")
    prefix = f"{key}." if key else ""
    if get_origin(kind) is Mapping:
        _check_keys(value, base, base, prefix)
        row = get_args(kind)[1]
        return {name: _build(row, value[name], base[name], prefix + name, limits) for name in base}
    fields = {field.alias: field for field in attrs.fields(kind)}
    required = [name for name, field in fields.items() if field.default is attrs.NOTHING]
    _check_keys(value, fields, required, prefix)
    return kind(
        **{
            name: _build(field.type, value[name], base.get(name, {}), prefix + name, field.metadata)
            for name, field in fields.items()
            if name in value
        }
    )


def _checked_number(kind: type, value: Any, key: str, limits: Mapping[str, float]) -> Any:
    low, high, step = limits["low"], limits["high"], limits["step"]
    is_number = type(value) in (int, float) and low <= value <= high
    if is_number and kind is float:
        return value
    if is_number and value % step == 0:
        return int(value)
    whole = "a whole number" if step == 1 else f"a multiple of {step}"
    wanted = "a number" if kind is float else whole
    raise ValueError(f"{key} must be {wanted} from {low:.15g} to {high:.15g}, got {value!r}")


def _check_keys(table: Table, known: Collection[str], needed: Collection[str], prefix: str) -> None:
    for key in table:
        if key not in known:
            hint = _suggestion(key, [*known] if prefix else [*known, "extends", "format"])
            raise ValueError(f"unknown key {prefix + key!r}{hint or '; use ' + ', '.join(known)}")
    for key in needed:
        if key not in table:
            raise ValueError(f'{prefix}{key} is missing; set it, or add extends = "910B2"')


def _suggestion(word: str, choices: Collection[str]) -> str:
    nearest = difflib.get_close_matches(word, choices, 1)
    return f" (did you mean {nearest[0]!r}?)" if nearest else ""
