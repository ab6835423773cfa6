"""`asc.jit`: a function that `function[blocks](...)` launches, and that a kernel may call."""

import functools
from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import attrs
import numpy as np

from ascendsim import ascendc, cce
from ascendsim.diagnostics import Finding
from ascendsim.diagnostics.wording import nearest
from ascendsim.frontends.pyasc import inserted_sync
from ascendsim.frontends.pyasc.calls import lifted
from ascendsim.frontends.pyasc.matmul import register_matmul
from ascendsim.frontends.pyasc.runtime import KernelType, current_chip
from ascendsim.frontends.pyasc.scalars import ConstExpr, PlainValue, at_run_time
from ascendsim.frontends.pyasc.source import Source, reachable
from ascendsim.frontends.pyasc.spelling import in_pyasc
from ascendsim.frontends.pyasc.state import RUNNING, Running, running
from ascendsim.frontends.pyasc.structs import Struct
from ascendsim.frontends.pyasc.tensors import LocalTensorAuto
from ascendsim.frontends.python.front_end import PythonFrontEnd, integers_among
from ascendsim.frontends.python.kernels import Kernel
from ascendsim.host.arguments import as_array
from ascendsim.host.launching import launch
from ascendsim.pipes.frontend import FrontEnd
from ascendsim.pipes.options import Options

_WORD = np.dtype("u8")
_KERNEL_TYPES = {"MIX_AIV_HARD_SYNC": "MIX_AIV_1_0", "MIX_AIC_HARD_SYNC": "MIX_AIC_1_0"}


@attrs.frozen
class CodegenOptions:
    capture_exceptions: bool = True
    ir_multithreading: bool = True


@attrs.frozen(kw_only=True)
class CompileOptions:
    kernel_type: KernelType | None = None
    auto_sync: bool | None = True
    insert_sync: bool | None = None
    matmul_cube_only: bool = False
    # The rest steer a compiler, and there is none.
    always_compile: bool = False
    auto_sync_log: str | None = ""
    bisheng_options: tuple[str, ...] | None = None
    debug: bool = False
    opt_level: int | None = 3
    print_ir_before_all: bool = False
    run_passes: bool = True
    strip_loc: bool = False
    verify_sync: bool = False


@attrs.frozen
class LaunchOptions:
    core_num: int = 0
    stream: object = None


_COMPILE_OPTIONS = attrs.fields_dict(CompileOptions).keys()
_OPTIONS = _COMPILE_OPTIONS | attrs.fields_dict(CodegenOptions).keys()


def jit(fn: Callable[..., Any] | None = None, **options: Any) -> Any:
    for name in options.keys() - _OPTIONS:
        raise TypeError(f"asc.jit has no option `{name}`; {nearest(name, _OPTIONS)}")
    return functools.partial(JITFunction, **options) if fn is None else JITFunction(fn, **options)


class JITFunction:
    def __init__(self, fn: Callable[..., Any], **options: Any) -> None:
        self.fn, self._source, self._options = fn, Source(fn), options
        self._names = list(self._source.signature.parameters)
        functools.update_wrapper(self, fn)

    def __getitem__(self, where: Any) -> Callable[..., None]:
        options = LaunchOptions(*where) if isinstance(where, tuple) else LaunchOptions(where)
        return functools.partial(self._launch, options.core_num)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """In a kernel, an ordinary call. Only its constants keep Python's arithmetic."""
        bodies = running(f"calling `{self.fn.__name__}`").bodies
        if self not in bodies:
            bodies[self] = self._source.body()
        placed = [self._passed(*each) for each in zip(self._names, args, strict=False)]
        named = {name: self._passed(name, value) for name, value in kwargs.items()}
        result = bodies[self](*placed, *args[len(placed) :], **named)
        return tuple(map(at_run_time, result)) if type(result) is tuple else at_run_time(result)

    def _passed(self, name: str, value: Any) -> Any:
        is_constant = name in self._source.constants or isinstance(value, ConstExpr)
        return ConstExpr.unwrap(value) if is_constant else at_run_time(value)

    def _launch(self, blocks: int, /, *args: Any, **kwargs: Any) -> None:
        __tracebackhide__ = True
        options = self._options | {name: kwargs.pop(name) for name in _OPTIONS & kwargs.keys()}
        try:
            bound = self._source.signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"the arguments do not fit `{self.fn.__name__}`: {error}") from None
        bound.apply_defaults()
        compiling = CompileOptions(**{name: options[name] for name in _COMPILE_OPTIONS & options})
        kernel = _Specialised(self, bound.arguments, compiling)
        try:
            launch(kernel, *kernel.arguments.values(), block_dim=blocks, chip=current_chip())
        finally:
            kernel.write_back()


