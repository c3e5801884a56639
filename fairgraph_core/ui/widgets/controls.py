"""Widgets made from the description of each setting."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from fairgraph_core._utils.settings import AUTO, Setting, Settings

_MOST_SLIDER_STEPS = 200


def setting_widget(setting: Setting, **options: Any) -> Any:
    """The widget that suits a setting. `options` go to it, such as `key`, `value` or `bind`."""
    label = f"{setting.label} ({setting.symbol})" if setting.symbol else setting.label
    options = {"help": setting.help} | options
    if setting.kind is bool:
        return st.toggle(label, **options)
    if setting.choices:
        return st.selectbox(label, setting.choices, **options)
    low, high = setting.kind(setting.low), setting.kind(setting.high)
    step = setting.kind(setting.step or 1)
    starts_on_a_step = math.isclose(low / step, round(low / step))
    if starts_on_a_step and 0 < (high - low) / step <= _MOST_SLIDER_STEPS:
        return st.slider(label, low, high, step=step, **options)
    options["format"] = "%g" if setting.kind is float else "%d"
    return st.number_input(label, low, high, step=step, **options)


def bound(key: str, value: Any, assign: Callable[[Any], None]) -> dict[str, Any]:
    """Options that make a widget show `value` and hand each change to `assign`.

    A value that is held in the workspace survives a refresh, and a job may change it.
    """
    # Set on every run: a widget that has moved on the page would otherwise fall to its default.
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: assign(st.session_state[key])}


def bound_to(owner: object, field: str) -> dict[str, Any]:
    """Options that tie a widget to `owner.field`."""
    return bound(field, getattr(owner, field), lambda value: setattr(owner, field, value))


def setting_controls(
    owner: object,
    field: str,
    *,
    advanced: bool = False,
    columns: int = 3,
    highs: Mapping[str, float] | None = None,
    chosen: Mapping[str, float] | None = None,
) -> None:
    """A grid of the main or the advanced controls of the `Settings` at `owner.field`.

    `highs` narrows ranges, and `chosen` holds what settings left on "auto" came to.
    """
    settings: Settings = getattr(owner, field)
    grid = st.grid(columns, min_column_width=170, gap=("small", "medium"))
    for setting in settings.describe():
        if setting.advanced == advanced:
            narrowed = replace(setting, high=(highs or {}).get(setting.name, setting.high))
            with grid.container(gap="xxsmall"):
                _control(owner, field, narrowed, (chosen or {}).get(setting.name))


def advanced_controls(owner: object, field: str) -> None:
    """The advanced controls of the `Settings` at `owner.field`, and the way back to defaults."""
    settings: Settings = getattr(owner, field)
    setting_controls(owner, field, advanced=True)
    st.button(
        "Restore the defaults", icon=":material/undo:", key=f"reset-{field}",
        disabled=not settings.changes(), on_click=setattr, args=(owner, field, type(settings)()),
    )  # fmt: skip


def seed_control(owner: object, field: str) -> None:
    st.number_input(
        "Seed", 0, 2**32 - 1, help="The same seed gives the same result.",
        width=200, **bound_to(owner, field),
    )  # fmt: skip


def new_file(label: str, key: str) -> UploadedFile | None:
    """An uploader that gives its file once, just after it has been chosen."""
    fresh = f"{key}-fresh"
    file = st.file_uploader(
        label, key=key, on_change=st.session_state.update, args=({fresh: True},)
    )
    return file if st.session_state.pop(fresh, False) else None


def _control(owner: object, field: str, setting: Setting, automatic: float | None) -> None:
    settings: Settings = getattr(owner, field)
    key = f"{type(settings).__name__}-{setting.name}"
    value = getattr(settings, setting.name)

    def assign(new: Any) -> None:
        latest = getattr(owner, field)
        if type(latest) is type(settings):
            setattr(owner, field, latest.updated(**{setting.name: new}))

    shown, undecided = value, {}
    if setting.allows_auto and value == AUTO:
        shown = setting.low if automatic is None else automatic
        undecided = {"disabled": True, "format": AUTO} if automatic is None else {}
    if setting.kind in (int, float):
        shown = setting.kind(min(shown, setting.high))
    setting_widget(setting, **bound(key, shown, assign), **undecided)
    if setting.allows_auto:
        switch = bound(f"{key}-auto", value == AUTO, lambda on: assign(AUTO if on else shown))
        st.checkbox("Choose for me", **switch)
