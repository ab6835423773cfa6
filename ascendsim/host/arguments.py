"""Maps a launch's arrays into GM."""

import ctypes
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ascendsim.cce import Pointer
from ascendsim.host.empties import SCRATCH_NAME, state_of
from ascendsim.host.layouts import gaps_between, is_sliced, span
from ascendsim.host.tensor_lists import TensorList, blank_descriptor
from ascendsim.host.tensors import from_torch, is_torch_tensor
from ascendsim.memory.address import Buffer
from ascendsim.memory.dtypes import F32, F64, S4, U8, Array, DType, element_type
from ascendsim.memory.known_bytes import KnownBytes
from ascendsim.memory.spaces import GM
from ascendsim.memory.storage import Allocation, GlobalMemory
from ascendsim.memory.units import round_up

_ALIGNMENT = 512
_GAP = 64 * 1024
# Types that the core does not have, and the ones that their bytes are made of.
_STORED_AS: dict[DType, DType] = {np.dtype("c8"): F32, np.dtype("c16"): F64}


class _Argument(NamedTuple):
    position: int
    name: str
    array: Array
    dtype: DType
    host_address: int


class TilingData(bytearray):
    """The bytes of a tiling, with their meaning for the summary."""

    fields: dict[str, Any]


def as_array(value: object) -> Array | None:
    """An array over the memory of `value`, if that is of a kind that becomes GM."""
    if is_torch_tensor(value):
        return from_torch(value)
    if isinstance(value, bytes | bytearray):
        return np.frombuffer(value, U8)
    return value if isinstance(value, np.ndarray) else None


def map_arguments(args: Mapping[str, Any], moves_data: bool) -> tuple[GlobalMemory, list[Any]]:
    """GM for a launch, and the values of `args` with a pointer in place of each array."""
    lists = {name: value for name, value in args.items() if isinstance(value, TensorList)}
    descriptors = {name: blank_descriptor(members) for name, members in lists.items()}
    members = {f"{name}[{i}]": each for name in lists for i, each in enumerate(lists[name])}
    memory, passed = _map_arrays({**args, **descriptors, **members}, moves_data)
    pointers = iter(passed[len(args) :])
    for name, descriptor in descriptors.items():
        descriptor[-len(lists[name]) :] = [int(next(pointers)) for _ in lists[name]]
    return memory, passed[: len(args)]


def _map_arrays(args: Mapping[str, Any], moves_data: bool) -> tuple[GlobalMemory, list[Any]]:
    arrays = []
    for position, (name, value) in enumerate(args.items()):
        if (array := as_array(value)) is not None:
            arrays.append(_Argument(position, name, array, _check(name, array), array.ctypes.data))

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
        is_record = array.dtype.names is not None and not array.dtype.hasobject
        dtype = U8 if is_record else _STORED_AS.get(array.dtype) or element_type(array.dtype)
    except TypeError:
        raise TypeError(
            f"`{name}` has the unsupported dtype {array.dtype}; use floats or integers"
        ) from None
    if not is_sliced(array):
        raise ValueError(
            f"`{name}` is not C-contiguous (shape {array.shape}, strides {array.strides}), "
            f"nor a slice of an array that is; pass the array that it is a view of, or "
            f"np.ascontiguousarray({name})"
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
        reach = max(reach, argument.host_address + span(argument.array))
    return sorted(groups, key=lambda group: min(each.position for each in group))


def _allocate(group: list[_Argument], start: int, moves_data: bool) -> Allocation:
    first = group[0].host_address
    size = max(each.host_address + span(each.array) for each in group) - first
    memory = (ctypes.c_uint8 * size).from_address(first)
    memory.owners = [each.array for each in group]  # type: ignore[attr-defined]
    data = np.frombuffer(memoryview(memory), U8)
    name = min(group, key=lambda each: each.position).name
    read_only = frozenset(each.name for each in group if not each.array.flags.writeable)
    allocation = Allocation(name, start, data, read_only)
    if not all(each.array.flags.c_contiguous for each in group):
        allocation.gaps = gaps_between((each.array for each in group), first, size)
    if not moves_data:
        allocation.known = KnownBytes(size)
    if size and (state := state_of(data)):
        allocation.scratch = state.scratch
        if state.is_output and not SCRATCH_NAME.search(name):
            allocation.output_itemsize = group[0].array.itemsize
        allocation.find_marks = lambda: (state if moves_data else state.rehearsal()).marks(data)
        if not moves_data:
            allocation.known = KnownBytes(size, partial(state.marks, data))
    return allocation


def resident_ranges(memory: GlobalMemory, l2: str | Sequence[Any]) -> list[tuple[int, int]]:
    """The GM addresses that a launch's `l2` puts in the cache, oldest first."""
    if isinstance(l2, str):
        return [(each.start, each.stop) for each in memory.allocations if l2 == "warm"]
    ranges = []
    for position, value in enumerate(l2):
        array = as_array(value)
        if array is None:
            raise TypeError(f"`l2[{position}]` must be an array, got {type(value).__name__}")
        if array.size:
            low, high = np.lib.array_utils.byte_bounds(array)
            ranges.append(_mapped(memory, low, high, f"l2[{position}]"))
    return ranges


def _mapped(memory: GlobalMemory, low: int, high: int, name: str) -> tuple[int, int]:
    """The GM addresses of a range of the host's."""
    for allocation in memory.allocations:
        shift = allocation.start - allocation.data.ctypes.data
        if allocation.start <= low + shift and high + shift <= allocation.stop:
            return low + shift, high + shift
    raise ValueError(f"`{name}` is neither an argument of the launch nor a part of one")


def note_writes(memory: GlobalMemory, tracked: bool, moved_data: bool) -> None:
    """Remember for later launches what this one wrote: exactly if `tracked`, else by bounds."""
    for allocation in memory.allocations:
        state = state_of(allocation.data) if allocation.stored_to else None
        if state is None:
            continue
        if tracked and allocation.marks is not None:
            record = state if moved_data else state.rehearsal()
            for start, marks in allocation.marks.used_pages():
                record.update(allocation.data[start : start + marks.size], marks != 0)
        else:
            stored = (allocation.stored_from, allocation.stored_to)
            mark = state.mark_written if moved_data else state.mark_rehearsed
            mark(allocation.data[slice(*(at - allocation.start for at in stored))])
