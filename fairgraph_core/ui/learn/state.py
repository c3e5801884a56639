"""The lesson's state: dials that live in the address, and results that all visitors share."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np
import streamlit as st
from plotly.graph_objects import Figure

from fairgraph_core._utils.progress import Progress, Step, portion, report
from fairgraph_core.lesson import charts as figures
from fairgraph_core.lesson import steps as lesson
from fairgraph_core.lesson.dials import STEPS, Case, Dials
from fairgraph_core.lesson.steps import Cures, Spreading
from fairgraph_core.mitigation.methods import METHODS
from fairgraph_core.reporting.charts.placement import force_layout
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import activity, controls, layout

PAGE = "learn"
_MOST_KEPT = 128

_shared = st.cache_resource(max_entries=_MOST_KEPT, show_spinner=False)
spreading = _shared(lesson.spreading)
deletion = _shared(lesson.deletion)
thresholds = _shared(lesson.thresholds)
bells = _shared(lesson.bells)
tension = _shared(lesson.tension)
reasons = _shared(lesson.reasons)


@_shared
def _places(case: Case) -> np.ndarray:
    return force_layout(case.graph().adjacency, np.random.default_rng(case.seed))


def spreading_figure(step: Spreading) -> Figure:
    return figures.spreading(step, _places(step.case))


@lru_cache(maxsize=_MOST_KEPT)
def drawn(build: Callable[[Any], Any], step: Hashable) -> Any:
    """`build(step)`, which takes longer than most steps do, so it too is shared."""
    return build(step)


class Trained:
    """The latest results of step 4. Unlike Streamlit's caches, it can be asked without training."""

    def __init__(self, most: int = _MOST_KEPT) -> None:
        self._most = most
        self._kept: OrderedDict[tuple[Case, str, float], Cures] = OrderedDict()

    def find(self, dials: Dials) -> list[Cures | None]:
        """What has been trained so far for each of the two graphs."""
        return [self._kept.get((case, dials.method, dials.budget)) for case in dials.cases]

    def train(self, dials: Dials, progress: Progress | None = None) -> None:
        """Train what is missing. Jobs that train take turns, so none repeats another's work."""
        for place, (case, found) in enumerate(zip(dials.cases, self.find(dials), strict=True)):
            part = _named(portion(progress, place / 2, (place + 1) / 2), f"Graph {case.letter}")
            key = case, dials.method, dials.budget
            self._kept[key] = found or lesson.cures(*key, part)
            self._kept.move_to_end(key)
            if len(self._kept) > self._most:
                self._kept.popitem(last=False)


TRAINED = Trained()


def follow_training(dials: Dials) -> bool:
    """Whether step 4's answer has been asked for. From then on, training follows the dials."""
    job = current_workspace().jobs.get(PAGE)
    if job is None or job.state in ("cancelled", "failed"):
        return False
    if not all(TRAINED.find(dials)) and not (job.active and job.request == _request(dials)):
        start_training(dials)
    return True


def start_training(dials: Dials) -> None:
    activity.start(
        PAGE,
        "Training for the lesson",
        partial(TRAINED.train, dials),
        lambda _: None,
        trains=not all(TRAINED.find(dials)),
        request=_request(dials),
    )


def start_over(dials: Dials) -> None:
    """Put the dials back, and hide step 4's answer for the next class."""
    st.query_params.from_dict(Dials(step=dials.step).to_query())
    current_workspace().dismiss(PAGE)


def set_up(step: int, moved: Mapping[str, float]) -> None:
    """The dials that an exercise asks for, with all others at their defaults."""
    st.query_params.from_dict(Dials(step=step).updated(**moved).to_query())


def read_dials() -> Dials:
    """The dials in the address, which is cleared of everything else."""
    dials, problems = Dials.from_query(st.query_params)
    for problem in problems:
        layout.warn(problem)
    if st.query_params.to_dict() != dials.to_query():
        st.query_params.from_dict(dials.to_query())
    return dials


def turn(**changes: Any) -> None:
    """Move dials, from a widget's callback."""
    dials, _ = Dials.from_query(st.query_params)
    st.query_params.from_dict(dials.updated(**changes).to_query())


def step_picker(dials: Dials) -> None:
    controls.tied(
        st.segmented_control, "Step", range(1, len(STEPS) + 1),
        format_func=lambda step: f"{step} · {STEPS[step - 1]}", required=True,
        label_visibility="collapsed", **_tie(dials, "step"),
    )  # fmt: skip


def start_at_the_top(dials: Dials) -> None:
    """The script differs from step to step, so the browser runs it once for each."""
    scroll = "document.querySelector('[data-testid=stMain]').scrollTo(0, 0)"
    with st.container(key="lesson-script"):
        st.html(f"<script>{scroll} // Step {dials.step}</script>", unsafe_allow_javascript=True)


def show_dials(dials: Dials, *names: str) -> None:
    described = {dial.name: dial for dial in Dials.describe()}
    for name in names:
        options = _tie(dials, name)
        if name == "method":
            options["format_func"] = lambda key: METHODS[key].name
        controls.setting_widget(described[name], **options)


def _tie(dials: Dials, name: str) -> dict[str, Any]:
    value = getattr(dials, name)
    return {"key": f"dial-{name}", "value": value, "assign": lambda new: turn(**{name: new})}


def _request(dials: Dials) -> tuple[object, ...]:
    return dials.cases, dials.method, dials.budget


def _named(progress: Progress | None, name: str) -> Callable[[Step], None]:
    return lambda step: report(progress, step.fraction, f"{name}: {step.message}")
