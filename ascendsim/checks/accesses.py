"""The two sides of a race."""

from typing import NamedTuple

from ascendsim.isa.pipe import Pipe
from ascendsim.memory.regions import Region
from ascendsim.pipes.flights import Flight


class Access(NamedTuple):
    flight: Flight
    region: Region
    writes: bool

    @property
    def pipe(self) -> Pipe:
        return self.flight.plan.pipe

    @property
    def verb(self) -> str:
        return "writes" if self.writes else "reads"
