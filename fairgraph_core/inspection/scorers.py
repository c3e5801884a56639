"""Any model as a function of one matrix, whose rows and columns can then be shuffled."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import BINARY, CLASSES, AttributedGraph
from fairgraph_core.graph.interop import encoder_of
from fairgraph_core.graph.matching import as_array
from fairgraph_core.metrics.policy import RAW
from fairgraph_core.model.fitted import Model
from fairgraph_core.model.network import Inputs

if TYPE_CHECKING:
    from torch_geometric.data import Data

_CONTRACT = "The model must be a function from a Data to a score for each node"


@dataclass(frozen=True, eq=False)
class Scorer:
    """A model on fixed edges.

    Attributes:
        values: All that it is given of each node, as nodes × columns.
        owners: Each column's attribute, or None for one that it does not read.
        score: From such a matrix to each node's score.
    """

    values: np.ndarray
    owners: list[str | None]
    score: Callable[[np.ndarray], np.ndarray]

    @property
    def columns(self) -> dict[str, list[int]]:
        """Each attribute's columns. A category has several."""
        found: dict[str, list[int]] = {}
        for place, name in enumerate(self.owners):
            if name is not None:
                found.setdefault(name, []).append(place)
        return found


def of_model(model: Model, graph: AttributedGraph) -> Scorer:
    if lacking := [name for name in model.columns if name not in graph.attributes]:
        raise FairGraphError(
            f"The graph has no column {quote_all(lacking)}, which the model reads. Give the graph "
            "that it was trained on, or one with the same columns."
        )
    inputs = Inputs.of(graph, model.encoder, with_groups=model.serve != RAW)
    channels, width = inputs.channels, len(inputs.channels.names)
    owners: list[str | None] = [each.attribute for each in model.encoder.channels]

    def score(values: np.ndarray) -> np.ndarray:
        given = replace(inputs, channels=replace(channels, values=values[:, :width]))
        if values.shape[1] > width:
            own_x = inputs.own_x and (lambda: values[:, width:-1])
            given = replace(given, groups=values[:, -1].astype(np.int32), own_x=own_x)
        return model.network.scores(given)

    if model.network.layers:
        return Scorer(channels.values, owners, score)
    values = channels.values
    if inputs.own_x:
        values = np.hstack([values, inputs.own_x()])
        owners += [name if name in model.columns else None for name in graph.x_columns]
    return _with_group(Scorer(values, owners, score), inputs.groups, graph)


def of_function(
    function: Callable[[Data], Any], graph: AttributedGraph, like: Data | None, as_given: bool
) -> Scorer:
    """Outputs beyond 0 to 1 are read as logits, unless they are to be taken `as_given`."""
    import torch

    from fairgraph_core.model.training.factories import explained

    data, count = graph.to_pyg(like=like), graph.node_count
    owners: list[str | None] = [
        name if name in graph.attributes else None for name in graph.x_columns
    ]
    if like is None:
        owners = [each.attribute for each in encoder_of(graph).channels]
    widths: dict[str, list[tuple[int, ...]]]
    widths = {BINARY: [(), (1,), (2,)], CLASSES: [(len(graph.class_names),)]}
    shapes = [(count, *each) for each in widths.get(graph.task, [(), (1,)])]

    def output_for(given: Data) -> np.ndarray:
        with torch.no_grad(), explained(_CONTRACT):
            output = as_array(function(given)).astype(np.float64)
        if output.shape not in shapes:
            raise FairGraphError(
                f"{_CONTRACT}. It gave the shape {output.shape}, and {shapes[0]} is needed."
            )
        if not np.isfinite(output).all():
            raise FairGraphError(f"{_CONTRACT}. Some scores were not numbers; check the training.")
        return output.reshape(count, -1)

    first = output_for(data.clone())
    _check_follows_data(output_for, data, first)
    are_logits = graph.task == BINARY and not as_given and (first.min() < 0 or first.max() > 1)

    def score(values: np.ndarray) -> np.ndarray:
        given = copy(data)
        given.x = data.x.new_tensor(values[:, :-1]).reshape(data.x.shape)
        if like is None:
            given.sens = data.sens.new_tensor(values[:, -1])
        output = output_for(given)
        if are_logits:
            output = expit(np.diff(output) if output.shape[1] == 2 else output)
        return output if graph.task == CLASSES else output[:, -1]

    scorer = Scorer(as_array(data.x).reshape(count, -1), owners, score)
    return _with_group(scorer, graph.group_codes, graph)


def _with_group(scorer: Scorer, groups: np.ndarray, graph: AttributedGraph) -> Scorer:
    """The group as a last column. If the model reads it, it counts as an attribute."""
    values = np.column_stack([scorer.values, groups.astype(np.float32)])
    shuffled = values.copy()
    shuffled[:, -1] = np.random.default_rng(0).permutation(groups)
    is_read = not _alike(scorer.score(values), scorer.score(shuffled))
    return Scorer(
        values, [*scorer.owners, str(graph.groups.name) if is_read else None], scorer.score
    )


def _check_follows_data(
    output_for: Callable[[Data], np.ndarray], data: Data, first: np.ndarray
) -> None:
    """Either fault would be blamed on the links, since no shuffle would explain the scores."""
    if not _alike(first, output_for(data.clone())):
        raise FairGraphError(
            "The model gave other scores for the same Data. Switch off its dropout with eval()."
        )
    moved = data.clone()
    for key in moved.node_attrs():
        if hasattr(moved[key], "roll"):
            moved[key] = moved[key].roll(1, 0)
    moved.edge_index = (data.edge_index + 1) % len(first)
    if np.ptp(first, axis=0).any() and np.array_equal(first, output_for(moved)):
        raise FairGraphError(
            "The model's scores do not follow the Data that it is given. Have the function compute "
            "them from its argument."
        )


def _alike(first: np.ndarray, second: np.ndarray) -> bool:
    """A GPU adds in no fixed order, so equal inputs need not give equal bits."""
    return np.allclose(first, second, rtol=1e-4, atol=1e-4 * np.abs(first).max())
