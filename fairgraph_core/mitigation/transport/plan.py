"""Transport repair from end to end."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core.graph.encoding import encode, has_indicators
from fairgraph_core.graph.propagation import propagate, propagation_operator
from fairgraph_core.mitigation.candidates import Pairs, counterparts
from fairgraph_core.mitigation.linear_algebra import principal_axes
from fairgraph_core.mitigation.methods import Transport
from fairgraph_core.mitigation.task import Changes, Task
from fairgraph_core.mitigation.transport.repair import repair
from fairgraph_core.mitigation.transport.rewiring import Flips, rewire

MOST_CHANNELS = 32
_REPAIRED = "Its values were shifted until the groups' distributions match."


@dataclass(frozen=True)
class TransportPlan:
    """The repaired attributes, and the flips in order."""

    task: Task
    attributes: pd.DataFrame
    reasons: dict[str, str]
    rewired: tuple[Pairs, Flips] | None
    notes: tuple[str, ...]

    def serves(self, method: Transport) -> bool:
        if self.rewired is None:
            return bool(_why_not_rewire(self.task, method))
        _, flips = self.rewired
        return bool(flips.stopped) or self.task.edges_allowed(method.edge_budget) <= len(
            flips.pairs
        )

    def changes(self, method: Transport) -> Changes:
        edges, history = self.task.graph.edges, pd.DataFrame({"step": [], "distance": []})
        notes = (skipped,) if (skipped := _why_not_rewire(self.task, method)) else self.notes
        if self.rewired is not None and not skipped:
            pairs, flips = self.rewired
            allowed = self.task.edges_allowed(method.edge_budget)
            edges = pairs.edges_after(flips.pairs[:allowed])
            history = flips.history[flips.history.index < allowed].reset_index(drop=True)
            if len(flips.pairs) < allowed:
                notes += (f"Rewiring stopped short of its budget: {flips.stopped}.",)
        return Changes(
            attributes=self.attributes,
            edges=edges,
            reasons=self.reasons,
            history=history,
            notes=notes,
        )


def learn_transport(task: Task, settings: Transport, progress: Progress | None) -> TransportPlan:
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
    reasons = dict.fromkeys(names, _REPAIRED) | left_alone
    if _why_not_rewire(task, settings):
        return TransportPlan(task, attributes, reasons, None, ())

    report(progress, 0.25, "Finding candidate edges")
    values = encode(task.pooled(attributes)).values
    notes = []
    if values.shape[1] > MOST_CHANNELS:
        notes.append(
            f"Rewiring saw the {values.shape[1]} channels through {MOST_CHANNELS} components."
        )
        values = _condensed(task, values)
    candidates = counterparts(values, task.groups, settings.candidates * (not settings.remove_only))
    pairs = Pairs.of(task.graph, candidates)
    flips = rewire(task, values, pairs, settings, rewire_rng, portion(progress, 0.3, 1.0))
    return TransportPlan(task, attributes, reasons, (pairs, flips), tuple(notes))


def _left_alone(task: Task, settings: Transport) -> dict[str, str]:
    """The attributes that are not repaired, each with the reason."""
    attributes = task.attributes
    if not settings.attribute_module or settings.strength == 0:
        return dict.fromkeys(attributes, "Attribute repair was switched off.")
    if settings.skip_unbiased and not task.audit.attributes_biased:
        return dict.fromkeys(attributes, "The audit found no bias in the attributes.")
    reasons = dict.fromkeys(task.keep, "")
    for name, flagged in task.bias["attribute_flagged"].items():
        # Evening out chance differences between many levels would move many people for nothing.
        if settings.skip_unbiased and not flagged and has_indicators(attributes[name]):
            reasons[name] = "The groups differ in it no more than by chance."
    return reasons


def _why_not_rewire(task: Task, settings: Transport) -> str:
    if task.edges_allowed(settings.edge_budget) == 0:
        return "The edge budget allows no change to the edges."
    return task.why_not_rewire(settings.structure_module, settings.skip_unbiased)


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
