"""The design effect: how many linked people say as much about a gap as one independent person.

Linked people's answers go together for two reasons. A model reads their neighbours, which a
jackknife measures. And a community may share a trait, which a cluster-robust variance measures.
Each also sees some of the other, so the larger one counts.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtri, stdtrit

from fairgraph_core._utils.threads import map_threads
from fairgraph_core.graph import UNKNOWN, AttributedGraph
from fairgraph_core.metrics.intervals import RISK

ROUNDS = 24
KEPT_SHARE = 0.8
_SHARES = np.linspace(0.05, 0.95, 19)
# One network cannot show how a community of this share varies, so it is taken to be there always.
_PERMANENT_FROM = 0.2


def jackknife_curve(scores: np.ndarray, rescored: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A gap's variance over that among independent people, at each of some shares of yes.

    `rescored` is rounds × people: the scores once a random part of the graph has been taken out,
    and NaN for those who were. The group that is affected most counts.
    """
    known = groups != UNKNOWN
    scores, rescored = scores[known], rescored[:, known]
    codes, contrasts = _contrasts(groups[known])
    if contrasts.shape[1] < 2:
        return np.ones(len(_SHARES))
    stays = ~np.isnan(rescored) / KEPT_SHARE

    def covariances(effects: np.ndarray) -> np.ndarray:
        return (effects @ contrasts).var(0, ddof=1) - effects.var(0, ddof=1) @ contrasts**2

    def at(cut: float) -> float:
        rates = (np.bincount(codes, scores >= cut) / np.bincount(codes))[codes]
        before, after = ((each >= cut) - rates for each in (scores, rescored))
        # People leave independently, so the second term is only the first one's noise.
        shared = covariances(stays * after) - covariances(stays * before)
        alone = before**2 @ contrasts**2 * (1 - KEPT_SHARE) / KEPT_SHARE
        return 1 + np.max(shared[alone > 0] / alone[alone > 0], initial=0)

    return np.array(map_threads(at, np.quantile(scores, 1 - _SHARES)))


def at_share(curve: np.ndarray, share: float) -> float:
    return float(np.interp(share, _SHARES, curve))


def find_communities(graph: AttributedGraph) -> np.ndarray:
    """Each node's Louvain community. Those that are taken as permanent have negative numbers.

    Links that were made by similarity follow from the attributes, and join no real community.
    """
    from sknetwork.clustering import Louvain

    if not graph.edge_count or any(each.kind == "similarity" for each in graph.notices):
        return np.arange(graph.node_count)
    louvain = Louvain(random_state=0, return_probs=False, return_aggregate=False)
    found = louvain.fit_predict(sparse.csr_matrix(graph.adjacency, copy=True))
    is_permanent = np.bincount(found)[found] > _PERMANENT_FROM * graph.node_count
    return np.where(is_permanent, -1 - found, found)


def cluster_robust(yes: np.ndarray, groups: np.ndarray, communities: np.ndarray) -> float:
    """A gap's CR2 variance over that among independent people, widened as Student's t widens it."""
    known = groups != UNKNOWN
    codes, contrasts = _contrasts(groups[known])
    if contrasts.shape[1] < 2:
        return 1.0
    found = communities[known]
    people = pd.DataFrame({"yes": yes[known], "group": codes, "stratum": found.clip(max=0)})
    people["cluster"] = pd.factorize(np.where(found < 0, -1 - np.arange(len(found)), found))[0]
    stratum = people.groupby(["stratum", "group"])["yes"]
    cluster = people.groupby(["cluster", "group"])["yes"]
    leverage = cluster.transform("size") / stratum.transform("size")
    residuals = (people["yes"] - stratum.transform("mean")) / np.sqrt(1 - leverage.clip(upper=0.9))
    alone = (people["yes"] - people.groupby("group")["yes"].transform("mean")).to_numpy() ** 2
    effects = []
    for contrast in contrasts.T:
        sums, weights = (
            np.bincount(people["cluster"], each) for each in (residuals * contrast, contrast**2)
        )
        freedom = max(weights.sum() ** 2 / (weights**2).sum() - 1, 2)
        widening = (stdtrit(freedom, RISK) / ndtri(RISK)) ** 2
        effects.append(widening * (sums**2).sum() / max(alone @ contrast**2, 1e-300))
    return float(max(1, *effects))


def _contrasts(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each person's index among the groups, and their weight in each group's gap to the rest."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    members = codes[:, None] == np.arange(len(sizes))
    return codes, members / sizes - ~members / (len(codes) - sizes).clip(1)
