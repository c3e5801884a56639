"""Learn: a ten-minute lesson on the two kinds of bias, with its dials in the address."""

import streamlit as st
from plotly.graph_objects import Figure

from fairgraph_core.lesson import charts as figures
from fairgraph_core.lesson import takeaways
from fairgraph_core.lesson.dials import STEPS, Case, Dials
from fairgraph_core.lesson.exercises import EXERCISES, handout
from fairgraph_core.lesson.notes import NOTES
from fairgraph_core.lesson.takeaways import Takeaway
from fairgraph_core.ui import navigation
from fairgraph_core.ui.learn import state as lesson
from fairgraph_core.ui.widgets import activity, layout
from fairgraph_core.ui.widgets.text import plain


def show_graph(case: Case, figure: Figure) -> None:
    with st.container(gap=None):
        st.subheader(case.title, anchor=False)
        layout.chart(figure, f"lesson-graph-{case.letter}")


def two_biases(dials: Dials) -> Takeaway:
    steps = [lesson.spreading(case, dials.hops) for case in dials.cases]
    for step in steps:
        show_graph(step.case, lesson.drawn(lesson.spreading_figure, step))
    return takeaways.of_spreading(*steps)


def measuring(dials: Dials) -> Takeaway:
    step = lesson.bells(dials.shift, dials.spread)
    layout.chart(lesson.drawn(figures.bells, step), "lesson-whole")
    return takeaways.of_bells(step)


def deleting_gender(dials: Dials) -> Takeaway:
    steps = [lesson.deletion(case, dials.hops) for case in dials.cases]
    for step in steps:
        show_graph(step.case, lesson.drawn(figures.deletion, step))
    st.caption("A model learns who is selected, with and without gender. Lines are 95% intervals.")
    return takeaways.of_deletion(*steps)


def curing(dials: Dials) -> Takeaway:
    def show_trained(_: object = None) -> None:
        for step in filter(None, lesson.TRAINED.find(dials)):
            show_graph(step.case, lesson.drawn(figures.cures, step))

    asked = lesson.follow_training(dials)
    a, b = lesson.TRAINED.find(dials)
    if asked and a and b:
        show_trained()
        st.caption(f"Red stands out from chance. {takeaways.CURED}")
        return takeaways.of_cures(a, b)
    if not activity.show_job(lesson.PAGE, live=show_trained):
        offer_training(dials)
    return Takeaway("Which module cures which bias?", ())


def offer_training(dials: Dials) -> None:
    modules = {
        "The attribute module": "Masks or repairs the attributes that give gender away. "
        "It never touches an edge.",
        "The structure module": "Adds and removes edges, so that women and men hear alike from "
        "their neighbours. It never touches an attribute.",
    }
    for column, (name, job) in zip(st.columns(2, border=True), modules.items(), strict=True):
        column.subheader(name, anchor=False)
        column.write(job)
    st.write(
        "Each is tried on both graphs, alone and together. A GCN then learns from each result."
    )
    layout.bullets(case.title for case in dials.cases)
    if st.button("Train and find out", type="primary", icon=":material/play_arrow:"):
        lesson.start_training(dials)


def looking_fair(dials: Dials) -> Takeaway:
    step = lesson.thresholds(dials.cases[0], dials.yes, dials.push)
    layout.chart(lesson.drawn(figures.thresholds, step), "lesson-whole")
    return takeaways.of_thresholds(step)


def pulling_apart(dials: Dials) -> Takeaway:
    step = lesson.tension(dials.rates, dials.skill)
    layout.chart(lesson.drawn(figures.tension, step), "lesson-whole")
    return takeaways.of_tension(step)


def asking_why(dials: Dials) -> Takeaway:
    steps = tuple(lesson.reasons(case, dials.hops) for case in dials.cases)
    drawn = lesson.drawn(figures.reasons, steps)
    for column, step, figure in zip(st.columns(2), steps, drawn, strict=True):
        with column:
            st.subheader(step.case.title, anchor=False)
            layout.chart(figure, f"why-{step.case.letter}")
    return takeaways.of_reasons(*steps)


def show_exercise(step: int) -> None:
    exercise = EXERCISES[step]
    st.markdown(plain(exercise.question))
    if exercise.dials:
        st.button("Set the dials for it", on_click=lesson.set_up, args=[step, exercise.dials])
    if st.toggle("Show the answer", key=f"answer-{step}"):
        st.markdown(plain(exercise.answer))


st.html(layout.ASSETS / "lesson.css")
top = st.container(key="lesson-top", gap="small")
# A warning that came or went would move the title, and the old one would linger beside the new.
with top, st.container(gap="small"):
    dials = lesson.read_dials()
    lesson.step_picker(dials)
    lesson.start_at_the_top(dials)
notes = NOTES[dials.step]
stage, side = st.columns([3.5, 1], gap="medium")

with side, st.container(key="lesson-dials", gap="xsmall"):
    lesson.show_dials(dials, *notes.dials)
    if notes.more_dials:
        with st.expander("More dials"):
            lesson.show_dials(dials, *notes.more_dials)
    st.caption(f"**Try this.** {notes.prompt}")
    st.button(
        "Start over",
        type="tertiary",
        icon=":material/restart_alt:",
        on_click=lesson.start_over,
        args=[dials],
    )
    layout.download(
        "Handout to print", handout, "fairgraph-lesson.html", type="tertiary",
        icon=":material/print:",
    )  # fmt: skip

with stage, st.container(key="lesson-stage", gap="small"):
    views = (
        two_biases,
        measuring,
        deleting_gender,
        curing,
        looking_fair,
        pulling_apart,
        asking_why,
    )
    takeaway = views[dials.step - 1](dials)
with top:
    st.title(plain(takeaway.headline), anchor=False)

with st.container(key="lesson-evidence", horizontal=True, gap="medium"):
    for sentence in takeaway.evidence:
        st.markdown(plain(sentence), width="stretch")
with st.expander("The formula", key=f"formula-{dials.step}"):
    st.latex(notes.formula)
    st.markdown(notes.explanation)
with st.expander("An exercise", key=f"exercise-{dials.step}"):
    show_exercise(dials.step)

if dials.step < len(STEPS):
    with st.container(key="next-step", horizontal=True, horizontal_alignment="right"):
        st.button(
            f"Next: {STEPS[dials.step]}",
            icon=":material/arrow_forward:",
            icon_position="right",
            on_click=lesson.turn,
            kwargs={"step": dials.step + 1},
        )
else:
    navigation.next_step("data", "Try it on a graph of your own")
