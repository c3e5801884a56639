"""What a debiasing method did, and why, in words."""

from fairgraph_core._utils.words import counted, join_words, quote_all

UNCHANGED = "No change"

REASONS = {
    "must keep": "A reviewer's decision: it must be kept unchanged.",
    "must mask": "A reviewer's decision: it must be masked.",
    "proxy": "The groups differ in it, and it ranked high enough as a proxy to be masked.",
    "proxy once spread": "The audit does not flag its own values, but the groups differ "
    "once it has spread along the edges.",
    "next in line": "The audit does not flag it, but it was next in line for the number of "
    "attributes that was set to be masked.",
    "unflagged": "The audit does not flag it, though the groups may still differ a little in it.",
    "outranked": "The groups differ in it, but those that were masked ranked higher as proxies.",
    "none masked": "The groups differ in it, but at these settings the method masks nothing.",
    "repaired": "Each group's values were moved to the distribution of all the groups together.",
    "partly repaired": "Each group's values were moved part of the way to the distribution of all "
    "the groups together, so some of their difference is left.",
    "unmoved": "Repair changed none of its values.",
    "repair off": "Attribute repair was switched off.",
    "no strength": "The repair strength is 0.",
    "no bias": "The audit does not blame the attributes, so none was repaired.",
}
"""Why an attribute was masked, repaired or left alone, by the cause that a method gives."""

NOTES = {
    "no card": "PyTorch lists a CUDA card but cannot use it, so training ran on the processor.",
    "structure off": "Structural debiasing is switched off, so no edge was changed.",
    "edges unbiased": "The audit does not blame the edges, so none was changed.",
    "no budget": "The edge budget allows no change to the edges.",
    "z unused": "Attribute debiasing is switched off, so z has no effect.",
    "capped": "This threshold would flip {:,} edges; the edge budget allows {:,}.",
    "no gain": "No threshold that was tried lowered the structural bias, so no edge was changed.",
    "steered": "Rewiring was steered by the {} most biased of {} channels.",
    "condensed": "Rewiring saw the {} channels through {} components.",
    "stalled": "Rewiring stopped short of its budget: further changes had stopped helping.",
    "at floor": "Rewiring stopped short of its budget: the distance between the groups was at "
    "its noise floor.",
    "out of rounds": "Rewiring stopped short of its budget, at its limit of {} rounds.",
    "all labels": "There is no split, so all {:,} labels were read. To test a model of your own "
    "on some of these people, give a split that sets them aside.",
    "stand-in": "The tilt was chosen on a linear stand-in for a GCN. Compare shows what it does "
    "to real models.",
}
"""What was skipped, capped or approximated, by a remark's kind. Its figures fill the gaps."""

NEWCOMERS = {
    "repaired": "Repair changed values of {people} in this batch.",
    "edges added": "Repair added {edges} to the new people.",
    "edges removed": "Repair removed {edges} of the new people.",
    "masked": "Left out, as in the debiased graph: {names}.",
    "unknown group": "Not repaired, for lack of a group: {people}.",
    "unfitted group": "Not repaired, since the repair was fitted on too few of their group or "
    "none: {people}.",
    "missing": "Left missing: {values} in {names}.",
    "new levels": "Left as given, since the graph has no such level: {values} in {names}.",
    "out of range": "Beyond the graph's range, and repaired to within it: {values} in {names}.",
    "drift": "This batch differs from the graph's people in {names}. What was measured on them may "
    "not hold here: check this batch's gap, and consider starting again with it.",
}
"""What was done with a batch of new people, by the kind of notice."""


def headline(
    method: str, masked: int, repaired: int, added: int, removed: int, weighted: int
) -> str:
    """What was changed."""
    counts = [
        ("masked", masked, "attribute"),
        ("repaired", repaired, "attribute"),
        ("added", added, "edge"),
        ("removed", removed, "edge"),
    ]
    done = [f"{verb} {counted(count, noun)}" for verb, count, noun in counts if count]
    if method == UNCHANGED:
        return f"{join_words(done).capitalize()}, as decided." if done else "Nothing was changed."
    said = f"{method} {join_words(done) or 'changed nothing'}."
    if not weighted:
        return said
    opening = said if done else "No data was changed."
    return f"{opening} In training, some people counted for more than others."


def not_repaired(count: int, small_groups: bool) -> str:
    """Who was left as they were, since their group is not measured.

    >>> not_repaired(1200, small_groups=False)
    '1,200 people of unknown group were not repaired.'
    """
    group = "unknown or very small group" if small_groups else "unknown group"
    return f"{_people(count)} of {group} {'was' if count == 1 else 'were'} not repaired."


def caution(repaired: bool, added: bool, removed: bool, weighted: bool) -> str:
    """What in a result is made up or depends on the group. Empty if nothing does."""
    made_up = ["repaired values"] * repaired + ["added edges"] * added
    by_group = made_up + ["removed edges"] * removed + ["training weights"] * weighted
    if not by_group:
        return ""
    unreal = f"The {join_words(made_up)} are made up, so this is no record of these people. "
    return unreal * bool(made_up) + (
        f"The {join_words(by_group)} depend on each person's group, whose use is restricted by law "
        "in some fields."
    )


def group_need(needs_group: bool, column: str) -> str:
    """Whether new people's group is needed to pass them through a repair."""
    if needs_group:
        return f"Repairing new people needs their group, from the column '{column}'."
    return "New people's group is not needed: their values and edges stay as they come."


def about_newcomers(kind: str, count: int, names: list[str]) -> str:
    """The text of a notice about a batch.

    >>> about_newcomers("missing", 2, ["age"])
    "Left missing: 2 values in 'age'."
    """
    return NEWCOMERS[kind].format(
        people=_people(count),
        edges=counted(count, "edge"),
        values=counted(count, "value"),
        names=quote_all(names),
    )


def _people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"
