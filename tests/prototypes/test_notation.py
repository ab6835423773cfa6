from enum import IntEnum

import numpy as np
import pytest
from attrs import define

from ascendsim.ascendc import LocalTensor, TPosition
from ascendsim.prototypes import c, cpp_struct, overloads
from ascendsim.prototypes.notation import Parameter, parse


def names(text):
    return [[each.name for each in prototype.parameters] for prototype in parse(text)]


def test_optional_groups_give_the_overloads_with_and_without():
    assert names("(int a, [int b], [int c, int d])") == [
        ["a", "b", "c", "d"],
        ["a", "b"],
        ["a", "c", "d"],
        ["a"],
    ]


def test_a_mask_is_a_count_or_two_words():
    count, words = (each.parameters[0] for each in parse("(Mask mask)"))
    assert (count.type, count.extent, words.type, words.extent) == (
        "uint64_t",
        None,
        "uint64_t",
        "2",
    )


def test_each_part_of_a_prototype():
    (found,) = parse(
        "<T, const Config& config = CFG>(__ubuf__ T* dst, Pair<T, int> p = {1, 2}, int s[n > 1],"
        " uint64_t& left) -> LocalTensor<T> => (dst, k=p.a == 1, dtype<T>)"
    )
    assert found.template == (
        Parameter("typename", "T"),
        Parameter("const Config", "config", "CFG", is_reference=True),
    )
    assert found.parameters == (
        Parameter("__ubuf__ T*", "dst"),
        Parameter("Pair<T, int>", "p", "{1, 2}"),
        Parameter("int", "s", extent="n > 1"),
        Parameter("uint64_t", "left", is_reference=True),
    )
    assert found.result == "LocalTensor<T>"
    assert found.arguments == ((None, "dst"), ("k", "p.a == 1"), (None, "dtype<T>"))


def test_a_mistake_quotes_the_prototype():
    with pytest.raises(ValueError, match=r"'\(int a'.*never closed"):
        parse("(int a")


class Way(IntEnum):
    UP = 0
    DOWN = 1


@cpp_struct()
@define
class Extent:
    rows: c.uint32 = 0
    columns: c.uint32 = 0


@overloads(
    "<T, bool reuse = false>(LocalTensor<T> dst, [LocalTensor<uint8_t> tmp], [uint32_t count])",
    "<T>(LocalTensor<T> dst, LocalTensor<T> other)",
    "<T, Way way>(LocalTensor<T> dst, Extent extent, int _unused = 0)",
    extends=lambda *args, **kwargs: "basic",
)
def call(dst, tmp=None, count=None, other=None, way=None, extent=None, *, reuse=False):
    return {name: value for name, value in locals().items() if value and name != "dst"}


FLOATS = LocalTensor(np.float32, TPosition.VECIN, 0, 8)
BYTES = LocalTensor(np.uint8, TPosition.VECIN, 32, 32)


@pytest.mark.parametrize(
    ("args", "kwargs", "bound"),
    [
        ((FLOATS, 8), {}, {"count": 8}),
        ((FLOATS, BYTES, np.int32(8)), {"reuse": True}, {"tmp": BYTES, "count": 8, "reuse": True}),
        ((FLOATS, BYTES), {}, {"tmp": BYTES}),
        ((FLOATS, FLOATS), {}, {"other": FLOATS}),
        ((FLOATS,), {"count": 3}, {"count": 3}),
        ((1, FLOATS, (2, 3), 7), {}, {"way": Way.DOWN, "extent": Extent(2, 3)}),
        ((FLOATS, Extent(2, 3)), {"way": 1}, {"way": Way.DOWN, "extent": Extent(2, 3)}),
        ((FLOATS, 1.5), {}, "basic"),
        ((FLOATS, 8), {"isSetMask": False}, "basic"),
    ],
)
def test_python_calls_are_resolved_as_in_cpp(args, kwargs, bound):
    assert call(*args, **kwargs) == bound


def test_a_call_that_fits_nothing_lists_the_overloads():
    lone = overloads("(uint32_t count)")(lambda count: count)
    with pytest.raises(TypeError, match=r"takes \(str\); it has\n.*\(uint32_t count\)"):
        lone("8")
