"""The HTML report, from a file, in Chromium and in Firefox."""

import json
import runpy
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import ascendsim
from ascendsim.report.page import tracks
from tests.report import specimens
from tests.report.browsers import DESKTOP, PHONE, Browser, numbers, webdriver
from tests.report.specimens import RUNS, run_double, run_exponentials, run_handovers, run_reporting

HERE, Keys = Path(__file__).parent, webdriver.Keys
# The page's layout for a run of few tracks: where the cycles start, and the middle of each track.
GUTTER, STRIP_Y, MTE2_Y, V_Y, MTE3_Y, PITCH = 92, 35, 107, 145, 183, 38


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    browser = Browser(request.param)
    yield browser
    browser.driver.quit()


@pytest.fixture
def view(browser, tmp_path):
    """Opens a result's page. The test fails if that throws anything or asks for anything."""

    def open_page(result, size=DESKTOP):
        result.write_html(tmp_path / "report.html")
        browser.open(tmp_path / "report.html", size)
        browser.until("document.body.dataset.ready")
        return browser

    yield open_page
    assert not browser.complaints()


@cache
def hang():
    return runpy.run_path(str(HERE / "../../examples/bugs/unprimed_flag.py"))["run"](False)[1]


@cache
def gates():
    pytest.importorskip("ziglang")
    x = np.ones(8192, np.float32)
    return ascendsim.launch(ascendsim.compile(HERE / "gates/gates.cpp").gates, x, x, x.copy())


def x_of(page, result, cycle):
    """While the whole run is shown."""
    return GUTTER + (page.box("#timeline")["width"] - GUTTER) * cycle * 0.99 / result.cycles


def tap(page, x, y):
    page.trace("mouse", [page.on_canvas(x, y)])


def selected(page):
    """Its name, core and pipe."""
    return page.text("#selection h3"), *page.text("#selection h3 + p").split(" · ")[:2]


def core_named(page):
    return page.run("return arguments[0].selectedOptions[0].text", *page.all("#core"))


def fact(page, name):
    return dict(zip(page.texts("#selection dt"), page.texts("#selection dd"), strict=True))[name]


def span_of(record):
    return f"{record.start:,} to {record.end:,} ({record.end - record.start:,})"


@pytest.mark.parametrize("name", RUNS)
def test_every_run_opens_cleanly(name, view):
    result = RUNS[name]()
    page = view(result)
    assert page.text("#kernel") == result.kernel
    assert page.text("#headline") == result.verdict.headline.replace("`", "")
    assert len(page.all(".finding")) == len(result.findings)
    assert bool(page.all("#timeline")) == bool(result.timeline or not result.ok)


def test_a_result_of_version_1_and_one_without_a_timeline_open(view):
    document = json.loads((HERE / "result_v1.json").read_text(encoding="utf-8"))
    page = view(ascendsim.Result.from_dict(document))
    page.click(".label button", index=1)
    assert selected(page) == ("vadd", "aiv0", "V")

    result = run_exponentials()
    page, line = (
        view(ascendsim.Result.from_dict(result.to_dict(timeline=False))),
        result.analysis.lines[0],
    )
    page.click("#path button", str(line.location))
    assert page.texts("#source .current .cost")[:2] == [f"{line.critical:,}", f"{line.busy:,}"]


def test_an_instruction_is_drawn_at_its_time_and_a_click_describes_it(view):
    result = run_double(1)
    page, (load, _, _, vadd, *_) = view(result), result.timeline
    loading, adding = (x_of(page, result, (r.start + r.end) / 2) for r in (load, vadd))
    assert page.colours(adding, V_Y - 7) == {page.theme("V")}
    assert page.colours(loading, MTE2_Y) == page.colours(loading, STRIP_Y) == {page.theme("MTE2")}
    assert page.colours(loading, MTE2_Y + 10) == {page.theme("path")}

    tap(page, adding, V_Y)
    for part in (vadd.location.source, span_of(vadd), "half* UB 0x0", "repeat"):
        assert part in page.text("#selection")
    assert vadd.location.source in page.text("#source .current")


