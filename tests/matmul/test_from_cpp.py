"""The Matmul library from C++."""

import subprocess
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest

import ascendsim
from ascendsim import ascendc as ac
from tests.cube_harness import exact_product
from tests.matmul.harness import in_gm, problem, tiling_for

pytest.importorskip("ziglang")

SOURCE = Path(__file__).with_name("products.asc")


@pytest.fixture(scope="module")
def module():
    return ascendsim.compile(SOURCE)


def recorded(tiling):
    return np.int32(attrs.astuple(tiling)).tobytes()


def test_a_kernel_that_registers_a_matmul_is_mixed(module):
    a, b, c = problem(128, 16, 32)
    tiling = recorded(tiling_for(128, 16, 32, singleCoreM=32, stepKa=1, stepKb=1))
    workspace = ascendsim.empty(16 << 20, np.uint8)
    result = ascendsim.launch(module.doubled, a, b, c, workspace, tiling, block_dim=2)
    assert not result.findings and (c == 2 * exact_product(a, b)).all()
    assert [core.kind for core in result.cores] == ["aic"] * 2 + ["aiv"] * 4


def test_a_race_across_a_request_names_both_lines(module):
    arguments = (*problem(16, 16, 16), recorded(tiling_for(16, 16, 16)))
    (race,) = ascendsim.launch(module.impatient, *arguments, check="report").findings
    assert race.code == "race"
    assert {location.source[:8] for location in race.locations} == {"mm.Itera", "DataCopy"}


def test_what_the_server_refuses_is_blamed_on_the_request(module):
    (a, _, c), tiling = problem(16, 16, 16), recorded(tiling_for(16, 16, 16))
    (refusal,) = ascendsim.launch(module.forgetful, a, c, tiling, check="report").findings
    assert "SetTensorB" in refusal.message
    assert refusal.locations[0].source.startswith("mm.IterateAll")


@pytest.mark.parametrize("name", ["called_back", "called_back_by_server"])
def test_callbacks_run_in_the_middle_of_a_call(module, name):
    a, b, c = problem(32, 16, 32)
    result = ascendsim.launch(module[name], a, b, c, recorded(tiling_for(32, 16, 32)))
    assert not result.findings
    assert (c == np.maximum(exact_product(a, np.roll(b, 16, 0)), 0)).all()
    stores = [record for record in result.timeline if record.name == "copy_matrix_cc_to_gm"]
    assert [record.location.source[:7] for record in stores] == ["Fixpipe"] * 2


def test_cpp_and_python_agree_on_configurations_and_tilings():
    none, modes = ac.BatchMode.NONE, ac.MatmulConfigMode
    expected = [
        ac.GetNormalConfig(True, False, True, none, False, ac.IterateOrder.ORDER_N),
        ac.GetMDLConfig(False, True, 2, False, True, False, True, False, False, True),
        ac.GetSpecialMDLConfig(True, False, 1),
        ac.GetBasicConfig(16, 32, 48, True),
        ac.GetIBShareNormConfig(False, True, False, none, True, False),
        ac.GetMMConfig(
            modes.CONFIG_IBSHARE,
            ac.MatmulBatchParams(True, none, False),
            ac.MatmulBiasParams(False),
        ),
    ]
    for k in (0, 200, 5000):
        config = ac.GetMMConfig(modes.CONFIG_MDL, ac.MatmulShapeParams(300, 400, k, 128, 256, 64))
        expected.append(ac.GetMatmulApiTiling(*[in_gm(ac.half)] * 4, config))
    tiler, tiling = ac.MultiCoreMatmulTiling(), ac.TCubeTiling()
    tiler.SetAType(ac.TPosition.GM, ac.CubeFormat.ND, np.int8)
    tiler.SetBType(ac.TPosition.GM, ac.CubeFormat.ND, np.int8, True)
    tiler.SetShape(1000, 700, 500)
    tiler.SetDim(24)
    tiler.GetTiling(tiling)

    command = [sys.executable, "-m", "ascendsim", "run", str(SOURCE)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    for record, line in zip([*expected, tiling], printed.splitlines()[:10], strict=True):
        fields = attrs.astuple(record, filter=lambda field, _: field.name != "cfg")
        assert tuple(map(int, line.split())) == fields
