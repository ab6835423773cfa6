"""Checks the options of a launch."""

import operator
from collections.abc import Collection, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from ascendsim.chips import Chip
from ascendsim.diagnostics import CODES
from ascendsim.diagnostics.wording import nearest
from ascendsim.pipes.options import KernelType

T = TypeVar("T")

MAX_BLOCKS = 65535


def choice(name: str, value: T, allowed: Collection[str]) -> T:
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(f"`{name}` must be one of {', '.join(allowed)}; got {value!r}")
    return value


def switch(name: str, value: Any) -> bool:
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise TypeError(f"`{name}` must be True or False, got {value!r}")
    return bool(value)


def whole_number(name: str, value: Any, low: int | None = None, high: int | None = None) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` must be an integer, got {value!r}") from None
    if (low is not None and number < low) or (high is not None and number > high):
        limits = f"at least {low}" if high is None else f"from {low} to {high}"
        raise ValueError(f"`{name}` must be {limits}, got {number}")
    return number


def block_count(value: Any, kernel_type: KernelType, chip: Chip) -> int:
    blocks = whole_number("block_dim", value, 1, MAX_BLOCKS)
    if kernel_type.aivs > chip.aiv_count:
        raise ValueError(f"{chip.name} has too few vector cores for a {kernel_type.name} kernel")
    return blocks


def residents(l2: Any) -> str | Sequence[Any]:
    if isinstance(l2, list | tuple) or (isinstance(l2, str) and l2 in ("cold", "warm", "dirty")):
        return l2
    got = repr(l2) if isinstance(l2, str | int | None) else f"a {type(l2).__name__}"
    raise ValueError(f"`l2` must be one of cold, warm, dirty, or a list of arrays; got {got}")


def suppressed(codes: str | Iterable[str]) -> frozenset[str]:
    if not isinstance(codes, Iterable):
        raise TypeError(f"`suppress` must be a finding code or several, got {codes!r}")
    listed = frozenset([codes] if isinstance(codes, str) else codes)
    for code in listed:
        if code not in CODES:
            raise ValueError(f"`suppress` names the unknown code {code!r}; {nearest(code, CODES)}")
    return listed
