import threading

import pytest
from streamlit.testing.v1 import AppTest

from fairgraph_core._utils.progress import report
from fairgraph_core.ui import modes, navigation, server
from fairgraph_core.ui.state import visitors

PATIENCE_SECONDS = 120


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The user's data folder, so that no test touches the real one."""
    monkeypatch.setenv("FAIRGRAPH_HOME", str(tmp_path / "home"))
    monkeypatch.delenv(modes.SHARED_VARIABLE, raising=False)
    monkeypatch.delenv(modes.NO_SAVE_VARIABLE, raising=False)
    return tmp_path / "home"


class Gate:
    """Work that reports progress until it is let through."""

    def __init__(self):
        self.entered, self.opened = threading.Event(), threading.Event()

    def __call__(self, progress):
        self.entered.set()
        while not self.opened.wait(0.005):
            report(progress, 0.5, "Held at the gate")
        return "passed"


@pytest.fixture
def gate():
    held = Gate()
    yield held
    held.opened.set()


class App:
    """One visitor of the app, without a browser. Each action waits for the jobs that it starts."""

    def __init__(self):
        self.test = AppTest.from_file(server.SHELL, default_timeout=PATIENCE_SECONDS).run()
        self.workspace = visitors._VISITORS.workspace(self.test.session_state[visitors.COOKIE])

    def __getattr__(self, name):
        return getattr(self.test, name)

    def open(self, page):
        self.test.switch_page(str(navigation.script(page)))
        return self.run()

    def run(self, wait=True):
        self.test.run()
        while wait and (active := [job for job in self.workspace.jobs.values() if job.active]):
            assert active[0].wait(PATIENCE_SECONDS)
            self.test.run()
        if wait and self.test.get("progress"):
            return self.run()
        assert not self.test.exception
        return self

    def click(self, label, wait=True):
        next(button for button in self.test.button if label in button.label).click()
        return self.run(wait)

    def set(self, key, value):
        self.test.get_by_key(key).set_value(value)
        return self.run()

    @property
    def finding(self):
        return self.test.title[0].value.replace("\\", "")

    @property
    def text(self):
        kinds = ("title", "header", "markdown", "caption", "warning", "error")
        shown = (each.value for kind in kinds for each in getattr(self.test, kind))
        return "\n".join(shown).replace("\\", "")

    @property
    def figures(self):
        return [chart.proto.spec for chart in self.test.get("plotly_chart")]


@pytest.fixture
def app():
    visitor = App()
    yield visitor
    visitor.workspace.close()
