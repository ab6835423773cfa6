"""The HTML report, in a real browser. CHROMIUM may name its executable."""

import os
import re
import shutil

import pytest

import ascendsim
from ascendsim.report.page import lanes
from tests.report.specimens import RUNS, run_double, run_exponentials

# The page's layout: where the cycles start, and the middle of each lane of the first core.
GUTTER, MTE2_Y, V_Y = 104, 62, 86


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    if executable is None:
        pytest.skip("no Chromium on PATH, and CHROMIUM does not name one")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_context(viewport={"width": 1300, "height": 1100}, offline=True).new_page()


@pytest.fixture
def view(tab, tmp_path):
    """Opens a result's page. The test fails if that logs anything or asks for anything."""
    complaints, path = [], tmp_path / "report.html"
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(str(error)),
        "request": lambda ask: ask.url == path.as_uri() or complaints.append(ask.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_page(result):
        result.write_html(path)
        tab.goto(path.as_uri())
        tab.wait_for_selector("body[data-ready]", state="attached")
        drawn(tab)
        return tab

    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not complaints


def drawn(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def shown_cycles(page):
    drawn(page)
    first, last = re.findall(r"[\d,]+", page.inner_text("#range"))[:2]
    return int(first.replace(",", "")), int(last.replace(",", ""))


def point_at(page, result, cycle, y):
    """While the whole run is shown."""
    width = page.locator("#timeline").bounding_box()["width"]
    return {"x": GUTTER + (width - GUTTER) * cycle / (1.01 * result.cycles), "y": y}


def colour_at(page, point):
    script = """(canvas, {x, y}) => {
        const probe = new OffscreenCanvas(1, 1).getContext("2d");
        probe.drawImage(canvas, -Math.round(x), -y);
        return [...probe.getImageData(0, 0, 1, 1).data];
    }"""
    return "#{:02x}{:02x}{:02x}".format(*page.eval_on_selector("#timeline", script, point))


@pytest.mark.parametrize("name", RUNS)
def test_every_run_opens_cleanly(name, view):
    result = RUNS[name]()
    page = view(result)
    assert page.inner_text("#kernel") == result.kernel
    assert page.inner_text("#headline") == result.verdict.headline.replace("`", "")
    assert page.locator(".finding").count() == len(result.findings)
    assert page.is_visible("#timeline") == bool(result.timeline)


def test_an_instruction_is_drawn_at_its_time_and_a_click_describes_it(view):
    result = run_double(1)
    page, (load, _, wait, vadd, *_) = view(result), result.timeline
    middle = point_at(page, result, (vadd.start + vadd.end) / 2, V_Y)
    assert colour_at(page, middle | {"y": V_Y - 7}) == "#2e9e6b"
    assert colour_at(page, point_at(page, result, load.end / 2, MTE2_Y)) == "#3d7be0"
    assert colour_at(page, point_at(page, result, load.end / 2, MTE2_Y + 10)) == "#e0433f"

    page.click("#timeline", position=middle)
    text = page.inner_text("#selection")
    for part in (vadd.location.source, f"{vadd.start} to {vadd.end}", "half* UB 0x0", "repeat"):
        assert part in text
    assert vadd.location.source in page.inner_text("#source .current")

    page.click("#timeline", position=point_at(page, result, wait.end / 2, V_Y))
    assert page.inner_text("#selection h3") == "wait_flag"
    page.click("#selection dd button")
    assert page.inner_text("#selection h3") == "set_flag"


def test_zooming_and_panning(view):
    result = run_exponentials()
    page = view(result)
    assert shown_cycles(page) == (0, result.cycles)
    page.hover("#timeline", position=point_at(page, result, result.cycles / 4, V_Y))
    page.mouse.wheel(0, -600)
    page.wait_for_function("!document.getElementById('range').textContent.includes('cycles 0 ')")
    first, last = shown_cycles(page)
    assert last - first < result.cycles / 4
    assert first + (last - first) / 4 == pytest.approx(result.cycles / 4, rel=0.02)

    canvas = page.locator("#timeline")
    canvas.drag_to(canvas, source_position={"x": 700, "y": 99}, target_position={"x": 300, "y": 99})
    panned = shown_cycles(page)
    assert panned[0] > first
    assert panned[1] - panned[0] == pytest.approx(last - first, abs=1)
    page.keyboard.press("s")
    assert shown_cycles(page)[0] < panned[0]
    page.click("#fit")
    assert shown_cycles(page) == (0, result.cycles)


def test_a_finding_jumps_to_both_of_its_instructions(view):
    page = view(RUNS["race"]())
    for jump, name in zip(
        page.locator(".finding button").all(), ("copy_gm_to_ubuf", "vadd"), strict=True
    ):
        jump.click()
        assert page.inner_text("#selection h3") == name


def test_a_finding_links_to_each_of_its_callers(view):
    def leaf():
        ascendsim.cce.trap()

    def middle():
        leaf()

    page = view(ascendsim.launch(ascendsim.kernel(lambda: middle()), check="report"))
    callers = page.locator("#findings .label small span > *")
    assert callers.count() == 2
    callers.first.click()
    assert page.inner_text("#source .current").endswith("leaf()")


def test_the_panels_show_the_kernels_lines_buffers_and_roofline(view):
    result = run_exponentials(buffers=(1, 2))
    page, hottest = view(result), result.analysis.lines[0]
    assert page.locator(".map div").all_inner_texts() == [
        "x · 32 KiB", "y[0] · 32 KiB", "y[1] · 32 KiB",
    ]  # fmt: skip
    assert page.locator("#roofline circle").count() == 1
    line = page.locator("#source tr", has_text=hottest.location.source)
    assert f"{hottest.critical:,}" in line.inner_text()
    page.click("#advice button")
    assert page.inner_text("#selection h3") == "copy_gm_to_ubuf"
    page.click("#source tr:has-text('ac.Exp')")
    assert page.inner_text("#selection h3") == "vexp"


def test_names_and_source_stay_text(view):
    def body():
        pass

    body.__name__ = body.__qualname__ = "</title></script><img src=x onerror=alert(1)><!--$data"
    page = view(ascendsim.launch(ascendsim.kernel(body)))
    assert page.inner_text("#kernel") == body.__name__
    assert body.__name__ in page.inner_text("#source")
    assert page.locator("img").count() == 0
    assert "# </script><b>温度</b>" in view(RUNS["race"]()).inner_text(".finding")


def test_the_page_says_what_it_leaves_out(view, monkeypatch):
    assert "trace=True" in view(run_double(trace=False)).inner_text("#notice")
    result = run_exponentials(tile=512)
    page = view(result)
    assert "zoom in" in page.inner_text("#detail")
    assert not page.is_visible("#notice")
    page.click("#advice button")
    drawn(page)
    assert not page.inner_text("#detail")
    monkeypatch.setattr(lanes, "MOST_ROWS", 1000)
    assert f"of {len(result.timeline):,} instructions" in view(result).inner_text("#notice")


def test_a_notebook_shows_the_summary_and_the_report(tab):
    result = RUNS["race"]()
    tab.goto("about:blank")
    tab.set_content(result._repr_html_())
    assert str(result.errors[0]) in tab.inner_text("pre")
    tab.click("summary")
    report = tab.frame_locator("iframe")
    report.locator(".finding button").last.click()
    assert report.locator("#selection h3").inner_text() == "vadd"
