"""What `launch` asks of a kernel, whatever its language."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from typing import Any

from ascendsim.diagnostics import Finding, Location
from ascendsim.pipes.frontend import FrontEnd
from ascendsim.pipes.options import Options


class Launchable(ABC):
    name: str
    auto_sync: bool
    _has_padded_arrays = False

    @abstractmethod
    def _type_for(self, tiling_key: int) -> str:
        """A key of `KERNEL_TYPES`."""

    @abstractmethod
    def _definition(self) -> Location: ...

    @abstractmethod
    def _parameter_names(self) -> Collection[str]: ...

    @abstractmethod
    def _bind(self, args: Sequence[Any]) -> dict[str, Any]:
        """A launch's arguments by name, in order. The arrays among the values become GM."""

    @abstractmethod
    def _front_end(
        self, arguments: Sequence[Any], options: Options
    ) -> AbstractContextManager[FrontEnd]:
        """Open for one launch. `arguments` are those of `_bind`, with pointers for the arrays."""

    def _reworded(self, finding: Finding) -> Finding:
        """A finding in the names that the kernel's author knows."""
        return finding
