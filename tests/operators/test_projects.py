"""Which files belong to an operator in a collection of them."""

import json
from types import SimpleNamespace

import pytest

from ascendsim.frontends.operators.project import Project

KERNEL = "template <int n>\n__global__ __aicore__ void pad_v2(GM_ADDR x) {}"
SETTINGS = [{"name": "PadV2", "compute_units": ["ascend910b"], "auto_sync": False}]
FILES = {
    "common/inc/helper.h": "",
    "scripts/kernel/binary_config/ascendc_config.json": json.dumps(SETTINGS),
    "a/pad_v2/CMakeLists.txt": "add_sources(DEPENDENCIES base MORE x)  # AUTO_SYNC false",
    "a/pad_v2/op_host/def.cpp": "",
    "a/pad_v2/op_host/._def.cpp": "",
    "a/pad_v2/op_host/.ipynb_checkpoints/def-checkpoint.cpp": "",
    "a/pad_v2/op_host/arch22/tiling.cpp": "",
    "a/pad_v2/op_host/arch35/tiling.cpp": "",
    "a/pad_v2/op_host/op_api/pad.cpp": "",
    "a/pad_v2/op_kernel/one.cpp": f'#include "../base/shared.h"\n{KERNEL}',
    "a/pad_v2/op_kernel/two.cpp": KERNEL,
    "b/base/op_host/base.cpp": "",
    "b/base/op_kernel/shared.h": "",
}


@pytest.fixture
def project(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return Project(tmp_path / "a/pad_v2")


def definition(name="PadV2", **settings):
    return SimpleNamespace(name=name, settings={f"{k}.value": v for k, v in settings.items()})


def test_host_sources_are_this_chips_and_the_dependencies(project, tmp_path):
    assert [path.relative_to(tmp_path).as_posix() for path in project.host_sources()] == [
        "a/pad_v2/op_host/arch22/tiling.cpp",
        "a/pad_v2/op_host/def.cpp",
    ]
    assert project.borrowed_sources() == [tmp_path / "b/base/op_host/base.cpp"]


def test_the_collection_gives_headers_and_options(project, tmp_path):
    assert tmp_path / "common/inc" in project.shared_includes
    assert project.installed_neighbours() == {
        "base/shared.h": tmp_path / "b/base/op_kernel/shared.h"
    }
    assert (project.auto_sync("PadV2"), project.auto_sync("Other")) == (False, True)


def test_the_definition_names_the_kernel_file(project):
    path, function = project.kernel_entry(definition(opFile="two"))
    assert (path.name, function) == ("two.cpp", "pad_v2")
    with pytest.raises(ValueError, match=r"one.cpp and two.cpp all define `pad_v2`"):
        project.kernel_entry(definition())
    with pytest.raises(ValueError, match="has no `__global__` function `other`"):
        project.kernel_entry(definition("Other"))
