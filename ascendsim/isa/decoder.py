"""Operand checking, shared by every instruction definition."""

from collections.abc import Collection, Iterable
from typing import Any

from ascendsim.diagnostics import Fault, Problem
from ascendsim.isa.immediates import Immediate
from ascendsim.isa.instruction import Instruction, Shown
from ascendsim.isa.integers import integer, overflow
from ascendsim.isa.pipe import Pipe
from ascendsim.isa.steps import Step
from ascendsim.isa.work import Work
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import DType, type_name
from ascendsim.memory.spaces import GM, Space
from ascendsim.memory.units import BLOCK_BYTES


class Decoder:
    """Checks the operands of one call, and keeps them and their problems for the instruction."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.problems: list[Problem] = []
        self._operands: list[tuple[str, Shown]] = []
        self._immediate: Immediate | None = None

    def field(self, name: str, value: Any, bits: int, limit: int | None = None) -> int:
        """An unsigned field, which wraps as on the device. `limit` is a documented maximum."""
        number = integer(self.name, name, value)
        if number >> bits:
            self.problems.append(overflow(self.name, name, number, bits))
            number &= (1 << bits) - 1
        elif limit is not None and number > limit:
            message = f"`{name}` of {self.name} is {number}, above its limit of {limit}"
            self.problems.append(Problem("field-overflow", message, f"keep it within {limit}"))
        self.show(name, number)
        return number

    def switch(self, name: str, value: object) -> bool:
        """A C bool."""
        self.show(name, int(bool(value)))
        return bool(value)

    def immediate(self, name: str, dtype: DType) -> Immediate:
        """A scalar whose bits are not among the operands, but come with each issue."""
        self._immediate = Immediate(dtype)
        self.show(name, self._immediate)
        return self._immediate

    def pointer(
        self,
        name: str,
        value: Any,
        space: Space,
        align: int = BLOCK_BYTES,
        types: Collection[DType] | None = None,
    ) -> Address:
        """An address in `space`. The alignment of a GM operand is checked when it is issued."""
        if not isinstance(value, Address):
            hint = "; pass its GetPhyAddr()" if hasattr(value, "GetPhyAddr") else ""
            raise TypeError(f"`{name}` of {self.name} must be a pointer, got {value!r}{hint}")
        if value.space is not space:
            raise self.illegal(f"`{name}` must be in {space.name}, but is in {value.space.name}")
        if types is not None and value.dtype not in types:
            legal = ", ".join(sorted(type_name(dtype) for dtype in types))
            raise self.illegal(f"`{name}` cannot be {type_name(value.dtype)}", f"use {legal}")
        if space is not GM and value.address % align:
            raise Fault(
                "misaligned",
                f"`{name}` of {self.name} is at {space.name} byte {value.address}, "
                f"which is not a multiple of {align}",
                f"round buffer sizes and offsets up to {align} bytes",
            )
        self.show(name, value)
        return value

    def pointer_like(self, name: str, value: Any, like: Address) -> Address:
        """An address in the space of `like`, with its element type."""
        return self.pointer(name, value, like.space, types=(like.dtype,))

    def show(self, name: str, value: Shown) -> None:
        """List an operand in reports."""
        self._operands.append((name, value))

    def illegal(self, reason: str, help: str = "") -> Fault:
        """The fault to raise for something that the hardware cannot do."""
        return Fault("illegal-instruction", f"{self.name}: {reason}", help)

    def warn(self, code: str, message: str, help: str = "") -> None:
        self.problems.append(Problem(code, message, help, "warning"))

    def finish(self, pipe: Pipe, steps: Iterable[Step], work: Work, **extras: Any) -> Instruction:
        """The instruction. Steps that write nothing are dropped; `extras` are its other fields."""
        kept = tuple(step for step in steps if step.dst.size)
        operands, problems = tuple(self._operands), tuple(self.problems)
        return Instruction(
            self.name, pipe, kept, work, operands, problems, immediate=self._immediate, **extras
        )
