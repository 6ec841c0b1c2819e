"""Using the Inspector in a real browser."""

import os
import re
import shutil
from contextlib import contextmanager

import httpx2
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from alaya_cli.verbs.inspecting import link
from alaya_gateway.inspector import addresses

PATIENCE = 60_000  # Milliseconds.
MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>{{7*7}}'

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
# A toast has gone by the time that a wait runs out, and it often says why the wait was in vain.
_REPEAT_TOASTS = """addEventListener("DOMContentLoaded", () => {
    const toasts = document.getElementById("toasts");
    const repeat = () => toasts.textContent && console.info(toasts.textContent);
    if (toasts) new MutationObserver(repeat).observe(toasts, { childList: true });
})"""


@contextmanager
def chromium():
    names = (os.environ.get("ALAYA_TEST_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        # CI must not pass without these tests, and a laptop need not have the browser.
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install chromium, for the pages.")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        yield browser
        browser.close()


def address(caller, /, *parts, **query):
    return caller.url + addresses.of(caller.workspace, *parts, **query)


class Visitor:
    """Signed in, with no browser."""

    def __init__(self, caller):
        self.caller, self.http = caller, httpx2.Client(follow_redirects=True, timeout=60)
        self.csrf = re.search(r'data-csrf="(\w+)"', self.http.get(link(caller)["url"]).text)[1]

    def get(self, *parts, **query):
        return self.http.get(address(self.caller, *parts, **query))

    def post(self, *parts, body=None, headers=None):
        headers = {"Alaya-CSRF": self.csrf, "Origin": self.caller.url, **(headers or {})}
        return self.http.post(address(self.caller, *parts), json=body or {}, headers=headers)

    def call(self, operation, /, **body):
        return self.post("v1", operation, body=body).json()


def signed_in(browser, caller, **options):
    """A tab in a browser of its own. Its `faults` gathers all that should never happen."""
    context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options})
    context.set_default_timeout(PATIENCE)
    assert context.request.get(link(caller)["url"], max_redirects=0).status == 303
    page = context.new_page()
    page.faults = []
    page.add_init_script(_REPEAT_TOASTS)
    page.on("console", lambda said: said.type == "info" and print("Toast:", said.text))
    page.on("console", lambda said: said.type == "error" and page.faults.append(said.text))
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    page.on("dialog", lambda dialog: (page.faults.append("A script ran."), dialog.dismiss()))
    page.on("request", lambda to: to.url.startswith(caller.url) or page.faults.append(to.url))
    page.visit = lambda *parts, **query: page.goto(address(caller, *parts, **query))
    return page


def violations(page):
    """What axe finds, of any weight."""
    found = Axe().run(page).response["violations"]
    return [(one["id"], [node["html"][:120] for node in one["nodes"][:3]]) for one in found]
