"""Builds host code, and runs it as a child whose forwarded calls Python serves."""

import codecs
import os
import selectors
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, TextIO, TypeAlias

from ascendsim.frontends.cpp import addresses, cache, headers, toolchain
from ascendsim.frontends.cpp.calls import Handler, Services, handler_for
from ascendsim.frontends.cpp.channel import Channel, Code
from ascendsim.frontends.cpp.operands import Peer, Words
from ascendsim.frontends.cpp.options import Options
from ascendsim.frontends.cpp.source import Source

# A variable that is read before it is set gives 0, as in a kernel, so that every run is the same.
_CODE = ("-c", "-ftrivial-auto-var-init=zero")


_Outlets: TypeAlias = dict[IO[bytes] | None, Callable[[bytes], object]]


class HostObject(NamedTuple):
    path: Path
    has_device_code: bool


class Outcome(NamedTuple):
    status: int  # negative if a signal ended it
    crash: str  # what happened then, or ""
    output: str  # if it was captured

    @property
    def ending(self) -> str:
        return f"was ended by {self.crash}" if self.crash else f"exited with status {self.status}"


def host_objects(paths: Sequence[Path], options: Options) -> list[HostObject]:
    headers.include_folder()  # once, before the threads
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(partial(_host_object, options=options), paths))


def _host_object(path: Path, options: Options) -> HostObject:
    def build() -> tuple[HostObject, Iterable[str], Iterable[Path]]:
        source = Source(path, "host", options)

        def fill(folder: Path) -> None:
            source.compile(*_CODE, "-o", folder / "host.o")

        made = cache.folder("builds", cache.digest(_CODE, source.digest()), fill) / "host.o"
        has_device_code = "__global__" in source.own_text or "__aicore__" in source.own_text
        return HostObject(made, has_device_code), source.inputs(), [made]

    key = cache.digest(_CODE, path, options, toolchain.identity(), headers.include_folder())
    return cache.remembered(key, build)


def build_host(paths: Sequence[Path], options: Options) -> Path:
    """The executable."""
    return link_host(host_objects(paths, options))


def link_host(objects: Iterable[HostObject]) -> Path:
    paths = [*(each.path for each in objects), *toolchain.runtime("host")]

    def fill(folder: Path) -> None:
        toolchain.link(paths, folder / "program")

    return cache.folder("builds", cache.digest(paths), fill) / "program"


def run_host(
    executable: Path, arguments: Sequence[str], services: Services, capture: bool = False
) -> Outcome:
    """`services` serve the calls to "service.NAME". Unless captured, output is passed on."""
    stdin = subprocess.DEVNULL if capture else None
    pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with closing(Channel([executable, *arguments], **pipes)) as channel, channel.process as process:
        captured = bytearray()
        outlets: _Outlets = {
            process.stdout: captured.extend if capture else _passing_to(sys.stdout),
            process.stderr: captured.extend if capture else _passing_to(sys.stderr),
        }
        server = _Server(channel, services)
        try:
            server.serve(outlets)
        except BaseException:
            process.kill()
            raise
        status = process.wait()
    return Outcome(status, server.crash(status), captured.decode(errors="replace"))


def _passing_to(stream: TextIO) -> Callable[[bytes], None]:
    decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def pass_on(output: bytes) -> None:
        stream.write(decoder.decode(output))
        stream.flush()

    return pass_on


class _Server:
    def __init__(self, channel: Channel, services: Services) -> None:
        self._peer, self._services = Peer(channel, addresses.AddressMap()), services
        self._handlers: dict[int, Handler] = {
            Code.DESCRIPTION: self._on_description,
            Code.FAULT: self._on_fault,
        }
        self._next_code = len(Code)
        self._fault_address: int | None = None

    def serve(self, outlets: _Outlets) -> None:
        """Until the child has gone. What it printed before a call comes out before the call."""
        channel = self._peer.channel
        with selectors.DefaultSelector() as selector:
            for pipe, outlet in outlets.items():
                assert pipe is not None
                selector.register(pipe, selectors.EVENT_READ, outlet)
            selector.register(channel.socket, selectors.EVENT_READ)
            is_alive = True
            while ready := selector.select(None if is_alive else 0):
                printed = [key for key, _ in ready if key.data]
                for key in printed:
                    if output := os.read(key.fd, 1 << 16):
                        key.data(output)
                    else:
                        selector.unregister(key.fileobj)
                if not printed and not (is_alive := self._serve_batch()):
                    selector.unregister(channel.socket)

    def _serve_batch(self) -> bool:
        words = self._peer.channel.receive()
        if words is None:
            return False
        for code in words:
            next(words)  # the host has no sites
            self._handlers[code](words, self._peer)
        return True

    def _on_description(self, words: Words, peer: Peer) -> None:
        description = bytes(peer.channel.attachment(words))
        self._handlers[self._next_code] = handler_for(description, self._services)
        self._next_code += 1

    def _on_fault(self, words: Words, peer: Peer) -> None:
        _, self._fault_address = next(words), next(words)

    def crash(self, status: int) -> str:
        if status >= 0:
            return ""
        what = f"{signal.Signals(-status).name} ({signal.strsignal(-status)})"
        if -status != signal.SIGSEGV or self._fault_address is None:
            return what
        if addresses.slot_of(self._fault_address) in addresses.SLOTS:
            return f"{what}: host code cannot touch device memory; copy it with aclrtMemcpy"
        return f"{what} at the address {self._fault_address % 2**64:#x}"
