"""Training the models that a comparison still lacks."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from fairgraph_core._utils.devices import fell_back, resolve_device
from fairgraph_core._utils.progress import Progress, Step, portion, report
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.jackknife import rescored
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.evaluation.serving import Training, count_trainings, trainings
from fairgraph_core.evaluation.variants import Variant
from fairgraph_core.graph import BINARY, MIN_GROUP_SIZE, AttributedGraph
from fairgraph_core.graph.encoding import Encoder
from fairgraph_core.graph.interop import encoder_of
from fairgraph_core.metrics import design_effect
from fairgraph_core.metrics.policy import DEBIASED, RAW
from fairgraph_core.model.backbones import Backbone
from fairgraph_core.model.baselines.context import (
    Encode,
    sensitive_attributes,
    with_groups,
    without_group_means,
)
from fairgraph_core.model.fitted import Model
from fairgraph_core.model.folds import Folds
from fairgraph_core.model.network import Inputs, Network
from fairgraph_core.model.protocol import BASELINES, ORIGINAL, model_name
from fairgraph_core.model.training.data import TrainingSet
from fairgraph_core.model.training.fused import FUSED
from fairgraph_core.model.training.trainer import train_networks
from fairgraph_core.wording.results import NOTES


@dataclass(frozen=True)
class Setup:
    """A variant or a baseline: its graph, and any encoding of its own.

    `in_training` names the baseline that changes how the model is trained, if one does.
    """

    variant: Variant
    encoding: Callable[[AttributedGraph], Encode] | None = None
    in_training: str | None = None

    def suits(self, backbone: Backbone) -> bool:
        """FairGNN and NIFTY reach inside the model, so they need one of the fused backbones."""
        return not self.in_training or backbone in FUSED

    def source(self, serves: tuple[str, ...]) -> object:
        """Setups with the same source would get the same scores."""
        result = self.variant.result
        refitted = result and (serves != (DEBIASED,) or result.labels_read is not None)
        origin = id(result) if refitted else None
        return self.variant.fingerprint, origin, self.encoding, self.in_training

    def train(
        self, data: TrainingSet, backbone: Backbone, title: str, progress: Progress | None
    ) -> list[Network]:
        def titled(step: Step) -> None:
            report(progress, step.fraction, f"{title}: {step.message}", **step.figures)

        if not (self.in_training and isinstance(backbone, str)):
            return train_networks(data, backbone, titled)
        from fairgraph_core.model.baselines import fairgnn, nifty  # They import torch.
        from fairgraph_core.model.baselines.backbone import train_backbone

        teach = {"fairgnn": fairgnn.fairgnn_epochs, "nifty": nifty.nifty_epochs}[self.in_training]
        return train_backbone(teach, data, backbone, titled)


class Assessed(NamedTuple):
    """One backbone's scores, each from the run that tests the node, or that validates on it."""

    served: dict[str, np.ndarray]
    validation: np.ndarray
    rescored: np.ndarray
    models: dict[str, Model]


