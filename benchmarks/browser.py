"""Chromium, and the time from a click or a key until a page has finished drawing."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.sizes.timing import AS_INSTALLED, MSD
from tests.browser.dashboard import Dashboard

CHROMIUM = os.environ.get("MSD_CHROMIUM") or shutil.which("chromium")
FLAGS = ("--disable-gpu",)

_PATIENCE_MS = 900_000
# A page is drawn at the frame after its last sign of work: a change to it, a long task or a download.
# That is known only once it has stayed idle for a while, and this wait is not counted.
_WATCH = """
const watch = (window.watch = {acted: 0, worked: 0, ran: false});
const worked = () => {
    watch.worked = performance.now();
    requestAnimationFrame(() => (watch.worked = performance.now()));
};
for (const type of ["pointerdown", "keydown"])
    addEventListener(type, event => Object.assign(watch, {acted: event.timeStamp, ran: false}), true);
new MutationObserver(changes => {
    const ran = changes.some(change => change.oldValue === "running");
    watch.ran ||= ran;
    if (ran || changes.some(change => change.target.closest?.('[data-testid="stMain"]'))) worked();
}).observe(document, {
    childList: true, subtree: true, attributeOldValue: true, attributeFilter: ["data-test-script-state"],
});
new PerformanceObserver(worked).observe({entryTypes: ["longtask", "resource"]});
"""
_DRAWN = """() => watch.ran && performance.now() - watch.worked > 250
    && document.querySelector('[data-test-script-state="notRunning"]')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')
    && [performance.timeOrigin, watch.acted, watch.worked]"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


def served(home: Path, downloads: bool = False) -> Dashboard:
    settings = AS_INSTALLED | {"HF_HUB_OFFLINE": str(int(not downloads))}
    return Dashboard(home, settings, command=(MSD, "serve", "--no-browser", "--port=0"))


def new_page(browser: Browser) -> Page:
    """One that has nothing cached."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(_PATIENCE_MS)
    page.add_init_script(_WATCH)
    return page


def drawn(page: Page) -> tuple[float, float]:
    """When the last click or key came, and when the page had finished drawing, on `time.time`'s clock."""
    origin, acted, worked = page.wait_for_function(_DRAWN, polling=50).json_value()
    if page.get_by_text("This page could not be shown.").count():
        raise RuntimeError(f"{page.url} could not be shown.")
    return (origin + acted) / 1000, (origin + worked) / 1000


def seconds_to_draw(page: Page, act: Callable[[], object]) -> float:
    act()
    acted, finished = drawn(page)
    return finished - acted
