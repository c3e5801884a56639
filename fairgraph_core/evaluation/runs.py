"""Training the models that a comparison still lacks."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from scipy.special import expit

from fairgraph_core._utils.devices import resolve_device
from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.baselines.context import (
    sensitive_attributes,
    with_groups,
    without_group_means,
)
from fairgraph_core.evaluation.baselines.fairgnn import fairgnn_epochs
from fairgraph_core.evaluation.baselines.nifty import nifty_epochs
from fairgraph_core.evaluation.folds import make_folds
from fairgraph_core.evaluation.models.backbones import ARCHITECTURES
from fairgraph_core.evaluation.models.factories import factory_logits
from fairgraph_core.evaluation.models.training import Epochs, Exercise, best_logits, plain_epochs
from fairgraph_core.evaluation.protocol import BASELINES, ORIGINAL, model_name
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.evaluation.variants import Model
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.graph.encoding import Channels, encode_for_training


def _as_exported(graph: AttributedGraph) -> Channels:
    return encode_for_training(graph.attributes)


@dataclass(frozen=True)
class Recipe:
    """How a variant is trained. Variants with the same `source` would get the same scores."""

    source: str
    graph: AttributedGraph
    encode: Callable[[AttributedGraph], Channels] = _as_exported
    epochs: Callable[[Exercise, str], Epochs] = plain_epochs

    def suits(self, model: Model) -> bool:
        """FairGNN and NIFTY reach inside the model, so they need one of the fused backbones."""
        return self.epochs is plain_epochs or (isinstance(model, str) and model in ARCHITECTURES)


def train_missing(
    comparison: Comparison,
    graphs: Mapping[str, AttributedGraph],
    baselines: list[str],
    models: Mapping[str, Model],
    device: str,
    progress: Progress | None,
) -> Comparison:
    """The comparison with scores for each model on each graph and baseline."""
    original, protocol, seed = graphs[ORIGINAL], comparison.protocol, comparison.seed
    groups = original.groups.cat.remove_categories(comparison.small_groups)
    recipes = {name: Recipe(graph.fingerprint, graph) for name, graph in graphs.items()}
    by_baseline = {
        "sensitive": Recipe("sensitive", original, with_groups),
        "means": Recipe("means", original, without_group_means),
        "fairgnn": Recipe("fairgnn", original, epochs=fairgnn_epochs),
        "nifty": Recipe("nifty", original, partial(with_groups, groups=groups), nifty_epochs),
    }
    recipes |= {BASELINES[key]: by_baseline[key] for key in baselines}
    if protocol.original_sees_groups and not sensitive_attributes(original):
        recipes[ORIGINAL] = by_baseline["sensitive"]
    _check_baselines(recipes, models, len(groups.cat.categories))

    new_task = partial(
        Exercise,
        groups=groups.cat.codes.to_numpy(dtype=np.int32),
        folds=make_folds(original.label_codes, original.group_codes, protocol, seed),
        protocol=protocol,
        seed=seed,
        device=resolve_device(device),
    )
    scores = dict(comparison.scores)
    trained = {
        (recipes[name].source, of): scores[name, of] for name, of in scores if name in recipes
    }
    wanted = [
        (name, backbone)
        for name, recipe in recipes.items()
        for backbone, model in models.items()
        if (name, backbone) not in scores and recipe.suits(model)
    ]
    for done, (name, backbone) in enumerate(wanted):
        recipe = recipes[name]
        if (recipe.source, backbone) not in trained:
            part = portion(progress, done / len(wanted), (done + 1) / len(wanted))
            task = new_task(recipe.encode(recipe.graph), recipe.graph.adjacency)
            part = _titled(part, f"Training {model_name(name, backbone)}")
            trained[recipe.source, backbone] = _scores(task, recipe, models[backbone], part)
        scores[name, backbone] = trained[recipe.source, backbone]
    report(progress, 1.0, "Trained every model")

    order = list(dict.fromkeys(name for name, _ in scores))
    return replace(
        comparison,
        scores=dict(sorted(scores.items(), key=lambda each: order.index(each[0][0]))),
        remarks=tuple(dict.fromkeys([*comparison.remarks, *_remarks(recipes, models)])),
    )


@torch.enable_grad()
def _scores(task: Exercise, recipe: Recipe, model: Model, progress: Progress | None) -> np.ndarray:
    report(progress, 0.0, "starting")
    if not isinstance(model, str):
        logits = factory_logits(task, model, progress)
    elif model in ARCHITECTURES and (task.protocol.fused or recipe.epochs is not plain_epochs):
        logits = best_logits(recipe.epochs(task, model), task.protocol, progress)
    else:
        from fairgraph_core.evaluation.models.stock import StockBackbone  # Takes seconds to import.

        logits = factory_logits(
            task, lambda channels, _: StockBackbone(model, channels, task.protocol), progress
        )
    scores = expit(task.folds.out_of_sample(logits).astype(np.float64))
    scores.flags.writeable = False
    return scores


def _titled(progress: Progress | None, title: str) -> Progress | None:
    if progress is None:
        return None
    return lambda step: progress(replace(step, message=f"{title}: {step.message}"))


def _check_baselines(
    recipes: Mapping[str, Recipe], models: Mapping[str, Model], group_count: int
) -> None:
    for name, recipe in recipes.items():
        if recipe.epochs is not plain_epochs and group_count != 2:
            raise FairGraphError(
                f"{name} is a method for two groups, and this graph has {group_count} that are "
                "large enough to measure. Merge groups into two, or leave this baseline out."
            )
        if not any(map(recipe.suits, models.values())):
            raise FairGraphError(
                f"{name} changes a model's layers and training, so it needs one of the backbones "
                f"{', '.join(ARCHITECTURES)}. Add one, or leave this baseline out."
            )


def _remarks(recipes: Mapping[str, Recipe], models: Mapping[str, Model]) -> Iterator[str]:
    if recipes[ORIGINAL].encode is with_groups:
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
