"""A child process, and Python's end of the line to it. `runtime/channel.cpp` is the other."""

import os
import socket
import struct
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from typing import Any

_HEADER = struct.Struct("3Q")


class Code(IntEnum):
    """The records that the runtime sends itself. Those of described calls are numbered on."""

    DESCRIPTION = 0
    SITE = 1
    ARITHMETIC = 2
    LOAD = 3
    STORE = 4
    FAULT = 5
    END = 6


class Channel:
    def __init__(self, command: Sequence[str | os.PathLike[str]], **how: Any) -> None:
        """`how` is for `subprocess.Popen`."""
        self.socket, theirs = socket.socketpair()
        with theirs:
            environment = {**os.environ, "ASCENDSIM_CHANNEL": str(theirs.fileno())}
            self.process = subprocess.Popen(
                command, env=environment, pass_fds=[theirs.fileno()], **how
            )
        self._attachments = memoryview(b"")  # what is left of the last batch's
        self.fingerprint = 0

    def receive(self) -> Iterator[int] | None:
        """The words of the next batch, or None if the child has gone."""
        try:
            size, attached, self.fingerprint = _HEADER.unpack(self._read(_HEADER.size))
            batch = self._read(size + attached)
        except (EOFError, ConnectionError, MemoryError, OverflowError):
            return None
        self._attachments = batch[size:]
        return iter(batch[:size].cast("q").tolist())

    def _read(self, size: int) -> memoryview:
        rest = whole = memoryview(bytearray(size))
        while rest:
            if not (count := self.socket.recv_into(rest)):
                raise EOFError
            rest = rest[count:]
        return whole

    def attachment(self, words: Iterator[int]) -> memoryview:
        size, rest = next(words), self._attachments
        self._attachments = rest[size:]
        return rest[:size]

    def send(self, answer: bytes | bytearray) -> None:
        with suppress(ConnectionError):  # the next `receive` will tell
            self.socket.sendall(answer)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.socket.close()
