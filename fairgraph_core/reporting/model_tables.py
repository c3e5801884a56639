"""Tables about models as text under plain headings, for the pages, the report and the terminal."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.policy import MET, RAW
from fairgraph_core.metrics.scoreboard import Scoreboard
from fairgraph_core.model.baselines.context import sensitive_attributes
from fairgraph_core.model.monitoring import Monitoring
from fairgraph_core.model.protocol import BACKBONES, ORIGINAL, model_name
from fairgraph_core.review.record import Record
from fairgraph_core.selection.search.found import Search
from fairgraph_core.wording.effects import Effect
from fairgraph_core.wording.figures import figure, limit_in_words, points, printer
from fairgraph_core.wording.findings import named
from fairgraph_core.wording.names import LEADING, MEASURE_NAMES, SERVINGS
from fairgraph_core.wording.searches import BY_GROUP, CHOSEN, LOOSER, NOTHING, TIGHTER

Counts = Callable[[Sequence[int]], list[str]]
FOUND = "Found, of those in it, %"
ERRORS = ("Wrongly given a no, %", "Wrongly given a yes, %")
_OF_OTHER_TASKS = {
    "positive_rate": "Given the class, %",
    "true_positive_rate": FOUND,
    "mean_prediction": "Mean prediction",
    "mae": "Mean error",
}
BY_GROUP_EXPLAINED = (
    "The ratio sets a group's share of favourable answers against the highest. Wrong noes are "
    "counted among those whose recorded outcome is a yes, and wrong yeses among the others."
)


def exact(counts: Sequence[int]) -> list[str]:
    return [f"{each:,}" for each in counts]


def by_group_for(
    effects: Iterable[Effect], counts: Counts = exact
) -> Iterator[tuple[str, pd.DataFrame]]:
    """`by_group` for each model, under a title that says whom it covers."""
    for each in effects:
        board, key = each.board, (each.variant, each.backbone)
        title = each.name + ", before → after" * (each.variant != ORIGINAL)
        title += f", among the {len(board.labels):,} people set aside" * bool(board.population)
        yield (
            title,
            by_group(board, *key, counts) if board.is_binary else of_other_task(board, *key),
        )


def by_group(
    comparison: Scoreboard, variant: str, backbone: str, counts: Counts = exact
) -> pd.DataFrame:
    """Each group's rate, ratio and errors, before and after, under one way of serving."""
    rates = comparison.rates.query("backbone == @backbone")
    rates = rates.assign(missed=1 - rates["true_positive_rate"])
    stages = [rates[rates["variant"] == name] for name in dict.fromkeys([ORIGINAL, variant])]

    def moves(column: str, form: Callable[[float], str] = points) -> list[str]:
        cells = zip(*(stage[column] for stage in stages), strict=True)
        return [
            "–" if pd.isna(each).any() else " → ".join(map(form, each)) for each in map(list, cells)
        ]

    table = {
        "Group": list(stages[0]["group"]),
        "Given a yes, %": moves("positive_rate"),
        "Ratio": moves("ratio", "{:.2f}".format),
    }
    if stages[0]["labelled"].any():
        table |= dict(zip(ERRORS, (moves("missed"), moves("false_positive_rate")), strict=True))
    if variant != ORIGINAL:
        flips = comparison.flips.query("variant == @variant and backbone == @backbone")
        pairs = [counts(each) for each in zip(flips["gained"], flips["lost"], strict=True)]
        table |= {
            "Gain a yes": [each[0] for each in pairs],
            "Lose a yes": [each[1] for each in pairs],
        }
    return pd.DataFrame(table)