def test_a_flag_is_followed_both_ways(view):
    result = run_double(1)
    page, (_, set_flag, wait, *_) = view(result), result.timeline
    tap(page, x_of(page, result, wait.end / 2), V_Y)
    page.click("#selection dd button")
    assert (selected(page)[0], fact(page, "cycles")) == ("set_flag", span_of(set_flag))
    page.click("#selection dd button")
    assert (selected(page)[0], fact(page, "cycles")) == ("wait_flag", span_of(wait))


def test_the_wheel_scrolls_the_page_and_zooms_with_ctrl(view):
    result = run_exponentials(blocks=16)
    page = view(result)
    point = page.on_canvas(x_of(page, result, result.cycles / 4), V_Y)
    top, core = page.run("return scrollY"), core_named(page)
    page.roll(point, -120, Keys.CONTROL)
    first, last = page.cycles()
    assert last - first < 0.9 * result.cycles
    assert first + (last - first) / 4 == pytest.approx(result.cycles / 4, rel=0.02)
    assert page.run("return scrollY") == top

    page.roll(point, 120)
    page.until(f"scrollY > {top}")
    assert (page.cycles(), core_named(page)) == ((first, last), core)

    page.trace("mouse", [page.on_canvas(400, 99), page.on_canvas(350, 99)])
    panned = page.cycles()
    assert panned[0] > first
    assert panned[1] - panned[0] == pytest.approx(last - first, abs=1)
    page.click("#fit")
    assert page.cycles() == (0, result.cycles)


def test_zoom_centres_on_the_selection(view):
    result = run_exponentials()
    page, exp = view(result), [each for each in result.timeline if each.name == "vexp"][4]
    tap(page, x_of(page, result, (exp.start + exp.end) / 2), V_Y)
    page.press("www")
    page.click("#zoom-in")
    assert sum(page.cycles()) / 2 == pytest.approx((exp.start + exp.end) / 2, abs=2)


def test_a_hang_shows_the_stuck_waits_and_who_waits_for_whom(view):
    page = view(hang())
    page.click(".label button")
    assert selected(page) == ("wait_flag", "aic0", "MTE1")
    assert "waits for flag M_MTE1 id 3" in page.text("#selection h3 ~ p .error")
    load = next(each for each in hang().timeline if each.name == "load_cbuf_to_ca")
    assert fact(page, "since") == f"cycle {load.end:,}"
    circle = []
    for _ in range(4):
        page.press("f")
        circle.append((*selected(page)[::2], page.text("#source .current .numeral")))
    assert circle == [
        ("set_flag", "M", "32"), ("wait_flag", "M", "30"),
        ("set_flag", "MTE1", "29"), ("wait_flag", "MTE1", "27"),
    ]  # fmt: skip
    assert "for ever" in page.texts("#source .current .cost")

    # The tracks are S, MTE2, MTE1, M and FIX, and only MTE2 has finished.
    edge, first_track = page.box("#timeline")["width"] - 12, MTE2_Y - PITCH - 24
    rows = (page.colours(edge, first_track + PITCH * track, 6, 6) for track in range(5))
    assert [len(colours) > 1 for colours in rows] == [True, False, True, True, True]


def test_a_hang_stored_without_its_stuck_waits_leads_to_lines_not_to_earlier_iterations(view):
    document = hang().to_dict()
    del document["timeline"]["stuck"]
    page = view(ascendsim.Result.from_dict(document))
    page.click(".label button", index=2)
    assert not page.all("#selection h3")
    assert page.text("#source :focus .numeral") == "30"


def test_a_hang_between_cores_is_followed_from_one_to_the_other(view):
    page = view(RUNS["deadlock between cores"]())
    page.click(".label button", index=1)
    assert selected(page) == ("wait_flag_dev", "aiv0", "S")
    page.click("#selection dd button")
    assert selected(page) == ("wait_flag_dev", "aic0", "S")
    assert "waits for cross-core flag 1" in page.text("#selection")


