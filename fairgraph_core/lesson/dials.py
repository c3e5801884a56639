"""The lesson's dials, and the two graphs that they describe."""

from collections.abc import Mapping
from dataclasses import dataclass

from fairgraph_core._utils.settings import Settings, setting
from fairgraph_core.bias.settings import MOST_HOPS
from fairgraph_core.datasets.synthetic import social_graph
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.mitigation.methods import GRAPH_METHODS

_PEOPLE = 1000
STEPS = (
    "Two biases", "Measuring", "Deleting gender", "Curing", "Looking fair", "Pulling apart",
    "Asking why",
)  # fmt: skip


@dataclass(frozen=True)
class Case:
    """One of the lesson's two graphs, "A" or "B". Each has at most one kind of bias."""

    letter: str
    strength: float
    women: float
    lean: float
    seed: int

    @property
    def title(self) -> str:
        if self.strength == 0:
            return f"Graph {self.letter}: fair attributes, fair network"
        if self.letter == "A":
            return "Graph A: biased attributes, fair network"
        return "Graph B: fair attributes, biased network"

    def is_fair_after(self, hops: int) -> bool:
        """Whether, by the way that it is made, gender has no bearing on the spread attributes."""
        return self.strength == 0 or (self.letter == "B" and hops == 0)

    def graph(self) -> AttributedGraph:
        bias = {"attribute_bias" if self.letter == "A" else "structural_bias": self.strength}
        dials = bias | {"group_share": self.women, "label_lean": self.lean}
        return social_graph(_PEOPLE, seed=self.seed, **dials)


@dataclass(frozen=True, kw_only=True)
class Dials(Settings):
    """Everything that a teacher can set."""

    step: int = setting(1, "Step", "The step of the lesson.", low=1, high=len(STEPS))
    hops: int = setting(
        2, "Hops", "How many times everyone mixes their values with their neighbours'.",
        symbol="h", low=0, high=MOST_HOPS,
    )  # fmt: skip
    attribute_bias: float = setting(
        1.0, "A: attribute bias", "How far the genders' traits lie apart. The paper has 1.",
        low=0, high=2, step=0.05,
    )  # fmt: skip
    structural_bias: float = setting(
        1.0, "B: structural bias",
        "At 0 anyone may know anyone. At 1 the highest-scoring women and the lowest-scoring men "
        "each form a close community. The paper has the genders the other way round.",
        low=0, high=1, step=0.05,
    )  # fmt: skip
    lean: float = setting(
        0.3, "Selection leans on traits",
        "People are selected for skills, which ignore gender, and this much for their traits.",
        low=0, high=2, step=0.05,
    )  # fmt: skip
    women: float = setting(
        0.5, "Share of women", f"Of the {_PEOPLE:,} in each graph.", low=0.1, high=0.9, step=0.05
    )
    seed: int = setting(
        0, "Draw of people", "Each number makes up other people, to show what is luck.",
        low=0, high=20,
    )  # fmt: skip
    shift: float = setting(
        1.0, "Gap between the averages", "How far the women's average lies above the men's.",
        low=0, high=3, step=0.1,
    )  # fmt: skip
    spread: float = setting(
        1.0, "Women's spread", "Their standard deviation. The men's is 1.",
        low=0.3, high=2, step=0.1,
    )  # fmt: skip
    method: str = setting("edits", "Method", "The debiasing method.", choices=tuple(GRAPH_METHODS))
    budget: float = setting(
        0.6, "Edge budget", "The most edges to add or remove, as a share of the original edges.",
        low=0, high=1, step=0.05,
    )  # fmt: skip
    yes: float = setting(
        0.5, "Share given a yes", "The model says yes to this share of people, best scores first.",
        low=0, high=1, step=0.05,
    )  # fmt: skip
    push: float = setting(
        1.0, "Push towards parity",
        "At 0 everyone faces the same threshold. At 1 each group has its own, set so that both "
        "get a yes equally often.",
        low=0, high=1, step=0.05,
    )  # fmt: skip
    rates: float = setting(
        0.3, "Gap in true rates", "How many more women than men truly qualify, as a share.",
        low=0, high=0.8, step=0.05,
    )  # fmt: skip
    skill: float = setting(
        0.9, "The model's AUC", "How well it ranks people, which is the same in both groups.",
        low=0.5, high=0.99, step=0.01,
    )  # fmt: skip

    @property
    def cases(self) -> tuple[Case, Case]:
        shared = self.women, self.lean, self.seed
        return Case("A", self.attribute_bias, *shared), Case("B", self.structural_bias, *shared)

    def to_query(self) -> dict[str, str]:
        """The dials that were moved, as an address holds them."""
        return {
            name: value if isinstance(value, str) else f"{value:g}"
            for name, value in self.changes().items()
        }

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> tuple["Dials", list[str]]:
        """The dials in an address, and a sentence for each that is left at its default instead.

        >>> dials, problems = Dials.from_query({"hops": "4", "lean": "lots"})
        >>> dials.hops, problems
        (4, ["The link's 'lean' is not a number from 0 to 2, so it is back at 0.3."])
        """
        values, problems = {}, []
        for dial in cls.describe():
            if (text := query.get(dial.name)) is None:
                continue
            try:
                values[dial.name] = dial.checked(text if dial.choices else round(float(text), 2))
            except ValueError:
                problems.append(
                    f"The link's '{dial.name}' is not {dial.allowed}, "
                    f"so it is back at {dial.default}."
                )
        return cls(**values), problems
