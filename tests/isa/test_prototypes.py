"""Every intrinsic is declared to C++, in terms that its Python function takes."""

import inspect

import pytest

from ascendsim import cce
from ascendsim.prototypes.declarations import declarations_of

# In C++ these are casts, or the header knows the answer.
IN_THE_HEADERS = {"ca", "cb", "cbuf", "cc", "fbuf", "gm", "ubuf"}
IN_THE_HEADERS |= {"get_block_idx", "get_block_num", "get_subblockdim", "get_subblockid"}
PYTHON_ONLY = {"peek", "scalar_work"}
CALLS = [name for name in cce.__all__ if inspect.isfunction(getattr(cce, name))]


def test_every_intrinsic_has_a_prototype():
    undeclared = {name for name in CALLS if not declarations_of(getattr(cce, name))}
    assert undeclared == IN_THE_HEADERS | PYTHON_ONLY


@pytest.mark.parametrize("name", sorted(set(CALLS) - IN_THE_HEADERS - PYTHON_ONLY))
def test_each_overload_fits_the_python_signature(name):
    signature = inspect.signature(getattr(cce, name))
    for declaration in declarations_of(getattr(cce, name)):
        for prototype in declaration.prototypes:
            passed = [(p.name, None) for p in prototype.parameters if not p.is_dropped]
            arguments = passed if prototype.arguments is None else prototype.arguments
            positional = [text for keyword, text in arguments if keyword is None]
            signature.bind(*positional, **{key: text for key, text in arguments if key})
