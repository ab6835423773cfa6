"""Operands on the wire: how each kind that `wire.h` describes is read, and written back."""

import struct
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Any, Final, NamedTuple, TypeAlias

import numpy as np

from ascendsim import ascendc, cce
from ascendsim.ascendc._tensors.positions import TPosition, space_of
from ascendsim.ascendc._tensors.tensors import GlobalTensor, LocalTensor, tensor_over
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.frontends.cpp.addresses import AddressMap
from ascendsim.frontends.cpp.channel import Channel
from ascendsim.memory.dtypes import DType, bit_width, element_type
from ascendsim.memory.spaces import Space
from ascendsim.prototypes.declarations import DECLARED_TYPES

Words: TypeAlias = Iterator[int]

_LOW: Final = (1 << 32) - 1
_WORD: Final = (1 << 64) - 1
_LENGTH: Final = (1 << 29) - 1
# Bits of the upper half of a word.
_HAS_LENGTH: Final = 1 << 29
_HAS_SHAPE: Final = 1 << 30
_pack_signed, _pack_unsigned = struct.Struct("q").pack, struct.Struct("Q").pack
_FLOAT = struct.Struct("d")


class Peer:
    """What Python keeps for one child."""

    def __init__(self, channel: Channel, addresses: AddressMap) -> None:
        self.channel, self.addresses = channel, addresses
        self.handles: list[Any] = [None]
        # Replays what the child sends until it has finished a callback. A core's player sets it.
        self.replay_callback: Callable[[], None]
        self._tensors: dict[object, LocalTensor] = {}

    def keep_tensor(self, tensor: LocalTensor | None) -> None:
        """A loop is given the same few tensors again and again, so only one of each is kept."""
        if tensor is not None and (at := tensor._pointer) is not None:
            key = at.address, at.buffer, id(at.dtype), tensor._size, tensor.position
            tensor = self._tensors.setdefault(key, tensor)
        self.handles.append(tensor)


class Codec(NamedTuple):
    read: Callable[[Words, Peer], Any]
    # Adds an output to the answer, or keeps it under the next handle.
    write: Callable[[Any, Peer, bytearray], None] | None = None


def codec(tokens: Iterator[str], kind: str | None = None) -> Codec:
    """For the next type in a description, whose first token may have been taken already."""
    kind = kind or next(tokens)
    return _SIMPLE.get(kind) or _COMPOUND[kind](tokens)


def _write_integer(value: Any, peer: Peer, answer: bytearray) -> None:
    if isinstance(value, Pointer):
        value = peer.addresses.address_of(value)
    elif internal.is_unknown(value):
        value.__index__()  # says that `data=False` cannot know it
    # A call does nothing on the wrong kind of core, and gives None.
    answer += _pack_unsigned(int(value or 0) & _WORD)


def _write_float(value: Any, peer: Peer, answer: bytearray) -> None:
    answer += _FLOAT.pack(0.0 if value is None else float(value))


def _write_bytes(value: Any, peer: Peer, answer: bytearray) -> None:
    answer += memoryview(value)


def _read_object(words: Words, peer: Peer) -> Any:
    return peer.handles[next(words)]


def _read_text(words: Words, peer: Peer) -> str:
    return str(peer.channel.attachment(words), "utf-8", "replace")


_SIMPLE = {
    # `next` takes the peer for a default, which it never needs. That saves a call for each integer.
    "int": Codec(next, _write_integer),
    "unsigned": Codec(lambda words, _: next(words) & _WORD, _write_integer),
    "bool": Codec(lambda words, _: next(words) != 0, _write_integer),
    "float": Codec(lambda words, _: _FLOAT.unpack(_pack_signed(next(words)))[0], _write_float),
    "none": Codec(lambda words, _: None),
    "text": Codec(_read_text),
    "bytes": Codec(lambda words, peer: peer.channel.attachment(words), _write_bytes),
    "object": Codec(_read_object, lambda value, peer, _: peer.handles.append(value)),
}


def _element(tokens: Iterator[str]) -> DType:
    return element_type(np.dtype(next(tokens)))


def _python_type(name: str) -> Any:
    if name == "pipe_t":
        return type(cce.PIPE_S)
    return DECLARED_TYPES.get(name) or getattr(ascendc, name, None) or getattr(cce, name)


def _enum(tokens: Iterator[str]) -> Codec:
    kind: type[IntEnum] = _python_type(next(tokens))
    members = {member.value: member for member in kind}
    return Codec(lambda words, _: members.get(value := next(words), value), _write_integer)