class _Specialised(Kernel):
    """A jit function with the arguments and options of one launch."""

    def __init__(self, jitted: JITFunction, given: dict[str, Any], options: CompileOptions) -> None:
        self._jitted, self._given, self._options = jitted, given, options
        self._constants = {
            name: ConstExpr.unwrap(value)
            for name, value in given.items()
            if name in jitted._source.constants or isinstance(value, ConstExpr)
        }
        self.arguments = {
            name: _for_device(name, value)
            for name, value in given.items()
            if name not in self._constants
        }
        called = reachable(jitted._source, self._constants)
        self._inserts_sync = options.insert_sync
        if options.insert_sync is None:
            self._inserts_sync = any(each is LocalTensorAuto for each in called)
        if options.kernel_type is not None:
            kind = KernelType(options.kernel_type).name
        elif any(each is register_matmul for each in called):
            kind = "AIC_ONLY" if options.matmul_cube_only else "MIX_AIC_1_2"
        else:
            kind = "AIV_ONLY"
        super().__init__(jitted.fn, _KERNEL_TYPES.get(kind, kind), bool(options.auto_sync))

    def write_back(self) -> None:
        """Copy results into the arrays that had to be packed."""
        for name, packed in self.arguments.items():
            array = as_array(self._given[name])
            if array is not None and not array.flags.c_contiguous and array.flags.writeable:
                array[...] = packed

    def _bind(self, args: Sequence[Any]) -> dict[str, Any]:
        return self.arguments

    def _front_end(
        self, arguments: Sequence[Any], options: Options
    ) -> AbstractContextManager[FrontEnd]:
        play = functools.partial(self._play, {})
        return PythonFrontEnd(play, arguments, _numbers_among).opened(options)

    def _play(self, bodies: dict[object, Callable[..., Any]], *arguments: Any) -> None:
        state = Running(bodies, self._options.matmul_cube_only)
        RUNNING.set(state)
        if self._inserts_sync:
            state.sync = inserted_sync.InsertedSync(state)
        values = {name: ConstExpr(value) for name, value in self._constants.items()}
        for name, value in zip(self.arguments, arguments, strict=True):
            given = self._given[name]
            values[name] = _loaded(given, value) if isinstance(given, Struct) else lifted(value)
        try:
            self._jitted(**values)
        except (TypeError, ValueError) as error:
            error.args = tuple(in_pyasc(each) if type(each) is str else each for each in error.args)
            raise
        if self._inserts_sync:
            ascendc.PipeBarrier(cce.PIPE_ALL)

    def _reworded(self, finding: Finding) -> Finding:
        notes = tuple(map(in_pyasc, finding.notes))
        is_local = len({label.core for label in finding.labels}) == 1
        if self._inserts_sync and finding.code == "race" and is_local:
            notes += (inserted_sync.NOTE,)
        message, help = in_pyasc(finding.message), in_pyasc(finding.help)
        return attrs.evolve(finding, message=message, help=help, notes=notes)


def _for_device(name: str, value: Any) -> Any:
    """An argument as `launch` takes it. pyasc packs arrays, and passes a struct through GM."""
    if isinstance(value, Struct):
        packed = value.pack()
        return np.frombuffer(packed + bytes(-len(packed) % _WORD.itemsize), _WORD)
    if (array := as_array(value)) is not None:
        return array if array.flags.c_contiguous else np.ascontiguousarray(array)
    if type(value) is int and not -(2**31) <= value < 2**31:
        raise OverflowError(f"`{name}` is {value}, but an int is passed in 32 bits; use np.int64")
    if isinstance(value, int | float | np.generic):
        return value
    raise TypeError(
        f"`{name}` is a {type(value).__name__}, but a kernel takes tensors, arrays, numbers and "
        "structs; annotate any other parameter as asc.ConstExpr"
    )


def _loaded(struct: Struct, at: cce.Pointer) -> Any:
    """A core's own copy of a struct, which its scalar unit reads from GM."""
    words = np.array([at[i] for i in range(-(-len(struct.pack()) // _WORD.itemsize))], _WORD)
    return struct._over(struct._layout.from_buffer_copy(words.tobytes()))


def _numbers_among(variables: Sequence[object]) -> Hashable:
    return integers_among(variables), *(v._native for v in variables if type(v) is PlainValue)
