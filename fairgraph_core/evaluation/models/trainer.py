"""Training whichever kind of model was asked for."""

import torch

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core.evaluation.models.backbones import ARCHITECTURES
from fairgraph_core.evaluation.models.factories import train_factory
from fairgraph_core.evaluation.models.training import (
    Exercise,
    Predict,
    Teach,
    plain_epochs,
    train_fused,
)
from fairgraph_core.evaluation.variants import Model, OwnLoop


@torch.enable_grad()
def train(
    exercise: Exercise, model: Model, progress: Progress | None, teach: Teach = plain_epochs
) -> Predict:
    """torch-geometric takes seconds to import, so only the models that need it do."""
    report(progress, 0.0, "starting")
    if isinstance(model, OwnLoop):
        from fairgraph_core.evaluation.models.own_loop import train_own

        return train_own(exercise, model, progress)
    if not isinstance(model, str):
        return train_factory(exercise, model, progress)
    if model in ARCHITECTURES and (exercise.protocol.fused or teach is not plain_epochs):
        return train_fused(exercise, model, teach, progress)

    from fairgraph_core.evaluation.models.stock import StockBackbone

    sizes = exercise.protocol, exercise.folds.classes or 1, bool((exercise.weights.data != 1).any())
    return train_factory(exercise, lambda inputs, _: StockBackbone(model, inputs, *sizes), progress)