def test_a_fault_is_shown_where_it_stops_the_run_and_not_at_an_earlier_iteration(view):
    result = run_reporting(specimens.runs_over)
    page = view(result)
    assert "iteration 2" in page.text(".label")
    page.click(".label button")
    assert (selected(page)[0], fact(page, "at")) == ("out-of-bounds", f"cycle {result.cycles:,}")


def test_a_race_marks_both_accesses_and_the_early_set_of_their_iteration(view):
    result = run_reporting(specimens.early_set)
    page, whole = view(result), (0, 0, 900, 250)
    assert {page.theme("error"), page.theme("related")} <= page.colours(GUTTER, 50, *whole[2:])

    def executions(name, pipe):
        return [each for each in result.timeline if (each.name, each.pipe) == (name, pipe)]

    parts = (
        executions("vadd", "V")[0],
        executions("copy_ubuf_to_gm", "MTE3")[2],
        executions("set_flag", "V")[2],
    )
    for index, record in enumerate(parts):
        page.click(".label button", index=index)
        assert (selected(page)[0], fact(page, "cycles")) == (record.name, span_of(record))
        first, last = page.cycles()
        assert all(first <= each.start and each.end <= last for each in parts)
    assert "too early" in page.text("#selection .marked:has(.related)")


def test_the_cores_of_a_race_are_brought_together(view):
    page = view(run_reporting(specimens.far_race, block_dim=48))
    for index, core in enumerate(("aiv3", "aiv40")):
        page.click(".label button", index=index)
        assert selected(page)[1] == core_named(page).split()[0] == core
    stores = [y for y in range(50, 400, 8) if page.theme("MTE3") in page.colours(GUTTER, y, 700)]
    assert stores[-1] - stores[0] > 48


def test_folded_findings_open_and_lead_to_their_instructions(view):
    document = RUNS["race"]().to_dict()
    (finding,) = document["findings"]
    finding |= {"folded": [finding | {"message": "a consequence"}], "unlisted": 2}
    page = view(ascendsim.Result.from_dict(document))
    page.click(".folded > summary", "3 more findings")
    page.click(".folded summary", "a consequence")
    page.click(".folded .label button", index=1)
    assert selected(page)[0] == "vadd"


def test_advice_gives_its_saving(view):
    document = run_double().to_dict()
    advice = {"code": "barrier", "problem": "it waits", "remedy": "go on", "cycles": 9}
    advice["location"] = None
    saving = document["cycles"] // 2
    document["verdict"]["advice"] = [
        advice | {"saving": saving, "exact": True},
        advice | {"saving": saving, "exact": False},
        advice,
    ]
    assert view(ascendsim.Result.from_dict(document)).texts(".remedy") == [
        f"go on saves {saving} cycles, 50%",
        f"go on saves up to {saving} cycles, 50%",
        "go on",
    ]


def test_a_finding_links_to_each_of_its_callers(view):
    def leaf():
        ascendsim.cce.trap()

    def middle():
        leaf()

    page = view(ascendsim.launch(ascendsim.kernel(lambda: middle()), check="report"))
    assert len(page.all(".label small button")) == 2
    page.click(".label small button")
    assert page.text("#source .current").endswith("leaf()")


def test_the_keyboard_alone_reaches_every_row_and_line(view):
    result = run_double(1)
    page = view(result)
    page.run("document.getElementById('fit').focus()")
    page.press(Keys.TAB, Keys.RIGHT)
    for pipe in ("MTE2", "V", "MTE3"):
        page.press(Keys.HOME)
        for record in (each for each in result.timeline if each.pipe == pipe):
            assert selected(page) == (record.name, "aiv0", pipe)
            page.press(Keys.RIGHT)
        page.press(Keys.DOWN)
    page.press(Keys.ENTER)
    assert "copy_ubuf_to_gm" in page.text("#source :focus")
    page.press(Keys.UP, Keys.UP, Keys.UP, Keys.ENTER, Keys.TAB)
    assert page.text("#source :focus") == "vadd"
    page.press(Keys.ENTER)
    assert selected(page)[0] == "vadd"
    # After a jump, the keys work at once.
    page.press("]")
    assert selected(page)[::2] == ("set_flag", "V")
    assert page.all("#timeline:focus")


