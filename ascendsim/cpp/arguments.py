"""A launch's arguments, converted to the types of a compiled kernel's parameters."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from ascendsim.diagnostics.wording import nearest
from ascendsim.memory.dtypes import FLOATS, Array, DType

_BYTES = (bytes, bytearray, memoryview)


def is_fields(value: object) -> bool:
    return isinstance(value, Mapping) or attrs.has(type(value))


def packed(name: str, value: Any, layout: DType) -> bytes:
    """`value` as C++ would hold it. Whatever does not fit is refused, by `name`."""
    storage = np.zeros(1, layout) if layout.itemsize else np.zeros(0, np.uint8)
    if layout.itemsize:
        _fill(name, storage, value)
    return storage.tobytes()


def _fill(name: str, target: Array, value: Any) -> None:
    """`target` has one element on its first axis."""
    dtype = target.dtype
    if target.ndim > 1:
        _fill_array(name, target, value)
    elif dtype.names is None:
        target[0] = _number(name, value, dtype)
    elif is_fields(value):
        _fill_fields(name, target, value if isinstance(value, Mapping) else attrs.asdict(value))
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
    for key in fields:
        if key not in layout:
            raise ValueError(f"`{name}` has no field `{key}`; {nearest(str(key), list(layout))}")
    # The members of a union share an offset, and one of them is enough.
    covered = {layout[key][1] for key in fields}
    if missing := [key for key in layout if layout[key][1] not in covered]:
        raise ValueError(f"`{name}` lacks the field{'s' * (len(missing) > 1)} {', '.join(missing)}")
    for key, value in fields.items():
        _fill(f"{name}.{key}", target[key], value)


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
    target[...] = np.frombuffer(raw, target.dtype)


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
