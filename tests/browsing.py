"""A real `sortbin watch`, and headless Chromium to use its page."""

import json
import re
import shutil
import subprocess
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest

from tests.running import SORTBIN

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@contextmanager
def watching(*words):
    """Yield the page's address."""
    with subprocess.Popen([SORTBIN, "watch", *map(str, words), "--listen", "0"], stdout=subprocess.PIPE) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline().decode())[0]
        finally:
            process.kill()


@contextmanager
def browser_at(address, width=1280, height=860, **options):
    """Yield a page. An error in its script, or a request to anywhere else, fails the test."""
    playwright, faults = pytest.importorskip("playwright.sync_api"), []
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=_QUIET)
        page = browser.new_page(viewport={"width": width, "height": height}, **options)
        page.set_default_timeout(90_000)
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith((address, "data:")) or faults.append(sent.url))
        page.goto(address)
        yield page
        browser.close()
    assert not faults


def teach(page, label, count):
    page.fill("#name", label)
    page.press("#name", "Enter")
    row = page.locator("#classes li").filter(has=page.get_by_text(label, exact=True))
    while int(re.match(r"\d+", row.locator(".quiet").inner_text())[0]) < count:
        page.wait_for_timeout(100)
    press(page, row.locator("button.main"))
    row.locator("button:not(.main)").wait_for()


def press(page, target):
    """Click as a person does, on what is there now, though it be redrawn many times a second."""
    while not (box := target.bounding_box()):
        page.wait_for_timeout(20)
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=60)


def fetch(address, order=None, **headers):
    """Return the status and the answer."""
    content = None if order is None else json.dumps(order).encode()
    headers = {"Content_Type": "application/json"} | headers
    request = urllib.request.Request(address, content, {key.replace("_", "-"): value for key, value in headers.items()})
    try:
        response = _DIRECT.open(request, timeout=60)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, json.load(response) if "json" in response.headers["content-type"] else None
