"""The names that pyasc offers to kernels and to their tiling code, with what each is here."""

from enum import IntEnum
from types import ModuleType, SimpleNamespace
from typing import Any

from ascendsim import ascendc, cce
from ascendsim.frontends.pyasc import matmul, queues, scalars, state, structs, tensors
from ascendsim.frontends.pyasc.calls import Call, NotOffered
from ascendsim.frontends.pyasc.irregular import IRREGULAR, PROPERTIES
from ascendsim.frontends.pyasc.names import counterpart

_BASIC = """
    abs add add_deq_relu add_relu add_relu_cast adds axpy bilinear_interpolation bitwise_and
    bitwise_not bitwise_or block_reduce_max block_reduce_min block_reduce_sum brcb cast
    check_local_memory_ia compare compare_scalar copy count_bits_cnt_same_as_sign_bit
    cross_core_set_flag cross_core_wait_flag data_cache_preload data_copy data_copy_pad
    data_sync_barrier div dump_acc_chk_point dump_tensor duplicate exp fused_mul_add
    fused_mul_add_relu gather gather_mask gatherb get_arch_version get_block_idx get_block_num
    get_cmp_mask get_gather_mask_remain_count get_hccl_context get_icache_preload_status
    get_mrg_sort_result get_shape_size get_store_atomic_config
    get_sub_block_idx get_sub_block_num get_sys_workspace get_system_cycle get_task_ratio ib_set
    ib_wait icache_preload init_const_value init_soc_state leaky_relu ln load_data
    load_data_with_sparse load_data_with_transpose load_image_to_local max maxs
    min mins mmad mmad_with_sparse mrg_sort4 mul mul_add_dst mul_cast muls
    notify_next_block pair_reduce_sum pop_stack_buffer print_time_stamp printf proposal_concat
    proposal_extract reciprocal reduce_max reduce_min reduce_sum relu repeat_reduce_sum reset_mask
    rp_sort16 rsqrt scalar_cast scalar_count_leading_zero scalar_get_count_of_value
    scalar_get_sff_value scatter select set_aipp_functions set_atomic_add set_atomic_max
    set_atomic_min set_atomic_none set_atomic_type set_cmp_mask set_deq_scale
    set_fix_pipe_pre_quant_flag set_hccl_context set_hf32_mode set_hf32_trans_mode
    set_load_data_boundary set_load_data_padding_value set_load_data_repeat set_mask_count
    set_mask_norm set_mm_layout_transform set_store_atomic_config set_sys_workspace shift_left
    shift_right sort sort32 sqrt sub sub_relu sub_relu_cast sync_all transpose trap wait_pre_block
    whole_reduce_max whole_reduce_min whole_reduce_sum"""
_PARAMS = """
    AippChannelPaddingParams AippColorSpaceConvParams AippDataTypeConvParams AippPaddingParams
    AippParams AippSingleLineParams AippSwapParams BinaryRepeatParams BrcbRepeatParams
    CheckLocalMemoryIAParam CopyRepeatParams DataCopyCO12DstParams DataCopyEnhancedParams
    DataCopyExtParams DataCopyPadExtParams DataCopyPadParams DataCopyParams FixpipeParamsV220
    GatherMaskParams GatherRepeatParams InitConstValueParams LoadData2DParams LoadData2DParamsV2
    LoadData2dTransposeParams LoadData2dTransposeParamsV2 LoadData3DParamsV1 LoadData3DParamsV2
    LoadData3DParamsV2Pro LoadDataRepeatParam LoadImageToLocalParams MmadParams MrgSort4Info
    MrgSortSrcList Nd2NzParams Nz2NdParamsFull SliceInfo TransDataTo5HDParams TransposeParamsExt
    UnaryRepeatParams VdeqInfo"""
_ENUMS = """
    AippInputFormat AtomicDtype AtomicOp BatchMode BatchOutMode BlockMode CMPMODE CO2Layout
    CacheLine CacheMode CacheRwMode CubeFormat DataFormat DcciDst DeqScale HardEvent Hardware
    IterateMode IterateOrder LayoutMode MaskMode MatmulConfigMode MatmulPolicy MemDsbT QuantModes
    ReduceOrder RoundMode ScheduleType SelMode TPosition TransposeType"""
_FORMULAS = """acos acosh asin asinh atan atanh ceil cos cosh digamma erf erfc floor frac lgamma
    round sign sin sinh tan tanh trunc"""
_LIBRARY = f"""{_FORMULAS}
    axpy concat exp extract get_basic_config get_ib_share_norm_config get_mdl_config
    get_normal_config get_special_basic_config get_special_mdl_config log power quant rmsnorm
    softmax xor MatmulBatchParams MatmulConfig MatmulFuncParams MatmulQuantParams MatmulShapeParams
    MatmulType QuantConfig"""
_TILINGS = "MatmulApiStaticTiling RmsNormTiling SoftmaxTiling TCubeTiling"
_HOST = """CubeFormat DataType DequantType MatmulConfigParams MatrixMadType MatrixTraverse
    ScheduleType TPosition"""
_WIDE_RESULTS = """count_bits_cnt_same_as_sign_bit gather_mask get_sub_block_idx
    get_system_cycle get_task_ratio scalar_count_leading_zero scalar_get_count_of_value
    scalar_get_sff_value"""

