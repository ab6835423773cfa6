"""What the reports need to know of plans, so that the plans themselves need not be kept."""

from collections import Counter

from ascendsim.isa.instruction import Instruction
from ascendsim.isa.work import CubeWork, VectorWork
from ascendsim.memory.address import Buffer
from ascendsim.memory.dtypes import DType
from ascendsim.memory.spaces import GM, REG, Space


class Tally:
    def __init__(self) -> None:
        self.vector_operations: Counter[DType] = Counter()
        self.cube_operations: Counter[tuple[DType, bool]] = Counter()  # by type and HF32 mode
        self.written: set[tuple[Space, int, int, Buffer | None]] = set()

    def add(self, instruction: Instruction, issues: int) -> None:
        work = instruction.work
        if isinstance(work, VectorWork):
            self.vector_operations[work.dtype] += issues * work.elements
        elif isinstance(work, CubeWork):
            self.cube_operations[work.dtype, work.hf32] += issues * 2 * work.m * work.k * work.n
        for region, writes in instruction.accesses:
            if writes and region.space not in (GM, REG):
                self.written.add((region.space, region.start, region.stop, region.buffer))
