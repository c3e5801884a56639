"""Training the models that a comparison still lacks."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fairgraph_core._utils.devices import fell_back, resolve_device
from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.baselines.context import (
    Encode,
    as_exported,
    sensitive_attributes,
    with_groups,
    without_group_means,
)
from fairgraph_core.evaluation.baselines.fairgnn import fairgnn_epochs
from fairgraph_core.evaluation.baselines.nifty import nifty_epochs
from fairgraph_core.evaluation.folds import Folds, from_splits, make_folds
from fairgraph_core.evaluation.models.backbones import ARCHITECTURES
from fairgraph_core.evaluation.models.trainer import train
from fairgraph_core.evaluation.models.training import Exercise, Teach, plain_epochs
from fairgraph_core.evaluation.protocol import BASELINES, ORIGINAL, model_name
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.evaluation.serving import Scene, count_stages, stages
from fairgraph_core.evaluation.thinning import thinned
from fairgraph_core.evaluation.variants import Model, Variant
from fairgraph_core.graph import CLASSES, MIN_GROUP_SIZE, AttributedGraph
from fairgraph_core.metrics import shared_luck
from fairgraph_core.metrics.policy import DEBIASED
from fairgraph_core.wording.results import NOTES


@dataclass(frozen=True)
class Trained:
    """One model's scores: runs × nodes for each way of serving, and rounds × nodes when thinned."""

    served: dict[str, np.ndarray]
    thinned: np.ndarray


@dataclass(frozen=True)
class Recipe:
    """How a variant is trained."""

    variant: Variant
    encoding: Callable[[AttributedGraph], Encode] = as_exported
    teach: Teach = plain_epochs

    def suits(self, model: Model) -> bool:
        """FairGNN and NIFTY reach inside the model, so they need one of the fused backbones."""
        return self.teach is plain_epochs or (isinstance(model, str) and model in ARCHITECTURES)

    def source(self, serves: tuple[str, ...]) -> object:
        """Recipes with the same source would get the same scores."""
        result = self.variant.result
        refitted = result and (serves != (DEBIASED,) or result.labels_read is not None)
        origin = id(result) if refitted else None
        return self.variant.fingerprint, origin, self.encoding, self.teach


def train_missing(
    comparison: Comparison,
    variants: Mapping[str, Variant],
    baselines: list[str],
    models: Mapping[str, Model],
    device: str,
    progress: Progress | None,
) -> Comparison:
    """The comparison with scores for each model on each variant and baseline."""
    original, serves = variants[ORIGINAL].graph, comparison.serves
    recipes = _recipes(comparison, variants, baselines)
    for name in (name for name, recipe in recipes.items() if recipe.teach is not plain_epochs):
        original.check_task(name)
    _check_baselines(recipes, models, len(original.group_names) - len(_too_small(original)))
    folds = _folds(comparison, original)
    scores = {serve: dict(comparison.as_served(serve).scores) for serve in serves}
    validation, inflations = dict(comparison.validation_scores), dict(comparison.inflations)

    firsts: dict[tuple[object, str], tuple[str, str]] = {}
    for name, backbone in comparison.scores:
        if name in recipes:
            firsts.setdefault((recipes[name].source(serves), backbone), (name, backbone))
    for done, (name, recipe) in enumerate(recipes.items()):
        twins = {
            backbone: firsts.setdefault((recipe.source(serves), backbone), (name, backbone))
            for backbone, model in models.items()
            if recipe.suits(model)
        }
        lacking = {of: models[of] for of, twin in twins.items() if twin not in scores[serves[0]]}
        part = portion(progress, done / len(recipes), (done + 1) / len(recipes))
        trained = _train(name, recipe, lacking, comparison, original, folds, device, part)
        for backbone, model in trained.items():
            for serve, values in model.served.items():
                scores[serve][name, backbone] = folds.out_of_sample(values)
                scores[serve][name, backbone].flags.writeable = False
            if beyond := _newcomers_serve(comparison):
                inflations[beyond, name, backbone] = shared_luck.inflations(
                    scores[beyond][name, backbone], model.thinned[:, folds.tested.any(axis=0)],
                    comparison.places,
                )  # fmt: skip
            validated = (folds.validation > 0).reshape(
                *folds.tested.shape, *[1] * bool(folds.classes)
            )
            validation[name, backbone] = np.where(
                validated.any(axis=0), (model.served[serves[0]] * validated).sum(axis=0), np.nan
            )
        for backbone, twin in twins.items():
            for kept in (*scores.values(), validation):
                if twin in kept:
                    kept.setdefault((name, backbone), kept[twin])
            for serve in (each for each in serves if (each, *twin) in inflations):
                inflations[serve, name, backbone] = inflations[serve, *twin]
    report(progress, 1.0, "Trained every model")
    remarks = [*_remarks(recipes, models, original), *[NOTES["no card"]] * fell_back(device)]

    order = list(dict.fromkeys(name for name, _ in scores[serves[0]]))
    for serve, each in scores.items():
        scores[serve] = dict(sorted(each.items(), key=lambda item: order.index(item[0][0])))
    return replace(
        comparison,
        scores=scores.pop(serves[0]),
        also_served=scores,
        validation_scores=validation,
        inflations=inflations,
        remarks=tuple(dict.fromkeys([*comparison.remarks, *remarks])),
    )


def _newcomers_serve(comparison: Comparison) -> str | None:
    """The way of serving under which the policy speaks of people beyond this graph, if any."""
    serve = comparison.policy and comparison.policy.serve
    return serve if serve != DEBIASED and serve in comparison.serves else None


