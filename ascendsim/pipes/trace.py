"""The timeline's storage: one packed row for each thing that a pipe does."""

import struct

import numpy as np

from ascendsim.isa.instruction import Instruction
from ascendsim.isa.pipe import Pipe

ROW = np.dtype(
    [
        ("op", "<u4"),  # index of the Op
        ("site", "<u4"),  # index of the Site
        ("issued", "<i8"),
        ("start", "<i8"),  # a wait or barrier spans the time for which it blocks
        ("end", "<i8"),  # a set ends when its flag rises
        ("occupancy", "<u4"),  # cycles from start until the pipe takes its next instruction
        ("delay", "<u4"),  # cycles lost to bank conflicts or to other cores' GM traffic
        # GM address; for a cross-core wait, the core that ended it; for a TQue's wait, 1.
        ("detail", "<i8"),
    ]
)
pack_row = struct.Struct("<IIqqqIIq").pack


class Op:
    """What a row stands for: an instruction, or a synchronising call and its arguments.

    `flag` is (source, destination, id) for `set_flag` and `wait_flag`; `counter` is (mode, id)
    for `ffts_cross_core_sync` and (None, id) for `wait_flag_dev`.
    """

    def __init__(
        self,
        index: int,
        name: str,
        instruction: Instruction | None = None,
        flag: tuple[Pipe, Pipe, int] | None = None,
        counter: tuple[int | None, int] | None = None,
        immediate: int = 0,
    ) -> None:
        self.index, self.name, self.instruction = index, name, instruction
        self.flag, self.counter, self.immediate = flag, counter, immediate


class OpTable:
    def __init__(self) -> None:
        self.ops: list[Op] = []
        self._syncs: dict[tuple[object, ...], int] = {}
        self._by_immediate: dict[Instruction, dict[int, int]] = {}

    def instruction(self, instruction: Instruction) -> int:
        self.ops.append(Op(len(self.ops), instruction.name, instruction))
        return len(self.ops) - 1

    def with_immediate(self, instruction: Instruction, bits: int) -> int:
        index = self._by_immediate.setdefault(instruction, {}).setdefault(bits, len(self.ops))
        if index == len(self.ops):
            self.ops.append(Op(index, instruction.name, instruction, immediate=bits))
        return index

    def sync(
        self,
        name: str,
        flag: tuple[Pipe, Pipe, int] | None = None,
        counter: tuple[int | None, int] | None = None,
    ) -> int:
        index = self._syncs.setdefault((name, flag, counter), len(self.ops))
        if index == len(self.ops):
            self.ops.append(Op(index, name, None, flag, counter))
        return index
