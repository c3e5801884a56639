"""The labels that a method may learn from: those of the training nodes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import UNKNOWN, AttributedGraph, Split


def with_training_labels(graph: AttributedGraph, split: Split | None) -> AttributedGraph:
    """The graph with every other label blank. Without a split, all nodes are for training."""
    if split is None or graph.labels is None:
        return graph
    return replace(graph, labels=graph.labels.where(split.train), targets=pd.DataFrame())


def with_both_classes(labels: np.ndarray) -> np.ndarray:
    """Training label codes, once they are known to hold something to learn."""
    if len(found := np.setdiff1d(labels, UNKNOWN)) < 2:
        raise FairGraphError(
            "Sample weights and aimed rewiring learn from the training nodes' labels, but those "
            f"{'all have the same one' if len(found) else 'have none'}. Load the graph with a "
            "label and train on both classes, or leave 'tilt' at 0 and 'guide' at 'none'."
        )
    return labels


def labelled_sample(labels: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Nodes with a label, up to half of `most` from each class."""
    classes = (np.flatnonzero(labels == label) for label in (0, 1))
    return np.concatenate([rng.permutation(nodes)[: most // 2] for nodes in classes])
