import pytest
import torch

from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.models.training import best_logits
from fairgraph_core.evaluation.protocol import TrainingProtocol


def scripted(*losses):
    """Epochs whose logits are the epoch's number, with one list of validation losses a run."""
    for epoch, validation in enumerate(zip(*losses, strict=True)):
        yield torch.full((len(losses), 1), float(epoch)), torch.tensor(validation).float()


def test_each_run_keeps_its_best_epoch_until_its_own_patience_ends():
    epochs = scripted([0, 5, 6, 6, 1, 1, 1, 1], [0, 5, 4, 6, 3, 4, 4, 1])
    assert best_logits(epochs, TrainingProtocol(patience=2), None).tolist() == [[1], [4]]


def test_training_stops_at_the_last_epoch():
    assert best_logits(scripted([9, 8, 7, 6]), TrainingProtocol(epochs=2), None).tolist() == [[2]]


def test_a_loss_that_is_never_a_number_is_an_error():
    with pytest.raises(FairGraphError, match="Lower the learning rate"):
        best_logits(scripted([torch.nan] * 3), TrainingProtocol(), None)
