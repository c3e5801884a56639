"""Counting what was done with a batch of new people, and what could not be."""

import numpy as np
import pandas as pd

from fairgraph_core.graph import AttributedGraph, Notice
from fairgraph_core.graph.encoding import as_numbers, is_category
from fairgraph_core.mitigation.differences import changed_cells
from fairgraph_core.mitigation.newcomers.batch import Batch
from fairgraph_core.mitigation.newcomers.drift import LINKS, drifted_columns, links_drifted
from fairgraph_core.wording.results import about_newcomers

_WARNINGS = ("unknown group", "unfitted group", "new levels", "drift")


def treatment(
    original: AttributedGraph, given: Batch, repaired: Batch, unrepaired: np.ndarray
) -> list[Notice]:
    """A notice for each thing that happened. `unrepaired` marks those whom the repair passed by."""
    old, new = original.attributes[given.attributes.columns], given.attributes
    changed = pd.DataFrame(
        {name: changed_cells(new[name], repaired.attributes[name]) for name in new}
    )
    flips, blank = (repaired.edges - given.edges).data, given.groups.isna().to_numpy()
    people_and_edges = {
        "repaired": changed.any(axis=1).sum(),
        "edges added": (flips > 0).sum() // 2,
        "edges removed": (flips < 0).sum() // 2,
        "unknown group": (unrepaired & blank).sum(),
        "unfitted group": (unrepaired & ~blank).sum(),
    }
    unseen = pd.DataFrame({name: _is_unseen(old[name], new[name]) for name in new})
    categories = [name for name in new if is_category(new[name])]
    values = {
        "missing": new.isna().sum(),
        "new levels": unseen[categories].sum(),
        "out of range": (unseen & changed).drop(columns=categories).sum(),
    }
    columns = {
        "masked": original.attributes.columns.drop(new.columns).tolist(),
        "drift": _drifted(original, given),
    }
    found = [(kind, count, list[str]()) for kind, count in people_and_edges.items()]
    found += [(kind, each.sum(), each.index[each > 0].tolist()) for kind, each in values.items()]
    found += [(kind, len(names), names) for kind, names in columns.items()]
    return [
        Notice(kind, about_newcomers(kind, int(count), names), int(count), (), kind in _WARNINGS)
        for kind, count, names in found
        if count
    ]


def _is_unseen(old: pd.Series, new: pd.Series) -> np.ndarray:
    if is_category(old):
        return new.cat.codes.to_numpy() >= len(old.cat.categories)
    held, values = pd.Series(as_numbers(old)), as_numbers(new)
    return (values < held.min()) | (values > held.max())


def _drifted(original: AttributedGraph, given: Batch) -> list[str]:
    rows = np.arange(len(given.ids))
    if given.kinds is not None and original.kinds is not None:
        rows = rows[given.kinds.isin(original.kinds[original.is_person])]
    if not len(rows):
        return []
    names = drifted_columns(original, given.attributes.iloc[rows], given.groups.iloc[rows])
    return names + [LINKS] * links_drifted(original, given.edges, given.groups, rows)
