"""A comparison's page, in a real browser."""

from pathlib import Path

import ascendsim
from tests.comparison.versions import ADD, LONGER_LOAD, version
from tests.report.browsers import PHONE, Browser


def test_the_page_shows_the_changes_and_fits_a_phone():
    before, after = version(), version(LONGER_LOAD, (ADD, ""))
    path = Path("change.html").absolute()
    ascendsim.compare(before, after).write_html(path)
    browser = Browser("chromium")
    try:
        browser.open(path, PHONE)
        assert f"{before.cycles:,} → {after.cycles:,} cycles" in browser.texts("h2.slower")[0]
        assert "kernel.py:5 from 10" in browser.texts(".lines tbody tr")[0]
        assert browser.texts(".removed code") == [ADD.strip()]
        assert browser.run("return document.documentElement.scrollWidth") <= PHONE[0]
        assert not browser.complaints()
    finally:
        browser.driver.quit()
