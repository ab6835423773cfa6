"""Chromium and Firefox, headless and off the network, through Selenium."""

import os
import re
import shutil

import pytest

webdriver = pytest.importorskip("selenium.webdriver")

from selenium.webdriver.common.actions.action_builder import ActionBuilder  # noqa: E402
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin  # noqa: E402
from selenium.webdriver.support.wait import WebDriverWait  # noqa: E402

DESKTOP, PHONE = (1300, 900), (390, 760)
_COLLECT_COMPLAINTS = """() => {
    window.complaints = [];
    for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
        addEventListener(kind, (e) => complaints.push(`${e.message ?? e.reason ?? e.blockedURI}`));
}"""


def _program(variable, *names):
    found = next(filter(None, map(shutil.which, (os.environ.get(variable, ""), *names))), None)
    return found or pytest.skip(f"{names[0]} is not on PATH, and {variable} does not name it")


def _chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = _program("CHROMIUM", "chromium", "chromium-browser", "google-chrome")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync disable-smooth-scrolling"
    for flag in flags.split() + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.enable_bidi = True
    return webdriver.Chrome(
        options, webdriver.ChromeService(_program("CHROMEDRIVER", "chromedriver"))
    )


def _firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(_program("FIREFOX", "firefox-esr", "firefox"))
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    for feature in ("network.captive-portal-service", "network.connectivity-service"):
        options.set_preference(f"{feature}.enabled", False)
    options.set_preference("general.smoothScroll", False)
    options.enable_bidi = True
    return webdriver.Firefox(
        options, webdriver.FirefoxService(_program("GECKODRIVER", "geckodriver"))
    )


class Browser:
    """One tab. Elements are named by CSS selectors, and by a part of their text."""

    def __init__(self, name):
        self.name, self.driver = name, {"chromium": _chromium, "firefox": _firefox}[name]()
        self.driver.script.pin(_COLLECT_COMPLAINTS)
        self.run, self._size = self.driver.execute_script, None

    def open(self, path, size=DESKTOP):
        if size != self._size:
            self._size, viewport = size, dict(zip(("width", "height"), size, strict=True))
            tab = self.driver.current_window_handle
            self.driver.browsing_context.set_viewport(context=tab, viewport=viewport)
        self.driver.get(path.as_uri())

    def until(self, condition):
        WebDriverWait(self.driver, 60, 0.02).until(lambda _: self.run(f"return {condition}"))
        self.settle()

    def settle(self):
        self.run("return new Promise((r) => requestAnimationFrame(() => requestAnimationFrame(r)))")

    def complaints(self):
        requests = "performance.getEntriesByType('resource').map((each) => each.name)"
        return self.run(f"return [...complaints, ...{requests}]")

    def all(self, selector, text=""):
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter((node) => node.checkVisibility() && node.textContent.includes(arguments[1]))"""
        return self.run(script, selector, text)

    def texts(self, selector, text=""):
        script = "return arguments[0].map((node) => node.innerText ?? node.textContent)"
        return [" ".join(each.split()) for each in self.run(script, self.all(selector, text))]

    def text(self, selector, text=""):
        return self.texts(selector, text)[0]

    def click(self, selector, text="", index=0):
        self.all(selector, text)[index].click()
        self.settle()

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()
        self.settle()

    def box(self, selector):
        return self.run("return arguments[0].getBoundingClientRect()", self.all(selector)[0])

    def is_in_sight(self, selector):
        """Whether the middle of an element is on the screen, and not covered or scrolled away."""
        script = """const {x, y, width, height} = arguments[0].getBoundingClientRect();
            const uppermost = document.elementFromPoint(x + width / 2, y + height / 2);
            return arguments[0].contains(uppermost)"""
        return self.run(script, self.all(selector)[0])

    def is_uncut(self, selector):
        script = "return arguments[0].every((node) => node.scrollWidth <= node.clientWidth)"
        return self.run(script, self.all(selector))

    def cycles(self):
        """The first and the last that the timeline shows."""
        self.settle()
        return tuple(numbers(self.text("#range"))[:2])

    def on_canvas(self, x, y):
        """A point of the timeline as one of the window, in which it is first centred."""
        self.run("document.getElementById('timeline').scrollIntoView({block: 'center'})")
        self.settle()
        box = self.box("#timeline")
        return round(box["x"] + x), round(box["y"] + y)

    def trace(self, kind, *paths):
        """Press the mouse or some fingers, each on the first point of its path, and follow it."""
        actions = ActionBuilder(self.driver)
        for number, (first, *rest) in enumerate(paths):
            pointer = actions.add_pointer_input(kind, f"{kind}{number}")
            pointer.create_pointer_move(0, *first)
            pointer.create_pointer_down(button=0)
            for point in rest:
                pointer.create_pointer_move(30, *point)
            pointer.create_pointer_up(0)
        actions.perform()
        self.settle()

    def roll(self, point, distance, holding=None):
        chain = webdriver.ActionChains(self.driver)
        if holding:
            chain.key_down(holding)
        chain.scroll_from_origin(ScrollOrigin.from_viewport(*point), 0, distance)
        if holding:
            chain.key_up(holding)
        chain.perform()
        self.settle()

    def colours(self, x, y, width=1, height=1):
        """Those in a rectangle of the timeline."""
        script = """const [x, y, ...size] = arguments;
            const pen = new OffscreenCanvas(...size).getContext("2d");
            pen.drawImage(document.getElementById("timeline"), -x, -y);
            return [...new Set(new Uint32Array(pen.getImageData(0, 0, ...size).data.buffer))]"""
        pixels = self.run(script, *map(round, (x, y, width, height)))
        return {"#" + pixel.to_bytes(4, "little")[:3].hex() for pixel in pixels}

    def theme(self, name):
        return self.run(f"return getComputedStyle(document.body).getPropertyValue('--{name}')")


def numbers(text):
    return [int(each.replace(",", "")) for each in re.findall(r"\d[\d,]*", text)]
