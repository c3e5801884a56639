"""Training the models that a comparison still lacks."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import torch
from scipy.special import expit

from fairgraph_core.devices import resolve_device
from fairgraph_core.encoding import Channels, encode_for_training
from fairgraph_core.evaluation.context import with_groups, without_group_means
from fairgraph_core.evaluation.folds import make_folds
from fairgraph_core.evaluation.protocol import BASELINES, ORIGINAL
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.evaluation.training import Task, best_logits, plain_epochs
from fairgraph_core.evaluation.variants import Model
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.progress import Progress, portion


def train_missing(comparison, graphs, baselines, models, device, progress):
    original = graphs[ORIGINAL]
    protocol, seed = comparison.protocol, comparison.seed
    folds = make_folds(original.label_codes, original.group_codes, protocol, seed)
    scores = dict(comparison.scores)
    encoders = {"sensitive": with_groups, "means": without_group_means}
    inputs = [(n, g, encode_for_training(g.attributes)) for n, g in graphs.items()]
    inputs += [(BASELINES[k], original, encoders[k](original)) for k in baselines]
    for name, graph, channels in inputs:
        task = Task(
            channels,
            graph.adjacency,
            original.group_codes,
            folds,
            protocol,
            seed,
            resolve_device(device),
        )
        for backbone in models:
            if (name, backbone) not in scores:
                logits = best_logits(plain_epochs(task, backbone), protocol, progress)
                scores[name, backbone] = expit(folds.out_of_sample(logits).astype(np.float64))
    return replace(comparison, scores=scores)
