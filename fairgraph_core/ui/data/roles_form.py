"""The form in which a visitor confirms what each column of their tables is for."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import streamlit as st

from fairgraph_core.io import ColumnSummary, sensitive_column
from fairgraph_core.io.options import KINDS, ROW_NUMBERS, LoadOptions
from fairgraph_core.reporting import charts
from fairgraph_core.ui.data import sources
from fairgraph_core.ui.data import tasks as data_tasks
from fairgraph_core.ui.state.draft import LABELS, Draft
from fairgraph_core.ui.state.workspace import Workspace
from fairgraph_core.ui.widgets import activity, controls, layout
from fairgraph_core.ui.widgets.text import plain

_OPTIONS = {option.name: option.metadata for option in fields(LoadOptions)}
_CHOICE_NAMES = {
    "error": "Stop and ask",
    "drop": "Drop those edges",
    "add": "Add those nodes",
    "first": "Keep the first of each",
    "last": "Keep the last of each",
    ROW_NUMBERS[0]: "Row numbers from 0",
    ROW_NUMBERS[1]: "Row numbers from 1",
}
_REMEDIES = {"unknown_ids": ("drop", "add"), "duplicate_ids": ("first", "last"), "id": ROW_NUMBERS}
_FEW_VALUES = 12
_LINKS: dict[str, dict[str, float | None]] = {
    "As given": {"neighbours": None, "similarity": None},
    "Nearest neighbours": {"neighbours": 10, "similarity": None},
    "The paper's similarity rule": {"neighbours": None, "similarity": 0.7},
}


def group_controls(draft: Draft) -> None:
    columns = draft.check.suggestion.columns
    rules = {sensitive_column(rule, columns): rule for rule in draft.options.sensitive}

    def choose(names: list[str]) -> None:
        draft.change(sensitive=[rules.get(name) or _first_rule(columns[name]) for name in names])

    st.multiselect(
        LABELS["sensitive"], list(columns), placeholder="Choose a column", select_all=False,
        help="Its values are the groups to compare. Several columns are crossed.",
        **controls.bound("role-sensitive", list(rules), choose),
    )  # fmt: skip
    for name in rules:
        if columns[name].spread and columns[name].distinct > 2:
            _cut_control(draft, rules, columns[name])
    st.checkbox(LABELS["keep_sensitive"], **_bound(draft, "keep_sensitive"))


def label_controls(draft: Draft) -> None:
    columns, label = draft.check.suggestion.columns, draft.options.label

    def choose(name: str | None) -> None:
        draft.change(label=name or "", positive=(), unlabelled=())

    st.selectbox(
        LABELS["label"], list(columns), index=None, placeholder="None",
        help=_OPTIONS["label"]["help"], **controls.bound("role-label", label or None, choose),
    )  # fmt: skip
    if label in columns:
        column = columns[label]
        hint = "Pick values, or type >=10" if column.spread else "Pick values"
        _values_control(draft, "positive", column.values, hint)
        _values_control(draft, "unlabelled", column.values, "A blank")


def edge_controls(draft: Draft) -> None:
    suggestion, edges = draft.check.suggestion, draft.raw.edges
    options = draft.options
    st.selectbox(
        LABELS["id"], [*suggestion.columns, *ROW_NUMBERS], index=None, placeholder="Not found",
        format_func=lambda name: _CHOICE_NAMES[name] if name in ROW_NUMBERS else name,
        **_bound(draft, "id", shown=options.id or suggestion.id),
    )  # fmt: skip
    given, nearest, similar = _LINKS
    rule = nearest if options.neighbours else similar if options.similarity else given
    st.selectbox(
        "Edges", list(_LINKS)[edges is None :],
        **controls.bound("role-links", rule, lambda name: draft.change(**_LINKS[name])),
    )  # fmt: skip
    if options.links_by_similarity:
        _similarity_controls(draft)
    elif edges is not None:
        guessed = suggestion.ends or (None, None)
        for place, name, guess in zip(
            st.columns(2), ("edge_source", "edge_target"), guessed, strict=True
        ):
            shown = getattr(options, name) or guess
            place.selectbox(LABELS[name], list(edges), index=None, **_bound(draft, name, shown))


def degree_preview(workspace: Workspace, draft: Draft) -> None:
    """What building the edges would give, and the offer to upload real ones."""
    if preview := draft.check.degrees:
        count = f"{preview.edges:,} edges"
        if not preview.exact:
            count = f"{preview.edges // 2:,} to {count}, judging by a sample"
        layout.section("The edges that this builds", f"{count}. They show likeness, not real ties.")
        layout.draw(charts.degree_preview, preview.degrees)
    if draft.raw.edges is None and isinstance(draft.source, list):
        file = controls.new_file("Or add an edge list", "edge-file")
        if file is not None:
            files = [*draft.source, *sources.as_uploads([file])]
            activity.follow(data_tasks.read(workspace, files, draft.options.encoding))


def reading_controls(workspace: Workspace, draft: Draft) -> None:
    """Column types, and the remedy for everything that loading can complain of."""
    grid = st.grid(3, min_column_width=220)
    for name in ("ignore", *KINDS):
        with grid:
            _column_type_control(draft, name)
    with grid:
        _values_control(draft, "missing", ["NA", "N/A", "?", "-", "-1", "-999"], "A blank")
    for name in ("decimal", "date_order"):
        grid.selectbox(
            LABELS[name], _OPTIONS[name]["choices"], index=None, placeholder="Found automatically",
            **_bound(draft, name),
        )  # fmt: skip
    for name in ("unknown_ids", "duplicate_ids"):
        grid.selectbox(
            LABELS[name], _OPTIONS[name]["choices"], **_bound(draft, name),
            format_func=_CHOICE_NAMES.__getitem__,
        )  # fmt: skip

    def read_again(encoding: str | None) -> None:
        data_tasks.read(workspace, draft.source, encoding)

    if isinstance(draft.source, list):
        with grid:
            sources.encoding_widget(
                **controls.bound("role-encoding", draft.options.encoding, read_again)
            )


def offer_loading(workspace: Workspace, draft: Draft) -> None:
    """The button that builds the graph, after one for each choice that would mend a failure."""
    job = workspace.jobs.get("data")
    error = job.error if job else ""

    def load(**remedy: str) -> None:
        draft.change(**remedy)
        data_tasks.build(workspace, draft)

    remedies = [
        (name, choice)
        for name, choices in _REMEDIES.items()
        for choice in choices
        if f"“{LABELS[name]}” =" in error
    ]
    for name, choice in remedies:
        st.button(_CHOICE_NAMES[choice], on_click=load, kwargs={name: choice}, type="primary")
    st.button("Load the graph", on_click=load, type="secondary" if remedies else "primary")


def _bound(draft: Draft, name: str, shown: Any = None) -> dict[str, Any]:
    value = getattr(draft.options, name) if shown is None else shown
    tied = controls.bound(f"role-{name}", value, lambda new: draft.change(**{name: new}))
    return tied | {"help": _OPTIONS[name]["help"]}


def _values_control(draft: Draft, name: str, values: Sequence[str], placeholder: str) -> None:
    chosen = list(getattr(draft.options, name))
    st.multiselect(
        LABELS[name], list(dict.fromkeys([*values, *chosen])), accept_new_options=True,
        placeholder=placeholder, select_all=False, **_bound(draft, name, chosen),
    )  # fmt: skip


def _column_type_control(draft: Draft, name: str) -> None:
    """A column can be under one of these at a time, so choosing it here takes it from the rest."""

    def choose(columns: list[str]) -> None:
        lists = {each: getattr(draft.options, each) for each in ("ignore", *KINDS)}
        rest = {each: [c for c in listed if c not in columns] for each, listed in lists.items()}
        draft.change(**rest | {name: columns})

    known = draft.check.suggestion.columns
    chosen = [column for column in getattr(draft.options, name) if column in known]
    st.multiselect(
        LABELS[name], list(known), placeholder="Choose columns", help=_OPTIONS[name]["help"],
        select_all=False, **controls.bound(f"role-{name}", chosen, choose),
    )  # fmt: skip


def _first_rule(column: ColumnSummary) -> str:
    """A number with many values is cut at its median, and not made into a group for each."""
    if column.spread and column.distinct > _FEW_VALUES:
        low, median, _ = column.spread
        return f"{column.name}{'<' if median > low else '<='}{median:.10g}"
    return column.name


def _cut_control(draft: Draft, rules: dict[str, str], column: ColumnSummary) -> None:
    cut = rules[column.name].removeprefix(column.name).lstrip()
    bound = cut.lstrip("<>=≤≥ ")
    sign = cut.removesuffix(bound) or "<"

    def move(value: float | None) -> None:
        rule = column.name if value is None else f"{column.name}{sign}{value:.10g}"
        draft.change(sensitive=list((rules | {column.name: rule}).values()))

    st.number_input(
        plain(f"Cut {column.name} in two at"), value=None, step=1.0, format="%g",
        placeholder="Not cut: a group for each value",
        **controls.bound(f"cut-{column.name}", float(bound) if cut else None, move),
    )  # fmt: skip


def _similarity_controls(draft: Draft) -> None:
    if draft.options.neighbours:
        st.slider(LABELS["neighbours"], 1, 100, **_bound(draft, "neighbours"))
    else:
        st.slider(LABELS["similarity"], 0.05, 0.99, step=0.01, **_bound(draft, "similarity"))
    st.checkbox(LABELS["paper_distance"], **_bound(draft, "paper_distance"))
