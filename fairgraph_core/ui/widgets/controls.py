"""Widgets that only the user moves, and those made from the description of each setting."""

import math
import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from fairgraph_core._utils.settings import AUTO, Setting, Settings
from fairgraph_core.ui.state.visitors import current_workspace

_MOST_SLIDER_STEPS = 200
TIES = "tied-widgets"
_NOT_DRAWN = object()


@dataclass
class _Tie:
    """One widget in the browser: what it was made for, and what it last reported."""

    key: str
    arguments: tuple[Any, ...]
    value: Any
    reported: Any = _NOT_DRAWN


def tied(
    widget: Callable[..., Any],
    label: str,
    *arguments: Any,
    key: str,
    value: Any,
    assign: Callable[[Any], object],
    **options: Any,
) -> Any:
    """Draw a widget that shows `value`, and hands each of the user's moves to `assign`.

    Every message from the browser, a progress poll included, repeats each widget's value as the
    browser last knew it. So the server never writes to a widget. When `value` changes by other
    means, the widget gives way to a new one, and whatever is still said of the old one is ignored.
    """
    ties: dict[str, _Tie] = st.session_state.setdefault(TIES, {})
    tie = ties.get(key)
    if tie is None or (tie.value, tie.arguments) != (value, arguments):
        tie = ties[key] = _Tie(f"{secrets.token_hex(4)}-{key}", arguments, value)

    def hear(reported: Any) -> bool:
        moved = ties[key] is tie and tie.reported is not _NOT_DRAWN and reported != tie.reported
        tie.reported = reported
        if moved:
            tie.value = reported
            assign(reported)
            if study := current_workspace().study:
                study.forget_failures()
        return moved

    reported = widget(
        label, *arguments, key=tie.key, on_change=lambda: hear(st.session_state[tie.key]),
        **_starting_at(widget, arguments, value), **options,
    )  # fmt: skip
    if hear(reported):  # A move that arrives while the page is being drawn gets no callback.
        st.rerun()
    return reported


def optional_choice(
    label: str,
    choices: Iterable[str],
    nothing: str,
    *,
    value: str | None,
    assign: Callable[[str | None], object],
    format_func: Callable[[str], str] = str,
    **options: Any,
) -> None:
    """A tied select box whose first entry, called `nothing`, stands for None."""
    tied(
        st.selectbox, label, ["", *choices], value=value or "",
        assign=lambda new: assign(new or None),
        format_func=lambda each: format_func(each) if each else nothing, **options,
    )  # fmt: skip


def field_of(owner: object, field: str) -> dict[str, Any]:
    """The options of `tied` for a widget that sets `owner.field`."""
    value = getattr(owner, field)
    return {"key": field, "value": value, "assign": lambda new: setattr(owner, field, new)}


def setting_widget(setting: Setting, **options: Any) -> Any:
    """The widget that suits a setting. `options` are those of `tied`."""
    label = f"{setting.label} ({setting.symbol})" if setting.symbol else setting.label
    options = {"help": setting.help} | options
    if setting.kind is bool:
        return tied(st.toggle, label, **options)
    if setting.choices:
        return tied(st.selectbox, label, setting.choices, **options)
    low, high = setting.kind(setting.low), setting.kind(setting.high)
    step = setting.kind(setting.step or 1)
    starts_on_a_step = math.isclose(low / step, round(low / step))
    if starts_on_a_step and 0 < (high - low) / step <= _MOST_SLIDER_STEPS:
        return tied(st.slider, label, low, high, step=step, **options)
    options["format"] = "%g" if setting.kind is float else "%d"
    return tied(st.number_input, label, low, high, step=step, **options)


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
    tied(
        st.number_input, "Seed", 0, 2**32 - 1, help="The same seed gives the same result.",
        width=200, **field_of(owner, field),
    )  # fmt: skip


def new_file(label: str, key: str) -> UploadedFile | None:
    """An uploader that gives each file once, just after it has been chosen."""
    file = st.file_uploader(label, key=key)
    given = st.session_state.setdefault("files-given", set())
    if file is None or file.file_id in given:
        return None
    given.add(file.file_id)
    return file


def _starting_at(
    widget: Callable[..., Any], arguments: tuple[Any, ...], value: Any
) -> dict[str, Any]:
    """The option by which a widget takes its first value."""
    if widget.__name__ in ("selectbox", "radio"):
        choices = list(arguments[0])
        return {"index": choices.index(value) if value in choices else None}
    if widget.__name__ in ("multiselect", "pills", "segmented_control"):
        return {"default": value}
    return {"value": value}


def _control(owner: object, field: str, setting: Setting, automatic: Any) -> None:
    settings: Settings = getattr(owner, field)
    key = f"{type(settings).__name__}-{setting.name}"
    value = getattr(settings, setting.name)

    def assign(new: Any) -> None:
        latest = getattr(owner, field)
        if type(latest) is type(settings):
            setattr(owner, field, latest.updated(**{setting.name: new}))

    if isinstance(value, tuple):  # A search sets one for each group, which no slider can show.
        st.caption(f"{setting.label}: {', '.join(f'{each:g}' for each in value)}")
        st.button("Start afresh", key=f"{key}-afresh", on_click=assign, args=(setting.default,))
        return
    shown, look = value, dict[str, Any]()
    if setting.allows_auto and value == AUTO:
        automatic = None if isinstance(automatic, tuple) else automatic
        shown = setting.low if automatic is None else automatic
        look = {"disabled": True, "format": AUTO} if automatic is None else {}
    if setting.kind in (int, float):
        shown = setting.kind(min(shown, setting.high))
    if setting.kind is float and not look and round(shown, 2) != round(shown, 6):
        look = {"format": "%.4g"}  # Two decimals would show 0.998 as 1.00, which does nothing.
    setting_widget(setting, key=key, value=shown, assign=assign, **look)
    if setting.allows_auto:
        tied(
            st.checkbox, "Choose for me", key=f"{key}-auto", value=value == AUTO,
            assign=lambda on: assign(AUTO if on else shown),
        )  # fmt: skip
