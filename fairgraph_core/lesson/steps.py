"""What each step of the lesson computes."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import scale

from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core.bias.distance import wasserstein
from fairgraph_core.bias.noise import Readings
from fairgraph_core.bias.permutation_null import PermutationNull
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.graph.encoding import Encoder, encode
from fairgraph_core.graph.propagation import Operator, propagate
from fairgraph_core.inspection.explain import explain
from fairgraph_core.inspection.explanation import Explanation
from fairgraph_core.lesson.dials import Case, Dials
from fairgraph_core.metrics.bootstrap import Bootstrap
from fairgraph_core.metrics.decisions import Decisions
from fairgraph_core.metrics.measures import Measures, measure
from fairgraph_core.metrics.policy import RAW
from fairgraph_core.mitigation.debias import debias
from fairgraph_core.model.fitted import Model
from fairgraph_core.model.folds import set_aside
from fairgraph_core.model.network import Inputs, Network
from fairgraph_core.model.protocol import ORIGINAL
from fairgraph_core.selection.ablation import ablate

GROUPS = ("women", "men")
TRAITS = ["trait 1", "trait 2"]
_BELL_POINTS = 2000
_ORDERS = 24
_DIAL_STOPS = np.linspace(0, 1, 21)


@dataclass(frozen=True)
class Estimate:
    """A figure, the ends of its 95% interval, and whether that lies above what chance gives."""

    value: float
    low: float
    high: float
    above_chance: bool


@dataclass(frozen=True, eq=False)
class Traits:
    """Everyone's two traits, the groups' mean W₁ in them, and whether that is above chance."""

    values: np.ndarray
    gap: float
    above_chance: bool


@dataclass(frozen=True, eq=False)
class Spreading:
    """Step 1: the traits as people have them, and after some hops."""

    case: Case
    hops: int
    graph: AttributedGraph
    own: Traits
    spread: Traits


@dataclass(frozen=True, eq=False)
class Bells:
    """Step 2: two bell curves, with W₁ between them and the gap between their means.

    `largest_area` is the most that W₁ can be for that gap, with the spread at an end of its dial.
    """

    samples: dict[str, np.ndarray]
    area: float
    mean_gap: float
    largest_area: float


@dataclass(frozen=True)
class Deletion:
    """Step 3: ΔSP with and without the gender column, and how well gender is guessed without.

    `offset_for` is the group whose scores the column raises, if that group is behind without it.
    """

    case: Case
    hops: int
    given: Estimate
    deleted: Estimate
    guessed: Estimate
    offset_for: str | None


@dataclass(frozen=True, eq=False)
class Cures:
    """Step 4: `Ablation.table` by variant, with what was changed and which figures are flagged."""

    case: Case
    table: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Thresholds:
    """Step 5: one model's accuracy, ΔSP and ΔEO as it says yes to more people, or is pushed.

    `by_share` has one threshold for everyone, and `by_push` has the dial's share. Each is indexed
    by its dial's value. ΔEO is missing if nobody in a group is truly selected.
    """

    share: float
    push: float
    true_gap: float
    by_share: pd.DataFrame
    by_push: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Tension:
    """Step 6: by rule and group, the share who get a `yes`, and of the qualified, those `found`."""

    rates: float
    skill: float
    table: pd.DataFrame

    def gap(self, rule: str, share: str) -> float:
        return float(np.ptp(self.table[share][rule]))


@dataclass(frozen=True, eq=False)
class Reasons:
    """Step 7: the gap of step 3's model without the column, split into its parts."""

    case: Case
    hops: int
    why: Explanation


def spreading(case: Case, hops: int) -> Spreading:
    graph = case.graph()
    members = [np.flatnonzero(graph.groups == name) for name in GROUPS]
    rng = np.random.default_rng(case.seed)
    null = PermutationNull(members, graph.node_count, AuditSettings().shuffles, rng)

    def measured(values: np.ndarray) -> Traits:
        first, second = map(null.distances, values.T)
        gap = Readings.of((first + second) / 2)
        return Traits(values, float(gap.value[0]), bool(gap.above[0]))

    own, spread = (_after_hops(graph, each, TRAITS) for each in (0, hops))
    return Spreading(case, hops, graph, measured(own), measured(spread))


