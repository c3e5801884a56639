"""The outcome of a comparison: every model's scores, and the tables that follow from them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.evaluation.variants import Variant
from fairgraph_core.graph import BINARY, CLASSES, AttributedGraph, Split
from fairgraph_core.metrics.policy import DEBIASED, Policy, class_names_of
from fairgraph_core.metrics.scoreboard import Scoreboard, Scores
from fairgraph_core.model.backbones import Backbone
from fairgraph_core.model.fitted import Model
from fairgraph_core.model.protocol import ORIGINAL, TrainingProtocol
from fairgraph_core.wording import comparisons as wording

_SAVED_LISTS = ("group_names", "class_names", "custom_backbones", "remarks")
_SAVED_VALUES = ("label_name", "fingerprints", "seed", "threshold", "share")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Scoreboard):
    """Out-of-sample scores of each backbone on each variant of a graph, and what they show.

    Every figure is a fraction from 0 to 1, and `_low` and `_high` columns hold its 95%
    interval. A figure that is not defined is missing, and `why_undefined` gives the reason.

    Attributes:
        scores: For each (variant, backbone), every tested node's predicted probability. With
            several classes that is a row of them, and with a score it is the prediction.
        task: The graph's. With a score, `truths` has each tested node's, and `table` has the
            columns `score_distance`, `error_gap`, `mae`, `rmse` and `r2`, in the label's units.
        serve: Who those nodes stand for: "debiased", "applied" or "raw", or "given" for scores
            that came from the user. `also_served` has the scores for any other way of serving.
        nodes: The tested nodes' positions in the graph. None stands for its labelled nodes.
        labels: Each tested node's class: 1 for positive, 0 for negative and −1 for none.
        groups: Each tested node's place in `group_names`, or −1.
        class_names: The negative and the positive class.
        split: The split that was trained on. None stands for folds.
        validation_scores: For each (variant, backbone), the score of each node of the graph in
            the run that picked its epoch on that node, or NaN. They are not saved.
        fingerprints: For each variant that is a graph, and not a baseline, its fingerprint.
        custom_backbones: The backbones that came from the user's own functions.
        own_models: Those functions. They are not saved.
        models: For each (serve, variant, backbone) that one split trained, the fitted model. Use
            `model`, which gives it this comparison's cut-off.
        remarks: What training added or skipped.
        threshold: The score from which a node is predicted positive, unless `share` is set.
        share: The share of nodes that each model predicts positive, by a threshold of its own.
        inflations: For each (serve, variant, backbone) that was trained under a policy for new
            people, the jackknife's design effect at 5% to 95% of yes.
        communities: Each tested node's community, where new people are served.
        population: For a search, everyone in the graph, on whom its verdict rests.
        policy: The rule that `judgements` and the headlines hold each model against.

    Examples:
        >>> import fairgraph_core as fg
        >>> graph = fg.social_graph(nodes=200, attribute_bias=1.0)
        >>> found = fg.evaluate(graph, graph.label_codes).at(0.5)
        >>> found.rates["group"].tolist(), float(found.table.loc[0, "auc"])
        (['women', 'men'], 1.0)
    """

    nodes: np.ndarray | None = None
    split: Split | None = None
    validation_scores: Scores = field(default_factory=dict)
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    custom_backbones: tuple[str, ...] = ()
    own_models: Mapping[str, Backbone] = field(default_factory=dict)
    models: Mapping[tuple[str, str, str], Model] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()
    protocol: TrainingProtocol = field(default_factory=TrainingProtocol)

    @classmethod
    def of(cls, graph: AttributedGraph, nodes: np.ndarray, **others: Any) -> Comparison:
        """A comparison that tests these nodes of a graph."""
        return cls(
            nodes=nodes,
            labels=graph.label_codes[nodes],
            groups=graph.group_codes[nodes],
            group_names=tuple(graph.group_names),
            label_name="" if graph.labels is None else str(graph.labels.name),
            class_names=class_names_of(graph),
            task=graph.task,
            truths=None if graph.true_scores is None else graph.true_scores[nodes],
            fingerprints={ORIGINAL: graph.fingerprint},
            **others,
        )

    def __getstate__(self) -> dict[str, Any]:
        # The user's functions may be lambdas, which would keep the scores from being pickled.
        built_in = {key: each for key, each in self.models.items() if each.network.layers}
        return self.__dict__ | {"own_models": {}, "models": built_in}

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.variants)} on {', '.join(self.backbones)}>"

    @property
    def built_in(self) -> list[str]:
        """The backbones that are not the user's own."""
        return [name for name in self.backbones if name not in self.custom_backbones]

    @property
    def trainable(self) -> list[str]:
        """The backbones that can be trained again."""
        lost = set(self.custom_backbones) - set(self.own_models)
        return [name for name in self.backbones if name not in lost]

    def variant_of(self, result: object) -> str | None:
        """The name under which a result was trained, if it was."""
        fingerprint = Variant.of(result).fingerprint
        names = [name for name, each in self.fingerprints.items() if each == fingerprint]
        names = [name for name in names if name != ORIGINAL]
        own = getattr(result, "name", None)
        return own if own in names else next(iter(names), None)

    def model(self, variant: str = ORIGINAL, backbone: str = "") -> Model | None:
        """The very model whose scores these are, by default for the first backbone.

        There is none with folds, where each fold has its own, or where a repair was fitted again.
        """
        leading, key = self.leading, (variant, backbone or self.backbones[0])
        if (found := self.models.get((leading.serve, *key))) is None or not self.is_binary:
            return found
        return replace(found, policy=self.policy, cutoff=leading.cut_off(key))

    def carry_over(self, variant: str, backbone: str) -> str:
        """A model's gap under each way of serving, in words. Empty if there is only one."""
        return wording.carry_over(self, variant, backbone)

    @property
    def headlines(self) -> dict[tuple[str, str], str]:
        """For each (variant, backbone), its finding in plain words."""
        return wording.headlines(self)

    @property
    def warnings(self) -> list[str]:
        """Collapsed models, ΔEO rising as ΔSP falls, and figures that are not defined."""
        return wording.warnings(self)

    @property
    def notes(self) -> list[str]:
        """What a reader needs in order to judge the figures."""
        return [*wording.notes(self), *self.remarks]

    def at(self, threshold: float | None = None, *, share: float | None = None) -> Comparison:
        """The same models at another threshold, or each saying yes to the same share of nodes.

        Where the share runs out among equal scores, its last places are spread over the groups.
        """
        self._check_binary("A cut-off")
        if (threshold is None) == (share is None):
            raise FairGraphError("Give either a threshold or a share to predict positive.")
        name, value = ("threshold", threshold) if share is None else ("share", share)
        low, high = 0.0, 1.0
        if share is None:
            given = np.concatenate([[low, high], *self.scores.values()])
            low, high = np.nanmin(given), np.nanmax(given)
        if (
            isinstance(value, bool)
            or not isinstance(value, Real)
            or not low <= float(value) <= high
        ):
            raise FairGraphError(
                f"'{name}' must be a number from {low:g} to {high:g}, not {value!r}."
            )
        if self.policy is not None:
            return self.under(self.policy.updated(**{"threshold": 0.5, "share": None, name: value}))
        if share is None:
            return replace(self, threshold=float(value), share=None)
        return replace(self, share=float(value))

    def under(self, policy: Policy | None) -> Comparison:
        """The same models held against a policy, at its cut-off, or against none."""
        if policy is None:
            return replace(self, policy=None)
        self._check_binary("A policy")
        policy.yes_is_adverse(self.class_names)
        return replace(self, policy=policy, threshold=policy.threshold, share=policy.share)

    def _check_binary(self, rule: str) -> None:
        if not self.is_binary:
            raise FairGraphError(f"{rule} is about a yes or a no, which these models do not give.")

    def without(self, *variants: str) -> Comparison:
        """The comparison with some variants left out."""
        for variant in variants:
            if variant == ORIGINAL:
                raise FairGraphError("Every variant is set against the original, so it must stay.")
            if variant not in self.variants:
                raise unknown_name("variant", variant, self.variants)

        return self.keeping(lambda variant, _: variant not in variants)

    def keeping(self, is_kept: Callable[[str, str], bool]) -> Comparison:
        """The comparison of the models for whose variant and backbone `is_kept` holds."""

        def kept(scores: Scores) -> Scores:
            return {key: each for key, each in scores.items() if is_kept(*key)}

        left = {variant for variant, _ in kept(self.scores)}
        return replace(
            self,
            scores=kept(self.scores),
            also_served={serve: kept(scores) for serve, scores in self.also_served.items()},
            validation_scores=kept(self.validation_scores),
            inflations={key: each for key, each in self.inflations.items() if is_kept(*key[1:])},
            models={key: each for key, each in self.models.items() if is_kept(*key[1:])},
            population=self.population
            and replace(self.population, scores=kept(self.population.scores)),
            fingerprints={name: each for name, each in self.fingerprints.items() if name in left},
        )

    def to_parts(self) -> tuple[dict[str, Any], pd.DataFrame]:
        """All but its `models` and `population`, as a description for JSON and a table."""
        description = {
            "models": [list(key) for key in self.scores],
            "protocol": asdict(self.protocol),
            "task": self.task,
            "serves": list(self.serves),
            "policy": self.policy and asdict(self.policy),
            "inflations": [[*key, each.tolist()] for key, each in self.inflations.items()],
            "split": self.split and self.split.to_text(),
            **{name: list(getattr(self, name)) for name in _SAVED_LISTS},
            **{name: getattr(self, name) for name in _SAVED_VALUES},
        }
        table = {"label": self.labels, "group": self.groups}
        for prefix, scores in {"score": self.scores, **self.also_served}.items():
            for place, key in enumerate(self.scores):
                names = _columns(f"{prefix}_{place}", self.task, self.class_names)
                table |= dict(zip(names, scores[key].reshape(-1, len(names)).T, strict=True))
        table |= {} if self.truths is None else {"truth": self.truths}
        table |= {} if self.communities is None else {"community": self.communities}
        return description, pd.DataFrame(
            table if self.nodes is None else table | {"node": self.nodes}
        )

    @classmethod
    def from_parts(cls, description: Mapping[str, Any], table: pd.DataFrame) -> Comparison:
        """Rebuild what `to_parts` gave, in this release or an earlier one, with no training."""

        task = description.get("task", BINARY)

        def read(name: str) -> np.ndarray:
            return (
                table[_columns(name, task, description["class_names"])].squeeze(axis=1).to_numpy()
            )

        def scores(prefix: str) -> Scores:
            return {
                (variant, backbone): read(f"{prefix}_{place}")
                for place, (variant, backbone) in enumerate(description["models"])
            }

        saved = {name: description[name] for name in _SAVED_VALUES}
        saved |= {name: tuple(description[name]) for name in _SAVED_LISTS}
        first, *others = description.get("serves", [DEBIASED])
        policy, split = description.get("policy"), description.get("split")
        return cls(
            scores=scores("score"),
            task=task,
            truths=table["truth"].to_numpy() if "truth" in table else None,
            communities=table["community"].to_numpy() if "community" in table else None,
            serve=first,
            also_served={serve: scores(serve) for serve in others},
            nodes=table["node"].to_numpy() if "node" in table else None,
            labels=table["label"].to_numpy(),
            groups=table["group"].to_numpy(),
            protocol=TrainingProtocol().updated(**description["protocol"]),
            policy=policy and Policy(**policy),
            inflations={
                (serve, variant, backbone): np.array(curve)
                for serve, variant, backbone, curve in description.get("inflations", ())
            },
            split=split and Split.from_text(split),
            **saved,
        )


def _columns(name: str, task: str, classes: Sequence[str]) -> list[str]:
    return [f"{name}_{code}" for code in range(len(classes))] if task == CLASSES else [name]
