"""A slow server, a slow browser, and a proxy between them."""

import asyncio
import threading
from copy import copy

import pytest
from playwright.sync_api import expect

from fairgraph_core.ui import modes
from tests.browser.conftest import training_held

ROUNDS = 20
TWO_POLLS_SECONDS = 1.3


@pytest.fixture
def throttled(start_paced, visit):
    visitor = visit(start_paced(delay=TWO_POLLS_SECONDS))
    session = visitor.context.new_cdp_session(visitor.page)
    session.send("Emulation.setCPUThrottlingRate", {"rate": 2})
    return visitor


def test_restoring_the_defaults_holds_while_a_job_is_polled(throttled):
    throttled.open("debias")
    throttled.click("Use the lending demo")
    throttled.click("Advanced")
    epochs = throttled.page.get_by_role("spinbutton", name="Epochs")
    epochs.fill("200")
    epochs.press("Enter")
    throttled.settle()
    throttled.page.keyboard.press("Escape")
    restore = throttled.page.get_by_role("button", name="Restore the defaults")
    with training_held(throttled.server):
        throttled.click("Run EDITS")
        throttled.click("Advanced")
        for done in range(ROUNDS):
            restore.click()
            expect(epochs).to_have_value("50")
            throttled.page.wait_for_timeout(TWO_POLLS_SECONDS * 1000)
            assert epochs.input_value() == "50" and restore.is_disabled()
            epochs.fill(str(60 + done))
            epochs.press("Enter")
        expect(throttled.main).to_contain_text("of 200")


def test_a_new_label_and_both_remedies_hold(throttled, tmp_path):
    rows = [f"p{n},{'fm'[n % 2]},{n * n % 37},{n % 3 == 0},{n % 5 == 0}" for n in [*range(40), 3]]
    nodes, edges = tmp_path / "people.csv", tmp_path / "ties.csv"
    nodes.write_text("\n".join(["id,sex,age,hired,stayed", *rows]))
    edges.write_text("\n".join(["from,to", *(f"p{n},p{n + 1}" for n in range(40))]))
    throttled.upload("data", [nodes, edges])
    expect(throttled.main.get_by_text("ties.csv")).to_be_visible()
    throttled.settle()
    throttled.click("Read the files")
    for done in range(ROUNDS):
        label = ("stayed", "hired")[done % 2]
        throttled.choose("Label column", label)
        if done:
            throttled.main.get_by_text("Column types, missing values").click()
            throttled.choose("Rows with the same id", "Stop and ask")
            throttled.choose("Edges to unknown ids", "Stop and ask")
        throttled.click("Load the graph")
        throttled.click("Keep the first of each")
        throttled.click("Drop those edges")
        expect(throttled.finding).to_contain_text("40 nodes in 2 groups, and 39 edges")
        expect(throttled.main).to_contain_text(f"'{label}' is")
        throttled.click("Change the roles")


@pytest.fixture
def proxy_for():
    """Puts a proxy that adds no header of its own in front of a server."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()

    async def pipe(reader, writer):
        while chunk := await reader.read(65536):
            writer.write(chunk)
        writer.close()

    def start(server):
        async def relay(reader, writer):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", server.port)
            both = pipe(reader, far_writer), pipe(far_reader, writer)
            await asyncio.gather(*both, return_exceptions=True)

        listening = asyncio.start_server(relay, "127.0.0.1", 0)
        front, proxy = copy(server), asyncio.run_coroutine_threadsafe(listening, loop).result()
        front.url = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        return front

    yield start
    loop.call_soon_threadsafe(lambda: [task.cancel() for task in asyncio.all_tasks(loop)])


def test_behind_a_proxy_each_visitor_has_their_own_work(start_server, visit, proxy_for):
    front = proxy_for(start_server(**{modes.SHARED_VARIABLE: "1"}))
    owner, other = visit(front), visit(front)
    owner.open("audit")
    owner.click("Use the lending demo")
    expect(owner.finding).to_contain_text("biased")
    other.open("audit")
    expect(other.finding).to_have_text("This page needs a graph first.")
    owner.open("data")
    expect(owner.finding).to_contain_text("Lending network")
