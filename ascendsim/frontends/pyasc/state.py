"""What pyasc's compiler would know about a kernel, as one core runs it."""

import builtins
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any, Protocol

from attrs import Factory, define

from ascendsim import ascendc, cce
from ascendsim.frontends.pyasc.scalars import INT32, DataType, PlainValue
from ascendsim.memory.dtypes import DType


class Origin:
    """Where a tensor came from, which decides what follows a write to it."""

    def use(self, storing: bool = False) -> None:
        """Called before each use of the tensor; `storing` if that is a copy to GM."""

    def wrote(self, loading: bool) -> None:
        """Called after each write to the tensor; `loading` if that was a copy from GM."""
        if cce.ASCEND_IS_AIV:
            ascendc.PipeBarrier(cce.PIPE_V)


class SyncInserter(Protocol):
    def place(self, dtype: DType, count: int) -> tuple[ascendc.LocalTensor, Origin]: ...

    def around(
        self, call: str, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> AbstractContextManager[None]: ...


@define
class Running:
    bodies: dict[object, Callable[..., Any]]  # of the jit functions called so far in the launch
    cube_only: bool
    sync: SyncInserter | None = None
    unrolled: list[int] = Factory(list)  # the turn of each `static_range` in progress
    live_pipe: ascendc.TPipe | None = None
    addressed: DataType | None = None  # the type of the last local tensor to give its address

    def pipe(self) -> ascendc.TPipe:
        """The compiler makes every TPipe of a kernel the same one."""
        if self.live_pipe is None:
            self.live_pipe = ascendc.TPipe()
        return self.live_pipe


# Each core's greenlet has a context of its own.
RUNNING: ContextVar[Running | None] = ContextVar("pyasc", default=None)


def running(what: str) -> Running:
    state = RUNNING.get()
    if state is None:
        raise RuntimeError(f"{what} works only inside a kernel: launch one as kernel[blocks](...)")
    return state


def run_time_range(*bounds: Any) -> Iterator[PlainValue]:
    """`asc.range`, and `range` in a kernel."""
    turns = builtins.range(*bounds)
    if turns.step < 0:
        raise ValueError(f"pyasc's loops count only upward, but this step is {turns.step}")
    return (PlainValue(turn, INT32) for turn in turns)


def static_range(*bounds: int) -> Iterator[int]:
    """A loop that the compiler unrolls, so that its variable is a constant."""
    unrolled = running("static_range").unrolled
    for turn in builtins.range(*bounds):
        unrolled.append(turn)
        yield turn
        unrolled.pop()
