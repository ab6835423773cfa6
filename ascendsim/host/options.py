"""Checks the options of a launch."""

import operator
from collections.abc import Collection, Iterable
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
    if kernel_type.aics and kernel_type.aivs:
        limit = min(chip.aic_count, chip.aiv_count // kernel_type.aivs)
        if blocks > limit:
            raise ValueError(
                f"`block_dim` is {blocks}, but a {kernel_type.name} kernel cannot have more "
                f"blocks than the {limit} AI Cores of {chip.name}"
            )
    return blocks


def suppressed(codes: str | Iterable[str]) -> frozenset[str]:
    if not isinstance(codes, Iterable):
        raise TypeError(f"`suppress` must be a finding code or several, got {codes!r}")
    listed = frozenset([codes] if isinstance(codes, str) else codes)
    for code in listed:
        if code not in CODES:
            raise ValueError(f"`suppress` names the unknown code {code!r}; {nearest(code, CODES)}")
    return listed
