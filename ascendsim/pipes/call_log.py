"""The latest Ascend C calls of one core, by which a finding names the call that it is in."""

from typing import Final

_KEPT: Final = 1024


class CallLog:
    def __init__(self) -> None:
        # Two lists rather than one of pairs, so that the collector has nothing to visit.
        self.began: list[int] = []
        self.names: list[str] = []

    def add(self, time: int, name: str) -> None:
        if len(self.names) >= 2 * _KEPT:
            del self.began[:_KEPT], self.names[:_KEPT]
        self.began.append(time)
        self.names.append(name)

    def newest_first(self) -> list[tuple[int, str]]:
        return list(zip(self.began, self.names, strict=True))[::-1]
