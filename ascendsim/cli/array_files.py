"""Arrays in `.npy` files, and in raw `.bin` files as they lie in GM."""

import io
import math
import os
import re
from collections.abc import Collection
from pathlib import Path
from tokenize import TokenError
from typing import NamedTuple

import numpy as np
from numpy.lib import format as npy

from ascendsim.cli.values import parse_dtype, parse_shape, spelled, typed_path
from ascendsim.memory.dtypes import BF16, S4, S16, U8, U16, Array, DType, bit_width
from ascendsim.report.files import drafting

Shape = tuple[int, ...]

_DESCRIBED = re.compile(r"(.*\.(?:npy|bin)):([^/\\]*)", re.IGNORECASE | re.DOTALL)
_PICKLE_START = b"\x80"


class Source(NamedTuple):
    """A file to read, and what the user said of its contents."""

    path: Path
    dtype: DType | None = None
    shape: Shape | None = None

    @classmethod
    def parse(cls, text: str) -> "Source":
        """`FILE`, and after it `:TYPE`, `:SHAPE` or both."""
        path, description = _split(text)
        source = cls(path)
        check_suffix(path)
        for part in description:
            if part[:1].isalpha():
                source = source._replace(dtype=parse_dtype(part))
            else:
                source = source._replace(shape=parse_shape(part))
        return source

    def read(self, like: Array | None) -> Array:
        """What neither the file nor the user says is taken from `like`."""
        try:
            content = self.path.read_bytes()
        except OSError as error:
            raise ValueError(f"cannot read {self.path}: {error.strerror}") from None
        dtype, shape = self.dtype, self.shape
        if like is not None:
            dtype, shape = like.dtype if dtype is None else dtype, shape or like.shape
        if _is_npy(self.path):
            return self._as_described(_typed(self.path, _from_npy(self.path, content), dtype))
        if dtype is None or shape is None:
            raise ValueError(f"{self.path} needs a type and a shape: write {self.path}:TYPE:N,N")
        return _from_raw(self.path, content, dtype, shape)

    def _as_described(self, array: Array) -> Array:
        if self.dtype is not None and array.dtype != self.dtype:
            raise ValueError(f"{self.path} holds {spelled(array)}, not {self.dtype}")
        if self.shape is not None and array.shape != self.shape:
            raise ValueError(f"{self.path} holds {spelled(array)}, not {list(self.shape)}")
        return array


def name_and_file(text: str, names: Collection[str]) -> tuple[str | None, str]:
    """`NAME=FILE`, or a file alone, whose path may have a `=` of its own."""
    name, _, file = text.partition("=")
    if not (file and name.isidentifier()):
        return None, text
    if name in names and os.path.exists(_split(file)[0]):
        return name, file
    return (None, text) if os.path.exists(_split(text)[0]) else (name, file)


def _split(text: str) -> tuple[Path, list[str]]:
    described = _DESCRIBED.fullmatch(text)
    if described and not os.path.exists(text):
        return typed_path(described[1]), described[2].split(":")
    return typed_path(text), []


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in (".npy", ".bin"):
        raise ValueError(f"{path} must end in .npy, or in .bin for raw bytes")


def write_array(path: Path, array: Array) -> None:
    with drafting(path) as draft, draft.open("wb") as file:
        if _is_npy(path):
            np.save(file, array, allow_pickle=False)
        elif array.dtype == S4:
            nibbles = np.pad(array.ravel().view(U8) & 0xF, (0, array.size % 2))
            file.write((nibbles[0::2] | nibbles[1::2] << 4).tobytes())
        else:
            file.write(array.tobytes())


def _is_npy(path: Path) -> bool:
    return path.suffix.lower() == ".npy"


def _from_raw(path: Path, content: bytes, dtype: DType, shape: Shape) -> Array:
    count = math.prod(shape)
    needed = (count * bit_width(dtype) + 7) // 8
    if len(content) != needed:
        if content.startswith(npy.MAGIC_PREFIX):
            raise ValueError(f"{path} was written by np.save; rename it to end in .npy")
        raise ValueError(
            f"{path} has {len(content):,} bytes, but {dtype}{list(shape)} takes {needed:,}; "
            f"give --dtype and --shape, or write {path}:TYPE:N,N"
        )
    data = np.frombuffer(content, U8)
    if dtype == S4:
        data = np.stack([data & 0xF, data >> 4], axis=-1).ravel()[:count]
    return data.view(dtype).reshape(shape).copy()


def _from_npy(path: Path, content: bytes) -> Array:
    """The header is read apart from the data, to tell the ways of going wrong apart."""
    pickled = f"{path} is pickled, and loading it could run code; np.save a numeric array instead"
    if content.startswith(_PICKLE_START):
        raise ValueError(pickled)
    file = io.BytesIO(content)
    try:
        first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
        shape, fortran_order, dtype = read_header(file)
    except (ValueError, SyntaxError, TokenError):
        raise ValueError(
            f"{path} has no whole .npy header; if it holds raw bytes, rename it to end in .bin"
        ) from None
    if dtype.hasobject:
        raise ValueError(pickled)
    needed, found = math.prod(shape) * dtype.itemsize, len(content) - file.tell()
    if found != needed:
        raise ValueError(
            f"{path} is {'truncated' if found < needed else 'too long'}: it has {found:,} bytes "
            f"of data, but {dtype}{list(shape)} takes {needed:,}"
        )
    array = np.frombuffer(content, dtype, offset=file.tell())
    array = array.reshape(shape, order="F" if fortran_order else "C")
    return array.astype(dtype.newbyteorder("="), order="C")


def _typed(path: Path, array: Array, wanted: DType | None) -> Array:
    """`.npy` has no name for bfloat16 or int4: np.save leaves bare bytes, people use uint16."""
    if array.dtype == "V2" or (wanted == BF16 and array.dtype in (U16, S16)):
        return array.view(BF16)
    if array.dtype == "V1" and wanted == S4:
        return array.view(S4)
    if array.dtype.kind not in "biufc":
        hint = f"; if they are int4, write {path}:int4" if array.dtype == "V1" else ""
        raise ValueError(f"{path} holds elements of {array.dtype}, which are not numbers{hint}")
    return array
