"""Whether a batch of new people is unlike those whom a repair was fitted on."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtri

from fairgraph_core.graph import AttributedGraph
from fairgraph_core.graph.encoding import as_numbers, is_category

LINKS = "links"

_FALSE_ALARMS = 0.01  # For a whole batch.
_LEAST_GAP = 0.1  # A smaller one can be certain in a large batch, and still does not matter.
_MOST_OLD = 10_000
_MOST_LINKS = 200_000
_DEGREE_RANGE = 1.25
_LEAST_MIXING_CHANGE = 0.08


def drifted_columns(graph: AttributedGraph, new: pd.DataFrame, groups: pd.Series) -> list[str]:
    """The columns of some new people that have moved, and the sensitive one if its mix has."""
    old_codes, codes = graph.group_codes, groups.cat.codes.to_numpy()
    people = graph.is_person
    names = drifted(graph.attributes.loc[people, new.columns], old_codes[people], new, codes)
    if (codes >= 0).any():
        frames = (graph.groups.dropna().to_frame(), groups.dropna().to_frame())
        names += drifted(frames[0], old_codes[old_codes >= 0], frames[1], codes[codes >= 0])
    return list(dict.fromkeys(names))


def links_drifted(
    graph: AttributedGraph, links: sparse.csr_array, groups: pd.Series, rows: np.ndarray
) -> bool:
    """Whether some `rows` of the new people have other numbers of links, or mix otherwise.

    `links` are those that the new people brought. Where people link to a share of all there are,
    they have more links as the graph grows, and that is no drift.
    """
    if not len(rows):
        return False
    codes, deviations = np.append(graph.group_codes, groups.cat.codes), -ndtri(_FALSE_ALARMS / 4)
    old, new = np.flatnonzero(graph.is_person), graph.node_count + rows
    before, now = graph.degrees[old], np.diff(links.indptr)[new]
    noise = deviations * np.sqrt(before.var() / len(old) + max(before.var(), now.var()) / len(new))
    most = before.mean() * _DEGREE_RANGE * len(codes) / graph.node_count
    if not before.mean() / _DEGREE_RANGE - noise <= now.mean() <= most + noise:
        return True
    sample = old[:: 1 + before.sum() // _MOST_LINKS]
    was, was_variance = _within_group(graph.adjacency[sample], codes[sample], codes)
    share, variance = _within_group(links[new], codes[new], codes)
    noise = deviations * np.sqrt(2 * (was_variance + variance))  # A link has two ends.
    return bool(abs(share - was) > max(noise, _LEAST_MIXING_CHANGE))


def _within_group(
    rows: sparse.csr_array, own: np.ndarray, codes: np.ndarray
) -> tuple[float, float]:
    """The share of some people's links that stay in their group, and its variance."""
    owners, others = np.repeat(np.arange(len(own)), np.diff(rows.indptr)), codes[rows.indices]
    known = (own[owners] >= 0) & (others >= 0)
    if not known.any():
        return np.nan, np.nan
    same = (own[owners] == others)[known]
    by_person = np.bincount(owners[known], same - same.mean())
    return same.mean(), max((by_person**2).sum(), len(same) / 4) / len(same) ** 2


def drifted(
    old: pd.DataFrame, old_codes: np.ndarray, new: pd.DataFrame, new_codes: np.ndarray
) -> list[str]:
    """The columns whose distribution has moved, over everyone or within a group.

    The measure is the Kolmogorov–Smirnov distance, with its large-sample limit. A category's
    levels are ordered by how common they were, and a missing value counts as the highest.
    """
    step = -(-len(old) // _MOST_OLD)
    old, old_codes = old[::step], old_codes[::step]
    strata = [(np.ones(len(old), dtype=bool), np.ones(len(new), dtype=bool))]
    for code in np.intersect1d(old_codes[old_codes >= 0], new_codes):
        strata.append((old_codes == code, new_codes == code))
    limit = np.sqrt(np.log(2 * len(strata) * old.shape[1] / _FALSE_ALARMS) / 2)

    def has_moved(name: str) -> bool:
        before, now = _ordered(old[name], new[name])
        return any(_differ(before[were], now[are], limit) for were, are in strata)

    return list(filter(has_moved, old.columns))


def _ordered(old: pd.Series, new: pd.Series) -> list[np.ndarray]:
    if is_category(old):
        levels = old.value_counts().index.astype("str")
        old, new = old.cat.set_categories(levels), new.cat.set_categories(levels)
    return [np.nan_to_num(as_numbers(each), nan=np.inf) for each in (old, new)]


def _differ(first: np.ndarray, second: np.ndarray, limit: float) -> bool:
    first, second = np.sort(first), np.sort(second)
    pooled = np.concatenate([first, second])
    below = [np.searchsorted(each, pooled, "right") / len(each) for each in (first, second)]
    noise = limit * np.sqrt(1 / len(first) + 1 / len(second))
    return bool(np.abs(below[0] - below[1]).max() > max(noise, _LEAST_GAP))
