"""Checks on the shapes and type sizes that host functions are given."""

from collections.abc import Sequence
from operator import index
from typing import SupportsIndex, TypeAlias

Shape: TypeAlias = Sequence[SupportsIndex]


def axes(call: str, shape: Shape, names: str) -> list[int]:
    """The leading sizes of `shape`, one for each word of `names`."""
    wanted = names.split()
    sizes = [index(size) for size in shape[: len(wanted)]]
    if len(sizes) < len(wanted) or min(sizes) < 1:
        expected = ", ".join(wanted)
        raise ValueError(f"{call} takes a shape [{expected}] of positive sizes, got {list(shape)}")
    return sizes


def is_half(call: str, type_size: int) -> bool:
    """Whether `type_size` is that of half. The only other choice is float."""
    check_type_size(call, type_size)
    return type_size == 2


def check_type_size(call: str, type_size: int, sizes: Sequence[int] = (2, 4)) -> None:
    if type_size not in sizes:
        allowed = " or ".join(map(str, sizes))
        raise ValueError(f"{call} takes a type size of {allowed} bytes, got {type_size}")
