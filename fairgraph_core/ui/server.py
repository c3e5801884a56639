"""What `app.py` gives to Streamlit's server: the shell, the visitor cookie and error handling."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit import config

from fairgraph_core.errors import FairGraphError
from fairgraph_core.ui import modes
from fairgraph_core.ui.state import jobs, tasks, visitors
from fairgraph_core.ui.widgets.names import in_app_words
from fairgraph_core.ui.widgets.text import plain

SHELL = Path(__file__).resolve().with_name("shell.py")

_SWEEP_SECONDS = 60
_NOT_SHARED = (
    "FairGraph answers only at localhost, because it was started for one person. To reach it "
    f"under another name, start it with --shared or {modes.SHARED_VARIABLE}=1."
)


class VisitorCookie:
    """Gives each browser a random name, and renews it with each page that it loads."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope) if scope["type"] == "http" else None
        if request is None or "text/html" not in request.headers.get("accept", ""):
            await self.app(scope, receive, send)
        elif _only_loopback_is_allowed() and not modes.is_loopback(request.url.hostname):
            await PlainTextResponse(_NOT_SHARED, status_code=403)(scope, receive, send)
        else:
            await self.app(scope, receive, _with_cookie(send, request))


class OwnPagesOnly:
    """Refuses connections from other sites' pages.

    Streamlit refuses them too, but first asks an outside service for this machine's address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and _is_foreign(Headers(scope=scope)):
            await WebSocketClose(code=1008)(scope, receive, send)
        else:
            await self.app(scope, receive, send)


MIDDLEWARE = [Middleware(OwnPagesOnly), Middleware(VisitorCookie)]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    """Let a shared server answer under any name, and stop the jobs when the server stops."""
    if modes.server_is_shared() and _only_loopback_is_allowed():
        config.set_option("server.allowedHosts", [])
    # Streamlit would add and remove this folder around each drawing of a page. A job that imports
    # at that moment can then skip an entry of the path, and so not find torch.
    if str(SHELL.parent) not in sys.path:
        sys.path.append(str(SHELL.parent))
    asyncio.get_running_loop().run_in_executor(None, tasks.compile_audit)
    sweeping = asyncio.create_task(_drop_absent_visitors())
    yield
    sweeping.cancel()
    for lane in jobs.LANES:
        lane.cancel_all()


def show_error(error: Exception) -> bool:
    """Show a message in place of a traceback."""
    if isinstance(error, FairGraphError):
        st.error(plain(in_app_words(error)))
    else:
        st.error(f"Your graph and results are kept. {jobs.UNEXPECTED}", title="This page failed")
    return True


async def _drop_absent_visitors() -> None:
    """People's data leaves the memory on time, also when nobody comes."""
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        await asyncio.to_thread(visitors.VISITORS.drop_absent)


def _only_loopback_is_allowed() -> bool:
    hosts = st.get_option("server.allowedHosts")
    return bool(hosts) and all(map(modes.is_loopback, hosts))


def _is_foreign(headers: Headers) -> bool:
    origin = urlsplit(headers.get("origin", ""))
    if origin.netloc in ("", headers.get("host")) or not st.get_option("server.enableCORS"):
        return headers.get("origin") == "null"
    named = [*st.get_option("server.corsAllowedOrigins"), st.get_option("browser.serverAddress")]
    return origin.hostname not in {urlsplit(each).hostname or each for each in named}


def _with_cookie(send: Send, request: HTTPConnection) -> Send:
    scheme = request.headers.get("x-forwarded-proto", request.url.scheme)
    known = request.cookies.get(visitors.COOKIE)
    name = known if visitors.is_visitor(known) else visitors.new_visitor()
    cookie = f"{visitors.COOKIE}={name}; Path=/; HttpOnly; SameSite=Lax"
    cookie += f"; Max-Age={visitors.LONGEST_ABSENCE}"

    async def send_with_cookie(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.append("set-cookie", cookie + "; Secure" * (scheme == "https"))
            headers["cache-control"] = "no-store"  # A cache would give everyone the same name.
        await send(message)

    return send_with_cookie
