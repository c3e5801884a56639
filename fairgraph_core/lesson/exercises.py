"""An exercise for each step of the lesson, and the handout that holds them all."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files

from jinja2 import Template

from fairgraph_core.lesson.dials import STEPS


@dataclass(frozen=True)
class Exercise:
    """`idea` lets a student answer on paper. `dials` are those to move from their defaults."""

    idea: str
    question: str
    answer: str
    dials: Mapping[str, float] = field(default_factory=dict)


EXERCISES = {
    1: Exercise(
        "At each hop, people keep half of their values and take half from their neighbours.",
        "Two women score 4 and 0, and so do two men. The only link joins the woman with 0 to the "
        "man with 4. What is each group's average before and after one hop? Someone without links "
        "keeps their score.",
        "Both averages start at 2. The linked pair meet at 2, so the women have 4 and 2, and the "
        "men 2 and 0. The averages are now 3 and 1: the attributes were fair, and a link made "
        "the gap.",
    ),
    2: Exercise(
        "W₁ is how far each woman is, on average, from the man of the same rank.",
        "Three women score 1, 5 and 9, and three men score 4, 5 and 6. What is the gap between "
        "the averages, and what is W₁?",
        "Both averages are 5, so their gap is 0. By rank the distances are 3, 0 and 3, so W₁ is 2.",
    ),
    3: Exercise(
        "A model needs no gender column if the other columns, or the links, give gender away.",
        "The gender column is deleted, and the model ignores the network (0 hops). Which graph "
        "keeps its gap, and why?",
        "A keeps it, since each person's own traits give gender away. B's gap is within chance: "
        "its bias lies in the links, which this model never reads.",
        {"hops": 0},
    ),
    4: Exercise(
        "One module masks or repairs attributes. The other adds and removes edges.",
        "Only a tenth of B's edges may be changed. Is B cured? Does the attribute module make up "
        "for it?",
        "No to both. So few changes leave B's close communities standing, and the audit still "
        "finds bias. B's attributes are fair, so the attribute module finds nothing to mask.",
        {"budget": 0.1},
    ),
    5: Exercise(
        "ΔSP compares the groups' chances of a yes. ΔEO does so among those who truly qualify.",
        "A model says yes to 60 of 100 women and to 30 of 100 men. It finds 45 of the 50 women "
        "who qualify, and 18 of the 20 men. What are ΔSP and ΔEO?",
        "ΔSP is 60% − 30%, or 30 points. It finds 90% of the qualified in both groups, so ΔEO is "
        "0. The same model is fair by one measure and unfair by the other.",
    ),
    6: Exercise(
        "Where the true rates differ, a useful model that errs alike in both groups has a gap.",
        "65% of women and 35% of men qualify. In both groups, a model says yes to 80% of those "
        "who qualify and to 20% of the others. What is ΔSP? What would it be for a perfect model?",
        "Women get a yes 59% of the time and men 41%, so ΔSP is 18 points. A perfect model has 30 "
        "points, the gap in true rates. Here a better model has a wider gap.",
    ),
    7: Exercise(
        "A gap splits into people's own attributes, their neighbours', and the links alone.",
        "Take the hops from 2 to 0. What becomes of the part that comes through neighbours, and "
        "of each graph's gap?",
        "It is exactly 0 in both graphs, since the model no longer reads anyone's neighbours. B "
        "is left with no clear gap. A's gap even grows, as people's own traits are no longer "
        "blurred by their neighbours'.",
        {"hops": 0},
    ),
}


def handout() -> str:
    """A page of ideas and exercises for the class, and a second with the answers, as HTML."""
    source = files("fairgraph_core.lesson").joinpath("handout.html").read_text("utf-8")
    steps = zip(STEPS, EXERCISES.values(), strict=True)
    return Template(source, autoescape=True).render(steps=list(steps))
