"""A result's tables of changes as text under plain headings, for the page and the report."""

from collections.abc import Callable

import pandas as pd

from fairgraph_core.wording.figures import amount, share_in_words

Count = Callable[[int], str]
_EXACT: Count = "{:,}".format


def values_by_group(changes: pd.DataFrame) -> pd.DataFrame:
    """From `Result.value_changes`."""
    return pd.DataFrame(
        {
            "Attribute": changes["name"],
            "Group": changes["group"],
            "Values changed": (changes["changed"] / changes["nodes"]).map(share_in_words),
            "Average shift": changes["mean_shift"].map(lambda shift: amount(shift, signed=True)),
            "Average size": changes["mean_move"].map(amount),
            "In standard deviations": changes["mean_move_sd"].map(
                lambda move: "–" if pd.isna(move) else f"{move:.2f}"
            ),
        }
    )


def links_by_pair(pairs: pd.DataFrame, count: Count = _EXACT) -> pd.DataFrame:
    """From `Result.edge_changes_by_pair`: the pairs with changes, the most changed first."""
    changed = (pairs["added"] + pairs["removed"]).sort_values(ascending=False, kind="stable")
    pairs = pairs.loc[changed.index[changed > 0]]
    across = "from {} to {}" if pairs["directed"].any() else "between {} and {}"
    names = [
        f"within {first}" if first == second else across.format(first, second)
        for first, second in zip(pairs["first"], pairs["second"], strict=True)
    ]
    counts = {name.title(): pairs[name].map(count) for name in ("before", "added", "removed")}
    return pd.DataFrame({"Links": names} | counts)


def links_by_group(groups: pd.DataFrame, count: Count = _EXACT) -> pd.DataFrame:
    """From `Result.edge_changes_by_group`."""
    return pd.DataFrame(
        {
            "Group": groups["group"],
            "People affected": (groups["touched"] / groups["nodes"]).map(share_in_words),
            "Links each, before": groups["degree_before"].map("{:.1f}".format),
            "Links each, after": groups["degree_after"].map("{:.1f}".format),
            "Left with none": groups["newly_isolated"].map(count),
        }
    )