def train_missing(
    comparison: Comparison,
    variants: Mapping[str, Variant],
    baselines: list[str],
    backbones: Mapping[str, Backbone],
    device: str,
    progress: Progress | None,
) -> Comparison:
    """The comparison with scores for each backbone on each variant and baseline."""
    original, serves = variants[ORIGINAL].graph, comparison.serves
    setups = _setups(comparison, variants, baselines)
    for name in (name for name, setup in setups.items() if setup.in_training):
        original.check_task(name)
    _check_baselines(setups, backbones, len(original.group_names) - len(_too_small(original)))
    folds = Folds.of(original, comparison.split, comparison.protocol, comparison.seed)
    tested, beyond = folds.tested.any(axis=0), _newcomers_serve(comparison)
    scores = {serve: dict(comparison.as_served(serve).scores) for serve in serves}
    validation, inflations = dict(comparison.validation_scores), dict(comparison.inflations)
    models = dict(comparison.models)

    firsts: dict[tuple[object, str], tuple[str, str]] = {}
    for name, backbone in comparison.scores:
        if name in setups:
            firsts.setdefault((setups[name].source(serves), backbone), (name, backbone))
    for done, (name, setup) in enumerate(setups.items()):
        twins = {
            backbone: firsts.setdefault((setup.source(serves), backbone), (name, backbone))
            for backbone, each in backbones.items()
            if setup.suits(each)
        }
        lacking = {of: backbones[of] for of, twin in twins.items() if twin not in scores[serves[0]]}
        part = portion(progress, done / len(setups), (done + 1) / len(setups))
        assessed = _assess(name, setup, lacking, comparison, original, folds, device, part)
        for backbone, each in assessed.items():
            validation[name, backbone] = each.validation
            models |= {(serve, name, backbone): model for serve, model in each.models.items()}
            for serve, values in each.served.items():
                scores[serve][name, backbone] = values[tested]
                scores[serve][name, backbone].flags.writeable = False
            if beyond:
                inflations[beyond, name, backbone] = design_effect.jackknife_curve(
                    each.served[beyond][tested], each.rescored[:, tested], comparison.places
                )
        for backbone, twin in twins.items():
            for kept in (*scores.values(), validation):
                if twin in kept:
                    kept.setdefault((name, backbone), kept[twin])
            for serve in serves:
                if (serve, *twin) in inflations:
                    inflations[serve, name, backbone] = inflations[serve, *twin]
                if (serve, *twin) in models and twin[0] != name:
                    same = replace(models[serve, *twin], result=setup.variant.result)
                    models.setdefault((serve, name, backbone), same)
    communities = comparison.communities
    if communities is None and original.task == BINARY and serves != (DEBIASED,):
        communities = design_effect.find_communities(original)[tested]
    report(progress, 1.0, "Trained every model")
    remarks = list(_remarks(setups, backbones, original))
    remarks += [NOTES["no card"]] * fell_back(device, original.node_count)

    order = list(dict.fromkeys(name for name, _ in scores[serves[0]]))
    for serve, found in scores.items():
        scores[serve] = dict(sorted(found.items(), key=lambda item: order.index(item[0][0])))
    return replace(
        comparison,
        scores=scores.pop(serves[0]),
        also_served=scores,
        validation_scores=validation,
        inflations=inflations,
        communities=communities,
        models=models,
        remarks=tuple(dict.fromkeys([*comparison.remarks, *remarks])),
    )


def _newcomers_serve(comparison: Comparison) -> str | None:
    """The way of serving under which the policy speaks of people beyond this graph, if any."""
    serve = comparison.policy and comparison.policy.serve
    return serve if serve != DEBIASED and serve in comparison.serves else None


def _too_small(graph: AttributedGraph) -> list[str]:
    """The groups that FairGNN and NIFTY count as unknown."""
    counts = graph.groups[graph.label_codes >= 0].value_counts()
    return counts.index[counts < MIN_GROUP_SIZE].tolist()


def _setups(
    comparison: Comparison, variants: Mapping[str, Variant], baselines: list[str]
) -> dict[str, Setup]:
    original = variants[ORIGINAL]
    measured_groups = partial(with_groups, unknown=_too_small(original.graph))
    by_baseline = {
        "sensitive": Setup(original, with_groups),
        "means": Setup(original, without_group_means),
        "fairgnn": Setup(original, in_training="fairgnn"),
        "nifty": Setup(original, measured_groups, "nifty"),
    }
    setups = {name: Setup(variant) for name, variant in variants.items()}
    setups |= {BASELINES[key]: by_baseline[key] for key in baselines}
    if comparison.protocol.original_sees_groups and not sensitive_attributes(original.graph):
        setups[ORIGINAL] = by_baseline["sensitive"]
    return setups


