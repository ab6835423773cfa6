"""The two sides of a comparison."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ascendsim.calibration.msprof import Launch, read_launches
from ascendsim.report.profile import BASIC_INFO, UTILIZATION
from ascendsim.report.result import Result

Side: TypeAlias = Result | Sequence[Result] | str | os.PathLike[str]

_HOW = "write one with `ascendsim run ... --json > FILE`"


class Simulated(NamedTuple):
    result: Result
    has_wrong_output: bool = False  # as `ascendsim run` found it


def path_of(side: Side) -> Path | None:
    return Path(side) if isinstance(side, str | os.PathLike) else None


def profile_of(side: Side) -> list[Launch] | None:
    """The launches of a device, if `side` is msprof's."""
    path = path_of(side)
    if path is None or not (path.is_dir() or path.suffix.lower() == ".csv"):
        return None
    if not path.exists():
        raise FileNotFoundError(f"there is no file {path}")
    # That table has no kernel's name or duration, which its neighbour gives.
    name = path.name.replace(Path(UTILIZATION).stem, Path(BASIC_INFO).stem)
    if path.is_file() and not (path := path.with_name(name)).is_file():
        raise FileNotFoundError(f"{side} needs msprof's {name} beside it")
    if not (launches := read_launches(path)):
        raise ValueError(f"{side} records no launch of a kernel")
    return launches


def runs_of(side: Side) -> list[Simulated]:
    if path := path_of(side):
        return _stored(path)
    results: Sequence[Any] = side if isinstance(side, list | tuple) else [side]
    if strays := [each for each in results if not isinstance(each, Result)]:
        raise TypeError(
            f"compare takes a Result, a list of them or a path, not {type(strays[0]).__name__}"
        )
    if not results:
        raise ValueError("there is nothing to compare in an empty list")
    return list(map(Simulated, results))


def _stored(path: Path) -> list[Simulated]:
    if not path.exists():
        raise FileNotFoundError(f"there is no file {path}")
    if not (content := path.read_bytes()):
        raise ValueError(f"{path} is empty: the run that wrote it may have failed to start")
    try:
        document = json.loads(content)  # from bytes, it reads UTF-16 and byte-order marks too
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not JSON ({error}); {_HOW}") from None
    documents = document if isinstance(document, list) else [document]
    if not documents:
        raise ValueError(f"{path} holds no result: its run launched no kernel")
    if not all(isinstance(each, Mapping) and "kernel" in each for each in documents):
        raise ValueError(f"{path} is not the result of a run; {_HOW}")
    try:
        return [Simulated(Result.from_dict(each), _differs(each)) for each in documents]
    except (ValueError, TypeError, AttributeError) as error:
        raise ValueError(f"{path}: {error}") from None


def _differs(document: Mapping[str, Any]) -> bool:
    return any(each.get("matches") is False for each in (document, *document.get("golden", ())))
