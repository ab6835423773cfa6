"""The `@kernel` decorator."""

import functools
import inspect
import linecache
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from typing import Any, overload

from ascendsim.diagnostics import Location
from ascendsim.diagnostics.sources import file_of
from ascendsim.frontends.python.front_end import PythonFrontEnd
from ascendsim.host.launchable import Launchable
from ascendsim.host.options import switch
from ascendsim.pipes.frontend import FrontEnd
from ascendsim.pipes.options import KERNEL_TYPES, Options
from ascendsim.pipes.scalar import in_kernel


class Kernel(Launchable):
    """A function that `ascendsim.launch` runs once on every core. Make one with `@kernel`."""

    def __init__(self, function: Callable[..., object], type: str, auto_sync: bool) -> None:
        if not callable(function):
            raise TypeError(f'@kernel takes a function, got {function!r}; write type="..."')
        if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
            raise TypeError("a kernel is a plain function: it needs no `yield` or `async`")
        linecache.checkcache()  # after an edit and a reload, reports must quote the new text
        functools.update_wrapper(self, function)
        self.function = function
        self.name: str = getattr(function, "__name__", "kernel")
        self.type = type
        self.auto_sync = auto_sync

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Inside a kernel, run the body as a helper function."""
        if not in_kernel():
            message = f"run the kernel with ascendsim.launch({self.name}, ...), not by calling it"
            raise RuntimeError(message)
        return self.function(*args, **kwargs)

    def __repr__(self) -> str:
        return f"<kernel {self.name}, {self.type}>"

    def _type_for(self, tiling_key: int) -> str:
        return self.type

    def _definition(self) -> Location:
        code = getattr(inspect.unwrap(self.function), "__code__", None)
        if code is None:
            return Location("<kernel>", 0, self.name)
        return Location(file_of(code), code.co_firstlineno, self.name)

    def _parameter_names(self) -> Collection[str]:
        return inspect.signature(self.function).parameters.keys()

    def _bind(self, args: Sequence[Any]) -> dict[str, Any]:
        signature = inspect.signature(self.function)
        try:
            bound = signature.bind(*args)
        except TypeError as error:
            message = f"the arguments do not fit kernel {self.name}{signature}: {error}"
            raise TypeError(message) from None
        named: dict[str, Any] = {}
        for name, value in bound.arguments.items():
            if signature.parameters[name].kind is inspect.Parameter.VAR_POSITIONAL:
                named |= {f"{name}[{i}]": each for i, each in enumerate(value)}
            else:
                named[name] = value
        return named

    def _front_end(
        self, arguments: Sequence[Any], options: Options
    ) -> AbstractContextManager[FrontEnd]:
        return PythonFrontEnd(self.function, arguments).opened(options)


@overload
def kernel(
    function: Callable[..., object], /, *, type: str = ..., auto_sync: bool = ...
) -> Kernel: ...
@overload
def kernel(
    *, type: str = ..., auto_sync: bool = ...
) -> Callable[[Callable[..., object]], Kernel]: ...
def kernel(
    function: Callable[..., object] | None = None,
    /,
    *,
    type: str = "AIV_ONLY",
    auto_sync: bool = True,
) -> Kernel | Callable[[Callable[..., object]], Kernel]:
    """Declare a kernel, bare or with options.

    `type` says which cores a block starts: AIV_ONLY, AIC_ONLY, MIX_AIC_1_1, MIX_AIC_1_2, or
    MIX_AIV_1_0 and MIX_AIC_1_0, which are the first two with cross-core flags enabled.
    `auto_sync` is the compiler option that orders Ascend C tensor calls within V, and against
    the scalar unit. It never applies to raw intrinsics.
    """
    name = type.upper().removeprefix("KERNEL_TYPE_") if isinstance(type, str) else type
    if not isinstance(name, str) or name not in KERNEL_TYPES:
        raise ValueError(f"unknown kernel type {type!r}; use one of {', '.join(KERNEL_TYPES)}")
    declare = functools.partial(Kernel, type=name, auto_sync=switch("auto_sync", auto_sync))
    return declare if function is None else declare(function)
