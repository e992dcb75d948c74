"""Seconds from `msd` on an empty workspace until a browser shows predictions, and until λ is live."""

import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.browser import chromium, new_page, served


def launch(browser: Browser, home: Path) -> tuple[float, float]:
    page = new_page(browser)
    started = time.perf_counter()
    with served(home, downloads=True) as dashboard, page.context:
        page.goto(dashboard.link)
        page.get_by_role("link", name="Browse posts").click()
        page.locator(".msd-post").get_by_text("%").first.wait_for()
        predictions = time.perf_counter() - started
        page.get_by_role("link", name="λ slider").click()
        page.get_by_role("slider").wait_for()
        return predictions, time.perf_counter() - started


def main() -> None:
    with chromium() as browser, tempfile.TemporaryDirectory() as home:
        for name in ("First launch", "Later launch"):
            print(
                "{}: predictions after {:.1f} s, λ after {:.1f} s".format(name, *launch(browser, Path(home)))
            )


if __name__ == "__main__":
    main()
