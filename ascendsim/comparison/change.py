"""One figure, on both sides."""

import math

from attrs import frozen


@frozen
class Change:
    before: float
    after: float

    @property
    def difference(self) -> float:
        return self.after - self.before

    @property
    def percent(self) -> float:
        """The difference as a percentage of `before`; infinite if only that is 0."""
        if not self.before:
            return math.inf if self.after else 0.0
        return 100 * self.difference / self.before
