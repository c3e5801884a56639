"""The parts that pages are built from. Each takes plain text, and escapes it."""

from __future__ import annotations

import logging
import mimetypes
import secrets
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit import runtime

from fairgraph_core._utils.words import counted
from fairgraph_core.errors import FairGraphError
from fairgraph_core.io.export import csv_bytes
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets.names import in_app_words
from fairgraph_core.ui.widgets.text import plain

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure
    from streamlit.delta_generator import DeltaGenerator

_SHOWN_WARNINGS = 4
_FETCH_SECONDS = 120
ASSETS = Path(__file__).parents[1] / "assets"

# A download is built outside any script, which is no cause for a warning.
logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context").addFilter(
    lambda record: "missing ScriptRunContext" not in record.msg
)


def header(title: str, finding: str, detail: str = "") -> None:
    """Open a page: its name, small, then its finding, and what qualifies that."""
    with st.container(key="page-header", gap=None):
        st.caption(plain(title))
        st.title(plain(finding), anchor=False)
        if detail:
            st.markdown(plain(detail))


def section(title: str, explanation: str = "") -> None:
    st.header(plain(title), anchor=False)
    if explanation:
        st.caption(plain(explanation))


def fold(title: str) -> DeltaGenerator:
    """A section for those who want more. It stays open while the page is drawn again."""
    return st.expander(plain(title), key=f"fold-{title}")


def row(key: str | None = None) -> DeltaGenerator:
    """A container that sets buttons, links and short text side by side."""
    return st.container(key=key, horizontal=True, vertical_alignment="center")


def tabs(key: str, views: Mapping[str, Callable[[], None]]) -> None:
    """A tab for each view. Only the open one is drawn, as figures are slow to build and to send."""
    made = st.tabs([plain(label) for label in views], key=key, on_change="rerun")
    for tab, view in zip(made, views.values(), strict=True):
        if tab.open:
            with tab:
                view()


def bullets(lines: Iterable[object]) -> None:
    st.markdown(_listed(lines))


def note(text: object) -> None:
    st.caption(plain(in_app_words(text)))


def warn(text: object) -> None:
    st.warning(plain(in_app_words(text)), icon=":material/warning:")


def warn_of(texts: Iterable[object]) -> None:
    """Any number of warnings in one box. Past the first few, they are folded away."""
    first, rest = (warnings := list(texts))[:_SHOWN_WARNINGS], warnings[_SHOWN_WARNINGS:]
    with st.container(gap="xsmall"):
        if len(first) == 1:
            warn(first[0])
        elif first:
            st.warning(_listed(first), icon=":material/warning:")
        if rest:
            with st.expander(counted(len(rest), "more warning")):
                bullets(rest)


def _listed(lines: Iterable[object]) -> str:
    return "\n".join(f"- {plain(in_app_words(line))}" for line in lines)


def chart(figure: Figure, key: str, **options: Any) -> Any:
    """Draw a figure in the page's theme. `options` go to `st.plotly_chart`."""
    return st.plotly_chart(figure, key=key, theme=None, config={"displayModeBar": False}, **options)


def draw(build: Callable[..., Figure], *arguments: Any, key: str = "", **options: Any) -> None:
    """Draw `build(*arguments)`, which is built once for each visitor and set of arguments."""
    # A table cannot be hashed. It is kept beside its figure, so that its id stays its own.
    names = (each if isinstance(each, Hashable) else id(each) for each in arguments)
    figure, _ = current_workspace().remember(
        (build, *names), lambda: (build(*arguments), arguments)
    )
    chart(figure, key or build.__name__, **options)


def table(
    rows: pd.DataFrame,
    columns: Mapping[str, tuple[str, str | None]] | None = None,
    *,
    download: str,
) -> None:
    """Show a table, and offer it as the file `download`.csv, which must be the page's only one.

    `columns` picks the columns, each with its heading and its number format, if it has one.
    """
    columns = columns or {name: (name, None) for name in rows}
    config = {
        name: st.column_config.NumberColumn(heading, format=form) if form else heading
        for name, (heading, form) in columns.items()
    }
    shown = rows[list(columns)]
    with st.container(gap=None, horizontal_alignment="right"):
        st.dataframe(shown, column_config=config, hide_index=True, placeholder="–")
        headings = [heading for heading, _ in columns.values()]
        offer_table(shown.set_axis(headings, axis="columns"), download)


def offer_table(rows: pd.DataFrame, name: str, label: str = "Download these figures") -> None:
    download(
        label, partial(csv_bytes, rows), f"{name}.csv", key=f"download-{name}", type="tertiary"
    )


def download(label: str, build: Callable[[], bytes | str], name: str, **options: Any) -> None:
    """A button for a file that is built only when it is asked for."""
    options.setdefault("icon", ":material/download:")
    mime = mimetypes.guess_type(name)[0] or "application/octet-stream"
    st.download_button(
        label, partial(_held_for_fetching, build, name, mime), name, mime,
        on_click="ignore", **options,
    )  # fmt: skip


def _held_for_fetching(build: Callable[[], bytes | str], name: str, mime: str) -> bytes:
    """Streamlit deletes a built file as soon as any two scripts end, such as the polls of a job.

    The same content under a place of our own keeps it there until the browser has fetched it.
    """
    content = build()
    content = content.encode(errors="replace") if isinstance(content, str) else content
    hold = partial(
        runtime.get_instance().media_file_mgr.add, mimetype=mime, coordinates=secrets.token_hex(8),
        file_name=name, is_for_static_download=True,
    )  # fmt: skip
    hold(content)
    release = threading.Timer(_FETCH_SECONDS, hold, [b""])
    release.daemon = True
    release.start()
    return content


@contextmanager
def errors_shown() -> Iterator[None]:
    """Show bad input as a message, and carry on with the page."""
    try:
        yield
    except FairGraphError as error:
        st.error(plain(in_app_words(error)), icon=":material/error:")
