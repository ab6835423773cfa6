"""Requests between the vector cores of a block and its cube core, which serves them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from ascendsim.diagnostics import Fault, Site
from ascendsim.isa.pipe import Pipe
from ascendsim.pipes.messages import Expectation
from ascendsim.pipes.scalar import Core, KernelReturn, running_core


def _partners(core: Core) -> range:
    """The block's cores of the other kind, by sub-block."""
    return core.launch.indices("aiv" if core.kind == "aic" else "aic", core.block_index)


def partner_count() -> int:
    return len(_partners(running_core()))


def post(pipe: int, payload: Any, to: int = 0) -> None:
    """Send `payload` to a partner, once `pipe` has finished its earlier work."""
    core = running_core()
    core.messages.post(core, _partners(core)[to], Pipe(pipe), payload)


def receive(senders: Sequence[int], awaited: str, help: str) -> tuple[int, Any, Site]:
    """Block for a message from one of these partners: its sender, its payload and its line."""
    core = running_core()
    partners = _partners(core)
    expectation = Expectation(awaited, help, [partners[sender] for sender in senders])
    message = core.messages.receive(core, expectation)
    return partners.index(message.sender), message.payload, message.site


def address_flag(flag_id: int, to: int) -> None:
    """Have this cube core's sets of a cross-core flag counted by one of its vector cores only."""
    core = running_core()
    core.launch.addressees[core.index, flag_id] = _partners(core)[to : to + 1]


@contextmanager
def on_behalf_of(site: Site | None) -> Iterator[None]:
    """What is issued inside belongs to `site`; with None, to the author's own lines again."""
    core = running_core()
    outer, core.api_site = core.api_site, site
    try:
        yield
    except Fault as fault:
        # By the time that the fault is reported, the calls have been unwound.
        core.fault_site = core.fault_site or site or core.player.fault_site(fault)
        raise
    except (TypeError, ValueError, OverflowError):
        core.fault_site = core.fault_site or site  # compiled code turns these into faults
        raise
    finally:
        core.api_site = outer


def end_kernel() -> NoReturn:
    """Return from the kernel, on this core."""
    raise KernelReturn
