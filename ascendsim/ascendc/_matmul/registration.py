"""`REGIST_MATMUL_OBJ`: where the cube core turns server, and the vector cores its clients."""

from typing import Any

from ascendsim import cce
from ascendsim.ascendc._matmul.client import Matmul
from ascendsim.ascendc._matmul.conversation import Conversation
from ascendsim.ascendc._matmul.impl import MatmulImpl
from ascendsim.ascendc._matmul.link import Link
from ascendsim.ascendc._matmul.server import STARTED_FLAG, serve
from ascendsim.ascendc._matmul.tiling import TCubeTiling
from ascendsim.ascendc._resources.pipe import TPipe
from ascendsim.ascendc._sync.cross_core import CrossCoreWaitFlag
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault

__all__ = ["REGIST_MATMUL_OBJ"]

_CALL = "REGIST_MATMUL_OBJ"
_MOST_OBJECTS = 4


def REGIST_MATMUL_OBJ(tpipe: TPipe, workspace: Pointer | None, *objects: Any) -> None:
    """Register Matmul objects, each followed by its tiling unless `Init` is to give it one.

    The cube core serves the vector cores' requests here, and then its kernel ends. `workspace` is
    the system's, through which tensors in UB pass. With cube-only objects it is the cube core that
    goes on, and a vector core's kernel that ends.

    Pipe: S. Types: none.
    """
    if not register(tpipe, workspace, *objects):
        internal.end_kernel()


@internal.api()
def register(tpipe: TPipe, workspace: Pointer | None, *objects: Any) -> bool:
    """Give whether this core goes on with the kernel."""
    if not isinstance(tpipe, TPipe):
        raise TypeError(f"{_CALL} needs the kernel's TPipe first, got {tpipe!r}")
    if workspace is not None and not isinstance(workspace, Pointer):
        raise TypeError(f"`workspace` of {_CALL} must be a pointer or None, got {workspace!r}")
    pairs = _with_tilings(objects)
    tiled = [(mm, tiling) for mm, tiling in pairs if tiling or mm._template.constants]
    clients = [mm for mm, _ in pairs if isinstance(mm, Matmul)]
    _check_alike(clients, len(pairs))
    if not clients or clients[0]._template.config.enableMixDualMaster:
        for index, client in enumerate(clients):
            client._index = index
        for mm, tiling in tiled:
            mm.Init(tiling, tpipe)
        return bool(clients or cce.ASCEND_IS_AIC)
    for mm, tiling in tiled:
        mm._adopt(tiling)
    if cce.ASCEND_IS_AIC:
        serve(tpipe, [(mm._template, mm._tiling_given) for mm in clients])
        return False
    link = internal.core_state(Link)
    link.open(tpipe, workspace)
    internal.at_exit(link.close)
    for index, client in enumerate(clients):
        client._registered = Conversation(client._template, index)
    CrossCoreWaitFlag(STARTED_FLAG)
    return True


@internal.api("aiv")
def unregister() -> None:
    """Leave the server, as C++ does at the end of the scope that registered."""
    internal.core_state(Link).close()


def _with_tilings(objects: tuple[Any, ...]) -> list[tuple[Matmul | MatmulImpl, Any]]:
    pairs: list[tuple[Matmul | MatmulImpl, Any]] = []
    for previous, each in zip((None, *objects), objects, strict=False):
        if isinstance(each, Matmul | MatmulImpl):
            pairs.append((each, None))
        elif isinstance(previous, Matmul | MatmulImpl) and isinstance(each, TCubeTiling | None):
            pairs[-1] = (previous, each)
        else:
            raise TypeError(f"{_CALL} takes Matmul objects, each with its tiling; got {each!r}")
    if not pairs:
        raise TypeError(f"{_CALL} needs a Matmul object")
    return pairs


def _check_alike(clients: list[Matmul], objects: int) -> None:
    if not clients:
        return
    if not internal.partner_count():
        raise Fault(
            "illegal-instruction",
            f"{_CALL}: a Matmul needs a cube core to serve it and vector cores to ask, "
            f"but this kernel is {internal.kernel_type()}",
            'declare it with type="MIX_AIC_1_2", or use the cube-only mode, `ASCENDC_CUBE_ONLY`',
        )
    templates = [client._template for client in clients]
    kinds = {(each.config.enableMixDualMaster, each.shares_a_and_b) for each in templates}
    if len(kinds) > 1 or len(clients) < objects:
        raise TypeError(
            f"the objects of {_CALL} must agree in being cube-only, in `enableMixDualMaster`, "
            "and in sharing both A and B"
        )
    if objects > _MOST_OBJECTS:
        raise ValueError(f"{_CALL} takes at most {_MOST_OBJECTS} objects, got {objects}")
