"""Queues of messages from one core to another, as the Matmul library keeps them in GM."""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from attrs import Factory, define

from ascendsim.diagnostics import Site
from ascendsim.isa.pipe import Pipe
from ascendsim.pipes.clocks import Knowledge
from ascendsim.pipes.issuing import Issuer
from ascendsim.pipes.pipeline import Pipeline

DEPTH = 64
RECEIVE = "wait_message"  # the timeline's name for it


class Message(NamedTuple):
    payload: Any
    site: Site  # of the call that posted it
    sender: int
    knowledge: Knowledge


class Expectation(NamedTuple):
    """Why a core is blocked on a queue: `awaited` can come only from `partners`."""

    awaited: str
    help: str
    partners: Sequence[int]


@define
class _Queue:
    arrived: deque[Message] = Factory(deque)
    unread: int = 0  # those still on their way included
    blocked_sender: Issuer | None = None


class Messages:
    """A queue for each sender and receiver. Cores are indices."""

    def __init__(self) -> None:
        self._queues: defaultdict[tuple[int, int], _Queue] = defaultdict(_Queue)
        self._listeners: dict[int, tuple[Issuer, Sequence[int]]] = {}

    def post(self, core: Issuer, receiver: int, pipe: Pipe, payload: Any) -> None:
        """Send `payload` once `pipe` has finished its earlier work. A full queue blocks."""
        queue, site = self._queues[core.index, receiver], core.site()
        if queue.unread >= DEPTH:
            core.take_turn()
        if queue.unread >= DEPTH:
            queue.blocked_sender = core
            help = "let the requests that are ahead of this one finish"
            _block(core, Expectation(f"room in a queue of {DEPTH} messages", help, [receiver]))
        queue.unread += 1

        def leave(pipeline: Pipeline, time: int) -> None:
            message = Message(payload, site, core.index, core.knowledge(pipeline.finished_clock()))
            arrival = time + core.launch.chip.paths["ub_to_gm"].latency_cycles
            core.scheduler.call_at(arrival, lambda: self._deliver(receiver, message, arrival))

        core.when_finished(pipe, leave, site)

    def _deliver(self, receiver: int, message: Message, time: int) -> None:
        self._queues[message.sender, receiver].arrived.append(message)
        if receiver in self._listeners and message.sender in self._listeners[receiver][1]:
            self._listeners.pop(receiver)[0].wake(time)

    def receive(self, core: Issuer, expectation: Expectation) -> Message:
        """The oldest message of the first partner that has one; block until one has."""
        queues = [self._queues[sender, core.index] for sender in expectation.partners]
        core.is_server = core.kind == "aic"
        core.take_turn()
        reached = core.time
        if not any(queue.arrived for queue in queues):
            self._listeners[core.index] = (core, expectation.partners)
            _block(core, expectation)
        queue = next(queue for queue in queues if queue.arrived)
        message = queue.arrived.popleft()
        queue.unread -= 1
        if queue.blocked_sender is not None:
            queue.blocked_sender.wake(core.time + 1)
            queue.blocked_sender = None
        if core.launch.tracks_order:
            core.learn(message.knowledge)
        core.record(core.launch.ops.sync(RECEIVE), message.site, reached, message.sender)
        return message


def _block(core: Issuer, expectation: Expectation) -> None:
    core.block(("message", expectation), core.site())
    resumed = max(core.time, core.scheduler.now)
    core.software_stall += resumed - core.time
    core.time = resumed
