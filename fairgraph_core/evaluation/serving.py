"""What a model is trained on, and what it then scores, under each way of serving."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fairgraph_core._utils.progress import Progress
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.variants import Variant
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.metrics.policy import APPLIED, DEBIASED, RAW
from fairgraph_core.mitigation.debias import for_split, refit
from fairgraph_core.model.folds import Folds


class Training(NamedTuple):
    """Runs that train on one graph, whose nodes are the original's `nodes`.

    The graphs that they then score have all the original's nodes, in its order.
    """

    runs: list[int]
    graph: AttributedGraph
    nodes: np.ndarray
    weights: list[np.ndarray | None]
    served: dict[str, AttributedGraph]


def check_refittable(name: str, variant: Variant, original: AttributedGraph) -> None:
    """Refuse a bare graph, unless it only leaves columns out."""
    if variant.result is not None:
        return
    kept = [column for column in variant.graph.attributes if column in original.attributes]
    unchanged = original.attributes[kept].equals(variant.graph.attributes)
    if not unchanged or (variant.graph.weights != original.weights).nnz:
        raise FairGraphError(
            f"'{name}' is a finished graph, so it cannot be fitted again without the new people. "
            "Give the result of debias in its place, or serve it as 'debiased' only."
        )


def count_trainings(variant: Variant, runs: int, serves: tuple[str, ...]) -> int:
    within = (runs if variant.graph_reads_labels else 1) * (DEBIASED in serves)
    return within + runs * (serves != (DEBIASED,))


def trainings(
    variant: Variant,
    original: AttributedGraph,
    folds: Folds,
    serves: tuple[str, ...],
    device: str,
    progress: Progress | None,
) -> Iterator[Training]:
    """Whatever would have seen a run's test nodes, or their labels, is fitted again for it."""
    everyone, runs = np.arange(original.node_count), list(range(len(folds.starts)))
    result, splits = variant.result, [folds.split(run) for run in runs]
    together = [[run] for run in runs] if variant.graph_reads_labels else [runs]
    for some in together if DEBIASED in serves else ():
        fits = [result and for_split(result, splits[run], device, progress) for run in some]
        graph = fits[0].graph if fits[0] else variant.graph
        weights = [each.sample_weights if each else None for each in fits]
        yield Training(some, graph, everyone, weights, {DEBIASED: graph})

    for run, split in enumerate(splits if serves != (DEBIASED,) else ()):
        old, served = ~split.test, {each: original for each in (APPLIED, RAW) if each in serves}
        if result is None:
            yield Training([run], variant.graph.subgraph(old), everyone[old], [None], served)
            continue
        past = original.subgraph(old)
        fitted = refit(result, past, split.among(old), device=device, progress=progress)
        if APPLIED in serves:
            served[APPLIED] = fitted.completed(original)
        yield Training([run], fitted.graph, everyone[old], [fitted.sample_weights], served)
