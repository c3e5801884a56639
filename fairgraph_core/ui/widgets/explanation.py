"""Why a run's model has a gap: the offer to find out, the waterfall, and who bears it."""

import streamlit as st

from fairgraph_core.graph import SCORE
from fairgraph_core.reporting import charts
from fairgraph_core.review.checks.explaining import Explanations
from fairgraph_core.run import Run
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.state.tasks import EXPLAINING, explain
from fairgraph_core.ui.widgets import activity, layout
from fairgraph_core.ui.widgets.text import plain
from fairgraph_core.wording import explanations as words

_HEADINGS = {
    "own": "Own", "neighbours": "Through neighbours", "total": "Total", "low": "From", "high": "To",
}  # fmt: skip


def show_explanation(study: Study, held: HeldRun) -> None:
    """The run's explanations, or the job that makes them. A graph with no label has none."""
    if (both := held.run.explanations) is not None:
        _show(both)
    elif held.run.graph.labels is not None and not activity.show_job(EXPLAINING, of=held):
        st.caption("See which attributes make the gap, as people's own or through their links.")
        if st.button("Explain the gap", key="explain", icon=":material/waterfall_chart:"):
            activity.follow(explain(study, held, Run.explained))


def _show(both: Explanations) -> None:
    sides = {"": both.before}
    if both.after is not None:
        sides = {"Before the change. ": both.before, "After the change. ": both.after}
    st.markdown(f"**Why.** {plain(words.lead(both))}")
    layout.draw(charts.waterfall, both.before, both.after)
    layout.note(words.source(both))
    bearers = [when + each for when, why in sides.items() for each in words.subgroups(why)]
    st.markdown(f"**Who bears it.** {'' if bearers else words.NO_SUBGROUP}")
    if bearers:
        layout.bullets(bearers)
    layout.note(words.CAVEAT)
    with st.expander("Every attribute's part, with its 95% interval"):
        for name, (when, why) in zip(("before", "after"), sides.items(), strict=False):
            scale, form, unit = (
                (1, "%.3g", "") if why.task == SCORE else (100, "%.1f", "In points.")
            )
            st.caption(when + unit)
            columns = {"attribute": ("Attribute", None)} | {
                key: (heading, form) for key, heading in _HEADINGS.items()
            }
            layout.table((scale * why.table).reset_index(), columns, download=f"explanation-{name}")
