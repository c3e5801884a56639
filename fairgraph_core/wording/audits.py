"""What an audit found, in words. No finding names a node or quotes an attribute's value."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from fairgraph_core._utils.words import join_words, quote_all

_VERDICTS = {
    "none": "No bias stands out from chance, in the attributes or in the network.",
    "attributes": "The bias is in the attributes: nothing shows that the edges add to it.",
    "structure": "The bias is in the network: the groups look alike until attributes spread.",
    "both": "Both the attributes and the network are biased.",
}
_ONLY_LINKED_DIFFERENTLY = {
    "none": "{Links}, which a GNN can pick up. No bias stands out from chance in the attributes, "
    "even once they have spread.",
    "attributes": "The attributes are biased, and {links}. Nothing shows that the links widen the "
    "gap in the attributes.",
}
_LINKS_ONLY = (
    "No difference in how the groups are linked stands out from chance.",
    "The bias is in the network: {links}, which a GNN can pick up.",
)
NO_ATTRIBUTES = "The graph has no attributes, so only who is linked to whom was tested."
LABEL_DIFFERS = "But the label itself differs between the groups."
_SIZE_WORDS = ((0.05, "negligible"), (0.2, "small"), (0.5, "moderate"))
_NAMED_PROXIES = 3
_NAMED_GROUPS = 12
_MORE_OR_LESS = ("more is better", "less is")


class Test(NamedTuple):
    """One of the tests behind a verdict: what it asks, and what it says when it holds."""

    question: str
    reason: str


TESTS = {
    "columns": Test(
        "Do the groups differ in any one attribute?",
        "The groups differ by more than chance in at least one attribute.",
    ),
    "mean": Test(
        "Do they differ on average over the attributes?",
        "Averaged over the attributes, the groups differ by more than chance.",
    ),
    "guess": Test(
        "Can a model guess the group from the attributes?",
        "A model can guess the group from the attributes together.",
    ),
    "create": Test(
        "Do the edges set the groups apart when their attributes are made equal?",
        "Who is linked to whom creates a difference of its own.",
    ),
    "keep": Test(
        "Is more of the difference left after spreading than with people placed at random?",
        "Who is linked to whom keeps the difference alive.",
    ),
    "lift": Test(
        "Do the neighbours make the group easier to guess?",
        "People's neighbours make their group easier to guess.",
    ),
    "links": Test(
        "Do the groups keep to themselves, or differ in their number of links?",
        "The groups keep to themselves, or differ in their number of links, by more than chance.",
    ),
    "spread": Test(
        "Do the groups differ once attributes have spread?",
        "The groups differ by more than chance once attributes have spread along the edges.",
    ),
    "spread_guess": Test(
        "Can a model guess the group once attributes have spread?",
        "A model can guess the group once attributes have spread along the edges.",
    ),
}


@dataclass(frozen=True)
class Finding:
    """One thing worth knowing beside the verdict."""

    kind: str
    text: str
    warning: bool = False

    def __str__(self) -> str:
        return self.text


NO_EDGES = Finding(
    "no_edges",
    "No measured node has an edge, so nothing spreads and structural bias equals attribute bias.",
    warning=True,
)


def size_in_words(bias: float) -> str:
    """How large a gap in standard deviations is. On a big graph even a tiny one is significant.

    >>> size_in_words(0.3)
    'moderate'
    """
    return next((word for limit, word in _SIZE_WORDS if bias < limit), "large")


def linked_differently(findings: Iterable[Finding], segregation: float | None) -> str:
    kinds = {finding.kind for finding in findings}
    if "segregation" not in kinds:
        return "some groups are better linked than others" * ("degree" in kinds)
    if (segregation or 0) > 0:
        return "the links are segregated by group"
    return "the links lead to other groups more than chance would have it"


def verdict(found: str, links: str, links_only: bool = False) -> str:
    """`links` is the clause from `linked_differently`."""
    if links_only:
        return _LINKS_ONLY[found != "none"].format(
            links=links or "the groups are linked differently"
        )
    if links and found in _ONLY_LINKED_DIFFERENTLY:
        return _ONLY_LINKED_DIFFERENTLY[found].format(links=links, Links=links.capitalize())
    return _VERDICTS[found]


def labels(name: str, outcome: str, rates: pd.Series, apart: tuple[str, ...]) -> Iterator[Finding]:
    """Who is worse off by the label, and then every group's rate.

    `outcome` is empty for a score. `apart` has the two groups whose gap is more than chance.
    """
    ranked = rates.dropna().sort_values(kind="stable")
    low, high = apart or ranked.index[[0, -1]]
    forms = [".0%", ".1%", ".2%"] if outcome else [",.2f", ",.4g", ",.6g"]
    form = next((f for f in forms if f"{rates[low]:{f}}" != f"{rates[high]:{f}}"), forms[0])
    subject, link = (
        (f"'{name}' is '{outcome}' for", "of") if outcome else (f"'{name}' averages", "in")
    )

    def rates_of(groups: Iterable[str]) -> list[str]:
        return [f"{rates[group]:{form}} {link} '{group}'" for group in groups]

    gap = f"{subject} {join_words(rates_of([low, high]))}"
    if not apart:
        yield Finding("even_label", f"{gap}. No group is worse off by more than chance explains.")
    else:
        good, bad = ("that is a good outcome", "it is a bad one") if outcome else _MORE_OR_LESS
        yield Finding("label", f"{gap}. So '{low}' is worse off if {good}, and '{high}' if {bad}.")
    if len(ranked) > 2:
        rest = [f"higher in {len(ranked) - _NAMED_GROUPS:,} more"] * (len(ranked) > _NAMED_GROUPS)
        listed = join_words(rates_of(ranked.index[:_NAMED_GROUPS]) + rest)
        yield Finding("label_rates", f"Group by group, {subject} {listed}.")
    if rates.hasnans:
        unknown = quote_all(rates.index[rates.isna()])
        yield Finding("label_rates", f"Too few have a label to give a rate for {unknown}.")


def overlooked(what: tuple[str, ...]) -> str:
    return f"The audit did not look at the edges' {' or '.join(what)}."


def size(mean: float, attributes: pd.DataFrame) -> str:
    """The size of the mean gap, and of the strongest proxy's where the mean would hide it."""
    average = f"Averaged over the attributes, the bias is {size_in_words(mean)}"
    first = attributes.iloc[0]
    strongest = size_in_words(max(first["attribute_bias"], first["hidden_bias"]))
    slight = "negligible", "small"
    if first["attribute_flagged"] and size_in_words(mean) in slight and strongest not in slight:
        return f"{average}, but in '{first['name']}' it is {strongest}."
    return f"{average}."


