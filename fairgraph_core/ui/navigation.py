"""The pages, and the ways from one to another."""

from pathlib import Path

import streamlit as st

from fairgraph_core._utils.resources import APP_FOLDER

ICONS = {
    "home": ":material/home:",
    "data": ":material/hub:",
    "audit": ":material/troubleshoot:",
    "debias": ":material/balance:",
    "compare": ":material/compare_arrows:",
    "review": ":material/fact_check:",
    "learn": ":material/school:",
}
"""Each page's name, which is also its file and its address, with its icon."""


def script(page: str) -> Path:
    return APP_FOLDER / "pages" / f"{page}.py"


def go_to(page: str) -> None:
    st.switch_page(script(page))


def link(page: str, label: str) -> None:
    st.page_link(script(page), label=label, icon=ICONS[page])


def next_step(page: str, label: str) -> None:
    """End a page with the link to the one that follows."""
    with st.container(key="next-step", horizontal=True, horizontal_alignment="right"):
        st.page_link(
            script(page), label=label, icon=":material/arrow_forward:", icon_position="right"
        )
