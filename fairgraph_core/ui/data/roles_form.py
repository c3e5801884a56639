"""The form in which a visitor confirms what each column of their tables is for."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from fairgraph_core.graph.data import BINARY, TASKS
from fairgraph_core.graph.schema import ROW_NUMBERS, TYPES
from fairgraph_core.io import ColumnSummary, sensitive_column
from fairgraph_core.io.options import ALL_OTHERS, LoadOptions
from fairgraph_core.reporting import charts
from fairgraph_core.ui.data import sources
from fairgraph_core.ui.data import tasks as data_tasks
from fairgraph_core.ui.state.draft import Draft
from fairgraph_core.ui.state.workspace import Workspace
from fairgraph_core.ui.widgets import activity, controls, layout
from fairgraph_core.ui.widgets.names import LABELS, in_app_words
from fairgraph_core.ui.widgets.text import plain

_OPTIONS = {option.name: option for option in LoadOptions.describe()}
_CHOICE_NAMES = {
    "error": "Stop and ask",
    "binary": "A yes or a no",
    "classes": "One of several classes",
    "score": "A number",
    "drop": "Drop those edges",
    "add": "Add those nodes",
    "first": "Keep the first of each",
    "last": "Keep the last of each",
    ROW_NUMBERS[0]: "Row numbers from 0",
    ROW_NUMBERS[1]: "Row numbers from 1",
}
_REMEDIES = {"unknown_ids": ("drop", "add"), "duplicate_ids": ("first", "last"), "id": ROW_NUMBERS}
_SIGNS = tuple("<>≤≥")
_ENDS = ("edge_source", "edge_target")
_FEW_VALUES = 12
_BY_TABLE = "kind of node"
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

    controls.tied(
        st.multiselect, LABELS["sensitive"], list(columns), placeholder="Choose a column",
        help="Its values are the groups to compare. Several columns are crossed.",
        select_all=False, key="role-sensitive", value=list(rules), assign=choose,
    )  # fmt: skip
    for name in rules:
        if columns[name].spread and columns[name].distinct > 2:
            _cut_control(draft, rules, columns[name])
    controls.tied(st.checkbox, LABELS["keep_sensitive"], **_tie(draft, "keep_sensitive"))


def label_controls(draft: Draft) -> None:
    columns, label = draft.check.suggestion.columns, draft.options.label

    def choose(name: str | None) -> None:
        # The outcome that a source comes with must not turn into an attribute unasked.
        left_out = dict.fromkeys([*draft.options.ignore, draft.raw.defaults.label])
        ignore = [each for each in left_out if each and each != name]
        draft.change(label=name or "", positive=(), unlabelled=(), ignore=ignore, task=BINARY)

    tie = _tie(draft, "label", assign=choose)
    controls.optional_choice(LABELS["label"], columns, "None", **tie)
    if label in columns:
        column = columns[label]
        if column.distinct > 2 or draft.options.task != BINARY:
            tie = _tie(draft, "task", assign=lambda task: draft.change(task=task, positive=()))
            controls.tied(st.selectbox, LABELS["task"], TASKS, format_func=_CHOICE_NAMES.get, **tie)
        if draft.options.task == BINARY:
            hint = "Pick values, or type >=10" if column.spread else "Pick values"
            _values_control(draft, "positive", column.values, hint)
        _values_control(draft, "unlabelled", column.values, "A blank")
    controls.optional_choice(LABELS["split"], columns, "None", **_tie(draft, "split"))


def edge_controls(draft: Draft) -> None:
    suggestion, edges, options = draft.check.suggestion, draft.raw.edges, draft.options
    controls.optional_choice(
        LABELS["id"], [*suggestion.columns, *ROW_NUMBERS], "Not found",
        format_func=lambda name: _CHOICE_NAMES[name] if name in ROW_NUMBERS else name,
        **_tie(draft, "id", shown=options.id or suggestion.schema.keys.id),
    )  # fmt: skip
    given, nearest, similar = _LINKS
    rule = nearest if options.neighbours else similar if options.similarity else given
    plain_edges = {"edge_weight": None, "edge_filter": None, "directed": False, "turn_edges": False}
    controls.tied(
        st.selectbox, "Edges", list(_LINKS)[edges is None :], key="role-links", value=rule,
        assign=lambda name: draft.change(**_LINKS[name], **plain_edges),
    )  # fmt: skip
    if options.links_by_similarity:
        _similarity_controls(draft)
    elif edges is not None:
        _end_controls(draft, list(edges))
        _weight_controls(draft, [name for name in edges if name not in suggestion.schema.keys.ends])


def _weight_controls(draft: Draft, columns: list[str]) -> None:
    suggestion, options = draft.check.suggestion, draft.options
    if columns:
        controls.optional_choice(
            LABELS["edge_weight"], columns, "None", **_tie(draft, "edge_weight")
        )
    if suggestion.weight and not options.edge_weight:
        layout.note(f"'{suggestion.weight}' looks like a weight. No figure uses it unless chosen.")
    if columns:
        controls.optional_choice(
            LABELS["edge_filter"], columns, "Every row is an edge", **_tie(draft, "edge_filter")
        )


def table_controls(workspace: Workspace, draft: Draft) -> None:
    """What corrects the reading of the tables. All but turning the edges read the files again."""
    raw, options = draft.raw, draft.options

    def tie(name: str) -> dict[str, Any]:
        def read_again(value: object) -> None:
            # Other tables have other columns, so the roles are suggested afresh.
            chosen = LoadOptions().updated(**options.of_reading | {name: value})
            data_tasks.read(workspace, draft.source, chosen)

        value = getattr(options, name)
        return _tie(draft, name, list(value) if name == "tables" else value, read_again)

    if isinstance(draft.source, list) and (len(raw.parts) > 2 or options.tables):
        controls.tied(
            st.multiselect, LABELS["tables"], list(raw.parts), placeholder="All", select_all=False,
            **tie("tables"),
        )  # fmt: skip
    if options.file_column or any(notice.kind == "stacked" for notice in raw.notices):
        controls.optional_choice(
            LABELS["file_column"], [options.file_column or "group"], "None",
            accept_new_options=True, **tie("file_column"),
        )  # fmt: skip
    if raw.edges is None or options.links_by_similarity:
        return
    with layout.row():
        if isinstance(draft.source, list) and len(raw.parts) > 1:
            controls.tied(st.checkbox, LABELS["swap_tables"], **tie("swap_tables"))
        controls.tied(st.checkbox, LABELS["directed"], **_tie(draft, "directed"))
        controls.tied(
            st.checkbox, LABELS["turn_edges"], disabled=not options.directed,
            **_tie(draft, "turn_edges"),
        )  # fmt: skip
    if draft.check.suggestion.directed and not options.directed:
        layout.note("The file gives its edges a direction. No figure uses it unless ticked.")


def kind_control(workspace: Workspace, draft: Draft) -> None:
    """A name that no table has makes each table a kind, so with several they are read again."""
    columns, several = list(draft.check.suggestion.columns), len(draft.raw.parts) > 2

    def choose(name: str | None) -> None:
        if several:
            data_tasks.read(workspace, draft.source, draft.options.updated(node_type=name, id=None))
        else:
            draft.change(node_type=name)

    controls.optional_choice(
        LABELS["node_type"], list(dict.fromkeys([*[_BY_TABLE] * several, *columns])), "All alike",
        format_func=lambda name: "Each table is a kind" if name == _BY_TABLE else name,
        **_tie(draft, "node_type", assign=choose),
    )  # fmt: skip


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
            chosen = draft.options.updated(**_LINKS["As given"])
            activity.follow(data_tasks.read(workspace, files, chosen))


def reading_controls(workspace: Workspace, draft: Draft) -> None:
    """Column types, and the remedy for everything that loading can complain of."""
    grid = st.grid(3, min_column_width=220)
    for name in ("ignore", *TYPES):
        with grid:
            _column_type_control(draft, name)
    with grid:
        _values_control(draft, "missing", ["NA", "N/A", "?", "-", "-1", "-999"], "A blank")
    for name in ("decimal", "date_order"):
        with grid:
            choices = _OPTIONS[name].choices
            controls.optional_choice(
                LABELS[name], choices, "Found automatically", **_tie(draft, name)
            )
    for name in ("unknown_ids", "duplicate_ids"):
        with grid:
            controls.tied(
                st.selectbox, LABELS[name], _OPTIONS[name].choices,
                format_func=_CHOICE_NAMES.__getitem__, **_tie(draft, name),
            )  # fmt: skip

    def read_again(encoding: str | None) -> None:
        data_tasks.read(workspace, draft.source, draft.options.updated(encoding=encoding))

    if isinstance(draft.source, list):
        with grid:
            sources.encoding_control("role-encoding", draft.options.encoding, read_again)


def offer_loading(workspace: Workspace, draft: Draft) -> None:
    """The button that builds the graph, after one for each choice that would mend a failure."""
    job = workspace.jobs.get("data")
    error = in_app_words(job.error) if job else ""

    def load(**remedy: str) -> None:
        draft.change(**remedy)
        data_tasks.build(workspace, draft)

    remedies = [
        (name, choice)
        for name, choices in _REMEDIES.items()
        for choice in choices
        if f"“{LABELS[name]}” =" in error and (name != "id" or choice in error)
    ]
    for name, choice in remedies:
        st.button(_CHOICE_NAMES[choice], on_click=load, kwargs={name: choice}, type="primary")
    st.button("Load the graph", on_click=load, type="secondary" if remedies else "primary")


def _tie(draft: Draft, name: str, shown: Any = None, assign: Any = None) -> dict[str, Any]:
    return {
        "key": f"role-{name}",
        "value": getattr(draft.options, name) if shown is None else shown,
        "assign": assign or (lambda new: draft.change(**{name: new})),
        "help": _OPTIONS[name].help,
    }


def _end_controls(draft: Draft, columns: list[str]) -> None:
    """Moving one end settles the other and the id as they are shown, so that neither goes blank."""
    suggestion, options = draft.check.suggestion, draft.options
    guesses = zip(_ENDS, suggestion.schema.keys.ends[:2] or (None, None), strict=True)
    several = len(suggestion.schema.keys.ends) > 2
    ends = {name: getattr(options, name) or guess for name, guess in guesses}
    ends["edge_target"] = ALL_OTHERS if several else ends["edge_target"]

    def choose(name: str, column: str) -> None:
        swapped = {each: ends[name] if end == column else end for each, end in ends.items()}
        draft.change(id=draft.options.id or suggestion.schema.keys.id, **swapped | {name: column})

    shown = _ENDS[::-1] if options.turn_edges else _ENDS
    for place, name, role in zip(st.columns(2), shown, _ENDS, strict=True):
        with place:
            tie = _tie(draft, role, assign=partial(choose, name))
            tie["value"] = ends[name]
            choices = [*columns, *[ALL_OTHERS] * (name == "edge_target" and len(columns) > 2)]
            controls.tied(
                st.selectbox, LABELS[role], choices, required=True,
                format_func=lambda each: "All other columns" if each == ALL_OTHERS else each, **tie,
            )  # fmt: skip


def _values_control(draft: Draft, name: str, values: Sequence[str], placeholder: str) -> None:
    chosen = list(getattr(draft.options, name))

    def choose(new: list[str]) -> None:
        """A threshold stands alone, so the last thing entered takes its place, or it theirs."""
        cuts = [each for each in new if each not in values and each.lstrip().startswith(_SIGNS)]
        alone = name == "positive" and cuts
        draft.change(**{name: new[-1:] if alone else new})

    controls.tied(
        st.multiselect, LABELS[name], list(dict.fromkeys([*values, *chosen])),
        accept_new_options=True, placeholder=placeholder, select_all=False,
        **_tie(draft, name, chosen, choose),
    )  # fmt: skip


def _column_type_control(draft: Draft, name: str) -> None:
    """A column can be under one of these at a time, so choosing it here takes it from the rest."""

    def choose(columns: list[str]) -> None:
        lists = {each: getattr(draft.options, each) for each in ("ignore", *TYPES)}
        rest = {each: [c for c in listed if c not in columns] for each, listed in lists.items()}
        draft.change(**rest | {name: columns})

    known = draft.check.suggestion.columns
    chosen = [column for column in getattr(draft.options, name) if column in known]
    controls.tied(
        st.multiselect, LABELS[name], list(known), placeholder="Choose columns", select_all=False,
        **_tie(draft, name, chosen, choose),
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

    controls.tied(
        st.checkbox, plain(f"Cut {column.name} in two"), key=f"cutting-{column.name}",
        help="Uncut, each value is a group.", value=bool(cut),
        assign=lambda on: move(column.spread[1] if on else None),
    )  # fmt: skip
    if cut:
        controls.tied(
            st.number_input, plain(f"Cut {column.name} at"), step=1.0, format="%g",
            key=f"cut-{column.name}", value=float(bound), assign=move,
        )  # fmt: skip


def _similarity_controls(draft: Draft) -> None:
    if draft.options.neighbours:
        controls.tied(st.slider, LABELS["neighbours"], 1, 100, **_tie(draft, "neighbours"))
    else:
        tie = _tie(draft, "similarity")
        controls.tied(st.slider, LABELS["similarity"], 0.05, 0.99, step=0.01, **tie)
    controls.tied(st.checkbox, LABELS["paper_distance"], **_tie(draft, "paper_distance"))
