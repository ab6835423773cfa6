"""Vendor names that ascendsim does not offer, and what to say of any name that is missing."""

import difflib
import re
import sys
from collections.abc import Callable, Collection
from typing import NoReturn

# Why not: the names.
NOT_OFFERED = {
    "it communicates between chips, and the simulator has one": """
        AllGather AllReduce AlltoAll AlltoAllV BatchWrite Commit Finalize GetHcclContext GetRankDim
        GetRankId GetWindowsInAddr GetWindowsOutAddr Hccl InitV2 InterHcclGroupSync
        Mc2CcTilingConfig OpMC2Def Query ReduceScatter SetCcTiling SetCcTilingV2 SetHcclContext""",
    "Atlas A2 does not have it": """
        AbsSub AllocMutexID Ands AntiQuantize AtomicAdd AtomicCas AtomicExch AtomicMax AtomicMin
        BitwiseAnd BitwiseNot BitwiseOr BitwiseXor BroadCastVecToMM Clamp ClearSpr Conv2D
        DataCopyL1ToUB DeInterleave Dequantize Divs Dn2NzParams ExpSub FixpipeParamsC310 Fma Gemm
        GetBroadcastTilingInfo GetRuntimeUBSize GetSpr GetSsbufBaseAddr GetUBSizeInBytes GetVecLen
        Hypot Interleave IsFinite IsInf IsNan LoadData2DParamsV2 LoadData2dTransposeParamsV2
        LoadData3DParamsV1 LoadDataUnzip LoadDataWithStride LoadUnzipIndex LogicalAnd LogicalAnds
        LogicalNot LogicalOr LogicalOrs LogicalXor LoopModeParams MarkStamp MatmulTypeWithScale
        MicroAPI MmadMx MrgSort4 Mull MulsCast Mutex NdDmaDci Neg Nop Ors PaddingMode PhiloxRandom
        Prelu ProposalConcat ProposalExtract Quantize Reg ReleaseMutexID ResetCtrlSpr
        ResetLoopModePara Rint RpSort16 Scatter SetAntiQuantScalar SetAntiQuantVector SetFixPipeAddr
        SetFixPipeClipRelu SetFmatrixBitMode SetLoadDataRepeatWithStride SetLoopModePara
        SetTensorScaleA SetTensorScaleB Simt SinCos Subs Truncate VectorPadding Where asc_mark_stamp
        load_gm_to_cbuf_unzip""",
    "the vendor has only reserved the name": "GetOffsetC",
    "only C++ has buffer handles; use the tensor": "AllocBuffer FreeBuffer GetBufferAddr",
    "it is not modelled": """
        CheckLocalMemoryIA CreateCubeResGroup CubeResGroupHandle GetBaseAddr GetProgramCounter
        HSetFlag HWaitFlag InitSpmBuffer KfcWorkspace LoadImageToLocal MakeTensorTrait
        MATMUL_USE_MODULE ReadSpmBuffer SetAippFunctions SK_BIND WriteSpmBuffer asc_copy_l12l0c
        asc_copy_l12l0c_sync asc_get_overflow_status asc_get_phy_stack_base asc_get_smmu_tag_version
        asc_get_status asc_get_sys_virtual_base asc_load_image_to_cbuf asc_load_image_to_cbuf_sync
        clock copy_matrix_cbuf_to_cc get_overflow_status get_status hset_flag hwait_flag
        is_tensorTrait load_image_to_cbuf set_l0_set_value set_l0a_2d set_l0b_2d set_l1_2d st_atomic
        vaddreluconv_vdeqs162b8""",
    "it belongs to the convolution library; build it from LoadData and Mmad": """
        Conv3D Conv3DBackpropFilter Conv3DBackpropInput Conv3dBpFilterTiling Conv3DBpInputTiling
        Conv3dTiling""",
    "it is for an operator that runs on a CPU, not on an AI Core": "OpAICPUDef OpHostCPUDef",
    "it calls a tiling function by hand; use ascendsim.load_operator": """
        ContextBuilder OpTilingRegistry""",
    "it is for the vendor's CPU debugging; use DumpTensor": "ToFile",
    "it adds to a definition from outside; call AddConfig in the definition": """
        REGISTER_OP_AICORE_CONFIG""",
    "it writes to the vendor's host log; use printf": """
        ASC_CPU_LOG_DEBUG ASC_CPU_LOG_ERROR ASC_CPU_LOG_INFO ASC_CPU_LOG_WARNING""",
}
_REASONS = {name: reason for reason, names in NOT_OFFERED.items() for name in names.split()}
_SPELT = {
    "block_idx": "get_block_idx()",
    "block_num": "get_block_num()",
    "g_coreType": "ASCEND_IS_AIC",
    "sizeof": "np.dtype(T).itemsize",
}


def reason_for(name: str) -> str:
    """Why `name` is not offered, if that is known. A call's size functions share its reason."""
    call = re.sub(r"^Get(\w+)(MaxMinTmpSize|TmpBufferFactorSize)$", r"\1", name)
    return _REASONS.get(name) or _REASONS.get(call, "")


def about_missing(name: str, offered: Collection[str]) -> str:
    """Why `name` is missing, or what may be meant by it; "" if there is nothing to say."""
    if reason := reason_for(name):
        return f"`{name}` is a vendor name that is not offered: {reason}"
    if name in _SPELT:
        return f"in Python, `{name}` is written `{_SPELT[name]}`"
    by_lower_case = {each.lower(): each for each in sorted(offered)}
    close = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.7)
    return f"did you mean `{by_lower_case[close[0]]}`?" if close else ""


def missing_name_hook(module: str, offered: Collection[str]) -> Callable[[str], NoReturn]:
    """A module's `__getattr__`."""

    def missing(name: str) -> NoReturn:
        message = f"module '{module}' has no attribute '{name}'"
        if name.startswith("_"):
            raise AttributeError(message)
        sibling = "ascendsim.cce" if module == "ascendsim.ascendc" else "ascendsim.ascendc"
        if name in getattr(sys.modules.get(sibling), "__all__", ()):
            message += f"; it is in {sibling}"
        elif hint := about_missing(name, offered):
            message += f"; {hint}"
        # `from module import name` would put a message of its own in place of an AttributeError's.
        importing = sys._getframe(1).f_code.co_name == "_handle_fromlist"
        raise ImportError(message) if importing else AttributeError(message)

    return missing
