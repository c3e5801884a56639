"""Which columns are likely to be the sensitive one and the label, and which class is a yes."""

import re

import pandas as pd

from fairgraph_core.io.cells import as_text
from fairgraph_core.io.columns.categories import LOOK_MISSING, fold
from fairgraph_core.io.names import words

_SENSITIVE_NAMES = (
    r"gender|sex|sexe|sexo|geschlecht|genre|género|geslacht|sens|sensitive|protected",
    r"race|ethnic\w*|white|black|minority|caste|religion|disab\w+",
    r"nationality|citizenship|community|group|gruppe|origin|herkunft|country|region|language",
    r"male|female|age (group|band|range)|marital|background",
)
_SENSITIVE_VALUES = {"male", "female", "man", "woman", "men", "women", "m", "f", "white", "black"}
_LABEL_NAMES = (
    r"label|target|outcome|^(y|class)$|decision|result",
    r"approv\w+|accepted|granted|hired|admitted|selected|promoted|passed|bewilligt|genehmigt",
    r"default\w*|recid\w*|churn\w*|fraud\w*|good (customer|credit|risk)|repaid|status",
)
_OTHER_ROLES = (*_LABEL_NAMES, r"kind|type|split|fold")
_YES = {"yes", "y", "true", "t", "ja", "oui", "si", "sí", "good", "positive", "high", "success"}
_YES |= {"approved", "accepted", "granted", "hired", "admitted", "selected", "pass", "passed"}
_NO = {"no", "n", "false", "f", "nein", "non", "bad", "negative", "low", "fail", "failed"}
_NO |= {"denied", "rejected", "declined", "refused"}
_SAMPLE = 5000
_MOST_LIKELY_GROUPS = 20


def likely_sensitive(nodes: pd.DataFrame) -> list[str]:
    """The columns that could hold groups, likeliest first."""
    ranks = {}
    for name, cells in nodes.head(_SAMPLE).items():
        levels = _levels(cells)
        if 2 <= len(levels) <= _MOST_LIKELY_GROUPS and len(levels) < len(cells):
            by_values = 1 if len(levels & _SENSITIVE_VALUES) >= 2 else len(_SENSITIVE_NAMES)
            rank = min(_rank(str(name), _SENSITIVE_NAMES), by_values)
            numbered = all(level.lstrip("-").replace(".", "").isdigit() for level in levels)
            other_role = _rank(str(name), _OTHER_ROLES) < len(_OTHER_ROLES)
            ranks[str(name)] = rank, other_role, numbered
    return sorted(ranks, key=ranks.__getitem__)


def likely_label(nodes: pd.DataFrame) -> str | None:
    """The column of two classes that is named like an outcome, if there is one."""
    ranks = {str(name): _rank(str(name), _LABEL_NAMES) for name in nodes}
    for name in sorted(ranks, key=ranks.__getitem__):
        if ranks[name] < len(_LABEL_NAMES):
            levels = _levels(nodes[name].head(_SAMPLE))
            if len(levels) == 2 or levels == {"-1", "0", "1"}:
                return name
    return None


def likely_positive(classes: pd.Series) -> str:
    """Of two classes the one that says yes, or the larger number, or else the rarer one."""

    def says_yes(level: str) -> tuple[int, float]:
        word = fold(level)
        denies = word in _NO or bool(re.match(r"(not?|non)[ _-]|<", word))
        if re.fullmatch(r"-?[\d.]*\d", word) and word.count(".") < 2:
            return 0, float(word)
        return (word in _YES) - denies, -int((classes == level).sum())

    return str(max(classes.cat.categories[::-1], key=says_yes))


def _levels(cells: pd.Series) -> set[str]:
    distinct = as_text(cells).dropna().unique()[: 10 * _MOST_LIKELY_GROUPS]
    return {fold(value) for value in distinct} - LOOK_MISSING


def _rank(name: str, patterns: tuple[str, ...]) -> int:
    found = (re.search(rf"\b({pattern})\b", words(name)) for pattern in patterns)
    return next((rank for rank, match in enumerate(found) if match), len(patterns))
