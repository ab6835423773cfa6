"""Error codes, and what the device says about itself."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

from ascendsim.chips import Chip
from ascendsim.report.result import Result

SUCCESS, INVALID_PARAMETER, CORE_EXCEPTION = 0, 107000, 507015


class Status:
    def __init__(self, listener: Callable[[Result], None] | None = None) -> None:
        self.listener = listener  # which is given each launch's result
        self.code, self.message = SUCCESS, ""
        self.refusals = 0

    def synchronize(self) -> int:
        return self.code

    def last_message(self, room: int) -> bytes:
        return c_string(self.message, room)

    def soc_name(self, room: int) -> bytes:
        return c_string(f"Ascend{Chip.load(None).name}", room)

    def core_count(self, is_vector: bool) -> int:
        chip = Chip.load(None)
        return chip.aiv_count if is_vector else chip.aic_count


def c_string(text: str, room: int) -> bytes:
    return text.encode(errors="replace")[: room - 1].ljust(room, b"\0")


def may_refuse(method: Callable[..., None]) -> Callable[..., int]:
    """Its first operand names the program's call. A refusal is told, and gives an error code."""

    @wraps(method)
    def serve(self: Any, call: str, *operands: Any) -> int:
        try:
            method(self, *operands)
        except (ValueError, TypeError, MemoryError) as error:
            self.status.refusals += 1
            self.status.message = f"{call}: {error}"
            print(f"error: {self.status.message}", file=sys.stderr)
            return INVALID_PARAMETER
        return SUCCESS

    return serve
