"""The toolkit's numbers for element types and formats, and what they are in NumPy and in C++."""

import re
from pathlib import Path

import numpy as np

from ascendsim.frontends import cpp
from ascendsim.memory.dtypes import BF16, F16, F32, F64, S4, DType

_HEADER = Path(cpp.__file__).parent / "include/ascendsim/operators/type_codes.h"
_CODES: dict[str, int] = {
    name: int(code) for name, code in re.findall(r"X\((\w+), (\d+)", _HEADER.read_text())
}

# NumPy has no complex type of two halves.
COMPLEX32 = np.dtype([("real", F16), ("imag", F16)])
UNDEFINED, ND = _CODES["DT_UNDEFINED"], _CODES["FORMAT_ND"]
TYPE_NAMES = {code: name for name, code in _CODES.items() if name.startswith("DT_")}
FORMAT_NAMES = {code: name for name, code in _CODES.items() if name.startswith("FORMAT_")}

_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_TYPES: dict[str, tuple[DType, str]] = {
    "DT_FLOAT": (F32, "float"),
    "DT_FLOAT16": (F16, "half"),
    "DT_BF16": (BF16, "bfloat16_t"),
    "DT_DOUBLE": (F64, "double"),
    "DT_BOOL": (np.dtype(bool), "bool"),
    "DT_INT4": (S4, "AscendC::int4b_t"),
    "DT_COMPLEX32": (COMPLEX32, "complex32"),
    "DT_COMPLEX64": (np.dtype("c8"), "complex64"),
    "DT_COMPLEX128": (np.dtype("c16"), "complex128"),
    **{f"DT_{name.upper()}": (np.dtype(name), f"{name}_t") for name in _INTEGERS},
}
DTYPES = {_CODES[name]: dtype for name, (dtype, _) in _TYPES.items()}
CPP_TYPES = {_CODES[name]: spelling for name, (_, spelling) in _TYPES.items()}
_CODE_OF = {dtype: code for code, dtype in DTYPES.items()}


def code_of(dtype: DType) -> int:
    return _CODE_OF.get(dtype, UNDEFINED)


def constant(name: str) -> int | None:
    """The value of `DT_FLOAT`, `FORMAT_ND`, `C_DT_FLOAT` and the like."""
    return _CODES.get(name.removeprefix("C_"))


def type_label(code: int) -> str:
    """NumPy's name for a type, if it has one."""
    dtype = DTYPES.get(code)
    if dtype is None or dtype == COMPLEX32:
        return TYPE_NAMES.get(code, str(code)).removeprefix("DT_").lower()
    return str(dtype)
