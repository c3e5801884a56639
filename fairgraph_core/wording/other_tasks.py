"""A comparison in plain words, where the label has several classes or is a score."""

from functools import partial
from typing import Any

import numpy as np

from fairgraph_core._utils.words import join_words
from fairgraph_core.graph import CLASSES, SCORE
from fairgraph_core.metrics.scoreboard import Scoreboard
from fairgraph_core.metrics.tables import ORIGINAL
from fairgraph_core.metrics.verdicts import overall
from fairgraph_core.wording.figures import amount, moves, points

LEADING = {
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


def explained(comparison: Scoreboard) -> str:
    return _EXPLAINED[comparison.task].format(comparison.label_name)


def figure(comparison: Scoreboard, value: float) -> str:
    if comparison.task == CLASSES or np.isnan(value):
        return points(value)
    return amount(value)


def finding(comparison: Scoreboard, row: Any) -> tuple[str, str]:
    """A model's verdict in a word, if it has one, and the figures behind it."""
    names = LEADING[comparison.task]
    if row.collapsed:
        return "collapsed", (
            "it gives nearly everyone the same answer, so its gaps are no sign of fairness."
        )
    if row.variant == ORIGINAL:
        said = [f"{name} is {figure(comparison, getattr(row, of))}" for of, name in names.items()]
        return "", f"{join_words(said)}."
    changes = {
        each.metric: each
        for each in comparison.changes.itertuples()
        if (each.variant, each.backbone) == (row.variant, row.backbone)
    }
    shown = partial(figure, comparison)
    said = [f"{name} {moves(changes[metric], shown)}" for metric, name in names.items()]
    return overall(*(changes[metric].outcome for metric in names)), f"{join_words(said)}."


def warning(name: str, row: Any) -> str:
    if row.collapsed:
        return f"{name} has collapsed: it gives nearly everyone the same answer."
    useless = getattr(row, "auc_low", 1) <= 0.5 or getattr(row, "r2_low", 1) <= 0
    return f"{name} predicts no better than chance, so its gaps say little." * useless
