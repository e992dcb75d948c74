"""Ten people use the dashboard at once, each through their own link, while a model trains in a job.

python -m benchmarks.team_load [--posts 12645] [--sessions 10] [--seconds 100]

An interaction runs, on the browser's clock, from the click or key until its result is on the page. The server
is freshly started, so the times include every first visit to a page and the loading of each model.
"""

import argparse
import asyncio
import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

import numpy as np
from playwright.async_api import Error, Locator, Page, async_playwright

from benchmarks.browser import CHROMIUM, FLAGS
from benchmarks.corpora import synthetic_posts
from msd_core.corpus.source import Source
from msd_core.evaluation.bands import Band
from msd_core.store.workspace import Workspace, open_workspace
from msd_core.workspace.access.people import add_person, list_people
from msd_core.workspace.background.demo import prepare_demo
from msd_core.workspace.background.starting import cancel_job, list_jobs, start_training
from msd_core.workspace.coding.queues import Queue, draw
from msd_core.workspace.coding.rounds import start_round
from msd_core.workspace.contents.corpora import import_corpus
from msd_core.workspace.modelling.training import TrainingRequest, train
from tests.browser.dashboard import Dashboard

_OWN_RUN, _NEURAL_RUN = "study-logreg", "demo-minilm-gcn"
_PAUSE_SECONDS, _PATIENCE_MS = (2, 6), 60_000
_SEARCHES = ("family", "work", "friend", "people", "never")
_PAGES = ("Trends", "Model card", "Explain", "Words", "Compare", "Audit")

_COUNTING_SERVER = """
from msd_core.server.launch import serve
from msd_core.workspace.modelling import loading
load = loading.load_classifier
loading.load_classifier = lambda run: print("Loaded", run.name, flush=True) or load(run)
serve(0, "127.0.0.1", False)
"""
_IN_EACH_PAGE = """
for (const name of ["click", "keydown"])
    addEventListener(name, event => { window.began = event.timeStamp }, true);
window.textOf = selector => (document.querySelector(selector) ?? [...document.querySelectorAll("div")]
    .map(host => host.shadowRoot?.querySelector(selector)).find(Boolean))?.textContent;
window.isDrawn = () => document.querySelector('[data-test-script-state="notRunning"]')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]');
"""
_HEADING = "[data-testid=stMain] h1"
_PROBLEM = "textOf('.msd-problem') ?? textOf('[data-testid=stAlertContentError]')"


@dataclass
class Tally:
    times: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: Counter[str] = field(default_factory=Counter)


class User:
    """Each task starts and ends on Browse's list."""

    def __init__(self, page: Page, number: int, tally: Tally) -> None:
        self.page, self.tally, self.random = page, tally, random.Random(number)
        self.searches, self.calls = cycle(_SEARCHES), cycle((Band.LIKELY, Band.UNLIKELY))

    async def timed(self, kind: str, act: Callable[[], Awaitable[None]], done: str) -> None:
        await asyncio.sleep(self.random.uniform(*_PAUSE_SECONDS))
        await act()
        ended = f"(({done}) || ({_PROBLEM})) && performance.now() - window.began"
        waited = await self.page.wait_for_function(f"() => {ended}", polling=40)
        self.tally.times[kind].append(await waited.json_value())
        if problem := await self.page.evaluate(_PROBLEM):
            raise Error(problem)

    async def changes(self, kind: str, act: Callable[[], Awaitable[None]], watched: str) -> None:
        await self.page.evaluate(f"window.before = textOf({watched!r})")
        await self.timed(kind, act, f"textOf({watched!r}) !== window.before && isDrawn()")

    async def choose(self, label: str, option: str) -> None:
        box = self.page.get_by_role("combobox", name=label)
        # A scroll closes the list, and its event can arrive after the click that caused it.
        await box.scroll_into_view_if_needed()
        await asyncio.sleep(0.3)
        await box.click()
        await self.page.get_by_role("option", name=option, exact=True).click()

    async def open_page(self, title: str) -> None:
        link = self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=re.compile(f"{title}$"))
        await self.changes(f"open {title}", link.click, _HEADING)

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name)

    async def turn_page(self) -> None:
        if await self.button("Next posts").count():
            await self.changes("turn the page", self.button("Next posts").click, ".msd-text")

    async def search(self) -> None:
        async def enter() -> None:
            await self.page.get_by_label("Search", exact=True).fill(next(self.searches))
            await self.page.keyboard.press("Enter")

        await self.changes("search", enter, ".msd-listed")

    async def filter(self) -> None:
        await self.changes("filter", lambda: self.choose("Call", next(self.calls).value), ".msd-listed")

    async def give_feedback(self) -> None:
        for action in ("agree", "follow"):
            button = self.page.locator(f"[data-do={action}]").first
            await self.timed("give feedback", button.click, "!msdCards.requests.length")

    async def score_text(self) -> None:
        mark = f"number {self.random.randrange(10**4)}"

        async def score() -> None:
            text = f"I still hide who I am at work. I am afraid of what they would say on day {mark}."
            await self.page.get_by_label("Post", exact=True).fill(text)
            await self.button("Score this post").click()

        await self.changes("switch run", lambda: self.choose("Run", _NEURAL_RUN), ".msd-listed")
        await self.page.get_by_role("tab", name="Score a new post").click()
        await self.timed("score typed text", score, f"textOf('.stHtml .msd-text')?.includes({mark!r})")
        await self.page.get_by_role("tab", name="Posts", exact=True).click()
        await self.page.locator(".msd-listed").wait_for()
        await self.changes("switch run", lambda: self.choose("Run", _OWN_RUN), ".msd-listed")

    async def visit(self) -> None:
        await self.open_page(self.random.choice(_PAGES))
        await self.open_page("Browse")

    async def code(self) -> None:
        await self.open_page("Code")
        await self.page.locator(".bench").wait_for()
        for _ in range(5):
            await self.page.evaluate("window.before = textOf('#tally')")
            await self.timed("code", lambda: self.page.keyboard.press("1"), "textOf('#tally') !== before")
            await self.page.keyboard.press("Enter")
        await self.open_page("Browse")

    async def work(self, link: str, codes: bool) -> None:
        tasks = [self.turn_page] * 2 + [self.search, self.filter, self.give_feedback]
        tasks += [self.score_text, self.visit] + [self.code] * codes
        while True:
            for task in self.random.sample(tasks, len(tasks)):
                try:
                    await task()
                except Error as error:
                    self.tally.errors[f"{task.__name__}: {' '.join(error.message.splitlines()[:3])}"] += 1
                    await self.page.goto(link)