# pyasc's parameters, where their order or their defaults are not ours.
_BASIC_ORDERS = {
    "cross_core_set_flag": "flag_id mode_id pipe",
    "cross_core_wait_flag": "flag_id mode_id pipe",
    "gather_mask": "dst src0 src1_pattern reduce_mode mask params -gather_mask_mode",
    "get_arch_version": "-core_version",
    "scalar_cast": "value_in dtype round_mode",
    "scalar_get_count_of_value": "value_in count_value",
    "scalar_get_sff_value": "value_in count_value",
    "sort": "dst concat index tmp repeat_time is_full_sort=False",
    "CopyRepeatParams": "dst_stride src_stride dst_repeat_size=0 src_repeat_size=0",
    "DataCopyPadExtParams": "-dtype is_pad left_padding right_padding padding_value",
    "FixpipeParamsV220": """n_size m_size src_stride dst_stride quant_pre deq_scalar nd_num
        src_nd_stride dst_nd_stride relu_en unit_flag is_channel_split""",
    "GatherMaskParams": """src0_block_stride repeat_times=1 src0_repeat_stride=0
        src1_repeat_stride=0""",
    "LoadData2DParams": "start_index repeat_times=1 src_stride sid dst_gap if_transpose addr_mode",
    "LoadData2dTransposeParams": """start_index repeat_times=1 src_stride dst_gap dst_frac_gap
        addr_mode""",
    "LoadData3DParamsV2": """pad_list l1_h=1 l1_w=1 channel_size=1 k_extension=1 m_extension=1
        k_start_pt m_start_pt stride_w stride_h filter_w filter_h dilation_filter_w
        dilation_filter_h en_transpose pad_value filter_size_w filter_size_h f_matrix_ctrl""",
    "LoadDataRepeatParam": "repeat_time repeat_stride repeat_mode",
    "MmadParams": """m n k is_bias fm_offset en_ssparse en_winograd_a en_winograd_b unit_flag
        cmatrix_source cmatrix_init_val""",
    "MrgSort4Info": "element_lengths if_exhausted_suspension valid_bit=15 repeat_times",
    "MrgSortSrcList": "-dtype src1 src2 src3 src4",
}
_LIBRARY_ORDERS = {
    **dict.fromkeys(_FORMULAS.split(), "dst src count temp_buffer is_reuse_source"),
    **dict.fromkeys(("power", "xor"), "dst src0 src1 count temp_buffer is_reuse_source"),
    "axpy": "dst src scalar count temp_buffer is_reuse_source",
    "exp": "dst src count taylor_expand_level temp_buffer is_reuse_source",
    "log": "dst src count -temp_buffer is_reuse_source",
    "quant": "dst src scale offset count temp_buffer reuse_source config",
    "rmsnorm": "dst src gamma epsilon tiling temp_buffer basic_block",
    "softmax": "dst sum max src tiling temp_buffer reuse_source basic_block data_format_nz",
    "MatmulBatchParams": "is_b_batch batch_mode=BatchMode.BATCH_LESS_THAN_L1 is_bias_batch=False",
}


def _mapped(
    module: str, listed: str, orders: dict[str, str], basic: bool = False
) -> dict[str, Any]:
    """Our calls, structs and enums, under the names `listed`."""
    found: dict[str, Any] = {}
    for name in listed.split():
        ours = counterpart(name, vars(ascendc)["__all__"])
        if ours is None:
            found[name] = NotOffered(f"{module}.{name}")
            continue
        target = getattr(ascendc, ours)
        if basic:
            target = getattr(target, "__extends__", None) or target
        if not isinstance(target, type) or not issubclass(target, IntEnum):
            target = Call(name, target, orders.get(name, ""), name in _WIDE_RESULTS.split())
        found[name] = target
    return found


def named(module: ModuleType, listed: str) -> dict[str, Any]:
    return {name: getattr(module, name) for name in listed.split()}


def _tilings(listed: str) -> dict[str, Any]:
    return {
        name: structs.tiling_struct(name, call.target)
        for name, call in _mapped("asc.adv", listed, {}).items()
    }


_PIPES = {name: getattr(cce, name) for name in dir(cce) if name.startswith("PIPE_")}
LANGUAGE: dict[str, Any] = {
    **_mapped("asc", f"{_BASIC} {_PARAMS} {_ENUMS}", _BASIC_ORDERS, basic=True),
    **IRREGULAR,
    **PROPERTIES,
    **scalars.TYPES,
    **named(scalars, "Array ConstExpr DataType PlainValue number"),
    **named(structs, "Field Struct StructField"),
    **named(queues, "LocalMemAllocator TBuf TBufPool TPipe TQue TQueBind"),
    **named(tensors, "BaseTensor GlobalAddress GlobalTensor LocalTensor LocalTensorAuto"),
    **named(tensors, "ListTensorDesc ShapeInfo TensorDesc"),
    "KnownTypes": SimpleNamespace(**scalars.TYPES),
    "PipeID": IntEnum("PipeID", _PIPES),
    "array": scalars.Array,
    "get_tpipe_ptr": queues.TPipe,
    "inline": NotOffered("asc.inline", "kernels are not compiled, so they cannot hold C++"),
    "pad_t": cce.pad_t,
    "range": state.run_time_range,
    "static_range": state.static_range,
}
ADV: dict[str, Any] = {
    **_mapped("asc.adv", _LIBRARY, _LIBRARY_ORDERS),
    **_tilings(_TILINGS),
    **named(matmul, "Matmul get_matmul_api_tiling get_mm_config register_matmul"),
}
HOST_LIBRARY = {
    **_mapped("asc.lib.host", _HOST, {}),
    **named(matmul, "BatchMatmulTiling MatmulApiTiling MultiCoreMatmulTiling"),
    **named(matmul, "PlatformAscendCManager get_ascendc_platform"),
    "PlatformAscendC": ascendc.PlatformAscendC,
    "TCubeTiling": ADV["TCubeTiling"],
}
