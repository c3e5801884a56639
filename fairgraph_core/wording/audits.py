"""What an audit found, in words. No finding names a node or quotes a value."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from fairgraph_core._utils.words import quote_all

_HEADLINES = {
    "none": "No bias stands out from chance, in the attributes or in the network.",
    "attributes": "The bias is in the attributes: the groups differ, and the edges add nothing.",
    "structure": "The bias is in the network: the groups look alike until attributes spread.",
    "both": "Both the attributes and the network are biased.",
}
_SIZE_WORDS = ((0.05, "negligible"), (0.2, "small"), (0.5, "moderate"))
_NAMED_PROXIES = 3
_PREDICTABLE_FROM = 0.6
_SEGREGATED_FROM = 0.1
_UNEVEN_DEGREES_FROM = 1.25


@dataclass(frozen=True)
class Finding:
    """One thing worth knowing beside the verdict."""

    kind: str
    text: str
    warning: bool = False

    def __str__(self) -> str:
        return self.text


def size_in_words(bias: float) -> str:
    """How large a gap in standard deviations is. On a big graph even a tiny one is significant.

    >>> size_in_words(0.3)
    'moderate'
    """
    return next((word for limit, word in _SIZE_WORDS if bias < limit), "large")


def headline(verdict: str, size: float, scaling: str) -> str:
    if verdict == "none" or scaling != "standard":
        return _HEADLINES[verdict]
    return f"{_HEADLINES[verdict]} Averaged over the attributes, the gap is {size_in_words(size)}."


def small_groups(names: list[str], min_size: int) -> Iterator[Finding]:
    if names:
        text = (
            f"Too small to measure, with fewer than {min_size} nodes, and so counted as unknown: "
            f"{quote_all(names)}. Nothing here says how they fare."
        )
        yield Finding("small_group", text, warning=True)


def uneven_gaps(shares: pd.Series) -> Finding:
    text = (
        f"'{shares.name}' is missing more often in '{shares.idxmax()}' than in "
        f"'{shares.idxmin()}', by {100 * (shares.max() - shares.min()):.0f} points. "
        "The gaps themselves can reveal the group."
    )
    return Finding("missing", text, warning=True)


def flattened(name: str, bias: float, bias_without: float) -> Finding:
    text = (
        f"A few extreme values flatten '{name}': its bias reads {bias:.2f} standard deviations "
        f"with them and {bias_without:.2f} without. If they are placeholders, declare them missing."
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
            f"'{row.name}' ({row.attribute_bias:.2f})" for row in strongest.itertuples()
        )
        subject = "proxy for the group is" if len(strongest) == 1 else "proxies for the group are"
        yield Finding("proxy", f"The strongest {subject} {listed}.")


def predictability(from_attributes: float, from_hops: float) -> Iterator[Finding]:
    best = max(from_attributes, from_hops)
    yield Finding(
        "predictability",
        f"The group {'can' if best >= _PREDICTABLE_FROM else 'can hardly'} be guessed by a simple "
        f"model: AUC {from_attributes:.2f} from all attributes together, and {from_hops:.2f} with "
        "the neighbours' too (0.5 is a coin toss, 1 is certain).",
    )


def network(groups: pd.DataFrame, segregation: float | None) -> Iterator[Finding]:
    if not groups["mean_degree"].any():
        yield Finding(
            "no_edges",
            "No measured node has an edge, so nothing spreads and structural bias equals "
            "attribute bias.",
            warning=True,
        )
        return
    if segregation is not None and abs(segregation) >= _SEGREGATED_FROM:
        where = "inside their own group" if segregation > 0 else "to other groups"
        yield Finding(
            "segregation",
            f"Nodes link {where} more than chance would have it: segregation is "
            f"{segregation:.2f}, where 0 is mixed and 1 is fully apart.",
        )
    ranked = groups.sort_values("mean_degree")
    fewest, most = ranked.iloc[0], ranked.iloc[-1]
    if most["mean_degree"] >= _UNEVEN_DEGREES_FROM * fewest["mean_degree"]:
        yield Finding(
            "degree",
            f"Nodes in '{most['group']}' have {most['mean_degree']:.1f} links on average, and "
            f"those in '{fewest['group']}' {fewest['mean_degree']:.1f}. A GNN can see that.",
        )
