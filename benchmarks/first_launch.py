"""Seconds from `msd` on an empty workspace until a browser shows predictions, and until λ is live."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

_PATIENCE_MS = 900_000


def launch(browser: Browser, home: str) -> tuple[float, float]:
    command = [str(Path(sys.executable).with_name("msd")), "serve", "--no-browser"]
    started = time.perf_counter()
    with subprocess.Popen(
        command, env=os.environ | {"MSD_HOME": home}, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stdout is not None
            link = next(found[0] for line in server.stdout if (found := re.search(r"http\S+token=\S+", line)))
            page = browser.new_page()
            page.goto(link)
            page.get_by_role("link", name="Browse posts").click()
            page.locator(".msd-post").get_by_text("%").first.wait_for(timeout=_PATIENCE_MS)
            predictions = time.perf_counter() - started
            page.get_by_role("link", name="λ slider").click()
            page.get_by_role("slider").wait_for(timeout=_PATIENCE_MS)
            return predictions, time.perf_counter() - started
        finally:
            server.terminate()


def main() -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as home:
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("MSD_CHROMIUM") or shutil.which("chromium")
        )
        for name in ("First launch", "Later launch"):
            print("{}: predictions after {:.1f} s, λ after {:.1f} s".format(name, *launch(browser, home)))


if __name__ == "__main__":
    main()
