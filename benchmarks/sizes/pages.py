"""Every page as its link in the sidebar opens it, and what a reader does most on Browse.

What a page fills in later, such as the sentence that supports a flag, is not waited for.
"""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, expect

from benchmarks.browser import drawn, new_page, seconds_to_draw, served
from msd_core.store.workspace import open_workspace
from msd_core.workspace.contents.runs import find_run
from pages.widgets import navigation

START, BROWSE = "start", "browse"
TITLES = {entry.script: entry.title for group in navigation._GROUPS.values() for entry in group}

# A page that is timed alone is left for this one between its visits.
_ELSEWHERE = "codebook"
# The cards ask for their supporting sentences once the reader has paused.
_UNTIL_LOADING_MS = 1000
_SEARCHES = ("my family", "work", "tired of", "church", "never told", "friends")


def time_pages(
    browser: Browser, home: Path, run_name: str, names: Sequence[str], repeats: int
) -> Iterator[tuple[str, str]]:
    """Each row's title and cell. The pages are visited in turn, so one may gain from another's caches."""
    run = find_run(open_workspace(home), run_name)
    page = new_page(browser)
    started = time.time()
    with served(home) as dashboard:
        page.goto(dashboard.link_to(f"?corpus={run.corpus.id}&run={run.id}"))
        yield "From `msd` to the first page", f"{1000 * (drawn(page)[1] - started):,.0f}"

        visits: dict[str, list[float]] = {name: [] for name in TITLES if name in names}
        for _ in range(1 + repeats):
            for name, times in visits.items():
                times.append(_visit(page, name))
        for name, times in visits.items():
            yield TITLES[name], _first_and_later(times)
        if BROWSE in names:
            _visit(page, BROWSE)
            page.wait_for_timeout(_UNTIL_LOADING_MS)
            seconds = seconds_to_draw(page, partial(_search, page, -1))
            yield "Browse: search, while the run's model loads", f"{1000 * seconds:,.0f}"
            seconds_to_draw(page, partial(_type, page, ""))
            expect(page.get_by_text("Looking for the sentence")).to_have_count(0)
            for title, act in _BROWSING.items():
                times = [seconds_to_draw(page, partial(act, page, turn)) for turn in range(1 + repeats)]
                yield f"Browse: {title}", _first_and_later(times)
        yield "The server's memory by then (MB)", f"{dashboard.process.memory_info().rss / 1e6:,.0f}"
        page.context.close()


def _first_and_later(times: list[float]) -> str:
    return f"{1000 * times[0]:,.0f} / {1000 * median(times[1:]):,.0f}"


def _visit(page: Page, name: str) -> float:
    if page.title().startswith(f"{TITLES[name]} ·"):
        _visit(page, "team" if name == _ELSEWHERE else _ELSEWHERE)
    link = page.get_by_test_id("stSidebarNav").get_by_role("link", name=re.compile(f"(^| ){TITLES[name]}$"))
    return seconds_to_draw(page, link.click)


def _turn_page(page: Page, _: int) -> None:
    page.get_by_role("button", name="Next posts").click()


def _filter(page: Page, turn: int) -> None:
    box = page.get_by_role("combobox", name="Community")
    box.scroll_into_view_if_needed()
    # A scroll closes the list, and turning the page has just begun one.
    page.wait_for_timeout(200)
    box.click()
    page.get_by_role("option").nth(turn % 2).click()


def _search(page: Page, turn: int) -> None:
    _type(page, _SEARCHES[turn % len(_SEARCHES)])


def _type(page: Page, search: str) -> None:
    field = page.get_by_label("Search", exact=True)
    field.fill(search)
    field.press("Enter")


def _trust(page: Page, turn: int) -> None:
    if turn:
        seconds_to_draw(page, page.get_by_role("tab", name="Posts").click)
    page.get_by_role("tab", name="How far can I trust this?").click()


_BROWSING: dict[str, Callable[[Page, int], None]] = {
    "turn the page": _turn_page,
    "search": _search,
    "filter": _filter,
    "how far to trust a run": _trust,
}
