"""A real server and a real Chromium. A test fails on an outside request or a page's exception."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect

from fairgraph_core._utils.resources import APP_FOLDER
from tests.browser import paced_app

PATIENCE_SECONDS = 120
DEMO_MILLISECONDS = 3 * PATIENCE_SECONDS * 1000  # The demo compiles, audits and searches.
TWO_FRAMES = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
expect.set_options(timeout=PATIENCE_SECONDS * 1000)


class Server:
    """`streamlit run app.py`, or the given command's `app`, with the user's folders in `home`."""

    def __init__(self, home, environment=(), fairgraph=()):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.home = home / "home"
        self.home.mkdir()
        self.log = home / "server.log"
        folders = dict.fromkeys(["HOME", "FAIRGRAPH_HOME", "XDG_CACHE_HOME"], str(self.home))
        self.environment = {**os.environ, **folders, "OMP_NUM_THREADS": "1", **dict(environment)}
        self.command = [sys.executable, "-m", "streamlit", "run", APP_FOLDER / "app.py"]
        self.command += [f"--server.port={self.port}", "--server.headless=true"]
        if fairgraph:
            self.command = [*fairgraph, "app", f"--port={self.port}", "--no-browser"]
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.home, env=self.environment, stdout=log, stderr=log
            )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                build_opener(ProxyHandler({})).open(f"{self.url}/_stcore/health").close()
            except OSError:
                time.sleep(0.1)
            else:
                return
        self.kill()
        pytest.fail(f"The server did not start:\n{self.output()}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()

    def output(self):
        return self.log.read_text(encoding="utf-8", errors="replace")


class Visitor:
    """One browser profile. `page` is Playwright's page."""

    def __init__(self, browser, server, **options):
        self.server = server
        screen = {"viewport": {"width": 1366, "height": 900}, "reduced_motion": "reduce"}
        self.context = browser.new_context(**screen | options)
        self.context.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.requests = []
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.page = self.context.new_page()
        self.main = self.page.get_by_test_id("stMain")
        self.finding = self.main.get_by_role("heading", level=1)

    def open(self, path=""):
        """Load an address afresh, as a bookmark or a refresh does."""
        self.page.goto(f"{self.server.url}/{path}")
        expect(self.finding).to_be_visible()
        self.settle()

    def go_to(self, title):
        """Switch pages by the sidebar."""
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        expect(self.page).to_have_title(f"{title} · FairGraph")
        self.settle()

    def click(self, name):
        self.main.get_by_role("button", name=name).first.click()

    def unfold(self, title):
        self.main.locator("summary").filter(has_text=title).click()
        self.settle()

    def choose(self, label, option):
        """Pick an option of a select box."""
        box = self.main.get_by_role("combobox", name=label).first
        self.settle()
        # A scroll closes the list, also one that the click itself needed and that ends after it.
        box.hover()
        wanted = self.page.get_by_role("option", name=option, exact=True)
        for _ in range(3):
            box.evaluate(TWO_FRAMES)
            box.click()
            with suppress(BrowserTimeout):
                wanted.click(timeout=10_000)
                return
        pytest.fail(f"'{label}' does not offer '{option}'.")

    def upload(self, page, files):
        """Open Data or Review afresh, and give it files."""
        self.open(page)
        if page == "data":
            self.main.get_by_role("tab", name="Your own files").click()
        self.page.locator("input[type=file]").set_input_files(files)

    def download(self, name):
        """Click a download button, and return the path of the file."""
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).first.click()
        return started.value.path()

    def settle(self):
        """Wait until no script and no job has been running for a moment."""
        self.page.wait_for_function(
            """(since) => {
                const busy = document.querySelector(
                    '[data-testid=stApp]:not([data-test-script-state=notRunning]),'
                    + '[data-testid=stProgress], [data-stale=true]');
                if (busy || !since.time) since.time = performance.now();
                return performance.now() - since.time > 400;
            }""",
            arg={},
            polling=50,
        )

    def outside_requests(self):
        addresses = map(urlsplit, self.requests)
        own = urlsplit(self.server.url).netloc
        return [a.geturl() for a in addresses if a.scheme.startswith("http") and a.netloc != own]


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    """One server for all tests that need neither a cold start nor a mode of their own."""
    running = Server(tmp_path_factory.mktemp("server"))
    yield running
    running.kill()


@pytest.fixture
def start_server(browser, tmp_path_factory):
    """Starts a cold server, by the `fairgraph` command if given. Keywords are its environment."""
    started = []

    def start(*fairgraph, **environment):
        started.append(Server(tmp_path_factory.mktemp("server"), environment, fairgraph))
        return started[-1]

    yield start
    for each in started:
        each.kill()


@pytest.fixture
def start_paced(start_server):
    """Starts a server for a test that must see a job under way. Each job begins `delay` s late."""
    return lambda delay=0: start_server(
        sys.executable, paced_app.__file__, **{paced_app.DELAY_VARIABLE: str(delay)}
    )


@contextmanager
def training_held(paced_server):
    """No training gets past halfway in this block, however fast the machine or slow the browser."""
    hold = paced_server.home / paced_app.HOLD_FILE
    hold.touch()
    yield
    hold.unlink()


@pytest.fixture
def visit(browser):
    """Makes a new visitor of a server. Keywords go to Playwright's `new_context`."""
    visitors = []

    def make(server, **options):
        visitors.append((Visitor(browser, server, **options), len(server.output())))
        return visitors[-1][0]

    yield make
    for each, _ in visitors:
        each.context.close()
    for each, logged_before in visitors:
        assert each.outside_requests() == []
        assert "Traceback" not in each.server.output()[logged_before:], each.server.output()


@pytest.fixture
def visitor(visit, server):
    return visit(server)
