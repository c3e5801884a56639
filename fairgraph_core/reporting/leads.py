"""The sentences that pages lead with. They are plain text, and follow from the figures."""

import re
from itertools import accumulate

import pandas as pd

from fairgraph_core._utils.words import counted, join_words, quote_all
from fairgraph_core.bias.audit import Audit
from fairgraph_core.graph import BINARY, AttributedGraph
from fairgraph_core.mitigation.methods import Method
from fairgraph_core.mitigation.result import Result
from fairgraph_core.reporting.words import went
from fairgraph_core.wording.audits import LABEL_DIFFERS, TESTS

_MOST_WORDS = 70
_ABOUT_THE_LABEL = ("label", "even_label")
_LEFT = {
    "none": "What is left could be chance.",
    "attributes": "Some bias in the attributes still stands out from chance.",
    "structure": "Some bias in the network still stands out from chance.",
    "both": "Some bias of both kinds still stands out from chance.",
}


def graph_finding(graph: AttributedGraph) -> str:
    nodes, edges = counted(graph.node_count, "node"), counted(graph.link_count, "edge")
    if graph.kinds is not None:
        nodes += f" of {counted(graph.kinds.nunique(), 'kind')}, with people"
    if ties := graph.ties:
        traits = ["a direction"] * ties.directed + [f"the weight '{ties.weight}'"] * bool(
            ties.weight
        )
        edges += f" with {join_words(traits)}" if traits else ""
    return f"{graph.name}: {nodes} in {len(graph.group_names)} groups, and {edges}."


def graph_facts(graph: AttributedGraph) -> dict[str, str]:
    """The roles that the graph's columns have, each under a heading."""
    sizes = [f"{name} ({size:,})" for name, size in graph.group_sizes.items()]
    label = "None, so no model can be compared."
    if graph.labels is not None and graph.task != BINARY:
        what = f"one of {_some(graph.class_names)}" if graph.class_names else "a number"
        label = f"'{graph.labels.name}' is {what}."
    elif graph.labels is not None:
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


def audit_finding(audit: Audit) -> tuple[str, str, list[str]]:
    """Where the bias is; then who is worse off, and what qualifies it; and the other findings."""
    title, rest = lead_and_rest(audit.headline.replace(f" {LABEL_DIFFERS}", ""))
    sentences = [each.text for each in audit.findings if each.kind in _ABOUT_THE_LABEL]
    if not sentences and audit.verdict != "none" and "links" not in audit.evidence:
        pair = audit.attribute_pair if audit.attributes_biased else audit.structural_pair
        sentences = [f"{quote_all(pair)} differ most."] * (len(audit.groups) > 2)
    while rest:
        sentence, rest = lead_and_rest(rest)
        sentences.append(sentence)
    words = accumulate((len(each.split()) for each in sentences), initial=len(title.split()))
    fit = sum(count <= _MOST_WORDS for count in words) - 1
    # The picture shows the rates, so their list comes last.
    ordered = sorted(audit.findings, key=lambda each: each.kind == "label_rates")
    others = [each.text for each in ordered if not (each.warning or each.kind in _ABOUT_THE_LABEL)]
    return title, " ".join(sentences[:fit]), sentences[fit:] + others


def evidence(audit: Audit) -> pd.DataFrame:
    """The tests behind a verdict, and their answers."""
    answers = {"nearly": "no, but nearly", "barely": "yes, but barely"}
    rows = [
        (TESTS[test].question, answers.get(said, said)) for test, said in audit.evidence.items()
    ]
    return pd.DataFrame(rows, columns=["Test", "Answer"])


def bias_moves(result: Result) -> str:
    """What debiasing did to both kinds of bias, and whether any is left."""
    before, after = result.before, result.after
    attribute, structural = (
        went(before, after, of) for of in ("attribute_bias", "structural_bias")
    )
    said = f"Attribute bias {attribute}, and structural bias {structural}. {_LEFT[after.verdict]}"
    is_hidden = after.verdict != "none" and (
        after.attribute_bias <= after.attribute_floor
        and after.structural_bias <= after.structural_floor
    )
    return said + " It shows in the audit's other tests, and not in these two figures." * is_hidden


def lead_and_rest(headline: str) -> tuple[str, str]:
    """A headline's first sentence, for a title, and what qualifies it.

    >>> lead_and_rest("It fell to 2.5 in 'St. Ann'. It is small.")
    ("It fell to 2.5 in 'St. Ann'.", 'It is small.')
    """
    found = re.match(r"((?:'[^']*'|.)*?\.) (.*)", headline, re.DOTALL)
    return (found[1], found[2]) if found else (headline, "")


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
