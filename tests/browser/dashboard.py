"""The real server in a process of its own, and a signed-in browser tab that watches for leaks."""

import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from copy import copy
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect

SERVE = (sys.executable, "-c", "from msd_core.server.launch import serve; serve(0, '127.0.0.1', False)")
# Only a bound on a hang: no test depends on how long anything takes.
PATIENCE_SECONDS = 120

_LINK = re.compile(r"^  (?P<origin>https?://[^/\s]+)/[^\s?]*(?:\?token=(?P<token>\S+))?$", re.MULTILINE)


class Dashboard:
    """`with Dashboard(home) as dashboard:` serves the workspace `home` on a free loopback port.

    Inside the block it has `link`, `origin`, `token`, `process`, and `log` (all that it has printed).
    """

    def __init__(self, home, env=None, command=SERVE, cwd=None):
        self.home = home
        self._env = {**os.environ, "MSD_HOME": str(home), "HF_HUB_OFFLINE": "1", **(env or {})}
        self._command = command
        self._cwd = cwd
        self._lines = []
        self._started = threading.Event()

    def __enter__(self):
        self.process = psutil.Popen(
            self._command,
            env=self._env,
            cwd=self._cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        self._reader = threading.Thread(target=self._read_output, daemon=True)
        self._reader.start()
        self._started.wait(PATIENCE_SECONDS)
        if not (found := _LINK.search(self.log)):
            self.stop()
            raise AssertionError(f"The dashboard printed no link:\n{self.log}")
        self.link, self.origin, self.token = found[0].strip(), found["origin"], found["token"]
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def log(self):
        return "".join(self._lines)

    def link_to(self, path):
        """The access link to a page, such as "lambda" or "compare?corpus=demo"."""
        token = f"{'&' if '?' in path else '?'}token={self.token}" if self.token else ""
        return f"{self.origin}/{path}{token}"

    def for_member(self, token):
        """The same server, reached through someone else's link."""
        theirs = copy(self)
        theirs.token = token
        return theirs

    def stop(self, how=signal.SIGTERM):
        """Stop the server and its jobs, which would outlive it. Return the server's exit status."""
        jobs = []
        if self.process.poll() is None:
            jobs = self.process.children(recursive=True)
            self.process.send_signal(how)
        for job in jobs:
            with suppress(psutil.NoSuchProcess):
                job.kill()
        try:
            status = self.process.wait(PATIENCE_SECONDS)
        except psutil.TimeoutExpired:
            self.process.kill()
            raise
        self._reader.join(PATIENCE_SECONDS)
        return status

    def _read_output(self):
        with self.process.stdout as output:
            for line in output:
                self._lines.append(line)
                if _LINK.search(line):
                    self._started.set()
        self._started.set()


# Streamlit reports "not running" in the gap between a click and the run that it starts, so the page is
# settled only when it has stayed idle, with nothing stale or still loading, over several polls in a row.
_SETTLED = """() => {
    const idle = document.querySelector(
        '[data-test-script-state="notRunning"][data-test-connection-state="CONNECTED"]'
    ) && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]');
    window.idlePolls = idle ? window.idlePolls + 1 || 1 : 0;
    return window.idlePolls >= 8;
}"""
_REPORT_VIOLATIONS = """document.addEventListener('securitypolicyviolation',
    event => reportViolation(`${event.effectiveDirective} ${event.blockedURI}`))"""


class Tab:
    """A Playwright `page` in a context of its own, with a record of what should never happen in it."""

    def __init__(self, context, dashboard):
        self.dashboard = dashboard
        self.outside_requests = []
        self.csp_violations = []
        self.dialogs = []
        self.page_errors = []
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        # Given a function and not a pattern, Playwright would pass every request and message through Python.
        outside = re.compile(rf"^(https?|wss?)://(?!{re.escape(urlsplit(dashboard.origin).netloc)}(/|$))")
        context.route(outside, self._stop_request)
        # A routed WebSocket reaches no server unless its handler connects it.
        context.route_web_socket(outside, lambda socket: self.outside_requests.append(socket.url))
        context.expose_function("reportViolation", lambda violation: self.csp_violations.append(violation))
        context.add_init_script(_REPORT_VIOLATIONS)
        context.on("dialog", self._dismiss)
        context.on("weberror", lambda error: self.page_errors.append(str(error.error)))
        self.page = context.new_page()

    def goto(self, path=""):
        """Load a page through the access link, and wait for it."""
        self.page.goto(self.dashboard.link_to(path))
        self.wait()

    def navigate(self, title):
        """Follow the sidebar's link to a page, which keeps the session's state, and wait for it."""
        self.page.get_by_test_id("stSidebarNav").get_by_role(
            "link", name=re.compile(f"(^| ){title}$")
        ).click()
        self.wait()

    def wait(self):
        """Wait until Streamlit has finished running, and fail if the page shows an exception."""
        self.page.evaluate("window.idlePolls = 0")
        self.page.wait_for_function(_SETTLED, polling=50)
        failure = self.page.get_by_text("This page could not be shown.")
        shown = failure.or_(self.page.get_by_test_id("stException")).all_inner_texts()
        assert not shown, f"{shown}\n{self.dashboard.log}"

    def assert_clean(self):
        """Fail if anything tried to leave the origin, broke the policy, opened a dialog or threw."""
        assert not self.outside_requests, self.outside_requests
        assert not self.csp_violations, self.csp_violations
        assert not self.dialogs, self.dialogs
        assert not self.page_errors, self.page_errors

    def _stop_request(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def _dismiss(self, dialog):
        self.dialogs.append(dialog.message)
        dialog.dismiss()


expect.set_options(timeout=PATIENCE_SECONDS * 1000 / 4)
