"""The explorer in a real browser, as its user sees it."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from itertools import combinations
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

BOXES = "shapes => shapes.map(shape => shape.getBoundingClientRect().toJSON())"


@contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "chromium is missing."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic"]
        )


class Tab:
    """Notes every console message, exception, dialog, and request to another origin as a fault."""

    def __init__(self, browser, server, **options):
        self.server, self.faults = server, []
        self.page = page = browser.new_page(**options)
        page.on("console", lambda message: self.faults.append(message.text))
        page.on("pageerror", self.faults.append)
        page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        page.on("request", self._check_origin)

    def _check_origin(self, request):
        if not request.url.startswith(f"{self.server.url}/"):
            self.faults.append(request.url)

    def expect_failed_requests(self, cause):
        """The browser itself logs each request that fails, whatever the page makes of it."""
        logged = [f for f in self.faults if "Failed to load resource" in str(f) and cause in f]
        assert logged
        self.faults[:] = [fault for fault in self.faults if fault not in logged]

    def open(self, address="", **state):
        self.page.goto(f"{self.server.url}/?{address or urlencode(state)}")
        return self.settle()

    def settle(self):
        self.page.wait_for_selector("main[aria-busy=false]")
        self.page.evaluate("new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))")
        return self

    def click(self, selector):
        self.page.click(selector)
        return self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self.settle()

    def ask(self, **fields):
        for name, text in fields.items():
            self.page.fill(f"#{name}", text)
        return self.press("Enter")

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def text(self, selector):
        return self.page.locator(selector).text_content()

    def numbers(self, selector):
        return [float(text.replace("−", "-").rstrip("°")) for text in self.texts(selector)]

    def boxes(self, selector):
        return self.page.locator(selector).evaluate_all(BOXES)

    def places(self):
        """Map each label of the plot to its point on the screen, as a complex number."""
        middles = [
            complex(b["left"] + b["right"], b["top"] + b["bottom"]) / 2
            for b in self.boxes(".point circle")
        ]
        return dict(zip(self.texts(".point text"), middles, strict=True))

    def overlaps(self, selector):
        return [
            (a, b)
            for a, b in combinations(self.boxes(selector), 2)
            if a["left"] < b["right"]
            and b["left"] < a["right"]
            and a["top"] < b["bottom"]
            and b["top"] < a["bottom"]
        ]

    def run_commands(self):
        """Run each curl command on the page in a shell, and return the replies."""
        runs = [
            subprocess.run(["sh", "-c", command], capture_output=True, check=True)
            for command in self.texts(".command pre")
        ]
        replies = [json.loads(run.stdout) for run in runs]
        assert replies
        assert all("version" in reply for reply in replies), replies
        return replies
