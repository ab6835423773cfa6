"""The toolkit's many header names, and which of our few headers stands in for each."""

from collections.abc import Iterable, Mapping
from functools import cache as once
from pathlib import Path

from attrs import evolve

from ascendsim.frontends.cpp import cache, toolchain
from ascendsim.frontends.cpp.options import Options
from ascendsim.frontends.operators.project import Project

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
_ATVOSS = """
    broadcast/broadcast_tiling broadcast/broadcast_tiling_base elewise/elewise_base_struct
    elewise/elewise_tiling reduce/reduce_tiling reduce/reduce_tiling_data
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


_HOST_HEADERS = {
    **_core("ascendsim/operators/host.h"),
    **_standing_in("ascendsim/operators/log.h", "log", "op_common/log/", "log/"),
    **_standing_in("ascendsim/operators/helpers.h", _HELPERS, *_HOST_COMMON),
    **_standing_in("ascendsim/operators/atvoss.h", _ATVOSS, "op_common/atvoss/", "atvoss/"),
    **_standing_in("ascendsim/operators/tiling_steps.h", "tiling_base_class", *_HOST_COMMON),
    **_standing_in(
        "tiling/platform/platform_ascendc.h",
        "platform_info platform_infos_def",
        "platform/",
    ),
    **_standing_in("tiling/platform/platform_ascendc.h", "platform", "aclnn/opdev/", "opdev/"),
}
# A header that both sides share may name host headers, of which a kernel needs nothing.
_KERNEL_HEADERS = {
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


@once
def identity() -> str:
    """Changes with this package, whose records are cached."""
    return cache.digest(*(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def host_options(given: Options, shared: Iterable[Path] = ()) -> Options:
    """The toolkit's headers are always ours, even if a folder that is given has the real ones."""
    return evolve(given, include=[folder_of(_HOST_HEADERS), *given.include, *shared])


def kernel_options(given: Options, project: Project | None = None) -> Options:
    folders = [folder_of(_KERNEL_HEADERS), *given.include]
    if project:
        neighbours = {
            name: f'#include "{path}"\n' for name, path in project.installed_neighbours().items()
        }
        # From these, `../` and `../../` lead to the neighbours.
        installed = folder_of({**neighbours, "_/_/_": ""})
        folders += [
            project.kernel_folder,
            *project.shared_includes,
            installed / "_",
            installed / "_/_",
        ]
    return evolve(given, include=folders)


def with_type_macros(options: Options) -> Options:
    """Not for every kernel, since host code in the same file has enumerators of those names."""
    return _including(options, toolchain.INCLUDE / "ascendsim/operators/type_macros.h")


def with_structs(options: Options, structs: str) -> Options:
    """`options` for a kernel that is to see these tiling structs without including anything."""
    if not structs:
        return options
    text = f'#include "kernel_tiling/kernel_tiling.h"\n{structs}'
    return _including(options, folder_of({"tiling_data.h": text}) / "tiling_data.h")


def _including(options: Options, header: Path) -> Options:
    return evolve(options, force_include=[*options.force_include, header])


def folder_of(files: Mapping[str, str]) -> Path:
    """A cached folder that has these texts under these names."""

    def fill(folder: Path) -> None:
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, errors="surrogateescape")

    return cache.folder("ascendsim-generated", cache.digest(files), fill)
