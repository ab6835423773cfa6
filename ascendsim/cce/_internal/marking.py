"""The decorator of Ascend C calls. It is not compiled, so that each call stays a plain function."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from ascendsim.cce._internal.calls import ApiCall

P = ParamSpec("P")
R = TypeVar("R")


def api(on: str | None = None, **synonyms: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Mark an Ascend C call: what it issues belongs to the caller's line and gets auto-sync.

    With `on`, "aiv" or "aic", the call does nothing on the other kind of core; it is left on
    the call as `core_kind`. `synonyms` are further keywords, each with the parameter that it
    stands for.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        run = ApiCall(function, on, synonyms).run

        @functools.wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> Any:
            return run(args, kwargs)

        vars(call).update(core_kind=on, synonyms=synonyms)
        return call

    return decorate