def test_a_jump_keeps_the_core_selector_and_the_critical_path(view):
    result = run_handovers(blocks=12)
    page = view(result)
    page.all("#core")[0].find_element("css selector", "[value=aic5]").click()
    tap(page, x_of(page, result, result.cycles / 2), 60)
    assert selected(page)[1] == "aic5"
    page.press(*[Keys.PAGE_DOWN] * 9)
    assert selected(page)[1] == core_named(page).split()[0] == "aic8"
    assert page.theme("MTE2") in page.colours(GUTTER, STRIP_Y, 700)
    tap(page, x_of(page, result, result.cycles / 2), STRIP_Y)
    assert core_named(page) == f"{selected(page)[1]} · critical"


def test_a_phone_can_read_jump_pinch_and_swipe(view):
    result = run_exponentials(buffers=(1, 2), blocks=8)
    page = view(result, PHONE)
    assert page.is_uncut("html")
    assert page.box("#source code.text")["width"] > 0.6 * PHONE[0]
    assert page.is_uncut("#source")
    page.click("#path button")
    assert page.is_in_sight("#timeline")
    assert page.is_in_sight("#selection h3")
    page.click("#selection h3 + p button")
    assert page.is_in_sight("#source .current")

    page.click("#fit")
    x, y = page.on_canvas(210, 150)
    page.trace("touch", *([(x + side * gap, y) for gap in (20, 40, 60, 80)] for side in (-1, 1)))
    first, last = page.cycles()
    assert last - first == pytest.approx(result.cycles / 4, rel=0.05)
    top = page.run("return scrollY")
    page.trace("touch", [(x, y - rise) for rise in range(0, 150, 30)])
    assert page.cycles() == (first, last)
    if page.name == "chromium":  # Firefox does not scroll for a driver's fingers
        page.until(f"scrollY > {top}")


def test_the_panels_show_the_kernels_lines_buffers_and_roofline(view):
    result = run_exponentials(buffers=(1, 2))
    page, hottest = view(result), result.analysis.lines[0]
    assert page.texts(".map div") == ["x · 32 KiB", "y[0] · 32 KiB", "y[1] · 32 KiB"]
    assert [text.split()[0] for text in page.texts(".roof-label")] == ["L2", "HBM", "vector"]
    assert f"{hottest.critical:,}" in page.text("#source summary", hottest.location.source)
    for links in ("#headline button", "#advice button"):
        page.click("#source summary", "ac.Exp")
        assert selected(page)[0] == "vexp"
        page.click(links)
        assert selected(page)[0] == "copy_gm_to_ubuf"


def test_cpp_has_its_files_colours_and_whole_calls(view):
    page = view(gates())
    assert [text.split()[0][:8] for text in page.texts("#files button")] == ["gates.cp", "stages.h"]
    page.click("#files button", "stages.h")
    assert page.texts("#source .comment")[0] == "* This comment is long, so that"
    assert "const" in page.texts("#source .keyword")
    page.click("#source summary", "Mul(")
    for whole in (page.text("#source .current"), page.text("#selection .statement")):
        assert whole.endswith(");")
        assert "// dense" in whole


def test_cpp_costs_roll_up_through_callers_and_down_into_library_calls(view):
    result = gates()
    page = view(result)
    inside = [
        each
        for each in result.analysis.lines
        if each.location.line > 10 and each.location.file.endswith(".h")
    ]
    page.click("#files button", "gates.cpp")
    page.click("#source summary", "Gate(")
    totals = [
        sum(getattr(line, name) for line in inside) for name in ("critical", "busy", "waiting")
    ]
    assert numbers(" ".join(page.texts("#source .current .cost"))) == totals
    assert f"{totals[0] / result.cycles:.0%}" in page.text("#calls summary", "Gate(")
    # Each caller of one helper has its own share.
    assert len(page.all("#calls summary", "Load(")) == 2

    page.click("#source .parts button", "stages.h:12")
    page.click("#source .current")
    issued = [each.name for each in result.timeline if "Sigmoid" in each.location.source]
    parts = [f"{name} V × {issued.count(name)}" for name in set(issued)]  # noqa: RUF001
    assert sorted(page.texts("#source .part")) == sorted(parts)
    page.click("#source .part button", "vexp")
    assert page.text(".burst h4") == f"This call issued {len(issued) // 4} instructions"


