"""Replays a forwarded call: reads its operands, calls its function, and answers if need be."""

import copy
import importlib
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any, NamedTuple, TypeAlias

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
        return _Handler(described, services[path]).handle
    return _library_handler(description)


@lru_cache(maxsize=4096)
def _library_handler(description: bytes) -> Handler:
    described = _parsed(description)
    interface, *path = described.target.split(".")
    function: Any = reduce(getattr, path, importlib.import_module(f"ascendsim.{interface}"))
    return _Handler(described, function).handle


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


class _Handler:
    def __init__(self, described: _Description, function: Callable[..., Any]) -> None:
        self._function, self._keywords = function, described.keywords
        self._readers = [each.read for each in described.inputs]
        self._outputs = described.outputs
        self._updated = [index for index, _ in self._outputs if index is not None]

    def handle(self, words: Words, peer: Peer) -> None:
        values = [read(words, peer) for read in self._readers]
        for index in self._updated:
            values[index] = copy.copy(values[index])  # other handles may share a tensor
        if self._keywords:
            first = len(values) - len(self._keywords)
            named = dict(zip(self._keywords, values[first:], strict=True))
            result = self._function(*values[:first], **named)
        else:
            result = self._function(*values)
        if self._outputs:
            self._answer(result, values, peer)

    def _answer(self, result: Any, values: list[Any], peer: Peer) -> None:
        count = len(self._outputs) - len(self._updated)
        returned = iter([result] * count if count == 1 or result is None else result)
        answer = bytearray()
        for source, each in self._outputs:
            assert each.write
            each.write(next(returned) if source is None else values[source], peer, answer)
        if answer:
            peer.channel.send(answer)
