"""EDITS from end to end: train once, then mask and binarise for any z and r."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairgraph_core._utils.devices import fell_back, resolve_device
from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core._utils.settings import AUTO
from fairgraph_core.graph.encoding import Channels, encode
from fairgraph_core.mitigation import masking
from fairgraph_core.mitigation.candidates import Pairs, counterparts
from fairgraph_core.mitigation.edits import training
from fairgraph_core.mitigation.edits.binarise import Ranking, best_threshold
from fairgraph_core.mitigation.edits.proxies import choose_masked
from fairgraph_core.mitigation.edits.settings import EditsSettings
from fairgraph_core.mitigation.task import Changes, Remarks, Task

MOST_STEERING_CHANNELS = 32


@dataclass(frozen=True)
class EditsPlan:
    """θ and the ranked changes of Ã, with the channels that steered them."""

    task: Task
    steering: Channels
    pairs: Pairs
    theta: pd.Series
    ranking: Ranking
    history: pd.DataFrame
    remarks: Remarks
    fell_back: bool

    def serves(self, method: EditsSettings) -> bool:
        return True

    def changes(self, method: EditsSettings) -> Changes:
        masked = choose_masked(self.task, self.theta, method)
        most = self.task.edges_allowed(method.edge_budget)
        remarks = self.task.bar_to_rewiring(
            method.structure_module, method.edge_budget, needs_bias=method.threshold == AUTO
        )
        if remarks:
            threshold = 1.0
        elif method.threshold == AUTO:
            threshold = self._best_threshold(masked, most)
            remarks = {"no gain": ()} if threshold == 1 else {}
        else:
            threshold = method.threshold
        wanted = self.ranking.count_above(threshold)
        if wanted > most:
            remarks["capped"] = (wanted, most)
        if not method.attribute_module and method.masked not in (AUTO, 0):
            remarks["z unused"] = ()
        if self.fell_back:
            remarks["no card"] = ()
        chosen = {"masked": len(masked) + len(self.task.mask), "threshold": threshold}
        return Changes(
            attributes=self.task.attributes.drop(columns=masked),
            edges=self.pairs.edges_after(self.ranking.pairs[: min(wanted, most)]),
            weights=self.theta.to_dict(),
            causes=masking.causes(self.task, masked),
            history=self.history,
            chosen={name: value for name, value in chosen.items() if getattr(method, name) == AUTO},
            remarks=(self.remarks if wanted else {}) | remarks,
        )

    def _best_threshold(self, masked: list[str], most: int) -> float:
        left = ~self.theta.index.isin(masked)[self.steering.owners]
        values = self.steering.values[:, left] if left.any() else self.steering.values
        values = np.ascontiguousarray(values)
        return best_threshold(self.task, values, self.pairs, self.ranking, most)


def learn_edits(task: Task, settings: EditsSettings, progress: Progress | None) -> EditsPlan:
    if settings.masked != AUTO:
        masking.check_count(task, settings.masked)
    report(progress, 0.0, "Finding candidate edges")
    channels = encode(task.pooled(task.attributes))
    steering = _most_biased(task, channels)
    adds_edges = settings.structure_module and not settings.remove_only
    candidates = counterparts(channels.values, task.groups, settings.candidates * adds_edges)
    pairs = Pairs.of(task.graph, candidates)
    device, rest = resolve_device(task.device, task.graph.node_count), portion(progress, 0.1, 1.0)
    learnt = training.train(task, channels, steering, pairs, settings, device, rest)
    return EditsPlan(
        task=task,
        steering=channels.select(steering),
        pairs=pairs,
        theta=pd.Series(learnt.theta.astype(float).round(6), index=task.attributes.columns),
        ranking=Ranking.of(learnt.delta),
        history=learnt.history,
        remarks={} if steering.all() else {"steered": (steering.sum(), len(steering))},
        fell_back=fell_back(task.device, task.graph.node_count),
    )


def _most_biased(task: Task, channels: Channels) -> np.ndarray:
    """Which channels spread over Ã in training: all, or in a wide table the most biased."""
    excess = (task.bias["structural_bias"] - task.bias["structural_floor"]).to_numpy()
    per_channel = (excess / np.bincount(channels.owners))[channels.owners]
    steering = np.zeros(len(per_channel), dtype=bool)
    steering[np.argsort(-per_channel, kind="stable")[:MOST_STEERING_CHANNELS]] = True
    return steering
