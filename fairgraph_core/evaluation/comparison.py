"""Training the same models on a graph and on its debiased variants."""

from collections.abc import Iterable
from dataclasses import replace

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core._utils.settings import checked_seed
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.folds import check_labels
from fairgraph_core.evaluation.protocol import ORIGINAL, TrainingProtocol, resolve_protocol
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.evaluation.variants import (
    Backbones,
    Variants,
    baseline_keys,
    named_backbones,
    named_graphs,
)
from fairgraph_core.graph import UNKNOWN, AttributedGraph


def compare(
    graph: AttributedGraph,
    *results: Variants,
    backbones: Backbones = ("gcn", "sage", "gin"),
    baselines: str | Iterable[str] = (),
    protocol: TrainingProtocol | str = "default",
    seed: int = 0,
    device: str = "auto",
    progress: Progress | None = None,
) -> Comparison:
    """Train each backbone on a graph and on its variants, with the same folds and seeds.

    Args:
        graph: The original, with a label.
        results: Results of debiasing, graphs with the same nodes, or mappings from names to
            either. With none, the original is scored alone.
        backbones: "gcn", "sage", "gin", "mlp", "gat", or a function `(in_channels, out_channels)`
            that returns a new module, which is called as `model(x, edge_index)`. Give a mapping
            to name such functions.
        baselines: Any of "sensitive" (the model is given the sensitive column), "means" (group
            means removed), "fairgnn" and "nifty".
        protocol: "default", "paper" or a `TrainingProtocol`.
        device: "auto" (CUDA when there is one), "cpu", "cuda" or "cuda:N".

    >>> from fairgraph_core.datasets.synthetic import social_graph
    >>> graph = social_graph(nodes=200, attribute_bias=1.0, label_lean=0.3)
    >>> comparison = compare(graph, backbones="gcn", baselines="means")
    >>> comparison.changes.set_index("metric").loc["delta_sp", "outcome"]
    'better'
    """
    if not isinstance(graph, AttributedGraph):
        raise FairGraphError(
            f"The first argument must be the original graph, not {type(graph).__name__}. "
            "Give results of debiasing after it."
        )
    protocol = resolve_protocol(protocol)
    check_labels(graph, protocol.folds)
    assert graph.labels is not None
    labelled = graph.label_codes != UNKNOWN
    untrained = Comparison(
        scores={},
        labels=graph.label_codes[labelled],
        groups=graph.group_codes[labelled],
        group_names=tuple(graph.group_names),
        label_name=str(graph.labels.name),
        class_names=tuple(graph.labels.cat.categories),
        fingerprints={ORIGINAL: graph.fingerprint},
        protocol=protocol,
        seed=checked_seed(seed),
    )
    return extend(
        untrained,
        graph,
        *results,
        backbones=backbones,
        baselines=baselines,
        device=device,
        progress=progress,
    )


def extend(
    comparison: Comparison,
    graph: AttributedGraph,
    *results: Variants,
    backbones: Backbones | None = None,
    baselines: str | Iterable[str] = (),
    device: str = "auto",
    progress: Progress | None = None,
) -> Comparison:
    """Add variants, baselines or backbones to a comparison, training only what it lacks.

    The arguments are those of `compare`. `backbones` defaults to the comparison's built-in ones.
    A new backbone is trained on the original and on the `results` and `baselines` given here.
    """
    if graph.fingerprint != comparison.fingerprints.get(ORIGINAL):
        raise FairGraphError(
            "The comparison was made on another graph. Give the same original, or compare afresh."
        )
    custom = comparison.custom_backbones
    if backbones is None:
        backbones = [name for name in comparison.backbones if name not in custom]
    models = named_backbones(backbones, comparison.backbones, custom)
    keys = baseline_keys(baselines)
    graphs = {ORIGINAL: graph} | named_graphs(graph, results, comparison.fingerprints)
    fingerprints = {name: each.fingerprint for name, each in graphs.items()}
    custom += tuple(name for name, each in models.items() if callable(each) and name not in custom)
    comparison = replace(
        comparison,
        fingerprints={**comparison.fingerprints, **fingerprints},
        custom_backbones=custom,
    )

    report(progress, 0.0, "Loading PyTorch")
    from fairgraph_core.evaluation.runs import train_missing

    return train_missing(comparison, graphs, keys, models, device, progress)
