"""A launch's arguments, converted to the types of a compiled kernel's parameters."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import attrs
import numpy as np

from ascendsim.diagnostics.wording import nearest
from ascendsim.frontends.cpp.debug_info import BitField, bit_fields, is_pointer
from ascendsim.memory.dtypes import FLOATS, Array, DType

_BYTES = (bytes, bytearray, memoryview)


class ByValue(NamedTuple):
    """An argument that is not to become GM."""

    raw: bytes
    # What its pointers are to point at: by name, each pointer's offset and its array.
    arrays: Mapping[str, tuple[int, Any]]


def by_value(name: str, value: Any, layout: DType) -> ByValue:
    arrays: dict[str, tuple[int, Any]] = {}

    def without_arrays(name: str, value: Any, layout: DType, start: int) -> Any:
        if is_pointer(layout) and not isinstance(value, int | np.integer):
            arrays[name] = start, value
            return 0
        if not is_fields(value) or not layout.fields:
            return value
        fields = dict(_as_mapping(value))
        for key, (kind, offset, *_) in layout.fields.items():
            if key in fields:
                fields[key] = without_arrays(f"{name}.{key}", fields[key], kind, start + offset)
        return fields

    return ByValue(packed(name, without_arrays(name, value, layout, 0), layout), arrays)


def is_fields(value: object) -> bool:
    return isinstance(value, Mapping) or attrs.has(type(value))


def _as_mapping(fields: Any) -> Mapping[str, Any]:
    return fields if isinstance(fields, Mapping) else attrs.asdict(fields)


def packed(name: str, value: Any, layout: DType) -> bytes:
    """`value` as C++ would hold it. Whatever does not fit is refused, by `name`."""
    storage = np.zeros(1, layout) if layout.itemsize else np.zeros(0, np.uint8)
    if layout.itemsize:
        _fill(name, storage, value)
    return storage.tobytes()


def overwrite(struct: Array, path: str, value: Any) -> None:
    """Set one member, such as `cube.baseM` or `sizes[2]`, of a struct in an array of one."""
    target, name = struct, ""
    for index, field in re.findall(r"\[(\d+)\]|\.?([^.\[]+|.|^$)", path):
        names = target.dtype.names if target.ndim == 1 else None
        if index and target.ndim > 1 and int(index) < target.shape[1]:
            target, name = target[:, int(index)], f"{name}[{index}]"
        elif field in (names or ()):
            target, name = target[field], f"{name}.{field}".lstrip(".")
        else:
            hint = f"; {nearest(field, names)}" if names else ""
            raise ValueError(f"the tiling has no field `{path}`{hint}")
    target[...] = np.zeros((), target.dtype)
    _fill(name, target, value)


def _fill(name: str, target: Array, value: Any) -> None:
    """`target` has one element on its first axis."""
    dtype = target.dtype
    if target.ndim > 1:
        _fill_array(name, target, value)
    elif dtype.names is None:
        target[0] = _number(name, value, dtype)
    elif is_fields(value):
        _fill_fields(name, target, _as_mapping(value))
    elif isinstance(value, (*_BYTES, np.void)) or (
        isinstance(value, np.ndarray) and value.dtype.names
    ):
        _fill_bytes(name, target, value)
    else:
        raise TypeError(
            f"`{name}` is a struct: pass a dict of its fields ({', '.join(dtype.names)}), bytes or "
            f"a structured scalar, not {type(value).__name__}"
        )


def _fill_array(name: str, target: Array, values: Any) -> None:
    """As in C++, what is left out is zero."""
    length = target.shape[1]
    if not isinstance(values, tuple | list | np.ndarray | range) or len(values) > length:
        raise ValueError(f"`{name}` takes a list of at most {length} items, got {values!r}")
    for i, value in enumerate(values):
        _fill(f"{name}[{i}]", target[:, i], value)


def _fill_fields(name: str, target: Array, fields: Mapping[str, Any]) -> None:
    layout: Mapping[str, Any] = target.dtype.fields or {}
    bits = bit_fields(target.dtype)
    starts = {key: 8 * each[1] for key, each in layout.items()}
    starts |= {key: each.start for key, each in bits.items()}
    for key in fields:
        if key not in starts:
            raise ValueError(f"`{name}` has no field `{key}`; {nearest(str(key), list(starts))}")
    # The members of a union overlap, and one of them is enough.
    sizes = {key: bits[key].width if key in bits else 8 * layout[key][0].itemsize for key in fields}
    covered = [range(starts[key], starts[key] + max(size, 1)) for key, size in sizes.items()]
    if missing := [key for key in starts if not any(starts[key] in each for each in covered)]:
        raise ValueError(f"`{name}` lacks the field{'s' * (len(missing) > 1)} {', '.join(missing)}")
    for key, value in fields.items():
        if key in bits:
            _fill_bits(f"{name}.{key}", target, bits[key], value)
        else:
            _fill(f"{name}.{key}", target[key], value)


def _fill_bits(name: str, struct: Array, field: BitField, value: Any) -> None:
    number = _number(name, value, field.dtype)
    least = -(1 << field.width - 1) if field.dtype.kind == "i" else 0
    if not least <= number < least + (1 << field.width):
        raise ValueError(f"`{name}` has {field.width} bits, which cannot hold {value!r}")
    bits = number % (1 << field.width) << field.start
    struct.view(np.uint8)[:] |= np.frombuffer(bits.to_bytes(struct.itemsize, "little"), np.uint8)


def _fill_bytes(name: str, target: Array, value: Any) -> None:
    if not isinstance(value, _BYTES) and set(value.dtype.names or ()) == set(
        target.dtype.names or ()
    ):
        # By name, since NumPy pads its fields only when asked to.
        record = np.asarray(value).reshape(())
        return _fill_fields(
            name, target, {key: record[key][()] for key in record.dtype.names or ()}
        )
    raw = bytes(value) if isinstance(value, _BYTES) else value.tobytes()
    if len(raw) != target.itemsize:
        raise ValueError(f"`{name}` is a struct of {target.itemsize} bytes, but got {len(raw)}")
    target.view(np.uint8)[:] = np.frombuffer(raw, np.uint8)


def _number(name: str, value: Any, dtype: DType) -> Any:
    if isinstance(value, str | bytes) or np.ndim(value) or not hasattr(value, "__float__"):
        raise TypeError(
            f"`{name}` must be a number of type {dtype.name}, got {type(value).__name__}"
        )
    number = _as_float(value, dtype) if dtype in FLOATS else _as_integer(value, dtype)
    if number is None:
        raise ValueError(f"`{name}` has the type {dtype.name}, which cannot hold {value!r}")
    return number


def _as_float(value: Any, dtype: DType) -> Array | None:
    with np.errstate(over="ignore"):
        number = np.array(float(value)).astype(dtype)
    return number if np.isfinite(number) or not np.isfinite(float(value)) else None


def _as_integer(value: Any, dtype: DType) -> int | None:
    if not hasattr(value, "__index__") and not float(value).is_integer():
        return None
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return int(value) if low <= int(value) <= high else None
