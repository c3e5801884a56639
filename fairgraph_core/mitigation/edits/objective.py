"""L, the distance between the groups' hop vectors, as a function of θ and Ã."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fairgraph_core._utils.devices import Array, array_module, floats_on, to_numpy
from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.graph.encoding import Channels
from fairgraph_core.mitigation.candidates import Pairs
from fairgraph_core.mitigation.edits.critic import Critics
from fairgraph_core.mitigation.edits.settings import EditsSettings
from fairgraph_core.mitigation.edits.soft_graph import SoftGraph, Spread

_MOST_BATCHES = 8


class Batch(NamedTuple):
    """Nodes, their weights in each contrast, and their resting channels × hops × nodes."""

    nodes: Array
    contrasts: Array
    resting: Array


class Loss(NamedTuple):
    """The sum of the attributes' distances, and the gradients of that with the probe's added.

    `by_hop` is for the batch's nodes, as hops 1 … H × nodes × the probe and steering channels.
    """

    distance: float
    by_critic: list[Array]
    by_theta: Array
    by_hop: list[Array]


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
        device: str,
    ) -> None:
        self._groups, self._settings, self._device = groups, settings, device
        self._xp, self._rng = array_module(device), np.random.default_rng(seed)
        self._graph = SoftGraph(pairs, settings.alpha, settings.hops, device)
        self.original = floats_on(device, pairs.linked)

        probe = _probe(groups)
        self._probes = probes = probe.shape[1]
        self._steering = floats_on(
            device, np.hstack([probe, channels.values.compress(steering, axis=1)])
        )
        self._resting = channels.values.compress(~steering, axis=1)
        owners = np.concatenate([channels.owners[steering], channels.owners[~steering]])
        self._owners = owners
        weights = np.append(np.full(probes, settings.probe / probes), np.ones(len(owners)))
        self._channel_weights = floats_on(device, weights)
        shape = len(weights), settings.hops + 1, settings.critic_width, probes
        self.critics = Critics(shape, settings.clip, settings.critic_learning_rate, seed, device)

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
        hops = [floats_on(self._device, self._resting)]
        if self._resting.size:
            hops = self._graph.propagate(self.original, hops[0]).hops
        return [self._batch(list(batch), hops) for batch in zip(*parts, strict=True)]

    def spread(self, weights: Array) -> Spread:
        """The probe and the steering channels after 0 … H hops over Ã."""
        return self._graph.propagate(weights, self._steering)

    def __call__(self, theta: Array, spread: Spread, batch: Batch) -> Loss:
        xp, probes = self._xp, self._probes
        # P̃ XΘ = (P̃ X) Θ, so θ can wait until after the sparse products.
        scale = xp.concatenate([xp.ones_like(self._channel_weights[:probes]), theta[self._owners]])
        gaps = self.critics.gaps(
            self._hop_vectors(spread.hops, batch.nodes), batch.resting, scale,
            self._channel_weights, batch.contrasts,
        )  # fmt: skip
        # On CUDA this sum would have no fixed order.
        by_theta = np.bincount(self._owners, to_numpy(gaps.by_scale[probes:]), len(theta))
        return Loss(
            float(gaps.distances[probes:].sum()),
            gaps.by_parameter,
            floats_on(self._device, by_theta),
            [gaps.by_spreading[:, hop].T for hop in range(1, len(spread.hops))],
        )

    def _batch(self, members: list[np.ndarray], resting: list[Array]) -> Batch:
        """Each group against the mean of the others. Two groups need only one contrast."""
        nodes, count = np.sort(np.concatenate(members)), len(members)
        means = np.eye(count)[self._groups.codes[nodes]] / [len(each) for each in members]
        contrasts = means - (means.sum(axis=1, keepdims=True) - means) / (count - 1)
        contrasts = floats_on(self._device, contrasts[:, : self._probes])
        rows = self._xp.asarray(nodes, device=self._device)
        return Batch(rows, contrasts, self._hop_vectors(resting, rows))

    def _hop_vectors(self, hops: Sequence[Array], nodes: Array) -> Array:
        """Channels × hops × nodes, in that order in memory."""
        shape = hops[0].shape[1], len(hops), len(nodes)
        vectors = self._xp.empty(shape, dtype=hops[0].dtype, device=self._device)
        for hop, values in enumerate(hops):
            vectors[:, hop] = values[nodes].T
        return vectors


def _probe(groups: MeasuredGroups) -> np.ndarray:
    """The groups' indicators, centred, with 0 for an unknown group. Two groups need only one."""
    count = len(groups.names)
    indicators = groups.codes[:, None] == np.arange(1 if count == 2 else count)
    centred = 2 * (indicators - indicators[groups.known].mean(axis=0))
    return np.where(groups.codes[:, None] < 0, 0, centred).astype(np.float32)
