"""Shapes, types and attributes as they are written on a command line."""

import ast
import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ascendsim.chips.files import preset_name
from ascendsim.diagnostics.wording import nearest
from ascendsim.memory.dtypes import BF16, F16, F32, F64, S4, DType

_INTEGERS = (np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8))
_DTYPES: dict[str, DType] = {
    dtype.name: dtype for dtype in (F16, BF16, F32, F64, np.dtype("c8"), S4, *_INTEGERS)
}
_ALIASES = {"half": F16, "fp16": F16, "bf16": BF16, "float": F32, "fp32": F32, "int4b": S4}
_WORDS = {"true": True, "false": False, "none": None}
# A Chinese keyboard types its comma full-width. Inside quotes, both are text.
_TOKENS = re.compile(r"""'[^']*'|"[^"]*"|.""", re.DOTALL)
_COMMAS = ",\N{FULLWIDTH COMMA}"


def parse_dtype(text: str) -> DType:
    """A type by NumPy's name, or by the vendor's."""
    name = text.strip().lower().removesuffix("_t")
    dtype = (_DTYPES | _ALIASES).get(name)
    if dtype is None:
        raise ValueError(f"{text!r} is not a type; {nearest(name, _DTYPES)}")
    return dtype


def parse_shape(text: str) -> tuple[int, ...]:
    """`8,2048`, and also `8x2048` or `(8, 2048)`."""
    plain = unicodedata.normalize("NFKC", text).strip("()[], ").lower()
    sizes = re.split(r"\s*[,x*\N{MULTIPLICATION SIGN}]\s*|\s+", plain)
    if not all(size.isdecimal() and int(size) for size in sizes):
        raise ValueError(f"a shape is sizes of at least 1, such as 8,2048; got {text!r}")
    return tuple(map(int, sizes))


def literal(text: str) -> Any:
    """A number, a list, True, False or None if it reads as one, and otherwise the text."""
    text = text.strip()
    if (parts := items(text)) != [text]:
        return tuple(map(literal, parts)) if parts else text
    if text.startswith("[") and text.endswith("]"):
        return [literal(part) for part in items(text[1:-1])]
    if text.startswith("(") and text.endswith(")"):
        return literal(text[1:-1]) if text[1:-1].strip() else ()
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if preset_name(text):
        return text  # 910_9362 would read as a number
    for read in (int, float, ast.literal_eval):
        with suppress(ValueError, TypeError, SyntaxError):
            return read(text)
    return text


def items(text: str) -> list[str]:
    """The parts between those commas that are outside brackets and quotes."""
    parts, depth = [""], 0
    for token in _TOKENS.findall(text):
        depth += (token in "([{") - (token in ")]}")
        if depth < 0:
            break
        if token in _COMMAS and not depth:
            parts.append("")
        else:
            parts[-1] += token
    if depth:
        raise ValueError(f"the brackets of {text!r} do not match; type it in quotes")
    return [part.strip() for part in (parts if parts[-1].strip() else parts[:-1])]


def axis(option: str, text: str) -> tuple[str, list[str]]:
    """The name and the values of a sweep's `NAME=V1,V2` or `NAME=[V1,V2]`."""
    name, _, values = (part.strip() for part in text.partition("="))
    written = items(values)
    if len(written) == 1 and values.startswith("[") and values.endswith("]"):
        written = items(values[1:-1])
    if not (name and written and all(written)):
        raise ValueError(f"{option} expects NAME=V1,V2, such as tile=1024,2048, got {text!r}")
    return name, written


def typed_path(text: str | Path) -> Path:
    """The shell leaves `~` alone after `NAME=`, `--option=` or `-I`, and in quotes."""
    return Path(text if os.path.lexists(text) else os.path.expanduser(text))


def spelled(value: Any) -> str:
    """An array as its type and shape; anything else as it would be typed."""
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{list(value.shape)}"
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool | None) else str(value)
