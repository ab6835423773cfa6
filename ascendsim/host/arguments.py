"""Maps a launch's arrays into GM."""

import ctypes
import sys
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ascendsim.cce import Pointer
from ascendsim.host.empties import state_of
from ascendsim.memory.address import Buffer
from ascendsim.memory.dtypes import BF16, F32, F64, S4, U8, Array, DType, element_type
from ascendsim.memory.spaces import GM
from ascendsim.memory.storage import Allocation, GlobalMemory
from ascendsim.memory.units import round_up

_ALIGNMENT = 512
_GAP = 64 * 1024
# Types that the core does not have, and the ones that their bytes are made of.
_STORED_AS: dict[DType, DType] = {np.dtype("c8"): F32, np.dtype("c16"): F64, np.dtype(bool): U8}


class _Argument(NamedTuple):
    position: int
    name: str
    array: Array
    dtype: DType
    host_address: int


def is_torch_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")  # whoever has a tensor has imported it
    return torch is not None and isinstance(value, torch.Tensor)


def from_torch(tensor: Any) -> Array:
    """A NumPy array over the memory of a CPU torch tensor, bfloat16 included."""
    if tensor.device.type != "cpu":
        raise ValueError(f"a tensor must be on the CPU, but this one is on {tensor.device}")
    import torch  # the caller has a tensor, so it is installed

    tensor = tensor.detach()
    array: Array = (
        tensor.view(torch.int16).numpy().view(BF16)
        if tensor.dtype is torch.bfloat16
        else tensor.numpy()
    )
    return array


def map_arguments(args: Mapping[str, Any], moves_data: bool) -> tuple[GlobalMemory, list[Any]]:
    """GM for a launch, and the values of `args` with a pointer in place of each array."""
    arrays = []
    for position, (name, value) in enumerate(args.items()):
        if is_torch_tensor(value):
            value = from_torch(value)
        if isinstance(value, np.ndarray):
            arrays.append(_Argument(position, name, value, _check(name, value), value.ctypes.data))

    passed, allocations, start = list(args.values()), [], _GAP
    for group in _sharing_memory(arrays):
        allocation = _allocate(group, start, moves_data)
        allocations.append(allocation)
        for argument in group:
            address = start + argument.host_address - group[0].host_address
            extent = Buffer(argument.name, allocation.start, allocation.stop)
            passed[argument.position] = Pointer(GM, address, argument.dtype, extent)
        start = round_up(allocation.stop, _ALIGNMENT) + _GAP
    return GlobalMemory(allocations), passed


def _check(name: str, array: Array) -> DType:
    """The element type of the pointer to `array`, if it can be mapped."""
    if not array.dtype.isnative:
        raise ValueError(
            f"`{name}` is byte-swapped ({array.dtype.str}), but the device is little-endian; "
            f"pass {name}.astype({name}.dtype.newbyteorder())"
        )
    if array.dtype == S4:
        raise TypeError(
            f"`{name}` holds one int4 a byte, but the device packs two; pass the packed bytes "
            "as uint8 and use `.cast(int4b_t)` in the kernel"
        )
    try:
        dtype = _STORED_AS.get(array.dtype) or element_type(array.dtype)
    except TypeError:
        raise TypeError(
            f"`{name}` has the unsupported dtype {array.dtype}; use floats or integers"
        ) from None
    if not array.flags.c_contiguous:
        raise ValueError(
            f"`{name}` is not C-contiguous (shape {array.shape}, strides {array.strides}); "
            f"pass np.ascontiguousarray({name})"
        )
    return dtype


def _sharing_memory(arrays: list[_Argument]) -> list[list[_Argument]]:
    """Groups of overlapping arrays, each by address, in an order that addresses do not affect."""
    groups: list[list[_Argument]] = []
    reach = 0
    for argument in sorted(arrays, key=lambda each: each.host_address):
        if not argument.array.nbytes:
            groups.insert(0, [argument])
            continue
        if argument.host_address >= reach:
            groups.append([])
        groups[-1].append(argument)
        reach = max(reach, argument.host_address + argument.array.nbytes)
    return sorted(groups, key=lambda group: min(each.position for each in group))


def _allocate(group: list[_Argument], start: int, moves_data: bool) -> Allocation:
    first = group[0].host_address
    size = max(each.host_address + each.array.nbytes for each in group) - first
    memory = (ctypes.c_uint8 * size).from_address(first)
    memory.owners = [each.array for each in group]  # type: ignore[attr-defined]
    data = np.frombuffer(memoryview(memory), U8)
    name = min(group, key=lambda each: each.position).name
    read_only = frozenset(each.name for each in group if not each.array.flags.writeable)
    allocation = Allocation(name, start, data, read_only)
    if not moves_data:
        allocation.follow_stores()
    if size and (state := state_of(data)):
        allocation.scratch = state.scratch
        allocation.find_marks = lambda: (state if moves_data else state.rehearsal()).marks(data)
        allocation.find_blanks = partial(state.marks, data)
    return allocation


def note_writes(memory: GlobalMemory, tracked: bool, moved_data: bool) -> None:
    """Remember for later launches what this one wrote: exactly if `tracked`, else by bounds."""
    for allocation in memory.allocations:
        state = state_of(allocation.data) if allocation.stored_to else None
        if state is None:
            continue
        if tracked and allocation.marks is not None:
            (state if moved_data else state.rehearsal()).update(allocation.data, allocation.marks)
        else:
            stored = (allocation.stored_from, allocation.stored_to)
            mark = state.mark_written if moved_data else state.mark_rehearsed
            mark(allocation.data[slice(*(at - allocation.start for at in stored))])
