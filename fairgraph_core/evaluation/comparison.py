"""Training the same models on a graph and on its debiased variants."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Literal

import numpy as np

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core._utils.settings import checked_seed
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.evaluation.serving import check_refittable
from fairgraph_core.evaluation.training import train_missing
from fairgraph_core.evaluation.variants import Variant, Variants, named_variants
from fairgraph_core.graph import UNKNOWN, AttributedGraph, Split
from fairgraph_core.metrics.policy import (
    DEBIASED,
    GIVEN,
    SERVES,
    Policy,
    checked_policy,
    checked_serves,
)
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.backbones import (
    Backbones,
    Fits,
    baseline_keys,
    named_backbones,
    own_loops,
)
from fairgraph_core.model.folds import VALIDATION_SHARE, check_labels, checked_split
from fairgraph_core.model.protocol import (
    BASELINES,
    ORIGINAL,
    TrainingProtocol,
    resolve_protocol,
)

USUAL_BACKBONES = ("gcn", "sage", "gin")


def compare(
    graph: AttributedGraph,
    *results: Variants,
    backbones: Backbones = USUAL_BACKBONES,
    baselines: str | Iterable[str] = (),
    protocol: TrainingProtocol | str = "default",
    split: Split | Literal["folds"] | None = None,
    serve: str | Iterable[str] = DEBIASED,
    fit: Fits | None = None,
    policy: Policy | None = None,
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
        split: The nodes to train, validate and test on. By default the graph's own split, or
            else "folds", in which every labelled node is tested once.
        serve: Who is scored, one or several of: "debiased", the people in this graph; "applied",
            new people passed through the repair; "raw", new people without using their group. For
            new people, the repair and the model are fitted again without each fold's test nodes.
        fit: Your own training, in place of the usual backbones. It is given a `Data` with masks
            and `sample_weights`, and returns a function from a `Data` to each node's probability
            or logit. The test nodes' labels are hidden from it. `x` is what `to_pyg` exports:
            your own columns and units if the graph came from `from_pyg`, and else standardised.
        policy: A rule to hold each model against. Its way of serving is scored too.
        seed: For the folds and the initial weights.
        progress: Called with each `Step`. It cancels the work by raising.
        device: "auto" (CUDA from 10,000 nodes, where there is one), "cpu", "cuda" or "cuda:N".

    Returns:
        Each model's out-of-sample figures, and how they changed against the original's.

    Examples:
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
    protocol, seed, serves = resolve_protocol(protocol), checked_seed(seed), checked_serves(serve)
    if policy is not None:
        serves = checked_serves([*serves, checked_policy(policy, graph).serve])
    if fit is not None:
        others = {} if backbones is USUAL_BACKBONES else named_backbones(backbones, (), ())
        backbones = [own_loops(fit), others]
    chosen, remarks = _resolve_split(graph, split, seed)
    if chosen is None:
        check_labels(graph, protocol.folds)
    untrained = Comparison.of(
        graph,
        np.flatnonzero(graph.label_codes != UNKNOWN if chosen is None else chosen.test),
        scores={},
        serve=serves[0],
        also_served={each: {} for each in serves[1:]},
        split=chosen,
        remarks=remarks,
        protocol=protocol,
        seed=seed,
    )
    return extend(
        untrained.under(policy),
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

    The arguments are those of `compare`. `backbones` defaults to the comparison's `trainable`
    ones. A new backbone is trained on the original and on the `results` and `baselines` given here.
    """
    if comparison.serve == GIVEN:
        raise FairGraphError("These scores came from your own model, so nothing can be trained.")
    if graph.fingerprint != comparison.fingerprints.get(ORIGINAL):
        raise FairGraphError(
            "The comparison was made on another graph. Give the same original, or compare afresh."
        )
    custom, own = comparison.custom_backbones, comparison.own_models
    if backbones is None:
        backbones = {name: own.get(name, name) for name in comparison.trainable}
    models = named_backbones(backbones, comparison.backbones, custom)
    keys = baseline_keys(baselines)
    variants = {ORIGINAL: Variant(graph)} | named_variants(graph, results, comparison.fingerprints)
    for name, variant in variants.items() if comparison.serves != (DEBIASED,) else ():
        check_refittable(name, variant, graph)
    own = {**own, **{name: each for name, each in models.items() if not isinstance(each, str)}}
    fingerprints = {name: each.fingerprint for name, each in variants.items()}
    comparison = replace(
        comparison,
        population=None,
        fingerprints={**comparison.fingerprints, **fingerprints},
        custom_backbones=tuple(dict.fromkeys([*custom, *own])),
        own_models=own,
    )

    report(progress, 0.0, "Preparing to train")
    return train_missing(comparison, variants, keys, models, device, progress)


def serve_every_way(
    comparison: Comparison,
    graph: AttributedGraph,
    results: Mapping[str, Result],
    progress: Progress | None = None,
) -> Comparison:
    """Add the ways of serving that a comparison lacks. `results` are its variants, by name."""
    if not (lacking := [each for each in SERVES if each not in comparison.serves]):
        return comparison
    more = extend(
        replace(comparison, scores={}, serve=lacking[0], also_served={k: {} for k in lacking[1:]}),
        graph, results, backbones=comparison.built_in, progress=progress,
        baselines=[key for key, name in BASELINES.items() if name in comparison.variants],
    )  # fmt: skip
    kept = comparison.keeping(lambda *model: model in more.scores)
    served = {of: each.as_served(of).scores for each in (kept, more) for of in each.serves}
    first, *others = ({model: served[of][model] for model in kept.scores} for of in SERVES)
    return replace(
        kept,
        inflations={**kept.inflations, **more.inflations},
        models={**kept.models, **more.models},
        communities=more.communities,
        population=None,
        serve=DEBIASED,
        scores=first,
        also_served=dict(zip(SERVES[1:], others, strict=True)),
    )


def _resolve_split(
    graph: AttributedGraph, split: Split | str | None, seed: int
) -> tuple[Split | None, tuple[str, ...]]:
    """The split to use, or None for folds, and what the reader should know about it."""
    given = graph.split if split is None else split
    if given is None or (isinstance(given, str) and given == "folds"):
        return None, ()
    try:
        chosen = checked_split(graph, given, seed)  # type: ignore[arg-type]
    except FairGraphError as error:
        if split is not None:
            raise
        return None, (f"Folds were used in place of the graph's own split. {error}",)
    remark = (
        f"The models were trained on one split: {chosen.train.sum():,} nodes for training, "
        f"{chosen.validation.sum():,} for validation and {chosen.test.sum():,} for the test."
    )
    assert isinstance(given, Split)
    if not given.on(graph.ids).validation.any():
        remark += (
            f" The validation nodes are {VALIDATION_SHARE:.0%} of the labelled training nodes."
        )
    return chosen, (remark,)
