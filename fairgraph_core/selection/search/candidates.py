"""Training the backbone on each candidate. The test nodes' labels never get here."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from fairgraph_core._utils.devices import resolve_device
from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core._utils.threads import serial_blas
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.graph.encoding import Encoder
from fairgraph_core.graph.interop import encoder_of
from fairgraph_core.metrics.policy import APPLIED, DEBIASED, RAW
from fairgraph_core.mitigation.contract import LARGEST_TILT, Method, Tilt
from fairgraph_core.mitigation.debias import fit
from fairgraph_core.mitigation.differences import amount_changed
from fairgraph_core.mitigation.fitted import Fitted
from fairgraph_core.mitigation.task import Changes, Task
from fairgraph_core.mitigation.weights.balancing import weigh
from fairgraph_core.model.backbones import Backbone
from fairgraph_core.model.folds import Folds
from fairgraph_core.model.network import Inputs, Network
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.model.training.data import TrainingSet
from fairgraph_core.model.training.trainer import train_networks
from fairgraph_core.selection.search.blending import Blend, Goal

_LADDER = np.array([4.0, 12.0, 36.0])  # Times the gap.
_NEAR = 0.1  # Of a strength.
_LEAST_GAIN = 0.1
_BATCHES = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class Candidate:
    """A change to the data, with the networks that were trained on it.

    Attributes:
        served: The whole graph, as its model would score it.
        views: What to score, each for some nodes. A later view overrules the earlier ones.
        tilts, logits: For each network, its strength for each further group, and its logits.
    """

    fitted: Fitted
    changes: Changes
    served: AttributedGraph
    encoder: Encoder
    views: list[tuple[AttributedGraph, np.ndarray]]
    change: float
    networks: list[Network]
    tilts: np.ndarray
    logits: np.ndarray
    _blends: dict[tuple[Goal, float], Blend] = field(default_factory=dict, init=False)

    def land(self, goal: Goal, limit: float) -> Blend:
        if (goal, limit) not in self._blends:
            self._blends[goal, limit] = goal.land(self.logits, self.tilts, limit)
        return self._blends[goal, limit]

    def tilt_of(self, blend: Blend) -> Tilt:
        return as_setting((blend.shares @ self.tilts[: len(blend.shares)]).round(2) + 0.0)

    def method_of(self, blend: Blend) -> Method:
        return self.fitted.method.updated(tilt=self.tilt_of(blend))

    def network_of(self, blend: Blend) -> Network:
        return Network.blend(zip(blend.shares, self.networks, strict=False), blend.offset)


@dataclass(frozen=True, eq=False, kw_only=True)
class Explorer:
    """How candidates are made and trained. Only training and validation nodes have labels here.

    Attributes:
        whole, seen: The graph with the test nodes, and as it is repaired and trained on.
    """

    whole: AttributedGraph
    seen: AttributedGraph
    task: Task
    serve: str
    backbone: Backbone
    protocol: TrainingProtocol

    @serial_blas
    def start(self, family: list[Method], progress: Progress | None) -> list[Candidate]:
        """Each member of a family that gives a graph of its own, trained without sample weights."""
        report(progress, 0.0, f"Fitting {family[0].title}")
        plan, found = family[0].learn(self.task, portion(progress, 0.0, 0.5)), {}
        for done, method in enumerate(family):
            fitted, changes = fit(self.seen, self.task, method, plan)
            if (fingerprint := fitted.graph.fingerprint) not in found:
                start, end = (0.5 + 0.5 * each / len(family) for each in (done, done + 1))
                bare = self.untrained(fitted, changes)
                untilted = np.zeros((1, bare.tilts.shape[1]))
                found[fingerprint] = self.trained(bare, untilted, portion(progress, start, end))
        return list(found.values())

    def untrained(self, fitted: Fitted, changes: Changes) -> Candidate:
        served = fitted.graph if self.serve == DEBIASED else fitted.completed(self.whole)
        views = [(served, np.arange(served.node_count))]
        if self.serve == APPLIED and fitted.needs_group:
            # To be measured as newcomers, the others leave and come back, a batch at a time.
            own = self.whole.ids.get_indexer(self.seen.ids)
            batches = np.random.default_rng(self.task.seed).permutation(len(own)) % _BATCHES
            for stays in (batches != batch for batch in range(_BATCHES)):
                before, after = (each.subgraph(stays) for each in (self.seen, fitted.graph))
                back = replace(fitted, original=before, graph=after).completed(self.whole)
                views.append((back, own[~stays]))
        return Candidate(
            fitted=fitted, changes=changes, served=served, encoder=encoder_of(served), views=views,
            change=amount_changed(self.seen, fitted.graph), networks=[],
            tilts=np.empty((0, len(self.task.groups.names) - 1)),
            logits=np.empty((0, served.node_count)),
        )  # fmt: skip

    def trained(
        self, candidate: Candidate, tilts: np.ndarray, progress: Progress | None
    ) -> Candidate:
        """The candidate with a further network for each of some strengths, trained side by side."""
        task, fitted = self.task, candidate.fitted
        weights = [weigh(self.seen, task.groups, task.split, as_setting(of), 0)[0] for of in tilts]
        folds = Folds.of(self.seen, task.split, self.protocol, task.seed)
        folds = folds.part([0] * len(tilts)).weighted(weights)
        inputs = Inputs.of(fitted.graph, candidate.encoder)
        device = resolve_device(task.device, self.whole.node_count)
        data = TrainingSet(inputs, folds, self.protocol, task.seed, device)
        networks = train_networks(
            data, self.backbone, lambda of: report(progress, of.fraction, f"Trying {fitted.name}")
        )
        logits = np.zeros((len(tilts), self.whole.node_count))
        for graph, nodes in candidate.views:
            inputs = Inputs.of(graph, candidate.encoder, self.serve != RAW)
            logits[:, nodes] = [each.logits(inputs)[nodes] for each in networks]
        return replace(
            candidate,
            networks=candidate.networks + networks,
            tilts=np.vstack([candidate.tilts, tilts]),
            logits=np.vstack([candidate.logits, logits]),
        )

    def bracket(
        self, goal: Goal, limit: float, candidate: Candidate, progress: Progress | None
    ) -> Candidate:
        """Train ladders of strengths against the gap that is left, until a blend lands."""
        measured = [self.whole.group_names.index(name) for name in self.task.groups.names]
        rounds, earlier = min(len(measured) + 1, 6), np.inf
        for done in range(rounds):
            blend = candidate.land(goal, limit)
            excess = goal.excesses(blend, limit)[0]
            # Weights cannot reach a group that the model cannot tell apart.
            if excess <= 0 or excess > (1 - _LEAST_GAIN) * earlier:
                break
            rates = np.ma.masked_invalid(blend.rates[0][:, measured])
            lead = (rates - rates.mean(axis=1, keepdims=True)).mean(axis=0).filled(0)
            way = (lead[0] - lead[1:]) * (-1 if goal.adverse else 1)
            tilts = _untried(blend.shares @ candidate.tilts + _LADDER[:, None] * way, candidate)
            if not len(tilts):
                break
            part = portion(progress, done / rounds, (done + 1) / rounds)
            candidate, earlier = self.trained(candidate, tilts, part), excess
        return candidate

    def narrow(self, candidate: Candidate, blend: Blend, progress: Progress | None) -> Candidate:
        """Train on both sides of a blend's strength, so that it holds for other training too."""
        tilt = blend.shares @ candidate.tilts[: len(blend.shares)]
        if np.abs(candidate.tilts - tilt).max(axis=1).min() <= _NEAR * np.abs(tilt).max():
            return candidate
        tilts = _untried(np.outer([1 - 2 * _NEAR, 1 + 2 * _NEAR], tilt), candidate)
        return self.trained(candidate, tilts, progress) if len(tilts) else candidate


def as_setting(tilt: np.ndarray) -> Tilt:
    return tuple(tilt.tolist()) if len(set(tilt)) > 1 else float(tilt[0])


def _untried(tilts: np.ndarray, candidate: Candidate) -> np.ndarray:
    shrunk = tilts / (np.abs(tilts).max(axis=1, keepdims=True) / LARGEST_TILT).clip(1)
    tried = set(map(tuple, candidate.tilts))
    return np.array(
        [of for of in np.unique(shrunk.round(2) + 0.0, axis=0) if tuple(of) not in tried]
    )
