"""How a composite call passes data between the scalar unit and the other pipes."""

from typing import Any

from ascendsim.cce import EVENT_ID6, PIPE_MTE3, PIPE_S, PIPE_V, set_flag, wait_flag

V_S, S_V, S_MTE3 = (PIPE_V, PIPE_S), (PIPE_S, PIPE_V), (PIPE_S, PIPE_MTE3)


def hand_over(*pairs: tuple[int, int]) -> None:
    """Set and await a flag between each pair of pipes.

    The id is the reserved one, so that it needs no `TPipe` and meets none of the kernel's own.
    """
    for setter, waiter in pairs:
        set_flag(setter, waiter, EVENT_ID6)
        wait_flag(setter, waiter, EVENT_ID6)


def or_zero(loaded: Any) -> int:
    """A loaded integer; with data=False it is unknown, and any value takes the same time."""
    return loaded if isinstance(loaded, int) else 0
