"""Tables about models as text under plain headings, for the pages, the report and the terminal."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.model.monitoring import Monitoring
from fairgraph_core.model.protocol import BACKBONES, ORIGINAL, model_name
from fairgraph_core.reporting.brief import Brief
from fairgraph_core.review.record import Record
from fairgraph_core.selection.search.found import Search
from fairgraph_core.wording import other_tasks
from fairgraph_core.wording.comparisons import leading_gap
from fairgraph_core.wording.figures import points
from fairgraph_core.wording.policies import MEASURE_NAMES, SERVINGS, figure, limit_in_words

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
OPTIONS_EXPLAINED = (
    "Gains and losses are against doing nothing. Cut-offs by group treat people differently by "
    "group, which lending and hiring law often forbids, so they are never chosen."
)


def _exact(counts: Sequence[int]) -> list[str]:
    return [f"{each:,}" for each in counts]


def by_group_for(
    run: Record, brief: Brief | None, counts: Counts = _exact
) -> Iterator[tuple[str, pd.DataFrame]]:
    """`by_group` for each model that a verdict is about, or that the user brought."""
    if brief is not None:
        for name in brief.backbones:
            yield BACKBONES.get(name, name), by_group(brief.check, brief.variant, name, counts)
    elif run.comparison is not None and not run.comparison.is_binary:
        for name in run.comparison.backbones:
            table = of_other_task(run.comparison.leading, run.variant or ORIGINAL, name)
            yield BACKBONES.get(name, name), table
    elif run.result is None and run.comparison is not None:
        for name in run.comparison.backbones:
            yield name, by_group(run.comparison, ORIGINAL, name)


def by_group(
    comparison: Comparison, variant: str, backbone: str, counts: Counts = _exact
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


def of_other_task(comparison: Comparison, variant: str, backbone: str) -> pd.DataFrame:
    """`by_group` where the label has several classes, or is a score."""
    rates = comparison.rates.query("backbone == @backbone")
    stages = [rates[rates["variant"] == name] for name in dict.fromkeys([ORIGINAL, variant])]
    keys = [key for key in ("class", "group") if key in rates]
    table = {key.capitalize(): list(stages[0][key]) for key in keys}
    for column, title in _OF_OTHER_TASKS.items():
        if column in rates:
            shown = (stage[column].map(other_tasks.printer(comparison, column)) for stage in stages)
            table[title] = list(map(" → ".join, zip(*shown, strict=True)))
    return pd.DataFrame(table)


def leading_figures(comparison: Comparison) -> pd.DataFrame:
    """Each model's two gaps and quality with their intervals, for classes or a score."""
    order = [comparison.table[by].factorize()[0] for by in ("backbone", "serve")]
    rows = comparison.table.iloc[np.lexsort(order)]
    table = {"Model": list(map(model_name, rows["variant"], rows["backbone"]))}
    table |= {"For": list(rows["serve"].map(SERVINGS))} if comparison.also_served else {}
    for metric, name in other_tasks.LEADING[comparison.task].items():
        shown = other_tasks.printer(comparison, metric)
        table[_as_title(name)] = [
            shown(value) + f" ({shown(low)} to {shown(high)})" * (not np.isnan(low))
            for value, low, high in rows[[metric, f"{metric}_low", f"{metric}_high"]].to_numpy()
        ]
    return pd.DataFrame(table)


def by_serving(comparison: Comparison, variant: str) -> pd.DataFrame:
    """Each model's gaps and quality, before and after, with a column for each way of serving."""
    gap = leading_gap(comparison)
    names = {f"delta_{gap}": MEASURE_NAMES[gap], "auc": "AUC"}
    names = other_tasks.LEADING.get(comparison.task, names)
    changes = comparison.changes.query("variant == @variant")
    rows = []
    for backbone, own in changes.groupby("backbone", sort=False):
        for metric, name in names.items():
            shown = other_tasks.printer(comparison, metric)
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


def options(found: Search, counts: Counts = _exact) -> pd.DataFrame:
    """What each option does to people."""
    policy, rows = found.policy, []
    assert found.options is not None
    for row in found.options.itertuples():
        is_other_limit = pd.notna(row.limit) and row.limit != policy.limit
        limit = is_other_limit and limit_in_words(policy, row.limit)
        gained, lost = counts([row.gained, row.lost])
        rows.append(
            {
                "Option": f"{row.option} ({limit})" if limit else row.option,
                "Ratio" if policy.is_ratio else "Gap, points": figure(policy, row.figure),
                "Gain a yes": gained + f", most in '{row.gainers}'" * bool(row.gainers),
                "Lose a yes": lost + f", most in '{row.losers}'" * bool(row.losers),
                "Wrong per 1,000": f"{row.wrong_per_1000:.0f}",
                f"Other gap ({MEASURE_NAMES[row.other_measure]})": points(row.other_figure),
                "Needs the group": "yes" if row.needs_group else "no",
            }
        )
    return pd.DataFrame(rows)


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
