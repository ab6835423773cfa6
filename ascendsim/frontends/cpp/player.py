"""The front end for compiled kernels: each core replays what its own child process sends."""

import struct
import subprocess
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import Any, NoReturn

from ascendsim import ascendc
from ascendsim.ascendc import SetSysWorkspace
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault, Language, Location, Site, SiteTable
from ascendsim.frontends.cpp import addresses
from ascendsim.frontends.cpp.calls import Handler, handler_for
from ascendsim.frontends.cpp.channel import Channel, Code
from ascendsim.frontends.cpp.device import Image
from ascendsim.frontends.cpp.operands import Peer, Words
from ascendsim.frontends.cpp.services import SERVICES
from ascendsim.memory.dtypes import element_type
from ascendsim.memory.placeholder import UnknownValueError
from ascendsim.pipes.instruction_cache import INSTRUCTION_BYTES
from ascendsim.pipes.scalar import Core

# Unoptimised code does about this many operations where the device would do one instruction.
_OPERATIONS_AN_INSTRUCTION = 10
_FORMATS: dict[int, Any] = {1: "B", 2: "H", 4: "I", 8: "Q"}
_PIECES = {size: element_type(f"u{size}") for size in _FORMATS}


class _Place:
    """A line with its callers, and its two sites: for raw calls and for Ascend C's."""

    def __init__(self, location: Location | None) -> None:
        self.location = location
        self.sites: list[Site | None] = [None, None]
        self.inner: dict[object, _Place] = {}


@dataclass(eq=False)
class CompiledFrontEnd:
    """One launch. Closing it ends every child."""

    images: Mapping[str, Image]
    symbol: str
    arguments: Sequence[bytes]
    addresses: addresses.AddressMap
    system_workspace: Pointer | None
    language: Language = "cpp"
    outermost: _Place = field(default_factory=lambda: _Place(None))
    channels: set[Channel] = field(default_factory=set)

    def player(self, core: Core) -> "_Player":
        return _Player(self, core)

    def close(self) -> None:
        while self.channels:
            self.channels.pop().close()


