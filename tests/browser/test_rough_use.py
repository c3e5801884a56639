"""A cold, shared server under many visitors. Most speak Streamlit's protocol without a browser."""

import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

import fairgraph_core as fg
from fairgraph_core.ui import modes, navigation
from fairgraph_core.ui.state import visitors
from tests.browser.conftest import training_held

PATIENCE_SECONDS = 300


class Simulated:
    """A visitor with a cookie of their own. `elements` are those of the page last drawn."""

    poll_seconds = 1

    def __init__(self, socket):
        self.socket, self.page, self.title, self.elements = socket, "", "", []

    def open(self, page, click=None, **numbers):
        """Draw a page, after setting number inputs by key and clicking a button by label."""
        message = BackMsg()
        message.rerun_script.page_name = self.page = page
        widgets = message.rerun_script.widget_states.widgets
        for key, value in numbers.items():
            (field,) = (each for each in self.all("number_input") if each.id.endswith(key))
            widgets.add(id=field.id, double_value=value)
        if click:
            button = next(each for each in self.all("button") if each.label == click)
            widgets.add(id=button.id, trigger_value=True)
        self.socket.send(message.SerializeToString())
        while True:
            answer = ForwardMsg.FromString(self.socket.recv(PATIENCE_SECONDS))
            if answer.HasField("new_session"):
                self.elements = []
            elif answer.HasField("page_config_changed"):
                self.title = answer.page_config_changed.title
            elif answer.HasField("delta"):
                self.elements.append(answer.delta.new_element)
            elif answer.HasField("script_finished") and not answer.script_finished:
                return self

    def wait(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.all("progress") and time.monotonic() < deadline:
            time.sleep(self.poll_seconds)
            self.open(self.page)
        return self

    def all(self, kind):
        return [getattr(each, kind) for each in self.elements if each.HasField(kind)]

    @property
    def text(self):
        shown = (each.body for kind in ("heading", "markdown", "alert") for each in self.all(kind))
        return "\n".join(shown).replace("\\", "")


@pytest.fixture
def simulate():
    with ExitStack() as sockets:

        def make(server, **headers):
            headers["Cookie"] = f"{visitors.COOKIE}={secrets.token_hex(32)}"
            socket = connect(
                f"ws://127.0.0.1:{server.port}/_stcore/stream", subprotocols=["streamlit"],
                additional_headers=headers, proxy=None, ping_interval=None, max_size=None,
                open_timeout=PATIENCE_SECONDS,
            )  # fmt: skip
            return Simulated(sockets.enter_context(socket))

        yield make


def side_by_side(work, *arguments):
    with ThreadPoolExecutor(30) as pool:
        return list(pool.map(work, *arguments))


def generate(person, nodes):
    return person.open("data").open("data", click="Generate", nodes=nodes).wait().text


def debias(person):
    person.open("compare").open("compare", click="Debias with EDITS").wait()
    return person.open("debias").text


def test_a_cold_shared_server_takes_deep_links_and_then_thirty_visitors(
    start_server, simulate, visit
):
    server = start_server(**{modes.SHARED_VARIABLE: "1"})
    crowd = [simulate(server) for _ in range(28)]

    pages = list(navigation.ICONS)[1:]
    for person in side_by_side(Simulated.open, crowd, pages):
        assert person.title == f"{person.page.title()} · FairGraph"
        assert "No graph yet" in person.text
        assert not person.all("exception") and not person.all("alert")

    owner, onlooker = visit(server), visit(server)
    owner.open("audit")
    owner.click("Use the lending demo")
    expect(owner.finding).to_contain_text("biased")

    for person in crowd:
        person.poll_seconds = 5  # A poll redraws the whole page, unlike a browser's.
    sizes = range(60, 60 + len(crowd))

    def work(person, nodes):
        return generate(person, nodes) + (debias(person) if nodes % 3 == 0 else "")

    for nodes, seen in zip(sizes, side_by_side(work, crowd, sizes), strict=True):
        graph = fg.social_graph(nodes, attribute_bias=1.0)
        assert f"\n{nodes} nodes · {graph.edge_count} edges\n" in seen
        if nodes % 3 == 0:
            alone = fg.debias(graph)
            assert alone.headline in seen
            assert f"to {alone.after.structural_bias:.3f}." in seen

    onlooker.page.goto(owner.page.url)
    expect(onlooker.finding).to_have_text("This page needs a graph first.")
    owner.open("data")
    expect(owner.finding).to_contain_text("Lending network")
    assert list(server.home.rglob("*.fairgraph")) == []


def test_a_visitor_through_a_proxy_leaves_nothing_on_disk_and_sees_no_kept_run(server, simulate):
    local, remote = simulate(server), simulate(server, **{"X-Forwarded-For": "192.0.2.1"})
    generate(local, 70)
    debias(local)
    kept = set(server.home.rglob("*.fairgraph"))
    assert "Synthetic social graph" in simulate(server).open("").text

    assert "Synthetic social graph" not in remote.open("").text
    generate(remote, 80)
    assert "EDITS masked" in debias(remote)
    assert set(server.home.rglob("*.fairgraph")) == kept


def test_a_job_can_be_cancelled_and_run_again_and_outlives_a_change_of_graph(visit, start_paced):
    visitor = visit(start_paced())
    visitor.open("debias")
    visitor.click("Use the lending demo")

    with training_held(visitor.server):
        visitor.click("Run EDITS")
        expect(visitor.main.locator("[class*=st-key-live_curves] .js-line").first).to_be_attached()
        visitor.click("Cancel")
        expect(visitor.main).to_contain_text("was cancelled. Nothing has changed.")
        visitor.click("Run EDITS")
        expect(visitor.main).to_contain_text("of 50")

        sidebar = visitor.page.get_by_test_id("stSidebar")
        sidebar.get_by_role("link", name="Data").click()
        visitor.main.get_by_text("Choose another graph").click()
        expect(sidebar).to_contain_text("Debiasing")
        visitor.main.locator(".st-key-biased-structure").get_by_role("button").click()
        expect(visitor.finding).to_contain_text("Fair attributes, biased structure")
        sidebar.get_by_role("link", name="Debias").click()
        expect(visitor.finding).to_have_text("This graph has not been debiased yet.")
        expect(sidebar).to_contain_text("Debiasing")
        sidebar.get_by_role("combobox", name="Graph").click()
        visitor.page.get_by_role("option", name="Lending network").click()
        sidebar.get_by_role("link", name="Debias").click()
        visitor.click("Cancel")
        expect(visitor.main).to_contain_text("was cancelled")
