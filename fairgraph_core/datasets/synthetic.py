"""The synthetic social graph of the EDITS paper, with a dial for each kind of bias.

The paper has the genders the other way round: there, women are at −1.5.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.settings import Settings, checked_seed, setting
from fairgraph_core.graph import AttributedGraph, adjacency_from_edges

_FULL_SHIFT = 1.5
_NEUTRAL_ATTRIBUTES = 8
_LABEL_NOISE = 0.1
# The paper's link probabilities are for 1,000 people. Other sizes keep its degrees.
_PAPER_NODES = 1000
_RANDOM_LINK, _COMMUNITY_LINK, _REST_LINK, _BRIDGE_LINK = 0.002, 0.05, 0.01, 0.0002


@dataclass(frozen=True, kw_only=True)
class SocialDials(Settings):
    """The generator's dials."""

    nodes: int = setting(
        1000, "People", "The number of nodes.", low=40, high=2_000_000, advanced=False
    )
    group_share: float = setting(
        0.5, "Share of women", "The share of people in the first group.",
        low=0.05, high=0.95, step=0.05, advanced=False,
    )  # fmt: skip
    attribute_bias: float = setting(
        0.0, "Attribute bias",
        "How far the groups' two traits lie apart. At 1 their means are +1.5 and −1.5.",
        low=0, high=2, step=0.05, advanced=False,
    )  # fmt: skip
    structural_bias: float = setting(
        0.0, "Structural bias",
        "At 0 anyone may know anyone. At 1 the highest-scoring women and the lowest-scoring men "
        "each form a close community.",
        low=0, high=1, step=0.05, advanced=False,
    )  # fmt: skip
    label_lean: float = setting(
        0.3, "Label leans on the traits",
        "How much the label depends on the two traits. At 0 it ignores them, as in the paper.",
        low=0, high=2, step=0.05, advanced=False,
    )  # fmt: skip
    skills: str = setting(
        "uniform", "Skill distribution", "How the eight skills, which ignore gender, are drawn.",
        choices=("uniform", "gaussian"),
    )  # fmt: skip


def social_graph(nodes: int = 1000, *, seed: int = 0, **dials: Any) -> AttributedGraph:
    """Generate the paper's social graph: two genders, two traits, eight skills and a label.

    Args:
        nodes: The number of people.
        seed: The same seed gives the same graph.
        **dials: `attribute_bias` and `structural_bias` (0 is fair, 1 is the paper's case),
            `group_share`, `label_lean` and `skills` ("uniform" or "gaussian").

    Returns:
        The graph.

    Examples:
        >>> social_graph(nodes=200, attribute_bias=1.0).group_sizes
        {'women': 100, 'men': 100}
    """
    chosen = SocialDials(nodes=nodes).updated(**dials)
    nodes = chosen.nodes
    # Separate streams, so that moving one dial leaves the rest of the graph as it was.
    people, links = np.random.default_rng(checked_seed(seed)).spawn(2)
    is_man = people.permutation(nodes) >= round(nodes * chosen.group_share)
    shift = np.where(is_man, -_FULL_SHIFT, _FULL_SHIFT) * chosen.attribute_bias
    traits = people.normal(size=(nodes, 2)) + shift[:, None]
    draw = people.uniform if chosen.skills == "uniform" else people.normal
    skills = draw(size=(nodes, _NEUTRAL_ATTRIBUTES))

    trait_sum = traits.sum(axis=1)
    merit = skills[:, :2].sum(axis=1) + people.normal(scale=_LABEL_NOISE, size=nodes)
    merit += chosen.label_lean * (trait_sum - trait_sum.mean()) / trait_sum.std()

    names = ["trait 1", "trait 2", *(f"skill {k + 1}" for k in range(_NEUTRAL_ATTRIBUTES))]
    edges = _social_edges(trait_sum, is_man, chosen.structural_bias, links)
    return AttributedGraph(
        ids=pd.RangeIndex(nodes, name="id"),
        attributes=pd.DataFrame(np.hstack([traits, skills]).round(4), columns=names),
        adjacency=adjacency_from_edges(edges, nodes),
        groups=named_codes(is_man, ["women", "men"], "gender"),
        labels=named_codes(merit > np.median(merit), ["no", "yes"], "selected"),
        name="Synthetic social graph",
        description="Synthetic: made-up people from the generator of the EDITS paper.",
    )


def named_codes(codes: np.ndarray, names: list[str], column: str) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(codes.astype(int), names), name=column)


def random_edges(
    first: np.ndarray, second: np.ndarray, count: float, rng: np.random.Generator
) -> np.ndarray:
    """About `count` edges, each from a random node of `first` to a random node of `second`."""
    drawn = rng.poisson(count) if len(first) and len(second) else 0
    return np.column_stack([rng.choice(first, drawn), rng.choice(second, drawn)])


def _social_edges(
    trait_sum: np.ndarray, is_man: np.ndarray, bias: float, rng: np.random.Generator
) -> np.ndarray:
    """A mixture of the paper's random network and its network of three communities."""
    ranked = np.argsort(trait_sum)
    women, men = ranked[~is_man[ranked]], ranked[is_man[ranked]]
    top_women, bottom_men = women[len(women) // 2 :], men[: len(men) // 2]
    communities = np.concatenate([top_women, bottom_men])
    rest = np.setdiff1d(ranked, communities)
    blocks = [
        (ranked, ranked, (1 - bias) * _RANDOM_LINK),
        (top_women, top_women, bias * _COMMUNITY_LINK),
        (bottom_men, bottom_men, bias * _COMMUNITY_LINK),
        (rest, rest, bias * _REST_LINK),
        (rest, communities, bias * _BRIDGE_LINK),
    ]
    edges = []
    for first, second, probability in blocks:
        pairs = len(first) * len(second) / (2 if first is second else 1)
        expected = pairs * probability * _PAPER_NODES / len(ranked)
        edges.append(random_edges(first, second, expected, rng))
    return np.concatenate(edges)
