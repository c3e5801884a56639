"""Finding the workspace of whoever is looking at the page."""

import re
import secrets
import threading
from time import monotonic

import streamlit as st

from fairgraph_core.ui import modes
from fairgraph_core.ui.state.workspace import Workspace

COOKIE = "fairgraph_visitor"

_MOST_VISITORS = 100
LONGEST_ABSENCE = 12 * 3600


class Visitors:
    """Workspaces by visitor. Those unseen for longest are dropped, so that memory is bounded."""

    def __init__(self, most: int = _MOST_VISITORS) -> None:
        self._most = most
        self._seen: dict[str, tuple[float, Workspace]] = {}
        self._lock = threading.Lock()

    def workspace(self, visitor: str) -> Workspace:
        self.drop_absent()
        with self._lock:
            workspace = self._seen.pop(visitor)[1] if visitor in self._seen else Workspace()
            self._seen[visitor] = (monotonic(), workspace)
            if len(self._seen) > self._most:
                self._seen.pop(next(iter(self._seen)))[1].close()
        return workspace

    def drop_absent(self) -> None:
        with self._lock:
            for visitor, (last_seen, _) in list(self._seen.items()):
                if monotonic() - last_seen > LONGEST_ABSENCE:
                    self._seen.pop(visitor)[1].close()


VISITORS = Visitors()


def current_workspace() -> Workspace:
    """This visitor's workspace. Call it from a page, never from a job."""
    workspace = VISITORS.workspace(_visitor())
    workspace.shared |= modes.server_is_shared() or modes.came_through_proxy(st.context.headers)
    workspace.keeper.saves = not (workspace.shared or modes.saving_is_off())
    return workspace


def new_visitor() -> str:
    return secrets.token_hex(32)


def is_visitor(cookie: object) -> bool:
    return isinstance(cookie, str) and re.fullmatch("[0-9a-f]{64}", cookie) is not None


def _visitor() -> str:
    """The cookie's value. A browser that refuses cookies is known until it refreshes."""
    cookie = st.context.cookies.get(COOKIE)
    if cookie and is_visitor(cookie):
        return cookie
    return st.session_state.setdefault(COOKIE, new_visitor())
