"""Splitting a model's gap among attributes, neighbours and links."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

import numpy as np

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core._utils.settings import Setting, checked_seed
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import BINARY, CLASSES, AttributedGraph
from fairgraph_core.inspection import scorers, shapley
from fairgraph_core.inspection.explanation import Explanation
from fairgraph_core.inspection.gaps import Gap, widest_gap
from fairgraph_core.inspection.subgroups import find_subgroups
from fairgraph_core.metrics.decisions import cut_off
from fairgraph_core.metrics.policy import Policy, checked_policy
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.backbones import free_name
from fairgraph_core.model.fitted import Model, is_scored
from fairgraph_core.model.train import train

if TYPE_CHECKING:
    from torch_geometric.data import Data

_ORDERS = Setting("orders", 12, int, "Orders", "Orders of the attributes.", low=4, high=10_000)


def explain(
    graph: AttributedGraph | Result,
    model: Model | Callable[[Data], Any] | None = None,
    policy: Policy | None = None,
    *,
    like: Data | None = None,
    named: Collection[str] = (),
    orders: int | None = None,
    seed: int = 0,
    device: str = "auto",
    progress: Progress | None = None,
) -> Explanation:
    """Say which attributes make a model's gap, whether as people's own or their neighbours'.

    This explains the model. It is no cause in the world, and no forecast of what masking an
    attribute would gain, since other attributes step in.

    Args:
        graph: The people to count, or a result of debiasing them. A `Model` sees its own graph as
            it is served, with any repair, and another graph as it stands.
        model: A `Model`, or a function from `graph.to_pyg()` to chances or logits. Without one, a
            GCN is trained.
        policy: Gives the measure, the favourable answer and the cut-off. By default the model's,
            or else parity from a chance of 0.5.
        like: The `Data` that was given to `from_pyg`, if the function expects its columns.
        named: Attributes to keep apart where a wide graph's smaller ones are pooled.
        orders: How many orders of the attributes to draw. More narrow the intervals. By default
            from 8 on a large graph to 48 on a small one.
        seed: The same seed gives the same explanation.
        device: For training, as in `compare`.
        progress: Called as the work goes on. It cancels the work by raising.

    Returns:
        The gap in parts that add up, and the subgroups that bear most of it.

    Examples:
        >>> import fairgraph_core as fg
        >>> graph = fg.social_graph(nodes=300, attribute_bias=1.0, label_lean=1.0)
        >>> why = explain(graph, fg.train(graph, "mlp"), orders=4)
        >>> sorted(why.table.index[:2]), float(why.table["neighbours"].abs().max())
        (['trait 1', 'trait 2'], 0.0)
    """
    original, seen = (graph.original, graph.graph) if isinstance(graph, Result) else (graph, graph)
    if not isinstance(original, AttributedGraph):
        raise FairGraphError(
            f"The first argument must be a graph or a result of debias, not {type(graph).__name__}."
        )
    seed, orders = checked_seed(seed), None if orders is None else _ORDERS.checked(orders)
    policy = None if policy is None else checked_policy(policy, original)
    if model is None:
        model = train(
            graph, "gcn", policy, None, seed, device=device, progress=portion(progress, 0, 0.2)
        )
        progress = portion(progress, 0.2, 1.0)
    report(progress, 0.0, "Scoring everyone")
    scorer, seen = _scorer(model, original, seen, policy, like)
    scores, own = scorer.score(scorer.values), model if isinstance(model, Model) else None
    rule = policy or (own and own.policy) or Policy()
    cutoff = None
    if original.task == BINARY:
        checked_policy(rule, original)
        cutoff = cut_off(scores[is_scored(seen)], rule.threshold, rule.share)
        if own and (policy is None or _cut_alike(policy, own.policy)):
            cutoff = own.cutoff if own.cutoff is not None else cutoff
    gap = widest_gap(original, scores, rule, cutoff)
    outcomes = gap.outcomes(scores)
    for_screening, for_orders, for_halves = np.random.default_rng(seed).spawn(3)

    screening, players = portion(progress, 0, 0.05), scorer.columns
    pooled = shapley.least_influential(scorer, gap, seen, named, for_screening, screening)
    unread = [name for name in original.attributes if name not in players]
    pool = free_name(f"{len(pooled):,} other attributes", {*players, *unread})
    if pooled:
        players[pool] = [place for name in pooled for place in players.pop(name)]
    table, links_margin = shapley.shapley_values(
        scorer, players, gap, seen.kind_codes,
        orders or shapley.count_orders(seen.node_count, len(players)),
        for_orders, portion(progress, 0.05, 0.95),
    )  # fmt: skip
    ranked = (
        table["total"].drop(pool, errors="ignore").abs().sort_values(ascending=False, kind="stable")
    )
    table = table.reindex([*ranked.index, *unread, *[pool] * bool(pooled)], fill_value=0.0)
    subgroups = find_subgroups(original, gap, outcomes, for_halves, portion(progress, 0.95, 1.0))
    report(progress, 1.0, "Explained")
    return Explanation(
        table=table.rename_axis("attribute"),
        subgroups=subgroups,
        groups=gap.groups,
        rates=gap.means(outcomes),
        margin=1.96 * float(np.sqrt(gap.variance(outcomes))),
        links_margin=links_margin,
        people=sum(map(len, gap.members)),
        measure=rule.measure,
        task=original.task,
        answer=_answer(original, gap),
        truth=None if gap.truth is None else original.class_names[gap.truth],
        pooled=tuple(pooled),
        backbone=own.backbone if own else "",
    )


def _scorer(
    model: object,
    original: AttributedGraph,
    seen: AttributedGraph,
    policy: Policy | None,
    like: Data | None,
) -> tuple[scorers.Scorer, AttributedGraph]:
    """The model as a function of a matrix, and the graph that it then sees."""
    if isinstance(model, Model):
        if model.graph.task != original.task:
            raise FairGraphError(
                f"The model's task is '{model.graph.task}', and the graph's is '{original.task}'. "
                "Load the graph with the label that the model predicts."
            )
        if original is model.graph or original.fingerprint == model.graph.fingerprint:
            seen = model.served if model.result is not None or seen is original else seen
        return scorers.of_model(model, seen), seen
    if not callable(model):
        raise FairGraphError(
            "'model' must be a Model from train or search, or a function from a Data to a score "
            f"for each node, not {type(model).__name__}."
        )
    as_given = policy is not None and policy.threshold != 0.5
    return scorers.of_function(model, seen, like, as_given), seen


def _cut_alike(policy: Policy, other: Policy | None) -> bool:
    other = other or Policy()
    return (policy.threshold, policy.share) == (other.threshold, other.share)


def _answer(graph: AttributedGraph, gap: Gap) -> str:
    if gap.answer is None:
        return "" if graph.labels is None else str(graph.labels.name)
    return (graph.class_names if graph.task == CLASSES else ["no", "yes"])[gap.answer]
