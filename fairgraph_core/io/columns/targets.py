"""The groups and the label, from the columns that the user names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.graph import CLASSES, SCORE, Notice
from fairgraph_core.graph.data import CROSS
from fairgraph_core.graph.schema import NUMBER
from fairgraph_core.io import limits
from fairgraph_core.io.cells import as_text, is_number, is_whole
from fairgraph_core.io.columns.categories import LOOK_MISSING, levels_among, read_category
from fairgraph_core.io.columns.kinds import ColumnReader
from fairgraph_core.io.columns.reading import Column
from fairgraph_core.io.names import find_column, match_column
from fairgraph_core.io.notices import noted
from fairgraph_core.io.options import LoadOptions, how_to_set

_RULE = re.compile(r"(.*?)\s*(<=|>=|<|>|≤|≥)\s*(-?\d*\.?\d+(?:[eE][+-]?\d+)?)\s*")
_MANY_NUMBERED_GROUPS = 12
_MANY_CLASSES = 1000
_NO_KIND = "(other)"


@dataclass(frozen=True)
class Cut:
    """A comparison with a number, such as 'age<25' or '>=1'."""

    column: str
    sign: str
    bound: str

    @classmethod
    def parse(cls, rule: str) -> "Cut | None":
        found = _RULE.fullmatch(rule)
        if found is None:
            return None
        return cls(found[1], {"≤": "<=", "≥": ">="}.get(found[2], found[2]), found[3])

    def sides(self, numbers: pd.Series, holds_last: bool = False) -> pd.Series:
        """The lower side and then the upper, or with the side where the rule holds last."""
        below = self.sign in ("<", ">=")
        names = [f"under {self.bound}", f"{self.bound} or over"]
        if not below:
            names = [f"{self.bound} or under", f"over {self.bound}"]
        upper = numbers >= float(self.bound) if below else numbers > float(self.bound)
        if holds_last and self.sign.startswith("<"):
            names, upper = names[::-1], ~upper
        return pd.Series(pd.Categorical.from_codes(np.where(numbers.isna(), -1, upper), names))


def sensitive_column(rule: str, columns: Iterable[str]) -> str:
    """The column that a sensitive rule, such as 'gender' or 'age<25', reads."""
    choices = list(columns)
    cut = None if match_column(rule, choices) else Cut.parse(rule)
    return find_column(cut.column if cut else rule, choices)


def group_columns(reader: ColumnReader) -> dict[str, Column]:
    """The columns that the sensitive rules read. One that is cut in two holds numbers."""
    rules = {rule: sensitive_column(rule, reader.nodes) for rule in reader.options.sensitive}
    cut = {name for rule, name in rules.items() if not match_column(rule, [name])}
    read = {n: reader.as_kind(n, NUMBER) if n in cut else reader.target(n) for n in rules.values()}
    return {name: column.marked("sensitive") for name, column in read.items()}


def label_column(reader: ColumnReader, name: str) -> Column:
    column, options = reader.target(name), reader.options
    is_cut = _threshold(options) and not column.values.isin(options.positive).any()
    column = reader.as_kind(name, NUMBER) if is_cut or options.task == SCORE else column
    return column.marked("label")


def read_groups(
    columns: Mapping[str, Column], rules: Sequence[str]
) -> tuple[pd.Series, list[Notice]]:
    """One group for each combination of the rules' values. A node that lacks one has none."""
    parts, said = zip(*(_read_rule(columns, rule) for rule in dict.fromkeys(rules)), strict=True)
    groups = _crossed(list(parts)) if parts[1:] else parts[0]
    return groups.rename(CROSS.join(str(part.name) for part in parts)), list(chain(*said))


def group_values(targets: pd.DataFrame, rules: Sequence[str]) -> pd.Series:
    """What each row says to the rules, as one text."""
    words = []
    for rule in rules:
        cut = None if rule in targets else Cut.parse(rule)
        cells = targets[sensitive_column(rule, targets)].reset_index(drop=True)
        words.append(as_text(cut.sides(cells) if cut else cells))
    return words[0].str.cat(words[1:], CROSS) if words[1:] else words[0]


def _read_rule(columns: Mapping[str, Column], rule: str) -> tuple[pd.Series, list[Notice]]:
    column = columns[name := sensitive_column(rule, columns)]
    if not match_column(rule, columns) and (cut := Cut.parse(rule)):
        return cut.sides(column.values).rename(f"{name}{cut.sign}{cut.bound}"), [*column.notices]
    count, remedy = column.values.nunique(), "Choose another column, or merge some of its values."
    notices = list(column.notices)
    if is_number(column.values) and count > _MANY_NUMBERED_GROUPS:
        example = f"{name}<{column.values.median():g}"
        remedy = f"To cut it in two, set for example {how_to_set('sensitive', example)}."
        text = f"Each of the {count:,} numbers in '{name}' is a group of its own. {remedy}"
        notices += noted("many-groups", count, text, warning=True)
    limits.check_limit(count, limits.MOST_GROUPS, f"groups in '{name}'", remedy)
    groups = read_category(column.values)[0]
    doubtful = levels_among(groups, LOOK_MISSING)
    text = (
        f"'{name}' has values that may mean missing, but only a blank does, so they count as a "
        f"group. To count them as unknown, name them, as in {how_to_set('missing', 'NA')}."
    )
    notices += noted("looks-missing", groups.isin(doubtful).sum(), text, doubtful, warning=True)
    return groups, notices


