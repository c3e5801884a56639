"""The search itself: set the test nodes aside, choose a model without them, and check it."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace

import pandas as pd

from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core._utils.settings import checked_seed
from fairgraph_core._utils.threads import serial_blas
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import AttributedGraph, Split
from fairgraph_core.metrics.policy import DEBIASED, RAW, Policy, checked_policy
from fairgraph_core.mitigation.debias import prepare
from fairgraph_core.model.backbones import Backbones, Fit, one_backbone
from fairgraph_core.model.baselines.context import sensitive_attributes
from fairgraph_core.model.folds import TEST_SHARE, check_labels, checked_split, set_aside
from fairgraph_core.model.protocol import TrainingProtocol, resolve_protocol
from fairgraph_core.selection.search.candidates import Explorer
from fairgraph_core.selection.search.checking import check
from fairgraph_core.selection.search.exploring import explore
from fairgraph_core.selection.search.found import Search


@serial_blas
def search(
    graph: AttributedGraph,
    policy: Policy,
    backbone: Backbones = "gcn",
    split: Split | None = None,
    keep: Iterable[str] = (),
    mask: Iterable[str] = (),
    executor: Executor | None = None,
    seed: int = 0,
    *,
    test_share: float = TEST_SHARE.default,
    fit: Fit | None = None,
    protocol: TrainingProtocol | str = "default",
    audit_settings: AuditSettings | None = None,
    device: str = "auto",
    progress: Progress | None = None,
) -> Search:
    """Find the most accurate model that meets a policy, and check that very model once.

    Args:
        graph: A graph with a label.
        policy: The rule, which also says how the model will be served.
        backbone: The one model that judges the candidates, as `compare` takes it.
        split: Its test nodes are set aside. By default the graph's own split, or else
            `test_share` of each group, and a fifth of the rest is for validation.
        keep, mask: Attributes that must stay as they are, or be left out.
        executor: Any `concurrent.futures.Executor`, such as a Dask client's, for the trials.
        seed, protocol, audit_settings, device, progress: As for `debias` and `compare`.
        test_share: The share of each group to set aside, where there is no split.
        fit: Your own training in place of `backbone`, as `compare` takes it.

    Returns:
        The `model`, its `verdict`, and the `options` that are worth weighing.

    Examples:
        >>> from fairgraph_core import social_graph
        >>> graph = social_graph(nodes=2000, attribute_bias=1.0)
        >>> found = search(graph, Policy("sp", 0.15, serve="raw"), "mlp")
        >>> found.verdict, found.model.needs_group
        ('met', False)
    """
    if not isinstance(graph, AttributedGraph):
        raise FairGraphError(f"The first argument must be the graph, not {type(graph).__name__}.")
    graph.check_task("A search")
    check_labels(graph, 0)
    policy, seed, protocol = (
        checked_policy(policy, graph),
        checked_seed(seed),
        resolve_protocol(protocol),
    )
    name, chosen = one_backbone(backbone, fit)
    given = graph.split if split is None else split
    split = checked_split(
        graph, set_aside(graph, seed, test_share) if given is None else given, seed
    )

    assert graph.labels is not None
    labels = graph.labels.where(split.train | split.validation)
    whole = seen = replace(graph, labels=labels, targets=pd.DataFrame(), split=None)
    part = split
    if policy.serve != DEBIASED:
        seen, part = seen.subgraph(~split.test), split.among(~split.test)
    keep, mask = ([each] if isinstance(each, str) else list(each) for each in (keep, mask))
    if policy.serve == RAW:
        mask += [each for each in sensitive_attributes(graph) if each not in keep]
    task = prepare(seen, seed, keep, mask, audit_settings, device, portion(progress, 0, 0.03), part)
    explorer = Explorer(
        whole=whole, seen=seen, task=task, serve=policy.serve, backbone=chosen, protocol=protocol
    )
    choice = explore(explorer, policy, split, executor, portion(progress, 0.03, 0.75))
    found = check(graph, split, name, explorer, choice, portion(progress, 0.75, 1.0))
    return replace(found, test_share=test_share if given is None else None)
