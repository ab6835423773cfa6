"""What follows the strides in some overloads of the vector intrinsics."""

from typing import Any


def option_first(option: Any, tail: tuple[Any, ...]) -> tuple[Any, ...]:
    """An intrinsic's closing option, then its repeat and strides.

    After a packed `config`, the option arrives in the place of the first stride.
    """
    if tail[2] is None and tail[1] is not None and all(value is None for value in tail[3:]):
        return tail[1], tail[0], None
    return option, *tail
