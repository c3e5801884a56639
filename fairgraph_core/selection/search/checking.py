"""The one check of the model that a search chose, and the price of each option beside it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.comparison import USUAL_BACKBONES
from fairgraph_core.evaluation.jackknife import rescored
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.evaluation.variants import Variant
from fairgraph_core.graph import AttributedGraph, Split
from fairgraph_core.metrics import design_effect
from fairgraph_core.metrics.evidence import Population
from fairgraph_core.metrics.group_cutoffs import cut_by_group
from fairgraph_core.metrics.intervals import spread
from fairgraph_core.metrics.policy import DEBIASED, RAW, Policy
from fairgraph_core.metrics.scoreboard import Key
from fairgraph_core.mitigation.debias import adopt, fit, prepare
from fairgraph_core.mitigation.result import Result
from fairgraph_core.mitigation.weights.tilting import tilt_for
from fairgraph_core.model.fitted import Model, is_scored
from fairgraph_core.model.network import Inputs
from fairgraph_core.model.protocol import ORIGINAL
from fairgraph_core.selection.search import families
from fairgraph_core.selection.search.candidates import Candidate, Explorer
from fairgraph_core.selection.search.exploring import Choice, Trial
from fairgraph_core.selection.search.found import Search
from fairgraph_core.wording import searches as words


def check(
    graph: AttributedGraph,
    split: Split,
    name: str,
    explorer: Explorer,
    choice: Choice,
    progress: Progress | None,
) -> Search:
    """Nothing is chosen or fitted again here, so the test nodes' labels may be read."""
    report(progress, 0.0, "Auditing the chosen change")
    policy, best = choice.goal.policy, _as_result(graph, split, explorer, choice.chosen)
    trials = _with_original(explorer, choice, name, best.name, portion(progress, 0.1, 0.7))
    scored, serve, seed = is_scored(graph), policy.serve, explorer.task.seed
    people = replace(choice.goal.people, labels=graph.label_codes)
    scores = {key: _scores(trial) for key, trial in trials.items()}
    models = {
        key: Model(
            graph=graph, result=None if key[0] == ORIGINAL else best, serve=serve, backbone=key[1],
            encoder=candidate.encoder, network=candidate.network_of(blend), split=split,
        )
        for key, (candidate, blend) in trials.items()
    }  # fmt: skip
    curves = {}
    if serve != DEBIASED:
        served = {key: trial.candidate.served.fingerprint for key, trial in trials.items()}
        shared = {
            served[key]: Inputs.of(candidate.served, candidate.encoder, serve != RAW)
            for key, (candidate, _) in trials.items()
        }
        inputs = {key: (each.network, shared[served[key]]) for key, each in models.items()}
        for key, again in rescored(inputs, seed, portion(progress, 0.7, 0.95)).items():
            whole = inputs[key][0].scores(inputs[key][1])
            curves[serve, *key] = design_effect.jackknife_curve(whole, again, people.measured_codes)
    own = {} if isinstance(explorer.backbone, str) else {name: explorer.backbone}
    comparison = Comparison.of(
        graph,
        np.flatnonzero(split.test),
        scores={key: each[split.test] for key, each in scores.items()},
        population=Population(
            people.among(scored), split.train[scored], {k: of[scored] for k, of in scores.items()}
        ),
        communities=None if people.communities is None else people.communities[split.test],
        models={(serve, *key): each for key, each in models.items()},
        inflations=curves, serve=serve, split=split, protocol=explorer.protocol, seed=seed,
        custom_backbones=tuple(own), own_models=own,
    ).under(policy)  # fmt: skip
    fingerprints = {**comparison.fingerprints, best.name: Variant.of(best).fingerprint}
    comparison = replace(comparison, fingerprints=fingerprints)
    report(progress, 0.95, "Pricing the options")
    options = _options(comparison, choice, scores[ORIGINAL, name], scored, split)
    return Search(
        best=best, comparison=comparison, backbone=name, table=choice.table, options=options,
        grounds=choice.grounds,
    )  # fmt: skip


def _as_result(graph: AttributedGraph, split: Split, explorer: Explorer, chosen: Trial) -> Result:
    """The chosen masks and repair as they stand, with the test nodes in the graph."""
    task, (candidate, blend) = explorer.task, chosen
    method, changes, served = candidate.method_of(blend), candidate.changes, candidate.served
    if explorer.serve != DEBIASED:
        settings = task.audit.settings
        task = prepare(graph, task.seed, task.keep, task.mask, settings, task.device, None, split)
        tilt = tilt_for(task.groups.names, method.tilt, explorer.task.groups.names)
        edges = None if changes.edges is None else served.edges
        method = method.updated(tilt=tilt)
        changes = replace(changes, attributes=served.attributes, edges=edges)
    return adopt(graph, task, method, changes, candidate.fitted.repair)


