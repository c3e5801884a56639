"""Judging a candidate with the real backbone. The test nodes' labels never get here."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fairgraph_core._utils.devices import resolve_device
from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core.evaluation.folds import Folds, deal, from_splits
from fairgraph_core.evaluation.models.trainer import train
from fairgraph_core.evaluation.models.training import Exercise
from fairgraph_core.evaluation.protocol import TrainingProtocol
from fairgraph_core.evaluation.serving import with_newcomers
from fairgraph_core.evaluation.variants import Model
from fairgraph_core.graph import UNKNOWN, AttributedGraph, Split
from fairgraph_core.graph.encoding import Encoder
from fairgraph_core.metrics.measures import auc, cut_off
from fairgraph_core.metrics.policy import DEBIASED, RAW, Policy
from fairgraph_core.metrics.verdicts import is_collapsed
from fairgraph_core.mitigation.contract import Method
from fairgraph_core.mitigation.debias import fitted_by
from fairgraph_core.mitigation.differences import amount_changed
from fairgraph_core.mitigation.fitted import Fitted
from fairgraph_core.mitigation.task import Task
from fairgraph_core.mitigation.weights.balancing import weigh
from fairgraph_core.selection.search.tilts import Trial, close_in

FEW_LABELS = 2000
"""With fewer labels than this outside the test part, candidates are cross-validated."""
_BATCHES = 3
_TILT_AS_CHANGE = 0.01  # Weights alter no data, so any tilt is a smaller change than most others.
_DOUBTS = 1.5  # With a margin of one, the check would confirm only half of the time.
_MOST_MARGIN = 0.8  # Of the room. A check with more doubt can confirm next to nothing.


@dataclass(frozen=True)
class Bench:
    """How to score candidates. Only training and validation nodes have labels here.

    Attributes:
        whole, graph: With the test nodes, and as it is repaired and trained on.
        measured: For each run, the nodes on which its gap is measured.
        ranked: The nodes on which AUC is measured, which their run has not trained on.
        tested: How many nodes the final check has.
    """

    whole: AttributedGraph
    graph: AttributedGraph
    task: Task
    policy: Policy
    model: Model
    protocol: TrainingProtocol
    folds: Folds
    measured: np.ndarray
    ranked: np.ndarray
    tested: int

    @classmethod
    def of(
        cls,
        whole: AttributedGraph,
        graph: AttributedGraph,
        task: Task,
        policy: Policy,
        model: Model,
        protocol: TrainingProtocol,
        tested: int,
    ) -> Bench:
        split, labels, count = task.split, graph.label_codes, protocol.folds
        assert split is not None
        splits, measured, ranked = [split], [~split.test], split.validation
        classes = np.bincount(labels[labels != UNKNOWN])
        if classes.sum() < FEW_LABELS and classes.min() >= count:
            fold = deal(
                np.where(split.test, UNKNOWN, labels % 3), task.groups.codes, count, task.seed
            )
            measured, ranked = [fold == run for run in range(count)], ~split.test
            splits = [
                Split(ranked & ~own & ~following, following, own)
                for own, following in zip(measured, np.roll(measured, -1, axis=0), strict=True)
            ]
        folds = from_splits(splits, labels, protocol, task.seed)
        ranked = ranked & (labels != UNKNOWN)
        return cls(
            whole, graph, task, policy, model, protocol, folds, np.array(measured), ranked, tested
        )

    def try_family(
        self,
        family: list[Method],
        progress: Progress | None,
        least_auc: float = 0.0,
        known: Trial | None = None,
    ) -> list[Trial]:
        """Each member that comes out as a graph of its own, with the tilts that were tried.

        A `known` trial is not made again.
        """
        trials, seen = [], set()
        fits = self._fits(family, portion(progress, 0.0, 0.2))
        for done, (method, parts) in enumerate(zip(family, fits, strict=True)):
            if (fingerprint := parts[0][1].graph.fingerprint) not in seen:
                seen.add(fingerprint)
                start, end = (0.2 + 0.8 * each / len(family) for each in (done, done + 1))
                measure, part = self._measurer(method, parts), portion(progress, start, end)
                first = (
                    known
                    if known and known.method == method
                    else measure(self._untilted, portion(part, 0, 0.2))[0]
                )
                trials += close_in(measure, first, portion(part, 0.2, 1), least_auc)
        return trials

    def try_plain(self, method: Method, progress: Progress | None) -> Trial:
        """A method with no sample weights."""
        (parts,) = self._fits([method], None)
        return self._measurer(method, parts)(self._untilted, progress)[0]

    @property
    def _untilted(self) -> np.ndarray:
        return np.zeros((1, len(self.task.groups.names) - 1))

    def _fits(
        self, family: list[Method], progress: Progress | None
    ) -> Iterator[list[tuple[list[int], Fitted]]]:
        """For each member, its fits and the runs that each serves. Labels need one for each run."""
        runs = list(range(len(self.measured)))
        tasks = [(runs, self.task)]
        if family[0].graph_reads_labels and len(runs) > 1:
            tasks = [([run], self._task_of(run)) for run in runs]
        report(progress, 0.0, f"Fitting {family[0].title}")
        plans = [
            family[0].learn(task, portion(progress, done / len(tasks), (done + 1) / len(tasks)))
            for done, (_, task) in enumerate(tasks)
        ]
        for method in family:
            yield [
                (served, fitted_by(self.graph, task, method, plan))
                for (served, task), plan in zip(tasks, plans, strict=True)
            ]

    def _task_of(self, run: int) -> Task:
        split = self.folds.split(run)
        labels = np.where(split.train, self.folds.labels, UNKNOWN)
        return replace(self.task, split=split, labels=labels)

    def _measurer(
        self, method: Method, parts: list[tuple[list[int], Fitted]]
    ) -> Callable[[np.ndarray, Progress | None], list[Trial]]:
        """From some tilts to their trials. All tilts and runs on one graph train in one pass."""
        scorers = [self._scorer(runs, fitted) for runs, fitted in parts]
        change = amount_changed(self.graph, parts[0][1].graph)

        def measure(tilts: np.ndarray, progress: Progress | None) -> list[Trial]:
            def trying(fraction: float, done: int) -> None:
                report(progress, (done + fraction) / len(scorers), f"Trying {method.title}")

            scores = sum(
                scorer(tilts, lambda step, done=done: trying(step.fraction, done))  # type: ignore[misc]
                for done, scorer in enumerate(scorers)
            )
            return [
                self._trial(method, tilt, change, each)
                for tilt, each in zip(tilts, np.asarray(scores), strict=True)
            ]

        return measure

    def _scorer(
        self, runs: list[int], fitted: Fitted
    ) -> Callable[[np.ndarray, Progress], np.ndarray]:
        """From tilts to tilts × nodes: each node's score in the run that measures it, or else 0."""
        task, encoder = self.task, Encoder.fit(fitted.graph.attributes)
        settings = self.folds, self.protocol, task.seed, resolve_device(task.device)

        def exercise(graph: AttributedGraph) -> Exercise:
            channels = encoder.encode(graph.attributes)
            return Exercise(channels, graph.weights, graph.group_codes, *settings)

        lesson = exercise(fitted.graph)
        exams = [(exercise(graph), nodes, places) for graph, nodes, places in self._exams(fitted)]

        def score(tilts: np.ndarray, progress: Progress) -> np.ndarray:
            weights = [
                weigh(self.graph, task.groups, self.folds.split(run), _as_setting(tilt), 0)[0]
                for tilt in tilts
                for run in runs
            ]
            folds = self.folds.part(runs * len(tilts)).weighted(weights)
            predict = train(replace(lesson, folds=folds), self.model, progress)
            scores = np.zeros(folds.tested.shape)
            for exam, nodes, places in exams:
                present = np.zeros(len(exam.groups), dtype=int)
                sitting = replace(exam, folds=folds.part(list(range(len(scores))), present))
                scores[:, nodes] = predict(sitting)[:, places]
            return (scores.reshape(len(tilts), len(runs), -1) * self.measured[runs]).sum(axis=1)

        return score

    def _exams(self, fitted: Fitted) -> Iterator[tuple[AttributedGraph, np.ndarray, np.ndarray]]:
        """Graphs to score, each with some nodes of `graph` and their places in it.

        The test nodes are there as neighbours, since a model that was trained on a thinner graph
        behaves otherwise on the whole one. To be measured as newcomers, the others leave the
        repaired graph and come back, a batch at a time.
        """
        everyone, whole = np.arange(self.graph.node_count), self.whole
        own = whole.ids.get_indexer(self.graph.ids)
        if self.policy.serve == DEBIASED:
            yield fitted.graph, everyone, everyone
        elif self.policy.serve == RAW or not fitted.needs_group:
            yield whole, everyone, own
        else:
            batches = np.random.default_rng(self.task.seed).permutation(everyone) % _BATCHES
            for staying in (batches != batch for batch in range(_BATCHES)):
                before, after = (each.subgraph(staying) for each in (self.graph, fitted.graph))
                new = ~np.isin(np.arange(whole.node_count), own[staying])
                scene = with_newcomers(replace(fitted, original=before, graph=after), whole, new)
                yield scene.graph, everyone[~staying], np.argsort(scene.nodes)[own[~staying]]

    def _trial(self, method: Method, tilt: np.ndarray, change: float, scores: np.ndarray) -> Trial:
        policy, labels, counted = self.policy, self.folds.labels, self.measured.any(axis=0)
        assert self.graph.labels is not None
        adverse = policy.yes_is_adverse(tuple(self.graph.labels.cat.categories))
        yes = scores[counted] >= cut_off(scores[counted], policy.threshold, policy.share)
        tally = policy.tally(yes, labels[counted], self.task.groups.codes[counted], adverse)
        judged, expected = policy.judge(tally), policy.share or labels[labels != UNKNOWN].mean()

        # The final check needs room for its own doubt, which follows from its size.
        checked = policy.judge(tally.times(self.tested / counted.sum()))
        room = -policy.excess(policy.perfect)
        doubt = (checked.high - checked.low) / 2
        most = _MOST_MARGIN * room
        margin = min(_DOUBTS * doubt, most) if doubt <= most else room / 2
        rates = np.ma.masked_invalid(tally.favoured / np.where(tally.people, tally.people, np.nan))
        lead = (rates - rates.mean(axis=1, keepdims=True)).mean(axis=0).filled(0)
        return Trial(
            method=method.updated(tilt=_as_setting(tilt)),
            tilt=tilt,
            lead=-lead if adverse else lead,
            judged=judged,
            excess=policy.excess(judged.figure),
            margin=float(margin),
            room=room,
            auc=auc(scores[self.ranked], labels[self.ranked]),
            collapsed=is_collapsed(yes.mean(), expected),
            change=change + _TILT_AS_CHANGE * np.abs(tilt).max(),
        )


def _as_setting(tilt: np.ndarray) -> float | tuple[float, ...]:
    return tuple(tilt.tolist()) if len(set(tilt)) > 1 else float(tilt[0])
