"""What kind of race two accesses make: whether it may be harmless, and how it is worded."""

from ascendsim.checks.accesses import Access
from ascendsim.isa.pipe import MTE1, MTE2, M, S, V
from ascendsim.memory.spaces import GM
from ascendsim.memory.units import SELF_ORDERING_FRACTALS
from ascendsim.pipes.executions import Execution


def doubt_of(first: Access, second: Access) -> str:
    if first.pipe is second.pipe is V and second.writes:
        return (
            "no device failure is known from this order on V, but the vendor's checker reports it"
        )
    if first.pipe is second.pipe is M:
        least = SELF_ORDERING_FRACTALS
        return f"the cube orders its own accumulation only from {least} fractals of C up"
    if first.pipe is S and not first.writes:
        return "a scalar load normally ends before later work is issued, but nothing promises it"
    if _is_surplus_of_comparison(first, second) or _is_surplus_of_comparison(second, first):
        return "a comparison reads whole repeats, so bits from past its buffer are seldom used"
    if _are_the_same_load(first.execution, second.execution):
        return "both lines make the same load, so one is needless, and their order cannot matter"
    return ""


def _are_the_same_load(a: Execution, b: Execution) -> bool:
    """A change of the source between the two would either order them, or be a race of its own."""
    return (
        a.plan is b.plan
        and a.plan.pipe in (MTE1, MTE2)
        and (a.address, a.immediate) == (b.address, b.immediate)
        and a.site.location != b.site.location
    )


def _is_surplus_of_comparison(access: Access, other: Access) -> bool:
    buffer = access.region.buffer
    if (
        access.writes
        or not buffer
        or not access.execution.plan.instruction.name.startswith("vcmpv")
    ):
        return False
    shared = access.region.shared(other.region)
    return shared is not None and shared[0] >= buffer.stop


def shared_bytes(first: Access, second: Access) -> str:
    region, execution = first.region, first.execution
    if region.space is GM and execution.allocation:
        shared = region.shared(second.region, second.execution.address - execution.address)
        shift, name = execution.address - execution.allocation.start, execution.allocation.name
        of = f" of `{name}`"
    else:
        shared, shift = region.shared(second.region), 0
        assert shared
        buffers = filter(None, (region.buffer, second.region.buffer))  # either may be overrun
        of = next((f" in `{b.name}`" for b in buffers if b.start <= shared[0] < b.stop), "")
    assert shared
    return f"{region.space.name} bytes {shared[0] + shift}..{shared[1] + shift}{of}"


def race_message(first: Access, second: Access, where: str) -> str:
    a, b = first.execution.core, second.execution.core
    if a is not b:
        return f"{a.title} {first.verb} and {b.title} {second.verb} {where} in no fixed order"
    before, after = ("write" if access.writes else "read" for access in (first, second))
    earlier = "an earlier" if first.pipe is second.pipe else "the"
    return (
        f"{after} after {before}: {second.pipe.name} {second.verb} {where} "
        f"without waiting for {earlier} {first.pipe.name} {before}"
    )
