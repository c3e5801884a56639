"""From `streamlit run app.py` to the demo's decision, in Chromium: `python -m benchmarks.demo`.

Each start is timed twice: with a click at once, and with one after Home has been read.
"""

import time
from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, expect, sync_playwright

from benchmarks.timing import print_table
from fairgraph_core._utils.threads import CORES
from tests.browser.conftest import Server

READING_SECONDS = 10


def waits(browser: Browser, cache: str, reading: int) -> dict[str, str]:
    """Seconds until Home, and then from the click."""
    with TemporaryDirectory() as home, browser.new_page() as page:
        start = time.perf_counter()
        server = Server(Path(home), {"NUMBA_CACHE_DIR": cache, "OMP_NUM_THREADS": str(CORES)})
        try:
            page.goto(server.url)
            expect(button := page.get_by_role("button", name="Run the demo")).to_be_visible()
            seconds = {"Home": time.perf_counter() - start}
            time.sleep(reading)
            start = time.perf_counter()
            button.click()
            for name, text in {"First finding": "The audit: ", "Decision": "target is met"}.items():
                page.get_by_test_id("stMain").get_by_text(text).first.wait_for(timeout=120_000)
                seconds[name] = time.perf_counter() - start
        finally:
            server.kill()
    return {name: f"{each:.1f} s" for name, each in seconds.items()}


if __name__ == "__main__":
    rows = []
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-background-networking"]
        chromium = playwright.chromium.launch(executable_path=which("chromium"), args=flags)
        for reading in (0, READING_SECONDS):
            with TemporaryDirectory() as folder:
                rows += [
                    {"Start": name, "Click after": f"{reading} s"}
                    | waits(chromium, folder, reading)
                    for name in ("The very first", "A later one")
                ]
    print_table("The demo", rows)