class _Player:
    def __init__(self, launch: CompiledFrontEnd, core: Core) -> None:
        self._launch, self._core = launch, core
        self._image = launch.images[core.kind]
        self._sites: SiteTable = core.sites
        self._places = [launch.outermost]
        self._place = launch.outermost
        self._channel: Channel | None = None
        self._has_ended = False
        self._services: dict[str, Callable[..., Any]] = {
            **SERVICES,
            "call_with_callbacks": self._call_with_callbacks,
            "end_callback": partial(setattr, self, "_has_ended", True),
        }
        self._handlers: list[Handler] = [getattr(self, f"_on_{code.name.lower()}") for code in Code]

    def site(self, ascendc: bool) -> Site:
        place = self._place
        if (site := place.sites[ascendc]) is None:
            location = place.location or self._sites.entry.location
            site = place.sites[ascendc] = self._sites.add(location, ascendc)
        return site

    def fault_site(self, fault: Fault) -> Site:
        return self.site(False)

    def state(self) -> Hashable:
        return (self._channel and self._channel.fingerprint) or object()

    def run(self) -> None:
        launch = self._launch
        # In a session of its own, it is ended by us and not by Ctrl-C.
        quiet = {"stdin": subprocess.DEVNULL, "start_new_session": True}
        channel = self._channel = Channel([self._image.executable], **quiet)
        launch.channels.add(channel)
        channel.send(self._orders())
        if launch.system_workspace is not None:
            SetSysWorkspace(launch.system_workspace)
        peer = Peer(channel, launch.addresses)
        peer.replay_callback = partial(self._replay_callback, peer)
        try:
            self._replay(peer)
        except UnknownValueError:
            raise
        except (TypeError, ValueError, OverflowError) as error:
            # Python's way to refuse an operand.
            raise Fault("illegal-instruction", str(error)) from error
        launch.channels.remove(channel)
        channel.close()

    def _replay(self, peer: Peer) -> None:
        handlers, places = self._handlers, self._places
        while not self._has_ended:
            words = peer.channel.receive()
            if words is None:
                raise Fault(
                    "trap", "the kernel's process has ended, somewhere after this line", _STRAY
                )
            for code in words:
                self._place = places[next(words)]
                handlers[code](words, peer)

    def _call_with_callbacks(self, target: str, *operands: Any) -> None:
        """The child waits in `callbacks.h` for each callback's entry, then 0 and the result."""
        assert self._channel
        result = attrgetter(target)(ascendc)(*operands)
        self._channel.send(struct.pack("2Q", 0, bool(result)))

    def _replay_callback(self, peer: Peer) -> None:
        place = self._place
        self._replay(peer)
        self._has_ended, self._place = False, place

    def _orders(self) -> bytes:
        """What `main` in `runtime/core.cpp` reads."""
        core, launch = self._core, self._launch
        options, rates = core.launch.options, core.launch.chip.scalar_arithmetic
        number = [kernel.symbol for kernel in self._image.kernels].index(launch.symbol)
        sub_blocks = core.launch.kernel_type.aivs if core.kind == "aiv" else 1
        limit = min(options.max_instructions * _OPERATIONS_AN_INSTRUCTION, 2**63)
        place = core.block_index, options.block_dim, core.sub_block, sub_blocks
        covered = int(rates.arithmetic_per_call / (rates.integer_op or 1))
        head = struct.pack(
            "9Q", number, *place, options.tiling_key, limit, covered, len(launch.arguments)
        )
        return head + b"".join(struct.pack("Q", len(each)) + each for each in launch.arguments)

    def _on_description(self, words: Words, peer: Peer) -> None:
        self._handlers.append(handler_for(bytes(peer.channel.attachment(words)), self._services))

    def _on_site(self, words: Words, peer: Peer) -> None:
        caller, line = self._place, self._image.lines[next(words) - 1]
        if line not in caller.inner:
            caller.inner[line] = _Place(Location(*line, caller.location))
        self._places.append(caller.inner[line])

    def _on_arithmetic(self, words: Words, peer: Peer) -> None:
        *counts, new_code, covered, operations = islice(words, 7)
        core = self._core
        rates = core.launch.chip.scalar_arithmetic
        cycles = max(rates.cycles(*counts) - covered * rates.integer_op, 0)
        core.advance(cycles, operations // _OPERATIONS_AN_INSTRUCTION)
        if new_code:
            core.fetch((self._place, new_code), new_code * INSTRUCTION_BYTES)

    def _on_load(self, words: Words, peer: Peer) -> None:
        address, size, piece, is_float = next(words), next(words), next(words), next(words)
        start, count = self._elements(peer, address, size, piece)
        load = _load_element if addresses.is_tensor_element(address) else _load
        values = load(start, count)
        if is_float and any(map(internal.is_unknown, values)):
            peer.channel.send(b"\xff" * size)  # a NaN, as a Python kernel would have
        else:
            peer.channel.send(struct.pack(f"{count}{_FORMATS[size // count]}", *values))

    def _on_store(self, words: Words, peer: Peer) -> None:
        address, size, piece = next(words), next(words), next(words)
        start, _ = self._elements(peer, address, size, piece)
        store = _store_element if addresses.is_tensor_element(address) else _store
        store(start, peer.channel.attachment(words).cast(_FORMATS[start.dtype.itemsize]))

    def _elements(self, peer: Peer, address: int, size: int, piece: int) -> tuple[Pointer, int]:
        piece = min(piece, size & -size, max(_PIECES))
        return peer.addresses.dereferenced(address, _PIECES[piece]), size // piece

    def _on_fault(self, words: Words, peer: Peer) -> NoReturn:
        kind, address = next(words), next(words)
        limit = self._core.launch.options.max_instructions
        raise [
            addresses.wild_pointer(address),
            Fault("trap", "integer division by zero", "test the divisor first"),
            Fault(
                "trap",
                "the stack has overflowed",
                "look for recursion that never ends, or for a large local array",
            ),
            Fault(
                "runaway",
                f"this loop has done the work of more than max_instructions={limit} instructions",
                "look for a loop that never ends; if the kernel is just long, raise the limit",
            ),
            Fault(
                "trap", "the kernel has aborted, or reached code that is never meant to run", _STRAY
            ),
            Fault("trap", "this division overflows", "the least integer cannot be divided by -1"),
        ][kind]

    def _on_end(self, words: Words, peer: Peer) -> None:
        self._has_ended = True


_STRAY = "look for a call of `abort` or `exit`, or a write past the end of a local array"


def _load(start: Pointer, count: int) -> list[Any]:
    return [start[i] for i in range(count)]


def _store(start: Pointer, values: Sequence[int]) -> None:
    for i, value in enumerate(values):
        start[i] = value


_load_element = internal.api()(_load)
_store_element = internal.api()(_store)
