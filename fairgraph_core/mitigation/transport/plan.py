"""Transport repair from end to end."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core.graph.encoding import encode, has_indicators
from fairgraph_core.mitigation.candidates import Pairs, counterparts
from fairgraph_core.mitigation.labels import with_both_classes
from fairgraph_core.mitigation.surrogate import MOST_CHANNELS, condensed
from fairgraph_core.mitigation.task import Changes, Remarks, Task
from fairgraph_core.mitigation.transport.repair import repair
from fairgraph_core.mitigation.transport.rewiring import Flips, rewire
from fairgraph_core.mitigation.transport.settings import TransportSettings


@dataclass(frozen=True)
class TransportPlan:
    """The changes to the attributes, and the flips in order."""

    task: Task
    repaired: Changes
    rewired: tuple[Pairs, Flips] | None = None

    def serves(self, method: TransportSettings) -> bool:
        if self.rewired is None:
            return bool(_bar_to_rewiring(self.task, method))
        _, flips = self.rewired
        allowed = self.task.edges_allowed(method.edge_budget)
        return bool(flips.stopped) or allowed <= len(flips.pairs)

    def changes(self, method: TransportSettings) -> Changes:
        if (barred := _bar_to_rewiring(self.task, method)) or self.rewired is None:
            return replace(self.repaired, remarks=barred)
        pairs, flips = self.rewired
        allowed = self.task.edges_allowed(method.edge_budget)
        return replace(
            self.repaired,
            edges=pairs.edges_after(flips.pairs[:allowed]),
            history=flips.history[flips.history.index < allowed].reset_index(drop=True),
            remarks=self.repaired.remarks | (flips.stopped if len(flips.pairs) < allowed else {}),
        )


def learn_transport(
    task: Task, settings: TransportSettings, progress: Progress | None
) -> TransportPlan:
    labels = None if settings.guide == "none" else with_both_classes(task.labels)
    repair_rng, rewire_rng = np.random.default_rng(task.seed).spawn(2)
    repaired = _repair_attributes(task, settings, repair_rng, portion(progress, 0.0, 0.25))
    if _bar_to_rewiring(task, settings):
        return TransportPlan(task, repaired)

    report(progress, 0.25, "Finding candidate edges")
    values = encode(task.pooled(repaired.attributes)).values
    if values.shape[1] > MOST_CHANNELS:
        repaired = replace(repaired, remarks={"condensed": (values.shape[1], MOST_CHANNELS)})
        values = condensed(values, [task.graph.weights], task.groups.members, labels)
    candidates = counterparts(values, task.groups, settings.candidates * (not settings.remove_only))
    pairs = Pairs.of(task.graph, candidates)
    flips = rewire(task, values, pairs, settings, rewire_rng, portion(progress, 0.3, 1.0))
    return TransportPlan(task, repaired, (pairs, flips))


def _repair_attributes(
    task: Task, settings: TransportSettings, rng: np.random.Generator, progress: Progress | None
) -> Changes:
    attributes = task.attributes
    left_alone = _left_alone(task, settings)
    names = attributes.columns.drop(list(left_alone))
    if names.empty:
        return Changes(attributes=attributes, causes=left_alone)
    repaired, values = repair(
        attributes[names], task.groups, settings.strength, settings.repair_rounds, rng, progress
    )
    moved = "repaired" if settings.strength == 1 else "partly repaired"
    causes = {
        name: "unmoved" if repaired[name].equals(attributes[name]) else moved for name in names
    }
    attributes = pd.concat([attributes[list(left_alone)], repaired], axis=1)[attributes.columns]
    return Changes(attributes=attributes, values=values, causes=causes | left_alone)


def _left_alone(task: Task, settings: TransportSettings) -> dict[str, str]:
    """The attributes that are not repaired, each with the cause."""
    attributes = task.attributes
    if not settings.attribute_module:
        return dict.fromkeys(attributes, "repair off")
    if settings.strength == 0:
        return dict.fromkeys(attributes, "no strength")
    if settings.skip_unbiased and not task.audit.attributes_biased:
        return dict.fromkeys(attributes, "no bias")
    causes = dict.fromkeys(task.keep, "must keep")
    for name, flagged in task.bias["attribute_flagged"].items():
        # Evening out chance differences between many levels would move many people for nothing.
        if settings.skip_unbiased and not flagged and has_indicators(attributes[name]):
            causes[name] = "unflagged"
    return causes


def _bar_to_rewiring(task: Task, settings: TransportSettings) -> Remarks:
    needs_bias = settings.skip_unbiased and settings.guide == "none"
    return task.bar_to_rewiring(settings.structure_module, settings.edge_budget, needs_bias)
