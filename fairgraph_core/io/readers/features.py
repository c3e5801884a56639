"""Features as they are published: lists of feature numbers in JSON, or arrays. Never a pickle."""

import io
import json
import re
import zipfile
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from fairgraph_core.errors import FairGraphError
from fairgraph_core.io import limits
from fairgraph_core.io.raw import Features, Upload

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
