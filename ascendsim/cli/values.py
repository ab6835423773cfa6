"""Shapes, types and attributes as they are written on a command line."""

import ast
import re
from typing import Any

import numpy as np

from ascendsim.diagnostics.wording import nearest
from ascendsim.memory.dtypes import BF16, F16, F32, F64, S4, DType

_INTEGERS = (np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8))
_DTYPES: dict[str, DType] = {
    dtype.name: dtype for dtype in (F16, BF16, F32, F64, np.dtype("c8"), S4, *_INTEGERS)
}
_ALIASES = {"half": F16, "fp16": F16, "bf16": BF16, "float": F32, "fp32": F32, "int4b": S4}


def parse_dtype(text: str) -> DType:
    """A type by NumPy's name, or by the vendor's."""
    name = text.strip().lower().removesuffix("_t")
    dtype = (_DTYPES | _ALIASES).get(name)
    if dtype is None:
        raise ValueError(f"{text!r} is not a type; {nearest(name, _DTYPES)}")
    return dtype


def parse_shape(text: str) -> tuple[int, ...]:
    """`8,2048`, and also `8x2048` or `(8, 2048)`."""
    sizes = re.split(r"\s*[,x]\s*|\s+", text.strip("()[], ").lower())
    if not all(size.isdecimal() and int(size) for size in sizes):
        raise ValueError(f"a shape is sizes of at least 1, such as 8,2048; got {text!r}")
    return tuple(map(int, sizes))


def literal(text: str) -> Any:
    """A number, a list, True, False or None if it reads as one, and otherwise the text."""
    try:
        return ast.literal_eval({"true": "True", "false": "False", "none": "None"}.get(text, text))
    except (ValueError, SyntaxError):
        return text


def spelled(value: Any) -> str:
    """An array as its type and shape; anything else as it would be typed."""
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{list(value.shape)}"
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool | None) else str(value)
