"""The two sides of a race."""

from typing import NamedTuple

from ascendsim.isa.pipe import Pipe
from ascendsim.memory.regions import Region
from ascendsim.pipes.executions import Execution


class Access(NamedTuple):
    execution: Execution
    region: Region
    writes: bool

    @property
    def pipe(self) -> Pipe:
        return self.execution.plan.pipe

    @property
    def verb(self) -> str:
        return "writes" if self.writes else "reads"
