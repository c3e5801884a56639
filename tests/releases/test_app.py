"""The addresses and environment variables of the app in 1.0.0."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
KEPT_RUN = Path(__file__).parent / "runs" / "1.0.0-edits.fairgraph"
PATIENCE_SECONDS = 60
PATIENTLY = {"timeout": PATIENCE_SECONDS * 1000}

PAGES = {
    "/": "Home",
    "/data": "Data",
    "/audit": "Audit",
    "/debias": "Debias",
    "/compare": "Compare",
    "/review": "Review",
    "/learn": "Learn",
}
DIALS = {
    "step": "2",
    "hops": "0",
    "attribute_bias": "0.5",
    "structural_bias": "0.5",
    "lean": "0",
    "women": "0.3",
    "seed": "1",
    "shift": "2",
    "spread": "2",
    "method": "transport",
    "budget": "0.5",
    "yes": "0.3",
    "push": "0.5",
}

FAIRGRAPH_APP = ["fairgraph_core", "app", "--host=127.0.0.1", "--no-browser", "--port"]
STREAMLIT_RUN = ["streamlit", "run", "app.py", "--server.headless=true", "--server.port"]


@contextmanager
def serving(command, home, **variables):
    """The address of an app whose FAIRGRAPH_HOME holds one run."""
    (home / "runs").mkdir()
    shutil.copy(KEPT_RUN, home / "runs")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    folders = dict.fromkeys(["HOME", "FAIRGRAPH_HOME", "XDG_CACHE_HOME"], str(home))
    modes = {"FAIRGRAPH_SHARED": "", "FAIRGRAPH_NO_SAVE": ""} | variables
    process = subprocess.Popen(
        [sys.executable, "-m", *command, str(port)], cwd=ROOT, env=os.environ | folders | modes
    )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_up(url):
            assert process.poll() is None and time.monotonic() < deadline, "the app did not start"
            time.sleep(0.1)
        yield url
    finally:
        process.kill()
        process.wait()


def is_up(url):
    try:
        build_opener(ProxyHandler({})).open(f"{url}/_stcore/health").close()
    except OSError:
        return False
    return True


@pytest.fixture(scope="module")
def page(browser):
    with browser.new_page() as opened:
        yield opened


@pytest.fixture(scope="module")
def url(page, tmp_path_factory):
    with serving(FAIRGRAPH_APP, tmp_path_factory.mktemp("home")) as address:
        yield address


def visit(page, address):
    page.goto(address)
    expect(page.get_by_test_id("stMain").get_by_role("heading", level=1)).to_be_visible(**PATIENTLY)
    app = page.get_by_test_id("stApp")
    expect(app).to_have_attribute("data-test-script-state", "notRunning", **PATIENTLY)


def kept_runs(page):
    return page.get_by_role("button", name="Open", exact=True)


@pytest.mark.parametrize("path", PAGES)
def test_an_address_still_opens_its_page(page, url, path):
    visit(page, url + path)
    assert PAGES[path] in page.title()
    assert urlsplit(page.url).path == path
    assert page.get_by_test_id("stException").count() == 0


def test_a_link_to_the_lesson_keeps_its_dials_and_drops_anything_else(page, url):
    visit(page, f"{url}/learn?{urlencode(DIALS)}&no_such_dial=1")
    page.wait_for_url(lambda address: "no_such_dial" not in address, **PATIENTLY)
    assert dict(parse_qsl(urlsplit(page.url).query)) == DIALS


def test_home_lists_the_runs_in_fairgraph_home(page, url):
    visit(page, url)
    expect(kept_runs(page)).to_have_count(1, **PATIENTLY)


@pytest.mark.parametrize("variable", ["FAIRGRAPH_SHARED", "FAIRGRAPH_NO_SAVE"])
def test_a_mode_without_runs_on_disk_lists_none(page, tmp_path, variable):
    with serving(STREAMLIT_RUN, tmp_path, **{variable: "1"}) as address:
        visit(page, address)
        assert kept_runs(page).count() == 0
