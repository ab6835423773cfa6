"""Finding the value of one constant at which a simulation's error vanishes."""

from collections.abc import Callable
from functools import cache

from ascendsim.calibration.constants import Constant

# An error this small is no reason to move a constant.
_CLOSE = 0.001
# Noise may put a measurement this far beyond all that a constant can reach.
_NOISE = 0.01
# How far a constant may move, as a factor. More says that the measurement is of something else.
_REACH = 16
_MOST_STEPS = 12
_DIGITS = 4


def solve(error_at: Callable[[float], float], start: Constant) -> float | None:
    """The relative error must be monotonic in the value. None if no value brings it near 0."""
    error = cache(error_at)
    if abs(error(start.value)) <= _CLOSE:
        return start.value

    def allowed(value: float) -> float:
        value = min(max(value, start.low), start.high)
        return round(value) if start.whole else float(f"{value:.{_DIGITS}g}")

    def crosses(value: float) -> bool:
        return error(value) * error(start.value) <= 0

    # Small whole numbers, 0 among them, move by a sum as well.
    slack = 1 if start.whole else 0
    ends = [
        allowed(end)
        for factor in (2, _REACH)
        for end in ((start.value + slack) * factor, start.value / factor - slack)
    ]
    near, far = start.value, next(filter(crosses, ends), None)
    if far is None:
        return near if abs(error(near)) <= _NOISE else None

    for step in range(_MOST_STEPS):
        if abs(error(near)) <= _CLOSE or abs(error(far)) <= _CLOSE:
            break
        # Time is linear in a latency, and in the inverse of a rate. A kink needs halving.
        share = error(near) / (error(near) - error(far)) if step % 3 < 2 else 0.5
        if (error(far) - error(near)) * (far - near) < 0 < near * far:
            guess = allowed(1 / (1 / near + share * (1 / far - 1 / near)))
        else:
            guess = allowed(near + share * (far - near))
        if start.whole and abs(far - near) > 1:
            guess = min(max(guess, min(near, far) + 1), max(near, far) - 1)
        near, far = (near, guess) if crosses(guess) else (guess, far)
    return min(near, far, key=lambda value: abs(error(value)))
