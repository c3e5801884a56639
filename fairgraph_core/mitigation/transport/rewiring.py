"""Greedy rewiring: flip the pairs that help most, a round at a time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairgraph_core._utils.arrays import stable_order
from fairgraph_core._utils.progress import Progress, report
from fairgraph_core._utils.sparse_products import reusing_memory
from fairgraph_core._utils.threads import kernel
from fairgraph_core.mitigation.candidates import Pairs
from fairgraph_core.mitigation.surrogate import as_seen
from fairgraph_core.mitigation.task import Remarks, Task
from fairgraph_core.mitigation.transport.aiming import Aim, chance_of_yes
from fairgraph_core.mitigation.transport.gcn_view import GcnView
from fairgraph_core.mitigation.transport.settings import TransportSettings
from fairgraph_core.mitigation.transport.slices import sliced_loss
from fairgraph_core.mitigation.transport.views import choose_views

# A round's size never depends on the budget, so a smaller budget is a prefix of a larger one.
_ROUND_SHARE_OF_EDGES = 0.005
_ROUND_SHARE_OF_FLIPS = 0.1
_ROUND_SHARE_OF_DEGREE = 0.1
_ROUND_SHARE_OF_LOSS = 0.5  # The gradient is trusted for no more than this.
_PATIENCE = 10
_MOST_ROUNDS = 150
_VIEW_SAMPLE = 10_000
_SAMPLED_SHORTLIST = 500


@dataclass(frozen=True)
class Flips:
    """Pairs in the order they were flipped, and the curves by the number flipped before a round.

    `stopped` says why rewiring ended short of the budget, if it did.
    """

    pairs: np.ndarray
    history: pd.DataFrame
    stopped: Remarks


@reusing_memory()
def rewire(
    task: Task,
    values: np.ndarray,
    pairs: Pairs,
    settings: TransportSettings,
    rng: np.random.Generator,
    progress: Progress | None,
) -> Flips:
    graph, groups = task.graph, task.groups
    budget = task.edges_allowed(settings.edge_budget)
    values = as_seen(values)
    sample, shares = groups.sample(_VIEW_SAMPLE, rng), groups.sizes / groups.sizes.sum()
    aim = None if settings.guide == "none" else Aim(task, rng)
    masses = chance_of_yes(task, rng) if settings.guide == "eo" else None
    degrees = graph.degrees.copy()
    removes = np.where(pairs.linked, np.float32(1), np.float32(-1))  # 0 once a pair is flipped.
    flips = np.empty(0, dtype=np.int64)
    history: dict[int, dict[str, float]] = {}
    stopped: Remarks = {}

    while len(flips) < budget:
        weights, *flipped = pairs.graphs(pairs.linked_after(flips))
        view = GcnView(weights, values, *flipped)
        samples = [view.features.take(nodes, axis=0) for nodes in sample]
        views = choose_views(samples, shares, settings.directions, rng)
        if aim is not None:
            views = aim(views, view.features)
        loss = sliced_loss(view.features, groups, views, masses)
        curves = {"distance": loss.value**0.5, "noise floor": loss.chance**0.5}
        history[len(flips)] = {"step": len(history) + 1} | curves
        report(progress, len(flips) / budget, f"Rewiring, round {len(history)}", **curves)
        if loss.value <= loss.chance:
            stopped = {"at floor": ()}
            break
        if len(history) > _MOST_ROUNDS:
            stopped = {"out of rounds": (_MOST_ROUNDS,)}
            break

        gains = view.pair_gradient(pairs, loss.gradient)
        gains *= removes
        quota = max(_ROUND_SHARE_OF_EDGES * graph.edge_count, _ROUND_SHARE_OF_FLIPS * len(flips), 1)
        chosen = _choose(pairs, gains, degrees, int(quota), _ROUND_SHARE_OF_LOSS * loss.value)
        if not len(chosen) or _has_stalled([each["distance"] for each in history.values()]):
            stopped = {"stalled": ()}
            break
        for ends in (pairs.first, pairs.second):
            np.subtract.at(degrees, ends[chosen], removes[chosen].astype(degrees.dtype))
        removes[chosen] = 0
        flips = np.concatenate([flips, chosen])
        # Otherwise these are still held while the next round makes its own.
        del weights, flipped, view, loss, gains
    return Flips(flips, pd.DataFrame.from_dict(history, orient="index"), stopped)


def _has_stalled(distances: list[float]) -> bool:
    return len(distances) > int(np.argmin(distances)) + _PATIENCE


def _choose(
    pairs: Pairs, gains: np.ndarray, degrees: np.ndarray, quota: int, most_gain: float
) -> np.ndarray:
    """The best pairs for one round, with no node changed so much that its gradient goes stale."""
    stride = 1 + quota // _SAMPLED_SHORTLIST
    sample = gains[::stride]
    shortlist = min(4 * quota // stride, len(sample))
    best = np.flatnonzero(gains >= max(np.partition(sample, -shortlist)[-shortlist], 1e-30))
    best = best[stable_order(-gains[best])]
    allowance = np.maximum(degrees * _ROUND_SHARE_OF_DEGREE, 1).astype(np.int32)
    allowed = np.zeros(len(best), dtype=bool)
    _allow_in_turn(pairs.first[best], pairs.second[best], allowance, allowed)
    chosen = best[allowed][:quota]
    return chosen[: np.searchsorted(gains[chosen].cumsum(), most_gain) + 1]


@kernel
def _allow_in_turn(
    first: np.ndarray, second: np.ndarray, allowance: np.ndarray, allowed: np.ndarray
) -> None:
    for pair in range(len(first)):
        if allowance[first[pair]] > 0 and allowance[second[pair]] > 0:
            allowed[pair] = True
            allowance[first[pair]] -= 1
            allowance[second[pair]] -= 1
