"""Which gap is explained: between which two groups, among whom, and in what answer."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import BINARY, CLASSES, MIN_GROUP_SIZE, AttributedGraph
from fairgraph_core.metrics.policy import Policy, class_names_of


@dataclass(frozen=True, eq=False)
class Gap:
    """The mean outcome of one set of nodes, less that of another.

    Attributes:
        groups: The names of the group with the lowest mean, and of that with the highest.
        members: The positions of each one's nodes that count.
        answer: The class whose rate is compared. None for a score.
        truth: The true class of those who count, if the measure asks for one.
        cutoff: The score from which a person gets a yes, for a binary task.
    """

    groups: tuple[str, str]
    members: tuple[np.ndarray, np.ndarray]
    answer: int | None
    truth: int | None
    cutoff: float | None

    def outcomes(self, scores: np.ndarray) -> np.ndarray:
        return _outcomes(scores, self.answer, self.cutoff)

    def means(self, outcomes: np.ndarray) -> tuple[float, float]:
        lower, higher = (float(outcomes[each].mean()) for each in self.members)
        return lower, higher

    def size(self, outcomes: np.ndarray) -> float:
        lower, higher = self.means(outcomes)
        return higher - lower

    def variance(self, outcomes: np.ndarray) -> np.ndarray:
        """Of `size` over samples of independent people, along the last axis."""
        lower, higher = (outcomes[..., each].var(axis=-1) / len(each) for each in self.members)
        return lower + higher


def widest_gap(
    graph: AttributedGraph, scores: np.ndarray, policy: Policy, cutoff: float | None
) -> Gap:
    """Over the pairs of groups, the sets of people that the measure compares, and the classes."""
    answers: list[int | None] = [*range(scores.shape[1])] if graph.task == CLASSES else [None]
    truths: list[int | None] = [None]
    if graph.task == BINARY:
        wanted = int(not policy.yes_is_adverse(class_names_of(graph)))
        answers = [wanted]
        truths = (
            [wanted, *[1 - wanted] * (policy.measure == "odds")] if policy.needs_labels else truths
        )
    found = []
    for truth in truths:
        codes = np.where(truth is None or graph.label_codes == truth, graph.group_codes, -1)
        members = {
            name: np.flatnonzero(codes == code) for code, name in enumerate(graph.group_names)
        }
        members = {name: each for name, each in members.items() if len(each) >= MIN_GROUP_SIZE}
        for answer in answers if len(members) > 1 else ():
            outcomes = _outcomes(scores, answer, cutoff)
            means = {name: outcomes[each].mean() for name, each in members.items()}
            lower, *_, higher = sorted(means, key=means.__getitem__)
            gap = Gap((lower, higher), (members[lower], members[higher]), answer, truth, cutoff)
            found.append((means[higher] - means[lower], gap))
    if not found:
        among = " with the same true outcome" * policy.needs_labels
        raise FairGraphError(
            f"A gap needs two groups of at least {MIN_GROUP_SIZE} people{among}, and this graph "
            "has none to compare. Merge small groups, or add people."
        )
    return max(found, key=lambda each: each[0])[1]


def _outcomes(scores: np.ndarray, answer: int | None, cutoff: float | None) -> np.ndarray:
    if answer is None:
        return scores
    given = scores.argmax(axis=1) if cutoff is None else scores >= cutoff
    return (given == answer).astype(np.float64)
