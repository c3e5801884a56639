"""What a debiasing method did, and why, in words."""

from fairgraph_core._utils.words import counted, join_words

MADE_UP = (
    "The debiased graph is training data, not a record of these people: repaired values and added "
    "edges are made up, and they depend on each person's group. Using the group in this way is "
    "restricted by law in some fields."
)

REASONS = {
    "must keep": "A reviewer's decision: it must be kept unchanged.",
    "must mask": "A reviewer's decision: it must be masked.",
    "proxy": "It is among the attributes that reveal the group most.",
    "next in line": "The groups differ in it no more than by chance, but it was next in line for "
    "the number of attributes that was set to be masked.",
    "unflagged": "The groups differ in it no more than by chance.",
    "weaker": "The groups differ in it, but it is not among the strongest proxies.",
    "masking off": "The groups differ in it, but attribute debiasing was switched off.",
    "repaired": "Its values were shifted until the groups' distributions match.",
    "repair off": "Attribute repair was switched off.",
    "no bias": "The audit found no bias in the attributes.",
}
"""Why an attribute was masked, repaired or left alone, by the cause that a method gives."""

NOTES = {
    "structure off": "Structural debiasing is switched off, so no edge was changed.",
    "edges unbiased": "The audit does not blame the edges, so none was changed.",
    "no budget": "The edge budget allows no change to the edges.",
    "z unused": "Attribute debiasing is switched off, so z has no effect.",
    "capped": "This threshold would flip {:,} edges; the edge budget allows {:,}.",
    "no gain": "No rewiring lowered the structural bias.",
    "steered": "Rewiring was steered by the {} most biased of {} channels.",
    "condensed": "Rewiring saw the {} channels through {} components.",
    "stalled": "Rewiring stopped short of its budget: further changes had stopped helping.",
    "at floor": "Rewiring stopped short of its budget: the groups differ no more than by chance "
    "among {:,} people.",
}
"""What was skipped, capped or approximated, by a remark's kind. Its figures fill the gaps."""


def headline(method: str, masked: int, repaired: int, added: int, removed: int) -> str:
    """What was changed, in one sentence."""
    counts = [("masked", masked, "attribute"), ("repaired", repaired, "attribute")]
    counts += [("added", added, "edge"), ("removed", removed, "edge")]
    done = [f"{verb} {counted(count, noun)}" for verb, count, noun in counts if count]
    return f"{method} {join_words(done) or 'changed nothing'}."
