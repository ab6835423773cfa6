"""Which copies exist, and which kind of core makes each."""

from ascendsim import cce
from ascendsim.cce import ASCEND_IS_AIV, Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import F16, F32, type_name
from ascendsim.memory.paths import COPY_PATHS
from ascendsim.memory.spaces import BT, GM, L0A, L0B, L0C, L1, UB, Space

_CORE_KINDS = {spaces: path.core_kind for spaces, path in COPY_PATHS.items()}
# By the element's size in bytes. An 8-byte element moves as two words.
PADDED_LOADS = {
    1: cce.copy_gm_to_ubuf_align_b8,
    2: cce.copy_gm_to_ubuf_align_b16,
    4: cce.copy_gm_to_ubuf_align_b32,
    8: cce.copy_gm_to_ubuf_align_b32,
}
PADDED_STORES = {
    1: cce.copy_ubuf_to_gm_align_b8,
    2: cce.copy_ubuf_to_gm_align_b16,
    4: cce.copy_ubuf_to_gm_align_b32,
    8: cce.copy_ubuf_to_gm_align_b32,
}


def copies_here(call: str, dst: Pointer, src: Pointer) -> bool:
    """Whether this core makes the copy. The other kind skips it, as the vendor's guards do."""
    path = (src.space, dst.space)
    if _CORE_KINDS.get(path) == internal.core_kind():
        if dst.dtype is not src.dtype:
            _check_types(call, dst, src)
        return True
    if path in ((GM, L1), (UB, L1)):
        if ASCEND_IS_AIV:
            raise _needs_server(call, src.space)
    elif path not in _CORE_KINDS:
        raise no_path(call, *path)
    internal.skip(call, dst, src)
    return False


def _check_types(call: str, dst: Pointer, src: Pointer) -> None:
    widens_bias = dst.space is BT and (src.dtype, dst.dtype) == (F16, F32)
    if dst.dtype != src.dtype and not widens_bias:
        raise Fault(
            "illegal-instruction",
            f"{call}: `dst` is {type_name(dst.dtype)} but `src` is {type_name(src.dtype)}",
            "a copy does not convert: use Cast, or ReinterpretCast to move the bits",
        )


def _needs_server(call: str, src: Space) -> Fault:
    through_gm = "copy to GM, set a cross-core flag, and " if src is UB else ""
    help = f"{through_gm}copy from GM to L1 under `if ASCEND_IS_AIC:`, or use REGIST_MATMUL_OBJ"
    if "AIC" not in internal.kernel_type():
        help = f'declare the kernel with type="AIC_ONLY"; or with "MIX_AIC_1_2", and {help}'
    return Fault(
        "illegal-instruction",
        f"{call}: a vector core cannot write L1; the vendor's library hands this copy from "
        f"{src.name} to the Matmul server on the cube core, and none is running",
        help,
    )


def no_path(call: str, src: Space, dst: Space) -> Fault:
    if UB in (src, dst):
        help = "data passes between cube and vector cores through GM only"
    elif dst in (L0A, L0B):
        help = "fill L0A and L0B with LoadData"
    elif dst is L0C:
        help = "Mmad writes L0C, and takes a bias from TPosition.C2"
    else:
        help = "go through UB on a vector core, or through L1 on a cube core"
    message = f"{call} cannot copy from {src.name} to {dst.name} on Atlas A2"
    return Fault("illegal-instruction", message, help)