def of_other_task(comparison: Scoreboard, variant: str, backbone: str) -> pd.DataFrame:
    """`by_group` where the label has several classes, or is a score."""
    rates = comparison.rates.query("backbone == @backbone")
    stages = [rates[rates["variant"] == name] for name in dict.fromkeys([ORIGINAL, variant])]
    keys = [key for key in ("class", "group") if key in rates]
    table = {key.capitalize(): list(stages[0][key]) for key in keys}
    for column, title in _OF_OTHER_TASKS.items():
        if column in rates:
            shown = (stage[column].map(printer(comparison.task, column)) for stage in stages)
            table[title] = list(map(" → ".join, zip(*shown, strict=True)))
    return pd.DataFrame(table)


def leading_figures(comparison: Comparison) -> pd.DataFrame:
    """Each model's two gaps and quality with their intervals, for classes or a score."""
    order = [comparison.table[by].factorize()[0] for by in ("backbone", "serve")]
    rows = comparison.table.iloc[np.lexsort(order)]
    table = {"Model": list(map(model_name, rows["variant"], rows["backbone"]))}
    table |= {"For": list(rows["serve"].map(SERVINGS))} if comparison.also_served else {}
    for metric, name in LEADING[comparison.task].items():
        shown = printer(comparison.task, metric)
        table[_as_title(name)] = [
            shown(value) + f" ({shown(low)} to {shown(high)})" * (not np.isnan(low))
            for value, low, high in rows[[metric, f"{metric}_low", f"{metric}_high"]].to_numpy()
        ]
    return pd.DataFrame(table)


def by_serving(comparison: Scoreboard, variant: str) -> pd.DataFrame:
    """Each model's gaps and quality, before and after, with a column for each way of serving."""
    names = LEADING[comparison.task]
    changes = comparison.changes.query("variant == @variant")
    rows = []
    for backbone, own in changes.groupby("backbone", sort=False):
        for metric, name in names.items():
            shown = printer(comparison.task, metric)
            cells = {
                SERVINGS[each.serve].capitalize(): f"{shown(each.before)} → {shown(each.after)}"
                for each in own[own["metric"] == metric].itertuples()
            }
            rows.append(
                {"Model": BACKBONES.get(str(backbone), backbone), "Figure": _as_title(name)} | cells
            )
    return pd.DataFrame(rows)


def _as_title(name: str) -> str:
    name = name.removeprefix("the ")
    return name[0].upper() + name[1:]


def options(run: Record, effect: Effect, counts: Counts = exact) -> pd.DataFrame:
    """What each option does to people. Empty unless there is a choice about a yes or a no."""
    policy, rows = effect.policy, []
    searched = run.search and run.search.options
    for row in _priced(run, effect) if searched is None else _worth_weighing(searched):
        name, limit = row["option"], row.get("limit", np.nan)
        if policy and pd.notna(limit) and limit != policy.limit:
            name += f" ({limit_in_words(policy, limit)})"
        gained, lost = (
            count + f", most in {named(row[who])}" if row[who] else count
            for count, who in zip(
                counts([row["gained"], row["lost"]]), ("gainers", "losers"), strict=True
            )
        )
        wrong = row["wrong_per_1000"]
        rows.append(
            {
                "Option": name,
                "Ratio" if policy and policy.is_ratio else "Gap, points": effect.shown(
                    row["figure"]
                ),
                "Wrong per 1,000": "–" if np.isnan(wrong) else f"{wrong:.0f}",
                "People who gain a yes": gained,
                "People who lose a yes": lost,
                "Decides by group": "yes" if row["needs_group"] else "no",
            }
        )
    return pd.DataFrame(rows if len(rows) > 1 else [])


def _worth_weighing(options: pd.DataFrame) -> list[dict[Any, Any]]:
    """Another limit is no option unless it narrows the gap or makes fewer wrong decisions."""
    figures = options[["gap", "wrong_per_1000"]].round({"gap": 3, "wrong_per_1000": 0})
    gains = (figures < figures[options["option"] == CHOSEN].iloc[0]).any(axis=1)
    return options[gains | ~options["option"].isin([TIGHTER, LOOSER])].to_dict("records")