def bells(shift: float, spread: float) -> Bells:
    """Evenly spaced quantiles stand in for samples, so that luck plays no part.

    >>> round(bells(shift=1.5, spread=1).area, 6)
    1.5
    """
    men = ndtri((np.arange(_BELL_POINTS) + 0.5) / _BELL_POINTS)
    women = shift + spread * men
    samples = dict(zip(GROUPS, (women, men), strict=True))
    (dial,) = (each for each in Dials.describe() if each.name == "spread")
    area, *at_ends = (
        float(wasserstein(shift + each * men, men)) for each in (spread, dial.low, dial.high)
    )
    return Bells(samples, area, abs(float(women.mean() - men.mean())), max(at_ends))


def deletion(case: Case, hops: int) -> Deletion:
    """The model is the simplest GNN: a logistic regression on attributes that have spread."""
    graph = case.graph()
    values, labels, groups = _after_hops(graph, hops), graph.label_codes, graph.group_codes
    bootstrap = Bootstrap(graph.node_count, case.seed)

    def learn(inputs: np.ndarray, target: np.ndarray) -> Measures:
        scores = held_out_scores(inputs, target)
        return measure(scores, Decisions(scores >= 0.5), target, groups, bootstrap)

    with_column, without = np.column_stack([values, groups]), learn(values, labels)
    given = _estimate(learn(with_column, labels), "delta_sp", chance=0)
    deleted = _estimate(without, "delta_sp", chance=0)
    guessed = _estimate(learn(values, groups), "balanced_accuracy", chance=0.5)
    behind = int(without.rates["positive_rate"][0].argmin())
    raised = int(_weights(with_column, labels)[0][-1] > 0)
    offset_for = GROUPS[behind] if raised == behind else None
    return Deletion(case, hops, given, deleted, guessed, offset_for)


def cures(case: Case, method: str, budget: float, progress: Progress | None = None) -> Cures:
    """Debias with each module alone and with both, and train a GCN on every outcome."""
    result = debias(
        case.graph(), method, seed=case.seed, edge_budget=budget, progress=portion(progress, 0, 0.3)
    )
    ablation = ablate(result, progress=portion(progress, 0.3, 1))
    audits = {ORIGINAL: result.before} | {key: each.after for key, each in ablation.results.items()}
    table = ablation.table.set_index("variant")
    table["biased"] = {key: audit.verdict != "none" for key, audit in audits.items()}
    table["attribute_bias_flagged"] = {key: each.attributes_biased for key, each in audits.items()}
    table["network_bias"] = {key: each.created_bias for key, each in audits.items()}
    table["network_bias_flagged"] = {key: each.structure_biased for key, each in audits.items()}
    table["delta_sp_flagged"] = table["delta_sp_low"] > 0
    table["fair"] = {ORIGINAL: case.strength == 0} | {
        key: case.strength == 0 or set(TRAITS) <= set(each.masked)
        for key, each in ablation.results.items()
    }
    for fate in ("masked", "repaired"):
        table[fate] = {key: len(getattr(each, fate)) for key, each in ablation.results.items()}
    return Cures(case, table.fillna({"masked": 0, "repaired": 0}))


def thresholds(case: Case, share: float, push: float) -> Thresholds:
    """The model is a logistic regression on people's own attributes."""
    graph = case.graph()
    labels, groups = graph.label_codes, graph.group_codes
    judge = partial(_judge, held_out_scores(_after_hops(graph, 0), labels), labels, groups)
    shares, pushes = (np.union1d(_DIAL_STOPS.round(2), [dial]) for dial in (share, push))
    return Thresholds(
        share,
        push,
        _rate_gap(labels, groups),
        pd.DataFrame([judge(each, 0.0) for each in shares], index=shares),
        pd.DataFrame([judge(share, each) for each in pushes], index=pushes),
    )