_LEAST_CONTRAST = """
const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
function luminance(...layers) {
    for (pen.fillStyle of layers) pen.fillRect(0, 0, 1, 1);
    const linear = (c) => (c <= 10 ? c / 255 / 12.92 : ((c / 255 + 0.055) / 1.055) ** 2.4);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
}
const behind = (node) =>
    node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [];
const theme = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const pairs = [...document.querySelectorAll("body *")]
    .filter((node) => node.checkVisibility() && [...node.childNodes].some((c) => c.data?.trim()))
    .map((node) => [getComputedStyle(node)[node.ownerSVGElement ? "fill" : "color"], behind(node)]);
for (const pipe of "S V M MTE1 MTE2 MTE3 FIX".split(" "))
    pairs.push([theme("on-pipe"), [theme(pipe)]]);
const ratios = pairs.map(([ink, layers]) => luminance(ink) / luminance(...layers));
return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast_and_no_stall_is_cut(scheme, view):
    for result in (run_reporting(specimens.early_set), run_handovers()):
        page = view(result)
        if scheme == "dark":  # by widening its rule, since Firefox cannot be told to prefer it
            page.run("""for (const {media} of document.styleSheets[0].cssRules)
                if (media?.mediaText.includes("dark")) media.mediaText = "all" """)
            assert page.theme("card") == "#1a202a"
        page.click("#source summary")
        assert page.run(_LEAST_CONTRAST) >= 4.5
        assert page.is_uncut(".stalls")


def test_the_page_has_something_to_show_at_each_stage_of_loading(browser, tmp_path):
    result, path = RUNS["race"](), tmp_path / "report.html"
    result.write_html(path)
    whole = path.read_text(encoding="utf-8")
    path.write_text(whole[: whole.index('<script id="panels-data"')], encoding="utf-8")
    browser.open(path)
    assert "error[race]" in browser.text("body")
    path.write_text(whole[: whole.index('<script id="timeline-data"')], encoding="utf-8")
    browser.open(path)
    browser.until("document.body.dataset.ready")
    assert browser.text("#headline") == result.verdict.headline
    assert "could not be loaded" in browser.text("#notice")


def test_names_and_source_stay_text(view):
    def body():
        pass

    body.__name__ = body.__qualname__ = "</title></script></pre><img src=x onerror=a()><!--$panels"
    page = view(ascendsim.launch(ascendsim.kernel(body)))
    assert page.text("#kernel") == body.__name__
    assert body.__name__ in page.text("#source")
    assert page.run("return document.images.length") == 0
    assert "# </script><b>温度</b>" in view(RUNS["race"]()).text(".finding")


def test_the_page_says_what_it_leaves_out(view, monkeypatch):
    assert "trace=True" in view(run_double(trace=False)).text("#notice")
    result = run_exponentials(tile=512)
    page = view(result)
    assert "zoom in" in page.text("#detail")
    assert not page.all("#notice")
    page.click("#path button")
    assert not page.text("#detail")
    monkeypatch.setattr(tracks, "MOST_ROWS", 1000)
    assert f"of {len(result.timeline):,} instructions" in view(result).text("#notice")


def test_a_notebook_shows_the_summary_and_the_report(browser, tmp_path):
    result, path = RUNS["race"](), tmp_path / "notebook.html"
    path.write_text(f'<meta charset="utf-8">{result._repr_html_()}', encoding="utf-8")
    browser.open(path)
    assert " ".join(str(result.errors[0]).split()) in browser.text("pre")
    browser.click("summary")
    browser.driver.switch_to.frame(0)
    browser.until("document.body?.dataset.ready")
    browser.click(".label button", index=1)
    assert selected(browser)[0] == "vadd"
    browser.driver.switch_to.default_content()