def _dtype(tokens: Iterator[str]) -> Codec:
    dtype = _element(tokens)
    return Codec(lambda words, _: dtype)


def _pointer(tokens: Iterator[str]) -> Codec:
    dtype, memory = _element(tokens), next(tokens)
    if memory in ("GM", "any"):
        return Codec(lambda words, peer: peer.addresses.in_gm(next(words), dtype), _write_integer)
    space = Space[memory]
    return Codec(lambda words, peer: peer.addresses.in_local(space, next(words), dtype))


def _list(tokens: Iterator[str]) -> Codec:
    item = codec(tokens)

    def read(words: Words, peer: Peer) -> list[Any]:
        return [item.read(words, peer) for _ in range(next(words))]

    def write(values: Any, peer: Peer, answer: bytearray) -> None:
        assert item.write
        answer += _pack_unsigned(len(values))
        for value in values:
            item.write(value, peer, answer)

    return Codec(read, write)


def _struct(tokens: Iterator[str]) -> Codec:
    kind = _python_type(next(tokens))
    fields = {name: codec(tokens) for name in iter(tokens.__next__, ".")}
    readers = [(name, each.read) for name, each in fields.items()]

    def read(words: Words, peer: Peer) -> Any:
        return kind(**{name: read_field(words, peer) for name, read_field in readers})

    def write(value: Any, peer: Peer, answer: bytearray) -> None:
        value = kind() if value is None else value
        for name, each in fields.items():
            assert each.write
            each.write(getattr(value, name), peer, answer)

    return Codec(read, write)


def _local_tensor(tokens: Iterator[str]) -> Codec:
    dtype, shape = _element(tokens), codec(tokens)
    bits = bit_width(dtype)

    def read(words: Words, peer: Peer) -> LocalTensor:
        first, second = next(words), next(words)
        origin = peer.handles[first & _LOW]
        offset, length = second & _LOW, second >> 32 & _LENGTH
        if origin is not None and (at := origin._pointer) is not None:
            if not second and origin.dtype is dtype:
                return origin  # type: ignore[no-any-return]
            offset -= (offset >> 31) << 32
            if not second >> 32 & _HAS_LENGTH:
                length = max(origin._size * bit_width(origin.dtype) // 8 - offset, 0)
            pointer = Pointer(at.space, at.address + offset, dtype, at.buffer)
            tensor = tensor_over(LocalTensor, pointer, 8 * length // bits, origin.position)
        elif (position := first >> 32) == TPosition.MAX:
            tensor = LocalTensor(dtype)
        else:
            # The kernel has filled in the address itself, so there is no buffer to stay within.
            pointer = Pointer(space_of(TPosition(position)), offset, dtype)
            tensor = tensor_over(LocalTensor, pointer, 8 * length // bits, TPosition(position))
        if second >> 32 & _HAS_SHAPE:
            tensor.SetShapeInfo(shape.read(words, peer))
        return tensor

    return Codec(read, lambda value, peer, _: peer.keep_tensor(value))


def _global_tensor(tokens: Iterator[str]) -> Codec:
    dtype, shape = _element(tokens), codec(tokens)

    def read(words: Words, peer: Peer) -> GlobalTensor:
        address, second = next(words), next(words)
        pointer = peer.addresses.in_gm(address, dtype, second & 1 == 1)
        tensor = tensor_over(GlobalTensor, pointer, second >> 2, TPosition.GM)
        if second & 2:
            tensor.SetShapeInfo(shape.read(words, peer))
        return tensor

    def write(value: GlobalTensor | None, peer: Peer, answer: bytearray) -> None:
        _write_integer(None if value is None else value._pointer, peer, answer)
        _write_integer(None if value is None else value.GetSize(), peer, answer)

    return Codec(read, write)


def _callback(tokens: Iterator[str]) -> Codec:
    parameters = [codec(tokens, kind) for kind in iter(tokens.__next__, ".")]

    def read(words: Words, peer: Peer) -> Callable[..., None] | None:
        entry = next(words)

        def call(*arguments: Any) -> None:
            request = bytearray(_pack_signed(entry))
            for value, (_, write) in zip(arguments, parameters, strict=True):
                assert write
                write(value, peer, request)
            peer.channel.send(request)
            peer.replay_callback()

        return call if entry else None

    return Codec(read)


_COMPOUND: dict[str, Callable[[Iterator[str]], Codec]] = {
    "callback": _callback,
    "enum": _enum,
    "dtype": _dtype,
    "pointer": _pointer,
    "list": _list,
    "struct": _struct,
    "local": _local_tensor,
    "global": _global_tensor,
}
