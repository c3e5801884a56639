"""The groups and the label, from the columns that the user names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.graph import CLASSES, SCORE, AttributedGraph, Notice
from fairgraph_core.io import limits
from fairgraph_core.io.cells import as_text, is_number, is_whole
from fairgraph_core.io.columns.categories import LOOK_MISSING, fold, levels_among, read_category
from fairgraph_core.io.columns.kinds import ColumnReader
from fairgraph_core.io.names import find_column, match_column
from fairgraph_core.io.notices import noted
from fairgraph_core.io.options import LoadOptions, how_to_set

CROSS = " × "
_RULE = re.compile(r"(.*?)\s*(<=|>=|<|>|≤|≥)\s*(-?\d*\.?\d+(?:[eE][+-]?\d+)?)\s*")
_MANY_NUMBERED_GROUPS = 12
_MANY_CLASSES = 1000
_NO_KIND = "(other)"
_YES = {"yes", "y", "true", "t", "ja", "oui", "si", "sí", "good", "positive", "high", "success"}
_YES |= {"approved", "accepted", "granted", "hired", "admitted", "selected", "pass", "passed"}
_NO = {"no", "n", "false", "f", "nein", "non", "bad", "negative", "low", "fail", "failed"}
_NO |= {"denied", "rejected", "declined", "refused"}


@dataclass(frozen=True, eq=False)
class Target:
    """Groups or labels as a category, with the columns that they come from."""

    values: pd.Series
    columns: dict[str, pd.Series]
    notices: list[Notice]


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


def sensitive_rules(graph: AttributedGraph) -> tuple[str, ...]:
    """The rules that made the graph's groups from its targets."""
    name = str(graph.groups.name)
    return (name,) if name in graph.targets else tuple(name.split(CROSS))


def read_groups(reader: ColumnReader, rules: Sequence[str]) -> Target:
    """One group for each combination of the rules' values. A node that lacks one has none."""
    parts = [_read_rule(reader, rule) for rule in dict.fromkeys(rules)]
    groups = parts[0].values
    for part in parts[1:]:
        groups = _crossed(groups, part.values)
    groups = groups.rename(CROSS.join(str(part.values.name) for part in parts))
    unknown = groups.isna().sum()
    text = (
        f"'{groups.name}' is missing for {counted(unknown, 'node')}. Such nodes stay in the graph "
        "but are left out of every comparison of groups."
    )
    return Target(
        groups,
        {name: values for part in parts for name, values in part.columns.items()},
        [
            *(each for part in parts for each in part.notices),
            *noted("unknown-group", unknown, text),
        ],
    )


def _read_rule(reader: ColumnReader, rule: str) -> Target:
    name = sensitive_column(rule, reader.nodes)
    if not match_column(rule, reader.nodes) and (cut := Cut.parse(rule)):
        column = reader.as_kind(name, "number")
        sides = cut.sides(column.values).rename(f"{name}{cut.sign}{cut.bound}")
        return Target(sides, {name: column.values}, list(column.notices))

    column = reader.target(name)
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
    return Target(groups, {name: column.values}, notices)


def _crossed(first: pd.Series, second: pd.Series) -> pd.Series:
    left, right = first.cat.categories, second.cat.categories
    pairs = first.cat.codes.to_numpy(dtype=np.int64) * len(right) + second.cat.codes.to_numpy()
    known = (first.notna() & second.notna()).to_numpy()
    found = np.unique(pairs[known])
    remedy = "Cross fewer columns, or columns with fewer values."
    limits.check_limit(len(found), limits.MOST_GROUPS, "groups once crossed", remedy)
    names = [f"{left[pair // len(right)]}{CROSS}{right[pair % len(right)]}" for pair in found]
    recoded, levels = pd.factorize(pd.Index(names, dtype="str"))
    codes = np.append(recoded, -1)[np.where(known, found.searchsorted(pairs), -1)]
    return pd.Series(pd.Categorical.from_codes(codes, levels))


