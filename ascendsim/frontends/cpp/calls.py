"""Replays a forwarded call: reads its operands, calls its function, and answers if need be."""

import copy
import importlib
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from itertools import islice, repeat
from operator import call
from typing import Any, NamedTuple, TypeAlias, cast

from ascendsim.frontends.cpp.operands import Codec, Peer, Words, codec

Handler: TypeAlias = Callable[[Words, Peer], None]
Services: TypeAlias = Mapping[str, Callable[..., Any]]


class _Description(NamedTuple):
    target: str
    inputs: list[Codec]
    keywords: list[str]  # of the last inputs
    # For each output: the input that it is the later state of, or None if Python returns it.
    outputs: list[tuple[int | None, Codec]]


def handler_for(description: bytes, services: Services) -> Handler:
    described = _parsed(description)
    interface, _, path = described.target.partition(".")
    if interface == "service":
        return _handler(described, services[path])
    return _library_handler(description)


@lru_cache(maxsize=4096)
def _library_handler(description: bytes) -> Handler:
    described = _parsed(description)
    interface, *path = described.target.split(".")
    function: Any = reduce(getattr, path, importlib.import_module(f"ascendsim.{interface}"))
    return _handler(described, function)


@lru_cache(maxsize=4096)
def _parsed(description: bytes) -> _Description:
    target, keywords, types = description.decode().split("|")
    inputs: list[Codec] = []
    outputs: list[tuple[int | None, Codec]] = []
    tokens = iter(types.split())
    for token in tokens:
        if token == "returned":
            outputs.append((None, codec(tokens)))
        elif token == "updated":
            outputs.append((len(inputs), each := codec(tokens)))
            inputs.append(each)
        else:
            inputs.append(codec(tokens, token))
    return _Description(
        target, inputs, [each for each in keywords.split() if each.isidentifier()], outputs
    )


def _handler(described: _Description, function: Callable[..., Any]) -> Handler:
    _, inputs, keywords, outputs = described
    readers = [each.read for each in inputs]
    first_keyword = len(readers) - len(keywords)
    updated = [index for index, _ in outputs if index is not None]
    returns_one = len(outputs) - len(updated) == 1

    # Most calls are flags and the like, which come with the same few operands again and again.
    @lru_cache(maxsize=256)
    def decoded(*words: int) -> list[Any]:
        rest = iter(words)
        return [read(rest, cast(Peer, None)) for read in readers]

    def plain(words: Words, peer: Peer) -> None:
        function(*decoded(*islice(words, len(readers))))

    def positional(words: Words, peer: Peer) -> None:
        function(*map(call, readers, repeat(words), repeat(peer)))

    def general(words: Words, peer: Peer) -> None:
        values = list(map(call, readers, repeat(words), repeat(peer)))
        for index in updated:
            values[index] = copy.copy(values[index])  # other handles may share a tensor
        if keywords:
            named = dict(zip(keywords, values[first_keyword:], strict=True))
            result = function(*values[:first_keyword], **named)
        else:
            result = function(*values)
        if not outputs:
            return
        results = [result] if returns_one else [None] * len(outputs) if result is None else result
        returned, answer = iter(results), bytearray()
        for source, (_, write, _) in outputs:
            assert write
            write(next(returned) if source is None else values[source], peer, answer)
        if answer:
            peer.channel.send(answer)

    def giving_one(words: Words, peer: Peer) -> None:
        result, answer = function(*map(call, readers, repeat(words), repeat(peer))), bytearray()
        write_result(result, peer, answer)
        if answer:
            peer.channel.send(answer)

    if keywords or updated or len(outputs) > 1:
        return general
    if outputs:
        write_result: Any = outputs[0][1].write
        return giving_one
    return plain if all(each.is_plain for each in inputs) else positional
