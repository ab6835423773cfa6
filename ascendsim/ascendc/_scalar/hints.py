"""Calls that can save time on a device, and change nothing in one simulated launch."""

from typing import SupportsIndex

from ascendsim import cce
from ascendsim.cce import _internal as internal
from ascendsim.prototypes import cpp

__all__ = ["GetICachePreloadStatus", "ICachePreLoad", "SetNextTaskStart", "WaitPreTaskEnd"]


@cpp("(int64_t preFetchLen)")
@internal.api()
def ICachePreLoad(preFetchLen: SupportsIndex) -> None:
    """Fetch the next `preFetchLen` times 2 KiB of code. It saves no simulated time.

    Pipe: S.
    """
    cce.icache_preload(preFetchLen)


@cpp("() -> int64_t")
@internal.api()
def GetICachePreloadStatus() -> int:
    """1 while an `ICachePreLoad` is under way, which is never here; else 0.

    Pipe: S.
    """
    return cce.get_icache_prl_st()


@cpp("<pipe_t _vectorPipe = PIPE_MTE3, pipe_t _cubePipe = PIPE_FIX, bool _force = false>()")
def SetNextTaskStart() -> None:
    """Let the next kernel of a SuperKernel start early. Outside one it does nothing.

    Pipe: S.
    """


@cpp("<bool _force = false>()")
def WaitPreTaskEnd() -> None:
    """Wait for the previous kernel of a SuperKernel. Outside one it does nothing.

    Pipe: S.
    """
