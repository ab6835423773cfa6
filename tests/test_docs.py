import re
from pathlib import Path

import pytest

from docs import generate_api
from tests.cli.command import command

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")), ROOT / "examples/README.md"]


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=name_of)
def test_the_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for source in blocks(page, "cpp"):
        if named := re.match(r"// (\w+\.cpp)\n", source):
            Path(named[1]).write_text(source, encoding="utf-8")
    script = tmp_path / "page.py"
    script.write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    exec(compile(script.read_text(encoding="utf-8"), script, "exec"), {"__name__": "__main__"})


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_kernel_and_the_finding_in_the_readme_are_the_real_ones(monkeypatch):
    monkeypatch.chdir(ROOT)
    example = "examples/cpp/square.asc"
    assert blocks(PAGES[0], "cpp")[0] in Path(example).read_text(encoding="utf-8")
    sound, broken = command("run", example), command("run", example, "-D", "FORGET_FLAG")
    assert (sound.exit_code, broken.exit_code) == (0, 1)
    assert "16384 of 16384 squares are right" in sound.stdout
    assert " ".join(blocks(PAGES[0], "text")[0].split()) in " ".join(broken.stdout.split())


def test_the_api_pages_are_current():
    for path, text in generate_api.pages().items():
        assert path.read_text(encoding="utf-8") == text, "run python docs/generate_api.py"


def test_each_of_the_vendors_calls_is_offered_or_has_a_reason():
    missing = [name for _, cells in generate_api.coverage() for name in cells[generate_api.MISSING]]
    assert [name for name in missing if not generate_api.reason_for(name)] == []


@pytest.mark.parametrize("module", [generate_api.ascendc, generate_api.cce])
def test_every_call_is_described(module):
    calls = [getattr(module, name) for name in module.__all__]
    functions = filter(generate_api.inspect.isfunction, calls)
    assert not [call.__name__ for call in functions if not generate_api.described(call)[0]]
