"""What the host side of every kernel needs."""

import math
import operator
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

import ascendsim

Array: TypeAlias = NDArray[Any]
Sizes: TypeAlias = tuple[int, ...]

BLOCK_BYTES = 32
_A2_UB_BYTES = 192 * 1024


def ceil_div(value: int, divisor: int) -> int:
    return -(-value // divisor)


def round_up(value: int, multiple: int) -> int:
    return ceil_div(value, multiple) * multiple


def integer(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` must be an integer, got {value!r}") from None


def positive(name: str, value: Any) -> int:
    number = integer(name, value)
    if number < 1:
        raise ValueError(f"`{name}` must be at least 1, got {number}")
    return number


def chip_of(launch_options: Mapping[str, Any]) -> ascendsim.Chip:
    """The chip that a launch with these options will run on."""
    return ascendsim.Chip.load(launch_options.get("chip"))


def ai_cores(chip: ascendsim.Chip) -> int:
    """How many cube cores have two vector cores of their own."""
    return min(chip.aic_count, chip.aiv_count // 2)


def core_limit(launch_options: Mapping[str, Any], on_chip: int) -> int:
    """How many cores a tiling may use: all on the chip, or fewer if `block_dim` says so."""
    return min(positive("block_dim", launch_options.get("block_dim", on_chip)), on_chip)


def scaled_to_ub(size: int, chip: ascendsim.Chip) -> int:
    """A tile size that suits the presets' UB, halved until it suits this chip's."""
    return size >> (ceil_div(_A2_UB_BYTES, chip.ub_bytes) - 1).bit_length()


def require_bytes(chip: ascendsim.Chip, **needed: int) -> None:
    """For a kernel that places its own buffers: `l1=n` asks that the chip has n bytes of L1."""
    for memory, size in needed.items():
        if (capacity := getattr(chip, f"{memory}_bytes")) < size:
            raise _too_small(chip, f"it needs {size} bytes of {memory.upper()}, not {capacity}")


def launch(kernel: ascendsim.Kernel, *args: Any, **launch_options: Any) -> ascendsim.Result:
    """`ascendsim.launch`, but a chip that cannot hold the kernel's buffers is bad input."""
    __tracebackhide__ = True
    try:
        result = ascendsim.launch(kernel, *args, **launch_options)
    except ascendsim.KernelError as error:
        _refuse_small_chip(error.result)
        raise
    _refuse_small_chip(result)
    return result


def _refuse_small_chip(result: ascendsim.Result) -> None:
    for finding in result.errors:
        if finding.code == "buffer-overflow":
            raise _too_small(result.chip, finding.message) from None


def _too_small(chip: ascendsim.Chip, reason: str) -> ValueError:
    return ValueError(f"chip {chip.name} is too small for this kernel and shape: {reason}")


def as_array(value: Any) -> Array:
    """An array or CPU torch tensor as a C-contiguous array, copied only if it must be."""
    if any(kind.__module__ == "torch" for kind in type(value).__mro__):
        return ascendsim.from_torch(value.resolve_conj().resolve_neg().contiguous())
    return np.asarray(value, order="C")


def axes(shape: Sizes, names: str) -> Sizes:
    """`shape`, if it has a size for each of the comma-separated `names`."""
    if len(shape) != len(names.split(",")):
        raise ValueError(f"the shape must be {names}, got {','.join(map(str, shape))}")
    return shape


def random_array(rng: np.random.Generator, shape: Sizes, dtype: DTypeLike) -> Array:
    """Normally distributed floats, or integers from their type's whole range."""
    kind = np.dtype(dtype)
    if "int" in kind.name:  # int4 has no kind of its own
        bits = np.frombuffer(rng.bytes(math.prod(shape) * kind.itemsize), np.uint8)
        return (bits & (0xF if kind.name == "int4" else 0xFF)).view(kind).reshape(shape)
    if kind.kind == "c":
        return rng.standard_normal((*shape, 2), np.float32).view(np.complex64)[..., 0].astype(kind)
    return rng.standard_normal(shape, np.float32).astype(kind)


def rotary_tables(tokens: int, head_dim: int, dtype: DTypeLike) -> tuple[Array, Array]:
    """Llama 3's cosines and sines, each [tokens, head_dim]."""
    frequencies = 500_000.0 ** (-np.arange(0, head_dim, 2) / head_dim)
    angles = np.tile(np.outer(np.arange(tokens), frequencies), 2)[:, :head_dim]
    return np.cos(angles).astype(dtype), np.sin(angles).astype(dtype)


def same_bits(output: Array, expected: Array) -> bool:
    return (
        output.dtype == expected.dtype
        and output.shape == expected.shape
        and output.tobytes() == expected.tobytes()
    )


def same_values(output: Array, expected: Array) -> bool:
    """Like `same_bits`, but all NaNs are alike, and so are both zeros."""
    if output.dtype != expected.dtype or output.shape != expected.shape:
        return False
    with np.errstate(invalid="ignore"):
        return bool(np.all((output == expected) | ((output != output) & (expected != expected))))