def _priced(run: Record, effect: Effect) -> Iterator[dict[str, Any]]:
    """The rows of `Search.options` for a run that is no search."""
    board = effect.board
    if not board.is_binary or effect.by_group[1].empty:
        return

    def row(
        name: str, gap: float, wrong: float, flips: pd.DataFrame, needs: bool
    ) -> dict[str, Any]:
        net = (flips["gained"] - flips["lost"]).set_axis(flips["group"])
        return {
            "option": name, "figure": gap, "wrong_per_1000": wrong, "needs_group": needs,
            "gained": flips["gained"].sum(), "lost": flips["lost"].sum(),
            "gainers": net.idxmax() if net.max() > 0 else "",
            "losers": net.idxmin() if net.min() < 0 else "",
        }  # fmt: skip

    flips = board.flips.query("backbone == @effect.backbone and variant == @effect.variant")
    yield row(NOTHING, effect.gaps[0], effect.wrong[0], flips[:0], False)
    if run.result is not None:
        yield row(
            "This change", effect.gaps[1], effect.wrong[1], flips, needs_group(run, board.serve)
        )
    elif effect.policy is not None and effect.judged.verdict != MET:
        with suppress(FairGraphError):  # No cut-offs keep to the limit, so they are no option.
            cuts = board.by_group(backbone=effect.backbone)
            yield row(BY_GROUP, cuts.figure, 1000 * (1 - cuts.accuracy), cuts.rates, True)


def needs_group(run: Record, serve: str) -> bool:
    """Whether deciding about a person takes their group: to repair them, or as an attribute."""
    result = run.debiased
    return (result.needs_group and serve != RAW) or bool(sensitive_attributes(result.graph))


def options_explained(table: pd.DataFrame, effect: Effect) -> str:
    board = effect.board
    people = len(board.population.trained if board.population else board.labels)
    said = f"Gains and losses are among {people:,} people, against doing nothing."
    if table["Option"].str.startswith((TIGHTER, LOOSER)).any():
        said += " Only the chosen model was checked: for another limit, search again with it."
    return said + (BY_GROUP in table.to_numpy()) * (
        " Cut-offs by group hold each group to a different score. Lending and hiring law often "
        "forbids that, so they are never chosen."
    )


def batches(watch: Monitoring) -> pd.DataFrame:
    table, policy = watch.table, watch.policy
    shown = {
        name: table[name].clip(lower=0).map(partial(figure, policy))
        for name in ("figure", "low", "high")
    }
    found = {
        "Batch": table["batch"],
        "People": table["people"].map("{:,}".format),
        "Ratio" if policy.is_ratio else "Gap, points": shown["figure"],
        "Margin of error": (shown["low"] + " to " + shown["high"]).where(table["low"].notna(), "–"),
        "Verdict": table["verdict"],
        "Drifted": table["drifted"].replace("", "–"),
    }
    if table["labelled"].any():
        found["Right, %"] = table["accuracy"].map(points)
    return pd.DataFrame(found)


def alternatives(found: Search) -> pd.DataFrame:
    """The best trial of each kind, the chosen one first."""
    policy, trials = found.policy, found.table
    ranked = trials.assign(excess=trials["figure"].map(policy.excess).clip(lower=0)).sort_values(
        ["chosen", "collapsed", "has_margin", "excess", "auc"],
        ascending=[False, True, False, True, False],
    )
    best = ranked.drop_duplicates("name")
    outcome = best["meets"].map({True: "within the limit", False: "beyond the limit"})
    name = MEASURE_NAMES[policy.measure].removeprefix("the ")
    return pd.DataFrame(
        {
            "Tried": best["name"] + best["chosen"].map({True: " (chosen)", False: ""}),
            "Settings": best["settings"].replace("", "–"),
            "Outcome": outcome.mask(best["collapsed"], "one answer for nearly all"),
            name[0].upper() + name[1:]: [figure(policy, each) for each in best["figure"]],
            "AUC": best["auc"].map(points),
        }
    )
