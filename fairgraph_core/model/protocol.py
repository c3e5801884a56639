"""How models are trained for a comparison."""

from dataclasses import dataclass

from fairgraph_core._utils.settings import AUTO, Auto, Settings, setting
from fairgraph_core.errors import unknown_name
from fairgraph_core.metrics.tables import ORIGINAL
from fairgraph_core.wording.names import BACKBONES, BASELINES, model_name

__all__ = ["BACKBONES", "BASELINES", "ORIGINAL", "PRESETS", "TrainingProtocol", "model_name"]


@dataclass(frozen=True, kw_only=True)
class TrainingProtocol(Settings):
    """How every model of a comparison is trained.

    Each run tests on one fold, picks its epoch on the next and trains on the others, so every
    labelled node gets one prediction from a model that never saw its label.

    Examples:
        >>> TrainingProtocol(folds=10).changes()
        {'folds': 10}
    """

    folds: int = setting(
        5,
        "Folds",
        "Parts that the labelled nodes are split into, with the same mix of labels and groups.",
        low=3,
        high=20,
        advanced=False,
    )
    epochs: int = setting(
        200, "Epochs", "The most training steps for one model.", low=1, high=5000, advanced=False
    )
    patience: int = setting(
        40,
        "Patience",
        "A run stops after this many epochs without a better validation loss.",
        low=1,
        high=5000,
    )
    layers: int = setting(
        2,
        "Graph layers",
        "Rounds of message passing. With one, a linear layer gives the prediction.",
        low=1,
        high=2,
    )
    hidden: int = setting(16, "Hidden units", "Width of the hidden layer.", low=1, high=256)
    learning_rate: float = setting(
        0.01, "Learning rate", "Adam's step size.", low=1e-5, high=1.0, step=1e-3
    )
    weight_decay: float = setting(
        5e-4, "Weight decay", "Pulls the weights towards zero.", low=0.0, high=1.0, step=1e-4
    )
    balance_classes: bool = setting(
        True,
        "Balance the classes",
        "Gives both classes the same weight in the loss, so that always guessing the larger one "
        "does not pay.",
    )
    training_labels: int | Auto = setting(
        AUTO,
        "Training labels",
        "The most labels that a run trains on, half from each class. 'auto' uses them all.",
        kind=int,
        low=2,
        high=10_000_000,
    )
    original_sees_groups: bool = setting(
        False,
        "Give the original the sensitive column",
        "Adds the sensitive column to the original's attributes, as the EDITS paper does. "
        "Debiased graphs are always trained on as they are.",
    )
    fused: bool = setting(
        True,
        "Fused layers",
        "Trains all folds at once. Off, it trains torch-geometric's own layers, which compute "
        "the same function far more slowly.",
    )
    fairgnn_covariance: float = setting(
        10.0,
        "FairGNN: covariance weight",
        "Penalty on the covariance between the group and the predicted probability.",
        symbol="a",
        low=0.0,
        high=1000.0,
        step=1.0,
    )
    fairgnn_adversary: float = setting(
        1.0,
        "FairGNN: adversary weight",
        "Reward for hiding the group from an adversary that reads the last hidden layer.",
        symbol="b",
        low=0.0,
        high=100.0,
        step=0.1,
    )
    nifty_agreement: float = setting(
        0.5,
        "NIFTY: agreement weight",
        "Share of the loss that asks two altered views of the graph for the same embeddings.",
        symbol="λ",
        low=0.0,
        high=0.95,
        step=0.05,
    )
    nifty_perturbation: float = setting(
        0.1,
        "NIFTY: perturbation",
        "Share of the edges dropped, and of the attributes given noise, in each view.",
        low=0.0,
        high=0.9,
        step=0.05,
    )


PRESETS = {
    "default": TrainingProtocol(),
    # Four folds give the paper's 25% for validation and 25% for testing.
    "paper": TrainingProtocol(
        folds=4,
        epochs=1000,
        patience=1000,
        layers=1,
        learning_rate=1e-3,
        weight_decay=1e-5,
        balance_classes=False,
        training_labels=100,
        original_sees_groups=True,
    ),
}


def resolve_protocol(protocol: TrainingProtocol | str) -> TrainingProtocol:
    """The protocol itself, or the preset of that name."""
    if isinstance(protocol, TrainingProtocol):
        return protocol
    if not isinstance(protocol, str) or protocol not in PRESETS:
        raise unknown_name("protocol", protocol, PRESETS)
    return PRESETS[protocol]