def tension(rates: float, skill: float) -> Tension:
    """Scores are bell curves, as far apart for the two outcomes as the AUC says. Half get a yes.

    >>> round(tension(rates=0.3, skill=0.9).gap("Equal opportunity", "yes"), 3)
    0.191
    """
    apart, rows = np.sqrt(2) * ndtri(skill), {}
    for group, true in zip(GROUPS, (0.5 + rates / 2, 0.5 - rates / 2), strict=True):

        def answers(threshold: float, true: float = true) -> dict[str, float]:
            found, mistaken = ndtr(apart - threshold), ndtr(-threshold)
            return {"found": found, "yes": true * found + (1 - true) * mistaken}

        rows["Equal opportunity", group] = answers(apart / 2)
        rows["Parity", group] = answers(brentq(lambda at: answers(at)["yes"] - 0.5, -9, 9))
    return Tension(rates, skill, pd.DataFrame(rows).T)


def reasons(case: Case, hops: int) -> Reasons:
    """The regression is linear, so its score can be spread in place of the attributes."""
    graph = case.graph()
    weights, offset = _weights(_after_hops(graph, hops), graph.label_codes)
    operator = _operator(graph)

    def logits(inputs: Inputs) -> np.ndarray:
        return propagate(operator, inputs.channels.values @ weights, hops)[-1][:, None]

    model = Model(
        graph=graph, result=None, serve=RAW, backbone="", encoder=Encoder.fit(graph.attributes),
        network=Network((logits,), offset=offset), split=set_aside(graph, case.seed), cutoff=0.5,
    )  # fmt: skip
    return Reasons(case, hops, explain(graph, model, orders=_ORDERS, seed=case.seed))


def held_out_scores(inputs: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Each person's score from a logistic regression that never saw their answer."""
    model, values = _regression(), scale(inputs)
    return cross_val_predict(model, values, target, cv=KFold(5), method="predict_proba")[:, 1]


def _regression() -> LogisticRegression:
    return LogisticRegression(class_weight="balanced", solver="newton-cholesky")


def _weights(inputs: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, float]:
    """Of the regression on everyone, with its offset, in the units of `inputs`."""
    model = _regression().fit(scale(inputs), target)
    weights = model.coef_[0] / inputs.std(axis=0)
    return weights, float(model.intercept_[0] - inputs.mean(axis=0) @ weights)


def _operator(graph: AttributedGraph) -> Operator:
    return Operator.normalised(graph.adjacency, AuditSettings().alpha, self_loops=False)


def _after_hops(graph: AttributedGraph, hops: int, names: list[str] | None = None) -> np.ndarray:
    values = encode(graph.attributes[names or graph.attributes.columns]).values
    return propagate(_operator(graph), values, hops)[-1].astype(np.float64)


def _estimate(measures: Measures, metric: str, chance: float) -> Estimate:
    low, high = measures.interval(metric)
    return Estimate(float(measures.metrics[metric][0]), low, high, bool(low > chance))


def _judge(
    scores: np.ndarray, labels: np.ndarray, groups: np.ndarray, share: float, push: float
) -> dict[str, float]:
    """Say yes to `share` of people, with each group's rate moved `push` of the way to `share`."""
    yes = _best(scores, share)
    for members in (groups == 0, groups == 1):
        yes[members] = _best(scores[members], (1 - push) * yes[members].mean() + push * share)
    return {
        "accuracy": float((yes == labels).mean()),
        "delta_sp": _rate_gap(yes, groups),
        "delta_eo": _rate_gap(yes[labels == 1], groups[labels == 1]),
    }


def _best(scores: np.ndarray, share: float) -> np.ndarray:
    return (-scores).argsort().argsort() < round(share * len(scores))


def _rate_gap(answers: np.ndarray, groups: np.ndarray) -> float:
    rates = pd.Series(answers).groupby(groups).mean().reindex([0, 1])
    return float(abs(rates[0] - rates[1]))
