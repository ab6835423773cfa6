"""Structs that a script fills in on the host and passes to a kernel, such as tilings."""

import ctypes
from typing import Any, ClassVar, Self

import attrs
import numpy as np

from ascendsim.diagnostics.wording import nearest
from ascendsim.frontends.pyasc import names
from ascendsim.frontends.pyasc.scalars import FLOAT32, INT32, DataType, PlainValue, number
from ascendsim.frontends.pyasc.state import RUNNING


class Field:
    def __init__(
        self, dtype: DataType, default: Any = None, name: str | None = None, enum: str | None = None
    ) -> None:
        self.dtype, self.default = dtype, default
        self.ctype: Any = np.ctypeslib.as_ctypes_type("bool" if dtype.bitwidth == 1 else dtype.name)

    def read(self, stored: Any) -> Any:
        return stored if RUNNING.get() is None else PlainValue(stored, self.dtype)

    def stored(self, value: Any) -> Any:
        return number(value, self.dtype)._native


class StructField(Field):
    def __init__(
        self, struct_cls: type["Struct"], default: Any = None, name: str | None = None
    ) -> None:
        self._kind, self.ctype = struct_cls, struct_cls._layout
        self.default = struct_cls() if default is None else default

    def read(self, stored: Any) -> Any:
        return self._kind._over(stored)

    def stored(self, value: Any) -> Any:
        return value._record


class Struct:
    """Its fields are plain numbers on the host, and run-time numbers in a kernel."""

    _fields: ClassVar[dict[str, Field]]
    _layout: ClassVar[type[ctypes.Structure]]
    _record: ctypes.Structure

    def __init_subclass__(cls, pack: int = 8) -> None:
        cls._fields = {name: each for name, each in vars(cls).items() if isinstance(each, Field)}
        for name in cls._fields:
            delattr(cls, name)
        members = [(name, each.ctype) for name, each in cls._fields.items()]
        layout = {"_fields_": members, "_pack_": pack, "_layout_": "ms"}
        cls._layout = type(cls.__name__, (ctypes.Structure,), layout)

    def __init__(self, **values: Any) -> None:
        vars(self)["_record"] = self._layout()
        given = {self._field_name(name): value for name, value in values.items()}
        for name, field in self._fields.items():
            value = given.get(name, field.default)
            if value is not None:
                setattr(self, name, value)
            elif RUNNING.get() is None:
                raise TypeError(f"{type(self).__name__} needs a value for `{name}`")

    @classmethod
    def _over(cls, record: ctypes.Structure) -> Self:
        struct = object.__new__(cls)
        vars(struct)["_record"] = record
        return struct

    @classmethod
    def _field_name(cls, name: str) -> str:
        if name not in cls._fields:
            raise AttributeError(f"{cls.__name__} has no `{name}`; {nearest(name, cls._fields)}")
        return name

    def __getattr__(self, name: str) -> Any:
        name = self._field_name(name)
        return self._fields[name].read(getattr(self._record, name))

    def __setattr__(self, name: str, value: Any) -> None:
        name = self._field_name(name)
        setattr(self._record, name, self._fields[name].stored(value))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)}" for name in self._fields)
        return f"{type(self).__name__}({fields})"

    def addressof(self) -> int:
        return ctypes.addressof(self._record)

    def pack(self) -> bytes:
        return bytes(self._record)


class Tiling(Struct):
    """One of the library's tilings. Its fields keep our names, and answer to pyasc's."""

    _ours: ClassVar[type]
    _spellings: ClassVar[dict[str, str]]

    @classmethod
    def _field_name(cls, name: str) -> str:
        return super()._field_name(cls._spellings.get(names.squashed(name), name))

    @property
    def _native(self) -> Any:
        return self._ours(**{name: getattr(self._record, name) for name in self._fields})


def tiling_struct(name: str, ours: type) -> type[Tiling]:
    """pyasc's struct for one of our attrs classes of numbers."""
    defaults = {each.name: each.default for each in attrs.fields(ours)}
    fields = {
        field: Field(FLOAT32 if isinstance(default, float) else INT32, default)
        for field, default in defaults.items()
        if isinstance(default, int | float)
    }
    spellings = {names.squashed(field): field for field in fields}
    return type(name, (Tiling,), {**fields, "_ours": ours, "_spellings": spellings})
