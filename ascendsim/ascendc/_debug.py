"""Looking at a running kernel. None of this takes simulated time or is seen by the checks."""

import re
from typing import Any, SupportsIndex

import numpy as np

from ascendsim.ascendc._tensors import Tensor
from ascendsim.cce import _door as door
from ascendsim.cce import peek
from ascendsim.memory.dtypes import FLOATS, type_name

__all__ = ["PRINTF", "DumpTensor", "peek", "printf"]

_CONVERSION = re.compile(r"%([-+ #0]*\d*(?:\.\d+)?)(hh|h|ll|l|z|j|t|L)?([a-zA-Z%])")
_BITS = {"hh": 8, "h": 16, None: 32}


def printf(format: str, *args: Any) -> None:
    """C's `printf`, with each line labelled by its core.

    Pipe: S.
    """
    values = list(args)

    def convert(match: re.Match[str]) -> str:
        flags, length, letter = match.groups()
        if letter == "%":
            return "%"
        if not values:
            raise TypeError(f"printf needs more than {len(args)} arguments for {format!r}")
        value = values.pop(0)
        if door.is_unknown(value):
            return repr(value)
        if letter in "uxXo" and value < 0:
            value = int(value) % (1 << _BITS.get(length, 64))
        return hex(int(value)) if letter == "p" else f"%{flags}{letter}" % (value,)

    for line in _CONVERSION.sub(convert, format).splitlines():
        print(f"[{door.core_name()}] {line}")


PRINTF = printf


def DumpTensor(tensor: Tensor, desc: SupportsIndex, dumpSize: SupportsIndex) -> None:
    """Print `dumpSize` elements as they are once earlier writes have landed, tagged with `desc`.

    Pipe: S. Types: any.
    """
    values = peek(tensor, dumpSize)
    at = tensor.GetPhyAddr()
    head = (
        f"[{door.core_name()}] DumpTensor desc={desc}, {type_name(at.dtype)} "
        f"at {at.space.name} {at.address:#x}"
    )
    if values is None:
        print(f"{head}: unknown with data=False")
        return
    numbers = values.astype(np.float32 if at.dtype in FLOATS else object)
    print(f"{head}:\n{np.array2string(numbers, separator=', ', threshold=numbers.size + 1)}")