def read_label(reader: ColumnReader, label: str) -> Target:
    """The label with the classes (negative, positive), with all its classes, or as numbers."""
    name, positive = find_column(label, reader.nodes), reader.options.positive
    column, task = reader.target(name), reader.options.task
    cut = Cut.parse(positive[0]) if len(positive) == 1 else None
    if task == SCORE:
        column = reader.as_kind(name, "number")
        labels = column.values.mask(_is_among(column.values, reader.options.unlabelled))
        notices: list[Notice] = []
    elif task == CLASSES:
        written, notices = _without_unlabelled(column.values, reader.options)
        labels = _as_classes(written)
        remedy = "Merge some, or if the label is a number, set the task to 'score'."
        limits.check_limit(labels.nunique(), limits.MOST_CLASSES, f"classes in '{name}'", remedy)
    elif cut and not cut.column and not column.values.isin(positive).any():
        column = reader.as_kind(name, "number")
        numbers, notices = _without_unlabelled(column.values, reader.options)
        labels = cut.sides(numbers, holds_last=True)
    else:
        written, notices = _without_unlabelled(column.values, reader.options)
        classes = _as_classes(written)
        if not positive:
            positive = (likely_positive(classes),)
            text = (
                f"Took '{positive[0]}' as the positive class of '{name}'. "
                "To choose the other, set positive (--positive)."
            )
            notices += noted("positive", (classes == positive[0]).sum(), text)
        labels = _split_classes(classes, positive)
    if labels.nunique() < 2:
        raise FairGraphError(
            f"Every labelled node falls in the same class of '{name}', so there is nothing to "
            "predict. Choose other positive values, another label, or none."
        )
    text = (
        f"'{name}' is not known for {counted(labels.isna().sum(), 'node')}. Such nodes stay in the "
        "graph but are never trained or scored on."
    )
    notices += noted("unlabelled", labels.isna().sum(), text)
    return Target(labels.rename(name), {name: column.values}, [*column.notices, *notices])


def read_kinds(reader: ColumnReader, column: str) -> pd.Series:
    """Each node's kind. Those for which it is blank are a kind of their own."""
    name = find_column(column, reader.nodes)
    kinds = as_text(reader.cells(name)).fillna(_NO_KIND).astype("category").rename(name)
    remedy = "Choose the column that tells, say, customers from shops."
    limits.check_limit(kinds.nunique(), limits.MOST_GROUPS, f"kinds of node in '{name}'", remedy)
    return kinds


def label_classes(reader: ColumnReader, name: str) -> pd.Series:
    """The label's values, without those that mean unlabelled."""
    return _without_unlabelled(reader.target(name).values, reader.options)[0]


def likely_positive(classes: pd.Series) -> str:
    """Of two classes the one that says yes, or the larger number, or else the rarer one."""
    levels = list(classes.cat.categories)
    if len(levels) > 2:
        raise FairGraphError(
            f"The label '{classes.name}' has {len(levels):,} values ({quote_all(levels, 6)}). Say "
            f"which count as positive, as in {how_to_set('positive', levels[-1])}, or give a "
            f"threshold, as in {how_to_set('positive', '>=1')}. To predict them all, set "
            f"{how_to_set('task', CLASSES)} or '{SCORE}'."
        )

    def says_yes(level: str) -> tuple[int, float]:
        word = fold(level)
        denies = word in _NO or bool(re.match(r"(not?|non)[ _-]|<", word))
        if re.fullmatch(r"-?[\d.]*\d", word) and word.count(".") < 2:
            return 0, float(word)
        return (word in _YES) - denies, -int((classes == level).sum())

    return str(max(reversed(levels), key=says_yes))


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


def _without_unlabelled(written: pd.Series, options: LoadOptions) -> tuple[pd.Series, list[Notice]]:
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
    for value in positive:
        if not levels_among(classes, [value]):
            raise unknown_name(f"value of '{classes.name}' called", value, levels)
    chosen = levels_among(classes, positive)
    others = [level for level in levels if level not in chosen]
    yes = " or ".join(chosen)
    no = others[0] if len(others) == 1 and others[0] != yes else f"not {yes}"
    codes = np.where(classes.isna(), -1, classes.isin(chosen))
    return pd.Series(pd.Categorical.from_codes(codes, [no, yes]))
