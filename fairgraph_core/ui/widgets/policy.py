"""The controls for a fairness policy."""

from collections.abc import Collection
from functools import partial
from typing import Any, Protocol

import streamlit as st

from fairgraph_core.graph import AttributedGraph
from fairgraph_core.metrics.policy import GIVEN, LEAST_RATIO, Policy
from fairgraph_core.ui.widgets import controls
from fairgraph_core.wording.names import SERVINGS

_MEASURES = {
    "sp": "Parity: equal chances of a yes",
    "ratio": "Impact ratio, such as four-fifths",
    "eo": "Equal opportunity",
    "odds": "Equalised odds",
}
_MEASURE_HELP = (
    "Parity (ΔSP) and the ratio compare everyone's chances. Equal opportunity (ΔEO) compares only "
    "those whose true outcome is the favourable one, and equalised odds the others too."
)
_SERVE_HELP = (
    "Repairing people's values and links needs their group. Without it, only masking and "
    "sample weights reach them."
)
_RULES = {False: "From a score", True: "To the top share"}


class HasPolicy(Protocol):
    policy: Policy


def policy_controls(
    owner: HasPolicy, graph: AttributedGraph, serves: Collection[str], columns: int = 1
) -> None:
    policy, grid = owner.policy, st.grid(columns, min_column_width=220)

    def change(**changes: Any) -> None:
        owner.policy = owner.policy.updated(**changes)

    def control(widget: Any, label: str, name: str, *arguments: Any, **options: Any) -> None:
        options.setdefault("key", f"policy-{name}")
        options.setdefault("value", getattr(policy, name))
        options.setdefault("assign", lambda new: change(**{name: new}))
        with grid:
            controls.tied(widget, label, *arguments, **options)

    def choose_measure(measure: str) -> None:
        same_kind = (measure == "ratio") == owner.policy.is_ratio
        change(measure=measure, limit=owner.policy.limit if same_kind else None)

    usable = [
        each for each in _MEASURES if graph.labels is not None or not Policy(each).needs_labels
    ]
    control(
        st.selectbox, "Measure", "measure", usable, format_func=_MEASURES.__getitem__,
        help=_MEASURE_HELP, assign=choose_measure,
    )  # fmt: skip
    number = partial(control, st.number_input)
    if policy.is_ratio:
        number("Least ratio", "limit", LEAST_RATIO, 1.0, step=0.05)
    else:
        number(
            "Largest gap, in points", "limit", 0.0, 100.0, step=1.0, format="%g",
            value=round(100 * policy.limit, 6),
            assign=lambda new: change(limit=round(new / 100, 8)),
        )  # fmt: skip
    if GIVEN not in serves:
        ways = list(dict.fromkeys([*serves, policy.serve]))
        control(
            st.selectbox, "Who will be scored", "serve", ways,
            format_func=lambda each: SERVINGS[each].capitalize(), help=_SERVE_HELP,
        )  # fmt: skip
    control(
        st.selectbox, "A yes goes", "share", list(_RULES), format_func=_RULES.__getitem__,
        key="policy-rule", value=policy.share is not None,
        assign=lambda by_share: change(threshold=0.5, share=0.3 if by_share else None),
    )  # fmt: skip
    if policy.share is None:
        number("Lowest score for a yes", "threshold", -1e9, 1e9, step=0.05, format="%g")
    else:
        number("Share given a yes", "share", 0.001, 0.999, step=0.05, format="%g")
    classes = ("no", "yes") if graph.labels is None else tuple(graph.class_names)
    subject = "The answer" if graph.labels is None else graph.labels.name
    control(
        st.selectbox, "Favourable outcome", "favourable", list(classes[::-1]),
        format_func=lambda each: f"{subject}: {each}", help="The one that people want.",
        value=classes[not policy.yes_is_adverse(classes)],
        assign=lambda new: change(favourable=None if new == classes[1] else new),
    )  # fmt: skip
