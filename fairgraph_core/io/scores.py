"""Models' scores for a graph's nodes: which column says who, and which columns are models."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import BINARY, CLASSES, AttributedGraph
from fairgraph_core.graph.matching import Match, check_once_each, match_people
from fairgraph_core.io import names, score_values
from fairgraph_core.io.cells import as_text, cell_text, is_whole, tidy_frame
from fairgraph_core.io.columns.numerals import plain_numbers
from fairgraph_core.io.edges.ids import NOT_FOUND, locate
from fairgraph_core.io.files_to_tables import File, read_table
from fairgraph_core.io.raw import Table
from fairgraph_core.io.readers.layout import looks_numeric
from fairgraph_core.io.shaping.rows import node_frame, with_first_row

YOUR_MODEL = "Your model"
_SCORE = re.compile(
    r"\b(scores?|p|prob\w*|pred\w*|logits?|risk|deciles?|grades?|rating|decisions?|model|y ?hat)\b"
)
_NO_MODEL = re.compile(
    r"(.* )?(fold|split|seed|rank|position|order|epoch|batch|weight|threshold|cut ?off|mask|date"
    r"|time|timestamp|year|version)|(is|in) (train|val|test)\w*"
    r"|y|y ?(test|val)|labels?|target|(.* )?(true|actual|truth|observed)( .*)?"
)
_SORTED_BY_CHANCE = 10
"""Fewer rows than this may well be in the order of their scores."""
_NO_SCORES = "There are no scores. Give at least one model's."
_NAME_THE_IDS = "Choose the column of ids (--score-id; in Python, make it the index)."
_NAME_THE_SCORES = "Choose the columns of scores (--score-column; in Python, give only those)."


@dataclass(eq=False)
class GivenScores:
    """Each model's scores in node order, NaN where it has none, and how they were read."""

    by_model: dict[str, np.ndarray] = field(default_factory=dict)
    matches: dict[str, Match] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(
        self, name: str, read: tuple[np.ndarray, list[str]], match: Match, ids: pd.Index
    ) -> None:
        values, notes = read
        check_once_each(match.nodes, ids, f"'{name}'", "scores")
        self.by_model[name] = np.full((len(ids), *values.shape[1:]), np.nan)
        self.by_model[name][match.nodes] = values
        self.matches[name] = match
        self.notes += notes


def read_scores(
    graph: AttributedGraph,
    source: Any,
    columns: Sequence[str] = (),
    id_column: str | None = None,
    order: np.ndarray | None = None,
) -> GivenScores:
    """Read scores in any form that `evaluate` takes, and match them to people.

    Args:
        graph: The people.
        source: A file, a frame, one model's scores or a dict of several. With None, `columns`
            are the graph's own attributes.
        columns: A table's columns of scores. By default, all that hold a model's.
        id_column: A table's column of ids. By default, the only one that can be.
        order: The nodes that an array of this length stands for.

    Returns:
        The scores of each model.

    >>> from fairgraph_core import social_graph
    >>> table = pd.DataFrame({"customer": [7, 3], "fold": [1, 2], "score": ["59.4%", "20%"]})
    >>> read_scores(social_graph(nodes=50), table).by_model["score"][[3, 7]]
    array([0.2  , 0.594])
    """
    if isinstance(source, File):
        given, decimal = read_score_table(source, graph)
    elif isinstance(source, pd.DataFrame):
        given, decimal = source, "."
    else:
        return _of_arrays(graph, source, columns, order)
    if given.empty:
        raise FairGraphError(_NO_SCORES)
    table = given.set_axis(names.unique_names(given.columns), axis="columns")
    for name, cells in table.items():
        table[name] = score_values.widened(cells) if cells.dtype.kind == "f" else cells
    table = tidy_frame(table)
    named = [names.find_column(name, table) for name in columns]
    keys = [names.find_column(id_column, table)] if id_column else []
    if not keys and not _index_holds_ids(given.index, graph):
        keys = _id_columns(table.drop(columns=named), graph)
    if keys:
        if given is not source:
            _refuse_second_header(table[keys[0]], graph)
        match = _match_rows(table, keys, graph, order, sure=bool(id_column))
    else:
        rows = given.index if given is source else len(given)
        match = match_people(rows, graph.ids, "The table", order)
    offered = named or [name for name in table if name not in keys]
    found = GivenScores()
    by_class = _columns_by_class(table[offered], graph, decimal)
    for model, (parts, read) in by_class.items():
        found.add(model, read, match, graph.ids)
        offered = [name for name in offered if name not in parts]
    models = offered if named else _model_columns(table[offered], graph, decimal, bool(by_class))
    for name in models:
        found.add(name, score_values.read_column(table[name], graph, decimal), match, graph.ids)
    if left := [name for name in offered if name not in models]:
        found.notes.append(f"Not taken for a model's scores: {quote_all(left, 12)}.")
    return found


