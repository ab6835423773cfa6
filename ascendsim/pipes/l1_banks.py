"""L1 bank conflicts: a bank does one read or one write at a time."""

from collections import deque

from ascendsim.chips.records import L1Banks
from ascendsim.isa.instruction import Instruction
from ascendsim.memory.spaces import L1


def slabs_of(instruction: Instruction, banks: L1Banks) -> int:
    """A bit for each slab of L1 that the instruction touches. A transfer uses all its banks."""
    slabs = 0
    for region, _ in instruction.accesses:
        if region.space is L1 and region.nbytes:
            first, last = region.start // banks.slab_bytes, (region.stop - 1) // banks.slab_bytes
            slabs |= (2 << last) - (1 << first)
    return slabs


class L1Traffic:
    """Where a core's reads of L1 meet data arriving from GM, each loses the other's cycles."""

    def __init__(self, banks: L1Banks) -> None:
        self._bytes_per_cycle = banks.bytes_per_cycle
        # When each write begins and ends, its slabs, and the share of their cycles that it takes.
        self._writes: deque[tuple[int, int, int, float]] = deque()
        # When each read that met a write began, and the cycles that it took of the banks.
        self._reads: deque[tuple[int, float]] = deque()

    def write(self, now: int, latency: int, end: int, slabs: int, nbytes: int) -> None:
        writes, begin = self._writes, now + latency
        while writes and writes[0][1] <= now:
            writes.popleft()
        if end > begin:
            writes.append((begin, end, slabs, nbytes / self._bytes_per_cycle / (end - begin)))

    def read(self, start: int, cycles: int, slabs: int, nbytes: int) -> int:
        """The cycles that it loses, at the rate of writing that it starts in."""
        taken = 0.0
        for begin, end, written, share in self._writes:
            if begin < start < end and written & slabs:
                taken += share
        if taken:
            self._reads.append((start, nbytes / self._bytes_per_cycle))
        return round(cycles * taken)

    def lost_by_writes(self, now: int) -> int:
        """Since the last call. A write's end is fixed when it starts, so the next one pays."""
        lost, reads = 0.0, self._reads
        while reads and reads[0][0] < now:
            lost += reads.popleft()[1]
        return round(lost)
