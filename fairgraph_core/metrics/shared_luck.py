"""How much linked people's answers move together, by a jackknife over their neighbours.

A model that reads a person's neighbours gives a whole community the same luck. Test nodes of one
graph all share it, so their number overstates what they say about another set of people.
"""

import numpy as np

from fairgraph_core.graph import UNKNOWN

ROUNDS = 24
KEPT_SHARE = 0.8
_SHARES = np.linspace(0.05, 0.95, 19)


def inflations(scores: np.ndarray, rescored: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A gap's variance over that among independent people, at each of some shares of yes.

    `rescored` is rounds × people: the scores once a random part of the graph has been taken out,
    and NaN for those who were. The group that is affected most counts.
    """
    known = groups != UNKNOWN
    scores, rescored = scores[known], rescored[:, known]
    _, places, sizes = np.unique(groups[known], return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return np.ones(len(_SHARES))
    members = places[:, None] == np.arange(len(sizes))
    contrasts = members / sizes - ~members / (len(places) - sizes)
    stays = ~np.isnan(rescored) / KEPT_SHARE

    def covariances(effects: np.ndarray) -> np.ndarray:
        return (effects @ contrasts).var(0, ddof=1) - effects.var(0, ddof=1) @ contrasts**2

    found = []
    for cut in np.quantile(scores, 1 - _SHARES):
        rates = (np.bincount(places, scores >= cut) / sizes)[places]
        before, after = ((each >= cut) - rates for each in (scores, rescored))
        # People leave independently, so the second term is only the first one's noise.
        shared = covariances(stays * after) - covariances(stays * before)
        alone = before**2 @ contrasts**2 * (1 - KEPT_SHARE) / KEPT_SHARE
        found.append(1 + np.max(shared[alone > 0] / alone[alone > 0], initial=0))
    return np.array(found)


def inflation_at(curve: np.ndarray, share: float) -> float:
    return float(np.interp(share, _SHARES, curve))
