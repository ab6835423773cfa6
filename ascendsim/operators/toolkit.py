"""The toolkit's many header names, and which of our few headers stands in for each."""

_EXECUTION = """
    compute_node_info continuous_vector extended_kernel_context infer_datatype_context
    infer_shape_context infer_shape_range_context range runtime_attrs shape storage_format
    storage_shape tensor tiling_context tiling_data tiling_parse_context
"""
_GRAPH = "ascend_string c_types ge_error_codes operator operator_reg types utils/type_utils"
_REGISTER = "device_op_impl_registry op_def op_def_registry op_impl_registry tilingdata_base"
_HELPERS = """
    infershape_broadcast_util infershape_elewise_util infershape_reduce_util tiling_base_util
    util/bfloat16 util/const_util util/fp16 util/math_util util/opbase_export util/platform_util
    util/shape_util
"""
# The vendor's builds search several levels of a folder, so a header has several names.
_HOST_COMMON = ("op_common/op_host/", "op_host/", "")


def _standing_in(header: str, names: str, *folders: str) -> dict[str, str]:
    text = f'#include "{header}"\n' if header else ""
    return {f"{folder}{name}.h": text for folder in folders for name in names.split()}


def _core(header: str) -> dict[str, str]:
    return {
        **_standing_in(header, _EXECUTION, "exe_graph/runtime/", "runtime/"),
        **_standing_in(header, _GRAPH, "graph/"),
        **_standing_in(header, _REGISTER, "register/"),
        **_standing_in(header, "securec", ""),
    }


HOST_HEADERS = {
    **_core("ascendsim/operators/host.h"),
    **_standing_in("ascendsim/operators/log.h", "log", "op_common/log/", "log/"),
    **_standing_in("ascendsim/operators/helpers.h", _HELPERS, *_HOST_COMMON),
    **_standing_in("ascendsim/operators/tiling_steps.h", "tiling_base_class", *_HOST_COMMON),
    **_standing_in(
        "tiling/platform/platform_ascendc.h",
        "platform_ascendc platform_info platform_infos_def soc_spec",
        "platform/",
    ),
}
# A header that both sides share may name host headers, of which a kernel needs nothing.
KERNEL_HEADERS = {
    **_core(""),
    "register/tilingdata_base.h": "".join(
        f"#define {macro}\n"
        for macro in (
            "BEGIN_TILING_DATA_DEF(...)",
            "TILING_DATA_FIELD_DEF(...)",
            "TILING_DATA_FIELD_DEF_ARR(...)",
            "TILING_DATA_FIELD_DEF_STRUCT(...)",
            "END_TILING_DATA_DEF",
            "REGISTER_TILING_DATA_CLASS(...)",
        )
    ),
    **_standing_in(
        "ascendsim/operators/kernel_helpers.h",
        "math_util platform_util",
        "op_common/op_kernel/",
        "op_kernel/",
    ),
}
