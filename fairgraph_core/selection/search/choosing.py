"""Choosing on some of the nodes, and checking the choice once on the others."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core._utils.settings import Setting, checked_seed
from fairgraph_core.bias.groups import measured_groups
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.comparison import USUAL_BACKBONES, compare
from fairgraph_core.evaluation.folds import VALIDATION_SHARE, check_labels, checked_split, deal
from fairgraph_core.evaluation.protocol import TrainingProtocol, resolve_protocol
from fairgraph_core.evaluation.result import checked_policy
from fairgraph_core.evaluation.variants import Backbones, Fit, named_backbones, own_loops
from fairgraph_core.graph import UNKNOWN, AttributedGraph, Split
from fairgraph_core.metrics.policy import DEBIASED, MISSED, Policy
from fairgraph_core.mitigation.debias import debias, prepare
from fairgraph_core.mitigation.weights.tilting import tilt_for
from fairgraph_core.selection.executing import run_all
from fairgraph_core.selection.search import families
from fairgraph_core.selection.search.found import Search
from fairgraph_core.selection.search.tilts import Trial
from fairgraph_core.wording import searches as words

TEST_SHARE = Setting(
    "test_share", 0.25, float, "Share set aside",
    "More people make the check surer, and leave fewer to choose and to train on.",
    low=0.1, high=0.6, step=0.05,
)  # fmt: skip
_LEAST_TIE, _TIE_BY_NODES = 0.002, 0.25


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
    """Find the most accurate change that meets a policy, and check it once on untouched nodes.

    Args:
        graph: A graph with a label.
        policy: The rule, which also says how the model will be served.
        backbone: The one model that judges the candidates, as `compare` takes it.
        split: Its test nodes are set aside. By default the graph's own split, or else
            `test_share` of each group, and a fifth of the rest is for validation.
        keep, mask: Attributes that must stay as they are, or be left out.
        executor: Any `concurrent.futures.Executor`, such as a Dask client's, for the trials.
        fit: Your own training in place of `backbone`, as `compare` takes it.

    >>> from fairgraph_core import social_graph
    >>> graph = social_graph(nodes=2000, attribute_bias=1.0)
    >>> found = search(graph, Policy("sp", 0.15, serve="raw"), "mlp")
    >>> found.verdict, found.best.needs_group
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
    models = named_backbones(backbone if fit is None else own_loops(fit), (), ())
    if len(models) > 1:
        raise FairGraphError("A search is for one backbone. The others are shown in its check.")
    ((name, model),) = models.items()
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
    task = prepare(seen, seed, keep, mask, audit_settings, device, portion(progress, 0, 0.03), part)
    report(progress, 0.03, "Loading PyTorch")
    from fairgraph_core.selection.search.bench import Bench

    bench = Bench.of(whole, seen, task, policy, model, protocol, int(split.test.sum()))
    tie = max(_LEAST_TIE, _TIE_BY_NODES / np.sqrt(bench.ranked.sum()))
    trials = [bench.try_plain(families.nothing(), portion(progress, 0.03, 0.06))]
    if not (grounds := _grounds_to_stop(trials[0], policy)):
        tried = families.repairs(policy)
        middle = 0.5 if tried else 0.06
        found = run_all(bench.try_family, tried, executor, portion(progress, 0.06, middle))
        to_beat = max(
            (each.auc for family in found for each in family if each.has_margin), default=0
        )
        masking = partial(bench.try_family, least_auc=to_beat - tie, known=trials[0])
        found[:0] = run_all(masking, families.masks(task), executor, portion(progress, middle, 0.7))
        if not any(trial.meets for family in found for trial in family):
            tried = families.last_resort(policy)
            found += run_all(bench.try_family, tried, executor, portion(progress, 0.7, 0.75))
        trials = _distinct([trial for family in found for trial in family])
    chosen = _choose(trials, tie)

    settings = task.audit.settings
    groups = measured_groups(graph, settings.min_group_size).names
    best = debias(
        graph, chosen.method, seed=seed, keep=task.keep, mask=task.mask, split=split,
        tilt=tilt_for(groups, chosen.method.tilt, task.groups.names), audit_settings=settings,
        device=device, progress=portion(progress, 0.75, 0.8),
    )  # fmt: skip
    check = compare(
        graph, best, backbones=[models, *(each for each in USUAL_BACKBONES if each != name)],
        protocol=protocol, split=split, serve=policy.serve, policy=policy, seed=seed,
        device=device, progress=portion(progress, 0.8, 1.0),
    )  # fmt: skip
    if not grounds:
        clearly = words.OUT_OF_REACH if chosen.judged.verdict == MISSED else words.NEAREST
        grounds = words.MEETS if chosen.meets else clearly
    return Search(
        best=best, comparison=check, backbone=name, table=_table(trials, chosen), grounds=grounds,
        cross_validated=len(bench.measured) > 1, test_share=test_share if given is None else None,
    )  # fmt: skip


