"""The kernel's view of the classes that host code declares with BEGIN_TILING_DATA_DEF."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple


class _Field(NamedTuple):
    type: str
    name: str
    length: int
    is_struct: bool

    def declaration(self) -> str:
        if self.is_struct:
            return f"alignas(8) {self.type} {self.name};"
        return f"{self.type} {self.name}{f'[{self.length}]' if self.length else ''};"


class TilingStructs:
    def __init__(self, description: Mapping[str, Any]) -> None:
        self._classes: Mapping[str, str] = description["tiling_classes"]
        self._fields: dict[str, dict[str, _Field]] = {}
        for owner, kind, name, length, is_struct in description["tiling_fields"]:
            field = _Field(kind.removeprefix("optiling::"), name, length, is_struct)
            self._fields.setdefault(owner, {})[name] = field

    @property
    def users(self) -> list[str]:
        """The first arguments of REGISTER_TILING_DATA_CLASS."""
        return list(self._classes)

    def header(self, operator: str, key: int) -> str:
        """C++ for the structs of one operator, and for the one that GET_TILING_DATA gives."""
        default = self._classes.get(f"{operator}_{key}") or self._classes.get(operator)
        if default is None:
            return ""
        own = [name for user, name in self._classes.items() if user.partition("_")[0] == operator]
        names = dict.fromkeys(each for name in [default, *own] for each in self._needed_by(name))
        structs = [
            f"struct alignas(8) {name} {{\n"
            + "".join(f"    {each.declaration()}\n" for each in self._fields.get(name, {}).values())
            + "};\n"
            for name in names
        ]
        return "".join([*structs, f"using AscendsimTiling = {default};\n"])

    def _needed_by(self, name: str) -> Iterator[str]:
        for field in self._fields.get(name, {}).values():
            if field.type in self._fields:
                yield from self._needed_by(field.type)
        yield name
