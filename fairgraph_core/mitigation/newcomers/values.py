"""New people's repaired values. Each depends on that person's own row, group and id alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairgraph_core.graph.encoding import Encoder, as_numbers, is_category
from fairgraph_core.mitigation.newcomers.draws import Draws
from fairgraph_core.mitigation.newcomers.joint_map import DITHER, JointMap

_MOST_RANKS = 1024


@dataclass(frozen=True)
class OldColumn:
    """An attribute of the people whom the repair was fitted on, and their group codes."""

    before: pd.Series
    after: pd.Series
    codes: np.ndarray


@dataclass(frozen=True)
class ValueMap:
    """What transport repair learnt about the values.

    Attributes:
        strength: The share of the way that values move.
        encoder, joint: The channels of the attributes that moved jointly, and their map. Where
            it takes a person is their guide. Both are None if each attribute moved alone.
        marks: For each attribute that has a guide, one row for each group. For numbers it holds
            the guide's quantiles. For a category it holds, for each level, the attachment up to
            which a person leaves that level.
    """

    strength: float
    encoder: Encoder | None
    joint: JointMap | None
    marks: dict[str, np.ndarray]

    def repaired(
        self, attributes: pd.DataFrame, codes: np.ndarray, draws: Draws, old: dict[str, OldColumn]
    ) -> pd.DataFrame:
        """New rows, with the attributes in `old` repaired where the group and value are known."""
        guides = self._guides(attributes, codes, draws)
        repaired = attributes.copy()
        for name, column in old.items():
            snap = self._moved_levels if is_category(column.before) else self._moved_numbers
            nodes, donors = snap(attributes[name], codes, guides.get(name), column, draws)
            repaired.iloc[nodes, repaired.columns.get_loc(name)] = donors.array
        return repaired

    def _guides(
        self, attributes: pd.DataFrame, codes: np.ndarray, draws: Draws
    ) -> dict[str, np.ndarray]:
        if self.encoder is None or self.joint is None:
            return {}
        channels = self.encoder.encode(attributes)
        # In double precision, since the rounding of a product depends on the size of the batch.
        dither = np.array([draws(f"dither {name}") for name in channels.names]) - 0.5
        points = channels.values.T + DITHER * dither
        for group in np.unique(codes[codes >= 0]):
            points[:, codes == group] = self.joint(points[:, codes == group], group)
        return guides_by_attribute(self.encoder, channels.owners, points)

    def _moved_numbers(
        self,
        column: pd.Series,
        codes: np.ndarray,
        guide: np.ndarray | None,
        old: OldColumn,
        draws: Draws,
    ) -> tuple[np.ndarray, pd.Series]:
        """Who gets a new value, and the old people's values at their quantiles."""
        values, held = as_numbers(column), as_numbers(old.before)
        pooled = np.flatnonzero((old.codes >= 0) & ~np.isnan(held))
        pooled = pooled[np.argsort(held[pooled], kind="stable")]
        real, ties = held[pooled], draws(f"ties {column.name}")
        quantiles = np.full(len(values), np.nan)
        for group in np.unique(old.codes[pooled]):
            own = (codes == group) & ~np.isnan(values)
            if guide is None:
                ranked, points = real[old.codes[pooled] == group], values[own]
            else:
                ranked, points = self.marks[str(column.name)][group], guide[own, 0]
            quantiles[own] = _quantiles(ranked, points, ties[own])
        nodes = np.flatnonzero(~np.isnan(quantiles))
        ranks = (quantiles[nodes] * len(real)).astype(np.int64).clip(max=len(real) - 1)
        if self.strength < 1:
            wanted = values[nodes] + self.strength * (real[ranks] - values[nodes])
            upper = np.searchsorted(real, wanted).clip(1, len(real) - 1)
            chance = draws(f"rounding {column.name}")[nodes]
            ranks = upper - (chance * (real[upper] - real[upper - 1]) >= wanted - real[upper - 1])
        return nodes, old.before.iloc[pooled[ranks]]

    def _moved_levels(
        self,
        column: pd.Series,
        codes: np.ndarray,
        guide: np.ndarray | None,
        old: OldColumn,
        draws: Draws,
    ) -> tuple[np.ndarray, pd.Series]:
        """Who leaves their level, and for each the new level of an old person who left it too."""
        known_levels = old.before.cat.categories
        levels = column.cat.set_categories(known_levels).cat.codes.to_numpy()
        old_cells = _cells(old.codes, old.before.cat.codes.to_numpy(), len(known_levels))
        movers = np.flatnonzero((old_cells >= 0) & (old.before != old.after).to_numpy())
        movers = movers[np.argsort(old_cells[movers], kind="stable")]
        cells = _cells(codes, levels, len(known_levels))
        first, last = (np.searchsorted(old_cells[movers], cells, at) for at in ("left", "right"))
        nodes = np.flatnonzero(last > first)
        if guide is None:
            held = np.bincount(old_cells[old_cells >= 0])[cells[nodes]]
            leaves = draws(f"leaving {column.name}")[nodes] * held < (last - first)[nodes]
        else:
            limits = self.marks[str(column.name)][codes[nodes], levels[nodes]]
            leaves = _attachments(guide[nodes], levels[nodes]) <= limits
        picks = first + (draws(f"level {column.name}") * (last - first)).astype(np.int64)
        return nodes[leaves], old.after.iloc[movers[picks[nodes[leaves]]]].astype(column.dtype)


def guides_by_attribute(
    encoder: Encoder, owners: np.ndarray, points: np.ndarray
) -> dict[str, np.ndarray]:
    """Channels × nodes, as each attribute's nodes × channels."""
    by_owner = np.split(points, np.flatnonzero(np.diff(owners)) + 1)
    return {name: guide.T for name, guide in zip(encoder.attributes, by_owner, strict=True)}


def fit_marks(old: OldColumn, guide: np.ndarray, groups: int) -> np.ndarray:
    """What `ValueMap.marks` holds for an attribute, given the old people's guide."""
    present = (old.codes >= 0) & old.before.notna().to_numpy()
    if is_category(old.before):
        movers = present & (old.before != old.after).to_numpy()
        levels = old.before.cat.codes.to_numpy()[movers]
        limits = np.full((groups, len(old.before.cat.categories)), -np.inf, dtype=np.float32)
        np.maximum.at(limits, (old.codes[movers], levels), _attachments(guide[movers], levels))
        return limits
    marks = np.zeros((groups, _MOST_RANKS), dtype=np.float32)
    shares = (np.arange(_MOST_RANKS) + 0.5) / _MOST_RANKS
    for group in np.flatnonzero(np.bincount(old.codes[present])):
        own = np.sort(guide[present & (old.codes == group), 0])
        marks[group] = np.interp(shares * (len(own) - 1), np.arange(len(own)), own)
    return marks


def _quantiles(ranked: np.ndarray, points: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Each point's quantile in a sorted sample. A tied one is drawn from its whole range."""
    below, up_to = (np.searchsorted(ranked, points, side) for side in ("left", "right"))
    return (below + draws * (up_to - below)) / len(ranked)


def _attachments(guide: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """How much each guide still points at its person's own level."""
    if guide.shape[1] == 1:
        return guide[:, 0] * (2 * levels - 1)
    return guide[np.arange(len(levels)), levels]


def _cells(codes: np.ndarray, levels: np.ndarray, level_count: int) -> np.ndarray:
    """One number for each pair of group and level, or −1 where either is unknown."""
    return np.where((codes >= 0) & (levels >= 0), codes * level_count + levels, -1)
