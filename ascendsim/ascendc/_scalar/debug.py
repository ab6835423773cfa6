"""Looking at a running kernel. None of this takes simulated time or is seen by the checks."""

import re
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np

from ascendsim import cce
from ascendsim.ascendc._tensors.shapes import GetShapeSize, ShapeInfo
from ascendsim.ascendc._tensors.tensors import Tensor
from ascendsim.cce import Pointer, peek, scalar_work
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.diagnostics.wording import printable
from ascendsim.memory.dtypes import FLOATS, type_name
from ascendsim.prototypes import cpp

__all__ = [
    "PRINTF",
    "DumpAccChkPoint",
    "DumpTensor",
    "PrintTimeStamp",
    "Trap",
    "ascendc_assert",
    "peek",
    "printf",
    "scalar_work",
]

_CONVERSION = re.compile(r"%([-+ #0]*\d*(?:\.\d+)?)(hh|h|ll|l|z|j|t|L)?([a-zA-Z%])")
_BITS = {"hh": 8, "h": 16, None: 32}


def printf(format: str, *args: Any) -> None:
    """C's `printf`, with each line labelled by its core.

    Pipe: S.
    """
    for line in _formatted(format, args).splitlines():
        print(f"[{internal.core_name()}] {printable(line, tabs=True)}")


PRINTF = printf


def _formatted(format: str, args: Sequence[Any]) -> str:
    values = list(args)

    def convert(match: re.Match[str]) -> str:
        flags, length, letter = match.groups()
        if letter == "%":
            return "%"
        if not values:
            raise TypeError(f"printf needs more than {len(args)} arguments for {format!r}")
        value = values.pop(0)
        if internal.is_unknown(value):
            return repr(value)
        if letter in "diuxXo":
            value = int(value)
        if letter in "uxXo" and value < 0:
            value = int(value) % (1 << _BITS.get(length, 64))
        return hex(int(value)) if letter == "p" else f"%{flags}{letter}" % (value,)

    return _CONVERSION.sub(convert, format)


def ascendc_assert(expr: object, format: str = "", *args: Any) -> None:
    """Stop the run with a `trap` finding unless `expr` holds. The message is as for `printf`.

    Pipe: S.
    """
    if not expr:
        raise assertion_failure("", format, *args)


def assertion_failure(condition: str, format: str = "", *args: Any) -> Fault:
    failed = f"the assertion `{condition}` has failed" if condition else "an assertion has failed"
    message = " ".join(_formatted(format, args).split())
    return Fault("trap", f"{failed}: {message}" if message else failed)


@cpp("()")
def Trap() -> None:
    """Stop the run with a `trap` finding.

    Pipe: S.
    """
    cce.trap()


@cpp("(uint32_t descId)")
def PrintTimeStamp(descId: SupportsIndex) -> None:
    """Print the system counter, tagged with `descId`.

    Pipe: S.
    """
    printf("PrintTimeStamp descId=%u, timeStamp=%lu", descId, cce.get_sys_cnt())


@cpp(
    *(
        f"<T>({kind}Tensor<T> tensor, uint32_t index, uint32_t countOff, uint32_t dumpSize)"
        for kind in ("Local", "Global")
    )
)
def DumpAccChkPoint(
    tensor: Tensor, index: SupportsIndex, countOff: SupportsIndex, dumpSize: SupportsIndex
) -> None:
    """`DumpTensor`, from element `countOff` on.

    Pipe: S. Types: any.
    """
    DumpTensor(tensor[countOff], index, dumpSize)


@cpp(
    *(
        f"<T>({kind}Tensor<T> tensor, uint32_t desc, uint32_t dumpSize, [ShapeInfo shapeInfo])"
        for kind in ("Local", "Global")
    )
)
def DumpTensor(
    tensor: Tensor | Pointer,
    desc: SupportsIndex,
    dumpSize: SupportsIndex,
    shapeInfo: ShapeInfo | None = None,
) -> None:
    """Print `dumpSize` elements as they are once earlier writes have landed, tagged with `desc`.

    Pipe: S. Types: any.
    """
    values = peek(tensor, dumpSize)
    at = tensor if isinstance(tensor, Pointer) else tensor.GetPhyAddr()
    head = (
        f"[{internal.core_name()}] DumpTensor desc={desc}, {type_name(at.dtype)} "
        f"at {at.space.name} {at.address:#x}"
    )
    if values is None:
        print(f"{head}: unknown with data=False")
        return
    numbers = values.astype(np.float32 if at.dtype in FLOATS else object)
    if shapeInfo and GetShapeSize(shapeInfo) == numbers.size:
        numbers = numbers.reshape(shapeInfo.shape)
    print(f"{head}:\n{np.array2string(numbers, separator=', ', threshold=numbers.size + 1)}")
