"""Whether a graph, a result and a comparison belong together."""

from typing import Any

from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.evaluation.variants import Variant
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.protocol import ORIGINAL


def variant_of(comparison: Comparison, result: Result) -> str | None:
    """The name that a result has in a comparison, or None if it is not in it."""
    same_graph = comparison.fingerprints.get(ORIGINAL) == result.original.fingerprint
    return comparison.variant_of(result) if same_graph else None


def check_parts(
    graph: AttributedGraph, result: Result | None, comparison: Comparison | None
) -> None:
    evaluated = result is None and isinstance(comparison, Comparison)
    if not isinstance(graph, AttributedGraph) or not (evaluated or isinstance(result, Result)):
        raise FairGraphError(
            "A run is made of a graph and the result of debiasing it, or of a graph, None and "
            "what evaluate gave."
        )
    if result is None:
        if comparison and comparison.fingerprints.get(ORIGINAL) != graph.fingerprint:
            raise FairGraphError("The scores were evaluated on another graph. Give that one.")
    elif result.original is not graph and result.original.fingerprint != graph.fingerprint:
        raise FairGraphError(
            "The result was made from another graph. Give the graph that was debiased."
        )
    elif comparison is not None and variant_of(comparison, result) is None:
        raise FairGraphError(
            "The comparison does not include this result. Make one with compare(graph, result)."
        )


def same_result(first: Result, second: Result) -> bool:
    """Whether two results were made in the same way, and came out the same."""

    def essence(result: Result) -> tuple[Any, ...]:
        inputs = result.original.fingerprint, result.method, result.seed, result.before.settings
        return *inputs, result.keep, result.mask, Variant.of(result).fingerprint

    return first is second or essence(first) == essence(second)
