"""What the headers ask of Python, beyond the vendor's calls."""

from collections.abc import Callable
from typing import Any, NoReturn

from attrs import evolve

from ascendsim.ascendc import LocalTensor
from ascendsim.ascendc._copies.params import wrap_help
from ascendsim.ascendc._scalar.debug import assertion_failure
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Problem
from ascendsim.frontends.cpp.tiling_loads import load_tiling
from ascendsim.isa.integers import overflow
from ascendsim.memory.address import Buffer
from ascendsim.memory.dtypes import U8, bit_width
from ascendsim.memory.spaces import GM
from ascendsim.pipes.scalar import running_core


def _locate(tensor: LocalTensor | None) -> tuple[int, int, int]:
    if tensor is None or tensor._pointer is None:
        return 0, 0, 0
    return tensor._pointer.address, tensor.GetSize() * bit_width(tensor.dtype) // 8, tensor.position


def _warn_of_wrap(owner: str, name: str, value: int, bits: int) -> None:
    """Only a warning, since the field may go unused."""
    problem = overflow(owner, name, value, bits, wrap_help(owner, name))
    internal.report(evolve(problem, severity="warning"))


def _warn_of_index(array: str, index: int) -> None:
    """Only a warning, since running on into the next row of an array works in practice."""
    name = array.split("'")[1]
    message = f"the index {index} is outside this array, whose type is `{name}`"
    advice = "check the index, or make the array longer"
    internal.report(Problem("out-of-bounds", message, advice, severity="warning"))


def _fail(condition: str, *message: Any) -> NoReturn:
    raise assertion_failure(condition, *message)


def _constant_in_gm(name: str, content: memoryview) -> Pointer:
    table = running_core().launch.gm.constant(name, bytes(content))
    return Pointer(GM, table.start, U8, Buffer(name, table.start, table.stop))


SERVICES: dict[str, Callable[..., Any]] = {
    "locate": _locate,
    "assertion_failed": _fail,
    "field_wrapped": _warn_of_wrap,
    "bad_index": _warn_of_index,
    "keep": lambda value: value,
    "constant_in_gm": _constant_in_gm,
    "load_tiling": load_tiling,
}
