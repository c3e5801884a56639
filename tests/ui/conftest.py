import html
import re
import threading

import pytest
from streamlit.testing.v1 import AppTest

import fairgraph_core as fg
from fairgraph_core._utils.progress import report
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.ui import modes, navigation, server
from fairgraph_core.ui.state import jobs, tasks, visitors
from fairgraph_core.ui.widgets import controls, layout

PATIENCE_SECONDS = 120


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The user's data folder, so that no test touches the real one."""
    monkeypatch.setenv("FAIRGRAPH_HOME", str(tmp_path / "home"))
    monkeypatch.delenv(modes.SHARED_VARIABLE, raising=False)
    monkeypatch.delenv(modes.NO_SAVE_VARIABLE, raising=False)
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def explain_only_when_asked(monkeypatch):
    """It takes seconds after each comparison. The browser's tests see that it follows by itself."""
    monkeypatch.setattr(tasks, "explained", lambda run, progress: run)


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


@pytest.fixture
def hold_training(gate):
    """Makes every job that trains wait, until `gate.opened` is set."""
    return lambda: jobs.JobOwner().start("other", "Another visitor's", gate, lambda _: None)


@pytest.fixture
def downloads(monkeypatch):
    """What builds each file that has been offered, by its name. AppTest shows no bytes."""
    offered, offer = {}, layout.download

    def noting(label, build, name, **options):
        offered[name] = build
        offer(label, build, name, **options)

    monkeypatch.setattr(layout, "download", noting)
    return offered


@pytest.fixture(scope="session")
def run():
    graph = fg.social_graph(300, attribute_bias=1.0, structural_bias=1.0)
    result = fg.debias(graph, epochs=10)
    protocol = TrainingProtocol(epochs=30)
    return fg.Run(graph, result, fg.compare(graph, result, backbones="gcn", protocol=protocol))


class App:
    """One visitor of the app, without a browser. Each action waits for the jobs that it starts."""

    def __init__(self, visitor=None):
        self.test = AppTest.from_file(server.SHELL, default_timeout=PATIENCE_SECONDS)
        self.test.session_state[visitors.COOKIE] = visitor or visitors.new_visitor()
        self.test.run()
        self.workspace = visitors.VISITORS.workspace(self.test.session_state[visitors.COOKIE])

    def __getattr__(self, name):
        return getattr(self.test, name)

    def open(self, page, wait=True):
        self.test.switch_page(str(navigation.script(page)))
        return self.run(wait)

    def run(self, wait=True):
        self.test.run()
        while wait and (active := self.workspace.all_active_jobs()):
            assert active[0].wait(PATIENCE_SECONDS)
            self.test.run()
        if wait and self.test.get("progress"):
            return self.run()
        assert not self.test.exception
        return self

    def click(self, label, wait=True):
        next(button for button in self.test.button if label in button.label).click()
        return self.run(wait)

    def get_by_key(self, key):
        """A widget by its key, or by the key that it was tied with."""
        tie = controls.TIES in self.session_state and self.session_state[controls.TIES].get(key)
        return self.test.get_by_key(tie.key if tie else key)

    def set(self, key, value, wait=True):
        self.get_by_key(key).set_value(value)
        return self.run(wait)

    def second_tab(self):
        return App(self.test.session_state[visitors.COOKIE])

    @property
    def study(self):
        return self.workspace.study

    @property
    def held(self):
        return self.study.shown

    @property
    def finding(self):
        return self.test.title[0].value.replace("\\", "").replace("\N{WORD JOINER}", "")

    @property
    def text(self):
        kinds = ("title", "header", "markdown", "caption", "warning", "error")
        shown = (each.value for kind in kinds for each in getattr(self.test, kind))
        pages = (
            re.sub(r"(?s)<style>.*?</style>|<.*?>", " ", of.proto.body) for of in self.get("html")
        )
        return "\n".join([*shown, *map(html.unescape, pages)]).replace("\\", "")

    @property
    def figures(self):
        return [chart.proto.spec for chart in self.test.get("plotly_chart")]


@pytest.fixture
def app():
    visitor = App()
    yield visitor
    visitor.workspace.close()


@pytest.fixture
def working(app, run):
    """A visitor who has opened `run`."""
    app.workspace.open_run(run)
    return app
