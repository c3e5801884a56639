"""Features that came apart from the node table, as columns of it."""

import numpy as np
import pandas as pd
from scipy import sparse

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.io import limits
from fairgraph_core.io.cells import as_text
from fairgraph_core.io.edges.ids import NOT_FOUND, locate
from fairgraph_core.io.notices import examples, noted
from fairgraph_core.io.raw import Features

_MOST_CELLS = 50_000_000
_MOST_SPARSE = 4000


def feature_columns(
    features: Features, keys: list[pd.Series], rows: np.ndarray, row_count: int
) -> tuple[pd.DataFrame, list[Notice]]:
    """A column for each feature that varies. A node that has no features has blanks.

    Args:
        keys: What the edges call each node, and its id. Lists are matched to the better.
        rows: Each node's row among the `row_count` that the node table had, or −1.
    """
    name, values = features.name, features.values
    if features.ids is not None:
        rows = _matched(features.ids, keys, name)
    elif values.shape[0] != row_count:
        raise FairGraphError(
            f"'{name}' has {values.shape[0]:,} rows, but the node table has {row_count:,}. Give "
            "one row of features for each, in the same order."
        )
    lacking, kept = rows == NOT_FOUND, np.arange(values.shape[1])
    unused, rare = values.shape[0] - (~lacking).sum(), 0
    if sparse.issparse(values):
        columns, counts = np.unique(values.tocoo().col, return_counts=True)
        most = min(_MOST_SPARSE, _MOST_CELLS // len(rows))
        kept = np.sort(columns[np.argsort(-counts, kind="stable")[:most]])
        rare, values = len(columns) - len(kept), sparse.csr_array(values)[rows][:, kept].toarray()
    else:
        limits.check_table(len(rows), len(kept), name)
        values = values[rows]
    values = values.astype({"b": np.int8, "f": np.float64}.get(values.dtype.kind, values.dtype))
    table = pd.DataFrame(values, columns=features.columns[kept]).add_prefix("feature ")
    table = table.mask(pd.Series(lacking), axis=0) if lacking.any() else table
    table = table.loc[:, table.max() > table.min()]
    constant = len(features.columns) - rare - table.shape[1]
    text = f"Took {counted(table.shape[1], 'feature')} from '{name}'."
    text += f" Left out {constant:,} that never vary." * bool(constant)
    too_many = f"Left out the {counted(rare, 'rarest feature')} of '{name}', to fit in memory."
    blank = f"'{name}' says nothing of {counted(lacking.sum(), 'node')}, whose features are blank."
    return table, [
        *noted("features", 1, text),
        *noted("rare-features", rare, too_many, warning=True),
        *noted("no-features", lacking.sum(), blank, keys[-1][lacking], warning=True),
        *noted("spare-features", unused, f"Dropped {counted(unused, 'row')} of '{name}': no node."),
    ]


def _matched(ids: pd.Series, keys: list[pd.Series], name: str) -> np.ndarray:
    rows = max((locate(as_text(key), ids) for key in keys), key=lambda found: (found >= 0).sum())
    if (rows == NOT_FOUND).all():
        raise FairGraphError(
            f"The ids in '{name}', such as {quote_all(examples(ids))}, match no node's, such as "
            f"{quote_all(examples(keys[-1]))}. Check that the files belong together, or name the "
            "column of those ids with id (--id)."
        )
    return rows
