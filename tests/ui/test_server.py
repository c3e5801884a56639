"""The middleware is called directly, around a stand-in for Streamlit. No socket is opened."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from http.cookies import SimpleCookie

import click
import pytest
import streamlit as st
from starlette.responses import HTMLResponse
from streamlit.runtime.scriptrunner.exec_code import modified_sys_path

from fairgraph_core.ui import launch, modes, server
from fairgraph_core.ui.state import visitors
from tests.processes import printed_by


@pytest.fixture
def options(monkeypatch):
    """Streamlit's options that a test overrides."""
    changed, configured = {}, st.get_option
    monkeypatch.setattr(st, "get_option", lambda name: changed.get(name, configured(name)))
    monkeypatch.setattr(server.config, "set_option", changed.__setitem__)
    return changed


async def stand_in(scope, receive, send):
    if scope["type"] == "http":
        await HTMLResponse("page")(scope, receive, send)
    else:
        await send({"type": "websocket.accept"})


def finish(coroutine):
    with ThreadPoolExecutor(1) as pool:  # Playwright may hold this thread's event loop.
        pool.submit(asyncio.run, coroutine).result()


def first_message(middleware, kind, **headers):
    sent = []

    async def send(message):
        sent.append(message)

    given = {"host": "localhost:8501", "accept": "text/html"} | headers
    listed = [(name.encode(), value.encode()) for name, value in given.items()]
    scope = {"type": kind, "scheme": "http", "path": "/", "headers": listed}
    finish(middleware(stand_in)(scope, None, send))
    return sent[0]


def cookie_from(**headers):
    answer = dict(first_message(server.VisitorCookie, "http", **headers)["headers"])
    return SimpleCookie(answer.get(b"set-cookie", b"").decode()).get(visitors.COOKIE)


def test_each_new_browser_gets_a_cookie_of_its_own_that_scripts_cannot_read():
    first, second = cookie_from(), cookie_from(cookie=f"{visitors.COOKIE}=guessable")
    assert first.value != second.value
    assert first["httponly"] and first["samesite"] == "Lax"


def test_the_cookie_lasts_twelve_hours_from_the_last_page_that_was_loaded():
    first = cookie_from()
    renewed = cookie_from(cookie=f"{visitors.COOKIE}={first.value}")
    assert renewed.value == first.value
    assert first["max-age"] == renewed["max-age"] == str(12 * 3600)


def test_files_that_a_proxy_may_cache_carry_no_cookie():
    assert cookie_from(accept="text/css") is None


@pytest.mark.parametrize(("shared", "status"), [("0", 403), ("1", 200)])
def test_other_host_names_are_served_only_when_shared(monkeypatch, options, shared, status):
    monkeypatch.setenv(modes.SHARED_VARIABLE, shared)
    monkeypatch.setattr(server.jobs, "LANES", ())

    async def start_and_stop():
        async with server.lifespan(None):
            pass

    finish(start_and_stop())
    assert first_message(server.VisitorCookie, "http", host="class.test")["status"] == status


@pytest.mark.parametrize(
    ("origin", "answer"),
    [("http://localhost:8501", "accept"), ("http://other.test", "close"), ("null", "close")],
)
def test_only_our_own_pages_may_connect(origin, answer):
    message = first_message(server.OwnPagesOnly, "websocket", origin=origin)
    assert message["type"] == f"websocket.{answer}"


@pytest.mark.parametrize(("address", "shared"), [("::1", False), ("0.0.0.0", True), (None, True)])
def test_listening_beyond_loopback_implies_sharing(options, address, shared):
    options["server.address"] = address
    assert modes.server_is_shared() is shared


def test_the_defaults_keep_the_app_on_this_machine():
    assert modes.is_loopback(st.get_option("server.address"))
    assert all(map(modes.is_loopback, st.get_option("server.allowedHosts") or [None]))
    assert not st.get_option("browser.gatherUsageStats")


def test_launch_passes_its_modes_on(monkeypatch):
    calls = []
    for variable in (modes.SHARED_VARIABLE, modes.NO_SAVE_VARIABLE):
        monkeypatch.setenv(variable, "0")
    monkeypatch.setattr(launch.cli, "main", lambda arguments, *_, **__: calls.append(arguments))
    launch.launch(port=8600, shared=True, save=False, open_browser=False)
    assert {"--server.address=127.0.0.1", "--server.port=8600"} <= set(calls[0])
    assert modes.server_is_shared() and modes.saving_is_off()


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, click.Abort])
def test_ctrl_c_is_no_fault(monkeypatch, interruption):
    def interrupted(*_, **__):
        raise interruption

    monkeypatch.setattr(launch.cli, "main", interrupted)
    assert launch.launch(open_browser=False) is None


def test_drawing_a_page_leaves_the_import_path_alone(monkeypatch):
    monkeypatch.setattr(
        sys, "path", [each for each in sys.path if each != str(server.SHELL.parent)]
    )
    monkeypatch.setattr(server.jobs, "LANES", ())

    async def draw():
        async with server.lifespan(None):
            before = list(sys.path)
            with modified_sys_path(str(server.SHELL)):
                assert sys.path == before

    finish(draw())


def test_a_server_that_nobody_visits_compiles_the_audit_without_torch():
    script = (
        "import asyncio, sys; from fairgraph_core.ui import server\n"
        "async def serve():\n    async with server.lifespan(None): pass\n"
        "asyncio.run(serve()); from fairgraph_core.bias import forest\n"
        "print(len(forest._grow.signatures), 'torch' in sys.modules)"
    )
    assert printed_by(script) == ["1", "False"]
