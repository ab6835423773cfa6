"""Which core this is, the workspace, and the scalar data cache."""

from typing import Any, SupportsIndex

from attrs import define

from ascendsim import cce
from ascendsim.ascendc._tensors.tensors import GlobalTensor, pointer_of
from ascendsim.cce import GetSystemCycle, Pointer
from ascendsim.cce import _internal as internal
from ascendsim.cce._internal import CacheLine, DcciDst, MemDsbT
from ascendsim.prototypes import cpp

__all__ = [
    "CacheLine",
    "DataCacheCleanAndInvalid",
    "DataCachePreload",
    "DataSyncBarrier",
    "DcciDst",
    "GetArchVersion",
    "GetBlockIdx",
    "GetBlockNum",
    "GetSubBlockIdx",
    "GetSubBlockNum",
    "GetSysWorkSpacePtr",
    "GetSystemCycle",
    "GetTaskRatio",
    "GetTaskRation",
    "GetUserWorkspace",
    "MemDsbT",
    "ReadGmByPassDCache",
    "SetSysWorkspace",
    "SetSysWorkspaceForce",
    "WriteGmByPassDCache",
]

SYSTEM_WORKSPACE_BYTES = 16 << 20


@cpp("() -> const int64_t")
def GetBlockIdx() -> int:
    """This core's number among the cores of its kind: 2b + s on the AIVs of a 1:2 kernel.

    Pipe: S.
    """
    return cce.get_block_idx() * cce.get_subblockdim() + cce.get_subblockid()


@cpp("() -> const int64_t")
def GetBlockNum() -> int:
    """The launch's `block_dim`, on every core.

    Pipe: S.
    """
    return cce.get_block_num()


@cpp("() -> const int64_t")
def GetSubBlockIdx() -> int:
    """0 or 1 on the two AIVs of a block; 0 elsewhere.

    Pipe: S.
    """
    return cce.get_subblockid()


@cpp("() -> const int64_t")
def GetTaskRation() -> int:
    """How many cores of this kind a block has: 2 on the AIVs of a 1:2 kernel, else 1.

    Pipe: S.
    """
    return cce.get_subblockdim()


GetTaskRatio = GetSubBlockNum = GetTaskRation


@cpp("(uint32_t& coreVersion)")
def GetArchVersion() -> int:
    """The version of the core's architecture.

    Pipe: S.
    """
    return (cce.get_arch_ver() >> 32) & 0xFFF


@define
class _System:
    workspace: Pointer = cce.nullptr


@cpp("(GM_ADDR workspace)")
def SetSysWorkspace(workspace: Pointer) -> None:
    """Say where the system's workspace is, if that is not known. For C++, the launch has said.

    Pipe: S.
    """
    SetSysWorkspaceForce(GetSysWorkSpacePtr() or workspace)


@cpp("(GM_ADDR workspace)")
def SetSysWorkspaceForce(workspace: Pointer) -> None:
    """Say where the system's workspace is, whatever was said before.

    Pipe: S.
    """
    internal.core_state(_System).workspace = workspace


@cpp("() -> GM_ADDR")
def GetSysWorkSpacePtr() -> Pointer:
    """The system's workspace, or a null pointer if none was set.

    Pipe: S.
    """
    return internal.core_state(_System).workspace


@cpp("(GM_ADDR workspace) -> GM_ADDR")
def GetUserWorkspace(workspace: Pointer) -> Pointer:
    """The part of the workspace after the 16 MiB that the system keeps. Allocate both.

    As on the device, `workspace` is ignored once the system's has been set.

    Pipe: S.
    """
    workspace = GetSysWorkSpacePtr() or workspace
    if not isinstance(workspace, Pointer):
        raise TypeError(f"`workspace` of GetUserWorkspace must be a pointer, got {workspace!r}")
    extent = workspace.buffer
    if (
        extent
        and extent.stop - workspace.address < SYSTEM_WORKSPACE_BYTES
        and internal.language() == "python"
    ):
        raise ValueError(
            f"`{extent.name}` has {extent.stop - workspace.address} bytes, but GetUserWorkspace "
            f"skips the system's {SYSTEM_WORKSPACE_BYTES}; allocate 16 MiB more, or use the "
            "pointer as it is"
        )
    return (workspace.cast("u1") + SYSTEM_WORKSPACE_BYTES).cast(workspace.dtype)


@cpp(
    "<T, CacheLine entireType, DcciDst dcciDst>(GlobalTensor<T> dst) => (entireType, dcciDst, dst)",
    "<T, CacheLine entireType, DcciDst dcciDst>(LocalTensor<T> dst) => (entireType, dcciDst, dst)",
    "<T, CacheLine entireType>(GlobalTensor<T> dst) => (entireType, dst)",
)
@internal.api()
def DataCacheCleanAndInvalid(*args: Any, entireType: Any = None, dcciDst: Any = None) -> None:
    """`(CacheLine, [DcciDst,] tensor)`: write back and drop the tensor's first line, or all lines.

    Pipe: S.
    """
    call = "DataCacheCleanAndInvalid"
    tensors = [arg for arg in args if not hasattr(arg, "__index__")]
    modes = [arg for arg in (*args, entireType, dcciDst) if hasattr(arg, "__index__")]
    # The element type may come first, as in C++; the tensor already has it.
    tensors = [tensor for tensor in tensors if not isinstance(tensor, type)]
    modes = [mode for mode in modes if not isinstance(mode, type)]
    if len(tensors) != 1 or len(modes) not in (1, 2):
        raise TypeError(f"{call} takes a CacheLine, optionally a DcciDst, and a tensor")
    cce.dcci(pointer_of(call, "dst", tensors[0]), *modes)


@cpp("(GlobalTensor<uint64_t> src, int64_t cacheOffset)")
@internal.api()
def DataCachePreload(src: GlobalTensor, cacheOffset: SupportsIndex) -> None:
    """Fetch the line at `cacheOffset` bytes into the data cache.

    Pipe: S.
    """
    cce.dc_preload(pointer_of("DataCachePreload", "src", src), cacheOffset)


@cpp("<MemDsbT kind>()")
@internal.api()
def DataSyncBarrier(kind: MemDsbT | int) -> None:
    """Hold the scalar unit until its earlier accesses to that memory are done.

    Pipe: S.
    """
    cce.dsb(kind)


@cpp("<T>(__gm__ T* addr) -> T")
@internal.api()
def ReadGmByPassDCache(addr: Pointer) -> Any:
    """Load one element straight from GM, past the data cache.

    Pipe: S.
    """
    with internal.uncached():
        return addr[0]


@cpp("<T>(__gm__ T* addr, PrimT<T> value)")
@internal.api()
def WriteGmByPassDCache(addr: Pointer, value: Any) -> None:
    """Store one element straight to GM, past the data cache.

    Pipe: S.
    """
    with internal.uncached():
        addr[0] = value
