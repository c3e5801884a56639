"""Transport repair from end to end."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core.graph.encoding import encode, has_indicators
from fairgraph_core.graph.propagation import propagate, propagation_operator
from fairgraph_core.mitigation.candidates import Pairs, counterparts
from fairgraph_core.mitigation.linear_algebra import principal_axes
from fairgraph_core.mitigation.task import Changes, Remarks, Task
from fairgraph_core.mitigation.transport.repair import repair
from fairgraph_core.mitigation.transport.rewiring import Flips, rewire
from fairgraph_core.mitigation.transport.settings import TransportSettings

MOST_CHANNELS = 32


@dataclass(frozen=True)
class TransportPlan:
    """The repaired attributes, and the flips in order."""

    task: Task
    attributes: pd.DataFrame
    causes: dict[str, str]
    rewired: tuple[Pairs, Flips] | None
    remarks: Remarks

    def serves(self, method: TransportSettings) -> bool:
        if self.rewired is None:
            return bool(_bar_to_rewiring(self.task, method))
        _, flips = self.rewired
        allowed = self.task.edges_allowed(method.edge_budget)
        return bool(flips.stopped) or allowed <= len(flips.pairs)

    def changes(self, method: TransportSettings) -> Changes:
        edges, history = self.task.graph.edges, pd.DataFrame({"step": [], "distance": []})
        barred = _bar_to_rewiring(self.task, method)
        remarks = barred or self.remarks
        if self.rewired is not None and not barred:
            pairs, flips = self.rewired
            allowed = self.task.edges_allowed(method.edge_budget)
            edges = pairs.edges_after(flips.pairs[:allowed])
            history = flips.history[flips.history.index < allowed].reset_index(drop=True)
            if len(flips.pairs) < allowed:
                remarks = remarks | flips.stopped
        return Changes(
            attributes=self.attributes,
            edges=edges,
            causes=self.causes,
            history=history,
            remarks=remarks,
        )


def learn_transport(
    task: Task, settings: TransportSettings, progress: Progress | None
) -> TransportPlan:
    repair_rng, rewire_rng = np.random.default_rng(task.seed).spawn(2)
    attributes = task.attributes
    left_alone = _left_alone(task, settings)
    names = attributes.columns.drop(list(left_alone))
    if len(names):
        repaired = repair(
            attributes[names], task.groups.members, settings.strength, settings.repair_rounds,
            repair_rng, portion(progress, 0.0, 0.25),
        )  # fmt: skip
        attributes = pd.concat([attributes[list(left_alone)], repaired], axis=1)[attributes.columns]
    causes = dict.fromkeys(names, "repaired") | left_alone
    if _bar_to_rewiring(task, settings):
        return TransportPlan(task, attributes, causes, None, {})

    report(progress, 0.25, "Finding candidate edges")
    values = encode(task.pooled(attributes)).values
    remarks: Remarks = {}
    if values.shape[1] > MOST_CHANNELS:
        remarks["condensed"] = (values.shape[1], MOST_CHANNELS)
        values = _condensed(task, values)
    candidates = counterparts(values, task.groups, settings.candidates * (not settings.remove_only))
    pairs = Pairs.of(task.graph, candidates)
    flips = rewire(task, values, pairs, settings, rewire_rng, portion(progress, 0.3, 1.0))
    return TransportPlan(task, attributes, causes, (pairs, flips), remarks)


def _left_alone(task: Task, settings: TransportSettings) -> dict[str, str]:
    """The attributes that are not repaired, each with the cause."""
    attributes = task.attributes
    if not settings.attribute_module or settings.strength == 0:
        return dict.fromkeys(attributes, "repair off")
    if settings.skip_unbiased and not task.audit.attributes_biased:
        return dict.fromkeys(attributes, "no bias")
    causes = dict.fromkeys(task.keep, "must keep")
    for name, flagged in task.bias["attribute_flagged"].items():
        # Evening out chance differences between many levels would move many people for nothing.
        if settings.skip_unbiased and not flagged and has_indicators(attributes[name]):
            causes[name] = "unflagged"
    return causes


def _bar_to_rewiring(task: Task, settings: TransportSettings) -> Remarks:
    if task.edges_allowed(settings.edge_budget) == 0:
        return {"no budget": ()}
    return task.bar_to_rewiring(settings.structure_module, settings.skip_unbiased)


def _condensed(task: Task, values: np.ndarray) -> np.ndarray:
    """Principal components, led by the directions in which the groups' means differ after hops."""
    members = task.groups.members
    contrasts = np.zeros((len(values), len(members) - 1), dtype=np.float32)
    contrasts[members[0]] = -1 / len(members[0])
    for column, nodes in enumerate(members[1:]):
        contrasts[nodes, column] = 1 / len(nodes)
    operator = propagation_operator(task.graph.adjacency, alpha=1.0, self_loops=True)
    gaps = values.T @ np.hstack(propagate(operator, contrasts, 2)[1:])
    leading = np.linalg.svd(gaps, full_matrices=False)[0][:, : MOST_CHANNELS // 2]
    axes = np.linalg.qr(np.hstack([leading, principal_axes(values, MOST_CHANNELS)]))[0]
    condensed = values @ axes[:, :MOST_CHANNELS]
    return (condensed - condensed.mean(axis=0)) / condensed.std(axis=0).clip(1e-3)
