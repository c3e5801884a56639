"""The sentences that pages lead with. They are plain text, and follow from the figures."""

from collections import Counter

from fairgraph_core._utils.words import counted, join_words
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.metrics.verdicts import BETTER, COLLAPSED, NOT_DEFINED, WITHIN_NOISE, WORSE
from fairgraph_core.mitigation.methods import Method
from fairgraph_core.mitigation.result import Result

_LEFT = {
    "none": "What is left is within noise.",
    "attributes": "Some bias in the attributes still stands out from noise.",
    "structure": "Some bias in the network still stands out from noise.",
    "both": "Some bias of both kinds still stands out from noise.",
}
_FOR_ALL = {
    BETTER: "Debiasing narrowed the gap between groups in {}.",
    WORSE: "Debiasing widened the gap between groups in {}.",
    WITHIN_NOISE: "The change in the gap between groups is within noise in {}.",
    COLLAPSED: "The gap cannot be judged, as nearly everyone gets one answer in {}.",
    NOT_DEFINED: "The gap between groups is not defined in {}.",
}
_FOR_SOME = {
    BETTER: "narrowed",
    WORSE: "widened",
    WITHIN_NOISE: "moved within noise",
    COLLAPSED: "cannot be judged",
    NOT_DEFINED: "is not defined",
}


def graph_finding(graph: AttributedGraph) -> str:
    nodes, edges = counted(graph.node_count, "node"), counted(graph.edge_count, "edge")
    return f"{graph.name}: {nodes} in {len(graph.group_names)} groups, and {edges}."


def graph_facts(graph: AttributedGraph) -> dict[str, str]:
    """The roles that the graph's columns have, each under a heading."""
    sizes = [f"{name} ({size:,})" for name, size in graph.group_sizes.items()]
    label = "None, so no model can be compared."
    if graph.labels is not None:
        codes = graph.label_codes
        label = (
            f"'{graph.labels.name}' is '{graph.labels.cat.categories[1]}' for "
            f"{(codes == 1).sum() / max((codes >= 0).sum(), 1):.0%} of labelled nodes."
        )
    return {
        "Groups": f"By {graph.groups.name}: {_some(sizes)}.",
        "Label": label,
        counted(graph.attributes.shape[1], "attribute"): f"{_some(list(graph.attributes))}.",
    }


def bias_moves(result: Result) -> str:
    """What debiasing did to both kinds of bias, and whether any is left."""
    before, after = result.before, result.after
    attribute = _moved(before.attribute_bias, after.attribute_bias)
    structural = _moved(before.structural_bias, after.structural_bias)
    return f"Attribute bias {attribute}, and structural bias {structural}. {_LEFT[after.verdict]}"


def comparison_finding(outcomes: list[str]) -> str:
    """
    >>> comparison_finding(["better", "better"])
    'Debiasing narrowed the gap between groups in both models.'
    >>> comparison_finding(["better", "worse", "better"])
    'The gap between groups narrowed in 2 models and widened in 1.'
    """
    counts = Counter(outcomes)
    if len(counts) == 1:
        few = {1: "the model", 2: "both models"}
        return _FOR_ALL[outcomes[0]].format(few.get(len(outcomes), f"all {len(outcomes)} models"))
    first, *others = (outcome for outcome in _FOR_SOME if outcome in counts)
    parts = [f"{_FOR_SOME[first]} in {counted(counts[first], 'model')}"]
    parts += [f"{_FOR_SOME[outcome]} in {counts[outcome]}" for outcome in others]
    return f"The gap between groups {join_words(parts)}."


def changed_settings(method: Method) -> str:
    """
    >>> from fairgraph_core import Edits
    >>> changed_settings(Edits(masked=3, epochs=80)), changed_settings(Edits())
    ('z = 3, epochs = 80', 'the defaults')
    """
    changes = method.changes()
    described = (each for each in method.describe() if each.name in changes)
    parts = [f"{each.symbol or each.label.lower()} = {changes[each.name]}" for each in described]
    return ", ".join(parts) or "the defaults"


def _some(words: list[str], most: int = 10) -> str:
    rest = [f"{len(words) - most:,} more"] * (len(words) > most)
    return join_words(words[:most] + rest)


def _moved(before: float, after: float) -> str:
    old, new = (format(each, ".3f" if before >= 0.01 else ".2g") for each in (before, after))
    if old == new:
        return f"stayed at {new}"
    return f"{'fell' if after < before else 'rose'} from {old} to {new}"
