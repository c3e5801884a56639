"""One model's scores as numbers, from probabilities, percentages, decisions or class names."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import BINARY, CLASSES, SCORE, AttributedGraph
from fairgraph_core.graph.matching import as_array
from fairgraph_core.io.cells import as_text, is_number, tidy_frame
from fairgraph_core.io.columns.categories import LOOK_MISSING, fold
from fairgraph_core.io.columns.kinds import ColumnReader
from fairgraph_core.io.notices import examples
from fairgraph_core.io.options import LoadOptions

_YES = "1 yes y true t positive pos ja oui si sí wahr vrai"
_NO = "0 no n false f negative neg nein non falsch faux"
_GRANTED = "approve approved accept accepted granted hired admitted selected pass passed"
_REFUSED = "deny denied reject rejected decline declined refused fail failed"
_PLAIN_ANSWERS = dict.fromkeys(_YES.split(), 1) | dict.fromkeys(_NO.split(), 0)
_ANSWERS = _PLAIN_ANSWERS | dict.fromkeys(_GRANTED.split(), 1) | dict.fromkeys(_REFUSED.split(), 0)


def widened(given: Any) -> np.ndarray:
    """Any values as an array, with narrow floats as the float64 of their shortest decimal form.

    A float32 of 0.7 is a little under 0.7, and would get a no at that cut-off.

    >>> float(widened(np.float32([0.7]))[0])
    0.7
    """
    array = as_array(given)
    if array.dtype.kind != "f" or array.dtype.itemsize >= 8:
        return array
    distinct, codes = np.unique(array, return_inverse=True)
    wide = distinct.astype(str).astype(np.float64)
    if hasattr(given, "new_tensor") and given.itemsize < 4:
        for digits in (5, 4, 3, 2, 1):
            short = np.char.mod(f"%.{digits}g", distinct).astype(np.float64)
            wide = np.where(as_array(given.new_tensor(short)) == distinct, short, wide)
    return wide[codes].reshape(array.shape)


def class_codes(words: pd.Series, graph: AttributedGraph) -> pd.Series | None:
    """The class that each cell names, or None unless every cell that is filled names one."""
    spelled = {word: fold(word) for word in as_text(words).dropna().unique()}
    for meanings in _ways_to_name_classes(graph):
        if set(spelled.values()) - LOOK_MISSING <= meanings.keys():
            codes = {word: meanings.get(key, np.nan) for word, key in spelled.items()}
            return as_text(words).map(codes).astype(float)
    return None


def _ways_to_name_classes(graph: AttributedGraph) -> list[dict[str, int]]:
    own = {fold(name): code for code, name in enumerate(graph.class_names)}
    if graph.task != BINARY:
        return [own]
    if graph.labels is not None and graph.labels.name in graph.targets:
        written = pd.Series(graph.label_codes, as_text(graph.targets[graph.labels.name]))
        firsts = written[~written.index.duplicated() & (written.to_numpy() >= 0)]
        own |= {fold(str(word)): code for word, code in firsts.items()}
    # Where 'no' is the positive class, so are 'N' and 'false'.
    turned = any(_ANSWERS.get(word) == 0 and code == 1 for word, code in own.items() if word != "0")
    return [own, {word: abs(turned - code) for word, code in _ANSWERS.items()}]


def read_column(
    cells: pd.Series, graph: AttributedGraph, decimal: str = "."
) -> tuple[np.ndarray, list[str]]:
    """A column as scores, with a column for each of several classes, and what had to be read."""
    name = str(cells.name)
    if graph.task == CLASSES:
        if (codes := class_codes(cells, graph)) is None:
            raise FairGraphError(
                f"'{name}' must hold each node's predicted class, or a column of chances for each "
                f"of {quote_all(graph.class_names, 8)}."
            )
        known = codes.to_numpy()[:, None]
        return np.where(np.isnan(known), np.nan, known == np.arange(len(graph.class_names))), []
    if cells.dtype == bool:
        return cells.to_numpy(dtype=float), []
    cells = tidy_frame(cells.to_frame()).iloc[:, 0]
    has_words = not is_number(cells) and not as_text(cells).dropna().str.contains(r"\d").all()
    if graph.task == BINARY and has_words and (codes := class_codes(cells, graph)) is not None:
        if codes.nunique() == 1 and codes.hasnans:
            raise FairGraphError(
                f"'{name}' holds only {quote_all(cells[codes.notna()].unique(), 3)} and blanks. "
                "A blank means not scored. Write the other decision too, or leave out those rows."
            )
        yes = quote_all(cells[codes == 1].unique(), 3) or "nothing"
        return codes.to_numpy(), [f"'{name}' holds decisions, and {yes} counts as a yes."]
    return read_numbers(cells, graph, decimal)


def read_numbers(
    cells: pd.Series, graph: AttributedGraph, decimal: str = "."
) -> tuple[np.ndarray, list[str]]:
    if is_number(cells):
        return cells.to_numpy(dtype=float, na_value=np.nan), []
    name, text = str(cells.name), as_text(cells)
    is_percent = text[text.str.contains(r"\d", na=False)].str.contains("[%％]")
    if graph.task != SCORE and is_percent.nunique() > 1:
        raise FairGraphError(f"Only some scores in '{name}' have a % sign. Write them all alike.")
    try:
        column = ColumnReader(text.to_frame(name), LoadOptions(), decimal).as_kind(name, "number")
    except FairGraphError:
        raise _no_scores(name, examples(text.dropna().unique()), graph) from None
    if faults := [notice for notice in column.notices if notice.warning]:
        raise _no_scores(name, faults[0].examples or ("inf",), graph)
    numbers = column.values.to_numpy(dtype=float)
    if graph.task == SCORE or not is_percent.any():
        return numbers, []
    return (numbers / 100).round(14), [f"'{name}' is in percent, so 50% counts as 0.5."]


def _no_scores(name: str, shown: tuple[str, ...], graph: AttributedGraph) -> FairGraphError:
    classes = f", or {quote_all(graph.class_names)}" if graph.class_names else ""
    return FairGraphError(
        f"'{name}' holds {quote_all(shown, 3)}. Scores must be numbers such as 0.25"
        + f", or yes and no{classes}" * (graph.task == BINARY)
        + ". Leave a blank for someone who was not scored."
    )


def are_chances(values: np.ndarray) -> bool:
    """Whether each row adds up to 1, give or take rounding."""
    filled = values[~np.isnan(values).any(axis=1)]
    return bool((filled >= 0).all() and np.allclose(filled.sum(axis=1), 1, atol=0.02))


def read_matrix(
    values: np.ndarray, graph: AttributedGraph, name: str, are_logits: bool = False
) -> tuple[np.ndarray, list[str]]:
    """A column for each class, in the classes' order, as scores."""
    if values.dtype.kind in "biuf" and values.ndim == 2:
        values = values.astype(float)
        if graph.task == CLASSES and values.shape[1] == len(graph.class_names):
            return values, []
        if graph.task == BINARY and values.shape[1] == 2:
            if are_chances(values):
                return values[:, 1], []
            if are_logits or (values < 0).any(axis=0).all():
                return softmax(values, axis=1)[:, 1], [f"'{name}' was read as two classes' logits."]
    wanted = "the positive class's probability"
    if graph.task != BINARY:
        wanted = f"one for each of {quote_all(graph.class_names)}" if graph.class_names else "one"
    raise FairGraphError(
        f"'{name}' has the shape {values.shape}, which is not one score for each node. Of its "
        f"columns, give {wanted}."
    )
