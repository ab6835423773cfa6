"""What a replay needs besides the timeline. It lasts only as long as the process."""

from array import array
from collections.abc import Mapping, Sequence

from attrs import frozen

from ascendsim.diagnostics import Site
from ascendsim.pipes.machine import Machine
from ascendsim.pipes.options import KernelType, Options
from ascendsim.pipes.trace import Op

_MOST_INSTRUCTIONS = 1 << 14  # distinct ones, which take kilobytes each


@frozen(kw_only=True, eq=False)
class Recording:
    kernel_type: KernelType
    options: Options
    ops: Sequence[Op]
    sites: Sequence[Site]
    arrays: Sequence[tuple[str, int, int]]  # the name, start and stop of each in GM
    stored_arrays: Sequence[range]
    resident: Sequence[tuple[int, int]]
    dirty_l2: bool
    bypassing_sites: frozenset[Site]
    addressees: Mapping[tuple[int, int], range]
    # By core: the cycle of each issue that waited for room in a queue, and then for how long.
    queue_stalls: Mapping[int, "array[int]"]


def record(machine: Machine) -> Recording | None:
    options, ops = machine.options, machine.ops.ops
    instructions = {id(op.instruction) for op in ops}
    if not options.trace or options.jitter_seed is not None:
        return None
    if len(instructions) > _MOST_INSTRUCTIONS:
        return None
    arrays = machine.gm.allocations
    return Recording(
        kernel_type=machine.kernel_type,
        options=options,
        ops=ops,
        sites=machine.sites.sites,
        arrays=[(each.name, each.start, each.stop) for each in arrays],
        stored_arrays=[range(each.start, each.stop) for each in arrays if each.stored_to],
        resident=machine.resident,
        dirty_l2=machine.dirty_l2,
        bypassing_sites=frozenset(machine.bypassing_sites),
        addressees=machine.addressees,
        queue_stalls=dict(machine.queue_stalls),
    )
