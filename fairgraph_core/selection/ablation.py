"""What each of a method's two modules does alone."""

from dataclasses import dataclass

import pandas as pd

from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core.evaluation.comparison import compare, extend
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.graph import CLASSES
from fairgraph_core.mitigation.debias import revise
from fairgraph_core.mitigation.methods import resolve_graph_method
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.backbones import Backbones
from fairgraph_core.model.protocol import ORIGINAL

# The paper's names: without structural debiasing, and without attribute debiasing.
_MODULES = {"w/o-SD": (True, False), "w/o-AD": (False, True), "full": (True, True)}


@dataclass(frozen=True, eq=False, repr=False)
class Ablation:
    """The original graph beside "w/o-SD", "w/o-AD" and "full".

    Attributes:
        table: One row per variant and backbone: both kinds of bias, the share of edges changed,
            and the comparison's figures.
        results: The result behind each variant.
        comparison: Their models, with intervals.
    """

    table: pd.DataFrame
    results: dict[str, Result]
    comparison: Comparison

    def __repr__(self) -> str:
        return f"<Ablation of {self.results['full'].name}>"


def ablate(
    result: Result,
    *,
    backbones: Backbones = ("gcn",),
    comparison: Comparison | None = None,
    device: str = "auto",
    progress: Progress | None = None,
) -> Ablation:
    """Run a result's method again with each module switched off, and compare on the same folds.

    Args:
        result: Of EDITS or transport repair.
        backbones: As for `compare`.
        comparison: An earlier one of the same graph, whose protocol, seed and models are reused.
        device, progress: As for `compare`.

    Returns:
        A `table` with a row for each variant and backbone, their `results` and their `comparison`.

    Examples:
        >>> from fairgraph_core import debias, social_graph
        >>> ablate(debias(social_graph(300, attribute_bias=1.0))).table["variant"].tolist()
        ['Original', 'w/o-SD', 'w/o-AD', 'full']
    """
    original, full = result.original, resolve_graph_method(result.method, "The ablation")
    original.check_task("The ablation", CLASSES)
    if comparison is None:
        comparison = compare(
            original, backbones=backbones, seed=result.seed, device=device,
            progress=portion(progress, 0.0, 0.1),
        )  # fmt: skip
    results = {}
    for done, (name, (attributes, structure)) in enumerate(_MODULES.items()):
        method = full.updated(attribute_module=attributes, structure_module=structure)
        part = portion(progress, 0.1 + done / 10, 0.2 + done / 10)
        same = method == result.method
        results[name] = result if same else revise(result, method, device=device, progress=part)

    comparison = extend(
        comparison.without(*(name for name in comparison.variants if name != ORIGINAL)),
        original, results, backbones=backbones, device=device,
        progress=portion(progress, 0.4, 1.0),
    )  # fmt: skip
    rows = [(ORIGINAL, result.before, 0.0)]
    rows += [(name, each.after, each.edges_changed_share) for name, each in results.items()]
    bias = pd.DataFrame(
        [(name, each.attribute_bias, each.structural_bias, share) for name, each, share in rows],
        columns=["variant", "attribute_bias", "structural_bias", "edges_changed"],
    )
    trained = comparison.table.groupby("backbone")["variant"].transform("size") == len(rows)
    return Ablation(bias.merge(comparison.table[trained], on="variant"), results, comparison)
