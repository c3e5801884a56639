"""New people's edges: doing for each what rewiring did for people like them.

Whatever method rewired the graph, it took each group's attributes, as they stand after two hops of
a GCN, some way towards everyone's. That gives a newcomer a direction and a distance, and their own
edges are flipped to cover it. Nothing is taken from the batch's own distribution, so this serves
one person as it does many.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fairgraph_core._utils.sparse_products import multiply
from fairgraph_core._utils.threads import kernel
from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.graph import adjacency_from_edges
from fairgraph_core.graph.propagation import strengths_of
from fairgraph_core.graph.ties import entries
from fairgraph_core.mitigation.candidates import between_joined_kinds, counterparts_among
from fairgraph_core.mitigation.newcomers.batch import Batch
from fairgraph_core.mitigation.newcomers.draws import Draws
from fairgraph_core.mitigation.newcomers.joint_map import quantile_table
from fairgraph_core.mitigation.surrogate import MOST_CHANNELS, as_seen, condensed

_MOST_CHANGE = 3  # Times the share of edges that was changed in the person's group.
_OVERSHOOT = 1.3  # Some people have no edge that leads their way, so the others go further.
_SAMPLE = 10_000


@dataclass(frozen=True)
class Rewired:
    """The old people's groups, their weights before and after debiasing, and their real links."""

    groups: MeasuredGroups
    before: sparse.csr_array
    after: sparse.csr_array
    linked: sparse.csr_array


def rewire_newcomers(
    old: Rewired,
    values: np.ndarray,
    codes: np.ndarray,
    batch: Batch,
    candidates: int,
    draws: Draws,
) -> sparse.csr_array:
    """The edges that the new people brought, rewired.

    `values` covers the old nodes and then the new ones, whose groups are `codes`.
    """
    count, linked, ties = len(old.groups.codes), batch.edges, batch.ties
    brought = linked if ties is None else ties.weights_on(linked)
    if values.shape[1] > MOST_CHANNELS:
        values = condensed(values, [old.before, old.after], old.groups.members)
    values = as_seen(values)
    new = slice(count, None)
    start = _two_hops(old.before, brought, values, new)[0]
    wanted, unit = _moves(old, values[:count], start, codes)
    now, sent, degrees = _two_hops(old.after, brought, values, new)
    aims = wanted / unit / np.linalg.norm(wanted / unit, axis=1, keepdims=True).clip(1e-9)
    distances = ((start + _OVERSHOOT * wanted - now) / unit * aims).sum(axis=1)

    links = 1 + np.diff(brought.indptr[new])
    allowed = np.ceil(_MOST_CHANGE * _changed_shares(old)[codes] * links).astype(np.int64)
    looks = np.where(allowed > 0, candidates * (1 + allowed // 5), 0)
    alike = counterparts_among(
        values[:count], old.groups, values[new], codes, looks, draws("shard")
    )
    offered = np.column_stack(alike.nonzero()) + np.array([count, 0])
    offered = offered if ties is None else between_joined_kinds(old.linked, ties.kinds, offered)
    pairs = (2 * linked + adjacency_from_edges(offered, len(values)))[new]
    ends = np.column_stack(pairs.tocoo().coords) + np.array([count, 0])
    typical = 1 if ties is None else ties.typical(ends[:, 1], ends[:, 0])
    signs = np.where(pairs.data >= 2, -entries(brought, *ends.T), typical)
    flipped = _choose(
        pairs.indptr, pairs.indices, signs, sent / unit, now / unit, degrees, aims, distances,
        allowed, draws("flips"),
    )  # fmt: skip
    return (linked != adjacency_from_edges(ends[flipped], len(values))).astype(np.float32)


def _moves(
    old: Rewired, values: np.ndarray, start: np.ndarray, codes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How far each new person should move in each channel, and the channels' spread.

    That is the way from their rank in their group to the same quantile of everyone, less what
    rewiring left of that way.
    """
    nobody = sparse.csr_array(old.before.shape, dtype=np.float32)
    known = old.groups.known[:: -(-len(old.groups.known) // _SAMPLE)]
    samples = old.groups.sample(_SAMPLE, np.random.default_rng(0))
    wanted = np.zeros_like(start)
    for edges, sign in ((old.after, -1), (old.before, 1)):
        spread = _two_hops(edges, nobody, values, slice(None))[0]
        pooled = np.sort(spread[known].T)
        for group in np.unique(codes[codes >= 0]):
            own = codes == group
            for channel, ranked in enumerate(np.sort(spread[samples[group]].T)):
                table = quantile_table(ranked, pooled[channel])
                wanted[own, channel] += sign * np.interp(start[own, channel], *table)
    return wanted, pooled.std(axis=1).clip(1e-2)


def _changed_shares(old: Rewired) -> np.ndarray:
    """For each group, the share of its edges that was flipped, and last a 0 for no group."""
    flipped, degrees = (np.diff(each.indptr) for each in (old.before != old.after, old.before))
    shares = [flipped[nodes].sum() / (degrees[nodes] + 1).sum() for nodes in old.groups.members]
    return np.array([*shares, 0])


def _two_hops(
    old: sparse.csr_array, brought: sparse.csr_array, values: np.ndarray, rows: slice
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For some rows, S²X and 1 + the degree, and between them what each node sends in hop two.

    The two sets of edges stay apart, since adding them up would cost more than the products.
    """
    count = old.shape[0]
    degrees = 1 + strengths_of(brought)
    degrees[:count] += strengths_of(old)
    scale = degrees[:, None] ** -0.5

    def received(sent: np.ndarray, with_old: bool) -> np.ndarray:
        total = sent + multiply(brought, sent)
        if with_old:
            total[:count] += multiply(old, sent[:count])
        return total * scale

    sent = scale * received(scale * values, with_old=True)
    return received(sent, with_old=rows.start is None)[rows], sent, degrees[rows]


@kernel
def _choose(
    starts: np.ndarray,
    others: np.ndarray,
    signs: np.ndarray,
    sent: np.ndarray,
    own: np.ndarray,
    degrees: np.ndarray,
    aims: np.ndarray,
    distances: np.ndarray,
    allowed: np.ndarray,
    draws: np.ndarray,
) -> np.ndarray:
    """Each person's flips, those that point most nearly their way first.

    One edge often moves a person further than they should go. It is then taken by chance, so
    that people cover their distances on average.
    """
    chosen = np.zeros(len(others), dtype=np.bool_)
    for node in range(len(allowed)):
        first, left = starts[node], distances[node]
        gains = np.zeros(starts[node + 1] - first)
        cosines = np.zeros_like(gains)
        for pair in range(len(gains)):
            sign, other = signs[first + pair], others[first + pair]
            scale = max(degrees[node] + sign, 1) ** -0.5
            shrinking, square = scale * degrees[node] ** 0.5 - 1, 1e-12
            for channel in range(sent.shape[1]):
                step = sign * scale * sent[other, channel] + shrinking * own[node, channel]
                gains[pair] += step * aims[node, channel]
                square += step * step
            cosines[pair] = gains[pair] / square**0.5
        for pair in np.argsort(-cosines)[: allowed[node]]:
            if gains[pair] <= 0 or left < draws[node] * gains[pair]:
                break
            left -= gains[pair]
            chosen[first + pair] = True
    return chosen
