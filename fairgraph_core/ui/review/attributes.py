"""The Review page's list of attributes, in which a reviewer opens one and decides on it."""

from typing import Any

import streamlit as st

from fairgraph_core._utils.words import quote_all
from fairgraph_core.bias.audit import Audit
from fairgraph_core.reporting import change_tables, charts
from fairgraph_core.reporting import words as wording
from fairgraph_core.review.history import CHOICES, LONGEST_NOTE, Choice, Decision
from fairgraph_core.run import Run
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.widgets import activity, controls, layout
from fairgraph_core.ui.widgets.text import plain
from fairgraph_core.wording import explanations
from fairgraph_core.wording.audits import size_in_words

_PER_PAGE = 10
_OPEN = "review-open-attribute"
_WIDTHS = (4.6, 1.25, 2.1, 0.95, 2.1)
_FATE_COLOURS = {"masked": "red", "repaired": "violet", "kept": "gray"}
_HOW_MUCH = {"negligible": "Barely", "small": "A little", "moderate": "Clearly", "large": "A lot"}
_CHOICE_CAPTIONS = (
    "Leave it to the method.",
    "It stays in the data, with its values unchanged.",
    "It is left out of the data.",
)


def show_attributes(study: Study, held: HeldRun) -> None:
    """Every attribute's fate, the masked ones first. One is open at a time."""
    run = held.run
    rows = _rows(run)
    both, changed = run.explanations, [*run.debiased.masked, *run.debiased.repaired]
    layout.warn_of(explanations.left_alone(both.before, changed) if both else [])
    listing = st.container()
    if len(rows) > _PER_PAGE:
        with layout.row():
            wanted = st.selectbox(
                "Find an attribute", [row.name for row in rows], index=None, width=300,
                placeholder="Find an attribute", label_visibility="collapsed", key="review-find",
                on_change=lambda: _set_open(st.session_state["review-find"]),
            )  # fmt: skip
            page = st.pagination(-(-len(rows) // _PER_PAGE), disabled=wanted is not None)
        on_page = rows[(page - 1) * _PER_PAGE : page * _PER_PAGE]
        rows = [row for row in rows if row.name == wanted] or on_page
    opened = st.session_state.setdefault(_OPEN, rows[0].name)
    offered_inside = opened in run.pending and any(row.name == opened for row in rows)
    with listing:
        with st.container():
            if not offered_inside:
                _offer_rerun(study, held)
        with st.container(gap="xsmall"):
            _headings(run)
            for row in rows:
                with st.container(border=True, key=f"attribute-{row.Index}"):
                    _row(held, row, is_open=row.name == opened)
                    if row.name == opened:
                        _details(study, held, row)
                        if offered_inside:
                            _offer_rerun(study, held)
    layout.offer_table(run.debiased.attributes, "attributes")


def _rows(run: Run) -> list[Any]:
    """Overruled attributes stay at the top, so that a re-run does not move them out of sight."""
    result = run.debiased
    flags = result.before.attributes[["name", "attribute_flagged"]]
    table = result.attributes.merge(flags, on="name")
    later = ~table["name"].isin([*result.masked, *result.keep])
    return list(table.loc[later.sort_values(kind="stable").index].itertuples())


def _set_open(name: str | None) -> None:
    st.session_state[_OPEN] = name


def _headings(run: Run) -> None:
    weight = "Weight" if wording.has_weights(run.debiased) else ""
    headings = {
        "Attribute, and why": None,
        "Fate": wording.FATES_EXPLAINED,
        "Groups differ": wording.distance_explained(run.debiased.before),
        weight: wording.WEIGHT_EXPLAINED if weight else None,
        "Your decision": None,
    }
    with st.container(border=True, key="attribute-headings"):
        for column, (heading, help) in zip(st.columns(_WIDTHS), headings.items(), strict=True):
            column.caption(heading, help=help)


def _row(held: HeldRun, row: Any, is_open: bool) -> None:
    run = held.run
    name, fate, bias, weight, decided = st.columns(_WIDTHS, vertical_alignment="center")
    with name.container(gap=None):
        st.markdown(f"**{plain(row.name)}**")
        why = run.explanations if row.fate != "kept" else None
        st.caption(
            plain(f"{row.reason} {explanations.attribute(why.before, row.name) if why else ''}")
        )
    fate.markdown(f":{_FATE_COLOURS[row.fate]}-badge[{row.fate.title()}]")
    with bias.container(gap=None):
        _difference(row, run.debiased.before)
    if wording.has_weights(run.debiased):
        weight.markdown(f"{row.weight:.2f}")
    decision = run.decisions.get(row.name)
    label = "Look and decide" if decision is None else f"**{CHOICES[decision.choice]}**"
    if row.name in held.overrides_not_recorded:
        label = f"{CHOICES[held.unrecorded[row.name][0]]} :orange[(not recorded)]"
    elif row.name in run.pending:
        label += " :orange[(not applied)]"
    decided.button(
        label,
        key=f"toggle-{row.Index}", type="tertiary", icon_position="right",
        icon=":material/expand_less:" if is_open else ":material/expand_more:",
        on_click=_set_open, args=(None if is_open else row.name,),
    )  # fmt: skip


def _difference(row: Any, audit: Audit) -> None:
    size = _HOW_MUCH[size_in_words(row.attribute_bias_before)]
    size = size if audit.settings.scaling == "standard" else "Beyond chance"
    st.markdown(size if row.attribute_flagged else "Not flagged")
    before = wording.distance(row.attribute_bias_before, audit)
    after = {"masked": "now left out", "kept": "unchanged"}.get(row.fate)
    after = after or f"now {wording.distance(row.attribute_bias_after, audit)}"
    st.caption(f"{before}, {after}")


def _details(study: Study, held: HeldRun, row: Any) -> None:
    result = held.run.debiased
    picture, decision = st.columns((2, 1), gap="large")
    with picture:
        layout.draw(charts.distributions_before_after, result, row.name)
        if row.fate == "repaired":
            changes = result.value_changes[result.value_changes["name"] == row.name]
            table = change_tables.values_by_group(changes).drop(columns="Attribute")
            layout.table(table, download="value-changes")
            layout.note(wording.SHIFTS_EXPLAINED)
    with decision:
        _decision_form(study, held, row.name)


def _decision_form(study: Study, held: HeldRun, name: str) -> None:
    """No `st.form`: Approve must know of a choice that has been made but not recorded."""
    key = f"decide-{study.number}-{held.number}-{name}"

    def entered() -> tuple[Choice, str]:
        earlier = held.run.decisions.get(name, Decision(name, "accept"))
        return held.unrecorded.get(name, (earlier.choice, earlier.note))

    choice, note = entered()
    controls.tied(
        st.radio, "Your decision", list(CHOICES), format_func=CHOICES.__getitem__,
        captions=_CHOICE_CAPTIONS, label_visibility="collapsed", key=f"{key}-choice", value=choice,
        assign=lambda new: held.unrecorded.update({name: (new, entered()[1])}),
    )  # fmt: skip
    controls.tied(
        st.text_input, "Why", max_chars=LONGEST_NOTE, placeholder="Why? This goes in the report.",
        label_visibility="collapsed", key=f"{key}-note", value=note,
        assign=lambda new: held.unrecorded.update({name: (entered()[0], new)}),
    )  # fmt: skip
    if st.button("Record decision" + " (voids the sign-off)" * held.is_signed, key=key):
        with layout.errors_shown():
            study.decide(held, name, choice, note)
            st.rerun()


def _offer_rerun(study: Study, held: HeldRun) -> None:
    pending = held.run.pending
    if activity.show_job(tasks.REVIEW, tasks.RERUNNING, of=held) or not pending:
        return
    with layout.row(key="out-of-date-decisions"):
        names = plain(quote_all(pending, 3))
        st.markdown(f"The result does not follow the decision on {names} yet.", width="stretch")
        if st.button("Re-run with my decisions", type="primary", disabled=held.busy(tasks.REVIEW)):
            activity.follow(tasks.rerun(study, held))
