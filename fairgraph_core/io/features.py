"""Features that come apart from the nodes: lists of numbers in JSON, or arrays. Never a pickle."""

import io
import json
import re
import zipfile
from itertools import chain
from typing import Any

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
from fairgraph_core.io.raw import Features, Upload

_MOST_CELLS = 50_000_000
_MOST_SPARSE = 4000
_NAME = re.compile(r"(?i)(feat|genres|attributes)[^/]*\.json$|\.np[yz]$")
_LISTS_BY_ID = re.compile(rb'\W{0,4}\s*\{\s*"[^"]*"\s*:\s*\[\s*[-\d"\]]')


def holds_features(file: Upload) -> bool:
    """Whether a file that came among others is one of features. Neighbour lists look the same."""
    is_json = file.name.lower().endswith(".json")
    return bool(_NAME.search(file.name) and (not is_json or _LISTS_BY_ID.match(file.content)))


def read_features(file: Upload) -> Features:
    stream = io.BytesIO(file.content)
    try:
        if file.content.startswith(b"\x93NUMPY"):
            return features_from(np.load(stream, allow_pickle=False), file.name)
        if zipfile.is_zipfile(stream):
            return features_from(_only_array(stream, file.name), file.name)
        return features_from(json.loads(file.content), file.name)
    except FairGraphError:
        raise
    except (ValueError, KeyError, OSError, EOFError, MemoryError, zipfile.BadZipFile) as error:
        raise FairGraphError(
            f"'{file.name}' is not JSON, or a NumPy or SciPy array of numbers. Pickles are never "
            "opened, since they can run code: save the numbers with numpy.save."
        ) from error


def features_from(given: Any, name: str = "features") -> Features:
    """From a mapping of ids to lists of features, or an array with a row for each node."""
    if isinstance(given, dict):
        return _from_lists(given, name)
    values = given if sparse.issparse(given) else np.asarray(given)
    if values.ndim not in (1, 2) or values.dtype.kind not in "biuf":
        raise FairGraphError(
            f"'{name}' must map each id to a list of features, or be an array of numbers with a "
            "row for each node."
        )
    values = values.reshape(-1, 1) if values.ndim == 1 else values
    remedy = "Keep only those that some node has."
    limits.check_limit(values.shape[1], limits.MOST_FEATURES, f"columns in '{name}'", remedy)
    return Features(name, values, pd.RangeIndex(values.shape[1]))


def _only_array(stream: io.BytesIO, name: str) -> Any:
    limits.check_bytes(sum(each.file_size for each in zipfile.ZipFile(stream).infolist()), name)
    stream.seek(0)
    with np.load(stream, allow_pickle=False) as arrays:
        if len(arrays) == 1:
            return arrays[arrays.files[0]]
        if "format" not in arrays:
            raise FairGraphError(f"'{name}' holds several arrays. Save the features on their own.")
    stream.seek(0)
    matrix = sparse.load_npz(stream)
    if matrix.format in ("csr", "csc", "bsr"):
        matrix.check_format()
    return matrix


def _from_lists(lists: dict[Any, Any], name: str) -> Features:
    fit = all(isinstance(each, list) for each in lists.values())
    listed = list(chain.from_iterable(lists.values())) if fit else []
    listed = [int(at) if isinstance(at, float) and at.is_integer() else at for at in listed]
    if not listed or set(map(type, listed)) not in ({int}, {str}):
        raise FairGraphError(
            f"'{name}' must map each id to the whole numbers, or the names, of the features that "
            'it has, as in {"7": [0, 12]}. Give other values as an array, or as columns.'
        )
    codes, numbers = pd.factorize(pd.Series(listed), sort=True)
    rows = np.repeat(np.arange(len(lists)), list(map(len, lists.values())))
    has = sparse.csr_array((np.ones(len(rows), bool), (rows, codes)), (len(lists), len(numbers)))
    return Features(name, has, numbers, pd.Series(list(map(str, lists)), dtype="str"))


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
