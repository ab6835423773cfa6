"""Vendor headers that come in families, each written when a source first asks for it."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ascendsim.frontends.cpp import cache, toolchain
from ascendsim.frontends.cpp.errors import CompileError

_MISSING = re.compile(r"'([\w/]+\.h)' file not found")
_LIBRARY = (
    r"(?:lib|adv_api)/(?:activation|filter|index|math|normalization|pad|quantization|reduce"
    r"|select|sort|std|transpose|utils)/[\w/]+"
)
_MATMUL = r"(?:lib|lib/matrix|adv_api|tiling)/matmul"
_BASIC = (
    r"operator_\w+|\w+_intf|struct_\w+|utils_\w+|base_types|common|event|log|macros|reg|scalar"
    r"|tensor|tpipe|type|utils"
)
# A header's name without `.h`, and what the header holds.
_TEXTS = {
    r"aclrtlaunch_(\w+)": r'#include "ascendsim/launchers.h"\nASCENDSIM_LAUNCHER(\1)',
    rf"{_LIBRARY}_tiling(?:_intf)?|lib/tiling_api": '#include "tiling/tiling_api.h"',
    rf"{_LIBRARY}|(?:lib|adv_api)/kernel_api": '#include "kernel_operator.h"',
    rf"{_MATMUL}/\w+_tiling(?:data|_base)?|adv_api/tiling_api": '#include "tiling/tiling_api.h"',
    rf"{_MATMUL}/\w+|adv_api/matmul_intf": '#include "lib/matmul_intf.h"',
    r"tiling/\w+/\w+_tiling": '#include "tiling/tiling_api.h"',
    r"register/tilingdata_base": '#include "tiling/tiling_api.h"',
    r"(?:utils/tiling/)?platform/(?:platform_ascendc|soc_spec)": (
        '#include "tiling/platform/platform_ascendc.h"'
    ),
    r"(?:utils/)?tiling/template_argument": (
        '#include "ascendc/host_api/tiling/template_argument.h"'
    ),
    r"runtime/rt_ffts|acl/acl_(?:mdl|op_compiler)": '#include "acl/acl.h"',
    rf"(?:basic_api/)?(?:core_mng/roc/|utils/)?kernel_(?:{_BASIC})": '#include "kernel_operator.h"',
    r"utils/(?:std/\w+|base/sys_\w+|common_types|debug/asc_time)": '#include "kernel_operator.h"',
}


def folder() -> Path:
    """To be searched last."""
    return cache.root() / "ascendsim-generated" / cache.digest(_TEXTS)


def clang(arguments: Sequence[str | Path]) -> str:
    """Run the compiler, and again whenever it stops for want of one of these headers."""
    while True:
        try:
            return toolchain.clang([*arguments, "-isystem", folder()])
        except CompileError as error:
            if not _supply(str(error)):
                raise


def _supply(complaint: str) -> bool:
    """Write the header that the compiler has missed, if it is one of these."""
    missing = _MISSING.search(complaint)
    for pattern, text in _TEXTS.items():
        if missing and (match := re.fullmatch(pattern, missing[1].removesuffix(".h"))):
            path = folder() / missing[1]
            path.parent.mkdir(parents=True, exist_ok=True)
            # Another build may be reading it already.
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_text(f"#pragma once\n{match.expand(text)}\n")
            draft.replace(path)
            return True
    return False