def _folds(comparison: Comparison, graph: AttributedGraph) -> Folds:
    protocol, seed = comparison.protocol, comparison.seed
    if comparison.split is None:
        folds = make_folds(graph.label_codes, graph.group_codes, protocol, seed)
    else:
        folds = from_splits([comparison.split], graph.label_codes, protocol, seed)
    classes = len(graph.class_names) if graph.task == CLASSES else None
    return replace(folds, truths=graph.true_scores, classes=classes)


def _too_small(graph: AttributedGraph) -> list[str]:
    """The groups that FairGNN and NIFTY count as unknown."""
    counts = graph.groups[graph.label_codes >= 0].value_counts()
    return counts.index[counts < MIN_GROUP_SIZE].tolist()


def _recipes(
    comparison: Comparison, variants: Mapping[str, Variant], baselines: list[str]
) -> dict[str, Recipe]:
    original = variants[ORIGINAL]
    measured_groups = partial(with_groups, unknown=_too_small(original.graph))
    by_baseline = {
        "sensitive": Recipe(original, with_groups),
        "means": Recipe(original, without_group_means),
        "fairgnn": Recipe(original, teach=fairgnn_epochs),
        "nifty": Recipe(original, measured_groups, nifty_epochs),
    }
    recipes = {name: Recipe(variant) for name, variant in variants.items()}
    recipes |= {BASELINES[key]: by_baseline[key] for key in baselines}
    if comparison.protocol.original_sees_groups and not sensitive_attributes(original.graph):
        recipes[ORIGINAL] = by_baseline["sensitive"]
    return recipes


def _train(
    name: str,
    recipe: Recipe,
    models: Mapping[str, Model],
    comparison: Comparison,
    original: AttributedGraph,
    folds: Folds,
    device: str,
    progress: Progress | None,
) -> dict[str, Trained]:
    """Every model of one recipe, so that they share whatever has to be fitted again."""
    if not models:
        return {}
    beyond = _newcomers_serve(comparison)
    found = {
        backbone: Trained(
            {serve: np.zeros(folds.shape) for serve in comparison.serves},
            np.full((shared_luck.ROUNDS * bool(beyond), original.node_count), np.nan),
        )
        for backbone in models
    }
    left_out = _too_small(original) if recipe.teach is not plain_epochs else []
    names = [group for group in original.group_names if group not in left_out]
    steps = len(models) * count_stages(recipe.variant, len(folds.starts), comparison.serves)
    done = 0

    def exercise(scene: Scene, encode: Encode, runs: Folds) -> Exercise:
        codes = scene.groups.cat.set_categories(names).cat.codes.to_numpy(np.int32)
        channels = encode(scene.graph.attributes, scene.groups)
        settings = comparison.protocol, comparison.seed, resolve_device(device)
        return Exercise(channels, scene.graph.weights, codes, runs, *settings)

    def refitting(_: object) -> None:
        report(progress, done / steps, f"Fitting {name} again, without the tested people")

    for stage in stages(recipe.variant, original, folds, comparison.serves, device, refitting):
        encode = recipe.encoding(stage.training.graph)
        runs = folds.part(stage.runs, stage.training.nodes).weighted(stage.weights)
        lesson = exercise(stage.training, encode, runs)
        exams = {
            serve: lesson
            if scene is stage.training
            else exercise(scene, encode, folds.part(stage.runs, scene.nodes))
            for serve, scene in stage.scored.items()
        }
        predicts = {}
        for backbone, model in models.items():
            part = portion(progress, done / steps, (done + 1) / steps)
            part = _titled(part, f"Training {model_name(name, backbone)}")
            predicts[backbone] = train(lesson, model, part, recipe.teach)
            for serve, scene in stage.scored.items():
                places = np.ix_(np.array(stage.runs), scene.nodes)
                found[backbone].served[serve][places] = predicts[backbone](exams[serve])
            done += 1
        if beyond and beyond in exams:
            nodes, (run,) = stage.scored[beyond].nodes, stage.runs
            for row, (exam, stays) in enumerate(thinned(exams[beyond], nodes)):
                report(
                    progress, done / steps, f"Measuring the luck that neighbours share in {name}"
                )
                tested = stays & folds.tested[run, nodes]
                for backbone, predict in predicts.items():
                    found[backbone].thinned[row, nodes[tested]] = predict(exam)[0, tested]
    return found


def _titled(progress: Progress | None, title: str) -> Progress | None:
    if progress is None:
        return None
    return lambda step: progress(replace(step, message=f"{title}: {step.message}"))


def _check_baselines(
    recipes: Mapping[str, Recipe], models: Mapping[str, Model], group_count: int
) -> None:
    for name, recipe in recipes.items():
        if recipe.teach is not plain_epochs and group_count != 2:
            raise FairGraphError(
                f"{name} is a method for two groups, and this graph has {group_count} that are "
                "large enough to measure. Merge groups into two, or leave this baseline out."
            )
        if not any(map(recipe.suits, models.values())):
            raise FairGraphError(
                f"{name} changes a model's layers and training, so it needs one of the backbones "
                f"{', '.join(ARCHITECTURES)}. Add one, or leave this baseline out."
            )


def _remarks(
    recipes: Mapping[str, Recipe], models: Mapping[str, Model], graph: AttributedGraph
) -> Iterator[str]:
    if graph.ties and graph.ties.weight and not all(isinstance(m, str) for m in models.values()):
        yield "Your own model sees the weights only if it takes, or reads, 'edge_weight'."
    if recipes[ORIGINAL].encoding is with_groups:
        yield (
            "This protocol gives the original the sensitive column, which the debiased graphs "
            "lack. Part of any change comes from that alone."
        )
    for name, recipe in recipes.items():
        for backbone, model in models.items():
            if not recipe.suits(model):
                yield (
                    f"{model_name(name, backbone)} was left out: {name} needs one of the backbones "
                    f"{', '.join(ARCHITECTURES)}."
                )
