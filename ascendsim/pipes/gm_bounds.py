"""What is wrong with a GM access that is not plainly inside a writable allocation."""

from ascendsim.diagnostics import Fault, Problem
from ascendsim.isa.work import TransferWork
from ascendsim.memory.address import NULL, Address
from ascendsim.memory.dtypes import Array
from ascendsim.memory.storage import Allocation, LazyPlanes
from ascendsim.memory.units import BLOCK_BYTES, POOL_BYTES, round_up
from ascendsim.pipes.plans import Plan


def unmapped(plan: Plan, at: Address) -> Fault:
    if at.buffer == NULL or not (at.buffer or at.address):
        message = f"{plan.instruction.name} uses a null pointer"
        return Fault("out-of-bounds", message, "skip the access when an optional input is absent")
    return Fault(
        "out-of-bounds",
        f"{plan.instruction.name} uses GM address {at.address:#x}, where nothing is allocated",
        "derive GM pointers from the kernel's arguments",
    )


def examine(plan: Plan, at: Address, allocation: Allocation) -> Problem | None:
    """Raise what stops the run, and return what does not."""
    call = plan.instruction.name
    name = at.buffer.name if at.buffer else allocation.name
    offset, size = at.address - allocation.start, allocation.data.size
    start, stop = offset + plan.gm_start, offset + plan.gm_stop
    if plan.stores and name in allocation.read_only:
        raise ValueError(f"{call} stores to `{name}`, which is a read-only array")
    if at.address % plan.gm_align:
        raise Fault(
            "misaligned",
            f"{call} is at byte {offset} of `{name}`, which is not a multiple of the "
            f"element size, {plan.gm_align}",
            "move by whole elements, or copy with DataCopyPad, which takes any byte address",
        )
    if start >= 0 and stop <= size:
        return _in_gaps(plan, offset, name, allocation.gaps)
    verb = "writes" if plan.stores else "reads"
    message = f"{call} {verb} bytes {start}..{stop} of `{name}`, which has {size}"
    exact = "copy the tail with DataCopyPad or an _align_ intrinsic, whose lengths are in bytes"
    rounded = plan.rounds_to_blocks and start >= 0 and stop - size < BLOCK_BYTES
    if rounded and not plan.stores:
        return Problem("out-of-bounds", message, exact, "warning")
    work = plan.instruction.work
    is_transfer = isinstance(work, TransferWork) and work.form != "scalar"
    may_go_on = allocation.padded and start >= 0 and is_transfer
    if may_go_on and stop - size < BLOCK_BYTES:
        note = "the runtime pads what it allocates, but in a view these bytes are a neighbour's"
        return Problem("out-of-bounds", message, exact, "warning", (note,))
    help = exact if rounded else "check the offset, the count, and the units of lengths and gaps"
    if may_go_on and stop <= round_up(size, POOL_BYTES):
        note = f"the run goes on, as it would in a pool that pads tensors to {POOL_BYTES} bytes"
        return Problem("out-of-bounds", message, help, notes=(note,))
    raise Fault("out-of-bounds", message, help)


def _in_gaps(plan: Plan, offset: int, name: str, gaps: Array | None) -> Problem | None:
    """A kernel that takes a strided view for a dense array strays between its elements."""
    if gaps is None:
        return None
    planes, work = LazyPlanes(lambda _: gaps), plan.instruction.work
    planes.gm_offset = offset
    stray = sum(region.read(planes).tobytes().count(1) for region, _ in plan.gm_accesses)
    bursts = work.bursts if isinstance(work, TransferWork) and plan.rounds_to_blocks else 0
    if stray <= (0 if plan.stores else bursts * (BLOCK_BYTES - 1)):
        return None
    return Problem(
        "out-of-bounds",
        f"{plan.instruction.name} {'writes' if plan.stores else 'reads'} bytes that lie between "
        f"the elements of `{name}`, which is a strided view",
        "step by the view's strides, or pass a contiguous copy",
        "warning",
    )
