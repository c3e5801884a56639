"""Training one model, to keep."""

from dataclasses import replace

from fairgraph_core._utils.devices import resolve_device
from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core._utils.settings import checked_seed
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import BINARY, AttributedGraph, Split
from fairgraph_core.graph.interop import encoder_of
from fairgraph_core.metrics.decisions import cut_off
from fairgraph_core.metrics.policy import APPLIED, Policy, checked_policy
from fairgraph_core.mitigation.debias import for_split
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.backbones import Backbones, Fit, one_backbone
from fairgraph_core.model.fitted import Model, is_scored
from fairgraph_core.model.folds import Folds, checked_split, set_aside
from fairgraph_core.model.network import Inputs
from fairgraph_core.model.protocol import TrainingProtocol, resolve_protocol
from fairgraph_core.model.training.data import TrainingSet
from fairgraph_core.model.training.trainer import train_networks


def train(
    graph_or_result: AttributedGraph | Result,
    backbone: Backbones = "gcn",
    policy: Policy | None = None,
    split: Split | None = None,
    seed: int = 0,
    *,
    fit: Fit | None = None,
    protocol: TrainingProtocol | str = "default",
    device: str = "auto",
    progress: Progress | None = None,
) -> Model:
    """Train a model on a graph, or on what debiasing made of it. To meet a policy, use `search`.

    Args:
        graph_or_result: A graph with a label, or a result of debiasing one.
        backbone: One backbone, as `compare` takes it.
        policy: Gives the cut-off, says whether new people are repaired, and is what `monitor`
            checks. Without one, a yes is from 0.5, and new people pass through any repair.
        split: The nodes to train and validate on. By default the result's or the graph's own
            split, or else a quarter of each group is left for you to test on.
        seed: The same seed gives the same model.
        fit, protocol, device, progress: As for `compare`.

    Returns:
        The fitted model.

    Examples:
        >>> import fairgraph_core as fg
        >>> graph = fg.social_graph(nodes=200, attribute_bias=1.0)
        >>> model = train(graph, policy=fg.Policy(share=0.3))
        >>> float(model.predict()["decision"].mean()), model.needs_group
        (0.3, False)
    """
    result = graph_or_result if isinstance(graph_or_result, Result) else None
    graph = result.original if result else graph_or_result
    if not isinstance(graph, AttributedGraph):
        raise FairGraphError(
            f"The first argument must be a graph or a result of debias, not {type(graph).__name__}."
        )
    seed, protocol = checked_seed(seed), resolve_protocol(protocol)
    policy = None if policy is None else checked_policy(policy, graph)
    name, chosen = one_backbone(backbone, fit)
    if split is None:
        split = (result and result.split) or graph.split or set_aside(graph, seed)
    split = checked_split(graph, split, seed, needs_test=False)
    fitted = result and for_split(result, split, device, portion(progress, 0, 0.2))
    trained_on = fitted.graph if fitted else graph

    report(progress, 0.2, "Preparing to train")
    encoder = encoder_of(trained_on)
    weights = fitted.sample_weights if fitted else None
    folds = Folds.of(graph, split, protocol, seed).weighted([weights])
    data = TrainingSet(
        Inputs.of(trained_on, encoder),
        folds,
        protocol,
        seed,
        resolve_device(device, graph.node_count),
    )
    (network,) = train_networks(data, chosen, portion(progress, 0.2, 1.0))
    model = Model(
        graph=graph, result=fitted, serve=policy.serve if policy else APPLIED, backbone=name,
        encoder=encoder, network=network, split=split, policy=policy,
    )  # fmt: skip
    if graph.task != BINARY:
        return model
    rule = policy or Policy()
    return replace(
        model, cutoff=cut_off(model.scores()[is_scored(graph)], rule.threshold, rule.share)
    )
