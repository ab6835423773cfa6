"""The tiling argument of a kernel that uses GET_TILING_DATA: a dict, bytes or a dumped file."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ascendsim.frontends.cpp.arguments import is_fields, overwrite, packed
from ascendsim.frontends.cpp.kernels import KernelInfo
from ascendsim.host.arguments import TilingData
from ascendsim.memory.dtypes import FLOATS, DType
from ascendsim.memory.units import round_up

_BLOCK_BYTES = 32
_NOT_RAW = {".npy", ".npz", ".json", ".txt", ".csv", ".toml", ".yaml", ".yml", ".hex", ".log"}


def layouts_of(kernel: KernelInfo) -> list[DType]:
    """The structs as which the kernel reads its tiling, smallest first."""
    found = (types[0] for types in kernel.instances.get("expect_tiling", ()))
    return sorted(found, key=lambda layout: layout.itemsize)


def tiling_data(name: str, value: Any, layouts: Sequence[DType]) -> Any:
    """What becomes GM for `value`. Arrays of plain numbers are left as they are."""
    if isinstance(value, str | os.PathLike):
        value = _dumped(name, Path(value))
    if isinstance(value, bytes | bytearray):
        if len(value) < layouts[0].itemsize:
            raise ValueError(
                f"`{name}` has {len(value)} bytes, but the kernel reads {layouts[0].itemsize}"
            )
        return described(bytes(value), _layout_for(len(value), layouts))
    recorded = value.dtype.names if isinstance(value, np.ndarray | np.void) else None
    if recorded or is_fields(value):
        given = set(value if isinstance(value, Mapping) else recorded or ())
        layout = min(layouts, key=lambda each: len(given ^ set(each.names or ())))
        return described(packed(name, value, layout), layout)
    return value


def _layout_for(nbytes: int, layouts: Sequence[DType]) -> DType:
    return next((each for each in layouts if each.itemsize >= nbytes), layouts[-1])


def with_fields(raw: bytes, layouts: Sequence[DType], fields: Mapping[str, Any]) -> bytes:
    """`raw` with other values in some of its fields."""
    if not (layouts and (layout := _layout_for(len(raw), layouts)).names):
        raise ValueError(
            f"`{next(iter(fields))}` cannot be set: the kernel reads no struct by GET_TILING_DATA"
        )
    changed = bytearray(raw.ljust(layout.itemsize, b"\0"))
    for path, value in fields.items():
        overwrite(np.frombuffer(changed, layout, 1), path, value)
    return bytes(changed)


def _dumped(name: str, path: Path) -> bytes:
    """Any bytes read as some tiling, so a file of another kind has to be caught here."""
    content = path.expanduser().read_bytes()
    if path.suffix.lower() in _NOT_RAW or content.startswith(np.lib.format.MAGIC_PREFIX):
        raise ValueError(
            f"`{name}` takes a raw dump, such as tiling.bin, and {path} is not one; load it, and "
            "pass a dict of its fields or its bytes"
        )
    return content


def described(raw: bytes, layout: DType) -> TilingData:
    """Padded to whole blocks, which is how the device copies it."""
    data = TilingData(raw.ljust(round_up(max(len(raw), layout.itemsize), _BLOCK_BYTES), b"\0"))
    data.fields = _plain(np.frombuffer(data, layout, 1)[0]) if layout.names else {}
    return data


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return [_plain(each) for each in value]
    if value.dtype.names is not None:
        return {name: _plain(value[name]) for name in value.dtype.names}
    # By way of text, so that 0.1 is not shown with the error of its float.
    return float(str(value)) if value.dtype in FLOATS else value.item()
