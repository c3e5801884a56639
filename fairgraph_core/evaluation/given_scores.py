"""Auditing a model that exists, from its scores."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.protocol import ORIGINAL
from fairgraph_core.evaluation.result import Comparison, checked_policy
from fairgraph_core.graph import BINARY, CLASSES, AttributedGraph
from fairgraph_core.graph.split import as_array, chosen_nodes, id_texts
from fairgraph_core.metrics.policy import GIVEN, Policy
from fairgraph_core.wording.names import YOUR_MODEL


def evaluate(
    graph: AttributedGraph, scores: Any, nodes: Any = None, policy: Policy | None = None
) -> Comparison:
    """Measure a model's scores as `compare` would. Nothing is debiased or trained.

    Args:
        graph: The people, with their groups. Without labels there is still ΔSP and the ratio.
        scores: An array in node order, a Series by id, or a dict or DataFrame of these by name,
            which becomes the `backbone` in the tables. Absent or NaN means not scored. Scores
            lie from 0 to 1, unless the policy has a cut-off or a share of its own. For
            several classes, give the predicted class or a column for each; for a score, the
            prediction.
        nodes: The nodes to measure, as a mask or ids. An array may then hold only their scores.
        policy: A rule to hold the scores against.

    >>> from fairgraph_core import social_graph
    >>> graph = social_graph(nodes=200)
    >>> float(evaluate(graph, graph.group_codes).table.loc[0, "delta_sp"])
    1.0
    """
    if not isinstance(graph, AttributedGraph):
        raise FairGraphError(f"The first argument must be the graph, not {type(graph).__name__}.")
    if policy is not None:
        checked_policy(policy, graph)
    named = scores if isinstance(scores, Mapping | pd.DataFrame) else {YOUR_MODEL: scores}
    if graph.task == CLASSES and set(map(str, named.keys())) == set(graph.class_names):
        named = {YOUR_MODEL: pd.DataFrame(scores)}
    if not len(named.keys()):
        raise FairGraphError("There are no scores. Give at least one model's.")
    if isinstance(named, Mapping) and all(np.isscalar(each) for each in named.values()):
        named = {YOUR_MODEL: pd.Series(named)}
    wanted = True if nodes is None else chosen_nodes(nodes, graph.ids, "nodes")
    columns = {}
    for name, given in named.items():
        parts = _by_class(given, graph, str(name)) if graph.task == CLASSES else [given]
        ordered = [_in_node_order(part, graph, nodes, str(name)) for part in parts]
        values = np.where(wanted, ordered, np.nan).T
        _check_values(values, str(name), policy, graph.task)
        columns[str(name)] = values if graph.task == CLASSES else values[:, 0]
    scored = np.flatnonzero(~np.isnan(np.column_stack(list(columns.values()))).all(axis=1))
    comparison = Comparison.of(
        graph,
        scored,
        scores={(ORIGINAL, name): values[scored] for name, values in columns.items()},
        custom_backbones=tuple(columns),
        serve=GIVEN,
        remarks=_remarks(graph, scored),
    )
    return comparison.under(policy)


def _by_class(given: Any, graph: AttributedGraph, name: str) -> list[Any]:
    classes = graph.class_names
    if isinstance(given, pd.DataFrame) and set(map(str, given)) == set(classes):
        return [given.rename(columns=str)[each] for each in classes]
    array = as_array(given)
    if array.ndim == 2 and array.shape[1] == len(classes) and not isinstance(given, pd.DataFrame):
        return list(array.T)
    answers = pd.Series(array.ravel()).astype("str").str.removesuffix(".0")
    if array.ndim != 1 or not answers.dropna().isin(classes).all():
        raise FairGraphError(
            f"'{name}' must hold each node's predicted class, or a column of chances for each of "
            f"{quote_all(classes, 8)}."
        )
    columns = [(answers == each).astype(float).mask(answers.isna()).to_numpy() for each in classes]
    return [pd.Series(c, given.index) for c in columns] if isinstance(given, pd.Series) else columns


def _in_node_order(given: Any, graph: AttributedGraph, nodes: Any, name: str) -> np.ndarray:
    values = _numbers(given, name)
    if isinstance(given, pd.Series):
        ids = id_texts(given.index)
    elif (
        nodes is not None and len(values) == len(picked := as_array(nodes)) and picked.dtype != bool
    ):
        ids = id_texts(picked)
    elif len(values) == graph.node_count:
        return values
    elif (
        nodes is not None and len(values) == (mask := chosen_nodes(nodes, graph.ids, "nodes")).sum()
    ):
        ids = graph.ids[mask]
    else:
        raise FairGraphError(
            f"'{name}' has {counted(len(values), 'score')}, but there are {graph.node_count:,} "
            "nodes. Give one for each node, in their order, or a Series by id."
        )
    if len(strangers := ids.difference(graph.ids)):
        raise FairGraphError(
            f"'{name}' has scores for {counted(len(strangers), 'id')} that the graph lacks, such "
            f"as {quote_all(strangers, 3)}. Index the scores by the graph's own ids."
        )
    if not ids.is_unique:
        raise FairGraphError(
            f"'{name}' has several scores for {quote_all(ids[ids.duplicated()].unique(), 3)}. "
            "Give each node one."
        )
    return pd.Series(values, ids).reindex(graph.ids).to_numpy()


def _numbers(given: Any, name: str) -> np.ndarray:
    array = as_array(given)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise FairGraphError(
            f"'{name}' must hold one score for each node, not the shape {array.shape}. If it has "
            "a column for each class, give the positive class's probability."
        )
    column = pd.Series(array)
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    if len(words := column[numbers.isna() & column.notna()]):
        raise FairGraphError(
            f"'{name}' holds {quote_all(words.unique(), 3)}. Scores must be numbers, or blank for "
            "someone who was not scored."
        )
    return numbers.to_numpy()


def _check_values(values: np.ndarray, name: str, policy: Policy | None, task: str) -> None:
    given = values[~np.isnan(values)]
    if not len(given):
        raise FairGraphError(f"'{name}' has no score for any of the nodes to measure.")
    if np.isinf(given).any():
        raise FairGraphError(f"'{name}' holds infinite scores. Replace them or blank them.")
    has_cut_off = policy is not None and (policy.share is not None or policy.threshold != 0.5)
    if task == BINARY and not has_cut_off and (given.min() < 0 or given.max() > 1):
        raise FairGraphError(
            f"The scores of '{name}' run from {given.min():g} to {given.max():g}, so a yes from "
            "0.5 would mean little. Give probabilities from 0 to 1, or a policy with the cut-off "
            "or the share that gets a yes."
        )


def _remarks(graph: AttributedGraph, scored: np.ndarray) -> tuple[str, ...]:
    remarks = []
    if unscored := graph.node_count - len(scored):
        remarks.append(f"The figures leave out {unscored:,} of the {graph.node_count:,} nodes.")
    if graph.split is not None and (trained := graph.split.train[scored].sum()):
        remarks.append(
            f"The graph's split marks {trained:,} of the scored nodes as training nodes. For a "
            "fair test, score only the test nodes."
        )
    return tuple(remarks)
