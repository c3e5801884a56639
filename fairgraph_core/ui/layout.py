"""The parts that pages are built from. Each takes plain text, and escapes it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import streamlit as st

from fairgraph_core.errors import FairGraphError
from fairgraph_core.ui.text import plain

if TYPE_CHECKING:
    from plotly.graph_objects import Figure
    from streamlit.delta_generator import DeltaGenerator


def header(title: str, finding: str) -> None:
    """Open a page: its name, small, and then its finding."""
    with st.container(key="page-header", gap=None):
        st.caption(plain(title))
        st.title(plain(finding), anchor=False)


def section(title: str, explanation: str = "") -> None:
    st.header(plain(title), anchor=False)
    if explanation:
        st.caption(plain(explanation))


def row(key: str | None = None) -> DeltaGenerator:
    """A container that sets buttons, links and short text side by side."""
    return st.container(key=key, horizontal=True, vertical_alignment="center")


def bullets(lines: Iterable[object]) -> None:
    st.markdown("\n".join(f"- {plain(line)}" for line in lines))


def warn(text: object) -> None:
    st.warning(plain(text), icon=":material/warning:")


def chart(figure: Figure, key: str, **options: Any) -> Any:
    """Draw a figure in the page's theme. `options` go to `st.plotly_chart`."""
    return st.plotly_chart(figure, key=key, theme=None, config={"displayModeBar": False}, **options)


@contextmanager
def errors_shown() -> Iterator[None]:
    """Show bad input as a message, and carry on with the page."""
    try:
        yield
    except FairGraphError as error:
        st.error(plain(error), icon=":material/error:")