def _assess(
    name: str,
    setup: Setup,
    backbones: Mapping[str, Backbone],
    comparison: Comparison,
    original: AttributedGraph,
    folds: Folds,
    device: str,
    progress: Progress | None,
) -> dict[str, Assessed]:
    """Every backbone of one setup, so that they share whatever has to be fitted again."""
    beyond, serves = _newcomers_serve(comparison), comparison.serves
    blank = np.full((original.node_count, *filter(None, [folds.classes])), np.nan)
    rounds = np.full((design_effect.ROUNDS * bool(beyond), original.node_count), np.nan)
    found = {
        backbone: Assessed({of: blank.copy() for of in serves}, blank.copy(), rounds.copy(), {})
        for backbone in backbones
    }
    steps, done = len(backbones) * count_trainings(setup.variant, len(folds.starts), serves), 0
    settings = comparison.protocol, comparison.seed, resolve_device(device, original.node_count)

    def refitting(_: object) -> None:
        report(progress, done / steps, f"Fitting {name} again, without the tested people")

    planned = trainings(setup.variant, original, folds, serves, device, refitting)
    for training in planned if backbones else ():
        runs = folds.part(training.runs, training.nodes).weighted(training.weights)
        encoder = encoder_of(training.graph)
        as_inputs = partial(_inputs, setup, training.graph, original, encoder)
        data = TrainingSet(as_inputs(training.graph, True), runs, *settings)
        served = {
            serve: data.inputs if graph is training.graph else as_inputs(graph, serve != RAW)
            for serve, graph in training.served.items()
        }
        thinned = {}
        for backbone, model in backbones.items():
            part = portion(progress, done / steps, (done + 1) / steps)
            networks = setup.train(data, model, f"Training {model_name(name, backbone)}", part)
            for (run, network), serve in product(zip(training.runs, networks, strict=True), served):
                scores, own = network.scores(served[serve]), found[backbone]
                own.served[serve][folds.tested[run]] = scores[folds.tested[run]]
                if serve == serves[0]:
                    own.validation[folds.validation[run] > 0] = scores[folds.validation[run] > 0]
                if serve == beyond:
                    thinned[backbone] = network, served[serve]
                if comparison.split and _can_be_handed_over(setup, training, serve):
                    own.models[serve] = Model(
                        graph=original, result=setup.variant.result, serve=serve, backbone=backbone,
                        encoder=encoder, network=network, split=comparison.split,
                    )  # fmt: skip
            done += 1
        part, tested = portion(progress, done / steps, done / steps), folds.tested[training.runs[0]]
        for backbone, scores in (rescored(thinned, data.seed, part) if thinned else {}).items():
            found[backbone].rescored[:, tested] = scores[:, tested]
    return found


def _inputs(
    setup: Setup,
    trained_on: AttributedGraph,
    original: AttributedGraph,
    encoder: Encoder,
    graph: AttributedGraph,
    tells_groups: bool,
) -> Inputs:
    groups = graph.groups.where(np.full(graph.node_count, tells_groups))
    left_out = _too_small(original) if setup.in_training else []
    names = [group for group in original.group_names if group not in left_out]
    codes = groups.cat.set_categories(names).cat.codes.to_numpy(np.int32)
    if setup.encoding is None:
        return replace(Inputs.of(graph, encoder), groups=codes)
    return Inputs(setup.encoding(trained_on)(graph.attributes, groups), graph.weights, codes)


def _can_be_handed_over(setup: Setup, training: Training, serve: str) -> bool:
    """Whether the variant's own result, and no refit of it, gives the inputs that were checked."""
    variant, scored = setup.variant, training.served[serve]
    if setup.encoding is not None or not training.graph.attributes.columns.equals(
        variant.graph.attributes.columns
    ):
        return False
    if variant.result is None:
        return scored is variant.graph
    return serve == RAW or scored.fingerprint == variant.graph.fingerprint


def _check_baselines(
    setups: Mapping[str, Setup], models: Mapping[str, Backbone], group_count: int
) -> None:
    for name, setup in setups.items():
        if setup.in_training and group_count != 2:
            raise FairGraphError(
                f"{name} is a method for two groups, and this graph has {group_count} that are "
                "large enough to measure. Merge groups into two, or leave this baseline out."
            )
        if not any(map(setup.suits, models.values())):
            raise FairGraphError(
                f"{name} changes a model's layers and training, so it needs one of the backbones "
                f"{', '.join(FUSED)}. Add one, or leave this baseline out."
            )


def _remarks(
    setups: Mapping[str, Setup], models: Mapping[str, Backbone], graph: AttributedGraph
) -> Iterator[str]:
    if graph.ties and graph.ties.weight and not all(isinstance(m, str) for m in models.values()):
        yield (
            "Your own model sees the weights only if it takes, or reads, 'edge_weight'. "
            "torch-geometric's GCN does, and its GraphSAGE, GIN and GAT ignore them."
        )
    if setups[ORIGINAL].encoding is with_groups:
        yield (
            "This protocol gives the original the sensitive column, which the debiased graphs "
            "lack. Part of any change comes from that alone."
        )
    for name, setup in setups.items():
        for backbone, model in models.items():
            if not setup.suits(model):
                yield (
                    f"{model_name(name, backbone)} was left out: {name} needs one of the backbones "
                    f"{', '.join(FUSED)}."
                )