def _of_arrays(
    graph: AttributedGraph, source: Any, columns: Sequence[str], order: np.ndarray | None
) -> GivenScores:
    if source is None:
        named = [names.find_column(name, graph.attributes) for name in columns]
        source = {name: _as_written(graph, name).set_axis(graph.ids) for name in named}
    if not isinstance(source, Mapping):
        source = {YOUR_MODEL: source}
    elif not source:
        raise FairGraphError(_NO_SCORES)
    elif all(np.isscalar(each) for each in source.values()):
        source = {YOUR_MODEL: pd.Series(source).rename(str)}
    elif graph.task == CLASSES and set(map(str, source)) == set(graph.class_names):
        source = {YOUR_MODEL: pd.DataFrame(source)}
    found = GivenScores()
    for key, given in source.items():
        name = str(key)
        if isinstance(given, pd.DataFrame) and set(map(str, given)) == set(graph.class_names):
            given = given.rename(columns=str)[graph.class_names]
        values = score_values.widened(given)
        if values.ndim and values.size == len(values):
            read = score_values.read_column(pd.Series(values.reshape(-1), name=name), graph)
        else:
            read = score_values.read_matrix(values, graph, name)
        keys = given.index if isinstance(given, pd.Series | pd.DataFrame) else len(values)
        found.add(name, read, match_people(keys, graph.ids, f"'{name}'", order), graph.ids)
    return found


def _as_written(graph: AttributedGraph, name: str) -> pd.Series:
    """An attribute, with the percent sign that loading took off it."""
    cells = graph.attributes[name]
    units = (each for each in graph.notices if each.kind == "units" and f"'{name}'" in each.text)
    return as_text(cells) + "%" if any("%" in each.examples for each in units) else cells


def read_score_table(file: File, graph: AttributedGraph) -> tuple[pd.DataFrame, str]:
    """A file's rows, with or without a header, and the decimal mark that is usual in it."""
    table = read_table(file)
    frame = table.frame
    if _lacks_header(table, graph):
        frame = with_first_row(table, table.commented_header)
    frame = node_frame(replace(table, frame=frame, first_row=()))[0]
    for name, cells in frame.items():
        # Readers give float64, also where the file has float32.
        if cells.dtype == float and cells.abs().max() < 2**24:
            narrow = cells.astype(np.float32)
            frame[name] = narrow if narrow.astype(float).equals(cells) else cells
    return frame, table.decimal


def _lacks_header(table: Table, graph: AttributedGraph) -> bool:
    """Whether the first row is someone's: it has an id that no later row has, or only scores."""
    first = pd.Series(table.first_row, dtype="str")
    for cell, (_, cells) in zip(first, table.frame.items(), strict=False):
        if _holds_ids(cells, graph):
            (node,) = locate(pd.Series([cell], dtype="str"), graph.ids.to_series())
            return node != NOT_FOUND and node not in locate(cells, graph.ids.to_series())
    numeric = [looks_numeric(cell.rstrip("% ")) for cell in first]
    if len(table.frame) == graph.node_count - 1 and len(first):
        return all(numeric) or score_values.class_codes(first, graph) is not None
    return all(numeric) and not all(first.str.isdigit())


def _refuse_second_header(cells: pd.Series, graph: AttributedGraph) -> None:
    """A first number that is no id may only count the rows, which `match_people` settles."""
    first, known = cell_text(cells.iloc[0]), locate(cells, graph.ids.to_series()) != NOT_FOUND
    if len(cells) > 2 and known[1:].all() and not (known[0] or looks_numeric(first)):
        raise FairGraphError(
            f"The column '{cells.name}' starts with {repr(first) if first else 'a blank'}. If that "
            f"row is a second header, delete it. Or give it a node's id, such as '{graph.ids[0]}'."
        )


