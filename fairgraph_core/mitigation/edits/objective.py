"""L, the distance between the groups' hop vectors, as a function of θ and Ã."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding

from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.graph.encoding import Channels
from fairgraph_core.mitigation.candidates import Pairs
from fairgraph_core.mitigation.edits.critic import Critics
from fairgraph_core.mitigation.edits.settings import EditsSettings
from fairgraph_core.mitigation.edits.soft_graph import SoftGraph

_MOST_BATCHES = 8


class Batch(NamedTuple):
    """Nodes, their weights in each contrast, and their resting channels × hops × nodes."""

    nodes: Tensor
    contrasts: Tensor
    resting: Tensor


class Objective:
    """The critics, and what they look at.

    The channels are, in order: the probe, the `steering` ones, which spread over Ã, and the
    rest, whose hops are taken once on the original graph.
    """

    def __init__(
        self,
        channels: Channels,
        steering: np.ndarray,
        groups: MeasuredGroups,
        pairs: Pairs,
        settings: EditsSettings,
        seed: int,
        device: torch.device,
    ) -> None:
        self._groups, self._settings, self._device = groups, settings, device
        self._rng = np.random.default_rng(seed)
        self._graph = SoftGraph(pairs, settings.alpha, settings.hops, device)
        self.original = self._tensor(pairs.linked.astype(np.float32))

        probe = _probe(groups)
        self._probe_weights = self._tensor(np.full(probe.shape[1], 1 / probe.shape[1], np.float32))
        self._steering = self._tensor(
            np.hstack([probe, channels.values.compress(steering, axis=1)])
        )
        self._resting = channels.values.compress(~steering, axis=1)
        owners = np.concatenate([channels.owners[steering], channels.owners[~steering]])
        self._owners = self._tensor(owners)
        self.critics = Critics(
            (
                probe.shape[1] + len(owners),
                settings.hops + 1,
                settings.critic_width,
                probe.shape[1],
            ),
            settings.clip,
            settings.critic_learning_rate,
            torch.Generator().manual_seed(seed),
            device,
        )

    def batches(self) -> list[Batch]:
        """Batches that cover the nodes. Each holds every group."""
        members = [self._rng.permutation(nodes) for nodes in self._groups.members]
        count = min(-(-sum(map(len, members)) // self._settings.critic_nodes), _MOST_BATCHES)
        least = self._settings.critic_nodes // (8 * len(members))
        # A small group is in every batch whole, since a slice of it would be mostly noise.
        parts = [
            np.array_split(nodes, count) if len(nodes) > count * max(least, 1) else [nodes] * count
            for nodes in members
        ]
        hops = [self._tensor(self._resting)]
        if self._resting.size:
            hops += self._graph.propagate(self.original, hops[0])
        return [self._batch(list(batch), hops) for batch in zip(*parts, strict=True)]

    def spread(self, weights: Tensor) -> Sequence[Tensor]:
        """The probe and the steering channels after 1 … H hops over Ã."""
        return self._graph.propagate(weights, self._steering)

    def __call__(
        self, theta: Tensor, spread: Sequence[Tensor], batch: Batch
    ) -> tuple[Tensor, Tensor]:
        """The sum of the attributes' distances, and the probe's."""
        hops = [
            embedding(batch.nodes, hop, sparse=hop.is_leaf).T for hop in (self._steering, *spread)
        ]
        probes = len(self._probe_weights)
        # P̃ XΘ = (P̃ X) Θ, so θ can wait until after the sparse products.
        scale = torch.cat([theta.new_ones(probes), theta.index_select(0, self._owners)])
        gaps = self.critics.gaps([torch.stack(hops, dim=1), batch.resting], scale, batch.contrasts)
        return gaps[probes:].sum(), gaps[:probes] @ self._probe_weights

    def _batch(self, members: list[np.ndarray], resting: list[Tensor]) -> Batch:
        """Each group against the mean of the others. Two groups need only one contrast."""
        nodes, count = np.sort(np.concatenate(members)), len(members)
        means = np.eye(count)[self._groups.codes[nodes]] / [len(each) for each in members]
        contrasts = means - (means.sum(axis=1, keepdims=True) - means) / (count - 1)
        contrasts = contrasts[:, : len(self._probe_weights)].astype(np.float32)
        rows = self._tensor(nodes)
        own = torch.stack([hop.index_select(0, rows).T for hop in resting], dim=1)
        return Batch(rows, self._tensor(contrasts), own)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self._device)


def _probe(groups: MeasuredGroups) -> np.ndarray:
    """The groups' indicators, centred, with 0 for an unknown group. Two groups need only one."""
    count = len(groups.names)
    indicators = groups.codes[:, None] == np.arange(1 if count == 2 else count)
    centred = 2 * (indicators - indicators[groups.known].mean(axis=0))
    return np.where(groups.codes[:, None] < 0, 0, centred).astype(np.float32)
