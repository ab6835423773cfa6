"""One launch of a Python kernel."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from ascendsim.diagnostics import Language
from ascendsim.frontends.python.missing_names import run_explaining
from ascendsim.frontends.python.player import PythonPlayer, Scopes, StateOf
from ascendsim.frontends.python.spinning import allowed_seconds, stopping_spins
from ascendsim.pipes.options import Options
from ascendsim.pipes.player import Player
from ascendsim.pipes.scalar import Core
from ascendsim.pipes.watchdog import Watchdog


def integers_among(variables: Sequence[object]) -> Hashable:
    return tuple(each for each in variables if type(each) is int)


class PythonFrontEnd:
    language: Language = "python"

    def __init__(
        self,
        function: Callable[..., object],
        arguments: Sequence[Any],
        state_of: StateOf = integers_among,
    ) -> None:
        self._run = partial(run_explaining, function, *arguments)
        self._state_of = state_of
        self._scopes = Scopes()
        self._watchdog: Watchdog | None = None  # once a core has started

    @contextmanager
    def opened(self, options: Options) -> Iterator["PythonFrontEnd"]:
        with stopping_spins(self._issued, allowed_seconds(options.max_instructions)):
            yield self

    def _issued(self) -> int:
        return self._watchdog.issued if self._watchdog else 0

    def player(self, core: Core) -> Player:
        self._watchdog = core.launch.watchdog
        return PythonPlayer(self._run, self._state_of, self._scopes, core)
