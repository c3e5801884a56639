"""Searching a method's settings on bias and on the amount changed. Labels play no part."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core._utils.threads import serial_blas
from fairgraph_core.bias.measure import Meter
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.comparison import compare
from fairgraph_core.graph import CLASSES, AttributedGraph
from fairgraph_core.mitigation.contract import GraphMethod
from fairgraph_core.mitigation.debias import apply_changes, prepare
from fairgraph_core.mitigation.differences import amount_changed, changed_shares, edges_changed
from fairgraph_core.mitigation.methods import Method, resolve_graph_method
from fairgraph_core.mitigation.task import Task
from fairgraph_core.model.folds import check_labels
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.selection.executing import run_all

PRICE_OF_CHANGE = 0.5
"""The recommended point minimises the share of bias left plus this times the amount changed."""

OPTIMISM = (
    "These models were scored on the same nodes that you would pick by, so a point picked from "
    "this plot looks better than it is."
)


@dataclass(frozen=True, eq=False, repr=False)
class Frontier:
    """The settings that were tried, and what each did.

    Attributes:
        table: One row per trial: the searched settings; `attribute_bias`, `structural_bias` and
            their mean, `bias`; the shares `edges_changed` and `values_changed`; `changed`, which
            is the share of edges plus how far the average value moved (a masked one counts 1);
            `on_frontier`, where no trial has less bias for no more change; and `recommended`.
        methods: The settings of each row.

    Examples:
        >>> import fairgraph_core as fg
        >>> graph = fg.social_graph(nodes=200, attribute_bias=1.0)
        >>> int(fg.tune(graph, "transport").table["recommended"].sum())
        1
    """

    table: pd.DataFrame
    methods: tuple[GraphMethod, ...]
    _task: Task

    def __repr__(self) -> str:
        return f"<Frontier of {len(self.methods)} trials; best {self.best.changes()}>"

    @property
    def best(self) -> Method:
        """The recommended settings, to pass to `debias` as its `method`."""
        return self.methods[int(self.table["recommended"].argmax())]


def tune(
    graph: AttributedGraph,
    method: str | Method = "edits",
    *,
    seed: int = 0,
    keep: Iterable[str] = (),
    mask: Iterable[str] = (),
    audit_settings: AuditSettings | None = None,
    executor: Executor | None = None,
    device: str = "auto",
    progress: Progress | None = None,
) -> Frontier:
    """Try a grid of a method's settings, and find the frontier of bias against amount changed.

    Settings that apply after training (z, r and the edge budget) share one optimisation.

    Args:
        graph: The graph to debias.
        method: "edits" or "transport", or their settings, which hold wherever the grid does not.
        seed, keep, mask, audit_settings, device, progress: As for `debias`.
        executor: Any `concurrent.futures.Executor`, such as a Dask client's, for the optimisations.

    Returns:
        Every trial, and the `best` settings.

    Examples:
        >>> from fairgraph_core import social_graph
        >>> tune(social_graph(attribute_bias=1.0), "edits").best.masked
        2
    """
    base = resolve_graph_method(method, "Tuning")
    task = prepare(graph, seed, keep, mask, audit_settings, device, portion(progress, 0.0, 0.05))
    space = base.search_space(task)
    grid = [dict(zip(space, values, strict=True)) for values in product(*space.values())]
    families = _families([base.updated(**changes) for changes in grid])
    trials = run_all(partial(_run_family, task), families, executor, portion(progress, 0.05, 1.0))
    methods = [each for family in families for each in family]

    table = pd.DataFrame([{name: getattr(each, name) for name in space} for each in methods])
    figures = pd.DataFrame([row for rows in trials for row in rows])
    table = table.join(figures).sort_values(["changed", "bias", *space], kind="stable")
    table = table.drop_duplicates(list(figures))
    ordered = tuple(methods[row] for row in table.index)
    return Frontier(_marked(table.reset_index(drop=True), task), ordered, task)


@serial_blas
def score_frontier(
    graph: AttributedGraph,
    frontier: Frontier,
    backbone: str = "gcn",
    *,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """The frontier's rows, with the `auc`, `delta_sp` and `delta_eo` of a GNN trained on each.

    A point that is picked by these figures looks better than it is, since it was picked on the
    nodes that score it.
    """
    task = frontier._task
    if replace(graph, labels=None).fingerprint != task.graph.fingerprint:
        raise FairGraphError("The frontier was found on another graph. Give the one it is for.")
    graph.check_task("Scoring a frontier", CLASSES)
    check_labels(graph, TrainingProtocol().folds)
    table = frontier.table[frontier.table["on_frontier"]]
    rows = {frontier.methods[row]: row for row in table.index}
    scores: dict[int, pd.Series] = {}
    for family in _families(list(rows)):
        waiting = portion(progress, len(scores) / len(rows), len(scores) / len(rows))
        for method, debiased in zip(family, _graphs(graph, task, family, waiting), strict=True):
            part = portion(progress, len(scores) / len(rows), (len(scores) + 1) / len(rows))
            comparison = compare(
                debiased, backbones=backbone, seed=task.seed, device=task.device, progress=part
            )
            scores[rows[method]] = comparison.table.loc[0, ["auc", "delta_sp", "delta_eo"]]
    return table.join(pd.DataFrame(scores).T.astype(float))


def _families(methods: list[GraphMethod]) -> list[list[GraphMethod]]:
    """Settings that can share an optimisation, led by the largest budget, which serves the rest."""
    families: dict[Method, list[GraphMethod]] = {}
    for method in sorted(methods, key=lambda each: -each.edge_budget):
        families.setdefault(method.without_instant(), []).append(method)
    return list(families.values())


def _graphs(
    graph: AttributedGraph, task: Task, family: list[GraphMethod], progress: Progress | None
) -> Iterator[AttributedGraph]:
    plan = family[0].learn(task, progress)
    return (apply_changes(graph, plan.changes(method)) for method in family)


@serial_blas
def _run_family(
    task: Task, family: list[GraphMethod], progress: Progress | None
) -> list[dict[str, float]]:
    rows: list[dict[str, float]] = []
    for debiased in _graphs(task.graph, task, family, portion(progress, 0.0, 0.4)):
        report(progress, 0.4 + 0.6 * len(rows) / len(family), "Measuring each setting")
        rows.append(_figures(task, debiased))
    return rows


def _figures(task: Task, debiased: AttributedGraph) -> dict[str, float]:
    original = task.graph
    measured = Meter(debiased, task.audit.settings, task.seed).measure()
    attribute, structural = measured.attribute.overall.worst, measured.structural.overall.worst
    return {
        "attribute_bias": float(attribute),
        "structural_bias": float(structural),
        "bias": float(attribute + structural) / 2,
        "edges_changed": edges_changed(original, debiased),
        "values_changed": changed_shares(original.attributes, debiased.attributes).mean(),
        "changed": amount_changed(original, debiased),
    }


def _marked(table: pd.DataFrame, task: Task) -> pd.DataFrame:
    """Mark the frontier and the recommended point, in a table sorted by the amount changed."""
    before = task.audit
    on_frontier = table["bias"] < table["bias"].cummin().shift(fill_value=np.inf)
    start = (before.attribute_bias + before.structural_bias) / 2
    bias_left = table["bias"] / start if before.verdict != "none" else 0
    cost = (bias_left + PRICE_OF_CHANGE * table["changed"])[on_frontier]
    return table.assign(on_frontier=on_frontier, recommended=table.index == cost.idxmin())