def _prepare(workspace: Workspace, count: int, sessions: int) -> dict[str, bool]:
    """Each person's link, without its host, and whether they code."""
    prepare_demo(workspace, "minilm")
    posts = synthetic_posts(count)
    corpus = import_corpus(workspace, Source("posts.csv", posts.to_csv(index=False).encode()), "study")
    run = train(workspace, TrainingRequest("logreg", corpus.name))
    links = {}
    for number in range(sessions):
        role = "coder" if number % 2 else "viewer"
        token = add_person(workspace, f"{role}-{number}", role, [corpus])
        links[f"/browse?corpus={corpus.id}&run={run.id}&token={token}"] = role == "coder"
    coders = [person for person in list_people(workspace) if person.role == "coder"]
    start_round(workspace, draw(workspace, corpus, Queue.ERRORS, run), coders)
    return links


async def _use(links: dict[str, bool], seconds: float) -> Tally:
    tally, users = Tally(), []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        for number, link in enumerate(links):
            page = await browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
            page.set_default_timeout(_PATIENCE_MS)
            page.on("pageerror", lambda error: tally.errors.update([f"script: {error.message}"]))
            await page.add_init_script(_IN_EACH_PAGE)
            await page.goto(link)
            await page.locator(".msd-card").first.wait_for()
            users.append(User(page, number, tally))
        working = [
            asyncio.create_task(user.work(*link)) for user, link in zip(users, links.items(), strict=True)
        ]
        for crashed in (await asyncio.wait(working, timeout=seconds))[0]:
            crashed.result()
        for task in working:
            task.cancel()
        await browser.close()
    return tally


def _report(tally: Tally, log: str) -> None:
    if "Traceback" in log:
        print(log[log.index("Traceback") :], file=sys.stderr)
    errors = tally.errors + Counter({"a traceback in the server's log": log.count("Traceback")})
    print(f"Errors: {errors.total()}", *(f"  {count} × {what}" for what, count in errors.items()), sep="\n")
    print(
        "Loads of each model in the server:", dict(Counter(re.findall(r"^Loaded (.+)$", log, re.MULTILINE)))
    )
    rows = dict(sorted(tally.times.items())) | {"all": [ms for own in tally.times.values() for ms in own]}
    print(f"{'interaction':18} {'n':>4} {'median':>9} {'95th':>9} {'within 1 s':>11}")
    for kind, times in rows.items():
        (median, slow), quick = np.percentile(times, [50, 95]), np.mean(np.less_equal(times, 1000))
        print(f"{kind:18} {len(times):4} {median:6.0f} ms {slow:6.0f} ms {quick:11.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=12_645)
    parser.add_argument("--sessions", type=int, default=10, help="Every second one is a coder's.")
    parser.add_argument("--seconds", type=float, default=100)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        workspace = open_workspace(Path(folder, "home"))
        links = _prepare(workspace, arguments.posts, arguments.sessions)
        with Dashboard(workspace.home, command=(sys.executable, "-c", _COUNTING_SERVER)) as dashboard:
            links = {dashboard.origin + link: codes for link, codes in links.items()}
            job_id = start_training(workspace, TrainingRequest("minilm-gcn", "study"))
            try:
                tally = asyncio.run(_use(links, arguments.seconds))
                state = list_jobs(workspace)[-1].state
            finally:
                cancel_job(workspace, job_id)
        print(f"{len(links)} sessions for {arguments.seconds:g} s on {arguments.posts:,} posts")
        print(f"The training job at the end: {state}")
        _report(tally, dashboard.log)


if __name__ == "__main__":
    main()
