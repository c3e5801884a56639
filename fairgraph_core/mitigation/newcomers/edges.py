"""New people's edges: doing for each what rewiring did for people like them.

Whatever method rewired the graph, it moved each group's attributes, as they stand after two hops
of a GCN, from one distribution to another. That quantile map gives a newcomer a target, and their
own edges are flipped to reach it. Nothing is taken from the batch's own distribution, so this
serves one person as it does many.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fairgraph_core._utils.sparse_products import multiply
from fairgraph_core._utils.threads import kernel
from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.graph import adjacency_from_edges
from fairgraph_core.mitigation.candidates import counterparts_among
from fairgraph_core.mitigation.newcomers.draws import Draws
from fairgraph_core.mitigation.newcomers.joint_map import quantile_table
from fairgraph_core.mitigation.stand_in import MOST_CHANNELS, condensed

P = dict(rounds=3, kappa=0.5, dose=1.0, cand=1.0, white=0.0)
_LARGEST_VALUE = 5.0


@dataclass(frozen=True)
class Rewired:
    """The old people's groups and edges, before and after debiasing."""

    groups: MeasuredGroups
    before: sparse.csr_array
    after: sparse.csr_array


def rewire_newcomers(
    old: Rewired,
    values: np.ndarray,
    codes: np.ndarray,
    brought: sparse.csr_array,
    candidates: int,
    draws: Draws,
) -> sparse.csr_array:
    count, members = len(old.groups.codes), old.groups.members
    if values.shape[1] > MOST_CHANNELS:
        values = condensed(values, [old.before, old.after], members)
    values = values.clip(-_LARGEST_VALUE, _LARGEST_VALUE)
    values = np.hstack([values, np.ones((len(values), 1), dtype=np.float32)])

    was, became = (_hops([each], values[:count])[1] for each in (old.before, old.after))
    start = _hops([old.before, brought], values)[1][count:]
    unit = was.std(axis=0).clip(1e-2)
    metric = np.diag(1 / unit)
    if P["white"]:
        from fairgraph_core.mitigation.linear_algebra import matrix_power

        z = (was - was.mean(0)) / unit
        metric = metric @ matrix_power(z.T @ z / len(z) + P["white"] * np.eye(len(unit)), -0.5)
    metric = metric.astype(np.float32)
    touched = np.diff((old.before != old.after).indptr)
    degrees, new_degrees = np.diff(old.before.indptr) + 1, np.diff(brought.indptr)[count:] + 1
    wanted, doses = np.zeros_like(start), np.zeros(len(start))
    for group, nodes in enumerate(members):
        own = codes == group
        moved = np.empty((len(nodes), values.shape[1]), dtype=np.float32)
        for channel in range(values.shape[1]):
            table = quantile_table(np.sort(was[nodes, channel]), np.sort(became[nodes, channel]))
            wanted[own, channel] = np.interp(start[own, channel], *table)
            moved[:, channel] = np.interp(was[nodes, channel], *table)
        rate = touched[nodes].sum() / max(
            np.linalg.norm(moved @ metric, axis=1) @ degrees[nodes], 1e-9
        )
        doses[own] = rate * np.linalg.norm(wanted[own] @ metric, axis=1) * new_degrees[own]
    doses = np.floor(P["dose"] * doses + draws("flips")).astype(np.int64)
    target = start + wanted

    counts = np.where(doses > 0, P["cand"] * candidates * (1 + doses / 5), 0).astype(int)
    look = counterparts_among(
        values[:count], old.groups, values[count:], codes, counts, draws("shard")
    )
    pairs = 2 * brought[count:] + look
    linked = pairs.data >= 2
    first = np.repeat(np.arange(len(codes)), np.diff(pairs.indptr))
    second = pairs.indices
    free = np.ones(len(first), dtype=bool)
    now = brought
    flips = np.zeros(len(first), dtype=bool)
    for done in range(P["rounds"]):
        once, twice, scale = _hops([old.after, now], values)
        allowed = -(-doses // (P["rounds"] - done))
        before = allowed.copy()
        chosen = _choose(
            pairs.indptr,
            second,
            np.where(linked, -1, 1) * free,
            (once * scale) @ metric,
            twice[count:] @ metric,
            scale[count:, 0],
            (target - twice[count:]) @ metric,
            allowed,
            P["kappa"],
        )
        doses -= before - allowed
        free &= ~chosen
        flips |= chosen
        now = (
            brought
            != adjacency_from_edges(
                np.column_stack([first[flips] + count, second[flips]]), len(values)
            )
        ).astype(np.float32)
    return now


def _hops(parts, values):
    degrees = np.ones(len(values), dtype=np.float32)
    for part in parts:
        degrees[: part.shape[0]] += np.diff(part.indptr)
    scale = degrees[:, None] ** -0.5
    hops = [values]
    for _ in range(2):
        sent = scale * hops[-1]
        got = sent.copy()
        for part in parts:
            got[: part.shape[0]] += multiply(part, sent[: part.shape[0]])
        hops.append(got * scale)
    return hops[1], hops[2], scale


@kernel
def _choose(starts, others, signs, sent, own, scales, wanted, allowed, kappa):
    chosen = np.zeros(len(others), dtype=np.bool_)
    for node in range(len(allowed)):
        if allowed[node] == 0:
            continue
        a, b = starts[node], starts[node + 1]
        steps = np.empty((b - a, sent.shape[1]), dtype=np.float32)
        for pair in range(a, b):
            scale = max(scales[node] ** -2 + signs[pair], 1.0) ** -0.5
            for c in range(sent.shape[1]):
                steps[pair - a, c] = signs[pair] * scale * sent[others[pair], c] + own[node, c] * (
                    scale / scales[node] - 1
                )
        left = wanted[node].copy()
        costs = kappa / 2 * (steps * steps).sum(axis=1)
        gains = (steps * left).sum(axis=1) - costs
        for place in np.argsort(-gains):
            if gains[place] <= 0 or allowed[node] == 0:
                break
            if (steps[place] * left).sum() > costs[place]:
                left -= steps[place]
                chosen[a + place] = True
                allowed[node] -= 1
    return chosen
