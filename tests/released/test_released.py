"""What each release offered still works. Its folder holds what that release itself wrote."""

import json
import runpy
from functools import cache, reduce
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import ascendsim
from ascendsim import Result
from tests.released import listing

HERE = Path(__file__).parent
STORED = sorted(HERE.glob("*/*.json"))
# A chip came only from `Chip.load`, the two configs were only for passing to `Fixpipe`, and
# `Matmul` and its macro only raised an error.
CHANGED = ("Chip", "CFG_NZ", "CFG_ROW_MAJOR", "Matmul", "REGIST_MATMUL_OBJ")


def released():
    paths = HERE.glob("*/interface.jsonl")
    return [json.loads(line) for path in paths for line in path.read_text("utf-8").splitlines()]


def takes_all_that(old, new):
    """Whether each call that fits the `old` parameters fits the `new`, with the same meaning."""

    def keeps(before, after):
        name, _, default = before.lstrip(":").partition("=")
        other, _, other_default = after.lstrip(":").partition("=")
        return name == other and (default == other_default or not default or other_default == "...")

    positional, new_positional = ([p for p in each if p[0] not in ":*"] for each in (old, new))
    added = [after for after in new if not any(keeps(before, after) for before in old)]
    return (
        all(any(keeps(before, after) for after in new) for before in old)
        and len(new_positional) >= len(positional)
        and all(map(keeps, positional, new_positional))
        and all("=" in each or each[0] == "*" for each in added)
    )


@cache
def options():
    return dict(listing.options())


def still_works(name, parameters=None, **facts):
    if ":" not in name:
        return options().get(name) == facts
    module, path = name.split(":")
    try:
        thing = reduce(getattr, path.split("."), import_module(module))
    except AttributeError:
        return False
    if path in CHANGED:
        return True
    if parameters is None:
        return facts.items() <= listing.described(thing).items()
    # The library adds overloads to some basic calls, and passes other arguments on to them.
    while thing and not takes_all_that(parameters, listing.described(thing)["parameters"]):
        thing = getattr(thing, "__extends__", None)
    return thing is not None


def test_every_name_parameter_member_and_option_is_still_there():
    entries = released()
    assert len(entries) > 1000
    assert [entry["name"] for entry in entries if not still_works(**entry)] == []


def test_a_changed_constant_is_noticed():
    assert still_works("ascendsim.cce:PIPE_FIX", value=10)
    assert not still_works("ascendsim.cce:PIPE_FIX", value=9)


@pytest.mark.parametrize(
    "new", ["a c b=1 :d=2", "a b=2 :d=2", "a :b=1 :d=2", "a b=1", "a b=1 :d=2 :e", "a b :d=2"]
)
def test_a_change_that_would_break_a_caller_is_noticed(new):
    old = ["a", "b=1", ":d=2"]
    assert takes_all_that(old, ["a=0", "b=1", "c=3", "d=2", "**more"])
    assert not takes_all_that(old, new.split())


def test_a_program_for_the_first_release_gives_the_same_answers():
    x, y = np.linspace(-1, 1, 2048).astype("f2"), ascendsim.empty(2048, "f2")
    results = runpy.run_path(str(HERE / "0.1.0" / "program.py"))["results"](x, y)
    np.testing.assert_allclose(y, np.exp(x.astype("f8")) + 2 * x, atol=4e-3)
    codes = {name: [each.code for each in result.errors] for name, result in results.items()}
    assert codes == {"queues": [], "race": ["race"], "deadlock": ["deadlock"]}


def assert_holds(written, stored):
    """`written` has all that is in `stored`, and perhaps further keys."""
    if isinstance(stored, dict):
        for key, each in stored.items():
            assert_holds(written[key], each)
    elif isinstance(stored, list):
        for pair in zip(written, stored, strict=True):
            assert_holds(*pair)
    else:
        assert written == stored


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_result_opens_whole(path, tmp_path):
    document = json.loads(path.read_text("utf-8"))
    result = Result.from_dict(document)
    assert_holds(result.to_dict(), document)
    assert document["verdict"]["headline"].split()[0] in str(result)
    result.write_html(tmp_path / "page.html")
    result.write_profile(tmp_path)
