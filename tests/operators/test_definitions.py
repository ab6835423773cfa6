"""The rarer parts of a definition, and host code that goes wrong."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve

import ascendsim
from ascendsim.frontends.operators.calls import Call
from tests.cli import command
from tests.sync_harness import run

PROBE = Path(__file__).parent / "probe"
PARTS = [np.zeros(2, np.complex64), np.full(5, 3 + 4j, np.complex64)]
HOW = {"how": "variable array"}
INTEGERS = np.zeros(4, np.int32)


@pytest.fixture(scope="module")
def echo():
    return ascendsim.load_operator(PROBE, name="Echo")


@pytest.fixture(scope="module")
def faulty():
    return ascendsim.load_operator(PROBE, name="faulty")


def run_echo(echo, total, **attributes):
    outputs = [None, ascendsim.empty(8, np.int32)]
    return echo.run(PARTS, None, 4, total, attributes=attributes, outputs=outputs, check="report")


def test_what_host_code_is_shown_reaches_the_kernel(echo):
    total = np.ones(1, np.float32)
    (summed, seen), result = run_echo(echo, total, flag=True, rows=[[], [5, 6, -9]])
    assert result.findings == []
    assert result.tiling.fields == {
        "members": 2,
        "inner": {"flag": 1},
        "letter": ord("b"),
        "sizes": [5, 0, -9],
        "count": 4,
        "weight": 0.25,
    }
    assert "inner.flag=1" in str(result)
    assert summed is total
    assert total[0] == 1 + PARTS[1][0].imag
    assert seen.tolist() == [1 + 10 * ord("b"), -9, 2 + 16 * 2**20, -7]


def test_the_workspace_starts_unwritten(echo):
    _, result = run_echo(echo, np.ones(1, np.float32), flag=False, key=2)
    assert [finding.code for finding in result.findings] == ["uninitialised"]
    assert Path(result.findings[0].locations[0].file) == PROBE / "op_kernel/probe.cpp"


def test_too_small_a_workspace_is_blamed_on_the_tiling(echo):
    _, result = run_echo(echo, np.ones(1, np.float32), flag=True, key=2)
    assert [finding.code for finding in result.findings] == ["out-of-bounds"]
    assert "GetLibApiWorkSpaceSize" in result.findings[0].help


def test_constant_tables_lie_in_gm(echo):
    (_, seen), result = run_echo(echo, np.ones(1, np.float32), flag=False, key=5)
    assert (seen.tolist(), result.findings) == ([49, 15, 1, -7], [])


@pytest.mark.parametrize(
    ("define", "expected"),
    [({}, [1, -7, 0]), ({"HIGH_PRECISION": 1, "DETERMINISTIC_MODE": 1}, [-7, 1, 1])],
)
def test_the_kernel_is_built_in_one_implementation_mode(define, expected):
    echo = ascendsim.load_operator(PROBE, name="Echo", define=define)
    (_, seen), _ = run_echo(echo, np.ones(1, np.float32), flag=False, key=6)
    assert seen[:3].tolist() == expected


def test_a_scalar_store_may_not_run_on(echo):
    outputs = [None, ascendsim.empty(2, np.int32)]
    with pytest.raises(ascendsim.KernelError, match=r"scalar_store writes bytes 8\.\.12"):
        echo.run(PARTS, None, 4, np.ones(1, np.float32), attributes={"flag": True}, outputs=outputs)


def test_a_store_may_run_on_to_the_end_of_its_block(echo):
    memory = ascendsim.empty(8, np.float32)
    memory[3:] = 9
    _, result = run_echo(echo, memory[:3], flag=False, key=4)
    assert [(each.code, each.severity) for each in result.findings] == [
        ("out-of-bounds", "warning")
    ]
    assert memory.tolist() == [1] * 3 + [9] * 5


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({}, "Echo needs the attribute `flag`: True or False"),
        ({"flag": 2}, "`flag` must be True or False"),
        ({"flag": 1, "rows": [1]}, "`rows` must be a list of lists"),
        ({"flag": 1, "key": 2**63}, "`key` must be an integer"),
        (
            {"flag": 1, "key": 3},
            "chose key 3, but .* probe.cpp has TILING_KEY_IS only for 1, 2, 4, 5, 6",
        ),
    ],
)
def test_bad_attributes(echo, attributes, message):
    with pytest.raises(ValueError, match=message):
        run_echo(echo, np.ones(1, np.float32), **attributes)


def test_a_shape_that_cannot_be_inferred(echo):
    with pytest.raises(ValueError, match="`seen` is unknown, since Echo has no InferShape"):
        echo.run(PARTS, None, 4, np.ones(1, np.float32), attributes={"flag": True})


def test_the_command_asks_for_that_shape_in_its_own_terms():
    outcome = command.run(f"{shlex.quote(str(PROBE))}:Echo --shape 4 --set flag=1 --set count=4")
    assert outcome.exit_code == 2
    assert "has no InferShape; describe each output, as in --output" in outcome.output


def test_a_dynamic_input_is_a_list(echo):
    with pytest.raises(ValueError, match="`parts` is dynamic: pass a list"):
        echo.run(PARTS[0], None, 4, np.ones(1, np.float32), attributes={"flag": True})


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("silence", "the tiling of Faulty failed, and logged nothing"),
        ("type", r"probe.cpp:\d+: invalid type of x, DT_INT32; expected DT_BF16"),
        ("throw", "(?s)crashed with SIGABRT.*out of ideas"),
        ("exit", "exited with status 3"),
        ("values", "(?s)crashed with SIGSEGV.*values of `x` are on the device.*ValueDepend"),
        ("no blocks", "chose no blocks"),
        ("no data", "reads tiling data, but the tiling function gave none"),
    ],
)
def test_host_code_that_goes_wrong(faulty, how, message):
    with pytest.raises(ValueError, match=message):
        faulty.run(INTEGERS, INTEGERS, attributes={"how": how})


@pytest.mark.parametrize(("how", "blocks"), [("vector cores", 48), ("cube cores", 24)])
def test_the_number_of_cores_is_of_the_kind_that_the_kernel_uses(faulty, how, blocks):
    _, result = faulty.run(INTEGERS, INTEGERS, attributes={"how": how}, check="off")
    assert result.block_dim == blocks


def test_host_code_may_clear_an_array_of_variable_length(faulty):
    _, result = faulty.run(INTEGERS, INTEGERS, attributes={"how": "variable array"}, check="off")
    assert result.block_dim == len("variable array")


@pytest.mark.parametrize("excuse", [None, "optional", "computed_shape"])
def test_an_output_must_be_written_unless_its_port_excuses_it(faulty, excuse, monkeypatch):
    call = Call(faulty._definition, faulty._host, ascendsim.Chip.load(), [INTEGERS] * 2, None, HOW)
    if excuse:
        ports = type(faulty._definition.outputs)(
            [evolve(faulty._definition.outputs[0], **{excuse: True})]
        )
        monkeypatch.setattr(call, "_definition", evolve(faulty._definition, outputs=ports))
    call.fill_outputs()
    assert len(run(lambda z: None, call.outputs[0][0]).findings) == (excuse is None)


def test_an_inferred_output_that_is_never_written(faulty):
    _, result = faulty.run(INTEGERS, INTEGERS, attributes=HOW)
    assert [each.message for each in result.warnings] == ["nothing is written to `z`"]


@pytest.mark.parametrize(("index", "code"), [(0, "unwritten-output"), (4000, "out-of-bounds")])
@pytest.mark.parametrize("is_inferred", [True, False])
def test_an_output_that_does_not_fit_the_kernel_says_where_its_shape_came_from(
    faulty, index, code, is_inferred
):
    z = None if is_inferred else ascendsim.empty(4, np.int32)
    options = {"attributes": {"how": "variable array"}, "outputs": [z], "check": "report"}
    (finding,) = faulty.run(INTEGERS + index, INTEGERS, **options)[1].findings
    assert finding.code == code
    assert ("the shape of `z`, [4], was inferred" in str(finding)) == is_inferred


def test_shapes_that_do_not_broadcast(faulty):
    with pytest.raises(ValueError, match=r"\[\[4\], \[3\]\] cannot be broadcast"):
        faulty.run(INTEGERS, INTEGERS[:3], attributes={"how": ""})


def test_an_output_type_that_is_left_open(faulty):
    with pytest.raises(ValueError, match="`z` of Faulty may be int8 or int16"):
        faulty.run(INTEGERS.astype(np.float32), INTEGERS, attributes={"how": ""})


@pytest.mark.parametrize(
    ("folder", "name", "message"),
    [
        (PROBE, None, "defines Echo, Faulty, Elsewhere, Untiled; choose one"),
        (PROBE, "Ecko", "did you mean 'Echo'"),
        (PROBE, "Elsewhere", "defined for ascend310p, not for Atlas A2"),
        (PROBE, "Untiled", "has no tiling function.* registers functions for UntiledCustom"),
        (PROBE / "op_kernel", None, "not an operator project"),
        (PROBE / "nowhere", None, "there is no folder"),
    ],
)
def test_what_cannot_be_loaded(folder, name, message):
    with pytest.raises(ValueError, match=message):
        ascendsim.load_operator(folder, name=name)


def test_a_missing_header_is_named_and_can_be_supplied(tmp_path):
    project = tmp_path / "算子 one"
    (project / "op_host").mkdir(parents=True)
    (project / "op_host/one.cpp").write_text('#include "helper.h"\n')
    with pytest.raises(ascendsim.CompileError, match=r"one.cpp:1: .*'helper.h' file not found"):
        ascendsim.load_operator(project)
    (helper := tmp_path / "helper.h").write_text("static_assert(SIZE == 2);\n")
    with pytest.raises(ValueError, match="defines no operator"):
        ascendsim.load_operator(project, include=[tmp_path], define={"SIZE": 2})
    helper.write_text("static_assert(SIZE == 3);\n")
    with pytest.raises(ascendsim.CompileError, match="static assertion failed"):
        ascendsim.load_operator(project, include=[tmp_path], define={"SIZE": 2})