def only_guessed(auc: float) -> str:
    return f"No single attribute shows it, but a model guesses the group with an AUC of {auc:.2f}."


def close_call(halves: list[str], found: str) -> str:
    names = {"attributes": "the attributes", "structure": "the edges"}
    turns = (f"{'clear' if found in (half, 'both') else 'blame'} {names[half]}" for half in halves)
    return f"This is a close call: another seed could {', or '.join(turns)}."


def small_groups(names: list[str], min_size: int) -> Iterator[Finding]:
    if names:
        text = (
            f"Too small to measure, with fewer than {min_size} nodes, and so counted as unknown: "
            f"{quote_all(names)}. Nothing here says how they fare."
        )
        yield Finding("small_group", text, warning=True)


def uneven_gaps(shares: pd.Series) -> Finding:
    points = 100 * (shares.max() - shares.min())
    text = (
        f"'{shares.name}' is missing more often in '{shares.idxmax()}' than in "
        f"'{shares.idxmin()}', by {points:.{0 if points >= 2 else 1}f} points. "
        "The gaps themselves can reveal the group."
    )
    return Finding("missing", text, warning=True)


def flattened(name: str, by_value: float, by_rank: float) -> Finding:
    text = (
        f"Extreme values flatten '{name}': its bias reads {by_value:.2f} by its values and "
        f"{by_rank:.2f} by their ranks. If they are placeholders, declare them missing."
    )
    return Finding("extreme", text, warning=True)


def leak(name: str, accuracy: float) -> Finding:
    text = (
        f"'{name}' all but gives the label away: alone, it reaches {accuracy:.0%} balanced "
        "accuracy. If it is not known before the decision, leave it out."
    )
    return Finding("leak", text, warning=True)


def proxies(attributes: pd.DataFrame) -> Iterator[Finding]:
    strongest = attributes[attributes["attribute_flagged"]].head(_NAMED_PROXIES)
    if len(strongest):
        listed = ", ".join(
            f"'{row.name}' ({row.hidden_bias:.2f} in its {row.hidden_in})"
            if row.hidden_in
            else f"'{row.name}' ({row.attribute_bias:.2f})"
            for row in strongest.itertuples()
        )
        subject = "proxy for the group is" if len(strongest) == 1 else "proxies for the group are"
        yield Finding("proxy", f"The strongest {subject} {listed}.")


def predictability(own: float, spread: float, guessed: bool, by_chance: float | None) -> Finding:
    """`by_chance` is the floor of the higher AUC, where that looks high."""
    figures = (
        f"AUC {own:.2f} from all attributes together, and {spread:.2f} with the neighbours' too "
        "(0.5 is a coin toss, 1 is certain)."
    )
    if guessed or by_chance is None:
        text = f"The group {'can' if guessed else 'can hardly'} be guessed by a simple model: "
        return Finding("predictability", text + figures)
    return Finding(
        "predictability",
        f"A simple model guesses the group no better than chance could: {figures} With groups of "
        f"these sizes, chance alone reaches {min(by_chance, 1):.2f}.",
    )


def segregation(figure: float, weighted: bool, through_others: bool) -> Finding:
    how = "Nodes link " + ("inside their own group" if figure > 0 else "to other groups")
    if through_others:
        whom = "their own group" if figure > 0 else "other groups"
        how = f"People share their neighbours that have no group, such as shops, with {whom}"
    return Finding(
        "segregation",
        f"{how} more than chance would have it: segregation{', by weight,' * weighted} is "
        f"{figure:.2f}, where 0 is mixed and 1 is fully apart.",
    )


def degrees(means: pd.Series, taken_in: bool, weighted: bool) -> Finding:
    (fewer, least), (more, most) = means.sort_values().items()
    form = ",.1f" if most >= 1 else ".2g"
    has = f"have {most:{form}}{' incoming' * taken_in} links"
    if taken_in and weighted:
        has = f"take in a weight of {most:{form}}"
    return Finding(
        "degree",
        f"Nodes in '{more}' {has} on average, and those in '{fewer}' {least:{form}}. A GNN can "
        "see that.",
    )