def set_aside(graph: AttributedGraph, seed: int, share: float = TEST_SHARE.default) -> Split:
    """A split that is even in the groups and in who has a label. No label's value is read."""
    has_label = (graph.label_codes != UNKNOWN).astype(int)
    places = deal(has_label, graph.group_codes, graph.node_count, seed)
    test = (places * TEST_SHARE.checked(share)) % 1 < share - 1e-9
    validation = ~test & (rankdata(np.where(test, -1, places)) % round(1 / VALIDATION_SHARE) == 0)
    return Split(~validation & ~test, validation, test)


def _grounds_to_stop(unchanged: Trial, policy: Policy) -> str:
    """Why nothing need be tried, if that is so."""
    if np.isnan(unchanged.excess) and not unchanged.collapsed:
        raise FairGraphError(
            "The policy's measure is not defined outside the test nodes: it needs two groups that "
            "have people with each outcome it looks at. Label more nodes, or choose 'sp'."
        )
    if unchanged.meets:
        return words.MET_ALREADY
    may_be_chance = unchanged.judged.low <= policy.perfect <= unchanged.judged.high
    return words.CHANCE if unchanged.is_candidate and may_be_chance else ""


def _distinct(trials: list[Trial]) -> list[Trial]:
    """Without the repeats that come of a method that changed nothing. The simpler one stays."""
    firsts: dict[object, Trial] = {}
    for trial in trials:
        firsts.setdefault((trial.change, trial.auc, *trial.lead), trial)
    return list(firsts.values())


def _choose(trials: list[Trial], tie: float) -> Trial:
    """The smallest change among the most accurate that have margin, or else come nearest."""
    if not (candidates := [each for each in trials if each.is_candidate]):
        raise FairGraphError(
            "Every model that was tried gives nearly everyone the same answer, so none can be "
            "judged. Give the policy a share that gets a yes, or another cut-off."
        )
    if not (meeting := [each for each in trials if each.has_margin]):
        nearest = min(candidates, key=lambda each: each.excess)
        reach = nearest.excess + (nearest.judged.high - nearest.judged.low) / 4  # Within noise.
        meeting = [
            each for each in candidates if each.excess <= reach and each.meets == nearest.meets
        ]
    aucs = np.nan_to_num([each.auc for each in meeting])
    tied = (each for each, auc in zip(meeting, aucs, strict=True) if auc >= aucs.max() - tie)
    return min(tied, key=lambda each: each.change)


def _table(trials: list[Trial], chosen: Trial) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "name": trial.method.title,
            "settings": words.settings(trial.method.changes()),
            "figure": trial.judged.figure,
            "auc": trial.auc,
            "changed": trial.change,
            "collapsed": trial.collapsed,
            "meets": trial.meets,
            "has_margin": trial.has_margin,
            "chosen": trial is chosen,
        }
        for trial in trials
    )
