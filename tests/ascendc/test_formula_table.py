"""A row of the element-wise table must reach both interfaces, C++ and the chip's costs."""

import inspect

import pytest

from ascendsim import Chip, ascendc, cce
from ascendsim.ascendc._vector import elementwise
from ascendsim.isa.formulas import OPERATIONS
from ascendsim.prototypes.declarations import declarations_of

CALLS = [getattr(cce, name) for name in OPERATIONS]
CALLS += [getattr(elementwise, name) for name in elementwise.__all__]


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_row_has_a_documented_intrinsic_and_a_cost(name):
    assert getattr(cce, name).__doc__.startswith(OPERATIONS[name].summary)
    assert name.partition("_")[0] in Chip.load("910B2").vector.ops


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__name__)
def test_python_takes_what_each_cpp_overload_sends(call):
    (declaration,) = declarations_of(call)
    for prototype in declaration.prototypes:
        sent = [each.name for each in prototype.template + prototype.parameters if not each.is_type]
        inspect.signature(call).bind(**dict.fromkeys(sent))


@pytest.mark.parametrize(
    ("call", "types"), [(ascendc.Add, 1), (ascendc.MulAddDst, 2), (ascendc.MulCast, 2)]
)
def test_a_call_has_a_second_type_parameter_only_if_its_types_may_differ(call, types):
    for prototype in declarations_of(call)[0].prototypes:
        assert sum(each.is_type for each in prototype.template) == types
