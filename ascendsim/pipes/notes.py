"""The steps of one scalar unit as they are taken, for its journal."""

from typing import Any, Final

from ascendsim.diagnostics import Site
from ascendsim.isa.pipe import Pipe
from ascendsim.pipes.entries import GmOperand

MOST_STEPS = 1 << 18
_FULL_JOURNALS = 8  # more cores than this share the steps of so many
WIDTH: Final = 6


class Notes:
    """The first steps of one of `cores` cores: `MOST_STEPS` at most."""

    def __init__(self, kept: bool, cores: int) -> None:
        # The fields of the steps, one after another, so that the collector has nothing to visit.
        self.fields: list[Any] = []
        self.count = 0
        self._limit = MOST_STEPS * _FULL_JOURNALS // max(cores, _FULL_JOURNALS) if kept else 0

    def add(self, kind: int, pipe: Pipe, subject: Any, site: Site, gm: GmOperand | None) -> None:
        if self.count < self._limit:
            allocation, address = (gm[0], gm[1]) if gm is not None else (None, 0)
            self.fields.extend((kind, pipe, subject, site, allocation, address))
            self.count += 1

    def close(self) -> None:
        """Note no further step."""
        self._limit = self.count

    @property
    def are_whole(self) -> bool:
        return self.count < self._limit
