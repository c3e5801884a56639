"""What a model is trained on, and what it then scores, under each way of serving."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairgraph_core._utils.progress import Progress
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.folds import Folds
from fairgraph_core.evaluation.variants import Variant
from fairgraph_core.graph import AttributedGraph, Split
from fairgraph_core.metrics.policy import APPLIED, DEBIASED, RAW
from fairgraph_core.mitigation.debias import refit
from fairgraph_core.mitigation.fitted import Fitted


@dataclass(frozen=True)
class Scene:
    """A graph that a model sees, with each of its nodes' position in the original."""

    graph: AttributedGraph
    nodes: np.ndarray
    tells_groups: bool = True

    @property
    def groups(self) -> pd.Series:
        return self.graph.groups.where(np.full(len(self.nodes), self.tells_groups))


@dataclass(frozen=True)
class Stage:
    """One training: some of the runs, their graph and sample weights, and what they score."""

    runs: list[int]
    training: Scene
    weights: list[np.ndarray | None]
    scored: dict[str, Scene]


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


def count_stages(variant: Variant, runs: int, serves: tuple[str, ...]) -> int:
    within = (runs if variant.graph_reads_labels else 1) * (DEBIASED in serves)
    return within + runs * (serves != (DEBIASED,))


def stages(
    variant: Variant,
    original: AttributedGraph,
    folds: Folds,
    serves: tuple[str, ...],
    device: str,
    progress: Progress | None,
) -> Iterator[Stage]:
    """Whatever would have seen a run's test nodes, or their labels, is fitted again for it."""
    everyone, runs = np.arange(original.node_count), list(range(len(folds.starts)))
    result, splits = variant.result, [folds.split(run) for run in runs]
    fitted: Fitted
    if DEBIASED in serves and not variant.graph_reads_labels:
        scene = Scene(variant.graph, everyone)
        weights = [None if result is None else _weights(result, split) for split in splits]
        yield Stage(runs, scene, weights, {DEBIASED: scene})
    elif DEBIASED in serves:
        assert result is not None
        for run, split in enumerate(splits):
            fitted = result
            if not _was_fitted_for(result, split):
                fitted = refit(result, original, split, device=device, progress=progress)
            scene = Scene(fitted.graph, everyone)
            yield Stage([run], scene, [fitted.sample_weights], {DEBIASED: scene})

    for run, split in enumerate(splits if serves != (DEBIASED,) else ()):
        old = ~split.test
        as_they_come = Scene(original, everyone, tells_groups=False)
        if result is None:
            training, weights = variant.graph.subgraph(old), [None]
            scored = {APPLIED: Scene(original, everyone), RAW: as_they_come}
        else:
            past = original.subgraph(old)
            fitted = refit(result, past, split.among(old), device=device, progress=progress)
            training, weights, scored = fitted.graph, [fitted.sample_weights], {RAW: as_they_come}
            if APPLIED in serves:
                scored[APPLIED] = with_newcomers(fitted, original, split.test)
        scored = {serve: scene for serve, scene in scored.items() if serve in serves}
        yield Stage([run], Scene(training, everyone[old]), weights, scored)


def _was_fitted_for(result: Fitted, split: Split) -> bool:
    """Whether the result read just the labels that this split trains and validates on."""
    read = result.labels_read
    return read is not None and np.array_equal(read, split.train | split.validation)


def _weights(result: Fitted, split: Split) -> np.ndarray | None:
    return result.sample_weights if _was_fitted_for(result, split) else result.weights_for(split)


def with_newcomers(fitted: Fitted, original: AttributedGraph, new: np.ndarray) -> Scene:
    nodes = np.argsort(new, kind="stable")
    edges, cells = (original.edges, None) if original.is_plain else original.edge_rows()
    brought = new[edges[:, 0]] | new[edges[:, 1]]
    grown = fitted.extend(
        original.ids[new],
        original.attributes[new].reset_index(drop=True),
        original.groups[new].reset_index(drop=True),
        np.argsort(nodes)[edges[brought]],
        cells=None if cells is None else cells[brought],
        kinds=None if original.kinds is None else original.kinds[new],
    )
    return Scene(grown, nodes)
