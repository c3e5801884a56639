"""Auditing a model that exists, from its scores."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.graph import BINARY, AttributedGraph
from fairgraph_core.graph.matching import chosen_nodes
from fairgraph_core.io.score_values import class_codes
from fairgraph_core.io.scores import GivenScores, read_scores
from fairgraph_core.metrics.policy import GIVEN, Policy, checked_policy
from fairgraph_core.model.protocol import ORIGINAL


def evaluate(
    graph: AttributedGraph, scores: Any, nodes: Any = None, policy: Policy | None = None
) -> Comparison:
    """Measure a model's scores as `compare` would. Nothing is debiased or trained.

    Args:
        graph: The people, with their groups. It needs no edges. Without labels there is still
            ΔSP and the ratio.
        scores: An array in node order, a Series by id, a dict of these by model, or a DataFrame
            or file with a column for each model. A model's name becomes its `backbone` in the
            tables. Scores are probabilities, percentages, yes and no, or class names; any other
            scale needs a policy with a cut-off or a share. Absent or NaN means not scored. For
            several classes, give the predicted class or a column for each; for a score, the
            prediction.
        nodes: The nodes to measure, as a mask or ids. An array may then hold only their scores.
        policy: A rule to hold the scores against.

    Returns:
        Each model's figures. Its `notes` say how many people were matched, and by what.

    Examples:
        >>> from fairgraph_core import social_graph
        >>> graph = social_graph(nodes=200)
        >>> float(evaluate(graph, graph.group_codes).table.loc[0, "delta_sp"])
        1.0
    """
    if not isinstance(graph, AttributedGraph):
        raise FairGraphError(f"The first argument must be the graph, not {type(graph).__name__}.")
    if policy is not None:
        checked_policy(policy, graph)
    order = None if nodes is None else chosen_nodes({"nodes": nodes}, graph.ids)["nodes"]
    given = scores if isinstance(scores, GivenScores) else read_scores(graph, scores, order=order)
    columns, notes = {}, [*_how_matched(given, graph), *given.notes]
    for name, read in given.by_model.items():
        values = read.copy()
        if order is not None:
            values[np.bincount(order, minlength=graph.node_count) == 0] = np.nan
        columns[name], note = _on_its_scale(values, name, graph, policy)
        notes += note
    scored = np.flatnonzero(~np.isnan(np.column_stack(list(columns.values()))).all(axis=1))
    comparison = Comparison.of(
        graph,
        scored,
        scores={(ORIGINAL, name): values[scored] for name, values in columns.items()},
        custom_backbones=tuple(columns),
        serve=GIVEN,
        remarks=(*notes, *_who_is_measured(graph, scored)),
    )
    return comparison.under(policy)


def _on_its_scale(
    values: np.ndarray, name: str, graph: AttributedGraph, policy: Policy | None
) -> tuple[np.ndarray, list[str]]:
    """Scores to which the cut-off applies: the policy's own, or else 0.5."""
    given = values[~np.isnan(values)]
    if not len(given):
        raise FairGraphError(f"'{name}' has no score for any of the nodes to measure.")
    if np.isinf(given).any():
        raise FairGraphError(f"'{name}' holds infinite scores. Replace them or blank them.")
    has_cut_off = policy is not None and (policy.share is not None or policy.threshold != 0.5)
    if graph.task != BINARY or has_cut_off:
        return values, []
    is_wide = given.min() < 0 or given.max() > 1
    if "logit" in name.casefold() and is_wide:
        return expit(values), [f"'{name}' was read as logits, so a yes starts at 0."]
    if len(np.unique(given)) <= 2 and graph.labels is not None:
        codes, yes = class_codes(pd.Series(values), graph), graph.class_names[1]
        if is_wide and codes is not None:
            return codes.to_numpy(), [f"'{name}' holds decisions, and '{yes}' counts as a yes."]
        if yes == "0" and np.isin(given, (0, 1)).all():
            return values, [f"In '{name}', 1 was read as a yes, which is the label's class '0'."]
    if is_wide:
        raise FairGraphError(
            f"The scores of '{name}' run from {given.min():g} to {given.max():g}, so a yes from "
            "0.5 would mean little. Give probabilities from 0 to 1, or a policy with the cut-off "
            "or the share that gets a yes."
            + " For logits, the cut-off is 0."
            * int(given.min() < 0)
        )
    return values, []


def _how_matched(given: GivenScores, graph: AttributedGraph) -> list[str]:
    models = defaultdict(list)
    for name, match in given.matches.items():
        models[len(match.nodes), match.by].append(name)
    return [
        f"Matched {counted(rows, 'row')} of {quote_all(names)} to the {graph.node_count:,} nodes, "
        f"{by}."
        for (rows, by), names in models.items()
    ]


def _who_is_measured(graph: AttributedGraph, scored: np.ndarray) -> tuple[str, ...]:
    remarks = []
    if unscored := graph.node_count - len(scored):
        remarks.append(f"The figures leave out {unscored:,} of the {graph.node_count:,} nodes.")
    if graph.split is not None and (trained := graph.split.train[scored].sum()):
        remarks.append(
            f"The graph's split marks {trained:,} of the scored nodes as training nodes. For a "
            "fair test, score only the test nodes."
        )
    return tuple(remarks)