def _holds_ids(cells: pd.Series, graph: AttributedGraph) -> bool:
    nodes = locate(cells, graph.ids.to_series())
    return len(np.unique(nodes[nodes != NOT_FOUND])) > min(len(cells), graph.node_count) / 2


def _index_holds_ids(index: pd.Index, graph: AttributedGraph) -> bool:
    may_count_rows = index.name is None and index.dtype.kind in "iuf"
    return not may_count_rows and _holds_ids(index.to_flat_index().to_series(), graph)


def _names_people(name: str) -> bool:
    is_row = names.is_frame_index(name) or names.words(name).startswith("row")
    return (names.suggests_id(name) or names.suggests_person(name)) and not is_row


def _says_score(name: str) -> bool:
    return bool(_SCORE.search(names.words(name)))


def _tells_rows_apart(cells: pd.Series) -> bool:
    return cells.is_unique and as_text(cells).str.fullmatch(r"\d+|.*[^\d\s.,%eE+-].*").all()


def _id_columns(table: pd.DataFrame, graph: AttributedGraph) -> list[str]:
    """The columns with the best claim to hold the ids. They must then agree."""
    same = names.match_column(str(graph.ids.name), table)
    if same and not (names.suggests_counter(same) and _holds_ids(table[same], graph)):
        return [same]
    plain = [
        name
        for name in table
        if _names_people(name) or not _says_score(name)
        if name == same or not names.match_column(name, graph.attributes)
    ]
    holding = [name for name in plain if _holds_ids(table[name], graph)]
    counters = [name for name in plain if not _names_people(name) and names.suggests_counter(name)]
    distinct = [name for name in plain if len(table) > 2 and _tells_rows_apart(table[name])]
    claims = (
        [name for name in holding if _names_people(name) or name == same],
        [n for n in holding if n not in counters and not _NO_MODEL.fullmatch(names.words(n))],
        [name for name in distinct if _names_people(name)],
        [name for name in counters if name in holding],
    )
    if best := next(filter(None, claims), None):
        return best
    if unknown := [name for name in distinct if name not in counters]:
        raise FairGraphError(
            f"No column of the scores is sure to hold the graph's ids, such as '{graph.ids[0]}', "
            f"and {quote_all(unknown)} may put the rows in another order. {_NAME_THE_IDS} Or give "
            f"only scores, with a row for each of the {graph.node_count:,} nodes in their order."
        )
    return [name for name in counters if name in distinct]


def _ranks_the_rows(name: str, table: pd.DataFrame) -> bool:
    """Whether a column that is not named like people counts the rows of a table sorted by score."""
    if len(table) < _SORTED_BY_CHANCE or (_names_people(name) and not names.suggests_counter(name)):
        return False
    read = {key: plain_numbers(as_text(cells)) for key, cells in table.items()}
    numbers = pd.DataFrame(read, table.index, dtype=float)
    return numbers.pop(name).diff()[1:].eq(1).all() and any(
        (cells.is_monotonic_increasing or cells.is_monotonic_decreasing) and not is_whole(cells)
        for _, cells in numbers.loc[:, numbers.nunique() > 2].items()
    )


def _match_rows(
    table: pd.DataFrame,
    keys: list[str],
    graph: AttributedGraph,
    order: np.ndarray | None,
    sure: bool,
) -> Match:
    matches, has_header = [], not all(map(names.is_unnamed, table))
    for name, cells in table[keys].items():
        is_only_guess = len(keys) == 1 and not sure and name != graph.ids.name
        if is_only_guess and _ranks_the_rows(str(name), table):
            raise FairGraphError(
                f"The scores are sorted, and '{name}' counts their rows, so it may be their rank "
                f"and not the graph's ids. {_NAME_THE_IDS}"
            )
        nodes = locate(cells, graph.ids.to_series())
        written = pd.Index(as_text(cells).mask(nodes != NOT_FOUND, graph.ids[nodes].to_numpy()))
        may_count_rows = not (sure or _names_people(str(name)) or name == graph.ids.name)
        if may_count_rows and written.str.fullmatch(r"0|[1-9]\d{0,8}").all():
            numbers = pd.Index(written.astype("int64").to_numpy())
            is_counter = has_header and names.suggests_counter(str(name))
            written = numbers if is_counter or numbers.is_monotonic_increasing else written
        remedy = f"{_NAME_THE_IDS} For the nodes' order, leave that column out."
        from_one = written.equals(pd.RangeIndex(1, len(written) + 1))
        match = match_people(written, graph.ids, f"The column '{name}'", order, remedy, from_one)
        matches.append(replace(match, by=match.by.replace("by id", f"by the column '{name}'")))
    if any((match.nodes != matches[0].nodes).any() for match in matches):
        raise FairGraphError(
            f"The scores can be matched to people in different ways, as {quote_all(keys)} each "
            f"hold the graph's ids. {_NAME_THE_IDS}"
        )
    return matches[0]


