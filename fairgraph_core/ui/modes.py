"""Whether the app serves one person on their own machine, or is shared."""

import os
from collections.abc import Iterable
from ipaddress import ip_address

import streamlit as st

SHARED_VARIABLE = "FAIRGRAPH_SHARED"
NO_SAVE_VARIABLE = "FAIRGRAPH_NO_SAVE"

_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip")


def server_is_shared() -> bool:
    """Whether sharing was asked for, or other machines can reach the server."""
    return _is_set(SHARED_VARIABLE) or not is_loopback(st.get_option("server.address"))


def saving_is_off() -> bool:
    return _is_set(NO_SAVE_VARIABLE)


def came_through_proxy(header_names: Iterable[str]) -> bool:
    """
    >>> came_through_proxy(["Host", "X-Forwarded-For"])
    True
    """
    return any(name.lower().startswith(_PROXY_HEADERS) for name in header_names)


def is_loopback(host: str | None) -> bool:
    """
    >>> [is_loopback(host) for host in ("localhost", "::1", "0.0.0.0", None)]
    [True, True, False, False]
    """
    try:
        return host == "localhost" or ip_address((host or "").strip("[]")).is_loopback
    except ValueError:
        return False


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() not in ("", "0", "false", "no", "off")
