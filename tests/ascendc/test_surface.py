"""Whatever is public is promised, so the library's own plumbing must not be."""

import ast
import inspect
from pathlib import Path

import pytest

import ascendsim
from ascendsim import ascendc

CLASSES = ["GlobalTensor", "LocalTensor", "MatmulImpl", "TBuf", "TBufPool", "TPipe", "TQue"]


@pytest.mark.parametrize("name", CLASSES)
def test_public_methods_have_the_vendors_spelling(name):
    members = inspect.getmembers(getattr(ascendc, name))
    methods = [key for key, value in members if callable(value) or isinstance(value, property)]
    assert [method for method in methods if method[0].islower()] == []


def test_other_packages_reach_into_cce_only_through_its_internal():
    root = Path(ascendsim.__file__).parent
    reached = {
        node.module
        for path in root.rglob("*.py")
        if not path.is_relative_to(root / "cce")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith("ascendsim.cce._")
    }
    assert reached == {"ascendsim.cce._internal", "ascendsim.cce._constants"}
