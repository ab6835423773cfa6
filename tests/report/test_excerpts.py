"""The source that a result keeps, and how the page splits it into tokens."""

import pytest
from attrs import evolve

from ascendsim.diagnostics import Location
from ascendsim.report.excerpts import excerpts, last_line
from ascendsim.report.page.listings import listings
from ascendsim.report.result import run_of
from tests.report.specimens import run_double


@pytest.mark.parametrize(
    ("file", "text", "last"),
    [
        ("a.py", "f(x)\ng(y)", 1),
        ("a.py", 'f(")",  # )\n  n // 2,\n)\ng()', 3),
        ("a.py", "f(n // g(2,\n  3))\ng()", 2),
        ("a.py", "x = \\\n  f()\ng()", 2),
        ("a.cpp", "f(a, /* ) */ // )\n  ')');\ng();", 2),
        ("a.h", "Cast<half,\n     float>(\n  a);\ng();", 3),
        ("a.cpp", "for (int i = 0; i < f(); ++i) {\n  g();\n}", 1),
        ("a.py", "f(\n" + "x,\n" * 99, 1),
    ],
)
def test_a_call_ends_where_its_brackets_close(file, text, last):
    lines = dict(enumerate(text.split("\n"), 1))
    assert last_line(file, 1, lambda number: lines.get(number, "")) == last


def test_a_long_call_is_kept_whole_and_the_rest_of_the_file_is_not(tmp_path):
    path = tmp_path / "long.py"
    path.write_text("pass\n" * 19 + "f(\n" + "x,\n" * 9 + ")\n" + "pass\n" * 20)
    assert list(excerpts([Location(str(path), 20)])[str(path)]) == list(range(16, 35))


def test_an_excerpt_may_begin_inside_a_docstring():
    lines = {7: "    if it ends", 8: '    here."""', 9: "    copy(1)  # " + "x" * 9, 10: "y" * 999}
    run = evolve(run_of(run_double()), sites=[Location("a.py", 9)], sources={"a.py": lines})
    tokens = dict(listings(run)[0]["lines"])
    assert {number: "".join(text for _, text in line) for number, line in tokens.items()} == lines
    assert tokens[7] == [("string", lines[7])]
    assert [kind for kind, _ in tokens[9] if kind] == ["call", "literal", "comment"]