def _crossed(parts: list[pd.Series]) -> pd.Series:
    found = parts[0].groupby(parts, observed=True)
    remedy = "Cross fewer columns, or columns with fewer values."
    limits.check_limit(found.ngroups, limits.MOST_GROUPS, "groups once crossed", remedy)
    names = pd.Series(map(CROSS.join, found.size().index), dtype="str")
    groups = pd.Series(pd.Categorical(names, names.unique()))
    return groups.reindex(found.ngroup()).reset_index(drop=True)


def read_label(column: Column, options: LoadOptions) -> tuple[pd.Series, list[Notice]]:
    """The label with the classes (negative, positive), with all its classes, or as numbers."""
    name, cut = column.values.name, _threshold(options)
    written, notices = without_unlabelled(column.values, options)
    if options.task == SCORE:
        labels, notices = column.values.mask(_is_among(column.values, options.unlabelled)), []
    elif options.task == CLASSES:
        labels = _as_classes(written)
        remedy = "Merge some, or if the label is a number, set the task to 'score'."
        limits.check_limit(labels.nunique(), limits.MOST_CLASSES, f"classes in '{name}'", remedy)
    elif cut and is_number(written):
        labels = cut.sides(written, holds_last=True)
    else:
        labels = _split_classes(_as_classes(written), options.positive)
    if labels.nunique() < 2:
        raise FairGraphError(
            f"Every labelled node falls in the same class of '{name}', so there is nothing to "
            "predict. Choose other positive values, another label, or none."
        )
    return labels.rename(name), [*column.notices, *notices]


def read_kinds(cells: pd.Series) -> pd.Series:
    """Each node's kind. Those for which it is blank are a kind of their own."""
    kinds, name = as_text(cells).fillna(_NO_KIND).astype("category"), cells.name
    remedy = "Choose the column that tells, say, customers from shops."
    limits.check_limit(kinds.nunique(), limits.MOST_GROUPS, f"kinds of node in '{name}'", remedy)
    return kinds


def _threshold(options: LoadOptions) -> Cut | None:
    cut = Cut.parse(options.positive[0]) if len(options.positive) == 1 else None
    return cut if cut and not cut.column else None


def _as_classes(written: pd.Series) -> pd.Series:
    count = written.nunique()
    if count < 2:
        found = f"only the value {quote_all(written.dropna().unique())}" if count else "no values"
        raise FairGraphError(
            f"The label '{written.name}' has {found}, so there is nothing to predict. "
            "Choose another label, or none."
        )
    remedy = f"Choose another label, or give a threshold, as in {how_to_set('positive', '>=1')}."
    limits.check_limit(count, _MANY_CLASSES, f"values in the label '{written.name}'", remedy)
    return read_category(written)[0]


def without_unlabelled(written: pd.Series, options: LoadOptions) -> tuple[pd.Series, list[Notice]]:
    """Blank the values that were declared unlabelled or, if none were, those that look it."""
    if options.unlabelled:
        return written.mask(_is_among(written, options.unlabelled)), []
    name, notices = written.name, []
    named_positive = _is_among(written, options.positive)
    blank = _is_among(written, LOOK_MISSING) & ~named_positive
    if written[~blank].nunique() >= 2:
        text = f"In '{name}', {counted(blank.sum(), 'cell')} such as NA counted as unlabelled."
        notices += noted("unlabelled-value", blank.sum(), text, written[blank].unique())
        written = written.mask(blank)
    minus_one = _is_among(written, ["-1"]) & ~named_positive
    if is_number(written) and (written.min() < -1 or not is_whole(written)):
        return written, notices
    if all(_is_among(written, [value]).any() for value in "01"):
        text = (
            f"In '{name}', −1 stands beside 0 and 1, so it was read as unlabelled. "
            f"If it is a class, set {how_to_set('unlabelled', '')}."
        )
        return written.mask(minus_one), notices + noted("unlabelled-value", minus_one.sum(), text)
    text = f"In '{name}', −1 does not stand beside both 0 and 1, so it was read as a class."
    return written, notices + noted("negative-class", minus_one.sum(), text)


def _is_among(written: pd.Series, values: Iterable[str]) -> pd.Series:
    if is_number(written):
        return written.isin(pd.to_numeric(pd.Series(list(values)), errors="coerce").dropna())
    return written.isin(levels_among(written, values))


def _split_classes(classes: pd.Series, positive: Sequence[str]) -> pd.Series:
    levels = list(classes.cat.categories)
    if not positive:
        raise FairGraphError(
            f"The label '{classes.name}' has {len(levels):,} values ({quote_all(levels, 6)}). Say "
            f"which count as positive, as in {how_to_set('positive', levels[-1])}, or give a "
            f"threshold, as in {how_to_set('positive', '>=1')}. To predict them all, set "
            f"{how_to_set('task', CLASSES)} or '{SCORE}'."
        )
    for value in positive:
        if not levels_among(classes, [value]):
            raise unknown_name(f"value of '{classes.name}' called", value, levels)
    chosen = levels_among(classes, positive)
    others = [level for level in levels if level not in chosen]
    yes = " or ".join(chosen)
    no = others[0] if len(others) == 1 and others[0] != yes else f"not {yes}"
    codes = np.where(classes.isna(), -1, classes.isin(chosen))
    return pd.Series(pd.Categorical.from_codes(codes, [no, yes]))