def _columns_by_class(
    table: pd.DataFrame, graph: AttributedGraph, decimal: str
) -> dict[str, tuple[list[str], tuple[np.ndarray, list[str]]]]:
    """Models that have a column for each class, such as 'prob_0' and 'prob_1'."""
    own = [names.words(name) for name in graph.class_names]
    spellings = [own, [str(code) for code in range(len(own) or 2)]]
    if graph.task == BINARY:
        spellings += [["no", "yes"], ["false", "true"], ["neg", "pos"], ["negative", "positive"]]
    models: dict[str, tuple[list[str], tuple[np.ndarray, list[str]]]] = {}
    for classes in filter(None, spellings if graph.task in (BINARY, CLASSES) else []):
        stems: dict[str, dict[str, str]] = defaultdict(dict)
        for name in table:
            spaced = re.sub(r"(?<=[a-z])(?=\d+$)", " ", names.words(name))
            for each in (each for each in classes if f" {spaced}".endswith(f" {each}")):
                stems[spaced.removesuffix(each).strip()][each] = name
        for stem, found in stems.items():
            parts = [found[each] for each in classes if each in found]
            if len(parts) != len(classes) or len(found) != len(classes):
                continue
            try:
                read = [score_values.read_numbers(table[name], graph, decimal) for name in parts]
            except FairGraphError:
                continue
            values, are_logits = np.column_stack([each for each, _ in read]), "logit" in stem
            if score_values.are_chances(values) or are_logits or (classes == own and not stem):
                name = stem if graph.task == CLASSES or are_logits else parts[1]
                name = name if stem else YOUR_MODEL
                scores, notes = score_values.read_matrix(values, graph, name, are_logits)
                meant = quote_all(graph.class_names or ["no", "yes"])
                notes.append(f"{quote_all(parts)} are one model's scores for {meant}.")
                models[name] = parts, (scores, notes)
                table = table.drop(columns=parts)
    return models


def _model_columns(
    table: pd.DataFrame, graph: AttributedGraph, decimal: str, has_models: bool
) -> list[str]:
    """The columns that hold scores, and not the truth, the folds or the people's own data."""
    own = [*graph.attributes, *graph.targets]
    possible, doubtful = [], set()
    for name, cells in table.items():
        try:
            values = score_values.read_column(cells, graph, decimal)[0]
        except FairGraphError:
            has_digits = as_text(cells).dropna().str.match(r"[-+.,]*\d").mean() > 0.5
            is_named = _SCORE.fullmatch(names.words(str(name)).removeprefix("model"))
            if graph.task != CLASSES and (has_digits or is_named):
                possible.append(str(name))
                doubtful.add(name)
            continue
        if not np.isnan(values).all():
            possible.append(str(name))
            if graph.task == BINARY and (np.nanmin(values) < 0 or np.nanmax(values) > 1):
                doubtful.add(name)

    def is_other(name: str) -> bool:
        is_named = _names_people(name) or names.suggests_counter(name)
        are_ids = (is_named or _holds_ids(table[name], graph)) and _tells_rows_apart(table[name])
        return are_ids or bool(_NO_MODEL.fullmatch(names.words(name)))

    usable = [name for name in possible if _says_score(name) or not is_other(name)]
    likely = [name for name in usable if not names.match_column(name, own)]
    sure = [name for name in likely if _says_score(name) or name not in doubtful]
    if sure or has_models:
        return sure
    if likely:
        return likely
    if table.shape[1] in (1, len(usable)) and not table.empty:
        return list(table)
    if chosen := usable if len(usable) == 1 else list(filter(_says_score, usable)):
        return chosen
    raise FairGraphError(
        f"Found no column of scores{' among ' * bool(table.shape[1])}{quote_all(table, 12)}. "
        + _NAME_THE_SCORES
    )
