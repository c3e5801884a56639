"""One-dimensional transport: giving every group the same distribution of an attribute."""

import numpy as np
import pandas as pd

from fairgraph_core._utils.arrays import stable_order
from fairgraph_core.graph.encoding import as_numbers, is_category


def equalise(
    column: pd.Series,
    members: list[np.ndarray],
    rng: np.random.Generator,
    guide: np.ndarray | None = None,
    strength: float = 1.0,
) -> pd.Series:
    """The column with each group moved to the pooled distribution.

    Every new value is one that the column already holds. Missing values, and nodes in none of
    the groups, stay as they are.

    Args:
        column: One attribute.
        members: Each group's nodes.
        rng: Breaks ties.
        guide: Where each node would like to go, as the attribute's channels (nodes × channels).
            It decides who moves; without it, nodes keep their rank within their group.
        strength: The share of the way that the groups move.

    >>> groups = [np.array([0, 1]), np.array([2, 3])]
    >>> equalise(pd.Series([1, 2, 8, 9]), groups, np.random.default_rng(0)).tolist()
    [2, 9, 2, 9]
    """
    values = as_numbers(column)
    present = [nodes[~np.isnan(values[nodes])] for nodes in members]
    present = [rng.permutation(nodes) for nodes in present if len(nodes)]
    if len(present) < 2:
        return column
    if is_category(column):
        codes = _match_shares(column, present, guide, strength, rng)
        return pd.Series(pd.Categorical.from_codes(codes, dtype=column.dtype), name=column.name)
    ranking = values if guide is None else guide[:, 0]
    return column.take(_donors(values, present, ranking, strength, rng)).reset_index(drop=True)


def matching_quantiles(size: int, pooled_size: int) -> np.ndarray:
    """For each rank in a sample of `size`, the rank at the same quantile of the pooled sample."""
    return (2 * np.arange(size) + 1) * pooled_size // (2 * size)


def _donors(
    values: np.ndarray,
    members: list[np.ndarray],
    ranking: np.ndarray,
    strength: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """For each node, a node whose value it takes."""
    pooled = np.concatenate(members)
    pooled = pooled[stable_order(values[pooled])]
    donors = np.arange(len(values))
    for nodes in members:
        ranked = nodes[stable_order(ranking[nodes])]
        donors[ranked] = pooled[matching_quantiles(len(nodes), len(pooled))]
    if strength < 1:
        wanted = values[pooled] + strength * (values[donors[pooled]] - values[pooled])
        donors[pooled] = pooled[_round_at_random(wanted, values[pooled], rng)]
    return donors


def _round_at_random(wanted: np.ndarray, real: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Places in the sorted `real` next to each wanted value, right on average.

    Rounding to the nearest would leave a 0/1 column untouched up to half strength.
    """
    upper = np.searchsorted(real, wanted).clip(1, len(real) - 1)
    below, above = real[upper - 1], real[upper]
    return upper - (rng.random(len(wanted)) * (above - below) >= wanted - below)


def _match_shares(
    column: pd.Series,
    members: list[np.ndarray],
    guide: np.ndarray | None,
    strength: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Codes in which the fewest nodes have moved for every group to have the pooled shares."""
    codes = column.cat.codes.to_numpy().astype(np.int64)
    levels = len(column.cat.categories)
    pooled = np.bincount(codes[np.concatenate(members)], minlength=levels)
    if guide is not None and guide.shape[1] == 1:
        guide = np.column_stack([-guide, guide])
    for nodes in members:
        own = codes[nodes]
        held = np.bincount(own, minlength=levels)
        wanted = held + strength * (pooled * len(nodes) / pooled.sum() - held)
        surplus = held - _whole_counts(wanted, rng)
        attachment = np.zeros(len(nodes)) if guide is None else guide[nodes, own]
        order = np.lexsort((attachment, own))
        place_in_level = np.arange(len(nodes)) - (held.cumsum() - held)[own[order]]
        movers = rng.permutation(nodes[order[place_in_level < surplus[own[order]]]])
        _fill_vacancies(codes, movers, (-surplus).clip(0), guide)
    return codes


def _whole_counts(wanted: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Round counts and keep their total, giving the spare units to the largest remainders."""
    counts = np.floor(wanted).astype(np.int64)
    spare = round(wanted.sum()) - counts.sum()
    counts[np.lexsort((rng.random(len(wanted)), counts - wanted))[:spare]] += 1
    return counts


def _fill_vacancies(
    codes: np.ndarray, movers: np.ndarray, vacancies: np.ndarray, guide: np.ndarray | None
) -> None:
    if guide is None:
        codes[movers] = np.repeat(np.arange(len(vacancies)), vacancies)
        return
    for level in np.flatnonzero(vacancies):
        movers = movers[np.argsort(-guide[movers, level], kind="stable")]
        codes[movers[: vacancies[level]]] = level
        movers = movers[vacancies[level] :]