def _with_original(
    explorer: Explorer, choice: Choice, name: str, variant: str, progress: Progress | None
) -> dict[Key, Trial]:
    """The chosen model and the original, and other backbones as a user would train them."""
    goal, (chosen, blend) = replace(choice.goal, share=None), choice.chosen
    original = choice.unchanged.candidate
    untilted = original.tilts[:1]
    if explorer.task.mask:
        task, nothing = replace(explorer.task, mask=()), families.nothing()
        bare = explorer.untrained(*fit(explorer.seen, task, nothing, nothing.learn(task, None)))
        original = explorer.trained(bare, untilted, portion(progress, 0, 0))

    def alone(candidate: Candidate, place: int) -> Trial:
        return Trial(
            candidate, goal.measure(candidate.logits, np.eye(len(candidate.logits))[place])
        )

    def untrained(of: Candidate) -> Candidate:
        return replace(of, networks=[], tilts=of.tilts[:0], logits=of.logits[:0])

    before, after = {name: alone(original, 0)}, {name: choice.chosen}
    tilt = np.broadcast_to(chosen.tilt_of(blend), untilted.shape)
    others = [each for each in USUAL_BACKBONES if each != name]
    for done, backbone in enumerate(others):
        other = replace(explorer, backbone=backbone)
        start, middle, end = ((done + each) / len(others) for each in (0, 0.5, 1))
        if chosen.served.fingerprint == original.served.fingerprint:
            tilts = np.vstack([untilted, tilt]) if tilt.any() else untilted
            first = second = other.trained(
                untrained(original), tilts, portion(progress, start, end)
            )
        else:
            first = other.trained(untrained(original), untilted, portion(progress, start, middle))
            second = other.trained(untrained(chosen), tilt, portion(progress, middle, end))
        before[backbone], after[backbone] = alone(first, 0), alone(second, -1)
    sides = {ORIGINAL: before, variant: after}
    return {(side, of): trial for side, trials in sides.items() for of, trial in trials.items()}


def _scores(trial: Trial) -> np.ndarray:
    """Summed as `Network.logits` sums them, so that the model gives these very numbers."""
    candidate, blend = trial
    parts = [
        share * each for share, each in zip(blend.shares, candidate.logits, strict=False) if share
    ]
    return expit(blend.offset + np.sum(parts, axis=0))


def _options(
    check: Comparison, choice: Choice, original: np.ndarray, scored: np.ndarray, split: Split
) -> pd.DataFrame:
    """Gaps are among the verdict's people, flips among everyone, errors among the test nodes."""
    goal, policy, backbone = choice.goal, choice.goal.policy, check.backbones[0]
    trials = {words.CHOSEN: (policy.limit, choice.chosen)}
    for limit, trial in choice.others.items():
        trials[words.TIGHTER if policy.excess(limit) <= 0 else words.LOOSER] = limit, trial
    rows = {words.NOTHING: (np.nan, original, False)}
    for option, (limit, trial) in trials.items():
        rows[option] = limit, _scores(trial), trial.candidate.fitted.needs_group
    try:
        aimed = policy.updated(
            limit=max(choice.aim, policy.limit) if policy.is_ratio else choice.aim
        )
        among = goal.deciding
        cuts = cut_by_group(aimed, original[among], goal.people.among(among), goal.adverse, False)
    except FairGraphError:
        pass  # No cut-offs keep to the limit, so they are no option.
    else:
        common = check.cut_off((ORIGINAL, backbone))
        by_code = [cuts.cutoffs.get(name, common) for name in (*check.group_names, None)]  # type: ignore[arg-type]
        shifted = original - np.array(by_code)[goal.people.groups] + common
        rows[words.BY_GROUP] = policy.limit, shifted, True

    assert check.population is not None
    scores = {(option, backbone): each for option, (_, each, _) in rows.items()}
    population = replace(check.population, scores={k: each[scored] for k, each in scores.items()})
    board = replace(
        check, scores={k: each[split.test] for k, each in scores.items()}, population=population
    )
    other = Policy("sp" if policy.needs_labels else "eo")
    before, groups = (
        original[scored] >= check.cut_off((ORIGINAL, backbone)),
        population.people.groups,
    )
    table = []
    for key, quality in zip(scores, board.table.itertuples(), strict=True):
        evidence = board.evidence(key, like=(words.CHOSEN, backbone))
        yes = population.scores[key] >= board.cut_off(key)
        net = pd.Series(yes.astype(int) - before)[groups >= 0].groupby(groups[groups >= 0]).sum()
        table.append(
            {
                "option": key[0],
                "limit": rows[key[0]][0],
                "figure": evidence.figure,
                "gap": float(spread(evidence.tally.rates, is_ratio=False)),
                "gained": int((yes & ~before).sum()),
                "lost": int((before & ~yes).sum()),
                "gainers": check.group_names[net.idxmax()] if net.max() > 0 else "",
                "losers": check.group_names[net.idxmin()] if net.min() < 0 else "",
                "wrong_per_1000": 1000 * (1 - quality.accuracy),
                "auc": quality.auc,
                "other_measure": other.measure,
                "other_figure": getattr(quality, f"delta_{other.measure}"),
                "needs_group": rows[key[0]][2],
            }
        )
    return pd.DataFrame(table)
