"""Why a run's model has a gap: the offer to find out, the waterfall, and who bears it."""

import streamlit as st

from fairgraph_core.reporting import charts
from fairgraph_core.review.checks.explaining import Explanations
from fairgraph_core.run import Run
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.jobs import Job
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.widgets import activity, layout
from fairgraph_core.ui.widgets.text import plain
from fairgraph_core.wording import explanations as words

EXPLAINING = "Explaining the gap"

_COLUMNS = {
    "attribute": ("Attribute", None),
    "own": ("Own", "%.3f"),
    "neighbours": ("Through neighbours", "%.3f"),
    "total": ("Total", "%.3f"),
    "low": ("From", "%.3f"),
    "high": ("To", "%.3f"),
}


def show_explanation(study: Study, held: HeldRun) -> None:
    """The run's explanations, or the job that makes them. A graph with no label has none."""
    if (both := held.run.explanations) is not None:
        _show(both)
    elif held.run.graph.labels is not None and not activity.show_job(EXPLAINING, of=held):
        st.caption("See which attributes make the gap, as people's own or through their links.")
        if st.button("Explain the gap", key="explain", icon=":material/waterfall_chart:"):
            activity.follow(start_explaining(study, held))


def start_explaining(study: Study, held: HeldRun) -> Job:
    def done(made: Run) -> None:
        study.change(held, lambda latest: latest.with_checks(made))

    return held.start(EXPLAINING, EXPLAINING, lambda progress: held.run.explained(progress), done)


def _show(both: Explanations) -> None:
    sides = {"Before the change": both.before, "After the change": both.after}
    explained = {title: why for title, why in sides.items() if why is not None}
    st.markdown(plain(f"{both.before.headline} {words.change(both)}"))
    layout.draw(charts.waterfall, both.before, both.after)
    for title, why in explained.items():
        when = f", {title.lower()}" * (len(explained) > 1)
        st.markdown(f"**Who bears it{when}**")
        layout.bullets(words.subgroups(why) or [words.NO_SUBGROUP])
    layout.note(f"{words.source(both)} {words.CAVEAT}")
    with st.expander("Every attribute's part, with its 95% interval"):
        for place, (title, why) in enumerate(explained.items()):
            if len(explained) > 1:
                st.caption(title)
            layout.table(why.table.reset_index(), _COLUMNS, download=f"explanation-{place + 1}")
