"""Debian's Chromium on the explorer, with words for what a user does there.

KINCC_BROWSER=firefox takes Firefox instead, which needs geckodriver.
"""

import os
import shutil
import subprocess
from contextlib import contextmanager
from urllib.parse import urlencode

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.support.ui import Select, WebDriverWait

from machine import KINCC

PATIENCE = 90
IN_FIREFOX = os.environ.get("KINCC_BROWSER") == "firefox"
FLAGS = [
    "--headless=new",
    "--window-size=1280,900",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # WebGL in software, as test machines have no GPU.
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
]


@contextmanager
def server(*arguments, port=("--port", "0")):
    """Runs kincc view or serve, and gives the address that it prints."""
    command = [KINCC, *map(str, arguments), *port]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            assert "://127.0.0.1:" in address, f"kincc {arguments[0]} did not start"
            yield address
        finally:
            process.terminate()


@contextmanager
def chromium(downloads, *flags):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    # Chromium has no sandbox for root, as whom containers run.
    for flag in [*FLAGS, *flags, *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    preferences = {
        "download.default_directory": str(downloads),
        "profile.default_content_setting_values.automatic_downloads": 1,
    }
    options.add_experimental_option("prefs", preferences)
    options.accept_insecure_certs = True
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        driver.set_script_timeout(PATIENCE)
        yield Page(driver, downloads)


@contextmanager
def firefox(downloads, webgl=True):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    # With no display, Firefox has no WebGL.
    for flag in ["--width=1280", "--height=980", *["--headless"] * ("DISPLAY" not in os.environ)]:
        options.add_argument(flag)
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "network.proxy.type": 0,
        "network.dns.disabled": True,
        "webgl.force-enabled" if webgl else "webgl.disabled": True,
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    service = FirefoxService(shutil.which("geckodriver"), log_path=os.devnull)
    with webdriver.Firefox(service=service, options=options) as driver:
        driver.set_script_timeout(PATIENCE)
        yield Page(driver, downloads)


def browser(downloads, webgl=True):
    if IN_FIREFOX:
        return firefox(downloads, webgl)
    return chromium(downloads, *["--disable-3d-apis"] * (not webgl))


class Page:
    def __init__(self, driver, downloads):
        self.driver = driver
        self.downloads = downloads
        self.script = driver.execute_script

    def open(self, address, **view):
        self.driver.get("about:blank")
        joint = "&" if "#" in address else "#"
        self.driver.get(address + (joint + urlencode(view, doseq=True) if view else ""))

    def go(self, **view):
        """To another view of the page that is open."""
        self.script("location.hash = arguments[0]", urlencode(view, doseq=True))

    def until(self, condition, what="a condition"):
        ignored = [StaleElementReferenceException]
        return WebDriverWait(self.driver, PATIENCE, 0.05, ignored).until(
            lambda _: condition(), what
        )

    def find(self, selector):
        return self.until(lambda: self.driver.find_element(By.CSS_SELECTOR, selector), selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.script(script, selector) or []  # Firefox gives none while it navigates

    def sees(self, text, selector="body"):
        self.until(lambda: any(text in found for found in self.texts(selector)), text)

    def press(self, text):
        script = """return [...document.querySelectorAll("button:enabled, a, summary")].find(e =>
            [e.textContent, e.ariaLabel, e.matches("summary") && e.firstChild.textContent,
                e.querySelector(".name")?.textContent].includes(arguments[0]))"""
        self.until(lambda: self.script(script, text), text).click()

    def field(self, label):
        return self.find(f'[aria-label="{label}"]')

    def choose(self, label, start):
        menu = Select(self.field(label))
        menu.select_by_index([o.text.startswith(start) for o in menu.options].index(True))

    def type(self, field, text):
        """Replaces what the field holds. A line break is the Enter key."""
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys(Keys.BACKSPACE, text.replace("\n", Keys.ENTER))

    def paste(self, field, text):
        script = """const event = new Event("paste", {cancelable: true});
            event.clipboardData = {getData: () => arguments[1]};
            arguments[0].dispatchEvent(event)"""
        self.script(script, field, text)

    def settle(self):
        """Waits for the network to be loaded and laid out, and gives its summary."""
        self.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
        self.find('.stage[aria-busy="false"]')
        return "".join(self.texts(".summary"))

    @contextmanager
    def narrowed(self):
        """As near to a phone's width as a window goes."""
        size = self.driver.get_window_size()
        self.driver.set_window_size(390, size["height"])
        try:
            self.until(lambda: self.script("return innerWidth <= 500"))
            yield
        finally:
            self.driver.set_window_size(size["width"], size["height"])

    def pointer(self):
        """Actions that start at the middle of the network."""
        return webdriver.ActionChains(self.driver, duration=0).move_to_element(self.find(".canvas"))

    def download(self, button):
        """Gives the name and the bytes of the file that a button saves."""

        def finished():
            files = list(self.downloads.iterdir())
            if any(f.suffix in (".crdownload", ".part") or f.name.startswith(".") for f in files):
                return None
            # Firefox holds a file's place with an empty one.
            return next((file for file in files if file.stat().st_size), None)

        self.press(button)
        path = self.until(finished, f"the file of {button}")
        content = path.read_bytes()
        path.unlink()
        return path.name, content

    def export(self, item):
        if not self.texts(".menu .item"):
            self.press("Export")
        return self.download(item)[1]

    def faults(self):
        """Uncaught errors, and whatever the content security policy blocked. Firefox has no log."""
        log = [] if IN_FIREFOX else self.driver.get_log("browser")
        return [entry["message"] for entry in log if entry["source"] != "network"]
