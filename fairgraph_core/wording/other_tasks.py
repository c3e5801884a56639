"""A comparison in plain words, where the label has several classes or is a score."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fairgraph_core._utils.words import join_words
from fairgraph_core.graph import BINARY, CLASSES, SCORE
from fairgraph_core.metrics.changes import overall
from fairgraph_core.metrics.scoreboard import Scoreboard
from fairgraph_core.metrics.tables import ORIGINAL
from fairgraph_core.wording.figures import amount, moves, points
from fairgraph_core.wording.names import SERVINGS, model_name

LEADING = {
    BINARY: {"delta_sp": "ΔSP", "delta_eo": "ΔEO", "auc": "AUC"},
    CLASSES: {"delta_sp": "ΔSP", "delta_eo": "ΔEO", "auc": "AUC"},
    SCORE: {"score_distance": "W₁", "error_gap": "the gap in mean error", "r2": "R²"},
}
"""For each task, the two gaps and the measure of quality that a verdict rests on."""

_EXPLAINED = {
    CLASSES: "A model answers with the class of '{}' that it finds likeliest. ΔSP is how far apart "
    "the groups' chances of being given a class are, and ΔEO is that gap among those who truly "
    "are in it. Each is in points, for the class where it is widest. AUC is the mean over the "
    "classes, each against the rest.",
    SCORE: "A model predicts '{}'. W₁ is how far one group's predictions would have to move, on "
    "average, to match another's, for the two groups furthest apart; chance alone keeps it above "
    "0. The gap in mean error is between the groups served best and worst. Both are in the label's "
    "units. R² is the share of the label's variance that a model explains.",
}
_COLLAPSED = (
    "has collapsed: it gives nearly everyone the same answer.",
    "have collapsed: they give nearly everyone the same answer.",
)
_USELESS = (
    "predicts no better than chance, so its gaps say little.",
    "predict no better than chance, so their gaps say little.",
)


def explained(comparison: Scoreboard) -> str:
    return _EXPLAINED[comparison.task].format(comparison.label_name)


def printer(comparison: Scoreboard, metric: str) -> Callable[[float], str]:
    def shown(value: float) -> str:
        if comparison.task != SCORE or np.isnan(value):
            return points(value)
        return f"{value:z.3f}" if metric == "r2" else amount(value)

    return shown


def finding(comparison: Scoreboard, row: Any) -> tuple[str, str]:
    """A model's verdict in a word, if it has one, and the figures behind it."""
    names = LEADING[comparison.task]
    if row.collapsed:
        return "collapsed", (
            "it gives nearly everyone the same answer, so its gaps are no sign of fairness."
        )
    if row.variant == ORIGINAL:
        said = [
            f"{name} is {printer(comparison, of)(getattr(row, of))}" for of, name in names.items()
        ]
        return "", f"{join_words(said)}."
    changes = {
        each.metric: each
        for each in comparison.changes.itertuples()
        if (each.variant, each.backbone) == (row.variant, row.backbone)
    }
    said = [f"{name} {moves(changes[of], printer(comparison, of))}" for of, name in names.items()]
    return overall(*(changes[metric].outcome for metric in names)), f"{join_words(said)}."


def warnings(comparison: Scoreboard) -> Iterator[str]:
    """One for each fault, which names the ways of serving only where it spares some."""
    faults: dict[tuple[str, str], dict[str, list[str]]] = {}
    for row in comparison.table.to_dict("records"):
        if row["collapsed"] or row.get("auc_low", 1) <= 0.5 or row.get("r2_low", 1) <= 0:
            models = faults.setdefault(_COLLAPSED if row["collapsed"] else _USELESS, {})
            serves = models.setdefault(model_name(row["variant"], row["backbone"]), [])
            serves.append(SERVINGS[row["serve"]])
    for (one, several), models in faults.items():
        by_serves: dict[tuple[str, ...], list[str]] = {}
        for name, serves in models.items():
            by_serves.setdefault(tuple(serves), []).append(name)
        for whom, names in by_serves.items():
            opening = f"For {join_words(list(whom))}, " * (len(whom) < len(comparison.serves))
            yield f"{opening}{join_words(names)} {one if len(names) == 1 else several}"
